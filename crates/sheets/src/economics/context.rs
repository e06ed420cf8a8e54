//! What the parts of one import share: the user's choices, the case's options, and the report so far.

use super::EconomicsOptions;
use crate::question::{Cause, Question, Refusal, Treatment, unless_any};
use crate::read::{Cell, Sheet};
use crate::words::{key, pattern, quoted, slug};
use kriterion_core::problem::Place;
use kriterion_core::vocabulary::DO_NOTHING;
use std::cell::OnceCell;
use std::collections::HashMap;

/// A row and a column.
pub type At = (usize, usize);

pub struct Context<'a> {
    pub options: &'a EconomicsOptions,
    /// The case's `alternatives`.
    pub alternatives: Vec<String>,
    pub currencies: Vec<SeenCurrency>,
    /// The names in the options that no cell has matched yet.
    pub unmatched: Vec<&'a String>,
    pub reading: Vec<String>,
    pub warnings: Vec<String>,
    pub questions: Vec<Question>,
    /// Those of the table being read.
    pub doubts: Vec<Doubt>,
    sheets: &'a [Sheet],
    /// How many cells have each short text.
    counts: OnceCell<HashMap<String, usize>>,
}

/// A question that the sheet may answer itself, with a total that adds up these rows just as they were read.
pub struct Doubt {
    pub question: Question,
    pub rows: Vec<usize>,
}

/// The first place at which a sheet shows a currency.
pub struct SeenCurrency {
    /// A code or `$` if it is certain, and otherwise the word as written.
    pub word: String,
    pub is_certain: bool,
    pub place: Place,
    /// The name of the note that has it, if it is in a note.
    pub note: Option<String>,
}

/// What the user has said about one row, column or note.
#[derive(Clone, Copy, Default)]
pub struct Said {
    pub skip: bool,
    pub keep: bool,
    pub accept: bool,
    pub treatment: Option<Treatment>,
}

impl<'a> Context<'a> {
    pub fn new(options: &'a EconomicsOptions, sheets: &'a [Sheet], alternatives: Vec<String>) -> Self {
        let treated = options.treat.iter().map(|each| &each.row);
        Self {
            options,
            alternatives,
            currencies: Vec::new(),
            unmatched: options.skip.iter().chain(&options.keep).chain(&options.accept).chain(treated).collect(),
            reading: Vec::new(),
            warnings: Vec::new(),
            questions: Vec::new(),
            doubts: Vec::new(),
            sheets,
            counts: OnceCell::new(),
        }
    }

    /// Says how something was read.
    pub fn read(&mut self, sentence: String) {
        if !self.reading.contains(&sentence) {
            self.reading.push(sentence);
        }
    }

    pub fn warn(&mut self, sentence: String) {
        self.warnings.push(sentence);
    }

    pub fn ask(&mut self, question: impl Into<Question>) {
        self.questions.push(question.into());
    }

    pub fn doubt(&mut self, question: Question, rows: Vec<usize>) {
        self.doubts.push(Doubt { question, rows });
    }

    /// Ends a step. The next would build on a guess if any question were open.
    pub fn stop_for_questions(&mut self) -> Result<(), Refusal> {
        unless_any(std::mem::take(&mut self.questions))
    }

    pub fn saw_currency(&mut self, seen: SeenCurrency) {
        if !self.currencies.iter().any(|each| (&each.word, each.is_certain) == (&seen.word, seen.is_certain)) {
            self.currencies.push(seen);
        }
    }

    pub fn said(&mut self, sheet: &Sheet, at: At) -> Said {
        let options = self.options;
        let is_meant = |name: &String| sheet.is_called(at, name);
        self.unmatched.retain(|name| !is_meant(name));
        let treatment = options.treat.iter().rfind(|each| is_meant(&each.row)).map(|each| each.treatment);
        let [skip, keep, accept] =
            [&options.skip, &options.keep, &options.accept].map(|names| names.iter().any(is_meant));
        Said { skip, keep, accept, treatment }
    }

    /// What an answer calls a cell: its words if they are short and no other cell has them, or else its address.
    pub fn name(&self, sheet: &Sheet, (row, column): At) -> String {
        let counts = self.counts.get_or_init(|| {
            let mut counts = HashMap::new();
            for cell in self.sheets.iter().flat_map(|sheet| sheet.rows.iter().flatten()) {
                if let Cell::Text(text) = cell
                    && text.len() < 100
                    && text.contains(char::is_alphabetic)
                {
                    *counts.entry(slug(text, " ")).or_default() += 1;
                }
            }
            counts
        });
        let text = sheet.text(row, column);
        let is_plain = text.len() <= 40 && pattern!(r"^\w[\w ,.:/()-]*$").is_match(&text);
        if is_plain && counts.get(&slug(&text, " ")) == Some(&1) { text } else { sheet.address(row, column) }
    }

    pub fn option(&self, text: &str) -> String {
        self.known_option(text).unwrap_or_else(|| slug(text, "_"))
    }

    /// One of the case's options, however it is spelt, or a usual name for doing nothing.
    pub fn known_option(&self, text: &str) -> Option<String> {
        let words = slug(text, " ");
        let name = pattern!(r"^option \w{1,2} ").replace(&words, "");
        let listed = self.alternatives.iter().find(|each| [&*words, &*name].contains(&slug(each, " ").as_str()));
        let idle = pattern!(r"^(do ?nothing|status quo|bau|business as usual|as is|baseline)$");
        listed
            .filter(|each| slug(each, "_") != DO_NOTHING)
            .cloned()
            .or_else(|| (idle.is_match(&name) || idle.is_match(&key(text))).then(|| DO_NOTHING.into()))
    }

    /// `Option B: Cloud`, `Do nothing`, or the name of one of the case's options.
    pub fn option_in_subheading(&self, text: &str) -> Option<String> {
        let words = slug(text, " ");
        let named = pattern!(r"^option (?:\w{1,2} )?(.+)").captures(&words).map(|parts| parts[1].to_string());
        let named = named.map(|name| if name.len() <= 2 { words.clone() } else { name });
        self.known_option(text).or_else(|| Some(self.option(&named?)))
    }
}

/// A question whose message begins with the cell's own words.
pub fn about(cause: Cause, sheet: &Sheet, (row, column): At, rest: impl AsRef<str>) -> Question {
    Question::new(cause, sheet.place(row, column), format!("{} {}", quoted(&sheet.text(row, column)), rest.as_ref()))
}

/// `` `Build` (A3) ``
pub fn cited(sheet: &Sheet, (row, column): At) -> String {
    format!("{} ({})", quoted(&sheet.text(row, column)), sheet.address(row, column))
}
