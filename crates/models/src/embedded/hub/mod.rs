//! Files from the Hugging Face hub or a mirror of it, through the cache that other tools share.
//!
//! Every file comes as a plain download, which the hub offers beside its Xet protocol and which is all that most
//! mirrors offer.

mod cache;
mod remote;

use super::digest;
use super::progress::{Progress, bytes};
use super::store::{Environment, lock};
use crate::{Fault, FaultKind, Notice, Notify};
use backon::{BackoffBuilder, ExponentialBuilder};
use cache::Cache;
use remote::{Failure, Listing, Remote};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

/// A file on the main branch of a repository.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct HubFile<'a> {
    pub owner: &'a str,
    pub repository: &'a str,
    pub path: &'a str,
}

/// Returns the cached copy of a file, and uses the network only if there is none.
pub fn fetch(file: HubFile<'_>, env: Environment, retries: u32, notify: &Notify) -> Result<PathBuf, Fault> {
    let cache = Cache::of(file, env)?;
    if let Some(path) = cache.find() {
        return Ok(path);
    }
    if is_on(env, "HF_HUB_OFFLINE") {
        return Err(Fault::new(FaultKind::Setup, format!("{file} is not cached, and HF_HUB_OFFLINE is set"))
            .hint("unset it for the first run, or name a local GGUF file"));
    }
    let remote = Remote::new(file, env)?;
    Download { file, remote: &remote, retries, notify }.to(&cache).map_err(|failure| remote.fault(file, failure))
}

struct Download<'a> {
    file: HubFile<'a>,
    remote: &'a Remote,
    retries: u32,
    notify: &'a Notify,
}

impl Download<'_> {
    fn to(&self, cache: &Cache) -> Result<PathBuf, Failure> {
        let mut asking = Progress::new(self.notify);
        asking.tell(|| format!("asking {} for {}", self.remote.origin(), self.file.path));
        let listing = self.retrying(|| 0, || self.remote.list())?;
        drop(asking);

        let _lock = lock(&cache.lock(&listing.etag)?, &format!("fetch {}", self.file), self.notify)?;
        if let Some(path) = cache.find() {
            return Ok(path);
        }
        let blob = cache.blob(&listing.etag)?;
        if !blob.is_file() || listing.size.is_some_and(|size| size != length(&blob)) {
            // Only a whole file gets the real name.
            let partial = blob.with_added_extension("incomplete");
            self.complete(&partial, &listing)?;
            fs_err::rename(&partial, &blob)?;
        }
        Ok(cache.publish(&listing.commit, &listing.etag)?)
    }

    /// Makes `partial` the whole file, going on from whatever an earlier process left in it.
    fn complete(&self, partial: &Path, listing: &Listing) -> Result<(), Failure> {
        let resumed = listing.sha256.is_some() && length(partial) > 0;
        let size = listing.size.map_or(String::new(), |size| format!(" ({})", bytes(size)));
        let verb = if resumed { "resuming the download of" } else { "downloading" };
        (self.notify)(Notice::Message(format!("{verb} {}{size}", self.file)));
        self.retrying(|| length(partial), || self.transfer(partial, listing))?;

        let Some(expected) = &listing.sha256 else { return Ok(()) };
        let found = digest::compute(partial, &format!("checking {}", self.file.path), self.notify)?;
        if found.eq_ignore_ascii_case(expected) {
            return Ok(());
        }
        fs_err::remove_file(partial)?;
        // The fault may lie in the part that was already here.
        if resumed {
            return self.complete(partial, listing);
        }
        Err(Failure::damaged(format!("its SHA-256 is {found}, but {expected} was promised")))
    }

    fn transfer(&self, partial: &Path, listing: &Listing) -> Result<(), Failure> {
        // Without a checksum nothing would show that two parts belong together.
        let held = if listing.sha256.is_some() { length(partial) } else { 0 };
        if held > 0 && listing.size.is_some_and(|size| held >= size) {
            return Ok(());
        }
        let (mut progress, step) = (Progress::new(self.notify), format!("downloading {}", self.file.path));
        progress.count(&step, held, listing.size);
        let (mut done, mut body) = self.remote.read_from(held, listing.size)?;
        if done == 0 {
            fs_err::File::create(partial)?;
        }
        let mut out = fs_err::OpenOptions::new().append(true).open(partial)?;
        let mut buffer = vec![0; 1 << 18];
        while let count @ 1.. = body.read(&mut buffer).map_err(|error| Failure::broken(&error))? {
            done += count as u64;
            if let Some(size) = listing.size.filter(|&size| done > size) {
                return Err(Failure::damaged(format!("more than its {size} bytes arrived")));
            }
            out.write_all(&buffer[..count])?;
            progress.count(&step, done, listing.size);
        }
        match listing.size {
            Some(size) if done < size => {
                Err(Failure::broken(&io::Error::other(format!("it ended at byte {done} of {size}"))))
            }
            _ => Ok(out.sync_all()?),
        }
    }

    /// An attempt that gets further than any before it is not counted, so a poor connection still gets to the end.
    fn retrying<T>(&self, reached: impl Fn() -> u64, attempt: impl Fn() -> Result<T, Failure>) -> Result<T, Failure> {
        let backoff = ExponentialBuilder::new()
            .with_min_delay(Duration::from_millis(500))
            .with_max_delay(Duration::from_secs(30))
            .with_max_times(self.retries as usize);
        let (mut furthest, mut delays) = (reached(), backoff.build());
        loop {
            let failure = match attempt() {
                Err(failure) if failure.passing => failure,
                ended => return ended,
            };
            if reached() > furthest {
                (furthest, delays) = (reached(), backoff.build());
                continue;
            }
            let Some(wait) = delays.next() else { return Err(failure) };
            let fault = self.remote.fault(self.file, failure);
            (self.notify)(Notice::Message(format!("retrying in {:.1}s: {fault}", wait.as_secs_f64())));
            std::thread::sleep(wait);
        }
    }
}

impl std::fmt::Display for HubFile<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}/{}/{}", self.owner, self.repository, self.path)
    }
}

fn length(path: &Path) -> u64 {
    fs_err::metadata(path).map_or(0, |file| file.len())
}

fn text(env: Environment, name: &str) -> Option<String> {
    Some(env(name)?.to_string_lossy().trim().to_owned()).filter(|value| !value.is_empty())
}

fn is_on(env: Environment, name: &str) -> bool {
    text(env, name).is_some_and(|value| ["1", "true", "yes", "on"].contains(&&*value.to_lowercase()))
}
