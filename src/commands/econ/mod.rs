mod import;
mod link;
mod show;
mod xlsx;

/// Appraise a case: options, cash flows, money at risk and what has to be true. No model is involved
#[derive(clap::Args)]
#[command(args_conflicts_with_subcommands = true, subcommand_negates_reqs = true)]
pub struct Args {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    show: show::Args,
}

#[derive(clap::Subcommand)]
enum Command {
    Link(link::Args),
    Import(import::Args),
}

pub fn run(args: Args) -> anyhow::Result<()> {
    match args.command {
        Some(Command::Import(args)) => import::run(args),
        Some(Command::Link(args)) => link::run(args),
        None => show::run(args.show),
    }
}
