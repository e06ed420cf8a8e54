//! What a person decided, and each act that led there.

use super::Report;
use super::advice::{action, amount};
use crate::authority;
use crate::document::{Block, Fold, Sealed, Text, Tone, text};
use crate::wording::{date, lower, name, time, word};
use kriterion_core::money::Currency;
use kriterion_core::vocabulary::Disposition;
use kriterion_engine::life::{Act, Course, Dated, Decision, Filed};

impl Report<'_> {
    pub(super) fn decision(&self) -> Block {
        let state = self.state();
        let referral = self.awaiting().map(|awaiting| authority::referral(awaiting, false));
        let Some(decision) = &self.life.decision else {
            if let Some(referral) = referral {
                let text = text![Text::strong("Awaiting countersignature"), Text::aside("It releases nothing yet")];
                let blocks = vec![Block::notice(Tone::Caution, ("decision", state), text), referral];
                return Block::region("decision", "The human decision", blocks);
            }
            let owner = name(&self.run.case.brief.decision_owner);
            let text = text![Text::strong("Undecided"), Text::aside("No decision is recorded on this paper")];
            let who = format!("Only a person can decide. This decision rests with: {owner}.");
            let blocks = vec![Block::notice(Tone::Neutral, ("decision", state), text), Block::paragraph(who)];
            return Block::region(
                "decision",
                "The human decision",
                blocks.into_iter().chain(self.fallen_referral()).collect(),
            );
        };
        let corrected = self.life.events.iter().rev().find_map(|event| match event.act.in_effect() {
            Act::Correction(correction) => Some(text![&correction.reason]),
            _ => None,
        });
        let gate = decision.gate.as_ref();
        let money = |amount: f64| (amount != 0.0).then(|| Text::figure(Currency(&decision.currency).full(amount)));
        let mut blocks = vec![
            Block::notice(Tone::Neutral, ("decision", state), action(decision.action)),
            Block::facts([
                ("Amount", Some(amount(&decision.currency, decision.amount, decision.funds()))),
                ("Option", decision.option.as_deref().map(|option| name(option).into())),
                ("Stage", decision.stage.as_deref().map(|id| self.stage(decision.option.as_deref(), id).into())),
                ("Time to the gate", gate.and_then(|gate| gate.duration.as_ref()).map(Text::from)),
                ("Also owed at the gate", gate.and_then(|gate| money(gate.commitment))),
                ("Cost of leaving there", gate.and_then(|gate| money(gate.exit_cost))),
                ("Decided by", Some(format!("{}, on {}", name(&decision.owner), time(decision.time)).into())),
                ("Signature", Some(authority::signing(decision))),
                ("Reasons", Some(self.analysis.citations.prose(&decision.rationale))),
                ("Corrected because", corrected),
                ("Next review", self.account.review_due.map(|due| date(due).into())),
            ]),
        ];
        blocks.extend(Self::exception(decision));
        let needed = gate.into_iter().flat_map(|gate| &gate.evidence).map(|each| self.analysis.citations.prose(each));
        blocks.extend(Block::listed("To be known before more money is released", needed));
        let release = self.account.history.release_of(&self.run.folder.id());
        if release.is_some_and(|release| release.contract.is_none()) && self.account.history.course() != Course::Stop {
            let text = "Funding needs an outcome contract, and none is recorded.";
            blocks.push(Block::notice(Tone::Caution, ("contract", "missing"), text));
        }
        blocks.extend(Block::listed("Decided since", self.decided_since(decision)));
        blocks.extend(referral.or_else(|| self.fallen_referral()));
        Block::region("decision", "The human decision", blocks)
    }

    /// Why money was released out of the ordinary, if it was.
    pub(super) fn exception(decision: &Decision) -> Option<Block> {
        let (deed, reason) = decision.exception_in_words()?;
        let text = text![Text::strong(format!("This {deed}.")), " The reason given: ", reason];
        Some(Block::notice(Tone::Caution, ("release", "exceptional"), text))
    }

    /// Each later stop, hold or restart, oldest first.
    pub(super) fn decided_since(&self, decision: &Dated<Decision>) -> Vec<Text> {
        let changes = self.account.history.acts.iter().filter(|act| matches!(act.record, Act::CourseChange(_)));
        let later = changes.filter(|act| act.time >= decision.time);
        later.map(|act| text![act_in_words(act), Text::aside(time(act.time))]).collect()
    }

    pub(super) fn history(&self) -> Vec<Block> {
        let (own, acts) = (self.run.folder.id(), &self.account.history.acts);
        let rows = acts.iter().map(|act| {
            let elsewhere = (act.run != own).then(|| Text::aside("On another paper"));
            vec![text![word(act.name()), elsewhere], time(act.time).into(), act_in_words(act)]
        });
        let body = if acts.is_empty() {
            Block::paragraph("No one has yet recorded a view, a decision or a contract on this case.")
        } else {
            Block::table("What people have recorded", &["Act", "When", "What"], rows)
        };
        [Block::part("What people have recorded", vec![body])].into_iter().chain(self.against_advice()).collect()
    }

    /// That the advice was accepted says what it was, so this is sealed too.
    fn against_advice(&self) -> Option<Block> {
        let decision = self.life.decision.as_ref()?;
        let disposition = match decision.disposition? {
            Disposition::Accept => "The decision accepts the recommendation.",
            Disposition::Modify => "The decision modifies the recommendation.",
            Disposition::Reject => "The decision rejects the recommendation.",
        };
        let influence = self.life.influence.map(|influence| text![" ", influence.meaning()]);
        let mut blocks = vec![Block::paragraph(text![disposition, influence])];
        blocks.extend(Block::listed("What was set aside", decision.overrides.iter().map(Text::from)));
        let fold = Fold { summary: "Show the comparison", open: false, blocks };
        let title = "How the decision stands to the advice";
        Some(Block::Sealed(Sealed { region: "disposition", title, cover: Vec::new(), fold }))
    }
}

/// What a person recorded, in a sentence or two.
pub fn act_in_words(act: &Filed<Act>) -> Text {
    let decided = |decision: &Decision| {
        let funded = decision.funds().then(|| text![", ", amount(&decision.currency, decision.amount, true)]);
        let what = format!("{}: {}", name(&decision.owner), lower(decision.action));
        let why = decision
            .exception_in_words()
            .map(|(deed, reason)| Text::aside(format!("{}, because: {reason}", crate::wording::capital(&deed))));
        let despite = decision.despite.as_ref().and_then(|despite| despite.reason.as_ref());
        let despite =
            despite.map(|why| Text::aside(format!("In spite of a blocker or an open question, because: {why}")));
        text![what, funded, ". ", &decision.rationale, why, despite]
    };
    match &act.record {
        Act::FirstView(view) => text![
            format!("{}, before seeing the advice: {}. ", name(&view.owner), lower(view.action)),
            view.note.as_ref(),
            view.recalled.then(|| Text::aside("Given from memory, together with the decision")),
        ],
        Act::Decision(decision) => decided(decision),
        Act::Correction(correction) => {
            let denial = if correction.never_released { "The earlier money was never released. " } else { "" };
            let why = Text::aside(format!("{denial}Corrected because: {}", correction.reason));
            text![decided(&correction.decision), why]
        }
        Act::Contract(contract) => text![
            format!("{} is to review the outcome on {}.", name(&contract.owner), date(contract.review_date)),
            contract.reason.as_ref().map(|reason| Text::aside(format!("Replaces the one before because: {reason}"))),
        ],
        Act::Review(review) => format!("Actuals as of {}.", date(review.date)).into(),
        Act::ReviewCorrection(correction) => {
            let what = correction.review.as_ref().map_or("A review is withdrawn.".into(), |review| {
                format!("Actuals as of {}, in place of those first entered.", date(review.date))
            });
            text![what, Text::aside(format!("Because: {}", correction.reason))]
        }
        Act::CourseChange(change) => {
            let against = change.against_round.as_ref().map(|against| format!(", {}", against.grounds()));
            let state = format!("{}: the work is {}", name(&change.owner), change.course.as_state());
            text![state, against, ". ", &change.rationale]
        }
        Act::Referral(made) => {
            let referred = act_in_words(&Filed { record: Act::clone(&made.act), ..act.clone() });
            text![referred, Text::aside("Above their limit, so it released nothing by itself")]
        }
        Act::Countersignature(made) => {
            let agreed =
                made.act.decision().map(|it| format!(" the decision of {}: {}", it.owner, authority::terms(it)));
            text![format!("{} countersigned", made.owner), agreed, ". ", made.note.as_ref()]
        }
        Act::Refused(made) => {
            let what = format!("The decision that awaited a countersignature was {} by {}. ", made.verb(), made.owner);
            text![what, &made.reason]
        }
        Act::Panel(made) => made.summary().into(),
    }
}
