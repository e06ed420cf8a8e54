//! A paper's views as annexes, on a screen and on sheets.

use super::{Block, Document, Part, Span, Text, text};

impl Document {
    /// True if it is two pages and then annexes.
    pub fn is_paper(&self) -> bool {
        !self.second_page.is_empty()
    }

    /// What stands before the title of a view: `Annex C.` in a paper, and otherwise `3`.
    pub fn view_label(&self, index: usize) -> String {
        if self.is_paper() { annex_name(index) + "." } else { (index + 1).to_string() }
    }

    /// The views, with each annex's letter in its title.
    pub fn titled_views(&self) -> Vec<Part> {
        let titled = |(index, view): (usize, &Part)| {
            let label = self.is_paper().then(|| self.view_label(index) + " ");
            Part { title: text![label, view.title.clone()], ..view.clone() }
        };
        self.views.iter().enumerate().map(titled).collect()
    }

    /// Paper cannot fold, so folded advice moves to an annex of its own before the last. Its id is `advice`.
    pub fn printed_views(&self) -> Vec<Part> {
        let (mut views, mut advice) = (self.titled_views(), Vec::new());
        for block in views.iter_mut().flat_map(|view| &mut view.blocks) {
            if let Block::Sealed(sealed) = block
                && !sealed.fold.open
            {
                let pointer =
                    format!("“{}” is in the annex of advice, so that you can form your own view first.", sealed.title);
                advice.push(std::mem::replace(block, Block::note(pointer)));
            }
        }
        if !advice.is_empty() {
            views.insert(views.len() - usize::from(self.is_paper()), Part::view("advice", "Annex of advice", advice));
        }
        views
    }

    /// All but the title and the footer, to put into another page.
    pub fn blocks(&self) -> Vec<Block> {
        let views = self.titled_views().into_iter().map(Block::Part);
        self.opening.iter().chain(&self.second_page).cloned().chain(views).collect()
    }
}

/// Names the annex that has this id, and links to it.
pub(crate) fn annex_link(annexes: &[Part], id: &str) -> Text {
    let index = annexes.iter().position(|annex| annex.id == Some(id));
    index.map_or("the annexes".into(), |index| Span::Link { text: annex_name(index), href: format!("#{id}") }.into())
}

fn annex_name(index: usize) -> String {
    format!("Annex {}", ('A'..='Z').nth(index).map_or((index + 1).to_string(), String::from))
}
