//! Checks of meaning across a case's files: ids, references, ranges and limits.

use super::shape::Reader;
use super::{CASE_FILE, ECONOMICS_FILE, INJECTION_FILE};
use crate::case::{Brief, Case, Economics, Evidence, Link};
use crate::corrections::Unmeasured;
use crate::money::number;
use crate::problem::{MAX_PROBLEMS, Place, Problem, suggest};
use crate::vocabulary::Kind;
use std::collections::BTreeSet;

const MAX_EVIDENCE: usize = 50_000;
/// Each costs a valuation of the whole case.
const MAX_MEASUREMENTS: usize = 200;
const MAX_SEATS: usize = 15;
/// Every seat reads all of the sponsor's words in every call.
const MAX_PASSAGE_CHARACTERS: usize = 10_000;
const MAX_RISKS: usize = 300;

pub(super) fn check(case: &Case, charter_files: &[String], reader: &Reader) -> Vec<Problem> {
    let mut check = Check { reader, problems: Vec::new() };
    let (file, late) = (Place::file(CASE_FILE), Place::file(INJECTION_FILE));
    if case.evidence.len() + case.injection.evidence.len() > MAX_EVIDENCE {
        let message = format!("the case is over the limit of {MAX_EVIDENCE} evidence items");
        return vec![file.at("evidence").problem(message, "keep the items that bear on this decision")];
    }
    check.brief(case, &file.at("case"));
    check.round_rules(&case.brief, &file.at("case"));
    check.sponsor_words(case, &file);

    let mut ids = BTreeSet::new();
    for (index, item) in case.evidence.iter().enumerate() {
        check.declare(&item.id, &mut ids, &file.at("evidence").at(index).at("id"));
    }
    let mut items = ids.clone();
    for (index, assumption) in case.assumptions.iter().enumerate() {
        let place = file.at("assumptions").at(index);
        check.declare(&assumption.id, &mut ids, &place.at("id"));
        check.range(&assumption.id, assumption.value, assumption.range, &place);
        check.refer(&assumption.evidence, &items, "evidence", &place.at("evidence"));
    }
    check.items(&case.evidence, &ids, &file);

    for (index, item) in case.injection.evidence.iter().enumerate() {
        check.declare(&item.id, &mut ids, &late.at("evidence").at(index).at("id"));
        items.insert(&item.id);
    }
    check.items(&case.injection.evidence, &ids, &late);
    let assumptions: BTreeSet<&str> = case.assumptions.iter().map(|each| each.id.as_str()).collect();
    check.measurements(case, &case.evidence, &assumptions, &file);
    check.measurements(case, &case.injection.evidence, &assumptions, &late);
    let mut updated = BTreeSet::new();
    for (index, update) in case.injection.updates.iter().enumerate() {
        let place = late.at("updates").at(index);
        check.refer([&update.assumption], &assumptions, "assumption", &place.at("assumption"));
        check.declare(&update.assumption, &mut updated, &place.at("assumption"));
        check.refer([&update.because], &items, "evidence", &place.at("because"));
        check.range(&update.assumption, update.value, update.range, &place);
    }

    if let Some(economics) = &case.economics {
        check.economics(economics, &ids, &assumptions);
    }
    let mut seats = BTreeSet::new();
    for (charter, name) in case.charters.iter().zip(charter_files) {
        check.declare(&charter.seat, &mut seats, &Place::file(name).at("seat"));
        if seats.len() > MAX_SEATS {
            check.add(
                &Place::file(name),
                format!("the case is over the limit of {MAX_SEATS} seats"),
                "merge some charters",
            );
        }
    }
    check.problems
}

struct Check<'a> {
    reader: &'a Reader,
    problems: Vec<Problem>,
}

impl Check<'_> {
    fn brief(&mut self, case: &Case, place: &Place) {
        let brief = &case.brief;
        self.declare(&brief.id, &mut BTreeSet::new(), &place.at("id"));
        self.filled(&brief.title, place, "title");
        self.filled(&brief.decision_requested, place, "decision_requested");
        if brief.ask.amount < 0.0 {
            self.add(
                &place.at("ask").at("amount"),
                "the ask is negative".into(),
                "give the money asked for, 0 or more",
            );
        }
        let mut seen = BTreeSet::new();
        if let Some(twice) = brief.alternatives.iter().find(|option| !seen.insert(*option)) {
            self.add(&place.at("alternatives"), format!("duplicate alternative `{twice}`"), "list each option once");
        }
    }

    /// Whether the other cases exist is for a round to say: one case cannot know.
    fn round_rules(&mut self, brief: &Brief, place: &Place) {
        for (key, others) in [("requires", &brief.requires), ("excludes", &brief.excludes)] {
            let mut seen = BTreeSet::new();
            others.iter().for_each(|id| self.declare(id, &mut seen, &place.at(key)));
            if others.contains(&brief.id) {
                self.add(&place.at(key), format!("`{}` {key} itself", brief.id), "name another case by its id");
            }
        }
        if let Some(id) = brief.requires.iter().find(|id| brief.excludes.contains(id)) {
            let message = format!("the case both requires and excludes `{id}`");
            self.add(&place.at("excludes"), message, "keep it in only one of the two lists");
        }
    }

    fn sponsor_words(&mut self, case: &Case, file: &Place) {
        for (heading, text) in case.sponsor_words.passages() {
            self.short_enough(text, &file.at("sponsor_words").at(heading.to_lowercase().replace(' ', "_")));
        }
        if case.risks.len() > MAX_RISKS {
            let message = format!("the register is over the limit of {MAX_RISKS} risks");
            return self.add(&file.at("risks"), message, "keep the risks that bear on this decision");
        }
        let mut ids = BTreeSet::new();
        for (index, risk) in case.risks.iter().enumerate() {
            let place = file.at("risks").at(index);
            self.declare(&risk.id, &mut ids, &place.at("id"));
            self.filled(&risk.risk, &place, "risk");
            self.filled(&risk.owner, &place, "owner");
            self.short_enough(&risk.risk, &place.at("risk"));
            self.short_enough(risk.mitigation.as_deref().unwrap_or_default(), &place.at("mitigation"));
        }
    }

    fn short_enough(&mut self, text: &str, place: &Place) {
        if text.chars().count() > MAX_PASSAGE_CHARACTERS {
            let message = format!("this is over the limit of {} characters", number(MAX_PASSAGE_CHARACTERS as f64));
            self.add(place, message, "shorten it, and put the facts in the ledger as evidence");
        }
    }

    fn items(&mut self, items: &[Evidence], ids: &BTreeSet<&str>, file: &Place) {
        for (index, item) in items.iter().enumerate() {
            let place = file.at("evidence").at(index);
            self.filled(&item.claim, &place, "claim");
            self.filled(&item.source, &place, "source");
            for (key, targets) in [("supports", &item.supports), ("contradicts", &item.contradicts)] {
                self.refer(targets, ids, "evidence or assumption", &place.at(key));
                if targets.contains(&item.id) {
                    self.add(&place.at(key), format!("`{}` {key} itself", item.id), "name another item");
                }
            }
        }
    }

    fn measurements(&mut self, case: &Case, items: &[Evidence], assumptions: &BTreeSet<&str>, file: &Place) {
        let declared =
            items.iter().enumerate().filter(|(_, item)| item.measures.is_some() || item.measured_value.is_some());
        for (count, (index, item)) in declared.enumerate() {
            let place = file.at("evidence").at(index);
            if count == MAX_MEASUREMENTS {
                let message = format!("over {MAX_MEASUREMENTS} items measure an assumption");
                return self.add(&place.at("measures"), message, "declare one summary for each assumption");
            }
            match item.measurement(case) {
                Ok(_) => {}
                Err(Unmeasured::UnknownAssumption(_)) => {
                    self.refer(&item.measures, assumptions, "assumption", &place.at("measures"))
                }
                Err(why @ Unmeasured::NoValue) => self.add(&place.at("measures"), why.to_string(), why.hint()),
                Err(why) => self.add(&place.at("measured_value"), why.to_string(), why.hint()),
            }
        }
    }

    fn economics(&mut self, economics: &Economics, ids: &BTreeSet<&str>, assumptions: &BTreeSet<&str>) {
        let file = Place::file(ECONOMICS_FILE);
        if economics.currency.len() != 3 || !economics.currency.bytes().all(|letter| letter.is_ascii_uppercase()) {
            self.add(
                &file.at("currency"),
                format!("`{}` is not a currency code", economics.currency),
                "use three letters, such as GBP, USD or EUR",
            );
        }
        self.refer(&economics.avoided_loss, assumptions, "assumption", &file.at("avoided_loss"));
        let [mut lines, mut stages, mut scenarios, mut actuals] = [const { BTreeSet::new() }; 4];
        for (index, line) in economics.lines.iter().enumerate() {
            self.declare(&line.id, &mut lines, &file.at("lines").at(index).at("id"));
        }
        let costs = economics.lines.iter().filter(|line| line.kind == Kind::Cost).map(|line| line.id.as_str());
        self.refer(&economics.ask_covers, &costs.collect(), "cost line", &file.at("ask_covers"));
        for (index, stage) in economics.stages.iter().enumerate() {
            let place = file.at("stages").at(index);
            self.declare(&stage.id, &mut stages, &place.at("id"));
            self.refer(&stage.resolves, ids, "assumption or evidence", &place.at("resolves"));
        }
        for (index, scenario) in economics.scenarios.iter().enumerate() {
            let place = file.at("scenarios").at(index);
            self.declare(&scenario.id, &mut scenarios, &place.at("id"));
            self.refer(scenario.set.keys(), assumptions, "assumption", &place.at("set"));
        }
        if let Some(link) = &economics.workbook {
            self.link(link, assumptions, &file.at("workbook"));
        }
        for (index, actual) in economics.actuals.iter().enumerate() {
            let place = file.at("actuals").at(index).at("line");
            self.refer([&actual.line], &lines, "line", &place);
            self.declare(&actual.line, &mut actuals, &place);
        }
    }

    fn link(&mut self, link: &Link, assumptions: &BTreeSet<&str>, place: &Place) {
        let [mut options, mut inputs] = [const { BTreeSet::new() }; 2];
        for (index, option) in link.options.iter().enumerate() {
            self.declare(&option.id, &mut options, &place.at("options").at(index).at("id"));
        }
        for (index, input) in link.inputs.iter().enumerate() {
            let place = place.at("inputs").at(index).at("assumption");
            self.refer([&input.assumption], assumptions, "assumption", &place);
            self.declare(&input.assumption, &mut inputs, &place);
        }
    }

    fn declare<'a>(&mut self, id: &'a str, ids: &mut BTreeSet<&'a str>, place: &Place) {
        let allowed = |c: char| c.is_alphanumeric() || "-_.".contains(c);
        if !id.starts_with(char::is_alphanumeric) || id.len() > 100 || !id.chars().all(allowed) {
            self.add(
                place,
                format!("`{id}` cannot be an id"),
                "use up to 100 letters, digits, hyphens, dots and underscores",
            );
        }
        if !ids.insert(id) {
            self.add(place, format!("duplicate id `{id}`"), "give each one an id of its own");
        }
    }

    fn refer<'a>(
        &mut self,
        ids: impl IntoIterator<Item = &'a String>,
        known: &BTreeSet<&str>,
        what: &str,
        place: &Place,
    ) {
        for id in ids.into_iter().filter(|id| !known.contains(id.as_str())) {
            if self.problems.len() < MAX_PROBLEMS {
                let hint = suggest(id, known.iter().copied().take(2_000), "add it, or remove the reference");
                self.add(place, format!("unknown {what} id `{id}`"), &hint);
            }
        }
    }

    fn range(&mut self, id: &str, value: f64, [low, high]: [f64; 2], place: &Place) {
        let range = place.at("range");
        if self.reader.is_placeholder(&range.at(0)) || self.reader.is_placeholder(&range.at(1)) {
            return;
        }
        let ends = format!("{} to {}", number(low), number(high));
        if low > high {
            self.add(&range, format!("the range of `{id}` is reversed: {ends}"), "put the lowest value first");
        } else if !(low..=high).contains(&value) {
            let message = format!("the value of `{id}`, {}, is outside its range, {ends}", number(value));
            self.add(&place.at("value"), message, "correct the value, or widen the range");
        }
    }

    fn filled(&mut self, text: &str, place: &Place, key: &str) {
        if text.is_empty() {
            self.add(&place.at(key), format!("`{key}` is empty"), "write it in");
        }
    }

    fn add(&mut self, place: &Place, message: String, hint: &str) {
        self.problems.push(place.problem(message, hint));
    }
}
