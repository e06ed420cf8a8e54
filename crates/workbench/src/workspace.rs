//! The only folders that the workbench reads or writes.
//!
//! A case is found by listing the workspace and comparing names, so no text from a browser becomes its path.

use crate::page::segment;
use crate::page_request::Failure;
use axum::http::StatusCode;
use kriterion_core::load::{CASE_FILE, ECONOMICS_FILE, INJECTION_FILE};
use kriterion_engine::case_folder::{CaseFolder, HISTORY};
use kriterion_engine::store::RunFolder;
use kriterion_engine::workspace::Actor;
use std::io;
use std::path::{Path, PathBuf};
use walkdir::{DirEntry, WalkDir};

/// How far down cases are looked for, and how far down a folder of runs has files.
const DEPTH: usize = 3;

pub struct Workspace {
    root: PathBuf,
    runs: PathBuf,
    /// The root, and a folder of runs that was named at the start.
    allowed: Vec<PathBuf>,
}

/// Where a case is.
#[derive(Clone)]
pub struct Site {
    /// Its path from the root, with `~` for each separator. The root itself is `~`.
    pub name: String,
    path: PathBuf,
}

impl Workspace {
    pub fn open(root: &Path, runs: Option<&Path>) -> io::Result<Self> {
        let real = |path: &Path| fs_err::create_dir_all(path).and_then(|()| fs_err::canonicalize(path));
        let (root, named) = (real(root)?, runs.map(real).transpose()?);
        let runs = named.clone().unwrap_or(root.join("runs"));
        Ok(Self { allowed: named.into_iter().chain([root.clone()]).collect(), root, runs })
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    /// The root, and then any folder of runs that was named at the start.
    pub fn folders(&self) -> impl Iterator<Item = PathBuf> {
        self.allowed.iter().rev().cloned()
    }

    /// Links to folders are not followed.
    pub fn cases(&self) -> Vec<Site> {
        let is_open = |entry: &DirEntry| {
            let is_hidden = entry.file_name().as_encoded_bytes().starts_with(b".") || entry.path() == self.runs;
            entry.file_type().is_dir() && (entry.depth() == 0 || !is_hidden)
        };
        let folders = WalkDir::new(&self.root).max_depth(DEPTH).sort_by_file_name().into_iter().filter_entry(is_open);
        let folders = folders.flatten().map(DirEntry::into_path);
        folders.filter(|path| path.join(CASE_FILE).symlink_metadata().is_ok()).map(|path| self.site(path)).collect()
    }

    pub fn find(&self, name: &str) -> Result<Site, Failure> {
        self.cases().into_iter().find(|site| site.name == name).ok_or_else(|| Failure::missing("case"))
    }

    pub fn folder(&self, site: &Site) -> Result<CaseFolder, Failure> {
        for part in [CASE_FILE, ECONOMICS_FILE, INJECTION_FILE, "charters", HISTORY] {
            self.confine(&site.path.join(part), DEPTH)?;
        }
        Ok(CaseFolder::open(&site.path)?)
    }

    /// The folder in which new cases are made.
    pub fn new_cases(&self) -> Result<PathBuf, Failure> {
        let cases = self.root.join("cases");
        if cases.is_symlink() { Err(outside(&cases)) } else { Ok(cases) }
    }

    /// Moves a case out of sight, and says where to.
    pub fn remove(&self, site: &Site, actor: &Actor) -> Result<PathBuf, Failure> {
        let holds_more = self.cases().iter().any(|other| other.path != site.path && other.path.starts_with(&site.path));
        if holds_more || self.runs.starts_with(&site.path) || site.path == self.root {
            let hint = "move it with your file manager";
            return Err(Failure::new(StatusCode::CONFLICT, "this case's folder holds more than the case", hint));
        }
        let bin = self.root.join(".removed");
        self.confine(&bin, 0)?;
        // A listed person's removal is written into the case's history.
        if actor.person().is_some() {
            self.confine(&site.path.join(HISTORY), DEPTH)?;
        }
        let place = bin.join(format!("{}-{}", site.name, jiff::Timestamp::now().strftime("%Y%m%d-%H%M%S")));
        CaseFolder::remove(&site.path, &place, actor)?;
        Ok(place)
    }

    /// For readers that open any run that they find.
    pub fn runs_dir(&self) -> Result<&Path, Failure> {
        self.confine(&self.runs, DEPTH).map(|()| self.runs.as_path())
    }

    /// A run that leads outside is left out.
    pub fn runs(&self) -> Result<Vec<RunFolder>, Failure> {
        self.confine(&self.runs, 0)?;
        let mut runs = RunFolder::list(&self.runs)?;
        runs.retain(|run| self.confine(run.path(), DEPTH).is_ok());
        Ok(runs)
    }

    /// Where the run with this id is, or would be.
    pub fn run(&self, id: &str) -> Result<RunFolder, Failure> {
        let run = RunFolder::named(&self.runs, id).map_err(|_| Failure::missing("run"))?;
        self.confine(&self.runs, 0)?;
        self.confine(run.path(), DEPTH).map(|()| run)
    }

    /// Refuses a link, at this path or under it, that does not end inside the workspace.
    fn confine(&self, path: &Path, depth: usize) -> Result<(), Failure> {
        if path.is_symlink() {
            let target = path.canonicalize().map_err(|_| outside(path))?;
            if !self.allowed.iter().any(|folder| target.starts_with(folder)) {
                return Err(outside(path));
            }
        }
        let entries = fs_err::read_dir(path).into_iter().filter(|_| depth > 0).flatten();
        entries.into_iter().try_for_each(|entry| self.confine(&entry?.path(), depth - 1))
    }

    pub fn site(&self, path: PathBuf) -> Site {
        let parts = path.strip_prefix(&self.root).into_iter().flatten();
        let name = parts.map(|part| part.to_string_lossy().replace('~', "~~")).collect::<Vec<_>>().join("~");
        Site { name: if name.is_empty() { "~".into() } else { name }, path }
    }
}

impl Site {
    /// The address of one of its pages. `page` is empty, or starts with a slash.
    pub fn url(&self, page: &str) -> String {
        format!("/cases/{}{page}", segment(&self.name))
    }
}

fn outside(link: &Path) -> Failure {
    let message = format!("{} is a link that the workbench will not follow, as it may lead outside", link.display());
    Failure::new(StatusCode::FORBIDDEN, message, "put a copy of the files in its place")
}
