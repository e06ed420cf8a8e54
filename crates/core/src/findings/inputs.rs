//! Findings about the model itself: assumptions that drive nothing, and the review of a linked workbook.

use super::{FindingKind as Is, Findings};
use crate::appraisal::{Appraisal, Figure};
use crate::case::{Assumption, Link, Workbook};
use crate::model::Model;
use std::collections::BTreeSet;

pub(super) fn find(findings: &mut Findings<'_>, model: &Model<'_>, appraisal: &Appraisal) {
    unused(findings, model, appraisal);
    let Some(link) = model.case.link() else { return };
    let Some(workbook) = link.opened.0.as_deref() else { return };
    for remark in workbook.review(model.case.brief.ask.amount / link.scale) {
        findings.add_about_cells(Is::WorkbookReview, remark.text, &[], remark.cells);
    }
    no_outlay(findings, link, appraisal);
    overridden(findings, link, workbook);
}

/// A range that starts one cell late gives a peak funding of nothing.
fn no_outlay(findings: &mut Findings<'_>, link: &Link, appraisal: &Appraisal) {
    for option in &appraisal.options {
        let cells = link.options.iter().find(|each| each.id == option.id).and_then(|each| each.cash_flows.as_ref());
        let is_suspect = option.peak_funding == Some(0.0) && !option.knows(Figure::DiscountedPayback);
        let Some(cells) = cells.filter(|_| is_suspect) else { continue };
        let text = format!(
            "The cash flows in {cells} are never in deficit, and are not shown to discount to the NPV. If they leave out \
             the outlay at the start, the payback, the peak funding and the money at risk are too low."
        );
        findings.add_about_cells(Is::WorkbookReview, text, &[], vec![cells.clone()]);
    }
}

fn unused(findings: &mut Findings<'_>, model: &Model<'_>, appraisal: &Appraisal) {
    let case = model.case;
    let bars = appraisal.options.iter().flat_map(|option| &option.tornado).map(|bar| &bar.assumption);
    let in_lines = model.lines.iter().flat_map(|line| line.assumptions.iter().copied());
    let elsewhere = in_lines.chain(model.stage_assumptions()).map(|index| &case.assumptions[index].id);
    let used: BTreeSet<&String> = bars.chain(elsewhere).chain(&model.economics.avoided_loss).collect();
    let unused: Vec<&Assumption> = case.assumptions.iter().filter(|each| !used.contains(&each.id)).collect();
    let cell = |assumption: &Assumption| {
        case.link()?.inputs.iter().find(|input| input.assumption == assumption.id).map(|input| input.cell.clone())
    };
    let named = |each: &&Assumption| cell(each).map_or(each.title(), |cell| format!("{} ({cell})", each.title()));
    let names = unused.iter().map(named).collect::<Vec<_>>().join(", ");
    let text = match unused.len() {
        0 => return,
        1 => format!("This assumption drives nothing, so the NPV's range does not test it: {names}."),
        _ => format!("These assumptions drive nothing, so the NPV's range does not test them: {names}."),
    };
    let ids: Vec<&str> = unused.iter().map(|each| each.id.as_str()).collect();
    findings.add_about_cells(Is::UnusedAssumption, text, &ids, unused.iter().filter_map(|each| cell(each)).collect());
}

/// The case's value goes into the cell, so the NPV shown is then not the one that the workbook shows.
fn overridden(findings: &mut Findings<'_>, link: &Link, workbook: &dyn Workbook) {
    let case = findings.case;
    for (input, in_file) in link.inputs.iter().zip(workbook.input_values()) {
        let Some(assumption) = case.assumption(&input.assumption) else { continue };
        if (assumption.value - in_file).abs() > 1e-12 * in_file.abs() {
            let [ours, theirs] =
                [assumption.value, in_file].map(|value| case.currency().quantity(value, assumption.unit.as_deref()));
            let text = format!(
                "These figures take {} as {ours}, where the workbook has {theirs} in {}. So they differ from the workbook's own.",
                assumption.title(),
                input.cell
            );
            findings.add_about_cells(Is::DiffersFromWorkbook, text, &[&assumption.id], vec![input.cell.clone()]);
        }
    }
}
