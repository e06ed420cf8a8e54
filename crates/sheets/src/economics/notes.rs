//! Accounts for the words around a table of cash flows: titles, headings, footnotes and other sheets' notes.

use super::columns::Nature;
use super::context::{At, Context, SeenCurrency, about, cited};
use super::labels::Label;
use super::timeline::Timeline;
use crate::amount::{Notation, Units, is_number, units_in};
use crate::question::{Blank, Cause, Question, Setting};
use crate::read::{ACTUALS_STAY_OUT, Cell, HEADER_ROWS, Sheet};
use crate::words::{key, pattern, plain, quoted};
use kriterion_core::money::number;
use kriterion_core::problem::{MAX_PROBLEMS, Place};
use kriterion_core::vocabulary::Period;
use std::ops::Range;

/// Words that stand near the table, and are not a line's.
struct Note<'a> {
    sheet: &'a Sheet,
    /// `None` for the sheet's name.
    at: Option<At>,
    text: String,
    /// True for a subheading, whose scale is only that of the rows under it.
    is_local: bool,
}

/// Gives the scale that the notes set for the whole table, if they set one. `inputs` are the rows of assumptions.
pub fn read(
    sheet: &Sheet,
    timeline: &Timeline,
    end: usize,
    inputs: Range<usize>,
    others: &[&Sheet],
    context: &mut Context<'_>,
) -> Option<f64> {
    let mut notes = around(sheet, timeline, end, inputs);
    notes.extend(sheet.name.clone().map(|text| Note { sheet, at: None, text, is_local: false }));
    notes.extend(others.iter().flat_map(|other| on_other_sheet(other)));
    let mut found: Option<(f64, String)> = None;
    for note in notes {
        let said = note.at.map(|at| context.said(note.sheet, at)).unwrap_or_default();
        if context.questions.len() >= MAX_PROBLEMS || said.skip {
            continue;
        }
        let units = units_in(&note.text);
        let currencies = [(units.currency.map(String::from), true), (units.unclear_currency.clone(), false)];
        for (word, is_certain) in currencies.into_iter().filter_map(|(word, sure)| Some((word?, sure))) {
            // To skip a note that has a scale would lose the scale too.
            let name = note.at.filter(|_| units.scale.is_none()).map(|at| context.name(note.sheet, at));
            context.saw_currency(SeenCurrency { word, is_certain, place: note.place(), note: name });
        }
        if context.options.scale.is_none() {
            note.read_scale(&units, &mut found, context);
        }
        if !said.accept {
            note.check_period(timeline, context);
            note.check_actuals(timeline, context);
        }
    }
    check_headings(sheet, timeline, context);
    check_figures_above(sheet, timeline, end, context);
    if let Some((scale, source)) = &found {
        context.read(format!("Figures are shown in units of {}, as {source} says.", number(*scale)));
    }
    context.options.scale.or(found.map(|(scale, _)| scale))
}

/// A row such as `Units | thousands` or `Scale | 1000`, as one text.
pub fn setting_in(sheet: &Sheet, row: usize) -> Option<String> {
    let [(_, name), (_, value)] = sheet.filled(row).take(3).collect::<Vec<_>>()[..] else { return None };
    let (name, value) = (key(&name.text()), value.text());
    let name = name.strip_suffix(" in").unwrap_or(&name);
    let text = format!("{}: {value}", name.trim_start_matches("all "));
    let is_count = name.starts_with("unit") && is_number(&Cell::Text(value)) && units_in(&text).scale.is_none();
    (pattern!(r"^(units?|scale|currency|(all )?(figures|amounts|values))$").is_match(name) && !is_count).then_some(text)
}

/// The usual scales, as answers to a question.
pub fn offer_scales(question: Question) -> Question {
    question
        .answer("the figures are whole amounts, as they stand", Setting::Scale(1.0))
        .answer("they are thousands", Setting::Scale(1e3))
        .answer("they are millions", Setting::Scale(1e6))
        .fill_in(Blank::Scale)
}

fn around<'a>(sheet: &'a Sheet, timeline: &Timeline, end: usize, inputs: Range<usize>) -> Vec<Note<'a>> {
    let first_text = |row: usize| sheet.filled(row).find(|(_, cell)| !is_number(cell)).map(|(_, cell)| cell.text());
    let has_figures = |row: usize| sheet.filled(row).any(|(_, cell)| is_number(cell));
    let is_line = |row: &usize| {
        timeline.columns.iter().any(|column| is_number(sheet.cell(*row, *column)))
            && first_text(*row).is_some_and(|label| Label::of(&label, false) != Label::Working)
    };
    let last_line = (timeline.header + 1..end).rev().find(is_line).unwrap_or(0);
    let mut notes = Vec::new();
    for row in 0..sheet.rows.len() {
        let mut note = |column, text, is_local| notes.push(Note { sheet, at: Some((row, column)), text, is_local });
        let texts = sheet.filled(row).filter(|(_, cell)| matches!(cell, Cell::Text(_)) && !is_number(cell));
        let mut texts = texts.map(|(column, cell)| (column, cell.text())).peekable();
        let is_inside = (timeline.header + 1..=last_line).contains(&row);
        if let (Some(text), Some((column, _))) = (setting_in(sheet, row), texts.peek()) {
            note(*column, text, false);
        } else if row == timeline.header || !(has_figures(row) || inputs.contains(&row)) {
            let is_local = is_inside && texts.peek().is_some_and(|(_, text)| !units_in(text).is_all);
            texts.for_each(|(column, text)| note(column, text, is_local));
        } else {
            // Beside a figure, a unit is that figure's own, unless it speaks of them all.
            texts.filter(|(_, text)| speaks_of_all(text)).for_each(|(column, text)| note(column, text, false));
        }
    }
    notes
}

fn on_other_sheet(sheet: &Sheet) -> Vec<Note<'_>> {
    let cells = (0..sheet.rows.len().min(HEADER_ROWS))
        .flat_map(|row| sheet.filled(row).map(move |(column, cell)| ((row, column), cell)));
    let texts = cells.filter_map(|(at, cell)| if let Cell::Text(text) = cell { Some((at, text)) } else { None });
    let notes = texts.filter_map(|(at, text)| {
        let text = setting_in(sheet, at.0)
            .filter(|_| sheet.filled(at.0).next().is_some_and(|first| first.0 == at.1))
            .or_else(|| speaks_of_all(text).then(|| text.clone()))?;
        Some(Note { sheet, at: Some(at), text, is_local: false })
    });
    notes.collect()
}

fn speaks_of_all(text: &str) -> bool {
    text.len() > 8 && pattern!(r"(?i)\b(figures|amounts|values|numbers)( are)?( stated| shown)? in\b").is_match(text)
}

impl Note<'_> {
    fn read_scale(&self, units: &Units, found: &mut Option<(f64, String)>, context: &mut Context<'_>) {
        let message = match (&units.unclear_scale, units.scale.filter(|_| !self.is_local), &*found) {
            (Some(word), ..) => format!("has {}, which may be a scale", quoted(word)),
            (None, Some(scale), Some((first, source))) if scale != *first => {
                format!("gives another scale than {source}")
            }
            (None, Some(scale), None) => {
                *found = Some((
                    scale,
                    self.at.map_or(format!("the sheet's name, {},", quoted(&self.text)), |at| cited(self.sheet, at)),
                ));
                return;
            }
            _ => return,
        };
        context.ask(offer_scales(self.question(Cause::Scale, message)));
    }

    /// A table of years that speaks of months may hold monthly amounts.
    fn check_period(&self, timeline: &Timeline, context: &mut Context<'_>) {
        let text = plain(&self.text);
        let is_heading =
            self.at.is_some_and(|(row, column)| row == timeline.header && timeline.columns.contains(&column));
        let words = pattern!(
            r"\b(?:(?:month|quarter|week)ly|(?:per|a|by|each) (?:month|quarter|week)|pcm|annuali[sz]ed|run.rate|cumulative|per (?:user|seat|head|unit))\b|/ ?(?:month|mth|quarter|qtr|week)"
        );
        let part_period =
            pattern!(r"\(.*(months|weeks|years|onward|after|beyond|each|\bper\b|\+|\bx ?[0-9]|cumul|total).*\)");
        let found = if is_heading { part_period.find(&text) } else { words.find(&text) };
        let Some(word) = found.map(|word| word.as_str()).filter(|_| !text.contains('%')) else { return };
        let named = match word {
            _ if is_heading => None,
            _ if pattern!("month|mth|pcm").is_match(word) => Some(Period::Month),
            _ => pattern!("quarter|qtr").is_match(word).then_some(Period::Quarter),
        };
        let unit = timeline.unit.or(context.options.period);
        if named.is_some() && (named == unit || (timeline.unit.is_none() && unit.is_some())) {
            return;
        }
        let question = match (named, unit) {
            (Some(named), None) => self
                .question(
                    Cause::Period,
                    format!("speaks of {named}s, and the headings do not say how long a period is"),
                )
                .answer(format!("each column is a {named}"), Setting::Period(named))
                .answer("each column is a year", Setting::Period(Period::Year)),
            // A sheet's name cannot be passed over, so only a cell is asked about.
            _ if self.at.is_none() => return,
            _ => {
                let unit = unit.unwrap_or(Period::Year);
                let message =
                    format!("says {}, so the figures may not be the whole amount for one {unit}", quoted(word));
                self.or_passed_over(
                    self.question(Cause::Period, message),
                    &format!("each is the whole amount for its {unit}"),
                    context,
                )
                .or_mend(format!("give each column the whole amount for one {unit}"))
            }
        };
        context.ask(question);
    }

    fn check_actuals(&self, timeline: &Timeline, context: &mut Context<'_>) {
        let is_title = self.at.is_none_or(|(row, column)| {
            row < timeline.header || (row == timeline.header && column < timeline.columns[0])
        });
        if is_title && says_actuals(&self.text) {
            let question =
                self.question(Cause::Actuals, "says that these are actuals, which would replace the case's forecast");
            let question = self.or_passed_over(question, "they are in fact a forecast", context);
            context.ask(question.or_mend(ACTUALS_STAY_OUT));
        }
    }

    fn or_passed_over(&self, question: Question, when: &str, context: &Context<'_>) -> Question {
        match self.at {
            Some(at) => question.answer(when, Setting::Accept(context.name(self.sheet, at))),
            None => question,
        }
    }

    fn question(&self, cause: Cause, rest: impl AsRef<str>) -> Question {
        Question::new(cause, self.place(), format!("{} {}", quoted(&self.text), rest.as_ref()))
    }

    fn place(&self) -> Place {
        let of_name = || Place::file(&format!("{}, the sheet's name", self.sheet.file));
        self.at.map_or_else(of_name, |(row, column)| self.sheet.place(row, column))
    }
}

fn says_actuals(text: &str) -> bool {
    let text = plain(text);
    pattern!(r"\b(actuals|actual (spend|costs?|expenditure)|outturn|spend to date|general ledger)\b|^actual$| actual$")
        .is_match(&text)
        && !pattern!(r"\b(forecasts?|budget|plan|estimates?|based on|projection|case)\b").is_match(&text)
}

/// Columns that are all actuals, and a long run of periods of no stated length.
fn check_headings(sheet: &Sheet, timeline: &Timeline, context: &mut Context<'_>) {
    let first = (timeline.header, timeline.columns[0]);
    let rows = timeline.header.saturating_sub(1)..=timeline.header + 1;
    let is_actual = |column: &usize| rows.clone().any(|row| says_actuals(&sheet.text(row, *column)));
    if timeline.columns.iter().all(is_actual) && !context.said(sheet, first).accept {
        let question = about(
            Cause::Actuals,
            sheet,
            first,
            "and every other period are actuals, which would replace the case's forecast",
        );
        context.ask(
            question
                .answer("they are in fact a forecast", Setting::Accept(context.name(sheet, first)))
                .or_mend(ACTUALS_STAY_OUT),
        );
    }
    let is_asked = context.questions.iter().any(|question| question.cause == Cause::Period);
    if timeline.unit.or(context.options.period).is_none() && timeline.columns.len() >= 12 && !is_asked {
        let mut question =
            about(Cause::Period, sheet, first, "and the headings after it do not say how long a period is");
        for period in [Period::Year, Period::Quarter, Period::Month] {
            question = question.answer(format!("each column is a {period}"), Setting::Period(period));
        }
        context.ask(question);
    }
}

/// An outlay that stands above the table, and not in it, would be lost.
fn check_figures_above(sheet: &Sheet, timeline: &Timeline, end: usize, context: &mut Context<'_>) {
    let size = |row: usize, column: usize| {
        Some(Notation::typed().at(sheet, row, column).ok()??).filter(|each| !each.percent).map(|each| each.value.abs())
    };
    for row in 0..timeline.header {
        let [(column, label), (beside, _), ..] = sheet.filled(row).take(2).collect::<Vec<_>>()[..] else { continue };
        let Some(figure) = size(row, beside).filter(|figure| *figure != 0.0 && !is_number(label)) else { continue };
        let label = label.text();
        let is_outlay = Nature::of(&label).kind.is_some()
            && pattern!(r"(?i)\b(initial|up.?front|investment|outlay|capex|one.off)\b").is_match(&label);
        let in_table = || {
            (timeline.header + 1..end).any(|row| sheet.filled(row).any(|(column, _)| size(row, column) == Some(figure)))
        };
        if !context.said(sheet, (row, column)).skip && is_outlay && sheet.formulas == 0 && !in_table() {
            let question = about(
                Cause::Outside,
                sheet,
                (row, column),
                "stands above the table, and its figure is in none of the rows",
            )
            .answer("the rows already hold it", Setting::Skip(context.name(sheet, (row, column))))
            .or_mend("give it a row of the table");
            context.ask(question);
        }
    }
}
