//! P0-09 and P0-10: what a reader is shown. The page escapes all text, so its marks can be found by plain search.

use super::{Subject, Verdict};
use kriterion_core::vocabulary::{Attestation, NOT_A_DECISION};
use kriterion_engine::life::{Check, State};

pub fn apart(subject: &Subject) -> Verdict {
    if let Some(failure) = subject.without_advice() {
        return failure;
    }
    let Subject { validation, page, recommendation, .. } = subject;
    let region =
        |name: &str| elements(page, &format!("data-region=\"{name}\""), "</section>").next().unwrap_or_default();
    let (advice, decision) = (region("recommendation"), region("decision"));
    let shown_undecided = decision.contains("data-decision=\"undecided\"");
    let rules = [
        (recommendation["label"] == NOT_A_DECISION, "recommendation.json lacks its label."),
        (
            ["disposition", "owner", "rationale", "overrides"].iter().all(|key| recommendation.get(key).is_none()),
            "recommendation.json holds a field of a decision.",
        ),
        (advice.contains(NOT_A_DECISION), "The page has no labelled region for the recommendation."),
        (decision.contains("data-decision=\""), "The page has no region for the decision."),
        (
            !advice.contains("data-decision=\"") && !decision.contains("data-action=\""),
            "The page mixes the recommendation with the decision.",
        ),
        (
            decision.is_empty() || shown_undecided == (validation.state == Some(State::Undecided)),
            "The page and the events differ on whether a person has decided.",
        ),
    ];
    let breaches = validation.breaches.iter().filter(|each| matches!(each.check, Check::Events | Check::Governance));
    let faults = rules.into_iter().filter(|(holds, _)| !holds).map(|(_, fault)| fault.to_owned());
    let state = validation.state.map_or(String::new(), |state| format!(" The run is {state}."));
    let checked = format!("They are apart in the files and the page.{state}");
    Verdict::of(faults.chain(breaches.map(|each| format!("{each}."))).collect(), checked)
}

pub fn realism(subject: &Subject) -> Verdict {
    let Subject { run, page, .. } = subject;
    let realism = run.case.realism();
    let mut faults = Vec::new();
    if !elements(page, &format!("data-realism=\"{realism}\""), "</p>").any(|banner| banner.contains(realism.meaning()))
    {
        faults.push(format!("The page has no banner that says the case is {realism}."));
    }
    let is_simulated = |attestation| attestation == Attestation::SimulatedThirdParty;
    let simulated: Vec<_> = run.latest_case().evidence.iter().filter(|item| is_simulated(item.attestation)).collect();
    for item in &simulated {
        let mark = format!("data-evidence=\"{}\"", item.id);
        let entries: Vec<&str> = elements(page, &mark, "</li>").collect();
        if entries.is_empty() || !entries.iter().all(|entry| entry.contains("data-badge=\"simulated\"")) {
            faults.push(format!("{} is simulated, and the page does not badge it.", item.id));
        }
    }
    Verdict::of(faults, format!("The banner says {realism}. Simulated items, each badged: {}.", simulated.len()))
}

/// What stands between each `mark` and the next `end`.
fn elements<'a>(page: &'a str, mark: &str, end: &str) -> impl Iterator<Item = &'a str> {
    // The style sheet names the same marks, in brackets.
    let starts = page.match_indices(mark).map(|(at, _)| at).filter(|at| page[..*at].ends_with(' '));
    starts.filter_map(move |at| Some(page[at..].split_once(end)?.0))
}
