//! Editing a case, through the functions that both front ends call.

mod conversions;
mod entries;
mod options;

use kriterion_core::appraisal::Appraisal;
use kriterion_core::load::Sources;
use kriterion_engine::case_folder::CaseFolder;
use kriterion_service::ErrorKind;
use kriterion_service::edit::{CaseFiles, EntryKey, Refusal};
use tempfile::TempDir;

const CASE: &str = r#"
[case]
id = "desk"
title = "Desk"
decision_requested = "Should we?"
decision_owner = "cio"
alternatives = ["do_nothing", "build"]
ask = { type = "capital", amount = 250_000, duration = "a year" }

[[assumptions]]
id = "as-saving"
value = 100_000    # from the trial
range = [60_000, 120_000]
unit = "GBP"
evidence_strength = "LOW"
owner = "cfo"

[[assumptions]]
id = "as-take-up"
value = 0.5
range = [0.2, 0.8]
unit = "share"
evidence_strength = "LOW"
owner = "cfo"
"#;

const ECONOMICS: &str = r#"
discount_rate = 0.08
periods = 3

[[lines]]
id = "outlay"
kind = "cost"
formula = "ask"
at = 0

[[lines]]
id = "staff"
label = "Staff saved"
kind = "benefit"
formula = "saving * (1 + take_up)"

[[lines]]
id = "licences"
kind = "cost"
values = [500, 1_000, 1_200, 2_400]
"#;

struct Desk {
    folder: CaseFolder,
    _temporary: TempDir,
}

impl Desk {
    /// The case above, with more at the end of its economics.
    fn with(more: &str) -> Self {
        let temporary = TempDir::new().unwrap();
        let sources =
            Sources { case: CASE.into(), economics: Some(format!("{ECONOMICS}{more}")), ..Sources::default() };
        Self { folder: CaseFolder::create(&temporary.path().join("desk"), &sources).unwrap(), _temporary: temporary }
    }

    fn appraisal(&self) -> Appraisal {
        self.folder.load().unwrap().appraisal.unwrap()
    }

    fn files(&self) -> CaseFiles {
        CaseFiles::of(&self.folder.sources().unwrap())
    }

    fn by_hand(&self, file: &str, old: &str, new: &str) {
        let path = self.folder.path().join(file);
        let text = fs_err::read_to_string(&path).unwrap();
        assert!(text.contains(old), "{text}");
        fs_err::write(path, text.replace(old, new)).unwrap();
    }
}

fn id(id: &str) -> EntryKey {
    EntryKey::Id(id.into())
}

/// The kind and the field of the first error.
#[track_caller]
fn refusal<T: std::fmt::Debug>(result: Result<T, Refusal>) -> (ErrorKind, String) {
    let error = result.unwrap_err().0.remove(0);
    (error.kind, error.field.unwrap_or_default())
}
