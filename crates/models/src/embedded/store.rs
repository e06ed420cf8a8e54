//! From a model's name to a GGUF file on disk and its digest.

use super::convert::{SOURCES, convert};
use super::digest;
use super::hub::{self, HubFile};
use super::llama::Encoding;
use super::progress::Progress;
use crate::{Fault, FaultKind, Notice, Notify, Settings};
use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};

pub struct Store<'a> {
    env: Environment<'a>,
    retries: u32,
    notify: Notify,
}

/// Reads an environment variable.
pub type Environment<'a> = &'a dyn Fn(&str) -> Option<OsString>;

pub const QWEN3_4B: HubFile =
    HubFile { owner: "unsloth", repository: "Qwen3-4B-Instruct-2507-GGUF", path: "Qwen3-4B-Instruct-2507-Q4_K_M.gguf" };
const DEFAULT_RETRIES: u32 = 4;

impl<'a> Store<'a> {
    pub fn new(env: Environment<'a>, settings: &Settings, notify: &Notify) -> Self {
        Self { env, retries: settings.retries.unwrap_or(DEFAULT_RETRIES), notify: notify.clone() }
    }

    /// Finds a known name, a local file or a hub file, fetching and converting it on first use.
    pub fn locate(&self, name: &str) -> Result<PathBuf, Fault> {
        let known = name.to_lowercase();
        match known.as_str() {
            "qwen3-4b" => self.fetch(QWEN3_4B),
            "smollm2-135m" => self.converted(&known, "SmolLM2-135M-Instruct", Encoding::Q8),
            "smollm2-360m" => self.converted(&known, "SmolLM2-360M-Instruct", Encoding::Q8),
            "smollm2-1.7b" => self.converted(&known, "SmolLM2-1.7B-Instruct", Encoding::Q4K),
            _ => {
                let path = expand_home(name.into());
                if path.is_file() {
                    return Ok(path);
                }
                self.fetch(hub_file(name).ok_or_else(|| {
                    Fault::new(FaultKind::MissingModel, format!("`{name}` is neither a known model nor a file")).hint(
                        "name qwen3-4b, smollm2-1.7b, smollm2-360m, smollm2-135m, a hub file (OWNER/REPO/FILE.gguf) or the path of a GGUF file",
                    )
                })?)
            }
        }
    }

    /// The file's SHA-256.
    pub fn digest(&self, path: &Path) -> Result<String, Fault> {
        digest::remembered(path, self.cache_folder("digests").ok().as_deref(), &self.notify)
            .map_err(|error| Fault::new(FaultKind::Setup, error.to_string()).hint("check its permissions"))
    }

    fn fetch(&self, file: HubFile<'_>) -> Result<PathBuf, Fault> {
        hub::fetch(file, self.env, self.retries, &self.notify)
    }

    fn converted(&self, name: &str, repository: &str, encoding: Encoding) -> Result<PathBuf, Fault> {
        let target = self.cache_folder("models")?.join(format!("{name}.gguf"));
        if target.is_file() {
            return Ok(target);
        }
        let _lock =
            lock(&target.with_extension("lock"), &format!("prepare {name}"), &self.notify).map_err(unwritable)?;
        if target.is_file() {
            return Ok(target);
        }
        let mut sources = SOURCES.map(PathBuf::from);
        for (source, path) in sources.iter_mut().zip(SOURCES) {
            *source = self.fetch(HubFile { owner: "HuggingFaceTB", repository, path })?;
        }
        (self.notify)(Notice::Message(format!("converting {name} to GGUF (first use only)")));
        let (mut progress, step) = (Progress::new(&self.notify), format!("converting {name}"));
        let mut converted = |done, total| progress.count(&step, done, Some(total));
        // Only a finished file gets the real name.
        let partial = target.with_extension("partial");
        convert(sources.each_ref().map(PathBuf::as_path), name, encoding, &partial, &mut converted).map_err(
            |error| {
                let _ = fs_err::remove_file(&partial);
                Fault::new(FaultKind::Setup, format!("cannot convert {name}: {error}")).hint(format!(
                    "check the free disk space; if a download is damaged, delete {repository} from the hub cache"
                ))
            },
        )?;
        fs_err::rename(&partial, &target).map_err(unwritable)?;
        Ok(target)
    }

    fn cache_folder(&self, name: &str) -> Result<PathBuf, Fault> {
        let root = folder_in(self.env, "KRITERION_CACHE").or_else(|| Some(dirs::cache_dir()?.join("kriterion")));
        let folder = root.ok_or_else(|| unwritable(io::Error::other("this user has no cache folder")))?.join(name);
        fs_err::create_dir_all(&folder).map_err(unwritable)?;
        Ok(folder)
    }
}

/// The path that a variable holds.
pub fn folder_in(env: Environment, name: &str) -> Option<PathBuf> {
    env(name).filter(|path| !path.is_empty()).map(|path| expand_home(path.into()))
}

/// Waits for any other process that is doing the same `work`. Dropping the file releases the lock.
pub fn lock(path: &Path, work: &str, notify: &Notify) -> io::Result<fs_err::File> {
    let lock = fs_err::File::create(path)?;
    if lock.file().try_lock().is_err() {
        let mut progress = Progress::new(notify);
        progress.tell(|| format!("waiting for another process to {work}"));
        lock.file().lock()?;
    }
    Ok(lock)
}

/// A shell does not expand `~` after `embedded:`, or within quotes.
fn expand_home(path: PathBuf) -> PathBuf {
    path.strip_prefix("~").ok().and_then(|rest| Some(dirs::home_dir()?.join(rest))).unwrap_or(path)
}

fn hub_file(name: &str) -> Option<HubFile<'_>> {
    let (owner, rest) = name.split_once('/')?;
    let (repository, path) = rest.split_once('/')?;
    let plain =
        name.split('/').all(|part| !part.is_empty() && !part.starts_with(['.', '~']) && !part.contains([':', '\\']));
    (plain && path.ends_with(".gguf")).then_some(HubFile { owner, repository, path })
}

fn unwritable(error: io::Error) -> Fault {
    Fault::new(FaultKind::Setup, error.to_string()).hint("set KRITERION_CACHE to a folder that you can write to")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mistyped_path_is_not_sent_to_the_hub() {
        assert_eq!(hub_file("a/b/q4/c.gguf"), Some(HubFile { owner: "a", repository: "b", path: "q4/c.gguf" }));
        for name in ["/a/b/c.gguf", "./a/c.gguf", "~/a/c.gguf", "a/../c.gguf", "C:/a/c.gguf", "a/c.gguf", "a/b/c"] {
            assert_eq!(hub_file(name), None, "{name}");
        }
    }
}
