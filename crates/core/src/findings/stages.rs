//! Whether the stages and the cash flow agree on how much is out by each gate.

use super::{FindingKind, Findings};
use crate::appraisal::{Appraisal, peak_funding};
use regex::Regex;
use std::sync::LazyLock;

pub(super) fn find(findings: &mut Findings<'_>, appraisal: &Appraisal) {
    // At a gate the cash flow starts afresh, and the stages do not.
    if appraisal.sunk.is_some() {
        return;
    }
    let (option, mut years) = (&appraisal.preferred, 0.0);
    for rung in &option.ladder {
        // A length that cannot be read counts as none, which can only understate what is out.
        years += rung.duration.as_deref().and_then(in_years).unwrap_or(0.0);
        let finished = (years * appraisal.period.per_year() as f64 + 1e-9) as usize;
        let out = peak_funding(&option.cash_flows[..option.cash_flows.len().min(finished.saturating_add(1))]);
        let [out_shown, at_risk] = [out, rung.at_risk].map(|amount| appraisal.currency().short(amount));
        // Period 0 often stands for all that is spent early on, so a gate inside the first period cannot be placed.
        if finished > 0 && !rung.funded && out > rung.at_risk && out_shown != at_risk {
            let text = format!(
                "The stages and the cash flow disagree. By the gate after \"{}\", the stages put {at_risk} at risk, but the cash flow has {out_shown} out.",
                rung.title()
            );
            return findings.add(FindingKind::MoneyAtRisk, text, &[]);
        }
    }
}

fn in_years(duration: &str) -> Option<f64> {
    static LENGTH: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"^([0-9]+(?:\.[0-9]+)?)[ -]*(day|week|month|quarter|year)s?$").expect("the pattern is valid")
    });
    let duration = duration.trim().to_lowercase();
    let (_, [count, unit]) = LENGTH.captures(&duration)?.extract();
    let per_year = [("day", 365.0), ("week", 52.0), ("month", 12.0), ("quarter", 4.0), ("year", 1.0)];
    Some(count.parse::<f64>().ok()? / per_year.iter().find(|(name, _)| *name == unit)?.1)
}
