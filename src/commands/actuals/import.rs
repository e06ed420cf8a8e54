use super::OfCase;
use super::map::Mapping;
use crate::act_as::ActAs;
use crate::commands::upload::SETTLE;
use crate::terminal;
use jiff::Timestamp;
use kriterion_core::money::count;
use kriterion_core::vocabulary::parse_word;
use kriterion_engine::actuals::PlanBasis;
use kriterion_engine::workspace::Actor;
use kriterion_service::actuals::{
    CodeChoice, ColumnChoice, DateOrder, ImportRequest, JournalOptions, MAX_JOURNAL_BYTES, Restated,
};
use kriterion_service::import::{Decimal, Hidden, Imported, Mode, Outcome, Sign, Upload};
use serde_json::json;
use std::io::Read;
use std::path::PathBuf;

/// Read a journal extract from the accounts. Nothing counts twice, and the forecast is never changed
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    of: OfCase,
    /// A CSV or XLSX file
    file: PathBuf,
    /// Show what would be imported, and write nothing
    #[arg(long)]
    dry_run: bool,
    /// The day to which the extract is complete [default: that of its last posting]
    #[arg(long, value_name = "DATE")]
    complete_to: Option<String>,
    #[command(flatten)]
    who: ActAs,
    #[command(flatten)]
    mapping: Mapping,
    #[command(flatten)]
    answers: Answers,
}

#[derive(clap::Args)]
#[command(next_help_heading = SETTLE)]
struct Answers {
    /// The project whose rows are the case's; may be repeated. It is remembered
    #[arg(long, value_name = "NAME")]
    project: Vec<String>,
    /// Every row is the case's, whatever its project
    #[arg(long, conflicts_with = "project")]
    all_projects: bool,
    /// dmy, mdy or ymd: the order in a date such as 04/05/27
    #[arg(long, value_name = "ORDER", value_parser = parse_word::<DateOrder>)]
    dates: Option<DateOrder>,
    /// point or comma: the mark in a figure such as 1.200
    #[arg(long, value_name = "MARK", value_parser = parse_word::<Decimal>)]
    decimal: Option<Decimal>,
    /// positive or negative: how a single column of amounts writes spend
    #[arg(long, value_name = "SIGN", value_parser = parse_word::<Sign>)]
    costs: Option<Sign>,
    /// replace or add: what to do with rows that seem to restate earlier ones
    #[arg(long, value_name = "WHAT", value_parser = parse_word::<Restated>)]
    restated: Option<Restated>,
    /// Every amount is in this currency, whatever the file names
    #[arg(long, value_name = "CODE")]
    currency: Option<String>,
    /// List the rows in other currencies, and leave them out
    #[arg(long, conflicts_with = "currency")]
    skip_other_currencies: bool,
    /// Which column is the date, account, debit, credit, amount, marker, status, type, currency, project or reference
    #[arg(long, value_name = "WHAT=HEADING")]
    column: Vec<ColumnChoice>,
    /// What a status or a type means: debit, credit, count or skip, as in KG=credit or Pending=skip
    #[arg(long, value_name = "CODE=MEANING")]
    code: Vec<CodeChoice>,
    /// An empty date or account repeats the one above
    #[arg(long)]
    fill_down: bool,
    /// Leave out the row with this number
    #[arg(long, value_name = "ROW", value_delimiter = ',')]
    skip: Vec<usize>,
    /// This row is a posting, though it looks like a total, is struck out or is marked as not posted
    #[arg(long, value_name = "ROW", value_delimiter = ',')]
    keep: Vec<usize>,
    /// The total in this row may differ from its rows
    #[arg(long, value_name = "ROW", value_delimiter = ',')]
    accept: Vec<usize>,
    /// keep or skip: whether hidden rows count
    #[arg(long, value_name = "WHAT", value_parser = parse_word::<Hidden>)]
    hidden: Option<Hidden>,
    /// The sheet to read, where several hold a journal
    #[arg(long, value_name = "NAME")]
    sheet: Option<String>,
    /// Of a CSV file that is not UTF-8, such as windows-1252
    #[arg(long, value_name = "NAME")]
    encoding: Option<String>,
}

pub fn run(Args { of, file, dry_run, complete_to, who, mapping, answers }: Args) -> anyhow::Result<()> {
    let actuals = of.open()?;
    let (mode, actor) = if dry_run { (Mode::Preview, Actor::Typed) } else { (Mode::Write, who.actor(&of.case)?) };
    let mut bytes = Vec::new();
    fs_err::File::open(&file)?.take(MAX_JOURNAL_BYTES + 1).read_to_end(&mut bytes)?;
    let name = file.display().to_string();
    let upload =
        Upload { name: &name, bytes: &bytes, encoding: answers.encoding.as_deref(), sheets: answers.sheet.as_slice() };
    let (reading, restated) = (answers.reading(), answers.restated);
    let request = ImportRequest { reading, restated, mapping: mapping.assignments(), complete_to };
    let Imported { report, outcome, .. } = actuals.import(&upload, &request, mode, &actor, Timestamp::now())?;
    report.warnings.iter().map(terminal::one_line).for_each(terminal::warn);

    let statement = if dry_run { None } else { actuals.statement()? };
    if statement.as_ref().is_some_and(|statement| statement.plan_basis == PlanBasis::Draft) {
        let runs = of.runs_dir.display();
        terminal::warn(format_args!(
            "the case has no run in {runs}; if its runs are elsewhere, import again with --runs-dir"
        ));
    }
    if of.json {
        let mut json = json!(report);
        (json["written"], json["actuals"]) = (json!(outcome == Outcome::Written), json!(statement));
        return terminal::print_json(&json);
    }
    let finding = statement.iter().flat_map(|all| kriterion_web::actuals::overspend(&all.spending, all.currency()));
    terminal::show(&[report.reconciliation(), vec![report.accounts(&actuals.plan)], finding.collect()].concat());
    let rows = count(report.overlap.new_rows as f64, "new row");
    terminal::print(match outcome {
        Outcome::Written if report.overlap.new_rows == 0 => {
            "\nEvery row was already counted. Your other choices are saved.".into()
        }
        Outcome::Written => format!(
            "\nImported {rows}. The forecast is unchanged.\n`{}` sets them against the plan, and `{}` takes them back.",
            of.command("show"),
            of.command("undo")
        ),
        Outcome::AlreadyThere => "\nEvery row was already counted, so nothing changed.".into(),
        Outcome::Previewed | Outcome::Outdated => format!("\nDry run: this would import {rows}. Nothing was written."),
    });
    statement.iter().for_each(|statement| of.hint_at_mapping(&actuals, statement));
    Ok(())
}

impl Answers {
    fn reading(&self) -> JournalOptions {
        JournalOptions {
            columns: self.column.clone(),
            codes: self.code.clone(),
            dates: self.dates,
            decimal: self.decimal,
            costs: self.costs,
            hidden: self.hidden,
            fill_down: self.fill_down,
            currency: self.currency.clone(),
            skip_other_currencies: self.skip_other_currencies,
            projects: self.project.clone(),
            all_projects: self.all_projects,
            skip: self.skip.clone(),
            keep: self.keep.clone(),
            accept: self.accept.clone(),
        }
    }
}
