//! Starts a run from the command line, and sees it to its report.

mod config;
mod experiment;
mod models;
mod progress;

pub use experiment::sitting_progress;
pub use models::ModelArgs;
pub use models::register;

use crate::terminal::{self, fail};
use crate::views;
use jiff::Timestamp;
use kriterion_core::case::Case;
use kriterion_core::vocabulary::Perturbation;
use kriterion_engine::driver::{Driver, Source, estimate};
use kriterion_engine::protocol::{CHAIR, Edition, Protocol, Setup};
use kriterion_engine::store::{Condition, Recording, RunFolder};
use kriterion_lab::evals;
use kriterion_lab::expectations::Expectations;
use kriterion_models::Cancel;
use progress::Progress;
use std::path::PathBuf;

/// The flags of any command that makes a run.
#[derive(clap::Args)]
pub struct RunArgs {
    /// The run's name [default: the case, the condition and the time]
    #[arg(long, value_name = "ID")]
    pub run_id: Option<String>,
    /// The folder that holds the runs
    #[arg(long, value_name = "DIR", default_value = "runs")]
    pub runs_dir: PathBuf,
    /// Go on with an unfinished run: the one named, or else this case's latest
    #[arg(long)]
    pub resume: bool,
    /// Take every reply from a tape, and call no model
    #[arg(long, value_name = "TAPE")]
    pub replay: Option<PathBuf>,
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
    /// What no flag gives comes from the run that is resumed, or else is the default.
    pub fn setup(
        &self,
        case: Case,
        condition: Option<Condition>,
        seed: Option<u64>,
        perturbation: Option<Perturbation>,
    ) -> anyhow::Result<Setup> {
        let stored = self.resumed(&case.brief.id)?.map(|run| run.manifest()).transpose()?;
        let usual = if self.models.seat_model.is_empty() { Condition::C } else { Condition::D };
        Ok(Setup {
            condition: condition.or(stored.as_ref().map(|run| run.condition)).unwrap_or(usual),
            seed: seed.or(stored.as_ref().map(|run| run.seed)).unwrap_or_default(),
            perturbation: perturbation.or(stored.and_then(|run| run.perturbation)),
            ..Setup::new(case, "")
        })
    }

    /// The unfinished run that `--resume` means.
    pub fn resumed(&self, case_id: &str) -> anyhow::Result<Option<RunFolder>> {
        if !self.resume {
            return Ok(None);
        }
        if let Some(id) = &self.run_id {
            // A run killed before it wrote its manifest has nothing to resume, and simply starts.
            return Ok(Some(RunFolder::named(&self.runs_dir, id)?).filter(RunFolder::exists));
        }
        let runs = RunFolder::list(&self.runs_dir)?.into_iter().filter_map(|run| Some((run.manifest().ok()?, run)));
        let unfinished = runs.filter(|(manifest, _)| manifest.case_id == case_id && !manifest.is_final());
        let latest = unfinished.max_by_key(|(manifest, _)| manifest.started_at).map(|(_, run)| run);
        let message = format!("{} has no unfinished run of {case_id}", self.runs_dir.display());
        latest.map(Some).ok_or_else(|| fail(message, "drop --resume to start one"))
    }

    /// Sets the setup's models and temperature from the flags, and runs it. A resumed run keeps those that no flag
    /// names, and a replay takes the tape's.
    pub fn launch(&self, mut setup: Setup, expected: Option<Expectations>) -> anyhow::Result<()> {
        let resumed = self.resumed(&setup.case.brief.id)?;
        let recording = self.replay.as_deref().map(Recording::open).transpose()?;
        recording.iter().filter_map(|recording| recording.warning(Timestamp::now())).for_each(terminal::warn);
        let mut flags = self.models.clone();
        if let Some(stored) = resumed.as_ref().map(Setup::of_run).transpose()? {
            setup.edition = stored.edition;
            flags.inherit(
                stored.seat_models.into_iter().chain([(CHAIR.into(), stored.model)]),
                stored.temperature,
                &setup,
            );
        } else if let Some(entries @ [first, ..]) = recording.as_ref().map(|recording| &recording.entries[..]) {
            setup.edition = Edition::of_tape(entries);
            let entries = entries.iter();
            flags.inherit(
                entries.map(|entry| (entry.call.seat.clone(), entry.model.clone())),
                first.request.temperature,
                &setup,
            );
        }
        let models = flags.resolve()?;
        (setup.model, setup.temperature) = (models.model.clone(), models.temperature);
        if setup.condition == Condition::D || !flags.seat_model.is_empty() {
            setup.seat_models = models.seat_models.clone();
        }
        let folder = resumed.map_or_else(|| self.new_folder(&setup), Ok)?;
        let protocol = Protocol::new(setup)?;
        if !self.json {
            terminal::print(views::summary(&protocol.first().case, protocol.first().appraisal.as_ref()) + "\n");
        }
        if self.dry_run {
            let estimate = estimate(&protocol, &models.prices);
            if self.json {
                return terminal::print_json(&estimate);
            }
            terminal::print(views::estimate(&estimate, &models.budget));
            return Ok(());
        }

        let driver = Driver::start(protocol, folder.clone(), self.resume, &kriterion_web::templates())?;
        terminal::note(format_args!("The case and its appraisal are frozen in {}", folder.path().display()));
        expected.iter().try_for_each(|expected| expected.store(&folder))?;
        kriterion_web::write_report(&folder)?;
        let mut pool = models.pool();
        let source = match &recording {
            Some(recording) => Source::Replay(&recording.entries),
            None => Source::Live { pool: &mut pool, prices: &models.prices, budget: models.budget },
        };
        let mut progress = Progress::default();
        let result = driver.finish(source, &interruptible(), &mut |event| progress.show(event));
        drop(progress);
        let report = kriterion_web::write_report(&folder);
        if let Err(error) = evals::export(&folder) {
            terminal::warn(format_args!("the run was not scored: {}", error.message));
        }
        let run = result.map_err(|error| match folder.manifest().is_ok_and(|manifest| manifest.is_final()) {
            true => error.into(),
            false => {
                fail(error, format!("nothing is lost: repeat the command with `--run-id {} --resume`", folder.id()))
            }
        })?;
        let report = report?;
        if self.json {
            return terminal::print_json(&views::outcome_json(&run, &report));
        }
        terminal::print(views::outcome(&run, &report));
        Ok(())
    }

    fn new_folder(&self, setup: &Setup) -> anyhow::Result<RunFolder> {
        if let Some(id) = &self.run_id {
            return Ok(RunFolder::named(&self.runs_dir, id)?);
        }
        let case: String =
            setup.case.brief.id.chars().take(100).map(|c| if c.is_alphanumeric() { c } else { '-' }).collect();
        let stem =
            format!("{}-{}-{}", case.trim_matches('-'), setup.condition, Timestamp::now().strftime("%Y%m%d-%H%M%S"));
        let mut folder = RunFolder::named(&self.runs_dir, &stem)?;
        for copy in 2.. {
            if !folder.path().exists() {
                break;
            }
            folder = RunFolder::named(&self.runs_dir, &format!("{stem}-{copy}"))?;
        }
        Ok(folder)
    }
}

impl ModelArgs {
    /// Fills in what no flag gave from an earlier run's seats and their models.
    fn inherit(&mut self, uses: impl Iterator<Item = (String, String)>, temperature: Option<f64>, setup: &Setup) {
        let uses: std::collections::BTreeMap<String, String> = uses.collect();
        self.model = self.model.take().or(uses.get(CHAIR).or(uses.values().next()).cloned());
        self.temperature = self.temperature.or(temperature);
        if setup.condition == Condition::D && self.seat_model.is_empty() {
            self.seat_model = uses.into_iter().collect();
        }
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
