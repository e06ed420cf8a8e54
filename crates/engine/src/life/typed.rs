//! Reads text and dates as people type them, and refuses what could mean two things.

use crate::{Error, Result};
use jiff::civil::Date;
use regex::Regex;
use std::sync::LazyLock;

const MAX_TEXT: usize = 10_000;

/// The day in `2027-04-01`, `1 April 2027`, `Apr 1st, 2027` or `25/04/2027`.
pub fn date(text: &str) -> Result<Date> {
    static ORDINAL: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"(?i)(\d)(st|nd|rd|th)\b").expect("valid"));
    let plain = ORDINAL.replace_all(text, "$1").replace(['-', '/', '.', ','], " ");
    let plain = plain.split_whitespace().collect::<Vec<_>>().join(" ");
    let layouts = ["%Y %m %d", "%d %B %Y", "%d %b %Y", "%B %d %Y", "%b %d %Y", "%d %m %Y", "%m %d %Y"];
    let readings = layouts.iter().filter_map(|layout| Date::strptime(layout, &plain).ok());
    // A year of two digits says neither its century nor which number it is.
    let mut days: Vec<Date> = readings.filter(|day| day.year() >= 1900).collect();
    days.dedup();
    match days[..] {
        [day] => Ok(day),
        [one, other, ..] => Err(Error::new(
            format!("`{text}` could be {} or {}", one.strftime("%-d %B %Y"), other.strftime("%-d %B %Y")),
            format!("write {one} or {other}"),
        )),
        [] => Err(Error::new(format!("`{text}` is not a date"), "write it like 2027-04-01 or 1 April 2027")),
    }
}

/// Text that must be there, without the space around it.
pub fn text(what: &str, text: &str) -> Result<String> {
    match text.trim() {
        "" => Err(Error::new(
            format!("the {what} is empty"),
            "write it out: the record must make sense to a later reader",
        )),
        long if long.chars().count() > MAX_TEXT => {
            Err(Error::new(format!("the {what} is over {MAX_TEXT} characters"), "shorten it, and refer to a document"))
        }
        text => Ok(text.into()),
    }
}

pub(super) fn optional_text(what: &str, given: Option<&str>) -> Result<Option<String>> {
    given.map(|given| text(what, given)).transpose()
}

pub(super) fn texts(what: &str, given: &[String]) -> Result<Vec<String>> {
    given.iter().map(|given| text(what, given)).collect()
}

/// True when two names differ only in letter case, spacing, hyphens or underscores.
pub(super) fn same_name(a: &str, b: &str) -> bool {
    let plain =
        |name: &str| name.to_lowercase().replace(['-', '_'], " ").split_whitespace().collect::<Vec<_>>().join(" ");
    plain(a) == plain(b)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn dates_are_read_as_typed_unless_ambiguous() {
        for text in
            ["2027-04-25", "2027/4/25", "25 April 2027", "Apr 25th, 2027", "25/04/2027", "4/25/2027", "25-apr-2027"]
        {
            assert_eq!(date(text), Ok(jiff::civil::date(2027, 4, 25)), "{text}");
        }
        assert!(date("04/05/2027").unwrap_err().message.contains("could be 4 May 2027 or 5 April 2027"));
        assert!(["2027-02-30", "25/04/27", "soon"].iter().all(|text| date(text).is_err()));
    }
}
