use crate::act_as::ActAs;
use crate::stored_run::StoredRun;
use crate::terminal;
use kriterion_core::money::Currency;
use kriterion_engine::case_folder::CaseFolder;
use kriterion_service::corrections::{self, AdoptRequest, InCase};
use kriterion_web::CorrectionsView;
use std::path::PathBuf;

/// List what a run's seats and members would correct, or adopt one correction into the case
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    run: StoredRun,
    /// Write this correction, such as co:1, into the case
    #[arg(long, value_name = "ID", requires = "case")]
    accept: Option<String>,
    /// The case's folder, or its case.toml. Without --accept, the list says which corrections it has adopted
    #[arg(long, value_name = "CASE")]
    case: Option<PathBuf>,
    #[command(flatten)]
    who: ActAs,
    /// For a correction that depends on an event: that event has now happened
    #[arg(long, requires = "accept")]
    event_happened: bool,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let (folder, case) = (args.run.folder()?, args.case.as_ref().map(CaseFolder::open).transpose()?);
    if let Some((correction, case)) = args.accept.zip(case.clone()) {
        let case = args.who.editing(case)?;
        let adopted =
            corrections::adopt(&folder, &case, &AdoptRequest { correction, event_happened: args.event_happened })?;
        adopted.warnings.iter().map(terminal::one_line).for_each(terminal::warn);
        if args.run.json {
            return terminal::print_json(&adopted);
        }
        terminal::print(terminal::wrap(&adopted.summary, ""));
        if adopted.changed {
            terminal::note(format_args!("hint: `kriterion undo {}` takes it back", case.path().display()));
        }
        return Ok(());
    }
    let all = corrections::list(&folder, case.as_ref())?;
    if args.run.json {
        return terminal::print_json(&all);
    }
    let view = CorrectionsView { audit: &all.audit, currency: Currency(&all.currency) };
    let each = all
        .audit
        .corrections
        .iter()
        .map(|each| view.correction(each, all.in_case.get(&each.id).map(InCase::to_string)));
    let people =
        all.from_people.iter().map(|held| view.of_person(held, all.in_case.get(&held.id).map(InCase::to_string)));
    terminal::show(&[view.opening(), each.chain(people).collect(), view.others()].concat());
    if !all.audit.corrections.is_empty() || !all.from_people.is_empty() {
        terminal::note("hint: to adopt one, add `--accept ID --case CASE`");
    }
    Ok(())
}
