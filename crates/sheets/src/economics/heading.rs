//! The headings of period columns: `Year 0`, `FY27 Q1`, `Apr-27`.

use crate::words::{MONTHS, pattern, plain};
use kriterion_core::vocabulary::Period;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Heading {
    pub style: Style,
    /// `None` when the heading alone does not say.
    pub unit: Option<Period>,
    /// Rises by one from each period to the next. For a date it counts months.
    pub index: i32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Style {
    /// `Upfront`: period 0, whatever the others are.
    Upfront,
    /// `Year 1`: the index is the period.
    Numbered,
    /// `FY27`: only the order is known.
    Named,
    /// `Q3` or `Apr`, which come round again.
    Recurring,
    /// `01/04/2027` has two readings. This is the index with the month first.
    Dated(i32),
}

impl Heading {
    pub fn parse(text: &str) -> Option<Self> {
        if text.len() > 60 {
            return None;
        }
        let asides = pattern!(
            r"\(.*\)|\[.*\]|[£$€] ?'?(000s?|k|m)?|\b(gbp|usd|eur|actuals?|budget|forecast|plan|estimate)\b|[t ]00:00.*"
        );
        let text = plain(text);
        let text = asides.replace_all(&text, " ");
        // Words and numbers apart, so that `FY27Q1` and `fy 27 / q1` are one form.
        let tokens: Vec<&str> =
            pattern!(r"[0-9]+|\p{Alphabetic}+|[%+]").find_iter(&text).map(|each| each.as_str()).collect();
        let (mut shape, mut numbers) = (String::new(), Vec::new());
        for token in &tokens {
            let month = MONTHS.iter().position(|name| token.len() >= 3 && name.starts_with(token));
            numbers.extend(token.parse::<u16>().ok().map(i32::from).or(month.map(|index| index as i32 + 1)));
            shape.push(match *token {
                _ if token.len() > 4 && token.parse::<u16>().is_ok() => return None,
                _ if token.parse::<u16>().is_ok() => {
                    if token.len() == 4 {
                        'N'
                    } else {
                        'n'
                    }
                }
                _ if month.is_some() => 'J',
                "year" | "yr" | "y" => 'y',
                "fy" | "cy" | "fye" => 'f',
                "quarter" | "qtr" | "q" => 'q',
                "month" | "mth" | "mo" | "m" => 'm',
                "period" | "p" | "t" => 'p',
                "a" | "e" | "f" | "b" if !numbers.is_empty() => continue,
                "upfront" | "up" | "front" | "now" | "today" | "initial" | "start" | "opening" => 'u',
                _ => return None,
            });
        }
        let bare = text.trim().bytes().all(|byte| byte.is_ascii_digit());
        Self::from_shape(&shape, &numbers, bare, text.contains(['-', '/']))
    }

    /// In `shape`, `n` is a number, `N` one of four digits, `J` a month's name, and a letter the word it starts.
    fn from_shape(shape: &str, numbers: &[i32], bare: bool, joined: bool) -> Option<Self> {
        use Period::{Month, Quarter, Year};
        let of = |style: Style, unit: Option<Period>, index: i32| Some(Self { style, unit, index });
        let year = |number: i32| if number < 100 { number + 2000 } else { number };
        let months = |in_year: i32, month: i32| (1..=12).contains(&month).then(|| year(in_year) * 12 + month - 1);
        let dated =
            |in_year: i32, month: i32| months(in_year, month).and_then(|index| of(Style::Dated(index), None, index));
        let follows = |first: i32, second: i32| (first + 1) % 100 == second % 100;
        match (shape, numbers) {
            ("u" | "uu", _) => of(Style::Upfront, None, 0),
            ("n", &[number]) if bare => of(Style::Numbered, None, number),
            ("pn", &[number]) => of(Style::Numbered, None, number),
            ("yn", &[number]) => of(Style::Numbered, Some(Year), number),
            ("mn", &[number]) => of(Style::Numbered, Some(Month), number),
            ("ynqn", &[number, quarter @ 1..=4]) => of(Style::Numbered, Some(Quarter), (number - 1) * 4 + quarter),
            ("ynmn", &[number, month @ 1..=12]) => of(Style::Numbered, Some(Month), (number - 1) * 12 + month),
            ("qn", &[quarter]) => of(Style::Recurring, Some(Quarter), quarter),
            ("J", &[month]) => of(Style::Recurring, Some(Month), month),
            ("N" | "yN", &[number @ 1990..=2200]) | ("fn" | "fN", &[number]) => {
                of(Style::Named, Some(Year), year(number))
            }
            ("Nn" | "NN" | "nn" | "fnn" | "fNn" | "fNN", &[first, second]) if joined && follows(first, second) => {
                of(Style::Named, Some(Year), year(first) + 1)
            }
            ("fnqn" | "fNqn" | "Nqn" | "fnnqn" | "fNnqn" | "Nnqn", &[number, .., quarter @ 1..=4])
            | (
                "qnfn" | "qnfN" | "qnN" | "qnn" | "qnfnn" | "qnfNn" | "qnNn" | "nqn" | "nqN",
                &[quarter @ 1..=4, number, ..],
            ) => of(Style::Named, Some(Quarter), year(number) * 4 + quarter),
            ("fnmn" | "fNmn" | "fnpn" | "fNpn" | "Nmn", &[number, month]) => {
                of(Style::Named, Some(Month), months(number, month)?)
            }
            ("Nn" | "Nnn", &[number @ 1990..=2200, month, ..]) if joined => dated(number, month),
            ("NJ", &[number, month])
            | ("Jn" | "JN" | "JnN", &[month, .., number])
            | ("nJn" | "nJN", &[_, month, number]) => dated(number, month),
            ("nN", &[month, number @ 1990..=2200]) if joined => dated(number, month),
            ("nnN" | "nnn", &[first @ 1..=31, second @ 1..=31, number]) => {
                let (day_first, month_first) = (months(number, second), months(number, first));
                of(Style::Dated(month_first.or(day_first)?), None, day_first.or(month_first)?)
            }
            _ => None,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_heading_is_followed_by_the_next() {
        let pairs = [
            ("Year 0", "YEAR 1 (£k)"),
            ("FY27 Q4", "Q1 FY28"),
            ("FY2027/28", "FY 28-29"),
            ("2027", "2028F"),
            ("Dec-27", "January 2028"),
            ("2027-12-31", "31/01/2028"),
            ("2027-Q4", "1Q28"),
            ("Y1 Q4", "Y2Q1"),
            ("M11", "Month 12"),
            ("2027/28", "2028/29"),
            ("FY27 £000", "FY28 Budget"),
            ("Sept 2027", "1 Oct 2027"),
        ];
        for (first, second) in pairs {
            let [a, b] = [first, second].map(|text| Heading::parse(text).unwrap_or_else(|| panic!("{text}")));
            assert_eq!((a.unit, a.index + 1), (b.unit, b.index), "{first}, {second}");
        }
    }

    #[test]
    fn other_words_and_amounts_are_not_periods() {
        for text in ["Total", "Line", "FY27 Total", "1.5", "-3", "5%", "45000", "Marketing", "Year", "1,2000", ""] {
            assert_eq!(Heading::parse(text), None, "{text}");
        }
    }
}
