//! A table of cash flows, as the sheet has it.

use super::columns::{Columns, Nature, Role};
use super::context::{Context, Said, about};
use super::rows;
use super::timeline::Timeline;
use super::totals::is_close;
use crate::amount::{Amount, Notation};
use crate::question::{Cause, Setting};
use crate::read::Sheet;
use crate::words::{key, pattern, quoted};
use kriterion_core::vocabulary::DO_NOTHING;
use std::collections::BTreeSet;

pub struct Table<'a> {
    pub sheet: &'a Sheet,
    pub timeline: Timeline,
    pub notation: Notation,
    /// What the user or the notes give for the whole table.
    pub scale: Option<f64>,
    pub scale_of_a_heading: Option<f64>,
    /// True when the user has left out a row that counts things.
    pub has_counts: bool,
    pub lines: Vec<Row>,
    /// Each with the number of lines above it.
    pub totals: Vec<(usize, Row)>,
}

#[derive(Clone, Default)]
pub struct Row {
    /// The cell with its name.
    pub at: (usize, usize),
    pub label: String,
    pub id: String,
    pub said: Said,
    /// What the row or its heading gives.
    pub scale: Option<f64>,
    pub nature: Nature,
    /// True when the row itself, and not a subheading, says that it is a cost or a benefit.
    pub has_own_kind: bool,
    pub options: Vec<String>,
    pub life: Option<f64>,
    pub driver: String,
    /// The row of the subheading above it.
    pub section: usize,
    /// As written, in order of time.
    pub amounts: Vec<Option<Amount>>,
    /// From the Total column.
    pub total: Option<Amount>,
    /// Multiplies the amounts into flows, where money in is positive.
    pub sign: f64,
}

impl Row {
    pub fn value(&self, index: usize) -> f64 {
        self.amounts[index].map_or(0.0, |amount| amount.value)
    }

    pub fn sum(&self) -> f64 {
        self.amounts.iter().flatten().map(|amount| amount.value).sum()
    }

    pub fn values(&self) -> impl Iterator<Item = f64> {
        (0..self.amounts.len()).map(|index| self.value(index))
    }

    pub fn largest(&self) -> f64 {
        self.values().map(f64::abs).fold(0.0, f64::max)
    }

    pub fn shows_currency(&self) -> bool {
        self.scale.is_some() || self.amounts.iter().flatten().any(|amount| amount.currency.is_some())
    }

    pub fn belongs_to(&self, option: &str) -> bool {
        if self.options.is_empty() { option != DO_NOTHING } else { self.options.iter().any(|each| each == option) }
    }
}

impl<'a> Table<'a> {
    pub fn read(
        sheet: &'a Sheet,
        timeline: Timeline,
        end: usize,
        scale: Option<f64>,
        option: Option<String>,
        context: &mut Context<'_>,
    ) -> Self {
        let columns = Columns::read(sheet, &timeline, end);
        let figures = || timeline.columns.iter().copied().chain(columns.get(Role::Total));
        let cells = (timeline.header + 1..end).flat_map(|row| figures().map(move |column| sheet.cell(row, column)));
        let mut notation = Notation::of(sheet, context.options.decimal, cells);
        notation.whole_money = scale.is_none_or(|scale| scale == 1.0);

        let (lines, totals) = (Vec::new(), Vec::new());
        let table =
            Self { sheet, timeline, notation, scale, scale_of_a_heading: None, has_counts: false, lines, totals };
        let table = rows::read(table, &columns, end, option, context);
        columns.unknown.iter().for_each(|column| table.account_for_column(*column, context));
        table
    }

    /// A column that is no period may still hold money: `Set-up`, `Later years`, `Terminal value`.
    fn account_for_column(&self, column: usize, context: &mut Context<'_>) {
        let (sheet, at) = (self.sheet, (self.timeline.header, column));
        let figure = |row: usize, column: usize| {
            self.notation
                .at(sheet, row, column)
                .ok()
                .flatten()
                .filter(|each| !each.percent)
                .map_or(0.0, |each| each.value)
        };
        let heading = sheet.text(at.0, column);
        let skipped = context.said(sheet, at).skip;
        let cells: BTreeSet<String> = self.lines.iter().map(|line| key(&sheet.text(line.at.0, column))).collect();
        if !skipped && cells.len() > 1 && pattern!(r"^(scenario|case|variant|version)s?$").is_match(&key(&heading)) {
            let question =
                about(Cause::Heading, sheet, at, "differs between the rows, but they would all be added together")
                    .answer("all the rows count together", Setting::Skip(context.name(sheet, at)))
                    .or_mend("head the column Option, or keep only the rows of one");
            return context.ask(question);
        }
        let Some(first) = self.lines.iter().find(|line| line.at.1 != column && figure(line.at.0, column) != 0.0) else {
            return;
        };
        let is_not_money = pattern!(r"(totals?|n?pv|present value|ref|no|number|code|account|cent(re|er)|wbs)")
            .is_match(&key(&heading))
            || heading == "#";
        let is_sum_of = |run: &[usize]| {
            self.lines.iter().all(|line| {
                is_close(
                    run.iter().map(|each| figure(line.at.0, *each)).sum(),
                    figure(line.at.0, column),
                    run.len() as f64 / 2.0,
                )
            })
        };
        let periods = &self.timeline.columns;
        let next = periods.iter().filter(|each| **each < column).count();
        let runs = (2..=12)
            .flat_map(|length| [periods.get(next.saturating_sub(length)..next), periods.get(next..next + length)]);
        let is_subtotal = || runs.flatten().chain([&periods[..]]).any(|run| !run.is_empty() && is_sum_of(run));
        let totals_agree =
            self.lines.iter().all(|line| line.total.is_some_and(|total| is_close(total.value, line.sum(), 0.5)));
        if skipped || is_not_money || totals_agree || is_subtotal() {
            let name = if heading.is_empty() { "with no heading".into() } else { quoted(&heading) };
            context.read(format!(
                "The column {name} ({}) is not one of the periods, and is left out.",
                sheet.address(at.0, column)
            ));
        } else {
            let mut question = about(
                Cause::Outside,
                sheet,
                at,
                format!("is not one of the periods, but has a figure for {}", quoted(&first.label)),
            )
            .answer("its figures are to be left out", Setting::Skip(context.name(sheet, at)))
            .or_mend("head it as a period of the same length as the others, or move its figures into the periods");
            if heading.is_empty() {
                question.message = format!("this column has no heading, but has a figure for {}", quoted(&first.label));
            }
            context.ask(question);
        }
    }
}
