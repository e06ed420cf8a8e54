use super::OfCase;
use crate::act_as::ActAs;
use crate::terminal;
use jiff::Timestamp;

/// Take back an import. It stays on record, and the mapping is kept
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    of: OfCase,
    /// The import's step, as `actuals show` lists it [default: the latest]
    #[arg(long, value_name = "N")]
    step: Option<usize>,
    #[command(flatten)]
    who: ActAs,
}

pub fn run(Args { of, step, who }: Args) -> anyhow::Result<()> {
    let actuals = of.open()?;
    let (import, changed) = actuals.undo(step, &who.actor(&of.case)?, Timestamp::now())?;
    changed.warnings.iter().for_each(terminal::warn);
    terminal::note(terminal::one_line(format!("Undid the import of {}.", import.file)));
    of.show(&actuals)
}
