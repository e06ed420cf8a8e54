//! Findings from the items that are declared to measure an assumption.

use super::{FindingKind, Findings};
use crate::appraisal::mid_npv;
use crate::case::{Assumption, Evidence};

/// A measurement agrees with an assumption that is within this share of it, as a rounded copy would be.
const AGREES_WITHIN: f64 = 0.005;

struct Measured<'a> {
    item: &'a Evidence,
    assumption: &'a Assumption,
    value: f64,
}

pub(super) fn find(findings: &mut Findings<'_>) {
    let case = findings.case;
    let all = case.evidence.iter().filter_map(|item| {
        let (assumption, value) = item.measurement(case).ok()??;
        Some(Measured { item, assumption, value })
    });
    let all: Vec<Measured<'_>> = all.collect();
    let mut differing = Vec::new();
    for each in &all {
        if (each.value - each.assumption.value).abs() <= AGREES_WITHIN * each.value.abs() {
            let text = format!("{}, which agrees with the case.", each.in_words(findings));
            each.report(findings, FindingKind::MeasurementAgrees, text);
        } else {
            differing.push((each, npv_at(findings, &[each])));
        }
    }
    let submitted = findings.appraisal.map(|appraisal| appraisal.preferred.npv.mid);
    let moves = |npv: &Option<f64>| npv.zip(submitted).map_or(0.0, |(npv, submitted)| (npv - submitted).abs());
    differing.sort_by(|(_, a), (_, b)| moves(b).total_cmp(&moves(a)));
    for (each, npv) in &differing {
        let assumed = case.currency().quantity(each.assumption.value, each.assumption.unit.as_deref());
        let effect = effect(findings, "At the measured value", *npv);
        let text = format!("{}, where the case assumes {assumed}.{effect}", each.in_words(findings));
        each.report(findings, FindingKind::MeasurementDiffers, text);
    }
    // With two measurements of one assumption, there is no one value to take.
    let is_alone =
        |each: &Measured<'_>| all.iter().filter(|other| other.assumption.id == each.assumption.id).count() == 1;
    let differing: Vec<&Measured<'_>> = differing.into_iter().map(|(each, _)| each).collect();
    if differing.len() > 1 && submitted.is_some() && differing.iter().all(|each| is_alone(each)) {
        let text = effect(findings, "With all these measured values together", npv_at(findings, &differing));
        let refs = differing.iter().map(|each| each.item.id.clone()).collect();
        findings.list.push(super::Finding {
            kind: FindingKind::MeasurementDiffers,
            text: text.trim().into(),
            refs,
            stage: None,
            cells: Vec::new(),
        });
    }
}

impl Measured<'_> {
    fn in_words(&self, findings: &Findings<'_>) -> String {
        let value = findings.case.currency().quantity(self.value, self.assumption.unit.as_deref());
        format!("{} measures {} at {value}", self.item.id, self.assumption.title())
    }

    /// No stage is named as resolving it, since it has been measured already.
    fn report(&self, findings: &mut Findings<'_>, kind: FindingKind, text: String) {
        let refs = vec![self.item.id.clone(), self.assumption.id.clone()];
        findings.list.push(super::Finding { kind, text, refs, stage: None, cells: Vec::new() });
    }
}

fn npv_at(findings: &Findings<'_>, measured: &[&Measured<'_>]) -> Option<f64> {
    let settings: Vec<(String, f64)> = measured.iter().map(|each| (each.assumption.id.clone(), each.value)).collect();
    mid_npv(&findings.case.what_if(&settings).ok()?, None).ok()?
}

/// A sentence with a space before it, or nothing when the case has no economics.
fn effect(findings: &Findings<'_>, opening: &str, npv: Option<f64>) -> String {
    let Some(appraisal) = findings.appraisal else { return String::new() };
    let money = |amount| findings.case.currency().short(amount);
    match npv.map(money).map(|npv| (npv, money(appraisal.preferred.npv.mid))) {
        None => format!(" {opening} the NPV cannot be worked out."),
        Some((npv, submitted)) if npv == submitted => format!(" {opening} the NPV stays at {npv}."),
        Some((npv, submitted)) => format!(" {opening} the NPV would be {npv}, not {submitted}."),
    }
}
