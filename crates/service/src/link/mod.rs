//! Makes a person's own workbook the economics of a case.

mod exported;
mod inputs;
mod plan;
mod survey;
pub mod view;

pub(crate) use exported::bring_back;
pub use kriterion_workbook::{CashFlowCandidate, InputCandidate, NpvCandidate};
pub use plan::stored_link;
pub use survey::{Behind, behind, npv_candidates};

use crate::{Error, ErrorKind, Result};
use kriterion_core::load::{Loaded, Sources, load};
use kriterion_core::vocabulary::Period;
use kriterion_engine::case_folder::{CaseFolder, Change, FolderError, read_workbook};
use kriterion_workbook::Refusal;
use std::path::Path;

/// A workbook to link. It is only ever read.
pub struct WorkbookFile {
    /// The path that the link will state, from the case's folder.
    pub path: String,
    pub bytes: Vec<u8>,
    /// An upload has no place on disk, so the case's folder gets a copy.
    is_upload: bool,
}

/// What to add to a link, or to change in it. Whatever is not mentioned stays.
#[derive(Clone, Debug, Default)]
pub struct LinkRequest {
    /// The option that `npv` and `cash_flows` belong to. The default is the one that is proposed.
    pub option: Option<String>,
    pub npv: Option<String>,
    /// Empty text takes the cash flows out.
    pub cash_flows: Option<String>,
    pub period: Option<Period>,
    pub inputs: Vec<InputRequest>,
    pub ranges: Vec<RangeRequest>,
    /// Ids of inputs or options to take out of the link.
    pub drop: Vec<String>,
    /// What 1 in the NPV cell stands for: `1000`, `thousands`, `1m`.
    pub scale: Option<String>,
    pub currency: Option<String>,
    pub preferred: Option<String>,
    /// Forget the options and inputs that are linked already.
    pub replace: bool,
}

#[derive(Clone, Debug, Default)]
pub struct InputRequest {
    /// The default is made from the cell's label.
    pub id: Option<String>,
    pub cell: String,
}

/// The two ends as they were typed: values, or shares of the value with a sign, as in `-10%` and `+30%`.
#[derive(Clone, Debug)]
pub struct RangeRequest {
    /// An input's id, or its cell as `InputRequest` gave it.
    pub input: String,
    pub low: String,
    pub high: String,
}

/// A change to a case that has not been written yet.
#[derive(Debug)]
pub struct Planned {
    pub sources: Sources,
    /// What differs, each as a sentence.
    pub changes: Vec<String>,
    pub warnings: Vec<String>,
    /// A file for the case's folder.
    pub attachment: Option<(String, Vec<u8>)>,
}

pub struct Linked {
    pub loaded: Loaded,
    pub changes: Vec<String>,
    pub warnings: Vec<String>,
}

/// Proves the workbook and writes the link, as one step that can be undone. If anything is refused, nothing is written.
pub fn link(folder: &CaseFolder, file: &WorkbookFile, request: &LinkRequest) -> Result<Linked> {
    folder.change(|change| {
        let planned = plan::plan(&change.sources, file, request)?;
        let loaded = load(&planned.sources).map_err(|problems| FolderError::Refused(folder.with_paths(problems)))?;
        change.describe(format!("the link to {}", file.name()));
        planned.apply(change);
        Ok(Linked { loaded, changes: planned.changes, warnings: planned.warnings })
    })
}

impl LinkRequest {
    pub fn asks_for_a_change(&self) -> bool {
        let named = [&self.npv, &self.cash_flows, &self.scale, &self.currency, &self.preferred];
        let lists = self.inputs.len() + self.ranges.len() + self.drop.len();
        named.into_iter().any(Option::is_some) || self.period.is_some() || lists > 0
    }
}

impl Planned {
    pub fn apply(&self, change: &mut Change) {
        change.sources = self.sources.clone();
        if let Some((name, bytes)) = &self.attachment {
            change.attach(name, bytes.clone());
        }
    }
}

impl WorkbookFile {
    /// The file stays where it is. One inside the case's folder is linked so that the two can move together.
    pub fn on_disk(folder: &CaseFolder, path: &Path) -> Result<Self> {
        let bytes = read_workbook(path).map_err(|error| Error::from(error).at("file"))?;
        let (path, case) = (fs_err::canonicalize(path)?, fs_err::canonicalize(folder.path())?);
        let path = path.strip_prefix(case).unwrap_or(&path).to_str().ok_or_else(|| {
            Error::invalid("file", "the workbook's path is not Unicode", "rename the file or its folder")
        })?;
        Ok(Self { path: path.into(), bytes, is_upload: false })
    }

    /// It never takes the name of a different file in the case's folder.
    pub fn uploaded(folder: &CaseFolder, name: &str, bytes: Vec<u8>) -> Self {
        let name = name.rsplit(['/', '\\']).next().unwrap_or_default();
        let (stem, ending) = name.rsplit_once('.').unwrap_or((name, ""));
        let ending = if ending.eq_ignore_ascii_case("xlsm") { "xlsm" } else { "xlsx" };
        let stem: String = stem.chars().filter(|c| c.is_alphanumeric() || " -_().&".contains(*c)).take(60).collect();
        let stem = Some(stem.trim_matches([' ', '.'])).filter(|stem| !stem.is_empty()).unwrap_or("workbook");
        let is_free = |name: &String| {
            let path = folder.path().join(name);
            path.symlink_metadata().is_err() || read_workbook(&path).is_ok_and(|there| there == bytes)
        };
        let copies = (2..).map(|copy| format!("{stem} ({copy}).{ending}"));
        let path = [format!("{stem}.{ending}")].into_iter().chain(copies).find(is_free).unwrap_or_default();
        Self { path, bytes, is_upload: true }
    }

    /// The file that the case is linked to now.
    pub fn of_case(folder: &CaseFolder, sources: &Sources) -> Result<Option<Self>> {
        let Some(link) = stored_link(sources) else { return Ok(None) };
        Ok(Some(Self { bytes: read_workbook(&folder.path().join(&link.file))?, path: link.file, is_upload: false }))
    }

    pub fn name(&self) -> &str {
        self.path.rsplit(['/', '\\']).next().unwrap_or(&self.path)
    }

    fn refused(&self, refusal: &Refusal, field: &str) -> Error {
        let field = match refusal {
            Refusal::Unreadable(_) | Refusal::TooLarge { .. } | Refusal::Stopped { .. } => "file",
            _ => field,
        };
        Error::new(ErrorKind::Invalid, format!("{}: {refusal}", self.name()), refusal.hint()).at(field)
    }
}
