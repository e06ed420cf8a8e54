//! Starts a workbench with sign-in, and visits it as several test identities.

use super::page::Page;
use super::provider::{CLIENT_ID, CLIENT_SECRET, Provider};
use reqwest::Method;
use reqwest::blocking::{Client, RequestBuilder, Response};
use serde_json::Value;
use std::collections::BTreeMap;
use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};

/// Dropping it kills the workbench.
pub struct SharedWorkbench {
    process: Child,
    pub provider: Provider,
    nobody: Visitor,
}

/// One browser. With a public address, it also plays the proxy, which passes on that address as the host.
#[derive(Clone)]
pub struct Visitor {
    /// Follows no redirect, since one may lead to the provider.
    client: Client,
    socket: String,
    pub origin: String,
    pub cookies: BTreeMap<String, String>,
}

/// An entry of `people.toml`, with any further lines.
pub fn listing(id: &str, roles: &[&str], more: &str) -> String {
    format!("[[people]]\nid = \"{id}\"\nname = \"Test {id}\"\nroles = {roles:?}\nemail = \"{}\"\n{more}\n", email(id))
}

pub fn email(id: &str) -> String {
    format!("{id}@example.test")
}

impl SharedWorkbench {
    /// Takes a `serve` command, and adds the port and the provider.
    pub fn start(serve: &mut Command) -> Self {
        let provider = Provider::start();
        serve.args(["--port", "0", "--oidc-issuer", &provider.issuer, "--oidc-client-id", CLIENT_ID]);
        serve.env("KRITERION_OIDC_CLIENT_SECRET", CLIENT_SECRET);
        let mut process = serve.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let mut notes = BufReader::new(process.stderr.take().unwrap()).lines().map_while(Result::ok);
        let note = notes.next().unwrap();
        std::thread::spawn(move || notes.for_each(|line| eprintln!("{line}")));
        let socket =
            note.split_once("Listening on ").and_then(|(_, rest)| rest.split_once(". ")).expect(&note).0.into();
        let link = BufReader::new(process.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        let client = Client::builder().no_proxy().timeout(None).redirect(reqwest::redirect::Policy::none());
        let origin = link.trim_end_matches('/').into();
        Self {
            process,
            provider,
            nobody: Visitor { client: client.build().unwrap(), socket, origin, cookies: [].into() },
        }
    }

    pub fn nobody(&self) -> Visitor {
        self.nobody.clone()
    }

    #[track_caller]
    pub fn sign_in(&self, id: &str) -> Visitor {
        let (visitor, page) = self.try_sign_in(id, &Value::Null);
        assert_eq!(page.status, 200, "{}", page.text());
        visitor
    }

    /// With these claims changed in the provider's token.
    pub fn try_sign_in(&self, id: &str, changes: &Value) -> (Visitor, Page) {
        let mut visitor = self.nobody();
        let way_back = self.provider.authorise(&visitor.begin_sign_in(""), &email(id), changes);
        let page = visitor.finish_sign_in(&way_back);
        (visitor, page)
    }
}

impl Drop for SharedWorkbench {
    fn drop(&mut self) {
        self.process.kill().and_then(|()| self.process.wait()).unwrap();
    }
}

impl Visitor {
    /// Gives the provider's address.
    pub fn begin_sign_in(&mut self, query: &str) -> String {
        location(&self.keeping_cookies(&format!("/sign-in{query}"))).unwrap()
    }

    pub fn finish_sign_in(&mut self, way_back: &str) -> Page {
        let response = self.keeping_cookies(way_back);
        self.follow(response)
    }

    pub fn keeping_cookies(&mut self, path: &str) -> Response {
        let response = self.request(Method::GET, path).send().unwrap();
        for cookie in response.headers().get_all("set-cookie") {
            let (name, value) = cookie.to_str().unwrap().split(';').next().unwrap().split_once('=').unwrap();
            self.cookies.insert(name.into(), value.into());
        }
        response
    }

    pub fn request(&self, method: Method, path: &str) -> RequestBuilder {
        let cookies: Vec<String> = self.cookies.iter().map(|(name, value)| format!("{name}={value}")).collect();
        let request = self.client.request(method, format!("http://{}{path}", self.socket));
        request.header("host", self.origin.split_once("://").unwrap().1).header("cookie", cookies.join("; "))
    }

    pub fn get(&self, path: &str) -> Page {
        self.follow(self.request(Method::GET, path).send().unwrap())
    }

    /// Sends a form, and goes nowhere after it.
    pub fn post(&self, path: &str, body: String) -> Response {
        self.request(Method::POST, path).header("origin", &self.origin).body(body).send().unwrap()
    }

    /// Opens a page and sends its form, with these fields changed.
    pub fn submit(&self, path: &str, changes: &[(&str, &str)]) -> Page {
        self.send(&self.get(path), changes)
    }

    pub fn send(&self, page: &Page, changes: &[(&str, &str)]) -> Page {
        self.follow(self.post(&page.action(), page.body(changes)))
    }

    fn follow(&self, response: Response) -> Page {
        match location(&response) {
            Some(path) => {
                assert!(path.starts_with('/') && !path.starts_with("//"), "sent away to {path}");
                self.get(&path)
            }
            None => Page::read(response),
        }
    }
}

fn location(response: &Response) -> Option<String> {
    response.headers().get("location").map(|value| value.to_str().unwrap().into())
}
