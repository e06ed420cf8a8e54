//! The terms of a round, as they travel in an address. Nothing is stored until it is adopted, so Back always works.

use crate::form::{Choice, Field, Form};
use crate::page::segment;
use crate::page_request::PageRequest;
use kriterion_service::round::{Basis, Pin, Place, Question};
use kriterion_web::wording::capital;

pub const PIN_IN: &str = "in";
pub const PIN_OUT: &str = "out";
pub const EXPLAIN: &str = "explain";
const TYPED: [&str; 7] = ["budget", "basis", "new_money", "limits", "slice", "currency", "skip_broken"];
/// Each of these holds the id of a case, and may come many times. A pin in may add `=OPTION`.
const CHOSEN: [&str; 3] = [PIN_IN, PIN_OUT, EXPLAIN];
const BASES: [(&str, Basis); 3] =
    [("submitted", Basis::AsSubmitted), ("evidence", Basis::OnTheEvidence), ("worst", Basis::AtWorst)];

#[derive(Clone)]
pub struct Terms(Vec<(String, String)>);

impl Terms {
    pub fn of(page_request: &PageRequest) -> Self {
        let pairs =
            TYPED.into_iter().chain(CHOSEN).flat_map(|name| page_request.all(name).map(move |value| (name, value)));
        Self(
            pairs
                .filter(|(_, value)| !value.trim().is_empty())
                .map(|(name, value)| (name.into(), value.into()))
                .collect(),
        )
    }

    /// From the one part of an address that [`Self::part`] made.
    pub fn of_part(part: &str) -> Self {
        Self(form_urlencoded::parse(part.as_bytes()).into_owned().collect())
    }

    pub fn part(&self) -> String {
        segment(&self.query())
    }

    pub fn address(&self, path: &str) -> String {
        format!("{path}?{}", self.query())
    }

    pub fn has_budget(&self) -> bool {
        self.get("budget").is_some()
    }

    pub fn is_pinned(&self, case_id: &str) -> bool {
        self.all(PIN_IN).chain(self.all(PIN_OUT)).any(|pinned| case_of(pinned) == case_id)
    }

    pub fn explains(&self, case_id: &str) -> bool {
        self.all(EXPLAIN).any(|asked| asked == case_id)
    }

    pub fn has_pins(&self) -> bool {
        self.get(PIN_IN).or(self.get(PIN_OUT)).is_some()
    }

    pub fn with(&self, name: &str, case_id: &str) -> Self {
        Self([self.0.clone(), vec![(name.into(), case_id.into())]].concat())
    }

    /// `None` takes every pin away.
    pub fn unpinned(&self, case_id: Option<&str>) -> Self {
        let goes = |(name, id): &(String, String)| {
            CHOSEN.contains(&name.as_str()) && case_id.is_none_or(|case| case == case_of(id))
        };
        Self(self.0.iter().filter(|pair| !goes(pair)).cloned().collect())
    }

    pub fn question(&self) -> Question {
        let pins = [(PIN_IN, Place::In), (PIN_OUT, Place::Out)]
            .into_iter()
            .flat_map(|(name, place)| self.all(name).map(move |pin| Pin::read(place, pin)));
        let limits = self.get("limits").unwrap_or_default();
        Question {
            budget: self.get("budget").unwrap_or_default(),
            currency: self.get("currency"),
            basis: self.basis().1,
            new_money: self.get("new_money").is_some(),
            limits: limits.lines().map(str::trim).filter(|line| !line.is_empty()).map(Into::into).collect(),
            pins: pins.collect(),
            explain: self.all(EXPLAIN).map(Into::into).collect(),
            slice: self.get("slice"),
            skip_broken: self.get("skip_broken").is_some(),
        }
    }

    pub fn form(&self, action: &str) -> Form {
        let shown = |field: Field| {
            let value = self.get(&field.name);
            field.values(value)
        };
        let bases = BASES.map(|(value, basis)| Choice::new(value, capital(basis.words())));
        let main = [
            shown(Field::text("budget", "Budget").narrow()),
            Field::radios("basis", "Choose on the NPV", bases.into()).value(self.basis().0),
        ];
        let more = [
            Field::tick("new_money", "The budget is new money", false)
                .hint("Otherwise, what is already released for these cases counts against it."),
            Field::long("limits", "Limits on costs")
                .optional()
                .hint("One on each line: “capital = 1.2m”, “running = 400k”, “FY2027/28 = 900k” or “FY2027/28 capital = 500k”."),
            Field::text("slice", "Extra budget to try").optional().hint("A tenth of the budget, unless you say."),
            Field::text("currency", "Currency").optional().hint("A code such as GBP. Cases in any other are left out."),
            Field::tick("skip_broken", "Skip broken cases", false).hint("Those with mistakes in their files are left out."),
        ];
        let form = Form::new(action, "Find the best set").fields(main).fold("Limits and other terms", more.map(shown));
        let chosen = self.0.iter().filter(|(name, _)| CHOSEN.contains(&name.as_str()));
        chosen.fold(form, |form, (name, case_id)| form.hide(name, case_id))
    }

    fn basis(&self) -> (&'static str, Basis) {
        BASES.into_iter().find(|(value, _)| self.get("basis").as_deref() == Some(value)).unwrap_or(BASES[1])
    }

    fn query(&self) -> String {
        form_urlencoded::Serializer::new(String::new()).extend_pairs(&self.0).finish()
    }

    fn get(&self, name: &str) -> Option<String> {
        self.all(name).last().map(Into::into)
    }

    fn all<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a str> {
        self.0.iter().filter(move |(each, _)| each == name).map(|(_, value)| value.as_str())
    }
}

fn case_of(chosen: &str) -> String {
    Pin::read(Place::In, chosen).case_id
}
