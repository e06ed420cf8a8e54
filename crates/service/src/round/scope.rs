//! Which cases a round chooses from, and where its adoption is kept.

use crate::{Error, ErrorKind, Result};
use kriterion_core::load::CASE_FILE;
use kriterion_engine::workspace::{EVENTS, Workspace};
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

#[derive(Clone, Debug)]
pub struct Scope {
    /// The folder that the cases are under.
    pub dir: PathBuf,
    /// The folder of each case.
    pub cases: Vec<PathBuf>,
    /// Where the money that is already released is read from, and whose decisions an adopted round governs.
    pub runs_dir: PathBuf,
}

impl Scope {
    /// Every case under `dir`, at any depth. Hidden folders are passed over.
    pub fn under(dir: &Path, runs_dir: &Path) -> Result<Self> {
        if !dir.is_dir() {
            let message = format!("{} is not a folder", dir.display());
            return Err(Error::not_found(message, "give the folder that holds the cases"));
        }
        let mut cases = Vec::new();
        find_cases(dir, &mut BTreeSet::new(), &mut cases).map_err(|error| {
            let hint = "a case there could be missed; mend it, or name a folder that holds only the cases";
            Error::new(ErrorKind::Failed, error.to_string(), hint)
        })?;
        cases.sort();
        Ok(Self { dir: dir.into(), cases, runs_dir: runs_dir.into() })
    }

    /// A case's folder, from `dir`.
    pub(super) fn name_of(&self, case: &Path) -> String {
        let inside = case.strip_prefix(&self.dir).ok().filter(|inside| !inside.as_os_str().is_empty());
        inside.unwrap_or(case).display().to_string()
    }

    /// Any other folder named `runs`, in a case's folder or between there and `dir`.
    pub(super) fn other_runs_dirs(&self) -> BTreeSet<PathBuf> {
        let is_inside = |folder: &&Path| folder.starts_with(&self.dir) && *folder != self.dir;
        let inside = self.cases.iter().flat_map(|case| case.ancestors().take_while(is_inside));
        let is_other = |runs: &PathBuf| runs.is_dir() && Workspace::at(runs) != Workspace::at(&self.runs_dir);
        inside.map(|folder| folder.join("runs")).filter(is_other).collect()
    }

    /// Where adoptions are recorded. A decision looks for them above its run, so this always holds the runs: it is the
    /// workspace with people, or the folder that holds both cases and runs, or else the folder of runs itself.
    pub(super) fn workspace(&self) -> Result<Workspace> {
        if let Some(with_people) = Workspace::around(&self.runs_dir)? {
            return Ok(with_people);
        }
        let (runs, cases) = (Workspace::at(&self.runs_dir), Workspace::at(&self.dir));
        let has_acts = |root: &Path| root.join(EVENTS).is_dir();
        let above = runs.root().parent().filter(|above| has_acts(above) || cases.root().starts_with(above));
        Ok(above.filter(|_| !has_acts(runs.root())).map_or_else(|| runs.clone(), Workspace::at))
    }
}

/// `seen` holds real paths, so that a link neither leads round in a circle nor gives a case twice.
fn find_cases(folder: &Path, seen: &mut BTreeSet<PathBuf>, cases: &mut Vec<PathBuf>) -> std::io::Result<()> {
    if !seen.insert(fs_err::canonicalize(folder)?) {
        return Ok(());
    }
    for entry in fs_err::read_dir(folder)? {
        let (name, path) = entry.map(|entry| (entry.file_name(), entry.path()))?;
        if name.eq_ignore_ascii_case(CASE_FILE) {
            cases.push(folder.into());
        } else if path.is_dir() && !name.as_encoded_bytes().starts_with(b".") {
            find_cases(&path, seen, cases)?;
        }
    }
    Ok(())
}
