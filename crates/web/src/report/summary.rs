//! The paper in short, for someone who has just watched its run end. It has the paper's blocks, and keeps their ids.

use super::{Advice, Report};
use crate::document::{Block, Text};

impl Report<'_> {
    /// The figures if the run moved them, how the seats stood, and the recommendation unless it is sealed.
    pub fn summary(&self) -> Vec<Block> {
        let advice = self.permitted(Advice::Open);
        let is_news = |block: &Block| match block {
            Block::Notice(notice) => notice.mark.0 != "realism",
            block => !matches!(block, Block::Note(_)),
        };
        let mut blocks = Vec::from_iter(self.late_move());
        blocks.extend([self.labels(advice), self.figures(advice, Vec::new())].concat().into_iter().filter(is_news));
        let mut sealed: Vec<_> = (self.annexes(advice).into_iter().flat_map(|view| view.blocks))
            .filter_map(|block| if let Block::Sealed(sealed) = block { Some(sealed) } else { None })
            .collect();
        // Each seat's move includes its last position, so only one of the two tables is needed.
        let seats = ["movement", "positions"].into_iter().find_map(|region| {
            let blocks = &sealed.iter().find(|sealed| sealed.region == region)?.fold.blocks;
            blocks.iter().find(|block| matches!(block, Block::Table(_))).cloned()
        });
        blocks.extend(seats.map(|table| Block::part("The seats", vec![table])));
        blocks.extend(Block::listed("Why seats abstained", self.abstentions()).filter(|_| !self.is_sealed()));
        sealed.retain(|sealed| sealed.region == "recommendation");
        blocks.extend(sealed.into_iter().map(Block::Sealed));
        blocks.push(self.analysis.realism());
        blocks
    }

    fn late_move(&self) -> Option<Block> {
        let both = [self.run.appraisal.as_ref()?, self.run.revised_appraisal.as_ref()?];
        let [before, after] = both.map(|appraisal| appraisal.currency().short(appraisal.preferred.npv.mid));
        let moved = Text::from(format!("Late evidence moved the NPV from {before} to {after}."));
        (before != after).then(|| Block::paragraph(moved))
    }
}
