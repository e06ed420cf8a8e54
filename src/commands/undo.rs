use crate::act_as::ActAs;
use crate::terminal;
use kriterion_engine::Error;
use kriterion_engine::case_folder::{CaseFolder, Step};
use std::path::PathBuf;

/// Take back the latest edit, import or link of a case
#[derive(clap::Args)]
pub struct Args {
    /// A case folder, or its case.toml
    case: PathBuf,
    /// Make again the change that was last undone
    #[arg(long, conflicts_with = "list")]
    redo: bool,
    /// List the changes that can be undone, and change nothing
    #[arg(long)]
    list: bool,
    #[command(flatten)]
    who: ActAs,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let folder = CaseFolder::open(&args.case)?;
    if args.list {
        return list(&folder, args.json);
    }
    let folder = args.who.editing(folder)?;
    let step = if args.redo { folder.redo(None) } else { folder.undo(None) }.map_err(Error::from)?;
    if args.json {
        return terminal::print_json(&step);
    }
    terminal::print(format!("{} {}", if args.redo { "Redid" } else { "Undid" }, summary(&step)));
    if !args.redo {
        terminal::note(format!("hint: `kriterion undo {} --redo` makes it again", args.case.display()));
    }
    Ok(())
}

fn list(folder: &CaseFolder, json: bool) -> anyhow::Result<()> {
    let history = folder.history()?;
    if json {
        return terminal::print_json(&history);
    }
    if history.undo.is_empty() {
        terminal::print("There is no change to undo.");
    }
    let steps = history.redo.iter().rev().map(|step| (step, " [undone]"));
    for (step, state) in steps.chain(history.undo.iter().map(|step| (step, ""))) {
        let name = step.by.as_ref().map(|by| &by.name).or(step.typed_name.as_ref());
        let by = name.map_or(String::new(), |name| format!(", by {}", terminal::one_line(name)));
        terminal::print(format!("{}  {}{by}{state}", step.time.strftime("%Y-%m-%d %H:%M UTC"), summary(step)));
    }
    Ok(())
}

fn summary(step: &Step) -> String {
    let files: Vec<&str> = step.files.iter().map(|file| file.name.as_str()).collect();
    format!("{} ({})", step.description, files.join(", "))
}
