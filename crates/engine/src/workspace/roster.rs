//! The list of people with its history, and an admin's changes to it.

use super::{Actor, Authority, ListChange, Lists, People, Person, Role, Workspace, WorkspaceAct};
use crate::life::{Refusal, RefusalKind};
use crate::store::write_atomically;
use crate::{Error, Result};
use jiff::Timestamp;
use kriterion_core::fingerprint::fingerprint;
use kriterion_people::{allowed_signers, with_entry};
use serde::Serialize;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Roster {
    /// Changes whenever the signed list or `people.toml` does.
    pub version: usize,
    #[serde(flatten)]
    pub in_force: People,
    /// How `people.toml` differs from the signed list, in sentences.
    pub unsigned_edits: Vec<String>,
    /// Oldest first. Empty until the first act puts the first list on record.
    pub history: Vec<ListEntry>,
    /// The public half of the key that signs for people who are signed in, once it has been needed.
    pub workspace_key: Option<String>,
}

/// A signed list, as it differs from the one before.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ListEntry {
    /// Of its event in the workspace.
    pub number: usize,
    pub time: Timestamp,
    pub by: Authority,
    pub changes: Vec<String>,
    pub reason: Option<String>,
}

#[derive(Clone, Debug)]
pub struct ChangeForm {
    pub change: Change,
    pub reason: Option<String>,
    /// The roster's version when the admin began, if that is known. A later change refuses the request.
    pub seen: Option<usize>,
}

#[derive(Clone, Debug)]
pub enum Change {
    Add(Person),
    /// The whole entry of the person with this id.
    Replace(Person),
    Remove(String),
    /// Adopts `people.toml` as it has been edited by hand. No other change does.
    SignFile,
}

impl Workspace {
    pub fn roster(&self) -> Result<Roster> {
        self.require_lists()?;
        let chain = self.chain()?;
        let lists = self.lists_in(&chain)?;
        let (mut history, mut before) = (Vec::new(), People::default());
        for event in chain.acts::<ListChange>()? {
            let (ListChange { people, reason, .. }, number, time) = (event.record, event.number, event.time);
            let changes = std::mem::replace(&mut before, people).changes_to(&before);
            history.extend(event.by.map(|by| ListEntry { number, time, by, changes, reason }));
        }
        Ok(Roster {
            version: lists.version(),
            in_force: lists.in_force(),
            unsigned_edits: lists.latest().changes_to(&lists.as_written()),
            history,
            workspace_key: self.public_keys().pop(),
        })
    }

    /// Signs a new list, and makes the same change in `people.toml`.
    pub fn change_people(&self, form: &ChangeForm, actor: &Actor, now: Timestamp) -> Result<(), Refusal> {
        let lists = self.require_lists()?;
        let has_admin = lists.latest().with_role(Role::Admin).next().is_some();
        let roles = if has_admin { ListChange::ROLES } else { &[Role::Admin, Role::Approver] };
        actor.require(&self.root, roles, ListChange::DOING)?;
        let mut hold = self.hold_alone()?;
        let (actor, lists) = (actor.afresh_under(&hold)?, self.lists_in(&hold.chain)?);
        actor.require_role(roles, ListChange::DOING)?;
        if form.seen.is_some_and(|seen| seen != lists.version()) {
            let hint = "look at the list as it is now, and send this again if you still mean it";
            return Err(Refusal::conflict("the list of people was changed after you began", hint));
        }
        let (before, (people, text)) = (lists.latest(), self.changed(&lists, &form.change)?);
        if before.changes_to(&people).is_empty() {
            if lists.signed.is_none() && text.is_none() {
                return Ok(actor.signer_under(&mut hold, now).map(drop)?);
            }
            return Err(Refusal::conflict("this changes nothing in the signed list", "nothing needs to be recorded"));
        }
        let can_act = |person: &Person| person.key.is_some() || person.email.is_some();
        if has_admin && !people.with_role(Role::Admin).any(can_act) {
            let message = "this leaves no admin who has a key or an email, so the list could never be changed again";
            return Err(Refusal::conflict(message, "make someone else an admin first"));
        }
        let reason = form.reason.as_deref().map(str::trim).filter(|reason| !reason.is_empty()).map(String::from);
        let change = ListChange { people, reason, runs: self.run_heads()? };
        if actor.person().is_none_or(|person| !change.is_open_to(&person.id, &person.roles, &before)) {
            let message = "the list has no admin, and an approver may change it only to make someone else its admin";
            return Err(Refusal::forbidden(message, "name an admin first, and have them make this change"));
        }
        let signer = actor.signer_under(&mut hold, now)?;
        // The file goes first: by itself it can take away, and cannot give.
        if let Some(text) = text {
            write_atomically(&self.people_file().canonicalize().map_err(Error::from)?, text.as_bytes())?;
        }
        Ok(hold.append(change, signer.as_ref(), now).map(drop)?)
    }

    /// The list to sign, and the text of `people.toml` if that is to change. Other edits in the file stay unsigned.
    fn changed(&self, lists: &Lists, change: &Change) -> Result<(People, Option<String>), Refusal> {
        let before = lists.latest();
        let (id, entry) = match change {
            Change::SignFile => return Ok((lists.as_written(), None)),
            Change::Add(person) | Change::Replace(person) => (person.id.trim(), Some(person)),
            Change::Remove(id) => (id.trim(), None),
        };
        match (change, before.find(id)) {
            (Change::Add(_), Some(_)) => {
                return Err(Refusal::conflict(format!("`{id}` is on the list already"), "change their entry instead"));
            }
            (Change::Replace(_) | Change::Remove(_), None) => {
                return Err(invalid(format!("`{id}` is not on the signed list"), "give the id of a listed person"));
            }
            _ if entry.is_some_and(|person| person.roles.is_empty()) => {
                return Err(invalid(format!("`{id}` would have no role"), "give at least one, or remove the person"));
            }
            _ => {}
        }
        let edited = |text: &str| {
            let text = with_entry(text, id, entry).expect("the list has just been read");
            match People::parse(&text) {
                Ok(people) => Ok((people, text)),
                Err(mistakes) => Err(invalid(mistakes[0].message.clone(), &mistakes[0].hint)),
            }
        };
        let (people, _) = edited(&before.to_toml())?;
        let written = self.written_list()?;
        self.parse_list(&written)?;
        Ok((people, Some(edited(&written)?.1)))
    }

    /// Writes the signed list as `people.toml`, which must be missing.
    pub fn restore_people(&self) -> Result<()> {
        let (hold, file) = (self.hold_alone()?, self.people_file());
        match hold.chain.lists.last() {
            Some((_, people)) if !file.exists() => write_atomically(&file, people.to_toml().as_bytes()),
            Some(_) => Err(Error::new(
                format!("{} is there already", file.display()),
                "to discard its edits, move it away first",
            )),
            None => Err(Error::new("no list has been signed yet", "the first list is written by hand")),
        }
    }

    /// Every key that has ever been listed, and the workspace's own, as an allowed-signers file.
    pub fn allowed_signers(&self) -> Result<String> {
        let (latest, chain) = (self.require_lists()?.latest(), self.chain()?);
        Ok(allowed_signers(chain.lists.iter().map(|(_, people)| people).chain([&latest]), &self.public_keys()))
    }
}

impl Lists {
    fn version(&self) -> usize {
        let hash = fingerprint(&(self.latest(), self.as_written()));
        usize::from_str_radix(&hash[..8], 16).expect("a fingerprint is in hex")
    }
}

fn invalid(message: String, hint: &str) -> Refusal {
    Refusal { kind: RefusalKind::Invalid, field: None, error: Error::new(message, hint) }
}
