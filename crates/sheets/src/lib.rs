//! Spreadsheets in and out. Values in, values out: bytes and text, never files.
//!
//! An import takes the text of a case's files and gives back new text that has been checked, with a report.
//! The caller shows that as a preview or saves it, so nothing is ever half imported.

mod amount;
mod economics;
mod edit;
mod evidence;
mod export;
mod read;
mod words;

pub use amount::{Decimal, parse_rate};
pub use economics::{
    Check, Driver, EconomicsImport, EconomicsOptions, ImportedAssumption, ImportedLine, Sign, import_economics,
};
pub use evidence::{EvidenceImport, EvidenceOptions, import_evidence};
pub use export::{InputCell, input_cells, workbook};
pub use read::{MAX_UPLOAD_BYTES, Sheet, Upload, read as read_table};
