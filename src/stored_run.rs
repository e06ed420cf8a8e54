//! What the commands that record a person's act have in common.

use crate::terminal;
use kriterion_engine::life::Life;
use kriterion_engine::store::{Run, RunFolder};
use kriterion_service::Error;
use kriterion_service::account::{self, Recorded};
use kriterion_web::Report;
use serde_json::json;
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct StoredRun {
    /// A run's id or its folder
    run: String,
    /// The folder that holds the runs
    #[arg(long, value_name = "DIR", default_value = "runs")]
    runs_dir: PathBuf,
    /// Print JSON
    #[arg(long)]
    pub json: bool,
}

impl StoredRun {
    pub fn folder(&self) -> kriterion_engine::Result<RunFolder> {
        RunFolder::find(&self.runs_dir, &self.run)
    }

    /// For an act on the investment as a whole, where a case's id will do in place of a run's.
    pub fn any_of_case(&self) -> Result<RunFolder, Error> {
        account::find_run(&self.runs_dir, &self.run)
    }

    /// Shows what was recorded, and where it leaves the investment.
    pub fn show(&self, recorded: &Recorded) -> anyhow::Result<()> {
        let Recorded { account, act, repeated, warnings } = recorded;
        warnings.iter().map(terminal::one_line).for_each(terminal::warn);
        if *repeated {
            terminal::warn(format_args!("this {} is already on record, so nothing was added", act.name()));
        }
        let folder = account.folder(&act.run).expect("every act is filed under a run of its account");
        let life = Life::load(folder)?;
        if self.json {
            let event = life.events.iter().find(|event| event.number == act.event);
            return terminal::print_json(&json!({
                "run": act.run, "state": account.state, "event": event, "warnings": warnings, "account": account,
            }));
        }
        terminal::show(&Report::new(&Run::load(folder)?, &life).with_account(account).recorded(act));
        Ok(())
    }
}

/// Adds to an error's remedy the flag that its field is given with.
pub fn with_flag(mut error: Error) -> Error {
    let field = error.field.as_deref().unwrap_or_default();
    let flag = match field.rsplit_once('-').map_or((field, false), |(list, _)| (list, true)) {
        ("", _) => return error,
        ("name" | "baseline" | "target" | "source", true) => "--measure".into(),
        ("direction", true) => "--higher-is-better NAME or --lower-is-better NAME".into(),
        ("threshold", true) => "--kill-threshold".into(),
        ("kill", true) => "--tripped or --clear".into(),
        ("kill", false) => "--kill-criteria".into(),
        ("overrides", _) => "--override".into(),
        ("next", _) => "--next-review".into(),
        ("review", _) => "--correct or --withdraw".into(),
        (name, _) => format!("--{}", name.replace('_', "-")),
    };
    error.hint = Some(error.hint.map_or(format!("see {flag}"), |hint| format!("{hint} ({flag})")));
    error
}

/// Splits `NAME=VALUE`.
pub fn named_value(text: &str) -> Result<(String, String), &'static str> {
    let (name, value) = text.rsplit_once('=').ok_or("write NAME=VALUE, such as \"weekly use=45%\"")?;
    Ok((name.trim().into(), value.into()))
}
