//! Who may decide on a case: no one on their own case, and no one alone beyond their limit.

use super::{Account, Act, Awaiting, Course, Decision, Field, Funding, History, Referral, Refusal};
use crate::store::Run;
use crate::workspace::{Actor, People, Person, Role};
use kriterion_core::money::Currency;

impl Account {
    /// True when the person wrote or sponsors the case, as any of its runs froze it.
    pub fn is_own_case(&self, person: &Person) -> bool {
        self.tie_to(person).is_some()
    }

    /// Refuses someone who is no approver, or whose own case this is.
    pub fn may_decide(&self, actor: &Actor) -> Result<(), Refusal> {
        actor.require_role(&[Role::Approver], "decide")?;
        match actor.person().and_then(|person| Some((person, self.tie_to(person)?))) {
            None => Ok(()),
            Some((person, tie)) => Err(Refusal::forbidden(
                format!("`{}` {tie} `{}`, and no one may approve their own case", person.id, self.case_id),
                "ask another approver",
            )),
        }
    }

    /// Refuses anyone but another approver, whose own limit covers the total and whose own case this is not.
    pub fn may_countersign(&self, awaiting: &Awaiting, actor: &Actor) -> Result<(), Refusal> {
        let Some((person, people)) = actor.person().zip(actor.people()) else {
            return Err(Refusal::forbidden("only a listed person may countersign", "say who you are"));
        };
        actor.require_role(&[Role::Approver], "countersign")?;
        self.may_decide(actor)?;
        let message = if person.id == awaiting.person {
            format!("`{}` made this decision, so they cannot also countersign it", person.id)
        } else if !people.covers(person, awaiting.total, &awaiting.decision.currency) {
            let currency = &awaiting.decision.currency;
            let limit = Currency(people.currency.as_ref().unwrap_or(currency)).full(person.limit.unwrap_or(0.0));
            format!("`{}` has a limit of {limit}, and this decision {}", person.id, awaiting.effect())
        } else {
            return Ok(());
        };
        Err(Refusal::forbidden(message, self.who_can_countersign(awaiting, people)))
    }

    /// Everyone on the list who could countersign it.
    pub fn countersigners<'a>(&self, awaiting: &Awaiting, people: &'a People) -> Vec<&'a Person> {
        let covers = |person: &&Person| people.covers(person, awaiting.total, &awaiting.decision.currency);
        let others = people.with_role(Role::Approver).filter(|person| person.id != awaiting.person);
        others.filter(covers).filter(|person| !self.is_own_case(person)).collect()
    }

    pub fn who_can_countersign(&self, awaiting: &Awaiting, people: &People) -> String {
        let ids: Vec<String> = self.countersigners(awaiting, people).iter().map(|it| format!("`{}`", it.id)).collect();
        match ids.is_empty() {
            true => "no one on the list can countersign it; decide on less, or ask an admin to list someone".into(),
            false => format!("it can be countersigned by {}", ids.join(" or ")),
        }
    }

    /// A sponsor who was renamed for a later run is still known from an earlier one.
    fn tie_to(&self, person: &Person) -> Option<&'static str> {
        self.runs.iter().rev().find_map(|folder| tie(&Run::load(folder).ok()?, person))
    }
}

impl Act {
    /// Any one of these may do it.
    pub fn roles(&self) -> &'static [Role] {
        match self {
            Self::FirstView(_) => &[Role::Member, Role::Approver],
            Self::Contract(contract) if contract.reason.is_some() => &[Role::Approver],
            Self::Contract(_) | Self::Review(_) | Self::ReviewCorrection(_) => &[Role::Author, Role::Approver],
            Self::Decision(_)
            | Self::Correction(_)
            | Self::CourseChange(_)
            | Self::Referral(_)
            | Self::Countersignature(_)
            | Self::Refused(_) => &[Role::Approver],
            Self::Panel(act) => act.roles(),
        }
    }

    /// False for what an approver may do on their own case too, such as to stop it.
    pub(super) fn approves(&self) -> bool {
        match self {
            Self::Decision(_) | Self::Correction(_) | Self::Referral(_) | Self::Countersignature(_) => true,
            Self::Panel(super::panel::PanelAct::Lifting(_)) => true,
            Self::CourseChange(change) => change.course == Course::Continue,
            _ => false,
        }
    }
}

/// How a run's case is the person's own, as a verb.
pub(super) fn tie(run: &Run, person: &Person) -> Option<&'static str> {
    let sponsors = run.case.brief.sponsor.as_ref().is_some_and(|sponsor| person.is_named(sponsor));
    let wrote = run.manifest.authors.iter().any(|id| id.eq_ignore_ascii_case(&person.id));
    sponsors.then_some("sponsors").or(wrote.then_some("wrote"))
}

/// A warning, if the case names a sponsor who cannot be told from its approvers.
pub(super) fn unknown_sponsor(run: &Run, actor: &Actor) -> Option<String> {
    let sponsor = run.case.brief.sponsor.as_ref()?;
    let is_listed = actor.people()?.people.iter().any(|person| person.is_named(sponsor));
    (!is_listed).then(|| format!("the sponsor, `{sponsor}`, is no one on the list, so no one is barred as its sponsor"))
}

/// A decision or a correction as it can be recorded by this person: itself, or else its referral for countersignature.
pub(super) fn within_limit(act: Act, run: &Run, history: &History, actor: &Actor) -> Result<Act, Refusal> {
    let decision = act.decision().filter(|decision| decision.releases_money());
    let (Some(decision), Some((person, people))) = (decision, actor.person().zip(actor.people())) else {
        return Ok(act);
    };
    let total = total_after(decision, run, history);
    if people.covers(person, total, &decision.currency) {
        return Ok(act);
    }
    if decision.amount.is_none() {
        let message = format!("`{}` has a limit, and no stage says what {} costs", person.id, decision.action);
        return Err(Field::Amount.ask(message, "give the amount"));
    }
    Ok(Act::Referral(Referral { total, act: Box::new(act) }))
}

/// All that is released for the case once the decision stands. `None` when an amount is not set, or when some of it is
/// in another currency.
pub(super) fn total_after(decision: &Decision, run: &Run, history: &History) -> Option<f64> {
    let mut others =
        history.releases.iter().map(|release| &release.decision).filter(|other| other.run != run.folder.id());
    let adds_up = others.all(|other| other.amount.is_some() && other.currency == decision.currency);
    let before = Funding::before(run, history, decision.option.as_deref()).released;
    decision.amount.filter(|_| adds_up).map(|amount| before + amount)
}
