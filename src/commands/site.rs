use crate::terminal;
use kriterion_core::money::count;
use kriterion_engine::store::RunFolder;
use std::path::PathBuf;

/// Write a static site of board papers, ready for GitHub Pages. A run that fails validation is refused
#[derive(clap::Args)]
pub struct Args {
    /// The runs to publish, by id or folder. The default is every run in --runs-dir
    runs: Vec<String>,
    /// The folder to write
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// The heading of the front page
    #[arg(long, default_value = "Investment decisions")]
    title: String,
    /// The folder that holds the runs
    #[arg(long, value_name = "DIR", default_value = "runs")]
    runs_dir: PathBuf,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let folders = if args.runs.is_empty() {
        RunFolder::list(&args.runs_dir)?
    } else {
        args.runs.iter().map(|run| RunFolder::find(&args.runs_dir, run)).collect::<Result<_, _>>()?
    };
    if folders.is_empty() {
        let message = format!("there are no runs in {}", args.runs_dir.display());
        return Err(terminal::fail(message, "make one with `kriterion run CASE`, or set --runs-dir"));
    }
    let site = kriterion_web::write_site(&folders, &args.out, &args.title, jiff::ZonedDateTime::now().date())?;
    if args.json {
        return terminal::print_json(&site);
    }
    if !site.removed.is_empty() {
        terminal::note(format!("Removed the pages of runs that are no longer chosen: {}", site.removed.join(", ")));
    }
    terminal::note(format!(
        "Wrote {}. Each shows its case's evidence in full.",
        count(site.runs.len() as f64, "paper")
    ));
    terminal::print(site.index.display());
    Ok(())
}
