//! The geometry of charts. Widths are percentages and heights are pixels, so lettering keeps its size on a phone.

use kriterion_core::appraisal::running;
use kriterion_core::money::Currency;
use serde::Serialize;

/// Bars on one axis, each from a low to a high amount with a mark between.
#[derive(Clone, Debug, Serialize)]
pub struct Ranges {
    pub caption: String,
    /// What the ends of a bar are amounts of. It is printed before each, since a row's note has amounts too.
    measure: &'static str,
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
    /// True if the zero line has a gap here, where it could strike through an amount.
    gap_at_zero: bool,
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

/// A column for each period, and a line for their running total. Each amount that it prints is named beside it.
#[derive(Clone, Debug, Serialize)]
pub struct Columns {
    pub caption: String,
    pub alternative: String,
    pub(crate) height: f64,
    zero: f64,
    width: f64,
    columns: Vec<Column>,
    callouts: Vec<Callout>,
}

#[derive(Clone, Debug, Serialize)]
struct Column {
    x: f64,
    left: f64,
    top: f64,
    height: f64,
    negative: bool,
    total: f64,
    period: Option<String>,
}

/// A point of the running total, with a leader to its words. They stand clear of the plot, where no line crosses them.
#[derive(Clone, Debug, Serialize)]
struct Callout {
    x: f64,
    y: f64,
    leader_y: f64,
    text_y: f64,
    anchor: &'static str,
    shift: f64,
    text: String,
}

/// Up to this many columns have room for a label each on a phone.
const LABELLED: usize = 7;
/// The most that the words beside a bar take up, as a percentage of the width.
const AMOUNT_WIDTH: f64 = 18.0;
const PLOT_TOP: f64 = 22.0;
const PLOT_BOTTOM: f64 = 118.0;

impl Ranges {
    /// Ranges of net present value.
    pub(crate) fn new(caption: &str, currency: Currency<'_>, ranges: Vec<Range>) -> Self {
        Self { measure: "NPV ", ..Self::labelled(caption, ranges, |amount| currency.short(amount)) }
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
        let x = scale(ranges.iter().flat_map(|range| range.amounts).collect(), AMOUNT_WIDTH, 100.0 - AMOUNT_WIDTH);
        let point = |amount: f64| Point { x: x(amount), text: text(amount) };
        let stretch = |from: f64, to: f64| (x(from), round(x(to) - x(from)));
        let row = |Range { label, note, amounts: [low, mid, high], faint }| {
            let (loss, gain) = (stretch(low.min(0.0), high.min(0.0)), stretch(low.max(0.0), high.max(0.0)));
            let (low, mid, high) = (point(low), point(mid), point(high));
            let alternative = format!("from {} to {}, with a central value of {}", low.text, high.text, mid.text);
            let from_zero = (low.x - x(0.0)).max(x(0.0) - high.x);
            let gap_at_zero = from_zero > 0.0 && from_zero < AMOUNT_WIDTH;
            RangeRow { label, note, alternative, low, mid, high, loss, gain, gap_at_zero, faint }
        };
        Self { caption: caption.into(), measure: "", zero: x(0.0), rows: ranges.into_iter().map(row).collect() }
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
        let amounts: Vec<f64> = flows.iter().map(|(_, amount)| *amount).collect();
        let totals = running(&amounts);
        let y = scale([&amounts[..], &totals].concat(), PLOT_BOTTOM, PLOT_TOP);
        let many = flows.len() > LABELLED;
        // The margin holds the zero, and the labels of the first and the last of many columns.
        let margin = if many { 6.0 } else { 3.0 };
        let step = (100.0 - 2.0 * margin) / flows.len().max(1) as f64;
        let width = (step * 0.6).min(14.0);
        let x = |index: usize| round(margin + step * (index as f64 + 0.5));
        let column = |(index, (period, amount)): (usize, &(String, f64))| Column {
            x: x(index),
            left: round(x(index) - width / 2.0),
            top: y(amount.max(0.0)),
            height: round(y(amount.min(0.0)) - y(amount.max(0.0))),
            negative: *amount < 0.0,
            total: y(totals[index]),
            period: (!many || index % flows.len().div_ceil(4) == 0).then(|| period.clone()),
        };
        let callout = |index: usize, words: &str, (leader_y, text_y): (f64, f64)| {
            let (anchor, shift) = match x(index) {
                ..35.0 => ("start", -12.0),
                65.0.. => ("end", 12.0),
                _ => ("middle", 0.0),
            };
            let text = format!("{words}: {} ({})", currency.short(totals[index]), flows[index].0);
            Callout { x: x(index), y: y(totals[index]), leader_y, text_y, anchor, shift, text }
        };
        let trough = lowest(&totals).filter(|index| totals[*index] < 0.0);
        let end = flows.len().checked_sub(1).filter(|last| Some(*last) != trough);
        let callouts = [
            trough.map(|index| callout(index, "Lowest running total", (PLOT_BOTTOM + 7.0, PLOT_BOTTOM + 18.0))),
            end.map(|index| callout(index, "Final running total", (PLOT_TOP - 7.0, PLOT_TOP - 11.0))),
        ];
        let callouts: Vec<Callout> = callouts.into_iter().flatten().collect();
        let said: String = callouts.iter().map(|callout| format!(" {}.", callout.text)).collect();
        Self {
            caption: caption.into(),
            alternative: columns_in_words(currency, flows, &amounts) + &said,
            height: PLOT_BOTTOM + 38.0,
            zero: y(0.0),
            width: round(width),
            columns: flows.iter().enumerate().map(column).collect(),
            callouts,
        }
    }
}

fn columns_in_words(currency: Currency<'_>, flows: &[(String, f64)], amounts: &[f64]) -> String {
    let many = flows.len() > LABELLED;
    let negated: Vec<f64> = amounts.iter().map(|amount| -amount).collect();
    let extremes = [lowest(amounts), lowest(&negated)];
    let said = flows.iter().enumerate().filter(|(index, _)| !many || extremes.contains(&Some(*index)));
    let said: Vec<String> =
        said.map(|(_, (period, amount))| format!("{period}: {}", currency.short(*amount))).collect();
    format!("Net cash in one period{}. {}.", if many { ", at its lowest and highest" } else { "" }, said.join("; "))
}

/// The place of the first lowest amount.
fn lowest(amounts: &[f64]) -> Option<usize> {
    (0..amounts.len()).min_by(|a, b| amounts[*a].total_cmp(&amounts[*b]))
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
