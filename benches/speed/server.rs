//! A server on a free local port, which stops when it is dropped.

use anyhow::{Result, ensure};
use reqwest::blocking::Client;
use serde_json::Value;
use std::net::{SocketAddr, TcpListener};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

pub struct Server {
    pub url: String,
    child: Child,
    client: Client,
    log: PathBuf,
}

const START_LIMIT: Duration = Duration::from_secs(120);

impl Server {
    /// Returns once the route `ready` answers.
    pub fn start(command: &mut Command, address: SocketAddr, ready: &str, log: PathBuf) -> Result<Self> {
        let client = Client::builder().no_proxy().timeout(START_LIMIT).build()?;
        let child = log_to(command, &log)?.spawn()?;
        let (mut server, start) = (Self { url: format!("http://{address}"), child, client, log }, Instant::now());
        while server.get(ready).is_err() {
            let starting = server.child.try_wait()?.is_none() && start.elapsed() < START_LIMIT;
            ensure!(starting, "the server did not start; see {}", server.log.display());
            std::thread::sleep(Duration::from_millis(200));
        }
        Ok(server)
    }

    pub fn get(&self, route: &str) -> Result<Value> {
        Ok(self.client.get(format!("{}/{route}", self.url)).send()?.error_for_status()?.json()?)
    }

    pub fn post(&self, route: &str, body: &Value) -> Result<Value> {
        Ok(self.client.post(format!("{}/{route}", self.url)).json(body).send()?.error_for_status()?.json()?)
    }

    /// What the pattern's first group last matched in the log.
    pub fn last_logged(&self, pattern: &str) -> Result<Option<String>> {
        let log = String::from_utf8_lossy(&fs_err::read(&self.log)?).into_owned();
        Ok(regex::Regex::new(pattern)?.captures_iter(&log).last().map(|found| found[1].to_owned()))
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        // Killed outright, Ollama would leave its runner behind. A child that has not been waited for keeps its id.
        if let Ok(None) = self.child.try_wait() {
            // SAFETY: it takes no pointer, and the id is still our child's.
            unsafe { libc::kill(self.child.id() as libc::pid_t, libc::SIGTERM) };
            let _ = self.child.wait();
        }
    }
}

pub fn free_address() -> Result<SocketAddr> {
    Ok(TcpListener::bind("127.0.0.1:0")?.local_addr()?)
}

pub fn log_to<'a>(command: &'a mut Command, log: &Path) -> Result<&'a mut Command> {
    let file = fs_err::File::create(log)?.into_file();
    Ok(command.stdin(Stdio::null()).stdout(file.try_clone()?).stderr(file))
}
