use crate::act_as::ActAs;
use crate::stored_run::{StoredRun, with_flag};
use crate::terminal;
use kriterion_engine::life::{Account, Life};
use kriterion_engine::store::{Run, RunFolder};
use kriterion_engine::workspace::Actor;
use kriterion_service::account::Recorded;
use kriterion_service::panel::{self, Committee};
use kriterion_web::PanelView;
use kriterion_web::document::Block;
use serde_json::json;

/// Show people's views, blockers and questions on a run. With --as, your own sealed view too
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    run: StoredRun,
    #[command(flatten)]
    who: ActAs,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let folder = args.run.folder()?;
    let reader = if args.who.name().is_some() { args.who.actor(folder.path())? } else { Actor::Typed };
    let committee = panel::committee(&folder, &reader)?;
    if args.run.json { terminal::print_json(&committee) } else { show(&folder, &committee) }
}

/// Records one act of a member, a sponsor or an approver, and shows where people then stand.
pub fn record(
    run: &StoredRun,
    who: &ActAs,
    act: impl FnOnce(&RunFolder, &Actor) -> kriterion_service::Result<Recorded>,
) -> anyhow::Result<()> {
    let folder = run.folder()?;
    let actor = who.actor(folder.path())?;
    let Recorded { act, repeated, warnings, .. } = act(&folder, &actor).map_err(with_flag)?;
    warnings.iter().map(terminal::one_line).for_each(terminal::warn);
    if repeated {
        terminal::warn(format_args!("this {} is already on record, so nothing was added", act.name()));
    }
    let committee = panel::committee(&folder, &actor)?;
    if run.json {
        let output = json!({ "run": act.run, "event": act.event, "warnings": warnings, "committee": committee });
        return terminal::print_json(&output);
    }
    if !repeated {
        terminal::print(format_args!("The {} is recorded.\n", act.name()));
    }
    show(&folder, &committee)
}

fn show(folder: &RunFolder, committee: &Committee) -> anyhow::Result<()> {
    let (run, life, account) = (Run::load(folder)?, Life::load(folder)?, Account::of_run(folder)?);
    let view = PanelView::new(&run, &life, &account).awaiting(&committee.panel.awaited);
    let own = committee.own_view.as_ref().filter(|_| !committee.panel.unsealed);
    let own = own.map(|own| Block::part("Your own view, which is sealed", view.view(own)));
    let mut blocks = view.annex();
    if blocks.is_empty() {
        blocks.push(Block::paragraph("No listed person has given a view or put a question on this run."));
    }
    terminal::show(&[blocks, Vec::from_iter(own)].concat());
    Ok(())
}
