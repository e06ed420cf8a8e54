use crate::stored_run::StoredRun;
use crate::{terminal, views};
use kriterion_core::money::number;
use kriterion_engine::case_folder::CaseFolder;
use kriterion_engine::life::{Auditor, Check};
use kriterion_service::people::{self, Workspace};
use kriterion_service::record;
use serde_json::json;
use std::path::PathBuf;

/// Check a run's fingerprints, recompute its results, and check its governance and signatures
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    run: StoredRun,
    /// First write the derived files again from the events, as after a crash. No record is changed
    #[arg(long)]
    rebuild: bool,
    /// The keys that you trust: an allowed-signers file or a .pub file; may be repeated
    #[arg(long, visible_alias = "allowed-signers", value_name = "FILE")]
    keys: Vec<PathBuf>,
    /// The fingerprint of a checkpoint, from the minutes. The workspace must still hold that checkpoint
    #[arg(long, value_name = "FINGERPRINT", value_parser = fingerprint)]
    checkpoint: Option<String>,
    /// The folder of the run's case, to check the signatures of its edits too. The run does not hold them
    #[arg(long, value_name = "DIR")]
    case: Option<PathBuf>,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let folder = args.run.folder()?;
    let auditor = Auditor {
        keys: (!args.keys.is_empty()).then(|| people::trusted_keys(&args.keys)).transpose()?,
        checkpoint: args.checkpoint,
        workspace: Workspace::around(".").ok().flatten(),
        case: args.case.as_ref().map(CaseFolder::open).transpose()?,
    };
    if args.rebuild {
        for copy in record::rebuild(&folder)? {
            terminal::note(format_args!("A file was written afresh. What it held is kept in {}", copy.display()));
        }
    }
    let validation = record::validate_for(&folder, &auditor)?;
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
    let has_only = |checks: &[Check]| validation.breaches.iter().all(|breach| checks.contains(&breach.check));
    let hint = if has_only(&[Check::Governance]) {
        "the records are intact; record what is missing"
    } else if has_only(&[Check::Governance, Check::Keys]) {
        "supply the key of everyone who signed, under their id; do not rely on an act whose key no one confirms"
    } else {
        "restore a changed record from a backup or from version control; --rebuild mends a derived file"
    };
    Err(terminal::fail(format_args!("{} has {breaches}", validation.run), hint))
}

fn fingerprint(text: &str) -> Result<String, &'static str> {
    let text = text.trim().to_lowercase();
    let is_whole = text.len() == 64 && text.chars().all(|c| c.is_ascii_hexdigit());
    is_whole.then_some(text).ok_or("give all 64 characters that `kriterion checkpoint` printed")
}
