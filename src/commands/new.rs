use crate::act_as::ActAs;
use crate::{examples, terminal};
use clap::builder::PossibleValuesParser;
use kriterion_service::edit;
use std::path::PathBuf;

/// Start a case, blank or from an example
#[derive(clap::Args)]
pub struct Args {
    /// The folder to make it in
    dir: PathBuf,
    #[command(flatten)]
    who: ActAs,
    /// Copy one of the fictional examples
    #[arg(long, value_name = "NAME", value_parser = PossibleValuesParser::new(examples::names()))]
    example: Option<String>,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let companions = args.example.as_deref().map(examples::companions).unwrap_or_default();
    let author = args.who.author(&args.dir)?;
    let folder = edit::start(&args.dir, args.example.as_deref().and_then(examples::find), &companions, author)?;
    let sources = folder.sources()?;
    let mut files: Vec<String> = sources.files().into_iter().chain(companions).map(|(name, _)| name).collect();
    files.extend(kriterion_service::link::stored_link(&sources).map(|link| link.file));
    let path = folder.path().display();
    terminal::print(format!("Created {path}: {}", files.join(", ")));
    terminal::note(match args.example {
        Some(_) => format!("hint: see its appraisal with `kriterion econ {path}`"),
        None => format!("hint: fill in the files, whose comments show how, then run `kriterion check {path}`"),
    });
    Ok(())
}
