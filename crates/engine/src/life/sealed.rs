//! Blind first: a person who has read the advice can no longer say what they would have done without it.

use super::Life;
use crate::store::Manifest;

/// True while no view may show a run's advice, or anything that would give it away.
pub fn is_sealed(manifest: &Manifest, life: &Life) -> bool {
    manifest.sealed && life.awaits_first_view()
}

impl Life {
    /// True until a person has recorded a view or a decision.
    pub fn awaits_first_view(&self) -> bool {
        self.first_view.is_none() && self.decision.is_none()
    }
}
