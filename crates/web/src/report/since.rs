//! In a revisit: what has moved since the earlier run.

use super::Report;
use crate::document::{Block, Item, Span, Text, Tone, text};
use crate::wording::{capital, lower};
use kriterion_core::case::Assumption;
use kriterion_engine::store::{RunFolder, files};
use std::path::Path;

impl Report<'_> {
    pub(super) fn revisit_notice(&self) -> Option<Block> {
        let since = self.run.since.as_ref()?;
        let npv = since
            .npv_before
            .map(|npv| text![", when the net present value was ", Text::figure(self.run.case.currency().short(npv))]);
        let moved = Span::Link { text: "See what has moved".into(), href: "#minds".into() };
        let text = text!["This revisits ", self.other_run(&since.run), npv, ". ", moved, "."];
        Some(Block::notice(Tone::Neutral, ("revisits", &since.run), text))
    }

    pub(super) fn since(&self) -> Vec<Block> {
        let Some(since) = &self.run.since else { return Vec::new() };
        let case = &self.run.case;
        let (opening, told_title) = match self.run.manifest.has_no_model() {
            true => ("The whole case was appraised as it stands, and compared with ", "Where the funded work stood"),
            false => (
                "The seats saw the whole case as it stands, and were asked what is new since ",
                "What the seats were told of the funded work",
            ),
        };
        let mut blocks = vec![Block::paragraph(text![opening, self.other_run(&since.run), "."])];
        let assumed = |assumption: &Option<Assumption>| {
            assumption.as_ref().map_or(Text::absent("not in the case"), |assumption| {
                let strength = format!("{} strength", lower(assumption.evidence_strength));
                text![self.analysis.assumed(assumption), Text::aside(strength)]
            })
        };
        let assumptions = since.assumptions.iter().map(|change| {
            let title = change.after.as_ref().or(change.before.as_ref()).map_or(change.id.clone(), Assumption::title);
            vec![capital(&title).into(), assumed(&change.before), assumed(&change.after)]
        });
        let mut rows: Vec<Vec<Text>> = assumptions.collect();
        let npvs = [since.npv_before, self.run.latest_appraisal().map(|appraisal| appraisal.preferred.npv.mid)];
        if npvs != [None, None] {
            let npvs = npvs.map(|npv| npv.map_or(Text::not_recorded(), |npv| Text::strong(case.currency().short(npv))));
            rows.push(["Net present value".into()].into_iter().chain(npvs).collect());
        }
        blocks.extend((!rows.is_empty()).then(|| Block::table("Then and now", &["Figure", ">Then", ">Now"], rows)));

        let repeated = |id: &str| case.item(id).map(|item| Item { anchor: None, ..self.analysis.item(item) });
        let changed = since.changed.iter().filter_map(|before| {
            let (mut now, before) = (repeated(&before.id)?, self.analysis.item(before));
            now.details.push(text!["It was: ", before.text, " ", Text::join(before.details, " ")]);
            Some(now)
        });
        // A withdrawn item has its home here, unless its id has since been used again.
        let is_reused = |id: &str| case.item(id).is_some() || case.injection.evidence.iter().any(|late| late.id == id);
        let withdrawn = since.withdrawn.iter().map(|item| self.analysis.item(item));
        let withdrawn =
            withdrawn.map(|item| Item { anchor: item.anchor.clone().filter(|_| !is_reused(&item.id)), ..item });
        let groups: [(&str, Vec<Item>); 3] = [
            ("New evidence", since.added.iter().filter_map(|id| repeated(id)).collect()),
            ("Changed evidence", changed.collect()),
            ("Withdrawn evidence", withdrawn.collect()),
        ];
        let groups = groups.into_iter().filter(|(_, items)| !items.is_empty());
        blocks.extend(groups.map(|(title, items)| Block::part(title, vec![Block::Items(items)])));
        blocks
            .extend(Block::listed("Other changes", since.other.iter().map(|each| self.analysis.citations.prose(each))));
        blocks.extend(crate::changes::table(&since.values));
        let told = since.account.iter().chain(&since.reviews).map(|each| self.analysis.citations.prose(each));
        blocks.extend(Block::listed(told_title, told));
        vec![Block::part("What has moved since the earlier run", blocks)]
    }

    /// The paper's last annex gives the run's id.
    fn other_run(&self, id: &str) -> Text {
        const WORDS: &str = "the earlier paper";
        if RunFolder::named(Path::new(""), id).is_ok() && (self.is_beside)(id) {
            Span::Link { text: WORDS.into(), href: format!("../{id}/{}", files::REPORT) }.into()
        } else {
            WORDS.into()
        }
    }
}
