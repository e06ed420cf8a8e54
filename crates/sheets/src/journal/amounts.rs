//! Each row's amount in whole pennies, with its sign and its currency.

use super::columns::{Columns, Money, marker, units_of_heading};
use super::rows::Rows;
use super::{JournalOptions, Notes, Why, codes};
use crate::amount::{Amount, Notation, Unclear, Units, currency, is_dash, units_in};
use crate::question::{Cause, Question, Setting, Sign};
use crate::read::{Cell, Sheet};
use crate::words::{pattern, plain, quoted};
use kriterion_core::actuals::Pennies;
use kriterion_core::problem::MAX_PROBLEMS;

/// Far past any posting, and small enough that the sum of a whole extract stays exact.
const MAX_POSTING: f64 = 1e12;

#[derive(Default)]
pub struct Amounts {
    /// One for each posting, and one for each total.
    pub postings: Vec<RowAmount>,
    pub totals: Vec<RowAmount>,
    /// One for each row that is no actual.
    pub not_actual: Vec<RowAmount>,
    /// True when columns or markers tell debits from credits, and not a sign alone.
    has_sides: bool,
}

#[derive(Clone, Default)]
pub struct RowAmount {
    /// As they are written: the debit and the credit, or the single amount and nothing.
    pub cells: [Option<Pennies>; 2],
    /// The debit less the credit.
    pub net: Pennies,
    pub currency: Option<String>,
    /// Whether the row says that it is a debit or a credit.
    pub has_side: bool,
    /// What it has as a credit, before any sign is put right.
    credit: Pennies,
}

struct Reader<'a> {
    sheet: &'a Sheet,
    columns: &'a Columns,
    options: &'a JournalOptions,
    notation: Notation,
    scale: f64,
    /// What the headings of the amounts say, and what the titles say.
    currencies: [Option<String>; 2],
    rounded: usize,
}

pub fn read(
    sheet: &Sheet,
    columns: &Columns,
    rows: &Rows,
    options: &JournalOptions,
    notes: &mut Notes,
    questions: &mut Vec<Question>,
) -> Amounts {
    let mut reader = match Reader::new(sheet, columns, rows, options, notes) {
        Ok(reader) => reader,
        Err(question) => {
            questions.push(question);
            return Amounts::default();
        }
    };
    let mut each = |rows: &mut dyn Iterator<Item = usize>, is_posting: bool| {
        let mut amounts = Vec::new();
        for row in rows {
            match reader.row(row, is_posting) {
                Ok(amount) => amounts.push(amount),
                Err(_) if questions.len() >= MAX_PROBLEMS => break,
                // One answer settles the decimal mark of them all, and one the side of each code.
                Err(asked) if is_about_decimals(&asked) && questions.iter().any(is_about_decimals) => {}
                Err(asked) if asked.cause == Cause::Sign && questions.iter().any(|it| it.message == asked.message) => {}
                Err(question) => questions.push(question),
            }
        }
        amounts
    };
    let mut postings = each(&mut rows.postings.iter().map(|entry| entry.row), true);
    let mut totals = each(&mut rows.totals.iter().map(|total| total.row), false);
    for (row, amount) in rows.balances.iter().zip(each(&mut rows.balances.iter().copied(), false)) {
        notes.leave_out(Why::Balance, "", row + 1, Some(amount.net));
    }
    let not_actual = each(&mut rows.not_actual.iter().map(|(row, _)| *row), false);
    for ((row, code), amount) in rows.not_actual.iter().zip(&not_actual) {
        notes.leave_out(Why::NotActual, code, row + 1, Some(amount.net));
    }
    if postings.len() == rows.postings.len() {
        codes::sign_by_type(sheet, columns, (&rows.postings, &mut postings), options, notes, questions);
    }
    let mut credits = postings.iter().map(|each| each.credit.0).filter(|credit| *credit != 0).peekable();
    if credits.peek().is_some() && credits.all(|credit| credit < 0) {
        notes.warnings.push("every credit is written as a negative, and is taken as an ordinary credit".into());
        for amount in postings.iter_mut().chain(&mut totals).filter(|amount| amount.credit.0 < 0) {
            amount.net += amount.credit + amount.credit;
        }
    }
    if reader.rounded > 0 {
        notes.warnings.push(format!("amounts with a fraction of a penny are rounded, in {} cells", reader.rounded));
    }
    Amounts { has_sides: postings.iter().any(|amount| amount.has_side), postings, totals, not_actual }
}

fn is_about_decimals(question: &Question) -> bool {
    let mut settings = question.answers.iter().flat_map(|answer| &answer.settings);
    settings.any(|setting| matches!(setting, Setting::Decimal(_)))
}

/// A ledger writes spend as a debit, but a statement writes it as money out. So a negative sum is asked about.
pub fn sign_of_spend(
    sheet: &Sheet,
    columns: &Columns,
    amounts: &Amounts,
    options: &JournalOptions,
    questions: &mut Vec<Question>,
) -> Sign {
    let net: Pennies = amounts.postings.iter().map(|amount| amount.net).sum();
    if !amounts.has_sides && options.costs.is_none() && net < Pennies::ZERO {
        let place = sheet.place(columns.header, columns.money.columns()[0]);
        let question = Question::new(Cause::Sign, place, "the amounts add up to less than nothing")
            .answer("spend is positive, and the negatives are credits or income", Setting::Costs(Sign::Positive))
            .answer("spend is written as a negative", Setting::Costs(Sign::Negative));
        questions.push(question);
    }
    options.costs.filter(|_| !amounts.has_sides).unwrap_or(Sign::Positive)
}

impl<'a> Reader<'a> {
    fn new(
        sheet: &'a Sheet,
        columns: &'a Columns,
        rows: &Rows,
        options: &'a JournalOptions,
        notes: &mut Notes,
    ) -> Result<Self, Question> {
        let money = columns.money.columns();
        let first = rows.postings.first().map_or(0, |entry| entry.row);
        let near = [columns.header].into_iter().chain(rows.texts.iter().copied().take_while(|row| *row < first));
        let at = |row| money.iter().map(move |column| (row, *column));
        let said =
            |(row, column): (usize, usize), read: fn(&str) -> Units| (read(&sheet.text(row, column)), row, column);
        let headings: Vec<_> = near.flat_map(at).map(|cell| said(cell, units_of_heading)).collect();
        let title_of = |row: usize| sheet.filled(row).map(|(_, cell)| cell.text()).collect::<Vec<_>>().join(": ");
        let titles: Vec<Units> = (0..columns.header).map(|row| units_in(&title_of(row).replace("::", ":"))).collect();
        if let Some((word, row, column)) =
            headings.iter().find_map(|(units, row, column)| Some((units.unclear_scale.as_ref()?, row, column)))
        {
            let message = format!("`{word}` may mean that the amounts are not in whole units");
            let question = Question::new(Cause::Scale, sheet.place(*row, *column), message);
            return Err(question.or_mend("export the amounts in full, and take that word out of the heading"));
        }
        let headings: Vec<Units> = headings.into_iter().map(|(units, ..)| units).collect();
        let scale = headings.iter().chain(&titles).find_map(|units| units.scale).unwrap_or(1.0);
        if scale != 1.0 {
            notes
                .warnings
                .push(format!("the file says that its amounts are in units of {scale}, so each is multiplied"));
        }
        let named = |units: &Units| units.currency.map(String::from);
        let unclear = || headings.iter().find_map(|units| Some(units.unclear_currency.as_ref()?.to_uppercase()));
        let currencies = [headings.iter().find_map(named).or_else(unclear), titles.iter().find_map(named)];

        // Only a figure with a mark in it can prove which mark is the decimal one.
        let read = rows.postings.iter().map(|entry| entry.row).chain(rows.totals.iter().map(|total| total.row));
        let texts = read.flat_map(at).filter_map(|(row, column)| match sheet.cell(row, column) {
            Cell::Text(text) if text.contains(['.', ',']) => Some(Cell::Text(without_side(text).0.into())),
            _ => None,
        });
        let mut notation = Notation::of(sheet, options.decimal, texts.collect::<Vec<_>>().iter());
        notation.whole_money = true;
        Ok(Self { sheet, columns, options, notation, scale, currencies, rounded: 0 })
    }

    fn row(&mut self, row: usize, is_posting: bool) -> Result<RowAmount, Question> {
        let mut amount = RowAmount::default();
        match self.columns.money {
            Money::Pair { debit, credit } => {
                amount.cells = [self.cell(row, debit, &mut amount)?.0, self.cell(row, credit, &mut amount)?.0];
                let [debit, credit] = amount.cells.map(Option::unwrap_or_default);
                (amount.net, amount.credit, amount.has_side) = (debit - credit, credit, true);
            }
            Money::Single { amount: column, marker: beside } => {
                let (figure, suffix) = self.cell(row, column, &mut amount)?;
                let (text, size) = (self.sheet.text(row, beside), figure.unwrap_or_default());
                let side = suffix.or_else(|| codes::side(self.sheet, self.columns, (row, beside?), self.options));
                // Some reports mark only the credits.
                if let Some(beside) = beside.filter(|_| is_posting && side.is_none() && !text.is_empty()) {
                    return Err(codes::ask_for_side(self.sheet, row, beside));
                }
                (amount.cells, amount.has_side) = ([figure, None], side.is_some());
                (amount.net, amount.credit) = if side == Some(-1) { (-size, size) } else { (size, Pennies::ZERO) };
            }
        }
        let listed = Some(plain(&self.sheet.text(row, self.columns.currency))).filter(|text| !text.is_empty());
        let listed = listed.map(|text| currency(&text).map_or_else(|| text.to_uppercase(), String::from));
        let [heading, title] = self.currencies.clone();
        amount.currency = amount.currency.take().or(heading).or(listed).or(title);
        Ok(amount)
    }

    /// The figure, and the side that a `Dr` or `Cr` after it names.
    fn cell(
        &mut self,
        row: usize,
        column: usize,
        of_row: &mut RowAmount,
    ) -> Result<(Option<Pennies>, Option<i64>), Question> {
        let refuse = |what: &str, mend: &str| {
            let message = format!("{} {what}", quoted(&self.sheet.text(row, column)));
            Question::new(Cause::Value, self.sheet.place(row, column), message).or_mend(mend)
        };
        let (figure, side) = match self.sheet.cell(row, column) {
            Cell::Text(text) => without_side(text),
            _ => ("", None),
        };
        let amount = match (side, figure.parse::<u32>()) {
            (_, Ok(whole)) if !figure.starts_with('0') => Some(Amount { value: whole.into(), ..Amount::default() }),
            (Some(_), _) => Some(self.notation.parse(figure).map_err(|unclear| match unclear {
                Unclear::TwoReadings(..) => refuse("could have either decimal mark", "say which, with --decimal"),
                _ => refuse("is not a number", "write a number"),
            })?),
            (None, _) => self.notation.at(self.sheet, row, column)?,
        };
        let Some(amount) = amount.map(|amount| amount.scaled(self.scale)) else { return Ok((None, None)) };
        if amount.percent || amount.value.abs() >= MAX_POSTING {
            return Err(refuse("cannot be the amount of a posting", "mend it, or leave the row out"));
        }
        let pennies = Pennies::from(amount.value);
        self.rounded += usize::from((pennies.units() - amount.value).abs() > 1e-4);
        of_row.currency = of_row.currency.take().or(amount.currency.map(String::from));
        Ok((Some(pennies).filter(|_| pennies != Pennies::ZERO || !is_dash(figure)), side))
    }
}

/// `1,200.00 CR` is `1,200.00`, as a credit.
pub fn without_side(text: &str) -> (&str, Option<i64>) {
    let has_letters = text.contains(['r', 'R']);
    match has_letters.then(|| pattern!(r"(?i)^(.*[0-9)])\s*([dc]r)\.?$").captures(text)).flatten() {
        Some(parts) => (parts.get(1).map_or(text, |figure| figure.as_str()), marker(&parts[2])),
        None => (text, None),
    }
}
