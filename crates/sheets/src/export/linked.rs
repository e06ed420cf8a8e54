//! The appraisal of a linked case. Its formulas are in the person's own workbook, so this holds results alone.

use super::inputs::look_of;
use super::page::{Look, Page, Written};
use super::{about, what_if};
use kriterion_core::appraisal::{Appraisal, OptionAppraisal};
use kriterion_core::case::Case;
use kriterion_core::vocabulary::spoken;
use rust_xlsxwriter::{DocProperties, Workbook};

pub fn build(case: &Case, appraisal: &Appraisal) -> Written<Vec<u8>> {
    let banner = what_if(appraisal);
    let page = |name: &str| Page::new(name, &case.brief.title, banner.as_deref(), appraisal.currency());
    let (mut about, mut results) = (page("About")?, page("Sensitivity")?);
    let file = appraisal.workbook.as_deref().unwrap_or_default();
    let how_to_use = format!("These are values, worked out by {file}. To change an input, change it there.");
    about::write(&mut about, case, appraisal, &how_to_use)?;

    results.sheet.set_column_range_width(1, 7, 19)?.set_print_fit_to_pages(1, 0);
    results.headings(&["Option", "Lowest NPV", "NPV", "Highest NPV"], 1)?;
    for option in &appraisal.options {
        results.text(0, &spoken(&option.id))?;
        for (column, npv) in (1..).zip([option.npv.low, option.npv.mid, option.npv.high]) {
            results.number(column, npv, Look::Money)?;
        }
        results.row += 1;
    }
    for option in &appraisal.options {
        inputs(&mut results, case, option)?;
        cash_flows(&mut results, option)?;
    }

    let mut book = Workbook::new();
    book.set_properties(&DocProperties::new().set_title(&case.brief.title));
    book.push_worksheet(about.sheet);
    book.push_worksheet(results.sheet);
    book.save_to_buffer()
}

fn inputs(page: &mut Page, case: &Case, option: &OptionAppraisal) -> Written {
    if !option.tornado.is_empty() {
        let title = format!("Inputs: {}", spoken(&option.id));
        page.headings(
            &[title.as_str(), "Cell", "Value", "Low", "High", "NPV at low", "NPV at high", "Switching value"],
            1,
        )?;
    }
    for bar in &option.tornado {
        let Some(assumption) = case.assumption(&bar.assumption) else { continue };
        let input = case.link().and_then(|link| link.inputs.iter().find(|input| input.assumption == bar.assumption));
        let (look, plain) = (look_of(assumption, case.currency().0), page.format(Look::Plain));
        page.text(0, &assumption.title())?;
        page.styled(1, input.map_or("", |input| &input.cell), &plain)?;
        for (column, value) in (2..).zip([assumption.value, assumption.range[0], assumption.range[1]]) {
            page.number(column, value, look)?;
        }
        page.number(5, bar.npv_at_min, Look::Money)?;
        page.number(6, bar.npv_at_max, Look::Money)?;
        match bar.switching_value {
            Some(value) => page.number(7, value, look)?,
            None => page.styled(7, "none", &plain)?,
        }
        page.row += 1;
    }
    Ok(())
}

fn cash_flows(page: &mut Page, option: &OptionAppraisal) -> Written {
    if !option.cash_flows.is_empty() {
        page.headings(&[format!("Cash flows: {}", spoken(&option.id)), "Net".into()], 1)?;
    }
    for (period, flow) in option.cash_flows.iter().enumerate() {
        page.text(0, &format!("Period {period}"))?;
        page.number(1, *flow, Look::Money)?;
        page.row += 1;
    }
    Ok(())
}
