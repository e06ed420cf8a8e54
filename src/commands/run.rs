use crate::launch::RunArgs;
use kriterion_core::vocabulary::{Perturbation, parse_word};
use kriterion_engine::case_folder::CaseFolder;
use kriterion_engine::store::Condition;
use kriterion_service::launch::RunRequest;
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
    run.launch(RunRequest {
        case_path: Some(path),
        condition,
        seed,
        perturbation,
        ..RunRequest::new(case, &run.runs_dir).of_folder(&folder)
    })
}
