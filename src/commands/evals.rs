use crate::stored_run::StoredRun;
use crate::terminal::{self, fail};
use crate::views::scores;
use kriterion_engine::store::Run;
use kriterion_lab::expectations::Expectations;
use std::path::PathBuf;

/// Put a run through the ten evals, and write its run-export.json
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    run: StoredRun,
    /// Take the expectations from the expected.toml in this case folder, in place of those stored with the run
    #[arg(long = "case", value_name = "CASE")]
    expected: Option<PathBuf>,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let folder = args.run.folder()?;
    if let Some(path) = &args.expected {
        let missing = || fail(format_args!("{} has no expected.toml", path.display()), "docs/lab.md lists its keys");
        Expectations::for_case(path, &Run::load(&folder)?.case)?.ok_or_else(missing)?.store(&folder)?;
    }
    let export = kriterion_service::advice::score(&folder)?;
    if args.run.json {
        terminal::print_json(&export)?;
    } else {
        terminal::show(&scores::evals(&export));
    }
    match (export.green, export.counts.fail) {
        (true, _) => Ok(()),
        (false, 0) => Err(fail("the run's records are not sound", "`kriterion validate-run` names each breach")),
        (false, _) => {
            Err(fail(format_args!("the run is not green: {}", export.counts), "docs/evals.md explains each eval"))
        }
    }
}
