//! The columns of a cash-flow table that are not periods, and the words that its cells use.

use super::timeline::Timeline;
use crate::amount::is_number;
use crate::read::{Cell, Sheet};
use crate::words::{key, pattern, slug};
use kriterion_core::vocabulary::{Class, Kind};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    Label,
    Id,
    Kind,
    /// A grouping, which may or may not say whether a row is a cost.
    Group,
    Class,
    Option,
    Cash,
    Life,
    Driver,
    Unit,
    Total,
    Notes,
}

pub struct Columns {
    roles: Vec<(Role, usize)>,
    /// Where a row's name may stand, the likeliest first.
    names: Vec<usize>,
    /// Columns that are neither periods nor anything else known.
    pub unknown: Vec<usize>,
}

impl Role {
    pub fn of(heading: &str) -> Option<Self> {
        Some(match key(heading).as_str() {
            "line" | "lines" | "item" | "line item" | "label" | "name" | "description" | "cost line" | "cash flow" => {
                Self::Label
            }
            "id" | "line id" => Self::Id,
            "kind" | "cost benefit" | "cost or benefit" | "benefit cost" | "direction" => Self::Kind,
            "type" | "category" | "group" | "section" => Self::Group,
            "class" | "capex opex" | "capex or opex" => Self::Class,
            "option" | "options" | "alternative" => Self::Option,
            "cash" | "cashable" | "cash releasing" => Self::Cash,
            "life" | "useful life" | "asset life" | "life years" => Self::Life,
            "driver" => Self::Driver,
            "unit" | "units" | "currency" => Self::Unit,
            "total" | "totals" | "sum" | "grand total" => Self::Total,
            "note" | "notes" | "comment" | "comments" | "source" | "owner" => Self::Notes,
            _ => return None,
        })
    }
}

impl Columns {
    pub fn read(sheet: &Sheet, timeline: &Timeline, end: usize) -> Self {
        let (header, rows) = (timeline.header, timeline.header + 1..end);
        // Under two rows of headings, those that are not periods often stand in the upper one.
        let heading = |column: usize| match sheet.cell(header, column) {
            Cell::Empty => sheet.text(header.saturating_sub(1), column),
            cell => cell.text(),
        };
        let width = (header..end).map(|row| sheet.rows[row].len()).max().unwrap_or(0);
        let others = || (0..width).filter(|column| !timeline.columns.contains(column));
        let mut roles: Vec<(Role, usize)> =
            others().filter_map(|column| Some((Role::of(&heading(column))?, column))).collect();
        // Beside a name, a description is a note.
        roles.sort_by_key(|(_, column)| key(&heading(*column)) == "description");

        let count = |column: usize, numbers: bool| {
            let cells = rows.clone().map(|row| sheet.cell(row, column));
            cells.filter(|cell| **cell != Cell::Empty && is_number(cell) == numbers).count()
        };
        let unknown: Vec<usize> = others().filter(|column| roles.iter().all(|(_, each)| each != column)).collect();
        let with = |role: Role| roles.iter().filter(move |each| each.0 == role).map(|each| each.1);
        let first_period = timeline.columns.iter().copied().min().unwrap_or(0);
        let mut worded: Vec<usize> = unknown.iter().copied().filter(|column| count(*column, false) > 0).collect();
        if with(Role::Label).chain(with(Role::Id)).chain(worded.iter().copied()).any(|column| column < first_period) {
            worded.retain(|column| *column < first_period);
        }
        worded.sort_by_key(|column| std::cmp::Reverse(count(*column, false)));
        let groups = with(Role::Group).chain(with(Role::Kind)).chain(with(Role::Option));
        let names = with(Role::Label).chain(with(Role::Id)).chain(worded).chain(groups).collect();
        Self { roles, names, unknown }
    }

    pub fn all(&self, role: Role) -> impl Iterator<Item = usize> {
        self.roles.iter().filter(move |each| each.0 == role).map(|each| each.1)
    }

    pub fn get(&self, role: Role) -> Option<usize> {
        self.all(role).next()
    }

    /// The column that holds this row's name.
    pub fn name(&self, sheet: &Sheet, row: usize) -> Option<usize> {
        self.names.iter().copied().find(|column| *sheet.cell(row, *column) != Cell::Empty)
    }
}

/// What a cell or a subheading such as `Capital costs` says about lines.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Nature {
    pub kind: Option<Kind>,
    pub class: Option<Class>,
    pub cash: Option<bool>,
}

impl Nature {
    pub fn of(text: &str) -> Self {
        let words = slug(text, " ");
        let cost = pattern!(
            r"\b(costs?|capex|opex|capital|expenses?|expenditure|spend(ing)?|outflows?|outlays?|investments?|write offs?|dis ?benefits?)\b|^(cash )?out$"
        );
        let benefit = pattern!(r"\b(benefits?|savings?|income|revenues?|inflows?|receipts?)\b|^(cash )?in$");
        let avoided =
            pattern!(r"\b(avoid(ed|ance)|reductions?|saved)\b|\b(costs?|capex|opex) savings?\b|\bsavings? (in|on)\b");
        let reversed = pattern!(r"\b(lost|loss|forgone|foregone|dis benefits?)\b").is_match(&words);
        let kind = match (cost.is_match(&words), benefit.is_match(&words)) {
            _ if reversed => None,
            // In British public finance, revenue costs are running costs.
            _ if pattern!(r"^revenue (costs?|expenditure|spend(ing)?)$").is_match(&words) => Some(Kind::Cost),
            (true, _) if avoided.is_match(&words) => Some(Kind::Benefit),
            (true, false) => Some(Kind::Cost),
            (false, true) => Some(Kind::Benefit),
            _ => None,
        };
        let classes =
            [("capex", Class::Capex), ("capital", Class::Capex), ("opex", Class::Opex), ("write off", Class::WriteOff)];
        let class = classes.into_iter().find(|(word, _)| kind == Some(Kind::Cost) && words.contains(word));
        let cash = pattern!(r"\b(non|not) ?cash").is_match(&words).then_some(false);
        Self { kind, class: class.map(|(_, class)| class), cash }
    }

    pub fn or(self, other: Self) -> Self {
        Self { kind: self.kind.or(other.kind), class: self.class.or(other.class), cash: self.cash.or(other.cash) }
    }
}
