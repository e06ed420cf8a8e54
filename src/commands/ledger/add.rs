use crate::act_as::ActAs;
use crate::terminal;
use kriterion_core::case::{Evidence, Term};
use kriterion_core::vocabulary::{Attestation, Category, Level, parse_word};
use kriterion_engine::case_folder::CaseFolder;
use kriterion_service::edit;
use std::path::PathBuf;

/// Add one item of evidence, keeping the file's comments and layout
#[derive(clap::Args)]
pub struct Args {
    /// A case folder, or its case.toml
    case: PathBuf,
    /// MEASURED, EXTERNAL_REFERENCE, EXPERT_JUDGMENT, FORECAST, ASSUMPTION, INFERENCE or UNKNOWN
    #[arg(long, value_parser = parse_word::<Category>)]
    category: Category,
    /// REAL, AUTHORED (made up) or SIMULATED_THIRD_PARTY (made up in another's name)
    #[arg(long, value_parser = parse_word::<Attestation>)]
    attestation: Attestation,
    /// LOW, MEDIUM or HIGH
    #[arg(long, value_parser = parse_word::<Level>)]
    strength: Level,
    /// What is claimed, in a sentence
    #[arg(long, allow_hyphen_values = true)]
    claim: String,
    /// Where it comes from
    #[arg(long)]
    source: String,
    /// The default is the next free ev-NNN
    #[arg(long)]
    id: Option<String>,
    /// The time that the claim is about
    #[arg(long)]
    period: Option<String>,
    /// Evidence or assumptions that it backs
    #[arg(long, value_name = "ID", value_delimiter = ',')]
    supports: Vec<String>,
    /// Evidence or assumptions that it tells against
    #[arg(long, value_name = "ID", value_delimiter = ',')]
    contradicts: Vec<String>,
    /// An assumption that it measures. `check` then gives the NPV at the measured value
    #[arg(long, value_name = "ID", requires = "measured_value")]
    measures: Option<String>,
    /// A figure from the claim or the quote, or a sum of such figures, such as "380 / 4200"
    #[arg(long, value_name = "VALUE", requires = "measures", allow_hyphen_values = true)]
    measured_value: Option<String>,
    /// Topics, matched to the charters' required evidence
    #[arg(long, visible_alias = "tag", value_name = "TOPIC", value_delimiter = ',')]
    tags: Vec<String>,
    /// Where the source can be read
    #[arg(long)]
    url: Option<String>,
    /// The source's own words
    #[arg(long, allow_hyphen_values = true)]
    quote: Option<String>,
    #[command(flatten)]
    who: ActAs,
    /// Print the item as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let folder = args.who.editing(CaseFolder::open(&args.case)?)?;
    let Args {
        category, attestation, strength, claim, source, period, supports, contradicts, tags, url, quote, ..
    } = args;
    let item = Evidence {
        id: args.id.unwrap_or_default(),
        category,
        attestation,
        claim,
        source,
        period,
        strength,
        supports,
        contradicts,
        tags,
        url,
        quote,
        sha256: None,
        optimistic_wording: None,
        measures: args.measures,
        measured_value: args.measured_value.map(Term::Formula),
    };
    let item = edit::add_evidence(&folder, item)?;
    if args.json {
        return terminal::print_json(&item);
    }
    terminal::print(format!("Added {} to {}", item.id, folder.case_file().display()));
    Ok(())
}
