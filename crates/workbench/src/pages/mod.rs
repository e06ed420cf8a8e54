//! One module for each page, or for a few that belong together.

pub mod actuals;
pub mod appraise;
pub mod case;
pub mod committee;
pub mod contract;
pub mod corrections;
pub mod course;
pub mod decide;
pub mod decided;
pub mod download;
pub mod entry;
pub mod extract;
pub mod history;
pub mod import;
pub mod link;
pub mod lists;
pub mod new_case;
pub mod options;
pub mod panel;
pub mod people;
pub mod portfolio;
pub mod progress;
pub mod review;
pub mod round;
pub mod run;
pub mod settings;
pub mod sponsor;
pub mod text;
pub mod undo;
pub mod what_if;

pub use extract::Reading;

use crate::access::Route;
use crate::editor::Editor;
use crate::page::{Link, Page};

const TABS: [(&str, &str); 11] = [
    ("Overview", ""),
    ("Evidence", "/evidence"),
    ("Assumptions", "/assumptions"),
    ("Options", "/options"),
    ("Costs and benefits", "/lines"),
    ("Stages", "/stages"),
    ("Sponsor", "/sponsor"),
    ("What if", "/what-if"),
    ("Committee", "/committee"),
    ("Actuals", "/actuals"),
    ("History", "/history"),
];

/// The routes of each feature that lists its own.
pub fn routes() -> Vec<Route> {
    let features: Vec<Vec<Route>> = vec![
        // One line for each.
        actuals::routes(),
        round::routes(),
        appraise::routes(),
        history::routes(),
        sponsor::routes(),
        download::routes(),
        people::routes(),
        panel::routes(),
    ];
    features.concat()
}

impl Editor {
    /// A page of the case, under the tab with this address.
    fn page(&self, tab: &str, title: impl Into<String>) -> Page {
        // The risk register is a list like the others, and belongs to the sponsor's case.
        let tab = if tab == "/risks" { sponsor::TAB } else { tab };
        let tabs = TABS.map(|(text, page)| Link { marked: page == tab, ..Link::new(text, self.site.url(page)) });
        let undo = self.folder.has_history().then(|| Link::new("Undo…", self.site.url("/undo")));
        Page::new(title).within(Link::new(self.title(), self.site.url("")), tabs.into()).undoing(undo)
    }
}
