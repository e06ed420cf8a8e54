//! Changes the question, the sponsor's words, and the settings of the economics.

use super::save::{Edited, save};
use super::{Answers, Changes, Part, Refusal, Saved, convert};
use kriterion_engine::case_folder::CaseFolder;

pub fn question(folder: &CaseFolder, changes: &Changes) -> Result<Saved, Refusal> {
    change_part(folder, Part::Question, changes, "the change to the question")
}

pub fn sponsor_words(folder: &CaseFolder, changes: &Changes) -> Result<Saved, Refusal> {
    change_part(folder, Part::SponsorWords, changes, "the change to the sponsor's words")
}

fn change_part(folder: &CaseFolder, part: Part, changes: &Changes, description: &str) -> Result<Saved, Refusal> {
    save(folder, |files, _| {
        let changes = changes.against(files, part)?;
        Refusal::unless_empty(changes.store(files, part))?;
        Ok(Edited { description: description.into(), typed: Some((part, changes)), ..Edited::default() })
    })
}

/// A new horizon, period or currency changes what the amounts mean. It is refused with a question until `answers`
/// says what is to become of them.
pub fn settings(folder: &CaseFolder, changes: &Changes, answers: &Answers) -> Result<Saved, Refusal> {
    save(folder, |files, _| {
        let changes = changes.against(&files.clone().with_economics(), Part::Settings)?;
        let mut others = changes.clone();
        let [currency, period, periods] = ["currency", "period", "periods"].map(|field| others.take(field));
        Refusal::unless_empty(others.store(files, Part::Settings))?;
        let revalues = currency.is_some() || period.is_some() || periods.is_some();
        let notes = convert::all(files, convert::Wanted { currency, period, periods }, answers)?;
        let description = "the change to the discount rate and horizon".into();
        Ok(Edited { description, typed: Some((Part::Settings, changes)), notes, revalues, id: None })
    })
}
