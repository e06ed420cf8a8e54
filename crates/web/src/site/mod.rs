//! A static site of chosen runs: an index, and a folder of pages for each run.

mod index;

use crate::{Advice, Report};
use jiff::civil::Date;
use kriterion_engine::life::{Life, Portfolio, validate};
use kriterion_engine::store::{Run, RunFolder, files, write_atomically};
use kriterion_engine::{Error, Result};
use serde::Serialize;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

/// What was written.
#[derive(Clone, Debug, Serialize)]
pub struct Site {
    pub index: PathBuf,
    pub runs: Vec<String>,
    /// Runs that an earlier site in the same folder had, and this one has not.
    pub removed: Vec<String>,
}

const INDEX: &str = "index.html";
const MARKDOWN: &str = "report.md";
/// The ids of the runs whose pages are ours to replace or remove, one to a line.
const LIST: &str = ".kriterion-site";

/// Writes nothing unless every run passes validation. It never replaces a file that it did not write.
pub fn write_site(folders: &[RunFolder], out: &Path, title: &str, today: Date) -> Result<Site> {
    let runs = checked(folders)?;
    let portfolio = Portfolio::of_runs(folders, today)?;
    let mut pages = vec![(out.join(INDEX), index::index(title, &runs, &portfolio).html())];
    for (id, (run, life)) in &runs {
        let account = portfolio.account(&run.manifest.case_id);
        let report = account.into_iter().fold(Report::new(run, life), Report::with_account);
        let document = report.link_runs(|other| runs.contains_key(other)).document(Advice::Folded);
        let folder = RunFolder::named(out, id)?;
        if folder.exists() || id == INDEX {
            let message = format!("the pages of run `{id}` cannot go in {}", folder.path().display());
            return Err(Error::new(
                message,
                "give --out a folder that holds no runs, and no run that is named index.html",
            ));
        }
        pages.push((folder.path().join(files::REPORT), document.html()));
        pages.push((folder.path().join(MARKDOWN), document.markdown()));
    }

    let list = out.join(LIST);
    let earlier = list.exists().then(|| fs_err::read_to_string(&list)).transpose()?;
    let listed: Vec<&str> = earlier.iter().flat_map(|ids| ids.lines()).collect();
    let is_ours = |path: &Path| {
        earlier.is_some() && (path == out.join(INDEX) || listed.iter().any(|id| path.parent() == Some(&out.join(id))))
    };
    if let Some((path, _)) = pages.iter().find(|(path, _)| path.exists() && !is_ours(path)) {
        let message = format!("{} exists, and is not part of a site that Kriterion wrote", path.display());
        return Err(Error::new(message, "move it, or give --out another folder"));
    }

    // A run that is no longer chosen must not stay published.
    let removed: Vec<String> = listed.into_iter().filter(|id| !runs.contains_key(*id)).map(String::from).collect();
    for folder in removed.iter().filter_map(|id| RunFolder::named(out, id).ok()) {
        let written = [files::REPORT, MARKDOWN].map(|name| folder.path().join(name));
        written.into_iter().filter(|path| path.exists()).try_for_each(fs_err::remove_file)?;
        // It stays if someone has put other files in it.
        drop(std::fs::remove_dir(folder.path()));
    }
    write_atomically(&list, runs.keys().map(|id| format!("{id}\n")).collect::<String>().as_bytes())?;
    // Without this, GitHub Pages would read the Markdown as templates.
    write_atomically(&out.join(".nojekyll"), b"")?;
    pages.iter().try_for_each(|(path, page)| write_atomically(path, page.as_bytes()))?;
    Ok(Site { index: out.join(INDEX), runs: runs.into_keys().collect(), removed })
}

fn checked(folders: &[RunFolder]) -> Result<BTreeMap<String, (Run, Life)>> {
    let mut runs: BTreeMap<String, (Run, Life)> = BTreeMap::new();
    let mut refusals = Vec::new();
    for folder in folders {
        let id = folder.id();
        let breaches = validate(folder)?.breaches;
        if !breaches.is_empty() {
            refusals
                .extend(breaches.iter().map(|breach| format!("\n  {id}: {}", breach.to_string().replace('\n', " "))));
            continue;
        }
        let run = Run::load(folder)?;
        if runs.get(&id).is_some_and(|(other, _)| {
            fs_err::canonicalize(other.folder.path()).ok() != fs_err::canonicalize(folder.path()).ok()
        }) {
            return Err(Error::new(format!("two of the runs are named `{id}`"), "publish them in separate sites"));
        }
        runs.insert(id, (run, Life::load(folder)?));
    }
    if refusals.is_empty() {
        return Ok(runs);
    }
    let message = format!("no site was written, because a run fails validation:{}", refusals.concat());
    Err(Error::new(message, "see `kriterion validate-run RUN`, or name only the runs to publish"))
}
