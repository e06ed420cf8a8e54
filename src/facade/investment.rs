use crate::Error;
use jiff::ZonedDateTime;
use kriterion_core::vocabulary::{Disposition, parse_word};
use kriterion_engine::store::RunFolder;
use kriterion_service::account::{self, Account, Actor, DecisionForm, FirstViewForm};
use std::path::Path;

/// Records what a person would do, before they read the advice. It unseals a sealed run.
pub fn first_view(run: impl AsRef<Path>, action: &str, owner: &str) -> Result<Recorded, Error> {
    let action = parse_word(action).map_err(Error::unknown_word("action"))?;
    let form = FirstViewForm { action, owner: owner.into(), note: None };
    Recorded::of(account::first_view(&RunFolder::at(run.as_ref()), &form, &Actor::Typed, &ZonedDateTime::now()))
}

/// Records a person's decision on a run. The same decision sent twice is recorded once.
///
/// Like [`first_view`], it signs nothing, so it is refused in a workspace that has a list of people.
pub fn decide(run: impl AsRef<Path>, decision: &Decision) -> Result<Recorded, Error> {
    let Decision {
        action,
        owner,
        rationale,
        disposition,
        option,
        stage,
        amount,
        reason,
        release_reason,
        confirm_amount,
    } = decision.clone();
    let action = parse_word(&action).map_err(Error::unknown_word("action"))?;
    let disposition = disposition.as_deref().map(parse_word::<Disposition>).transpose();
    let disposition = disposition.map_err(Error::unknown_word("disposition"))?;
    let amount = amount.map(|amount| amount.to_string());
    let usual = DecisionForm::new(action, disposition, &owner, &rationale);
    let form = DecisionForm { option, stage, amount, reason, release_reason, confirm_amount, ..usual };
    Recorded::of(account::decide(&RunFolder::at(run.as_ref()), &form, &Actor::Typed, &ZonedDateTime::now()))
}

/// The account of each case that has a run in this folder.
pub fn portfolio(runs_dir: impl AsRef<Path>) -> Result<Portfolio, Error> {
    let portfolio = account::portfolio(runs_dir.as_ref(), ZonedDateTime::now().date()).map_err(Error::of)?;
    Ok(Portfolio {
        investments: portfolio.cases.iter().map(Investment::of).collect(),
        unreadable: portfolio.unreadable.iter().map(|each| format!("{}: {}", each.run, each.cause)).collect(),
    })
}

/// What a person decided. The option, stage and amount default to the advice, or else to the funding ladder.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Decision {
    /// Such as `PILOT` or `DEFER`.
    pub action: String,
    pub owner: String,
    pub rationale: String,
    /// How it stands to the advice: `accept`, `modify` or `reject`. It is needed whenever there is advice.
    pub disposition: Option<String>,
    pub option: Option<String>,
    pub stage: Option<String>,
    /// In the case's currency.
    pub amount: Option<f64>,
    /// Why the decision that stands is corrected.
    pub reason: Option<String>,
    /// Why money is released beyond the ask, or after a kill criterion has tripped.
    pub release_reason: Option<String>,
    /// Says that a DEFER or a HOLD really is meant to release the amount.
    pub confirm_amount: bool,
}

#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Recorded {
    /// As it stands after the act.
    pub investment: Investment,
    pub warnings: Vec<String>,
}

#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Portfolio {
    pub investments: Vec<Investment>,
    /// The runs that are left out, each with its cause.
    pub unreadable: Vec<String>,
}

/// One case's account, from every act on any of its runs.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Investment {
    pub case_id: String,
    pub title: String,
    /// As `portfolio --json` gives it, such as `undecided` or `kill_tripped`.
    pub state: String,
    pub currency: String,
    pub released: f64,
    pub at_risk: f64,
    /// True when some funding has no amount, so that the two sums are only lower bounds.
    pub amount_not_set: bool,
    /// The latest, and what it rests on. `None` when the case has no economics.
    pub npv: Option<f64>,
    pub npv_basis: Option<String>,
    /// The measures that it is missing.
    pub missed: Vec<String>,
    /// Records that fail their fingerprints. While there are any, no figure here can be trusted.
    pub faults: Vec<String>,
}

impl Decision {
    pub fn new(action: &str, owner: &str, rationale: &str) -> Self {
        Self { action: action.into(), owner: owner.into(), rationale: rationale.into(), ..Self::default() }
    }
}

impl Recorded {
    fn of(recorded: kriterion_service::Result<account::Recorded>) -> Result<Self, Error> {
        let recorded = recorded.map_err(Error::of)?;
        Ok(Self { investment: Investment::of(&recorded.account), warnings: recorded.warnings })
    }
}

impl Investment {
    fn of(account: &Account) -> Self {
        let word = |json: serde_json::Value| json.as_str().map(String::from);
        Self {
            case_id: account.case_id.clone(),
            title: account.title.clone(),
            state: word(serde_json::json!(account.state)).unwrap_or_default(),
            currency: account.currency.clone(),
            released: account.released,
            at_risk: account.at_risk,
            amount_not_set: account.amount_not_set,
            npv: account.npv,
            npv_basis: word(serde_json::json!(account.npv_basis)),
            missed: account.missed.clone(),
            faults: account.faults.clone(),
        }
    }
}
