//! How reviewed cases have turned out, alone or beside the overrun that would erase a new case's NPV.

use crate::document::{Block, Text, Tone, text};
use kriterion_core::appraisal::Appraisal;
use kriterion_core::money::{Currency, count, percent};
use kriterion_engine::life::{Difference, Spread, TrackRecord};

/// With fewer cases than this, a median says little.
const FEW: usize = 5;
const TITLE: &str = "How forecasts have turned out";

/// For a new case. Empty while no other case has been reviewed.
pub fn beside(record: &TrackRecord, appraisal: Option<&Appraisal>) -> Vec<Block> {
    let Some(past) = sentence(record) else { return Vec::new() };
    let overrun = appraisal.and_then(|all| all.preferred.overrun_to_erase);
    let past_it = |overrun: f64| {
        record.cases.iter().filter_map(|case| case.costs).filter(|costs| costs.fraction >= overrun).count()
    };
    let own = overrun.map(|overrun| {
        let erases =
            format!(" A cost overrun of {} would erase this case's NPV", percent((overrun * 1e3).round() / 1e3));
        match record.costs {
            Some(costs) => format!("{erases}, and {} of {} overran by as much.", past_it(overrun), costs.count),
            None => erases + ".",
        }
    });
    let tone = if overrun.is_some_and(|overrun| past_it(overrun) > 0) { Tone::Caution } else { Tone::Neutral };
    vec![Block::part(TITLE, vec![Block::notice(tone, ("track-record", record.reviewed), text![past, own])])]
}

/// `None` while no case has been reviewed.
pub fn sentence(record: &TrackRecord) -> Option<String> {
    let reviewed = count(record.reviewed as f64, "reviewed case");
    let side = |what: &str, spread: Option<Spread>| match spread {
        None => format!("no {what} were measured"),
        Some(Spread { count: 1, median, .. }) => format!("{what} ran {} (1 case)", distance(median)),
        Some(Spread { count, median, lowest, highest }) => {
            format!(
                "{what} ran {} (the median of {count}, from {} to {})",
                distance(median),
                signed(lowest),
                signed(highest)
            )
        }
    };
    let fewest = record.costs.iter().chain(&record.benefits).map(|spread| spread.count).min();
    let caveat = if fewest.is_some_and(|fewest| fewest < FEW) { " That is too few to show a pattern." } else { "" };
    let (costs, benefits) = (side("costs", record.costs), side("benefits", record.benefits));
    (record.reviewed > 0).then(|| format!("Across {reviewed}, {costs}, and {benefits}.{caveat}"))
}

/// For the portfolio, with each case's figures and where they come from.
pub fn in_full(record: &TrackRecord) -> Option<Block> {
    let rows = record.cases.iter().map(|case| {
        let side = |difference: Option<Difference>| {
            let Some(Difference { forecast, outturn, fraction, source }) = difference else {
                return Text::absent("not measured");
            };
            let [forecast, outturn] = [forecast, outturn].map(|amount| Currency(&case.currency).short(amount));
            text![Text::figure(signed(fraction)), Text::aside(format!("{outturn} for {forecast}: {source}"))]
        };
        vec![text![&case.title], side(case.costs), side(case.benefits)]
    });
    let table = Block::table(TITLE, &["Case", "Costs against forecast", "Benefits against forecast"], rows);
    Some(Block::part(TITLE, vec![Block::paragraph(sentence(record)?), table]))
}

fn distance(fraction: f64) -> String {
    match (100.0 * fraction).round() {
        0.0 => "as forecast".into(),
        points => format!("{}% {} forecast", points.abs(), if points > 0.0 { "above" } else { "below" }),
    }
}

fn signed(fraction: f64) -> String {
    match (100.0 * fraction).round() {
        0.0 => "0%".into(),
        points => format!("{points:+}%"),
    }
}
