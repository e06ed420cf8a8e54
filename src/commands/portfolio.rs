use crate::terminal;
use jiff::ZonedDateTime;
use kriterion_core::money::count;
use kriterion_engine::store::write_atomically;
use kriterion_service::account::{self, Portfolio};
use kriterion_web::PortfolioPage;
use std::path::PathBuf;

/// Show every case with its state, its money and its reviews
#[derive(clap::Args)]
pub struct Args {
    /// Also write the review dates to an iCalendar file, whose name ends in .ics
    #[arg(long, value_name = "FILE", visible_alias = "ical")]
    ics: Option<PathBuf>,
    /// The folder that holds the runs
    #[arg(long, value_name = "DIR", default_value = "runs")]
    runs_dir: PathBuf,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let now = ZonedDateTime::now();
    let portfolio = account::portfolio(&args.runs_dir, now.date())?;
    if let Some(path) = &args.ics {
        // Only a calendar's name is accepted, so a slip cannot overwrite a record or a case.
        if !path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("ics")) {
            return Err(terminal::fail(
                format_args!("{} is not the name of a calendar", path.display()),
                "end it in .ics",
            ));
        }
        write_atomically(path, portfolio.calendar(now.timestamp()).as_bytes())?;
        terminal::note(format_args!(
            "Wrote {} to {}",
            count(portfolio.reviews.len() as f64, "review date"),
            path.display()
        ));
    }
    if args.json {
        return terminal::print_json(&portfolio);
    }
    if portfolio == Portfolio::default() {
        terminal::print(format_args!("There are no runs in {}.", args.runs_dir.display()));
        terminal::note("hint: make one with `kriterion run CASE`, or set --runs-dir");
    } else {
        terminal::show(&PortfolioPage::new(&portfolio).blocks());
    }
    Ok(())
}
