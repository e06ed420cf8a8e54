use crate::act_as::ActAs;
use crate::paper_file::PaperFile;
use crate::terminal;
use jiff::ZonedDateTime;
use kriterion_service::paper;
use kriterion_service::round::{self, AdoptedRound, AdoptionForm, Basis, Pin, Place, Question, Scope};
use kriterion_web::round::RoundView;
use serde::Serialize;
use std::path::{Path, PathBuf};

const TERMS: &str = "Terms";
const ADOPTION: &str = "Adoption";

/// Choose the best set of cases within a budget, or adopt it
#[derive(clap::Args)]
pub struct Args {
    /// The folder that holds the cases, at any depth
    #[arg(default_value = ".")]
    dir: PathBuf,
    #[command(flatten)]
    terms: Terms,
    /// Also write the round's paper, to a file ending in .pdf, .docx, .html or .md
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Record that you adopt the round that you saw. Give its fingerprint, and the same terms
    #[arg(long, value_name = "FINGERPRINT", requires_all = ["budget", "rationale"], help_heading = ADOPTION)]
    adopt: Option<String>,
    /// Who adopts it
    #[arg(long, value_name = "TEXT", requires = "adopt", help_heading = ADOPTION)]
    owner: Option<String>,
    /// Why, for someone who reads this in two years
    #[arg(long, value_name = "TEXT", requires = "adopt", help_heading = ADOPTION)]
    rationale: Option<String>,
    /// Show the adopted round that is in force, or an earlier one by its number
    #[arg(long, value_name = "NUMBER", conflicts_with_all = ["Terms", "adopt"], help_heading = ADOPTION)]
    adopted: Option<Option<usize>>,
    #[command(flatten)]
    who: ActAs,
    /// The folder that holds the runs [default: runs, here or in the workspace]
    #[arg(long, value_name = "DIR")]
    runs_dir: Option<PathBuf>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

#[derive(clap::Args)]
struct Terms {
    /// Such as 2000000 or 2m. Money that is already released for these cases counts against it
    #[arg(long, value_name = "AMOUNT", required_unless_present = "adopted", help_heading = TERMS)]
    budget: Option<String>,
    /// The budget is new money: what is already released came from other budgets
    #[arg(long, help_heading = TERMS)]
    new_money: bool,
    /// The NPV to choose on [default: evidence]
    #[arg(long, value_enum, help_heading = TERMS)]
    basis: Option<BasisFlag>,
    /// A cap on costs: capital=1.2m, running=400k, FY2027/28=900k or FY2027/28:capital=500k
    #[arg(long = "limit", value_name = "NAME=AMOUNT", help_heading = TERMS)]
    limits: Vec<String>,
    /// Keep a case in, and see what that costs
    #[arg(long, value_name = "CASE[=OPTION]", help_heading = TERMS)]
    pin_in: Vec<String>,
    /// Keep a case out, and see what that costs
    #[arg(long, value_name = "CASE", help_heading = TERMS)]
    pin_out: Vec<String>,
    /// Leave out the cases in any other currency
    #[arg(long, value_name = "CODE", help_heading = TERMS)]
    currency: Option<String>,
    /// Leave out the cases that have mistakes in their files
    #[arg(long, help_heading = TERMS)]
    skip_broken: bool,
    /// The extra budget to try [default: a tenth of the budget]
    #[arg(long, value_name = "AMOUNT", help_heading = TERMS)]
    slice: Option<String>,
    /// In a round of more than 40 cases, work out this one's margin too
    #[arg(long, value_name = "CASE", help_heading = TERMS)]
    explain: Vec<String>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum BasisFlag {
    Submitted,
    Evidence,
    Worst,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let now = ZonedDateTime::now();
    let file = args.out.as_deref().map(|out| PaperFile::at(out, None)).transpose()?;
    let scope = Scope::under(&args.dir, &runs_dir(&args)?)?;
    let show_adopted = |adopted: &AdoptedRound| show(&args, file.as_ref(), &RoundView::adopted(adopted), adopted);
    if let Some(number) = args.adopted {
        return show_adopted(&round::adopted(&scope, number, now.date())?);
    }
    let question = args.terms.question();
    let Some(seen) = &args.adopt else {
        let drawn = round::draw_up(&scope, &question, now.date()).map_err(|refusal| with_flags(refusal.0))?;
        show(&args, file.as_ref(), &RoundView::advised(&drawn), &drawn)?;
        let flags = format!("--adopt {} --as NAME --rationale TEXT", drawn.fingerprint);
        terminal::note(format_args!("hint: to adopt this round, give the same command with `{flags}`"));
        return Ok(());
    };
    let (actor, owner) = (args.who.actor(&scope.runs_dir)?, args.who.owner(args.owner.clone()));
    let form = AdoptionForm { seen: seen.clone(), owner, rationale: args.rationale.clone().unwrap_or_default() };
    let adopted = round::adopt(&scope, &question, &form, &actor, &now).map_err(|refusal| with_flags(refusal.0))?;
    let (number, done) = (adopted.round.adoption.number, if adopted.repeated { "was already" } else { "is" });
    let runs = scope.runs_dir.display();
    terminal::note(format_args!(
        "Round {number} {done} adopted. Decisions on the runs in {runs} are checked against it."
    ));
    show_adopted(&adopted.round)
}

fn show(args: &Args, file: Option<&PaperFile>, view: &RoundView<'_>, json: &impl Serialize) -> anyhow::Result<()> {
    if let Some(file) = file {
        let path = file.save(&paper::write(&view.document(), file.format, &view.title().to_lowercase(), &args.dir)?)?;
        terminal::note(format_args!("Wrote {}", path.display()));
    }
    if args.json {
        return terminal::print_json(json);
    }
    terminal::show(&view.blocks());
    Ok(())
}

/// The wrong folder of runs would hide money that is already released, so it is never guessed between two.
fn runs_dir(args: &Args) -> anyhow::Result<PathBuf> {
    let (here, inside, beside) = (Path::new("runs"), args.dir.join("runs"), args.dir.join("../runs"));
    let holds_only_cases = args.dir.canonicalize().is_ok_and(|dir| dir.ends_with("cases"));
    let inside = if holds_only_cases && !inside.is_dir() { beside } else { inside };
    match (&args.runs_dir, here.canonicalize(), inside.canonicalize()) {
        (Some(named), ..) if named.is_dir() => Ok(named.clone()),
        (Some(named), ..) => {
            Err(terminal::fail(format_args!("{} is not a folder", named.display()), "check --runs-dir, or make it"))
        }
        (None, Ok(one), Ok(other)) if one != other => Err(terminal::fail(
            format_args!("there are runs both in ./runs and in {}", inside.display()),
            "say with --runs-dir which holds the decisions on these cases",
        )),
        (None, Err(_), Ok(_)) => Ok(inside),
        (None, Ok(_), _) => Ok(here.into()),
        (None, Err(_), Err(_)) => {
            terminal::note(
                "There is no folder of runs here, so no decision counts as money released (see --runs-dir).",
            );
            Ok(here.into())
        }
    }
}

/// The service names no flag, so the one that answers an error is added here.
fn with_flags(mut errors: Vec<kriterion_service::Error>) -> anyhow::Error {
    for error in &mut errors {
        let flag = error.field.as_deref().map(|field| if field == "limits" { "limit" } else { field });
        if let Some((hint, flag)) = error.hint.as_mut().zip(flag) {
            *hint += &format!(" (--{})", flag.replace('_', "-"));
        }
    }
    kriterion_service::edit::Refusal(errors).into()
}

impl Terms {
    fn question(&self) -> Question {
        let pinned_in = self.pin_in.iter().map(|pin| Pin::read(Place::In, pin));
        let pinned_out = self.pin_out.iter().map(|pin| Pin::read(Place::Out, pin));
        Question {
            budget: self.budget.clone().unwrap_or_default(),
            currency: self.currency.clone(),
            basis: match self.basis {
                Some(BasisFlag::Submitted) => Basis::AsSubmitted,
                None | Some(BasisFlag::Evidence) => Basis::OnTheEvidence,
                Some(BasisFlag::Worst) => Basis::AtWorst,
            },
            new_money: self.new_money,
            limits: self.limits.clone(),
            pins: pinned_in.chain(pinned_out).collect(),
            explain: self.explain.clone(),
            slice: self.slice.clone(),
            skip_broken: self.skip_broken,
        }
    }
}
