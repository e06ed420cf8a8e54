//! Adds evidence to `case.toml`, leaving the rest of the file as it was written.

use super::{CaseFolder, FolderError};
use kriterion_core::case::{Case, Evidence};
use kriterion_core::editor::with_evidence;
use kriterion_core::load::load;

impl CaseFolder {
    /// Adds all the items or none, and returns them as stored. An item with an empty id gets the next free one.
    pub fn add_evidence(&self, items: Vec<Evidence>) -> Result<Vec<Evidence>, FolderError> {
        self.add_evidence_with(|_| items)
    }

    /// Chooses the items under the folder's lock, from the case as it then stands.
    pub fn add_evidence_with(&self, choose: impl FnOnce(&Case) -> Vec<Evidence>) -> Result<Vec<Evidence>, FolderError> {
        self.change(|change| {
            let mut items = choose(&self.check(&change.sources)?.case);
            let refused = |problems| FolderError::Refused(self.with_paths(problems));
            change.sources.case =
                with_evidence(&change.sources, &mut items).map_err(|problem| refused(problem.into()))?;
            change.describe(match &items[..] {
                [item] => format!("the addition of the evidence {}", item.id),
                _ => format!("the addition of {} items of evidence", items.len()),
            });
            let mut stored = load(&change.sources).map_err(refused)?.case.evidence;
            Ok(stored.split_off(stored.len() - items.len()))
        })
    }
}
