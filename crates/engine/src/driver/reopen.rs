//! A run that lost so many seats that it has no recommendation may be opened again, to ask those seats afresh.

use crate::Result;
use crate::store::{Lock, Manifest, RunFolder, files};

/// What the seats' replies gave. New replies may give other records.
const DELIBERATION: [&str; 8] = [
    files::POSITIONS_INITIAL,
    files::POSITIONS_REVISED,
    files::CHALLENGES,
    files::POOLED,
    files::BELIEF_UPDATES,
    files::AUDIT,
    files::ECONOMICS_CORRECTED,
    files::REPLIES,
];

/// Moves the failed run's records and its manifest to `replaced`. The tape stays, and is added to. Until the caller
/// writes the new manifest, the stored one still says that seats were lost, so a crash here does no harm.
pub fn reopen(folder: &RunFolder, _lock: &Lock, mut manifest: Manifest) -> Result<Manifest> {
    folder.keep_copy(files::MANIFEST)?;
    for name in DELIBERATION.into_iter().chain([crate::life::files::HEAD]) {
        if folder.keep_copy(name)?.is_some() {
            fs_err::remove_file(folder.path().join(name))?;
        }
        manifest.records.remove(name);
    }
    Ok(Manifest { reopened: manifest.reopened + 1, abstentions: Vec::new(), skipped_steps: Vec::new(), ..manifest })
}
