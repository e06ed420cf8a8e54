//! Kriterion in a browser, on the same files and through the same engine as the command line.
//!
//! A request passes the `guard` and becomes a `PageRequest`. One of the `pages` answers it with a `Page` of report blocks
//! and forms. No rule of the domain lives here.

mod access;
mod caller;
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
mod server_paths;
mod shelf;
mod workspace;

pub use guard::Sharing;
pub use kriterion_signin::SecureAddress;
pub use models::Models;

use guard::{Guard, LinkGuard, SignInGuard};
use kriterion_core::load::Sources;
use kriterion_engine::{Error, Result};
use kriterion_service::people::{self, Actor};
use std::collections::HashMap;
use std::net::{IpAddr, Ipv4Addr, TcpListener};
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
    pub admission: Admission,
}

/// How people get in.
pub enum Admission {
    /// By a link with a token, on loopback. If the workspace lists people and the actor is none of them, it is read only.
    Link(Actor),
    SignIn(Box<Sharing>),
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
    /// What to say on the next showing of a page, by the person's id and the page's address.
    news: Mutex<HashMap<(String, String), Vec<kriterion_web::document::Block>>>,
    is_shared: bool,
    server_paths: server_paths::ServerPaths,
}

impl App {
    /// Whether people reach it from their own computers.
    pub fn is_shared(&self) -> bool {
        self.is_shared
    }
}

impl Workbench {
    /// Listens on loopback, unless it has sign-in, a list of people and a public HTTPS address.
    pub fn bind(options: Options) -> Result<Self> {
        let Options { workspace, runs_dir, port, models, examples, admission } = options;
        let workspace = workspace::Workspace::open(&workspace, runs_dir.as_deref())?;
        let with_people = people::Workspace::around(workspace.root())?;
        if let Some(with_people) = &with_people {
            with_people.people()?;
        }
        let (listener, guard) = match admission {
            Admission::Link(actor) => {
                let (listener, port) = listen(Ipv4Addr::LOCALHOST.into(), port)?;
                (listener, Guard::Link(LinkGuard::new(port, workspace.root().into(), actor)))
            }
            Admission::SignIn(sharing) => {
                sharing.check()?;
                let hint = "write people.toml in the workspace, with an email address for each person";
                let listed = with_people.clone().ok_or_else(|| Error::new("sign-in needs a list of people", hint))?;
                let (listener, port) = listen(sharing.listen, port)?;
                (listener, Guard::SignIn(Box::new(SignInGuard::new(*sharing, port, listed)?)))
            }
        };
        if let Some(with_people) = &with_people {
            with_people.claim_runs_dir(&runs_dir.unwrap_or(workspace.root().join("runs")))?;
        }
        let is_shared = matches!(guard, Guard::SignIn(_));
        let around = with_people.iter().map(|it| it.root().to_owned()).chain(std::env::home_dir());
        let hidden = workspace.folders().chain(around).filter(|_| is_shared);
        let server_paths = server_paths::ServerPaths::of(hidden);
        let app = App {
            workspace,
            models: if is_shared { models.shared() } else { models },
            examples,
            runs: Default::default(),
            uploads: Default::default(),
            readings: Default::default(),
            submissions: Default::default(),
            news: Default::default(),
            is_shared,
            server_paths,
        };
        Ok(Self { listener, guard, app })
    }

    /// The address to open. Without sign-in it holds the token, which is new at each start.
    pub fn link(&self) -> String {
        self.guard.link()
    }

    /// Where it listens, which behind a proxy is not the address to open.
    pub fn socket(&self) -> Result<std::net::SocketAddr> {
        Ok(self.listener.local_addr()?)
    }

    /// Answers until the process ends.
    pub fn serve(self) -> Result<()> {
        let app = routes::router(Arc::new(self.app), self.guard);
        self.listener.set_nonblocking(true)?;
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        Ok(runtime.block_on(async { axum::serve(tokio::net::TcpListener::from_std(self.listener)?, app).await })?)
    }
}

/// The address of every page, with `{name}` for each part that varies.
pub fn addresses() -> Vec<&'static str> {
    routes::table().iter().map(|route| route.path).collect()
}

fn listen(address: IpAddr, port: u16) -> Result<(TcpListener, u16)> {
    let listener = TcpListener::bind((address, port)).map_err(|error| {
        Error::new(format!("cannot listen on port {port}: {error}"), "choose another --port; 0 takes a free one")
    })?;
    let port = listener.local_addr()?.port();
    Ok((listener, port))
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

fn is_random_name(text: &str) -> bool {
    hex::decode(text).is_ok_and(|bytes| bytes.len() == 16)
}
