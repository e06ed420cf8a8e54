//! A short examination of one model, put to the single agent, which is the cheapest whole protocol. Under `guided` it
//! is one trap of each family. Under `audit` it is both twins of some minimal pairs, where the right action is not
//! enough: the flaw must be upheld and priced, and the clean twin left alone.

use crate::compare::TwinResult;
use crate::expectations::Family;
use crate::experiment::{Ended, Experiment, Job, PendingRuns, Plan, PlannedPairs, PlannedTraps, Runner, Step};
use jiff::Timestamp;
use kriterion_engine::driver::Budget;
use kriterion_engine::protocol::Recipe;
use kriterion_engine::qualification::Qualification;
use kriterion_engine::store::{Condition, Failure, Run, RunFolder};
use kriterion_engine::{Error, Result};
use std::path::Path;
use strum::VariantArray;

pub const TRAPS: usize = Family::VARIANTS.len();
/// One more than a rule gets from the NPV and its range alone.
pub const PASS_MARK: usize = 7;
pub const TRAP_SEED: u64 = 9009;
const PAIRS: usize = 6;
/// Of twelve twins. A model that never corrects anything gets six at most.
const AUDIT_PASS_MARK: usize = 10;

/// How many cases the examination has.
pub fn cases(recipe: Recipe) -> usize {
    if recipe == Recipe::Audit { 2 * PAIRS } else { TRAPS }
}

/// A fault is an error, and never a failure to qualify. The runs' folder must be empty.
pub fn qualify(
    spec: &str,
    recipe: Recipe,
    temperature: Option<f64>,
    runner: &mut Runner<'_, '_>,
    budget: Budget,
    on: &mut dyn FnMut(Step<'_>),
) -> Result<Qualification> {
    let audits = recipe == Recipe::Audit;
    let experiment = Experiment::new(Plan {
        name: "qualify".into(),
        conditions: vec![Condition::A],
        seeds: vec![1],
        models: vec![spec.into()],
        temperature,
        recipe: Some(recipe),
        traps: (!audits).then(|| PlannedTraps { seed: TRAP_SEED, count: TRAPS, perturbations: Vec::new() }),
        pairs: audits.then_some(PlannedPairs { count: PAIRS, skip: 0 }),
        ..Plan::default()
    })?;
    let (mut marks, runs_dir) = (Vec::new(), runner.runs_dir);
    let summary = PendingRuns::survey(&experiment, runs_dir)?.run(runner, budget, &mut |step| {
        if let Step::Ended { job, ended, .. } = &step {
            marks.push(is_right(job, ended, runs_dir));
        }
        on(step);
    })?;
    for ended in summary.failed {
        if let Some(fault) = ended.failure.filter(|failure| failure.kind != Failure::NO_QUORUM) {
            return Err(Error { message: format!("{spec} could not be scored: {}", fault.message), hint: ended.hint });
        }
    }
    let right = marks.into_iter().map(|mark| mark.map(usize::from)).sum::<Result<usize>>()?;
    let needed = if audits { AUDIT_PASS_MARK } else { PASS_MARK };
    Ok(Qualification { qualified: right >= needed, audits, right, of: cases(recipe), needed, at: Timestamp::now() })
}

fn is_right(job: &Job, ended: &Ended, runs_dir: &Path) -> Result<bool> {
    let Some((expected, action)) = job.expected.as_ref().zip(ended.action) else { return Ok(false) };
    let twin = TwinResult::of(&Run::load(&RunFolder::named(runs_dir, &job.run_id)?)?, expected);
    Ok(expected.acceptable_actions.contains(&action) && twin.is_none_or(|twin| twin.is_right()))
}
