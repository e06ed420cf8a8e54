use crate::launch::ModelArgs;
use crate::{examples, terminal};
use kriterion_engine::Error;
use kriterion_models::{DEFAULT_MODEL, Spec};
use kriterion_service::models::ModelChoice;
use kriterion_workbench::{Models, Options, Workbench};
use std::path::PathBuf;

/// Offered beside the configured model by a build that can run them.
const BUILT_IN: [&str; 2] = [DEFAULT_MODEL, "embedded:smollm2-135m"];

/// Do the whole job in a browser, on the cases and runs in a folder
#[derive(clap::Args)]
pub struct Args {
    /// The workspace. Its kriterion.toml, if it has one, sets the model
    #[arg(default_value = ".")]
    dir: PathBuf,
    /// The port on 127.0.0.1; 0 takes a free one
    #[arg(long, value_name = "N", default_value_t = 8473)]
    port: u16,
    /// The folder that holds the runs [default: runs, in the workspace]
    #[arg(long, value_name = "DIR")]
    runs_dir: Option<PathBuf>,
    #[command(flatten)]
    models: ModelArgs,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let configured = ModelChoice { settings_folder: args.dir.clone(), ..args.models.choice() }.resolve()?;
    let built_in = BUILT_IN.into_iter().filter(|spec| cfg!(feature = "embedded") && *spec != configured.model);
    let offered: Result<Vec<Spec>, _> =
        [configured.model.as_str()].into_iter().chain(built_in).map(str::parse).collect();
    let models = Models { offered: offered.map_err(Error::from)?, configured };
    let examples = examples::names().filter_map(|name| Some((name.into(), examples::find(name)?))).collect();
    let workbench =
        Workbench::bind(Options { workspace: args.dir, runs_dir: args.runs_dir, port: args.port, models, examples })?;
    terminal::print(workbench.link());
    terminal::note(
        "Open this link in a browser, and keep it to yourself. Ctrl-C stops the workbench; a run that it cuts short can be resumed.",
    );
    Ok(workbench.serve()?)
}
