//! OpenID Connect sign-in: the address to send a browser to, and the check of what comes back.
//!
//! This is the authorisation code flow with PKCE. It ends in a verified email address, and keeps no token or password.

mod address;
mod error;
mod provider;

pub use address::SecureAddress;
pub use error::Error;
pub use provider::{Attempt, Identity, Provider, Settings};
