//! Which postings belong to the case: those in its currency, and of its projects.

use super::{JournalOptions, JournalSetting, Notes, Wanted, Why};
use crate::amount::is_currency;
use crate::question::{Cause, Question, Setting};
use crate::read::Sheet;
use crate::words::quoted;
use kriterion_core::actuals::{Posting, comparable};
use kriterion_core::money::count;
use kriterion_core::problem::Place;
use std::collections::BTreeMap;

/// So many projects are offered as answers. Any other can still be named.
const OFFERED: usize = 12;

/// No rate is known, so nothing is converted.
pub fn in_currency(
    sheet: &Sheet,
    read: Vec<(Posting, Option<String>)>,
    wanted: Wanted<'_>,
    options: &JournalOptions,
    notes: &mut Notes,
    questions: &mut Vec<Question>,
) -> Vec<Posting> {
    let ask = |message: String| Question::new(Cause::Currency, Place::file(&sheet.file), message);
    let convert = format!("export the amounts in {}, since Kriterion converts nothing", wanted.currency);
    if let Some(stated) = options.currency.as_ref().filter(|code| !code.eq_ignore_ascii_case(wanted.currency)) {
        questions.push(
            ask(format!("the amounts are in {stated}, and the case is in {}", wanted.currency)).or_mend(&convert),
        );
    }
    let is_own = |named: &Option<String>| {
        options.currency.is_some() || named.as_ref().is_none_or(|named| is_currency(named, wanted.currency))
    };
    let (own, foreign): (Vec<_>, Vec<_>) = read.into_iter().partition(|(_, named)| is_own(named));
    if let Some((first, Some(named))) = foreign.first().filter(|_| !options.skip_other_currencies || own.is_empty()) {
        let (case, rows) = (wanted.currency, count(foreign.len() as f64, "row"));
        let message =
            format!("row {} is in {named}, and the case is in {case} ({rows} in other currencies)", first.row);
        let mut question =
            ask(message).answer(format!("every amount is already in {case}"), Setting::Currency(case.into()));
        if !own.is_empty() {
            let skip = Setting::Journal(JournalSetting::SkipOtherCurrencies);
            question = question.answer("those rows can be listed and left out", skip);
        }
        questions.push(question.or_mend(convert));
    }
    for (posting, named) in foreign {
        notes.leave_out(Why::OtherCurrency, &named.unwrap_or_default(), posting.row, Some(posting.amount));
    }
    own.into_iter().map(|(posting, _)| posting).collect()
}

/// Keeps the case's postings, and gives the projects that they name.
pub fn of_projects(
    sheet: &Sheet,
    postings: &mut Vec<Posting>,
    wanted: Wanted<'_>,
    options: &JournalOptions,
    notes: &mut Notes,
    questions: &mut Vec<Question>,
) -> Vec<String> {
    let keys: Vec<String> = postings.iter().map(|posting| comparable(&posting.project)).collect();
    let mut found = BTreeMap::<&str, (String, usize)>::new();
    for (key, posting) in keys.iter().zip(postings.iter()).filter(|(key, _)| !key.is_empty()) {
        found.entry(key).or_insert_with(|| (posting.project.clone(), 0)).1 += 1;
    }
    let ask = |message: String| {
        let mut busiest: Vec<_> = found.values().collect();
        busiest.sort_by_key(|(_, rows)| std::cmp::Reverse(*rows));
        let offer = |question: Question, (name, rows): &(String, usize)| {
            let when = format!("the case is {} ({})", quoted(name), count(*rows as f64, "row"));
            question.answer(when, Setting::Journal(JournalSetting::Project(name.clone())))
        };
        let question = Question::new(Cause::Project, Place::file(&sheet.file), message);
        let question = busiest.into_iter().take(OFFERED).fold(question, offer);
        question.answer("every row belongs to the case", Setting::Journal(JournalSetting::AllProjects))
    };
    let among = |names: &[String]| -> Vec<String> {
        names.iter().map(|name| comparable(name)).filter(|key| found.contains_key(key.as_str())).collect()
    };
    let (remembered, by_id) = (among(wanted.projects), among(&[wanted.case_id.into()]));
    let missing = options.projects.iter().find(|name| !found.contains_key(comparable(name).as_str()));
    let chosen = match missing {
        _ if options.all_projects => Ok(Vec::new()),
        Some(name) => Err(format!("no row is of the project {}", quoted(name))),
        None if !options.projects.is_empty() => Ok(among(&options.projects)),
        None if remembered.len() == found.len() => Ok(Vec::new()),
        None if !remembered.is_empty() => Ok(remembered),
        None if !wanted.projects.is_empty() => {
            Err(format!("no row is of {}, as the earlier imports were", quoted(&wanted.projects.join(", "))))
        }
        None if found.len() == 1 => Ok(Vec::new()),
        None if !by_id.is_empty() => Ok(by_id),
        None => Err(format!("the extract has the rows of {} projects", found.len())),
    };
    let chosen = chosen.unwrap_or_else(|message| {
        questions.push(ask(message));
        Vec::new()
    });
    let counts = |key: &str| chosen.is_empty() || chosen.iter().any(|each| each == key);
    let unnamed = keys.iter().filter(|key| key.is_empty()).count();
    if chosen.is_empty() && unnamed > 0 && !found.is_empty() && !options.all_projects {
        let rows = count(unnamed as f64, "row");
        notes.warnings.push(format!("{rows} with no project counted too; to leave such rows out, name the --project"));
    }
    let mut each = keys.iter();
    postings.retain(|posting| {
        let key = each.next().map_or("", String::as_str);
        if !counts(key) {
            let name = found.get(key).map_or("", |(name, _)| name);
            notes.leave_out(Why::OtherProject, name, posting.row, Some(posting.amount));
        }
        counts(key)
    });
    found.into_iter().filter(|(key, _)| counts(key)).map(|(_, (name, _))| name).collect()
}
