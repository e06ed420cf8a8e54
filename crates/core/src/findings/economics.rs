//! Findings about the figures.

use super::{FindingKind as Is, Findings, option_name as name, spending};
use crate::appraisal::{Appraisal, LineResult};
use crate::money::{count, percent};
use crate::vocabulary::{Class, DO_NOTHING, Kind, spoken};

pub(super) fn find(findings: &mut Findings<'_>, appraisal: &Appraisal, rules: u32) {
    winners(findings, appraisal);
    decisive_assumptions(findings, appraisal);
    spending::find(findings, appraisal);
    caveats(findings, appraisal);
    range_caveats(findings, appraisal, rules);
}

fn winners(findings: &mut Findings<'_>, appraisal: &Appraisal) {
    let money = |amount| appraisal.currency().short(amount);
    let (preferred, winner) = (&appraisal.preferred, &appraisal.winner);
    let best = appraisal.option(winner).map_or(0.0, |option| option.npv.mid);
    if best > preferred.npv.mid {
        let (ours, theirs, gap) = (name(&preferred.id), name(winner), money(best - preferred.npv.mid));
        let caveat = if preferred.avoided_loss.is_some() { " before any avoided loss" } else { "" };
        let text = format!(
            "The preferred option, {ours}, loses to {theirs} by {gap}{caveat}: its NPV is {}.",
            money(preferred.npv.mid)
        );
        findings.add(Is::PreferredLoses, text, &[]);
    }
    if appraisal.winner_on_cash != *winner {
        let cash = |id: &str| appraisal.option(id).and_then(|option| option.npv_cash).unwrap_or(0.0);
        let (other, gap) = (name(&appraisal.winner_on_cash), money(cash(&appraisal.winner_on_cash) - cash(winner)));
        let text = format!(
            "On cash alone, {other} beats {} by {gap}. The answer rests on value that reaches no budget.",
            name(winner)
        );
        findings.add(Is::CashChangesWinner, text, &[]);
    }
    for scenario in appraisal.scenarios.iter().filter(|scenario| scenario.winner != *winner) {
        let npv = |id: &str| scenario.npv.get(id).copied().unwrap_or(0.0);
        let (title, gap) = (scenario.title(), money(npv(&scenario.winner) - npv(winner)));
        let text = format!("In the scenario \"{title}\", {} beats {} by {gap}.", name(&scenario.winner), name(winner));
        findings.add(Is::ScenarioChangesWinner, text, &[]);
    }
    if appraisal.winner_before_residual != *winner {
        let text =
            format!("Without residual values, {} beats {}.", name(&appraisal.winner_before_residual), name(winner));
        findings.add(Is::ResidualChangesWinner, text, &[]);
    }
    if let Some(horizon) = &appraisal.shorter_horizon {
        let length = match (horizon.periods, appraisal.period.per_year()) {
            (periods, per_year) if periods % per_year == 0 => count((periods / per_year) as f64, "year"),
            (periods, _) => count(periods as f64, &appraisal.period.to_string()),
        };
        let text = format!("The horizon matters: over {length}, {} beats {}.", name(&horizon.winner), name(winner));
        findings.add(Is::HorizonChangesWinner, text, &[]);
    }
    if let (Some(uplift), Some(after)) = (appraisal.optimism_uplift, preferred.npv_after_uplift) {
        let changed = appraisal.winner_after_uplift.as_ref().filter(|other| *other != winner);
        let then = changed.map_or(String::new(), |other| format!(", and {} then wins", name(other)));
        let text = format!(
            "An optimism uplift of {} on costs takes the NPV from {} to {}{then}.",
            percent(uplift),
            money(preferred.npv.mid),
            money(after)
        );
        findings.add(Is::OptimismUplift, text, &[]);
    }
    if let Some(loss) = preferred.avoided_loss {
        let mut text =
            format!("An avoided loss of {} to {} stands outside the NPV.", money(loss.low), money(loss.high));
        if preferred.npv.mid < 0.0 {
            text += &format!(
                " The proposal pays if it avoids losses worth over {} today, so the NPV alone cannot decide it.",
                money(-preferred.npv.mid)
            );
        }
        let id = findings.case.economics.as_ref().and_then(|economics| economics.avoided_loss.as_deref());
        findings.add(Is::AvoidedLoss, text, id.as_slice());
    }
}

fn decisive_assumptions(findings: &mut Findings<'_>, appraisal: &Appraisal) {
    let currency = appraisal.currency();
    for crossover in appraisal.crossovers.iter().filter(|crossover| crossover.within_range) {
        let Some(assumption) = findings.case.assumption(&crossover.assumption) else { continue };
        let unit = assumption.unit.as_deref();
        let text = format!(
            "If the {} is {} {}, {} wins. The case assumes {} (range {}) on {} evidence. Learning the truth could save up to {}.",
            assumption.title(),
            if crossover.value <= assumption.value { "below" } else { "above" },
            currency.threshold(crossover.value, unit),
            name(&crossover.then_wins),
            currency.quantity(assumption.value, unit),
            currency.range(assumption.range, unit),
            assumption.evidence_strength,
            currency.short(crossover.loss_at_bad_end),
        );
        findings.add(Is::DecisiveAssumption, text, &[&assumption.id]);
    }
    let npv = &appraisal.preferred.npv;
    let alone = appraisal.preferred.tornado.iter().any(|bar| bar.npv_at_min.min(bar.npv_at_max) < 0.0);
    if npv.mid > 0.0 && npv.low < 0.0 && !alone {
        let text = format!(
            "No one assumption makes the NPV negative, but several together can take it to {}.",
            currency.short(npv.low)
        );
        findings.add(Is::NegativeCorner, text, &[]);
    }
}

fn caveats(findings: &mut Findings<'_>, appraisal: &Appraisal) {
    let currency = appraisal.currency();
    let preferred = &appraisal.preferred;
    if let Some(cash) = preferred.npv_cash.filter(|cash| (preferred.npv.mid - cash).abs() > 0.5) {
        let [whole, non_cash, cash] =
            [preferred.npv.mid, preferred.npv.mid - cash, cash].map(|npv| currency.short(npv));
        let text = format!("The NPV of {whole} counts {non_cash} that is not cash. On cash alone it is {cash}.");
        findings.add(Is::NonCash, text, &[]);
    }
    for line in &appraisal.lines {
        if line.class == Some(Class::WriteOff) {
            let total = currency.short(line.amounts.iter().sum());
            findings.add(
                Is::WriteOff,
                format!(
                    "\"{}\" ({total}) is a write-off: it hits the accounts, and is left out of the NPV.",
                    line.label
                ),
                &[],
            );
        } else if line.kind == Kind::Cost && !line.cash {
            let text = format!(
                "\"{}\" is a non-cash cost and counts in the NPV. If it is an accounting write-off, give it the class write_off.",
                line.label
            );
            findings.add(Is::WriteOff, text, &[]);
        }
    }
    let is_own = |line: &LineResult, id: &String| line.options == std::slice::from_ref(id);
    let is_costed = |id| appraisal.workbook.is_some() || appraisal.lines.iter().any(|line| is_own(line, id));
    for option in appraisal.options.iter().filter(|option| !is_costed(&option.id)) {
        let text = format!("No line belongs to {} alone. Check that its costs are all there.", name(&option.id));
        findings.add(Is::UncostedOption, text, &[]);
    }
    let uncosted =
        findings.case.brief.alternatives.iter().filter(|id| *id != DO_NOTHING && appraisal.option(id).is_none());
    let uncosted: Vec<String> = uncosted.map(|id| spoken(id)).collect();
    if !uncosted.is_empty() {
        findings.add(
            Is::UncostedOption,
            format!("These alternatives have no figures of their own: {}.", uncosted.join(", ")),
            &[],
        );
    }
}

fn range_caveats(findings: &mut Findings<'_>, appraisal: &Appraisal, rules: u32) {
    let (currency, npv) = (appraisal.currency(), &appraisal.preferred.npv);
    if !npv.exact {
        let text = match rules {
            1 => "There are too many corners to search exactly, so the true NPV range may be wider than the one shown.",
            _ => "The NPV's range is the widest that a search found. The search is not exact, so it may be wider.",
        };
        findings.add(Is::RangeCaveat, text.into(), &[]);
    }
    if let Some(point) = &npv.worse_inside
        && let Some(assumption) = findings.case.assumption(&point.assumption)
    {
        let (unit, worst) = (assumption.unit.as_deref(), currency.short(point.npv));
        let (opening, value) = match rules {
            1 => ("A point worse than the low corner lies inside a range", currency.quantity(point.value, unit)),
            _ => ("The worst case lies inside a range, not at an end", currency.threshold(point.value, unit)),
        };
        let text = format!("{opening}: with {} at {value}, the NPV falls to {worst}.", assumption.title());
        findings.add(Is::RangeCaveat, text, &[&assumption.id]);
    }
}
