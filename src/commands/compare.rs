use crate::terminal::{self, fail};
use kriterion_lab::compare::Comparison;
use kriterion_lab::experiment::{Plan, Record};
use std::path::{Path, PathBuf};

/// Say whether the committee earned its cost, from stored runs
#[derive(clap::Args)]
pub struct Args {
    /// An experiment's name or its plan file [default: the only experiment, or with none, all runs]
    experiment: Option<String>,
    /// The folder that holds the runs
    #[arg(long, value_name = "DIR", default_value = "runs")]
    runs_dir: PathBuf,
    /// The folder for the page, Markdown, JSON and CSV [default: the experiment's, among the runs]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let name = match (args.experiment, &Record::names(&args.runs_dir)[..]) {
        (Some(plan), _) if Path::new(&plan).is_file() => Some(Plan::read(plan.as_ref())?.name),
        (Some(name), _) => Some(name),
        (None, []) => None,
        (None, [only]) => Some(only.clone()),
        (None, names) => {
            let message = format!("{} holds several experiments", args.runs_dir.display());
            return Err(fail(message, format!("name one of {}", names.join(", "))));
        }
    };
    let comparison = match &name {
        Some(name) => Comparison::of_experiment(&args.runs_dir, &Record::load(&args.runs_dir, name)?)?,
        None => Comparison::of_folder(&args.runs_dir)?,
    };
    let home = Record::folder(&args.runs_dir, name.as_deref().unwrap_or("unplanned"))?;
    let files = comparison.write(args.out.as_deref().unwrap_or(home.path()))?;
    if let Some(first) = comparison.left_out.first() {
        let count = comparison.left_out.len();
        terminal::warn(format_args!("runs left out: {count}, such as {}, because {}", first.run_id, first.reason));
    }
    if args.json {
        terminal::print_json(&comparison)?;
    } else {
        let blocks = comparison.models.iter().flat_map(|model| model.verdicts().into_iter().chain(model.headline()));
        terminal::show(&blocks.collect::<Vec<_>>());
    }
    files.iter().for_each(|path| terminal::note(format_args!("Wrote {}", path.display())));
    Ok(())
}
