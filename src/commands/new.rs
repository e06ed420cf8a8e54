use crate::act_as::ActAs;
use crate::{examples, terminal};
use clap::builder::PossibleValuesParser;
use kriterion_service::edit;
use kriterion_service::round::example as workspace;
use std::path::PathBuf;

/// Start a case, blank or from an example
#[derive(clap::Args)]
pub struct Args {
    /// The folder to make it in
    dir: PathBuf,
    #[command(flatten)]
    who: ActAs,
    /// Copy one of the fictional examples; budget-round is a workspace of eight cases
    #[arg(long, value_name = "NAME", value_parser = PossibleValuesParser::new(examples::names().chain([workspace::NAME])))]
    example: Option<String>,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let companions = args.example.as_deref().map(examples::companions).unwrap_or_default();
    let author = args.who.author(&args.dir)?;
    if args.example.as_deref() == Some(workspace::NAME) {
        let (ids, path) = (workspace::create(&args.dir, &[], &author)?, args.dir.display());
        terminal::print(format!("Created {path}: {}, and in cases: {}", workspace::JOURNAL, ids.join(", ")));
        terminal::note(format!("hint: choose among them with `kriterion round {path} --budget {}`", workspace::BUDGET));
        return Ok(());
    }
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
