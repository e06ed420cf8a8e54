//! The `[organisation]` table of `kriterion.toml`.

use crate::models::config::Config;
use crate::{Error, ErrorKind, Result};
use kriterion_print::{Logo, LogoError, NotAColour, Organisation, PaperSize};
use serde::Deserialize;
use std::path::{Path, PathBuf};

const LARGEST_LOGO_MB: u64 = 5;
/// What fits on one line beside a logo.
const LONGEST_NAME: usize = 70;

/// As it was typed. It is checked only when a paper is made, so that a lost logo stops no run.
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    name: Option<String>,
    /// Relative to the folder of `kriterion.toml`.
    logo: Option<PathBuf>,
    #[serde(alias = "color")]
    colour: Option<String>,
    paper_size: Option<String>,
}

/// What is wrong, and its remedy.
type Mistake = (String, String);

pub fn load(workspace: &Path) -> Result<Organisation> {
    let Some(file) = Config::find(workspace) else { return Ok(Organisation::default()) };
    let Settings { name, logo, colour, paper_size } = Config::load(workspace)?.organisation;
    let at = |key: &'static str| {
        let place = format!("{}: [organisation] {key}", file.display());
        move |(problem, hint): Mistake| Error::new(ErrorKind::Invalid, format!("{place}: {problem}"), hint)
    };
    let not_a_colour = |error: NotAColour| (error.to_string(), "give its hexadecimal code, such as \"#1d4568\"".into());
    Ok(Organisation {
        name: name.map(read_name).transpose().map_err(at("name"))?.filter(|name| !name.is_empty()),
        logo: logo.map(|logo| read_logo(&file.with_file_name(logo))).transpose().map_err(at("logo"))?,
        colour: colour.map(|colour| colour.parse().map_err(not_a_colour)).transpose().map_err(at("colour"))?,
        paper_size: paper_size.map(read_size).transpose().map_err(at("paper_size"))?.unwrap_or_default(),
    })
}

fn read_name(name: String) -> Result<String, Mistake> {
    if name.trim().chars().count() > LONGEST_NAME {
        return Err((format!("it is longer than {LONGEST_NAME} characters"), "give a name that fits on a line".into()));
    }
    Ok(name.trim().into())
}

fn read_size(size: String) -> Result<PaperSize, Mistake> {
    match size.trim().to_lowercase().as_str() {
        "a4" => Ok(PaperSize::A4),
        "letter" | "us letter" | "us-letter" => Ok(PaperSize::Letter),
        _ => Err((format!("`{size}` is not a size that Kriterion prints"), "write \"A4\" or \"Letter\"".into())),
    }
}

fn read_logo(path: &Path) -> Result<Logo, Mistake> {
    let (smaller, name) = ("save a copy about 1,200 pixels wide", path.display());
    if !path.is_file() {
        return Err((format!("there is no file {name}"), "give its path from the folder of kriterion.toml".into()));
    }
    let unreadable = |error: std::io::Error| (error.to_string(), "check the file's permissions".to_owned());
    if fs_err::metadata(path).map_err(unreadable)?.len() > LARGEST_LOGO_MB << 20 {
        return Err((format!("{name} is over the limit of {LARGEST_LOGO_MB} MB"), smaller.into()));
    }
    Logo::read(&fs_err::read(path).map_err(unreadable)?).map_err(|error| {
        let hint = if matches!(error, LogoError::TooLarge) { smaller } else { "open it, and save it as a PNG" };
        (format!("{name}: {error}"), hint.into())
    })
}
