//! What cannot go with a linked workbook.

use crate::case::Economics;
use crate::problem::{Place, Problem, Problems};
use crate::vocabulary::DO_NOTHING;

pub(super) fn check(economics: &Economics, file: &Place) -> Result<(), Problems> {
    let Some(link) = &economics.workbook else { return Ok(()) };
    let (place, mut problems) = (file.at("workbook"), Vec::<Problem>::new());
    if link.options.iter().all(|option| option.id == DO_NOTHING) {
        let hint = "name the NPV cell of at least one option other than doing nothing";
        problems.push(place.at("options").problem("the workbook gives no option's NPV", hint));
    }
    if !(link.scale > 0.0 && link.scale <= 1e12) {
        problems.push(place.at("scale").problem("the scale must be above 0", "write 1000 for a sheet in thousands"));
    }
    for (index, option) in link.options.iter().enumerate().filter(|(_, option)| option.first_period > Some(1)) {
        let message = format!("the cash flows of `{}` must start in period 0 or 1", option.id);
        problems.push(place.at("options").at(index).at("first_period").problem(message, "name the whole row"));
    }
    let needs_lines = [
        ("optimism_uplift", economics.optimism_uplift.is_some()),
        ("as_of", economics.as_of.is_some()),
        ("ask_covers", !economics.ask_covers.is_empty()),
    ];
    for (key, _) in needs_lines.into_iter().filter(|(_, is_set)| *is_set) {
        let message = format!("`{key}` needs costs line by line, which a linked workbook does not give");
        problems.push(file.at(key).problem(message, "remove it, and allow for it in the workbook"));
    }
    let can_discount = economics.discount_rate.is_some() && economics.periods > 0;
    for (index, line) in economics.lines.iter().enumerate().filter(|(_, line)| !can_discount && line.at != Some(0)) {
        let message =
            format!("the line `{}` falls after the start, and the workbook's rate and horizon are not known", line.id);
        let hint = "state `discount_rate` and `periods` as the workbook has them, or put the line in the workbook";
        problems.push(file.at("lines").at(index).problem(message, hint));
    }
    if problems.is_empty() { Ok(()) } else { Err(Problems(problems)) }
}
