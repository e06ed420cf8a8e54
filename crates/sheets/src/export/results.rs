//! The Results sheet. Its formulas store the engine's own figures, so recalculating checks the engine.

use super::inputs::look_of;
use super::page::{Look, Page, Written, column, warning};
use super::workings::{Course, Versus, Workings};
use kriterion_core::appraisal::{Appraisal, OptionAppraisal};
use kriterion_core::model::Model;
use kriterion_core::vocabulary::{DO_NOTHING, spoken};
use rust_xlsxwriter::{Chart, ChartAxisLabelPosition, ChartLegendPosition, ChartType, Format};

const CHART_ROWS: u32 = 18;

pub fn write(
    page: &mut Page,
    model: &Model<'_>,
    appraisal: &Appraisal,
    workings: &Workings,
    uplift: Option<&str>,
) -> Written {
    page.sheet.set_column_range_width(1, 8, 19)?.set_print_fit_to_pages(1, 0);
    page.text(0, "Each option is measured against doing nothing. Present costs and benefits are its own.")?;
    let headings = [
        "Option",
        "NPV",
        "NPV on cash alone",
        "Present cost",
        "Present benefit",
        "Benefit-cost ratio",
        "Peak funding",
        "Payback, years",
    ];
    page.headings(&headings.into_iter().chain(uplift.map(|_| "NPV after uplift")).collect::<Vec<_>>(), 1)?;
    let (first, idle) = (page.row, &workings.do_nothing);
    page.text(0, &spoken(DO_NOTHING))?;
    page.number(1, 0.0, Look::Money)?;
    page.formula(3, &idle.costs.present(), appraisal.do_nothing.present_cost.unwrap_or_default(), Look::Money)?;
    page.formula(4, &idle.benefits.present(), appraisal.do_nothing.present_benefit.unwrap_or_default(), Look::Money)?;
    page.row += 1;
    for (option, (course, versus)) in appraisal.options.iter().zip(&workings.options) {
        figures(page, model, option, course, versus, idle)?;
        if let (Some(uplift), Some(costs), Some(npv)) = (uplift, &versus.own_costs, option.npv_after_uplift) {
            page.formula(8, &format!("{}-{uplift}*{}", versus.net.present(), costs.present()), npv, Look::Money)?;
        }
        page.row += 1;
    }
    let (names, npvs) = (format!("A{}:A{}", first + 1, page.row), format!("B{}:B{}", first + 1, page.row));
    page.row += 1;
    let bold = Format::new().set_bold();
    page.styled(0, "Highest NPV", &bold)?;
    page.worded(1, &format!("INDEX({names},MATCH(MAX({npvs}),{npvs},0))"), &spoken(&appraisal.winner), &bold)?;
    page.row += 2;
    chart(page, model, workings)?;
    ladder(page, model, appraisal, workings)?;
    as_exported(page, model, appraisal, workings)
}

fn figures(
    page: &mut Page,
    model: &Model<'_>,
    option: &OptionAppraisal,
    own: &Course,
    versus: &Versus,
    idle: &Course,
) -> Written {
    page.text(0, &spoken(&option.id))?;
    page.formula(1, &versus.net.present(), option.npv.mid, Look::Money)?;
    page.formula(2, &versus.cash.present(), option.npv_cash.unwrap_or_default(), Look::Money)?;
    page.formula(3, &own.costs.present(), option.present_cost.unwrap_or_default(), Look::Money)?;
    page.formula(4, &own.benefits.present(), option.present_benefit.unwrap_or_default(), Look::Money)?;
    let mut ratio = |column: u16, formula: String, value: Option<f64>, otherwise: &str| {
        let result = value.map_or(otherwise.into(), |value| value.to_string());
        page.worded(column, &formula, &result, &page.format(Look::Ratio))
    };
    let gains = format!("({}+{})", own.benefits.present(), idle.costs.present());
    let losses = format!("({}+{})", own.costs.present(), idle.benefits.present());
    ratio(5, format!("IF({losses}>0,{gains}/{losses},\"no costs\")"), option.benefit_cost_ratio, "no costs")?;

    let (economics, sunk) = (model.economics, model.gate.map_or(0, |gate| gate.finished));
    let years = format!("MAX(0,MAX(Workings!{})-{sunk})/{}", versus.payback.range(), economics.period.per_year());
    let closing = versus.running_cash.at(economics.periods);
    ratio(7, format!("IF(ROUND(Workings!{closing},4)<0,\"never\",{years})"), option.payback_years, "never")?;
    page.formula(
        6,
        &format!("-MIN(0,Workings!{})", versus.running_cash.range()),
        option.peak_funding.unwrap_or_default(),
        Look::Money,
    )
}

fn chart(page: &mut Page, model: &Model<'_>, workings: &Workings) -> Written {
    let across = |row: u32| ("Workings", row, column(0), row, column(model.economics.periods));
    let mut chart = Chart::new(ChartType::Line);
    let first_option = page.row - 3 - workings.options.len() as u32;
    for ((_, versus), row) in workings.options.iter().zip(first_option..) {
        let series = chart.add_series().set_name(("Results", row, 0));
        series.set_categories(across(workings.period_row)).set_values(across(versus.running_present.index));
    }
    chart.title().set_name("Running present value against doing nothing");
    let axis = format!("Period ({}s)", model.economics.period);
    chart.x_axis().set_name(&axis).set_label_position(ChartAxisLabelPosition::Low);
    chart.y_axis().set_num_format(format!("{0};-{0}", page.money));
    chart.legend().set_position(ChartLegendPosition::Bottom);
    chart
        .set_width(900)
        .set_height(CHART_ROWS * 20 - 10)
        .set_alt_text("Each option's running present value, by period");
    page.sheet.insert_chart(page.row, 0, &chart)?;
    page.row += CHART_ROWS;
    Ok(())
}

fn ladder(page: &mut Page, model: &Model<'_>, appraisal: &Appraisal, workings: &Workings) -> Written {
    let option = &appraisal.preferred;
    if !option.ladder.is_empty() {
        let title = format!("Funding ladder: {}", spoken(&option.id));
        page.headings(&[&title, "Amount", "Spent by the gate", "Committed", "Exit cost", "At risk"], 1)?;
    }
    let stages = model.stages.iter().zip(&workings.stages).filter(|(each, _)| each.stage.belongs_to(&option.id));
    let (first, mut committed, mut leaving) = (page.row + 1, "0", "0");
    for (rung, (_, [amount, commitment, exit_cost])) in option.ladder.iter().zip(stages) {
        let row = page.row + 1;
        (committed, leaving) = (commitment.as_deref().unwrap_or(committed), exit_cost.as_deref().unwrap_or(leaving));
        page.text(0, &rung.label.clone().unwrap_or_else(|| spoken(&rung.id)))?;
        page.formula(1, amount.as_deref().unwrap_or("0"), rung.amount, Look::Money)?;
        page.formula(2, &format!("SUM(B{first}:B{row})"), rung.spent, Look::Money)?;
        page.formula(3, committed, rung.commitment, Look::Money)?;
        page.formula(4, leaving, rung.exit_cost, Look::Money)?;
        page.formula(5, &format!("SUM(C{row}:E{row})"), rung.at_risk, Look::Money)?;
        page.row += 1;
    }
    Ok(())
}

/// Figures that take a search, which formulas cannot do.
fn as_exported(page: &mut Page, model: &Model<'_>, appraisal: &Appraisal, workings: &Workings) -> Written {
    const FRESH: &str = "The figures below are as exported. They do not follow the inputs.";
    const STALE: &str = "The inputs have changed, so the figures below are out of date.";
    page.row += 1;
    let notice = page.row;
    page.headings(&["Range", "Lowest NPV", "NPV", "Highest NPV"], 1)?;
    let mut moves = Vec::new();
    for (option, (_, versus)) in appraisal.options.iter().zip(&workings.options) {
        page.text(0, &spoken(&option.id))?;
        for (column, npv) in (1..).zip([option.npv.low, option.npv.mid, option.npv.high]) {
            page.number(column, npv, Look::Money)?;
        }
        page.row += 1;
        moves.push(format!("ABS(C{}-{})", page.row, versus.net.present()));
    }
    let next = std::mem::replace(&mut page.row, notice);
    page.worded(0, &format!("IF({}<0.5,\"{FRESH}\",\"{STALE}\")", moves.join("+")), FRESH, &warning())?;
    page.row = next;

    let option = &appraisal.preferred;
    if !option.tornado.is_empty() {
        let title = format!("What moves the NPV: {}", spoken(&option.id));
        page.headings(&[&title, "NPV at its low", "NPV at its high", "Swing", "NPV is zero at"], 1)?;
    }
    for bar in &option.tornado {
        let Some(assumption) = model.case.assumption(&bar.assumption) else { continue };
        page.text(0, &assumption.title())?;
        for (column, amount) in (1..).zip([bar.npv_at_min, bar.npv_at_max, bar.swing]) {
            page.number(column, amount, Look::Money)?;
        }
        match bar.switching_value {
            Some(value) => page.number(4, value, look_of(assumption, &appraisal.currency))?,
            None => page.styled(4, "no value", &page.format(Look::Plain))?,
        }
        page.row += 1;
    }
    page.headings(&[&format!("Budget: {}", spoken(&option.id)), "Capex", "Opex"], 1)?;
    for year in &option.budget {
        page.text(0, &year.year)?;
        page.number(1, year.capex, Look::Money)?;
        page.number(2, year.opex, Look::Money)?;
        page.row += 1;
    }
    Ok(())
}
