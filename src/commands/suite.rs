use crate::launch::{ModelArgs, interruptible};
use crate::terminal::{self, fail};
use jiff::Timestamp;
use kriterion_core::vocabulary::parse_word;
use kriterion_engine::protocol::Recipe;
use kriterion_lab::suite::{Checked, Suite, SuiteRunner, Tier};
use std::path::PathBuf;

/// Run the suites of one tier, and hold each run to the evals
#[derive(clap::Args)]
pub struct Args {
    /// Suite files, or folders of them
    #[arg(required = true)]
    suites: Vec<PathBuf>,
    /// replay, stable or live-flaky
    #[arg(long, default_value = "replay", value_parser = parse_word::<Tier>)]
    tier: Tier,
    /// The folder that holds the runs
    #[arg(long, value_name = "DIR", default_value = "runs")]
    runs_dir: PathBuf,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    models: ModelArgs,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let (chosen, others): (Vec<_>, Vec<_>) =
        Suite::find(&args.suites)?.into_iter().partition(|suite| suite.tier == args.tier);
    if chosen.is_empty() {
        return Err(fail(format_args!("no suite there declares the tier {}", args.tier), "choose another with --tier"));
    }
    let models = args.models.resolve()?;
    let mut runner = SuiteRunner {
        runs_dir: &args.runs_dir,
        model: &models.model,
        recipe: models.recipe.unwrap_or(Recipe::for_model(&models.model)),
        temperature: models.temperature,
        pool: &mut models.pool(),
        prices: &models.prices,
        budget: models.budget,
        cancel: &interruptible(),
        note: &mut terminal::note,
    };
    let (started, mut checks) = (Timestamp::now().strftime("%Y%m%d-%H%M%S%3f").to_string(), Vec::new());
    for (number, suite) in (1..).zip(&chosen) {
        checks.extend(suite.run(&format!("suite-{started}-{number}"), &mut runner)?);
    }
    if args.json {
        let skipped: Vec<_> = others.iter().map(|suite| suite.path.to_string_lossy()).collect();
        terminal::print_json(&serde_json::json!({"tier": args.tier, "checks": checks, "skipped": skipped}))?;
    } else {
        let row = |check: &Checked| {
            let faults: Vec<&str> = check.runs.iter().flat_map(|run| &run.faults).map(String::as_str).collect();
            let clean =
                format!("{} of {}", check.runs.iter().filter(|run| run.faults.is_empty()).count(), check.runs.len());
            [
                check.suite.clone(),
                check.case.clone(),
                (if check.passed { "pass" } else { "FAIL" }).into(),
                clean,
                faults.join("; "),
            ]
        };
        terminal::print(terminal::table(["Suite", "Case", "Result", "Clean runs", "Faults"], checks.iter().map(row)));
        others
            .iter()
            .for_each(|suite| terminal::print(format_args!("Not run: {} ({})", suite.path.display(), suite.tier)));
    }
    match checks.iter().filter(|check| !check.passed).count() {
        0 => Ok(()),
        failed => Err(fail(
            format_args!("{failed} of {} checks failed", checks.len()),
            "`kriterion evals RUN` gives the details",
        )),
    }
}
