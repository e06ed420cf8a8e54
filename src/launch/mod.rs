//! Starts a run from the command line, and sees it to its report.

mod experiment;
mod models;
mod progress;

pub use experiment::experiment_progress;
pub use kriterion_service::models::register;
pub use models::ModelArgs;

use crate::terminal::{self, fail};
use crate::views;
use kriterion_core::vocabulary::parse_word;
use kriterion_engine::life::{Account, Life};
use kriterion_engine::protocol::Recipe;
use kriterion_engine::store::Condition;
use kriterion_models::Cancel;
use kriterion_service::launch::{Finished, RunRequest, prepare};
use progress::Progress;
use std::path::PathBuf;

/// The flags that mean nothing when no model is asked.
const ONLY_WITH_A_MODEL: [&str; 18] = [
    "condition",
    "seed",
    "recipe",
    "replay",
    "sealed",
    "dry_run",
    "model",
    "seat_model",
    "base_url",
    "temperature",
    "concurrency",
    "timeout",
    "retries",
    "window",
    "thinking_tokens",
    "threads",
    "budget",
    "token_budget",
];

/// The flags of any command that makes a run.
#[derive(clap::Args)]
pub struct RunArgs {
    /// The run's name [default: the case, the condition and the time]
    #[arg(long, value_name = "ID")]
    pub run_id: Option<String>,
    /// The folder that holds the runs
    #[arg(long, value_name = "DIR", default_value = "runs")]
    pub runs_dir: PathBuf,
    /// audit: seats correct the case; guided: for very small models [default: guided for SmolLM2, otherwise audit]
    #[arg(long, value_parser = parse_word::<Recipe>)]
    pub recipe: Option<Recipe>,
    /// Go on with an unfinished run: the one named, or else this case's latest
    #[arg(long)]
    pub resume: bool,
    /// Take every reply from a tape, and call no model
    #[arg(long, value_name = "TAPE")]
    pub replay: Option<PathBuf>,
    /// Keep the advice out of every view until `decide --first-view` has recorded a view of your own
    #[arg(long)]
    pub sealed: bool,
    /// Ask no model: freeze the case and its appraisal, ready to be tabled, decided and reviewed
    #[arg(long, conflicts_with_all = ONLY_WITH_A_MODEL)]
    pub no_model: bool,
    /// Estimate calls, tokens and cost, and write nothing
    #[arg(long)]
    pub dry_run: bool,
    /// Print the result as JSON
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    pub models: ModelArgs,
}

impl RunArgs {
    /// Lays these flags over the request, and sees the run to its report.
    pub fn launch(&self, request: RunRequest) -> anyhow::Result<()> {
        let request = RunRequest {
            run_id: self.run_id.clone(),
            condition: if self.no_model { Some(Condition::NoModel) } else { request.condition },
            recipe: self.recipe,
            resume: self.resume,
            sealed: self.sealed,
            replay: self.replay.clone(),
            ..request
        };
        let prepared = prepare(request, self.models.choice())?;
        prepared.warnings.iter().for_each(terminal::warn);
        if !self.json {
            // With no seats to hold it back from, the late evidence counts from the start.
            let protocol = &prepared.protocol;
            let shown = protocol.revised().filter(|_| protocol.setup().has_no_model()).unwrap_or(protocol.first());
            terminal::show(&views::summary(&shown.case, shown.appraisal.as_ref()));
            terminal::print("");
        }
        if self.dry_run {
            if self.json {
                return terminal::print_json(&prepared.estimate());
            }
            terminal::show(&views::estimate(&prepared.estimate(), &prepared.models.budget));
            return Ok(());
        }

        let started = prepared.start()?;
        let folder = started.folder().clone();
        terminal::note(format_args!("The case and its appraisal are frozen in {}", folder.path().display()));
        let mut progress = Progress::new(folder.manifest()?.sealed);
        let result = started.finish(progress::notices(), &interruptible(), &mut |event| progress.show(event));
        drop(progress);
        let Finished { run, report, .. } = result.map_err(|error| {
            let manifest = folder.manifest().ok();
            if manifest.as_ref().is_some_and(|manifest| !manifest.can_resume()) {
                return error.into();
            }
            // Most faults would only come again, unless something is changed first.
            let when = match manifest.as_ref().and_then(|manifest| Some(manifest.failure.as_ref()?.kind.as_str())) {
                None | Some("cancelled" | "transport" | "rate_limit") => "",
                Some("overflow") => "once the server takes a call of that size, ",
                Some(_) => "once that is put right, ",
            };
            fail(error, format!("nothing is lost: {when}repeat the command with `--run-id {} --resume`", folder.id()))
        })?;
        let life = Life::load(&folder)?;
        if self.json {
            return terminal::print_json(&views::outcome_json(&run, &life, &report));
        }
        terminal::show(&views::outcome(&run, &life, &Account::of_run(&folder)?, &report));
        Ok(())
    }
}

/// The first Ctrl-C keeps the replies under way, which are already paid for. The second stops at once.
pub fn interruptible() -> Cancel {
    let cancel = Cancel::default();
    let flag = cancel.clone();
    let handler = ctrlc::set_handler(move || {
        if flag.is_set() {
            std::process::exit(130);
        }
        flag.set();
        terminal::note("\nStopping once the calls under way are safe. Press Ctrl-C again to stop now.");
    });
    // Without a handler Ctrl-C kills the process, and a killed run resumes too.
    drop(handler);
    cancel
}
