//! Reaches every run of words in a block, to change it.

use super::{Block, Item, Span, Text};

pub(crate) trait Reviser {
    fn text(&self, text: &mut Text);

    /// Its text and details are visited apart.
    fn item(&self, _: &mut Item) {}
}

impl Block {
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

    pub(crate) fn words_mut(&mut self) -> &mut String {
        words_of!(self)
    }
}
