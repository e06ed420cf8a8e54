use crate::terminal;
use kriterion_engine::case_folder::CaseFolder;
use kriterion_service::history;
use kriterion_web::document::Block;
use std::path::PathBuf;

/// List an investment's edits, runs and acts in time order, with old and new values
#[derive(clap::Args)]
pub struct Args {
    /// A case folder, or its case.toml
    case: PathBuf,
    /// The folder that holds the runs
    #[arg(long, value_name = "DIR", default_value = "runs")]
    runs_dir: PathBuf,
    /// Print CSV, with a row for each value that changed
    #[arg(long, conflicts_with = "json")]
    csv: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let history = history::of_case(&CaseFolder::open(&args.case)?, &args.runs_dir)?;
    let has_id = !history.case_id.is_empty();
    if has_id && history.entries.iter().all(|entry| entry.run.is_none()) {
        let place = args.runs_dir.display();
        terminal::note(format_args!("note: {place} has no run of this case; if they are elsewhere, give --runs-dir"));
    }
    if args.json {
        return terminal::print_json(&history);
    }
    if args.csv {
        history.warnings.iter().map(terminal::one_line).for_each(terminal::warn);
        terminal::print(history.csv().trim_end());
    } else {
        let title = if has_id { history.title.clone() } else { args.case.display().to_string() };
        terminal::show(&[Block::part(format!("History of {title}"), history.blocks(|_| None))]);
    }
    Ok(())
}
