//! An organisation's colour, and shades of it that can be read on white.

use serde::{Serialize, Serializer};
use std::fmt;
use std::str::FromStr;

/// Red, green and blue. It is written as six hexadecimal digits, as both Word and Typst take it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Colour([u8; 3]);

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("`{0}` is not a colour")]
pub struct NotAColour(String);

impl Colour {
    pub(crate) const fn of(hex: u32) -> Self {
        let [_, red, green, blue] = hex.to_be_bytes();
        Self([red, green, blue])
    }

    /// The same hue, dark enough for small text on white by the measure of WCAG.
    pub fn for_text(self) -> Self {
        self.darkened_to(4.5)
    }

    /// The same hue, dark enough for a line to be seen on white.
    pub(crate) fn for_lines(self) -> Self {
        self.darkened_to(1.5)
    }

    fn darkened_to(self, contrast: f64) -> Self {
        let shades = (0..=100).rev().map(|percent| Self(self.0.map(|part| (u16::from(part) * percent / 100) as u8)));
        shades.into_iter().find(|shade| shade.contrast_with_white() >= contrast).unwrap_or(Self([0; 3]))
    }

    fn contrast_with_white(self) -> f64 {
        let [red, green, blue] = self.0.map(|part| match f64::from(part) / 255.0 {
            dark if dark <= 0.04045 => dark / 12.92,
            light => ((light + 0.055) / 1.055).powf(2.4),
        });
        1.05 / (0.2126 * red + 0.7152 * green + 0.0722 * blue + 0.05)
    }
}

impl FromStr for Colour {
    type Err = NotAColour;

    /// Takes `#1d4568` or `#147`, with or without the `#`.
    fn from_str(text: &str) -> Result<Self, NotAColour> {
        let digits = text.trim().strip_prefix('#').unwrap_or(text.trim());
        let digits: Option<Vec<u8>> = digits.chars().map(|digit| Some(digit.to_digit(16)? as u8)).collect();
        match digits.as_deref() {
            Some(&[red, green, blue]) => Ok(Self([red, green, blue].map(|digit| digit * 17))),
            Some(six) if six.len() == 6 => Ok(Self([0, 2, 4].map(|at| six[at] * 16 + six[at + 1]))),
            _ => Err(NotAColour(text.into())),
        }
    }
}

impl fmt::Display for Colour {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().try_for_each(|part| write!(f, "{part:02X}"))
    }
}

impl Serialize for Colour {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_colour_is_read_as_people_write_it() {
        for text in ["#114477", "114477", " #147 "] {
            assert_eq!(text.parse(), Ok(Colour::of(0x114477)), "{text}");
        }
        for text in ["", "navy", "#11447", "#11447g", "##114477", "+11447", "#１１４"] {
            assert!(text.parse::<Colour>().is_err(), "{text}");
        }
    }

    #[test]
    fn only_a_pale_colour_is_darkened() {
        // This is the palest grey that WCAG passes on white.
        assert_eq!(Colour::of(0x767676).for_text(), Colour::of(0x767676));
        assert_eq!(Colour::of(0xffffff).for_text(), Colour::of(0x757575));
        assert_eq!(Colour::of(0xffff00).for_text(), Colour::of(0x7a7a00));
    }
}
