//! What a cell's number format does to the figure that a reader sees.

use crate::amount::{power_of, units_in};
use crate::words::{pattern, plain};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct NumberFormat {
    pub code: String,
    pub percent: bool,
    /// A code, `$`, or a symbol that is not understood.
    pub currency: Option<String>,
    /// `#,##0,` shows 900,000 as 900, and so hides three.
    pub hidden_digits: i32,
    /// The power of ten that a `k` or an `m` after the figure stands for.
    pub suffix: Option<i32>,
    /// Any other words that it prints, such as `FTE`.
    pub words: Option<String>,
    /// Whether a positive figure, and a negative one, is shown with the other sign or not at all.
    pub disguises: (bool, bool),
}

impl NumberFormat {
    pub fn of(code: &str) -> Self {
        let sections: Vec<Section> = sections(code);
        let first = &sections[0];
        let hidden = pattern!(r"[0#?](,+)(?:$|[^0#?,])").captures(&first.layout).map_or(0, |commas| commas[1].len());
        let mut format = Self {
            code: code.into(),
            percent: first.layout.contains('%'),
            hidden_digits: 3 * hidden.min(5) as i32,
            ..Self::default()
        };
        let printed = plain(&first.printed.replace(['(', ')', '-', '−', '+'], " "));
        let units = units_in(&printed);
        if pattern!(r"^(k|m|mm|mn|bn)$").is_match(&printed) {
            format.suffix = Some(power_of(&printed));
        } else if units.is_all && units.unclear_scale.is_none() {
            format.suffix = units.scale.map(|scale| scale.log10().round() as i32);
            format.currency = units.currency.map(String::from).or(units.unclear_currency);
        } else if first.has_currency {
            format.currency = Some(printed);
        } else {
            format.words = Some(first.printed.trim().to_string()).filter(|_| !printed.is_empty());
        }
        // Sections with conditions are chosen by size, not by sign.
        if !first.has_condition && !code.is_empty() {
            let hides_minus = |second: &Section| !(second.shows_minus() || second.has_colour) || second.is_blank();
            format.disguises = (first.shows_minus() || first.is_blank(), sections.get(1).is_some_and(hides_minus));
        }
        format
    }
}

/// The part of a format for positives, negatives, zero or text.
#[derive(Default)]
struct Section {
    /// The signs that lay out the digits.
    layout: String,
    /// What is printed as it stands.
    printed: String,
    has_currency: bool,
    has_colour: bool,
    has_condition: bool,
}

impl Section {
    fn shows_minus(&self) -> bool {
        self.printed.contains(['-', '−', '(', '▲', '△']) || self.printed.to_lowercase().contains("cr")
    }

    fn is_blank(&self) -> bool {
        !self.layout.contains(['0', '#', '?', '@', 'G', 'g'])
    }
}

fn sections(code: &str) -> Vec<Section> {
    let mut sections = vec![Section::default()];
    for token in pattern!(r#""[^"]*"|\[[^\]]*\]|[\\_*].|[eE][-+]|."#).find_iter(code).map(|token| token.as_str()) {
        let last = sections.len() - 1;
        let section = &mut sections[last];
        match token.as_bytes() {
            [b';'] => sections.push(Section::default()),
            [b'"', .., b'"'] => section.printed += token.trim_matches('"'),
            [b'\\', ..] => section.printed += &token[1..],
            [b'[', b'$', .., b']'] => {
                let symbol = token[2..].split(['-', ']']).next().unwrap_or_default();
                section.has_currency |= !symbol.is_empty();
                section.printed += symbol;
            }
            [b'[', b'<' | b'>' | b'=', ..] => section.has_condition = true,
            [b'[', ..] => section.has_colour = true,
            // Padding prints nothing, and a bare `$` only means the reader's own currency.
            [b'_' | b'*' | b'$', ..] | [b'e' | b'E', _] => {}
            [b'-' | b'(' | b')' | b'k' | b'K'] | [128..=255, ..] => section.printed += token,
            _ => section.layout += token,
        }
    }
    sections
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_format_is_read_for_what_it_shows() {
        let of = NumberFormat::of;
        let accounting = of(r#"_-"£"* #,##0_-;\-"£"* #,##0_-;_-"£"* "-"_-;_-@_-"#);
        assert_eq!((accounting.currency.as_deref(), accounting.hidden_digits), (Some("GBP"), 0));
        assert_eq!((accounting.disguises, accounting.words), ((false, false), None));
        assert_eq!((of("#,##0,;(#,##0,);-").hidden_digits, of("0.0,,").hidden_digits), (3, 6));
        assert_eq!((of(r#"£0.0,,"m""#).suffix, of(r#"0"k""#).suffix), (Some(6), Some(3)));
        assert_eq!(of("#,##0 [$kr-414]").currency.as_deref(), Some("kr"));
        assert_eq!(of(r#"0.0" FTE""#).words.as_deref(), Some("FTE"));
        assert_eq!([of("(0);0").disguises, of(";;;").disguises], [(true, true); 2]);
        for plain in ["General", "", "0.00E-00", "#,##0;[Red]#,##0", "0%"] {
            assert_eq!((of(plain).disguises, of(plain).words), ((false, false), None), "{plain}");
        }
    }
}
