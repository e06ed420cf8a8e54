//! Adds acts to a case, one person at a time, so that each act is checked against all before it.

use super::case_runs::runs_dir_of;
use super::log::Journal;
use super::{Account, Act, Field, Filed, Place, Refusal, RefusalKind, files, typed};
use crate::Error;
use crate::store::RunFolder;
use crate::workspace::{Actor, Hold, Role, RunHead, Workspace};
use jiff::{SignedDuration, Timestamp};

/// In the folder of runs. A run's own lock would not keep two decisions on two runs apart.
pub(super) const LOCK_FILE: &str = ".acts.lock";

/// An act that is on record, and the account after it.
#[derive(Clone, Debug)]
pub struct Recorded {
    pub account: Account,
    pub act: Filed<Act>,
    /// True when the same request was already on record, so that nothing was added.
    pub repeated: bool,
    /// What the person should know, although nothing was refused.
    pub warnings: Vec<String>,
}

pub(super) struct Recorder {
    pub account: Account,
    pub warnings: Vec<String>,
    /// As the list of people has them while this recorder lasts.
    pub actor: Actor,
    now: Timestamp,
    hold: Option<Hold>,
    _lock: fs_err::File,
}

impl Recorder {
    /// Waits for any other act in the same folder of runs. Refuses an account that cannot be trusted.
    pub fn open(folder: &RunFolder, actor: &Actor, now: Timestamp) -> Result<Self, Refusal> {
        actor.require(folder.path(), &[Role::Reader], "record an act")?;
        let lock = || {
            let file =
                fs_err::OpenOptions::new().create(true).append(true).open(runs_dir_of(folder).join(LOCK_FILE))?;
            file.file().lock().map(|()| file)
        };
        let lock = lock().map_err(Error::from)?;
        let workspace = actor.workspace().cloned().or_else(|| Workspace::with_acts_around(folder.path()));
        let hold = workspace.map(|workspace| workspace.hold()).transpose()?;
        let actor = hold.as_ref().map_or(Ok(Actor::Typed), |hold| actor.afresh_under(hold))?;
        let account = Account::of_run(folder)?;
        let recorder = Self { account, warnings: Vec::new(), actor, now, hold, _lock: lock };
        recorder.check_workspace(folder)?;
        let Self { account, hold, .. } = &recorder;
        let lost = hold.as_ref().map(|hold| hold.chain.losses(&account.case_id, &account.runs)).unwrap_or_default();
        if let Some(fault) = account.faults.iter().chain(&lost).next() {
            return Err(damaged(&account.case_id, fault));
        }
        if account.folder(&folder.id()).is_none() {
            let message = format!("{} is a copy of a run that has more on record", folder.id());
            return Err(Refusal::conflict(message, "use that run, and keep copies outside the folder of runs"));
        }
        Ok(recorder)
    }

    /// A case whose acts are signed stays with the people who signed them, and in one folder of runs.
    fn check_workspace(&self, folder: &RunFolder) -> Result<(), Refusal> {
        let case = &self.account.case_id;
        let lists = self.hold.as_ref().map_or(&[][..], |hold| &hold.chain.lists);
        let mut named = self.account.history.acts.iter().filter_map(|act| act.by.as_ref()?.list.as_ref());
        if named.any(|named| self.actor.person().is_none() || lists.iter().all(|(place, _)| place != named)) {
            return Err(Refusal::forbidden(
                format!("the acts on `{case}` are signed, under a list of people that is not on record here"),
                "keep the run in its own workspace, with that workspace's people.toml and workspace-events",
            ));
        }
        let Some((workspace, hold)) = self.actor.workspace().zip(self.hold.as_ref()) else { return Ok(()) };
        // A new act vouches for those before it, so it must not follow one that the list did not allow.
        let workspace_keys = workspace.public_keys();
        for act in &self.account.history.acts {
            if let Some(fault) = act.by.as_ref().and_then(|by| hold.chain.authority_fault(by, &workspace_keys)) {
                return Err(damaged(case, &format!("{} of {} {fault}", files::event(act.event), act.run)));
            }
        }
        let own = Workspace::at(runs_dir_of(folder));
        for dir in workspace.runs_dirs()?.iter().filter(|dir| *dir != own.root()) {
            if Account::load(dir, case)?.is_some_and(|account| !account.history.acts.is_empty()) {
                return Err(Refusal::conflict(
                    format!("`{case}` has acts in another folder of runs, {}", dir.display()),
                    "keep the runs of a case in one folder, so that all its money is counted together",
                ));
            }
        }
        Ok(())
    }

    pub fn folder(&self, run: &str) -> RunFolder {
        self.account.folder(run).expect("every act is filed under a run of its account").clone()
    }

    /// The name to store for whoever acts: the listed person's, or else the one that was typed.
    pub fn owner(&self, typed: &str) -> Result<String, Refusal> {
        match self.actor.person() {
            None => Field::Owner.read(typed::text("owner", typed)),
            Some(person) if typed.trim().is_empty() || person.is_named(typed) => Ok(person.name.clone()),
            Some(person) => Err(Field::Owner.invalid(
                format!("`{}` cannot act in the name of `{}`", person.id, typed.trim()),
                "leave the owner out: it is whoever signs",
            )),
        }
    }

    pub fn last_act(&self) -> Option<&Filed<Act>> {
        self.account.history.acts.last()
    }

    pub fn is_by_actor(&self, act: &Filed<Act>) -> bool {
        act.by.as_ref().map(|by| &by.person) == self.actor.person().map(|person| &person.id)
    }

    /// The last act on the case, if it is this same person's and is the one that they now ask for.
    pub fn repeats(&self, is_it: impl FnOnce(&Filed<Act>) -> bool) -> Option<Filed<Act>> {
        self.last_act().filter(|last| self.is_by_actor(last) && is_it(last)).cloned()
    }

    /// Refuses a request from someone who has not seen every act, such as a review that tripped meanwhile.
    pub fn check_seen(&self, acts_seen: Option<usize>) -> Result<(), Refusal> {
        match self.last_act().filter(|_| acts_seen.is_some_and(|seen| seen != self.account.history.acts.len())) {
            Some(act) => Err(Refusal::conflict(
                format!("something was recorded on this case after you began (the latest is its {})", act.name()),
                "look at where the case now stands, and send this again if you still mean it",
            )),
            None => Ok(()),
        }
    }

    /// Files the acts under the journal's run, signed if there are people.
    pub fn record(mut self, mut journal: Journal<'_>, acts: Vec<Act>) -> Result<Recorded, Refusal> {
        for act in &acts {
            self.actor.require_role(act.roles(), &format!("record this {}", act.name()))?;
            if act.approves() {
                self.account.may_decide(&self.actor)?;
            }
        }
        let (folder, time) = (journal.run.folder.clone(), self.time());
        let mut signing = None;
        if let Some((hold, workspace)) = self.hold.as_mut().zip(self.actor.workspace()) {
            workspace.claim_runs_dir(&runs_dir_of(&folder))?;
            let others = self.account.runs.iter().filter(|other| other.id() != folder.id());
            let other_runs = others.filter_map(|other| RunHead::of(other).transpose()).collect::<Result<_, _>>()?;
            let place =
                Place { case_id: self.account.case_id.clone(), run: journal.run.manifest.run_id.clone(), other_runs };
            signing = self.actor.signer_under(hold, time)?.map(|signer| (signer, place));
        }
        for act in acts {
            journal.append(act, time, signing.as_ref())?;
        }
        let mut warnings = journal.close(std::mem::take(&mut self.warnings))?;
        let account = Account::of_run(&folder).map_err(|error| Error {
            message: format!("this is recorded, but it cannot be read back: {}", error.message),
            ..error
        })?;
        let act = account.history.acts.last().cloned().ok_or_else(|| {
            Error::new("this was written, but it cannot be read back", "validate the run before you record it again")
        })?;
        let lapsed = self.account.awaiting.iter().filter(|it| it.run != act.run || act.decision().is_none());
        let is_replaced = matches!(act.record, Act::Referral(_) | Act::Refused(_));
        for awaiting in lapsed.filter(|it| !is_replaced && !account.awaiting.contains(it)) {
            let run = &awaiting.run;
            warnings
                .push(format!("the decision on {run} that awaited a countersignature lapses: the case has changed"));
        }
        warnings.dedup();
        Ok(Recorded { account, act, repeated: false, warnings })
    }

    /// Acts under different runs are ordered by time, so a clock that is behind must not put this one earlier.
    fn time(&self) -> Timestamp {
        let in_workspace = self.hold.iter().flat_map(|hold| hold.chain.events.last()).map(|event| event.time);
        let latest = self.account.history.acts.iter().map(|act| act.time).chain(in_workspace).max();
        let next = latest.and_then(|time| time.checked_add(SignedDuration::from_nanos(1)).ok());
        next.map_or(self.now, |next| next.max(self.now))
    }

    /// The answer to a request that is already on record as `act`.
    pub fn repeated(self, act: Filed<Act>) -> Recorded {
        Recorded { account: self.account, act, repeated: true, warnings: Vec::new() }
    }
}

fn damaged(case: &str, fault: &str) -> Refusal {
    let error = Error::new(
        format!("nothing can be added to `{case}` while a record of it is damaged: {fault}"),
        "validate that run, and restore the file from a backup or from version control",
    );
    Refusal { kind: RefusalKind::Unsound, field: None, error }
}
