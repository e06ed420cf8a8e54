//! Brings a spreadsheet's figures or evidence into a case: all of it or none, in one step that can be undone.
//!
//! The same request can be made twice. The second finds that the case already has the import, and writes nothing.

use crate::link::{Planned, bring_back};
use crate::{Error, ErrorKind};
use kriterion_core::fingerprint::fingerprint;
use kriterion_core::load::Sources;
use kriterion_engine::case_folder::{CaseFolder, Change, FolderError};
use kriterion_sheets::{import_economics, import_evidence};
use std::path::Path;

pub use kriterion_sheets::{
    Answer, Blank, Cause, Correction, Decimal, Driver, EconomicsImport, EconomicsOptions, EvidenceImport,
    EvidenceOptions, Hidden, MAX_UPLOAD_BYTES, Question, Refusal, Setting, Sign, Treat, Upload, parse_rate,
};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Mode<'a> {
    Preview,
    Write,
    /// Writes only if the result is the one that a preview gave, whose `version` this is.
    WriteAsPreviewed(&'a str),
}

#[derive(Debug)]
pub struct Imported<Report> {
    pub report: Report,
    pub outcome: Outcome,
    /// A fingerprint of the case as the import leaves it.
    pub version: String,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Outcome {
    Previewed,
    Written,
    /// The case already holds all of it, so nothing was written.
    AlreadyThere,
    /// The case or the settings changed after the preview, so nothing was written.
    Outdated,
}

#[derive(Debug, thiserror::Error)]
pub enum ImportError {
    /// The file has something that the import cannot account for.
    #[error("nothing was imported\n\nerror: {0}")]
    Refused(Refusal),
    /// The case could not be read or written.
    #[error(transparent)]
    Failed(Error),
}

/// Cash-flow lines and assumptions.
pub fn figures(
    folder: &CaseFolder,
    upload: &Upload<'_>,
    options: &EconomicsOptions,
    mode: Mode<'_>,
) -> Result<Imported<EconomicsImport>, ImportError> {
    run(folder, upload, mode, |sources| import_economics(sources, upload, options), |report| &report.sources)
}

pub fn evidence(
    folder: &CaseFolder,
    upload: &Upload<'_>,
    options: &EvidenceOptions,
    mode: Mode<'_>,
) -> Result<Imported<EvidenceImport>, ImportError> {
    run(folder, upload, mode, |sources| import_evidence(sources, upload, options), |report| &report.sources)
}

/// The workbook that Kriterion exported, with changed inputs. `figures` refuses it, for [`Cause::OwnWorkbook`].
pub fn own_workbook(folder: &CaseFolder, upload: &Upload<'_>, mode: Mode<'_>) -> Result<Imported<Planned>, Error> {
    let import =
        |sources: &Sources| bring_back(folder, sources, upload.name, upload.bytes).map_err(ImportError::Failed);
    Ok(run_with(folder, upload, mode, import, |planned| &planned.sources, Planned::apply)?)
}

pub fn is_own_workbook(refusal: &Refusal) -> bool {
    refusal.questions.iter().any(|question| question.cause == Cause::OwnWorkbook)
}

fn run<Report>(
    folder: &CaseFolder,
    upload: &Upload<'_>,
    mode: Mode<'_>,
    import: impl Fn(&Sources) -> Result<Report, Refusal>,
    sources_of: impl Fn(&Report) -> &Sources,
) -> Result<Imported<Report>, ImportError> {
    let import = |sources: &Sources| import(sources).map_err(ImportError::Refused);
    run_with(folder, upload, mode, import, &sources_of, |report, change| change.sources = sources_of(report).clone())
}

fn run_with<Report>(
    folder: &CaseFolder,
    upload: &Upload<'_>,
    mode: Mode<'_>,
    import: impl Fn(&Sources) -> Result<Report, ImportError>,
    sources_of: impl Fn(&Report) -> &Sources,
    apply: impl Fn(&Report, &mut Change),
) -> Result<Imported<Report>, ImportError> {
    let plan = |before: &Sources| {
        let report = import(before)?;
        let after = sources_of(&report).files();
        let version = fingerprint(&after);
        let outcome = match mode {
            Mode::Preview => Outcome::Previewed,
            _ if after == before.files() => Outcome::AlreadyThere,
            Mode::WriteAsPreviewed(previewed) if previewed != version => Outcome::Outdated,
            Mode::Write | Mode::WriteAsPreviewed(_) => Outcome::Written,
        };
        Ok(Imported { report, outcome, version })
    };
    if mode == Mode::Preview {
        return plan(&folder.sources()?);
    }
    folder.change(|change| {
        let imported = plan(&change.sources)?;
        if imported.outcome == Outcome::Written {
            let file = Path::new(upload.name).file_name().unwrap_or_default();
            change.describe(format!("the import of {}", file.display()));
            apply(&imported.report, change);
        }
        Ok(imported)
    })
}

impl From<FolderError> for ImportError {
    fn from(error: FolderError) -> Self {
        Self::Failed(error.into())
    }
}

impl From<ImportError> for Error {
    fn from(error: ImportError) -> Self {
        let message = error.to_string();
        match error {
            ImportError::Failed(error) => error,
            ImportError::Refused(Refusal { questions, .. }) => {
                let has_answers =
                    questions.iter().any(|question| !question.answers.is_empty() || question.blank.is_some());
                let kind = if has_answers { ErrorKind::NeedsAnswer } else { ErrorKind::Invalid };
                Self { kind, field: Some("file".into()), message, hint: None }
            }
        }
    }
}
