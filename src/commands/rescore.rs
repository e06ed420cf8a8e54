use crate::terminal::{self, fail};
use crate::views::scores;
use kriterion_lab::{rescore::rescore, stored};
use std::path::PathBuf;

/// Score stored runs again, with no model call, and split each gap into packaging and substance
#[derive(clap::Args)]
pub struct Args {
    /// Runs, experiments or folders of runs [default: every run]
    runs: Vec<String>,
    /// The folder that holds the runs
    #[arg(long, value_name = "DIR", default_value = "runs")]
    runs_dir: PathBuf,
    /// Print JSON, with each run's evals and measures
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let rescored = rescore(&stored::find(&args.runs_dir, &args.runs)?);
    if !rescored.without_model.is_empty() {
        terminal::warn(format_args!("left out, since they asked no model: {}", rescored.without_model.join(", ")));
    }
    if args.json {
        terminal::print_json(&rescored)?;
    } else if !rescored.runs.is_empty() {
        terminal::show(&scores::rescored(&rescored));
    }
    if rescored.unreadable.is_empty() {
        return Ok(());
    }
    let message = format!("these runs could not be read, and are left out:\n{}", rescored.unreadable.join("\n"));
    Err(fail(message, "restore them from a backup or from version control"))
}
