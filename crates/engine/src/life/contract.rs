//! The outcome contract: how we will know whether the funding was right.

use super::log::Journal;
use super::recorder::{Recorded, Recorder};
use super::{Act, Contract, Direction, Field, KillCriterion, Measure, Refusal, Release, Threshold, kill, typed};
use crate::Error;
use crate::store::RunFolder;
use crate::workspace::{Actor, Role};
use jiff::Timestamp;

/// Everything is as typed.
#[derive(Clone, Debug, Default)]
pub struct ContractForm {
    pub baseline_date: String,
    pub review_date: String,
    pub next_decision: String,
    pub owner: String,
    pub measures: Vec<MeasureForm>,
    /// In words. A review tests those that are a plain comparison, and a person judges the others.
    pub kill_criteria: Vec<String>,
    /// Whether the recommendation's stop conditions follow the person's own kill criteria.
    pub prefill: bool,
    /// Why the contract that stands is replaced. Needed then, and refused otherwise.
    pub reason: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct MeasureForm {
    pub name: String,
    pub baseline: String,
    pub target: String,
    pub source: String,
    /// `None` leaves it to the target and the baseline, where they leave no doubt.
    pub direction: Option<Direction>,
    /// An actual that is worse than this trips a kill criterion.
    pub kill_threshold: Option<String>,
}

/// The contract goes with the funding of this run or, if the run released none, with the case's latest funding.
pub fn contract(folder: &RunFolder, form: &ContractForm, actor: &Actor, now: Timestamp) -> Result<Recorded, Refusal> {
    actor.require(folder.path(), &[Role::Author, Role::Approver], "record an outcome contract")?;
    if form.reason.is_some() {
        actor.require_role(&[Role::Approver], "replace an outcome contract")?;
    }
    let mut recorder = Recorder::open(folder, actor, now)?;
    let Some(release) = recorder.account.release_to_contract(&folder.id()).cloned() else {
        let (why, hint) = match recorder.account.action {
            _ if !recorder.account.awaiting.is_empty() => {
                ("the decision still awaits its countersignature".into(), "have it countersigned first")
            }
            None => (format!("{} is undecided", folder.id()), "record the decision first"),
            Some(action) => (format!("{action} funds nothing"), "no contract is needed, unless the decision is wrong"),
        };
        return Err(Refusal::conflict(format!("a contract needs a funding decision, and {why}"), hint));
    };
    let folder = recorder.folder(&release.decision.run);
    let journal = Journal::open(&folder)?;
    // Whoever draws it up answers for the outcome, unless they name someone else.
    let is_own = form.owner.trim().is_empty() || actor.person().is_some_and(|person| person.is_named(&form.owner));
    let owner = if is_own { recorder.owner(&form.owner)? } else { form.owner.clone() };
    let contract = drawn_up(&ContractForm { owner, ..form.clone() }, &journal)?;
    let act = Act::Contract(contract.clone());
    if let Some(last) = recorder.repeats(|last| last.run == folder.id() && last.record == act) {
        return Ok(recorder.repeated(last));
    }
    match (&release.contract, &contract.reason) {
        (Some(_), None) => {
            let hint = "to replace it, give the reason; the old one stays on record";
            return Err(Field::Reason.ask(format!("{} already has a contract", folder.id()), hint));
        }
        (None, Some(_)) => return Err(Field::Reason.invalid("there is no contract to replace", "leave this out")),
        _ => {}
    }
    for measure in contract.measures.iter().filter(|measure| measure.goal().is_none()) {
        let remedy = "give its target as a figure, and say which way is good";
        recorder.warnings.push(format!("a review cannot score `{}`: {remedy}", measure.name));
    }
    if contract.kill_criteria.is_empty() {
        recorder.warnings.push("the contract has no kill criteria, so no result would call for a stop".into());
    }
    for criterion in contract.kill_criteria.iter().filter(|each| each.test.is_none() && !each.from_advice) {
        recorder.warnings.push(format!("no figure can trip `{}`, so each reviewer must judge it", criterion.text));
    }
    recorder.record(journal, vec![act])
}

impl super::Account {
    /// The funding that a contract for this run would go with.
    pub fn release_to_contract(&self, run: &str) -> Option<&Release> {
        self.history.release_of(run).or(self.history.without_contract()).or(self.history.releases.last())
    }
}

fn drawn_up(form: &ContractForm, journal: &Journal<'_>) -> Result<Contract, Refusal> {
    let baseline_date = Field::BaselineDate.read(typed::date(&form.baseline_date))?;
    let review_date = Field::ReviewDate.read(typed::date(&form.review_date))?;
    if review_date <= baseline_date {
        let message = format!("the review date, {review_date}, is not after the baseline date, {baseline_date}");
        return Err(Field::ReviewDate.invalid(message, "review once there is something to measure"));
    }
    let (mut measures, mut kill_criteria): (Vec<Measure>, Vec<KillCriterion>) = Default::default();
    for (row, given) in form.measures.iter().enumerate() {
        let measure = measure(given, row)?;
        if measures.iter().any(|earlier| typed::same_name(&earlier.name, &measure.name)) {
            let message = format!("two measures are named `{}`", measure.name);
            return Err(Field::MeasureName(row).invalid(message, "give each its own name"));
        }
        kill_criteria.extend(given.kill_threshold.as_ref().map(|text| criterion(&measure, text, row)).transpose()?);
        measures.push(measure);
    }
    if measures.is_empty() {
        return Err(Field::MeasureName(0).invalid("a contract needs at least one measure", "say what will be measured"));
    }
    let own = Field::KillCriteria.read(typed::texts("kill criterion", &form.kill_criteria))?;
    let advised = journal.advice.as_ref().map_or(&[][..], |advice| &advice.stop_conditions);
    for text in own.iter().chain(advised.iter().filter(|_| form.prefill)) {
        if kill_criteria.iter().all(|earlier| earlier.text != *text) {
            let test = kill::threshold(text, &measures, journal.run.latest_case());
            kill_criteria.push(KillCriterion { text: text.clone(), from_advice: advised.contains(text), test });
        }
    }
    Ok(Contract {
        baseline_date,
        measures,
        kill_criteria,
        owner: Field::Owner.read(typed::text("owner", &form.owner))?,
        review_date,
        next_decision: Field::NextDecision.read(typed::text("next decision", &form.next_decision))?,
        reason: Field::Reason.read(typed::optional_text("reason", form.reason.as_deref()))?,
    })
}

fn measure(given: &MeasureForm, row: usize) -> Result<Measure, Refusal> {
    let name = Field::MeasureName(row).read(typed::text("name of a measure", &given.name))?;
    let part = |field: Field, what: &str, text: &str| field.read(typed::text(&format!("{what} of `{name}`"), text));
    let measure = Measure {
        baseline: part(Field::Baseline(row), "baseline", &given.baseline)?,
        target: part(Field::Target(row), "target", &given.target)?,
        source: part(Field::MeasureSource(row), "source", &given.source)?,
        direction: given.direction,
        name: name.clone(),
    };
    match (given.direction, measure.bound().map(Direction::of)) {
        (Some(stated), Some(implied)) if stated != implied => {
            let message = format!("the target of `{name}`, {}, says that {implied}", measure.target);
            Err(Field::Direction(row).invalid(message, "change the target or the direction"))
        }
        _ if measure.direction().is_none() && measure.could_be_a_budget() => Err(Field::Direction(row).ask(
            format!("would `{name}` above {} be good or bad?", measure.target),
            "say whether higher or lower is better",
        )),
        _ => Ok(Measure { direction: measure.direction(), ..measure }),
    }
}

/// A kill criterion that is built from a measure and a threshold, so that a review can always test it.
fn criterion(measure: &Measure, threshold: &str, row: usize) -> Result<KillCriterion, Refusal> {
    let (field, threshold) = (Field::KillThreshold(row), threshold.trim());
    let value = field.read(measure.scaled(threshold).ok_or_else(|| measure.wrong_unit(threshold)))?;
    let Some(comparison) = measure.direction.map(Direction::falling_short) else {
        let message = format!("a threshold for `{}` needs to know which way is good", measure.name);
        return Err(Field::Direction(row).ask(message, "say whether higher or lower is better"));
    };
    let text = format!("{} {comparison} {threshold}", measure.name);
    if measure.goal().is_some_and(|(_, target)| comparison.holds(target, value)) {
        let message = format!("`{text}` would trip even if the target, {}, were met", measure.target);
        return Err(field.invalid(message, "give a threshold that is no better than the target"));
    }
    Ok(KillCriterion {
        text,
        from_advice: false,
        test: Some(Threshold { name: measure.name.clone(), comparison, value }),
    })
}

impl ContractForm {
    /// A contract as it would be typed again.
    pub fn of(contract: &Contract) -> Self {
        let mut criteria: Vec<&KillCriterion> = contract.kill_criteria.iter().collect();
        let mut measure = |measure: &Measure| {
            let Measure { name, baseline, target, source, .. } = measure.clone();
            let start = measure.direction().map(|direction| format!("{name} {} ", direction.falling_short()));
            let threshold = |each: &KillCriterion| {
                let text = each.text.strip_prefix(start.as_ref()?)?;
                each.test.as_ref().filter(|test| test.name == name).map(|_| text.to_owned())
            };
            let built = criteria.iter().position(|each| threshold(each).is_some());
            let kill_threshold = built.and_then(|at| threshold(criteria.remove(at)));
            MeasureForm { name, baseline, target, source, direction: measure.direction(), kill_threshold }
        };
        Self {
            baseline_date: contract.baseline_date.to_string(),
            review_date: contract.review_date.to_string(),
            next_decision: contract.next_decision.clone(),
            owner: contract.owner.clone(),
            measures: contract.measures.iter().map(&mut measure).collect(),
            kill_criteria: criteria.into_iter().map(|each| each.text.clone()).collect(),
            prefill: false,
            reason: None,
        }
    }

    /// The measure with this name, however it is capitalised or spaced.
    pub fn measure_named(&mut self, name: &str) -> Result<&mut MeasureForm, Error> {
        let names = self.measures.iter().map(|each| each.name.as_str()).collect::<Vec<_>>().join(", ");
        let found = self.measures.iter_mut().find(|each| typed::same_name(&each.name, name));
        found.ok_or_else(|| Error::new(format!("no measure is named `{name}`"), format!("the measures are: {names}")))
    }
}

/// Reads `NAME:BASELINE:TARGET:SOURCE`. The source may hold colons, as a link does.
impl std::str::FromStr for MeasureForm {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let [name, baseline, target, source] = text.splitn(4, ':').collect::<Vec<_>>()[..] else {
            let hint = "write it like \"weekly use:0%:60%:Usage dashboard\"";
            return Err(Error::new(format!("`{text}` is not NAME:BASELINE:TARGET:SOURCE"), hint));
        };
        let [name, baseline, target, source] = [name, baseline, target, source].map(String::from);
        Ok(Self { name, baseline, target, source, ..Self::default() })
    }
}
