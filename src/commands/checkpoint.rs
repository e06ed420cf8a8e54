use super::people::WorkspaceArg;
use crate::act_as::ActAs;
use crate::terminal;
use jiff::ZonedDateTime;
use kriterion_service::people;
use kriterion_web::document::{Block, Text};
use std::path::PathBuf;

/// Sign where the acts of every run end today, so that none can later be dropped unseen
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    workspace: WorkspaceArg,
    #[command(flatten)]
    who: ActAs,
    /// A folder of runs to cover, besides those in which people have acted [default: runs, in the workspace]
    #[arg(long, value_name = "DIR")]
    runs_dir: Option<PathBuf>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let workspace = args.workspace.find()?;
    let actor = args.who.actor_in(&workspace)?;
    if let Some(dir) = args.runs_dir.as_ref().filter(|dir| !dir.is_dir()) {
        return Err(terminal::fail(format_args!("there is no folder {}", dir.display()), "check --runs-dir"));
    }
    let runs_dir = args.runs_dir.unwrap_or(workspace.root().join("runs"));
    let made = people::checkpoint(&workspace, &runs_dir, &actor, &ZonedDateTime::now())?;
    made.warnings.iter().map(terminal::one_line).for_each(terminal::warn);
    if args.json {
        return terminal::print_json(&made);
    }
    let runs = &made.event.record.runs;
    terminal::show(&[
        Block::facts([
            ("Runs covered", Some(runs.len().to_string().into())),
            ("Acts covered", Some(runs.iter().map(|run| run.events).sum::<usize>().to_string().into())),
            ("File", Some(Text::code(made.file.display().to_string()))),
        ]),
        Block::paragraph("Put this fingerprint in the minutes. `validate-run --checkpoint` takes it."),
    ]);
    terminal::print(&made.fingerprint);
    Ok(())
}
