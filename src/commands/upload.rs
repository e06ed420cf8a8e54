//! What `econ import` and `ledger import` share.

use crate::act_as::ActAs;
use crate::terminal;
use kriterion_core::vocabulary::parse_word;
use kriterion_engine::case_folder::CaseFolder;
use kriterion_service::import::{Hidden, ImportError, Imported, MAX_UPLOAD_BYTES, Mode, Outcome, Upload};
use std::io::Read;
use std::path::{Path, PathBuf};

pub const SETTLE: &str = "Answering what a sheet leaves open";

#[derive(clap::Args)]
#[group(id = "upload")]
pub struct Args {
    /// A case folder, or its case.toml
    case: PathBuf,
    /// A CSV or XLSX file
    file: PathBuf,
    /// Show what would be imported, and write nothing
    #[arg(long)]
    pub dry_run: bool,
    /// A sheet to read. The default is every visible one
    #[arg(long, value_name = "NAME")]
    sheet: Vec<String>,
    /// Of a CSV file that is not UTF-8, such as windows-1252
    #[arg(long, value_name = "NAME")]
    encoding: Option<String>,
    /// keep or skip: whether hidden rows and columns count
    #[arg(long, value_name = "WHAT", value_parser = parse_word::<Hidden>, help_heading = SETTLE)]
    pub hidden: Option<Hidden>,
    #[command(flatten)]
    who: ActAs,
    /// Print JSON
    #[arg(long)]
    pub json: bool,
}

impl Args {
    /// Reads the file, and hands it to one of the service's imports.
    pub fn import<Report>(
        &self,
        import: impl FnOnce(&CaseFolder, &Upload<'_>, Mode<'_>) -> Result<Imported<Report>, ImportError>,
    ) -> anyhow::Result<Imported<Report>> {
        let folder = CaseFolder::open(&self.case)?;
        let folder = if self.dry_run { folder } else { self.who.editing(folder)? };
        let mut bytes = Vec::new();
        fs_err::File::open(&self.file)?.take(MAX_UPLOAD_BYTES + 1).read_to_end(&mut bytes)?;
        let name = self.file.display().to_string();
        let upload = Upload { name: &name, bytes: &bytes, encoding: self.encoding.as_deref(), sheets: &self.sheet };
        Ok(import(&folder, &upload, if self.dry_run { Mode::Preview } else { Mode::Write })?)
    }

    /// Another command on the same case and file, as it would be typed.
    pub fn command(&self, name: &str) -> String {
        format!("kriterion {name} {} {}", typed(&self.case), typed(&self.file))
    }

    /// The last lines of the output.
    pub fn conclude(&self, what: &str, outcome: Outcome) {
        let case = self.case.display();
        terminal::print(match outcome {
            Outcome::Written => {
                format!("Imported {what} into {case}.\n`kriterion undo {}` takes it back.", typed(&self.case))
            }
            Outcome::AlreadyThere => {
                format!("Imported {what} into {case}. It already had all of this, so nothing changed.")
            }
            Outcome::Previewed | Outcome::Outdated => {
                format!("Dry run: this would import {what} into {case}. Nothing was written.")
            }
        });
    }
}

fn typed(path: &Path) -> String {
    let path = path.display().to_string();
    shlex::try_quote(&path).map_or(path.clone(), Into::into)
}
