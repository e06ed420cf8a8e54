//! Finds the evidence table, and reads an item from each row.

use super::EvidenceOptions;
use crate::question::{Blank, Cause, Question, Refusal, Setting, unless_any};
use crate::read::{Cell, HEADER_ROWS, Sheet, Upload, ask_about_hidden};
use crate::words::{key, list, pattern, quoted, word};
use kriterion_core::case::Evidence;
use kriterion_core::problem::{MAX_PROBLEMS, Place, suggest};
use kriterion_core::vocabulary::{Attestation, Category, Level};
use std::collections::BTreeMap;
use std::str::FromStr;
use strum::VariantArray;

const COLUMNS: [&str; 12] = [
    "id",
    "category",
    "attestation",
    "claim",
    "source",
    "period",
    "strength",
    "supports",
    "contradicts",
    "tags",
    "url",
    "quote",
];

pub struct EvidenceTable<'a> {
    sheet: &'a Sheet,
    header: usize,
    columns: BTreeMap<&'static str, usize>,
    options: &'a EvidenceOptions,
}

pub struct EvidenceRow {
    pub item: Evidence,
    row: usize,
    /// The keys that the row itself gives. An empty cell under a heading gives "none".
    stated: Vec<&'static str>,
}

impl EvidenceRow {
    /// An item of the case, with what this row states in place of its own.
    pub fn laid_over(&self, old: &Evidence) -> Evidence {
        let (mut item, new) = (old.clone(), self.item.clone());
        for key in &self.stated {
            match *key {
                "category" => item.category = new.category,
                "attestation" => item.attestation = new.attestation,
                "strength" => item.strength = new.strength,
                "claim" => item.claim.clone_from(&new.claim),
                "source" => item.source.clone_from(&new.source),
                "period" => item.period.clone_from(&new.period),
                "supports" => item.supports.clone_from(&new.supports),
                "contradicts" => item.contradicts.clone_from(&new.contradicts),
                "tags" => item.tags.clone_from(&new.tags),
                "url" => item.url.clone_from(&new.url),
                "quote" => item.quote.clone_from(&new.quote),
                _ => {}
            }
        }
        // The hash says that the quote was found in a document, which is not known of a new one.
        item.sha256 = item.sha256.filter(|_| item.quote == old.quote);
        item
    }
}

impl<'a> EvidenceTable<'a> {
    pub fn find(sheets: &'a [Sheet], upload: &Upload<'_>, options: &'a EvidenceOptions) -> Result<Self, Refusal> {
        let header_of = |sheet: &'a Sheet| {
            let known = |row: &usize| sheet.filled(*row).filter_map(|(_, cell)| column_named(&cell.text())).count();
            let header = (0..sheet.rows.len().min(HEADER_ROWS)).rev().max_by_key(known)?;
            (known(&header) >= 2).then_some((sheet, header))
        };
        let mut found: Vec<_> = sheets.iter().filter_map(header_of).collect();
        let has_claims = |(sheet, header): &(&Sheet, usize)| {
            sheet.filled(*header).any(|(_, cell)| column_named(&cell.text()) == Some("claim"))
        };
        if found.iter().any(has_claims) {
            found.retain(has_claims);
        }
        let file = Place::file(upload.name);
        let (sheet, header) = match found[..] {
            [only] => only,
            [] => {
                let hint = "head the columns category, attestation, strength, claim and source";
                return Err(file.problem("no row has the headings of an evidence table", hint).into());
            }
            _ => {
                let names: Vec<&str> = found.iter().filter_map(|(sheet, _)| sheet.name.as_deref()).collect();
                let message = format!("several sheets hold evidence: {}", names.join(", "));
                let choose = |question: Question, name: &&str| {
                    question.answer(format!("{} is the one to import", quoted(name)), Setting::Sheet(name.to_string()))
                };
                return Err(names.iter().fold(Question::new(Cause::Sheet, file, message), choose).into());
            }
        };
        let (mut columns, mut problems) = (BTreeMap::new(), Vec::new());
        let is_key = |text: &str| COLUMNS.contains(&key(text).as_str());
        // A column named as the key comes before one with another name for it.
        let (exact, others): (Vec<_>, Vec<_>) = sheet.filled(header).partition(|(_, cell)| is_key(&cell.text()));
        for (column, cell) in exact {
            if let Some(name) = column_named(&cell.text()).filter(|name| columns.insert(*name, column).is_some()) {
                problems.push(
                    sheet.place(header, column).problem(format!("this is a second `{name}` column"), "keep one").into(),
                );
            }
        }
        let given = |name: &str| match name {
            "category" => options.category.is_some(),
            "attestation" => options.attestation.is_some(),
            "strength" => options.strength.is_some(),
            _ => false,
        };
        for (column, cell) in others {
            // `Kind` or `Origin` may mean something else, and then the user's answer stands in for it.
            let fits = |name: &&str| {
                !given(name) || (header + 1..sheet.rows.len()).any(|row| is_word_of(name, &sheet.text(row, column)))
            };
            if let Some(name) = column_named(&cell.text()).filter(fits) {
                columns.entry(name).or_insert(column);
            }
        }
        for name in ["claim", "source", "category", "attestation", "strength"] {
            if !given(name) && !columns.contains_key(name) {
                let question =
                    Question::new(Cause::Value, sheet.place(header, 0), format!("the headings have no `{name}`"));
                problems.push(Question { blank: blank_for(name), ..question.or_mend("add that column") });
            }
        }
        unless_any(problems)?;
        Ok(Self { sheet, header, columns, options })
    }

    pub fn items(&self, warnings: &mut Vec<String>) -> Result<Vec<EvidenceRow>, Refusal> {
        let sheet = self.sheet;
        for (column, cell) in
            sheet.filled(self.header).filter(|(column, _)| !self.columns.values().any(|each| each == column))
        {
            let hint = suggest(&key(&cell.text()), COLUMNS, "evidence has no such key.");
            warnings.push(format!(
                "The column {} ({}) is left out: {hint}",
                quoted(&cell.text()),
                sheet.address(self.header, column)
            ));
        }
        let (mut items, mut problems, mut hidden) = (Vec::new(), Vec::new(), Vec::new());
        for row in self.header + 1..sheet.rows.len() {
            let Some((first, cell)) = sheet.filled(row).next().filter(|_| sheet.rows[row] != sheet.rows[self.header])
            else {
                continue;
            };
            let (at, is_kept) = ((row, self.columns["claim"]), self.is_among(&self.options.keep, row));
            if self.is_among(&self.options.skip, row) {
                warnings.push(format!("Row {} is left out, as was asked.", row + 1));
            } else if sheet.hidden_rows.contains(&row) && self.options.hidden.is_none() && !is_kept {
                hidden.push(at);
            } else if sheet.struck_rows.contains(&row) && !is_kept {
                let cell = sheet.address(at.0, at.1);
                let question = Question::new(Cause::Hidden, sheet.place(at.0, at.1), "this row is struck out")
                    .answer("it is withdrawn", Setting::Skip(cell.clone()))
                    .answer("it stands", Setting::Keep(cell));
                problems.push(question);
            } else if self.is_aside(row) {
                warnings.push(format!(
                    "{} ({}) is not an item, and is left out.",
                    quoted(&cell.text()),
                    sheet.address(row, first)
                ));
            } else if let Some(item) = self.item(row, &mut problems) {
                let is_stated = |name: &&str| blank_for(name).is_none() || !self.text(row, name).is_empty();
                items.push(EvidenceRow { item, row, stated: self.columns.keys().copied().filter(is_stated).collect() });
            } else if problems.len() >= MAX_PROBLEMS {
                break;
            }
        }
        problems.extend(ask_about_hidden(sheet, "row", &hidden));
        if items.is_empty() && problems.is_empty() {
            problems.push(
                sheet
                    .place(self.header, 0)
                    .problem("there are no rows under the headings", "add a row for each item")
                    .into(),
            );
        }
        unless_any(problems).map(|()| items)
    }

    pub fn place(&self, row: &EvidenceRow) -> Place {
        Place::file(&format!("{}, row {}", self.sheet.file, row.row + 1))
    }

    /// The cell of its claim, by which the options name a row.
    pub fn cell(&self, row: &EvidenceRow) -> String {
        self.sheet.address(row.row, self.columns["claim"])
    }

    pub fn keeps(&self, row: &EvidenceRow) -> bool {
        self.is_among(&self.options.keep, row.row)
    }

    /// The id of the item that the user says this row corrects.
    pub fn correction(&self, row: &EvidenceRow) -> Option<&'a String> {
        let at = (row.row, self.columns["claim"]);
        self.options.corrects.iter().rfind(|each| self.sheet.is_called(at, &each.cell)).map(|each| &each.id)
    }

    fn is_among(&self, names: &[String], row: usize) -> bool {
        names.iter().any(|name| self.sheet.is_called((row, self.columns["claim"]), name))
    }

    /// A total, a subheading or a footnote.
    fn is_aside(&self, row: usize) -> bool {
        let first = self.sheet.filled(row).next().map(|(_, cell)| key(&cell.text())).unwrap_or_default();
        let total = pattern!(r"^(grand |sub ?)?totals?( items| rows)?( [0-9]+.*)?$").is_match(&first);
        let lacks = |name: &str| !self.text(row, name).contains(char::is_alphanumeric);
        (total && (lacks("claim") || lacks("source")))
            || (lacks("claim") && lacks("source") && self.sheet.filled(row).count() == 1)
    }

    fn item(&self, row: usize, problems: &mut Vec<Question>) -> Option<Evidence> {
        if let Err(problem) = self.sheet.check_width(row, self.header) {
            problems.push(problem.into());
            return None;
        }
        for (name, column) in &self.columns {
            let place = || self.sheet.place(row, *column);
            match self.sheet.cell(row, *column) {
                Cell::Broken(what) => {
                    problems.push(place().problem(format!("the cell holds {what}"), "mend it and save again").into())
                }
                Cell::Empty if ["claim", "source"].contains(name) => {
                    problems.push(place().problem(format!("the {name} is empty"), "write it in").into())
                }
                _ => {}
            }
        }
        let optional = |name: &str| Some(self.text(row, name)).filter(|text| !text.is_empty());
        let ids =
            |name: &str| list(&self.text(row, name).replace(' ', ",")).into_iter().filter(|id| id != "-").collect();
        let category = self.word(row, "category", self.options.category, problems);
        let attestation = self.word(row, "attestation", self.options.attestation, problems);
        let strength = self.word(row, "strength", self.options.strength, problems);
        Some(Evidence {
            id: self.text(row, "id"),
            category: category?,
            attestation: attestation?,
            claim: optional("claim")?,
            source: optional("source")?,
            period: optional("period"),
            strength: strength?,
            supports: ids("supports"),
            contradicts: ids("contradicts"),
            tags: list(&self.text(row, "tags")),
            url: optional("url"),
            quote: optional("quote"),
            sha256: None,
            optimistic_wording: None,
            measures: None,
            measured_value: None,
        })
    }

    fn word<T: FromStr + VariantArray + ToString>(
        &self,
        row: usize,
        name: &str,
        default: Option<T>,
        problems: &mut Vec<Question>,
    ) -> Option<T> {
        let text = self.text(row, name);
        if text.is_empty() && default.is_some() {
            return default;
        }
        word(&text)
            .map_err(|hint| {
                let message = if text.is_empty() {
                    format!("the {name} is empty")
                } else {
                    format!("unknown {name} {}", quoted(&text))
                };
                let question =
                    Question::new(Cause::Value, self.sheet.place(row, self.columns[name]), message).or_mend(hint);
                problems.push(Question { blank: blank_for(name).filter(|_| text.is_empty()), ..question });
            })
            .ok()
    }

    fn text(&self, row: usize, name: &str) -> String {
        self.sheet.text(row, self.columns.get(name).copied())
    }
}

fn blank_for(name: &str) -> Option<Blank> {
    [Blank::Category, Blank::Attestation, Blank::Strength].into_iter().find(|blank| blank.to_string() == name)
}

fn is_word_of(name: &str, text: &str) -> bool {
    match name {
        "category" => word::<Category>(text).is_ok(),
        "attestation" => word::<Attestation>(text).is_ok(),
        _ => word::<Level>(text).is_ok(),
    }
}

/// The key that a heading means. The workbench's own headings and labels are among them.
pub fn column_named(heading: &str) -> Option<&'static str> {
    match key(heading).as_str() {
        "evidence id" => Some("id"),
        "kind" | "kind of claim" | "what kind of claim is it" => Some("category"),
        "origin" | "is it real" => Some("attestation"),
        "evidence strength" | "how strong is it" => Some("strength"),
        "tag" | "topic" | "topics" => Some("tags"),
        "link" | "web address" => Some("url"),
        other => COLUMNS.into_iter().find(|name| *name == other),
    }
}
