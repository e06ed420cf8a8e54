//! The Inputs sheet: every number that the case states, each single one under a defined name.

use super::page::{Look, Page, Written, cell, column, with_periods};
use kriterion_core::appraisal::Appraisal;
use kriterion_core::case::Assumption;
use kriterion_core::formula::Node;
use kriterion_core::load::{CASE_FILE, ECONOMICS_FILE};
use kriterion_core::model::{Formula, Model};
use kriterion_core::problem::Place;
use kriterion_core::vocabulary::spoken;
use rust_xlsxwriter::utility::{check_name, column_number_to_name};
use std::collections::{HashMap, HashSet};

/// How formulas refer to the inputs.
#[derive(Default)]
pub struct Inputs {
    /// Each defined name and its cell.
    pub defined: Vec<(String, String)>,
    pub ask: String,
    pub assumptions: Vec<String>,
    pub uplift: Option<String>,
    /// By line.
    pub lives: HashMap<usize, String>,
    pub actuals: HashMap<usize, u32>,
    /// Formulas that are plain numbers, by their place in economics.toml.
    numbers: HashMap<Vec<String>, String>,
    taken: HashSet<String>,
    pub cells: Vec<InputCell>,
}

/// A cell of the Inputs sheet that a reader may change.
pub struct InputCell {
    /// The words in its row's first column.
    pub label: String,
    /// The defined name of the value in its row. A series has none.
    pub name: Option<String>,
    /// What tells it from the other cells of its row: `low`, `period 3`.
    pub part: Option<String>,
    /// Counted from 1.
    pub row: u32,
    pub column: String,
    pub value: f64,
    /// Where the case states it.
    pub place: Place,
}

impl InputCell {
    pub fn title(&self) -> String {
        self.part.as_ref().map_or_else(|| self.label.clone(), |part| format!("{}, {part}", self.label))
    }

    fn at(row: u32, column: u16, label: &str, value: f64, place: Place) -> Self {
        let column = column_number_to_name(column);
        Self { label: label.into(), name: None, part: None, row: row + 1, column, value, place }
    }

    fn in_series(row: u32, period: usize, label: &str, value: f64, place: Place) -> Self {
        Self { part: Some(format!("period {period}")), ..Self::at(row, column(period), label, value, place) }
    }
}

pub fn write(page: &mut Page, model: &Model<'_>, appraisal: &Appraisal) -> Written<Inputs> {
    let mut inputs = Inputs::default();
    page.sheet.set_column_width(1, 28)?.set_column_range_width(2, column(model.economics.periods).max(8), 14)?;
    page.fit_periods(model.economics.periods)?;
    inputs.write_assumptions(page, model, appraisal)?;
    inputs.write_constants(page, model)?;
    inputs.write_series(page, model)?;
    Ok(inputs)
}

impl Inputs {
    /// The name or cell that holds a formula, when that is a plain number.
    pub fn holding(&self, formula: &Formula) -> Option<&String> {
        self.numbers.get(&formula.place.keys)
    }

    fn write_assumptions(&mut self, page: &mut Page, model: &Model<'_>, appraisal: &Appraisal) -> Written {
        if !model.case.assumptions.is_empty() {
            page.headings(&["Assumption", "Name in formulas", "Value", "Low", "High", "Unit", "Evidence", "Owner"], 2)?;
        }
        for (index, assumption) in model.case.assumptions.iter().enumerate() {
            let (row, place) = (page.row, Place::file(CASE_FILE).at("assumptions").at(index));
            let look = look_of(assumption, &appraisal.currency);
            page.number(3, assumption.range[0], look)?;
            page.number(4, assumption.range[1], look)?;
            let unit = assumption.unit.as_deref().unwrap_or_default();
            for (column, text) in (5..).zip([unit, &assumption.evidence_strength.to_string(), &assumption.owner]) {
                page.styled(column, text, &page.format(Look::Plain))?;
            }
            let name =
                self.define(page, &assumption.title(), &assumption.name(), assumption.value, look, place.at("value"))?;
            for (end, part) in ["low", "high"].into_iter().enumerate() {
                let cell = InputCell::at(
                    row,
                    3 + end as u16,
                    &assumption.title(),
                    assumption.range[end],
                    place.at("range").at(end),
                );
                self.cells.push(InputCell { name: Some(name.clone()), part: Some(part.into()), ..cell });
            }
            self.assumptions.push(name);
        }
        Ok(())
    }

    fn write_constants(&mut self, page: &mut Page, model: &Model<'_>) -> Written {
        page.headings(&["Constant", "Name in formulas", "Value"], 2)?;
        let (ask, economics) = (Place::file(CASE_FILE).at("case").at("ask").at("amount"), Place::file(ECONOMICS_FILE));
        self.ask = self.define(page, "Ask", "ask", model.case.brief.ask.amount, Look::Money, ask)?;
        for name in &model.names {
            if let [formula] = &name.formulas[..] {
                self.constant(page, &spoken(name.name), name.name, formula, Look::Plain)?;
            }
        }
        let per_year = model.economics.period.per_year();
        for (last, rate) in &model.rates {
            let label = match *last {
                usize::MAX if model.rates.len() == 1 => "Discount rate, a year".into(),
                usize::MAX => "Discount rate after that".into(),
                last => format!("Discount rate to year {}", last / per_year),
            };
            self.constant(page, &label, "discount_rate", rate, Look::Percent)?;
        }
        if let Some(uplift) = model.economics.optimism_uplift {
            let place = economics.at("optimism_uplift");
            self.uplift =
                Some(self.define(page, "Optimism uplift on costs", "uplift", uplift, Look::Percent, place)?);
        }
        for (index, compiled) in model.lines.iter().enumerate() {
            let line = compiled.line;
            if let Some(formula) = &compiled.formula {
                let look = if compiled.values.is_some() { Look::Plain } else { Look::Money };
                self.constant(page, line.title(), &format!("{}_amount", line.id), formula, look)?;
            }
            if let Some(life) = line.life {
                let label = format!("{}: life in years", line.title());
                let place = economics.at("lines").at(index).at("life");
                let name = self.define(page, &label, &format!("{}_life", line.id), life, Look::Plain, place)?;
                self.lives.insert(index, name);
            }
        }
        for compiled in &model.stages {
            let stage = compiled.stage;
            let sums = [
                ("amount", Some(&compiled.amount)),
                ("commitment", compiled.commitment.as_ref()),
                ("exit_cost", compiled.exit_cost.as_ref()),
            ];
            for (key, formula) in sums.into_iter().filter_map(|(key, formula)| Some((key, formula?))) {
                let label = format!("Stage {}: {}", spoken(&stage.id), spoken(key));
                self.constant(page, &label, &format!("{}_{key}", stage.id), formula, Look::Money)?;
            }
        }
        Ok(())
    }

    fn write_series(&mut self, page: &mut Page, model: &Model<'_>) -> Written {
        let names = model.names.iter().filter(|name| name.formulas.len() > 1);
        let lines = model.lines.iter().filter_map(|each| Some((each.line.title(), each.values.as_ref()?, Look::Money)));
        let series: Vec<_> = names.map(|name| (name.name, &name.formulas, Look::Plain)).chain(lines).collect();
        if !series.is_empty() || !model.economics.actuals.is_empty() {
            page.headings(&with_periods(["Series", "", ""], model.economics.periods), 2)?;
        }
        for (label, formulas, look) in series {
            page.text(0, label)?;
            // A series that a formula multiplies may be shares or counts, which whole money would hide.
            let small = formulas.iter().filter_map(plain).all(|value| value.abs() < 100.0);
            for (period, formula) in formulas.iter().enumerate() {
                if let Some(value) = plain(formula) {
                    page.input(column(period), value, if small { Look::Plain } else { look })?;
                    self.cells.push(InputCell::in_series(page.row, period, label, value, formula.place.clone()));
                    self.numbers.insert(formula.place.keys.clone(), format!("Inputs!{}", cell(page.row, period)));
                } else {
                    page.styled(column(period), "formula", &page.format(Look::Plain).set_italic())?;
                }
            }
            page.row += 1;
        }
        for (index, compiled) in model.lines.iter().enumerate().filter(|(_, each)| !each.actuals.is_empty()) {
            let label = format!("{}: actual", compiled.line.title());
            let entry = model.economics.actuals.iter().position(|actual| actual.line == compiled.line.id);
            let place = Place::file(ECONOMICS_FILE).at("actuals").at(entry.unwrap_or_default()).at("values");
            page.text(0, &label)?;
            for (period, actual) in compiled.actuals.iter().enumerate() {
                page.input(column(period), *actual, Look::Money)?;
                self.cells.push(InputCell::in_series(page.row, period, &label, *actual, place.at(period)));
            }
            self.actuals.insert(index, page.row);
            page.row += 1;
        }
        Ok(())
    }

    fn constant(&mut self, page: &mut Page, label: &str, wanted: &str, formula: &Formula, look: Look) -> Written {
        if let Some(value) = plain(formula) {
            let name = self.define(page, label, wanted, value, look, formula.place.clone())?;
            self.numbers.insert(formula.place.keys.clone(), name);
        }
        Ok(())
    }

    fn define(
        &mut self,
        page: &mut Page,
        label: &str,
        wanted: &str,
        value: f64,
        look: Look,
        place: Place,
    ) -> Written<String> {
        let name = self.free_name(wanted);
        page.text(0, label)?;
        page.text(1, &name)?;
        page.input(2, value, if look == Look::Money && value.abs() < 100.0 { Look::Price } else { look })?;
        self.cells.push(InputCell { name: Some(name.clone()), ..InputCell::at(page.row, 2, label, value, place) });
        page.row += 1;
        self.defined.push((name.clone(), format!("=Inputs!$C${}", page.row)));
        Ok(name)
    }

    /// Excel ignores letter case in names, and forbids those that read as cells, such as `fy27` or `r1`.
    fn free_name(&mut self, wanted: &str) -> String {
        let allowed = |c: char| if c.is_alphabetic() || c.is_ascii_digit() { c } else { '_' };
        let mut stem: String = wanted.chars().take(120).map(allowed).collect();
        let like_r1c1 = stem.strip_prefix(['r', 'R', 'c', 'C']).is_some_and(|rest| rest.starts_with(char::is_numeric));
        if like_r1c1 || check_name(&stem).is_err() {
            stem.insert(0, '_');
        }
        let numbered = (2..).map(|number| format!("{stem}_{number}"));
        let mut names = [stem.clone()].into_iter().chain(numbered);
        names.find(|name| self.taken.insert(name.to_lowercase())).unwrap_or_default()
    }
}

pub fn look_of(assumption: &Assumption, currency: &str) -> Look {
    match assumption.unit.as_deref() {
        unit if kriterion_core::quantity::is_share(unit) => Look::Percent,
        Some(unit) if unit == currency && assumption.value.abs() < 100.0 => Look::Price,
        Some(unit) if unit == currency => Look::Money,
        _ => Look::Plain,
    }
}

fn plain(formula: &Formula) -> Option<f64> {
    match formula.expr.node {
        Node::Number(value) => Some(value),
        _ => None,
    }
}
