//! What each command shows, as blocks of the pages' document model. `terminal::show` writes them.

mod case;
pub mod judged;
mod outcome;
pub mod revisit;
pub mod scores;
mod track_record;
mod validation;

pub use case::{appraisal, findings, heading, summary};
pub use outcome::{estimate, outcome, outcome_json};
pub use track_record::{track_record, with_track_record};
pub use validation::validation;

use kriterion_web::document::{Block, Text};

/// A table of plain words.
fn table<Row: IntoIterator<Item = String>>(head: &[&str], rows: impl IntoIterator<Item = Row>) -> Block {
    Block::table("", head, rows.into_iter().map(|row| row.into_iter().map(Text::from).collect()))
}
