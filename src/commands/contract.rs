use crate::act_as::ActAs;
use crate::stored_run::{StoredRun, named_value, with_flag};
use crate::terminal;
use jiff::ZonedDateTime;
use kriterion_service::account::{self, ContractForm, Direction};

/// Record how you will know whether a funding decision was right
#[derive(clap::Args)]
#[command(mut_arg("run", |run| run.help("The run whose decision released the money, or the case's id")))]
pub struct Args {
    #[command(flatten)]
    run: StoredRun,
    /// The day on which the baselines hold
    #[arg(long, value_name = "DATE")]
    baseline_date: String,
    /// The day on which the review is due
    #[arg(long, value_name = "DATE")]
    review_date: String,
    /// What is to be decided at the review
    #[arg(long, value_name = "TEXT")]
    next_decision: String,
    /// Who answers for the outcome
    #[arg(long, value_name = "TEXT", required_unless_present = "as_person")]
    owner: Option<String>,
    #[command(flatten)]
    who: ActAs,
    /// Such as "weekly use:0%:60%:Usage dashboard"; may be repeated
    #[arg(long = "measure", value_name = "NAME:BASELINE:TARGET:SOURCE", required = true)]
    measures: Vec<String>,
    /// A measure for which more is good, where its target and baseline do not show it; may be repeated
    #[arg(long, value_name = "NAME")]
    higher_is_better: Vec<String>,
    /// A measure for which less is good, such as spending against a budget; may be repeated
    #[arg(long, value_name = "NAME")]
    lower_is_better: Vec<String>,
    /// A kill criterion that trips when a measure is worse than this, such as "weekly use=30%"; may be repeated
    #[arg(long = "kill-threshold", value_name = "NAME=VALUE", value_parser = named_value)]
    kill_thresholds: Vec<(String, String)>,
    /// A result that calls for a stop, such as "weekly use below 30%"; may be repeated
    #[arg(long, value_name = "TEXT")]
    kill_criteria: Vec<String>,
    /// Leave the recommendation's stop conditions out of the kill criteria
    #[arg(long)]
    no_prefill: bool,
    /// Why the contract that stands is replaced. It stays on record
    #[arg(long, value_name = "TEXT")]
    reason: Option<String>,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let mut form = ContractForm {
        baseline_date: args.baseline_date,
        review_date: args.review_date,
        next_decision: args.next_decision,
        owner: args.who.owner(args.owner),
        measures: args.measures.iter().map(|measure| measure.parse()).collect::<Result<_, _>>()?,
        kill_criteria: args.kill_criteria,
        prefill: !args.no_prefill,
        reason: args.reason,
    };
    let twice = |what: &str, name: &str| terminal::fail(format_args!("`{name}` has two {what}"), "give it one");
    for (names, direction) in [(args.higher_is_better, Direction::Higher), (args.lower_is_better, Direction::Lower)] {
        for name in names {
            if form.measure_named(&name)?.direction.replace(direction).is_some() {
                return Err(twice("directions", &name));
            }
        }
    }
    for (name, threshold) in args.kill_thresholds {
        if form.measure_named(&name)?.kill_threshold.replace(threshold).is_some() {
            return Err(twice("kill thresholds", &name));
        }
    }
    let folder = args.run.any_of_case()?;
    let actor = args.who.actor(folder.path())?;
    let recorded = account::contract(&folder, &form, &actor, &ZonedDateTime::now()).map_err(with_flag)?;
    if recorded.repeated {
        let message = format!("{} already has a contract, with these very terms", recorded.act.run);
        return Err(terminal::fail(message, "to replace it with other terms, give a --reason"));
    }
    args.run.show(&recorded)
}
