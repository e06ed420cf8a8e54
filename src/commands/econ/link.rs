use crate::act_as::ActAs;
use crate::terminal;
use kriterion_core::load::Loaded;
use kriterion_core::vocabulary::{Period, parse_word};
use kriterion_engine::case_folder::CaseFolder;
use kriterion_service::link::{self, InputRequest, LinkRequest, RangeRequest, WorkbookFile, view};
use serde_json::json;
use std::path::PathBuf;

/// How many inputs are suggested in the terminal. JSON has them all.
const SUGGESTED: usize = 12;

/// Make your own workbook the case's economics, and run its formulas. The file is never written
///
/// With no --npv, the cells that may hold the NPV are listed and nothing is changed. A later call adds to the link.
/// A CELL is a defined name or 'Sheet name!B7'.
#[derive(clap::Args)]
pub struct Args {
    /// A case folder, or its case.toml
    case: PathBuf,
    /// An .xlsx or .xlsm file
    file: PathBuf,
    /// The cell that holds the option's NPV
    #[arg(long, value_name = "CELL")]
    npv: Option<String>,
    /// A typed number to vary. It becomes the assumption ID, valued as in its cell
    #[arg(long, value_name = "ID=CELL", value_parser = parse_input)]
    input: Vec<InputRequest>,
    /// An input's lowest and highest plausible values: price=2.5..3.2, rate=8%..12% or units=-20%..+10%
    #[arg(long, value_name = "ID=LOW..HIGH", value_parser = parse_range)]
    range: Vec<RangeRequest>,
    /// The option that --npv and --cash-flows belong to. Call once for each; do_nothing is the baseline
    #[arg(long, value_name = "ID")]
    option: Option<String>,
    /// A row or column of net cash flows, which adds payback, peak funding and the chart
    #[arg(long, value_name = "RANGE")]
    cash_flows: Option<String>,
    /// year, quarter or month: what one cell of the cash flows covers, where its heading does not say
    #[arg(long, value_parser = parse_word::<Period>)]
    period: Option<Period>,
    /// What 1 in the NPV cell stands for, such as thousands, millions or 1000
    #[arg(long)]
    scale: Option<String>,
    /// The workbook's currency, which becomes the case's. Nothing is converted
    #[arg(long, value_name = "CODE")]
    currency: Option<String>,
    /// The option that is proposed. The default is the first that was linked
    #[arg(long, value_name = "ID")]
    preferred: Option<String>,
    /// Take an input or an option out of the link
    #[arg(long, value_name = "ID")]
    drop: Vec<String>,
    /// Forget the options and inputs that are linked already
    #[arg(long, requires = "npv")]
    replace: bool,
    #[command(flatten)]
    who: ActAs,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let Args {
        case,
        file,
        npv,
        input,
        range,
        option,
        cash_flows,
        period,
        scale,
        currency,
        preferred,
        drop,
        replace,
        who,
        json,
    } = args;
    let folder = CaseFolder::open(case)?;
    let file = WorkbookFile::on_disk(&folder, &file)?;
    let request = LinkRequest {
        option,
        npv,
        cash_flows,
        period,
        inputs: input,
        ranges: range,
        drop,
        scale,
        currency,
        preferred,
        replace,
    };
    let is_linked = link::stored_link(&folder.sources()?).is_some();
    if request.npv.is_none() && !(is_linked && request.asks_for_a_change()) {
        return list_candidates(&file, json);
    }

    let linked = link::link(&who.editing(folder.clone())?, &file, &request)?;
    // Someone who is already naming inputs needs no suggestions.
    let npv = request.npv.as_deref().filter(|_| json || request.inputs.is_empty());
    let behind = npv.map(|npv| link::behind(&file, npv)).transpose()?;
    linked.warnings.iter().for_each(terminal::warn);
    if json {
        let Loaded { case, appraisal } = &linked.loaded;
        return terminal::print_json(&json!({
            "written": true,
            "link": case.link(),
            "npv": appraisal.as_ref().map(|appraisal| &appraisal.preferred.npv),
            "findings": appraisal.as_ref().map(|appraisal| &appraisal.findings),
            "suggested": behind,
            "changes": linked.changes,
            "warnings": linked.warnings,
        }));
    }
    let mut blocks = view::link(&linked.loaded);
    blocks.extend(npv.zip(behind).into_iter().flat_map(|(npv, behind)| view::behind(npv, &behind, SUGGESTED)));
    terminal::show(&blocks);
    linked.changes.iter().for_each(terminal::note);
    terminal::note(match linked.loaded.case.link().is_some_and(|link| link.inputs.is_empty()) {
        true => {
            "hint: call again with --input ID=CELL --range ID=LOW..HIGH for each number that you are unsure of".into()
        }
        false => format!("hint: see the appraisal with `kriterion econ {}`", folder.path().display()),
    });
    Ok(())
}

fn list_candidates(file: &WorkbookFile, json: bool) -> anyhow::Result<()> {
    let candidates = link::npv_candidates(file)?;
    if json {
        return terminal::print_json(&json!({ "written": false, "candidates": candidates }));
    }
    terminal::show(&view::npv_candidates(&candidates));
    terminal::note("Nothing was written.\nhint: call again with --npv and one of these cells, or any other");
    Ok(())
}

fn parse_input(text: &str) -> Result<InputRequest, &'static str> {
    let (id, cell) = text.split_once('=').ok_or("write an id and a cell, as in price='Model!B7'")?;
    Ok(InputRequest { id: Some(id.trim().into()), cell: cell.into() })
}

fn parse_range(text: &str) -> Result<RangeRequest, &'static str> {
    let parts = text.split_once('=').and_then(|(id, ends)| Some((id, ends.split_once("..")?)));
    let (id, (low, high)) =
        parts.filter(|_| !text.contains("...")).ok_or("write an id and two ends, as in price=2.5..3.2")?;
    Ok(RangeRequest { input: id.trim().into(), low: low.into(), high: high.into() })
}
