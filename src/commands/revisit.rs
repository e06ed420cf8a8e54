use crate::launch::RunArgs;
use crate::{terminal, views};
use kriterion_core::vocabulary::parse_word;
use kriterion_engine::case_folder::CaseFolder;
use kriterion_engine::life;
use kriterion_engine::store::{Condition, RunFolder};
use kriterion_service::launch::RunRequest;
use serde_json::json;
use std::path::PathBuf;

/// Put a changed case to the committee again, asking what is new since a run
#[derive(clap::Args)]
pub struct Args {
    /// The earlier run's id or its folder
    #[arg(value_name = "RUN")]
    parent: String,
    /// The case as it stands now: a folder, or its case.toml
    case: PathBuf,
    /// As for `run` [default: C]
    #[arg(long, value_parser = parse_word::<Condition>)]
    condition: Option<Condition>,
    /// Fixes sampling and shuffling [default: 0]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    #[command(flatten)]
    run: RunArgs,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let parent = RunFolder::find(&args.run.runs_dir, &args.parent)?;
    kriterion_service::advice::require_unsealed(&parent)?;
    let folder = CaseFolder::open(&args.case)?;
    let revisit = life::revisit(&parent, &args.run.runs_dir, &folder.load()?.case)?.traced(&folder);
    revisit.warnings.iter().map(terminal::one_line).for_each(terminal::warn);
    if !args.run.json {
        terminal::show(&views::revisit::changes(&revisit));
        terminal::print("");
    }
    if revisit.is_new {
        let request = RunRequest::revisiting(revisit, &args.run.runs_dir).of_folder(&folder);
        args.run.launch(RunRequest { condition: args.condition, seed: args.seed, ..request })
    } else if args.run.json {
        terminal::print_json(&json!({ "run_id": null, "parent_run": revisit.parent_run, "since": revisit.since }))
    } else {
        Ok(())
    }
}
