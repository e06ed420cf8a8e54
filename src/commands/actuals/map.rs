use super::OfCase;
use crate::act_as::ActAs;
use crate::terminal;
use jiff::Timestamp;
use kriterion_core::vocabulary::Kind;
use kriterion_service::actuals::{Assignment, Destination};

/// Say which line each account belongs to. It holds for every import, past and future
#[derive(clap::Args)]
#[command(mut_group("mapping", |group| group.required(true)))]
pub struct Args {
    #[command(flatten)]
    of: OfCase,
    #[command(flatten)]
    mapping: Mapping,
    #[command(flatten)]
    who: ActAs,
}

const HEADING: &str = "Mapping accounts (a code, a name, or 62* for all that start so)";

#[derive(clap::Args)]
#[group(id = "mapping", multiple = true)]
pub struct Mapping {
    /// The account belongs to this line; may be repeated
    #[arg(long, value_name = "ACCOUNT=LINE", value_parser = account_and_line, help_heading = HEADING)]
    map: Vec<Assignment>,
    /// A cost for which the plan has no line
    #[arg(long, value_name = "ACCOUNT", help_heading = HEADING)]
    other_cost: Vec<String>,
    /// A benefit for which the plan has no line
    #[arg(long, value_name = "ACCOUNT", help_heading = HEADING)]
    other_benefit: Vec<String>,
    /// Neither a cost nor a benefit, such as creditors, VAT or the bank
    #[arg(long, value_name = "ACCOUNT", help_heading = HEADING)]
    set_aside: Vec<String>,
    /// Forget how the account was mapped
    #[arg(long, value_name = "ACCOUNT", help_heading = HEADING)]
    unmap: Vec<String>,
}

pub fn run(Args { of, mapping, who }: Args) -> anyhow::Result<()> {
    let actuals = of.open()?;
    let changed = actuals.map(&mapping.assignments(), &who.actor(&of.case)?, Timestamp::now())?;
    changed.warnings.iter().for_each(terminal::warn);
    if !changed.is_written {
        terminal::warn("the accounts were already mapped so, and nothing changed");
    }
    of.show(&actuals)
}

impl Mapping {
    pub fn assignments(self) -> Vec<Assignment> {
        let others = [
            (self.other_cost, Destination::Other(Kind::Cost)),
            (self.other_benefit, Destination::Other(Kind::Benefit)),
            (self.set_aside, Destination::SetAside),
            (self.unmap, Destination::Unmapped),
        ];
        let each = |(accounts, to): (Vec<String>, Destination)| {
            accounts.into_iter().map(move |account| Assignment { account, to: to.clone() })
        };
        self.map.into_iter().chain(others.into_iter().flat_map(each)).collect()
    }
}

fn account_and_line(text: &str) -> Result<Assignment, &'static str> {
    let (account, line) = text.rsplit_once('=').ok_or("write ACCOUNT=LINE, such as 6200=migration")?;
    Ok(Assignment { account: account.trim().into(), to: Destination::Line(line.trim().into()) })
}
