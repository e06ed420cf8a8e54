//! Reads the cells of one row: its amounts, its kind, its options and its details.

use super::columns::{Nature, Role};
use super::context::{SeenCurrency, about};
use super::labels::is_unit;
use super::rows::Reader;
use super::scales;
use super::signs::cost_or_benefit;
use super::table::Row;
use crate::amount::{Amount, currency, is_dash};
use crate::question::{Cause, Question, Setting, Treatment};
use crate::read::Cell;
use crate::words::{key, list, pattern, quoted, slug};
use kriterion_core::money::number;
use kriterion_core::vocabulary::{Class, Kind};

impl Reader<'_, '_, '_> {
    /// What the row's unit, format or marks say against its being money that counts.
    pub fn sign_of_other_than_money(&self, line: &Row) -> Option<String> {
        let (sheet, row) = (self.table.sheet, line.at.0);
        let unit = sheet.text(row, self.columns.get(Role::Unit));
        let is_own_period = |words: &str| {
            let period =
                self.table.timeline.unit.or(self.context.options.period).map_or("year".into(), |unit| unit.to_string());
            words.contains(&period) || (period == "year" && pattern!(r"annu|\bp ?a\b").is_match(words))
        };
        let is_money = |unit: &str| {
            let (money, rest) = unit
                .split_once(['/'])
                .or(unit.split_once(" per "))
                .or(unit.split_once(" a "))
                .unwrap_or((unit, "year"));
            is_unit(&Cell::Text(money.into())) && (money == unit || is_own_period(rest))
        };
        let words = slug(&line.label, " ");
        let rate = pattern!(
            r"\bper \w+|\b(month|quarter|week)ly\b|\ba (month|quarter|week)\b|\bpcm\b|\beach$|\bunit (cost|price)"
        )
        .find(&words);
        let formats = || self.table.timeline.columns.iter().filter_map(|column| sheet.format(row, *column));
        let left_out = self.columns.unknown.iter().find(|column| {
            pattern!(r"^(include|in scope|active|count|use)")
                .is_match(&key(&sheet.text(self.table.timeline.header, **column)))
                && pattern!(r"^(no?|false|0|off)$").is_match(&key(&sheet.text(row, **column)))
        });
        if !is_money(&unit) && !is_dash(&unit) {
            Some(format!("is in {}, which is not money for one period", quoted(&unit)))
        } else if let Some(rate) = rate.filter(|rate| !is_own_period(rate.as_str())) {
            Some(format!("says {}, so its figures may not be whole amounts for each period", quoted(rate.as_str())))
        } else if let Some(words) = formats().find_map(|format| format.words.as_ref()) {
            Some(format!("is shown as {} by its number format, so it may not be money", quoted(words)))
        } else if let Some(column) = left_out {
            Some(format!(
                "has {} under {}",
                quoted(&sheet.text(row, *column)),
                quoted(&sheet.text(self.table.timeline.header, *column))
            ))
        } else {
            sheet.struck_rows.contains(&row).then(|| "is struck out".into())
        }
    }

    /// The user's word comes first, then the row's own type, then the heading above it.
    pub fn read_nature(&mut self, line: &mut Row, own: Nature, types: &[String]) -> Result<(), Question> {
        let (sheet, heading) = (self.table.sheet, line.nature);
        let says_revenue = own.kind == Some(Kind::Benefit) && types.iter().any(|text| key(text) == "revenue");
        let mut own = Nature { kind: line.said.kind().or(own.kind), ..own };
        let why = match (own.kind, heading.kind) {
            _ if line.said.kind().is_some() => None,
            (_, Some(Kind::Cost)) if says_revenue => {
                self.context.read("Among costs, the type Revenue means running costs.".into());
                own = Nature { kind: Some(Kind::Cost), class: Some(Class::Opex), ..own };
                None
            }
            (_, None) if says_revenue && self.has_capital => {
                Some("is of the type Revenue, which beside Capital may mean running costs or income".into())
            }
            (Some(own), Some(heading)) if own != heading && self.columns.get(Role::Kind).is_none() => {
                Some(format!("has the type of a {own}, but stands under a heading for {heading}s"))
            }
            _ => None,
        };
        line.nature = own.or(heading).or(Nature { kind: self.kind_above, ..Nature::default() });
        line.has_own_kind = own.kind.is_some();
        if line.said.treatment == Some(Treatment::Shared) {
            line.options.clear();
        }
        why.map_or(Ok(()), |why: String| {
            Err(cost_or_benefit(about(Cause::Sign, sheet, line.at, why), self.context.name(sheet, line.at)))
        })
    }

    /// Gives a question for each cell that cannot be read.
    pub fn read_amounts(&self, line: &mut Row) -> Vec<Question> {
        line.scale = scales::of_row(&self.table, self.columns, line).or(self.sections.scale);
        // A bare `£` on a row that the user keeps is only its currency.
        line.scale = line.scale.filter(|scale| !(line.said.keep && *scale == 1.0 && self.table.scale.is_some()));
        let scale = line.scale.or(self.table.scale).unwrap_or(1.0);
        let mut unread = Vec::new();
        for column in &self.table.timeline.columns {
            line.amounts.push(self.money(line, *column, scale).unwrap_or_else(|question| {
                unread.push(question);
                None
            }));
        }
        unread.dedup_by(|next, first| next.message == first.message);
        let total = self.columns.get(Role::Total).filter(|_| self.columns.all(Role::Total).count() == 1);
        line.total = total.and_then(|column| self.money(line, column, scale).ok()?);
        unread
    }

    fn money(&self, line: &Row, column: usize, scale: f64) -> Result<Option<Amount>, Question> {
        let (sheet, row) = (self.table.sheet, line.at.0);
        let mut notation = self.table.notation;
        notation.whole_money = scale == 1.0;
        let Some(amount) = notation.at(sheet, row, column)? else { return Ok(None) };
        let ask = |message: String| Question::new(Cause::Value, sheet.place(row, column), message);
        if amount.percent {
            return Err(ask(format!("{}% is not an amount of money", number(amount.value * 100.0))));
        }
        let disguise = sheet
            .format(row, column)
            .filter(|format| if amount.value < 0.0 { format.disguises.1 } else { format.disguises.0 });
        if let Some(format) = disguise.filter(|_| amount.value != 0.0 && !line.said.keep) {
            let message = format!(
                "the cell holds {}, but its number format {} hides that or shows another sign",
                number(amount.value),
                quoted(&format.code)
            );
            return Err(ask(message)
                .answer("this row's figures count as they are stored", Setting::Keep(self.context.name(sheet, line.at)))
                .or_mend("give the row a plain format, and type the figures as they are meant"));
        }
        Ok(Some(amount.scaled(scale)))
    }

    pub fn note_currencies(&mut self, line: &Row) {
        let (sheet, row) = (self.table.sheet, line.at.0);
        let mut saw = |word: &str, is_certain: bool, column: usize| {
            self.context.saw_currency(SeenCurrency {
                word: word.into(),
                is_certain,
                place: sheet.place(row, column),
                note: None,
            });
        };
        for (column, amount) in self.table.timeline.columns.iter().zip(&line.amounts) {
            match (
                amount.and_then(|amount| amount.currency),
                sheet.format(row, *column).and_then(|format| format.currency.as_deref()),
            ) {
                (Some(code), _) => saw(code, true, *column),
                (None, Some(symbol)) => saw(symbol, currency(symbol).is_some(), *column),
                (None, None) => {}
            }
        }
        for (column, units) in scales::units_of_row(&self.table, self.columns, line) {
            units.currency.iter().for_each(|code| saw(code, true, column));
            units.unclear_currency.iter().for_each(|word| saw(word, false, column));
        }
    }

    pub fn read_options(&mut self, line: &mut Row) {
        let text = self.table.sheet.text(line.at.0, self.columns.get(Role::Option));
        if pattern!(r"^(all( options)?|both|common|shared)$").is_match(&key(&text)) {
            line.options.clear();
        } else if !slug(&text, "").is_empty() {
            let whole = self.context.known_option(&text);
            line.options =
                whole.map_or_else(|| list(&text).iter().map(|each| self.context.option(each)).collect(), |id| vec![id]);
        }
    }

    pub fn read_details(&mut self, line: &mut Row) -> Result<(), Question> {
        let (sheet, row) = (self.table.sheet, line.at.0);
        let filled = |role: Role| {
            self.columns
                .get(role)
                .map(|column| (column, sheet.text(row, column)))
                .filter(|(_, text)| !text.is_empty() && text != "-")
        };
        let unknown = |cell: (usize, String), hint: &str| {
            about(Cause::Value, sheet, (row, cell.0), "is not understood").or_mend(hint)
        };
        if let Some(cell) =
            filled(Role::Kind).filter(|(_, text)| Nature::of(text).kind.is_none() && line.said.kind().is_none())
        {
            return Err(cost_or_benefit(unknown(cell, "write cost or benefit"), self.context.name(sheet, line.at)));
        }
        if let Some(cell) = filled(Role::Cash) {
            line.nature.cash = match key(&cell.1).as_str() {
                "yes" | "y" | "true" | "1" | "cash" => Some(true),
                "no" | "n" | "false" | "0" | "non cash" | "not cash" => Some(false),
                _ => return Err(unknown(cell, "write yes or no")),
            };
        }
        if let Some(cell) = filled(Role::Life) {
            let Ok(life) = self.table.notation.parse(cell.1.trim_end_matches("years").trim_end_matches("year")) else {
                return Err(unknown(cell, "write a number of years"));
            };
            line.life = Some(life.value).filter(|life| *life != 0.0);
            line.nature.class = line.nature.class.or(line.life.map(|_| Class::Capex));
        }
        [line.id, line.driver] =
            [Role::Id, Role::Driver].map(|role| filled(role).map(|(_, text)| text).unwrap_or_default());
        Ok(())
    }
}
