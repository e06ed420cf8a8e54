//! A short examination: one trap of each family, put to the single agent, which is the cheapest whole protocol.

use crate::expectations::Family;
use crate::experiment::{Experiment, PendingRuns, Plan, PlannedTraps, Runner, Step};
use jiff::Timestamp;
use kriterion_engine::driver::Budget;
use kriterion_engine::protocol::Recipe;
use kriterion_engine::qualification::Qualification;
use kriterion_engine::store::{Condition, Failure};
use kriterion_engine::{Error, Result};
use strum::VariantArray;

pub const TRAPS: usize = Family::VARIANTS.len();
/// One more than a rule gets from the NPV and its range alone.
pub const PASS_MARK: usize = 7;
pub const TRAP_SEED: u64 = 9009;

/// A fault is an error, and never a failure to qualify. The runs' folder must be empty.
pub fn qualify(
    spec: &str,
    temperature: Option<f64>,
    runner: &mut Runner<'_, '_>,
    budget: Budget,
    on: &mut dyn FnMut(Step<'_>),
) -> Result<Qualification> {
    let experiment = Experiment::new(Plan {
        name: "qualify".into(),
        conditions: vec![Condition::A],
        seeds: vec![1],
        models: vec![spec.into()],
        temperature,
        recipe: Some(Recipe::Guided),
        traps: Some(PlannedTraps { seed: TRAP_SEED, count: TRAPS, perturbations: Vec::new() }),
        ..Plan::default()
    })?;
    let mut right = 0;
    let summary = PendingRuns::survey(&experiment, runner.runs_dir)?.run(runner, budget, &mut |step| {
        if let Step::Ended { job, ended, .. } = &step
            && let Some((expected, action)) = job.expected.as_ref().zip(ended.action)
        {
            right += usize::from(expected.acceptable_actions.contains(&action));
        }
        on(step);
    })?;
    for ended in summary.failed {
        if let Some(fault) = ended.failure.filter(|failure| failure.kind != Failure::NO_QUORUM) {
            return Err(Error { message: format!("{spec} could not be scored: {}", fault.message), hint: ended.hint });
        }
    }
    Ok(Qualification { qualified: right >= PASS_MARK, right, of: TRAPS, needed: PASS_MARK, at: Timestamp::now() })
}
