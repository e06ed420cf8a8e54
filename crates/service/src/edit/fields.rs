//! The fields of each part of a case: where each is kept, and how it is shown and read.

use super::files::{self, CaseFiles, List};
use super::formula;
use crate::{Error, ErrorKind, Result};
use kriterion_core::editor::{self, Item, Value, as_number, get, number, text, words};
use kriterion_core::load::{CASE_FILE, ECONOMICS_FILE};
use kriterion_core::problem::Problem;
use kriterion_core::quantity::{self, Quantity, SHARE, as_typed, shown};
use kriterion_engine::life::typed;

/// What one form edits. A field's name is its path within the part, such as `ask.amount` or `range.0`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Part {
    Question,
    SponsorWords,
    Settings,
    /// An entry, by its index in the files that the part is used with.
    Entry(List, usize),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Shape {
    Text,
    /// Text in which a new paragraph counts.
    Prose,
    /// A word of the vocabulary, in any letter case.
    Word,
    Date,
    Whole,
    Number,
    Money,
    /// A percentage or a formula.
    Rate,
    /// A figure or a formula.
    Term,
    /// Money or a formula.
    Sum,
    /// Terms, one on each line.
    Series,
    /// Texts, one on each line.
    Lines,
    /// Ids or topics, one on each line, in any order.
    Set,
    /// `yes` when the value is not this, its default.
    Unless(bool),
    /// A figure in the unit of its assumption.
    Quantity,
    Unit,
}

use Shape::{Date, Lines, Money, Number, Prose, Rate, Series, Set, Sum, Term, Text, Unless, Whole, Word};

const QUESTION: &[(&str, Shape)] = &[
    ("title", Text),
    ("decision_requested", Text),
    ("decision_owner", Text),
    ("ask.amount", Money),
    ("ask.duration", Text),
    ("sponsor", Text),
    ("deadline", Date),
    ("strategic_objectives", Lines),
    ("requires", Set),
    ("excludes", Set),
    ("mandatory", Unless(false)),
];
const SPONSOR_WORDS: &[(&str, Shape)] =
    &[("need", Prose), ("strategic_fit", Prose), ("commercial_terms", Prose), ("delivery_plan", Prose)];
const RISK: &[(&str, Shape)] =
    &[("risk", Text), ("owner", Text), ("likelihood", Word), ("impact", Word), ("mitigation", Text)];
const SETTINGS: &[(&str, Shape)] = &[
    ("discount_rate", Rate),
    ("periods", Whole),
    ("currency", Word),
    ("period", Word),
    ("timing", Word),
    ("basis", Word),
    ("start_date", Date),
    ("optimism_uplift", Rate),
    ("avoided_loss", Text),
];
const EVIDENCE: &[(&str, Shape)] = &[
    ("claim", Text),
    ("source", Text),
    ("category", Word),
    ("attestation", Word),
    ("strength", Word),
    ("tags", Set),
    ("period", Text),
    ("quote", Text),
    ("url", Text),
    ("supports", Set),
    ("contradicts", Set),
    ("measures", Text),
    ("measured_value", Text),
];
const ASSUMPTION: &[(&str, Shape)] = &[
    ("label", Text),
    ("value", Shape::Quantity),
    ("range.0", Shape::Quantity),
    ("range.1", Shape::Quantity),
    ("unit", Shape::Unit),
    ("evidence_strength", Word),
    ("owner", Text),
    ("evidence", Set),
];
const LINE: &[(&str, Shape)] = &[
    ("label", Text),
    ("kind", Word),
    ("values", Series),
    ("formula", Sum),
    ("at", Whole),
    ("from", Whole),
    ("to", Whole),
    ("cash", Unless(true)),
    ("options", Set),
    ("class", Word),
    ("life", Number),
];
const STAGE: &[(&str, Shape)] = &[
    ("label", Text),
    ("action", Word),
    ("amount", Sum),
    ("duration", Text),
    ("resolves", Set),
    ("commitment", Sum),
    ("exit_cost", Sum),
    ("options", Set),
    ("funded", Unless(false)),
];

impl Part {
    pub(super) fn file(self) -> &'static str {
        match self {
            Self::Question | Self::SponsorWords => CASE_FILE,
            Self::Settings => ECONOMICS_FILE,
            Self::Entry(list, _) => list.file(),
        }
    }

    fn path(self) -> String {
        match self {
            Self::Question => "case.".into(),
            Self::SponsorWords => "sponsor_words.".into(),
            Self::Settings => String::new(),
            Self::Entry(list, index) => format!("{list}.{index}."),
        }
    }
}

impl CaseFiles {
    /// A field as a form shows it. It is empty when the file leaves the value out, and reads back as the same value.
    pub fn shown(&self, part: Part, field: &str) -> String {
        if let (Part::Entry(List::Stages, index), "place", true) = (part, field, self.has(part)) {
            return self.stage_place(index);
        }
        let Some(value) = self.value(part, field).and_then(Item::as_value) else { return String::new() };
        let shape = self.shape(part, field).unwrap_or(Text);
        let unit = match shape {
            Money | Sum => Some(self.currency().0),
            Rate => Some(SHARE),
            Shape::Quantity | Shape::Unit => self.unit(part),
            _ => None,
        };
        let one = |value: &Value| match (value.as_str(), as_number(value)) {
            (Some(text), _) => text.trim().replace("\r\n", "\n"),
            (_, Some(figure)) if shape != Text && shape != Whole => shown(figure, unit, self.currency()),
            _ => value.clone().decorated("", "").to_string().split_whitespace().collect::<Vec<_>>().join(" "),
        };
        match (shape, value.as_array()) {
            (Unless(default), _) => if value.as_bool() == Some(!default) { "yes" } else { "" }.into(),
            (Shape::Unit, _) => unit.map_or_else(|| one(value), as_typed),
            (Set | Series | Lines, Some(list)) => list.iter().map(one).collect::<Vec<_>>().join("\n"),
            _ => one(value),
        }
    }

    pub fn has(&self, part: Part) -> bool {
        self.value(part, "").is_some()
    }

    /// True when two texts are the same value of a field, as a browser may send it back.
    pub fn is_same(&self, part: Part, field: &str, one: &str, other: &str) -> bool {
        self.shape(part, field).unwrap_or(Text).same(one, other)
    }

    /// What the figures of a part are counted in. A figure that was typed on another basis means something else.
    pub fn basis(&self, part: Part) -> String {
        let currency = self.currency().0;
        match part {
            Part::Entry(List::Evidence | List::Risks, _) | Part::SponsorWords => String::new(),
            Part::Entry(List::Assumptions, _) => format!("{currency}, {}", self.unit(part).unwrap_or_default()),
            Part::Entry(List::Lines, _) | Part::Settings => format!("{currency}, {}", self.period()),
            Part::Entry(List::Stages, _) | Part::Question => currency.into(),
        }
    }

    /// The part that a problem lies in, and its field unless it is about the whole part. `None` if no form holds it.
    pub fn locate(&self, problem: &Problem) -> Option<(Part, Option<String>)> {
        let keys: Vec<&str> = problem.keys.iter().map(String::as_str).collect();
        let (part, rest) = match (problem.file.as_str(), &keys[..]) {
            (CASE_FILE, ["case", rest @ ..]) => (Part::Question, rest),
            (CASE_FILE, ["sponsor_words", rest @ ..]) => (Part::SponsorWords, rest),
            (file, [list, index, rest @ ..]) if let Ok(list) = list.parse::<List>() => {
                let index =
                    index.parse().ok().filter(|index| *index < self.entries(list).len() && list.file() == file)?;
                (Part::Entry(list, index), rest)
            }
            (ECONOMICS_FILE, rest @ [_, ..]) => (Part::Settings, rest),
            _ => return None,
        };
        if rest.is_empty() {
            return Some((part, None));
        }
        let within = format!("{}.", rest.join(".").replace("amount_gbp", "amount"));
        let mut fields = self.fields(part).into_iter().map(|(field, _)| field);
        let field = fields.find(|field| within.starts_with(&format!("{field}.")) || field.starts_with(&within))?;
        Some((part, Some(field)))
    }

    pub(super) fn fields(&self, part: Part) -> Vec<(String, Shape)> {
        let fixed = match part {
            Part::Question => QUESTION,
            Part::SponsorWords => SPONSOR_WORDS,
            Part::Settings => SETTINGS,
            Part::Entry(List::Risks, _) => RISK,
            Part::Entry(List::Evidence, _) => EVIDENCE,
            Part::Entry(List::Assumptions, _) => ASSUMPTION,
            Part::Entry(List::Lines, _) => LINE,
            Part::Entry(List::Stages, _) => STAGE,
        };
        let names = if part == Part::Settings { self.names() } else { Vec::new() };
        let names = names
            .into_iter()
            .map(|(name, item)| (format!("names.{name}"), if item.is_array() { Series } else { Term }));
        fixed.iter().map(|(field, shape)| ((*field).into(), *shape)).chain(names).collect()
    }

    pub(super) fn shape(&self, part: Part, field: &str) -> Option<Shape> {
        let shape = match field.strip_prefix("names.") {
            Some(_) if part == Part::Settings => {
                if self.value(part, field)?.is_array() {
                    Series
                } else {
                    Term
                }
            }
            _ => self.fields(part).into_iter().find(|(each, _)| each == field)?.1,
        };
        // Beside a series, a line's formula may be a factor and not money.
        Some(if field == "formula" && self.value(part, "values").is_some() { Term } else { shape })
    }

    pub(super) fn value(&self, part: Part, field: &str) -> Option<&Item> {
        self.document(part.file()).get(self.path(part, field))
    }

    pub(super) fn put(&mut self, part: Part, field: &str, value: Option<Value>) {
        let path = self.path(part, field);
        self.document_mut(part.file()).put(path, value);
    }

    /// Reads what was typed for a field, and stores it. Empty text takes the value out.
    pub(super) fn store(&mut self, part: Part, field: &str, typed: &str) -> Result<()> {
        let unknown =
            || Error::new(ErrorKind::NotFound, format!("there is no field `{field}`"), "open the form afresh");
        let shape = self.shape(part, field).ok_or_else(unknown)?;
        let typed = Some(typed.trim()).filter(|typed| !typed.is_empty());
        let value = typed.map(|typed| self.read(part, shape, typed)).transpose().map_err(|error| error.at(field))?;
        self.put(part, field, value.flatten());
        Ok(())
    }

    /// An assumption's unit as the loader takes it: `%` is a share when the whole range is within 1.
    pub(super) fn unit(&self, part: Part) -> Option<&str> {
        let entry = self.value(part, "")?;
        let is_small = |end| files::number(get(entry, end)).is_some_and(|end| end.abs() <= 1.0);
        match text(entry, "unit")? {
            "%" if is_small("range.0") && is_small("range.1") => Some(SHARE),
            unit => Some(unit),
        }
    }

    fn read(&self, part: Part, shape: Shape, typed: &str) -> Result<Option<Value>> {
        let (currency, lines) = (self.currency(), || typed.lines().map(str::trim).filter(|line| !line.is_empty()));
        let is_figure = |text| Quantity::read(text).is_ok_and(|figure| !figure.unit.has_words());
        let term = |text| match is_figure(text) {
            true => Ok(number(quantity::figure(text, currency)?)),
            false => formula::read(text, self).map(Value::from),
        };
        Ok(Some(match shape {
            Set | Lines => return Ok(words(lines().map(Into::into))),
            Text | Prose | Word | Shape::Unit => typed.into(),
            Date => {
                typed::date(typed).map_err(|error| Error::from(error).of_kind(ErrorKind::Invalid))?.to_string().into()
            }
            Whole => number(quantity::whole(typed)? as f64),
            Number => number(quantity::in_unit(typed, Some("years"), [0.0, 100.0], currency)?),
            Money => number(quantity::amount(typed, currency)?),
            Rate if is_figure(typed) => number(quantity::rate(typed)?),
            Sum if Quantity::read(typed).is_ok_and(|figure| figure.unit.is_percent() && !figure.unit.has_words()) => {
                let hint = format!("say what it is a share of, as in {typed} x ask");
                return Err(Error::new(ErrorKind::Invalid, format!("`{typed}` is not an amount of money"), hint));
            }
            Rate | Term | Sum => term(typed)?,
            Series => {
                let cells = lines().flat_map(|line| line.split('\t')).map(str::trim).filter(|cell| !cell.is_empty());
                series(cells.map(term).collect::<Result<_>>()?)
            }
            Unless(default) => (!default).into(),
            Shape::Quantity => {
                let ends = ["range.0", "range.1"].map(|end| files::number(self.value(part, end)));
                let (unit, range) = (self.unit(part), ends[0].zip(ends[1]));
                let range = range.filter(|_| !quantity::is_share(unit)).map_or([0.0, 1.0], Into::into);
                number(quantity::in_unit(typed, unit, range, currency)?)
            }
        }))
    }

    fn path(&self, part: Part, field: &str) -> String {
        let is_aliased = field == "ask.amount" && self.case.get("case.ask.amount_gbp").is_some();
        format!("{}{field}{}", part.path(), if is_aliased { "_gbp" } else { "" })
    }
}

impl Shape {
    fn same(self, one: &str, other: &str) -> bool {
        let plain = |text: &str| match self {
            Word => vec![text.trim().to_lowercase().replace([' ', '-'], "_")],
            // A one-line field drops line breaks.
            Text | Term | Sum | Rate => vec![text.trim().replace('\n', "")],
            _ => {
                let mut lines: Vec<String> = text.trim().lines().map(|line| line.trim().into()).collect();
                if self == Set {
                    lines.sort();
                }
                lines
            }
        };
        plain(one) == plain(other)
    }
}

/// A list of numbers and formulas. One of numbers alone is wrapped if it is long.
pub(super) fn series(terms: Vec<Value>) -> Value {
    match terms.iter().map(as_number).collect::<Option<Vec<f64>>>() {
        Some(figures) => editor::numbers(&figures),
        None => terms.into_iter().map(undecorated).collect(),
    }
}

fn undecorated(mut value: Value) -> Value {
    value.decor_mut().clear();
    value
}
