//! One call writes the memo from the record. It can change nothing, and is refused if it misstates the result.

use super::{schema, view};
use crate::protocol::directives::{advises_against, opens_with, sentences, unhedged};
use crate::protocol::reading::string;
use crate::protocol::session::{Answer, Question, Session};
use crate::protocol::{CHAIR, Context, one_line};
use kriterion_core::appraisal::{Appraisal, Figure};
use kriterion_core::chair::left_of_ask;
use kriterion_core::corrections::{Audit, Status};
use kriterion_core::figures::states_amount;
use kriterion_core::money::years;
use kriterion_core::records::{Position, Recommendation, distinct};
use kriterion_core::vocabulary::{Action, spoken};
use regex::Regex;
use serde_json::{Value, json};
use std::sync::LazyLock;

const PHASE: u8 = 8;
const MOST_WORDS: usize = 200;
const REPLY_TOKENS: u32 = 700;
/// Of each list, the memo's writer sees the most widely held.
const MOST_OF_EACH: usize = 4;

pub struct Record<'a> {
    pub advice: &'a Recommendation,
    pub audit: &'a Audit,
    pub positions: &'a [Position],
    pub corrected: Option<&'a Appraisal>,
}

pub fn write(session: &mut Session<'_>, context: &Context, record: &Record<'_>) -> Answer<String> {
    let data = record.shown(context);
    let question = Question {
        phase: PHASE,
        seat: CHAIR,
        step: "narrative".into(),
        context,
        own: &[],
        template: "memo",
        data: data.clone(),
        schema: schema::memo(),
        reply_tokens: Some(REPLY_TOKENS),
    };
    session.ask(&question, |reply| {
        let paragraphs = schema::MEMO.iter().filter_map(|field| string(reply, field).ok()).map(one_line);
        let paragraphs = paragraphs.filter(|paragraph| !paragraph.is_empty());
        let memo = paragraphs.collect::<Vec<_>>().join("\n\n");
        let mut faults = record.misstatements(context, &memo);
        let mut figures = record.audit.figures(&context.case, context.appraisal.as_ref());
        // Each figure in the record was checked when it was written.
        figures.allow_repeated(&data.to_string());
        ["amount", "duration", "workings", "thresholds"].iter().for_each(|key| figures.allow(&data[key].to_string()));
        faults.extend(figures.faults(&memo, &[], &context.item_ids()));
        if faults.is_empty() { Ok(memo) } else { Err(faults.join("; ")) }
    })
}

impl Record<'_> {
    /// The advice in plain words.
    fn opening(&self, context: &Context) -> &'static str {
        let ladder = context.appraisal.as_ref().map_or(&[][..], |appraisal| appraisal.ladder(None));
        match self.advice.action {
            Action::Scale if self.advice.amount == Some(left_of_ask(&context.case, ladder)) => "Fund it in full",
            Action::Scale => "Fund the rollout",
            Action::Pilot => "Fund a pilot",
            Action::FundExperiment => "Fund an experiment",
            Action::Discovery => "Fund a study",
            Action::Reduce => "Fund a reduced scope",
            Action::RequestEvidence => "Release nothing yet",
            Action::Defer => "Defer",
            Action::Hold => "Hold",
            Action::Reject => "Reject",
            Action::Stop => "Stop",
        }
    }

    fn amount(&self) -> Option<f64> {
        self.advice.amount.filter(|amount| *amount > 0.0)
    }

    fn shown(&self, context: &Context) -> Value {
        let (advice, audit, currency) = (self.advice, self.audit, context.case.currency());
        let standing = |status| match status {
            Status::Upheld => Some("upheld"),
            Status::Minority => Some("held by a minority only"),
            Status::SetAside | Status::Rejected => None,
        };
        let corrections = audit.corrections.iter().filter_map(|each| {
            let mut shown = view::correction(context, each);
            let step = audit.bridge.iter().find(|step| step.correction == each.id).map(|step| step.npv);
            let scenario = audit.scenarios.iter().find(|scenario| scenario.correction == each.id);
            let npv = step.or(scenario.map(|scenario| scenario.npv)).unwrap_or(each.proposal.npv);
            (shown["standing"], shown["npv"]) = (standing(each.status)?.into(), currency.short(npv).into());
            Some(shown)
        });
        let constraints = view::constraints(audit).filter_map(|(each, mut shown)| {
            shown["standing"] = standing(each.status)?.into();
            Some(shown)
        });
        let supporters = || self.positions.iter().filter(|position| position.recommendation == advice.action);
        // Each seat's deciding reason comes before any seat's second.
        let nth = |place| supporters().filter_map(move |position| position.key_reasons.get(place));
        let reasons = (0..MOST_OF_EACH).flat_map(nth).map(|reason| view::citing(&reason.text, &reason.evidence_refs));
        let first = |list: &[String]| list.iter().take(MOST_OF_EACH).cloned().collect::<Value>();
        json!({
            "opening": self.opening(context),
            "action": advice.action,
            "pays": advice.action.pays(),
            "amount": self.amount().map(|amount| currency.full(amount)),
            "duration": advice.duration,
            "option": advice.option.as_deref().map(spoken),
            "confidence": advice.confidence_band,
            "submitted": audit.npv_submitted.map(|npv| currency.short(npv)),
            "on_evidence": audit.npv_on_evidence.map(|npv| currency.short(npv)),
            "corrections": corrections.collect::<Value>(),
            "constraints": constraints.collect::<Value>(),
            "workings": self.workings(context),
            "thresholds": self.thresholds(context),
            "reasons": distinct(reasons).into_iter().take(2 * MOST_OF_EACH).collect::<Value>(),
            "conditions": first(&advice.conditions),
            "stop_conditions": first(&advice.stop_conditions),
            "unknowns": first(&advice.unresolved_unknowns),
            "dissent": advice.strongest_dissent,
        })
    }

    /// What the economics in the prompt do not say: the net flows, the payback and the highest price that pays, with
    /// any corrections applied.
    fn workings(&self, context: &Context) -> Option<Value> {
        let appraisal = self.corrected.or(context.appraisal.as_ref())?;
        let (option, currency) = (&appraisal.preferred, appraisal.currency());
        // Period 0 is not discounted, so a change in it moves the NPV by as much.
        let outlay = option.net_flows.first().map(|flow| -flow).filter(|_| appraisal.sunk.is_none());
        let price = outlay.filter(|outlay| *outlay > 0.0).map(|outlay| outlay + option.npv.mid);
        option.knows(Figure::CashFlows).then(|| {
            json!({
                "net": currency.by_period(&option.net_flows, &appraisal.period.to_string()),
                "price": price.filter(|price| *price > 0.0).map(|price| currency.short(price)),
                "payback": option.payback_years.filter(|time| *time > 0.0).map(|time| years(Some(time))),
            })
        })
    }

    /// Where the corrected case breaks even. The economics in the prompt have only the submitted case's values.
    fn thresholds(&self, context: &Context) -> Vec<String> {
        let bars = self.corrected.into_iter().flat_map(|appraisal| &appraisal.preferred.tornado);
        let lines = bars.filter_map(|bar| {
            let assumption = context.case.assumption(&bar.assumption)?;
            let value = context.case.currency().threshold(bar.switching_value?, assumption.unit.as_deref());
            Some(format!("On the evidence, the NPV is zero when \"{}\" is {value}.", assumption.title()))
        });
        lines.take(2).collect()
    }

    fn misstatements(&self, context: &Context, memo: &str) -> Vec<String> {
        static ON_EVIDENCE: LazyLock<Regex> = LazyLock::new(|| {
            let pattern = r"(?i)(?:NPV on the evidence|on the evidence,? (?:the|its) NPV) (?:is|of) ((?:a loss of |minus |negative )?\S*[0-9]\S*(?: million| billion)?)";
            Regex::new(pattern).expect("the pattern is valid")
        });
        static DECIDED: LazyLock<Regex> = LazyLock::new(|| {
            let pattern =
                r"(?i)\b(?:proposal|case|request|ask|committee) (?:is|was|has been|has) (?:approved|decided)\b";
            Regex::new(pattern).expect("the pattern is valid")
        });
        let (action, opening, currency) = (self.advice.action, self.opening(context), context.case.currency());
        let names = |text: &str, action: &Action| {
            text.split(|c: char| !c.is_alphabetic() && c != '_').any(|word| word == action.to_string())
        };
        let opens = opens_with(memo, opening) || sentences(memo).next().is_some_and(|first| names(first, &action));
        let npv = self.audit.npv_on_evidence.or(self.audit.npv_submitted).unwrap_or_default();
        let missing = |amount: Option<f64>| amount.filter(|amount| !states_amount(memo, *amount));
        let faults = [
            (memo.split_whitespace().count() > MOST_WORDS).then(|| format!("it is over {MOST_WORDS} words")),
            (!opens).then(|| format!("it does not start with \"{opening}\"")),
            advises_against(memo, action).then(|| format!("it advises something other than {action}")),
            unhedged(memo)
                .any(|sentence| DECIDED.is_match(sentence))
                .then(|| "it says that the matter is decided".into()),
            missing(self.amount()).map(|amount| format!("it does not state the amount, {}", currency.full(amount))),
            (missing(self.audit.npv_on_evidence).is_some()
                || ON_EVIDENCE.captures_iter(memo).any(|stated| !states_amount(&stated[1], npv)))
            .then(|| format!("it does not give the NPV on the evidence as {}", currency.short(npv))),
        ];
        faults.into_iter().flatten().collect()
    }
}
