//! Blind first: the advice of a sealed run reaches no one until people have recorded views of their own.
//!
//! The paper leaves sealed advice out by itself. Any other view that would give it away asks here first.

use crate::{Error, ErrorKind, Result, panel, record};
use kriterion_engine::life::{self, Life};
use kriterion_engine::store::{Run, RunFolder};
use kriterion_engine::workspace::Role;
use kriterion_evals::evals::{self, Export};

pub fn is_sealed(folder: &RunFolder) -> Result<bool> {
    let manifest = folder.manifest()?;
    // Most runs are not sealed, and their events need not be read.
    Ok(manifest.sealed && life::is_sealed(&manifest, &Life::load(folder)?))
}

/// Refuses a run whose advice is sealed, or whose records fail their fingerprints.
pub fn require_unsealed(folder: &RunFolder) -> Result<()> {
    record::require_sound(folder)?;
    refuse_sealed(folder)
}

fn refuse_sealed(folder: &RunFolder) -> Result<()> {
    if !is_sealed(folder)? {
        return Ok(());
    }
    let until = match panel::has_members(folder.path())? {
        true => "the members have given their views",
        false => "a person has recorded a view of their own",
    };
    let message = format!("the advice of {} is sealed until {until}", folder.id());
    Err(Error::new(ErrorKind::Sealed, message, how_to_unseal(folder)))
}

/// A run for a view that shows its advice.
pub fn open(folder: &RunFolder) -> Result<Run> {
    require_unsealed(folder)?;
    Ok(Run::load(folder)?)
}

/// As [`open`], for a view of many runs that reads no tape, and so need not check one.
pub fn open_without_tape(folder: &RunFolder) -> Result<Run> {
    let run = Run::load(folder)?;
    if !life::faults_apart_from_tape(folder).is_empty() {
        record::require_sound(folder)?;
    }
    refuse_sealed(folder).map(|()| run)
}

/// Scores a run, and rewrites its `run-export.json`. Of a sealed run it tells only which evals pass, since what they
/// found would quote the seats.
pub fn score(folder: &RunFolder) -> Result<Export> {
    let mut export = evals::export(folder)?;
    if is_sealed(folder)? {
        export.fixtures.iter_mut().for_each(|fixture| fixture.details = vec!["Sealed until a first view.".into()]);
        export.breaches = record::validate(folder)?.breaches.iter().map(ToString::to_string).collect();
        export.measures = None;
    }
    Ok(export)
}

/// It follows "to unseal the advice,".
pub fn how_to_unseal(folder: &RunFolder) -> String {
    let id = folder.id();
    // A list that cannot be read is reported by whichever command is then given.
    match panel::people(folder.path()).ok().flatten() {
        Some(people) if people.with_role(Role::Member).next().is_some() => format!(
            "have each member give a view with `kriterion view {id}`, or an approver close them with \
             `kriterion close-views {id}`"
        ),
        Some(_) => format!("record what you would do with `kriterion decide {id} --first-view ACTION --as PERSON`"),
        None => format!("record what you would do with `kriterion decide {id} --first-view ACTION --owner NAME`"),
    }
}
