//! Which way each row's money flows.

use super::context::{Context, about};
use super::table::{Row, Table};
use crate::question::{Cause, Question, Setting, Sign, Treatment};
use crate::words::quoted;
use kriterion_core::vocabulary::Kind;

/// Gives each line its `sign`. A line of no stated kind is then a cost or a benefit by its flows.
/// The signs mean nothing unless it gives no questions.
pub fn settle(table: &mut Table<'_>, context: &mut Context<'_>) -> Vec<Question> {
    let mut questions = Vec::new();
    let (sheet, options) = (table.sheet, context.options);
    for line in &mut table.lines {
        line.nature.kind = line.nature.kind.or(options.kind);
    }
    let place = |line: &Row| sheet.place(line.at.0, line.at.1);
    let cost =
        |sign: f64| table.lines.iter().find(|line| line.nature.kind == Some(Kind::Cost) && line.sum() * sign > 0.0);
    let unsorted = || table.lines.iter().filter(|line| line.nature.kind.is_none());
    let has_minus = unsorted().any(|line| line.amounts.iter().flatten().any(|amount| amount.value < 0.0));
    let convention = match (options.costs, cost(1.0), cost(-1.0)) {
        (Some(stated), ..) => stated,
        (None, Some(positive), Some(negative)) => {
            let message = format!(
                "the cost {} is negative, but {} is positive, so one is a refund",
                quoted(&negative.label),
                quoted(&positive.label)
            );
            let question = Question::new(Cause::Sign, place(negative), message)
                .answer("an ordinary cost is written as a positive", Setting::Costs(Sign::Positive))
                .answer("an ordinary cost is written as a negative", Setting::Costs(Sign::Negative));
            return vec![question.or_mend("write every cost with the same sign")];
        }
        (None, None, negative) if negative.is_some() || has_minus => Sign::Negative,
        _ => Sign::Positive,
    };
    if convention == Sign::Negative {
        context.read("Costs are written as negatives.".into());
    } else {
        for line in unsorted().filter(|line| line.amounts.iter().flatten().any(|amount| amount.value != 0.0)) {
            let message = format!("nothing says whether {} is a cost or a benefit", quoted(&line.label));
            let mut question =
                cost_or_benefit(Question::new(Cause::Sign, place(line), message), context.name(sheet, line.at));
            if questions.is_empty() {
                for kind in [Kind::Cost, Kind::Benefit] {
                    question = question.answer(format!("every such row is a {kind}"), Setting::Kind(kind));
                }
                if table.lines.iter().any(|above| above.has_own_kind && above.at < line.at) {
                    question = question.answer("an empty kind repeats the one above", Setting::FillDown);
                }
            }
            questions.push(question);
        }
    }
    // A sheet of net costs shows savings as negatives, and a sheet of flows shows losses so.
    let negative_benefit = table.lines.iter().find(|line| line.nature.kind == Some(Kind::Benefit) && line.sum() < 0.0);
    let any_positive = table.lines.iter().any(|line| line.nature.kind == Some(Kind::Benefit) && line.sum() > 0.0);
    if let Some(line) = negative_benefit.filter(|_| options.benefits.is_none() && !any_positive) {
        let question = about(Cause::Sign, sheet, line.at, "is a benefit, but is negative, and no benefit is positive")
            .answer("the sheet writes gains as negatives", Setting::Benefits(Sign::Negative))
            .answer("it is a loss", Setting::Benefits(Sign::Positive));
        questions.push(question);
    }
    for line in &mut table.lines {
        line.sign = match line.nature.kind {
            Some(Kind::Cost) if convention == Sign::Positive => -1.0,
            Some(Kind::Benefit) if options.benefits == Some(Sign::Negative) => -1.0,
            _ => 1.0,
        };
    }
    questions
}

/// Adds the answers to a question about which way one row's money goes.
pub fn cost_or_benefit(question: Question, name: String) -> Question {
    question
        .answer("it is a cost", Setting::Treat(name.clone(), Treatment::Cost))
        .answer("it is a benefit", Setting::Treat(name.clone(), Treatment::Benefit))
        .answer("it is neither", Setting::Skip(name))
}
