//! Spreadsheets in and out. Values in, values out: bytes and text, never files.
//!
//! An import takes the text of a case's files and gives back new text that has been checked, with a report.
//! The caller shows that as a preview or saves it, so nothing is ever half imported.

mod amount;
mod economics;
mod evidence;
mod export;
pub mod journal;
mod origins;
mod question;
mod read;
mod words;

pub use amount::{Decimal, parse_rate};
pub use economics::{
    Check, Driver, EconomicsImport, EconomicsOptions, ImportedAssumption, ImportedLine, Treat, import_economics,
};
pub use evidence::{Correction, EvidenceImport, EvidenceOptions, UpdatedEvidence, import_evidence};
pub use export::{InputCell, input_cells, workbook};
pub use question::{Answer, Blank, Cause, Hidden, Question, Refusal, Setting, Sign, Treatment};
pub use read::{MAX_UPLOAD_BYTES, READER, Sheet, Upload, read_table};
