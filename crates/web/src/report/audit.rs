//! What the seats found in the evidence, for the first page: the bridge from the NPV as submitted to the NPV on the
//! evidence, blockers and duties, and what only some seats hold. None of it says how any seat voted on the action.

use super::Report;
use crate::analysis::{Analysis, anchor};
use crate::document::{Block, Item, Table, Text, Tone, text};
use crate::wording::{capital, clip, name, word};
use kriterion_core::corrections::{Audit, BridgeStep, Constraint, Priced, Quote, Reviewed, Status};
use kriterion_core::vocabulary::Attestation;
use kriterion_engine::qualification;
use kriterion_engine::store::ModelUse;
use std::cmp::Reverse;

pub(super) const BRIDGE: &str = "What the evidence corrects";
const DISPUTED: &str = "Raised, but not in these figures";
const PROPOSED_BY_MODELS: &str =
    "Models proposed these points. Code checked each quote and did the sums. Only a person can change the case.";

impl Report<'_> {
    /// `None` unless the run finished an audit, and its findings may be shown.
    pub(super) fn audit(&self) -> Option<&Audit> {
        self.run.deliberation.audit.as_ref().filter(|_| self.recommendation().is_some() && !self.is_sealed())
    }

    /// True while what an audit found is withheld with its advice.
    pub(super) fn is_audit_sealed(&self) -> bool {
        self.is_sealed() && self.run.deliberation.audit.is_some()
    }

    /// The case and its figures with the upheld corrections applied, if there are any and they may be shown.
    pub(super) fn on_evidence(&self) -> Option<&Analysis<'_>> {
        self.audit().and(self.corrected.as_ref())
    }

    /// A weak model's corrections pass every check on their figures, and can still be nonsense.
    pub(super) fn unproven(&self) -> Vec<Block> {
        let models = self.run.manifest.models.iter().filter(|_| self.audit().is_some_and(Audit::is_open));
        let notice = |model: &ModelUse| {
            let result = model.qualification.as_ref();
            let text = format!(
                "{} Check each point against its quote.",
                qualification::sentence(&clip(&model.spec, 60), result)
            );
            let tone = if result.is_some() { Tone::Bad } else { Tone::Caution };
            Block::notice(tone, ("auditor", qualification::state(result)), text)
        };
        let mut models: Vec<_> = models.filter(|it| it.qualification.as_ref().is_none_or(|it| !it.qualified)).collect();
        // One that failed is worse news than one that was never tried.
        models.sort_by_key(|model| model.qualification.is_none());
        models.into_iter().map(notice).collect()
    }

    /// Nobody has given a range for a corrected value, so none may pass for the evidence's own.
    pub(super) fn stretched(&self) -> Option<&'static str> {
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
    pub(super) fn caveat(&self) -> Option<&'static str> {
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

    pub(super) fn upheld_blockers(&self) -> Vec<Block> {
        self.upheld(self.audit().map(|audit| &audit.blockers), "blocker", "Money must wait.", Tone::Bad)
    }

    pub(super) fn upheld_duties(&self) -> Vec<Block> {
        self.upheld(self.audit().map(|audit| &audit.duties), "duty", "Doing nothing is not open to us.", Tone::Caution)
    }

    /// Those that most seats hold come first.
    fn upheld(
        &self,
        list: Option<&Vec<Reviewed<Constraint>>>,
        kind: &'static str,
        heading: &str,
        tone: Tone,
    ) -> Vec<Block> {
        let mut upheld: Vec<_> = list.into_iter().flatten().filter(|each| each.status == Status::Upheld).collect();
        upheld.sort_by_key(|each| Reverse(each.upheld_by.len()));
        let said = |each| text![Text::strong(heading), " ", self.constraint(each)];
        upheld.into_iter().map(|each| Block::notice(tone, (kind, &each.id), said(each))).collect()
    }

    /// The bridge, the scenarios, and what is still disputed.
    pub(super) fn corrections(&self) -> Vec<Block> {
        let disputed = [self.disputed_corrections(), self.disputed_constraints()].concat();
        let bridge = self.audit().and_then(|audit| self.bridge(audit));
        bridge
            .into_iter()
            .chain(self.scenarios())
            .chain(Block::listed(DISPUTED, disputed))
            .chain(self.proposed_by_models())
            .collect()
    }

    pub(super) fn proposed_by_models(&self) -> Option<Block> {
        let audit = self.audit()?;
        Some(Block::note(if audit.is_open() { PROPOSED_BY_MODELS.into() } else { self.nothing_upheld(audit) }))
    }

    /// The steps of the bridge, with the one that costs most first.
    pub(super) fn applied_corrections(&self) -> Vec<Text> {
        let mut steps: Vec<_> = self.audit().into_iter().flat_map(|it| it.bridge.iter().zip(it.applied())).collect();
        steps.sort_by(|a, b| a.0.change.total_cmp(&b.0.change));
        let said = |(step, correction): (&BridgeStep, _)| {
            let way = if step.change < 0.0 { "off" } else { "onto" };
            text![
                Text::strong(format!("{} {way} the NPV.", self.short(step.change.abs()))),
                " ",
                self.correction(correction)
            ]
        };
        steps.into_iter().map(said).collect()
    }

    /// Upheld corrections that depend on an event, with the lowest NPV first.
    pub(super) fn scenarios(&self) -> Vec<Block> {
        let Some(audit) = self.audit() else { return Vec::new() };
        let mut scenarios: Vec<_> = audit.scenarios.iter().collect();
        scenarios.sort_by(|a, b| a.npv.total_cmp(&b.npv));
        let notices = scenarios.into_iter().filter_map(|scenario| {
            let correction = audit.correction(&scenario.correction)?;
            let said = text![
                Text::strong(format!("The NPV is {} if this happens:", self.short(scenario.npv))),
                text![" ", self.seat_citations.prose(&sentence(&scenario.event)), " "],
                self.correction(correction),
            ];
            Some(Block::notice(Tone::Neutral, ("scenario", &correction.id), said))
        });
        notices.collect()
    }

    fn bridge(&self, audit: &Audit) -> Option<Block> {
        let (submitted, corrected) = audit.npv_submitted.zip(audit.npv_on_evidence)?;
        let total = |label: &str, npv: f64| vec![label.into(), Text::default(), Text::figure(self.full(npv))];
        let steps = audit.bridge.iter().zip(audit.applied()).map(|(step, correction)| {
            vec![self.correction(correction), Text::figure(self.signed(step.change)), Text::figure(self.full(step.npv))]
        });
        let rows = [total(&capital(self.analysis.basis_name().trim_start_matches("NPV ")), submitted)]
            .into_iter()
            .chain(steps);
        let table =
            Table::new("From the NPV as submitted to the NPV on the evidence", &["Step", ">Change", ">NPV"], rows);
        let table = Table { totals: vec![total("On the evidence", corrected)], ..table };
        Some(Block::part(BRIDGE, vec![Block::Table(table)]))
    }

    /// Those with no majority, or that lost to a rival. The lowest NPV comes first.
    pub(super) fn disputed_corrections(&self) -> Vec<Text> {
        let Some(audit) = self.audit() else { return Vec::new() };
        let is_disputed = |each: &&Reviewed<Priced>| matches!(each.status, Status::Minority | Status::SetAside);
        let mut disputed: Vec<_> = audit.corrections.iter().filter(is_disputed).collect();
        disputed.sort_by(|a, b| a.proposal.npv.total_cmp(&b.proposal.npv));
        let said = |each: &Reviewed<Priced>| {
            let standing = match each.status {
                Status::SetAside => "a rival to a correction that was applied".into(),
                _ => held_by(audit, each),
            };
            let correction = &each.proposal.correction;
            text![
                format!("Not applied: {standing}. Alone, it would make the NPV {}. ", self.short(each.proposal.npv)),
                self.change(&each.proposal),
                correction
                    .event
                    .as_ref()
                    .map(|event| text![" It depends on this: ", self.seat_citations.prose(&sentence(event))]),
                self.quotes(&correction.quotes)
            ]
        };
        disputed.into_iter().map(said).collect()
    }

    /// The blockers and duties that only a minority holds.
    pub(super) fn disputed_constraints(&self) -> Vec<Text> {
        let Some(audit) = self.audit() else { return Vec::new() };
        let lists = [(&audit.blockers, "A blocker"), (&audit.duties, "A duty")];
        let all = lists.into_iter().flat_map(|(list, kind)| list.iter().map(move |each| (kind, each)));
        let minority = all.filter(|(_, each)| each.status == Status::Minority);
        minority
            .map(|(kind, each)| text![format!("{kind}, {}: ", held_by(audit, each)), self.constraint(each)])
            .collect()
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
        let reason = self.seat_citations.prose(&sentence(&correction.reason));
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
        let said = self.seat_citations.prose(&sentence(&each.proposal.text));
        text![said, self.quotes(std::slice::from_ref(&each.proposal.quote))]
    }

    /// The deciding quote with its source, and the other items that are cited.
    fn quotes(&self, quotes: &[Quote]) -> Text {
        let Some((quote, others)) = quotes.split_first() else { return Text::default() };
        let item = self.run.latest_case().item(&quote.item);
        let is_simulated = item.is_some_and(|item| item.attestation == Attestation::SimulatedThirdParty);
        let source = item.map_or(String::new(), |item| format!(", {}", item.source));
        let simulated = if is_simulated { " (simulated)" } else { "" };
        let others = (!others.is_empty())
            .then(|| text![" See also ", self.analysis.citations.list(others.iter().map(|each| &each.item)), "."]);
        text![others, Text::aside(format!("{}{simulated}{source}: “{}”", quote.item, quote.text))]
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
