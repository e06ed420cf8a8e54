use crate::{terminal, views};
use kriterion_engine::case_folder::CaseFolder;
use kriterion_service::appraisal::{Appraised, appraise};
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
    /// The folder of runs, whose reviewed cases show how forecasts have turned out
    #[arg(long, value_name = "DIR", default_value = "runs")]
    runs_dir: PathBuf,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let folder = CaseFolder::open(args.case.unwrap_or_default())?;
    let settings = args.set.iter().map(|text| {
        text.split_once('=')
            .ok_or_else(|| terminal::fail(format_args!("--set: `{text}` has no value"), "write ID=VALUE"))
    });
    let Appraised { case, appraisal, warnings } = appraise(&folder, &settings.collect::<anyhow::Result<Vec<_>>>()?)?;
    warnings.iter().for_each(terminal::warn);
    let Some(appraisal) = appraisal else {
        let message = format!("{} has no costs or benefits to appraise", folder.path().display());
        let hint = "add [[lines]] to its economics.toml, or bring in a spreadsheet with `kriterion econ import`";
        return Err(terminal::fail(message, hint));
    };
    if let Some(path) = &args.xlsx {
        super::xlsx::write(path, &case, &appraisal)?;
    }
    let record = views::track_record(&args.runs_dir, &case);
    if args.json {
        return terminal::print_json(&views::with_track_record(&appraisal, &record));
    }
    terminal::show(&views::appraisal(&case, &appraisal, &record));
    Ok(())
}
