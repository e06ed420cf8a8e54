//! The example workspace: eight fictional cases that compete for one budget, and a journal extract for one of them.

use crate::{Error, Result};
use kriterion_core::load::Sources;
use kriterion_engine::case_folder::{Author, CaseFolder};
use kriterion_engine::store::write_atomically;
use std::path::Path;

pub const NAME: &str = "budget-round";
pub const TITLE: &str = "A budget round of eight cases";
/// The budget at which it is most instructive.
pub const BUDGET: &str = "2m";
pub const JOURNAL: &str = "journal.csv";

macro_rules! cases {
    ($($id:literal),+) => {
        [$((
            $id,
            include_str!(concat!("../../example-workspace/cases/", $id, "/case.toml")),
            include_str!(concat!("../../example-workspace/cases/", $id, "/economics.toml")),
        )),+]
    };
}

/// Each case's id, and its two files.
const CASES: [(&str, &str, &str); 8] = cases![
    "crm-build",
    "crm-suite",
    "data-platform",
    "demand-forecasting",
    "intranet",
    "invoice-matching",
    "payment-security",
    "warehouse-scanners"
];

/// Writes the cases under `cases` in `dir`, with the extract and an empty folder of runs. It returns their ids.
///
/// The cases name each other, so they cannot take other ids, and nothing is written if any of theirs is in use.
pub fn create(dir: &Path, ids_in_use: &[String], author: &Author) -> Result<Vec<&'static str>> {
    let (ids, folder) = (CASES.map(|(id, ..)| id), |id: &str| dir.join("cases").join(id));
    let taken =
        ids.into_iter().find(|id| ids_in_use.iter().any(|used| used == id) || folder(id).symlink_metadata().is_ok());
    if let Some(name) = taken.or(dir.join(JOURNAL).symlink_metadata().is_ok().then_some(JOURNAL)) {
        let message = format!("`{name}` is already here, and is never overwritten");
        return Err(Error::conflict(message, "put this example in a folder of its own"));
    }
    for (id, case, economics) in CASES {
        let sources = Sources { case: case.into(), economics: Some(economics.into()), ..Sources::default() };
        CaseFolder::create_with(&folder(id), &sources, &[], author.clone())?;
    }
    write_atomically(&dir.join(JOURNAL), include_bytes!("../../example-workspace/journal.csv"))?;
    fs_err::create_dir_all(dir.join("runs"))?;
    Ok(ids.into())
}
