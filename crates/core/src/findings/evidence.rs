//! Findings about the ledger: contradictions and gaps.

use super::{FindingKind, Findings};
use std::collections::BTreeSet;

pub(super) fn find(findings: &mut Findings<'_>) {
    let case = findings.case;
    let mut pairs = BTreeSet::new();
    for item in &case.evidence {
        for other in
            item.contradicts.iter().filter(|other| pairs.insert(((&item.id).min(other), (&item.id).max(other))))
        {
            let target = case
                .assumption(other)
                .map_or(other.clone(), |assumption| format!("the assumed {} ({other})", assumption.title()));
            findings.add(
                FindingKind::Contradiction,
                format!("{} contradicts {target}: {}", item.id, item.claim),
                &[&item.id, other],
            );
        }
    }
    let supported: BTreeSet<&String> =
        case.evidence.iter().flat_map(|item| item.supports.iter().chain(&item.measures)).collect();
    for assumption in case.assumptions.iter().filter(|each| each.evidence.is_empty() && !supported.contains(&each.id)) {
        let text = format!("No evidence stands behind the assumed {} ({}).", assumption.title(), assumption.id);
        findings.add(FindingKind::UnsupportedAssumption, text, &[&assumption.id]);
    }
    // Topics are named without their seats, because seats are shown these findings.
    let mut seen = BTreeSet::new();
    let topics =
        case.charters.iter().flat_map(|charter| &charter.required_evidence).filter(|topic| seen.insert(*topic));
    let missing: Vec<&str> =
        topics.filter(|topic| !case.evidence.iter().any(|item| item.has_topic(topic))).map(String::as_str).collect();
    if !missing.is_empty() {
        findings.add(
            FindingKind::MissingTopic,
            format!("No evidence is tagged with these charter topics: {}.", missing.join(", ")),
            &[],
        );
    }
}
