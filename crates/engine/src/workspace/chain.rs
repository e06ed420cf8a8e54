//! The workspace's own chain of acts. Each holds the fingerprint of the one before, as a run's events do.

use super::{Actor, Authority, EVENTS, ListChange, Role, Signer, Workspace, signature_fault, write_signed};
use crate::life::Refusal;
use crate::{Error, Result};
use jiff::Timestamp;
use kriterion_core::fingerprint::fingerprint;
use kriterion_people::{ListRef, People};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use std::path::PathBuf;

const LOCK_FILE: &str = ".workspace.lock";
const RESTORE: &str = "restore the file from a backup or from version control";

/// Something that a person does to the workspace as a whole.
pub trait WorkspaceAct: Serialize + DeserializeOwned {
    /// Its `type`, as stored.
    const TYPE: &'static str;
    /// Any one of these may do it.
    const ROLES: &'static [Role];
    /// It follows "may not", as in "adopt a round".
    const DOING: &'static str;
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct WorkspaceEvent<T> {
    /// From 1. It is also the file's name.
    pub number: usize,
    pub time: Timestamp,
    /// The fingerprint of the event before. `None` for the first.
    pub previous: Option<String>,
    #[serde(rename = "type")]
    pub kind: String,
    /// `None` when it is not signed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub by: Option<Authority>,
    pub record: T,
}

/// Every act of the workspace, oldest first. Each link, signature and authority in it has been checked.
#[derive(Default)]
pub(crate) struct Chain {
    pub events: Vec<WorkspaceEvent<Value>>,
    /// Each list of people that was signed, oldest first.
    pub lists: Vec<(ListRef, People)>,
    /// Of each event.
    pub fingerprints: Vec<String>,
}

/// The chain, under a lock that keeps anyone else from adding to it.
pub(crate) struct Hold {
    pub workspace: Workspace,
    pub chain: Chain,
    _lock: fs_err::File,
}

impl Workspace {
    /// The acts of one type, oldest first. It is an error if the chain is broken.
    pub fn acts<T: WorkspaceAct>(&self) -> Result<Vec<WorkspaceEvent<T>>> {
        self.chain()?.acts()
    }

    /// Adds an act, signed if the workspace has people.
    pub fn record<T: WorkspaceAct + Clone>(
        &self,
        actor: &Actor,
        act: &T,
        now: Timestamp,
    ) -> Result<WorkspaceEvent<T>, Refusal> {
        self.record_with(actor, now, || Ok(act.clone()))
    }

    /// As [`Self::record`], for an act that depends on what is on record: nothing can be added to the workspace, or to
    /// any of its runs, between `make` and the writing.
    pub fn record_with<T: WorkspaceAct>(
        &self,
        actor: &Actor,
        now: Timestamp,
        make: impl FnOnce() -> Result<T, Refusal>,
    ) -> Result<WorkspaceEvent<T>, Refusal> {
        actor.require(&self.root, T::ROLES, T::DOING)?;
        let mut hold = self.hold_alone()?;
        let actor = actor.afresh_under(&hold)?;
        actor.require(&self.root, T::ROLES, T::DOING)?;
        let act = make()?;
        let signer = actor.signer_under(&mut hold, now)?;
        Ok(hold.append(act, signer.as_ref(), now)?)
    }

    pub fn event_file(&self, number: usize) -> PathBuf {
        self.root.join(event_name(number))
    }

    /// An act on a run holds the workspace too, so that the list cannot change under it. Such acts share the hold,
    /// unless the first list has yet to be put on record.
    pub(crate) fn hold(&self) -> Result<Hold> {
        let hold = self.hold_by(std::fs::File::lock_shared)?;
        if !hold.chain.lists.is_empty() || !self.has_people() {
            return Ok(hold);
        }
        drop(hold);
        self.hold_alone()
    }

    pub(super) fn hold_alone(&self) -> Result<Hold> {
        self.hold_by(std::fs::File::lock)
    }

    fn hold_by(&self, take: fn(&std::fs::File) -> std::io::Result<()>) -> Result<Hold> {
        let lock = fs_err::OpenOptions::new().create(true).read(true).append(true).open(self.root.join(LOCK_FILE))?;
        take(lock.file())?;
        Ok(Hold { workspace: self.clone(), chain: self.chain()?, _lock: lock })
    }

    pub(super) fn has_signed_acts(&self) -> bool {
        let is_signed = |name: &String| {
            name.ends_with(".json.sig") && self.root.join(EVENTS).join(name.trim_end_matches(".sig")).exists()
        };
        self.stored_names().iter().any(is_signed)
    }

    pub(crate) fn chain(&self) -> Result<Chain> {
        self.read_chain().map_err(|(file, fault)| {
            let message = format!("the workspace's own record is damaged: {} {fault}", self.root.join(file).display());
            Error::new(message, RESTORE)
        })
    }

    /// The error is the first file at fault, and what is wrong with it.
    pub(crate) fn read_chain(&self) -> Result<Chain, (String, String)> {
        let numbers = self.stored_names().into_iter().filter_map(|name| name.strip_suffix(".json")?.parse().ok());
        let mut chain = Chain::default();
        for number in 1..=numbers.max().unwrap_or(0) {
            self.read_event(number, &mut chain).map_err(|fault| (event_name(number), fault))?;
        }
        Ok(chain)
    }

    fn read_event(&self, number: usize, chain: &mut Chain) -> Result<(), String> {
        let file = self.event_file(number);
        if !file.exists() {
            return Err("is missing, although a later act follows it".into());
        }
        let damaged = |cause: &dyn std::fmt::Display| format!("is damaged: {cause}");
        let bytes = fs_err::read(&file).map_err(|error| damaged(&error))?;
        let json: Value = serde_json::from_slice(&bytes).map_err(|error| damaged(&error))?;
        let event = WorkspaceEvent::<Value>::deserialize(&json).map_err(|error| damaged(&error))?;
        if (event.number, event.previous.as_ref()) != (number, chain.fingerprints.last()) {
            return Err("does not follow from the act before it".into());
        }
        if let Some(fault) = event.by.as_ref().and_then(|by| signature_fault(&file, by)) {
            return Err(fault);
        }
        chain.take(event, fingerprint(&json))
    }

    fn stored_names(&self) -> Vec<String> {
        let entries = fs_err::read_dir(self.root.join(EVENTS)).into_iter().flatten().flatten();
        entries.map(|entry| entry.file_name().to_string_lossy().into_owned()).collect()
    }
}

impl Chain {
    pub fn acts<T: WorkspaceAct>(&self) -> Result<Vec<WorkspaceEvent<T>>> {
        let typed = |event: &WorkspaceEvent<Value>| {
            serde_json::from_value(json!(event))
                .map_err(|error| Error::new(format!("cannot read {}: {error}", event_name(event.number)), RESTORE))
        };
        self.events.iter().filter(|event| event.kind == T::TYPE).map(typed).collect()
    }

    /// Adds an event, if the list that was in force allowed it.
    fn take(&mut self, event: WorkspaceEvent<Value>, fingerprint: String) -> Result<(), String> {
        let change = (event.kind == ListChange::TYPE).then(|| ListChange::deserialize(&event.record));
        let change = change.transpose().map_err(|error| format!("is damaged: {error}"))?;
        let (place, before) = self.lists.last().map(|(place, people)| (place, people)).unzip();
        match (&event.by, before.or(change.as_ref().map(|change| &change.people))) {
            (None, None) => {}
            (None, Some(_)) => return Err("is not signed, although the workspace has people".into()),
            (Some(by), Some(people)) if by.list.as_ref() == place => {
                if let Some(fault) = by.beyond(people) {
                    return Err(format!("was signed as `{}`, who {fault}", by.person));
                }
                if before
                    .zip(change.as_ref())
                    .is_some_and(|(before, change)| !change.is_open_to(&by.person, &by.roles, before))
                {
                    return Err(format!("changes the list of people, which `{}` was not allowed to do", by.person));
                }
            }
            (Some(_), _) => return Err("does not name the list of people that was in force".into()),
        }
        let place = ListRef { event: event.number, fingerprint: fingerprint.clone() };
        self.lists.extend(change.map(|change| (place, change.people)));
        self.events.push(event);
        self.fingerprints.push(fingerprint);
        Ok(())
    }
}

impl Hold {
    /// The hold must be one that no one shares.
    pub(super) fn append<T: WorkspaceAct>(
        &mut self,
        record: T,
        signer: Option<&Signer>,
        now: Timestamp,
    ) -> Result<WorkspaceEvent<T>> {
        let event = WorkspaceEvent {
            number: self.chain.events.len() + 1,
            time: self.chain.events.last().map_or(now, |last| last.time.max(now)),
            previous: self.chain.fingerprints.last().cloned(),
            kind: T::TYPE.into(),
            by: signer.map(|signer| signer.authority.clone()),
            record,
        };
        // An act that the chain would not take back must never be written, or it would lock everyone out.
        let json = json!(event);
        let stored = WorkspaceEvent::deserialize(&json).expect("any record is a JSON value");
        self.chain.take(stored, fingerprint(&json)).map_err(|fault| {
            Error::new(format!("nothing was recorded: the act {fault}"), "see who is listed with `kriterion people`")
        })?;
        write_signed(&self.workspace.event_file(event.number), &event, signer).map(|()| event)
    }
}

pub(crate) fn event_name(number: usize) -> String {
    format!("{EVENTS}/{number:04}.json")
}
