//! The import of costs, benefits and assumptions.

use super::{ImportPage, Preview, read_lines, with_labels};
use crate::App;
use crate::form::{Choice, Field, Form};
use crate::page::with_aside;
use crate::page_request::{Answer, PageRequest};
use kriterion_core::quantity;
use kriterion_core::vocabulary::{Kind, Period};
use kriterion_service::import::{self, Decimal, EconomicsImport, EconomicsOptions, Sign};
use kriterion_web::document::{Block, Text, Tone};
use kriterion_web::wording::{name, word};

pub const TAB: &str = "/lines";

pub fn show(app: &App, page_request: &PageRequest) -> Answer {
    let signs = || Choice::words(|_: Sign| "");
    let settings = vec![
        Field::tick("replace", "Replace the case's lines", false),
        Field::tick("fill-down", "An empty option or kind repeats the one above", false),
        Field::text("rate", "Yearly discount rate").narrow(),
        Field::text("first-period", "First column's period").narrow(),
        Field::select("period", "Each column is a", Choice::words(|_: Period| "")).narrow(),
        Field::text("scale", "Multiply figures by").narrow(),
        Field::text("currency", "Currency code").narrow(),
        Field::select("costs", "Costs are written as", signs()).narrow(),
        Field::select("benefits", "Benefits are written as", signs()).narrow(),
        Field::select("kind", "Unmarked rows are", Choice::words(|_: Kind| "")).narrow(),
        Field::select("decimal", "Decimal mark", Choice::words(|_: Decimal| "")).narrow(),
        Field::text("preferred", "Option proposed"),
        Field::long("driver", "Rows that are uncertain").hint("One on each line, such as Build=-10%..+30%."),
        Field::long("skip", "Rows, columns and notes to leave out").hint("One name or cell on each line."),
        Field::long("keep", "Rows to keep").hint("Rows that look like totals or counts, but are not."),
        Field::long("treat", "What a row or a heading is").hint("Its name, then =cost, =benefit, =option or =shared."),
        Field::long("accept", "Differences to accept").hint("The name of each total, NPV or row."),
        Field::long("drop", "Lines of the case to remove"),
        Field::long("retain", "Lines of the case that count as well"),
    ];
    let about = "Use a row for each cost or benefit and a column for each year, quarter or month. \
                 A table of assumptions, with Value, Low and High, is read too.";
    let (tab, title) = (TAB, "Import costs, benefits and assumptions");
    ImportPage { tab, title, about, settings, read_options, import: import::figures, preview }.answer(app, page_request)
}

fn read_options(form: &mut Form) -> EconomicsOptions {
    let whole = |text: &str| Ok(quantity::whole(text)?);
    EconomicsOptions {
        decimal: form.word("decimal"),
        costs: form.word("costs"),
        benefits: form.word("benefits"),
        kind: form.word("kind"),
        scale: form.read("scale", whole).filter(|scale| *scale > 0).map(|scale| scale as f64),
        period: form.word("period"),
        first_period: form.read("first-period", whole),
        rate: form.read("rate", |text| Ok(quantity::rate(text)?)),
        currency: form.optional("currency"),
        preferred: form.optional("preferred"),
        drivers: read_lines(form, "driver"),
        skip: form.lines("skip"),
        keep: form.lines("keep"),
        treat: read_lines(form, "treat"),
        accept: form.lines("accept"),
        hidden: form.word("hidden"),
        drop: form.lines("drop"),
        retain: form.lines("retain"),
        replace: form.optional("replace").is_some(),
        fill_down: form.optional("fill-down").is_some(),
    }
}

fn preview(done: &EconomicsImport, form: &Form) -> Preview {
    let currency = done.loaded.case.currency();
    let state = |updated| Text::from(if updated { "Replaces the case's" } else { "New" });
    let lines = done.lines.iter().map(|line| {
        let options = line.options.iter().map(|id| name(id)).collect::<Vec<_>>().join(", ");
        let total = Text::figure(currency.full(line.values.iter().sum()));
        vec![with_aside(&line.label, options), word(line.kind).into(), state(line.updated), total]
    });
    let assumptions = done.assumptions.iter().map(|each| {
        let figures = [each.value, each.range[0], each.range[1]]
            .map(|value| currency.quantity(value, each.unit.as_deref()).into());
        let title = done.loaded.case.assumption(&each.id).map(|assumption| name(&assumption.title()));
        [title.into(), state(each.updated)].into_iter().chain(figures).collect()
    });
    let checks = done.reconciliation.iter().map(|check| {
        let badge = if check.agrees { Text::badge("Agrees", Tone::Good) } else { Text::badge("Differs", Tone::Bad) };
        Text::join([badge, with_labels(&check.text, form).into()], " ")
    });
    let value = done.loaded.appraisal.as_ref().map(|appraisal| {
        let npv = currency.full(appraisal.preferred.npv.mid);
        Block::paragraph(format!("The case's net present value would be {npv}. {}", appraisal.convention))
    });
    let blocks = [
        (lines.len() > 0).then(|| Block::table("Lines", &["Line", "Kind", "Change", ">Total"], lines)),
        (assumptions.len() > 0)
            .then(|| Block::table("Assumptions", &["Assumption", "Change", ">Value", ">Low", ">High"], assumptions)),
        value,
        Block::listed("Checked against the sheet's own totals", checks),
        Block::listed("How the sheet was read", done.reading.iter().map(|text| with_labels(text, form).into())),
    ];
    Preview { blocks: blocks.into_iter().flatten().collect(), warnings: done.warnings.clone(), formulas: done.formulas }
}
