//! Saves for an editor that holds a case open while a person types.

use super::{CaseFolder, FolderError};
use kriterion_core::load::Sources;

impl CaseFolder {
    /// Writes `new` if the files still hold `old`, and says whether they did.
    /// `new` need not load, so that a case with several problems can be mended one at a time.
    pub fn swap(&self, old: &Sources, new: &Sources) -> Result<bool, FolderError> {
        self.change(|change| {
            let is_current = change.sources.files() == old.files();
            if is_current {
                change.sources = new.clone();
            }
            Ok(is_current)
        })
    }
}
