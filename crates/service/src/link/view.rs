//! What linking shows, in the terminal and in the workbench.

use super::{Behind, InputCandidate, NpvCandidate, Planned};
use kriterion_core::case::Case;
use kriterion_core::findings::{Finding, FindingKind};
use kriterion_core::load::{Loaded, load};
use kriterion_core::money::{number, percent};
use kriterion_core::vocabulary::spoken;
use kriterion_web::document::{Block, Text};

pub fn npv_candidates(candidates: &[NpvCandidate]) -> Vec<Block> {
    if candidates.is_empty() {
        return vec![Block::paragraph("The workbook has no formula that gives a number, so there is nothing to link.")];
    }
    let rows =
        candidates.iter().map(|each| vec![(&each.cell).into(), (&each.label).into(), Text::figure(number(each.value))]);
    let table = titled_table("Cells that may hold the NPV, the likeliest first", &["Cell", "Label", ">Value"], rows);
    let refused =
        candidates.iter().filter_map(|each| each.refusal.as_ref()).map(|refusal| format!("{refusal}.").into());
    [table].into_iter().chain(Block::listed("These cannot be linked", refused)).collect()
}

/// The first `most` inputs, and the rows that may be the cash flows.
pub fn behind(npv: &str, behind: &Behind, most: usize) -> Vec<Block> {
    let row = |each: &InputCandidate| {
        vec![(&each.cell).into(), (&each.label).into(), Text::figure(value(each)), Text::figure(effect(each))]
    };
    let caption = format!("Typed numbers that move {npv} most");
    let head = ["Cell", "Label", ">Value", ">NPV if a tenth larger"];
    let inputs =
        (!behind.inputs.is_empty()).then(|| titled_table(&caption, &head, behind.inputs.iter().take(most).map(row)));
    let flows = behind
        .cash_flows
        .iter()
        .map(|each| format!("{}: {}{}", each.cells, each.label, reconciles(each.reconciles_at)).into());
    inputs.into_iter().chain(Block::listed("Rows that may be its cash flows", flows)).collect()
}

pub fn value(input: &InputCandidate) -> String {
    if input.percentage { percent(input.value) } else { number(input.value) }
}

pub fn effect(input: &InputCandidate) -> String {
    match input.effect {
        Some(effect) if effect > 0.0 => format!("+{}", number(effect)),
        Some(effect) => number(effect),
        None => "not measured".into(),
    }
}

pub fn reconciles(rate: Option<f64>) -> String {
    rate.map_or(String::new(), |rate| format!(", which discounts to the NPV at {}", percent(rate)))
}

/// A case's link as it stands, and what the review of the workbook found.
pub fn link(Loaded { case, appraisal }: &Loaded) -> Vec<Block> {
    let (Some(link), Some(appraisal)) = (case.link(), appraisal) else { return Vec::new() };
    let options = link.options.iter().map(|option| {
        let appraised = appraisal.options.iter().find(|each| each.id == option.id);
        let npv = appraised.map_or("the baseline".into(), |each| Text::figure(case.currency().full(each.npv.mid)));
        let flows = option.cash_flows.as_ref().map_or(Text::absent("not named"), Text::from);
        vec![spoken(&option.id).into(), (&option.npv).into(), flows, npv]
    });
    let mut blocks = vec![titled_table(
        &format!("Linked to {}", link.file_name()),
        &["Option", "NPV cell", "Cash flows", ">NPV"],
        options,
    )];
    if !link.inputs.is_empty() {
        let rows = link.inputs.iter().filter_map(|input| input_row(case, &input.assumption, &input.cell));
        blocks.push(titled_table("Inputs", &["Assumption", "Label", "Cell", ">Value", ">Range"], rows));
    }
    let is_of_cells = |finding: &&Finding| {
        finding.kind == FindingKind::WorkbookReview
            || finding.kind == FindingKind::UnusedAssumption && !finding.cells.is_empty()
    };
    let remarks = appraisal.findings.iter().filter(is_of_cells);
    let review = Block::listed("Review of the workbook", remarks.map(|finding| (&finding.text).into()));
    blocks.push(
        review.unwrap_or_else(|| Block::paragraph("The review of the workbook's formulas found nothing to ask about.")),
    );
    blocks
}

/// What an exported workbook changes as it comes back.
pub fn returned(planned: &Planned) -> Vec<Block> {
    let changes = Block::listed("Changes", planned.changes.iter().map(Text::from));
    let npv = load(&planned.sources).ok().and_then(|Loaded { case, appraisal }| {
        let npv = case.currency().full(appraisal?.preferred.npv.mid);
        Some(Block::paragraph(format!("The case's net present value is then {npv}, as the workbook's is.")))
    });
    [changes.unwrap_or_else(|| Block::paragraph("No input differs from the case's."))].into_iter().chain(npv).collect()
}

/// A table's caption is not shown in the terminal, so it is a heading too.
fn titled_table(title: &str, head: &[&str], rows: impl IntoIterator<Item = Vec<Text>>) -> Block {
    Block::part(title, vec![Block::table(title, head, rows)])
}

fn input_row(case: &Case, id: &str, cell: &str) -> Option<Vec<Text>> {
    let (assumption, currency) = (case.assumption(id)?, case.currency());
    let unit = assumption.unit.as_deref();
    let range = match assumption.range {
        [low, high] if low == high => Text::absent("not given"),
        range => Text::figure(currency.range(range, unit)),
    };
    Some(vec![
        id.into(),
        assumption.title().into(),
        cell.into(),
        Text::figure(currency.quantity(assumption.value, unit)),
        range,
    ])
}
