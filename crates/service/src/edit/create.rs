//! Starts a case. Runs find their case by its id, so a new case gets one that no other has.

use super::options::add_outlay;
use super::refusal::of_problem;
use super::{CaseFiles, Changes, Part, Refusal};
use crate::Result;
use kriterion_core::editor::free_name;
use kriterion_core::load::{CASE_FILE, Sources, load};
use kriterion_engine::case_folder::{Author, CaseFolder, blank, read_text};
use std::path::Path;

#[derive(Clone, Debug, Default)]
pub struct NewCase {
    /// The fields of [`Part::Question`].
    pub question: Changes,
    /// The fields of [`Part::Settings`].
    pub settings: Changes,
    /// Whether the amount asked for is counted as a cost today.
    pub outlay: bool,
}

/// Makes a case from a few answers, in a folder of `parent` that is named for its title.
pub fn create(
    parent: &Path,
    case: &NewCase,
    ids_in_use: &[String],
    author: impl Into<Author>,
) -> Result<CaseFolder, Refusal> {
    let sources = blank("");
    let (mut files, mut settings) = (CaseFiles::of(&sources), case.settings.clone());
    if let Some(code) = settings.take("currency").filter(|code| !code.is_empty()) {
        files.set_currency(&code);
    }
    let errors = [settings.store(&mut files, Part::Settings), case.question.store(&mut files, Part::Question)];
    Refusal::unless_empty(errors.concat())?;
    if case.outlay {
        let part = add_outlay(&mut files, "investment", "Up-front investment");
        files.put(part, "formula", Some("ask".into()));
    }
    let sources = files.written_over(&sources);
    let problems = load(&sources).err().into_iter().flat_map(|problems| problems.0);
    let errors = problems.map(|problem| {
        let field = files.locate(&problem).and_then(|(_, field)| field);
        of_problem(problem, field)
    });
    Refusal::unless_empty(errors.collect())?;
    Ok(copy_example(parent, files.brief("title").unwrap_or_default(), &sources, ids_in_use, author)?)
}

/// Copies a case into a new folder of `parent`. The folder and the copy's id are `name`, or that and a number.
pub fn copy_example(
    parent: &Path,
    name: &str,
    sources: &Sources,
    ids_in_use: &[String],
    author: impl Into<Author>,
) -> Result<CaseFolder> {
    let id =
        free_name(name, |name| parent.join(name).symlink_metadata().is_ok() || ids_in_use.iter().any(|id| id == name));
    Ok(CaseFolder::create_with(&parent.join(&id), &with_id(sources, &id), &[], author.into())?)
}

/// Makes a case in `folder`, blank or from an example, with `others` as further files by name and text.
/// It keeps the example's id unless a case in a folder beside it has that.
pub fn start(
    folder: &Path,
    example: Option<Sources>,
    others: &[(String, &str)],
    author: impl Into<Author>,
) -> Result<CaseFolder> {
    let place = std::path::absolute(folder)?;
    let name = place.file_name().unwrap_or_default().to_string_lossy();
    let mut sources = example.unwrap_or_else(|| blank(&name));
    let id_of = |case: String| CaseFiles::of(&Sources { case, ..Sources::default() }).brief("id").map(String::from);
    let beside = place.parent().and_then(|parent| fs_err::read_dir(parent).ok()).into_iter().flatten().flatten();
    let taken: Vec<String> = beside.filter_map(|entry| id_of(read_text(&entry.path().join(CASE_FILE)).ok()?)).collect();
    if id_of(sources.case.clone()).is_some_and(|id| taken.contains(&id)) {
        sources = with_id(&sources, &free_name(&name, |name| taken.iter().any(|id| id == name)));
    }
    Ok(CaseFolder::create_with(folder, &sources, others, author.into())?)
}

fn with_id(sources: &Sources, id: &str) -> Sources {
    let mut files = CaseFiles::of(sources);
    files.case.set("case.id", id);
    files.written_over(sources)
}
