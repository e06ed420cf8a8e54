//! What the commands that write a paper have in common: its format, and where it goes.

use crate::terminal;
use kriterion_engine::store::write_atomically;
use kriterion_service::paper::{Format, Paper};
use std::path::{Path, PathBuf, is_separator};

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum FormatFlag {
    Html,
    #[value(alias = "md")]
    Markdown,
    Pdf,
    #[value(alias = "word")]
    Docx,
}

pub struct PaperFile {
    pub format: Format,
    pub folder: PathBuf,
    /// `None` takes the paper's own name.
    name: Option<PathBuf>,
}

impl PaperFile {
    /// `out` is a file or a folder. Only a paper's name is accepted, so a slip cannot overwrite a record or a case.
    pub fn at(out: &Path, asked: Option<Format>) -> anyhow::Result<Self> {
        let is_folder = out.as_os_str().is_empty() || out.is_dir() || out.to_string_lossy().ends_with(is_separator);
        if is_folder {
            return Ok(Self { format: asked.unwrap_or(Format::Html), folder: out.into(), name: None });
        }
        let (Some(format), Some(folder), Some(name)) = (Format::of_name(out), out.parent(), out.file_name()) else {
            let hint = "end the name in .pdf, .docx, .html or .md, or end a folder's name in /";
            return Err(terminal::fail(format_args!("{} is not the name of a page", out.display()), hint));
        };
        if asked.is_some_and(|asked| asked != format) {
            let message = format!("--format does not match the name {}", out.display());
            return Err(terminal::fail(message, "drop --format, or change the name's ending"));
        }
        Ok(Self { format, folder: folder.into(), name: Some(name.into()) })
    }

    /// Shows the paper's warnings too.
    pub fn save(&self, paper: &Paper) -> anyhow::Result<PathBuf> {
        let path = self.folder.join(self.name.as_deref().unwrap_or(Path::new(&paper.name)));
        write_atomically(&path, &paper.bytes)?;
        paper.warnings.iter().for_each(terminal::warn);
        Ok(path)
    }
}

impl From<FormatFlag> for Format {
    fn from(flag: FormatFlag) -> Self {
        match flag {
            FormatFlag::Html => Self::Html,
            FormatFlag::Markdown => Self::Markdown,
            FormatFlag::Pdf => Self::Pdf,
            FormatFlag::Docx => Self::Docx,
        }
    }
}
