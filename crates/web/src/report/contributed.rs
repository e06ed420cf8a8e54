//! Where people's views, signatures and the ledger's actuals enter the paper.

use super::Report;
use crate::document::{Block, Text};
use crate::{PanelView, authority};
use kriterion_engine::life::{TrackRecord, runs_dir_of};

impl Report<'_> {
    /// Notices that stand with the seats' blockers on the first page.
    pub(super) fn other_blockers(&self) -> Vec<Block> {
        self.people().page_one()
    }

    /// A few words beside the resolution, on whether it is signed.
    pub(super) fn signing(&self) -> Option<Text> {
        self.life.decision.as_ref().map(authority::signing)
    }

    /// A sentence on past forecasts, beside the overrun that would erase the NPV.
    pub(super) fn track_record(&self) -> Option<Text> {
        let record = TrackRecord::load(&runs_dir_of(&self.run.folder), &self.account.case_id).ok()?;
        let is_measured = record.costs.is_some() || record.benefits.is_some();
        crate::track_record::sentence(&record).filter(|_| is_measured).map(Text::from)
    }

    /// Stands before the seats' positions.
    pub(super) fn people_views(&self) -> Vec<Block> {
        self.people().annex()
    }

    fn people(&self) -> PanelView<'_> {
        PanelView::new(self.run, self.life, &self.account).citing(&self.analysis.citations)
    }

    /// An annex of its own, unless it is empty.
    pub(super) fn actuals_annex(&self) -> Vec<Block> {
        crate::actuals::annex(&self.account)
    }

    /// Follows the list of acts in the decision record. It has no hashes.
    pub(super) fn signatures(&self) -> Vec<Block> {
        authority::signatures(&self.account)
    }

    /// Ends the last annex, which alone may have ids, hashes and commands.
    pub(super) fn references(&self) -> Vec<Block> {
        authority::keys(&self.account)
    }
}
