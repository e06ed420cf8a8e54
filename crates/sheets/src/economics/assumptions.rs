//! A table of assumptions: a row for each, with its value and its range.

use super::context::{Context, about};
use super::stated::is_rate;
use crate::amount::{Amount, Notation, is_number, tidy, units_in};
use crate::question::{Cause, Question, Setting};
use crate::read::{Cell, HEADER_ROWS, Sheet};
use crate::words::{key, list, one_line, pattern, quoted, word};
use kriterion_core::problem::Place;
use kriterion_core::vocabulary::Level;

const MAX_ASSUMPTIONS: usize = 1_000;

/// What a row states. Whatever it leaves out stays as the case has it.
pub struct Entry {
    pub place: Place,
    pub id: String,
    pub label: String,
    pub value: f64,
    pub range: Option<[f64; 2]>,
    pub unit: Option<String>,
    pub strength: Option<Level>,
    pub owner: String,
    pub evidence: Vec<String>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Field {
    Id,
    Label,
    Value,
    Low,
    High,
    Range,
    Unit,
    Strength,
    Owner,
    Evidence,
}

impl Field {
    pub fn of(heading: &str) -> Option<Self> {
        let key = key(heading);
        Some(match key.trim_end_matches(" case").trim_end_matches(" estimate").trim_end_matches(" value") {
            "id" | "assumption id" => Self::Id,
            "assumption" | "assumptions" | "name" | "label" | "input" | "inputs" | "parameter" | "driver"
            | "variable" | "item" | "description" => Self::Label,
            "value" | "base" | "mid" | "central" | "likely" | "most likely" | "expected" | "estimate" => Self::Value,
            "low" | "min" | "minimum" | "lower" | "range low" | "range min" | "worst" | "pessimistic" | "downside" => {
                Self::Low
            }
            "high" | "max" | "maximum" | "upper" | "range high" | "range max" | "best" | "optimistic" | "upside" => {
                Self::High
            }
            "range" => Self::Range,
            "unit" | "units" => Self::Unit,
            "strength" | "evidence strength" | "confidence" => Self::Strength,
            "owner" => Self::Owner,
            "evidence" | "evidence ids" => Self::Evidence,
            _ => return None,
        })
    }
}

pub fn header(sheet: &Sheet) -> Option<usize> {
    (0..sheet.rows.len().min(HEADER_ROWS)).find(|row| {
        let has = |field| column(sheet, *row, field).is_some();
        has(Field::Value) && (has(Field::Label) || has(Field::Id)) && super::timeline::headings(sheet, *row).len() < 2
    })
}

/// For a row of such a table, the column that holds its value.
pub fn value_column(sheet: &Sheet, row: usize) -> Option<usize> {
    let column = column(sheet, header(sheet).filter(|header| *header < row)?, Field::Value)?;
    is_number(sheet.cell(row, column)).then_some(column)
}

pub fn read(sheet: &Sheet, header: usize, end: usize, context: &mut Context<'_>) -> Vec<Entry> {
    let column = |field| column(sheet, header, field);
    let figures = [Field::Value, Field::Low, Field::High].map(column);
    let cells =
        (header + 1..end).flat_map(|row| figures.into_iter().flatten().map(move |column| sheet.cell(row, column)));
    let table = Table { sheet, header, figures, notation: Notation::of(sheet, context.options.decimal, cells) };
    let (id, label, column_of_units) = (column(Field::Id), column(Field::Label), column(Field::Unit));
    let mut entries = Vec::new();
    // A scale in a title cannot apply to shares and counts, so it says nothing sure about any one row.
    let titles = (header.saturating_sub(3)..header).filter(|row| sheet.filled(*row).count() == 1);
    for (row, (column, cell)) in titles.flat_map(|row| sheet.filled(row).map(move |cell| (row, cell))) {
        let units = units_in(&cell.text());
        let has_units = column_of_units.is_some();
        if units.scale.is_some() && !has_units && !context.said(sheet, (row, column)).keep {
            let question =
                about(Cause::Scale, sheet, (row, column), "gives a scale, but not which assumptions it applies to")
                    .answer(
                        "the assumptions stand as they are written",
                        Setting::Keep(context.name(sheet, (row, column))),
                    )
                    .or_mend("add a Unit column, with £k or the like on the rows that have that scale");
            context.ask(question);
        }
    }
    for row in header + 1..end {
        let name = [label, id].into_iter().flatten().find(|column| *sheet.cell(row, *column) != Cell::Empty);
        let text = one_line(&sheet.text(row, name));
        let cells = figures.map(|column| column.map_or(&Cell::Empty, |column| sheet.cell(row, column)));
        if cells.iter().all(|cell| **cell == Cell::Empty || (name.is_none() && !is_number(cell)))
            || sheet.rows[row] == sheet.rows[header]
            || is_rate(&text)
            || context.said(sheet, (row, name.unwrap_or(0))).skip
        {
            continue;
        }
        let setting = pattern!(r"^(totals?|currency|start date|npv|net present value)$").is_match(&key(&text))
            || matches!(cells[0], Cell::Date(_));
        if setting {
            context.warn(format!(
                "{} ({}) is not an assumption, and is left out.",
                quoted(&text),
                sheet.address(row, name.unwrap_or(0))
            ));
            continue;
        }
        match table.entry(row, name) {
            Ok(entry) => entries.push(entry),
            Err(question) if question.answers.is_empty() => {
                let skip = Setting::Skip(context.name(sheet, (row, name.unwrap_or(0))));
                context.ask(question.answer("the row is to be left out", skip));
            }
            Err(question) => context.ask(question),
        }
        if entries.len() + context.questions.len() > MAX_ASSUMPTIONS {
            let message = format!("the table is over the limit of {MAX_ASSUMPTIONS} assumptions");
            context.ask(sheet.place(row, 0).problem(message, "keep those that are uncertain"));
            break;
        }
    }
    entries
}

struct Table<'a> {
    sheet: &'a Sheet,
    header: usize,
    /// The columns of the value, the low and the high.
    figures: [Option<usize>; 3],
    notation: Notation,
}

impl Table<'_> {
    fn entry(&self, row: usize, name: Option<usize>) -> Result<Entry, Question> {
        let sheet = self.sheet;
        sheet.check_width(row, self.header)?;
        let place = sheet.place(row, name.unwrap_or(0));
        name.ok_or_else(|| place.problem("this row has figures but no name", "name it, or delete it"))?;
        let at = |field| column(sheet, self.header, field);
        let text = |field| one_line(&sheet.text(row, at(field)));
        let (label, unit) = (text(Field::Label), text(Field::Unit));
        let about = [unit.clone(), label.clone(), sheet.text(self.header, self.figures[0])];
        let amounts = self.amounts(row, &place)?;

        let says_percent = about.iter().any(|text| pattern!(r"(?i)^(%|per ?cent)|\(%\)|[^0-9 ] ?%$").is_match(text));
        let bare = || amounts.iter().filter(|amount| !amount.percent && amount.value != 0.0);
        let marked = amounts.iter().any(|amount| amount.percent);
        if bare().next().is_some() && (marked || (says_percent && bare().all(|amount| amount.value.abs() <= 1.0))) {
            let message = format!("a figure of {} could be a fraction or a percentage", quoted(&sheet.text(row, name)));
            return Err(place.problem(message, "write each of its figures with a % sign").into());
        }
        let aside = label.find(['(', '[']).map_or("", |at| &label[at..]);
        // `m` and `k` alone are units of their own, such as metres.
        let unclear = [&unit, aside, &about[2]]
            .into_iter()
            .find_map(|text| units_in(text).unclear_scale.filter(|word| word.len() > 2));
        if let Some(word) = unclear {
            let question = Question::new(Cause::Scale, place, format!("{} may be a scale", quoted(&word)));
            return Err(question.or_mend("write each figure in full, or as 45k or 1.2m, and take that word out"));
        }
        let scale = about.iter().find_map(|text| units_in(text).scale);
        let values: Vec<f64> = amounts
            .iter()
            .map(|each| each.scaled(if says_percent { 0.01 } else { scale.unwrap_or(1.0) }).value)
            .collect();
        let currency = amounts[0]
            .currency
            .or(about.iter().find_map(|text| units_in(text).currency))
            .map(|code| if code == "$" { "USD" } else { code });
        let unit = match currency {
            _ if marked || says_percent => Some("share".into()),
            Some(code) if unit.is_empty() || units_in(&unit).is_all => Some(code.into()),
            _ => Some(unit).filter(|unit| !unit.is_empty() && units_in(unit).scale.is_none()),
        };
        // A column headed Evidence holds either its strength or ids.
        let rated = word::<Level>(&text(Field::Evidence)).ok();
        let strength = match (at(Field::Strength), text(Field::Strength)) {
            (Some(column), text) if !text.is_empty() => Some(word(&text).map_err(|hint| {
                sheet.place(row, column).problem(format!("unknown strength {}", quoted(&text)), hint)
            })?),
            _ => rated,
        };
        Ok(Entry {
            place,
            id: text(Field::Id),
            label,
            value: tidy(values[0]),
            range: values.get(1).zip(values.get(2)).map(|(low, high)| self.ends(*low, *high)),
            unit,
            strength,
            owner: text(Field::Owner),
            evidence: if rated.is_some() { Vec::new() } else { list(&text(Field::Evidence)) },
        })
    }

    /// The value, then both ends of the range if there is one.
    fn amounts(&self, row: usize, place: &Place) -> Result<Vec<Amount>, Question> {
        let sheet = self.sheet;
        let read = |column: Option<usize>| match column {
            Some(column) if sheet.text(row, column) != "-" => self.notation.at(sheet, row, column),
            _ => Ok(None),
        };
        let value =
            read(self.figures[0])?.ok_or_else(|| place.problem("this assumption has no value", "give it one"))?;
        let range = column(sheet, self.header, Field::Range).filter(|column| *sheet.cell(row, *column) != Cell::Empty);
        match (read(self.figures[1])?, read(self.figures[2])?, range) {
            (Some(low), Some(high), _) => Ok(vec![value, low, high]),
            (None, None, None) => Ok(vec![value]),
            (None, None, Some(column)) => {
                let text = sheet.text(row, column);
                let (low, high) = super::drivers::range(&text, self.notation).ok_or_else(|| {
                    sheet
                        .place(row, column)
                        .problem(format!("{} is not a range", quoted(&text)), "write it as 10 to 18")
                })?;
                Ok(vec![value, low, high])
            }
            _ => {
                Err(place.problem("this assumption has only one end of its range", "give both a low and a high").into())
            }
        }
    }

    /// The worst case of a cost is its high end. Columns headed Low and High must be in order.
    fn ends(&self, low: f64, high: f64) -> [f64; 2] {
        let by_outcome =
            pattern!("^(worst|pessimistic|downside)").is_match(&key(&self.sheet.text(self.header, self.figures[1])));
        if by_outcome && low > high { [high, low] } else { [low, high] }
    }
}

fn column(sheet: &Sheet, header: usize, field: Field) -> Option<usize> {
    let found = sheet.filled(header).filter(|(_, cell)| Field::of(&cell.text()) == Some(field));
    found.min_by_key(|(_, cell)| key(&cell.text()) == "description").map(|(column, _)| column)
}
