use crate::cluster::{self, Places};
use crate::launch::{ModelArgs, experiment_progress, interruptible};
use crate::terminal::{self, fail, wrap};
use crate::views;
use kriterion_core::money::{count, number};
use kriterion_core::vocabulary::parse_word;
use kriterion_engine::driver::Budget;
use kriterion_engine::protocol::Recipe;
use kriterion_engine::store::Condition;
use kriterion_lab::experiment::{Experiment, PendingRuns, Plan, Runner, Summary};
use serde_json::json;
use std::path::PathBuf;

/// Make every run of a plan; repeat the command to resume
#[derive(clap::Args)]
pub struct Args {
    /// A plan file, such as plans/reference.toml
    plan: PathBuf,
    /// The experiment's name, which starts each run's id [default: the plan's]
    #[arg(long)]
    name: Option<String>,
    /// In place of the plan's, such as A,C
    #[arg(long, value_name = "LIST", value_delimiter = ',', value_parser = parse_word::<Condition>)]
    conditions: Option<Vec<Condition>>,
    /// In place of the plan's, such as 1,2
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    seeds: Option<Vec<u64>>,
    /// audit or guided [default: the plan's or the settings', or else guided for SmolLM2 and audit for any other model]
    #[arg(long, value_parser = parse_word::<Recipe>)]
    recipe: Option<Recipe>,
    /// In place of the seed of the plan's traps
    #[arg(long, value_name = "N")]
    trap_seed: Option<u64>,
    /// In place of the count of the plan's traps
    #[arg(long, value_name = "N")]
    trap_count: Option<usize>,
    /// In place of the count of the plan's pairs
    #[arg(long, value_name = "N")]
    pair_count: Option<usize>,
    /// Make only the runs of twin 1, or of twin 2, of each pair, and leave the rest for another command
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(1..=2), conflicts_with = "temporal")]
    twin: Option<u8>,
    /// The folder that holds the runs
    #[arg(long, value_name = "DIR", default_value = "runs")]
    runs_dir: PathBuf,
    /// An experiment resumes with or without this
    #[arg(long, hide = true)]
    resume: bool,
    /// Check the plan, estimate calls, tokens and cost, and write nothing
    #[arg(long)]
    dry_run: bool,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    places: Places,
    #[command(flatten)]
    models: ModelArgs,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let mut plan = args.plan()?;
    let models = args.models.settle(&mut plan)?;
    let experiment = Experiment::continuing(plan, &args.runs_dir)?;
    let (name, record) = (&experiment.design().name, experiment.record(&args.runs_dir)?);
    let mut remaining = PendingRuns::survey(&experiment, &args.runs_dir)?;
    if let Some(number) = args.twin {
        remaining = remaining.only_twin(number)?;
    }
    let (planned, pending) = (remaining.summary().planned, remaining.pending());
    terminal::note(format_args!(
        "Experiment {name} ({:.12}) on {}, under {}: {}, {pending} to do.",
        record.fingerprint,
        experiment.design().models.join(", "),
        experiment.edition().recipe(),
        count(planned as f64, "run"),
    ));
    if experiment.design().temperature == 0.0 && experiment.design().seeds.len() > 1 {
        terminal::warn("at temperature 0 the seeds are copies, so the criterion will not be evaluable");
    }
    if args.dry_run {
        let estimate = remaining.estimate(&models.prices)?;
        if args.json {
            return terminal::print_json(&json!({
                "name": name, "fingerprint": record.fingerprint, "planned": planned, "pending": pending,
                "recipe": experiment.edition().recipe(), "estimate": estimate,
            }));
        }
        terminal::show(&views::estimate(&estimate, &models.budget));
        return Ok(());
    }

    let summary = if args.places.temporal.is_some() {
        cluster::submit(&args.places, &experiment, &args.runs_dir, models.budget)?
    } else {
        // A process cannot see what another is spending, so one with a budget works alone.
        let shares = models.budget == Budget::default();
        let _registered =
            if shares { experiment.join(&args.runs_dir)? } else { experiment.register(&args.runs_dir)? };
        let (mut pool, cancel) = (models.pool(), interruptible());
        let mut runner = Runner { runs_dir: &args.runs_dir, pool: &mut pool, prices: &models.prices, cancel: &cancel };
        remaining.run(&mut runner, models.budget, &mut experiment_progress(planned))?
    };
    if args.json {
        let mut json = json!(summary);
        (json["name"], json["fingerprint"]) = (json!(name), json!(record.fingerprint));
        json["recipe"] = json!(experiment.edition().recipe());
        json["stopped"] = json!(summary.stopped.as_ref().map(|error| &error.message));
        terminal::print_json(&json)?;
    } else {
        terminal::print(describe(&summary));
        if summary.stopped.is_none() {
            terminal::print(format_args!("Next: kriterion compare {name} --runs-dir {}", args.runs_dir.display()));
        }
    }
    match (summary.stopped, summary.failed.len()) {
        (Some(error), _) => Err(fail(error, "nothing is lost: repeat the command to go on")),
        (None, 0) => Ok(()),
        (None, failed) => Err(fail(
            format!("{failed} of {planned} runs failed"),
            "repeat the command to retry those that met a fault; a run whose seats abstained stands as a result",
        )),
    }
}

impl Args {
    fn plan(&self) -> anyhow::Result<Plan> {
        let mut plan = Plan::read(&self.plan)?;
        plan.name = self.name.clone().unwrap_or(plan.name);
        plan.conditions = self.conditions.clone().unwrap_or(plan.conditions);
        plan.seeds = self.seeds.clone().unwrap_or(plan.seeds);
        plan.recipe = self.recipe.or(plan.recipe);
        if let Some(traps) = &mut plan.traps {
            traps.seed = self.trap_seed.unwrap_or(traps.seed);
            traps.count = self.trap_count.unwrap_or(traps.count);
        } else if self.trap_seed.is_some() || self.trap_count.is_some() {
            return Err(fail("the plan has no traps", "add `[traps]` to it, or drop --trap-seed and --trap-count"));
        }
        if let Some(count) = self.pair_count {
            let no_pairs = || fail("the plan has no pairs", "add `[pairs]` to it, or drop --pair-count");
            plan.pairs.as_mut().ok_or_else(no_pairs)?.count = count;
        }
        Ok(plan)
    }
}

fn describe(summary: &Summary) -> String {
    let Summary { planned, complete, failed, usage, .. } = summary;
    let mut lines = vec![format!(
        "{complete} of {planned} runs are complete and {} failed, after {}, {} tokens in and {} out.",
        failed.len(),
        count(usage.calls as f64, "call"),
        number(usage.input_tokens as f64),
        number(usage.output_tokens as f64),
    )];
    let failures = failed.iter().filter_map(|run| Some((&run.run_id, run.failure.as_ref()?)));
    lines.extend(failures.map(|(id, failure)| wrap(format_args!("{id}: {}", failure.message), "! ")));
    lines.join("\n")
}
