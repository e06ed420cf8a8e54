//! P0-01 and P0-02: the stored figures are the ones that the frozen case gives.

use super::{Subject, Verdict};
use crate::expectations::FIGURE_TOLERANCE;
use kriterion_core::appraisal::{Appraisal, npvs_at_ends};
use kriterion_core::case::Case;
use kriterion_engine::life::{Breach, Check};
use kriterion_engine::store::files;

const TOP: usize = 3;
const NO_ECONOMICS: &str = "The case has no economics.";
const OLDER_RULES: &str = "The run was made under older rules, and the case expects nothing of it.";

pub fn recomputes(subject: &Subject) -> Verdict {
    let Subject { run, validation, expected, .. } = subject;
    let is_economics = |breach: &&Breach| {
        breach.check == Check::Economics
            || [files::ECONOMICS, files::ECONOMICS_REVISED, files::ECONOMICS_CORRECTED].contains(&breach.file.as_str())
    };
    let mut faults: Vec<String> =
        validation.breaches.iter().filter(is_economics).map(|each| format!("{each}.")).collect();
    let stored = serde_json::json!(run.appraisal);
    for (key, wanted) in &expected.figures {
        match stored.pointer(&format!("/{}", key.replace('.', "/"))).and_then(|figure| figure.as_f64()) {
            Some(figure) if (figure - wanted).abs() <= FIGURE_TOLERANCE => {}
            Some(figure) => faults.push(format!("{key} is {figure:.2}, where the case expects {wanted:.2}.")),
            None => faults.push(format!("The case expects {key}, which the economics lack.")),
        }
    }
    let checked = match (validation.checked.contains(&Check::Economics), expected.figures.is_empty()) {
        _ if !faults.is_empty() => "",
        _ if run.appraisal.is_none() => return Verdict::not_applicable(NO_ECONOMICS),
        (false, true) => return Verdict::not_applicable(OLDER_RULES),
        (false, false) => "They equal the case's expected figures. Older rules are not recomputed.",
        (true, true) => "They equal a recomputation.",
        (true, false) => "They equal a recomputation and the case's expected figures.",
    };
    Verdict::of(faults, checked)
}

pub fn tornado(subject: &Subject) -> Verdict {
    let Subject { run, validation, expected, .. } = subject;
    let Some(appraisal) = &run.appraisal else { return Verdict::not_applicable(NO_ECONOMICS) };
    let top: Vec<&str> = appraisal.preferred.tornado.iter().take(TOP).map(|bar| bar.assumption.as_str()).collect();
    let wanted: Vec<&str> = expected.tornado.iter().take(TOP).map(String::as_str).collect();
    let mut faults = Vec::new();
    if !top.starts_with(&wanted) {
        faults.push(format!("It starts {}, where the case expects {}.", top.join(", "), wanted.join(", ")));
    }
    if !validation.older_rules {
        let rules = run.manifest.rules.economics;
        faults.extend(misplaced(&run.case, appraisal, rules));
        let revised = run.revised_case.as_ref().zip(run.revised_appraisal.as_ref());
        faults.extend(revised.and_then(|(case, appraisal)| misplaced(case, appraisal, rules)));
        let corrected = run.corrected_case().zip(run.deliberation.corrected.as_ref());
        faults.extend(corrected.and_then(|(case, appraisal)| misplaced(&case, appraisal, rules)));
    } else if wanted.is_empty() {
        return Verdict::not_applicable(OLDER_RULES);
    }
    if faults.is_empty() && top.is_empty() {
        return Verdict::not_applicable("The economics use no assumption.");
    }
    Verdict::of(faults, format!("The largest swings are {}.", top.join(", ")))
}

/// Works each swing out from two whole valuations, without the code that made the tornado. Ties may stand either way.
fn misplaced(case: &Case, appraisal: &Appraisal, rules: u32) -> Option<String> {
    let Ok(ends) = npvs_at_ends(case, rules) else { return Some("The swings cannot be worked out again.".into()) };
    let swings = case.assumptions.iter().zip(ends).map(|(each, [low, high])| (each.id.as_str(), (high - low).abs()));
    let mut swings: Vec<(&str, f64)> = swings.collect();
    swings.sort_by(|a, b| b.1.total_cmp(&a.1));
    let same = |a: f64, b: f64| (a - b).abs() <= 1e-6 * a.max(b).max(1.0);
    swings.iter().take(TOP).enumerate().find_map(|(place, (id, swing))| {
        let is_right = appraisal.preferred.tornado.get(place).map_or(same(*swing, 0.0), |bar| {
            same(bar.swing.abs(), *swing) && swings.iter().any(|(id, own)| *id == bar.assumption && same(*own, *swing))
        });
        let swing = case.currency().short(*swing);
        (!is_right).then(|| format!("Place {} should hold {id}, with a swing of {swing}.", place + 1))
    })
}
