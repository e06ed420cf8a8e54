use crate::terminal;
use kriterion_lab::expectations::Expectations;
use kriterion_lab::pairs::{self, Pair};
use kriterion_lab::traps::generate;
use serde_json::json;
use std::path::PathBuf;

/// Make fictional cases whose right answers are known
#[derive(clap::Args)]
pub struct Args {
    /// The same seed gives the same traps
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// How many [default: 11, one of each family; or all the pairs]
    #[arg(long, value_name = "N")]
    count: Option<usize>,
    /// Write minimal pairs: realistic twins that differ in one item, which flips the right answer
    #[arg(long, conflicts_with = "seed")]
    pairs: bool,
    /// The folder that gets a case folder for each
    #[arg(long, value_name = "DIR", default_value = "traps")]
    out: PathBuf,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let traps = match args.pairs {
        true => pairs::first(args.count.unwrap_or(pairs::COUNT))?.iter().flat_map(Pair::twins).collect(),
        false => generate(args.seed, args.count.unwrap_or(11))?,
    };
    traps.iter().try_for_each(|trap| trap.write(&args.out))?;
    if args.json {
        let rows = traps.iter().map(|trap| {
            json!({ "id": trap.id, "path": args.out.join(&trap.id).display().to_string(), "expected": trap.expected })
        });
        return terminal::print_json(
            &json!({ "seed": (!args.pairs).then_some(args.seed), "traps": rows.collect::<Vec<_>>() }),
        );
    }
    let rows = traps.iter().map(|trap| {
        let actions: Vec<String> = trap.expected.acceptable_actions.iter().map(ToString::to_string).collect();
        [trap.id.clone(), what_is_planted(&trap.expected), actions.join(", ")]
    });
    terminal::print(terminal::table(
        ["Case", if args.pairs { "Calls for" } else { "Family" }, "Acceptable actions"],
        rows,
    ));
    terminal::note(format_args!("The cases are in {}", args.out.display()));
    Ok(())
}

fn what_is_planted(expected: &Expectations) -> String {
    match &expected.twin {
        Some(twin) => twin.flaw.as_ref().map_or("no change".into(), |flaw| format!("a {}", flaw.kind)),
        None => expected.family.map(|family| family.to_string()).unwrap_or_default(),
    }
}
