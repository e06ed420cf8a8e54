//! A document as a file to hand round, in any of four formats.

pub(crate) mod organisation;

use crate::{Error, ErrorKind, Result};
use jiff::civil::Date;
use kriterion_print::Printed;
use kriterion_web::document::Document;
use std::path::Path;

/// With its date and ending, a file's name then stays within what every system allows.
const LONGEST_SUBJECT: usize = 60;

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Format {
    Html,
    Markdown,
    Pdf,
    Docx,
}

#[derive(Clone, Debug)]
pub struct Paper {
    /// The subject and today's date, such as `saas-renewal-2027-01-15.pdf`.
    pub name: String,
    pub bytes: Vec<u8>,
    pub warnings: Vec<String>,
}

/// `subject` is what the file is named for, such as a case's id. The organisation's look comes from the
/// `kriterion.toml` in `workspace`, or else from the working folder's.
pub fn write(document: &Document, format: Format, subject: &str, workspace: &Path) -> Result<Paper> {
    let today = jiff::ZonedDateTime::now().date();
    let text = |text: String| Printed { bytes: text.into_bytes(), warnings: Vec::new() };
    let Printed { bytes, warnings } = match format {
        Format::Html => text(document.html_under(&organisation::load(workspace)?.letterhead())),
        Format::Markdown => text(document.markdown()),
        Format::Pdf => kriterion_print::pdf(document, &organisation::load(workspace)?, today)?,
        Format::Docx => kriterion_print::docx(document, &organisation::load(workspace)?, today)?,
    };
    let warnings = warnings.iter().map(ToString::to_string).collect();
    Ok(Paper { name: file_name(subject, today, format), bytes, warnings })
}

fn file_name(subject: &str, date: Date, format: Format) -> String {
    let subject: String = subject.chars().take(LONGEST_SUBJECT).collect();
    let words: Vec<&str> = subject.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let subject = if words.is_empty() { "paper".into() } else { words.join("-") };
    format!("{subject}-{date}.{}", format.ending())
}

impl Format {
    /// By the name's ending, in either case.
    pub fn of_name(name: &Path) -> Option<Self> {
        match name.extension()?.to_str()?.to_lowercase().as_str() {
            "html" | "htm" => Some(Self::Html),
            "md" | "markdown" => Some(Self::Markdown),
            "pdf" => Some(Self::Pdf),
            "docx" => Some(Self::Docx),
            _ => None,
        }
    }

    pub fn ending(self) -> &'static str {
        match self {
            Self::Html => "html",
            Self::Markdown => "md",
            Self::Pdf => "pdf",
            Self::Docx => "docx",
        }
    }

    pub fn media_type(self) -> &'static str {
        match self {
            Self::Html => "text/html; charset=utf-8",
            Self::Markdown => "text/markdown; charset=utf-8",
            Self::Pdf => "application/pdf",
            Self::Docx => "application/vnd.openxmlformats-officedocument.wordprocessingml.document",
        }
    }
}

impl From<kriterion_print::Error> for Error {
    fn from(error: kriterion_print::Error) -> Self {
        Self::new(ErrorKind::Failed, error.to_string(), "use the HTML paper for now, and report this fault")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_is_never_a_path() {
        let name = |subject| file_name(subject, jiff::civil::date(2027, 1, 15), Format::Pdf);
        assert_eq!(name("saas-renewal"), "saas-renewal-2027-01-15.pdf");
        assert_eq!(name("../a b/\"c\"\n"), "a-b-c-2027-01-15.pdf");
        assert_eq!(name(".."), "paper-2027-01-15.pdf");
    }
}
