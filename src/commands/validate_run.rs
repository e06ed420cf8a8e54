use crate::stored_run::StoredRun;
use crate::{terminal, views};
use kriterion_core::money::number;
use kriterion_engine::life::Check;
use kriterion_service::record;
use serde_json::json;

/// Check a run's fingerprints, recompute its results and check its governance
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    run: StoredRun,
    /// First write the derived files again from the events, as after a crash. No record is changed
    #[arg(long)]
    rebuild: bool,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let folder = args.run.folder()?;
    if args.rebuild {
        for copy in record::rebuild(&folder)? {
            terminal::note(format_args!("A file was written afresh. What it held is kept in {}", copy.display()));
        }
    }
    let validation = record::validate(&folder)?;
    if args.run.json {
        let mut json = json!(validation);
        json["ok"] = validation.is_valid().into();
        terminal::print_json(&json)?;
    } else {
        terminal::show(&views::validation(&validation));
    }
    let breaches = match validation.breaches.len() {
        0 => return Ok(()),
        1 => "1 breach".into(),
        many => format!("{} breaches", number(many as f64)),
    };
    let hint = match validation.breaches.iter().all(|breach| breach.check == Check::Governance) {
        true => "the records are intact; record what is missing",
        false => "restore a changed record from a backup or from version control; --rebuild mends a derived file",
    };
    Err(terminal::fail(format_args!("{} has {breaches}", validation.run), hint))
}
