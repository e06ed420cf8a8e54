//! Every way of editing a case. Each function is one step in the case's history, and can be undone.
//!
//! An edit names its entry by id, and gives each field that was changed with what it was changed from. It is applied
//! to the files as they then stand, so two edits conflict only when they change the same field.

mod changes;
mod convert;
mod create;
mod delete;
mod entry;
mod fields;
mod files;
mod formula;
mod options;
mod refusal;
mod save;
mod settings;
mod text;
mod what_if;

pub use changes::{Changes, FieldChange};
pub use convert::{Answers, LaterAmounts, PeriodChange};
pub use create::{NewCase, copy_example, create, start};
pub use delete::{delete, dependants};
pub use entry::{add, add_evidence, update};
pub use fields::Part;
pub use files::{CaseFiles, EntryKey, List, title};
pub use options::{NewOption, add_option, delete_option, is_baseline, update_option};
pub use refusal::Refusal;
pub use save::Saved;
pub use settings::{question, settings, sponsor_words};
pub use text::replace_text;
pub use what_if::save_what_if;
