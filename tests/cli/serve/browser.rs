//! Starts a workbench, reads its pages and sends back their forms.

pub use super::page::Page;
use crate::common::Sandbox;
use crate::server::Server;
use reqwest::Method;
use reqwest::blocking::{Client, RequestBuilder};
use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::time::Duration;

/// Dropping it kills the workbench.
pub struct Browser {
    process: Child,
    client: Client,
    pub link: String,
    pub origin: String,
    pub cookie: String,
}

impl Browser {
    pub fn open(sandbox: &Sandbox, server: &Server) -> Self {
        Self::start(&mut sandbox.command(&format!("serve --port 0 {}", server.flags())))
    }

    pub fn start(command: &mut Command) -> Self {
        let mut process = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let link = BufReader::new(process.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        let (origin, client) = (link.split_once("/?").unwrap().0.into(), Client::builder().no_proxy().build().unwrap());
        let cookie = client.get(&link).send().unwrap().headers()["set-cookie"].to_str().unwrap().into();
        Self { process, client, link, origin, cookie }
    }

    /// With neither cookie nor token.
    pub fn stranger(&self, method: Method, path: &str) -> RequestBuilder {
        self.client.request(method, format!("{}{path}", self.origin))
    }

    pub fn request(&self, method: Method, path: &str) -> RequestBuilder {
        self.stranger(method, path).header("cookie", self.cookie.split(';').next().unwrap())
    }

    pub fn get(&self, path: &str) -> Page {
        Page::of(self.request(Method::GET, path))
    }

    /// Opens a page and sends its form, with these fields changed.
    pub fn submit(&self, path: &str, changes: &[(&str, &str)]) -> Page {
        self.send(&self.get(path), changes)
    }

    pub fn send(&self, page: &Page, changes: &[(&str, &str)]) -> Page {
        Page::of(self.request(Method::POST, &page.action()).header("origin", &self.origin).body(page.body(changes)))
    }

    pub fn upload(&self, path: &str, name: &str, contents: &str) -> Page {
        let part = |disposition: String, value: &str| {
            format!("--edge\r\nContent-Disposition: form-data; {disposition}\r\n\r\n{value}\r\n")
        };
        let fields = self.get(path).fields().into_iter().map(|(name, value)| part(format!("name=\"{name}\""), &value));
        let body = fields.collect::<String>()
            + &part(format!("name=\"file\"; filename=\"{name}\""), contents)
            + "--edge--\r\n";
        Page::of(
            self.request(Method::POST, path).header("content-type", "multipart/form-data; boundary=edge").body(body),
        )
    }

    /// Reloads a page until it says this.
    #[track_caller]
    pub fn wait_for(&self, path: &str, text: &str) -> Page {
        for _ in 0..1200 {
            match self.get(path) {
                page if page.text().contains(text) => return page,
                _ => std::thread::sleep(Duration::from_millis(50)),
            }
        }
        self.get(path).says(text)
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        self.process.kill().and_then(|()| self.process.wait()).unwrap();
    }
}
