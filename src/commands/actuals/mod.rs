mod import;
mod map;
mod show;
mod undo;

use crate::{runs_folder, terminal};
use kriterion_engine::case_folder::CaseFolder;
use kriterion_service::actuals::{CaseActuals, Statement};
use kriterion_service::runs_folder::elsewhere;
use std::path::PathBuf;

/// Import spend and benefits from a journal extract, and set them against the plan
#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    Import(Box<import::Args>),
    Map(map::Args),
    Show(show::Args),
    Undo(undo::Args),
}

pub fn run(args: Args) -> anyhow::Result<()> {
    match args.command {
        Command::Import(args) => import::run(*args),
        Command::Map(args) => map::run(args),
        Command::Show(args) => show::run(args),
        Command::Undo(args) => undo::run(args),
    }
}

#[derive(clap::Args)]
struct OfCase {
    /// A case folder, or its case.toml
    case: PathBuf,
    /// The folder that holds the runs, and with them the actuals
    #[arg(long, value_name = "DIR", default_value = "runs")]
    runs_dir: PathBuf,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

impl OfCase {
    fn open(&self) -> anyhow::Result<CaseActuals> {
        let folder = CaseFolder::open(&self.case)?;
        let actuals = CaseActuals::open(&folder, &self.runs_dir)?;
        if let Some(other) = elsewhere(folder.path(), &actuals.case.brief.id, &self.runs_dir)? {
            runs_folder::refuse_default(&self.runs_dir, &other)?;
        }
        Ok(actuals)
    }

    /// Another command on the same actuals, as it would be typed.
    fn command(&self, name: &str) -> String {
        let typed = |path: &PathBuf| shlex::try_quote(&path.to_string_lossy()).unwrap_or_default().into_owned();
        let runs = Some(typed(&self.runs_dir)).filter(|dir| dir != "runs").map(|dir| format!(" --runs-dir {dir}"));
        format!("kriterion actuals {name} {}{}", typed(&self.case), runs.unwrap_or_default())
    }

    fn show(&self, actuals: &CaseActuals) -> anyhow::Result<()> {
        let Some(statement) = actuals.statement()? else {
            let message = format!("`{}` has no actuals in {}", actuals.case.brief.id, self.runs_dir.display());
            return Err(terminal::fail(
                message,
                format!("import some with `{} FILE`, or set --runs-dir", self.command("import")),
            ));
        };
        if self.json {
            return terminal::print_json(&statement);
        }
        let title = format!("Actuals: {}", actuals.case.brief.title);
        terminal::show(&[kriterion_web::document::Block::part(title, kriterion_web::actuals::statement(&statement))]);
        self.hint_at_mapping(actuals, &statement);
        Ok(())
    }

    fn hint_at_mapping(&self, actuals: &CaseActuals, Statement { accounts, .. }: &Statement) {
        let Some(account) = accounts.iter().find(|account| account.target.is_none()) else { return };
        let (command, name) = (self.command("map"), shlex::try_quote(&account.total.name).unwrap_or_default());
        let lines: Vec<&str> = actuals.lines().map(|line| line.id.as_str()).collect();
        terminal::note(terminal::one_line(match lines.is_empty() {
            true => format!("hint: the plan has no lines, so map each account as in `{command} --other-cost {name}`"),
            false => format!(
                "hint: map each account once, as in `{command} --map {name}=LINE`. The lines are {}",
                lines.join(", ")
            ),
        }));
        terminal::note("hint: --set-aside leaves out an account that is neither cost nor benefit, such as the bank");
    }
}
