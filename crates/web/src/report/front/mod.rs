//! The two pages that stand alone. Each is written in full, worst news first, and then cut until it fits its sheet.

mod first;
mod height;
mod resolution;
mod second;
mod section;

pub(super) use resolution::resolved;

use super::references::References;
use super::{Advice, Report};
use crate::document::{Block, Part};
use section::Section;

/// The room on a sheet of Letter, which is shorter than A4, in points. A little is kept back for other typefaces.
const SHEET: f64 = 688.0;

pub(super) struct Front {
    pub first: Vec<Block>,
    pub second: Vec<Block>,
    /// In full, each section that was cut and that no annex has already.
    pub overflow: Vec<Block>,
}

impl Report<'_> {
    pub(super) fn front(&self, advice: Advice, title: &str, references: &References, annexes: &[Part]) -> Front {
        let page = |mut sections: Vec<Section>, room: f64| {
            sections.iter_mut().for_each(|section| section.revise(references));
            fit(&sections, room, annexes)
        };
        let (first, mut overflow) = page(self.first_page(advice), SHEET - height::of_title(title));
        let (second, more) = page(self.second_page(), SHEET);
        overflow.extend(more);
        Front { first, second, overflow }
    }
}

/// The page, and the sections that an annex must repeat.
fn fit(sections: &[Section], room: f64, annexes: &[Part]) -> (Vec<Block>, Vec<Block>) {
    let page = |cuts: &[usize]| {
        let shown: Vec<_> = sections.iter().zip(cuts).map(|(section, cuts)| section.after(*cuts, annexes)).collect();
        let key = shown
            .iter()
            .any(|shown| shown.is_clipped)
            .then(|| Block::note("The annexes have in full whatever ends in “…”."));
        shown.into_iter().flat_map(|shown| shown.blocks).chain(key).collect::<Vec<Block>>()
    };
    let fits = |cuts: &[usize]| height::of(&page(cuts)) <= room;
    // Each turn cuts one section once more. A section that matters more has its turns later.
    let turns =
        sections.iter().enumerate().rev().flat_map(|(index, section)| section.turns().map(move |at| (at, index)));
    let mut turns: Vec<(usize, usize)> = turns.collect();
    turns.sort_by_key(|(at, _)| *at);
    let (mut cuts, mut taken) = (vec![0; sections.len()], Vec::new());
    for (_, index) in turns {
        if fits(&cuts) {
            break;
        }
        cuts[index] += 1;
        taken.push(index);
    }
    // The last cut may have freed more room than was needed.
    for index in taken.into_iter().rev() {
        cuts[index] -= 1;
        cuts[index] += usize::from(!fits(&cuts));
    }
    let is_cut = |(section, cuts): &(&Section, &usize)| section.after(**cuts, annexes).is_cut;
    (page(&cuts), sections.iter().zip(&cuts).filter(is_cut).filter_map(|(section, _)| section.in_full()).collect())
}
