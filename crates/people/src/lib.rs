//! Who may do what in a Kriterion workspace, and their signatures.
//!
//! It takes text and returns values. Where the list and the keys are kept is the engine's business.

mod authority;
mod edit;
mod key;
mod list;
mod parse;
mod trusted;

pub use authority::{Authority, ListRef};
pub use edit::with_entry;
pub use key::{Key, KeyError, NAMESPACE, SignatureError, key_fingerprint, public_key};
pub use list::{People, Person, Role};
pub use parse::{Mistake, Mistakes};
pub use trusted::{TrustedKeys, allowed_signers};

/// The list of people, in the workspace's own folder.
pub const PEOPLE_FILE: &str = "people.toml";

/// What the workspace's own key is called in an allowed-signers file. No person may have this id.
pub const WORKSPACE: &str = "workspace";
