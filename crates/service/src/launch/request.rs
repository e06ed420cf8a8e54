//! What a person asks of a run, and the folder that it goes in.

use crate::{AtField, Error, Result};
use jiff::Timestamp;
use kriterion_core::case::Case;
use kriterion_core::records::Since;
use kriterion_core::vocabulary::Perturbation;
use kriterion_engine::case_folder::CaseFolder;
use kriterion_engine::life::Revisit;
use kriterion_engine::protocol::Recipe;
use kriterion_engine::store::{Condition, RunFolder};
use std::path::{Path, PathBuf};

/// What is left out comes from the run that is resumed, or else is the default.
#[derive(Clone, Debug)]
pub struct RunRequest {
    pub case: Case,
    pub runs_dir: PathBuf,
    /// The case's folder or its `case.toml`, where an `expected.toml` may lie.
    pub case_path: Option<PathBuf>,
    /// Where the case was read from. Its history says who wrote it, and so who may not approve it.
    pub case_folder: Option<CaseFolder>,
    /// For a revisit: the run that it follows, and what is new.
    pub parent: Option<(String, Since)>,
    /// [`Condition::NoModel`] makes a run of the appraisal alone.
    pub condition: Option<Condition>,
    /// The default is the settings', or else follows from the model.
    pub recipe: Option<Recipe>,
    pub seed: Option<u64>,
    pub perturbation: Option<Perturbation>,
    /// The default is made of the case, the condition and the time.
    pub run_id: Option<String>,
    /// Go on with an unfinished run: the one named, or else this case's latest.
    pub resume: bool,
    /// A tape to take every reply from.
    pub replay: Option<PathBuf>,
    /// Keep the advice out of every view until a person has recorded a first view.
    pub sealed: bool,
}

impl RunRequest {
    pub fn new(case: Case, runs_dir: &Path) -> Self {
        Self {
            case,
            runs_dir: runs_dir.into(),
            case_path: None,
            case_folder: None,
            parent: None,
            condition: None,
            recipe: None,
            seed: None,
            perturbation: None,
            run_id: None,
            resume: false,
            replay: None,
            sealed: false,
        }
    }

    /// The same request, for a case that was read from this folder.
    pub fn of_folder(self, folder: &CaseFolder) -> Self {
        Self { case_folder: Some(folder.clone()), ..self }
    }

    /// A run that asks what is new.
    pub fn revisiting(revisit: Revisit, runs_dir: &Path) -> Self {
        Self { parent: Some((revisit.parent_run, revisit.since)), ..Self::new(revisit.case, runs_dir) }
    }

    /// The unfinished run that `resume` means.
    pub(super) fn resumed(&self) -> Result<Option<RunFolder>> {
        if !self.resume {
            return Ok(None);
        }
        if let Some(id) = &self.run_id {
            // A run killed before it wrote its manifest has nothing to resume, and simply starts.
            return Ok(Some(RunFolder::named(&self.runs_dir, id).at_field("run_id")?).filter(RunFolder::exists));
        }
        let case_id = &self.case.brief.id;
        let runs = RunFolder::list(&self.runs_dir)?.into_iter().filter_map(|run| Some((run.manifest().ok()?, run)));
        let unfinished = runs.filter(|(manifest, _)| manifest.case_id == *case_id && manifest.can_resume());
        let latest = unfinished.max_by_key(|(manifest, _)| manifest.started_at).map(|(_, run)| run);
        let message = format!("{} has no unfinished run of {case_id}", self.runs_dir.display());
        latest.map(Some).ok_or_else(|| Error::not_found(message, "drop --resume to start one").at("resume"))
    }

    pub(super) fn new_folder(&self, condition: Condition) -> Result<RunFolder> {
        if let Some(id) = &self.run_id {
            return RunFolder::named(&self.runs_dir, id).at_field("run_id");
        }
        // Short enough for a run's id, even where each letter takes four bytes.
        let letters = self.case.brief.id.chars().take(40).map(|c| if c.is_alphanumeric() { c } else { '-' });
        let time = Timestamp::now().strftime("%Y%m%d-%H%M%S");
        let condition = if condition == Condition::NoModel { "appraisal".into() } else { condition.to_string() };
        let stem = format!("{}-{condition}-{time}", String::from_iter(letters).trim_end_matches('-'));
        let stem = stem.trim_start_matches('-');
        let mut ids = [stem.to_owned()].into_iter().chain((2..).map(|copy| format!("{stem}-{copy}")));
        let free = ids.find(|id| self.runs_dir.join(id).symlink_metadata().is_err()).expect("the ids never run out");
        Ok(RunFolder::named(&self.runs_dir, &free)?)
    }
}
