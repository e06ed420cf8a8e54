use super::committee::record;
use crate::act_as::ActAs;
use crate::stored_run::StoredRun;
use jiff::ZonedDateTime;
use kriterion_service::panel;

/// Put a question to the sponsor, on the record. Everyone can read it at once
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    run: StoredRun,
    #[command(flatten)]
    who: ActAs,
    /// The question
    #[arg(long)]
    text: String,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    record(&args.run, &args.who, |run, actor| panel::question(run, &args.text, actor, &ZonedDateTime::now()))
}
