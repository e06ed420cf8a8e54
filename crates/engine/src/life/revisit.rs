//! What is new in a case since its last decisive recommendation.

use super::account::{funded_outside, sum};
use super::lineage::ancestors;
use super::{Account, RangeResult, log, runs_dir_of};
use crate::case_folder::{CaseFolder, changes_between};
use crate::store::{Run, RunFolder};
use crate::{Error, Result};
use jiff::Timestamp;
use kriterion_core::appraisal::mid_npv;
use kriterion_core::case::{Case, Economics, Evidence, Stage};
use kriterion_core::records::{AssumptionChange, Position, Since, distinct};
use serde_json::json;
use std::path::Path;

#[derive(Clone, Debug)]
pub struct Revisit {
    /// The whole current case, with its late evidence in the ledger and its funded stages marked.
    pub case: Case,
    pub parent_run: String,
    pub since: Since,
    /// False when nothing counts as new, and so no model should be called.
    pub is_new: bool,
    pub warnings: Vec<String>,
    /// When the run that `since` names began.
    compared_from: Timestamp,
}

impl Revisit {
    /// Says who changed each value, from the history in the case's folder.
    pub fn traced(mut self, folder: &CaseFolder) -> Self {
        if let Err(error) = folder.trace(&mut self.since.values, self.compared_from) {
            self.warnings.push(format!("who made the changes is not known: {}", Error::from(error).message));
        }
        self
    }
}

/// Compares a case with the run that it revisits. It calls no model and writes nothing.
pub fn revisit(parent: &RunFolder, runs_dir: &Path, current: &Case) -> Result<Revisit> {
    let run = Run::load(parent)?;
    log::require_complete(&run)?;
    if run.manifest.case_id != current.brief.id {
        let message = format!("{} is a run of `{}`, not of `{}`", parent.id(), run.manifest.case_id, current.brief.id);
        return Err(Error::new(message, "give the case that the run was made from, or use `kriterion run`"));
    }
    let account = Account::around(parent, &[&runs_dir_of(parent), runs_dir])?;
    if let Some(fault) = account.faults.first() {
        let message = format!("`{}` cannot be revisited while a record of it is damaged: {fault}", account.case_id);
        return Err(Error::new(message, "validate that run, and restore the file from a backup or version control"));
    }
    let mut warnings = [account.warnings.clone(), overridden(&run.case, current)].concat();
    let mut case = current.after_late_evidence();
    warnings.extend(mark_funding(&mut case, &account, &run));
    let mut baseline = run.clone();
    for folder in ancestors(parent, runs_dir) {
        log::require_complete(&baseline)?;
        // A run with no model put nothing off.
        if baseline.deliberation.recommendation.as_ref().is_none_or(|advice| advice.action.is_decisive()) {
            break;
        }
        baseline = Run::load(&folder)?;
    }
    let (mut standing, reviews) = (account.in_sentences(), account.reviews_in_sentences());
    for sentence in unheeded_actuals(&case, &account) {
        warnings.push(sentence.clone());
        standing.push(sentence);
    }
    // The parent may have put the question off, but it has seen its own case: to ask again would only reroll it.
    let (from_parent, is_new) = compare(&run, &case, &reviews);
    let (from_baseline, differs) = compare(&baseline, &case, &reviews);
    let since = Since { account: standing, reviews, ..if is_new && differs { from_baseline } else { from_parent } };
    let compared_from = if is_new && differs { baseline.manifest.started_at } else { run.manifest.started_at };
    Ok(Revisit { case, parent_run: parent.id(), since, is_new, warnings, compared_from })
}

/// Writes into the case what people have released, so that it is neither advised again nor counted as it was planned.
fn mark_funding(case: &mut Case, account: &Account, parent: &Run) -> Vec<String> {
    let (currency, mut warnings) = (case.currency().0.to_owned(), Vec::new());
    let releases = || account.history.releases.iter();
    if account.is_funded() {
        let outside: f64 = funded_outside(&account.history, parent, None).iter().map(|rung| rung.amount).sum();
        let recorded = sum(releases().filter(|release| release.decision.currency == currency));
        case.brief.ask.released = Some(recorded + outside);
    }
    let stages = case.economics.as_mut().map_or(&mut [][..], |economics| &mut economics.stages);
    for decision in releases().map(|release| &release.decision) {
        let Some(id) = &decision.stage else { continue };
        let Some(at) = stages.iter().position(|stage| stage.id == *id) else {
            warnings.push(format!("the stage `{id}` was funded in {}, but the case no longer has it", decision.run));
            continue;
        };
        let (before, [stage, ..]) = stages.split_at_mut(at) else { continue };
        stage.funded = true;
        if let Some(amount) = decision.amount.filter(|_| decision.currency == currency) {
            *stage.released.get_or_insert(0.0) += amount;
        }
        let is_on_the_way = |earlier: &Stage| {
            earlier.options.is_empty() || decision.option.as_ref().is_some_and(|id| earlier.options.contains(id))
        };
        for skipped in before.iter_mut().filter(|earlier| !earlier.funded && is_on_the_way(earlier)) {
            skipped.released = Some(0.0);
        }
    }
    warnings
}

/// Only a person changes a case, so its figures may still rest on a value that a review has since measured.
fn unheeded_actuals(case: &Case, account: &Account) -> Vec<String> {
    let actuals = account.history.actuals(|_| true).into_iter().map(|(_, result)| result);
    let is_unheeded = |result: &&RangeResult| {
        result.actual != result.assumed
            && case.assumption(&result.assumption).is_some_and(|each| each.value == result.assumed)
    };
    let (mut sentences, mut values) = (Vec::new(), Vec::new());
    for result in actuals.filter(is_unheeded) {
        let show = |value| case.currency().quantity(value, result.unit.as_deref());
        let (id, assumed, actual) = (&result.assumption, show(result.assumed), show(result.actual));
        sentences.push(format!("The case still assumes {assumed} for {id}, which a review measured at {actual}."));
        values.push((id.clone(), result.actual));
    }
    let measured = case.what_if(&values).ok().filter(|_| !values.is_empty());
    let option = account.history.releases.iter().rev().find_map(|release| release.decision.option.as_deref());
    let npv = measured.and_then(|case| mid_npv(&case, option).ok()?);
    sentences.extend(npv.map(|npv| format!("On what was measured, the NPV is {}.", case.currency().short(npv))));
    sentences
}

/// The changes, and whether any of them counts as new.
fn compare(run: &Run, after: &Case, reviews: &[String]) -> (Since, bool) {
    let before = run.case.after_late_evidence();
    let facts = |item: &Evidence| Evidence { optimistic_wording: None, ..item.clone() };
    let changed = |old: &&Evidence| after.item(&old.id).is_some_and(|new| facts(new) != facts(old));
    let mut ids: Vec<&String> = before.assumptions.iter().map(|each| &each.id).collect();
    ids.extend(after.assumptions.iter().map(|each| &each.id).filter(|id| before.assumption(id).is_none()));
    let assumptions = ids.into_iter().map(|id| AssumptionChange {
        id: id.clone(),
        before: before.assumption(id).cloned(),
        after: after.assumption(id).cloned(),
    });
    let since = Since {
        run: run.folder.id(),
        action_before: run.deliberation.recommendation.as_ref().map(|advice| advice.action),
        npv_before: run.latest_appraisal().map(|appraisal| appraisal.preferred.npv.mid),
        added: after.evidence.iter().map(|item| item.id.clone()).filter(|id| before.item(id).is_none()).collect(),
        changed: before.evidence.iter().filter(changed).cloned().collect(),
        withdrawn: before.evidence.iter().filter(|old| after.item(&old.id).is_none()).cloned().collect(),
        assumptions: assumptions.filter(|change| change.before != change.after).collect(),
        other: other_changes(&before, after).into_iter().chain(new_reviews(run, reviews)).collect(),
        values: changes_between(&before, after),
        ..Since::default()
    };
    let cited = cited(run);
    let unchanged =
        since.added.is_empty() && since.changed.is_empty() && since.assumptions.is_empty() && since.other.is_empty();
    // With no seats to cite some of it, all the evidence stood behind the paper.
    let mattered = |item: &Evidence| run.manifest.has_no_model() || cited.contains(&item.id);
    let is_new = !unchanged || since.withdrawn.iter().any(mattered);
    (since, is_new)
}

/// A review is news until the seats of a run have been told of it.
fn new_reviews(run: &Run, reviews: &[String]) -> Option<String> {
    let told = run.since.as_ref().map_or(&[][..], |since| &since.reviews);
    if told.iter().any(|review| !reviews.contains(review)) {
        Some("A review has been corrected or withdrawn.".into())
    } else {
        (reviews.len() > told.len()).then(|| "There is a new review of the funded work.".into())
    }
}

/// What the seats chose to cite. Code's own lists and demanded stances are no one's reasons.
fn cited(run: &Run) -> Vec<String> {
    let record = &run.deliberation;
    let positions = record.positions_initial.iter().chain(record.final_positions()).flat_map(Position::refs);
    let challenges = record.challenges.iter().flatten().filter(|challenge| challenge.author.is_some());
    let triggers = record.belief_updates.iter().flatten().flat_map(|update| update.trigger_refs.clone());
    positions.chain(challenges.flat_map(|challenge| challenge.refs.clone())).chain(triggers).collect()
}

fn other_changes(before: &Case, after: &Case) -> Vec<String> {
    let (old, new) = (&before.brief, &after.brief);
    let ask = |case: &Case| format!("{} over {}", case.currency().full(case.brief.ask.amount), case.brief.ask.duration);
    let mut changes = vec![
        (ask(before) != ask(after), format!("The ask was {} and is now {}.", ask(before), ask(after))),
        (old.decision_requested != new.decision_requested, format!("The question was: {}", old.decision_requested)),
        (old.alternatives != new.alternatives, "The alternatives have changed.".into()),
        (before.sponsor_words != after.sponsor_words, "The sponsor's words have changed.".into()),
        (before.risks != after.risks, "The sponsor's risk register has changed.".into()),
    ];
    match (&before.economics, &after.economics) {
        (Some(old), Some(new)) => changes.extend(economic_changes(old, new)),
        (old, new) => changes.push((
            old != new,
            format!("The case {} economics.", if new.is_some() { "now has" } else { "no longer has" }),
        )),
    }
    changes.into_iter().filter_map(|(changed, sentence)| changed.then_some(sentence)).collect()
}

fn economic_changes(old: &Economics, new: &Economics) -> Vec<(bool, String)> {
    let gate = new.as_of.as_ref().map_or("The case no longer stands at a gate.".into(), |date| {
        format!("The case now stands at a gate on {date}: what was spent by then is sunk.")
    });
    // To fund a stage is a decision, not news.
    let ladder = |all: &Economics| {
        all.stages.iter().map(|stage| Stage { funded: false, released: None, ..stage.clone() }).collect::<Vec<_>>()
    };
    let mut changes = vec![
        (old.as_of != new.as_of, gate),
        (old.actuals != new.actuals, "There are new actuals.".into()),
        (ladder(old) != ladder(new), "The funding ladder has changed.".into()),
    ];
    for id in distinct(old.lines.iter().chain(&new.lines).map(|line| line.id.clone())) {
        let [before, after] = [old, new].map(|all| all.lines.iter().find(|line| line.id == id));
        let what = if before.is_none() {
            "is new"
        } else if after.is_none() {
            "was removed"
        } else {
            "has changed"
        };
        changes.push((before != after, format!("The line {id} {what}.")));
    }
    let (old, new) = (json!(old), json!(new));
    let keys = [&old, &new].into_iter().flat_map(|all| all.as_object()).flat_map(|all| all.keys().cloned());
    for key in distinct(keys).iter().filter(|key| !["as_of", "actuals", "stages", "lines"].contains(&key.as_str())) {
        changes.push((old[key] != new[key], format!("In the economics, `{key}` has changed.")));
    }
    changes
}

/// An edit to an assumption is lost if the late evidence sets that assumption again.
fn overridden(before: &Case, current: &Case) -> Vec<String> {
    let figures = |case: &Case, id: &str| case.assumption(id).map(|assumption| (assumption.value, assumption.range));
    let updates = current.injection.updates.iter().filter(|update| before.injection.updates.contains(update));
    let lost = updates.map(|update| &update.assumption).filter(|id| figures(before, id) != figures(current, id));
    lost.map(|id| {
        format!(
            "{id} was edited in case.toml, but its update in injection.toml overrides that; edit or remove the update"
        )
    })
    .collect()
}
