use crate::{terminal, views};
use kriterion_core::appraisal::{Appraisal, WhatIf, appraise};
use kriterion_core::case::Case;
use kriterion_core::load::Loaded;
use kriterion_engine::case_folder::CaseFolder;
use std::path::PathBuf;

#[derive(clap::Args)]
#[group(id = "show")]
pub struct Args {
    /// A case folder, or its case.toml
    // Optional only so that a subcommand can stand in its place.
    #[arg(required = true)]
    case: Option<PathBuf>,
    /// Try another value for an assumption, a name, `ask` or `discount_rate`, such as 9.5% or £1.2m. Nothing is saved
    #[arg(long, value_name = "ID=VALUE")]
    set: Vec<String>,
    /// Also write a workbook, with live formulas over named inputs
    #[arg(long, value_name = "FILE")]
    xlsx: Option<PathBuf>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let folder = CaseFolder::open(args.case.unwrap_or_default())?;
    let sources = folder.sources()?;
    let Loaded { case: written, appraisal } = folder.check(&sources)?;
    let settings = read_settings(&written, &args.set)?;
    let case = written.what_if(&settings).map_err(refuse_setting)?;
    let appraisal = if settings.is_empty() {
        appraisal
    } else {
        let changed = appraise(&case).map_err(|problems| folder.with_paths(sources.locate(problems.0)));
        let changed =
            changed.map_err(|problems| anyhow::anyhow!("the what-if cannot be worked out\n\nerror: {problems}"))?;
        let what_if = settings.into_iter().map(|(id, value)| WhatIf { id, value }).collect();
        changed.map(|changed| Appraisal { what_if, ..changed })
    };
    let Some(appraisal) = appraisal else {
        let message = format!("{} has no costs or benefits to appraise", folder.path().display());
        let hint = "add [[lines]] to its economics.toml, or bring in a spreadsheet with `kriterion econ import`";
        return Err(terminal::fail(message, hint));
    };
    if let Some(path) = &args.xlsx {
        super::xlsx::write(path, &case, &appraisal)?;
    }
    if args.json {
        return terminal::print_json(&appraisal);
    }
    terminal::print(views::appraisal(&case, &appraisal));
    Ok(())
}

fn read_settings(case: &Case, typed: &[String]) -> anyhow::Result<Vec<(String, f64)>> {
    let mut settings: Vec<(String, f64)> = Vec::new();
    for text in typed {
        let (id, typed) = text.split_once('=').ok_or_else(|| refuse_setting(format!("`{text}` has no value")))?;
        let (id, value) = case
            .read_input(id.trim(), typed)
            .map_err(|error| terminal::fail(format_args!("--set {id}: {error}"), error.hint()))?;
        if let Some(assumption) = case.assumption(&id).filter(|each| !(each.range[0]..=each.range[1]).contains(&value))
        {
            let [value, low, high] = [value, assumption.range[0], assumption.range[1]]
                .map(|value| case.currency().quantity(value, assumption.unit.as_deref()));
            terminal::warn(format!(
                "{value} is outside the range of {id}, {low} to {high}, which is widened to hold it"
            ));
        }
        settings.retain(|(earlier, _)| *earlier != id);
        settings.push((id, value));
    }
    Ok(settings)
}

/// The remedy follows the last semicolon.
fn refuse_setting(reason: String) -> anyhow::Error {
    let (message, hint) = reason.rsplit_once("; ").unwrap_or((&reason, "write --set ID=VALUE"));
    terminal::fail(format_args!("--set: {message}"), hint)
}
