//! A mirror of the hub on this machine, with a second server for the bytes of large files.

use crate::embedded::hub::HubFile;
use crate::{Notice, Notify};
use sha2::{Digest, Sha256};
use std::collections::HashMap;
use std::ffi::OsString;
use std::io::{BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use tempfile::TempDir;

pub const COMMIT: &str = "0123456789abcdef0123456789abcdef01234567";

pub struct Mirror {
    pub hub: Server,
    pub storage: Server,
}

/// How the storage falls short.
#[derive(Clone, Copy, Default)]
pub struct Flaws {
    /// It hangs up after this many bytes of each answer.
    pub hangs_up_after: Option<usize>,
    pub ignores_ranges: bool,
    pub alters_a_byte: bool,
}

impl Mirror {
    /// It passes on the hub's headers, which offer Xet, but has nothing under `/api`.
    pub fn of(file: HubFile<'_>, bytes: &[u8], flaws: Flaws) -> Self {
        let (digest, size, mut bytes) = (sha256(bytes), bytes.len(), bytes.to_vec());
        bytes[size / 2] ^= u8::from(flaws.alters_a_byte);
        let storage = Server::start(move |request| {
            let range = request.header("range").filter(|_| !flaws.ignores_ranges);
            let start = range.map(|range| range["bytes=".len()..].trim_end_matches('-').parse::<usize>().unwrap());
            let answer = match start {
                Some(start) => Answer::new(206, &bytes[start..])
                    .with("Content-Range", format!("bytes {start}-{}/{size}", size - 1)),
                None => Answer::new(200, &bytes),
            };
            Answer { cut: flaws.hangs_up_after, ..answer }
        });
        let route = format!("/{}/{}/resolve/main/{}", file.owner, file.repository, file.path);
        let location = format!("{}/bytes?signature=secret", storage.url);
        let hub = Server::start(move |request| {
            if request.path != route {
                return Answer::new(404, b"")
                    .with("X-Error-Code", "RepoNotFound")
                    .with("X-Error-Message", "Repository not found");
            }
            Answer::new(302, b"Found")
                .with("Location", &location)
                .with("X-Repo-Commit", COMMIT)
                .with("X-Linked-Etag", format!("\"{digest}\""))
                .with("X-Linked-Size", size)
                .with("X-Xet-Hash", "ab".repeat(32))
        });
        Self { hub, storage }
    }
}

/// A user with empty caches, and what they are told.
pub struct User {
    home: TempDir,
    variables: HashMap<&'static str, OsString>,
    notices: Arc<Mutex<Vec<Notice>>>,
}

impl User {
    pub fn of(hub: &Server) -> Self {
        let home = TempDir::new().unwrap();
        let (downloads, converted) = (home.path().join("hf"), home.path().join("kriterion"));
        let user = Self { home, variables: HashMap::new(), notices: Arc::default() };
        user.with("HF_ENDPOINT", &hub.url).with("HF_HOME", downloads).with("KRITERION_CACHE", converted)
    }

    pub fn with(mut self, name: &'static str, value: impl Into<OsString>) -> Self {
        self.variables.insert(name, value.into());
        self
    }

    pub fn variable(&self, name: &str) -> Option<OsString> {
        self.variables.get(name).cloned()
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.home.path().join(name)
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        fs_err::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs_err::write(self.path(name), bytes).unwrap();
    }

    pub fn notify(&self) -> Notify {
        let notices = self.notices.clone();
        Arc::new(move |notice| notices.lock().unwrap().push(notice))
    }

    pub fn notices(&self) -> Vec<Notice> {
        self.notices.lock().unwrap().clone()
    }

    pub fn saw_status(&self, start: &str) -> bool {
        self.notices().iter().any(|notice| matches!(notice, Notice::Status(Some(text)) if text.starts_with(start)))
    }
}

/// It writes HTTP itself, so that it can hang up in the middle of a body.
pub struct Server {
    pub url: String,
    seen: Arc<Mutex<Vec<Seen>>>,
}

#[derive(Clone)]
pub struct Seen {
    pub method: String,
    pub path: String,
    headers: HashMap<String, String>,
}

pub struct Answer {
    status: u16,
    headers: String,
    body: Vec<u8>,
    cut: Option<usize>,
}

impl Server {
    pub fn start(answer: impl Fn(&Seen) -> Answer + Send + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let server = Self { url: format!("http://{}", listener.local_addr().unwrap()), seen: Arc::default() };
        let seen = server.seen.clone();
        std::thread::spawn(move || {
            for mut stream in listener.incoming().flatten() {
                let request = Seen::read(&stream);
                seen.lock().unwrap().push(request.clone());
                let Answer { status, headers, body, cut } = answer(&request);
                let head = format!(
                    "HTTP/1.1 {status} -\r\n{headers}Content-Length: {}\r\nConnection: close\r\n\r\n",
                    body.len()
                );
                let sent = if request.method == "HEAD" { 0 } else { body.len().min(cut.unwrap_or(usize::MAX)) };
                // The client may have seen enough.
                let _ = stream.write_all(&[head.as_bytes(), &body[..sent]].concat());
            }
        });
        server
    }

    pub fn seen(&self) -> Vec<Seen> {
        self.seen.lock().unwrap().clone()
    }

    /// A header's value in each request so far, or "" where it was absent.
    pub fn values_of(&self, header: &str) -> Vec<String> {
        self.seen().iter().map(|request| request.header(header).unwrap_or("").into()).collect()
    }
}

impl Seen {
    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name).map(String::as_str)
    }

    fn read(stream: &TcpStream) -> Self {
        let mut lines = BufReader::new(stream).lines().map(Result::unwrap).take_while(|line| !line.is_empty());
        let first: Vec<String> = lines.next().unwrap().split(' ').map(Into::into).collect();
        let split = |line: String| line.split_once(": ").map(|(name, value)| (name.to_lowercase(), value.to_owned()));
        Self { method: first[0].clone(), path: first[1].clone(), headers: lines.filter_map(split).collect() }
    }
}

impl Answer {
    pub fn new(status: u16, body: &[u8]) -> Self {
        Self { status, headers: String::new(), body: body.to_vec(), cut: None }
    }

    pub fn with(mut self, name: &str, value: impl std::fmt::Display) -> Self {
        self.headers += &format!("{name}: {value}\r\n");
        self
    }
}

pub fn sha256(bytes: &[u8]) -> String {
    hex::encode(Sha256::digest(bytes))
}
