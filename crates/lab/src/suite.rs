//! A suite is a list of runs that must be green. Its tier says what it needs of a model.

use crate::evals::{self, Export, Status};
use crate::expectations::{Expectations, plain, read_toml};
use kriterion_core::vocabulary::Action;
use kriterion_engine::case_folder::CaseFolder;
use kriterion_engine::driver::{Budget, Pool, Prices, Source};
use kriterion_engine::probe::{Stability, probe};
use kriterion_engine::protocol::{Edition, Protocol, Recipe, Setup};
use kriterion_engine::store::{Condition, Recording, Run, RunFolder};
use kriterion_engine::{Error, Result};
use kriterion_models::Cancel;
use kriterion_service::launch::{self, StartOptions};
use serde::{Deserialize, Serialize};
use std::path::{Path, PathBuf};
use strum::{Display, EnumString, VariantArray};

/// A flaky model is tried on this many seeds, and must pass on most.
const FLAKY_SEEDS: u64 = 3;

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Suite {
    pub tier: Tier,
    pub checks: Vec<Check>,
    #[serde(skip)]
    pub path: PathBuf,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Display, EnumString, VariantArray)]
#[serde(rename_all = "kebab-case")]
#[strum(ascii_case_insensitive)]
pub enum Tier {
    /// Replies come from tapes, and no model is opened.
    #[strum(to_string = "replay")]
    Replay,
    /// One live run each, on a model that repeats itself.
    #[strum(to_string = "stable")]
    Stable,
    /// Several live runs each, on any model.
    #[strum(to_string = "live-flaky", serialize = "live_flaky")]
    LiveFlaky,
}

/// Paths are relative to the suite's file.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Check {
    pub case: PathBuf,
    pub tape: Option<PathBuf>,
    /// This and the seed default to those of a promoted tape, or else to C and 0.
    pub condition: Option<Condition>,
    pub seed: Option<u64>,
    /// The evals that must pass. If none is named, the run must be green.
    #[serde(default)]
    pub evals: Vec<String>,
    /// If any is named, the recommendation must be one of them.
    #[serde(default)]
    pub actions: Vec<Action>,
}

/// Where a suite's runs go, and the model for the live tiers.
pub struct SuiteRunner<'a, 'p> {
    pub runs_dir: &'a Path,
    pub model: &'a str,
    /// For live checks. A tape names its own.
    pub recipe: Recipe,
    pub temperature: Option<f64>,
    pub pool: &'a mut Pool<'p>,
    pub prices: &'a Prices,
    pub budget: Budget,
    pub cancel: &'a Cancel,
    /// Told of each run as it starts, and of any warning.
    pub note: &'a mut dyn FnMut(String),
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Checked {
    pub suite: String,
    pub case: String,
    pub passed: bool,
    pub runs: Vec<Tried>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Tried {
    pub run: String,
    pub faults: Vec<String>,
}

impl Suite {
    /// Each path is a suite, or a folder whose `.toml` files are suites.
    pub fn find(paths: &[PathBuf]) -> Result<Vec<Self>> {
        let mut files = Vec::new();
        for path in paths {
            if path.is_dir() {
                let mut inside = fs_err::read_dir(path)?.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
                inside.sort();
                files.extend(inside.into_iter().filter(|file| file.extension().is_some_and(|end| end == "toml")));
            } else {
                files.push(path.clone());
            }
        }
        files.into_iter().map(Self::read).collect()
    }

    fn read(path: PathBuf) -> Result<Self> {
        let keys = |error: Error| Error { hint: error.hint.map(|_| "docs/evals.md lists the keys".into()), ..error };
        let suite: Self = read_toml(&path).map_err(keys)?;
        let refuse = |message: &str, hint: &str| Err(Error::new(format!("{}: {message}", path.display()), hint));
        let mut named = suite.checks.iter().flat_map(|check| &check.evals);
        if suite.checks.is_empty() {
            refuse("the suite checks nothing", "add a [[checks]] table")
        } else if suite.checks.iter().any(|check| check.tape.is_some() != (suite.tier == Tier::Replay)) {
            refuse("each check of a replay suite has a tape, and no other has", "change the tier, or the `tape` keys")
        } else if let Some(id) = named.find(|id| !evals::ids().contains(&id.as_str())) {
            refuse(&format!("there is no eval `{id}`"), "the evals are P0-01 to P0-10")
        } else {
            Ok(Self { path, ..suite })
        }
    }

    /// `name` starts the id of each run that it makes.
    pub fn run(&self, name: &str, runner: &mut SuiteRunner<'_, '_>) -> Result<Vec<Checked>> {
        let beside = self.path.parent().unwrap_or(Path::new("."));
        // All is read before anything is spent.
        let ready = self.checks.iter().map(|check| check.load(beside, runner)).collect::<Result<Vec<_>>>()?;
        if self.tier == Tier::Stable
            && probe(runner.pool.get(runner.model)?, runner.temperature, runner.cancel)?.stability == Stability::Flaky
        {
            let message =
                format!("{} needs a model that repeats itself, and {} is flaky", self.path.display(), runner.model);
            return Err(Error::new(message, "try --temperature 0, or declare the suite live-flaky"));
        }
        let mut results = Vec::new();
        for (number, (check, ready)) in (1..).zip(self.checks.iter().zip(ready)) {
            let seeds = (ready.setup.seed..).take(if self.tier == Tier::LiveFlaky { FLAKY_SEEDS as usize } else { 1 });
            let runs = seeds.map(|seed| check.attempt(&ready, seed, &format!("{name}-{number}-seed-{seed}"), runner));
            let runs = runs.collect::<Result<Vec<_>>>()?;
            results.push(Checked {
                suite: self.path.display().to_string(),
                case: ready.setup.case.brief.id,
                passed: runs.iter().filter(|run| run.faults.is_empty()).count() * 2 > runs.len(),
                runs,
            });
        }
        Ok(results)
    }
}

struct Ready {
    setup: Setup,
    expected: Option<Expectations>,
    recording: Option<Recording>,
}

impl Check {
    fn load(&self, beside: &Path, runner: &mut SuiteRunner<'_, '_>) -> Result<Ready> {
        let path = beside.join(&self.case);
        let case = CaseFolder::open(&path).map_err(plain)?.load().map_err(plain)?.case;
        let expected = Expectations::for_case(&path, &case)?;
        let recording = self.tape.as_ref().map(|tape| Recording::open(&beside.join(tape))).transpose()?;
        recording.iter().filter_map(|tape| tape.warning(jiff::Timestamp::now())).for_each(&mut *runner.note);
        let first = recording.as_ref().and_then(|tape| tape.entries.first());
        let origin = recording.as_ref().and_then(|tape| tape.lineage.as_ref()).map(|lineage| &lineage.run);
        let setup = Setup {
            edition: recording.as_ref().map_or(runner.recipe.latest(), |tape| Edition::of_tape(&tape.entries)),
            condition: self.condition.or(origin.map(|run| run.condition)).unwrap_or(Condition::C),
            seed: self.seed.or(origin.map(|run| run.seed)).unwrap_or_default(),
            perturbation: origin.and_then(|run| run.perturbation),
            temperature: first.map_or(runner.temperature, |entry| entry.request.temperature),
            ..Setup::new(case, first.map_or(runner.model, |entry| &entry.model))
        };
        Ok(Ready { setup, expected, recording })
    }

    fn attempt(&self, ready: &Ready, seed: u64, id: &str, runner: &mut SuiteRunner<'_, '_>) -> Result<Tried> {
        (runner.note)(format!("Running {id}"));
        let folder = RunFolder::named(runner.runs_dir, id)?;
        let protocol = Protocol::new(Setup { seed, ..ready.setup.clone() })?;
        let options = StartOptions { expected: ready.expected.clone(), ..StartOptions::default() };
        let driver = launch::begin(folder.lock()?, protocol, &folder, &options)?;
        let source = match &ready.recording {
            Some(recording) => Source::Replay(&recording.entries),
            None => Source::Live { pool: runner.pool, prices: runner.prices, budget: runner.budget },
        };
        let faults = match launch::conclude(&folder, driver.finish(source, runner.cancel, &mut |_| {})) {
            Ok(finished) => self.faults(&finished.run, &finished.scores),
            Err(error) if runner.cancel.is_set() => return Err(error.into()),
            Err(error) => vec![error.message],
        };
        Ok(Tried { run: id.into(), faults })
    }

    fn faults(&self, run: &Run, export: &Export) -> Vec<String> {
        let misses = export.fixtures.iter().filter(|fixture| match self.evals.is_empty() {
            true => fixture.status == Status::Fail,
            false => fixture.status != Status::Pass && self.evals.iter().any(|id| id == fixture.fixture_id),
        });
        let action = run.deliberation.recommendation.as_ref().map(|advice| advice.action);
        let wrong = action.filter(|action| !self.actions.is_empty() && !self.actions.contains(action));
        (misses.map(|fixture| format!("{} is {}", fixture.fixture_id, fixture.status)))
            .chain(wrong.map(|action| format!("the action is {action}")))
            .chain(export.breaches.iter().cloned())
            .collect()
    }
}
