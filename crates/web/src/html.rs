//! A document as HTML. The templates escape everything, and the stylesheet is the one thing put in unescaped.

use crate::document::{Block, Document};
use crate::wording::printable;
use minijinja::value::Serde;
use minijinja::{Environment, UndefinedBehavior};
use serde_json::{Value, json};
use std::sync::LazyLock;

/// Styles everything that [`html`] writes, on screen and in print.
pub const STYLESHEET: &str = concat!(
    include_str!("../templates/page.css"),
    include_str!("../templates/blocks.css"),
    include_str!("../templates/narrow.css"),
    include_str!("../templates/print.css"),
);

/// Every file that shapes a page, by name.
pub fn templates() -> Vec<(&'static str, &'static str)> {
    vec![
        ("page.html", include_str!("../templates/page.html")),
        ("fragment.html", include_str!("../templates/fragment.html")),
        ("blocks.html", include_str!("../templates/blocks.html")),
        ("charts.html", include_str!("../templates/charts.html")),
        ("picture.html", include_str!("../templates/picture.html")),
        ("style.css", STYLESHEET),
    ]
}

/// Blocks to put into another page. Their first headings are of this level: 2 gives `<h2>`.
pub fn html(blocks: &[Block], level: u8) -> String {
    render("fragment.html", json!({ "blocks": blocks, "level": level }))
}

/// An organisation's look.
#[derive(Default, serde::Serialize)]
pub struct Letterhead {
    pub name: Option<String>,
    /// A PNG, in base 64.
    pub logo: Option<String>,
    /// Six hexadecimal digits.
    pub colour: Option<String>,
}

impl Document {
    /// One page that needs no other file.
    pub fn html(&self) -> String {
        self.html_under(&Letterhead::default())
    }

    pub fn html_under(&self, letterhead: &Letterhead) -> String {
        let labels: Vec<String> = (0..self.views.len()).map(|index| self.view_label(index)).collect();
        render(
            "page.html",
            json!({ "page": self, "labels": labels, "letterhead": letterhead, "stylesheet": STYLESHEET }),
        )
    }
}

static PAGES: LazyLock<Environment<'static>> = LazyLock::new(|| {
    let mut pages = Environment::new();
    pages.set_undefined_behavior(UndefinedBehavior::Strict);
    for (name, text) in templates().into_iter().filter(|(name, _)| name.ends_with(".html")) {
        pages.add_template(name, text).expect("the built-in templates parse");
    }
    pages
});

pub(crate) fn render(name: &str, context: Value) -> String {
    let page = PAGES.get_template(name).and_then(|template| template.render(Serde(&context)));
    printable(&page.expect("the built-in templates fit the document")) + "\n"
}
