//! A case's economics, as written or with some inputs set to other values.

use crate::{Error, ErrorKind, Result};
use kriterion_core::appraisal::{self, Appraisal, WhatIf};
use kriterion_core::case::Case;
use kriterion_core::load::Loaded;
use kriterion_engine::case_folder::CaseFolder;

pub struct Appraised {
    /// With any what-if applied. The files are never changed.
    pub case: Case,
    /// `None` when the case has no economics.
    pub appraisal: Option<Appraisal>,
    pub warnings: Vec<String>,
}

/// Each setting is an input's id and its value as typed, such as `9.5%`. An error's field is that id.
pub fn appraise(folder: &CaseFolder, typed: &[(&str, &str)]) -> Result<Appraised> {
    let sources = folder.sources()?;
    let Loaded { case: written, appraisal } = folder.check(&sources)?;
    if typed.is_empty() {
        return Ok(Appraised { case: written, appraisal, warnings: Vec::new() });
    }
    let (mut settings, mut warnings) = (Vec::<(String, f64)>::new(), Vec::new());
    for (name, text) in typed.iter().map(|(name, text)| (name.trim(), text)) {
        let read = written.read_input(name, text);
        let (id, value) = read.map_err(|error| Error::invalid(name, format!("{name}: {error}"), error.hint()))?;
        warnings.extend(outside_range(&written, &id, value));
        settings.retain(|(earlier, _)| *earlier != id);
        settings.push((id, value));
    }
    let case = settings.iter().try_fold(written, |case, setting| {
        let refuse = |why| Error::invalid(&setting.0, why, "set an assumption, a name, `ask` or `discount_rate`");
        case.what_if(std::slice::from_ref(setting)).map_err(refuse)
    })?;
    let changed = appraisal::appraise(&case).map_err(|problems| {
        let problems = folder.with_paths(sources.locate(problems.0));
        let message = format!("the what-if cannot be worked out\n\nerror: {problems}");
        Error { kind: ErrorKind::Case(problems), field: None, message, hint: None }
    })?;
    let what_if = settings.into_iter().map(|(id, value)| WhatIf { id, value }).collect();
    Ok(Appraised { case, appraisal: changed.map(|changed| Appraisal { what_if, ..changed }), warnings })
}

fn outside_range(case: &Case, id: &str, value: f64) -> Option<String> {
    let assumption = case.assumption(id).filter(|each| !(each.range[0]..=each.range[1]).contains(&value))?;
    let [value, low, high] = [value, assumption.range[0], assumption.range[1]]
        .map(|value| case.currency().quantity(value, assumption.unit.as_deref()));
    Some(format!("{value} is outside the range of {id}, {low} to {high}, which is widened to hold it"))
}
