//! An extract's own totals, which are checked and never counted.

use super::amounts::{Amounts, RowAmount};
use super::columns::{Columns, Money};
use super::rows::Rows;
use super::{JournalOptions, Notes};
use crate::question::{Cause, Question, Setting};
use crate::read::Sheet;
use kriterion_core::actuals::Pennies;
use kriterion_core::money::Currency;
use kriterion_core::problem::MAX_PROBLEMS;

/// The first column, the second, the net and the net's debits alone, each over some rows.
type Sums = [Pennies; 4];

/// Gives how many agree. A total may cover the rows back to any other total or title, or on to one.
pub fn check(
    sheet: &Sheet,
    columns: &Columns,
    rows: &Rows,
    amounts: &Amounts,
    options: &JournalOptions,
    notes: &mut Notes,
    questions: &mut Vec<Question>,
) -> usize {
    // A total may cover the rows that are no actuals, or leave them out, so both sums are kept.
    let postings = rows.postings.iter().zip(&amounts.postings).map(|(entry, amount)| (entry.row, amount, true));
    let others = rows.not_actual.iter().zip(&amounts.not_actual).map(|((row, _), amount)| (*row, amount, false));
    let mut all: Vec<(usize, &RowAmount, bool)> = postings.chain(others).collect();
    all.sort_by_key(|(row, ..)| *row);
    let running = [true, false].map(|takes_others| {
        let mut running = vec![Sums::default()];
        for (_, RowAmount { cells, net, .. }, is_posting) in &all {
            let (last, [first, second]) = (running[running.len() - 1], cells.map(Option::unwrap_or_default));
            let next = [last[0] + first, last[1] + second, last[2] + *net, last[3] + (*net).max(Pennies::ZERO)];
            running.push(if *is_posting || takes_others { next } else { last });
        }
        running
    });
    let postings_above = |row: usize| all.partition_point(|(other, ..)| *other < row);
    let breaks = rows.totals.iter().map(|total| total.row).chain(rows.texts.iter().copied());
    let mut edges: Vec<usize> = breaks.map(postings_above).chain([0, all.len()]).collect();
    edges.sort_unstable();
    edges.dedup();
    let between = |a: usize, b: usize| -> [Sums; 2] {
        running.each_ref().map(|sums| std::array::from_fn(|at| sums[edges[a.max(b)]][at] - sums[edges[a.min(b)]][at]))
    };

    let mut agreed = 0;
    for (total, stated) in rows.totals.iter().zip(&amounts.totals) {
        let here = edges.partition_point(|edge| *edge < postings_above(total.row));
        let around = (1..edges.len()).flat_map(|step| [here.checked_sub(step), Some(here + step)]).flatten();
        let mut spans = around.filter(|other| *other < edges.len()).flat_map(|other| between(here, other));
        let is_nil = stated.cells.iter().flatten().all(|cell| *cell == Pennies::ZERO);
        if spans.any(|sums| agrees(columns.money, stated, sums)) {
            agreed += 1;
        } else if options.accept.contains(&(total.row + 1)) {
            notes.warnings.push(format!("the total in row {} differs from its rows, as you accepted", total.row + 1));
        } else if !is_nil {
            let [sums, _] = between(here, if here == 0 { edges.len() - 1 } else { here - 1 });
            let place = sheet.place(total.row, columns.money.columns()[0]);
            let (message, number) =
                (difference(columns.money, stated, sums, total.is_labelled), (total.row + 1).to_string());
            let mut question = Question::new(Cause::Difference, place, message)
                .answer("the rows are right, and the total is not", Setting::Accept(number.clone()));
            if !total.is_labelled || !sheet.text(total.row, columns.reference).is_empty() {
                let settings = vec![Setting::Keep(number), Setting::FillDown];
                question = question
                    .answer_with("it is a posting, whose empty date or account repeats the one above", settings);
            }
            questions.push(question.or_mend("export the journal again, since rows may be missing or altered"));
        }
        if questions.len() >= MAX_PROBLEMS {
            break;
        }
    }
    agreed
}

/// Balanced journals net to nothing however many are missing, so a total of both sides must match on both.
fn agrees(money: Money, stated: &RowAmount, [first, second, net, debits]: Sums) -> bool {
    let size = |amount: Pennies| amount.max(-amount);
    match (money, stated.cells.map(|cell| cell.filter(|amount| *amount != Pennies::ZERO))) {
        (Money::Pair { .. }, [Some(debit), Some(credit)]) => debit == first && size(credit) == size(second),
        (Money::Pair { .. }, [Some(debit), None]) => debit == first || debit == net,
        (Money::Pair { .. }, [None, Some(credit)]) => size(credit) == size(second) || stated.net == net,
        (Money::Single { .. }, [Some(total), _]) => [first, net, debits, debits - net].map(size).contains(&size(total)),
        (_, [None, _]) => net == Pennies::ZERO,
    }
}

fn difference(money: Money, stated: &RowAmount, [first, second, net, _]: Sums, is_labelled: bool) -> String {
    let figure = |amount: Pennies| amount.exact(Currency("")).replace(' ', "");
    let [debit, credit] = stated.cells.map(|cell| figure(cell.unwrap_or_default()));
    let (says, rows) = match money {
        Money::Pair { .. } => {
            (format!("debits of {debit} and credits of {credit}"), format!("{} and {}", figure(first), figure(second)))
        }
        Money::Single { .. } => (figure(stated.net), figure(net)),
    };
    let what = if is_labelled { "this total" } else { "this row, which has no date or account and may be a total," };
    format!("{what} gives {says}, but its rows come to {rows}")
}
