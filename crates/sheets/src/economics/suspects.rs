//! Rows that were read as lines, but may not be money that moves, or may repeat other rows.

use super::columns::Nature;
use super::context::{Context, about};
use super::labels::{counts_things, names_money};
use super::signs::cost_or_benefit;
use super::table::{Row, Table};
use super::totals::{is_close, restated_by};
use crate::question::{Cause, Question, Setting, Treatment};
use crate::words::{pattern, quoted, slug};
use kriterion_core::vocabulary::Kind;
use std::collections::HashSet;

/// A row this many times smaller than the largest is more likely a count than money.
const TINY: f64 = 2_000.0;
/// The same, for a row that says it is a cost or a benefit but is named as a count.
const SMALL: f64 = 20.0;

/// A row with no name is a total if it adds up its neighbours.
pub fn find_nameless_totals(table: &mut Table<'_>, context: &mut Context<'_>) {
    let mut index = 0;
    while let Some(line) = table.lines.get(index) {
        if line.label.is_empty() && restated_by(&table.lines, index).is_some() {
            let total = Row { label: "Total".into(), ..table.lines.remove(index) };
            table.totals.iter_mut().filter(|(above, _)| *above > index).for_each(|(above, _)| *above -= 1);
            table.totals.insert(table.totals.partition_point(|(above, _)| *above <= index), (index, total));
            continue;
        } else if line.label.is_empty() {
            let question = Question::new(
                Cause::Value,
                table.sheet.place(line.at.0, line.at.1),
                "this row has figures but no name",
            );
            context.ask(
                question
                    .answer("it is to be left out", Setting::Skip(context.name(table.sheet, line.at)))
                    .or_mend("name it"),
            );
        }
        index += 1;
    }
}

pub fn raise_doubts(table: &Table<'_>, context: &mut Context<'_>) {
    let lines = &table.lines;
    let largest = lines.iter().map(Row::largest).fold(0.0, f64::max);
    let counts: Vec<Option<&str>> = lines.iter().map(|line| sign_of_a_count(line, table, largest)).collect();
    let has_counts = table.has_counts || counts.iter().any(Option::is_some);
    let mut names = HashSet::new();
    for (index, line) in lines.iter().enumerate() {
        let is_repeat = !names.insert((
            slug(&line.label, " "),
            &line.options,
            line.section,
            line.nature.kind.map(|kind| kind == Kind::Cost),
            &line.id,
        ));
        if line.said.keep || line.label.is_empty() || line.largest() == 0.0 {
            continue;
        }
        let (name, own) = (|| context.name(table.sheet, line.at), vec![line.at.0]);
        let restated = |why: String| {
            about(Cause::Restated, table.sheet, line.at, why)
                .answer("other rows already hold this money", Setting::Skip(name()))
                .answer("it is a cost or a benefit of its own", Setting::Keep(name()))
        };
        let with = |others: &[Row]| others.iter().chain([line]).map(|row| row.at.0).collect();
        let previous = &lines[index.saturating_sub(1)..index];
        let among_counts = (has_counts && is_unvouched(line))
            .then_some("is in a table that has counts, and nothing says that it is money");
        let (question, rows) = if let Some(others) = restated_by(lines, index) {
            (restated("equals the sum of the rows next to it, so it may be a subtotal".into()), with(&lines[others]))
        } else if let Some(why) = counts[index].or(among_counts) {
            (may_not_be_money(table, line, why, context), own)
        } else if let Some(total) = bottom_line_above(table, index) {
            (
                restated(format!("stands below {}, so it may be a memo or a working", quoted(&total.label))),
                with(previous),
            )
        } else if is_repeat {
            let question =
                restated("has the name of an earlier row, so it may be a copy, or belong to another option".into());
            (question.or_mend("give each row a name of its own, or add an Option column"), with(previous))
        } else if is_part_of_previous(table, index) {
            (restated(format!("may be a part of the row above, {}", quoted(&previous[0].label))), with(previous))
        } else if let Some(question) = against_its_name(table, line, context) {
            (question, with(previous))
        } else {
            continue;
        };
        context.doubt(question, rows);
    }
}

pub fn may_not_be_money(table: &Table<'_>, line: &Row, why: &str, context: &Context<'_>) -> Question {
    let name = context.name(table.sheet, line.at);
    about(Cause::NotMoney, table.sheet, line.at, why)
        .answer("it is a count, a price or a working", Setting::Skip(name.clone()))
        .answer("it is money paid or received in each period", Setting::Keep(name))
}

/// True for a positive row that only its sign makes a benefit.
fn is_unvouched(line: &Row) -> bool {
    line.nature.kind.is_none()
        && !line.shows_currency()
        && !names_money(&line.label)
        && line.values().all(|value| value >= 0.0)
}

fn sign_of_a_count(line: &Row, table: &Table<'_>, largest: f64) -> Option<&'static str> {
    let is_bare = !line.shows_currency() && !names_money(&line.label) && line.values().all(|value| value >= 0.0);
    let others_say_benefit = || table.lines.iter().any(|other| other.sum() > 0.0 && names_money(&other.label));
    let is_plural = || pattern!(r"^\w+[^s]s( \w+ed| sold| made| in use)?$").is_match(&slug(&line.label, " "));
    // A volume that varies, times a price, is another row.
    let drives = |other: &Row| {
        let ratio = other.sum() / line.sum();
        let varies = line.values().any(|value| value != 0.0 && value != line.largest());
        varies
            && ratio.abs() > 1.0
            && line.values().zip(other.values()).all(|(own, its)| is_close(own * ratio, its, 0.0))
    };
    match () {
        _ if !is_bare || line.largest() == 0.0 || line.said.keep => None,
        _ if counts_things(&line.label) && (!line.has_own_kind || line.largest() * SMALL < largest) => {
            Some("may be a count, and not money")
        }
        _ if line.has_own_kind => None,
        _ if line.largest() * TINY < largest => {
            Some("is so much smaller than the other rows that it may be a count or a price")
        }
        _ if table.lines.iter().filter(|other| other.shows_currency()).count() * 2 > table.lines.len() => {
            Some("has no currency sign, where most rows have one, so it may be a count")
        }
        _ if is_unvouched(line) && ((is_plural() && others_say_benefit()) || table.lines.iter().any(drives)) => {
            Some("may be a count: only its sign says that it is money coming in")
        }
        _ => None,
    }
}

/// The net total that ended the block to which this line would belong.
fn bottom_line_above<'a>(table: &'a Table<'_>, index: usize) -> Option<&'a Row> {
    let is_bottom_line = |(above, total): &&(usize, Row)| {
        let words = slug(&total.label, " ");
        let has_both_signs =
            [1.0, -1.0].iter().all(|sign| table.lines[..*above].iter().any(|line| line.sum() * sign > 0.0));
        let is_net = pattern!(
            r"^(net( cash ?flows?| cash| benefits?| position| flows?| total)?|grand total|(free )?cash ?flows?)$"
        )
        .is_match(&words);
        (1..=index).contains(above)
            && table.lines[above - 1].options == table.lines[index].options
            && (is_net || (words == "total" && has_both_signs))
    };
    table.totals.iter().find(is_bottom_line).map(|(_, total)| total)
}

/// A row that is indented under a larger one, or whose name says that it is included.
fn is_part_of_previous(table: &Table<'_>, index: usize) -> bool {
    let line = &table.lines[index];
    let indent = |row: &Row| {
        (row.at.1, table.sheet.indents.get(&row.at).copied().unwrap_or(0), row.label.starts_with(['-', '–', '•', '>']))
    };
    let siblings = table.lines[..index].iter().rev().take_while(|row| row.section == line.section);
    let parent = siblings.take(50).find(|row| indent(row) < indent(line));
    let is_within = |parent: &Row| {
        line.values().zip(parent.values()).all(|(part, whole)| part * whole >= 0.0 && part.abs() <= whole.abs())
    };
    let heading =
        slug(&table.sheet.text(line.section, table.sheet.filled(line.section).next().map(|(column, _)| column)), " ");
    let says_so = pattern!(
        r"^(incl|including|includes|memo|memorandum|thereof|of which|for info\w*)\b|\b(memo|included above|in the above)\b"
    );
    index > 0
        && (parent.is_some_and(is_within)
            || says_so.is_match(&slug(&line.label, " "))
            || (line.section > 0 && says_so.is_match(&heading)))
}

/// A row whose name points the other way from its sign or its heading, or to another option.
fn against_its_name(table: &Table<'_>, line: &Row, context: &Context<'_>) -> Option<Question> {
    let (words, name) = (slug(&line.label, " "), context.name(table.sheet, line.at));
    let ask = |cause, why: &str, when: &str| {
        about(cause, table.sheet, line.at, why).answer(when, Setting::Keep(name.clone()))
    };
    let names_option =
        pattern!(r"\b(option \w{1,2}|do nothing|status quo|(low|high|best|worst) case)\b").is_match(&words);
    let is_variant = pattern!(r"(?i)\((low|high|base|best|worst|draft|old|v[0-9]+)\)").is_match(&line.label);
    if is_variant || (names_option && line.options.is_empty()) {
        let question = ask(
            Cause::Heading,
            "may belong to one option or scenario, but would be added to the other rows",
            "it counts with all the other rows",
        );
        return Some(question.answer("it is to be left out", Setting::Skip(name)).or_mend("add an Option column"));
    }
    let is_a_gain =
        pattern!(r"\b(lower|less|fewer|reduced|retired|cut|recovered|refunds?|rebates?|old|legacy|no|released)\b")
            .is_match(&words);
    let is_positive = line.values().all(|value| value >= 0.0);
    match (Nature::of(&line.label).kind, line.nature.kind) {
        _ if line.has_own_kind || !is_positive => None,
        (_, Some(kind)) if pattern!(r"^(less|minus|deduct) ").is_match(&words) => {
            let why = format!("is positive and stands among the {kind}s, but may be taken off them");
            Some(cost_or_benefit(about(Cause::Sign, table.sheet, line.at, why), name))
        }
        (Some(Kind::Cost), None)
            if !is_a_gain && table.lines.iter().any(|other| other.nature.kind.is_none() && other.sum() < 0.0) =>
        {
            let question = ask(
                Cause::Sign,
                "is named as a cost, but is positive where costs are negative",
                "it is money coming in",
            );
            Some(question.or_mend("write its figures as negatives"))
        }
        (Some(Kind::Benefit), Some(Kind::Cost)) if pattern!(r"\b(savings?|income|avoided)$").is_match(&words) => {
            let question = ask(Cause::Sign, "is named as a benefit, but stands among the costs", "it is a cost");
            Some(question.answer("it is a benefit", Setting::Treat(name, Treatment::Benefit)))
        }
        _ => None,
    }
}
