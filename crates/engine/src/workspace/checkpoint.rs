//! Where each run's chain of acts ended at one moment. Once that is signed, no earlier act can be dropped unseen.

use super::chain::{Chain, event_name};
use super::{ListChange, Role, Workspace, WorkspaceAct};
use crate::Result;
use crate::store::RunFolder;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Checkpoint {
    /// Each run that had acts.
    pub runs: Vec<RunHead>,
}

/// The last act of a run. Its fingerprint covers every act and record before it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct RunHead {
    pub case_id: String,
    pub run: String,
    pub events: usize,
    pub fingerprint: String,
}

impl WorkspaceAct for Checkpoint {
    const TYPE: &'static str = "checkpoint";
    const ROLES: &'static [Role] = &[Role::Approver, Role::Admin];
    const DOING: &'static str = "sign a checkpoint";
}

impl Chain {
    /// Each head that a checkpoint or a change of the list vouches for, with the number of the first that does.
    pub fn heads(&self) -> BTreeMap<RunHead, usize> {
        let events = self.events.iter().rev().filter(|it| [Checkpoint::TYPE, ListChange::TYPE].contains(&&*it.kind));
        let mut heads = BTreeMap::new();
        for event in events {
            let runs = Checkpoint::deserialize(&event.record).unwrap_or_default().runs;
            heads.extend(runs.into_iter().map(|head| (head, event.number)));
        }
        heads
    }

    /// A sentence for each act on the case that is vouched for, and is in none of these runs.
    pub fn losses(&self, case_id: &str, runs: &[RunFolder]) -> Vec<String> {
        self.losses_of(|head| head.case_id == case_id, runs)
    }

    fn losses_of(&self, counts: impl Fn(&RunHead) -> bool, runs: &[RunFolder]) -> Vec<String> {
        let lost = self.heads().into_iter().filter(|(head, _)| counts(head) && !head.is_among(runs));
        lost.map(|(head, event)| head.loss(&event_name(event))).map(|(file, fault)| format!("{file} {fault}")).collect()
    }
}

impl Workspace {
    /// The runs in each of its folders of runs.
    pub fn runs(&self) -> Result<Vec<RunFolder>> {
        let runs = self.runs_dirs()?.iter().map(|dir| RunFolder::list(dir)).collect::<Result<Vec<_>>>()?;
        Ok(runs.concat())
    }

    /// A sentence for each act that a checkpoint vouches for, and that is in none of its runs.
    pub fn losses(&self) -> Result<Vec<String>> {
        Ok(self.chain()?.losses_of(|_| true, &self.runs()?))
    }

    /// A run that cannot be read is left out, since a damaged run must not keep anyone on the list of people.
    pub fn run_heads(&self) -> Result<Vec<RunHead>> {
        Ok(self.runs()?.iter().filter_map(|run| RunHead::of(run).ok()?).collect())
    }
}
