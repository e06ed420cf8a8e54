use super::committee::record;
use crate::act_as::ActAs;
use crate::stored_run::StoredRun;
use jiff::ZonedDateTime;
use kriterion_service::panel;

/// Unseal the members' views and the advice, without waiting for the other members
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    run: StoredRun,
    #[command(flatten)]
    who: ActAs,
    /// Why you do not wait for a member who has given no view
    #[arg(long, value_name = "TEXT")]
    reason: Option<String>,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    record(&args.run, &args.who, |run, actor| panel::close(run, args.reason.as_deref(), actor, &ZonedDateTime::now()))
}
