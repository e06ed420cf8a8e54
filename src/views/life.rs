//! A person's decision, its contract and its reviews.

use crate::terminal::{one_line, table, wrap};
use kriterion_core::money::Currency;
use kriterion_engine::life::{Act, Bridge, KillVerdict, Life};

/// The decision that stands or, before there is one, the first view.
pub fn decision(life: &Life) -> Option<String> {
    let Some(decision) = &life.decision else {
        return life
            .first_view
            .as_ref()
            .map(|view| one_line(format_args!("First view of {}: {}.", view.owner, view.action)));
    };
    let mut terms = vec![decision.action.to_string()];
    terms.extend(decision.option.iter().map(|id| format!("option {id}")));
    terms.extend(decision.stage.iter().map(|id| format!("stage {id}")));
    terms.push(match decision.amount {
        None => "amount not set".into(),
        Some(amount) if decision.funds() => Currency(&decision.currency).full(amount),
        Some(_) => "no money".into(),
    });
    let mut lines = vec![
        wrap(format_args!("HUMAN DECISION by {}: {}", decision.owner, terms.join(", ")), ""),
        format!("  Disposition: {}", decision.disposition),
        wrap(&decision.rationale, "  Rationale: "),
    ];
    if let Some(Act::Correction(correction)) = life.events.last().map(|event| &event.act) {
        lines.push(wrap(&correction.reason, "  Corrected because: "));
    }
    lines.extend(decision.overrides.iter().map(|text| wrap(text, "  Set aside: ")));
    lines.extend(life.influence.map(|influence| wrap(influence.meaning(), "  ")));
    if let Some(gate) = decision.gate.as_ref().filter(|gate| !gate.evidence.is_empty()) {
        let after = gate.duration.as_ref().map_or(String::new(), |duration| format!(", after {duration}"));
        lines.push(one_line(format_args!("  Evidence gate{after}:")));
        lines.extend(gate.evidence.iter().map(|text| wrap(text, "  - ")));
    }
    Some(lines.join("\n"))
}

pub fn contract(life: &Life) -> Option<String> {
    let contract = life.contract.as_ref()?;
    let (owner, from, due) = (&contract.owner, contract.baseline_date, contract.review_date);
    let measures = contract.measures.iter().map(|each| [&each.name, &each.baseline, &each.target, &each.source]);
    let mut parts = vec![
        wrap(format_args!("Outcome contract of {owner}: baseline {from}, review due {due}."), "")
            + "\n"
            + &wrap(&contract.next_decision, "Next decision: "),
        table(["Measure", "Baseline", "Target", "Source"], measures),
    ];
    let criteria = contract.kill_criteria.iter().zip(1..).map(|(each, number): (_, usize)| {
        let (from, by) = (
            if each.from_advice { "advice" } else { "owner" },
            if each.test.is_some() { "an actual" } else { "a person" },
        );
        [format!("{number}. {}", each.text), from.into(), by.into()]
    });
    if !contract.kill_criteria.is_empty() {
        parts.push(table(["Kill criterion", "From", "Judged by"], criteria));
    }
    Some(parts.join("\n\n"))
}

/// The review that was recorded last.
pub fn review(life: &Life, currency: Currency<'_>) -> Option<String> {
    let review = life.reviews.last()?;
    let source = review.source.as_deref().unwrap_or("not recorded");
    let measures = review.measures.iter().map(|each| {
        let (measure, actual) = (each.measure.clone(), each.actual.clone().unwrap_or_default());
        [measure.name, measure.baseline, measure.target, actual, each.verdict.to_string()]
    });
    let mut parts = vec![
        wrap(format_args!("Review of {}. Source: {source}", review.date), ""),
        table(["Measure", "Baseline", "Target", "Actual", "Verdict"], measures),
    ];
    if !review.kill_criteria.is_empty() {
        let criteria = review.kill_criteria.iter().zip(1..).map(|(each, number): (_, usize)| {
            let verdict =
                if each.verdict == KillVerdict::Tripped { "TRIPPED".into() } else { each.verdict.to_string() };
            [format!("{number}. {}", each.text), verdict, each.basis.clone()]
        });
        parts.push(table(["Kill criterion", "Verdict", "Basis"], criteria));
    }
    if !review.ranges.is_empty() {
        let ranges = review.ranges.iter().map(|each| {
            let show = |value| currency.quantity(value, each.unit.as_deref());
            let range = format!("{} to {}", show(each.range[0]), show(each.range[1]));
            [each.title.clone(), each.owner.clone(), range, show(each.actual), each.placing.to_string()]
        });
        parts.push(table(["Assumption", "Owner", "Assumed range", "Actual", "Fell"], ranges));
    }
    parts.extend(review.bridge.as_ref().map(bridge));
    let due = life
        .review_due()
        .map_or("No further review is due.".into(), |date| format!("The next review is due on {date}."));
    parts.push(format!("State: {}. {due}", life.state()));
    Some(parts.join("\n\n"))
}

fn bridge(bridge: &Bridge) -> String {
    let currency = Currency(&bridge.currency);
    let end = |label: &str, npv| [label.into(), String::new(), String::new(), String::new(), currency.short(npv)];
    let steps = bridge.steps.iter().map(|step| {
        let [assumed, actual] = [step.assumed, step.actual].map(|value| currency.quantity(value, step.unit.as_deref()));
        let change = format!("{}{}", if step.change > 0.0 { "+" } else { "" }, currency.short(step.change));
        [step.title.clone(), assumed, actual, change, currency.short(step.npv_after)]
    });
    let rows = [end("Approved", bridge.approved_npv)]
        .into_iter()
        .chain(steps)
        .chain([end("Reforecast", bridge.reforecast_npv)]);
    table(["NPV bridge", "Assumed", "Actual", "Change", "NPV"], rows)
}
