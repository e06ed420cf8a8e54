//! Reconciles the lines to the sheet's own totals.

use super::Check;
use super::context::{Context, about};
use super::labels::may_name_a_line;
use super::table::{Row, Table};
use crate::question::{Cause, Question, Setting};
use crate::words::{quoted, slug};
use kriterion_core::money::{Currency, count};
use kriterion_core::vocabulary::{Class, DO_NOTHING, Kind};
use std::collections::BTreeSet;
use std::ops::Range;

/// Some lines, each with the sign that it is added with.
type Terms<'a> = Vec<(f64, &'a Row)>;

pub fn reconcile(table: &Table<'_>, currency: Currency<'_>, context: &Context<'_>) -> Vec<Check> {
    let mut checks: Vec<Check> =
        (0..table.totals.len()).map(|index| total_row(table, index, currency, context)).collect();
    let stated: Vec<_> = table.lines.iter().filter_map(|line| Some((line, line.total?))).collect();
    let before = checks.len();
    for (line, total) in &stated {
        let slack = line.amounts.iter().flatten().chain([total]).map(|amount| amount.step / 2.0).sum();
        if !is_close(line.sum(), total.value, slack) {
            let (sheet, lines) = (currency.full(total.value), currency.full(line.sum()));
            let text = format!("{} has a total of {sheet}, but its periods add up to {lines}.", name(table, line));
            let question =
                Question::new(Cause::Difference, table.sheet.place(line.at.0, line.at.1), text.trim_end_matches('.'))
                    .answer("the periods are right", Setting::Accept(context.name(table.sheet, line.at)))
                    .or_mend("correct the row, or add the periods that it lacks");
            let question = Some(question).filter(|_| !line.said.accept);
            checks.push(Check {
                question,
                ..Check::new(false, total.value, line.sum(), text + " The periods are imported.")
            });
        }
    }
    if checks.len() == before && !stated.is_empty() {
        let text = format!("The Total column agrees with the periods of {}.", count(stated.len() as f64, "line"));
        let (sheet, imported) =
            stated.iter().fold((0.0, 0.0), |sums, (line, total)| (sums.0 + total.value, sums.1 + line.sum()));
        checks.push(Check::new(true, sheet, imported, text));
    }
    checks
}

/// A line that was taken for a total ends its heading, and so leaves the rows after it with no kind.
pub fn may_be_lines(table: &Table<'_>, context: &Context<'_>) -> Vec<Question> {
    let ends_a_heading = |(above, total): &&(usize, Row)| {
        total.nature.kind.is_some() && table.lines.get(*above).is_some_and(|next| next.nature.kind.is_none())
    };
    let totals = table.totals.iter().filter(ends_a_heading).map(|(_, total)| total);
    let question = |total: &Row| {
        let name = context.name(table.sheet, total.at);
        about(Cause::Restated, table.sheet, total.at, "is named like a total, but may be a line")
            .answer("it is a cost or a benefit of its own", Setting::Keep(name.clone()))
            .answer("it is a total", Setting::Accept(name))
    };
    totals.filter(|total| may_name_a_line(&total.label) && !total.said.accept).map(question).collect()
}

/// The neighbours that a row adds up, period by period or as a running total, if it does.
pub fn restated_by(lines: &[Row], index: usize) -> Option<Range<usize>> {
    let line = &lines[index];
    let net = |row: &Row| if row.nature.kind == Some(Kind::Cost) { -row.sum().signum() } else { 1.0 };
    let run = |target: &Row, neighbours: &mut dyn Iterator<Item = &Row>, weight: &dyn Fn(&Row) -> f64| {
        let (mut terms, mut sum) = (Terms::new(), 0.0);
        let is_peer =
            |row: &&Row| !line.has_own_kind || (row.nature.kind == line.nature.kind && row.options == line.options);
        let found = neighbours.take(100).take_while(is_peer).position(|row| {
            terms.extend((row.largest() != 0.0).then(|| (weight(row), row)));
            sum += weight(row) * row.sum();
            terms.len() > 1
                && is_close(sum, target.sum(), sum.abs() * 0.01)
                && differences(&terms, target).next().is_none()
        });
        found.map(|at| at + 1)
    };
    let above = |target: &Row, weight: &dyn Fn(&Row) -> f64| run(target, &mut lines[..index].iter().rev(), weight);
    let found = || {
        let by_period = per_period(line);
        let length =
            [line, &by_period].into_iter().find_map(|target| above(target, &|_| 1.0).or_else(|| above(target, &net)));
        let below = || run(line, &mut lines[index + 1..].iter(), &|_| 1.0).map(|length| index + 1..index + 1 + length);
        length.map(|length| index - length..index).or_else(below)
    };
    (line.largest() != 0.0).then(found)?
}

/// A running total, as the amount that each period adds.
fn per_period(total: &Row) -> Row {
    let mut total = total.clone();
    for period in (1..total.amounts.len()).rev() {
        if let [Some(before), Some(now)] = &mut total.amounts[period - 1..=period] {
            (now.value, now.step) = (now.value - before.value, now.step + before.step);
        }
    }
    total
}

/// A total by period, and the sums that it may mean.
fn meanings<'a>(table: &'a Table<'_>, index: usize) -> (Row, Vec<Terms<'a>>) {
    let total = &table.totals[index].1;
    let words = slug(&total.label, " ");
    let is_running = words.contains("cumulative") || (words.contains("running") && !words.contains("running cost"));
    (if is_running { per_period(total) } else { total.clone() }, candidates(table, index, &words))
}

/// For each total that agrees, the rows that it vouches for.
pub fn confirmations(table: &Table<'_>) -> Vec<Vec<usize>> {
    let vouched = |index: usize| {
        let (total, candidates) = meanings(table, index);
        candidates.iter().find(|terms| differences(terms, &total).next().is_none()).map(confirmed)
    };
    (0..table.totals.len()).filter_map(vouched).collect()
}

fn total_row(table: &Table<'_>, index: usize, currency: Currency<'_>, context: &Context<'_>) -> Check {
    let (total, candidates) = meanings(table, index);
    let exact = candidates.iter().find(|terms| differences(terms, &total).next().is_none());
    let imported = |terms: &Terms<'_>| terms.iter().map(|(sign, row)| sign * row.sum()).sum::<f64>();
    let distance = |terms: &&Terms<'_>| {
        let found: Vec<(usize, f64)> = differences(terms, &total).take(24).collect();
        (left_out(terms, &total, &found).is_none(), found.len(), (imported(terms) - total.sum()).abs() as u64)
    };
    let every_line: Terms<'_> = table.lines.iter().map(|row| (row.sign, row)).collect();
    let terms = exact.or_else(|| candidates.iter().min_by_key(distance)).unwrap_or(&every_line);
    let lines = count(terms.len() as f64, "line");
    let found: Vec<(usize, f64)> = differences(terms, &total).collect();
    let text = match found.first() {
        None => format!("{} agrees with {lines} in every period.", name(table, &total)),
        Some(&(period, sum)) => {
            let heading = quoted(&table.sheet.text(table.timeline.header, table.timeline.columns[period]));
            let (sheet, sum) = (currency.full(total.value(period)), currency.full(sum));
            let others = if found.len() > 1 {
                format!(", and it differs in {} too", count(found.len() as f64 - 1.0, "other period"))
            } else {
                String::new()
            };
            format!(
                "{} has {sheet} under {heading} where the sum of {lines} is {sum}{others}. {}",
                name(table, &total),
                cause(table, terms, &total, &found)
            )
        }
    };
    let mut check = Check::new(exact.is_some(), total.sum(), imported(terms), text);
    if check.agrees {
        return check;
    }
    let name_of = |row: &Row| context.name(table.sheet, row.at);
    let (place, accept) = (table.sheet.place(total.at.0, total.at.1), Setting::Accept(name_of(&total)));
    let question = match left_out(terms, &total, &found) {
        Some(row) => Question::new(Cause::Difference, place, check.text.trim_end_matches('.'))
            .answer(format!("{} is to be left out", quoted(&row.label)), Setting::Skip(name_of(row)))
            .answer("it counts, and the total is wrong", accept),
        None if may_name_a_line(&total.label) => about(
            Cause::Difference,
            table.sheet,
            total.at,
            "is named like a total, but is not the sum of the rows near it",
        )
        .answer("it is a cost or a benefit of its own", Setting::Keep(name_of(&total)))
        .answer("it is a total, and the lines are right", accept),
        None => Question::new(Cause::Difference, place, check.text.trim_end_matches('.'))
            .answer("the lines are right", accept)
            .answer("this row is a cost or a benefit of its own", Setting::Keep(name_of(&total))),
    };
    check.question = Some(question.or_mend("correct the sheet")).filter(|_| !total.said.accept);
    check.text += " The lines are imported, not the total.";
    check
}

/// The rows that an agreeing total vouches for: it adds them as the import does, and rounding could not hide one.
fn confirmed(terms: &Terms<'_>) -> Vec<usize> {
    let direction = |(weight, row): &(f64, &Row)| weight * row.sign;
    let is_as_read = terms.len() > 1 && terms.iter().all(|term| direction(term) == direction(&terms[0]));
    let rounding: f64 =
        terms.iter().map(|(_, row)| row.amounts.iter().flatten().map(|each| each.step).fold(0.0, f64::max)).sum();
    terms.iter().filter(|(_, row)| is_as_read && row.largest() > rounding).map(|(_, row)| row.at.0).collect()
}

fn cause(table: &Table<'_>, terms: &Terms<'_>, total: &Row, found: &[(usize, f64)]) -> String {
    if let Some(row) = left_out(terms, total, found) {
        format!("The sheet's total leaves out {}.", name(table, row))
    } else if found.iter().all(|(period, sum)| is_close(-sum, total.value(*period), 0.5)) {
        "The signs are opposite: check which lines are costs.".into()
    } else {
        "Look for a typed-over figure or a missing row.".into()
    }
}

/// The one line without which the terms would match the total.
fn left_out<'a>(terms: &Terms<'a>, total: &Row, found: &[(usize, f64)]) -> Option<&'a Row> {
    let explains = |(sign, row): &&(f64, &Row)| {
        found.iter().all(|(period, sum)| is_close(sum - sign * row.value(*period), total.value(*period), 0.5))
    };
    terms.iter().find(explains).filter(|_| terms.len() > 1).map(|(_, row)| *row)
}

/// The sums that a total may mean, the likeliest first.
fn candidates<'a>(table: &'a Table<'_>, index: usize, words: &str) -> Vec<Terms<'a>> {
    let (lines, (above, total)) = (&table.lines, &table.totals[index]);
    let stops = || table.totals.iter().map(|(at, _)| *at);
    let since = stops().filter(|at| at < above).max().unwrap_or(0);
    let until = stops().find(|at| at > above).unwrap_or(lines.len());
    let section = lines.iter().position(|line| line.section == total.section).unwrap_or(0).min(*above);
    let mut scopes = vec![since..*above, section..*above, 0..*above, 0..lines.len(), *above..until];
    scopes.dedup();

    let is_cost = |row: &Row| row.nature.kind.map_or(row.sum() < 0.0, |kind| kind == Kind::Cost);
    let filters: [&dyn Fn(&Row) -> bool; 6] = [
        &|_| true,
        &is_cost,
        &|row| !is_cost(row),
        &|row| row.nature.cash != Some(false),
        &|row| row.nature.class == Some(Class::Capex),
        &|row| is_cost(row) && row.nature.class != Some(Class::Capex),
    ];
    // A net figure has both sides in it, and its sign says which way the money goes.
    let is_net = words.split(' ').any(|word| word == "net");
    let filters = if is_net { vec![filters[0], filters[3]] } else { filters.into() };
    let weights: [fn(&Row) -> f64; 3] = [|row| row.sign, |_| 1.0, |row| -row.sign];
    let weights = &weights[..if is_net && !words.contains("cost") { 1 } else { 3 }];

    let named: BTreeSet<&str> = if total.options.is_empty() {
        lines.iter().flat_map(|line| &line.options).map(String::as_str).collect()
    } else {
        total.options.iter().map(String::as_str).collect()
    };
    let views = named.into_iter().take(31).flat_map(|option| [(Some(option), false), (Some(option), true)]);
    let mut candidates = Vec::new();
    for (option, against_nothing) in views.chain([(None, false)]) {
        let side = |row: &Row| {
            f64::from(option.is_none_or(|id| row.belongs_to(id)))
                - f64::from(against_nothing && row.belongs_to(DO_NOTHING))
        };
        for scope in &scopes {
            for filter in &filters {
                let rows = || lines[scope.clone()].iter().filter(|row| filter(row) && side(row) != 0.0);
                candidates.extend(
                    weights
                        .iter()
                        .map(|weight| rows().map(|row| (side(row) * weight(row), row)).collect::<Terms<'_>>()),
                );
            }
        }
    }
    candidates.retain(|terms| !terms.is_empty());
    candidates
}

/// The periods in which the terms miss the total by more than rounding, with what they come to.
fn differences<'a>(terms: &'a Terms<'_>, total: &'a Row) -> impl Iterator<Item = (usize, f64)> + 'a {
    (0..total.amounts.len()).filter_map(move |period| {
        let sum: f64 = terms.iter().map(|(sign, row)| sign * row.value(period)).sum();
        let steps = terms
            .iter()
            .map(|(_, row)| *row)
            .chain([total])
            .filter_map(|row| row.amounts[period])
            .map(|amount| amount.step);
        // Rounding each term can move a sum, but not by much of itself.
        let slack = (steps.sum::<f64>() / 2.0).min(0.02 * sum.abs());
        (!is_close(sum, total.value(period), slack)).then_some((period, sum))
    })
}

pub fn is_close(a: f64, b: f64, slack: f64) -> bool {
    (a - b).abs() <= slack + 1e-9 * a.abs().max(b.abs()).max(1.0)
}

fn name(table: &Table<'_>, row: &Row) -> String {
    format!("{} ({})", quoted(&row.label), table.sheet.address(row.at.0, row.at.1))
}
