//! Findings about what is spent, committed and sunk.

use super::{FindingKind as Is, Findings, option_name as name};
use crate::appraisal::{Appraisal, Outlay};
use crate::money::percent;
use crate::vocabulary::DO_NOTHING;

pub(super) fn find(findings: &mut Findings<'_>, appraisal: &Appraisal) {
    beyond_the_ask(findings, appraisal);
    at_risk(findings, appraisal);
    overrun(findings, appraisal);
    sunk(findings, appraisal);
}

fn beyond_the_ask(findings: &mut Findings<'_>, appraisal: &Appraisal) {
    let money = |amount| appraisal.currency().short(amount);
    let (preferred, ask) = (&appraisal.preferred, findings.case.brief.ask.amount);
    let spent = appraisal.sunk.as_ref().map_or(0.0, |sunk| sunk.spent);
    let only = |amount: f64| Outlay { mid: amount, high: amount };
    let spending = match (appraisal.covered_by_ask, preferred.gross_outlay.zip(preferred.gross_outlay_high)) {
        (Some(outlay), _) => Some(("the lines that it pays for", outlay)),
        (None, Some((mid, high))) => {
            Some(("gross cash costs over the horizon", Outlay { mid: spent + mid, high: spent + high }))
        }
        (None, None) => {
            preferred.peak_funding.map(|peak| ("the workbook's net outflows, at their deepest,", only(peak)))
        }
    };
    if let Some((what, Outlay { mid, high })) = spending.filter(|(_, outlay)| outlay.high > ask + 0.5) {
        let reach = if money(high) == money(mid) { String::new() } else { format!(" and can reach {}", money(high)) };
        let mut text = format!("Spending can exceed the ask of {}: {what} come to {}{reach}.", money(ask), money(mid));
        if appraisal.covered_by_ask.is_none() && preferred.costs_avoided > 0.0 {
            text += &format!(" They replace {} that doing nothing would cost.", money(preferred.costs_avoided));
        }
        findings.add(Is::ExceedsAsk, text, &[]);
    }
    if let Some(rung) = preferred.ladder.iter().find(|rung| rung.at_risk > ask + 0.5) {
        let (title, at_risk, ask) = (rung.title(), money(rung.at_risk), money(ask));
        let text = format!("By the gate after \"{title}\", {at_risk} is at risk, which is more than the ask of {ask}.");
        findings.add(Is::ExceedsAsk, text, &[]);
    }
}

/// Carrying on can bind more money than changing course, and an NPV of zero hides that.
fn at_risk(findings: &mut Findings<'_>, appraisal: &Appraisal) {
    let money = |amount| appraisal.currency().short(amount);
    if let Some(rung) = appraisal.do_nothing.ladder.iter().find(|rung| !rung.funded && rung.at_risk > 0.0) {
        let text =
            format!("Doing nothing is not free of risk: \"{}\" puts {} at risk.", rung.title(), money(rung.at_risk));
        findings.add(Is::MoneyAtRisk, text, &[]);
    }
    for option in appraisal.options.iter().filter(|option| option.ladder.is_empty()) {
        let Some(outlay) = option.gross_outlay else { continue };
        let shared = option.budget.iter().map(|year| year.capex + year.opex).sum::<f64>() - outlay;
        if shared > option.money_at_risk {
            let text = format!(
                "The money at risk for {} leaves out {} of costs that it shares with doing nothing. If it signs for any of them, add a stage with that commitment.",
                name(&option.id),
                money(shared)
            );
            findings.add(Is::MoneyAtRisk, text, &[]);
        }
    }
}

fn overrun(findings: &mut Findings<'_>, appraisal: &Appraisal) {
    let preferred = &appraisal.preferred;
    let Some(overrun) = preferred.overrun_to_erase else { return };
    let rounded = |fraction: f64| percent((fraction * 1e3).round() / 1e3);
    let mut text = format!("A cost overrun of {} would erase the NPV.", rounded(overrun));
    let (rival, npv) = appraisal.best_rival(&preferred.id);
    if rival != DO_NOTHING && npv < preferred.npv.mid {
        let enough = rounded(overrun * (1.0 - npv / preferred.npv.mid));
        text += &format!(" One of {enough}, on this option alone, would put {} ahead.", name(rival));
    }
    findings.add(Is::CostOverrun, text, &[]);
}

fn sunk(findings: &mut Findings<'_>, appraisal: &Appraisal) {
    let Some(sunk) = &appraisal.sunk else { return };
    let [spent, planned, stopping] =
        [sunk.spent, sunk.planned, sunk.cost_of_stopping].map(|amount| appraisal.currency().short(amount));
    let mut text = format!(
        "As of {}, {spent} is spent against a plan of {planned}. It is sunk: the NPV is of going on against stopping, which would cost {stopping}.",
        sunk.as_of
    );
    if !sunk.without_actuals.is_empty() {
        text += &format!(" These lines have no actuals and are taken as planned: {}.", sunk.without_actuals.join(", "));
    }
    findings.add(Is::Sunk, text, &[]);
}
