use super::committee::record;
use crate::act_as::ActAs;
use crate::stored_run::StoredRun;
use jiff::ZonedDateTime;
use kriterion_core::vocabulary::{Action, Level, parse_word};
use kriterion_service::panel::{self, BlockerForm, CorrectionForm, ViewForm};

const CORRECTION: &str = "A correction";
const BLOCKER: &str = "A blocker";
const REVISION: &str = "Revising your view";

/// Give your view on a run as a member, or revise it. It is sealed until every member's is in
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    run: StoredRun,
    #[command(flatten)]
    who: ActAs,
    /// STOP, REJECT, HOLD, REDUCE, DEFER, REQUEST_EVIDENCE, DISCOVERY, FUND_EXPERIMENT, PILOT or SCALE
    #[arg(long, value_parser = parse_word::<Action>)]
    action: Action,
    /// A reason, which may name evidence by its id; may be repeated
    #[arg(long, value_name = "TEXT", required_unless_present = "reason")]
    because: Vec<String>,
    /// An item of evidence that the reasons rest on; may be repeated
    #[arg(long, value_name = "ID", value_delimiter = ',')]
    cite: Vec<String>,
    /// The option that you would choose
    #[arg(long, value_name = "ID")]
    option: Option<String>,
    /// LOW, MEDIUM or HIGH
    #[arg(long, value_parser = parse_word::<Level>)]
    confidence: Option<Level>,
    /// Let figures stand that are neither the engine's nor the cited evidence's. The paper marks them as yours
    #[arg(long)]
    own_figures: bool,
    /// The assumption or line that the evidence puts at another figure, or new_cost or new_benefit
    #[arg(long, value_name = "TARGET", requires_all = ["formula", "correct_because"], help_heading = CORRECTION)]
    correct: Option<String>,
    /// Its figure, as a sum of figures from the evidence cited, such as "420 / 4200"
    #[arg(long, requires = "correct", allow_hyphen_values = true, help_heading = CORRECTION)]
    formula: Option<String>,
    /// Why the evidence implies that figure
    #[arg(long, value_name = "TEXT", requires = "correct", help_heading = CORRECTION)]
    correct_because: Option<String>,
    /// An item in which the figures stand; may be repeated [default: those that the view cites]
    #[arg(long, value_name = "ID", value_delimiter = ',', requires = "correct", help_heading = CORRECTION)]
    correct_cite: Vec<String>,
    /// A line's period, or its first and last, such as 1..5 [default: as they are]
    #[arg(long, requires = "correct", help_heading = CORRECTION)]
    periods: Option<String>,
    /// What must happen for the correction to hold
    #[arg(long, value_name = "TEXT", requires = "correct", help_heading = CORRECTION)]
    only_if: Option<String>,
    /// Why money must wait
    #[arg(long, value_name = "TEXT", requires = "blocker_cite", help_heading = BLOCKER)]
    blocker: Option<String>,
    /// The item of evidence that the blocker rests on
    #[arg(long, value_name = "ID", requires = "blocker", help_heading = BLOCKER)]
    blocker_cite: Option<String>,
    /// The words of that item which show it [default: its whole claim]
    #[arg(long, value_name = "TEXT", requires = "blocker", help_heading = BLOCKER)]
    quote: Option<String>,
    /// Why you revise your view. The earlier one stays on record
    #[arg(long, value_name = "TEXT", help_heading = REVISION)]
    reason: Option<String>,
    /// Give up the corrections of your earlier view
    #[arg(long, requires = "reason", help_heading = REVISION)]
    withdraw_corrections: bool,
    /// Give up the blockers of your earlier view
    #[arg(long, requires = "reason", help_heading = REVISION)]
    lift_blockers: bool,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let correction = args.correct.map(|target| CorrectionForm {
        target,
        formula: args.formula.unwrap_or_default(),
        reason: args.correct_because.unwrap_or_default(),
        evidence: args.correct_cite,
        periods: args.periods,
        event: args.only_if,
    });
    let blocker = args.blocker.zip(args.blocker_cite).map(|(text, item)| BlockerForm { text, item, quote: args.quote });
    let form = ViewForm {
        action: args.action,
        option: args.option,
        confidence: args.confidence,
        reasons: args.because,
        cites: args.cite,
        correction,
        blocker,
        withdraw_corrections: args.withdraw_corrections,
        lift_blockers: args.lift_blockers,
        revised_because: args.reason,
        own_figures: args.own_figures,
    };
    record(&args.run, &args.who, |run, actor| panel::give_view(run, &form, actor, &ZonedDateTime::now()))
}
