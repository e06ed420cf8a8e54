use crate::act_as::ActAs;
use crate::stored_run::{StoredRun, named_value, with_flag};
use jiff::ZonedDateTime;
use kriterion_service::account::{self, ReviewChange, ReviewCorrectionForm, ReviewForm};
use kriterion_service::actuals::figures_for_review;

/// Record what happened, against the contract and the assumed ranges, or correct a review
#[derive(clap::Args)]
#[command(mut_arg("run", |run| run.help("A case's id, or any run of it")))]
pub struct Args {
    #[command(flatten)]
    run: StoredRun,
    /// NAME is a measure of the contract or an assumption's id; may be repeated
    #[arg(long = "actual", value_name = "NAME=VALUE", value_parser = named_value, required_unless_present_any = ["tripped", "clear", "change", "from_actuals", "booked"])]
    actuals: Vec<(String, String)>,
    /// Fill the measures that are named as spend, or after a line, from the imported actuals
    #[arg(long, conflicts_with = "withdraw")]
    from_actuals: bool,
    /// The same, and fill this measure from a line, `costs` or `benefits`; may be repeated
    #[arg(long, value_name = "MEASURE=LINE", value_parser = named_value, conflicts_with = "withdraw")]
    booked: Vec<(String, String)>,
    /// The day that the actuals describe [default: today, or the day that imported actuals run to]
    #[arg(long, value_name = "DATE")]
    date: Option<String>,
    /// Where the actuals come from
    #[arg(long, value_name = "TEXT")]
    source: Option<String>,
    /// The reviewer's comment
    #[arg(long, value_name = "TEXT")]
    note: Option<String>,
    /// Kill criteria, by number, that you judge to have tripped
    #[arg(long, value_name = "N", value_delimiter = ',')]
    tripped: Vec<usize>,
    /// Kill criteria, by number, that you judge to be clear
    #[arg(long, value_name = "N", value_delimiter = ',')]
    clear: Vec<usize>,
    /// The day on which the next review is due
    #[arg(long, value_name = "DATE")]
    next_review: Option<String>,
    /// Correct the review with this number [default: the last]. Give only what was wrong
    #[arg(long, value_name = "N", group = "change", requires = "reason")]
    correct: Option<Option<usize>>,
    /// Withdraw the review with this number [default: the last]
    #[arg(long, value_name = "N", group = "change", requires = "reason", conflicts_with_all = ["actuals", "date", "source", "note", "tripped", "clear", "next_review"])]
    withdraw: Option<Option<usize>>,
    /// Why the review is corrected or withdrawn. It stays on record
    #[arg(long, value_name = "TEXT", requires = "change")]
    reason: Option<String>,
    #[command(flatten)]
    who: ActAs,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let Args { run, actuals, date, source, note, tripped, clear, next_review, correct, withdraw, reason, who, .. } =
        args;
    let mut form = ReviewForm { actuals, date, source, note, tripped, clear, next_review };
    let (folder, now) = (run.any_of_case()?, ZonedDateTime::now());
    let actor = who.actor(folder.path())?;
    if args.from_actuals || !args.booked.is_empty() {
        figures_for_review(&folder, &args.booked, &form)?.fill(&mut form);
    }
    let recorded = match reason {
        None => account::review(&folder, &form, &actor, &now),
        Some(reason) => {
            let change = if withdraw.is_some() { ReviewChange::Withdraw } else { ReviewChange::Amend(form) };
            let number = correct.or(withdraw).flatten();
            account::correct_review(&folder, &ReviewCorrectionForm { number, reason, change }, &actor, &now)
        }
    };
    run.show(&recorded.map_err(with_flag)?)
}
