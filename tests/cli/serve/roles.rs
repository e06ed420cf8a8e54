//! Every route, as every role and as nobody. The people are test identities, and their views and decisions a test's.

use super::page::Page;
use super::shared::{SharedWorkbench, Visitor, listing};
use crate::common::Sandbox;
use crate::server::Server;
use reqwest::Method;
use std::collections::{BTreeMap, BTreeSet};
use std::io::{Cursor, Read};
use std::path::PathBuf;
use std::process::Command;

const ROLES: [&str; 5] = ["reader", "author", "member", "approver", "admin"];

/// Each address, who may GET it, and who may POST to it. This follows the docs, and not the workbench's own table.
const EXPECTED: &str = "
    /                                     | all             |
    /reviews.ics                          | all             |
    /people                               | all             |
    /people/new                           | admin           | admin
    /people/sign                          | admin           | admin
    /people/{person}/edit                 | admin           | admin
    /people/{person}/remove               | admin           | admin
    /round                                | all             | all
    /round/adopt                          | approver        | approver
    /round/advice/{terms}/{file}          | all             |
    /rounds/{number}                      | all             |
    /rounds/{number}/{file}               | all             |
    /new                                  | author          | author
    /examples                             | author          | author
    /cases/{case}                         | all             |
    /cases/{case}/workbook.xlsx           | all             |
    /cases/{case}/history                 | all             |
    /cases/{case}/history.csv             | all             |
    /cases/{case}/question                | author          | author
    /cases/{case}/discounting             | author          | author
    /cases/{case}/sponsor                 | all             |
    /cases/{case}/sponsor/edit            | author          | author
    /cases/{case}/undo                    | author          | author
    /cases/{case}/text                    | author          | author
    /cases/{case}/what-if                 | all             | author
    /cases/{case}/link                    | author          | author
    /cases/{case}/import/evidence         | author          | author
    /cases/{case}/import/figures          | author          | author
    /cases/{case}/documents               | author          | author
    /cases/{case}/documents/{reading}     | author          | author
    /cases/{case}/committee               | all             | author approver
    /cases/{case}/appraise                | author approver | author approver
    /cases/{case}/actuals                 | all             |
    /cases/{case}/actuals/import          | author          | author
    /cases/{case}/actuals/mapping         | author          | author
    /cases/{case}/actuals/undo            | author          | author
    /cases/{case}/options                 | all             | author
    /cases/{case}/options/{entry}         | author          | author
    /cases/{case}/options/{entry}/delete  | author          | author
    /cases/{case}/{list}                  | all             |
    /cases/{case}/{list}/{entry}          | author          | author
    /cases/{case}/{list}/{entry}/delete   | author          | author
    /runs/{run}                           | all             |
    /runs/{run}/paper                     | all             |
    /runs/{run}/paper.html                | all             |
    /runs/{run}/paper.pdf                 | all             |
    /runs/{run}/paper.docx                | all             |
    /runs/{run}/cancel                    | author approver | author approver
    /runs/{run}/resume                    | author approver | author approver
    /runs/{run}/corrections               | all             | author
    /runs/{run}/view                      | member approver | member approver
    /runs/{run}/decide                    | approver        | approver
    /runs/{run}/countersign               | approver        | approver
    /runs/{run}/course                    | approver        | approver
    /runs/{run}/contract                  | author approver | author approver
    /runs/{run}/review                    | author approver | author approver
    /runs/{run}/reviews/{number}          | author approver | author approver
    /runs/{run}/people                    | all             |
    /runs/{run}/my-view                   | member          | member
    /runs/{run}/question                  | member approver | member approver
    /runs/{run}/answer/{number}           | author          | author
    /runs/{run}/close                     | approver        | approver
    /runs/{run}/lift                      | approver        | approver
    /cases/{case}/remove                  | author          | author
";

/// Enough for most forms to be acted on, if they were let through.
const FILLED: &str = "action=PILOT&disposition=MODIFY&rationale=Test&because=Test&text=Test&reason=Test&title=Test\
                      &claim=Test&source=Test&category=MEASURED&attestation=AUTHORED&strength=LOW&course=stop\
                      &example=saas-renewal&name=Test&id=new&roles=admin&undo=1";

/// In the one view that is given, and nowhere else.
const SEALED_WORDS: &str = "Quokka";

struct Expected {
    pattern: &'static str,
    get: Vec<&'static str>,
    post: Vec<&'static str>,
}

/// One case, whose run awaits the views of `member` and `early`. The second has given theirs, and put a question.
/// A budget round is in force.
struct Office {
    sandbox: Sandbox,
    workbench: SharedWorkbench,
}

fn expected() -> Vec<Expected> {
    let roles = |cell: &'static str| if cell == "all" { ROLES.to_vec() } else { cell.split_whitespace().collect() };
    let row = |line: &'static str| {
        let cells: Vec<&str> = line.split('|').map(str::trim).collect();
        Expected { pattern: cells[0], get: roles(cells[1]), post: roles(cells[2]) }
    };
    EXPECTED.trim().lines().map(row).collect()
}

impl Expected {
    fn address(&self) -> String {
        let entry = if self.pattern.contains("/options/") { "do_nothing" } else { "ev-001" };
        let parts = [
            ("{case}", "case"),
            ("{run}", "sealed"),
            ("{list}", "evidence"),
            ("{entry}", entry),
            ("{person}", "early"),
            ("{number}", "1"),
            ("{reading}", "1"),
            ("{terms}", "budget%3D10m"),
            ("{file}", "paper.html"),
            ("/round/adopt", "/round/adopt?budget=10m"),
            (".pdf", ".pdf?anyway=yes"),
            (".docx", ".docx?anyway=yes"),
            ("/text", "/text?file=case.toml"),
        ];
        parts.iter().fold(self.pattern.into(), |address, (part, value)| address.replace(part, value))
    }

    /// No document is being read, and nothing has been reviewed.
    fn is_absent(&self) -> bool {
        self.pattern.ends_with("{reading}") || self.pattern.contains("/reviews/")
    }
}

impl Office {
    fn open() -> Self {
        let (sandbox, model) = (Sandbox::with_example("saas-renewal"), Server::recommending("PILOT"));
        let others = [listing("early", &["member"], ""), listing("left", &["author", "approver"], "")];
        sandbox.write("people.toml", ROLES.map(|role| listing(role, &[role], "")).concat() + &others.concat());
        sandbox.ok(&format!("run case --run-id sealed --condition B {}", model.flags()));
        let workbench = SharedWorkbench::start(sandbox.command("serve").args(model.flags().split(' ')));
        let early = workbench.sign_in("early");
        let view =
            [("action", "STOP"), ("because", SEALED_WORDS), ("blocker", SEALED_WORDS), ("blocker_cite", "ev-001")];
        early.submit("/runs/sealed/my-view", &view).says("Your view is recorded").says(SEALED_WORDS);
        early.submit("/runs/sealed/question", &[("text", "Is this a test?")]).says("Your question is recorded");
        let approver = workbench.sign_in("approver");
        approver.submit("/round/adopt?budget=10m", &[("rationale", "A test")]).says("The round is adopted");
        Self { sandbox, workbench }
    }

    fn files(&self) -> BTreeMap<PathBuf, Vec<u8>> {
        let (mut files, mut paths) = (BTreeMap::new(), vec![self.sandbox.path("")]);
        while let Some(path) = paths.pop() {
            match fs_err::read_dir(&path) {
                Ok(entries) => paths.extend(entries.map(|entry| entry.unwrap().path())),
                Err(_) => files.extend([(path.clone(), fs_err::read(path).unwrap())]),
            }
        }
        files
    }

    /// The status, and the text of the page or download.
    fn read(&self, visitor: &Visitor, address: &str) -> (u16, String) {
        let response = visitor.request(Method::GET, address).send().unwrap();
        let (status, bytes) = (response.status().as_u16(), response.bytes().unwrap());
        let text = if bytes.starts_with(b"%PDF") {
            let file = tempfile::NamedTempFile::new().unwrap();
            fs_err::write(file.path(), &bytes).unwrap();
            Command::new("pdftotext").arg(file.path()).arg("-").output().unwrap().stdout
        } else if let Ok(mut archive) = zip::ZipArchive::new(Cursor::new(&bytes)) {
            let mut parts = Vec::new();
            for index in 0..archive.len() {
                archive.by_index(index).unwrap().read_to_end(&mut parts).unwrap();
            }
            parts
        } else {
            bytes.to_vec()
        };
        (status, String::from_utf8_lossy(&text).into())
    }
}

#[test]
fn every_route_has_its_expectation() {
    let expected: BTreeSet<&str> = expected().iter().map(|route| route.pattern).collect();
    let served = BTreeSet::from_iter(kriterion_workbench::addresses());
    assert_eq!(Vec::from_iter(served.symmetric_difference(&expected)), [&""; 0]);
}

#[test]
fn every_route_refuses_nobody_and_each_role_that_it_is_not_for_and_writes_nothing() {
    let office = Office::open();
    let (left, admin) = (office.workbench.sign_in("left"), office.workbench.sign_in("admin"));
    admin.submit("/people/left/remove", &[("reason", "A test")]).says("is off the list");
    let listed = ROLES.map(|role| (role, office.workbench.sign_in(role)));
    let before = office.files();
    assert_eq!(left.get("/").status, 403);
    let outsiders = [("nobody", office.workbench.nobody()), ("left", left)];
    for (who, visitor) in listed.iter().chain(&outsiders) {
        let refusal = if ROLES.contains(who) { 403 } else { 401 };
        for route in expected() {
            if !route.get.contains(who) {
                assert_eq!(visitor.get(&route.address()).status, refusal, "GET {} as {who}", route.pattern);
            }
            if !route.post.contains(who) {
                let status = visitor.post(&route.address(), FILLED.into()).status();
                assert_eq!(status, refusal, "POST {} as {who}", route.pattern);
            }
        }
    }
    assert!(office.files() == before, "a refused request changed a file");
    listed[0].1.get("/new").says("This is for an author, and Test reader is not one. Nothing was changed.");
}

#[test]
#[ignore = "opens every page as five people, and needs pdftotext"]
fn every_route_answers_each_role_that_it_is_for_and_shows_no_sealed_view() {
    let office = Office::open();
    let (listed, before) = (ROLES.map(|role| (role, office.workbench.sign_in(role))), office.files());
    for (who, visitor) in &listed {
        for route in expected().into_iter().filter(|route| route.get.contains(who)) {
            let (status, text) = office.read(visitor, &route.address());
            let is_answered = if route.is_absent() { status == 404 } else { matches!(status, 200 | 303) };
            assert!(is_answered, "GET {} as {who}: {status}\n{text}", route.pattern);
            assert!(!text.contains(SEALED_WORDS), "{} shows {who} a sealed view", route.pattern);
        }
    }
    assert!(office.files() == before, "a GET changed a file");

    // The same reading finds the view once it is unsealed.
    let approver = &listed[3].1;
    approver.submit("/runs/sealed/close", &[("reason", "A test")]).says("The views are closed");
    for page in ["people", "paper", "paper.html", "paper.pdf?anyway=yes", "paper.docx?anyway=yes"] {
        assert!(office.read(&listed[0].1, &format!("/runs/sealed/{page}")).1.contains(SEALED_WORDS), "{page}");
    }

    // An empty form changes little. The one that removes the case comes last.
    for route in expected() {
        for (who, visitor) in listed.iter().filter(|(who, _)| route.post.contains(who)) {
            let page = Page::read(visitor.post(&route.address(), String::new()));
            assert!(!matches!(page.status, 401 | 403 | 500), "POST {} as {who}:\n{}", route.pattern, page.text());
        }
    }
}
