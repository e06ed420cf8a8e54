//! Money and other quantities, written as people write them.

/// Writes amounts in one currency.
#[derive(Clone, Copy, Debug)]
pub struct Currency<'a>(pub &'a str);

impl Currency<'_> {
    /// To three significant figures: `-£5.35m`, `£420k`, `£340`.
    pub fn short(self, amount: f64) -> String {
        let size = significant(amount.abs(), 3);
        let (unit, suffix) = [(1e9, "bn"), (1e6, "m"), (1e4, "k")]
            .into_iter()
            .find(|(from, _)| size >= *from)
            .map_or((1.0, ""), |(from, suffix)| (if suffix == "k" { 1e3 } else { from }, suffix));
        if suffix.is_empty() {
            self.full(amount)
        } else {
            self.signed(amount, format!("{}{suffix}", number(size / unit)))
        }
    }

    /// To the whole unit, or to the hundredth for small amounts: `-£5,351,240`, `£0.72`.
    pub fn full(self, amount: f64) -> String {
        let has_pence = amount.abs() < 100.0 && (amount * 100.0).round() % 100.0 != 0.0;
        self.signed(amount, grouped(amount.abs(), if has_pence { 2 } else { 0 }))
    }

    pub fn symbol(self) -> String {
        match self.0 {
            "GBP" => "£".into(),
            "USD" => "$".into(),
            "EUR" => "€".into(),
            "JPY" => "¥".into(),
            "INR" => "₹".into(),
            code => format!("{code} "),
        }
    }

    /// An assumption's value in its unit: a share as a percentage, money with its symbol.
    pub fn quantity(self, value: f64, unit: Option<&str>) -> String {
        match unit.map(str::trim) {
            Some("share" | "fraction") => percent(value),
            Some(unit) if let Some(rest) = share_words(unit) => format!("{} {rest}", percent(value)),
            Some("%") => format!("{}%", number(significant(value, 4))),
            Some(unit) if self.is_money(unit) => Currency(unit).full(value),
            Some(unit) if value == 1.0 && !unit.contains(' ') && !unit.ends_with("ss") => {
                format!("1 {}", unit.strip_suffix('s').unwrap_or(unit))
            }
            Some(unit) => format!("{} {unit}", number(value)),
            None => number(value),
        }
    }

    /// A value that a search has found.
    pub fn threshold(self, value: f64, unit: Option<&str>) -> String {
        self.quantity(threshold_as_shown(value), unit)
    }

    /// Such as `£40,000 in year 1, £80,000 in each of years 2 to 5`. Of many different amounts, the first and the last.
    pub fn by_period(self, amounts: &[f64], period: &str) -> String {
        let numbered: Vec<(usize, String)> = amounts.iter().map(|amount| self.full(*amount)).enumerate().collect();
        let runs = numbered.chunk_by(|a, b| a.1 == b.1).filter(|run| amounts[run[0].0] != 0.0);
        let run = |run: &[(usize, String)]| match run {
            [(first, amount), .., (last, _)] => format!("{amount} in each of {period}s {first} to {last}"),
            _ => format!("{} in {period} {}", run[0].1, run[0].0),
        };
        match &runs.map(run).collect::<Vec<_>>()[..] {
            [] => "nothing".into(),
            [first, _, _, _, .., last] => format!("{first}, moving to {last}"),
            few => few.join(", "),
        }
    }

    /// `5% to 30%`, `0 to 4 quarters`.
    pub fn range(self, [low, high]: [f64; 2], unit: Option<&str>) -> String {
        let is_symbol = |unit: &&str| matches!(*unit, "share" | "fraction" | "%") || self.is_money(unit);
        let short = if unit.and_then(share_words).is_some() { Some("share") } else { unit.filter(is_symbol) };
        format!("{} to {}", self.quantity(low, short), self.quantity(high, unit))
    }

    pub(crate) fn is_money(self, unit: &str) -> bool {
        unit == self.0 || !Currency(unit).symbol().ends_with(' ')
    }

    fn signed(self, amount: f64, digits: String) -> String {
        let sign = if amount < 0.0 && digits != "0" { "-" } else { "" };
        format!("{sign}{}{digits}", self.symbol())
    }
}

/// To four significant figures.
pub(crate) fn threshold_as_shown(value: f64) -> f64 {
    significant(value, 4)
}

/// `of invoices`, in the unit `share (of invoices)`.
pub(crate) fn share_words(unit: &str) -> Option<&str> {
    unit.strip_prefix("share (")?.strip_suffix(')')
}

/// A fraction as a percentage: `9.886%`.
pub fn percent(fraction: f64) -> String {
    format!("{}%", number(significant(fraction * 100.0, 4)))
}

/// To five significant figures or the whole unit, grouped, with no trailing zeros.
pub fn number(value: f64) -> String {
    let decimals = if value == 0.0 { 0 } else { (4 - value.abs().log10().floor() as i32).clamp(0, 12) as usize };
    let digits = grouped(value.abs(), decimals);
    let digits = if decimals > 0 { digits.trim_end_matches('0').trim_end_matches('.') } else { &digits };
    format!("{}{digits}", if value < 0.0 && digits != "0" { "-" } else { "" })
}

/// A payback time, where `None` means that it never comes.
pub fn years(time: Option<f64>) -> String {
    match time {
        Some(time) => count((time * 100.0).round() / 100.0, "year"),
        None => "never".into(),
    }
}

/// `1 year`, `2 years`.
pub fn count(how_many: f64, noun: &str) -> String {
    format!("{} {noun}{}", number(how_many), if how_many == 1.0 { "" } else { "s" })
}

fn significant(value: f64, figures: usize) -> f64 {
    format!("{value:.*e}", figures - 1).parse().unwrap_or(value)
}

fn grouped(size: f64, decimals: usize) -> String {
    let mut text = format!("{:.decimals$}", if decimals == 0 { size.round() } else { size });
    let mut at = text.find('.').unwrap_or(text.len());
    while at > 3 {
        at -= 3;
        text.insert(at, ',');
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn money_reads_as_people_write_it() {
        let short = |amount| Currency("GBP").short(amount);
        assert_eq!(short(-5_351_239.67), "-£5.35m");
        assert_eq!(short(999_700.0), "£1m");
        assert_eq!(short(420_000.0), "£420k");
        assert_eq!(short(2_835.62), "£2,836");
        assert_eq!(short(0.72), "£0.72");
        assert_eq!(short(-1e-9), "£0");
        assert_eq!(Currency("CHF").short(1.5e9), "CHF 1.5bn");
        assert_eq!(Currency("USD").full(-3_749.47), "-$3,749");
    }

    #[test]
    fn quantities_follow_their_unit() {
        let pounds = Currency("GBP");
        assert_eq!(pounds.quantity(0.098_863, Some("share")), "9.886%");
        assert_eq!(pounds.quantity(120_000.0, Some("GBP")), "£120,000");
        assert_eq!(pounds.quantity(12.0241, Some("people")), "12.024 people");
        assert_eq!(pounds.quantity(1.0, Some("quarters")), "1 quarter");
        assert_eq!(pounds.threshold(2_629_116.0, Some("USD")), "$2,629,000");
        assert_eq!(pounds.range([0.0, 4.0], Some("quarters")), "0 to 4 quarters");
        assert_eq!(pounds.range([0.5, 5.0], Some("%")), "0.5% to 5%");
        assert_eq!(pounds.range([0.01, 0.03], Some("share (of invoices)")), "1% to 3% of invoices");
    }
}
