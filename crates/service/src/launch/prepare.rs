//! Settles everything about a run before anything is written or sent.

use super::{RunRequest, StartOptions, Started, begin};
use crate::models::{ModelChoice, Models};
use crate::{AtField, Error, ErrorKind, Result};
use jiff::Timestamp;
use kriterion_engine::case_folder::CaseFolder;
use kriterion_engine::driver::{Estimate, estimate};
use kriterion_engine::protocol::{CHAIR, Edition, Protocol, Recipe, Setup};
use kriterion_engine::store::{Condition, Recording, RunFolder};
use kriterion_engine::workspace::Workspace;
use kriterion_evals::expectations::Expectations;
use std::collections::BTreeMap;

/// A run that could be started.
pub struct Prepared {
    pub protocol: Protocol,
    pub folder: RunFolder,
    pub models: Models,
    /// What the person should know, although nothing was refused.
    pub warnings: Vec<String>,
    options: StartOptions,
    recording: Option<Recording>,
}

/// The run that a request resumes and the tape that it replays, if it does either.
struct Earlier {
    resumed: Option<(RunFolder, Setup)>,
    recording: Option<Recording>,
}

/// A resumed run keeps the models that the choice does not name, and a replay takes the tape's.
pub fn prepare(mut request: RunRequest, mut choice: ModelChoice) -> Result<Prepared> {
    let earlier = Earlier::of(&request)?;
    let stored = earlier.resumed.as_ref().map(|(_, setup)| setup.condition);
    let usual = if choice.seat_models.is_empty() { Condition::C } else { Condition::D };
    let condition = *request.condition.get_or_insert(stored.unwrap_or(usual));
    if condition == Condition::NoModel {
        let named = [("model", choice.model.is_some()), ("base_url", choice.base_url.is_some())];
        refuse_without_model(named.into_iter().chain([("seat_models", !choice.seat_models.is_empty())]))?;
        return settle(request, earlier, Models::none());
    }
    if condition != Condition::D && !choice.seat_models.is_empty() {
        let hint = "add `--condition D`, or drop `--seat-model`";
        return Err(Error::invalid("condition", "only condition D has a model for each seat", hint));
    }
    if let Some((by_seat, temperature)) = earlier.models() {
        choice.model = choice.model.or(by_seat.get(CHAIR).or(by_seat.values().next()).cloned());
        choice.temperature = choice.temperature.or(temperature);
        if condition == Condition::D && choice.seat_models.is_empty() {
            choice.seat_models = by_seat;
        }
    }
    settle(request, earlier, choice.resolve()?)
}

/// As [`prepare`], for a caller that has resolved its models already.
pub fn prepare_with(request: RunRequest, models: Models) -> Result<Prepared> {
    let earlier = Earlier::of(&request)?;
    settle(request, earlier, models)
}

/// Goes on with a stored run from its own frozen case. `models` says only how its models are reached.
pub fn prepare_to_resume(folder: &RunFolder, models: Models) -> Result<Prepared> {
    Ok(Prepared {
        protocol: Protocol::new(Setup::of_run(folder)?)?,
        folder: folder.clone(),
        models,
        warnings: Vec::new(),
        options: StartOptions { resume: true, ..StartOptions::default() },
        recording: None,
    })
}

fn settle(request: RunRequest, Earlier { resumed, recording }: Earlier, models: Models) -> Result<Prepared> {
    let (folder, stored) = resumed.unzip();
    let condition = request.condition.or(stored.as_ref().map(|run| run.condition)).unwrap_or(Condition::C);
    if condition == Condition::NoModel {
        refuse_without_model([
            ("recipe", request.recipe.is_some()),
            ("seed", request.seed.is_some()),
            ("perturbation", request.perturbation.is_some()),
            ("replay", request.replay.is_some()),
            ("sealed", request.sealed),
        ])?;
    }
    let models = if condition == Condition::NoModel { Models::none() } else { models };
    let folder = folder.map_or_else(|| request.new_folder(condition), Ok)?;
    let mut warnings = Vec::from_iter(recording.as_ref().and_then(|tape| tape.warning(Timestamp::now())));
    // Expectations only score a run, so a stale file must not stop one.
    let expected = request.case_path.as_ref().and_then(|path| {
        Expectations::for_case(path, &request.case).unwrap_or_else(|error| {
            warnings.push(format!("the run will be scored without its expectations: {error}"));
            None
        })
    });
    let authors =
        request.case_folder.as_ref().map(|case| authors(case, &mut warnings)).transpose()?.unwrap_or_default();
    let (parent_run, mut since) = request.parent.unzip();
    // A resumed revisit keeps its own account of who changed what, which an older one may lack.
    if let Some((since, stored)) = since.as_mut().zip(stored.as_ref().and_then(|run| run.since.as_ref())) {
        since.values.clone_from(&stored.values);
    }
    let mut setup = Setup {
        condition,
        seed: request.seed.or(stored.as_ref().map(|run| run.seed)).unwrap_or_default(),
        perturbation: request.perturbation.or(stored.as_ref().and_then(|run| run.perturbation)),
        seat_models: if condition == Condition::D { models.seat_models.clone() } else { BTreeMap::new() },
        temperature: models.temperature,
        parent_run,
        since,
        authors,
        ..Setup::new(request.case, &models.model)
    };
    let taped = recording.as_ref().filter(|tape| !tape.entries.is_empty()).map(|tape| Edition::of_tape(&tape.entries));
    setup.edition = edition(request.recipe, stored.map(|run| run.edition).or(taped), &models, &setup)?;
    // A dry run opens no model, so it knows only the window that it is told. The driver asks the models.
    setup.window = models.window();
    let protocol = Protocol::new(setup).map_err(|error| Error::from(error).of_kind(ErrorKind::Invalid))?;
    // Members give their views before anyone reads the advice. A resumed run stays as it began.
    let is_new_advice = condition != Condition::NoModel && !folder.exists();
    let sealed = request.sealed || (is_new_advice && crate::panel::has_members(folder.path())?);
    let options = StartOptions { resume: request.resume, sealed, expected };
    Ok(Prepared { protocol, folder, models, warnings, options, recording })
}

/// Where there are people, a run that could not name the case's authors would let them approve it.
fn authors(case: &CaseFolder, warnings: &mut Vec<String>) -> Result<Vec<String>> {
    if Workspace::around(case.path())?.is_none() {
        return Ok(case.authors().unwrap_or_default());
    }
    let authors = case.authors()?;
    let unknown =
        "no listed person is on record as having written this case, so whoever did is not kept from approving it";
    warnings.extend(authors.is_empty().then(|| unknown.into()));
    Ok(authors)
}

/// Refuses the first setting that was given, of those that mean something only when a model is asked.
fn refuse_without_model(settings: impl IntoIterator<Item = (&'static str, bool)>) -> Result<()> {
    let Some((field, _)) = settings.into_iter().find(|(_, is_given)| *is_given) else { return Ok(()) };
    let message = format!("a run with no model has no use for `{field}`");
    Err(Error::invalid(field, message, "leave that out, or put the case to the committee"))
}

/// A resumed run or a tape keeps its own edition. A new run takes the latest of its recipe.
fn edition(chosen: Option<Recipe>, earlier: Option<Edition>, models: &Models, setup: &Setup) -> Result<Edition> {
    let usual = Recipe::for_models([&setup.model].into_iter().chain(setup.seat_models.values()));
    match (earlier, chosen) {
        (Some(earlier), Some(chosen)) if earlier.recipe() != chosen => {
            let message = format!("the run or tape was made with the {} recipe, not {chosen}", earlier.recipe());
            Err(Error::invalid("recipe", message, "drop --recipe, or start a new run"))
        }
        _ => Ok(earlier.unwrap_or(chosen.or(models.recipe).unwrap_or(usual).latest())),
    }
}

impl Prepared {
    /// The calls, tokens and cost of the whole run, if nothing is retried.
    pub fn estimate(&self) -> Estimate {
        estimate(&self.protocol, &self.models.prices)
    }

    /// Freezes the run, and writes a report that has its appraisal.
    pub fn start(self) -> Result<Started> {
        let Self { protocol, folder, models, options, recording, .. } = self;
        let lock = folder.try_lock()?.ok_or_else(|| Error::from(folder.busy()).of_kind(ErrorKind::Conflict))?;
        let driver = begin(lock, protocol, &folder, &options)?;
        kriterion_web::write_report(&folder)?;
        Ok(Started { driver, folder, models, recording })
    }
}

impl Earlier {
    fn of(request: &RunRequest) -> Result<Self> {
        let resumed = request.resumed()?.map(|folder| Setup::of_run(&folder).map(|setup| (folder, setup)));
        let recording = request.replay.as_deref().map(Recording::open);
        Ok(Self { resumed: resumed.transpose()?, recording: recording.transpose().at_field("replay")? })
    }

    /// Each seat's model, and the temperature.
    fn models(&self) -> Option<(BTreeMap<String, String>, Option<f64>)> {
        if let Some((_, setup)) = &self.resumed {
            let by_seat = setup.seat_models.clone().into_iter().chain([(CHAIR.into(), setup.model.clone())]);
            return Some((by_seat.collect(), setup.temperature));
        }
        let entries = &self.recording.as_ref()?.entries;
        let by_seat = entries.iter().map(|entry| (entry.call.seat.clone(), entry.model.clone()));
        Some((by_seat.collect(), entries.first()?.request.temperature))
    }
}
