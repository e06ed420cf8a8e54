//! What a figure is counted in, reduced to words that can be compared.

use super::parse::power_of;
use crate::money::{Currency, share_words};

/// The unit of an assumption that is kept as a fraction and shown as a percentage.
pub const SHARE: &str = "share";

pub(super) const CODES: &str = "gbp|usd|eur|chf|jpy|inr|cad|aud|nzd|sgd|hkd|sek|nok|dkk|pln|czk|zar|cny|brl|aed|mxn";
const DOLLARS: [&str; 7] = ["usd", "cad", "aud", "nzd", "sgd", "hkd", "mxn"];

/// `£ a month`, `GBP/month` and `pounds per month` are all `gbp per month`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Unit(Vec<String>);

impl Unit {
    pub fn of(text: &str) -> Self {
        let mut spaced = String::new();
        for letter in text.to_lowercase().replace("us$", " usd ").replace("per cent", "%").chars() {
            match letter {
                '(' | ')' | '.' | ',' | '\'' => spaced.push(' '),
                _ if letter.is_alphanumeric() => spaced.push(letter),
                _ => spaced.extend([' ', letter, ' ']),
            }
        }
        let mut words: Vec<String> = spaced.split_whitespace().map(|word| spelling(word).into()).collect();
        // `$5 CAD` names one currency twice.
        if matches!(&words[..], [symbol, code, ..] if is_money(symbol) && same(symbol, code)) {
            words.remove(0);
        }
        Self(words)
    }

    /// The unit that a case gives for an assumption, in which `share` stands for a percentage.
    pub(super) fn stored(unit: Option<&str>) -> Self {
        let mut stored = Self::of(unit.unwrap_or_default());
        if is_share(unit) {
            stored.0[0] = "%".into();
        }
        stored
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn is_percent(&self) -> bool {
        self.0.first().is_some_and(|word| word == "%")
    }

    /// A code in lower case, or `$` or `¥`, which several currencies share.
    pub fn currency(&self) -> Option<&str> {
        self.0.first().map(String::as_str).filter(|word| is_money(word))
    }

    /// True for this currency with nothing after it.
    pub fn is_currency(&self, currency: Currency<'_>) -> bool {
        matches!(&self.0[..], [word] if same(word, &currency.0.to_lowercase()))
    }

    /// True when it says more than a percent sign or a currency.
    pub fn has_words(&self) -> bool {
        self.0.len() > usize::from(self.is_percent() || self.currency().is_some())
    }

    /// True when `fuller` says the same, and perhaps more: `£` begins `GBP a seat`.
    pub fn begins(&self, fuller: &Self) -> bool {
        self.0.len() <= fuller.0.len() && self.0.iter().zip(&fuller.0).all(|(ours, theirs)| same(ours, theirs))
    }

    /// Two currencies, or a currency and a percent sign.
    pub(super) fn is_at_odds(&self) -> bool {
        self.0.iter().take(2).filter(|word| *word == "%" || is_money(word)).count() > 1
    }

    /// True for `£k` and `thousand seats`.
    pub(super) fn has_scale(&self) -> bool {
        self.0.iter().take(2).any(|word| power_of(word).is_some() || word == "000")
    }

    pub(super) fn has_initial(&self, letter: &str) -> bool {
        self.currency().is_none() && self.0.first().is_some_and(|word| word.starts_with(letter))
    }
}

/// True for `share`, `fraction` and `share (of invoices)`.
pub fn is_share(unit: Option<&str>) -> bool {
    let rest = unit.map(str::trim).and_then(|unit| unit.strip_prefix(SHARE).or(unit.strip_prefix("fraction")));
    rest.is_some_and(|rest| rest.is_empty() || rest.starts_with(" (") || rest.starts_with(" of "))
}

/// The stored unit of a percentage that is kept as a fraction: `% of invoices` becomes `share (of invoices)`.
pub fn share_of(typed: &str) -> Option<String> {
    let typed = typed.trim();
    let signs = ["%", "percentage", "percent", "per cent"].into_iter();
    let mut rests = signs.filter_map(|sign| {
        let (start, rest) = typed.split_at_checked(sign.len())?;
        (start.eq_ignore_ascii_case(sign) && (sign == "%" || rest.is_empty() || rest.starts_with(' '))).then_some(rest)
    });
    match rests.next()?.trim() {
        "" => Some(SHARE.into()),
        rest if rest.starts_with("point") => None,
        rest => Some(format!("{SHARE} ({rest})")),
    }
}

/// A stored unit as a person would write it. It undoes [`share_of`].
pub fn as_typed(unit: &str) -> String {
    match share_words(unit) {
        Some(rest) => format!("% {rest}"),
        None if unit == SHARE => "%".into(),
        None => unit.into(),
    }
}

fn spelling(word: &str) -> &str {
    match word {
        "£" | "pound" | "pounds" => "gbp",
        "€" | "euro" | "euros" => "eur",
        "₹" => "inr",
        "dollar" | "dollars" => "$",
        "percent" | "percentage" | "pct" => "%",
        "/" | "a" | "an" | "each" | "every" => "per",
        _ => word.strip_suffix('s').filter(|stem| stem.len() > 1 && !stem.ends_with('s')).unwrap_or(word),
    }
}

fn is_money(word: &str) -> bool {
    matches!(word, "$" | "¥") || CODES.split('|').any(|code| code == word)
}

fn same(one: &str, other: &str) -> bool {
    let stands_for = |symbol: &str, code: &str| match symbol {
        "$" => DOLLARS.contains(&code),
        "¥" => matches!(code, "jpy" | "cny"),
        // A code such as KES has lost its `s` as a plural would.
        _ => code.strip_suffix('s') == Some(symbol),
    };
    one == other || stands_for(one, other) || stands_for(other, one)
}
