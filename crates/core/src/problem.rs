//! Mistakes in a case. A check names a place by its keys; the loader turns that into a line and column.

use serde::Serialize;
use std::fmt;

/// Past this many, further problems in one case are not listed.
pub const MAX_PROBLEMS: usize = 200;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Problem {
    pub file: String,
    #[serde(skip)]
    pub keys: Vec<String>,
    /// How many bytes into a formula the mistake is.
    #[serde(skip)]
    pub offset: Option<usize>,
    #[serde(flatten)]
    pub position: Option<Box<Position>>,
    pub message: String,
    pub hint: String,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Position {
    pub line: usize,
    pub column: usize,
    /// The line, or the part of a long line around the mistake.
    pub excerpt: String,
    #[serde(skip)]
    pub caret: usize,
}

/// A value in a case file.
#[derive(Clone, Debug, PartialEq)]
pub struct Place {
    pub file: String,
    pub keys: Vec<String>,
}

impl Place {
    pub fn file(file: &str) -> Self {
        Self { file: file.into(), keys: Vec::new() }
    }

    /// One step down, by key or by index.
    pub fn at(&self, key: impl ToString) -> Self {
        let mut place = self.clone();
        place.keys.push(key.to_string());
        place
    }

    pub fn problem(&self, message: impl Into<String>, hint: impl Into<String>) -> Problem {
        let Self { file, keys } = self.clone();
        Problem { file, keys, offset: None, position: None, message: message.into(), hint: hint.into() }
    }
}

impl Problem {
    pub fn with_offset(self, offset: usize) -> Self {
        Self { offset: Some(offset), ..self }
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.position.as_deref() {
            Some(Position { line, column, excerpt, caret }) => {
                writeln!(f, "{}:{line}:{column}: {}", self.file, self.message)?;
                writeln!(f, "{line:>6} | {excerpt}\n       | {}^", " ".repeat(*caret))?;
            }
            None if self.keys.is_empty() => writeln!(f, "{}: {}", self.file, self.message)?,
            None => writeln!(f, "{} ({}): {}", self.file, self.keys.join("."), self.message)?,
        }
        write!(f, "hint: {}", self.hint)
    }
}

/// Everything that is wrong with a case.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{}", .0.iter().map(Problem::to_string).collect::<Vec<_>>().join("\n\nerror: "))]
pub struct Problems(pub Vec<Problem>);

impl From<Problem> for Problems {
    fn from(problem: Problem) -> Self {
        Self(vec![problem])
    }
}

/// "did you mean …?" when a known word is close, and otherwise the given remedy.
pub fn suggest<'a>(word: &str, known: impl IntoIterator<Item = &'a str>, otherwise: &str) -> String {
    let word = word.to_lowercase();
    known
        .into_iter()
        .filter(|candidate| candidate.len().abs_diff(word.len()) < 12)
        .map(|candidate| (strsim::normalized_damerau_levenshtein(&word, &candidate.to_lowercase()), candidate))
        .filter(|(likeness, _)| *likeness >= 0.6)
        .reduce(|best, next| if next.0 > best.0 { next } else { best })
        .map_or_else(|| otherwise.into(), |(_, candidate)| format!("did you mean `{candidate}`?"))
}
