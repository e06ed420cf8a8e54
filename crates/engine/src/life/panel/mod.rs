//! People on the committee: their blind views, with any corrections and blockers, and their questions to the sponsor.
//!
//! Whether views are sealed follows from a run's events alone. The list of people matters only when an act is recorded,
//! so a later change to the list neither unseals a view nor seals one again.

mod act;
mod closing;
mod duties;
mod lifting;
mod objections;
mod proposals;
mod questions;
mod state;
mod view;

pub use act::{Answer, Closing, Despite, Lifting, PanelAct, Participant, Question, View};
pub use closing::close;
pub(super) use closing::{before_countersignature, before_decision};
pub use duties::{Duty, Task, awaited, awaits_members, duties, may_answer, may_close, may_give_view, may_question};
pub use lifting::{lift_blockers, liftable};
pub use objections::{HeldBlocker, LiftedBlocker, Objections, OpenQuestion};
pub use proposals::{BlockerForm, CorrectionForm};
pub use questions::{answer, question};
pub(super) use state::out_of_order;
pub use state::{Asked, Given, HeldCorrection, Member, Panel, Timing};
pub use view::{ViewForm, give_view, own_view};
pub(super) use view::{first_view, recalled_view};
