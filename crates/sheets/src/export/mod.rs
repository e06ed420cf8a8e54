//! The appraisal as a workbook that a reviewer can audit and recalculate without Kriterion.

mod about;
mod inputs;
mod linked;
mod page;
mod results;
mod translate;
mod workings;

pub use inputs::InputCell;

use kriterion_core::appraisal::Appraisal;
use kriterion_core::case::Case;
use kriterion_core::model::Model;
use kriterion_core::money::number;
use kriterion_core::problem::{Place, Problems};
use page::Page;
use rust_xlsxwriter::{DocProperties, Workbook, XlsxError};

/// The bytes of an `.xlsx` file. For a what-if, `case` is the changed copy that `appraisal` came from.
pub fn workbook(case: &Case, appraisal: &Appraisal) -> Result<Vec<u8>, Problems> {
    let model = compile(case)?;
    if case.link().is_some() { linked::build(case, appraisal) } else { build(&model, appraisal) }.map_err(too_long)
}

/// Each cell of the exported workbook that a reader may change, and where its number came from.
pub fn input_cells(case: &Case, appraisal: &Appraisal) -> Result<Vec<InputCell>, Problems> {
    let model = compile(case)?;
    let written = Page::new("Inputs", "", None, appraisal.currency())
        .and_then(|mut page| inputs::write(&mut page, &model, appraisal));
    Ok(written.map_err(too_long)?.cells)
}

fn compile(case: &Case) -> Result<Model<'_>, Problems> {
    Model::compile(case)?.ok_or_else(|| refuse("the case has no economics to export".into(), "add an economics.toml"))
}

fn too_long(error: XlsxError) -> Problems {
    refuse(error.to_string(), "shorten that text, or move parts of that formula into [names]")
}

fn refuse(message: String, hint: &str) -> Problems {
    Place::file("the workbook").problem(message, hint).into()
}

fn build(model: &Model<'_>, appraisal: &Appraisal) -> Result<Vec<u8>, XlsxError> {
    let point = model.mid_point();
    let flows = model.evaluate(&model.whole_plan(), &point);
    let banner = what_if(appraisal);
    let page = |name: &str| Page::new(name, &model.case.brief.title, banner.as_deref(), appraisal.currency());
    let (mut about, mut inputs, mut workings, mut results) =
        (page("About")?, page("Inputs")?, page("Workings")?, page("Results")?);

    about::write(&mut about, model.case, appraisal, about::LIVE)?;
    let named = inputs::write(&mut inputs, model, appraisal)?;
    let rows = workings::write(&mut workings, model, &flows, &named)?;
    results::write(&mut results, model, appraisal, &rows, named.uplift.as_deref())?;

    let mut book = Workbook::new();
    book.set_properties(&DocProperties::new().set_title(&model.case.brief.title));
    for page in [about, inputs, workings, results] {
        book.push_worksheet(page.sheet);
    }
    for (name, cell) in &named.defined {
        book.define_name(name, cell)?;
    }
    book.save_to_buffer()
}

fn what_if(appraisal: &Appraisal) -> Option<String> {
    let settings: Vec<String> =
        appraisal.what_if.iter().map(|each| format!("{} = {}", each.id, number(each.value))).collect();
    (!settings.is_empty()).then(|| format!("WHAT-IF, not the case as written: {}", settings.join(", ")))
}
