//! From the text of a case's files to a checked [`Case`], or to every problem in it.

mod hints;
mod locate;
mod references;
mod shape;

use crate::appraisal::{Appraisal, appraise};
use crate::case::{BUILT_IN_CHARTERS, Case, CaseFile, Charter, Economics, Injection, Opener};
use crate::model::Model;
use crate::problem::{MAX_PROBLEMS, Place, Problem, Problems};
use crate::vocabulary::DO_NOTHING;
use serde_json::Value;
use shape::{Reader, schema_for};
use std::sync::Arc;

pub const CASE_FILE: &str = "case.toml";
pub const ECONOMICS_FILE: &str = "economics.toml";
pub const INJECTION_FILE: &str = "injection.toml";
pub const MAX_FILE_BYTES: u64 = 16 * 1024 * 1024;

/// The text of a case's files.
#[derive(Clone, Debug, Default)]
pub struct Sources {
    pub case: String,
    pub economics: Option<String>,
    pub injection: Option<String>,
    /// File names and text. When empty, the case gets the built-in seats.
    pub charters: Vec<(String, String)>,
    /// Reads the workbook, if the economics link one.
    pub workbooks: Option<Arc<dyn Opener>>,
}

/// A case with nothing wrong in it, and the appraisal that checking it produced.
#[derive(Clone, Debug)]
pub struct Loaded {
    pub case: Case,
    pub appraisal: Option<Appraisal>,
}

pub fn load(sources: &Sources) -> Result<Loaded, Problems> {
    let mut case = read(sources)?;
    if let Some(workbooks) = sources.workbooks.as_ref().filter(|_| case.link().is_some()) {
        workbooks.open(&mut case).map_err(|problem| sources.locate(vec![problem]))?;
    }
    let appraisal = appraise(&case).map_err(|problems| sources.locate(problems.0))?;
    if !case.injection.updates.is_empty() {
        appraise(&case.after_late_evidence()).map_err(|problems| sources.locate(problems.0))?;
    }
    Ok(Loaded { case, appraisal })
}

/// Every check of [`load`] that needs no appraisal and no workbook.
pub fn read(sources: &Sources) -> Result<Case, Problems> {
    let mut reader = Reader::default();
    let file: Option<CaseFile> = reader.read(CASE_FILE, &sources.case);
    let economics: Option<Economics> = sources.economics.as_ref().and_then(|text| reader.read(ECONOMICS_FILE, text));
    let injection: Option<Injection> = sources.injection.as_ref().and_then(|text| reader.read(INJECTION_FILE, text));
    let charters: Vec<(String, Charter)> = sources
        .charter_files()
        .into_iter()
        .filter_map(|(name, text)| reader.read(&name, text).map(|charter| (name, charter)))
        .collect();
    // Without its main table this is hardly a case, and every reference into it would be reported too.
    let file = file.filter(|_| !reader.is_placeholder(&Place::file(CASE_FILE).at("case")));
    let Some(CaseFile { case: brief, evidence, assumptions, sponsor_words, risks }) = file else {
        return Err(sources.locate(reader.problems));
    };
    let (charter_files, charters): (Vec<String>, Vec<Charter>) = charters.into_iter().unzip();
    let injection = injection.unwrap_or_default();
    let mut case = Case { brief, evidence, assumptions, economics, injection, charters, sponsor_words, risks };
    case.drop_blank_words();
    spell_do_nothing(&mut case);
    settle_percentages(&mut case);

    let mut found = references::check(&case, &charter_files, &reader);
    // Every span and series would be wrong against a number of periods that could not be read.
    let has_periods = !reader.is_placeholder(&Place::file(ECONOMICS_FILE).at("periods"));
    if has_periods
        && let Err(problems) = Model::compile(&case).and_then(|model| match model {
            // Placeholders for unreadable values would make the numbers meaningless.
            Some(model) if !reader.has_placeholders() => model.check_defined().map_err(Problems::from),
            _ => Ok(()),
        })
    {
        found.extend(problems.0);
    }
    found.retain(|problem| !reader.follows_from_placeholder(problem));
    found.extend(reader.problems);
    if !found.is_empty() {
        return Err(sources.locate(found));
    }
    Ok(case)
}

/// The kinds of file that have a published JSON schema.
pub const SCHEMAS: [&str; 4] = ["case", "economics", "injection", "charter"];

pub fn schema(name: &str) -> Option<Value> {
    let makers = [schema_for::<CaseFile>, schema_for::<Economics>, schema_for::<Injection>, schema_for::<Charter>];
    SCHEMAS.iter().zip(makers).find(|(each, _)| **each == name).map(|(_, make)| make())
}

impl Sources {
    /// Each file that the case has, by its path within the folder.
    pub fn files(&self) -> Vec<(String, &str)> {
        let main = [
            (CASE_FILE, Some(&self.case)),
            (ECONOMICS_FILE, self.economics.as_ref()),
            (INJECTION_FILE, self.injection.as_ref()),
        ];
        let main = main.into_iter().filter_map(|(name, text)| Some((name.to_string(), text?.as_str())));
        main.chain(self.charters.iter().map(|(name, text)| (format!("charters/{name}"), text.as_str()))).collect()
    }

    /// Gives each problem its line and column, and sorts them into reading order.
    pub fn locate(&self, mut problems: Vec<Problem>) -> Problems {
        problems.truncate(MAX_PROBLEMS);
        for (name, text) in self.files() {
            locate::locate(text, problems.iter_mut().filter(|problem| problem.file == name).collect());
        }
        problems.sort_by_key(|each| (each.file.clone(), each.position.as_ref().map(|at| (at.line, at.column))));
        problems.dedup();
        Problems(problems)
    }

    fn charter_files(&self) -> Vec<(String, &str)> {
        let own = self.charters.iter().map(|(name, text)| (name.as_str(), text.as_str()));
        let files: Vec<(&str, &str)> = if self.charters.is_empty() { BUILT_IN_CHARTERS.into() } else { own.collect() };
        files.into_iter().map(|(name, text)| (format!("charters/{name}"), text)).collect()
    }
}

/// "Do nothing" taken for one more option would silently lose the baseline.
fn spell_do_nothing(case: &mut Case) {
    let mut options: Vec<&mut String> = case.brief.alternatives.iter_mut().collect();
    if let Some(economics) = &mut case.economics {
        options.extend(economics.lines.iter_mut().flat_map(|line| &mut line.options));
        options.extend(economics.stages.iter_mut().flat_map(|stage| &mut stage.options));
        options.extend(economics.workbook.iter_mut().flat_map(|link| &mut link.options).map(|option| &mut option.id));
        options.extend(&mut economics.preferred);
        economics.currency.make_ascii_uppercase();
    }
    for option in options.into_iter().filter(|option| option.replace([' ', '-'], "_").eq_ignore_ascii_case(DO_NOTHING))
    {
        *option = DO_NOTHING.into();
    }
}

/// People write 18% as 0.18 or as 18. The whole range tells which, so that both its ends are shown alike.
fn settle_percentages(case: &mut Case) {
    for assumption in case.assumptions.iter_mut().filter(|each| each.unit.as_deref() == Some("%")) {
        if assumption.range.iter().all(|end| end.abs() <= 1.0) {
            assumption.unit = Some("share".into());
        }
    }
}
