//! Writes an edit if it leaves the case sound, or no less sound than it was.

use super::refusal::of_problem;
use super::{CaseFiles, Changes, Part, Refusal};
use crate::{Error, ErrorKind};
use kriterion_core::load::{Loaded, Sources, load};
use kriterion_core::problem::Problem;
use kriterion_engine::case_folder::CaseFolder;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Saved {
    /// False when the case already was as asked.
    pub changed: bool,
    /// The id of the entry or option, if the edit was of one.
    pub id: Option<String>,
    /// What else was done, or what the person should now look at.
    pub notes: Vec<String>,
}

/// What an edit did to the files.
#[derive(Default)]
pub(super) struct Edited {
    /// Words that can follow "Undid".
    pub description: String,
    /// The part that was edited, and the fields in it that were typed.
    pub typed: Option<(Part, Changes)>,
    pub id: Option<String>,
    pub notes: Vec<String>,
    /// True when every amount was touched, so that the person should see what became of the value.
    pub revalues: bool,
}

pub(super) fn save(
    folder: &CaseFolder,
    edit: impl FnOnce(&mut CaseFiles, &Sources) -> Result<Edited, Refusal>,
) -> Result<Saved, Refusal> {
    folder.change(|change| {
        let before = change.sources.clone();
        let mut files = CaseFiles::of(&before);
        if files.is_damaged() {
            let hint = "mend it as text first";
            return Err(Error::new(ErrorKind::Invalid, "one of the case's files is damaged", hint).into());
        }
        let Edited { description, typed, id, mut notes, revalues } = edit(&mut files, &before)?;
        let after = files.written_over(&before);
        let changed = after.files() != before.files();
        match changed.then(|| load(&after)) {
            Some(Err(problems)) => {
                Refusal::unless_empty(objections(&files, problems.0, typed.as_ref(), load(&before).is_ok()))?
            }
            Some(Ok(loaded)) if revalues => notes.extend(load(&before).ok().and_then(|old| revalued(&old, &loaded))),
            _ => {}
        }
        change.sources = after;
        change.describe(description);
        Ok(Saved { changed, id, notes })
    })
}

/// A sound case stays sound. A broken one is mended a fault at a time, and one fault can hide another, so there only
/// a mistake in what was just typed stands in the way.
pub(super) fn objections(
    files: &CaseFiles,
    problems: Vec<Problem>,
    typed: Option<&(Part, Changes)>,
    was_sound: bool,
) -> Vec<Error> {
    let objection = |problem: Problem| match (files.locate(&problem), typed) {
        (Some((part, field)), Some((edited, changes))) if part == *edited => {
            let was_typed = field.as_ref().is_some_and(|field| changes.get(field).is_some());
            (was_sound || was_typed).then(|| of_problem(problem, field))
        }
        (Some((Part::Entry(list, index), _)), _) if was_sound => {
            let message = format!("in {}, {}", list.mention(files.entries(list)[index]), problem.message);
            Some(Error { message, ..of_problem(problem, None) })
        }
        _ => was_sound.then(|| of_problem(problem, None)),
    };
    problems.into_iter().filter_map(objection).collect()
}

fn revalued(before: &Loaded, after: &Loaded) -> Option<String> {
    let value = |loaded: &Loaded| loaded.appraisal.as_ref().map(|all| all.currency().short(all.preferred.npv.mid));
    let (before, after) = (value(before)?, value(after)?);
    (before != after).then(|| format!("the net present value was {before}, and is now {after}"))
}
