//! The case's account on a run's paper, and what is shown back to the person who has just added to it.

use super::{Report, act_in_words};
use crate::account;
use crate::document::{Block, Text};
use kriterion_engine::life::{Act, Awaiting, Filed, NpvBasis, State};

impl Report<'_> {
    /// A run on which no one has decided is undecided, whatever was decided on its case before.
    pub(super) fn state(&self) -> State {
        match (&self.life.decision, self.awaiting()) {
            (Some(_), _) => self.account.state,
            (None, Some(_)) => State::AwaitingCountersignature,
            (None, None) => State::Undecided,
        }
    }

    /// The decision on this run that awaits a countersignature.
    pub(super) fn awaiting(&self) -> Option<&Awaiting> {
        self.account.history.awaiting_on(&self.run.folder.id())
    }

    pub(super) fn fallen_referral(&self) -> Option<Block> {
        self.account.history.fallen_on(&self.run.folder.id()).map(crate::authority::fallen)
    }

    pub(super) fn status(&self) -> Text {
        match self.life.decision {
            Some(_) => account::state(&self.account),
            None if !self.account.faults.is_empty() => account::state(&self.account),
            None => account::badge(self.state()),
        }
    }

    pub fn account_alone(&self) -> Vec<Block> {
        // What a committee corrected is part of its advice, and waits for the decision on it.
        let is_advice = self.account.revisit_undecided && self.account.npv_basis == Some(NpvBasis::OnTheEvidence);
        account::summary_with(&self.account, !is_advice)
    }

    /// An act that is filed under this run, and where it leaves the investment.
    pub fn recorded(&self, act: &Filed<Act>) -> Vec<Block> {
        let history = &self.account.history;
        let review_of = |event: usize| {
            let entry = history.reviews.iter().find(|entry| entry.review.run == act.run && entry.review.event == event);
            entry.map(|entry| self.review(entry))
        };
        let blocks = match act.in_effect() {
            Act::Referral(_) => Vec::from_iter(self.awaiting().map(|it| crate::authority::referral(it, false))),
            Act::Decision(_) | Act::Correction(_) => {
                let influence = self.life.influence.map(|influence| Block::paragraph(influence.meaning()));
                [self.decision()].into_iter().chain(influence).collect()
            }
            Act::Contract(contract) => vec![Block::part("Outcome contract", self.contract(contract))],
            Act::Review(_) => Vec::from_iter(review_of(act.event)),
            Act::ReviewCorrection(correction) => Vec::from_iter(review_of(correction.corrects)),
            _ => vec![Block::paragraph(act_in_words(act))],
        };
        [blocks, account::summary(&self.account)].concat()
    }
}
