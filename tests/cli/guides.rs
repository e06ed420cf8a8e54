//! The commands in the docs do what the docs say.

use crate::common::Sandbox;

#[test]
fn case_files() {
    Sandbox::new().follow_guide("docs/cases.md");
}

#[test]
fn economics() {
    Sandbox::new().follow_guide("docs/economics.md");
}

#[test]
fn corrections() {
    Sandbox::new().follow_guide("docs/corrections.md");
}

#[test]
fn lab() {
    Sandbox::new().follow_guide("docs/lab.md");
}

#[test]
fn from_question_to_outcome() {
    let server = crate::server::Server::recommending("PILOT");
    let sandbox = Sandbox::new();
    sandbox.write("kriterion.toml", format!("model = \"openai:scripted\"\nbase_url = \"{}\"\n", server.url));
    sandbox.follow_guide("docs/guide.md");
    assert!(sandbox.read("runs/gate-2/report.html").replace("&#x2f;", "/").contains("../gate-1/report.html"));
    assert!(sandbox.read("reviews.ics").contains("DTSTART;VALUE=DATE:20270430\r\n"));
}
