//! Replaces the text of one file: for a file that is no longer TOML, and for the parts that have no form.

use super::refusal::of_problem;
use super::{Refusal, Saved};
use crate::Error;
use kriterion_core::fingerprint::sha256;
use kriterion_core::load::{CASE_FILE, ECONOMICS_FILE, INJECTION_FILE, load};
use kriterion_engine::case_folder::CaseFolder;

/// `from` is the SHA-256 of the text that the person started from. A sound case stays sound, and a broken one may be
/// saved half mended.
pub fn replace_text(folder: &CaseFolder, file: &str, from: &str, to: &str) -> Result<Saved, Refusal> {
    folder.change(|change| {
        let before = change.sources.clone();
        let sources = &mut change.sources;
        let text = match file {
            CASE_FILE => Some(&mut sources.case),
            ECONOMICS_FILE => sources.economics.as_mut(),
            INJECTION_FILE => sources.injection.as_mut(),
            _ => sources.charters.iter_mut().find(|(name, _)| file == format!("charters/{name}")).map(|(_, text)| text),
        };
        let text =
            text.ok_or_else(|| Error::not_found(format!("the case has no file {file}"), "it may have been removed"))?;
        if text == to || sha256(to.as_bytes()) == from {
            return Ok(Saved::default());
        }
        if sha256(text.as_bytes()) != from {
            let message = "the file was changed somewhere else after it was opened here";
            return Err(Error::conflict(message, "copy your changes into the newer text").at("text").into());
        }
        *text = to.into();
        let problems = load(sources).err().filter(|_| load(&before).is_ok());
        let errors = problems.into_iter().flat_map(|problems| problems.0).map(|problem| {
            let line = problem.position.as_ref().map_or(String::new(), |at| format!(", line {}", at.line));
            Error { message: format!("in {}{line}: {}", problem.file, problem.message), ..of_problem(problem, None) }
        });
        Refusal::unless_empty(errors.collect())?;
        change.describe(format!("the change to the text of {file}"));
        Ok(Saved { changed: true, ..Saved::default() })
    })
}
