//! The folders of runs in which a workspace's people have acted. A limit means little if a case has two accounts.

use super::{EVENTS, Workspace, real};
use crate::store::write_atomically;
use crate::{Error, Result};
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

const USUAL: &str = "runs";
/// Beside the workspace's events. It names each other folder of runs on a line.
const OTHERS: &str = "run-folders.txt";
/// In a folder of runs outside the workspace. It names the workspace.
const OWNER: &str = ".kriterion-workspace";

impl Workspace {
    /// Its own `runs`, and each folder that it has claimed.
    pub fn runs_dirs(&self) -> Result<Vec<PathBuf>> {
        let others = text_if_there(&self.root.join(EVENTS).join(OTHERS))?.unwrap_or_default();
        let mut dirs: Vec<PathBuf> = others.lines().chain([USUAL]).map(|line| real(&self.root.join(line))).collect();
        dirs.sort();
        dirs.dedup();
        Ok(dirs)
    }

    /// From now on the workspace's rules hold in this folder of runs, from wherever a command is given.
    pub fn claim_runs_dir(&self, dir: &Path) -> Result<()> {
        let dir = real(dir);
        match Self::around(&dir)? {
            None => write_atomically(&dir.join(OWNER), format!("{}\n", self.root.display()).as_bytes())?,
            Some(owner) if owner == *self => {}
            Some(owner) => {
                let message = format!("{} belongs to the workspace {}", dir.display(), owner.root.display());
                return Err(Error::new(message, "keep each workspace's runs in a folder of their own"));
            }
        }
        if !self.runs_dirs()?.contains(&dir) {
            fs_err::create_dir_all(self.root.join(EVENTS))?;
            let line = format!("{}\n", dir.strip_prefix(&self.root).unwrap_or(&dir).display());
            let list = self.root.join(EVENTS).join(OTHERS);
            fs_err::OpenOptions::new().create(true).append(true).open(list)?.write_all(line.as_bytes())?;
        }
        Ok(())
    }
}

/// The workspace that has claimed this folder, if one has.
pub(super) fn owner(dir: &Path) -> Result<Option<Workspace>> {
    let file = dir.join(OWNER);
    if !file.is_file() {
        return Ok(None);
    }
    let owner = Workspace::at(dir.join(fs_err::read_to_string(&file)?.trim_end()));
    if owner.has_people() {
        return Ok(Some(owner));
    }
    let message = format!("{} belongs to a workspace at {}, which is not there", dir.display(), owner.root.display());
    Err(Error::new(message, format!("if the workspace has moved, write its new path in {}", file.display())))
}

fn text_if_there(file: &Path) -> Result<Option<String>> {
    match fs_err::read_to_string(file) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        text => Ok(Some(text?)),
    }
}
