use crate::{terminal, views};
use kriterion_core::findings::find;
use kriterion_core::load::Loaded;
use kriterion_core::money::count;
use kriterion_engine::case_folder::{CaseFolder, FolderError};
use kriterion_web::Analysis;
use kriterion_web::document::Block;
use serde_json::json;
use std::path::PathBuf;

/// Report every problem in a case at once, and then its findings and which of the five cases are empty
#[derive(clap::Args)]
pub struct Args {
    /// A case folder, or its case.toml
    case: PathBuf,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let loaded = CaseFolder::open(&args.case).and_then(|folder| folder.load());
    if let (Err(FolderError::Invalid(problems)), true) = (&loaded, args.json) {
        terminal::print_json(&json!({ "ok": false, "problems": problems.0, "findings": [] }))?;
    }
    let Loaded { case, appraisal } = loaded?;
    let findings = appraisal.map_or_else(|| find(&case, None), |appraisal| appraisal.findings);
    if case.evidence.is_empty() {
        terminal::warn("the case has no evidence yet; `econ` needs none, but the committee needs some");
    }
    if args.json {
        return terminal::print_json(&json!({
            "ok": true,
            "case_id": case.brief.id,
            "case_realism": case.realism(),
            "problems": [],
            "findings": findings,
            "five_cases": case.five_cases(),
        }));
    }
    let sizes = [
        (case.evidence.len(), "evidence item"),
        (case.assumptions.len(), "assumption"),
        (case.economics.as_ref().map_or(0, |economics| economics.lines.len()), "line"),
        (case.charters.len(), "seat"),
    ];
    let sizes = sizes.map(|(size, noun)| count(size as f64, noun)).join(", ");
    let sound = vec![views::heading(&case), Block::paragraph(format!("No problems: {sizes}."))];
    let five_cases = vec![kriterion_web::sponsor::five_cases_part(&case)];
    terminal::show(&[sound, views::findings(&Analysis::recorded(&case, None, findings)), five_cases].concat());
    Ok(())
}
