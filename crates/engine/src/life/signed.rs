//! What signatures add to a chain of events: a signed act vouches for every act on its case before it.

use super::case_runs::{RunEntry, has_acts};
use super::log::Log;
use super::{History, Life, files};
use crate::Result;
use crate::store::RunFolder;
use crate::workspace::RunHead;
use kriterion_core::fingerprint::fingerprint;
use serde_json::Value;
use std::collections::BTreeMap;

impl RunHead {
    /// `None` when the run has no acts.
    pub fn of(folder: &RunFolder) -> Result<Option<Self>> {
        if !has_acts(folder) {
            return Ok(None);
        }
        let (head, manifest) = (Log::read(folder)?.head(), folder.manifest()?);
        let (case_id, run) = (manifest.case_id, manifest.run_id);
        Ok((head.events > 0).then_some(Self { case_id, run, events: head.events, fingerprint: head.fingerprint }))
    }

    /// True when this run holds the act. Its folder may have been renamed.
    pub fn is_in(&self, folder: &RunFolder) -> bool {
        let stored = folder.read::<Value>(&files::event(self.events)).ok().flatten();
        stored.is_some_and(|event| fingerprint(&event) == self.fingerprint)
    }

    pub fn is_among(&self, runs: &[RunFolder]) -> bool {
        let (named, others): (Vec<&RunFolder>, _) = runs.iter().partition(|folder| folder.id() == self.run);
        named.into_iter().chain(others).any(|folder| self.is_in(folder))
    }

    /// The file of an act that `witness` vouches for and that is not there, and what is wrong with it.
    pub fn loss(&self, witness: &str) -> (String, String) {
        let file = format!("{} of {}", files::event(self.events), self.run);
        (file, format!("is missing or changed, although {witness} vouches for it"))
    }
}

/// What the signed acts of a case say is missing from its other runs, and any act that should be signed and is not.
pub(super) fn faults_across(runs: &[RunEntry], history: &History) -> Vec<String> {
    let folders: Vec<RunFolder> = runs.iter().map(|run| run.folder.clone()).collect();
    let lost = losses(runs.iter().map(|run| (run.id.as_str(), &run.life)), &folders);
    let unsigned = history.acts.iter().skip_while(|act| act.by.is_none()).find(|act| act.by.is_none());
    let unsigned = unsigned.map(|act| {
        format!("{} of {} is not signed, although it follows a signed act", files::event(act.event), act.run)
    });
    lost.into_iter().map(|(file, fault)| format!("{file} {fault}")).chain(unsigned).collect()
}

/// Each act that the events of these runs vouch for, and that is in none of the folders.
pub(super) fn losses<'a>(
    lives: impl Iterator<Item = (&'a str, &'a Life)>,
    folders: &[RunFolder],
) -> Vec<(String, String)> {
    let mut vouched: BTreeMap<&RunHead, (&str, usize)> = BTreeMap::new();
    for (run, event) in lives.flat_map(|(run, life)| life.events.iter().map(move |event| (run, event))) {
        let heads = event.place.iter().flat_map(|place| &place.other_runs);
        vouched.extend(heads.map(|head| (head, (run, event.number))));
    }
    let lost = vouched.into_iter().filter(|(head, _)| !head.is_among(folders));
    lost.map(|(head, (run, event))| head.loss(&format!("{} of {run}", files::event(event)))).collect()
}
