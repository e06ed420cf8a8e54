//! Who is acting, whether they may, and the key that signs for them.

use super::{Authority, Hold, Key, ListChange, Lists, People, Person, Role, Workspace};
use crate::life::Refusal;
use crate::{Error, Result};
use jiff::Timestamp;
use std::path::Path;

#[derive(Clone, Debug, Default)]
pub enum Actor {
    /// Whoever types a name. Nothing is checked or signed, so this is refused wherever there are people.
    #[default]
    Typed,
    Listed(Box<Listed>),
}

/// A person on the list, who has shown that it is they.
#[derive(Clone, Debug)]
pub struct Listed {
    workspace: Workspace,
    people: People,
    person: Person,
    proof: Proof,
    /// True when `people.toml` has edits that are not signed, which may be why something is refused.
    list_is_edited: bool,
}

#[derive(Clone, Debug)]
enum Proof {
    Key(Box<Key>),
    /// The address with which they signed in.
    SignedIn(String),
}

/// The right to sign as one person. The list of people cannot change while there is one.
pub struct Signer {
    pub authority: Authority,
    key: Key,
    _hold: Option<Hold>,
}

impl Actor {
    /// A listed person, with their own key.
    pub fn with_key(workspace: &Workspace, id: &str, key: Key) -> Result<Self, Refusal> {
        Self::listed(workspace, &workspace.require_lists()?, id, Proof::Key(Box::new(key)))
    }

    /// The listed person who has signed in with this address. The workspace's key signs for them.
    pub fn signed_in(workspace: &Workspace, email: &str) -> Result<Self, Refusal> {
        let lists = workspace.require_lists()?;
        let id = lists.in_force().with_email(email).map(|person| person.id.clone());
        let hint = "ask an admin to add you";
        let id = id.ok_or_else(|| refusal(format!("{email} is not on the list of people"), hint, lists.is_edited()))?;
        Self::listed(workspace, &lists, &id, Proof::SignedIn(email.into()))
    }

    fn listed(workspace: &Workspace, lists: &Lists, id: &str, proof: Proof) -> Result<Self, Refusal> {
        let (people, list_is_edited) = (lists.in_force(), lists.is_edited());
        let person = lists.person(id)?;
        let fault = match &proof {
            Proof::Key(key) if lists.key_of(id)? != key.public() => {
                Some((format!("this key is not the one that is listed for `{id}`"), "give that person's own key"))
            }
            Proof::SignedIn(email) if people.with_email(email) != Some(&person) => {
                Some((format!("{email} is not on the list of people"), "ask an admin to add you"))
            }
            _ => None,
        };
        match fault {
            Some((message, hint)) => Err(refusal(message, hint, list_is_edited)),
            None => Ok(Self::Listed(Box::new(Listed {
                workspace: workspace.clone(),
                people,
                person,
                proof,
                list_is_edited,
            }))),
        }
    }

    pub fn person(&self) -> Option<&Person> {
        self.as_listed().map(|listed| &listed.person)
    }

    /// The list that was in force when this actor was found.
    pub fn people(&self) -> Option<&People> {
        self.as_listed().map(|listed| &listed.people)
    }

    pub fn workspace(&self) -> Option<&Workspace> {
        self.as_listed().map(|listed| &listed.workspace)
    }

    /// The listed person's name, or else what was typed.
    pub fn name_or<'a>(&'a self, typed: &'a str) -> &'a str {
        self.person().map_or(typed, |person| &person.name)
    }

    /// Refuses someone who has none of these roles in the workspace around `path`. `doing` follows "may not".
    pub fn require(&self, path: impl AsRef<Path>, roles: &[Role], doing: &str) -> Result<(), Refusal> {
        let path = path.as_ref();
        match (self.workspace(), Workspace::around(path)?) {
            (None, Some(around)) => Err(around.needs_a_person(doing)),
            (Some(own), Some(around)) if *own != around => Err(Refusal::forbidden(
                format!("{} is in another workspace, {}", path.display(), around.root.display()),
                "act as a person who is listed there",
            )),
            _ => self.require_role(roles, doing),
        }
    }

    /// As [`Self::require`], where the place has been checked already.
    pub fn require_role(&self, roles: &[Role], doing: &str) -> Result<(), Refusal> {
        let Some(listed) = self.as_listed().filter(|listed| !listed.person.has_any(roles)) else { return Ok(()) };
        let Person { id, roles: held, .. } = &listed.person;
        let held = Role::all_of(held);
        Err(refusal(
            format!("`{id}` may not {doing}: that needs the role {}, and they have only {held}", Role::any_of(roles)),
            "ask someone who has that role, or ask an admin for it",
            listed.list_is_edited,
        ))
    }

    /// As [`Self::require`], for the moment before a record is written. `None` when there are no people.
    pub fn signer(&self, path: impl AsRef<Path>, roles: &[Role], doing: &str) -> Result<Option<Signer>, Refusal> {
        self.require(path, roles, doing)?;
        let Some(workspace) = self.workspace() else { return Ok(None) };
        let mut hold = workspace.hold()?;
        let actor = self.afresh_under(&hold)?;
        actor.require_role(roles, doing)?;
        if hold.chain.lists.is_empty() {
            actor.signer_under(&mut hold, Timestamp::now())?;
            drop(hold);
            return self.signer(workspace.root(), roles, doing);
        }
        let signer = actor.signer_under(&mut hold, Timestamp::now())?;
        Ok(signer.map(|signer| Signer { _hold: Some(hold), ..signer }))
    }

    /// The same person as the list has them now. They are refused if they have been removed.
    pub fn afresh(&self) -> Result<Self, Refusal> {
        let Some(Listed { workspace, person, proof, .. }) = self.as_listed() else { return Ok(Self::Typed) };
        Self::listed(workspace, &workspace.require_lists()?, &person.id, proof.clone())
    }

    /// The list may have changed while they waited for the hold.
    pub(crate) fn afresh_under(&self, hold: &Hold) -> Result<Self, Refusal> {
        let Some(Listed { workspace, person, proof, .. }) = self.as_listed() else { return Ok(Self::Typed) };
        Self::listed(workspace, &workspace.lists_in(&hold.chain)?, &person.id, proof.clone())
    }

    /// The first list is written by hand, and the first person to act puts it on record as they found it.
    pub(crate) fn signer_under(&self, hold: &mut Hold, now: Timestamp) -> Result<Option<Signer>> {
        let Some(listed) = self.as_listed() else { return Ok(None) };
        if hold.chain.lists.is_empty() {
            let first = ListChange { people: listed.people.clone(), reason: None, runs: listed.workspace.run_heads()? };
            let signer = listed.signer(hold)?;
            hold.append(first, Some(&signer), now)?;
        }
        listed.signer(hold).map(Some)
    }

    fn as_listed(&self) -> Option<&Listed> {
        match self {
            Self::Typed => None,
            Self::Listed(listed) => Some(listed),
        }
    }
}

impl Listed {
    fn signer(&self, hold: &Hold) -> Result<Signer> {
        let (key, signed_in) = match &self.proof {
            Proof::Key(key) => (Key::clone(key), None),
            Proof::SignedIn(email) => (self.workspace.key()?, Some(email.clone())),
        };
        let list = hold.chain.lists.last().map(|(place, _)| place.clone());
        let authority = Authority::new(&self.people, &self.person, key.public(), signed_in, list);
        Ok(Signer { authority, key, _hold: None })
    }
}

impl Signer {
    /// The text of a `.sig` file.
    pub fn sign(&self, bytes: &[u8]) -> Result<String> {
        self.key.sign(bytes).map_err(|error| {
            Error::new(format!("the key {error}"), "use an Ed25519, ECDSA or RSA key that is kept in a file")
        })
    }
}

impl Lists {
    /// The person as they stand in the list that is in force.
    pub fn person(&self, id: &str) -> Result<Person, Refusal> {
        let people = self.in_force();
        people.find(id).cloned().ok_or_else(|| {
            // A like id would be another person's, so none is suggested.
            let hint =
                "check the id with `kriterion people`, which also shows who was removed; or ask an admin to add you";
            refusal(format!("`{id}` is not on the list of people"), hint, self.is_edited())
        })
    }

    /// The public key with which a person acts on the command line.
    pub fn key_of(&self, id: &str) -> Result<String, Refusal> {
        let hint = "act in the workbench, or have an admin list your SSH public key";
        let message = format!("no key is listed for `{id}`, so they cannot sign on the command line");
        self.person(id)?.key.ok_or_else(|| refusal(message, hint, self.is_edited()))
    }
}

impl Workspace {
    /// The refusal of someone who has not said who they are. `doing` follows "may".
    pub fn needs_a_person(&self, doing: &str) -> Refusal {
        let message = format!("only a person who is listed in {} may {doing}", self.people_file().display());
        Refusal::forbidden(message, "say who you are, and sign with your key")
    }

    pub fn require_lists(&self) -> Result<Lists> {
        self.lists()?.ok_or_else(|| {
            let message = format!("there is no {}", self.people_file().display());
            Error::new(message, "the first list is written by hand: see docs/people.md")
        })
    }
}

fn refusal(message: String, hint: &str, list_is_edited: bool) -> Refusal {
    let edited = "people.toml has edits that give nothing until an admin signs them with `kriterion people sign`";
    Refusal::forbidden(message, if list_is_edited { format!("{hint}; {edited}") } else { hint.into() })
}
