//! Takes from a page whatever would only lead its reader to a refusal. The routes do the refusing.

use super::{Link, Page, Section};
use crate::caller::Caller;
use kriterion_web::document::Block;
use regex::{Captures, Regex};
use std::sync::LazyLock;

impl Page {
    pub(super) fn offered_to(mut self, caller: &Caller) -> Self {
        let is_open = |link: &Link| caller.may_open(&link.href);
        self.tabs.retain(is_open);
        self.undo = self.undo.filter(is_open);
        let offered = |section| match section {
            Section::Html(html) => Some(Section::Html(without_barred_links(&html, caller))),
            Section::Live(html) => Some(Section::Live(without_barred_links(&html, caller))),
            Section::Buttons(mut links) => {
                links.retain(is_open);
                (!links.is_empty()).then_some(Section::Buttons(links))
            }
            Section::Form(form) => Some(match caller.barred_from_sending(form.action()) {
                None => Section::Form(form),
                Some(_) if form.explores() => Section::Form(form.without_saving()),
                Some(who) => {
                    let note = Block::note(format!("“{}” is for {}.", form.main_button(), who.in_words()));
                    Section::Html(kriterion_web::html(&[note], 2))
                }
            }),
            progress @ Section::Progress { .. } => Some(progress),
        };
        self.sections = self.sections.into_iter().filter_map(offered).collect();
        self
    }
}

/// Leaves the words of each such link. The templates escape all text, so only their own links match.
fn without_barred_links(html: &str, caller: &Caller) -> String {
    static LINK: LazyLock<Regex> = LazyLock::new(|| Regex::new(r#"<a href="([^"]*)">([^<]*)</a>"#).expect("valid"));
    let shown = |link: &Captures<'_>| {
        let is_open = caller.may_open(&link[1].replace("&#x2f;", "/"));
        link[if is_open { 0 } else { 2 }].to_owned()
    };
    LINK.replace_all(html, shown).into_owned()
}
