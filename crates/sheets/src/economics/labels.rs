//! What a row's name says that it is.

use super::columns::Nature;
use super::stated::is_rate;
use crate::amount::units_in;
use crate::read::Cell;
use crate::words::{key, pattern, slug};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Label {
    Line,
    Total,
    /// A discount factor, an NPV or the like.
    Working,
    /// `of which contractors`, which the row above already holds.
    Part,
    /// `Headcount`, or `ROI study`: a person must say.
    Doubtful,
}

const MEASURES: &str = "npv|npsv|irr|roi|bcr|wacc|pv|dcf|present values?|payback|discount (rate|factor)s?|discounted|cost of capital|\
                        hurdle rate|benefit (to )?cost ratio|internal rate of return|return on investment";
const QUALIFIERS: &str = "net|cumulative|total|annual|real|nominal|simple|project|social|of|at|in|cash ?flows?|cash|flows?|costs?|\
                          benefits?|value|period|years?|months?|[0-9]+";

impl Label {
    /// `Total rewards platform` may be a line's name, so a row that states its kind needs a plainer label.
    pub fn of(label: &str, has_kind: bool) -> Self {
        let words = key(label);
        let plain_total = pattern!(
            r"^(grand |sub ?)?totals?( (net )?(costs?|benefits?|capex|opex|savings|income|cash flows?))?$|^(sum|net)$|\b(sub ?)?totals?$"
        );
        let total = pattern!(
            r"^((grand |sub ?)?totals?|sum of|cumulative|incremental (net|cash))\b|\bnet (cash|benefits?|costs?|flows?|position|savings?|total|impact)|^(free )?cash ?flows?$"
        );
        let working = pattern!(format!(
            r"^(({QUALIFIERS}) )*({MEASURES})( ({MEASURES}|{QUALIFIERS}))*$|\b(npv|net present value)\b|^check$"
        ));
        let doubtful = pattern!(format!(
            r"\b({MEASURES})\b|^(headcount|ftes?|users|seats|volumes?|inflation|number of .*|.* (rate|index|factor))$|\b(depreciation|amorti[sz]ation|ebit(da)?|profit|margin|balance|surplus|adjusted|(after|before|pre|post) tax)\b"
        ));
        match has_kind {
            _ if pattern!(r"^(of which|o w) ").is_match(&words) => Self::Part,
            false if working.is_match(&words) || is_rate(label) => Self::Working,
            _ if plain_total.is_match(&words) => Self::Total,
            false if total.is_match(&words) => Self::Total,
            false if doubtful.is_match(&words) => Self::Doubtful,
            _ => Self::Line,
        }
    }
}

/// What stands under a heading to qualify it: `£000`, `Forecast`, or nothing.
pub fn is_unit(cell: &Cell) -> bool {
    let text = cell.text();
    let status = pattern!(r"^\(?(?i:actuals?|budget|forecast|plan|estimate)\)?$").is_match(&text);
    text.is_empty() || status || units_in(&text).is_all
}

/// True for a total's name that could as well be a line's: `Total rewards platform`, `Net savings on contractors`.
pub fn may_name_a_line(label: &str) -> bool {
    let usual = pattern!(
        r"^(grand|sub|subtotals?|totals?|sum|of|net|cumulative|running|incremental|free|cash|flows?|cashflows?|costs?|benefits?|savings?|income|capex|opex|capital|revenue|operating|position|impact|project|annual)$"
    );
    !key(label).split(' ').all(|word| usual.is_match(word))
}

pub fn counts_things(label: &str) -> bool {
    let things = pattern!(
        r"\b(ftes?|wtes?|headcount|heads|posts|people|employees|users|seats|customers|tickets|calls|cases|orders|transactions|units|volumes?|hours|hrs|days|minutes|tonnes|kwh|number|no of|count|qty|quantity|price)\b"
    );
    label.contains('#') || things.is_match(&slug(label, " "))
}

pub fn names_money(label: &str) -> bool {
    let words = slug(label, " ");
    let money = pattern!(
        r"\b(costs?|fees?|sales|grants?|proceeds|rebates?|refunds?|value|cash|flows?|bills?|charges?|licen[cs]es?)\b"
    );
    Nature::of(label).kind.is_some() || money.is_match(&words)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_is_not_taken_for_a_total_or_a_working() {
        let names = [
            (Label::Line, &["Running costs", "Net new revenue", "Headcount savings", "Business rates", "Network"][..]),
            (Label::Total, &["Running total", "Sub-total", "Net benefit / (cost)", "Total cloud costs", "Cumulative"]),
            (
                Label::Working,
                &["Discounted cash flow", "NPV @ 8%", "Payback (years)", "Total PV of costs", "NPV, cloud"],
            ),
            (Label::Doubtful, &["ROI study", "Discounted licences", "Headcount", "Exchange rate", "Solar PV"]),
        ];
        for (expected, names) in names {
            names.iter().for_each(|name| assert_eq!(Label::of(name, false), expected, "{name}"));
        }
    }
}
