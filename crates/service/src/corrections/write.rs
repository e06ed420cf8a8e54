//! Writes a correction into a case's files, under a comment that says where it came from.

use super::Corrections;
use super::standing::written_to;
use crate::{Error, Result};
use kriterion_core::case::{Assumption, Case, Line, Term, Update};
use kriterion_core::corrections::{Change, Priced, Reviewed};
use kriterion_core::editor::{self, Document, Value};
use kriterion_core::load::{CASE_FILE, ECONOMICS_FILE, INJECTION_FILE, Sources, load};
use kriterion_core::problem::Problems;
use kriterion_core::records::distinct;

/// Returns true if it was written as a late update, since it could not stand in `case.toml`.
pub(super) fn correction(sources: &mut Sources, all: &Corrections, chosen: &Reviewed<Priced>) -> Result<bool> {
    let (priced, now) = (&chosen.proposal, load(sources)?.case);
    let refs = &priced.correction.evidence_refs;
    let was = priced.before.as_ref().map_or(String::new(), |before| format!(" It was {before}."));
    let note = format!("Adopted from correction {} of the run {}, on {}.{was}", chosen.id, all.run_id, refs.join(", "));
    let change = priced
        .correction
        .change(&all.judged)
        .map_err(|refusal| Error::conflict(refusal.to_string(), "run the case again"))?;
    match change {
        Change::Assumption(new) => match late_cause(&now, &new.id, refs).filter(|_| all.saw_late_evidence) {
            Some(because) => return late_update(sources, &now, &new, because, &note).map(|()| true),
            None => assumption(sources, &now, &new, refs, &note)?,
        },
        Change::Line(new) | Change::NewLine(new) => {
            line(sources, &Line { id: written_to(priced, &all.judged), ..new }, &note)?
        }
    }
    Ok(false)
}

/// A late item that the correction cites, or else the one whose update would overwrite it.
fn late_cause<'a>(case: &'a Case, assumption: &str, refs: &'a [String]) -> Option<&'a String> {
    let update = case.injection.updates.iter().find(|update| update.assumption == assumption);
    refs.iter().find(|id| case.item(id).is_none()).or(update.map(|update| &update.because))
}

/// The range and the evidence are today's, which may have been edited since the run.
fn assumption(sources: &mut Sources, now: &Case, new: &Assumption, refs: &[String], note: &str) -> Result<()> {
    let (mut document, old) = (open(CASE_FILE, Some(&sources.case))?, now.assumption(&new.id).unwrap_or(new));
    let index = document.position("assumptions", &new.id).ok_or_else(|| not_in_file(&new.id, CASE_FILE))?;
    set_value(&mut document, &format!("assumptions.{index}"), new.value, old.range);
    document.put(
        format!("assumptions.{index}.evidence").as_str(),
        editor::words(distinct(old.evidence.iter().chain(refs).cloned())),
    );
    comment(&mut document, "assumptions", index, note);
    sources.case = document.to_string();
    Ok(())
}

fn late_update(sources: &mut Sources, now: &Case, new: &Assumption, because: &str, note: &str) -> Result<()> {
    let mut document = open(INJECTION_FILE, sources.injection.as_ref())?;
    let range = now.after_late_evidence().assumption(&new.id).unwrap_or(new).range;
    let index = now.injection.updates.iter().position(|update| update.assumption == new.id).unwrap_or_else(|| {
        let (assumption, because) = (new.id.clone(), because.into());
        document.append("updates", &Update { assumption, value: new.value, range, because, evidence_strength: None })
    });
    set_value(&mut document, &format!("updates.{index}"), new.value, range);
    comment(&mut document, "updates", index, note);
    sources.injection = Some(document.to_string());
    Ok(())
}

fn set_value(document: &mut Document, entry: &str, value: f64, [low, high]: [f64; 2]) {
    document.set(format!("{entry}.value").as_str(), editor::number(value));
    if !(low..=high).contains(&value) {
        document.set(format!("{entry}.range").as_str(), editor::numbers(&[low.min(value), high.max(value)]));
    }
}

fn line(sources: &mut Sources, new: &Line, note: &str) -> Result<()> {
    let mut document = open(ECONOMICS_FILE, sources.economics.as_ref())?;
    let index = document.position("lines", &new.id).unwrap_or_else(|| document.append("lines", new));
    let formula = new.formula.as_ref().map(|term| match term {
        Term::Number(amount) => editor::number(*amount),
        Term::Formula(text) => Value::from(text),
    });
    let period = |period: Option<usize>| period.map(|period| editor::number(period as f64));
    for (key, value) in
        [("formula", formula), ("at", period(new.at)), ("from", period(new.from)), ("to", period(new.to))]
    {
        document.put(format!("lines.{index}.{key}").as_str(), value);
    }
    if new.values.is_none() {
        document.unset(format!("lines.{index}.values").as_str());
    }
    comment(&mut document, "lines", index, note);
    sources.economics = Some(document.to_string());
    Ok(())
}

/// Below any comments that the entry has.
fn comment(document: &mut Document, list: &str, index: usize, note: &str) {
    if let Some(table) = document.tables(list).get_mut(index) {
        let above = table.decor().prefix().and_then(|text| text.as_str()).unwrap_or("\n").to_owned();
        table.decor_mut().set_prefix(format!("{above}# {}\n", note.replace(char::is_control, " ")));
    }
}

fn open(file: &str, text: Option<&String>) -> Result<Document> {
    Ok(Document::open(file, text.map_or("", String::as_str)).map_err(Problems::from)?)
}

fn not_in_file(id: &str, file: &str) -> Error {
    Error::conflict(format!("`{id}` is not written in {file}"), "make the change by hand")
}
