use crate::{Appraisal, Error};
use kriterion_core::vocabulary::parse_word;
use kriterion_engine::case_folder::CaseFolder;
use kriterion_engine::store::{Condition, RunFolder};
use kriterion_models::Cancel;
use kriterion_service::launch::{self, RunRequest};
use kriterion_service::models::ModelChoice;
use kriterion_service::{self as service, advice, record};
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// Puts a case to the committee, waits for it, and leaves the run in a folder under `runs_dir`.
///
/// A model that is not on this machine is sent the text of the case. After a fault, set [`RunOptions::resume`] and
/// call again: no finished call is repeated.
pub fn run(case: impl AsRef<Path>, runs_dir: impl AsRef<Path>, options: &RunOptions) -> Result<Run, Error> {
    let RunOptions { model, base_url, recipe, condition, seed, run_id, resume, sealed, no_model } = options.clone();
    let condition = condition.as_deref().map(parse_word).transpose().map_err(Error::unknown_word("condition"))?;
    if no_model && condition.is_some() {
        let (message, hint) = ("a run with no model has no use for `condition`", "leave one of the two out");
        return Err(Error::of(service::Error::invalid("condition", message, hint)));
    }
    let condition = if no_model { Some(Condition::NoModel) } else { condition };
    let recipe = recipe.as_deref().map(parse_word).transpose().map_err(Error::unknown_word("recipe"))?;
    let finish = || -> service::Result<RunFolder> {
        let folder = CaseFolder::open(&case)?;
        let usual = RunRequest::new(folder.load()?.case, runs_dir.as_ref()).of_folder(&folder);
        let request = RunRequest {
            case_path: Some(case.as_ref().into()),
            recipe,
            condition,
            seed,
            run_id,
            resume,
            sealed,
            ..usual
        };
        let started = launch::prepare(request, ModelChoice { model, base_url, ..ModelChoice::default() })?.start()?;
        Ok(started.finish(Arc::new(|_| {}), &Cancel::default(), &mut |_| {})?.run.folder)
    };
    open_run(finish().map_err(Error::of)?.path())
}

/// Reads a run's folder. A run whose records fail their fingerprints is refused.
pub fn open_run(folder: impl AsRef<Path>) -> Result<Run, Error> {
    let folder = RunFolder::at(folder.as_ref());
    let (run, sealed) = (record::open(&folder).map_err(Error::of)?, advice::is_sealed(&folder).map_err(Error::of)?);
    let advice = run.deliberation.recommendation.as_ref().filter(|_| !sealed);
    Ok(Run {
        folder: folder.path().into(),
        case_id: run.manifest.case_id.clone(),
        status: run.manifest.status.to_string(),
        appraisal: run.latest_appraisal().map(Appraisal::of),
        sealed,
        recommendation: advice.map(|advice| Recommendation {
            action: advice.action.to_string(),
            amount: advice.amount,
            confidence: advice.confidence_band.to_string(),
        }),
    })
}

/// Checks a run's fingerprints, recomputes its results and checks its governance.
pub fn validate(folder: impl AsRef<Path>) -> Result<Validation, Error> {
    let validation = record::validate(&RunFolder::at(folder.as_ref())).map_err(Error::of)?;
    let breaches = validation.breaches.iter().map(ToString::to_string).collect();
    Ok(Validation { is_valid: validation.is_valid(), breaches, notes: validation.notes })
}

/// What is left out comes from the environment and `kriterion.toml`, as on the command line.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct RunOptions {
    /// Such as `ollama:qwen3:8b`.
    pub model: Option<String>,
    pub base_url: Option<String>,
    /// `audit` or `guided`. The default follows from the model.
    pub recipe: Option<String>,
    /// `A`, `B`, `C`, `D` or `C-tally`. The default is `C`.
    pub condition: Option<String>,
    pub seed: Option<u64>,
    pub run_id: Option<String>,
    /// Go on with an unfinished run: the one named, or else this case's latest.
    pub resume: bool,
    /// Keep the advice out of every view until [`crate::first_view`] has been recorded.
    pub sealed: bool,
    /// Ask no model. The run is complete and has no recommendation, so a decision on it needs no disposition.
    pub no_model: bool,
}

#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Run {
    pub folder: PathBuf,
    pub case_id: String,
    /// `running`, `complete` or `failed`.
    pub status: String,
    /// As submitted, after any late evidence.
    pub appraisal: Option<Appraisal>,
    /// True while the advice awaits a first view.
    pub sealed: bool,
    /// `None` unless the run is complete, asked a model and is not sealed.
    pub recommendation: Option<Recommendation>,
}

/// A committee's advice. It is not a decision.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Recommendation {
    pub action: String,
    /// `None` when the action funds something that the case does not price.
    pub amount: Option<f64>,
    pub confidence: String,
}

#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Validation {
    pub is_valid: bool,
    /// Each names a file, and says what is wrong with it.
    pub breaches: Vec<String>,
    /// What is no breach, but a reader should know.
    pub notes: Vec<String>,
}
