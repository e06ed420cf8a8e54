//! A stored run: whether it can be trusted, and mending what derives from it.

use crate::edit::CaseFiles;
use crate::{Error, ErrorKind, Result, launch};
use kriterion_engine::life::{self, Auditor, Check, Validation};
use kriterion_engine::store::{Run, RunFolder};
use std::path::PathBuf;

/// Refuses a run whose records or events fail their fingerprints.
pub fn require_sound(folder: &RunFolder) -> Result<()> {
    // A folder that is no run, or is of a newer format, is not an edited one.
    folder.manifest()?;
    life::require_sound(folder).map_err(|error| Error::from(error).of_kind(ErrorKind::Unsound))
}

/// A run for any view. Whoever shows its advice uses [`crate::advice::open`].
pub fn open(folder: &RunFolder) -> Result<Run> {
    require_sound(folder)?;
    Ok(Run::load(folder)?)
}

/// Checks a run's fingerprints, recomputes its results and checks its governance.
pub fn validate(folder: &RunFolder) -> Result<Validation> {
    validate_for(folder, &Auditor::default())
}

/// As [`validate`], with the keys and the checkpoint that an auditor supplies.
pub fn validate_for(folder: &RunFolder, auditor: &Auditor) -> Result<Validation> {
    if let Some((case, manifest)) = auditor.case.as_ref().zip(folder.manifest().ok())
        && CaseFiles::of(&case.sources()?).brief("id").map(str::trim) != Some(manifest.case_id.as_str())
    {
        let message = format!("{} is not the case of {}", case.path().display(), folder.id());
        return Err(Error::invalid("case", message, format!("give the folder of the case `{}`", manifest.case_id)));
    }
    let mut validation = life::validate_for(folder, auditor)?;
    // A run whose events cannot be read may still be sealed.
    let is_sealed = || folder.manifest().is_ok_and(|manifest| manifest.sealed);
    if crate::advice::is_sealed(folder).unwrap_or_else(|_| is_sealed()) {
        for breach in validation.breaches.iter_mut().filter(|breach| matches!(breach.check, Check::Chair | Check::Tape))
        {
            breach.message = "does not follow from the seats' replies (the details are sealed)".into();
        }
    }
    Ok(validation)
}

/// Writes the derived files again from the records and events. Returns the copies that it kept of files which held
/// something else.
pub fn rebuild(folder: &RunFolder) -> Result<Vec<PathBuf>> {
    let kept = life::rebuild(folder)?;
    launch::write_derived(folder)?;
    Ok(kept)
}
