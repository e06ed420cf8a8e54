//! Evidence from documents. A model proposes, code finds each quote in the document, and a person accepts.
//! Nothing here knows which back end answers, or shows anything.

mod accept;
mod block;
mod characters;
mod context;
mod document;
mod figures;
mod prompt;
mod proposals;
mod propose;
mod quotes;
mod read;
mod sentences;

pub use accept::{Accepted, Choice, accept};
pub use document::{Document, Place};
pub use proposals::{Dropped, Proposal, Proposals};
pub use propose::{Options, propose};
pub use read::{ACCEPT, MAX_BYTES, READER};
