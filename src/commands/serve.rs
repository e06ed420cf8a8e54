use crate::act_as::ActAs;
use crate::launch::ModelArgs;
use crate::{examples, terminal};
use kriterion_engine::Error;
use kriterion_models::{DEFAULT_MODEL, Spec};
use kriterion_service::models::ModelChoice;
use kriterion_service::people::{Actor, Workspace};
use kriterion_workbench::{Admission, Models, Options, SecureAddress, Sharing, Workbench};
use std::net::{IpAddr, Ipv4Addr};
use std::path::PathBuf;
use std::time::Duration;

/// Offered beside the configured model by a build that can run them.
const BUILT_IN: [&str; 2] = [DEFAULT_MODEL, "embedded:smollm2-135m"];

const SECRET_VARIABLE: &str = "KRITERION_OIDC_CLIENT_SECRET";

/// Do the whole job in a browser, on the cases and runs in a folder
#[derive(clap::Args)]
pub struct Args {
    /// The workspace. Its kriterion.toml, if it has one, sets the model
    #[arg(default_value = ".")]
    dir: PathBuf,
    /// The port to listen on; 0 takes a free one
    #[arg(long, value_name = "N", default_value_t = 8473)]
    port: u16,
    /// The folder that holds the runs [default: runs, in the workspace]
    #[arg(long, value_name = "DIR")]
    runs_dir: Option<PathBuf>,
    #[command(flatten)]
    who: ActAs,
    #[command(flatten)]
    models: ModelArgs,
    #[command(flatten)]
    sharing: SharingArgs,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Sharing")]
struct SharingArgs {
    /// Have the people in people.toml sign in with this OpenID provider. The client's secret is read from
    /// KRITERION_OIDC_CLIENT_SECRET
    #[arg(long, value_name = "URL", requires = "oidc_client_id", conflicts_with = "as_person")]
    oidc_issuer: Option<SecureAddress>,
    /// The workbench's id at the provider, where its redirect address is the public address and /signed-in
    #[arg(long, value_name = "ID", requires = "oidc_issuer")]
    oidc_client_id: Option<String>,
    /// The HTTPS address that people open, which a proxy passes on to the workbench
    #[arg(long, value_name = "URL", requires = "oidc_issuer")]
    public_url: Option<SecureAddress>,
    /// The address to listen on. Any beyond loopback needs sign-in and --public-url [default: 127.0.0.1]
    #[arg(long, value_name = "IP")]
    listen: Option<IpAddr>,
    /// How long a sign-in lasts
    #[arg(long, value_name = "N", default_value_t = 480, value_parser = clap::value_parser!(u64).range(1..=43_200))]
    session_minutes: u64,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let configured = ModelChoice { settings_folder: args.dir.clone(), ..args.models.choice() }.resolve()?;
    let built_in = BUILT_IN.into_iter().filter(|spec| cfg!(feature = "embedded") && *spec != configured.model);
    let offered: Result<Vec<Spec>, _> =
        [configured.model.as_str()].into_iter().chain(built_in).map(str::parse).collect();
    let models = Models::new(offered.map_err(Error::from)?, configured);
    let examples = examples::names().filter_map(|name| Some((name.into(), examples::find(name)?))).collect();
    let admission = match args.sharing.sharing()? {
        Some(sharing) => Admission::SignIn(Box::new(sharing)),
        None if args.who.name().is_some() => Admission::Link(args.who.actor(&args.dir)?),
        None => Admission::Link(Actor::Typed),
    };
    let (is_shared, is_anonymous) = match &admission {
        Admission::SignIn(_) => (true, false),
        Admission::Link(actor) => (false, actor.person().is_none()),
    };
    let Args { dir, runs_dir, port, .. } = args;
    let workbench = Workbench::bind(Options { workspace: dir.clone(), runs_dir, port, models, examples, admission })?;
    terminal::print(workbench.link());
    let stopping = "Ctrl-C stops the workbench; a run that it cuts short can be resumed.";
    terminal::note(match is_shared {
        true => format!("Listening on {}. People sign in at the link. {stopping}", workbench.socket()?),
        false => format!("Open this link in a browser, and keep it to yourself. {stopping}"),
    });
    if is_anonymous && Workspace::around(&dir)?.is_some() {
        terminal::note(
            "This workspace lists people, so the workbench is read only. To act as yourself, add --as PERSON --key FILE. \
             To share it, add --oidc-issuer.",
        );
    }
    Ok(workbench.serve()?)
}

impl SharingArgs {
    /// `None` without sign-in.
    fn sharing(&self) -> Result<Option<Sharing>, Error> {
        let listen = self.listen.unwrap_or(Ipv4Addr::LOCALHOST.into());
        let Some((issuer, client_id)) = self.oidc_issuer.clone().zip(self.oidc_client_id.clone()) else {
            let hint = "add --oidc-issuer, --oidc-client-id and --public-url, or leave out --listen";
            return match listen == Ipv4Addr::LOCALHOST {
                true => Ok(None),
                false => Err(Error::new("without sign-in, the workbench listens only on 127.0.0.1", hint)),
            };
        };
        Ok(Some(Sharing {
            listen,
            public_address: self.public_url.clone(),
            issuer,
            client_id,
            client_secret: std::env::var(SECRET_VARIABLE).ok().filter(|secret| !secret.is_empty()),
            session_length: Duration::from_secs(self.session_minutes * 60),
        }))
    }
}
