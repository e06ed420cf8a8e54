//! Kriterion in a browser, on the same files and through the same engine as the command line.
//!
//! A request passes the `guard` and becomes a `PageRequest`. One of the `pages` answers it with a `Page` of report blocks
//! and forms. No rule of the domain lives here.

mod access;
mod editor;
mod form;
mod guard;
mod jobs;
mod models;
mod once;
mod page;
mod page_request;
mod pages;
mod routes;
mod shelf;
mod workspace;

pub use models::Models;

use guard::Guard;
use kriterion_core::load::Sources;
use kriterion_engine::{Error, Result};
use std::net::{Ipv4Addr, TcpListener};
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

/// What a workbench is started with.
pub struct Options {
    /// The folder of cases. It is created if need be.
    pub workspace: PathBuf,
    /// The default is `runs` in the workspace.
    pub runs_dir: Option<PathBuf>,
    /// 0 takes a free one.
    pub port: u16,
    pub models: Models,
    /// Cases to start from, by name.
    pub examples: Vec<(String, Sources)>,
}

/// A workbench that has its port, and does not yet answer.
pub struct Workbench {
    listener: TcpListener,
    guard: Guard,
    app: App,
}

/// What every page can reach.
struct App {
    workspace: workspace::Workspace,
    models: Models,
    examples: Vec<(String, Sources)>,
    runs: jobs::Runs,
    /// Spreadsheets that await their import.
    uploads: shelf::Shelf<page_request::File>,
    /// Documents whose proposals await a person.
    readings: shelf::Shelf<pages::Reading>,
    submissions: once::Submissions,
    /// What to say on the next showing of a page, by its address.
    news: Mutex<std::collections::HashMap<String, Vec<kriterion_web::document::Block>>>,
}

impl App {
    /// Whether people reach it from their own computers.
    pub fn is_shared(&self) -> bool {
        false
    }
}

impl Workbench {
    /// Listens on loopback, and nowhere else.
    pub fn bind(options: Options) -> Result<Self> {
        let Options { workspace, runs_dir, port, models, examples } = options;
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).map_err(|error| {
            Error::new(format!("cannot listen on port {port}: {error}"), "choose another --port; 0 takes a free one")
        })?;
        let app = App {
            workspace: workspace::Workspace::open(&workspace, runs_dir.as_deref())?,
            models,
            examples,
            runs: Default::default(),
            uploads: Default::default(),
            readings: Default::default(),
            submissions: Default::default(),
            news: Default::default(),
        };
        Ok(Self { guard: Guard::new(listener.local_addr()?.port()), listener, app })
    }

    /// The address to open. It holds the token, which is new at each start.
    pub fn link(&self) -> String {
        self.guard.link()
    }

    /// Answers until the process ends.
    pub fn serve(self) -> Result<()> {
        let app = routes::router(Arc::new(self.app), self.guard);
        self.listener.set_nonblocking(true)?;
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        Ok(runtime.block_on(async { axum::serve(tokio::net::TcpListener::from_std(self.listener)?, app).await })?)
    }
}

/// One page's panic must not take the other pages with it.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A name that cannot be guessed.
fn random_name() -> String {
    let mut bytes = [0; 16];
    getrandom::fill(&mut bytes).expect("the system has a source of randomness");
    hex::encode(bytes)
}
