//! From what a person types to a cell, and to where that cell has moved since.

use crate::book::{Address, Area, Direction, Value};
use crate::label::{label, subject};
use crate::{Refusal, Workbook, limits};
use kriterion_core::problem::suggest;
use serde::{Deserialize, Serialize};

const HOW_TO_NAME: &str = "give a defined name, or a sheet and a cell such as Model!B7";

/// A cell or a range as a link names it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Wanted {
    pub cell: String,
    /// The label that it had when it was linked, by which it is followed if it moves.
    pub label: Option<String>,
    pub role: Role,
}

impl Wanted {
    pub fn new(cell: &str, role: Role) -> Self {
        Self { cell: cell.into(), label: None, role }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Role {
    Npv,
    Input,
    CashFlows,
}

impl Workbook {
    /// Reads a defined name or `Sheet name!B7`, quoted or not. With one sheet, `B7` is enough.
    pub(crate) fn area(&self, given: &str) -> Result<Area, Refusal> {
        let text = given.trim().trim_start_matches('=');
        let text = text.strip_prefix('"').and_then(|text| text.strip_suffix('"')).unwrap_or(text);
        let sheets = || self.book.sheets.iter().map(|sheet| sheet.name.as_str());
        let (sheet, rest) = match text.rsplit_once('!') {
            Some((sheet, rest)) => {
                let quoted = sheet.strip_prefix(['\'', '"']).and_then(|sheet| sheet.strip_suffix(['\'', '"']));
                let name = quoted.map_or(sheet.into(), |sheet| sheet.replace("''", "'"));
                let loosely = |each: &str| each.trim().to_lowercase() == name.trim().to_lowercase();
                let index = sheets().position(|each| each == name).or_else(|| sheets().position(loosely));
                let all = || format!("the sheets are: {}", sheets().take(40).collect::<Vec<_>>().join(", "));
                let missing =
                    || Refusal::wrong_cell(given, "names no sheet of the workbook", suggest(&name, sheets(), &all()));
                (Some(index.ok_or_else(missing)? as u32), rest)
            }
            None => (None, text),
        };
        let only_sheet = (self.book.sheets.len() == 1).then_some(0);
        if let Some(area) = sheet.or(only_sheet).and_then(|sheet| Area::parse(sheet, rest)) {
            return Ok(area);
        }
        let named: Vec<_> =
            self.book.names.iter().filter(|each| each.name.to_lowercase() == rest.to_lowercase()).collect();
        let in_scope = named.iter().find(|each| each.sheet == sheet).or(named.first().filter(|_| named.len() == 1));
        match in_scope {
            Some(name) => self.formulas.area_of(&self.book, &name.formula).ok_or_else(|| {
                Refusal::wrong_cell(given, "is a name that stands for no cell of this workbook", HOW_TO_NAME)
            }),
            None if !named.is_empty() || Area::parse(0, rest).is_some() => {
                Err(Refusal::wrong_cell(given, "does not say which sheet it is on", HOW_TO_NAME))
            }
            None => {
                let hint = suggest(rest, self.book.names.iter().map(|each| each.name.as_str()), HOW_TO_NAME);
                Err(Refusal::wrong_cell(given, "is neither a cell nor a defined name", hint))
            }
        }
    }

    /// As `area`, and refuses cells that cannot play the role.
    pub(crate) fn area_for(&self, given: &str, role: Role) -> Result<Area, Refusal> {
        let area = self.area(given)?;
        self.suits(area, role).map_err(|(problem, hint)| Refusal::wrong_cell(given, problem, hint))?;
        Ok(area)
    }

    /// Where the cells that had this label now are. A defined name moves with its cell, so it is not looked for.
    pub(crate) fn follow(&self, given: &str, was: Option<&str>, role: Role) -> Result<Area, Refusal> {
        let Some(was) = was.filter(|was| !was.is_empty() && !self.is_name(given)) else {
            return self.area_for(given, role);
        };
        let old = self.area(given).ok();
        if let Some(area) = old.filter(|&area| self.label_for(area, role) == was && self.suits(area, role).is_ok()) {
            return Ok(area);
        }
        let written = given.rsplit('!').next().and_then(|cells| Area::parse(0, cells));
        let shaped = |first: Address| {
            let (height, width) = written.map_or((1, 1), |area| (area.height(), area.width()));
            Area { first, last: Address { row: first.row + height - 1, column: first.column + width - 1, ..first } }
        };
        let found: Vec<Area> = (self.book.addresses())
            .filter(|at| old.is_none_or(|old| old.first.sheet == at.sheet) && self.book.number(*at).is_some())
            .filter(|&at| was.starts_with(&subject(&self.book, at)))
            .map(shaped)
            .filter(|&area| self.suits(area, role).is_ok())
            .filter(|&area| self.label_for(area, role) == was)
            .take(5)
            .collect();
        match found[..] {
            [area] => Ok(area),
            // It has not moved, but it is no longer what it was: say what it is now.
            [] if old.is_some_and(|area| self.label_for(area, role) == was) => self.area_for(given, role),
            _ => {
                let now = found.iter().map(|&area| self.book.name_of_area(area)).collect();
                Err(Refusal::Moved { cell: given.into(), label: was.into(), now })
            }
        }
    }

    pub(crate) fn is_name(&self, given: &str) -> bool {
        let last = given.trim().trim_start_matches('=').trim_matches('"').rsplit('!').next().unwrap_or_default();
        Area::parse(0, last).is_none()
    }

    /// Cash flows are known by their first and last cells, so that an added year or column is noticed.
    pub(crate) fn label_for(&self, area: Area, role: Role) -> String {
        let first = label(&self.book, area.first);
        if role != Role::CashFlows {
            return first;
        }
        let last = label(&self.book, area.last);
        let end = last.strip_prefix(&subject(&self.book, area.last)).unwrap_or(&last).trim_start_matches(", ");
        if end.is_empty() { first } else { format!("{first} to {end}") }
    }

    fn suits(&self, area: Area, role: Role) -> Result<(), (String, &'static str)> {
        let (book, at) = (&self.book, area.first);
        let holds = |at: Address| match (book.cell(at).map(|cell| cell.value), book.text(at)) {
            (_, Some(text)) => format!("holds the text \u{201c}{}\u{201d}", text.chars().take(40).collect::<String>()),
            (Some(Value::Error(error)), _) => format!("shows {}", book.texts[error]),
            _ => "holds no number".into(),
        };
        let uncalculated = |at: Address| book.cell(at).is_some_and(|cell| cell.value == Value::Missing);
        match role {
            Role::CashFlows if area.direction().is_none() || area.size() > limits::PERIODS.most => Err((
                "is not part of one row or one column".into(),
                "give the net cash flows, one cell to a period, as in Model!C40:H40",
            )),
            Role::CashFlows => match book.filled(area).find(|&at| book.number(at).is_none() && !uncalculated(at)) {
                Some(at) => {
                    Err((format!("takes in {}, which {}", at.a1(), holds(at)), "give only the cells with the amounts"))
                }
                None if book.filled(area).next().is_none() => {
                    Err(("is empty".into(), "give the row of net cash flows"))
                }
                None => Ok(()),
            },
            _ if area.size() > 1 => Err(("is more than one cell".into(), "give one cell")),
            _ if book.number(at).is_none() && !uncalculated(at) => {
                Err((holds(at), "give the cell that holds the number"))
            }
            Role::Npv if book.formula(at).is_none() => Err((
                "is a typed number, which no input can move".into(),
                "give the cell whose formula calculates the NPV",
            )),
            Role::Input if self.formula(at).is_some_and(|formula| !formula.reads(at).is_empty()) => Err((
                format!(
                    "is calculated by {}",
                    self.formula(at).map(|formula| formula.text(book, at)).unwrap_or_default()
                ),
                "give one of the typed numbers that it is calculated from",
            )),
            Role::Input if book.constant(at).is_none() => {
                Err(("holds a formula".into(), "type its value into the cell, or give another cell"))
            }
            _ => Ok(()),
        }
    }
}

/// The unbroken numbers around a cell, along its row or column.
pub fn run_of_numbers(workbook: &Workbook, at: Address, direction: Direction) -> Area {
    let end = |sign: i32| {
        let cells = (1..=limits::PERIODS.most as i32).map(|by| at.step(direction, sign * by));
        cells.take_while(|&cell| workbook.book.number(cell).is_some()).last().unwrap_or(at)
    };
    Area { first: end(-1), last: end(1) }
}
