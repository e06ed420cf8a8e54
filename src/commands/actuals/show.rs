use super::OfCase;

/// Plan, actual and variance by line and period, with the estimate at completion
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    of: OfCase,
}

pub fn run(Args { of }: Args) -> anyhow::Result<()> {
    of.show(&of.open()?)
}
