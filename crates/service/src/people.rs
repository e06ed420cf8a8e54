//! The people of a workspace.

pub use kriterion_engine::workspace::{
    Actor, Authority, Key, Lists, People, Person, Role, Signer, Workspace, WorkspaceAct, WorkspaceEvent,
};
