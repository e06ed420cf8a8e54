//! Blind first: a person who has read the advice, or another's view, can no longer say what they would have done
//! without it.

use super::panel::PanelAct;
use super::{Act, Event, Life};
use crate::store::Manifest;

/// True while no view may show a run's advice, or anything that would give it away.
pub fn is_sealed(manifest: &Manifest, life: &Life) -> bool {
    manifest.sealed && life.awaits_first_view()
}

impl Life {
    /// True until the views that the advice waits for are recorded, or a decision is.
    pub fn awaits_first_view(&self) -> bool {
        self.first_view.is_none() && !self.events.iter().any(|event| unseals_views(&event.act))
    }
}

impl Act {
    /// True for a sealed view, whose stored event must not be shown or handed out.
    pub fn is_withheld(&self) -> bool {
        matches!(self, Self::Panel(PanelAct::Sealed { .. }))
    }
}

/// Blanks each view until they are unsealed. Every [`Life`] has passed through here, so nothing that is built from one
/// can show a sealed view.
pub(super) fn withhold(events: &mut [Event]) {
    if events.iter().any(|event| unseals_views(&event.act)) {
        return;
    }
    for event in events {
        if let Act::Panel(PanelAct::View(view)) = &event.act {
            event.act = Act::Panel(PanelAct::Sealed { person: view.person.clone(), awaited: view.awaited.clone() });
        }
    }
}

/// The last member's view, an approver's closing, or a decision.
pub(super) fn unseals_views(act: &Act) -> bool {
    match act {
        Act::Panel(PanelAct::View(view)) => view.awaited.is_empty(),
        Act::Panel(PanelAct::Closing(_)) => true,
        other => other.terms().is_some(),
    }
}
