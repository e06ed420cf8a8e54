//! The keys at the top of `economics.toml`, and the case's options, made to fit the sheet.

use super::context::SeenCurrency;
use super::stated::possible_rate;
use super::table::Table;
use super::timeline::Start;
use super::write::{Planned, Writer};
use crate::amount::{currency, is_currency};
use crate::question::{Blank, Cause, Question, Setting};
use crate::read::Sheet;
use crate::words::quoted;
use jiff::civil::Date;
use kriterion_core::editor::{self, as_number, number, texts};
use kriterion_core::money::{Currency, count, percent};
use kriterion_core::problem::Place;
use kriterion_core::vocabulary::{DO_NOTHING, Period};

const REPLACES: &str = "the sheet takes the place of all the case's lines";

impl Writer<'_, '_> {
    /// Gives the period of the table's first column, and the case's last period.
    pub fn periods(&mut self, table: &Table<'_>, others_stay: bool) -> Result<(usize, usize), Question> {
        let (timeline, options) = (&table.timeline, self.context.options);
        let (header, length) = (timeline.header, timeline.columns.len());
        let place = table.sheet.place(header, timeline.columns[0]);
        let existing: Option<Period> = self.economics.text("period").and_then(|text| text.parse().ok());
        let unit = timeline.unit.or(options.period).or(existing).unwrap_or(Period::Year);
        if unit != existing.unwrap_or(Period::Year) {
            if others_stay {
                let message = format!(
                    "the sheet is in {unit}s, but the case's other lines are in {}s",
                    existing.unwrap_or(Period::Year)
                );
                let question = Question::new(Cause::Period, place, message).answer(REPLACES, Setting::Replace);
                return Err(question.or_mend("give the sheet the case's periods"));
            }
            self.economics.set("period", unit.to_string());
        }
        let same_unit = unit == existing.unwrap_or(Period::Year);
        let stated = self.economics.get("periods").and_then(|item| usize::try_from(item.as_integer()?).ok());
        let stated = stated.filter(|periods| same_unit && *periods <= 1_200);
        let start: Option<Date> = self.economics.get("start_date").and_then(|item| {
            item.as_str().map(String::from).or(item.as_datetime().map(ToString::to_string))?.parse().ok()
        });
        let first = match (options.first_period, timeline.start, start) {
            (Some(first), ..) | (None, Start::Period(first), _) => first,
            (None, Start::Month(month), Some(start)) => {
                usize::try_from(month - i32::from(start.year()) * 12 - i32::from(start.month()) + 2).map_err(|_| {
                    Question::new(
                        Cause::Period,
                        place.clone(),
                        format!("this month is before the case's start date, {start}"),
                    )
                    .answer("the first column is period 0 all the same", Setting::FirstPeriod(0))
                    .or_mend("change the case's start date")
                })?
            }
            _ => usize::from(stated == Some(length) && (!self.afresh || start.is_some())),
        };
        let last = first.saturating_add(length - 1);
        if last > 1_200 {
            return Err(place
                .problem(format!("the table runs to period {last}, over the limit of 1200"), "use longer periods")
                .into());
        }
        let periods = match stated {
            Some(periods) if last > periods && others_stay => {
                let message = format!("the table runs to period {last}, but the case ends at period {periods}");
                return Err(Question::new(Cause::Period, place, message)
                    .answer(REPLACES, Setting::Replace)
                    .or_mend(format!("first lengthen the case's horizon, `periods`, to {last}")));
            }
            Some(periods) if periods > last && !self.afresh => {
                self.context.warn(format!(
                    "The case runs to period {periods}, so the imported lines are zero after period {last}."
                ));
                periods
            }
            _ => last,
        };
        self.economics.set("periods", periods as i64);
        let [from, to] = [0, length - 1].map(|index| quoted(&table.sheet.text(header, timeline.columns[index])));
        let advice = match first {
            _ if options.first_period.is_some() || matches!(timeline.start, Start::Period(_)) => "",
            0 => " Period 0 is not discounted; to discount the first column, set --first-period to 1.",
            _ => " To leave the first column undiscounted, set --first-period to 0.",
        };
        self.context.read(format!(
            "{from} to {to} are {}: periods {first} to {last}.{advice}",
            count(length as f64, &unit.to_string())
        ));
        Ok((first, periods))
    }

    /// The flag wins, then the case, then the sheet. Starting afresh, the sheet comes before the case.
    pub fn rate(&mut self, in_sheet: Option<&(f64, String)>, sheets: &[Sheet], file: &Place) -> Result<(), Question> {
        let has_own = self.economics.get("discount_rate").is_some();
        let own = self.economics.get("discount_rate").and_then(|item| as_number(item.as_value()?));
        match (self.context.options.rate, in_sheet) {
            (Some(rate), _) => self.economics.set("discount_rate", number(rate)),
            (None, Some((rate, at))) if !has_own || self.afresh => {
                self.economics.set("discount_rate", number(*rate));
                self.context.read(format!("The discount rate is {} a year, from {at}.", percent(*rate)));
            }
            (None, Some((rate, at))) if own != Some(*rate) => {
                let rate = percent(*rate);
                self.context.warn(format!(
                    "The case keeps its own discount rate, not the {rate} in {at}. To change it, set --rate."
                ));
            }
            (None, None) if !has_own || self.afresh => {
                let missing = || {
                    Question::new(Cause::Rate, file.clone(), "neither the sheet nor the case gives a discount rate")
                        .fill_in(Blank::Rate)
                };
                if let Some(question) = possible_rate(sheets, own).or((!has_own).then(missing)) {
                    return Err(question);
                }
                self.context
                    .warn("The sheet gives no discount rate, so the case's stays. To change it, set --rate.".into());
            }
            _ => {}
        }
        Ok(())
    }

    /// Nothing is converted, so a change of currency relabels the ask, and only the user may make one.
    pub fn currency(&mut self, others_stay: bool) -> Result<(), Question> {
        let (chosen, seen) =
            (self.context.options.currency.as_deref().map(str::to_uppercase), &self.context.currencies);
        let stated = self.economics.text("currency").map(str::to_uppercase);
        let in_pounds = others_stay || self.case.get("case.ask.amount_gbp").is_some();
        let own = stated.clone().or(in_pounds.then(|| "GBP".into()));
        let code_of = |word: &str| if word == "$" { "USD".to_string() } else { word.into() };
        let certain = || seen.iter().filter(|each| each.is_certain);
        let in_sheet = certain().min_by_key(|each| each.word == "$").map(|each| code_of(&each.word));
        let code = chosen.clone().or(own.clone()).or(in_sheet.clone()).unwrap_or("GBP".into());
        let is_at_odds = |each: &&SeenCurrency| match each.is_certain {
            true => !is_currency(&each.word, &code),
            false => chosen.is_none() && !currency(&each.word).is_some_and(|word| is_currency(word, &code)),
        };
        if let Some(SeenCurrency { word, is_certain, place, note }) = seen.iter().find(is_at_odds) {
            let ask = Currency(&code).full(self.amount_asked());
            let message = match is_certain {
                true => format!("this is in {word}, but the case is in {code}, and nothing is converted"),
                false => {
                    format!("{} may be a currency that is not recognised, and the case is in {code}", quoted(word))
                }
            };
            let mut question = Question::new(Cause::Currency, place.clone(), message);
            let other = in_sheet.filter(|other| *is_certain && certain().all(|each| is_currency(&each.word, other)));
            if let Some(other) = other {
                let relabelled = Currency(&other).full(self.amount_asked());
                let when = format!("the whole case is in {other}, so that its ask of {ask} is to read {relabelled}");
                question = question.answer(when, Setting::Currency(other));
            } else if !is_certain {
                question = question
                    .answer(format!("the figures are in {code}"), Setting::Currency(code.clone()))
                    .fill_in(Blank::Currency);
            }
            if let Some(note) = note.clone().filter(|_| *is_certain) {
                question = question
                    .answer(format!("that note is not about these figures, which are in {code}"), Setting::Skip(note));
            }
            return Err(question.or_mend(format!("convert the sheet's figures to {code}")));
        }
        if code != own.unwrap_or("GBP".into()) {
            let ask = Currency(&code).full(self.amount_asked());
            self.context.warn(format!("The case is now in {code}. Nothing was converted, so its ask reads {ask}."));
        }
        if stated.as_ref() != Some(&code) {
            self.economics.set("currency", &code);
        }
        self.context.read(format!("Amounts are in {code}."));
        Ok(())
    }

    /// Adds the sheet's options to the case's `alternatives`, and sees that one is preferred.
    pub fn options(&mut self, planned: &[Planned<'_>]) {
        let mut named: Vec<&String> = Vec::new();
        for option in planned.iter().flat_map(|line| &line.row.options).filter(|option| *option != DO_NOTHING) {
            if !named.contains(&option) {
                named.push(option);
            }
        }
        let new: Vec<&str> = named
            .iter()
            .filter(|option| !self.context.alternatives.contains(option))
            .map(|option| option.as_str())
            .collect();
        let mut listed = texts(self.case.get("case.alternatives"));
        if !listed.is_empty() && !new.is_empty() {
            // A new case's one option is a placeholder for those of the sheet.
            if self.afresh && self.economics.entries("stages").is_empty() {
                listed.retain(|each| each != "proposal" || named.iter().any(|option| *option == "proposal"));
            }
            listed.extend(new.iter().map(|option| option.to_string()));
            self.case.put("case.alternatives", editor::words(listed));
            let sentence = format!("The case's alternatives gain: {}.", new.join(", "));
            if self.afresh { self.context.read(sentence) } else { self.context.warn(sentence) }
        }
        if !named.is_empty() && planned.iter().any(|line| line.row.options.is_empty()) {
            self.context.read("A row that names no option belongs to every option but doing nothing.".into());
        }
        let own = self
            .economics
            .text("preferred")
            .filter(|own| !self.context.options.replace || named.iter().any(|each| each == own));
        match (&self.context.options.preferred, named.first()) {
            (Some(option), _) => self.economics.set("preferred", self.context.option(option)),
            (None, Some(first)) if own.is_none() => {
                self.economics.set("preferred", *first);
                if named.len() > 1 {
                    self.context
                        .read(format!("The preferred option is the first, `{first}`. To change it, set --preferred."));
                }
            }
            _ => {}
        }
    }
}
