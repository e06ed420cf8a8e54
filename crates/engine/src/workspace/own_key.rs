//! The workspace's own key, which signs for people who are signed in to the workbench.

use super::{Key, Workspace};
use crate::{Error, Result};
use kriterion_people::{WORKSPACE, public_key};
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

const FOLDER: &str = ".kriterion";
const FILE: &str = "workspace-key";

impl Workspace {
    /// The public half of each key that it has had, oldest first. A key that is lost is replaced at its next use.
    pub fn public_keys(&self) -> Vec<String> {
        let text = fs_err::read_to_string(self.key_file().with_extension("pub")).unwrap_or_default();
        text.lines().filter_map(|line| public_key(line).ok()).collect()
    }

    /// It is made when it is first needed.
    pub(super) fn key(&self) -> Result<Key> {
        let file = self.key_file();
        if !file.exists() {
            make_key(&self.root.join(FOLDER), &file)?;
        }
        let key = Key::parse(&fs_err::read_to_string(&file)?)
            .map_err(|error| Error::new(format!("{} {error}", file.display()), "restore the file from a backup"))?;
        if !self.public_keys().contains(&key.public()) {
            let mut public = fs_err::OpenOptions::new().create(true).append(true).open(file.with_extension("pub"))?;
            public.write_all(format!("{} {WORKSPACE}\n", key.public()).as_bytes())?;
        }
        Ok(key)
    }

    fn key_file(&self) -> PathBuf {
        self.root.join(FOLDER).join(FILE)
    }
}

fn make_key(folder: &Path, file: &Path) -> Result<()> {
    fs_err::create_dir_all(folder)?;
    fs_err::write(folder.join(".gitignore"), format!("{FILE}\n"))?;
    // A temporary file is private to its owner from the start.
    let mut staged = tempfile::NamedTempFile::new_in(folder)?;
    staged.write_all(Key::generate().to_openssh().as_bytes())?;
    staged.as_file().sync_all()?;
    match staged.persist_noclobber(file) {
        // Another request may have made one first.
        Err(error) if error.error.kind() != ErrorKind::AlreadyExists => Err(error.error.into()),
        _ => Ok(()),
    }
}
