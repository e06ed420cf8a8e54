//! Evals, measures and comparisons of stored runs, for the terminal.

use super::table;
use kriterion_core::money::Currency;
use kriterion_core::vocabulary::{Action, spoken};
use kriterion_engine::store::Condition;
use kriterion_lab::evals::{Export, Fixture, Status};
use kriterion_lab::measures::{Measures, Share};
use kriterion_lab::perturbation::{Diff, Side};
use kriterion_lab::rescore::{Metric, Rescored};
use kriterion_web::document::Block;
use serde::Serialize;
use std::collections::{BTreeMap, BTreeSet};

const MOST_FAULTS: usize = 3;

pub fn evals(export: &Export) -> Vec<Block> {
    let row = |fixture: &Fixture| {
        let (status, found) = match (fixture.status, fixture.details.len()) {
            (Status::Fail, 2..) => ("FAIL".into(), format!("{} faults, below.", fixture.details.len())),
            (Status::Fail, _) => ("FAIL".into(), fixture.details.concat()),
            (status, _) => (spoken(&status.to_string()), fixture.details.concat()),
        };
        [fixture.fixture_id.to_owned(), fixture.name.into(), status, found]
    };
    let mut parts = vec![
        Block::paragraph(format!("{}: {}, condition {}", export.run_id, export.case_id, export.condition)),
        table(&["Eval", "Checks", "Result", "Found"], export.fixtures.iter().map(row)),
    ];
    let listed =
        export.fixtures.iter().filter(|each| each.details.len() > 1).map(|each| (each.fixture_id, &each.details));
    for (title, faults) in listed.chain([("Breaches", &export.breaches)]).filter(|(_, faults)| !faults.is_empty()) {
        let rest = (faults.len() > MOST_FAULTS).then(|| "The rest are in run-export.json.".into());
        parts.extend(Block::listed(title, faults.iter().take(MOST_FAULTS).map(Into::into).chain(rest)));
    }
    parts.extend(export.measures.as_ref().map(measures));
    parts.push(Block::paragraph(format!("{}: {}.", if export.green { "Green" } else { "Not green" }, export.counts)));
    parts
}

fn measures(measures: &Measures) -> Block {
    let mean = |mean: Option<f64>| mean.map_or("none to count".into(), |mean| format!("{:.0}%", mean * 100.0));
    let tokens = measures.input_tokens.zip(measures.output_tokens);
    let rows = [
        ("Unsupported reasons, on first attempts", share(measures.unsupported)),
        ("Reasons with an altered number", share(measures.altered_numbers)),
        ("Assumed items stated as fact", share(measures.category_inflation)),
        ("Citations that resolve", share(measures.citation_resolution)),
        ("Citations that bear on the reason, by shared words", share(measures.citation_support)),
        ("First attempts refused", share(measures.refused)),
        ("Positions abstained", share(measures.abstaining)),
        ("Changes of mind with a real trigger", share(measures.real_triggers)),
        ("Minority seats that held", share(measures.minority_hold)),
        ("Dissent that cites evidence", share(measures.dissent_cited)),
        ("Evidence that two seats share", mean(measures.role_evidence_overlap)),
        ("Wording that two seats share", mean(measures.role_text_overlap)),
        ("Tokens", tokens.map_or("unknown".into(), |(input, output)| format!("{input} in, {output} out"))),
        ("Cost", measures.cost_usd.map_or("unknown".into(), |usd| format!("${usd:.2}"))),
    ];
    table(&["Measure", ""], rows.map(|(name, value)| [name.to_owned(), value]))
}

pub fn perturbation(diff: &Diff, currency: Currency<'_>) -> Vec<Block> {
    let (base, perturbed) = (&diff.base, &diff.perturbed);
    let row = |name: &str, show: &dyn Fn(&Side) -> String| [name.to_owned(), show(base), show(perturbed)];
    let mut rows = vec![
        row("Action", &|side| side.action.to_string()),
        row("Amount", &|side| side.amount.map_or("not set".into(), |amount| currency.short(amount))),
        row("Confidence", &|side| side.confidence_band.to_string()),
    ];
    if base.option.is_some() || perturbed.option.is_some() {
        rows.push(row("Option", &|side| side.option.clone().unwrap_or("none".into())));
    }
    let action = |action: Option<Action>| action.map_or("abstained".into(), |action| action.to_string());
    rows.extend(diff.seats.iter().map(|seat| [seat.member.clone(), action(seat.base), action(seat.perturbed)]));
    let finding = match (diff.action_changed, diff.sampled) {
        (false, _) => format!("Robust: the action is {} with and without {}.", base.action, diff.perturbation),
        (true, sampled) => format!(
            "Not robust: under {}, the action changed from {} to {}.{}",
            diff.perturbation,
            base.action,
            perturbed.action,
            if sampled {
                " The temperature was not 0, so chance may have done it: repeat with other seeds."
            } else {
                ""
            }
        ),
    };
    vec![table(&["", &base.run, &perturbed.run], rows), Block::paragraph(finding)]
}

pub fn rescored(rescored: &Rescored) -> Vec<Block> {
    let name = group_name(rescored.groups.iter().map(|group| &group.model));
    let (mut totals, mut rates) = (Vec::new(), Vec::new());
    for group in &rescored.groups {
        let name = name(group.condition, &group.model);
        for metric in [Metric::FailedReplies, Metric::UnsupportedClaims] {
            let both = group.rates.get(&metric);
            let (raw, normalised) = (share(both.map(|both| both.raw)), share(both.map(|both| both.normalised)));
            rates.push([name.clone(), spoken(&metric.to_string()), raw, normalised]);
        }
        let green = format!("{} of {}", group.green, group.runs);
        totals.push([name, green, group.evals.to_string(), counted(&group.failure_classes), counted(&group.rules)]);
    }
    let gaps = rescored.gaps.iter().map(|gap| {
        let [first, second] = gap.between.each_ref().map(|(condition, model)| name(*condition, model));
        let points = [gap.raw, gap.removed_by_normalising, gap.real].map(|part| format!("{:+.1}", part * 100.0));
        [format!("{second} less {first}"), spoken(&gap.metric.to_string())].into_iter().chain(points)
    });
    let classes = rescored.classes_not_applicable.map(spoken).join(" and ");
    vec![
        table(&["Condition", "Green runs", "Evals", "Failure classes", "Normalising rules"], totals),
        table(&["Condition", "First attempts", "Raw", "Normalised"], rates),
        match rescored.gaps.is_empty() {
            true => {
                Block::paragraph("There is no gap to split: no two conditions ran the same case with the same seed.")
            }
            false => table(&["Gap, in points", "First attempts", "Raw", "Removed by normalising", "Real"], gaps),
        },
        Block::note(format!(
            "The classes {classes} do not apply: a judgment has no one right answer. No model was called."
        )),
    ]
}

/// Names a condition, and its model too where there is more than one.
pub fn group_name<'a>(models: impl Iterator<Item = &'a String>) -> impl Fn(Condition, &str) -> String {
    let one_model = models.collect::<BTreeSet<_>>().len() == 1;
    move |condition, model| if one_model { condition.to_string() } else { format!("{condition} ({model})") }
}

pub fn share(share: Option<Share>) -> String {
    share.map_or("none to count".into(), |share| share.to_string())
}

fn counted(counts: &BTreeMap<impl Serialize, usize>) -> String {
    let name = |key| spoken(serde_json::json!(key).as_str().unwrap_or_default());
    let parts: Vec<String> = counts.iter().map(|(key, count)| format!("{} {count}", name(key))).collect();
    if parts.is_empty() { "none".into() } else { parts.join(", ") }
}
