//! Reconciles the imported lines to the sheet's own NPV, and finds what explains a difference.

use super::Check;
use super::context::Context;
use super::stated::{Stated, offer, offer_both};
use super::table::{Row, Table};
use super::totals::is_close;
use crate::question::{Cause, Question, Setting};
use crate::words::{quoted, slug};
use kriterion_core::model::Model;
use kriterion_core::money::percent;
use kriterion_core::vocabulary::{DO_NOTHING, Timing, spoken};

/// Flows that a sheet's NPV may be the value of.
struct View {
    option: String,
    /// How the view differs from the case's own.
    cause: Option<&'static str>,
    /// From period 0.
    flows: Vec<f64>,
}

/// One way of discounting, and how it differs from the case's.
struct Method {
    causes: Vec<String>,
    factors: Vec<f64>,
    /// The rate, if this method applies the whole of it to each month or quarter.
    each_period: Option<f64>,
}

/// What might account for a difference that no usual method does.
enum Guess<'a> {
    LeftOut(&'a Row),
    Rate(f64),
    Nothing,
}

pub fn reconcile(
    stated: &[Stated<'_>],
    tables: &[Table<'_>],
    first: usize,
    sheet_rate: Option<f64>,
    model: &Model<'_>,
    context: &Context<'_>,
) -> Vec<Check> {
    let lines: Vec<&Row> = tables.iter().flat_map(|table| &table.lines).collect();
    let point = model.mid_point();
    let state = model.evaluate(&model.whole_plan(), &point);
    let views = views(&lines, first, model);
    let methods = methods(state.rate(model.economics.periods.min(1)), &state.factors, sheet_rate, first, model);
    let rounding: f64 =
        lines.iter().flat_map(|line| line.amounts.iter().flatten()).map(|amount| amount.step / 2.0).sum();
    let currency = model.case.currency();

    let check = |Stated { sheet: worksheet, at, label, address, amount, is_accepted }: &Stated<'_>| {
        let named = |view: &&View| slug(label, "_").contains(&slug(&view.option, "_"));
        let any_named = views.iter().any(|view| named(&view));
        let views = || views.iter().filter(|view| !any_named || named(view));
        let pairs = || methods.iter().flat_map(|method| views().map(move |view| (view, method)));
        let miss = |(view, method): &(&View, &Method)| (present(&view.flows, &method.factors) - amount.value).abs();
        let within =
            |slack: f64| move |pair: &(&View, &Method)| is_close(miss(pair), 0.0, slack + amount.value.abs() * 1e-9);
        let loosely = amount.step / 2.0 + rounding.min(0.002 * amount.value.abs());
        let nearest = || pairs().min_by(|a, b| miss(a).total_cmp(&miss(b))).filter(within(loosely));
        let found = pairs().find(within(amount.step / 2.0)).or_else(nearest);

        let plain = || views().filter(|view| view.cause.is_none());
        let own = found.and_then(|(view, _)| plain().find(|each| each.option == view.option));
        let own = own.or_else(|| plain().min_by(|a, b| miss(&(a, &methods[0])).total_cmp(&miss(&(b, &methods[0])))))?;
        let imported = present(&own.flows, &state.factors);
        let causes: Option<Vec<&str>> = found
            .map(|(view, method)| view.cause.into_iter().chain(method.causes.iter().map(String::as_str)).collect());
        let option = if model.options.len() > 1 { format!(" for {}", spoken(&own.option)) } else { String::new() };
        let (sheet, ours) = (currency.full(amount.value), currency.full(imported));
        let opening = format!("{} ({address}) is {sheet}", quoted(label));
        let guess = causes.is_none().then(|| otherwise(own, &lines, first, &methods, amount.value, loosely, model));
        let text = match &causes {
            Some(causes) if causes.is_empty() => {
                format!("{opening}, and agrees with the imported lines{option}: {ours}.")
            }
            Some(causes) => format!(
                "{opening}, but the imported lines{option} give {ours}. The sheet {}. That explains the whole difference.",
                causes.join(", and ")
            ),
            None => format!(
                "{opening}, but the imported lines{option} give {ours}. {}",
                guess.as_ref().map_or("", |(text, _)| text)
            ),
        };
        let question = Question::new(Cause::Difference, worksheet.place(at.0, at.1), text.trim_end_matches('.'));
        let has_no_rate = context.options.rate.is_none();
        let question = match (guess.map(|(_, guess)| guess), found.and_then(|(_, method)| method.each_period)) {
            (Some(Guess::LeftOut(line)), _) => {
                let table = tables.iter().find(|table| table.lines.iter().any(|each| std::ptr::eq(each, line)))?;
                Some(question.answer(
                    format!("{} is to be left out", quoted(&line.label)),
                    Setting::Skip(context.name(table.sheet, line.at)),
                ))
            }
            (Some(Guess::Rate(rate)), _) => has_no_rate.then(|| offer(question, rate)),
            (Some(Guess::Nothing), _) => Some(question),
            (None, Some(rate)) if has_no_rate => Some(offer_both(question, rate, model.economics.period)),
            (None, _) => None,
        };
        let accept = Setting::Accept(context.name(worksheet, *at));
        let question = question
            .filter(|_| !is_accepted)
            .map(|question| question.answer("the lines are right as they were read", accept));
        Some(Check {
            question,
            ..Check::new(causes.is_some_and(|causes| causes.is_empty()), amount.value, imported, text)
        })
    };
    let mut checks: Vec<Check> = stated.iter().filter_map(check).collect();
    // Once one NPV proves the only option, any others are the sheet's own what-ifs.
    if model.options.len() == 1 && checks.iter().any(|check| check.agrees) {
        checks.iter_mut().for_each(|check| check.question = None);
    }
    checks
}

/// Tries a line left out, and then any other rate.
fn otherwise<'a>(
    view: &View,
    lines: &[&'a Row],
    first: usize,
    methods: &[Method],
    target: f64,
    slack: f64,
    model: &Model<'_>,
) -> (String, Guess<'a>) {
    for (method, line) in methods.iter().flat_map(|method| lines.iter().map(move |line| (method, line))) {
        let own = present(&flows(&[line], first, model, |line| side(line, &view.option)), &method.factors);
        if is_close(present(&view.flows, &method.factors) - own, target, slack) {
            let causes =
                [format!("leaves out {}", quoted(&line.label))].into_iter().chain(method.causes.iter().cloned());
            let causes = causes.collect::<Vec<_>>().join(", and ");
            return (format!("The sheet {causes}. That explains the whole difference."), Guess::LeftOut(line));
        }
    }
    let per_year = model.economics.period.per_year() as f64;
    let rates = (0..=60).map(|half_points| f64::from(half_points) / 200.0);
    for (rate, shift) in rates.flat_map(|rate| [(rate, 0.0), (rate, 1.0)]) {
        if is_close(present(&view.flows, &factors(rate, per_year, shift, view.flows.len())), target, slack) {
            let late = if shift == 0.0 { String::new() } else { format!(", and {LATE},") };
            let text = format!("A sheet that discounts at {} a year{late} would give that figure.", percent(rate));
            return (text, Guess::Rate(rate));
        }
    }
    let text = "No usual difference of rate or timing explains it, nor one line left out. Check the range that its formula \
                covers, and look for tax, a terminal value or a typed-over figure.";
    (text.into(), Guess::Nothing)
}

const LATE: &str = "discounts period 0 as well, as Excel's NPV() does to its first value";

fn views(lines: &[&Row], first: usize, model: &Model<'_>) -> Vec<View> {
    let mut views = Vec::new();
    let mut add = |option: &str, cause: Option<&'static str>, weight: &dyn Fn(&Row) -> f64| {
        views.push(View { option: option.into(), cause, flows: flows(lines, first, model, weight) });
    };
    for option in &model.options {
        add(option, None, &|line| side(line, option));
    }
    add(DO_NOTHING, None, &|line| f64::from(line.belongs_to(DO_NOTHING)));
    for option in &model.options {
        add(option, Some("values the option alone, not against doing nothing"), &|line| {
            f64::from(line.belongs_to(option))
        });
        add(option, Some("counts cash lines alone"), &|line| {
            side(line, option) * f64::from(line.nature.cash != Some(false))
        });
        add(option, Some("counts costs as positive"), &|line| -side(line, option));
    }
    views.retain(|view| view.option != DO_NOTHING || view.flows.iter().any(|flow| *flow != 0.0));
    views
}

/// The case's own method first.
fn methods(rate: f64, own: &[f64], sheet_rate: Option<f64>, first: usize, model: &Model<'_>) -> Vec<Method> {
    let (economics, per_year) = (model.economics, model.economics.period.per_year() as f64);
    let mut rates = vec![(rate, None)];
    rates.extend(
        sheet_rate.filter(|other| *other != rate).map(|other| {
            (other, Some(format!("discounts at {} where the case has {}", percent(other), percent(rate))))
        }),
    );
    let mid = economics.timing == Timing::Mid;
    let mut timings = vec![
        (0.0, mid.then_some("takes flows at the end of each period, not the middle")),
        (-0.5, (!mid).then_some("takes flows in the middle of each period")),
        (1.0, Some(LATE)),
    ];
    timings.extend((first > 0).then_some((-1.0, Some("does not discount its first column, as if it were period 0"))));
    let mut methods = vec![Method { causes: Vec::new(), factors: own.into(), each_period: None }];
    for (rate, other) in rates {
        let mut compoundings = vec![(rate, per_year, None)];
        if per_year > 1.0 {
            compoundings.push((
                rate / per_year,
                1.0,
                Some(format!("divides the yearly rate by {per_year} instead of compounding it")),
            ));
            compoundings.push((rate, 1.0, Some(format!("applies the yearly rate to every {}", economics.period))));
        }
        let (yearly, is_yearly) = (rate, per_year == 1.0);
        for ((rate, per_year, compounding), (shift, timing)) in
            compoundings.iter().flat_map(|each| timings.iter().map(move |timing| (each, timing)))
        {
            let causes: Vec<String> =
                [other.clone(), compounding.clone(), timing.map(String::from)].into_iter().flatten().collect();
            if !causes.is_empty() {
                let each_period =
                    Some(yearly).filter(|yearly| !is_yearly && *per_year == 1.0 && rate == yearly && *yearly != 0.0);
                methods.push(Method { causes, factors: factors(*rate, *per_year, *shift, own.len()), each_period });
            }
        }
    }
    methods
}

fn factors(rate: f64, per_year: f64, shift: f64, periods: usize) -> Vec<f64> {
    (0..periods).map(|period| (1.0 + rate).powf(-(period as f64 + shift).max(0.0) / per_year)).collect()
}

fn flows(lines: &[&Row], first: usize, model: &Model<'_>, weight: impl Fn(&Row) -> f64) -> Vec<f64> {
    let mut flows = vec![0.0; model.economics.periods + 1];
    for line in lines {
        let weight = weight(line) * line.sign;
        flows[first..]
            .iter_mut()
            .zip(line.amounts.iter())
            .for_each(|(flow, amount)| *flow += weight * amount.map_or(0.0, |each| each.value));
    }
    flows
}

fn side(line: &Row, option: &str) -> f64 {
    f64::from(line.belongs_to(option)) - f64::from(line.belongs_to(DO_NOTHING))
}

fn present(flows: &[f64], factors: &[f64]) -> f64 {
    flows.iter().zip(factors).map(|(flow, factor)| flow * factor).sum()
}
