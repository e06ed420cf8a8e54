//! Puts lines and assumptions into the case's files. One that is already there is updated where it stands.

use super::assumptions::Entry;
use super::context::Context;
use super::drivers::{is_called, text};
use super::table::{Row, Table};
use super::{ImportedAssumption, ImportedLine};
use crate::amount::tidy;
use crate::origins::Origins;
use crate::read::Sheet;
use crate::words::{pattern, quoted, slug};
use kriterion_core::editor::{self, Document, Ids, Value, as_number, number, numbers, set_key as set};
use kriterion_core::problem::Problem;
use kriterion_core::vocabulary::{Kind, Level};
use std::collections::HashSet;

pub struct Writer<'a, 'b> {
    pub case: Document,
    pub economics: Document,
    pub context: &'a mut Context<'b>,
    /// True when the case has no lines to keep, so that its settings give way to the sheet's.
    pub afresh: bool,
    pub ids: Ids,
    pub origins: Origins,
    pub assumptions: Vec<ImportedAssumption>,
}

/// A line to write. A row with money both in and out, and no stated kind, gives two.
pub struct Planned<'a> {
    pub id: String,
    /// True when the sheet has an Id column that gives it.
    pub has_own_id: bool,
    /// True when the case has this line.
    pub is_update: bool,
    /// The row's name, made comparable.
    pub name: String,
    pub sheet: &'a Sheet,
    pub row: &'a Row,
    pub address: String,
    pub kind: Kind,
    pub amounts: Vec<f64>,
}

pub fn plan<'a>(tables: &'a [Table<'_>], context: &mut Context<'_>) -> Vec<Planned<'a>> {
    let rows = || tables.iter().flat_map(|table| table.lines.iter().map(move |row| (table.sheet, row)));
    let stems: Vec<String> = rows().map(|(_, row)| slug(&row.label, "-")).collect();
    let (mut planned, mut taken) = (Vec::new(), HashSet::new());
    for ((sheet, row), stem) in rows().zip(&stems) {
        let (address, has_own_id) = (sheet.address(row.at.0, row.at.1), pattern!(r"^[\w][\w.-]*$").is_match(&row.id));
        let shared = stems.iter().filter(|each| *each == stem).count() > 1;
        let stem = match row.options.first() {
            _ if has_own_id => row.id.clone(),
            Some(option) if shared => format!("{stem}-{}", slug(option, "-")),
            _ if stem.is_empty() => "line".into(),
            _ => stem.clone(),
        };
        let flows: Vec<f64> = (0..row.amounts.len()).map(|index| row.sign * row.value(index)).collect();
        let part = |kind: Kind, floor: f64| {
            let sign = if kind == Kind::Cost { -1.0 } else { 1.0 };
            (kind, flows.iter().map(|flow| (sign * flow).max(floor)).collect::<Vec<f64>>())
        };
        let mut parts = row
            .nature
            .kind
            .map_or_else(|| vec![part(Kind::Cost, 0.0), part(Kind::Benefit, 0.0)], |kind| vec![part(kind, f64::MIN)]);
        parts.retain(|(_, amounts)| row.nature.kind.is_some() || amounts.iter().any(|amount| *amount != 0.0));
        match parts.len() {
            0 => context.read(format!("{} ({address}) is zero throughout, and is left out.", quoted(&row.label))),
            1 => {}
            _ => context.read(format!(
                "{} ({address}) has money both out and in, so it is a cost and a benefit.",
                quoted(&row.label)
            )),
        }
        let split = parts.len() > 1;
        for (kind, amounts) in parts {
            let stem = if split { format!("{stem}-{kind}") } else { stem.clone() };
            let id =
                if taken.contains(&stem) { editor::free_name(&stem, |id| taken.contains(id)) } else { stem.clone() };
            taken.insert(id.clone());
            if id != stem {
                context.warn(format!(
                    "{} ({address}) has the name of an earlier row. Both are imported.",
                    quoted(&row.label)
                ));
            }
            let (name, address) = (slug(&row.label, " "), address.clone());
            planned.push(Planned { id, has_own_id, is_update: false, name, sheet, row, address, kind, amounts });
        }
    }
    planned
}

impl Writer<'_, '_> {
    /// `names_options` is true when any row of the sheet has an option, so that one without belongs to all.
    pub fn line(
        &mut self,
        line: &Planned<'_>,
        first: usize,
        periods: usize,
        names_options: bool,
    ) -> Result<ImportedLine, Problem> {
        let Planned { id, row, kind, .. } = line;
        let place = &line.sheet.place(row.at.0, row.at.1);
        let flag = self.context.options.drivers.iter().rfind(|driver| line.is_called(&driver.row));
        let by = flag.map(|driver| &driver.by).or(Some(&row.driver).filter(|by| !by.is_empty()));
        let formula = by.map(|by| self.driver(id, &row.label, by, place)).transpose()?;

        let (index, table, updated) = entry(&mut self.economics, "lines", |table| text(table, "id") == Some(id));
        self.origins.insert(("lines".into(), index), place.clone());
        // A formula beside values is a driver, and stays. One alone was the amount, which the sheet now gives.
        let stale = ["at", "from", "to"].into_iter().chain((!table.contains_key("values")).then_some("formula"));
        stale.for_each(|key| drop(table.remove(key)));
        set(table, "id", id);
        set(table, "label", &row.label);
        set(table, "kind", kind.to_string());
        if !row.options.is_empty() {
            set(table, "options", row.options.iter().collect::<Value>());
        } else if names_options {
            table.remove("options");
        }
        if let Some(class) = row.nature.class.filter(|_| *kind == Kind::Cost) {
            set(table, "class", class.to_string());
        }
        if let Some(life) = row.life {
            set(table, "life", number(life));
        }
        if let Some(cash) = row.nature.cash.filter(|cash| !cash || table.contains_key("cash")) {
            set(table, "cash", cash);
        }
        let mut values = vec![0.0; periods + 1];
        values[first..first + line.amounts.len()].copy_from_slice(&line.amounts);
        set(table, "values", numbers(&values));
        if let Some(formula) = formula {
            set(table, "formula", formula);
        }
        Ok(ImportedLine {
            id: id.clone(),
            label: row.label.clone(),
            cell: line.address.clone(),
            kind: *kind,
            options: editor::texts(table.get("options")),
            cash: table.get("cash").and_then(|item| item.as_bool()).unwrap_or(true),
            values: values.iter().map(|value| value + 0.0).collect(),
            driver: text(table, "formula").map(String::from),
            updated,
        })
    }

    /// Gives its id.
    pub fn assumption(&mut self, mut given: Entry) -> Result<String, Problem> {
        let owner = self.case.text("case.decision_owner").unwrap_or_default().to_string();
        let name = if given.id.is_empty() { &given.label } else { &given.id };
        let usable = pattern!(r"^\p{Alphabetic}[\w.-]*$").is_match(&given.id);
        // The id that the row would be given finds it again after its label has changed.
        let label = if given.label.is_empty() { name } else { &given.label };
        let fresh = if usable { given.id.clone() } else { Ids::default().assumption(label) };
        let inputs = self.economics.get("workbook.inputs").and_then(|inputs| inputs.as_array_of_tables());
        let linked: Vec<String> =
            inputs.into_iter().flatten().filter_map(|input| Some(input.get("assumption")?.as_str()?.into())).collect();
        let (index, table, updated) =
            entry(&mut self.case, "assumptions", |table| is_called(table, name) || text(table, "id") == Some(&fresh));
        let id = match text(table, "id") {
            Some(id) => id.into(),
            None if usable => fresh,
            None => self.ids.assumption(label),
        };
        if self.origins.insert(("assumptions".into(), index), given.place.clone()).is_some() {
            return Err(given
                .place
                .problem(format!("a second row gives the assumption `{id}`"), "give each a name of its own"));
        }
        let ends = table
            .get("range")
            .and_then(|item| item.as_array())
            .map(|ends| ends.iter().filter_map(as_number).collect::<Vec<f64>>());
        let kept = ends.and_then(|ends| <[f64; 2]>::try_from(ends).ok()).filter(|[low, high]| low != high);
        // The case's formulas expect its own way of writing a percentage.
        let is_fraction = kept.is_some_and(|ends| ends.iter().all(|end| end.abs() <= 1.0));
        match (text(table, "unit"), given.unit.as_deref()) {
            (Some("%"), Some("share")) if !is_fraction => {
                let points = |share: f64| tidy(share * 100.0);
                (given.value, given.range, given.unit) =
                    (points(given.value), given.range.map(|ends| ends.map(points)), None);
            }
            (Some("share" | "%"), None) if is_fraction && given.value.abs() > 1.0 => {
                let message = format!("`{id}` is a share, and {} could be a percentage", given.value);
                return Err(given.place.problem(message, "write each of its figures with a % sign"));
            }
            _ => {}
        }
        // A linked input is kept as its cell has it, which may be in thousands, and an import is in whole units.
        let held =
            table.get("value").and_then(|item| item.as_value()).and_then(as_number).filter(|_| linked.contains(&id));
        let is_other_scale = |held: &f64| {
            let ratio = (given.value / held).abs();
            ratio.is_normal() && ratio.max(ratio.recip()) >= kriterion_core::quantity::OTHER_SCALE
        };
        if let Some(held) = held.filter(is_other_scale) {
            let message =
                format!("`{id}` is {held} in its cell of the linked workbook, and this row is read as {}", given.value);
            let hint = "write the figures as the cell would hold them, with no scale in the row's name or unit; an ID column can name the row";
            return Err(given.place.problem(message, hint));
        }
        let range = given.range.or(kept).unwrap_or([given.value; 2]);
        set(table, "id", &id);
        if !given.label.is_empty() && given.label != id {
            set(table, "label", &given.label);
        }
        set(table, "value", number(given.value));
        set(table, "range", numbers(&range));
        if let Some(unit) = &given.unit {
            set(table, "unit", unit);
        }
        if let Some(strength) = given.strength.or((!updated).then_some(Level::Low)) {
            set(table, "evidence_strength", strength.to_string());
        }
        if !given.owner.is_empty() || !updated {
            set(table, "owner", if given.owner.is_empty() { &owner } else { &given.owner });
        }
        if !given.evidence.is_empty() {
            set(table, "evidence", given.evidence.iter().collect::<Value>());
        }
        if !updated && (given.strength.is_none() || given.owner.is_empty()) {
            self.context
                .read("Where a new assumption has none, its evidence is LOW and its owner is the decision's.".into());
        }
        if range[0] == range[1] {
            self.context.warn(format!("`{id}` has no range, so it cannot move the NPV. Give it a low and a high."));
        }
        let unit = text(table, "unit").map(String::from);
        self.assumptions.push(ImportedAssumption { id: id.clone(), value: given.value, range, unit, updated });
        Ok(id)
    }
}

impl Planned<'_> {
    pub fn is_called(&self, name: &str) -> bool {
        [&self.id, &self.row.label].iter().any(|each| slug(each, "-") == slug(name, "-"))
    }
}

/// The table that matches, or a new one at the end; its index; and whether it was there.
fn entry<'a>(
    document: &'a mut Document,
    list: &str,
    matches: impl Fn(&editor::Table) -> bool,
) -> (usize, &'a mut editor::Table, bool) {
    let found = document.tables(list).iter().position(matches);
    let index = found.unwrap_or_else(|| document.push(list));
    (index, document.tables(list).get_mut(index).expect("found or just added"), found.is_some())
}
