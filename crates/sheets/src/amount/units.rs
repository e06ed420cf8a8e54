//! What a title, a heading or a note says about the figures near it.
//!
//! Few words are given a meaning. A word that only may be a scale or a currency is handed back as unclear, and the
//! import asks about it.

use crate::words::{pattern, plain};

const CODES: &str = "GBP USD EUR CHF JPY INR CAD AUD NZD SGD HKD SEK NOK DKK PLN CZK ZAR CNY BRL AED MXN";
const MARKS: &str = r"us\$|[£$€¥₹]|gbp|usd|eur|chf|jpy|inr|cad|aud|nzd|sgd|hkd|sek|nok|dkk|pln|czk|zar|cny|brl|aed|mxn";
/// Further codes of ISO 4217, without those that are also common words or abbreviations.
const OTHER_CODES: &str = "ars bdt bgn bhd clp cop egp etb ghs huf idr ils isk jod kes krw kwd kzt lkr myr ngn omr \
                           php pkr qar rmb ron rsd rub sar thb tnd twd tzs uah ugx uyu vnd xaf xof zmw";
/// Words that may stand among units and change nothing.
const FILLERS: &str = "all figures amounts values in of s x the real nominal terms prices price constant current today \
                       money whole cash units unit actual rounded nearest to us british brackets red blue black bold italics";

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Units {
    /// What the figures are multiplied by.
    pub scale: Option<f64>,
    /// A code, or `$`.
    pub currency: Option<&'static str>,
    /// A word that may be a scale.
    pub unclear_scale: Option<String>,
    /// A word that may be a currency.
    pub unclear_currency: Option<String>,
    /// True when the text has units and nothing else.
    pub is_all: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Word {
    Currency(&'static str),
    /// `'000`, which cannot be anything else.
    Zeros(f64),
    /// `thousands`, which a name can hold too.
    Scale(f64),
    /// `1000`, which is a scale only among units.
    Round(f64),
    MaybeScale,
    /// `k` or `m` with no currency beside it.
    Initial,
    MaybeCurrency,
    Number,
    Filler,
    Other,
}

pub fn units_in(text: &str) -> Units {
    let text = plain(text);
    let mut units = Units { is_all: true, ..Units::default() };
    // Spelling `£k` and `kUSD` as `£ '000` leaves one form to read.
    let zeros = |letters: &str| "000".repeat(power_of(letters) as usize / 3);
    let text = pattern!(format!(r"(^|[^\w.])(?:(k|mm|m) ?|(t))({MARKS})($|[^\w'])")).replace_all(
        &text,
        |parts: &regex::Captures<'_>| {
            let letters = parts.get(2).or(parts.get(3)).map_or("", |each| each.as_str());
            format!("{} {} '{} {}", &parts[1], &parts[4], zeros(letters), &parts[5])
        },
    );
    let text = pattern!(format!(r"({MARKS}) ?'?(k|mm|mn|m|bn|b|000)'?s?($|[^\w,]|,$|,\D)"))
        .replace_all(&text, |parts: &regex::Captures<'_>| format!("{} '{}{}", &parts[1], zeros(&parts[2]), &parts[3]));

    let announced = pattern!(
        r"(?:\b(?:figures?|amounts?|values?|numbers|sums|cash ?flows?|stated|expressed)(?: are)? in |^(?:units?|scale|currency|denomination|figures|amounts|values) ?[:=] ?(?:in )?)\(?(.+?)(?:$|[()\[\];:]|[,.] |\.$| (?:-|at|excl?\w*|incl?\w*|net|before|after|unless|and|with|for|per|a) )"
    );
    let announced = announced.captures(&text).and_then(|parts| parts.get(1)).map(|phrase| words(phrase.as_str()));
    let is_sentence =
        |words: &[(&str, Word)]| words.len() > 5 || words.iter().any(|(text, _)| ["are", "is"].contains(text));
    if let Some(phrase) = announced.filter(|phrase| !is_sentence(phrase)) {
        units.read(&phrase, true);
        let unknown = phrase.iter().find(|(_, word)| matches!(word, Word::Other | Word::Number));
        if let Some((unknown, _)) = unknown {
            let has_both = units.scale.is_some() && units.currency.is_some();
            let as_currency = units.currency.is_none().then(|| unknown.to_string());
            // In `Swiss francs`, the unknown word is a part of the currency's name.
            let is_named = matches!(phrase[..], [_, (_, Word::MaybeCurrency)]);
            let as_scale = (has_both || (units.scale.is_none() && !is_named)).then(|| unknown.to_string());
            units.unclear_currency =
                units.unclear_currency.take().or(as_currency.filter(|_| !text.starts_with("scale")));
            units.unclear_scale = units.unclear_scale.take().or(as_scale.filter(|_| !text.starts_with("currency")));
        }
    }
    for part in pattern!(r"[()\[\];:]|, | - ").split(&text).map(words) {
        let has = |wanted: fn(&Word) -> bool| part.iter().any(|(_, word)| wanted(word));
        let only_units = !has(|word| matches!(word, Word::Other | Word::Number));
        let is_a_figure = !has(|word| !matches!(word, Word::Round(_))) && !part.is_empty();
        units.is_all &= only_units && !is_a_figure;
        if !is_a_figure {
            units.read(&part, only_units);
        }
    }
    let said = [units.scale.is_some(), units.currency.is_some(), units.unclear_scale.is_some()];
    units.is_all &= said.contains(&true) || units.unclear_currency.is_some();
    units
}

impl Units {
    /// `among_units` is true where the words stand apart as a unit, and so are no part of a name or an amount.
    fn read(&mut self, words: &[(&str, Word)], among_units: bool) {
        for (index, &(text, word)) in words.iter().enumerate() {
            let (before_text, before) = index.checked_sub(1).map_or(("", Word::Filler), |at| words[at]);
            let (after_text, after) = words.get(index + 1).copied().unwrap_or(("", Word::Filler));
            let by_currency = matches!(before, Word::Currency(_)) || matches!(after, Word::Currency(_));
            let by_scale = [before, after].iter().any(|word| matches!(word, Word::Zeros(_) | Word::Scale(_)));
            let is_amount = matches!(before, Word::Number | Word::Round(_));
            let is_sure = among_units || before_text == "in";
            match word {
                Word::Currency(_) | Word::MaybeCurrency if !among_units && matches!(after, Word::Number) => {}
                Word::Currency(code) if is_sure || by_scale || !text.starts_with(char::is_alphabetic) => {
                    if self.currency.is_some_and(|first| !is_currency(code, first) && !is_currency(first, code)) {
                        self.unclear_currency = Some(text.into());
                    }
                    self.currency = self.currency.filter(|first| *first != "$").or(Some(code));
                }
                Word::Currency(_) | Word::MaybeCurrency => self.unclear_currency = Some(text.into()),
                Word::Scale(_) | Word::MaybeScale if is_amount && !among_units => {}
                Word::Zeros(_) if is_amount && !text.starts_with('\'') => {}
                Word::Zeros(_) | Word::Scale(_) if among_units && matches!(before, Word::Scale(_) | Word::Round(_)) => {
                    self.unclear_scale = Some(format!("{before_text} {text}"));
                }
                Word::Zeros(scale) => self.multiply(scale, text),
                Word::Scale(scale) if is_sure || by_currency => self.multiply(scale, text),
                Word::Round(scale) if is_sure || before_text == "x" || after_text == "s" => self.multiply(scale, text),
                Word::Round(_) if matches!(before, Word::Currency(_)) && index + 1 == words.len() => {
                    self.unclear_scale = Some(text.into());
                }
                Word::Scale(_) | Word::MaybeScale => self.unclear_scale = Some(text.into()),
                Word::Initial if is_sure => self.unclear_scale = Some(text.into()),
                _ => {}
            }
        }
        // What was read with certainty elsewhere in the text is not in doubt.
        if self.currency.is_some() && self.unclear_currency.as_deref().and_then(currency) == self.currency {
            self.unclear_currency = None;
        }
        if self.scale.is_some() && self.unclear_scale.as_deref().and_then(scale_named) == self.scale {
            self.unclear_scale = None;
        }
    }

    fn multiply(&mut self, scale: f64, text: &str) {
        if self.scale.is_some_and(|first| first != scale) {
            self.unclear_scale = Some(text.into());
        }
        self.scale = self.scale.or(Some(scale));
    }
}

fn words(text: &str) -> Vec<(&str, Word)> {
    let shape =
        pattern!(r"\b[a-z]{1,2}\$|'0{3,}|[0-9]+(?:[.,'^][0-9]+)*(?:(?:k|m|bn)\b)?|x\b|\p{Sc}|[^\W\dx]\w*|x[^\W\d]*");
    shape.find_iter(text).map(|found| (found.as_str(), classify(found.as_str()))).collect()
}

fn classify(word: &str) -> Word {
    let listed = |list: &str| list.split_whitespace().any(|each| each == word);
    let may_be_scale = pattern!(
        r"^(hundreds?|trillions?|thous|thou|ths|tsd|mio|mrd|mln|mil|mill|bln|cr|mlrd|mld|milli(on|ard|er)\w+|millones|milh\w+|tausend|tusen|tusind|duizend|miljoen\w*|miljon\w+|migliaia|tys|тыс|млн|[tmk]kr|10\^[0-9]+|pence|cents|.*[千万萬億亿].*)$"
    );
    let may_be_currency = pattern!(
        r"^(\p{Sc}|[a-z]{1,2}\$|kr|rs|rp|rm|zł|kč|lei|yen|yuan|rand|reais|baht|naira|kron[aeo]r?|(franc|rupee|peso|zloty|dirham|riyal|shekel|rouble|ruble|shilling)s?|lira)$"
    );
    match (currency(word), scale_named(word)) {
        (Some(code), _) => Word::Currency(code),
        (_, Some(scale)) if word.starts_with(['0', '\'']) => Word::Zeros(scale),
        (_, Some(scale)) if word.starts_with('1') => Word::Round(scale),
        (_, Some(scale)) => Word::Scale(scale),
        _ if may_be_scale.is_match(word) => Word::MaybeScale,
        _ if listed("k m mm mn bn") => Word::Initial,
        _ if may_be_currency.is_match(word) || listed(OTHER_CODES) => Word::MaybeCurrency,
        _ if listed(FILLERS) || pattern!(r"^(19|20)[0-9]{2}$").is_match(word) => Word::Filler,
        _ if word.starts_with(|c: char| c.is_ascii_digit()) => Word::Number,
        _ => Word::Other,
    }
}

fn scale_named(word: &str) -> Option<f64> {
    Some(match word.replace([',', '.', '\''], "").trim_end_matches('s') {
        "000" | "1000" | "thousand" => 1e3,
        "lakh" | "lac" => 1e5,
        "000000" | "1000000" | "million" => 1e6,
        "crore" => 1e7,
        "000000000" | "billion" => 1e9,
        _ => return None,
    })
}

/// The power of ten that `k`, `m` or `bn` stands for.
pub fn power_of(letters: &str) -> i32 {
    match letters.chars().next() {
        Some('m') => 6,
        Some('b') => 9,
        _ => 3,
    }
}

/// The code for a symbol, a code or a name, in lower case. `$` stays, as several currencies share it.
pub fn currency(word: &str) -> Option<&'static str> {
    match word {
        "£" | "pound" | "pounds" | "sterling" => Some("GBP"),
        "$" | "dollar" | "dollars" => Some("$"),
        "us$" => Some("USD"),
        "r$" => Some("BRL"),
        "€" | "euro" | "euros" => Some("EUR"),
        "¥" => Some("JPY"),
        "₹" => Some("INR"),
        _ => CODES.split(' ').find(|code| code.eq_ignore_ascii_case(word)),
    }
}

/// Whether a symbol or code from a sheet can mean the case's currency.
pub fn is_currency(seen: &str, code: &str) -> bool {
    seen == code
        || (seen == "$" && ["USD", "CAD", "AUD", "NZD", "SGD", "HKD", "MXN"].contains(&code))
        || (seen == "JPY" && code == "CNY")
}

/// A dash with or without a currency, as accounting formats write nothing.
pub fn is_dash(text: &str) -> bool {
    pattern!(format!(r"^(?:(?:{MARKS}) ?)?-{{1,3}}(?: ?(?:{MARKS}))?$|^nil$")).is_match(&plain(text))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn units_that_are_plain_are_read() {
        let texts = [
            ("£000", 1e3, Some("GBP")),
            ("Plan (£'000s)", 1e3, Some("GBP")),
            ("All figures in thousands", 1e3, None),
            ("Units: thousands", 1e3, None),
            ("Scale: 1000", 1e3, None),
            ("FY27 £k", 1e3, Some("GBP")),
            ("Year 1 k€", 1e3, Some("EUR")),
            ("GBP 000", 1e3, Some("GBP")),
            ("('000)", 1e3, None),
            ("Amounts in CHF 1000", 1e3, Some("CHF")),
            ("Figures: thousands of pounds", 1e3, Some("GBP")),
            ("Figures in £000 at 2026 prices", 1e3, Some("GBP")),
            ("Depot, TEUR", 1e3, Some("EUR")),
            ("Cash flow, $m", 1e6, Some("$")),
            ("Cash flows [MM$]", 1e6, Some("$")),
            ("All figures in MNOK", 1e6, Some("NOK")),
            ("(₹ crore)", 1e7, Some("INR")),
            ("Amounts in euros", 1.0, Some("EUR")),
            ("Amounts in USD, before tax", 1.0, Some("USD")),
        ];
        for (text, scale, currency) in texts {
            let units = units_in(text);
            assert_eq!((units.scale.unwrap_or(1.0), units.currency), (scale, currency), "{text}");
            assert_eq!((units.unclear_scale, units.unclear_currency), (None, None), "{text}");
        }
    }

    #[test]
    fn amounts_and_names_are_not_units() {
        let texts = [
            "The £5m programme",
            "A 2 million saving",
            "Fraud management",
            "1 000",
            "Option B",
            "Plan (draft)",
            "Figures in brackets are costs",
            "All figures in real terms",
        ];
        for text in texts {
            assert_eq!(Units { is_all: false, ..units_in(text) }, Units::default(), "{text}");
        }
    }

    #[test]
    fn a_word_that_may_be_a_unit_is_handed_back() {
        for text in ["Plan (Mio. €)", "Thousand Oaks depot", "Amounts in £ grand", "Figures in £100s", "Plan (m)"] {
            assert!(units_in(text).unclear_scale.is_some(), "{text}");
        }
        for text in ["Amounts in thousands of dinars", "Plan (THB)", "Currency: forint", "Budget ₩"] {
            assert!(units_in(text).unclear_currency.is_some(), "{text}");
        }
    }
}
