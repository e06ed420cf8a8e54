use crate::act_as::ActAs;
use crate::stored_run::{StoredRun, with_flag};
use jiff::ZonedDateTime;
use kriterion_service::account::{self, Account, CountersignForm};

/// Countersign a decision that is above its maker's limit, or decline to
#[derive(clap::Args)]
#[command(mut_arg("run", |run| run.help("The run whose decision awaits, or the case's id")))]
pub struct Args {
    #[command(flatten)]
    run: StoredRun,
    #[command(flatten)]
    who: ActAs,
    /// A comment, which goes on record
    #[arg(long, visible_alias = "rationale", value_name = "TEXT")]
    note: Option<String>,
    /// Do not countersign, for this reason. The person who made the decision withdraws it in the same way
    #[arg(long, value_name = "REASON", conflicts_with = "note")]
    decline: Option<String>,
    /// The number of the event that you read. If another decision has taken its place, nothing is signed
    #[arg(long, value_name = "N")]
    event: Option<usize>,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let folder = match args.run.folder() {
        Ok(folder) => folder,
        Err(_) => {
            let any = args.run.any_of_case()?;
            let account = Account::of_run(&any)?;
            let only = account.awaiting.first().filter(|_| account.awaiting.len() == 1);
            only.and_then(|awaiting| account.folder(&awaiting.run)).cloned().unwrap_or(any)
        }
    };
    let actor = args.who.actor(folder.path())?;
    let form = CountersignForm { event: args.event, note: args.note, decline: args.decline };
    let recorded = account::countersign(&folder, &form, &actor, &ZonedDateTime::now()).map_err(with_flag)?;
    args.run.show(&recorded)?;
    super::decide::hint_at_next_act(&recorded, &actor);
    Ok(())
}
