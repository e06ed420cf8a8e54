//! Page one: the resolution, the money and the value, and all that stands against them.

use super::section::Section;
use crate::document::{Block, Text, Tile, Tone, text};
use crate::report::audit::BRIDGE;
use crate::report::{Advice, Report};
use crate::wording::{clip, date, name, quoted, stage};
use kriterion_core::findings::FindingKind;
use kriterion_engine::life::MeasureVerdict;

/// Two lines of a fifth of the page.
const FACT_LETTERS: usize = 36;

impl Report<'_> {
    pub(super) fn first_page(&self, advice: Advice) -> Vec<Section> {
        let figures = Section::untitled().whole([Block::Tiles(self.tiles(advice))]);
        let mut unproven = self.unproven().into_iter();
        vec![
            Section::untitled().whole(self.labels(advice)).whole([self.heading_facts()]),
            self.resolution().entries(self.other_referrals()),
            figures.whole(self.before_decision()).whole(unproven.next()).entries(unproven),
            self.what_blocks_it(),
            self.earlier_funding(),
            self.what_is_corrected(),
            self.what_has_to_be_true(),
            self.advice_section(advice),
        ]
    }

    fn heading_facts(&self) -> Block {
        let brief = &self.run.case.brief;
        let short = |words: String| Text::from(clip(&words, FACT_LETTERS));
        Block::facts([
            ("Status", Some(self.status())),
            ("Decision owner", Some(short(name(&brief.decision_owner)))),
            ("Sponsor", brief.sponsor.as_deref().map(name).map(short)),
            ("Decide by", brief.deadline.as_ref().filter(|_| self.life.decision.is_none()).map(date).map(short)),
            ("Appraised", Some(date(self.run.manifest.started_at.strftime("%F")).into())),
        ])
    }

    fn what_blocks_it(&self) -> Section {
        let section = Section::new("What blocks it", 3).keeping(1);
        let blockers = [self.upheld_blockers(), self.other_blockers()].concat();
        let (duties, disputed) = (self.upheld_duties(), self.disputed_constraints());
        // A lifted blocker or an open question does not say whether anything blocks it.
        let may_block = |it: &Block| matches!(it, Block::Notice(it) if it.tone == Tone::Bad || it.mark.1 == "sealed");
        let clear = match self.audit() {
            _ if blockers.iter().any(may_block) => None,
            Some(_) if disputed.is_empty() => Some("The seats upheld no blocker."),
            Some(_) => Some("No blocker has a majority of the seats. These points are held by fewer:"),
            None if self.is_audit_sealed() => Some("Whether the seats found a blocker is sealed with their advice."),
            None => Some("The evidence has not been audited for a blocker, and no one holds one."),
        };
        let trip = "A kill criterion has tripped: see below.";
        let trip = (!self.account.trips.is_empty()).then(|| Text::strong(trip));
        let said = Text::join(trip.into_iter().chain(clear.map(Text::from)), " ");
        let section = section.notices(blockers);
        section
            .whole((!said.0.is_empty()).then(|| Block::paragraph(said)))
            .entries([Block::List(disputed)])
            .entries(duties)
    }

    fn earlier_funding(&self) -> Section {
        let (mut notices, mut rest): (Vec<Block>, Vec<Block>) =
            self.account_in_parts().into_iter().partition(|block| matches!(block, Block::Notice(_)));
        // Referrals stand with the resolution, and must not read as earlier funding.
        let is_awaited = |block: &Block| matches!(block, Block::Notice(notice) if notice.mark.0 == "countersignature");
        notices.retain(|block| !is_awaited(block));
        if let Some(Block::Tiles(tiles)) = rest.last_mut().filter(|_| self.account.is_funded()) {
            tiles.insert(0, self.targets_tile());
        }
        let outside = self.funded_outside();
        let title = match self.life.decision {
            _ if !self.account.is_funded() && outside.is_empty() => "Where the investment stands",
            Some(_) => "How the funding has done so far",
            None => "How earlier funding has done",
        };
        let section = Section::new(title, 2).keeping(1).region("account");
        section.notices(notices).whole(rest).clipped(outside)
    }

    fn targets_tile(&self) -> Tile {
        let reviews = self.account.history.reviews.iter().filter(|entry| !entry.withdrawn);
        let label = "Targets met";
        let Some(review) = reviews.map(|entry| &entry.review).max_by_key(|review| review.date) else {
            return Tile { label, value: Text::absent("not known"), note: "No review is recorded yet.".into() };
        };
        let with = |verdict| review.measures.iter().filter(|result| result.verdict == verdict).count();
        let (all, met) = (review.measures.len(), with(MeasureVerdict::Met));
        let open = Some(all - met - with(MeasureVerdict::Missed)).filter(|open| *open > 0);
        let note = text!["Review of ", date(review.date), open.map(|open| format!(", with {open} not judged")), "."];
        Tile { label, value: Text::figure(format!("{met} of {all}")), note }
    }

    /// What the case itself says is spent or funded.
    fn funded_outside(&self) -> Vec<Block> {
        let ladder = self.latest().appraisal().map_or(&[][..], |all| &all.preferred.ladder);
        let stages = ladder.iter().filter(|rung| rung.funded && !self.is_released(rung));
        let currency = self.run.case.currency();
        let stages = stages.map(|rung| format!("{} ({})", quoted(&stage(rung)), currency.short(rung.amount)).into());
        let stages = Text::join(stages, ", ");
        let stages = (!stages.0.is_empty())
            .then(|| text!["Funded by the case's own account, with no decision on record: ", stages, "."]);
        let sunk = self.latest().findings_of(|finding| finding.kind == FindingKind::Sunk);
        sunk.into_iter().chain(stages).map(Block::paragraph).collect()
    }

    fn what_is_corrected(&self) -> Section {
        let title = if self.on_evidence().is_some() { BRIDGE } else { "The check against the evidence" };
        let section = Section::new(title, 1).found_in("decision").entries([Block::List(self.applied_corrections())]);
        let open = self.scenarios().into_iter().chain([Block::List(self.disputed_corrections())]);
        section.entries(open).whole(self.proposed_by_models())
    }

    fn what_has_to_be_true(&self) -> Section {
        let actuals = self.account.history.actuals(|_| true).into_iter();
        let measured = actuals.map(|(_, result)| (result.assumption.as_str(), result.actual)).collect();
        let conditions = self.latest().conditions(self.caveat(), self.audit(), &measured);
        let remarks = conditions.remarks.into_iter().chain(self.track_record().map(Block::paragraph));
        let section = Section::new(format!("What has to be true{}", self.on_what_basis()), 1);
        section.entries(conditions.doubts).whole(conditions.lead).entries(conditions.table).entries(remarks)
    }

    /// Only a copy whose advice is open has it, and only after an audit, whose memo is checked against its result.
    fn advice_section(&self, advice: Advice) -> Section {
        let section = Section::new("The models' advice", 0).prose().found_in("decision");
        let Some(shown) = self.audit().and(self.recommendation()).filter(|_| advice == Advice::Open) else {
            return section;
        };
        let memo = shown.narrative.iter().flat_map(|memo| self.paragraphs(&self.seat_citations, memo));
        section.whole([Self::verdict(shown)]).entries(memo).entries([Block::List(self.terms(shown))])
    }
}
