use super::committee::record;
use crate::act_as::ActAs;
use crate::stored_run::StoredRun;
use jiff::ZonedDateTime;
use kriterion_service::panel;

/// As an approver, lift the blockers of someone who has left the committee
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    run: StoredRun,
    #[command(flatten)]
    who: ActAs,
    /// The id of the person who raised them
    #[arg(long, value_name = "PERSON")]
    holder: String,
    /// Why they no longer stand. It goes on record, and on the paper
    #[arg(long, value_name = "TEXT")]
    reason: String,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    record(&args.run, &args.who, |run, actor| {
        panel::lift_blockers(run, &args.holder, &args.reason, actor, &ZonedDateTime::now())
    })
}
