//! The headline figures and the findings.

use crate::terminal::{one_line, wrap};
use kriterion_core::appraisal::{Appraisal, Figure, OptionAppraisal};
use kriterion_core::case::Case;
use kriterion_core::findings::{Finding, find, option_name};
use kriterion_core::money::years;
use kriterion_core::vocabulary::spoken;

/// What a reader should know of a case before any model speaks.
pub fn summary(case: &Case, appraisal: Option<&Appraisal>) -> String {
    match appraisal {
        Some(appraisal) => paragraphs([
            heading(case),
            what_if(case, appraisal),
            headline(case, appraisal),
            findings(&appraisal.findings),
        ]),
        None => paragraphs([heading(case), findings(&find(case, None))]),
    }
}

pub fn heading(case: &Case) -> String {
    let brief = &case.brief;
    let title = one_line(format_args!("{} ({})", brief.title, brief.id));
    [title, wrap(&brief.decision_requested, ""), case.realism().meaning().into()].join("\n")
}

pub fn findings(findings: &[Finding]) -> String {
    if findings.is_empty() {
        return "No findings.".into();
    }
    let numbered = findings.iter().zip(1..).map(|(finding, number)| wrap(&finding.text, &format!("{number:>3}. ")));
    format!("Findings, most important first\n{}", numbered.collect::<Vec<_>>().join("\n"))
}

/// Empty for a case as it is written.
pub(super) fn what_if(case: &Case, appraisal: &Appraisal) -> String {
    let settings = appraisal.what_if.iter().map(|setting| {
        let unit = case.assumption(&setting.id).and_then(|assumption| assumption.unit.as_deref());
        format!("{} = {}", setting.id, appraisal.currency().quantity(setting.value, unit))
    });
    match settings.collect::<Vec<_>>().join("; ") {
        none if none.is_empty() => none,
        settings => wrap(format_args!("WHAT-IF, not the case as written: {settings}. Nothing is saved."), ""),
    }
}

pub(super) fn paragraphs(parts: impl IntoIterator<Item = String>) -> String {
    parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n\n")
}

fn headline(case: &Case, appraisal: &Appraisal) -> String {
    let (money, option) = (|amount| appraisal.currency().short(amount), &appraisal.preferred);
    let npv = &option.npv;
    let range = if npv.low < npv.high {
        format!(", in a range of {} to {}", money(npv.low), money(npv.high))
    } else {
        String::new()
    };
    let (rival, rival_npv) = appraisal.best_rival(&option.id);
    let standing = match npv.mid - rival_npv {
        lead if lead > 0.0 => format!("first, {} ahead of {}", money(lead), option_name(rival)),
        lead if lead < 0.0 => format!("{} behind {}", money(-lead), option_name(rival)),
        _ => format!("level with {}", option_name(rival)),
    };
    let caveat = match &appraisal.winner_on_cash {
        _ if option.avoided_loss.is_some() => ", before any avoided loss".into(),
        best if *best != appraisal.winner => format!("; on cash alone, {} is first", option_name(best)),
        _ => String::new(),
    };
    let replaced = match option.costs_avoided {
        0.0 => String::new(),
        avoided => format!(", in place of {} for doing nothing", money(avoided)),
    };
    let rows = [
        ("Ask", Some(format!("{} over {}", money(case.brief.ask.amount), case.brief.ask.duration))),
        ("NPV", Some(format!("{} against doing nothing{range}", money(npv.mid)))),
        ("On cash alone", option.npv_cash.filter(|cash| *cash != npv.mid).map(money)),
        (
            "With uplift",
            option.npv_after_uplift.map(|npv| format!("{} after the optimism uplift on costs", money(npv))),
        ),
        (
            "Avoided loss",
            option.avoided_loss.map(|loss| format!("{} to {}, outside the NPV", money(loss.low), money(loss.high))),
        ),
        ("Standing", Some(standing + &caveat)),
        ("Payback", Some(payback(appraisal, option))),
        ("Gross outlay", option.gross_outlay.map(|outlay| format!("{} over the horizon{replaced}", money(outlay)))),
        (
            "Peak funding",
            Some(
                option
                    .peak_funding
                    .map_or(NOT_KNOWN.into(), |peak| format!("{}, net of cash coming in or saved", money(peak))),
            ),
        ),
        ("Money at risk", Some(at_risk(appraisal, option))),
    ];
    let rows = rows.into_iter().filter_map(|(label, text)| Some(wrap(text?, &format!("  {label:<15}"))));
    let title = one_line(format_args!("Preferred option: {}", spoken(&option.id)));
    [title].into_iter().chain(rows).chain([wrap(&appraisal.convention, "")]).collect::<Vec<_>>().join("\n")
}

pub(super) const NOT_KNOWN: &str = "not known";

fn payback(appraisal: &Appraisal, option: &OptionAppraisal) -> String {
    let discounted =
        if option.knows(Figure::DiscountedPayback) { years(option.discounted_payback_years) } else { NOT_KNOWN.into() };
    match option.payback_years {
        _ if !option.knows(Figure::Payback) => format!("{NOT_KNOWN}, since no cash-flow row is linked"),
        None => "never, within the horizon".into(),
        Some(0.0) => format!("no {} ends in deficit, though money may go out before it comes in", appraisal.period),
        time if option.payback_needs_residual => format!("{}, and only by counting residual value", years(time)),
        time => format!("{}; discounted, {discounted}", years(time)),
    }
}

fn at_risk(appraisal: &Appraisal, option: &OptionAppraisal) -> String {
    let money = |amount| appraisal.currency().short(amount);
    let Some(next) = option.ahead().first() else {
        return format!("{}, with no gate ahead at which to stop", money(option.money_at_risk));
    };
    let later =
        option.later_peak().map(|rung| format!(", rising to {} with \"{}\"", money(rung.at_risk), rung.title()));
    format!("{} with \"{}\"{}", money(next.at_risk), next.title(), later.unwrap_or_default())
}
