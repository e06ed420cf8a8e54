//! The whole appraisal: the answer first, then the tables behind it.

use super::sensitivity::{scenarios, switching, tornado};
use super::summary::{NOT_KNOWN, paragraphs, what_if};
use crate::terminal::{table, wrap};
use kriterion_core::appraisal::{Appraisal, BudgetYear, Figure, OptionAppraisal, Rung};
use kriterion_core::case::Case;
use kriterion_core::money::years;
use kriterion_core::vocabulary::{Class, DO_NOTHING, Kind, spoken};

pub fn appraisal(case: &Case, appraisal: &Appraisal) -> String {
    let parts = [
        super::summary(case, Some(appraisal)),
        options(appraisal),
        lines(appraisal),
        cash_flows(appraisal),
        budget(appraisal),
        ladders(appraisal),
        tornado(case, appraisal),
        switching(case, appraisal),
        scenarios(appraisal),
        // Said again, since the top has scrolled away.
        what_if(case, appraisal),
    ];
    paragraphs(parts)
}

/// A titled table, or nothing if it has no rows.
pub(super) fn section(title: &str, headers: &[impl ToString], rows: Vec<Vec<String>>) -> String {
    if rows.is_empty() {
        return String::new();
    }
    format!("{}\n{}", wrap(title, ""), table(headers.iter().map(ToString::to_string), rows))
}

fn options(appraisal: &Appraisal) -> String {
    let (money, idle) = (|amount| appraisal.currency().short(amount), &appraisal.do_nothing);
    let known = |amount: Option<f64>| amount.map_or(NOT_KNOWN.into(), money);
    let if_known =
        |each: &OptionAppraisal, figure, text: String| if each.knows(figure) { text } else { NOT_KNOWN.into() };
    let mut rows = Vec::new();
    let mut row = |label: &str, baseline: Option<f64>, cell: &dyn Fn(&OptionAppraisal) -> String| {
        let start = [label.into(), baseline.map_or(String::new(), money)];
        rows.push(start.into_iter().chain(appraisal.options.iter().map(cell)).collect());
    };
    let any = |test: fn(&OptionAppraisal) -> bool| appraisal.options.iter().any(test);
    row("Present cost", idle.present_cost, &|each| known(each.present_cost));
    let has_residual = any(|each| each.residual_value != 0.0);
    row(if has_residual { "Present benefit and residual" } else { "Present benefit" }, idle.present_benefit, &|each| {
        known(each.present_benefit)
    });
    row("NPV against doing nothing", None, &|each| money(each.npv.mid));
    if any(|each| each.npv.low < each.npv.high) {
        row("  at worst", None, &|each| money(each.npv.low));
        row("  at best", None, &|each| money(each.npv.high));
    }
    if any(|each| each.npv_cash.is_some_and(|cash| cash != each.npv.mid)) {
        row("  on cash alone", None, &|each| known(each.npv_cash));
    }
    if has_residual {
        row("  of which residual value", None, &|each| money(each.residual_value));
    }
    if appraisal.optimism_uplift.is_some() {
        row("  after optimism uplift", None, &|each| each.npv_after_uplift.map_or(String::new(), money));
    }
    let ratio =
        |each: &OptionAppraisal| each.benefit_cost_ratio.map_or("no costs".into(), |ratio| format!("{ratio:.2}"));
    row("Benefit-cost ratio", None, &|each| if_known(each, Figure::BenefitCostRatio, ratio(each)));
    let payback = |time| if time == Some(0.0) { "no deficit".into() } else { years(time) };
    row("Payback", None, &|each| if_known(each, Figure::Payback, payback(each.payback_years)));
    row("Discounted payback", None, &|each| {
        if_known(each, Figure::DiscountedPayback, payback(each.discounted_payback_years))
    });
    row("Gross outlay", None, &|each| known(each.gross_outlay));
    if any(|each| each.costs_avoided != 0.0) {
        row("Costs avoided", None, &|each| money(each.costs_avoided));
    }
    row("Peak funding", None, &|each| known(each.peak_funding));
    let ahead = || idle.ladder.iter().filter(|rung| !rung.funded).map(|rung| rung.at_risk);
    row("At risk by the next gate", ahead().next(), &|each| money(each.money_at_risk));
    if any(|each| each.later_peak().is_some()) || ahead().count() > 1 {
        let most = |each: &OptionAppraisal| money(each.later_peak().map_or(each.money_at_risk, |rung| rung.at_risk));
        row("At risk at the most", ahead().reduce(f64::max), &most);
    }
    let ids = [DO_NOTHING].into_iter().chain(appraisal.options.iter().map(|option| option.id.as_str()));
    let names = ids.map(|id| spoken(id) + if id == appraisal.winner { " (highest NPV)" } else { "" });
    section("Options", &[String::new()].into_iter().chain(names).collect::<Vec<_>>(), rows)
}

fn lines(appraisal: &Appraisal) -> String {
    let money = |amount| appraisal.currency().short(amount);
    let rows = appraisal.lines.iter().map(|line| {
        let kind = match (line.class, line.kind) {
            (Some(Class::WriteOff), _) => "write-off, outside the NPV".into(),
            (_, kind) if !line.cash => format!("{kind}, not cash"),
            (Some(class), Kind::Cost) => format!("cost, {class}"),
            (_, kind) => kind.to_string(),
        };
        let present = if line.class == Some(Class::WriteOff) { String::new() } else { money(line.present_value) };
        let options = spoken(&line.options.join(", "));
        vec![line.label.clone(), kind, options, money(line.amounts.iter().sum()), present]
    });
    section("Lines", &["Line", "Kind", "Options", "Total", "Present value"], rows.collect())
}

fn cash_flows(appraisal: &Appraisal) -> String {
    let option = &appraisal.preferred;
    let headers = ["", "Cash out", "Cash in or saved", "Net cash", "Running total", "Not cash"];
    let width = if option.net_flows == option.cash_flows { 5 } else { 6 };
    let rows = appraisal.statement(option).into_iter().map(|row| {
        let figures = [row.cash_out, row.cash_in, row.net_cash, row.running_total, row.non_cash];
        [row.label].into_iter().chain(figures.map(|amount| appraisal.currency().full(amount))).take(width).collect()
    });
    let residual = if option.residual_value == 0.0 { "" } else { ", with residual value in the last row" };
    let title = format!("Cash flows of {} against doing nothing, undiscounted{residual}", spoken(&option.id));
    section(&title, &headers[..width], rows.collect())
}

fn budget(appraisal: &Appraisal) -> String {
    type Part = fn(&BudgetYear) -> f64;
    let parts: [(&str, Part); 2] = [("capex", |year| year.capex), ("opex", |year| year.opex)];
    let costed = appraisal.options.iter().map(|option| (option.id.as_str(), &option.budget));
    let (mut headers, mut columns) = (vec![String::new()], Vec::new());
    for (id, budget) in [(DO_NOTHING, &appraisal.do_nothing.budget)].into_iter().chain(costed) {
        for (class, part) in parts.into_iter().filter(|(_, part)| budget.iter().any(|year| part(year) != 0.0)) {
            headers.push(format!("{} {class}", spoken(id)));
            columns.push(budget.iter().map(part).collect::<Vec<f64>>());
        }
    }
    let years = appraisal.preferred.budget.iter().enumerate();
    let rows = years.filter(|(index, _)| columns.iter().any(|column| column[*index] != 0.0)).map(|(index, year)| {
        let amounts = columns.iter().map(|column| appraisal.currency().short(column[index]));
        [year.year.clone()].into_iter().chain(amounts).collect()
    });
    section("Budget: gross cash costs by financial year", &headers, rows.collect())
}

fn ladders(appraisal: &Appraisal) -> String {
    let money = |amount| appraisal.currency().short(amount);
    let row = |rung: &Rung| {
        let notes = rung.duration.iter().map(String::as_str).chain(rung.funded.then_some("funded"));
        let stage = notes.fold(rung.title(), |stage, note| format!("{stage}, {note}"));
        let sums = [rung.amount, rung.commitment, rung.exit_cost, rung.at_risk].map(money);
        [stage, rung.action.to_string()].into_iter().chain(sums).chain([rung.resolves.join(", ")]).collect()
    };
    let headers = ["Stage", "Action", "Amount", "Committed", "Exit cost", "At risk", "Resolves"];
    let ids = [DO_NOTHING].into_iter().chain(appraisal.options.iter().map(|option| option.id.as_str()));
    let tables = ids.map(|id| {
        section(
            &format!("Funding ladder of {}", spoken(id)),
            &headers,
            appraisal.ladder(Some(id)).iter().map(row).collect(),
        )
    });
    paragraphs(tables)
}
