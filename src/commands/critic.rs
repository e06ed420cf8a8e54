use crate::launch::ModelArgs;
use crate::stored_run::StoredRun;
use crate::terminal::{self, fail};
use kriterion_lab::judge::critic::{Verdict, critique};
use kriterion_service::advice;

/// Have a second model pass or fail a run's narrative against its record
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    run: StoredRun,
    #[command(flatten)]
    models: ModelArgs,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let (run, models) = (advice::open(&args.run.folder()?)?, args.models.resolve()?);
    let critique = models.asking(|asker| critique(&run, &models.model, asker))?;
    if !critique.independent {
        terminal::warn("the critic wrote this narrative, so it is not independent; name another with --model");
    }
    if args.run.json {
        terminal::print_json(&critique)?;
    } else if critique.verdict != Verdict::Empty {
        let verb = if critique.verdict == Verdict::Pass { "passes" } else { "fails" };
        let reason =
            critique.reason.as_ref().map_or("It gives no reason.".into(), |reason| format!("It says: “{reason}”"));
        terminal::print(terminal::wrap(format_args!("{} {verb} the narrative. {reason}", critique.critic), ""));
    }
    match critique.verdict {
        Verdict::Pass => Ok(()),
        Verdict::Fail => {
            Err(fail("the critic failed the narrative", "read it against the recommendation, which it cannot change"))
        }
        Verdict::Empty => Err(fail(
            "the critic gave no verdict in two attempts, so the narrative is unchecked",
            "name another with --model",
        )),
    }
}
