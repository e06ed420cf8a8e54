//! The workbook that Kriterion exported, coming back with changed inputs.

use super::{InputRequest, LinkRequest, Planned, RangeRequest, WorkbookFile, plan};
use crate::{Error, Result};
use kriterion_core::editor::{self, Document};
use kriterion_core::load::{CASE_FILE, ECONOMICS_FILE, Loaded, Sources, load};
use kriterion_core::money::number;
use kriterion_core::problem::Problems;
use kriterion_core::vocabulary::spoken;
use kriterion_engine::case_folder::CaseFolder;
use kriterion_sheets::{InputCell, input_cells};
use kriterion_workbook::{Role, Wanted, Workbook};

/// The NPVs of the case and of the workbook may differ by rounding alone.
const AGREEMENT: f64 = 1e-9;

/// Into a case with lines, each changed input is written back, provided that the case then gives the workbook's own
/// NPVs. A case with no lines is linked to the workbook instead.
pub fn bring_back(folder: &CaseFolder, sources: &Sources, name: &str, bytes: &[u8]) -> Result<Planned> {
    let file = WorkbookFile::uploaded(folder, name, bytes.into());
    let refused = |refusal| file.refused(&refusal, "file");
    let results = results(&*Workbook::open(bytes, &[]).map_err(refused)?);
    let wanted: Vec<Wanted> = results.iter().map(|(_, cell)| Wanted::new(cell, Role::Npv)).collect();
    let workbook = Workbook::open(bytes, &wanted).map_err(refused)?;
    let Loaded { case, appraisal } = load(sources)?;
    let Some(appraisal) = appraisal.filter(|_| case.link().is_none()) else {
        return link_it(sources, &file, &workbook, &results);
    };

    let mismatch = |what: String| {
        let hint = "link the workbook instead of importing it, or export the case again and redo the changes there";
        Error::invalid("file", format!("{}: {what}", file.name()), hint)
    };
    if let Some(code) = fact(&workbook, "Currency").filter(|code| *code != appraisal.currency) {
        return Err(mismatch(format!("it is in {code}, and the case is in {}", appraisal.currency)));
    }
    let open = |name, text: &str| Document::open(name, text).map_err(Problems::from);
    let mut files =
        [open(CASE_FILE, &sources.case)?, open(ECONOMICS_FILE, sources.economics.as_deref().unwrap_or_default())?];
    let (mut changes, mut warnings) = (Vec::new(), Vec::new());
    for input in input_cells(&case, &appraisal)? {
        let cell = find(&workbook, &input)
            .ok_or_else(|| mismatch(format!("it has no input \u{201c}{}\u{201d}", input.label)))?;
        let value = workbook.stored_number(&cell).ok_or_else(|| {
            Error::invalid(
                "file",
                format!("{}: {cell} ({}) holds no number", file.name(), input.title()),
                "type a number there, or 0",
            )
        })?;
        if (value - input.value).abs() > 1e-14 * input.value.abs() {
            files[usize::from(input.place.file == ECONOMICS_FILE)].set(&input.place.keys[..], editor::number(value));
            changes.push(format!("{}: {} becomes {} ({cell}).", input.title(), number(input.value), number(value)));
        }
    }
    for (index, assumption) in case.assumptions.iter().enumerate() {
        let key = |key: &str| format!("assumptions.{index}.{key}");
        let [Some(value), Some(low), Some(high)] =
            ["value", "range.0", "range.1"].map(|name| files[0].get(key(name))?.as_value().and_then(editor::as_number))
        else {
            continue;
        };
        if low <= high && !(low..=high).contains(&value) {
            files[0].set(key("range"), editor::numbers(&[low.min(value), high.max(value)]));
            warnings.push(format!("the range of {} is widened to hold its new value", assumption.id));
        }
    }
    if workbook.stored_text("Inputs!A2").is_some_and(|banner| banner.starts_with("WHAT-IF")) {
        warnings.push("the workbook was exported as a what-if, whose values now become the case's own".into());
    }

    let sources = Sources { case: files[0].to_string(), economics: Some(files[1].to_string()), ..sources.clone() };
    for option in load(&sources)?.appraisal.iter().flat_map(|appraisal| &appraisal.options) {
        let name = spoken(&option.id);
        let cell = results.iter().find(|(each, _)| *each == name).map(|(_, cell)| cell);
        let cell = cell.ok_or_else(|| mismatch(format!("it has no result for the option \u{201c}{name}\u{201d}")))?;
        let theirs = workbook.unproved_number(cell).map_err(refused)?;
        let size = option.present_cost.unwrap_or_default().abs() + option.npv.mid.abs() + 1.0;
        if theirs.is_none_or(|theirs| (theirs - option.npv.mid).abs() > AGREEMENT * size) {
            return Err(mismatch(format!(
                "{cell} gives {}, but the case with the same inputs gives {}. A formula was changed in the workbook, or \
                 the case has changed since it was exported",
                theirs.map_or("no number".into(), |npv| case.currency().full(npv)),
                case.currency().full(option.npv.mid),
            )));
        }
    }
    Ok(Planned { sources, changes, warnings, attachment: None })
}

/// Each option, with the assumptions as inputs.
fn link_it(
    sources: &Sources,
    file: &WorkbookFile,
    workbook: &Workbook,
    results: &[(String, String)],
) -> Result<Planned> {
    let rows = workbook.row_names("Inputs");
    let (mut inputs, mut ranges) = (Vec::new(), Vec::new());
    for (row, _) in
        rows.iter().skip_while(|(_, name)| *name != "Assumption").skip(1).take_while(|(_, name)| *name != "Constant")
    {
        let [value, low, high] = ["C", "D", "E"].map(|column| workbook.stored_number(&format!("Inputs!{column}{row}")));
        let (Some(name), Some(value)) = (workbook.stored_text(&format!("Inputs!B{row}")), value) else { continue };
        let id = format!("as-{}", editor::slug(name, "-"));
        let [low, high] = [low.unwrap_or(value).min(value), high.unwrap_or(value).max(value)].map(editor::digits);
        ranges.push(RangeRequest { input: id.clone(), low, high });
        inputs.push(InputRequest { id: Some(id), cell: name.into() });
    }
    let flows = workbook.row_names("Workings").into_iter().filter(|(_, name)| *name == "Of which cash");
    let mut flows = flows.map(|(row, _)| workbook.numbers_from(&format!("Workings!D{row}")));
    let currency = fact(workbook, "Currency").map(String::from);
    let mut planned = Planned { sources: sources.clone(), changes: Vec::new(), warnings: Vec::new(), attachment: None };
    for (index, (option, cell)) in results.iter().enumerate() {
        let request = LinkRequest {
            option: Some(option.clone()),
            npv: Some(cell.clone()),
            cash_flows: flows.next().flatten(),
            inputs: std::mem::take(&mut inputs),
            ranges: std::mem::take(&mut ranges),
            currency: currency.clone(),
            scale: Some("1".into()),
            replace: index == 0,
            ..LinkRequest::default()
        };
        let next = plan::plan(&planned.sources, file, &request)?;
        planned = Planned { warnings: [planned.warnings, next.warnings].concat(), ..next };
    }
    if results.is_empty() {
        return Err(Error::invalid(
            "file",
            format!("{}: its Results sheet lists no option", file.name()),
            "export the case again",
        ));
    }
    planned.changes.insert(
        0,
        format!("The case has no lines to write these inputs into, so it is linked to a copy of {}.", file.name()),
    );
    if results.len() > 1 {
        planned.warnings.push(format!(
            "the workbook does not say which option is proposed, so \u{201c}{}\u{201d} is",
            results[0].0
        ));
    }
    Ok(planned)
}

/// Each option's name and NPV cell. They stand in unbroken rows under "do nothing".
fn results(workbook: &Workbook) -> Vec<(String, String)> {
    let rows = workbook.row_names("Results");
    let first = rows.iter().position(|(_, name)| *name == "do nothing").map_or(rows.len(), |index| index + 1);
    let options = (first..rows.len()).take_while(|&index| rows[index].0 == rows[index - 1].0 + 1);
    options.map(|index| (rows[index].1.to_owned(), format!("Results!B{}", rows[index].0))).collect()
}

fn fact<'a>(workbook: &'a Workbook, name: &str) -> Option<&'a str> {
    let (row, _) = workbook.row_names("About").into_iter().find(|(_, each)| *each == name)?;
    workbook.stored_text(&format!("About!B{row}"))
}

/// Where an input stands now. Rows may have been added above it.
fn find(workbook: &Workbook, input: &InputCell) -> Option<String> {
    let row = match &input.name {
        Some(name) => workbook.row_of(name)?,
        None => {
            let rows = workbook.row_names("Inputs").into_iter().skip_while(|(_, name)| *name != "Series");
            rows.filter(|(_, name)| *name == input.label.trim()).min_by_key(|(row, _)| row.abs_diff(input.row))?.0
        }
    };
    Some(format!("Inputs!{}{row}", input.column))
}
