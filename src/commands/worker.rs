use crate::cluster::{self, Places};
use crate::launch::ModelArgs;
use crate::terminal::fail;

/// Make runs on this machine's model for `experiment --temporal`, until stopped
#[derive(clap::Args)]
#[command(mut_arg("temporal", |arg| arg.required(true)))]
pub struct Args {
    #[command(flatten)]
    places: Places,
    #[command(flatten)]
    models: ModelArgs,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    if args.models.temperature.is_some() {
        return Err(fail("a worker cannot choose the temperature", "give --temperature to `experiment`"));
    }
    cluster::work(&args.places, &args.models)
}
