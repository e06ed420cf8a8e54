//! What `experiment` and `doctor --qualify` share: flags laid over a plan, and progress over many runs.

use super::ModelArgs;
use super::models::{Models, spec};
use super::progress::bar;
use crate::terminal::{self, one_line};
use indicatif::{HumanDuration, ProgressBar};
use kriterion_core::money::count;
use kriterion_engine::driver::Event;
use kriterion_engine::store::Condition;
use kriterion_lab::experiment::{Plan, Step};
use std::collections::BTreeSet;
use std::time::Instant;

impl ModelArgs {
    /// Puts the models and the temperature into the plan. A flag beats the plan, which beats the environment.
    pub fn settle(&self, plan: &mut Plan) -> anyhow::Result<Models> {
        let listed = plan.models.iter().map(|text| spec(text).map_err(anyhow::Error::msg));
        let listed = listed.collect::<anyhow::Result<Vec<_>>>()?;
        let models = Self {
            model: self.model.clone().or(listed.first().cloned()),
            seat_model: plan.seat_models.clone().into_iter().chain(self.seat_model.clone()).collect(),
            // The plan's server goes with the plan's models, so that no other provider's key is sent to it.
            base_url: self.base_url.clone().or(plan.base_url.clone().filter(|_| self.is_like(listed.first()))),
            ..self.clone()
        };
        let wants_seats = plan.conditions.contains(&Condition::D) || !models.seat_model.is_empty();
        let models = models.resolve()?;
        plan.models = if self.model.is_some() || listed.is_empty() { vec![models.model.clone()] } else { listed };
        plan.temperature = self.temperature.or(plan.temperature);
        plan.recipe = plan.recipe.or(models.recipe);
        if wants_seats {
            plan.seat_models = models.seat_models.clone();
        }
        Ok(models)
    }

    fn is_like(&self, planned: Option<&String>) -> bool {
        self.model.as_ref().zip(planned).is_none_or(|(flag, plan)| flag.split(':').next() == plan.split(':').next())
    }
}

/// A line for each finished run, with the time left, and a bar for the runs under way where there is a terminal.
pub fn experiment_progress(planned: usize) -> impl FnMut(Step<'_>) {
    let (started, mut calls, mut open) = (Instant::now(), ProgressBar::hidden(), BTreeSet::new());
    move |step| match step {
        Step::Starting(job) => {
            if open.is_empty() {
                calls = bar(0, "{spinner} {pos}/{len} calls  {wide_msg}");
            }
            open.insert(job.run_id.clone());
            calls.set_message(under_way(&open));
        }
        Step::Call(Event::Started { done, expected }) => {
            calls.inc_length(expected as u64);
            calls.inc(done as u64);
        }
        Step::Call(Event::Answered(entry)) => calls.inc(u64::from(entry.call.attempt == 1)),
        Step::Call(Event::Asking(_)) => {}
        Step::Waiting(runs) => {
            terminal::note(format_args!("Waiting for {} that another process is making.", count(runs as f64, "run")));
        }
        Step::Ended { job, ended, number, left } => {
            open.remove(&job.run_id);
            calls.set_message(under_way(&open));
            if open.is_empty() {
                calls.finish_and_clear();
            }
            let mut result = match (&ended.failure, ended.action) {
                (None, Some(action)) => action.to_string(),
                (failure, _) => format!("failed ({})", failure.as_ref().map_or("", |failure| &failure.kind)),
            };
            if let Some((expected, action)) = job.expected.as_ref().zip(ended.action)
                && let Some(family) = expected.family
            {
                let verdict = if expected.acceptable_actions.contains(&action) { "right" } else { "wrong" };
                result += &format!(", {verdict} for {family}");
            }
            if left > 0.0 {
                result += &format!("; about {} left", HumanDuration(started.elapsed().mul_f64(left)));
            }
            calls.suspend(|| terminal::note(format_args!("[{number}/{planned}] {}: {result}", job.run_id)));
        }
    }
}

fn under_way(runs: &BTreeSet<String>) -> String {
    let others = if runs.len() > 1 { format!(" and {} more", runs.len() - 1) } else { String::new() };
    one_line(format_args!("{}{others}", runs.first().map_or("", String::as_str)))
}
