//! The scale of each row, which its own unit, its heading, the table's notes and its number format all bear on.

use super::columns::{Columns, Role};
use super::context::{Context, about};
use super::table::{Row, Table};
use crate::amount::{Amount, Units, is_number, units_in};
use crate::question::{Cause, Question, Setting};
use crate::words::{key, quoted};
use kriterion_core::money::number;

/// What each cell of a row, outside the periods, says of its units. A name speaks only through a clear unit or an aside.
pub fn units_of_row(table: &Table<'_>, columns: &Columns, line: &Row) -> Vec<(usize, Units)> {
    let is_text =
        |column: &usize| !table.timeline.columns.contains(column) && !is_number(table.sheet.cell(line.at.0, *column));
    let is_code = |column: &usize| {
        [Role::Id, Role::Cash, Role::Life, Role::Driver].iter().any(|role| columns.get(*role) == Some(*column))
    };
    let cells = table.sheet.filled(line.at.0).filter(|(column, _)| is_text(column) && !is_code(column));
    let read = cells.map(|(column, cell)| {
        let text = cell.text();
        let mut units = units_in(&text);
        if column == line.at.1 {
            let aside = units_in(text.find(['(', '[']).map_or("", |at| &text[at..]));
            let has_bare_symbol = aside.is_all || units.scale.is_some();
            units.currency = units.currency.filter(|_| has_bare_symbol);
            (units.unclear_scale, units.unclear_currency) =
                (aside.unclear_scale, aside.unclear_currency.filter(|_| aside.is_all));
        } else if !units.is_all {
            // A remark that mentions a scale may or may not be about these figures.
            let scale = units.scale.filter(|scale| Some(*scale) != table.scale).map(|_| text.clone());
            units = Units { unclear_scale: scale, ..Units::default() };
        }
        (column, units)
    });
    read.collect()
}

/// The scale that a row gives itself. A currency alone, as in `Fees (£)`, says that its figures are whole.
pub fn of_row(table: &Table<'_>, columns: &Columns, line: &Row) -> Option<f64> {
    let units = units_of_row(table, columns, line);
    let heads_currencies = |column: usize| key(&table.sheet.text(table.timeline.header, column)) == "currency";
    let is_whole = units.iter().any(|(column, units)| units.currency.is_some() && !heads_currencies(*column));
    units.iter().find_map(|(_, units)| units.scale).or(is_whole.then_some(1.0))
}

pub fn check_row(table: &Table<'_>, columns: &Columns, line: &Row, context: &Context<'_>) -> Result<(), Question> {
    let unclear = units_of_row(table, columns, line).into_iter().find_map(|(_, units)| units.unclear_scale);
    let shared = table.scale.unwrap_or(1.0);
    let why = match unclear {
        _ if line.said.keep => return Ok(()),
        Some(word) => format!("has {}, which may be a scale of its own", quoted(&word)),
        None if line.scale == Some(1.0) && shared != 1.0 => {
            format!("is marked as whole amounts, but the table is in units of {}", number(shared))
        }
        None => return Ok(()),
    };
    Err(about(Cause::Scale, table.sheet, line.at, why)
        .answer("it has the scale of the other rows", Setting::Keep(context.name(table.sheet, line.at)))
        .or_mend("write each of its figures with its size, as 45k or 1.2m"))
}

/// Asks where only some rows have a scale, or where a number format and a stated scale do not tell one story.
pub fn check_table(table: &Table<'_>, context: &mut Context<'_>) {
    let bare = |line: &Row| line.amounts.iter().flatten().any(|amount| amount.value != 0.0 && !amount.has_suffix);
    let lines = || table.lines.iter().filter(|line| bare(line));
    for line in lines() {
        if let Some(scale) = line.scale.filter(|scale| Some(*scale) != table.scale.or(Some(1.0))) {
            context.read(format!(
                "Rows such as {} are shown in units of {}, as they or their heading say.",
                quoted(&lines().find(|each| each.scale == line.scale).unwrap_or(line).label),
                number(scale)
            ));
        }
    }
    if context.options.scale.is_some() {
        return;
    }
    let scaled = lines().find_map(|line| Some((line, line.scale.filter(|scale| *scale != 1.0)?)));
    let stated = scaled
        .map(|(line, scale)| (quoted(&line.label), scale))
        .or(table.scale_of_a_heading.map(|scale| ("a subheading".into(), scale)));
    if let (Some((other, scale)), Some(line), None) = (stated, lines().find(|line| line.scale.is_none()), table.scale) {
        let question = about(
            Cause::Scale,
            table.sheet,
            line.at,
            format!("gives no scale, but {other} is in units of {}", number(scale)),
        )
        .answer("rows with no scale are whole amounts", Setting::Scale(1.0))
        .answer(format!("they too are in units of {}", number(scale)), Setting::Scale(scale));
        return context.ask(question);
    }
    let cells = || {
        lines().flat_map(|line| {
            line.amounts.iter().zip(&table.timeline.columns).map(move |(amount, column)| (line, *column, *amount))
        })
    };
    let figures = || {
        cells().filter_map(|(line, column, amount)| {
            Some((line, column, amount.filter(|each| each.value != 0.0 && !each.has_suffix)?))
        })
    };
    let Some((line, column, Amount { hidden_digits, .. })) = figures().find(|(.., amount)| amount.hidden_digits > 0)
    else {
        return;
    };
    let (scale, divisor) = (line.scale.or(table.scale).unwrap_or(1.0), 10f64.powi(hidden_digits));
    if scale >= divisor && figures().all(|(.., amount)| amount.hidden_digits == hidden_digits) {
        return context.read(format!(
            "The number format hides {hidden_digits} digits, so the scale applies to the figures as they are shown."
        ));
    }
    let stored = table.sheet.text(line.at.0, column);
    let why = if scale == 1.0 {
        "no title gives a scale"
    } else {
        "the table's scale and its other figures do not all match that"
    };
    let message = format!("the cell holds {stored}, but its number format hides {hidden_digits} digits, and {why}");
    let mut question = Question::new(Cause::Scale, table.sheet.place(line.at.0, column), message)
        .answer("the figures are whole amounts, as they are stored", Setting::Scale(1.0));
    if scale != 1.0 {
        question = question
            .answer(format!("every figure, as it is shown, is in units of {}", number(scale)), Setting::Scale(scale));
    }
    context.ask(question);
}
