//! The hub's cache, in its documented layout.
//!
//! A repository's folder has each file's bytes in `blobs/ETAG`, a link to them at `snapshots/COMMIT/PATH`, and the
//! commit of the main branch in `refs/main`.

use super::HubFile;
use crate::embedded::store::{Environment, folder_in};
use crate::{Fault, FaultKind};
use std::io;
use std::path::{Path, PathBuf};

/// The places that concern one file.
pub struct Cache {
    repository: PathBuf,
    locks: PathBuf,
    path: PathBuf,
}

impl Cache {
    pub fn of(file: HubFile<'_>, env: Environment) -> Result<Self, Fault> {
        let chosen = folder_in(env, "HF_HUB_CACHE").or_else(|| folder_in(env, "HUGGINGFACE_HUB_CACHE"));
        let root = chosen.or_else(|| Some(home(env)?.join("hub"))).ok_or_else(|| {
            Fault::new(FaultKind::Setup, "this user has no home folder to keep downloads in")
                .hint("set HF_HOME to a folder that you can write to")
        })?;
        let name = format!("models--{}--{}", file.owner, file.repository);
        Ok(Self { repository: root.join(&name), locks: root.join(".locks").join(name), path: file.path.into() })
    }

    pub fn find(&self) -> Option<PathBuf> {
        let commit = fs_err::read_to_string(self.repository.join("refs/main")).ok()?;
        Some(self.snapshot(commit.trim())).filter(|path| path.is_file())
    }

    pub fn lock(&self, etag: &str) -> io::Result<PathBuf> {
        with_parent(self.locks.join(format!("{etag}.lock")))
    }

    pub fn blob(&self, etag: &str) -> io::Result<PathBuf> {
        with_parent(self.repository.join("blobs").join(etag))
    }

    /// Makes a finished blob the file that `find` gives.
    pub fn publish(&self, commit: &str, etag: &str) -> io::Result<PathBuf> {
        let (snapshot, blob) = (with_parent(self.snapshot(commit))?, self.blob(etag)?);
        if !snapshot.is_file() {
            // A link whose blob was deleted may be in the way.
            let _ = fs_err::remove_file(&snapshot);
            let up: PathBuf = std::iter::repeat_n("..", self.path.components().count() + 1).collect();
            link(&up.join("blobs").join(etag), &snapshot).or_else(|_| fs_err::rename(&blob, &snapshot))?;
        }
        fs_err::write(with_parent(self.repository.join("refs/main"))?, commit)?;
        Ok(snapshot)
    }

    fn snapshot(&self, commit: &str) -> PathBuf {
        self.repository.join("snapshots").join(commit).join(&self.path)
    }
}

/// Holds the cache and the saved token. It is under `~/.cache` on every system.
pub fn home(env: Environment) -> Option<PathBuf> {
    let caches = || folder_in(env, "XDG_CACHE_HOME").or_else(|| Some(dirs::home_dir()?.join(".cache")));
    folder_in(env, "HF_HOME").or_else(|| Some(caches()?.join("huggingface")))
}

fn with_parent(path: PathBuf) -> io::Result<PathBuf> {
    path.parent().map_or(Ok(()), fs_err::create_dir_all).map(|()| path)
}

#[cfg(unix)]
fn link(target: &Path, at: &Path) -> io::Result<()> {
    std::os::unix::fs::symlink(target, at)
}

/// Few Windows users may make links, so there the blob itself is moved.
#[cfg(not(unix))]
fn link(_: &Path, _: &Path) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}
