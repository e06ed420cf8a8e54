//! Sorts the rows of a cash-flow table into lines, subheadings, totals and workings.

use super::columns::{Columns, Nature, Role};
use super::context::{At, Context, Said, about, cited};
use super::labels::{Label, counts_things, is_unit, may_name_a_line};
use super::notes::setting_in;
use super::sections::Sections;
use super::suspects::may_not_be_money;
use super::table::{Row, Table};
use super::timeline::{headings, unit_named};
use super::{scales, some_of};
use crate::amount::{is_number, units_in};
use crate::question::{Cause, Question, Setting, Treatment};
use crate::read::Cell;
use crate::words::{key, one_line, quoted};
use kriterion_core::money::number;
use kriterion_core::problem::MAX_PROBLEMS;
use kriterion_core::vocabulary::{Class, Kind};

const MAX_LINES: usize = 1_000;
const MAX_TOTALS: usize = 200;

/// Fills the table from the rows before `end`. `option` is the one that the whole sheet is about.
pub fn read<'a>(
    table: Table<'a>,
    columns: &Columns,
    end: usize,
    option: Option<String>,
    context: &mut Context<'_>,
) -> Table<'a> {
    let (sheet, header) = (table.sheet, table.timeline.header);
    let types = || columns.all(Role::Group).chain(columns.all(Role::Kind)).chain(columns.all(Role::Class));
    let has_capital = (header + 1..end).any(|row| types().any(|column| key(&sheet.text(row, column)) == "capital"));
    let sections = Sections::for_option(option);
    let mut reader = Reader { table, columns, sections, context, has_capital, kind_above: None, workings: Vec::new() };
    reader.first_heading();
    for row in header + 1..end {
        if let Err(question) = reader.row(row) {
            reader.context.ask(question);
        }
        if reader.table.lines.len().max(reader.sections.count()) > MAX_LINES || reader.table.totals.len() > MAX_TOTALS {
            let message = format!("the table is over the limit of {MAX_LINES} lines or {MAX_TOTALS} totals");
            reader.context.ask(sheet.place(row, 0).problem(message, "add small lines together"));
            return reader.table;
        } else if reader.context.questions.len() >= MAX_PROBLEMS {
            break;
        }
    }
    let Reader { table, sections, context, workings, .. } = reader;
    if !workings.is_empty() {
        context.read(format!("These rows are workings, not lines: {}.", some_of(workings)));
    }
    sections.account(&table, columns.get(Role::Option).is_some(), context);
    check_blank_options(&table, columns, context);
    table
}

pub struct Reader<'a, 'b, 'c> {
    pub table: Table<'a>,
    pub columns: &'b Columns,
    pub sections: Sections,
    pub context: &'b mut Context<'c>,
    /// True when a row's type is `Capital`, beside which `Revenue` may mean running costs.
    pub has_capital: bool,
    /// What `fill_down` repeats.
    pub kind_above: Option<Kind>,
    workings: Vec<String>,
}

impl Reader<'_, '_, '_> {
    /// The first block's subheading may stand just above the headings, or among them.
    fn first_heading(&mut self) {
        let (sheet, header) = (self.table.sheet, self.table.timeline.header);
        let treats_options = self.context.options.treat.iter().any(|each| each.treatment == Treatment::Option);
        for row in header.saturating_sub(2)..=header {
            let Some(column) = self.columns.name(sheet, row) else { continue };
            let (label, said) = (sheet.text(row, column), self.context.said(sheet, (row, column)));
            let is_kind = ["costs", "benefits"].contains(&key(&label).as_str());
            let is_option = self.context.option_in_subheading(&label).is_some_and(|_| key(&label) != "option");
            // Once a later block is known to be an option, the words above the first may name one too.
            let is_lone = row == header || sheet.filled(row).count() == 1;
            let may_be_option = treats_options
                && is_lone
                && Role::of(&label).is_none()
                && !units_in(&label).is_all
                && self.headings_repeat();
            if !said.skip && (is_kind || is_option || may_be_option || said.treatment.is_some()) {
                self.sections.enter((row, column), &label, 0, said, self.context);
                self.sections.scale = None;
            }
        }
    }

    fn headings_repeat(&self) -> bool {
        (self.table.timeline.header + 1..self.table.sheet.rows.len()).any(|row| self.has_the_headings(row))
    }

    fn has_the_headings(&self, row: usize) -> bool {
        let (sheet, timeline) = (self.table.sheet, &self.table.timeline);
        timeline.columns.iter().all(|column| sheet.text(row, *column) == sheet.text(timeline.header, *column))
    }

    fn row(&mut self, row: usize) -> Result<(), Question> {
        let sheet = self.table.sheet;
        if sheet.filled(row).next().is_none() || setting_in(sheet, row).is_some() {
            return Ok(());
        }
        let name = self.columns.name(sheet, row);
        let (label, at) = (one_line(&sheet.text(row, name)), (row, name.unwrap_or(0)));
        let said = self.context.said(sheet, at);
        let periods = &self.table.timeline.columns;
        let cells = || periods.iter().map(|column| sheet.cell(row, *column)).filter(|cell| **cell != Cell::Empty);
        let wordy = !cells().any(is_number) && (label.is_empty() || cells().all(is_unit));
        if said.skip {
            self.table.has_counts |= counts_things(&label) && !wordy;
            return Ok(());
        } else if wordy || self.repeats_headings(row, &label)? {
            return self.without_figures(at, &label, said, wordy);
        }
        let own = [Role::Kind, Role::Group, Role::Class].into_iter().flat_map(|role| self.columns.all(role));
        let own: Vec<String> = own.map(|column| sheet.text(row, column)).collect();
        let nature = own.iter().map(|text| Nature::of(text)).fold(Nature::default(), Nature::or);
        let label_says = match Label::of(&label, nature.kind.is_some()) {
            _ if said.keep => Label::Line,
            _ if own.iter().any(|text| Label::of(text, true) == Label::Total) => Label::Total,
            Label::Total | Label::Working if said.kind().is_some() => Label::Line,
            says => says,
        };
        match label_says {
            Label::Working => self.workings.push(label),
            Label::Part => {
                self.context.read(format!("{} is a part of the row above it, and is left out.", cited(sheet, at)))
            }
            _ => {
                sheet.check_width(row, self.table.timeline.header)?;
                let mut line = Row { at, label, said, ..self.sections.current.clone() };
                let unread = self.read_amounts(&mut line);
                self.read_options(&mut line);
                if label_says == Label::Total {
                    line.nature = nature.or(line.nature);
                    return self.total(line, unread);
                }
                self.read_nature(&mut line, nature, &own)?;
                self.line(line, label_says, unread)?;
            }
        }
        Ok(())
    }

    fn without_figures(&mut self, at: At, label: &str, said: Said, is_empty: bool) -> Result<(), Question> {
        let sheet = self.table.sheet;
        let total =
            self.columns.get(Role::Total).and_then(|column| self.table.notation.at(sheet, at.0, column).ok()?);
        let is_working = matches!(Label::of(label, false), Label::Working | Label::Total);
        if let Some(total) = total.filter(|total| is_empty && total.value != 0.0 && !is_working && !label.is_empty()) {
            let message = format!("has a total of {}, but no figure in any period", number(total.value));
            return Err(about(Cause::Outside, sheet, at, message)
                .answer("it is to be left out", Setting::Skip(self.context.name(sheet, at)))
                .or_mend("put the amount under the period in which it falls"));
        }
        let says_nothing = label.is_empty()
            || is_working
            || units_in(label).is_all
            || Role::of(label).is_some()
            || unit_named(label).is_some();
        if !says_nothing {
            self.sections.enter(at, label, self.table.lines.len(), said, self.context);
            self.kind_above = None;
            let beside =
                self.table.timeline.columns.iter().find_map(|column| units_in(&sheet.text(at.0, *column)).scale);
            self.sections.scale = beside.or(self.sections.scale);
            self.table.scale_of_a_heading =
                self.table.scale_of_a_heading.or(self.sections.scale.filter(|scale| *scale != 1.0));
        }
        Ok(())
    }

    fn total(&mut self, total: Row, unread: Vec<Question>) -> Result<(), Question> {
        let sheet = self.table.sheet;
        if unread.is_empty() {
            self.table.totals.push((self.table.lines.len(), total));
        } else if may_name_a_line(&total.label) {
            let name = self.context.name(sheet, total.at);
            return Err(about(
                Cause::Restated,
                sheet,
                total.at,
                "may be a total or a line, and its figures cannot be read",
            )
            .answer("it is a total", Setting::Skip(name))
            .or_mend("write a number in each of its cells"));
        } else {
            self.context.warn(format!("The total {} cannot be read, so it is not checked.", cited(sheet, total.at)));
        }
        self.sections.close();
        Ok(())
    }

    fn line(&mut self, mut line: Row, label_says: Label, unread: Vec<Question>) -> Result<(), Question> {
        let (sheet, row) = (self.table.sheet, line.at.0);
        if let Some(why) = self.sign_of_other_than_money(&line).filter(|_| !line.said.keep) {
            return Err(may_not_be_money(&self.table, &line, &why, self.context));
        } else if label_says == Label::Doubtful && line.nature.class != Some(Class::WriteOff) {
            let question =
                may_not_be_money(&self.table, &line, "may be a working, and not money that moves", self.context);
            self.context.doubt(question, vec![row]);
        }
        for question in unread {
            let skip = Setting::Skip(self.context.name(sheet, line.at));
            let has_answers = !question.answers.is_empty();
            self.context.ask(if has_answers {
                question
            } else {
                question.answer("the whole row is to be left out", skip)
            });
        }
        self.note_currencies(&line);
        scales::check_row(&self.table, self.columns, &line, self.context)?;
        self.read_details(&mut line)?;
        if self.context.options.fill_down {
            (self.sections.current.options, self.kind_above) = (line.options.clone(), line.nature.kind);
        }
        self.table.lines.push(line);
        Ok(())
    }

    /// True for a second row of headings, or the same headings again above another block.
    fn repeats_headings(&self, row: usize, label: &str) -> Result<bool, Question> {
        let sheet = self.table.sheet;
        let found = headings(sheet, row);
        let named = label.is_empty()
            || unit_named(label).is_some()
            || key(label).starts_with("period")
            || Role::of(label).is_some();
        let worded =
            found.iter().all(|(column, heading)| heading.index >= 1990 || !is_number(sheet.cell(row, *column)));
        match found.first() {
            Some(_) if self.has_the_headings(row) && (named || worded) => Ok(true),
            Some(_) if found.len() > 1 && named && self.table.lines.is_empty() => Ok(true),
            Some((column, _)) if found.len() > 1 && worded => {
                let hint = "give every block the same period columns, or put this one on a sheet of its own";
                Err(sheet.place(row, *column).problem("these headings differ from those above", hint).into())
            }
            _ => Ok(false),
        }
    }
}

/// An empty Option cell may mean every option, or the same as the row above.
fn check_blank_options(table: &Table<'_>, columns: &Columns, context: &mut Context<'_>) {
    let (sheet, lines) = (table.sheet, &table.lines);
    let Some(column) = columns.get(Role::Option) else { return };
    let is_blank = |line: &Row| {
        line.options.is_empty()
            && *sheet.cell(line.at.0, column) == Cell::Empty
            && line.said.treatment != Some(Treatment::Shared)
    };
    let Some(first) = lines.windows(2).position(|pair| !pair[0].options.is_empty() && is_blank(&pair[1])) else {
        return;
    };
    let repeats = lines.windows(2).any(|pair| !pair[0].options.is_empty() && pair[0].options == pair[1].options);
    let (line, last) = (&lines[first + 1], lines[first + 1..].iter().all(is_blank));
    if !(repeats || last) {
        let shared = lines
            .iter()
            .filter(|line| is_blank(line))
            .map(|line| Setting::Treat(context.name(sheet, line.at), Treatment::Shared));
        let question = Question::new(
            Cause::Heading,
            sheet.place(line.at.0, column),
            format!("{} has no option", quoted(&line.label)),
        )
        .answer("an empty cell repeats the option above", Setting::FillDown)
        .answer_with("an empty cell means every option", shared.collect());
        context.ask(question);
    } else if !repeats {
        context.warn(format!(
            "{} has no option, so it belongs to all but doing nothing. To give it the one above, use --fill-down.",
            cited(sheet, line.at)
        ));
    }
}
