//! Each case: whether it is in, why, and how firmly.

use super::RoundView;
use crate::document::{Block, Part, Table, Text, Tone, text};
use crate::wording::name;
use kriterion_round::{Basis, CostBasis, Entry, Pennies, Place};

impl RoundView<'_> {
    pub(super) fn selected(&self) -> Vec<Block> {
        let advice = self.advice;
        if advice.selected.is_empty() {
            return vec![Block::paragraph("No case adds value within this budget and these rules.")];
        }
        let mut table = self.entries("Cases in the round", &advice.selected, ">New money");
        let mut total =
            vec![Text::strong("Total"), text![""], self.figure(Some(advice.allocated)), self.figure(Some(advice.npv))];
        total.resize(table.head.len(), text![""]);
        table.totals.push(total);
        vec![Block::Table(table)]
    }

    pub(super) fn left_out(&self) -> Option<Part> {
        let table = self.entries("Cases left out", &self.advice.left_out, ">Would need");
        (!table.rows.is_empty()).then(|| Part::view("left-out", "Left out", vec![Block::Table(table)]))
    }

    pub(super) fn pins(&self) -> Option<Part> {
        let rows = self.advice.pins.iter().map(|pinned| {
            let place = match (pinned.pin.place, &pinned.pin.option) {
                (Place::In, Some(option)) => format!("In, with the option “{}”", name(option)),
                (Place::In, None) => "In".into(),
                (Place::Out, _) => "Out".into(),
            };
            let without = match self.change(&pinned.without_it) {
                Some(change) => format!("The round {change}."),
                None => pinned.cost.map_or("", |_| "The round is worth no more.").into(),
            };
            let cost = pinned.cost.map_or(Text::absent("not settled"), |cost| self.figure(Some(cost)));
            vec![self.advice.title(&pinned.pin.case_id).into(), place.into(), without.into(), cost]
        });
        let table = Block::table("Pins", &["Case", "Pinned", "Without this pin", ">NPV given up"], rows);
        (!self.advice.pins.is_empty()).then(|| Part::view("pins", "What the pins cost", vec![table]))
    }

    pub(super) fn workings(&self) -> Part {
        let advice = self.advice;
        let rows = advice.entries().map(|entry| {
            let npvs = Basis::ALL.map(|basis| self.figure(entry.npvs.map(|npvs| npvs.on(basis))));
            let about = [self.rules(entry), entry.blockers.clone(), entry.notes.clone()].concat().join(" ");
            [self.name(entry), about.into()].into_iter().chain(npvs).collect()
        });
        let head = ["Case", "Rules and notes", ">NPV as submitted", ">On the evidence", ">At worst"];
        let mut notes = vec![
            "The set has the greatest NPV of all that keep the budget and the rules. Of sets with equal NPV, it is the cheapest.",
            "A case's proposal costs its ask. Any other option costs the greatest of its own stages, its lines among those that the ask covers, and its peak funding. Running costs beyond that are in the NPV, and do not count against the budget.",
            "On the evidence is after the late evidence and upheld corrections of a case's latest run, and any actuals from its reviews. At worst is the lowest NPV within its ranges. Neither changes what a case costs here.",
            "Money that is already released is never asked for again. A case that has had part of its ask competes for the rest, on its whole NPV.",
        ];
        if !advice.proved_best {
            notes[0] = "The set is the best that was found. Nothing that compares it with other sets is worked out.";
        } else if !advice.explains_all {
            notes.push("Margins and stages are not worked out for every case. In a large round, they are for those nearest to changing sides, and for any that are asked for.");
        }
        let blocks = vec![
            Block::table("Each case's NPVs", &head, rows),
            Block::List(notes.into_iter().map(Text::from).collect()),
        ];
        Part::view("workings", "How it was worked out", blocks)
    }

    fn entries(&self, caption: &str, entries: &[Entry], money: &str) -> Table {
        let rows = entries.iter().map(|entry| {
            let why = text![&entry.reason, self.margin(entry).map(Text::aside)];
            let cost = match entry.cost_basis {
                CostBasis::Ask => None,
                CostBasis::Stages => Some("Its stages".to_owned()),
                CostBasis::CoveredLines => Some("Its cost lines".into()),
                CostBasis::PeakFunding => Some("Its peak funding".into()),
            };
            let had = (entry.released > Pennies::ZERO).then(|| format!("{} released", self.short(entry.released)));
            let amount = text![self.figure(entry.amount), cost.map(Text::aside), had.map(Text::aside)];
            let cells = [self.name(entry), why, amount, self.figure(entry.npv)];
            cells.into_iter().chain(self.controls.map(|controls| controls(entry))).collect()
        });
        let npv = format!(">NPV {}", self.advice.basis.words());
        let head: Vec<&str> =
            ["Case", "Why", money, &npv].into_iter().chain(self.controls.map(|_| "Try\u{a0}a\u{a0}pin")).collect();
        Table::new(caption, &head, rows)
    }

    fn name(&self, entry: &Entry) -> Text {
        let blocked = (!entry.blockers.is_empty()).then(|| text![" ", Text::badge("Blocker", Tone::Bad)]);
        let option = entry.option.as_deref().map(|option| {
            let whose = if entry.cost_basis == CostBasis::Ask { "" } else { ", which is not its proposal" };
            Text::aside(format!("Option: {}{whose}", name(option)))
        });
        text![&entry.title, blocked, option]
    }

    fn margin(&self, entry: &Entry) -> Option<String> {
        let (margin, is_in) = (entry.margin.as_ref()?, self.advice.selects(&entry.case_id));
        let (by, change) = (self.short(margin.npv_to_change), self.change(&margin.change));
        let option = super::option_in(&margin.change, &entry.case_id);
        let option = option.map_or(String::new(), |option| format!(", as “{}”,", name(option)));
        let when = match (margin.npv_to_change, is_in) {
            (Pennies::ZERO, true) => "A set without it is worth as much.".into(),
            (Pennies::ZERO, false) => "A set with it is worth as much.".into(),
            (_, true) => format!("It drops out if its NPV falls by more than {by}."),
            (_, false) => format!("It comes in{option} if its NPV rises by more than {by}."),
        };
        Some(change.map_or(when.clone(), |change| format!("{when} That {change}.")))
    }

    fn rules(&self, entry: &Entry) -> Vec<String> {
        let rule = |verb: &str, ids: &[String]| {
            let titles = ids.iter().map(|id| self.advice.title(id).to_owned()).collect();
            (!ids.is_empty()).then(|| format!("{verb} {}.", super::listed(titles, " and ")))
        };
        let rules = [
            entry.mandatory.then(|| "Mandatory.".into()),
            rule("Requires", &entry.requires),
            rule("Excludes", &entry.excludes),
        ];
        rules.into_iter().flatten().collect()
    }

    /// In full, so that a column adds up to its total.
    pub(super) fn figure(&self, amount: Option<Pennies>) -> Text {
        amount.map_or(Text::absent("not known"), |amount| Text::figure(self.exact(amount)))
    }
}
