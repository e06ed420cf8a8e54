//! The About sheet: what the workbook is, and what a reviewer would point out.

use super::page::{Page, Written};
use kriterion_core::appraisal::Appraisal;
use kriterion_core::case::Case;
use rust_xlsxwriter::{Format, FormatAlign};

const WIDTH: usize = 110;
pub const LIVE: &str = "Change the blue cells on Inputs. Workings and the top of Results follow by formula. \
    To take the changed inputs back into the case, import this workbook into it.";

pub fn write(page: &mut Page, case: &Case, appraisal: &Appraisal, how_to_use: &str) -> Written {
    page.sheet.set_column_width(0, 20)?.set_column_width(1, WIDTH as f64)?.set_print_fit_to_pages(1, 0);
    let brief = &case.brief;
    let ask = format!("{} over {}", case.currency().full(brief.ask.amount), brief.ask.duration);
    let facts = [
        ("Decision requested", brief.decision_requested.as_str()),
        ("Decision owner", &brief.decision_owner),
        ("Ask", &ask),
        ("Case", &brief.id),
        ("Evidence", case.realism().meaning()),
        ("Currency", &appraisal.currency),
        ("Convention", &appraisal.convention),
        ("How to use it", how_to_use),
        ("Made by", concat!("Kriterion ", env!("CARGO_PKG_VERSION"), ". No figure here comes from a language model.")),
    ];
    for (label, text) in facts {
        paragraph(page, label, text)?;
    }
    page.headings(&["Findings", "As exported, most important first. They do not follow the inputs."], 2)?;
    for (index, finding) in appraisal.findings.iter().enumerate() {
        paragraph(page, &(index + 1).to_string(), &finding.text)?;
    }
    Ok(())
}

fn paragraph(page: &mut Page, label: &str, text: &str) -> Written {
    let top = Format::new().set_align(FormatAlign::Top);
    page.styled(0, label, &top.clone().set_bold())?;
    page.styled(1, text, &top.set_text_wrap())?;
    // LibreOffice does not fit a row to its wrapped text on opening.
    page.sheet.set_row_height(page.row, (15 * text.chars().count().div_ceil(WIDTH).clamp(1, 26) + 3) as f64)?;
    page.row += 1;
    Ok(())
}
