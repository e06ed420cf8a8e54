mod ask;

use crate::act_as::ActAs;
use crate::launch::{ModelArgs, interruptible};
use crate::terminal::{self, fail, one_line, wrap};
use kriterion_core::case::Brief;
use kriterion_core::money::count;
use kriterion_core::vocabulary::{Attestation, Category, Level, parse_word};
use kriterion_engine::Error;
use kriterion_engine::case_folder::CaseFolder;
use kriterion_service::extract::{self, Accepted, Choice, Document, Options, Proposal, Proposals, accept, propose};
use serde_json::json;
use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

/// Propose evidence from a document, for a person to accept
#[derive(clap::Args)]
#[command(mut_arg("seat_model", |arg| arg.hide(true)))]
pub struct Args {
    /// A case folder, or its case.toml
    case: PathBuf,
    /// A PDF, DOCX, Markdown or text file
    doc: PathBuf,
    /// Accept a saved proposal under this category, as in 1=MEASURED or 1=MEASURED:HIGH. Calls no model
    #[arg(long, value_name = "N=CATEGORY[:STRENGTH]", value_delimiter = ',', value_parser = acceptance, requires = "attestation")]
    accept: Vec<(usize, Category, Option<Level>)>,
    /// What the document is: REAL, AUTHORED (made up) or SIMULATED_THIRD_PARTY (made up in another's name)
    #[arg(long, value_parser = parse_word::<Attestation>)]
    attestation: Option<Attestation>,
    /// LOW, MEDIUM or HIGH, for accepted items that name none
    #[arg(long, value_parser = parse_word::<Level>, default_value = "LOW")]
    strength: Level,
    /// Take the proposals from this file, and call no model
    #[arg(long, value_name = "FILE")]
    proposals: Option<PathBuf>,
    /// Another seed may bring other proposals
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u32,
    #[command(flatten)]
    who: ActAs,
    /// Print JSON, and ask nothing
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    models: ModelArgs,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let folder = args.who.editing(CaseFolder::open(&args.case)?)?;
    let brief = folder.load()?.case.brief;
    let document = extract::open(&args.doc)?;
    if let Some(attestation) = args.attestation.filter(|_| !args.accept.is_empty()) {
        return accept_saved(&args, attestation, &folder, &document);
    }

    document.warnings.iter().for_each(terminal::warn);
    let (proposals, file) = match &args.proposals {
        Some(file) => (extract::open_saved(file)?, Some(file.clone())),
        None => {
            let proposals = call_model(&args, &brief, &document)?;
            let file = (!proposals.items.is_empty()).then(|| extract::save(&folder, &proposals)).transpose()?;
            (proposals, file)
        }
    };
    let proposals = proposals.verify(&document)?;
    proposals.warnings.iter().filter(|warning| !document.warnings.contains(warning)).for_each(terminal::warn);
    offer(&args, &folder, &document, &proposals, file.as_deref())?;
    match proposals.complete || args.proposals.is_some() {
        true => Ok(()),
        false => Err(fail("only part of the document was read", "accept what was proposed, or extract again")),
    }
}

fn call_model(args: &Args, brief: &Brief, document: &Document) -> anyhow::Result<Proposals> {
    let models = args.models.resolve()?;
    let price = models.prices.of(&models.model);
    let options = Options {
        temperature: models.temperature,
        seed: args.seed,
        budget: models.budget,
        price,
        ..Options::default()
    };
    let _busy = terminal::Busy::with("looking for evidence");
    let mut pool = models.pool();
    let model = pool.get(&models.model).map_err(Error::from)?;
    let mut progress = |done: usize, total: usize| match done {
        0 => terminal::note(format_args!(
            "Reading {} with {}, in {}",
            document.name,
            models.model,
            count(total as f64, "call")
        )),
        _ => terminal::note(format_args!("  {done} of {total} done")),
    };
    Ok(propose(document, brief, model, options, &interruptible(), &mut progress)?)
}

fn offer(
    args: &Args,
    folder: &CaseFolder,
    document: &Document,
    proposals: &Proposals,
    file: Option<&Path>,
) -> anyhow::Result<()> {
    let command = file.zip(proposals.items.first()).map(|(file, first)| follow_up(args, file, first));
    if args.json {
        let mut json = json!(proposals);
        (json["proposals_file"], json["accept_command"]) = (json!(file.map(Path::to_string_lossy)), json!(command));
        return terminal::print_json(&json);
    }
    let found = count(proposals.items.len() as f64, "proposal");
    terminal::print(format_args!("{found} from {} (SHA-256 {})", document.name, document.sha256));
    proposals.dropped.sentence().into_iter().for_each(terminal::print);
    let Some((file, command)) = file.zip(command) else {
        terminal::note("hint: try a stronger model, or add items yourself with `kriterion ledger add`");
        return Ok(());
    };
    if io::stdin().is_terminal() && io::stdout().is_terminal() {
        // Each is added as it is accepted, so that stopping loses nothing.
        let mut add = |choice: Choice| {
            report(&accept(folder, document, proposals, &[choice])?, folder);
            Ok(())
        };
        ask::each(&proposals.items, args.attestation, args.strength, &mut io::stdin().lock(), &mut add)?;
        terminal::print(format_args!("\nTo look at them again, add `--proposals {}`.", shell_word(file)));
        return Ok(());
    }
    proposals.items.iter().zip(1..).for_each(|(item, number)| show(number, item));
    terminal::print(format_args!(
        "\nNothing has entered the ledger. The proposals are in {}.\n\
         Check each claim against its quote. Then give --accept for each that you want, with your own category:\n\n  {command}",
        one_line(file.display())
    ));
    Ok(())
}

fn show(number: usize, item: &Proposal) {
    terminal::print(format_args!("\n{number}. {}, suggested as {}", item.place, item.category));
    terminal::print(wrap(&item.quote, "   Quote: "));
    terminal::print(wrap(&item.claim, "   Claim: "));
}

fn follow_up(args: &Args, file: &Path, first: &Proposal) -> String {
    let [case, doc, file] = [&args.case, &args.doc, file].map(shell_word);
    let (category, attestation) = (first.category, args.attestation.unwrap_or(Attestation::Real));
    let choice = format!("--attestation {attestation} --strength {} --accept 1={category}", args.strength);
    let who = args.who.name().map_or(String::new(), |name| format!(" --as {}", shell_word(name.as_ref())));
    format!("kriterion ledger extract {case} {doc} --proposals {file} {choice}{who}")
}

fn shell_word(path: &Path) -> String {
    let text = one_line(path.display());
    let text = if text.starts_with('-') { format!("./{text}") } else { text };
    shlex::try_quote(&text).map_or_else(|_| text.clone(), Into::into)
}

fn accept_saved(args: &Args, attestation: Attestation, folder: &CaseFolder, document: &Document) -> anyhow::Result<()> {
    let proposals =
        args.proposals.as_deref().map_or_else(|| extract::find_saved(folder, document), extract::open_saved)?;
    let choices = args.accept.iter().map(|&(item, category, strength)| Choice {
        item,
        category,
        attestation,
        strength: strength.unwrap_or(args.strength),
        claim: None,
    });
    let accepted = accept(folder, document, &proposals, &choices.collect::<Vec<_>>())?;
    if args.json {
        return terminal::print_json(&accepted);
    }
    report(&accepted, folder);
    Ok(())
}

fn report(accepted: &Accepted, folder: &CaseFolder) {
    for item in &accepted.added {
        let kind = format!("{}, {}, {}", item.category, item.attestation, item.strength);
        terminal::print(format_args!("Added {} ({kind}) to {}", item.id, folder.case_file().display()));
    }
    for id in &accepted.already {
        terminal::print(format_args!("That quote is already in the ledger as {id}, which is unchanged"));
    }
}

fn acceptance(text: &str) -> Result<(usize, Category, Option<Level>), String> {
    const FORM: &str = "give the proposal's number and your category for it, such as 1=MEASURED";
    let (number, words) = text.split_once('=').ok_or(FORM)?;
    let (category, strength) = words.split_once(':').map_or((words, None), |(one, other)| (one, Some(other)));
    Ok((number.trim().parse().map_err(|_| FORM)?, parse_word(category)?, strength.map(parse_word).transpose()?))
}
