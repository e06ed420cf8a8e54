//! What `experiment` and `doctor --qualify` share: flags laid over a plan, and progress over many runs.

use super::ModelArgs;
use super::models::{Models, spec};
use crate::terminal::{self, Busy};
use indicatif::HumanDuration;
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

/// A line for each finished run, with the time left, and a status line for the runs under way.
pub fn experiment_progress(planned: usize) -> impl FnMut(Step<'_>) {
    let (started, mut open) = (Instant::now(), OpenRuns::default());
    move |step| match step {
        Step::Starting(job) => {
            open.ids.insert(job.run_id.clone());
            open.count(0, 0);
        }
        Step::Call(Event::Started { done, expected }) => open.count(done, expected),
        Step::Call(Event::Answered(entry)) => open.count(usize::from(entry.call.attempt == 1), 0),
        Step::Call(Event::Asking(_)) => {}
        Step::Waiting(runs) => {
            terminal::note(format_args!("Waiting for {} that another process is making.", count(runs as f64, "run")));
        }
        Step::Ended { job, ended, number, left } => {
            open.ids.remove(&job.run_id);
            open.count(0, 0);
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
            terminal::note(format_args!("[{number}/{planned}] {}: {result}", job.run_id));
        }
    }
}

/// The runs under way, and the calls made since there last were none.
#[derive(Default)]
struct OpenRuns {
    ids: BTreeSet<String>,
    done: usize,
    expected: usize,
    busy: Option<Busy>,
}

impl OpenRuns {
    /// Adds to the counts, and brings the status line up to date.
    fn count(&mut self, done: usize, expected: usize) {
        let Some(first) = self.ids.first() else {
            *self = Self::default();
            return;
        };
        (self.done, self.expected) = (self.done + done, self.expected + expected);
        let others = if self.ids.len() > 1 { format!(" and {} more", self.ids.len() - 1) } else { String::new() };
        let task = format!("{}/{} calls of {first}{others}", self.done, self.expected);
        self.busy.get_or_insert_with(|| Busy::with(&task)).set(&task);
    }
}
