//! Finds the tables in a file, and reads each until all of it is accounted for.

use super::context::Context;
use super::labels::Label;
use super::table::Table;
use super::timeline::Timeline;
use super::{assumptions, columns, heading, notes, scales, signs, stated, suspects, timeline, totals};
use crate::amount::is_number;
use crate::question::{Cause, Hidden, Question, Refusal, Setting};
use crate::read::{HEADER_ROWS, Sheet, Upload, ask_about_hidden};
use crate::words::quoted;
use kriterion_core::problem::{Place, Problem};

/// The rows at which a sheet's tables start. Either may stand above the other.
#[derive(Clone, Copy)]
struct Headers<'a> {
    sheet: &'a Sheet,
    inputs: Option<usize>,
    flows: Option<usize>,
}

pub fn tables<'a>(
    sheets: &'a [Sheet],
    upload: &Upload<'_>,
    context: &mut Context<'_>,
) -> Result<(Vec<Table<'a>>, Vec<assumptions::Entry>), Refusal> {
    let headers = |sheet: &'a Sheet| {
        let inputs = assumptions::header(sheet);
        Headers {
            sheet,
            inputs,
            flows: timeline::header(sheet, inputs.is_some()).filter(|header| Some(*header) != inputs),
        }
    };
    let found: Vec<Headers<'a>> = sheets.iter().map(headers).collect();
    let is_one_of_several = choose_sheets(&found, upload, context)?;
    let others: Vec<&Sheet> =
        found.iter().filter(|each| each.flows.or(each.inputs).is_none()).map(|each| each.sheet).collect();
    let (mut tables, mut entries) = (Vec::<Table<'a>>::new(), Vec::new());
    for Headers { sheet, inputs, flows } in found {
        let end = |own: usize, other: Option<usize>| other.filter(|other| *other > own).unwrap_or(sheet.rows.len());
        let timeline = flows.map(|header| Timeline::read(sheet, header)).transpose()?;
        if flows.or(inputs).is_some() {
            check_hidden(sheet, timeline.as_ref(), context);
            context.stop_for_questions()?;
        } else if let (Some(name), false) = (&sheet.name, sheet.rows.is_empty()) {
            context.warn(format!("The sheet {} has no table of cash flows or assumptions.", quoted(name)));
        }
        if let Some(header) = inputs {
            entries.extend(assumptions::read(sheet, header, end(header, flows), context));
        }
        if let Some(timeline) = timeline {
            let name = sheet.name.as_deref().filter(|_| is_one_of_several);
            let option = name.and_then(|name| context.option_in_subheading(name));
            let (last, input_rows) =
                (end(timeline.header, inputs), inputs.map_or(0..0, |header| header..end(header, flows)));
            let scale = notes::read(sheet, &timeline, last, input_rows, &others, context);
            let mut table = Table::read(sheet, timeline, last, scale, option, context);
            context.questions.extend(tables.last().and_then(|first| same_periods(first, &table)).map(Question::from));
            account_for(&mut table, context)?;
            tables.push(table);
        }
    }
    context.stop_for_questions()?;
    if tables.is_empty() && entries.is_empty() {
        let hint = "cash flows need a row for each line, and a column for each period headed as Year 0, FY27 Q1 or Apr-27; \
                    assumptions need rows under the headings Assumption, Value, Low and High";
        let nothing = Place::file(upload.name).problem("no table of cash flows or assumptions was found", hint);
        return Err(sheets.iter().find_map(unformatted_dates).unwrap_or(nothing).into());
    }
    Ok((tables, entries))
}

/// True when several sheets have cash flows, and all are to be read.
fn choose_sheets(found: &[Headers<'_>], upload: &Upload<'_>, context: &Context<'_>) -> Result<bool, Question> {
    let names = |with_flows: bool| -> Vec<&str> {
        found
            .iter()
            .filter(|each| each.flows.is_some() == with_flows)
            .filter_map(|each| each.sheet.name.as_deref())
            .collect()
    };
    let (plans, others) = (names(true), names(false));
    if plans.len() < 2
        || !upload.sheets.is_empty()
        || plans.iter().all(|name| context.option_in_subheading(name).is_some())
    {
        return Ok(plans.len() > 1);
    }
    // The other sheets may hold the rate or the assumptions, so each answer keeps them.
    let with_others =
        |chosen: &[&str]| chosen.iter().chain(&others).map(|name| Setting::Sheet(name.to_string())).collect();
    let message = format!("several sheets have a column for each period: {}", plans.join(", "));
    let question =
        plans.iter().take(20).fold(Question::new(Cause::Sheet, Place::file(upload.name), message), |question, name| {
            question.answer_with(format!("{} has the cash flows", quoted(name)), with_others(&[name]))
        });
    Err(question.answer_with("their lines all count, and none repeats another's", with_others(&plans)))
}

fn check_hidden(sheet: &Sheet, timeline: Option<&Timeline>, context: &mut Context<'_>) {
    let mut rows = Vec::new();
    for &row in sheet.hidden_rows.iter().filter(|row| timeline::headings(sheet, **row).len() < 2) {
        let (column, label) = sheet
            .filled(row)
            .find(|(_, cell)| !is_number(cell))
            .map_or((0, String::new()), |(column, cell)| (column, cell.text()));
        let is_read = stated::is_rate(&label) || !matches!(Label::of(&label, false), Label::Working | Label::Part);
        let said = context.said(sheet, (row, column));
        if is_read && !said.skip && !said.keep && sheet.filled(row).any(|(_, cell)| is_number(cell)) {
            rows.push((row, column));
        }
    }
    let periods =
        timeline.into_iter().flat_map(|timeline| timeline.columns.iter().map(|column| (timeline.header, *column)));
    let columns: Vec<_> = periods.filter(|(_, column)| sheet.hidden_columns.contains(column)).collect();
    let question = ask_about_hidden(sheet, "row", &rows).or_else(|| ask_about_hidden(sheet, "column", &columns));
    match (question, context.options.hidden) {
        (Some(question), None) => context.ask(question),
        (Some(_), Some(Hidden::Keep)) => context.read("Hidden rows and columns are read.".into()),
        _ => {}
    }
}

/// Cells first, then what each row is, then the sheet's own totals: each step needs the one before.
fn account_for(table: &mut Table<'_>, context: &mut Context<'_>) -> Result<(), Refusal> {
    suspects::find_nameless_totals(table, context);
    scales::check_table(table, context);
    context.stop_for_questions()?;
    if table.lines.is_empty() {
        let question = Question::new(
            Cause::Mistake,
            table.sheet.place(table.timeline.header, 0),
            "there are no lines under these headings",
        );
        let question = table.totals.iter().take(5).fold(question, |question, (_, total)| {
            question.answer(
                format!("{} is the only line", quoted(&total.label)),
                Setting::Keep(context.name(table.sheet, total.at)),
            )
        });
        return Err(question.or_mend("add a row for each cost and benefit").into());
    }
    suspects::raise_doubts(table, context);
    let about_signs = signs::settle(table, context);
    let confirmed = if about_signs.is_empty() { totals::confirmations(table) } else { Vec::new() };
    let is_confirmed = |rows: &[usize]| confirmed.iter().any(|sum| rows.iter().all(|row| sum.contains(row)));
    let open = std::mem::take(&mut context.doubts).into_iter().filter(|doubt| !is_confirmed(&doubt.rows));
    context.questions.extend(open.map(|doubt| doubt.question));
    if !about_signs.is_empty() {
        context.questions.extend(totals::may_be_lines(table, context));
    }
    // An open doubt is the likely cause of any trouble with signs or totals.
    context.stop_for_questions()?;
    context.questions.extend(about_signs);
    context.stop_for_questions()
}

pub fn is_heading(text: &str) -> bool {
    let period = heading::Heading::parse(text)
        .is_some_and(|each| each.unit.is_some() || !text.trim().bytes().all(|byte| byte.is_ascii_digit()));
    period || columns::Role::of(text).is_some() || assumptions::Field::of(text).is_some()
}

/// Dates that have lost their format, as `46478` and `46508`, are a likely reason for finding no headings.
fn unformatted_dates(sheet: &Sheet) -> Option<Problem> {
    (0..sheet.rows.len().min(HEADER_ROWS)).find_map(|row| {
        let days: Vec<(usize, u32)> =
            sheet.filled(row).filter_map(|(column, cell)| Some((column, cell.text().parse().ok()?))).collect();
        let apart = |pair: &[(usize, u32)]| matches!(pair[0].1.abs_diff(pair[1].1), 28..=31 | 89..=92 | 365 | 366);
        (days.len() > 1 && (36_526..73_050).contains(&days[0].1) && days.windows(2).all(apart)).then(|| {
            sheet
                .place(row, days[0].0)
                .problem("these headings look like dates saved as day numbers", "format them as dates, and save again")
        })
    })
}

fn same_periods(first: &Table<'_>, second: &Table<'_>) -> Option<Problem> {
    let headings = |table: &Table<'_>| -> Vec<_> {
        table
            .timeline
            .columns
            .iter()
            .map(|column| heading::Heading::parse(&table.sheet.text(table.timeline.header, *column)))
            .collect()
    };
    let place = second.sheet.place(second.timeline.header, second.timeline.columns[0]);
    (headings(first) != headings(second)).then(|| {
        place.problem(
            "these periods differ from the other sheet's",
            "give both the same columns, or import them one at a time with --sheet",
        )
    })
}
