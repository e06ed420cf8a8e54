//! A review's figures, taken from the actuals.

use super::unsound;
use crate::account::ReviewForm;
use crate::{AtField, Error, Result};
use jiff::civil::Date;
use kriterion_core::actuals::{Basis, LineVariance, Pennies, Variance, comparable};
use kriterion_engine::life::{Account, Measure, typed};
use kriterion_engine::store::{Run, RunFolder};

const FIELD: &str = "from_actuals";

/// What the books give for a contract's measures.
#[derive(Clone, Debug, PartialEq)]
pub struct ReviewFigures {
    /// Each measure's name, and its sum as it would be typed.
    pub actuals: Vec<(String, String)>,
    /// The day that the sums run to.
    pub date: Date,
    /// Each sum and the extracts that it comes from.
    pub source: String,
}

/// A measure that is named after a line takes that line's sum, and one that is named as spend takes all costs.
///
/// `chosen` pairs any other measure with a line's id, `costs` or `benefits`. What `typed_form` holds is left alone,
/// and its date, if it has one, is the last day that counts.
pub fn figures_for_review(
    run: &RunFolder,
    chosen: &[(String, String)],
    typed_form: &ReviewForm,
) -> Result<ReviewFigures> {
    let account = Account::of_run(run)?;
    let refuse = |message: String, hint: &str| Error::invalid(FIELD, message, hint);
    let Some(contract) = account.contract_to_review(&run.id()) else {
        return Err(refuse(format!("`{}` has no outcome contract to review", account.case_id), "record one first"));
    };
    let log = account.actuals_folder().read().map_err(unsound)?;
    let Some((booked, through)) =
        log.booked().filter(|_| account.spending.is_some()).and_then(|all| Some((all, all.through()?)))
    else {
        return Err(refuse(format!("`{}` has no actuals", account.case_id), "import an extract first"));
    };
    let date = typed_form.date.as_deref().map(typed::date).transpose().at_field("date")?.unwrap_or(through);
    let mut booked = booked.clone();
    if date < through {
        booked = booked.with_postings(log.books().map_err(unsound)?.postings().filter(|posting| posting.date <= date));
    }
    let variance = Variance::of(&account.plan()?.0, &booked, []);
    let frozen = Run::load(account.folder(&contract.run).unwrap_or(run))?;
    let same = |a: &str, b: &str| comparable(a) == comparable(b);
    if let Some((name, _)) =
        chosen.iter().find(|(name, _)| !contract.measures.iter().any(|each| same(&each.name, name)))
    {
        return Err(refuse(format!("`{name}` is not a measure of the contract"), "name a measure, and then a line"));
    }

    let (mut actuals, mut parts) = (Vec::new(), Vec::new());
    let is_open = |measure: &&Measure| !typed_form.actuals.iter().any(|(name, _)| same(name, &measure.name));
    for measure in contract.measures.iter().filter(is_open) {
        let found = match chosen.iter().find(|(name, _)| same(name, &measure.name)) {
            Some((_, what)) => Some(sum_of(&variance, what).ok_or_else(|| {
                refuse(
                    format!("nothing is booked to `{what}` by {date}"),
                    "give a mapped line's id, `costs` or `benefits`",
                )
            })?),
            None if measure.is_total_spend(frozen.latest_case()) => sum_of(&variance, "costs"),
            None => sum_of(&variance, &measure.name).filter(|_| measure.takes_a_sum(frozen.latest_case())),
        };
        let Some((sum, what)) = found else { continue };
        let text = sum.exact(account.currency());
        parts.push(format!("{} is {what}, {text}", measure.name));
        actuals.push((measure.name.clone(), text));
    }
    if actuals.is_empty() {
        let hint = "say which takes what, as MEASURE=LINE, MEASURE=costs or MEASURE=benefits";
        return Err(refuse(
            format!("no measure that is left open is named as spend, or after a line booked by {date}"),
            hint,
        ));
    }
    let mut files: Vec<&str> = log.imports().rev().map(|(_, import)| import.file.as_str()).collect();
    files.dedup();
    // Every extract is named, since that is how a review is found when one of them is undone.
    let (files, day) = (files.join(", "), date.min(through).strftime("%-d %B %Y"));
    Ok(ReviewFigures { actuals, date, source: format!("Actuals to {day}, from {files}: {}.", parts.join("; ")) })
}

/// The sum, and words for it.
fn sum_of(variance: &Variance, what: &str) -> Option<(Pennies, String)> {
    let what = comparable(what);
    let is_named = |line: &&LineVariance| line.id.iter().chain([&line.label]).any(|name| comparable(name) == what);
    let has_unmapped = variance.lines.iter().any(|line| line.basis == Basis::Unmapped);
    match what.as_str() {
        "costs" if has_unmapped => Some((variance.costs.actual?, "all costs, with the debits not yet mapped".into())),
        "costs" => Some((variance.costs.actual?, "all costs".into())),
        "benefits" => Some((variance.benefits.actual?, "all benefits".into())),
        _ => variance.lines.iter().filter(is_named).find_map(|line| Some((line.figures.actual?, line.label.clone()))),
    }
}

impl ReviewFigures {
    /// Adds the figures to what a person typed.
    pub fn fill(self, form: &mut ReviewForm) {
        form.actuals.extend(self.actuals);
        form.date = Some(self.date.to_string());
        form.source = Some(form.source.take().map_or(self.source.clone(), |own| format!("{own}. {}", self.source)));
    }
}
