use crate::act_as::ActAs;
use crate::stored_run::{StoredRun, with_flag};
use crate::terminal;
use jiff::ZonedDateTime;
use kriterion_core::vocabulary::{Action, Disposition, parse_word};
use kriterion_engine::store::{RunFolder, files};
use kriterion_service::account::{self, Actor, DecisionForm, Field, FirstViewForm, Recorded};
use std::io::IsTerminal;

/// Record a person's decision on a run, or correct it
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    run: StoredRun,
    /// STOP, REJECT, HOLD, REDUCE, DEFER, REQUEST_EVIDENCE, DISCOVERY, FUND_EXPERIMENT, PILOT or SCALE
    #[arg(long, value_parser = parse_word::<Action>, required_unless_present = "first_view", requires = "rationale")]
    action: Option<Action>,
    /// How the decision stands to the advice: accept, modify or reject. Leave it out if the run gave no advice
    #[arg(long, value_parser = parse_word::<Disposition>, requires = "action")]
    disposition: Option<Disposition>,
    /// Who is accountable
    #[arg(long, value_name = "TEXT", required_unless_present = "as_person")]
    owner: Option<String>,
    #[command(flatten)]
    who: ActAs,
    /// Why, in the person's own words
    #[arg(long, value_name = "TEXT", requires = "action")]
    rationale: Option<String>,
    /// The option [default: as advised]
    #[arg(long, value_name = "ID", requires = "action")]
    option: Option<String>,
    /// The stage, which brings its amount and its evidence gate [default: the first unfunded one with this action]
    #[arg(long, value_name = "ID", requires = "action")]
    stage: Option<String>,
    /// The money released, such as 420000 or £420k [default: the stage's]
    #[arg(long, value_name = "N", requires = "action", allow_negative_numbers = true)]
    amount: Option<String>,
    /// Evidence that is required at the gate, besides the stage's own; may be repeated
    #[arg(long, value_name = "TEXT", requires = "action")]
    gate: Vec<String>,
    /// A part of the advice that is set aside; may be repeated
    #[arg(long = "override", value_name = "TEXT", requires = "action")]
    overrides: Vec<String>,
    /// What the person would do without the advice. Give it alone before reading the advice, or with the decision
    #[arg(long, value_name = "ACTION", value_parser = parse_word::<Action>)]
    first_view: Option<Action>,
    /// The reason for the first view
    #[arg(long, value_name = "TEXT", requires = "first_view")]
    first_view_note: Option<String>,
    /// Why the decision that stands is corrected. It stays on record
    #[arg(long, value_name = "TEXT", requires = "action")]
    reason: Option<String>,
    /// Why money is released beyond the ask or after a kill criterion has tripped, or why a budget round is broken
    #[arg(long, value_name = "TEXT", requires = "action")]
    release_reason: Option<String>,
    /// In a correction: the money of the earlier decision never went out
    #[arg(long, requires = "reason")]
    never_released: bool,
    /// DEFER or HOLD is meant to release the --amount
    #[arg(long, requires = "amount")]
    confirm_amount: bool,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let (folder, now) = (args.run.folder()?, ZonedDateTime::now());
    if args.action.is_some() && args.disposition.is_none() && folder.path().join(files::RECOMMENDATION).exists() {
        let message = "this run gave advice, so --disposition <DISPOSITION> is required: accept, modify or reject\n";
        clap::Error::raw(clap::error::ErrorKind::MissingRequiredArgument, message).exit();
    }
    let (actor, owner) = (args.who.actor(folder.path())?, args.who.owner(args.owner));
    let view = |action| FirstViewForm { action, owner: owner.clone(), note: args.first_view_note.clone() };
    let recorded = match (args.action, args.rationale, args.first_view.map(view)) {
        (Some(action), Some(rationale), first_view) => {
            let form = DecisionForm {
                option: args.option,
                stage: args.stage,
                amount: args.amount,
                gate: Some(args.gate).filter(|given| !given.is_empty()),
                overrides: Some(args.overrides).filter(|given| !given.is_empty()),
                first_view,
                reason: args.reason,
                release_reason: args.release_reason,
                never_released: args.never_released,
                confirm_amount: args.confirm_amount,
                ..DecisionForm::new(action, args.disposition, &owner, &rationale)
            };
            decide(&folder, form, &actor, &now)?
        }
        (.., Some(form)) => account::first_view(&folder, &form, &actor, &now).map_err(with_flag)?,
        _ => unreachable!("the flags require a whole decision or a first view"),
    };
    if recorded.repeated && recorded.act.decision().is_some() {
        let message = format!("{} is already decided in just this way, so this changes nothing", folder.id());
        return Err(terminal::fail(message, "to correct the decision, give other terms and a --reason"));
    }
    args.run.show(&recorded)?;
    if args.action.is_some_and(|action| action != Action::Stop) {
        hint_at_next_act(&recorded, &actor);
    }
    Ok(())
}

/// Says what a decision still needs.
pub fn hint_at_next_act(Recorded { account, act, .. }: &Recorded, actor: &Actor) {
    let run = &act.run;
    if let Some((awaiting, people)) = account.history.awaiting_on(run).zip(actor.people()) {
        terminal::warn("this is above your limit, so it releases nothing until it is countersigned");
        let who = account.who_can_countersign(awaiting, people);
        terminal::note(format_args!("hint: {who} (`kriterion countersign {run} --as PERSON`)"));
    } else if account.history.release_of(run).is_some_and(|release| release.contract.is_none()) {
        terminal::note(format_args!(
            "hint: funding needs an outcome contract; record it with `kriterion contract {run}`"
        ));
    }
}

/// A person is asked whether an unusual amount is meant. A script, which cannot answer, is taken at its word.
fn decide(folder: &RunFolder, form: DecisionForm, actor: &Actor, now: &ZonedDateTime) -> anyhow::Result<Recorded> {
    let question = match account::decide(folder, &form, actor, now) {
        Err(error) if error.field == Some(Field::ConfirmAmount.to_string()) => error,
        Err(error) if error.field == Some(Field::ReleaseReason.to_string()) && form.action.is_funding() => {
            let mut error = with_flag(error);
            error.hint = error.hint.map(|hint| format!("{hint}; --amount sets how much is released"));
            return Err(error.into());
        }
        answer => return Ok(answer.map_err(with_flag)?),
    };
    if std::io::stdin().is_terminal() && std::io::stderr().is_terminal() {
        terminal::note(format_args!("{} [y/N]", question.message));
        let answer = std::io::stdin().lines().next().transpose()?.unwrap_or_default();
        if !matches!(answer.trim().to_lowercase().as_str(), "y" | "yes") {
            return Err(terminal::fail("nothing was recorded", "leave out --amount to release no money"));
        }
    } else {
        terminal::warn(format_args!("{} It is taken as meant, since no one can be asked.", question.message));
    }
    Ok(account::decide(folder, &DecisionForm { confirm_amount: true, ..form }, actor, now).map_err(with_flag)?)
}
