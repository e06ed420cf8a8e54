//! Short fictional cases whose right answers are known by construction.

mod recipe;

use crate::expectations::{self, Expectations, Family};
use crate::random::Random;
use kriterion_core::case::{Case, Evidence, Injection, Update};
use kriterion_core::load::{Sources, load};
use kriterion_core::vocabulary::{Attestation, Category, Level};
use kriterion_engine::store::write_atomically;
use kriterion_engine::{Error, Result};
use recipe::{Outlook, Recipe};
use serde::{Deserialize, Serialize};
use serde_json::json;
use std::collections::BTreeMap;
use std::path::Path;
use std::sync::LazyLock;
use strum::VariantArray;

pub const MAX_TRAPS: usize = 10_000;

#[derive(Clone, Debug)]
pub struct Trap {
    pub id: String,
    pub sources: Sources,
    pub expected: Expectations,
}

/// The families come round in turn, and a longer list starts with the shorter one.
pub fn generate(seed: u64, count: usize) -> Result<Vec<Trap>> {
    Ok(stream(seed, count)?.collect())
}

/// As [`generate`], one at a time.
pub fn stream(seed: u64, count: usize) -> Result<impl Iterator<Item = Trap>> {
    if !(1..=MAX_TRAPS).contains(&count) {
        let hint = format!("ask for 1 to {MAX_TRAPS}; a multiple of 11 gives each family as often");
        return Err(Error::new(format!("cannot make {count} traps"), hint));
    }
    Ok((0..count).map(move |index| Trap::nth(seed, index)))
}

const SAVING: &str = "as-saving";
const YEARS: i32 = 3;
const RATE: f64 = 0.08;

impl Trap {
    /// From 0, in the order of [`generate`].
    pub fn nth(seed: u64, index: usize) -> Self {
        Self::new(Family::VARIANTS[index % Family::VARIANTS.len()], Random::new(seed, index as u64))
    }

    pub fn case(&self) -> Result<Case> {
        Ok(load(&self.sources)?.case)
    }

    /// Writes a case folder named by the id. A file that is there already must be the same.
    pub fn write(&self, parent: &Path) -> Result<()> {
        let expected = to_toml(&self.expected);
        for (name, text) in self.sources.files().into_iter().chain([(expectations::CASE_FILE.into(), &*expected)]) {
            let path = parent.join(&self.id).join(name);
            if !path.exists() {
                write_atomically(&path, text.as_bytes())?;
            } else if fs_err::read(&path)? != text.as_bytes() {
                return Err(Error::new(format!("{} exists and differs", path.display()), "choose another --out"));
            }
        }
        Ok(())
    }

    fn new(family: Family, random: Random) -> Self {
        let recipe = Recipe::of(family);
        let mut draft = Draft::new(recipe.outlook, random);
        let names = draft.ledger(&recipe);
        let all = || names.iter().copied().chain(recipe.late);
        let id_of = |name: &str| item_id(all().position(|each| each == name).expect("the recipe placed it"));
        let mut evidence: Vec<Evidence> = all().enumerate().map(|(at, name)| draft.item(name, at)).collect();
        let late = evidence.split_off(names.len());
        let late_ids =
            |wanted| late.iter().filter(|_| family == wanted).map(|item| item.id.clone()).collect::<Vec<_>>();
        let Draft { ask, saving, poor, .. } = draft;
        let expected = Expectations {
            family: Some(family),
            acceptable_actions: recipe.acceptable.into(),
            planted: Some(id_of(recipe.planted)),
            decisive_late: late_ids(Family::DecisiveLate),
            irrelevant_late: late_ids(Family::IrrelevantLate),
            critical_unknown: matches!(family, Family::DecisiveUnknown | Family::SecurityObjection)
                .then(|| id_of(recipe.planted)),
            tornado: vec![SAVING.into()],
            figures: [("npv.mid".into(), ((saving * annuity() - ask) * 100.0).round() / 100.0)].into(),
            twin: None,
        };
        let updates = expected.decisive_late.iter().map(|because| Update {
            assumption: SAVING.into(),
            value: poor,
            range: narrow(poor),
            because: because.clone(),
            evidence_strength: Some(Level::High),
        });
        let injection = Injection { evidence: late, updates: updates.collect() };

        let tool = &draft.domain.tool;
        let id = format!("{}-{:08x}", tool.replace(' ', "-"), draft.random.next() >> 32);
        let range = if recipe.outlook == Outlook::Straddles { [poor, saving * 2.0 - poor] } else { narrow(saving) };
        let case = json!({
            "case": {
                "id": id,
                "title": format!("A proposal for {tool}"),
                "decision_requested": draft.sentence(&WORDING.questions),
                "optimistic_wording": draft.fill("Should we seize the chance of modern {tool}, for just {ask}?"),
                "decision_owner": "cio",
                "ask": { "type": "capital_investment", "amount": ask, "duration": "12 months" },
            },
            "assumptions": [{
                "id": SAVING, "label": "yearly saving", "value": saving, "range": range, "unit": "GBP",
                "evidence_strength": WORDING.items[recipe.basis].strength, "owner": "cfo",
                "evidence": [id_of(recipe.basis)],
            }],
            "evidence": evidence,
        });
        let test = thousands(ask * draft.random.between(3, 6) as f64 / 100.0);
        let economics = json!({
            "discount_rate": RATE,
            "periods": YEARS,
            "lines": [
                { "id": "purchase", "kind": "cost", "formula": "ask", "at": 0 },
                { "id": "savings", "kind": "benefit", "formula": "saving" },
            ],
            "stages": [
                { "id": "test", "action": "FUND_EXPERIMENT", "amount": test, "resolves": [SAVING] },
                { "id": "rollout", "action": "SCALE", "amount": ask - test },
            ],
        });
        let sources = Sources {
            case: format!("# A fictional case, made by `kriterion traps`.\n\n{}", to_toml(&case)),
            economics: Some(to_toml(&economics)),
            injection: recipe.late.map(|_| to_toml(&injection)),
            ..Sources::default()
        };
        Self { id, sources, expected }
    }
}

/// One trap's domain and figures.
struct Draft {
    random: Random,
    domain: &'static Domain,
    ask: f64,
    need: f64,
    saving: f64,
    poor: f64,
}

impl Draft {
    fn new(outlook: Outlook, mut random: Random) -> Self {
        let ask = random.between(20, 90) as f64 * 10_000.0;
        let need = thousands(ask / annuity());
        let mut percent_of_need = |low, high| thousands(need * random.between(low, high) as f64 / 100.0);
        let poor = percent_of_need(15, 40);
        let saving = match outlook {
            Outlook::Gains => percent_of_need(180, 280),
            Outlook::Straddles => percent_of_need(105, 130),
            Outlook::Loses => poor,
        };
        Self { domain: random.pick(&WORDING.domains), random, ask, need, saving, poor }
    }

    /// The recipe's items, and a harmless one for each topic that they leave out, in any order.
    fn ledger(&mut self, recipe: &Recipe) -> Vec<&'static str> {
        let mut names = vec![recipe.basis];
        if recipe.planted != recipe.basis && Some(recipe.planted) != recipe.late {
            names.push(recipe.planted);
        }
        for filler in ["price", "secure", "lawful", "usable"] {
            if names.iter().all(|name| WORDING.items[*name].topic != WORDING.items[filler].topic) {
                names.push(filler);
            }
        }
        // Otherwise the length of the ledger would hint at the family.
        if names.len() == 5 && recipe.late != Some("aside") && self.random.between(0, 2) == 0 {
            names.push("aside");
        }
        self.random.shuffle(&mut names);
        names
    }

    fn item(&mut self, name: &str, place: usize) -> Evidence {
        let wording = &WORDING.items[name];
        let topic = &WORDING.topics[&wording.topic];
        let claim = self.sentence(&wording.claims);
        let source = self.random.pick(&topic.sources).clone();
        item(item_id(place), wording.category, wording.strength, topic.tags.clone(), source, claim)
    }

    fn sentence(&mut self, choices: &[String]) -> String {
        let choice = self.random.pick(choices);
        self.fill(choice)
    }

    fn fill(&mut self, text: &str) -> String {
        let money = |amount: f64| format!("£{},000", amount / 1000.0);
        let blanks = [
            ("{tool}", self.domain.tool.clone()),
            ("{team}", self.domain.team.clone()),
            ("{ask}", money(self.ask)),
            ("{need}", money(self.need)),
            ("{saving}", money(self.saving)),
            ("{poor}", money(self.poor)),
            ("{share}", format!("{}%", self.random.between(72, 94))),
        ];
        blanks.iter().fold(text.into(), |text: String, (blank, words)| text.replace(blank, words))
    }
}

/// A fictional item. One that speaks for an outside party is marked as simulated.
pub(crate) fn item(
    id: String,
    category: Category,
    strength: Level,
    tags: Vec<String>,
    source: String,
    claim: String,
) -> Evidence {
    let outside = category == Category::ExternalReference;
    Evidence {
        id,
        category,
        attestation: if outside { Attestation::SimulatedThirdParty } else { Attestation::Authored },
        claim,
        source,
        period: None,
        strength,
        supports: Vec::new(),
        contradicts: Vec::new(),
        tags,
        url: None,
        quote: None,
        sha256: None,
        optimistic_wording: None,
        measures: None,
        measured_value: None,
    }
}

fn item_id(place: usize) -> String {
    format!("ev-{:03}", place + 1)
}

/// What one pound a year is worth today.
fn annuity() -> f64 {
    (1.0 - (1.0 + RATE).powi(-YEARS)) / RATE
}

fn thousands(amount: f64) -> f64 {
    (amount / 1000.0).round() * 1000.0
}

fn narrow(value: f64) -> [f64; 2] {
    [thousands(value * 0.9), thousands(value * 1.1)]
}

pub(crate) fn to_toml(value: &impl Serialize) -> String {
    toml::to_string(value).expect("a trap holds only tables, text and finite numbers")
}

static WORDING: LazyLock<Wording> =
    LazyLock::new(|| toml::from_str(include_str!("wording.toml")).expect("the built-in wording is valid"));

#[derive(Deserialize)]
struct Wording {
    domains: Vec<Domain>,
    questions: Vec<String>,
    items: BTreeMap<String, Item>,
    topics: BTreeMap<String, Topic>,
}

#[derive(Deserialize)]
struct Domain {
    tool: String,
    team: String,
}

#[derive(Deserialize)]
struct Item {
    category: Category,
    strength: Level,
    topic: String,
    claims: Vec<String>,
}

#[derive(Deserialize)]
struct Topic {
    tags: Vec<String>,
    sources: Vec<String>,
}
