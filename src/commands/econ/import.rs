use crate::commands::upload::{self, SETTLE};
use crate::terminal;
use kriterion_core::money::{Currency, count};
use kriterion_core::vocabulary::{Kind, Period, parse_word, spoken};
use kriterion_service::import::{
    self, Decimal, Driver, EconomicsImport, EconomicsOptions, ImportError, Imported, Sign, Treat, parse_rate,
};

/// Bring in cash-flow lines and assumptions from CSV or XLSX, all or nothing, and reconcile them to the sheet
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    upload: upload::Args,
    /// Remove the case's other lines, and take the sheet's rate and horizon
    #[arg(long)]
    replace: bool,
    /// The yearly discount rate, such as 8%
    #[arg(long, visible_alias = "discount-rate", value_parser = parse_rate)]
    rate: Option<f64>,
    /// Make a row move with an assumption (Licences=as-seats) or over a range ("Build=-10%..+30%")
    #[arg(long, value_name = "ROW=BY")]
    driver: Vec<Driver>,
    /// The option that is proposed. The default is the sheet's first
    #[arg(long, value_name = "OPTION")]
    preferred: Option<String>,
    /// The period that the first column is. Period 0 is not discounted
    #[arg(long, value_name = "N", help_heading = SETTLE)]
    first_period: Option<usize>,
    /// year, quarter or month: how long a period is, where the headings do not say
    #[arg(long, value_name = "LENGTH", value_parser = parse_word::<Period>, help_heading = SETTLE)]
    period: Option<Period>,
    /// point or comma: what 1,200 and 1.200 mean
    #[arg(long, value_name = "MARK", value_parser = parse_word::<Decimal>, help_heading = SETTLE)]
    decimal: Option<Decimal>,
    /// positive or negative: how the sheet writes an ordinary cost
    #[arg(long, value_name = "SIGN", value_parser = parse_word::<Sign>, help_heading = SETTLE)]
    costs: Option<Sign>,
    /// positive or negative: how the sheet writes an ordinary benefit
    #[arg(long, value_name = "SIGN", value_parser = parse_word::<Sign>, help_heading = SETTLE)]
    benefits: Option<Sign>,
    /// cost or benefit, for rows that do not say
    #[arg(long, value_parser = parse_word::<Kind>, help_heading = SETTLE)]
    kind: Option<Kind>,
    /// What figures are multiplied by, such as 1000, in rows that give no scale of their own
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..), help_heading = SETTLE)]
    scale: Option<u32>,
    /// The case's currency, such as EUR. Nothing is converted
    #[arg(long, value_name = "CODE", help_heading = SETTLE)]
    currency: Option<String>,
    /// An empty option or kind repeats the one above
    #[arg(long, help_heading = SETTLE)]
    fill_down: bool,
    /// Leave out the row, column or note with this name, or in this cell
    #[arg(long, value_name = "ROW", help_heading = SETTLE)]
    skip: Vec<String>,
    /// Import the row with this name, though it looks like a total, a count or a working
    #[arg(long, value_name = "ROW", help_heading = SETTLE)]
    keep: Vec<String>,
    /// Say that a row or a heading is a cost, a benefit, an option or shared, as "Move to cloud=option"
    #[arg(long, value_name = "ROW=WHAT", help_heading = SETTLE)]
    treat: Vec<Treat>,
    /// Go on although this total, NPV, row or note is at odds with the lines or the case
    #[arg(long, value_name = "ROW", help_heading = SETTLE)]
    accept: Vec<String>,
    /// Remove this line of the case, whose place the sheet takes
    #[arg(long, value_name = "ID", help_heading = SETTLE)]
    drop: Vec<String>,
    /// Count this line of the case as well, though the sheet seems to have it
    #[arg(long, value_name = "ID", help_heading = SETTLE)]
    retain: Vec<String>,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let upload = args.upload;
    let options = EconomicsOptions {
        decimal: args.decimal,
        costs: args.costs,
        benefits: args.benefits,
        kind: args.kind,
        scale: args.scale.map(f64::from),
        period: args.period,
        first_period: args.first_period,
        rate: args.rate,
        currency: args.currency,
        preferred: args.preferred,
        drivers: args.driver,
        skip: args.skip,
        keep: args.keep,
        treat: args.treat,
        accept: args.accept,
        hidden: upload.hidden,
        drop: args.drop,
        retain: args.retain,
        fill_down: args.fill_down,
        replace: args.replace,
    };
    let imported = upload.import(|case, file, mode| {
        let result = import::figures(case, file, &options, mode);
        match &result {
            Ok(imported) => offer_to_link(imported.report.formulas, &upload),
            Err(ImportError::Refused(refusal)) => offer_to_link(refusal.formulas, &upload),
            Err(ImportError::Failed(_)) => {}
        }
        result
    });
    let Imported { report: done, outcome, .. } = match imported {
        Err(error) if matches!(error.downcast_ref(), Some(ImportError::Refused(why)) if import::is_own_workbook(why)) =>
        {
            return take_back(&upload);
        }
        imported => imported?,
    };
    if upload.json {
        terminal::print_json(&done)?;
    } else {
        show(&done);
        let counts = [(done.lines.len(), "line"), (done.assumptions.len(), "assumption")];
        let counts: Vec<String> =
            counts.iter().filter(|each| each.0 > 0).map(|(n, noun)| count(*n as f64, noun)).collect();
        upload.conclude(&counts.join(" and "), outcome);
    }
    done.warnings.iter().for_each(terminal::warn);
    Ok(())
}

fn take_back(upload: &upload::Args) -> anyhow::Result<()> {
    let Imported { report, outcome, .. } =
        upload.import(|case, file, mode| import::own_workbook(case, file, mode).map_err(ImportError::Failed))?;
    report.warnings.iter().for_each(terminal::warn);
    if upload.json {
        return terminal::print_json(&serde_json::json!({ "changes": report.changes, "warnings": report.warnings }));
    }
    terminal::show(&kriterion_service::link::view::returned(&report));
    upload.conclude("the workbook's inputs", outcome);
    Ok(())
}

fn offer_to_link(formulas: usize, upload: &upload::Args) {
    if formulas > 0 {
        terminal::note(format!(
            "This workbook has {}, and an import takes only their results.\nhint: `{}` keeps them live\n",
            count(formulas as f64, "formula"),
            upload.command("econ link")
        ));
    }
}

fn show(done: &EconomicsImport) {
    let currency = done.loaded.case.currency();
    list("How the sheet was read", done.reading.iter().cloned());
    lines(done, currency);
    if !done.assumptions.is_empty() {
        let rows = done.assumptions.iter().map(|each| {
            let [value, low, high] =
                [each.value, each.range[0], each.range[1]].map(|value| currency.quantity(value, each.unit.as_deref()));
            [named(&each.id, each.updated), value, low, high]
        });
        terminal::print(terminal::table(["Assumption", "Value", "Low", "High"], rows) + "\n");
    }
    let checks = done
        .reconciliation
        .iter()
        .map(|check| format!("{}{}", if check.agrees { "" } else { "DIFFERENCE: " }, check.text));
    let none = (done.reconciliation.is_empty() && !done.lines.is_empty())
        .then(|| "The sheet has no total or NPV to check against.".into());
    list("Reconciliation", checks.chain(none));
    if let Some(appraisal) = &done.loaded.appraisal {
        let (option, npv) = (spoken(&appraisal.preferred.id), currency.full(appraisal.preferred.npv.mid));
        terminal::print(terminal::wrap(format!("The case's NPV for {option} is {npv}. {}", appraisal.convention), ""));
    }
}

fn lines(done: &EconomicsImport, currency: Currency<'_>) {
    let rows = done.lines.iter().map(|line| {
        let kind = format!("{}{}", line.kind, if line.cash { "" } else { ", not cash" });
        let total = currency.full(line.values.iter().sum());
        let options = spoken(&line.options.join(", "));
        [
            named(&line.id, line.updated),
            line.cell.clone(),
            kind,
            total,
            options,
            line.driver.clone().unwrap_or_default(),
        ]
    });
    let (headings, rows): ([&str; 6], Vec<[String; 6]>) =
        (["Line", "Cell", "Kind", "Total", "Option", "Driver"], rows.collect());
    let used: Vec<usize> = (0..6).filter(|column| rows.iter().any(|row| !row[*column].is_empty())).collect();
    if !rows.is_empty() {
        let rows = rows.iter().map(|row| used.iter().map(|column| &row[*column]));
        terminal::print(terminal::table(used.iter().map(|column| headings[*column]), rows) + "\n");
    }
}

fn named(id: &str, updated: bool) -> String {
    if updated { format!("{id} (updated)") } else { id.into() }
}

fn list(title: &str, items: impl Iterator<Item = String>) {
    let items: Vec<String> = items.map(|item| terminal::wrap(item, "- ")).collect();
    if !items.is_empty() {
        terminal::print(format!("{title}\n{}\n", items.join("\n")));
    }
}
