//! Adopting a round, and reading the rounds that were adopted.

use super::{Question, Scope, draw_up, gather};
use crate::edit::Refusal;
use crate::{AtField, Error, Result};
use jiff::ZonedDateTime;
use jiff::civil::Date;
use kriterion_engine::life::rounds::{AdoptedRound, Adoption};
use kriterion_engine::life::{self, Portfolio, RefusalKind, typed};
use kriterion_engine::workspace::{Actor, Workspace, WorkspaceAct};

#[derive(Clone, Debug)]
pub struct AdoptionForm {
    /// The fingerprint of the round that the person looked at.
    pub seen: String,
    /// Left empty for a listed person.
    pub owner: String,
    pub rationale: String,
}

pub struct Adopted {
    pub round: AdoptedRound,
    /// True when the same request was already on record, so that nothing was added.
    pub repeated: bool,
}

/// Records that a person adopts the round that they saw. It releases no money, and supersedes any earlier round.
pub fn adopt(
    scope: &Scope,
    question: &Question,
    form: &AdoptionForm,
    actor: &Actor,
    now: &ZonedDateTime,
) -> Result<Adopted, Refusal> {
    let (workspace, today, seen) = (scope.workspace()?, now.date(), form.seen.trim());
    for path in [&scope.dir, workspace.root()] {
        actor.require(path, Adoption::ROLES, Adoption::DOING).map_err(Error::from)?;
    }
    let owner = typed::text("owner", actor.name_or(&form.owner)).at_field("owner")?;
    let rationale = typed::text("rationale", &form.rationale).at_field("rationale")?;
    let earlier = adoptions(scope)?;
    let is_this =
        |last: &&Adoption| (&*last.round.fingerprint, &last.owner, &last.rationale) == (seen, &owner, &rationale);
    if let Some(last) = earlier.last().filter(is_this) {
        return Ok(Adopted { round: adopted(scope, Some(last.number), today)?, repeated: true });
    }
    let round = draw_up(scope, question, today)?;
    let runs = Workspace::at(&scope.runs_dir);
    let runs_dir = runs.root().strip_prefix(workspace.root()).unwrap_or(runs.root()).display().to_string();
    let adoption = Adoption { number: earlier.len() + 1, owner, rationale, runs_dir, round };
    fs_err::create_dir_all(workspace.root()).map_err(Error::from)?;
    // The search is too long to hold every decision up for, so only its inputs are read again under the lock.
    let recorded = workspace.record_with(actor, now.timestamp(), || {
        let is_as_seen = |now: super::Gathered| now.fingerprint == seen && adoption.round.fingerprint == seen;
        if gather(scope, question, today).is_ok_and(is_as_seen) { Ok(adoption) } else { Err(changed()) }
    });
    let number = recorded.map_err(Error::from)?.record.number;
    Ok(Adopted { round: adopted(scope, Some(number), today)?, repeated: false })
}

/// One adopted round, by its number. `None` is the one in force.
pub fn adopted(scope: &Scope, number: Option<usize>, today: Date) -> Result<AdoptedRound> {
    let mut all = all_adopted(scope, today)?.into_iter();
    let (count, found) = (all.len(), all.rfind(|round| number.is_none_or(|number| number == round.adoption.number)));
    found.ok_or_else(|| match count {
        0 => Error::not_found("no round has been adopted here", "draw one up with a budget, and then adopt it"),
        _ => Error::not_found("there is no round with that number", format!("the latest is round {count}")),
    })
}

/// Oldest first.
pub fn all_adopted(scope: &Scope, today: Date) -> Result<Vec<AdoptedRound>> {
    Ok(AdoptedRound::all(&scope.workspace()?, &Portfolio::load(&scope.runs_dir, today)?)?)
}

pub(super) fn adoptions(scope: &Scope) -> Result<Vec<Adoption>> {
    Ok(scope.workspace()?.acts::<Adoption>()?.into_iter().map(|event| event.record).collect())
}

fn changed() -> life::Refusal {
    let error = kriterion_engine::Error::new(
        "this is not the round that you looked at: a case, a decision, the terms or the round in force has changed",
        "look at the round again, and adopt it if you still mean to",
    );
    life::Refusal { kind: RefusalKind::Conflict, field: None, error }
}
