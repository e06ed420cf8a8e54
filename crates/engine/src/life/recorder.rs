//! Adds acts to a case, one person at a time, so that each act is checked against all before it.

use super::case_runs::runs_dir_of;
use super::log::Journal;
use super::{Account, Act, Filed, Refusal, RefusalKind};
use crate::Error;
use crate::store::RunFolder;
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
    now: Timestamp,
    _lock: fs_err::File,
}

impl Recorder {
    /// Waits for any other act in the same folder of runs. Refuses an account that cannot be trusted.
    pub fn open(folder: &RunFolder, now: Timestamp) -> Result<Self, Refusal> {
        let lock = || {
            let file =
                fs_err::OpenOptions::new().create(true).append(true).open(runs_dir_of(folder).join(LOCK_FILE))?;
            file.file().lock().map(|()| file)
        };
        let lock = lock().map_err(Error::from)?;
        let account = Account::of_run(folder)?;
        if let Some(fault) = account.faults.first() {
            let error = Error::new(
                format!("nothing can be added to `{}` while a record of it is damaged: {fault}", account.case_id),
                "validate that run, and restore the file from a backup or from version control",
            );
            return Err(Refusal { kind: RefusalKind::Unsound, field: None, error });
        }
        if account.folder(&folder.id()).is_none() {
            let message = format!("{} is a copy of a run that has more on record", folder.id());
            return Err(Refusal::conflict(message, "use that run, and keep copies outside the folder of runs"));
        }
        Ok(Self { account, warnings: Vec::new(), now, _lock: lock })
    }

    pub fn folder(&self, run: &str) -> RunFolder {
        self.account.folder(run).expect("every act is filed under a run of its account").clone()
    }

    pub fn last_act(&self) -> Option<&Filed<Act>> {
        self.account.history.acts.last()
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

    /// Files the acts under the journal's run.
    pub fn record(mut self, mut journal: Journal<'_>, acts: Vec<Act>) -> Result<Recorded, Refusal> {
        // Acts under different runs are ordered by time, so a clock that is behind must not put this one earlier.
        let latest = self.account.history.acts.iter().map(|act| act.time).max();
        let next = latest.and_then(|time| time.checked_add(SignedDuration::from_nanos(1)).ok());
        let (folder, time) = (journal.run.folder.clone(), next.map_or(self.now, |next| next.max(self.now)));
        for act in acts {
            journal.append(act, time)?;
        }
        let mut warnings = journal.close(std::mem::take(&mut self.warnings))?;
        let account = Account::of_run(&folder).map_err(|error| Error {
            message: format!("this is recorded, but it cannot be read back: {}", error.message),
            ..error
        })?;
        warnings.dedup();
        let act = account.history.acts.last().cloned().ok_or_else(|| {
            Error::new("this was written, but it cannot be read back", "validate the run before you record it again")
        })?;
        Ok(Recorded { account, act, repeated: false, warnings })
    }

    /// The answer to a request that is already on record as `act`.
    pub fn repeated(self, act: Filed<Act>) -> Recorded {
        Recorded { account: self.account, act, repeated: true, warnings: Vec::new() }
    }
}
