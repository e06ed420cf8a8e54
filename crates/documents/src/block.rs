//! What each format's reader gives: the visible text, in blocks that know their part in the document.

use crate::document::Place;
use serde::{Deserialize, Serialize};

/// Stands between the cells of a table's row.
pub const CELL: char = '\t';

/// A paragraph, heading, list item, table row or note.
#[derive(Debug, Serialize, Deserialize)]
pub struct Block {
    pub place: Place,
    pub role: Role,
    pub text: String,
    /// It is the rest of the block before it, after a turn of the page or the column.
    pub continues: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Role {
    Prose,
    /// A heading stands under those of a lower level.
    Heading {
        level: usize,
    },
    /// An item stands under those of a lower depth.
    Item {
        depth: usize,
    },
    Row {
        is_first: bool,
    },
    /// A footnote or an endnote. Sentences refer to it by this number, raised.
    Note {
        number: usize,
    },
    /// A running header or footer. It governs nothing, and interrupts nothing.
    Margin,
}

impl Role {
    /// A line that only looks like a heading, as a short one in bold does.
    pub const MINOR_HEADING: Self = Self::Heading { level: usize::MAX };
}

impl Block {
    pub fn new(place: Place, role: Role, text: impl Into<String>) -> Self {
        Self { place, role, text: text.into(), continues: false }
    }
}
