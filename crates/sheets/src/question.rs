//! Why an import stopped, and the answers that would let it go on.

use crate::amount::Decimal;
use crate::journal::JournalSetting;
use kriterion_core::money::number;
use kriterion_core::problem::{MAX_PROBLEMS, Place, Problem, Problems};
use kriterion_core::quantity::shift;
use kriterion_core::vocabulary::{Kind, Period};
use serde::{Deserialize, Serialize};
use std::fmt;
use strum::{Display, EnumString, VariantArray};

/// Everything that stands in the way of one import. Nothing was changed.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Refusal {
    pub questions: Vec<Question>,
    /// How many formulas the workbook has. An import would take only their results.
    pub formulas: usize,
}

/// One thing in a file that the import cannot account for.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Question {
    pub cause: Cause,
    /// The file, and the cell if there is one.
    pub place: String,
    pub message: String,
    /// What could be true, each with the settings that say so.
    pub answers: Vec<Answer>,
    /// A setting whose value the person must supply.
    pub blank: Option<Blank>,
    /// What to change in the file if no answer fits. It may be empty.
    pub mend: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Cause {
    /// A mistake that only a change to the file or the case can put right.
    Mistake,
    /// The file is not a spreadsheet that can be read, or is over a limit.
    Unreadable,
    /// It holds what was spent, and not a forecast.
    Actuals,
    /// Kriterion wrote it.
    OwnWorkbook,
    Encoding,
    Sheet,
    Value,
    Scale,
    Currency,
    Period,
    Rate,
    Sign,
    Hidden,
    /// A row with no figures may be a heading, an option or an empty line.
    Heading,
    /// A row may be a count, a rate or a charge, and not money that moves.
    NotMoney,
    /// A row may repeat money that other rows hold.
    Restated,
    /// Figures stand outside the periods.
    Outside,
    /// The sheet's own total or NPV differs, and nothing explains it.
    Difference,
    /// The sheet and the case may hold the same thing.
    Overlap,
    /// The day and the month could be either way round.
    Date,
    /// A journal has the rows of several projects, or of another.
    Project,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Answer {
    /// A clause that reads well after "if": `it is a count`.
    pub when: String,
    pub settings: Vec<Setting>,
}

/// One choice about how a file is read. A `String` names a row, a column or a note, by its words or its cell.
#[derive(Clone, Debug, PartialEq)]
pub enum Setting {
    Skip(String),
    Keep(String),
    Treat(String, Treatment),
    Accept(String),
    Hidden(Hidden),
    Decimal(Decimal),
    Costs(Sign),
    Benefits(Sign),
    Kind(Kind),
    FillDown,
    Scale(f64),
    Currency(String),
    Period(Period),
    FirstPeriod(usize),
    Rate(f64),
    Sheet(String),
    Encoding(String),
    Replace,
    /// The id of a line of the case.
    Drop(String),
    /// The id of a line of the case.
    Retain(String),
    /// A row, and the id of the evidence that it corrects.
    Corrects(String, String),
    Journal(JournalSetting),
}

#[derive(Clone, Copy, Debug, PartialEq, Display, Serialize)]
#[strum(serialize_all = "kebab-case")]
#[serde(rename_all = "kebab-case")]
pub enum Blank {
    Rate,
    Scale,
    Currency,
    Encoding,
    Category,
    Attestation,
    Strength,
}

/// How a sheet writes an ordinary cost or benefit.
#[derive(Clone, Copy, Debug, PartialEq, Display, EnumString, VariantArray)]
#[strum(serialize_all = "snake_case", ascii_case_insensitive)]
pub enum Sign {
    Positive,
    Negative,
}

/// What to do with rows and columns that are hidden.
#[derive(Clone, Copy, Debug, PartialEq, Display, EnumString, VariantArray)]
#[strum(serialize_all = "snake_case", ascii_case_insensitive)]
pub enum Hidden {
    Keep,
    Skip,
}

/// What a row is, or what a heading says of the rows under it.
#[derive(Clone, Copy, Debug, PartialEq, Display, EnumString, VariantArray)]
#[strum(serialize_all = "snake_case", ascii_case_insensitive)]
pub enum Treatment {
    Cost,
    Benefit,
    /// The heading is the name of an option.
    Option,
    /// The rows belong to every option but doing nothing.
    Shared,
}

impl Question {
    pub(crate) fn new(cause: Cause, place: Place, message: impl Into<String>) -> Self {
        let (place, message) = (place.file, message.into());
        Self { cause, place, message, answers: Vec::new(), blank: None, mend: String::new() }
    }

    pub(crate) fn answer(self, when: impl Into<String>, setting: Setting) -> Self {
        self.answer_with(when, vec![setting])
    }

    pub(crate) fn answer_with(mut self, when: impl Into<String>, settings: Vec<Setting>) -> Self {
        self.answers.push(Answer { when: when.into(), settings });
        self
    }

    pub(crate) fn fill_in(self, blank: Blank) -> Self {
        Self { blank: Some(blank), ..self }
    }

    pub(crate) fn or_mend(self, mend: impl Into<String>) -> Self {
        Self { mend: mend.into(), ..self }
    }

    /// Each remedy, in the words of the command line.
    pub fn hints(&self) -> Vec<String> {
        let answers = self.answers.iter().map(|Answer { when, settings }| {
            format!("if {when}, add {}", settings.iter().map(Setting::to_string).collect::<Vec<_>>().join(" "))
        });
        let blank = self.blank.map(|blank| format!("give --{blank} with {}", blank.wanted()));
        let mut hints: Vec<String> = answers.collect();
        for other in blank.into_iter().chain(Some(self.mend.clone()).filter(|mend| !mend.is_empty())) {
            hints.push(if hints.is_empty() { other } else { format!("or {other}") });
        }
        hints
    }
}

impl Blank {
    pub fn wanted(self) -> &'static str {
        match self {
            Self::Rate => "the yearly discount rate, such as 8%",
            Self::Scale => "what the figures are multiplied by, such as 100000",
            Self::Currency => "the currency's code, such as NOK",
            Self::Encoding => "the name of the file's encoding, such as macintosh",
            Self::Category => "the category of every row that has none",
            Self::Attestation => "the attestation of every row that has none",
            Self::Strength => "the strength of every row that has none",
        }
    }
}

impl Setting {
    /// Its name as a flag and as a field of a form, and its value if it takes one.
    pub fn parts(&self) -> (&'static str, Option<String>) {
        let (name, value) = match self {
            Self::FillDown => return ("fill-down", None),
            Self::Replace => return ("replace", None),
            Self::Journal(setting) => return setting.parts(),
            Self::Skip(name) => ("skip", name.clone()),
            Self::Keep(name) => ("keep", name.clone()),
            Self::Treat(name, treatment) => ("treat", format!("{name}={treatment}")),
            Self::Accept(name) => ("accept", name.clone()),
            Self::Hidden(choice) => ("hidden", choice.to_string()),
            Self::Decimal(mark) => ("decimal", mark.to_string()),
            Self::Costs(sign) => ("costs", sign.to_string()),
            Self::Benefits(sign) => ("benefits", sign.to_string()),
            Self::Kind(kind) => ("kind", kind.to_string()),
            Self::Scale(scale) => ("scale", number(*scale).replace(',', "")),
            Self::Currency(code) => ("currency", code.clone()),
            Self::Period(period) => ("period", period.to_string()),
            Self::FirstPeriod(first) => ("first-period", first.to_string()),
            Self::Rate(rate) => ("rate", format!("{}%", shift(*rate, 2))),
            Self::Sheet(name) => ("sheet", name.clone()),
            Self::Encoding(name) => ("encoding", name.clone()),
            Self::Drop(id) => ("drop", id.clone()),
            Self::Retain(id) => ("retain", id.clone()),
            Self::Corrects(row, id) => ("corrects", format!("{row}={id}")),
        };
        (name, Some(value))
    }
}

/// As it is typed in a shell.
impl fmt::Display for Setting {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (name, value) = self.parts();
        let Some(value) = value else { return write!(f, "--{name}") };
        let is_plain = value.chars().all(|c| c.is_alphanumeric() || "%.=-_".contains(c));
        let between = if value.starts_with('-') { '=' } else { ' ' };
        let quoted = shlex::try_quote(&value).ok().filter(|_| !is_plain);
        write!(f, "--{name}{between}{}", quoted.as_deref().unwrap_or(&value))
    }
}

impl Serialize for Setting {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.parts().serialize(serializer)
    }
}

impl fmt::Display for Question {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.place, self.message)?;
        self.hints().iter().try_for_each(|hint| write!(f, "\nhint: {hint}"))
    }
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.questions.iter().map(Question::to_string).collect::<Vec<_>>().join("\n\nerror: "))
    }
}

impl std::error::Error for Refusal {}

impl From<Problem> for Question {
    fn from(Problem { file, position, message, hint, .. }: Problem) -> Self {
        let place = position.map_or(file.clone(), |at| format!("{file}:{}:{}", at.line, at.column));
        Self::new(Cause::Mistake, Place::file(&place), message).or_mend(hint)
    }
}

/// For a reader of tables that has no settings of its own.
impl From<Question> for Problem {
    fn from(question: Question) -> Self {
        Place::file(&question.place).problem(&question.message, question.hints().join("; "))
    }
}

impl From<Question> for Refusal {
    fn from(question: Question) -> Self {
        Self { questions: vec![question], formulas: 0 }
    }
}

impl From<Problem> for Refusal {
    fn from(problem: Problem) -> Self {
        Question::from(problem).into()
    }
}

impl From<Problems> for Refusal {
    fn from(problems: Problems) -> Self {
        Self { questions: problems.0.into_iter().map(Question::from).collect(), formulas: 0 }
    }
}

pub(crate) fn unless_any(mut questions: Vec<Question>) -> Result<(), Refusal> {
    questions.truncate(MAX_PROBLEMS);
    if questions.is_empty() { Ok(()) } else { Err(Refusal { questions, formulas: 0 }) }
}
