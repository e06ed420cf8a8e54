//! Finds the runs that a command is pointed at.

use crate::experiment::Record;
use kriterion_engine::store::{Run, RunFolder};
use kriterion_engine::{Error, Result};
use std::collections::BTreeSet;
use std::path::Path;

/// How far below a named folder its runs may lie, as in `project/runs/RUN`.
const DEPTH: usize = 2;

/// Each name is a run or an experiment, by name or by folder, or a folder of runs. No name means all of `runs_dir`.
pub fn find(runs_dir: &Path, names: &[String]) -> Result<Vec<RunFolder>> {
    let mut found = if names.is_empty() { below(runs_dir, DEPTH)? } else { Vec::new() };
    for name in names {
        let folder = [runs_dir.join(name), name.into()].into_iter().find(|path| path.is_dir());
        match (RunFolder::find(runs_dir, name), Record::locate(runs_dir, name), folder) {
            (Ok(run), ..) => found.push(run),
            (Err(_), Some((home, experiment)), _) => found.extend(some(started(&home, &experiment)?, name.as_ref())?),
            (Err(_), None, Some(folder)) => found.extend(some(below(&folder, DEPTH)?, &folder)?),
            (Err(error), None, None) => return Err(error),
        }
    }
    let mut seen = BTreeSet::new();
    found.retain(|run| seen.insert(fs_err::canonicalize(run.path()).unwrap_or_else(|_| run.path().into())));
    some(found, runs_dir)
}

/// The specs of a run's models, as one name.
pub fn models(run: &Run) -> String {
    run.manifest.models.iter().map(|model| model.spec.as_str()).collect::<Vec<_>>().join(" + ")
}

/// Equal for runs that were set the same question, and so may be paired.
pub(crate) fn task(run: &Run) -> String {
    format!("{}/{}/{:?}", run.manifest.fingerprints.case, run.manifest.seed, run.manifest.perturbation)
}

fn some(runs: Vec<RunFolder>, place: &Path) -> Result<Vec<RunFolder>> {
    if runs.is_empty() {
        let hint = "name a run, an experiment or a folder of runs, or set --runs-dir";
        return Err(Error::new(format!("there are no runs in {}", place.display()), hint));
    }
    Ok(runs)
}

/// Those of an experiment's runs that have begun.
fn started(runs_dir: &Path, experiment: &str) -> Result<Vec<RunFolder>> {
    let planned = Record::load(runs_dir, experiment)?.runs;
    let mut runs = planned.iter().map(|id| RunFolder::named(runs_dir, id)).collect::<Result<Vec<_>>>()?;
    runs.retain(RunFolder::exists);
    Ok(runs)
}

fn below(folder: &Path, depth: usize) -> Result<Vec<RunFolder>> {
    let mut runs = RunFolder::list(folder)?;
    if depth > 0 && folder.is_dir() {
        let inner = fs_err::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<Result<BTreeSet<_>>>()?;
        for path in inner.iter().filter(|path| path.is_dir()) {
            runs.extend(below(path, depth - 1)?);
        }
    }
    Ok(runs)
}
