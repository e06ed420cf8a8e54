//! The people of a workspace: who they are, changes to the list, and checkpoints.

use crate::{Error, ErrorKind, Result};
use jiff::ZonedDateTime;
use kriterion_engine::case_folder::read_text;
use kriterion_engine::life::{self, Life};
use kriterion_engine::workspace::Checkpoint;
use kriterion_people::{Mistake, TrustedKeys};
use serde::Serialize;
use std::path::{Path, PathBuf};

pub use kriterion_engine::workspace::{
    Actor, Authority, Change, ChangeForm, Key, ListEntry, Lists, People, Person, Role, Roster, Signer, Workspace,
    WorkspaceAct, WorkspaceEvent,
};

/// A checkpoint that has just been signed.
#[derive(Clone, Debug, Serialize)]
pub struct Checkpointed {
    pub event: WorkspaceEvent<Checkpoint>,
    /// What to put in the minutes.
    pub fingerprint: String,
    pub file: PathBuf,
    pub warnings: Vec<String>,
}

/// Who is listed, what has been edited by hand, and each signed change.
pub fn roster(workspace: &Workspace) -> Result<Roster> {
    Ok(workspace.roster()?)
}

/// Signs a change to the list, and returns the list as it then stands.
pub fn change(workspace: &Workspace, form: &ChangeForm, actor: &Actor, now: &ZonedDateTime) -> Result<Roster> {
    workspace.change_people(form, actor, now.timestamp())?;
    roster(workspace)
}

/// Writes a `people.toml` that has been lost, from the list that was last signed.
pub fn restore(workspace: &Workspace) -> Result<Roster> {
    workspace.restore_people()?;
    roster(workspace)
}

/// Signs where the acts of every run end, in this folder of runs and in any other that the workspace has used.
pub fn checkpoint(workspace: &Workspace, runs_dir: &Path, actor: &Actor, now: &ZonedDateTime) -> Result<Checkpointed> {
    workspace.require_lists()?;
    let event = workspace.record_with(actor, now.timestamp(), || {
        if runs_dir.is_dir() {
            workspace.claim_runs_dir(runs_dir)?;
        }
        Ok(Checkpoint { runs: workspace.run_heads()? })
    })?;
    let mut warnings = workspace.losses()?;
    for run in workspace.runs()?.iter().filter(|run| run.path().join(life::files::EVENTS).exists()) {
        let id = run.id();
        warnings.extend(life::faults_apart_from_tape(run).first().map(|fault| format!("{id} is damaged: {fault}")));
        if Life::load(run).is_ok_and(|life| life.events.iter().any(|event| event.by.is_none())) {
            warnings.push(format!("{id} has unsigned acts; the checkpoint shows only that they were there today"));
        }
    }
    let fingerprint = kriterion_core::fingerprint::fingerprint(&event);
    Ok(Checkpointed { file: workspace.event_file(event.number), event, fingerprint, warnings })
}

/// The keys in these allowed-signers and `.pub` files.
pub fn trusted_keys(files: &[PathBuf]) -> Result<TrustedKeys> {
    let mut keys = TrustedKeys::default();
    for file in files {
        keys.add(&read_text(file)?).map_err(|Mistake { line, message, hint }| {
            Error::new(ErrorKind::Invalid, format!("{}:{line}: {message}", file.display()), hint)
        })?;
    }
    Ok(keys)
}
