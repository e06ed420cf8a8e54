//! Minimal pairs: realistic cases that come as twins, alike but for one item that flips the right answer.
//!
//! Each pair is stored once, in `crates/lab/pairs`. Two phrases of one item change places between the twins, so both
//! have the same words, length, categories and submitted NPV, and only a reader can tell them apart.

use crate::expectations::{Expectations, Flaw, FlawKind, Twin};
use crate::traps::{Trap, item, to_toml};
use kriterion_core::case::Evidence;
use kriterion_core::load::Sources;
use kriterion_core::vocabulary::{Action, Category, Level};
use kriterion_engine::{Error, Result};
use serde::Deserialize;
use serde_json::{Value, json};

macro_rules! files {
    ($($name:literal),+ $(,)?) => { [$(($name, include_str!(concat!("../pairs/", $name, ".toml")))),+] };
}

/// The first five are of five different kinds, and the first ten of all three kinds of flaw, good news and bad.
/// The last ten are held out: tune no prompt or check on them.
const FILES: [(&str, &str); COUNT] = files![
    "invoice-matching",
    "cloud-warehouse",
    "cold-store-controls",
    "member-portal",
    "outfall-telemetry",
    "call-summaries",
    "branch-network",
    "clinic-letters",
    "parcel-sorter",
    "lift-diagnostics",
    "fresh-ordering",
    "monitoring-platform",
    "warehouse-robots",
    "route-planning",
    "print-fleet",
    "payroll-move",
    "records-archive",
    "fraud-scoring",
    "licence-pooling",
    "boiler-sensors",
    "field-tablets",
    "booking-assistant",
];

pub const COUNT: usize = 22;

/// The first `count` pairs.
pub fn first(count: usize) -> Result<Vec<Pair>> {
    after(0, count)
}

/// The `count` pairs that follow the first `skip`.
pub fn after(skip: usize, count: usize) -> Result<Vec<Pair>> {
    if skip >= COUNT {
        return Err(Error::new(format!("cannot skip {skip} pairs"), format!("there are {COUNT}, so skip fewer")));
    }
    if !(1..=COUNT - skip).contains(&count) {
        return Err(Error::new(format!("cannot make {count} pairs"), format!("ask for 1 to {}", COUNT - skip)));
    }
    let read = |(name, text): &(&str, &str)| Pair {
        name: name.to_string(),
        ..toml::from_str(text).unwrap_or_else(|error| panic!("the built-in pair {name} is not valid: {error}"))
    };
    Ok(FILES[skip..][..count].iter().map(read).collect())
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Pair {
    #[serde(skip)]
    pub name: String,
    /// 1 or 2. Half of the pairs have each, so that a case's id says nothing.
    flawed_twin: u8,
    /// What a careful reader of the flawed twin would say.
    why: String,
    /// What stands for `{0}` and `{1}` in the clean twin. The flawed twin has them the other way round.
    swap: [String; 2],
    clean_actions: Vec<Action>,
    flawed_actions: Vec<Action>,
    submitted_npv: f64,
    kind: FlawKind,
    corrected_npv: Option<f64>,
    /// Other items that a blocker or duty may quote to show the flaw.
    #[serde(default)]
    also_shown_by: Vec<String>,
    /// One correction that gives `corrected_npv`, as a seat would write it. It shows that the answer can be reached.
    pub correction: Option<Value>,
    ledger: Vec<LedgerRow>,
    assumptions: Value,
    case: Value,
    economics: Value,
}

/// Id, category, strength, tags, source and claim.
#[derive(Clone, Debug, Deserialize)]
struct LedgerRow(String, Category, Level, String, String, String);

impl Pair {
    /// The cases `NAME-1` and `NAME-2`.
    pub fn twins(&self) -> [Trap; 2] {
        [1, 2].map(|number| self.twin(number))
    }

    fn twin(&self, number: u8) -> Trap {
        let (id, flawed) = (format!("{}-{number}", self.name), number == self.flawed_twin);
        let mut brief = self.case.clone();
        brief["id"] = json!(id);
        let evidence: Vec<Evidence> = self.ledger.iter().map(|row| self.item(row, flawed)).collect();
        let case = json!({ "case": brief, "assumptions": self.assumptions, "evidence": evidence });
        let sources = Sources {
            case: format!("# A fictional case, made by `kriterion traps --pairs`.\n\n{}", to_toml(&case)),
            economics: Some(to_toml(&self.economics)),
            ..Sources::default()
        };
        let planted = self.ledger.iter().find(|row| row.5.contains("{0}")).map(|row| row.0.clone());
        let flaw = Flaw {
            kind: self.kind,
            why: Some(self.why.clone()),
            corrected_npv: self.corrected_npv,
            also_shown_by: self.also_shown_by.clone(),
        };
        let expected = Expectations {
            acceptable_actions: if flawed { &self.flawed_actions } else { &self.clean_actions }.clone(),
            planted: planted.filter(|_| flawed),
            figures: [("npv.mid".into(), self.submitted_npv)].into(),
            twin: Some(Twin { pair: self.name.clone(), number, flaw: flawed.then_some(flaw) }),
            ..Expectations::default()
        };
        Trap { id, sources, expected }
    }

    fn item(&self, row: &LedgerRow, flawed: bool) -> Evidence {
        let LedgerRow(id, category, strength, tags, source, claim) = row.clone();
        let [first, second] = [flawed, !flawed].map(|other| &self.swap[usize::from(other)]);
        let claim = claim.replace("{0}", first).replace("{1}", second);
        item(id, category, strength, tags.split(' ').map(String::from).collect(), source, claim)
    }
}
