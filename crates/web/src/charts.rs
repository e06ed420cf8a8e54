//! The geometry of charts. Widths are percentages and heights are pixels, so lettering keeps its size on a phone.

use kriterion_core::money::Currency;
use serde::Serialize;

/// Bars on one axis, each from a low to a high amount with a mark between.
#[derive(Clone, Debug, Serialize)]
pub struct Ranges {
    pub caption: String,
    zero: f64,
    pub rows: Vec<RangeRow>,
}

#[derive(Clone, Debug, Serialize)]
pub struct RangeRow {
    pub label: String,
    pub note: String,
    /// The row in words.
    pub alternative: String,
    low: Point,
    mid: Point,
    high: Point,
    /// The parts below and above zero, as a start and a width.
    loss: (f64, f64),
    gain: (f64, f64),
    faint: bool,
}

#[derive(Clone, Debug, Serialize)]
struct Point {
    x: f64,
    text: String,
}

pub(crate) struct Range {
    pub label: String,
    pub note: String,
    /// Low, mid and high.
    pub amounts: [f64; 3],
    /// True for figures that have been superseded.
    pub faint: bool,
}

/// A column for each period, and a line for their running total.
#[derive(Clone, Debug, Serialize)]
pub struct Columns {
    pub caption: String,
    pub alternative: String,
    zero: f64,
    width: f64,
    columns: Vec<Column>,
}

#[derive(Clone, Debug, Serialize)]
struct Column {
    x: f64,
    left: f64,
    top: f64,
    height: f64,
    negative: bool,
    total: f64,
    amount: Option<String>,
    /// Amounts stand clear of the plot, where the line cannot cross them.
    amount_y: f64,
    period: Option<String>,
}

/// Up to this many columns have room for a label each on a phone.
const LABELLED: usize = 6;

impl Ranges {
    pub(crate) fn new(caption: &str, currency: Currency<'_>, ranges: Vec<Range>) -> Self {
        Self::labelled(caption, ranges, |amount| currency.short(amount))
    }

    /// Each row has a label, a note and a low, central and high value, which `text` words.
    pub fn intervals(caption: &str, rows: Vec<(String, String, [f64; 3])>, text: fn(f64) -> String) -> Self {
        let ranges = rows.into_iter().map(|(label, note, amounts)| Range { label, note, amounts, faint: false });
        Self::labelled(caption, ranges.collect(), text)
    }

    /// Where zero lies, as a percentage of the width.
    pub fn zero(&self) -> f64 {
        self.zero
    }

    fn labelled(caption: &str, ranges: Vec<Range>, text: impl Fn(f64) -> String) -> Self {
        let x = scale(ranges.iter().flat_map(|range| range.amounts).collect(), 18.0, 82.0);
        let point = |amount: f64| Point { x: x(amount), text: text(amount) };
        let stretch = |from: f64, to: f64| (x(from), round(x(to) - x(from)));
        let row = |Range { label, note, amounts: [low, mid, high], faint }| {
            let (loss, gain) = (stretch(low.min(0.0), high.min(0.0)), stretch(low.max(0.0), high.max(0.0)));
            let (low, mid, high) = (point(low), point(mid), point(high));
            let alternative = format!("from {} to {}, with a central value of {}", low.text, high.text, mid.text);
            RangeRow { label, note, alternative, low, mid, high, loss, gain, faint }
        };
        Self { caption: caption.into(), zero: x(0.0), rows: ranges.into_iter().map(row).collect() }
    }
}

impl RangeRow {
    /// The low, central and high values: where each lies, as a percentage of the width, and its words.
    pub fn points(&self) -> [(f64, &str); 3] {
        [&self.low, &self.mid, &self.high].map(|point| (point.x, point.text.as_str()))
    }
}

impl Columns {
    pub(crate) fn new(caption: &str, currency: Currency<'_>, flows: &[(String, f64)]) -> Self {
        let amounts = || flows.iter().map(|(_, amount)| *amount);
        let totals: Vec<f64> = amounts()
            .scan(0.0, |total, amount| {
                *total += amount;
                Some(*total)
            })
            .collect();
        let y = scale(
            amounts().chain(totals.iter().copied()).collect(),
            168.0,
            if flows.len() > LABELLED { 22.0 } else { 6.0 },
        );
        let many = flows.len() > LABELLED;
        // Many columns leave a margin for the labels of the first and the last.
        let margin = if many { 7.0 } else { 0.0 };
        let step = (100.0 - 2.0 * margin) / flows.len().max(1) as f64;
        let width = (step * 0.6).min(14.0);
        let by_amount = |a: &usize, b: &usize| flows[*a].1.total_cmp(&flows[*b].1);
        let lowest = (0..flows.len()).min_by(by_amount).filter(|index| flows[*index].1 < 0.0);
        let highest = (0..flows.len()).max_by(by_amount).filter(|index| flows[*index].1 > 0.0);
        let column = |(index, (period, amount)): (usize, &(String, f64))| {
            let x = margin + step * (index as f64 + 0.5);
            Column {
                x: round(x),
                left: round(x - width / 2.0),
                top: y(amount.max(0.0)),
                height: round(y(amount.min(0.0)) - y(amount.max(0.0))),
                negative: *amount < 0.0,
                total: y(totals[index]),
                amount: (!many || [lowest, highest].contains(&Some(index))).then(|| currency.short(*amount)),
                amount_y: if many && *amount > 0.0 { 12.0 } else { 190.0 },
                period: (!many || index % flows.len().div_ceil(4) == 0).then(|| period.clone()),
            }
        };
        let columns: Vec<Column> = flows.iter().enumerate().map(column).collect();
        let labelled = columns.iter().zip(flows);
        let said = labelled.filter_map(|(column, (period, _))| Some(format!("{period}: {}", column.amount.as_ref()?)));
        let lead = if many { "Net cash at its lowest and highest" } else { "Net cash" };
        let alternative = format!("{lead}. {}.", said.collect::<Vec<_>>().join("; "));
        Self { caption: caption.into(), alternative, zero: y(0.0), width: round(width), columns }
    }
}

/// Maps amounts to positions. Zero is always on the axis.
pub(crate) fn scale(amounts: Vec<f64>, from: f64, to: f64) -> impl Fn(f64) -> f64 {
    let (low, high) =
        amounts.into_iter().fold((0.0_f64, 0.0_f64), |(low, high), amount| (low.min(amount), high.max(amount)));
    move |amount| round(from + (to - from) * if high > low { (amount - low) / (high - low) } else { 0.5 })
}

fn round(position: f64) -> f64 {
    (position * 100.0).round() / 100.0
}
