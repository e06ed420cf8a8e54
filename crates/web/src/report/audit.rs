//! What the seats found in the evidence, for the first page: the bridge from the NPV as submitted to the NPV on the
//! evidence, blockers and duties, and what only some seats hold. None of it says how any seat voted on the action.

use super::{Advice, Report};
use crate::analysis::{Analysis, anchor, without_risk};
use crate::document::{Block, Item, Table, Text, Tone, text};
use crate::wording::{capital, name, word};
use kriterion_core::corrections::{Audit, Constraint, Priced, Quote, Reviewed, Status};
use kriterion_core::vocabulary::{Action, Attestation};
use kriterion_engine::qualification;
use kriterion_engine::store::ModelUse;

pub(super) const BRIDGE: &str = "What the evidence corrects";
pub(super) const DISPUTED: &str = "Raised, but not in these figures";
const PROPOSED_BY_MODELS: &str = "Models proposed each correction, blocker or duty. Code checked each quote and figure against \
                                  the evidence, and did the sums. The case itself is unchanged until a person adopts a \
                                  correction.";

impl Report<'_> {
    /// `None` unless the run finished an audit, and its findings may be shown.
    pub(super) fn audit(&self) -> Option<&Audit> {
        self.run.deliberation.audit.as_ref().filter(|_| self.recommendation().is_some() && !self.is_sealed())
    }

    /// The case and its figures with the upheld corrections applied, if there are any and they may be shown.
    pub(super) fn on_evidence(&self) -> Option<Analysis<'_>> {
        let (case, appraisal) = self.corrected_case.as_ref().zip(self.run.deliberation.corrected.as_ref())?;
        let mut analysis = Analysis::new(case, Some(appraisal));
        analysis.citations = self.analysis.citations.clone();
        self.audit().map(|_| analysis)
    }

    /// The account and the figures, as the first page has them.
    pub fn figures_without_advice(&self) -> Vec<Block> {
        self.account_and(self.figures(Advice::Omitted))
    }

    /// All that stands between the question and what has to be true.
    pub(super) fn figures(&self, advice: Advice) -> Vec<Block> {
        let headline = match self.on_evidence().zip(self.run.latest_appraisal()) {
            Some((corrected, submitted)) => corrected.headline_beside(submitted),
            None if self.audit().is_some() => self.analysis.headline_with_payback(),
            None => self.analysis.headline(),
        };
        // That tile is for the next stage alone, so it would contradict open advice to release all or nothing.
        let shown = self.audit().and(self.recommendation()).filter(|_| advice == Advice::Open);
        let is_all_or_nothing =
            shown.is_some_and(|each| each.action == Action::Scale || !each.action.funds(each.amount));
        let headline = if is_all_or_nothing { without_risk(headline) } else { headline };
        [self.constraints(), headline, self.unproven(), self.corrections()].concat()
    }

    /// A weak model's corrections pass every check on their figures, and can still be nonsense.
    fn unproven(&self) -> Vec<Block> {
        let models = self.run.manifest.models.iter().filter(|_| self.audit().is_some_and(Audit::is_open));
        let notice = |model: &ModelUse| {
            let result = model.qualification.as_ref();
            let text = format!("{} Check each point against its quote.", qualification::sentence(&model.spec, result));
            let tone = if result.is_some() { Tone::Bad } else { Tone::Caution };
            Block::notice(tone, ("auditor", qualification::state(result)), text)
        };
        models.filter(|model| model.qualification.as_ref().is_none_or(|result| !result.qualified)).map(notice).collect()
    }

    /// After an audit, how the NPV is made comes first.
    pub(super) fn must_be_true(&self) -> Vec<Block> {
        let corrected = self.on_evidence();
        let (analysis, basis) = corrected.as_ref().map_or((&self.analysis, ""), |each| (each, ", on the evidence"));
        let makeup = self.audit().and_then(|_| analysis.makeup(&format!("How the NPV is made{basis}")));
        let must_be_true =
            analysis.must_be_true_with(&format!("What has to be true{basis}"), self.caveat(), self.audit());
        makeup.into_iter().chain(must_be_true).collect()
    }

    /// Nobody has given a range for a corrected value, so none may pass for the evidence's own.
    fn stretched(&self) -> Option<&'static str> {
        let corrects_an_assumption = self.audit()?.applied().any(|each| each.proposal.value.is_some());
        corrects_an_assumption.then_some("A corrected assumption's range still reaches the sponsor's figure.")
    }

    /// Heads any later view of figures that corrections have changed.
    pub(super) fn basis(&self) -> Option<Block> {
        let text = "These figures are on the evidence: the corrections on the first page are applied.";
        let text = text![text, self.stretched().map(|note| format!(" {note}"))];
        self.on_evidence().map(|_| Block::notice(Tone::Neutral, ("basis", "on-the-evidence"), text))
    }

    /// Heads the evidence map, whose count of unknowns would otherwise reassure.
    pub(super) fn open_points(&self) -> Option<Block> {
        let text =
            "This is the case as submitted, under its own labels. The first page has what the seats found in it.";
        self.audit()
            .filter(|audit| audit.is_open())
            .map(|_| Block::notice(Tone::Caution, ("basis", "as-submitted"), text))
    }

    /// What qualifies any reassuring sentence about the figures.
    fn caveat(&self) -> Option<&'static str> {
        let Some(audit) = self.audit() else {
            let is_withheld = self.run.deliberation.audit.is_some();
            return is_withheld.then_some("That takes the case as submitted, before any check against its evidence.");
        };
        let is_left_out = |each: &Reviewed<Priced>| {
            each.status != Status::Rejected && !audit.applied().any(|applied| applied.id == each.id)
        };
        let is_open = audit.corrections.iter().any(is_left_out)
            || audit.constraints().any(|each| each.status != Status::Rejected);
        is_open.then_some("That is on these figures alone, and takes no account of the points raised above.")
    }

    /// Blockers and duties that a majority upheld. They come before any figure, since no figure outweighs them.
    fn constraints(&self) -> Vec<Block> {
        let Some(audit) = self.audit() else { return Vec::new() };
        let notices = |list: &[Reviewed<Constraint>], kind: &'static str, heading: &str, tone| {
            let upheld = list.iter().filter(|each| each.status == Status::Upheld);
            let notice = |each: &Reviewed<Constraint>| {
                let said = text![Text::strong(heading), " ", self.constraint(each)];
                Block::notice(tone, (kind, &each.id), said)
            };
            upheld.map(notice).collect::<Vec<Block>>()
        };
        [
            notices(&audit.blockers, "blocker", "Money must wait.", Tone::Bad),
            notices(&audit.duties, "duty", "Doing nothing is not open to us.", Tone::Caution),
        ]
        .concat()
    }

    /// The bridge, the scenarios, and what is still disputed.
    fn corrections(&self) -> Vec<Block> {
        let Some(audit) = self.audit() else {
            let sealed = "These figures are as submitted. Whatever the seats found in the evidence is sealed with their \
                          advice, and may change them.";
            let notice = Block::notice(Tone::Caution, ("corrections", "sealed"), sealed);
            return (self.is_sealed() && self.run.deliberation.audit.is_some()).then_some(notice).into_iter().collect();
        };
        let mut blocks: Vec<Block> = self.bridge(audit).into_iter().collect();
        blocks.extend(audit.scenarios.iter().filter_map(|scenario| {
            let correction = audit.correction(&scenario.correction)?;
            let said = text![
                Text::strong(format!("The NPV is {} if this happens:", self.short(scenario.npv))),
                format!(" {} ", sentence(&scenario.event)),
                self.correction(correction),
            ];
            Some(Block::notice(Tone::Neutral, ("scenario", &correction.id), said))
        }));
        blocks.extend(Block::listed(DISPUTED, self.disputed(audit)));
        blocks.push(Block::note(if audit.is_open() { PROPOSED_BY_MODELS.into() } else { self.nothing_upheld(audit) }));
        blocks
    }

    fn bridge(&self, audit: &Audit) -> Option<Block> {
        let (submitted, corrected) = audit.npv_submitted.zip(audit.npv_on_evidence)?;
        let total = |label: &str, npv: f64| vec![label.into(), Text::default(), Text::figure(self.full(npv))];
        let steps = audit.bridge.iter().zip(audit.applied()).map(|(step, correction)| {
            vec![self.correction(correction), Text::figure(self.signed(step.change)), Text::figure(self.full(step.npv))]
        });
        let rows = [total("As submitted", submitted)].into_iter().chain(steps);
        let table =
            Table::new("From the NPV as submitted to the NPV on the evidence", &["Step", ">Change", ">NPV"], rows);
        let table = Table { totals: vec![total("On the evidence", corrected)], ..table };
        Some(Block::part(BRIDGE, vec![Block::Table(table)]))
    }

    fn disputed(&self, audit: &Audit) -> Vec<Text> {
        let mut disputed = Vec::new();
        for each in audit.corrections.iter().filter(|each| matches!(each.status, Status::Minority | Status::SetAside)) {
            let standing = match each.status {
                Status::SetAside => "A rival to a correction that was applied".into(),
                _ => capital(&held_by(audit, each)),
            };
            let event = each
                .proposal
                .correction
                .event
                .as_ref()
                .map(|event| format!(" It depends on this: {}", sentence(event)));
            let alone = format!(" {standing}. Alone, it would make the NPV {}.", self.short(each.proposal.npv));
            disputed.push(text![
                self.change(&each.proposal),
                alone,
                event,
                self.quotes(&each.proposal.correction.quotes)
            ]);
        }
        for (list, kind) in [(&audit.blockers, "A blocker"), (&audit.duties, "A duty")] {
            let minority = list.iter().filter(|each| each.status == Status::Minority);
            disputed.extend(
                minority.map(|each| text![format!("{kind}, {}: ", held_by(audit, each)), self.constraint(each)]),
            );
        }
        disputed
    }

    fn nothing_upheld(&self, audit: &Audit) -> String {
        let refused = match audit.refused.len() {
            0 => String::new(),
            count => format!(" Code refused {count} of their proposals, for want of a checkable quote or figure."),
        };
        format!(
            "Models checked the case against its evidence, and upheld no correction. They can miss a flaw.{refused}"
        )
    }

    /// Every proposal with its fate, and those that failed their check. It names seats, so it is sealed.
    pub(super) fn proposals(&self) -> Vec<Block> {
        let Some(audit) = self.audit() else { return Vec::new() };
        let corrections = audit.corrections.iter().map(|each| self.proposal(each, self.correction(each)));
        let items: Vec<Item> =
            corrections.chain(audit.constraints().map(|each| self.proposal(each, self.constraint(each)))).collect();
        let refused = audit.refused.iter().map(|each| {
            let proposal = format!("{} proposed a {}: {}", name(&each.member), each.kind, each.proposal);
            text![proposal, Text::aside(capital(&each.why))]
        });
        let readings = audit.readings.iter().map(|part| {
            let (read, carried) =
                (self.analysis.citations.list(&part.items), self.analysis.citations.list(&part.carried));
            text![
                format!("{} read ", name(&part.member)),
                read,
                ". It carried forward ",
                carried.or("nothing".into()),
                "."
            ]
        });
        let items =
            (!items.is_empty()).then(|| Block::part("Corrections, blockers and duties", vec![Block::Items(items)]));
        let parts =
            [items, Block::listed("Refused by code", refused), Block::listed("The ledger was read in parts", readings)];
        parts.into_iter().flatten().collect()
    }

    fn proposal<T>(&self, each: &Reviewed<T>, text: Text) -> Item {
        let names = |seats: &[String]| Text::join(seats.iter().map(|seat| name(seat).into()), ", ");
        let standing = text![
            Text::badge(word(each.status), Tone::Neutral),
            " Proposed by ",
            names(&each.proposed_by),
            ". Upheld by ",
            names(&each.upheld_by).or("no seat".into()),
            ".",
        ];
        let against = each.objections.iter().map(|said| ("objected", said));
        let against = against.chain(each.rejections.iter().map(|said| ("rejected it", said))).map(|(verb, said)| {
            let who = format!("{} {verb}: ", name(&said.member));
            text![who, self.sealed_citations.passage(&said.text, &said.evidence_refs)]
        });
        Item {
            id: each.id.clone(),
            anchor: Some(anchor(&each.id)),
            marks: vec![("proposal", each.status.to_string())],
            text,
            details: [standing].into_iter().chain(against).collect(),
        }
    }

    fn correction(&self, each: &Reviewed<Priced>) -> Text {
        let correction = &each.proposal.correction;
        let reason = self.analysis.citations.prose(&sentence(&correction.reason));
        text![self.change(&each.proposal), " ", reason, self.quotes(&correction.quotes)]
    }

    fn change(&self, priced: &Priced) -> Text {
        let (label, after) = (capital(&priced.label.replace('_', " ")), &priced.after);
        let others = priced
            .other_options
            .iter()
            .map(|(id, npv)| format!(" Alone, it takes “{}” to {}.", name(id), self.short(*npv)));
        let change = match &priced.before {
            Some(before) => format!("{label}: {after}, not {before}."),
            None => format!("{label}: {after}, which the case leaves out."),
        };
        text![Text::strong(change), others.collect::<String>()]
    }

    fn constraint(&self, each: &Reviewed<Constraint>) -> Text {
        let said = self.analysis.citations.prose(&sentence(&each.proposal.text));
        text![said, self.quotes(std::slice::from_ref(&each.proposal.quote))]
    }

    /// The deciding quote with its source, and the other items that are cited.
    fn quotes(&self, quotes: &[Quote]) -> Text {
        let Some((quote, others)) = quotes.split_first() else { return Text::default() };
        let item = self.run.latest_case().item(&quote.item);
        let is_simulated = item.is_some_and(|item| item.attestation == Attestation::SimulatedThirdParty);
        let source = item.map_or(String::new(), |item| format!("{}, ", item.source));
        let simulated = if is_simulated { ", simulated" } else { "" };
        let others = (!others.is_empty())
            .then(|| text![" See also ", self.analysis.citations.list(others.iter().map(|each| &each.item)), "."]);
        text![others, Text::aside(format!("“{}” ({source}{}{simulated})", quote.text, quote.item))]
    }

    fn short(&self, amount: f64) -> String {
        self.run.case.currency().short(amount)
    }

    /// For the bridge, whose steps would not add up if they were rounded further.
    fn full(&self, amount: f64) -> String {
        self.run.case.currency().full(amount)
    }

    fn signed(&self, amount: f64) -> String {
        format!("{}{}", if amount > 0.0 { "+" } else { "" }, self.full(amount))
    }
}

fn held_by<T>(audit: &Audit, each: &Reviewed<T>) -> String {
    format!("held by {} of {} seats", each.upheld_by.len(), audit.seats)
}

fn sentence(text: &str) -> String {
    let text = capital(text.trim());
    if text.is_empty() || text.ends_with(['.', '?', '!']) { text } else { text + "." }
}
