use crate::commands::upload::{self, SETTLE};
use crate::terminal;
use kriterion_core::money::count;
use kriterion_core::vocabulary::{Attestation, Category, Level, parse_word};
use kriterion_service::import::{self, Correction, EvidenceOptions, Imported};

/// Add or update evidence from CSV or XLSX, all or nothing. Columns are named as the keys of case.toml
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    upload: upload::Args,
    /// For rows that give none
    #[arg(long, value_parser = parse_word::<Category>)]
    category: Option<Category>,
    /// For rows that give none
    #[arg(long, value_parser = parse_word::<Attestation>)]
    attestation: Option<Attestation>,
    /// For rows that give none
    #[arg(long, value_parser = parse_word::<Level>)]
    strength: Option<Level>,
    /// Leave out the row whose claim is in this cell
    #[arg(long, value_name = "CELL", help_heading = SETTLE)]
    skip: Vec<String>,
    /// Add the row whose claim is in this cell, though it is hidden, struck out or like an item of the case
    #[arg(long, value_name = "CELL", help_heading = SETTLE)]
    keep: Vec<String>,
    /// The row whose claim is in this cell replaces that item
    #[arg(long, value_name = "CELL=ID", help_heading = SETTLE)]
    corrects: Vec<Correction>,
}

pub fn run(Args { upload, category, attestation, strength, skip, keep, corrects }: Args) -> anyhow::Result<()> {
    let options = EvidenceOptions { category, attestation, strength, hidden: upload.hidden, skip, keep, corrects };
    let Imported { report: done, outcome, .. } =
        upload.import(|case, file, mode| import::evidence(case, file, &options, mode))?;
    done.warnings.iter().for_each(terminal::warn);
    if upload.json {
        return terminal::print_json(&done);
    }
    if !done.items.is_empty() {
        let rows = done.items.iter().map(|item| {
            let (category, attestation) = (item.category.to_string(), item.attestation.to_string());
            [item.id.clone(), category, attestation, item.strength.to_string(), item.claim.clone()]
        });
        terminal::print(terminal::table(["Id", "Category", "Attestation", "Strength", "Claim"], rows) + "\n");
    }
    for updated in &done.updated {
        terminal::print(terminal::wrap(format!("Updated {}: {}.", updated.item.id, updated.changes.join("; ")), ""));
    }
    if !done.already_there.is_empty() {
        terminal::print(terminal::wrap(format!("Already in the case: {}.", done.already_there.join(", ")), ""));
    }
    let (new, updated) = (count(done.items.len() as f64, "item"), count(done.updated.len() as f64, "update"));
    let what = match (done.items.len(), done.updated.len()) {
        (_, 0) => new,
        (0, _) => updated,
        _ => format!("{new} and {updated}"),
    };
    upload.conclude(&what, outcome);
    Ok(())
}
