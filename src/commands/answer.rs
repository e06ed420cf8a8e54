use super::committee::record;
use crate::act_as::ActAs;
use crate::stored_run::StoredRun;
use jiff::ZonedDateTime;
use kriterion_service::panel;

/// Answer a member's question for a case that you sponsor or wrote
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    run: StoredRun,
    #[command(flatten)]
    who: ActAs,
    /// The number of the question [default: the only one that is open]
    #[arg(long, value_name = "N")]
    question: Option<usize>,
    /// The answer
    #[arg(long)]
    text: String,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    record(&args.run, &args.who, |run, actor| {
        panel::answer(run, args.question, &args.text, actor, &ZonedDateTime::now())
    })
}
