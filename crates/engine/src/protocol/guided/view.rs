//! What a guided seat is shown, and which items it is led to.

use crate::protocol::Context;
use crate::protocol::context::value;
use kriterion_core::appraisal::{Figure, OptionAppraisal};
use kriterion_core::case::{Assumption, Charter, Evidence};
use kriterion_core::findings::FindingKind;
use kriterion_core::money::years;
use kriterion_core::records::distinct;
use kriterion_core::vocabulary::Category;
use serde_json::{Value, json};

pub fn economics(context: &Context, since: &[String]) -> String {
    let (case, currency) = (&context.case, context.case.currency());
    let assumption = |each: &Assumption| {
        let [low, high] = each.range.map(|end| currency.quantity(end, each.unit.as_deref()));
        let evidence: Vec<&String> = case.evidence_for(each).into_iter().map(|item| &item.id).collect();
        json!({
            "id": each.id, "title": each.title(), "value": value(case, each), "low": low, "high": high,
            "strength": each.evidence_strength.to_string().to_lowercase(), "evidence": evidence,
        })
    };
    let option = |option: &OptionAppraisal| {
        let ladder = option.ladder.iter().map(|rung| {
            json!({
                "id": rung.id, "action": rung.action, "funded": rung.funded, "resolves": rung.resolves,
                "amount": currency.short(rung.amount), "at_risk": currency.short(rung.at_risk),
            })
        });
        json!({
            "id": option.id,
            "preferred": context.appraisal.as_ref().is_some_and(|all| all.preferred.id == option.id),
            "mid": currency.short(option.npv.mid),
            "low": currency.short(option.npv.low),
            "high": currency.short(option.npv.high),
            "outlay": option.gross_outlay.map_or("not known".into(), |outlay| currency.short(outlay)),
            "payback": if option.knows(Figure::Payback) { years(option.payback_years) } else { "not known".into() },
            "ladder": ladder.collect::<Value>(),
        })
    };
    // The ledger already says what contradicts what.
    let findings = context.findings.iter().filter(|finding| finding.kind != FindingKind::Contradiction);
    let data = json!({
        "assumptions": case.assumptions.iter().map(assumption).collect::<Value>(),
        "options": context.appraisal.iter().flat_map(|all| &all.options).map(option).collect::<Value>(),
        "findings": findings.map(|finding| finding.text.as_str()).collect::<Value>(),
        "since": since,
    });
    context.render("economics", data)
}

impl Context {
    /// An item as it is quoted back to a seat.
    pub(super) fn quote(&self, id: &str) -> Value {
        json!({"id": id, "claim": self.case.item(id).map(|item| self.worded(&item.claim, &item.optimistic_wording))})
    }

    /// The items behind the findings, most important first, and then the open questions.
    pub(super) fn leads(&self) -> Vec<String> {
        let mut leads = Vec::new();
        for id in self.findings.iter().flat_map(|finding| &finding.refs) {
            match self.case.assumption(id) {
                Some(assumption) => leads.extend(self.case.evidence_for(assumption).iter().map(|item| item.id.clone())),
                None => leads.push(id.clone()),
            }
        }
        let unknowns = self.case.evidence.iter().filter(|item| item.category == Category::Unknown);
        distinct(leads.into_iter().chain(unknowns.map(|item| item.id.clone())))
    }

    /// The items on a seat's topics, or the whole ledger where those are too few.
    pub(super) fn agenda(&self, charter: &Charter) -> Vec<String> {
        let on_topic = |item: &&Evidence| charter.required_evidence.iter().any(|topic| item.has_topic(topic));
        let (own, others): (Vec<&Evidence>, _) = self.case.evidence.iter().partition(on_topic);
        let others = if own.len() < 2 { others } else { Vec::new() };
        own.into_iter().chain(others).map(|item| item.id.clone()).collect()
    }
}
