//! A page often shows only part of a paper, and that part may link to the rest.

use super::Page;
use kriterion_web::document::Span;
use std::collections::HashSet;

impl Page {
    /// A link to a place that is not on this page leads to that place in the paper. With no paper, only its words stay.
    pub(super) fn resolve_anchors(&mut self) {
        let mut here = HashSet::<String>::new();
        for block in self.blocks_mut() {
            here.extend(block.anchors().into_iter().map(String::from));
        }
        let paper = self.paper.clone();
        let resolve = |span: &mut Span| {
            let anchor = match &*span {
                Span::Cite { anchor, .. } => Some(anchor.as_str()),
                Span::Link { href, .. } => href.strip_prefix('#'),
                _ => None,
            };
            let Some(anchor) = anchor.filter(|anchor| !here.contains(*anchor)) else { return };
            let text = span.words().to_owned();
            *span = match &paper {
                Some(paper) => Span::Link { text, href: format!("{paper}#{anchor}") },
                None => Span::Plain { text },
            };
        };
        self.blocks_mut().for_each(|block| block.revise_spans(&resolve));
    }
}
