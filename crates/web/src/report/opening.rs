//! What a reader meets first: the money and the value, and anything that limits how far to trust the paper.

use super::references::References;
use super::{Advice, Report};
use crate::analysis::Analysis;
use crate::document::{Block, Span, Text, Tile, Tone, text};
use crate::wording::{clip, date, lower, name};
use kriterion_core::money::count;
use kriterion_core::vocabulary::Action;
use kriterion_engine::store::Status;

const RELEASED: &str = "Released";
const ON_THE_EVIDENCE: &str = "NPV on the evidence";

impl Report<'_> {
    /// The honesty labels. None is ever cut from the first page.
    pub(super) fn labels(&self, advice: Advice) -> Vec<Block> {
        let manifest = &self.run.manifest;
        let omitted = (advice == Advice::Omitted && self.has_committee()).then(|| {
            let text = match self.is_sealed() {
                true => "This copy leaves out the recommendation and the seats' positions. They are sealed until people have given their own views.",
                false => "This copy leaves out the recommendation and the seats' positions.",
            };
            Block::notice(Tone::Neutral, ("advice", "omitted"), text)
        });
        let alone =
            "An appraisal alone: no model took part, so there is no recommendation. People decide on the figures.";
        let replayed = "A recording: the seats' replies were replayed from a tape.";
        let test = manifest.perturbation.map(|perturbation| {
            let text = format!(
                "This run is a test: the seats saw the case with its presentation changed ({}).",
                lower(perturbation)
            );
            Block::notice(Tone::Caution, ("perturbation", perturbation), text)
        });
        let labels = [
            Some(self.analysis.realism()),
            omitted,
            (!self.has_committee()).then(|| Block::notice(Tone::Neutral, ("committee", "none"), alone)),
            self.no_verdict(),
            manifest.replayed.then(|| Block::notice(Tone::Neutral, ("replayed", true), replayed)),
            test,
            self.revisit_notice(),
            self.unused_late_evidence(),
        ];
        labels.into_iter().flatten().collect()
    }

    fn no_verdict(&self) -> Option<Block> {
        let status = self.run.manifest.status;
        let why = match status {
            Status::Complete if self.recommendation().is_some() || !self.has_committee() => return None,
            Status::Complete => "The run gave no recommendation.",
            Status::Running => "The run has not finished.",
            Status::Failed => "The run failed before it reached a recommendation.",
        };
        let text = text![Text::strong("No verdict."), " ", why, " This says nothing for or against the proposal."];
        Some(Block::notice(Tone::Bad, ("no-verdict", status), text))
    }

    fn unused_late_evidence(&self) -> Option<Block> {
        let late = &self.run.case.injection.evidence;
        let items = Span::Link { text: count(late.len() as f64, "item"), href: "#minds".into() };
        let text = text![
            "The case has late evidence (",
            items,
            ") that this run did not use. No figure or advice takes account of it."
        ];
        (self.run.revised_case.is_none() && !late.is_empty())
            .then(|| Block::notice(Tone::Caution, ("late-evidence", "unused"), text))
    }

    /// The account and the figures, for a person who has yet to give a view.
    pub fn figures_without_advice(&self) -> Vec<Block> {
        let (mut blocks, references) = (self.figures(Advice::Omitted, self.account_in_parts()), References::of(self));
        blocks.splice(0..0, self.fallen_referral());
        blocks.iter_mut().for_each(|block| block.revise_spans(&|span| references.point_at_the_paper(span)));
        blocks
    }

    /// What the first page says of the money and the value, with nothing cut.
    pub(super) fn figures(&self, advice: Advice, account: Vec<Block>) -> Vec<Block> {
        [
            [self.upheld_blockers(), self.upheld_duties()].concat(),
            vec![Block::Tiles(self.tiles(advice))],
            self.before_decision().into_iter().chain(self.unproven()).collect(),
            account,
            self.corrections(),
        ]
        .concat()
    }

    pub(super) fn tiles(&self, advice: Advice) -> Vec<Tile> {
        let (latest, brief) = (self.latest(), &self.run.latest_case().brief);
        let money = |amount| Text::figure(self.run.case.currency().short(amount));
        let outlay = latest.appraisal().and_then(|appraisal| {
            let option = &appraisal.preferred;
            let outlay = option.gross_outlay.map(money).filter(|outlay| *outlay != money(brief.ask.amount))?;
            let label = if appraisal.sunk.is_some() { " Costs still to come: " } else { " Costs in all: " };
            let avoided = (option.costs_avoided != 0.0).then(|| text![", in place of ", money(option.costs_avoided)]);
            Some(text![label, outlay, avoided, "."])
        });
        let note = text!["Over ", clip(&brief.ask.duration, 40), ".", outlay];
        let mut tiles = vec![Tile { label: "Asked for", value: money(brief.ask.amount), note }, self.released_tile()];
        let Some(appraisal) = latest.appraisal() else {
            let note = "The case has no economics.".into();
            tiles.push(Tile { label: "Net present value", value: Text::not_recorded(), note });
            return tiles;
        };
        tiles.extend(self.analysis.submitted_tile(self.on_evidence().is_none()));
        let (value, note) = match self.audit() {
            Some(_) if self.on_evidence().is_some() => (
                money(appraisal.preferred.npv.mid),
                text!["With the corrections below.", latest.avoided_loss(appraisal)],
            ),
            Some(_) => (money(appraisal.preferred.npv.mid), "The same: no correction was applied.".into()),
            None if self.is_audit_sealed() => (Text::absent("sealed"), "It may differ.".into()),
            None => (Text::absent("not checked"), "The case has not been audited against its evidence.".into()),
        };
        tiles.push(Tile { label: ON_THE_EVIDENCE, value, note });
        tiles.extend(self.is_next_stage_open(advice).then(|| latest.risk_tile(appraisal)));
        tiles
    }

    fn released_tile(&self) -> Tile {
        let account = &self.account;
        let value = crate::account::sum(&account.currency, account.released, account.amount_not_set);
        let note = match (account.is_funded(), account.awaiting.is_empty()) {
            (true, true) => "By all decisions that stand.",
            (true, false) => "Without what awaits a countersignature.",
            (false, true) => "No decision on record releases any.",
            (false, false) => "None, until it is countersigned.",
        };
        let note = crate::account::marked_as_funded(account).map_or(note.into(), |marked| format!("{marked}."));
        Tile { label: RELEASED, value, note: note.into() }
    }

    /// The money at risk is for the next stage alone. It would contradict a decision, even one that was only
    /// referred, or advice to release all or nothing.
    fn is_next_stage_open(&self, advice: Advice) -> bool {
        let shown = self.audit().and(self.recommendation()).filter(|_| advice == Advice::Open);
        let is_all_or_nothing = shown.is_some_and(|it| it.action == Action::Scale || !it.action.funds(it.amount));
        let is_current = !self.account.is_funded() || self.run.case.brief.ask.released >= Some(self.account.released);
        let is_referred = !self.account.awaiting.is_empty() || self.fallen_referral().is_some();
        self.life.decision.is_none() && !is_referred && is_current && !is_all_or_nothing
    }

    /// Says what the tiles leave out.
    pub(super) fn before_decision(&self) -> Option<Block> {
        let sealed =
            "These figures are as submitted. What the seats found in the evidence is sealed, and may change them.";
        let before = "These NPVs are as appraised on this paper. They take no account of what came after it.";
        if self.is_audit_sealed() {
            return Some(Block::notice(Tone::Caution, ("corrections", "sealed"), sealed));
        }
        let has_moved = self.account.run != self.run.folder.id() || !self.account.history.reviews.is_empty();
        (self.account.is_funded() && has_moved)
            .then(|| Block::notice(Tone::Neutral, ("figures", "before-decision"), before))
    }

    /// The account's notices and tiles, without its heading or the sum released, which the paper has given.
    pub(super) fn account_in_parts(&self) -> Vec<Block> {
        let open = |block| if let Block::Part(part) = block { part.blocks } else { vec![block] };
        let mut blocks: Vec<Block> = self.account_alone().into_iter().flat_map(open).collect();
        for block in &mut blocks {
            if let Block::Tiles(tiles) = block {
                tiles.retain(|tile| tile.label != RELEASED);
            }
        }
        blocks
    }

    /// The request with nothing clipped.
    pub(super) fn request(&self) -> Block {
        let (case, brief) = (self.run.latest_case(), &self.run.case.brief);
        let objectives = Text::join(brief.strategic_objectives.iter().map(Text::from), "; ");
        let facts = Block::facts([
            ("Case", Some(text![&brief.title])),
            ("Question", Some(text![&brief.decision_requested])),
            (
                "Asked for",
                Some(text![Text::figure(case.currency().full(brief.ask.amount)), ", over ", &brief.ask.duration]),
            ),
            ("What it is for", (!objectives.0.is_empty()).then_some(objectives)),
            ("Decision owner", Some(name(&brief.decision_owner).into())),
            ("Sponsor", brief.sponsor.as_deref().map(|sponsor| name(sponsor).into())),
            ("Decide by", brief.deadline.as_ref().map(|deadline| date(deadline).into())),
        ]);
        Block::part("The request", vec![facts])
    }

    /// The figures that the paper goes by: on the evidence, if corrections were applied and may be shown.
    pub(super) fn latest(&self) -> &Analysis<'_> {
        self.on_evidence().unwrap_or(&self.analysis)
    }

    /// Ends the title of a section whose figures are corrected.
    pub(super) fn on_what_basis(&self) -> &'static str {
        if self.on_evidence().is_some() { ", on the evidence" } else { "" }
    }
}
