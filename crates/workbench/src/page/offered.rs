//! Takes from a page whatever would only lead its reader to a refusal. The routes do the refusing.

use super::{Link, Page, Section};
use crate::caller::Caller;
use kriterion_web::document::{Block, Span};

impl Page {
    pub(super) fn offered_to(mut self, caller: &Caller) -> Self {
        let is_open = |link: &Link| caller.may_open(&link.href);
        self.tabs.retain(is_open);
        self.undo = self.undo.filter(is_open);
        let unlink = |span: &mut Span| {
            if matches!(&*span, Span::Link { href, .. } if !caller.may_open(href)) {
                *span = Span::Plain { text: span.words().into() };
            }
        };
        self.blocks_mut().for_each(|block| block.revise_spans(&unlink));
        let offered = |section| match section {
            Section::Buttons(mut links) => {
                links.retain(is_open);
                (!links.is_empty()).then_some(Section::Buttons(links))
            }
            Section::Form(form) => Some(match caller.barred_from_sending(form.action()) {
                None => Section::Form(form),
                Some(_) if form.explores() => Section::Form(form.without_saving()),
                Some(who) => {
                    let note = Block::note(format!("“{}” is for {}.", form.main_button(), who.in_words()));
                    Section::Html(vec![note])
                }
            }),
            Section::Html(_) | Section::Live(_) | Section::Progress { .. } => Some(section),
        };
        self.sections = self.sections.into_iter().filter_map(offered).collect();
        self
    }
}
