//! Who changes a case, and whether they may.

use super::{CaseFolder, FolderError};
use crate::workspace::{Actor, Role, Signer};

const ROLES: &[Role] = &[Role::Author];
/// It follows "may not".
const DOING: &str = "make or edit a case";

/// By default nobody in particular, who may change a case only where there are no people.
#[derive(Clone, Debug, Default)]
pub struct Author {
    actor: Actor,
    typed_name: Option<String>,
}

impl Author {
    /// A typed name is recorded, unchecked, where there are no people.
    pub fn new(actor: Actor, typed_name: Option<&str>) -> Self {
        let typed_name = typed_name.map(str::trim).filter(|name| !name.is_empty() && actor.person().is_none());
        Self { typed_name: typed_name.map(Into::into), actor }
    }

    pub(super) fn is_named(&self) -> bool {
        self.actor.person().is_some() || self.typed_name.is_some()
    }

    pub(super) fn typed_name(&self) -> Option<String> {
        self.typed_name.clone()
    }
}

impl From<Actor> for Author {
    fn from(actor: Actor) -> Self {
        Self::new(actor, None)
    }
}

impl From<&Actor> for Author {
    fn from(actor: &Actor) -> Self {
        actor.clone().into()
    }
}

impl CaseFolder {
    /// The same case, to be changed by this person. Where a workspace has people, nobody else can change one.
    pub fn acting_as(self, author: impl Into<Author>) -> Self {
        Self { author: author.into(), ..self }
    }

    /// Refuses as a change would, for a caller that has costly work to do before it makes one.
    pub fn require_author(&self) -> Result<(), FolderError> {
        Ok(self.author.actor.require(self.path(), ROLES, DOING)?)
    }

    /// The same check, made again just before a step is written. `None` when there are no people.
    pub(super) fn signer(&self) -> Result<Option<Signer>, FolderError> {
        Ok(self.author.actor.signer(self.path(), ROLES, DOING)?)
    }
}
