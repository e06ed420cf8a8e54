//! Reaches every run of words in a block, to change it.

use super::{Block, Document, Item, Span, Text};

pub(crate) trait Reviser {
    fn text(&self, text: &mut Text);

    /// Its text and details are visited apart.
    fn item(&self, _: &mut Item) {}
}

struct EachSpan<'a>(&'a dyn Fn(&mut Span));

impl Reviser for EachSpan<'_> {
    fn text(&self, text: &mut Text) {
        text.0.iter_mut().for_each(self.0);
    }
}

impl Document {
    pub fn revise_spans(&mut self, revise: &dyn Fn(&mut Span)) {
        let views = self.views.iter_mut().flat_map(|view| &mut view.blocks);
        self.opening.iter_mut().chain(&mut self.second_page).chain(views).for_each(|block| block.revise_spans(revise));
    }
}

impl Block {
    /// The places in it that a link can lead to.
    pub fn anchors(&self) -> Vec<&str> {
        match self {
            Self::Items(items) => items.iter().filter_map(|item| item.anchor.as_deref()).collect(),
            Self::Part(part) => part.id.into_iter().chain(part.blocks.iter().flat_map(Self::anchors)).collect(),
            Self::Fold(fold) => fold.blocks.iter().flat_map(Self::anchors).collect(),
            Self::Sealed(sealed) => sealed.cover.iter().chain(&sealed.fold.blocks).flat_map(Self::anchors).collect(),
            _ => Vec::new(),
        }
    }

    pub fn revise_spans(&mut self, revise: &dyn Fn(&mut Span)) {
        self.revise(&EachSpan(revise));
    }

    /// A chart's lettering and a table's headings are left as they are.
    pub(crate) fn revise(&mut self, reviser: &impl Reviser) {
        let inside = |blocks: &mut [Self]| blocks.iter_mut().for_each(|block| block.revise(reviser));
        let text = |text: &mut Text| reviser.text(text);
        match self {
            Self::Question(words) | Self::Paragraph(words) | Self::Note(words) | Self::Quote(words) => text(words),
            Self::Notice(notice) => text(&mut notice.text),
            Self::List(entries) => entries.iter_mut().for_each(text),
            Self::Facts(facts) => facts.iter_mut().flat_map(|(name, value)| [name, value]).for_each(text),
            Self::Tiles(tiles) => tiles.iter_mut().flat_map(|tile| [&mut tile.value, &mut tile.note]).for_each(text),
            Self::Table(table) => table.rows.iter_mut().chain(&mut table.totals).flatten().for_each(text),
            Self::Items(items) => items.iter_mut().for_each(|item| {
                reviser.item(item);
                item.details.iter_mut().chain([&mut item.text]).for_each(text);
            }),
            Self::Part(part) => {
                text(&mut part.title);
                inside(&mut part.blocks);
            }
            Self::Fold(fold) => inside(&mut fold.blocks),
            Self::Sealed(sealed) => {
                inside(&mut sealed.cover);
                inside(&mut sealed.fold.blocks);
            }
            _ => {}
        }
    }
}

/// Every kind of span has a field `text`.
macro_rules! words_of {
    ($span:expr) => {{
        let (Span::Plain { text }
        | Span::Strong { text }
        | Span::Aside { text }
        | Span::Figure { text }
        | Span::Code { text }
        | Span::Absent { text }
        | Span::Link { text, .. }
        | Span::Cite { text, .. }
        | Span::Badge { text, .. }) = $span;
        text
    }};
}

impl Span {
    pub fn words(&self) -> &str {
        words_of!(self)
    }

    pub fn words_mut(&mut self) -> &mut String {
        words_of!(self)
    }
}
