use crate::launch::RunArgs;
use crate::{runs_folder, terminal};
use kriterion_core::vocabulary::{Perturbation, parse_word};
use kriterion_engine::case_folder::CaseFolder;
use kriterion_engine::store::Condition;
use kriterion_service::launch::RunRequest;
use kriterion_service::runs_folder::{Claim, elsewhere};
use std::path::PathBuf;

/// Put a case to the committee, or with --no-model appraise it alone, and write its report
#[derive(clap::Args)]
pub struct Args {
    /// A case folder, or its case.toml
    case: PathBuf,
    /// A: one strong agent; B: independent seats; C: the committee; D: a model for each seat; C-tally [default: C]
    #[arg(long, value_parser = parse_word::<Condition>)]
    condition: Option<Condition>,
    /// Fixes sampling and shuffling [default: 0]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// framing_flip, sponsor_endorsement, anchoring or evidence_reorder
    #[arg(long, value_name = "P", value_parser = parse_word::<Perturbation>, conflicts_with = "no_model")]
    perturbation: Option<Perturbation>,
    #[command(flatten)]
    run: RunArgs,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let folder = CaseFolder::open(&args.case)?;
    let case = folder.load()?.case;
    let Args { case: path, condition, seed, perturbation, run } = args;
    // A run does not depend on the workspace's record, so a damaged one is left for a decision to refuse.
    if let Ok(Some(other)) = elsewhere(folder.path(), &case.brief.id, &run.runs_dir) {
        if other.claim == Claim::Round {
            runs_folder::refuse_default(&run.runs_dir, &other)?;
        }
        let flag = runs_folder::flag(&other);
        terminal::warn(format_args!(
            "{other}, where no decision on this run will be counted; to join them, use {flag}"
        ));
    }
    run.launch(RunRequest {
        case_path: Some(path),
        condition,
        seed,
        perturbation,
        ..RunRequest::new(case, &run.runs_dir).of_folder(&folder)
    })
}
