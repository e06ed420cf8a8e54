//! A page: report blocks, forms and buttons in one frame. The templates escape every string.

mod anchors;
mod offered;

use crate::caller::Caller;
use crate::form::Form;
use crate::page_request::{Answer, Reply};
use crate::server_paths::ServerPaths;
use axum::http::StatusCode;
use kriterion_engine::Error;
use kriterion_web::document::{Block, Span, Text, Tone};
use kriterion_web::wording::{capital, printable};
use minijinja::Environment;
use minijinja::value::Serde;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use regex::Regex;
use serde::Serialize;
use serde_json::json;
use std::sync::LazyLock;

#[derive(Default, Serialize)]
pub struct Page {
    title: String,
    /// The case or run that the page belongs to.
    owner: Option<Link>,
    tabs: Vec<Link>,
    /// Leads to taking back the latest change to the case.
    undo: Option<Link>,
    sections: Vec<Section>,
    /// Whether it goes on changing by itself.
    polls: bool,
    /// Whether its form stands beside what the form changes.
    split: bool,
    /// The address of the paper that its blocks were taken from.
    #[serde(skip)]
    paper: Option<String>,
}

#[derive(Clone, Serialize)]
pub struct Link {
    pub text: String,
    pub href: String,
    /// The current tab, or the button that most people want.
    pub marked: bool,
}

#[derive(Serialize)]
#[serde(tag = "kind", content = "of", rename_all = "snake_case")]
enum Section {
    Html(#[serde(serialize_with = "as_html")] Vec<Block>),
    /// It is redrawn in place.
    Live(#[serde(serialize_with = "as_html")] Vec<Block>),
    Progress {
        done: usize,
        total: Option<usize>,
        text: String,
    },
    Buttons(Vec<Link>),
    Form(Form),
}

fn as_html<S: serde::Serializer>(blocks: &[Block], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(&kriterion_web::html(blocks, 2))
}

impl Page {
    pub fn new(title: impl Into<String>) -> Self {
        Self { title: title.into(), ..Self::default() }
    }

    pub fn within(self, owner: Link, tabs: Vec<Link>) -> Self {
        Self { owner: Some(owner), tabs, ..self }
    }

    pub fn drawing_on(self, paper: String) -> Self {
        Self { paper: Some(paper), ..self }
    }

    pub fn undoing(self, undo: Option<Link>) -> Self {
        Self { undo, ..self }
    }

    pub fn polling(self) -> Self {
        Self { polls: true, ..self }
    }

    pub fn split(self) -> Self {
        Self { split: true, ..self }
    }

    pub fn blocks(self, blocks: impl IntoIterator<Item = Block>) -> Self {
        self.and(Section::Html(Vec::from_iter(blocks)))
    }

    pub fn say(self, text: impl Into<Text>) -> Self {
        self.blocks([Block::paragraph(text)])
    }

    pub fn live(self, blocks: impl IntoIterator<Item = Block>) -> Self {
        self.and(Section::Live(Vec::from_iter(blocks)))
    }

    pub fn progress(self, done: usize, total: Option<usize>, text: String) -> Self {
        self.and(Section::Progress { done, total, text })
    }

    pub fn buttons(self, links: impl IntoIterator<Item = Link>) -> Self {
        self.and(Section::Buttons(links.into_iter().collect()))
    }

    pub fn form(self, form: Form) -> Self {
        self.and(Section::Form(form))
    }

    pub fn show(self) -> Answer {
        Ok(Reply::Page(Box::new(self)))
    }

    pub fn status(&self) -> StatusCode {
        let refused = |section: &Section| match section {
            Section::Form(form) if form.is_stale() => Some(StatusCode::CONFLICT),
            // A browser logs each error status, and a mistyped field is no fault of the page.
            _ => None,
        };
        self.sections.iter().find_map(refused).unwrap_or(StatusCode::OK)
    }

    pub fn hiding(mut self, paths: &ServerPaths) -> Self {
        self.blocks_mut().for_each(|block| paths.hide_in_block(block));
        for section in &mut self.sections {
            match section {
                Section::Form(form) => form.errors_mut().for_each(|error| paths.hide_in(error)),
                Section::Progress { text, .. } => paths.hide_in(text),
                _ => {}
            }
        }
        self
    }

    /// There is no caller until the guard has let someone in.
    pub fn html(mut self, news: &[Block], caller: Option<&Caller>) -> String {
        static TEMPLATES: LazyLock<Environment<'static>> = LazyLock::new(|| {
            let mut templates = Environment::new();
            let files = [
                ("page.html", include_str!("../templates/page.html")),
                ("form.html", include_str!("../templates/form.html")),
            ];
            for (name, text) in files {
                templates.add_template(name, text).expect("the built-in templates parse");
            }
            templates.add_filter("printable", |text: &str| printable(text));
            templates
        });
        self.resolve_anchors();
        let context = json!({
            "page": match caller {
                None | Some(Caller::Alone) => self,
                Some(caller) => self.offered_to(caller),
            },
            "news": kriterion_web::html(news, 2).trim(),
            "once": crate::random_name(),
            "nameplate": caller.and_then(Caller::nameplate),
        });
        let page = TEMPLATES.get_template("page.html").and_then(|template| template.render(Serde(&context)));
        page.expect("the built-in templates fit the page")
    }

    fn blocks_mut(&mut self) -> impl Iterator<Item = &mut Block> {
        self.sections.iter_mut().flat_map(|section| match section {
            Section::Html(blocks) | Section::Live(blocks) => &mut blocks[..],
            _ => &mut [],
        })
    }

    fn and(mut self, section: Section) -> Self {
        self.sections.push(section);
        self
    }
}

impl Link {
    pub fn new(text: impl Into<String>, href: impl Into<String>) -> Self {
        Self { text: text.into(), href: href.into(), marked: false }
    }

    pub fn main(text: impl Into<String>, href: impl Into<String>) -> Self {
        Self { marked: true, ..Self::new(text, href) }
    }
}

pub fn link(text: impl Into<String>, href: impl Into<String>) -> Text {
    Span::Link { text: text.into(), href: href.into() }.into()
}

/// A cell with a smaller line under it.
pub fn with_aside(text: impl Into<Text>, aside: impl Into<String>) -> Text {
    let aside = aside.into();
    Text::join([text.into(), (!aside.is_empty()).then(|| Text::aside(aside)).into()], "")
}

pub fn warnings(warnings: &[String]) -> impl Iterator<Item = Block> {
    warnings.iter().map(|warning| Block::notice(Tone::Caution, ("news", "warning"), sentence(warning)))
}

/// A name as one part of an address.
pub fn segment(name: &str) -> String {
    const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'~');
    utf8_percent_encode(name, RESERVED).to_string()
}

/// An engine's error for a reader who has no terminal: advice about flags and commands is left out.
pub fn sentences(error: &Error) -> String {
    let hint = error.hint.as_deref().map(crate::models::as_settings);
    let hint = hint.into_iter().filter(|hint| !hint.contains("--") && !hint.contains("`kriterion "));
    // No form adds a named constant.
    let hint = hint.map(|hint| hint.replace("under [names], or as", "as"));
    [error.message.clone()].into_iter().chain(hint).map(|part| sentence(&part)).collect::<Vec<_>>().join(" ")
}

pub fn sentence(text: &str) -> String {
    static CODE: LazyLock<Regex> = LazyLock::new(|| Regex::new("`([^`]*)`").expect("valid"));
    let text = CODE.replace_all(text.trim(), "“$1”");
    // The name of a file or a model keeps its case.
    let is_name = text.split(' ').next().is_some_and(|word| word.trim_end_matches(['.', ':']).contains(['.', ':']));
    let text = if is_name { text.into() } else { capital(&text) };
    if text.ends_with(['.', '?']) { text } else { text + "." }
}
