//! Cash-flow lines and assumptions from a spreadsheet, reconciled to its own totals and NPV.
//!
//! One rule holds throughout: account for everything, or ask. Whatever could change a figure, and is not understood,
//! stops the import with a question.

mod assumptions;
mod cells;
mod columns;
mod context;
mod drivers;
mod find;
mod heading;
mod labels;
mod notes;
mod npv;
mod overlap;
mod rows;
mod scales;
mod sections;
mod settings;
mod signs;
mod stated;
mod suspects;
mod table;
mod timeline;
mod totals;
mod write;

pub use drivers::Driver;

use crate::amount::Decimal;
use crate::origins::{Origins, validate};
use crate::question::{Hidden, Question, Refusal, Sign, Treatment, unless_any};
use crate::read::{Sheet, Upload, read, refuse_journal};
use crate::words::quoted;
use context::Context;
use kriterion_core::editor::{Document, Ids, texts};
use kriterion_core::load::{CASE_FILE, ECONOMICS_FILE, Loaded, Sources};
use kriterion_core::model::Model;
use kriterion_core::problem::{Place, suggest};
use kriterion_core::vocabulary::{Kind, Period, parse_word};
use serde::Serialize;
use std::str::FromStr;
use write::Writer;

/// Answers to what a sheet leaves open. Each is a flag of `econ import`.
#[derive(Clone, Debug, Default)]
pub struct EconomicsOptions {
    pub decimal: Option<Decimal>,
    pub costs: Option<Sign>,
    pub benefits: Option<Sign>,
    /// For rows that do not say.
    pub kind: Option<Kind>,
    pub scale: Option<f64>,
    /// The length of a period, where the headings do not say.
    pub period: Option<Period>,
    pub first_period: Option<usize>,
    pub rate: Option<f64>,
    pub currency: Option<String>,
    pub preferred: Option<String>,
    pub drivers: Vec<Driver>,
    /// Rows, columns and notes to leave out, each by its words or its cell.
    pub skip: Vec<String>,
    /// Names of rows that are lines, though they look like totals or workings.
    pub keep: Vec<String>,
    pub treat: Vec<Treat>,
    /// Totals, NPVs and rows whose difference does not stop the import.
    pub accept: Vec<String>,
    pub hidden: Option<Hidden>,
    /// Ids of the case's lines to remove.
    pub drop: Vec<String>,
    /// Ids of the case's lines that count beside the sheet's, though they look the same.
    pub retain: Vec<String>,
    /// An empty option or kind repeats the one above.
    pub fill_down: bool,
    /// Removes the case's other lines.
    pub replace: bool,
}

/// `Licences=cost`, or `Move to cloud=option`.
#[derive(Clone, Debug, PartialEq)]
pub struct Treat {
    pub row: String,
    pub treatment: Treatment,
}

impl FromStr for Treat {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (row, word) =
            text.rsplit_once('=').ok_or("write a row's name, then = and cost, benefit, option or shared")?;
        Ok(Self { row: row.trim().into(), treatment: parse_word(word)? })
    }
}

#[derive(Debug, Serialize)]
pub struct EconomicsImport {
    /// The case's files with the import in them.
    #[serde(skip)]
    pub sources: Sources,
    #[serde(skip)]
    pub loaded: Loaded,
    /// How the sheet was read, in sentences.
    pub reading: Vec<String>,
    pub lines: Vec<ImportedLine>,
    pub assumptions: Vec<ImportedAssumption>,
    pub reconciliation: Vec<Check>,
    pub warnings: Vec<String>,
    /// How many formulas the workbook has. Only their results are imported.
    pub formulas: usize,
}

#[derive(Debug, Serialize)]
pub struct ImportedLine {
    pub id: String,
    pub label: String,
    pub cell: String,
    pub kind: Kind,
    pub options: Vec<String>,
    pub cash: bool,
    /// From period 0. A positive cost is money out.
    pub values: Vec<f64>,
    /// The formula that multiplies the values.
    pub driver: Option<String>,
    /// True when the case already had it.
    pub updated: bool,
}

#[derive(Debug, Serialize)]
pub struct ImportedAssumption {
    pub id: String,
    pub value: f64,
    pub range: [f64; 2],
    pub unit: Option<String>,
    pub updated: bool,
}

/// One of the sheet's own figures, beside the same figure from the imported lines.
#[derive(Debug, Serialize)]
pub struct Check {
    pub agrees: bool,
    pub sheet: f64,
    pub imported: f64,
    pub text: String,
    /// What to ask if nothing explains the difference.
    #[serde(skip)]
    question: Option<Question>,
}

impl Check {
    fn new(agrees: bool, sheet: f64, imported: f64, text: String) -> Self {
        Self { agrees, sheet, imported, text, question: None }
    }
}

pub fn import_economics(
    sources: &Sources,
    upload: &Upload<'_>,
    options: &EconomicsOptions,
) -> Result<EconomicsImport, Refusal> {
    let mut sheets = read(upload, find::is_heading)?;
    if options.hidden == Some(Hidden::Skip) {
        sheets.iter_mut().for_each(Sheet::clear_hidden);
    }
    let formulas = sheets.iter().map(|sheet| sheet.formulas).sum();
    let done = import(sources, &sheets, upload, options).map_err(|refusal| Refusal { formulas, ..refusal })?;
    Ok(EconomicsImport { formulas, ..done })
}

fn import(
    sources: &Sources,
    sheets: &[Sheet],
    upload: &Upload<'_>,
    options: &EconomicsOptions,
) -> Result<EconomicsImport, Refusal> {
    refuse_journal(sheets)?;
    let file = Place::file(upload.name);
    let case = Document::open(CASE_FILE, &sources.case)?;
    let economics = Document::open(ECONOMICS_FILE, sources.economics.as_deref().unwrap_or_default())?;
    let mut context = Context::new(options, sheets, texts(case.get("case.alternatives")));

    let (tables, entries) = find::tables(sheets, upload, &mut context)?;
    if economics.get("workbook").is_some() && !tables.is_empty() {
        let message =
            "the case takes its cash flows from a linked workbook, and these lines would be counted on top of them";
        return Err(file.problem(message, "link this file in its place, or import it into a new case").into());
    }
    let unit = tables.first().and_then(|table| table.timeline.unit).or(options.period);
    let rate =
        stated::rate(sheets, unit, &mut context).or_else(|question| options.rate.map(|_| None).ok_or(question))?;
    if economics.get("workbook").is_some() && (rate.is_some() || options.rate.is_some()) {
        let message = "a discount rate is given, but the linked workbook does its own discounting";
        return Err(file.problem(message, "leave the rate out, and change it in the workbook").into());
    }
    let stated = stated::npvs(sheets, &tables, &mut context);
    let mut planned = write::plan(&tables, &mut context);

    let (ids, origins) = (Ids::of(sources), Origins::new());
    let mut writer =
        Writer { case, economics, afresh: false, context: &mut context, ids, origins, assumptions: Vec::new() };
    writer.drop_lines();
    writer.afresh = options.replace || writer.economics.entries("lines").is_empty();
    writer.identify(&mut planned);
    check_names(&planned, writer.context, &file)?;
    unless_any(entries.into_iter().filter_map(|entry| writer.assumption(entry).err()).map(Question::from).collect())?;
    let (mut lines, mut first) = (Vec::new(), 0);
    if let Some(table) = tables.first() {
        let others_stay = writer.other_lines(&planned);
        writer.context.stop_for_questions()?;
        let settings = [writer.currency(others_stay), writer.rate(rate.as_ref(), sheets, &file)];
        unless_any(settings.into_iter().filter_map(Result::err).collect())?;
        let periods;
        (first, periods) = writer.periods(table, others_stay)?;
        writer.check_coverage(&planned, first..=first + table.timeline.columns.len() - 1, periods);
        writer.context.stop_for_questions()?;
        writer.options(&planned);
        let names_options = planned.iter().any(|line| !line.row.options.is_empty());
        lines =
            planned.iter().map(|line| writer.line(line, first, periods, names_options)).collect::<Result<_, _>>()?;
    } else if sources.economics.is_some() && (rate.is_some() || options.rate.is_some()) {
        writer.rate(rate.as_ref(), sheets, &file)?;
    }
    let economics = (sources.economics.is_some() || !lines.is_empty()).then(|| writer.economics.to_string());
    let sources = Sources { case: writer.case.to_string(), economics, ..sources.clone() };
    let loaded = validate(&sources, &writer.origins)?;
    let assumptions = writer.assumptions;

    let mut reconciliation: Vec<Check> =
        tables.iter().flat_map(|table| totals::reconcile(table, loaded.case.currency(), &context)).collect();
    // A total that is wrong makes the NPV wrong too, so it is asked about first.
    unless_any(reconciliation.iter().filter_map(|check| check.question.clone()).collect())?;
    if let Some(model) = Model::compile(&loaded.case)?.filter(|_| !tables.is_empty()) {
        reconciliation.extend(npv::reconcile(&stated, &tables, first, rate.map(|(rate, _)| rate), &model, &context));
    }
    unless_any(reconciliation.iter().filter_map(|check| check.question.clone()).collect())?;
    let Context { reading, mut warnings, .. } = context;
    warnings.extend(idle_assumptions(&assumptions, &loaded));
    warnings.extend(out_of_proportion(&lines, &loaded));
    Ok(EconomicsImport { sources, loaded, reading, lines, assumptions, reconciliation, warnings, formulas: 0 })
}

/// A mistyped name would otherwise change nothing, and say nothing.
fn check_names(planned: &[write::Planned<'_>], context: &Context<'_>, file: &Place) -> Result<(), Refusal> {
    let driven = context.options.drivers.iter().map(|driver| &driver.row);
    let undriven = driven.filter(|row| !planned.iter().any(|line| line.is_called(row)));
    let unknown = |name: &String| {
        let hint =
            suggest(name, planned.iter().map(|line| line.row.label.as_str()), "give its name as the sheet has it");
        file.problem(format!("no row is called {}", quoted(name)), hint).into()
    };
    unless_any(context.unmatched.iter().copied().chain(undriven).map(unknown).collect())
}

fn idle_assumptions(assumptions: &[ImportedAssumption], loaded: &Loaded) -> Option<String> {
    let options = &loaded.appraisal.as_ref()?.options;
    let is_used = |id: &str| options.iter().flat_map(|option| &option.tornado).any(|bar| bar.assumption == id);
    let idle: Vec<String> =
        assumptions.iter().filter(|each| !is_used(&each.id)).map(|each| format!("`{}`", each.id)).collect();
    (!idle.is_empty()).then(|| {
        format!(
            "These assumptions drive nothing: {}. An import takes the results of formulas, so no line moves with them. \
             To tie a row to one, use --driver.",
            some_of(idle)
        )
    })
}

/// Past this ratio, a slip of scale or of the keyboard is likelier than the truth.
const IMPLAUSIBLE: f64 = 500.0;

fn out_of_proportion(lines: &[ImportedLine], loaded: &Loaded) -> Option<String> {
    let total = |kind: Kind| lines.iter().filter(|line| line.kind == kind).flat_map(|line| &line.values).sum::<f64>();
    let (costs, benefits, ask) = (total(Kind::Cost), total(Kind::Benefit), loaded.case.brief.ask.amount);
    let short = |amount: f64| loaded.case.currency().short(amount);
    let is_whole_case = loaded.case.economics.as_ref().is_some_and(|all| all.lines.len() == lines.len());
    if costs <= 0.0 {
        None
    } else if benefits > costs * IMPLAUSIBLE {
        Some(format!(
            "Benefits of {} from costs of {} are implausible. Check the figures and their scale.",
            short(benefits),
            short(costs)
        ))
    } else {
        (is_whole_case && ask > 0.0 && (costs / ask).max(ask / costs) > IMPLAUSIBLE).then(|| {
            format!(
                "Costs of {} are out of all proportion to the ask of {}. Check the ask, and the sheet's scale.",
                short(costs),
                short(ask)
            )
        })
    }
}

/// A list for a sentence, cut short if it is long.
fn some_of(mut items: Vec<String>) -> String {
    if items.len() > 12 {
        let rest = items.split_off(10).len();
        items.push(format!("and {rest} more"));
    }
    items.join(", ")
}
