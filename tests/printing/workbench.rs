//! The workbench's downloads.

use crate::advise;
use crate::common::Sandbox;
use crate::reading::everything;
use reqwest::blocking::Client;
use std::io::{BufRead, BufReader};
use std::process::{Child, Stdio};

struct Workbench(Child);

impl Drop for Workbench {
    fn drop(&mut self) {
        self.0.kill().and_then(|()| self.0.wait()).unwrap();
    }
}

#[test]
#[ignore = "needs poppler"]
fn a_download_leaves_the_advice_out_until_a_first_view_and_warns_first() {
    let sandbox = Sandbox::with_example("saas-renewal");
    advise(&sandbox);
    let mut workbench = Workbench(sandbox.command("serve --port 0").stdout(Stdio::piped()).spawn().unwrap());
    let link = BufReader::new(workbench.0.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    let client = Client::builder().no_proxy().timeout(None).build().unwrap();
    let cookie = client.get(&link).send().unwrap().headers()["set-cookie"].to_str().unwrap().to_owned();
    let get = |page: &str| {
        let address = format!("{}/runs/r{page}", link.split_once("/?").unwrap().0);
        client.get(address).header("cookie", cookie.split(';').next().unwrap()).send().unwrap()
    };
    let download = |ending: &str, query: &str| {
        let response = get(&format!("/paper.{ending}{query}"));
        let name = response.headers()["content-disposition"].to_str().unwrap().split('"').nth(1).unwrap().to_owned();
        assert!(name.starts_with("saas-renewal-2") && name.ends_with(ending), "{name}");
        sandbox.write(&name, response.bytes().unwrap());
        everything(&sandbox.path(&name))
    };

    let page = get("").text().unwrap();
    for ending in ["pdf", "docx", "html"] {
        assert!(page.contains(&format!("paper.{ending}")));
        let paper = download(ending, "");
        assert!(paper.contains("£4.35m") && !paper.contains("NOT A DECISION"), "{ending}");
    }
    sandbox.ok("decide r --first-view DEFER --owner cio");
    // No font has this character, as Unicode has given it no meaning.
    sandbox.write("kriterion.toml", "organisation.name = '\u{40000}'");
    let warning = get("/paper.docx").text().unwrap();
    assert!(warning.contains("U+40000") && warning.contains("anyway=yes"), "{warning}");
    assert!(download("docx", "?anyway=yes").contains("NOT A DECISION"));
}
