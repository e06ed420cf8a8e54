//! The list of people as it was signed, as it is written in `people.toml`, and what is in force between the two.

use super::chain::Chain;
use super::{Authority, People, Role, RunHead, Workspace, WorkspaceAct};
use crate::case_folder::read_text;
use crate::{Error, Result};
use kriterion_people::Mistake;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq)]
pub struct Lists {
    /// `None` until the first act, which puts the first list on record.
    pub signed: Option<People>,
    pub written: People,
}

/// Every list that was signed, read once, against which to check many records.
pub struct SignedLists {
    chain: Chain,
    workspace_keys: Vec<String>,
}

/// A list that takes the place of the one before. It is a checkpoint too, so that no one can date an act back to a
/// list that allowed it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ListChange {
    #[serde(flatten)]
    pub people: People,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    pub runs: Vec<RunHead>,
}

impl WorkspaceAct for ListChange {
    const TYPE: &'static str = "people";
    const ROLES: &'static [Role] = &[Role::Admin];
    const DOING: &'static str = "change the list of people";
}

impl Workspace {
    /// Who may do what at this moment. `None` when the workspace has no people.
    pub fn people(&self) -> Result<Option<People>> {
        Ok(self.lists()?.map(|lists| lists.in_force()))
    }

    pub fn lists(&self) -> Result<Option<Lists>> {
        self.has_people().then(|| self.lists_in(&self.chain()?)).transpose()
    }

    pub fn signed_lists(&self) -> Result<SignedLists> {
        Ok(SignedLists { chain: self.chain()?, workspace_keys: self.public_keys() })
    }

    pub(super) fn lists_in(&self, chain: &Chain) -> Result<Lists> {
        let signed = chain.lists.last().map(|(_, people)| people.clone());
        Ok(Lists { signed, written: self.parse_list(&self.written_list()?)? })
    }

    pub(super) fn written_list(&self) -> Result<String> {
        let file = self.people_file();
        if !file.exists() {
            let message = format!("{} is missing, so no one can act in this workspace", file.display());
            return Err(Error::new(
                message,
                "put it back, or write the signed list again with `kriterion people restore`",
            ));
        }
        read_text(&file).map_err(|error| Error { message: error.to_string(), hint: None })
    }

    pub(super) fn parse_list(&self, text: &str) -> Result<People> {
        People::parse(text).map_err(|mistakes| {
            let file = self.people_file();
            let error =
                |Mistake { line, message, hint }| Error::new(format!("{}:{line}: {message}", file.display()), hint);
            let all = mistakes.into_iter().map(error).reduce(|earlier, next| Error {
                message: format!("{earlier}\n\nerror: {}", next.message),
                hint: next.hint,
            });
            all.expect("a list that is refused has a mistake")
        })
    }
}

impl Lists {
    /// An edit by hand takes away at once, and gives nothing until an admin has signed it.
    pub fn in_force(&self) -> People {
        self.signed.as_ref().unwrap_or(&self.written).narrowed_by(&self.written)
    }

    /// The list that was last signed or, before the first act, the one that will be.
    pub fn latest(&self) -> People {
        self.signed.clone().unwrap_or_else(|| self.as_written())
    }

    /// Without anyone who has no role.
    pub fn as_written(&self) -> People {
        self.written.narrowed_by(&self.written)
    }

    /// True when `people.toml` was edited by hand after the list was last signed.
    pub fn is_edited(&self) -> bool {
        self.signed.as_ref().is_some_and(|signed| !signed.changes_to(&self.as_written()).is_empty())
    }
}

impl SignedLists {
    /// What is wrong with the authority that a record claims, to follow the record's name. `None` when it holds.
    pub fn authority_fault(&self, by: &Authority) -> Option<String> {
        self.chain.authority_fault(by, &self.workspace_keys)
    }
}

impl Chain {
    /// With no keys, any that is not a person's may be the workspace's.
    pub fn authority_fault(&self, by: &Authority, workspace_keys: &[String]) -> Option<String> {
        let Some((_, people)) = self.lists.iter().find(|(place, _)| Some(place) == by.list.as_ref()) else {
            return Some("was signed under a list of people that is not on record".into());
        };
        let is_strange = by.signed_in.is_some() && !workspace_keys.is_empty() && !workspace_keys.contains(&by.key);
        let fault = by.beyond(people).or(is_strange.then_some("was signed for by a key that is not the workspace's"))?;
        Some(format!("was signed as `{}`, who {fault}", by.person))
    }
}

impl ListChange {
    /// A list with no admin could never be changed, so an approver may make someone else its admin, and no more.
    pub(super) fn is_open_to(&self, id: &str, roles: &[Role], before: &People) -> bool {
        let is_kept = |old: &super::Person| {
            self.people.find(&old.id).is_some_and(|new| {
                let mut new = new.clone();
                new.roles.retain(|role| *role != Role::Admin || old.id == id);
                new == *old
            })
        };
        let mut added = self.people.people.iter().filter(|new| before.find(&new.id).is_none());
        let only_appoints = before.with_role(Role::Admin).next().is_none()
            && self.people.currency == before.currency
            && before.people.iter().all(is_kept)
            && added.all(|new| new.roles == [Role::Admin]);
        roles.contains(&Role::Admin) || (roles.contains(&Role::Approver) && only_appoints)
    }
}
