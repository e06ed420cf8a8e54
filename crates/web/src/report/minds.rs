//! Late evidence, the challenges, and how each seat moved.

use super::{Report, not_recorded};
use crate::analysis::anchor;
use crate::document::{Block, Fold, Item, Sealed, Text, Tone, text};
use crate::wording::{capital, lower, name, word};
use kriterion_core::records::{BeliefUpdate, Challenge, ChallengeKind, ChangeType, Effect};
use kriterion_core::vocabulary::{Action, Level};
use kriterion_engine::store::Deliberation;

const TITLE: &str = "How the seats moved";

impl Report<'_> {
    pub(super) fn late_evidence(&self) -> Vec<Block> {
        let (run, late) = (self.run, &self.run.case.injection);
        if late.evidence.is_empty() && late.updates.is_empty() {
            let none = || Block::part("Late evidence", vec![Block::paragraph("The case has none.")]);
            return self.has_committee().then(none).into_iter().collect();
        }
        let used = run.revised_case.is_some();
        let mut blocks = vec![Block::paragraph(if !self.has_committee() {
            "This came after the case was submitted. The paper's figures take account of it."
        } else if used {
            "The case holds this back until the seats have given their first positions."
        } else {
            "This run did not use it, so it is in none of the figures and none of the advice."
        })];
        // Late evidence that was used has its home in the evidence map.
        let items = late.evidence.iter().map(|item| self.analysis.item(item));
        let items: Vec<Item> =
            items.map(|item| Item { anchor: item.anchor.clone().filter(|_| !used), ..item }).collect();
        blocks.extend((!items.is_empty()).then_some(Block::Items(items)));
        if let Some(after) = &run.revised_case {
            let assumptions = late.updates.iter().filter_map(|update| {
                let (before, after) = (run.case.assumption(&update.assumption)?, after.assumption(&update.assumption)?);
                Some(vec![capital(&after.title()).into(), self.analysis.assumed(before), self.analysis.assumed(after)])
            });
            let mut rows: Vec<Vec<Text>> = assumptions.collect();
            if let Some(both) = run.appraisal.as_ref().zip(run.latest_appraisal()).filter(|_| !rows.is_empty()) {
                let both = [both.0, both.1];
                let npvs = both.map(|appraisal| {
                    let npv = &appraisal.preferred.npv;
                    let [low, mid, high] =
                        [npv.low, npv.mid, npv.high].map(|amount| appraisal.currency().short(amount));
                    text![Text::strong(mid), Text::aside(format!("range {low} to {high}"))]
                });
                rows.push(["Net present value".into()].into_iter().chain(npvs).collect());
                let winners = both.map(|appraisal| name(&appraisal.winner).into());
                rows.push(["Highest NPV".into()].into_iter().chain(winners).collect());
            }
            blocks.push(if rows.is_empty() {
                Block::paragraph("It changed no assumption, and so no figure.")
            } else {
                Block::table("Before and after late evidence", &["What it changed", ">Before", ">After"], rows)
            });
        }
        vec![Block::part("Late evidence", blocks)]
    }

    pub(super) fn minds(&self) -> Vec<Block> {
        let (deliberation, condition) = (&self.run.deliberation, self.run.manifest.condition);
        let why = || match condition.revises() {
            true => not_recorded("The run did not get this far."),
            false => not_recorded("This run's method has no such step."),
        };
        let mut blocks = Vec::new();
        match &deliberation.belief_updates {
            None if deliberation.challenges.is_none() => {
                return vec![Block::part(TITLE, vec![why()]), Block::part("Challenges", vec![why()])];
            }
            None => blocks.push(why()),
            Some(updates) => {
                let rows = self.run.manifest.seats.iter().map(|seat| self.movement(seat, updates));
                blocks.push(Block::table(TITLE, &["Seat", "Before", "After", "What moved it", "Warning"], rows));
                blocks.push(Block::note(
                    "Rules set the cause and the warnings from what each seat cited. No model does.",
                ));
                blocks.extend(updates.iter().map(|update| self.account(update)));
            }
        }
        blocks.extend(self.recommendation().and_then(|advice| self.dissent(advice)));
        blocks.extend(self.proposals());
        if let Some(challenges) = deliberation.challenges.as_ref().filter(|challenges| !challenges.is_empty()) {
            let mut challenges: Vec<&Challenge> = challenges.iter().collect();
            challenges.sort_by_key(|challenge| challenge.kind as u8);
            let items = challenges.into_iter().map(|challenge| self.challenge(challenge)).collect();
            let note = Block::note(
                "The cases for and against are assigned, so they need not be their authors' views. No seat saw who wrote what.",
            );
            blocks.push(Block::part("Challenges", vec![note, Block::Items(items)]));
        }
        let cited: Vec<Item> = cited_points(deliberation).map(|point| self.challenge(point)).collect();
        blocks.extend(
            (!cited.is_empty()).then(|| Block::part("Other points that seats cited", vec![Block::Items(cited)])),
        );
        let cover = vec![Block::paragraph("Each seat before and after, what moved it, and what was argued.")];
        let fold = Fold { summary: "Show how they moved", open: false, blocks };
        vec![Block::Sealed(Sealed { region: "movement", title: TITLE, cover, fold })]
    }

    fn movement(&self, seat: &str, updates: &[BeliefUpdate]) -> Vec<Text> {
        let view =
            |action: Action, level: Level| text![word(action), Text::aside(format!("{} confidence", lower(level)))];
        let Some(update) = updates.iter().find(|update| update.member == seat) else {
            let first = self.run.deliberation.positions_initial.iter().find(|position| position.member == seat);
            let first =
                first.map_or_else(|| self.silent(seat), |first| view(first.recommendation, first.confidence_band));
            return vec![name(seat).into(), first, self.silent(seat), "–".into(), "–".into()];
        };
        let cause = match update.change_type {
            ChangeType::EvidenceDriven => "New evidence",
            ChangeType::ArgumentDriven => "An argument",
            ChangeType::NoChange => "It did not move",
            ChangeType::Unexplained => "Nothing new",
        };
        let moved = update.change_type != ChangeType::NoChange && !update.trigger_refs.is_empty();
        let flags = update
            .drift_flags
            .iter()
            .map(|flag| text![Text::badge(word(flag), Tone::Bad), Text::aside(flag.meaning())]);
        vec![
            name(seat).into(),
            view(update.initial_position, update.initial_confidence),
            view(update.revised_position, update.revised_confidence),
            text![cause, moved.then(|| text![" (", self.sealed_citations.list(&update.trigger_refs), ")"])],
            Text::join(flags, " ").or("None".into()),
        ]
    }

    fn account(&self, update: &BeliefUpdate) -> Block {
        let citations = &self.sealed_citations;
        let stances = update.stances.iter().map(|stance| {
            let effect = match stance.effect {
                Effect::Strengthens => " strengthens the case: ",
                Effect::Weakens => " weakens the case: ",
                Effect::Irrelevant => " makes no difference: ",
            };
            text![citations.cite(&stance.item), effect, citations.prose(&stance.text)]
        });
        let mut blocks = vec![Block::paragraph(citations.passage(&update.stated_reason, &update.trigger_refs))];
        blocks.extend((!update.stances.is_empty()).then(|| Block::List(stances.collect())));
        Block::part(format!("{}, in its own words", name(&update.member)), blocks)
    }

    fn challenge(&self, challenge: &Challenge) -> Item {
        let kind = match challenge.kind {
            ChallengeKind::CaseFor => "The case for.",
            ChallengeKind::CaseAgainst => "The case against.",
            ChallengeKind::Premortem => "How it could fail.",
            ChallengeKind::Contradiction => "Contradiction.",
            ChallengeKind::Gap => "Gap.",
            ChallengeKind::Reason => "A first reason.",
            ChallengeKind::BlockingUnknown => "A blocking unknown.",
        };
        let citations = &self.sealed_citations;
        let details = [
            challenge.author.as_deref().map_or("Found by rule".into(), name).into(),
            text![(!challenge.refs.is_empty()).then(|| text!["cites ", citations.list(&challenge.refs)])],
        ];
        let sign = challenge.warning_sign.as_ref().map(|sign| text!["Early warning: ", citations.prose(sign)]);
        Item {
            id: challenge.id.clone(),
            anchor: Some(anchor(&challenge.id)),
            marks: vec![("challenge", challenge.kind.to_string())],
            text: text![Text::strong(kind), " ", citations.prose(&challenge.content)],
            details: sign.into_iter().chain([Text::join(details, " · ")]).collect(),
        }
    }
}

/// The pooled points that a seat gave as a trigger. The rest only repeat the seats' first reasons.
pub(super) fn cited_points(deliberation: &Deliberation) -> impl Iterator<Item = &Challenge> {
    let triggers = || deliberation.belief_updates.iter().flatten().flat_map(|update| &update.trigger_refs);
    deliberation.pooled.iter().flatten().filter(move |point| triggers().any(|id| *id == point.id))
}
