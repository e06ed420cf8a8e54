use crate::terminal;
use crate::views::scores;
use kriterion_engine::store::RunFolder;
use kriterion_lab::perturbation::diff;
use kriterion_service::advice;
use std::path::PathBuf;

/// Show whether a change of presentation changed the advice
#[derive(clap::Args)]
pub struct Args {
    /// The plain run's id or its folder
    base: String,
    /// The same run, made with --perturbation
    perturbed: String,
    /// The folder that holds the runs
    #[arg(long, value_name = "DIR", default_value = "runs")]
    runs_dir: PathBuf,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let load = |run: &str| advice::open(&RunFolder::find(&args.runs_dir, run)?);
    let base = load(&args.base)?;
    let diff = diff(&base, &load(&args.perturbed)?)?;
    if args.json {
        return terminal::print_json(&diff);
    }
    terminal::show(&scores::perturbation(&diff, base.case.currency()));
    Ok(())
}
