//! How the sheet's lines meet those that the case already has, so that nothing is counted twice or lost.

use super::context::about;
use super::write::{Planned, Writer};
use crate::question::{Cause, Question, Setting};
use crate::words::{pattern, quoted, slug};
use kriterion_core::editor::{self, Item, as_number, free_name, texts};
use kriterion_core::money::Currency;
use kriterion_core::problem::Place;
use kriterion_core::vocabulary::{DO_NOTHING, Kind};
use std::collections::HashSet;
use std::ops::RangeInclusive;

type IsSame<'a> = dyn Fn(&Existing, &Planned<'_>) -> bool + 'a;

/// A line of the case, as its file has it.
pub struct Existing {
    id: String,
    label: String,
    /// The label, made comparable.
    name: String,
    kind: Option<Kind>,
    options: Vec<String>,
    /// `None` for a line that is only a formula. A formula among the values counts as 1.
    values: Option<Vec<f64>>,
    /// The periods in which a line that is only a formula falls.
    span: RangeInclusive<usize>,
    spends_the_ask: bool,
}

impl Existing {
    fn of(entry: &Item) -> Self {
        let text = |key: &str| editor::text(entry, key);
        let whole = |key: &str| entry.get(key).and_then(Item::as_integer).map(|period| period as usize);
        let id = text("id").unwrap_or_default();
        let label = text("label").unwrap_or(id);
        let values = entry.get("values").and_then(Item::as_array);
        let mut formulas =
            text("formula").into_iter().chain(values.into_iter().flatten().filter_map(|value| value.as_str()));
        Self {
            id: id.into(),
            label: label.into(),
            name: slug(label, " "),
            kind: text("kind").and_then(|kind| kind.parse().ok()),
            options: texts(entry.get("options")),
            values: values.map(|values| values.iter().map(|value| as_number(value).unwrap_or(1.0)).collect()),
            span: whole("at").or(whole("from")).unwrap_or(1)..=whole("at").or(whole("to")).unwrap_or(usize::MAX),
            spends_the_ask: formulas.any(|formula| pattern!(r"\bask\b").is_match(formula)),
        }
    }

    fn has_money_in(&self, period: usize) -> bool {
        self.values
            .as_ref()
            .map_or(self.span.contains(&period), |values| values.get(period).is_some_and(|value| *value != 0.0))
    }

    fn shares_an_option_with(&self, line: &Planned<'_>) -> bool {
        self.options.iter().any(|option| line.row.belongs_to(option))
            || (self.options.is_empty()
                && (line.row.options.is_empty() || line.row.options.iter().any(|each| each != DO_NOTHING)))
    }
}

impl Writer<'_, '_> {
    pub fn existing(&self) -> Vec<Existing> {
        self.economics.entries("lines").into_iter().map(Existing::of).collect()
    }

    /// Removes the lines whose place, the user says, the sheet takes.
    pub fn drop_lines(&mut self) {
        let ids = &self.context.options.drop;
        for old in self.existing().iter().filter(|old| ids.contains(&old.id)) {
            self.context.read(format!("The case's line {} is removed.", quoted(&old.label)));
        }
        self.remove_lines(ids);
    }

    /// Removes lines, and every mention of them among what the ask covers.
    fn remove_lines(&mut self, ids: &[String]) {
        for id in ids {
            if let Some(index) = self.economics.position("lines", id) {
                self.economics.remove("lines", index);
            }
        }
        let covered = texts(self.economics.get("ask_covers"));
        if covered.iter().any(|id| ids.contains(id)) {
            self.economics.put("ask_covers", editor::words(covered.into_iter().filter(|id| !ids.contains(id))));
        }
    }

    /// Gives each row the id of the line that it updates, or a free one. A row is known by its name and its options.
    pub fn identify(&mut self, planned: &mut [Planned<'_>]) {
        let existing = self.existing();
        let is_same_row = |old: &Existing, line: &Planned<'_>| old.name == line.name && old.options == line.row.options;
        let tests: [&IsSame<'_>; 4] = [
            &|old, line| line.has_own_id && old.id == line.id,
            &|old, line| !line.has_own_id && is_same_row(old, line) && old.kind == Some(line.kind),
            &|old, line| !line.has_own_id && is_same_row(old, line),
            &|old, line| {
                old.id == line.id
                    && (old.options.is_empty() || line.row.options.is_empty() || old.options == line.row.options)
            },
        ];
        let mut taken = HashSet::new();
        for test in tests {
            for line in planned.iter_mut().filter(|line| !line.is_update) {
                if let Some(old) = existing.iter().find(|old| test(old, line) && !taken.contains(&old.id)) {
                    (line.id, line.is_update) = (old.id.clone(), true);
                    taken.insert(old.id.clone());
                }
            }
        }
        // A row that had money both out and in was two lines, and may now be one.
        let is_other_half = |old: &&Existing| {
            !taken.contains(&old.id)
                && pattern!(r"-(cost|benefit)$").is_match(&old.id)
                && planned.iter().any(|line| is_same_row(old, line))
        };
        let halves: Vec<String> = existing.iter().filter(is_other_half).map(|old| old.id.clone()).collect();
        self.remove_lines(&halves);
        taken.extend(existing.into_iter().map(|old| old.id));
        for line in planned.iter_mut().filter(|line| !line.is_update) {
            if taken.contains(&line.id) {
                line.id = free_name(&format!("{} {}", line.id, line.row.options.join(" ")), |id| taken.contains(id));
            }
            taken.insert(line.id.clone());
        }
    }

    /// Removes, asks about or reports the lines that the sheet does not have. True if any stay.
    pub fn other_lines(&mut self, planned: &[Planned<'_>]) -> bool {
        let mut others = self.existing();
        let is_only_line = others.len() == 1;
        others.retain(|old| planned.iter().all(|line| line.id != old.id));
        let ids: Vec<String> = others.iter().map(|old| old.id.clone()).collect();
        if ids.is_empty() {
            return false;
        } else if self.context.options.replace {
            self.remove_lines(&ids);
            self.context.read(format!("The case's other lines are removed: {}.", ids.join(", ")));
            return false;
        }
        for old in others.iter().filter(|old| !self.context.options.retain.contains(&old.id)) {
            let Some(why) = self.twin_of(old, planned, is_only_line) else { continue };
            let message = format!("its line {} {why}, so the same money may be counted twice", quoted(&old.label));
            let question = Question::new(Cause::Overlap, Place::file("This case"), message)
                .answer(format!("the sheet takes the place of {}", quoted(&old.label)), Setting::Drop(old.id.clone()))
                .answer("both count", Setting::Retain(old.id.clone()));
            self.context.ask(question);
        }
        self.context.warn(format!(
            "The case's other lines stay, and count in its NPV: {}. To remove them, use --replace.",
            ids.join(", ")
        ));
        true
    }

    /// Why a line that would stay may be one that the sheet brings.
    fn twin_of(&self, old: &Existing, planned: &[Planned<'_>], is_only_line: bool) -> Option<String> {
        let new = || {
            planned
                .iter()
                .filter(|line| !line.is_update && old.kind == Some(line.kind) && old.shares_an_option_with(line))
        };
        let costs: f64 = new().flat_map(|line| &line.amounts).sum();
        if old.spends_the_ask
            && old.kind == Some(Kind::Cost)
            && costs > 0.0
            && (is_only_line || costs >= self.amount_asked() / 2.0)
        {
            let currency = Currency(self.economics.text("currency").unwrap_or("GBP"));
            return Some(format!(
                "spends the ask of {}, and the sheet brings {} of costs",
                currency.full(self.amount_asked()),
                currency.full(costs)
            ));
        }
        let money = |values: &[f64]| values.iter().copied().filter(|value| *value != 0.0).collect::<Vec<f64>>();
        let figures = old.values.as_deref().map(money).filter(|figures| !figures.is_empty());
        new().find_map(|line| match () {
            _ if old.name == line.name => Some(format!("has the name of the row at {}", line.address)),
            _ if figures == Some(money(&line.amounts)) => {
                Some(format!("has the figures of {} ({})", quoted(&line.row.label), line.address))
            }
            _ => None,
        })
    }

    /// A sheet of a few periods would wipe out the rest of each line that it updates.
    pub fn check_coverage(&mut self, planned: &[Planned<'_>], covered: RangeInclusive<usize>, periods: usize) {
        for old in self.existing() {
            let Some(line) = planned.iter().find(|line| line.id == old.id) else { continue };
            let lost = (0..=periods).find(|period| !covered.contains(period) && old.has_money_in(*period));
            if let Some(period) = lost.filter(|_| !self.afresh && !line.row.said.accept) {
                let message = format!(
                    "covers periods {} to {}, but the case's line also has money in period {period}, which would become zero",
                    covered.start(),
                    covered.end()
                );
                let name = self.context.name(line.sheet, line.row.at);
                let mut question = about(Cause::Overlap, line.sheet, line.row.at, message)
                    .answer("the sheet has the whole line", Setting::Accept(name));
                if period < *covered.start() {
                    question =
                        question.answer(format!("the first column is period {period}"), Setting::FirstPeriod(period));
                }
                self.context.ask(question.or_mend("give the sheet every period of the forecast"));
            } else if old.values.is_none() {
                self.context.warn(format!(
                    "The formula of `{}` gives way to the sheet's figures, so no assumption moves it now.",
                    old.id
                ));
            }
        }
    }

    pub fn amount_asked(&self) -> f64 {
        let amount = self.case.get("case.ask.amount").or(self.case.get("case.ask.amount_gbp"));
        amount.and_then(|item| as_number(item.as_value()?)).unwrap_or(0.0)
    }
}
