//! Every figure on a page comes from the record.

use crate::runs::*;
use kriterion_core::appraisal::{Effects, running};
use kriterion_core::vocabulary::Action;
use kriterion_engine::life::Account;
use kriterion_engine::store::{Run, RunFolder, files};
use kriterion_web::Advice;
use regex::Regex;
use serde_json::{Value, json};
use std::sync::LazyLock;

static FIGURE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?:(?-u:\B)-)?£?[0-9]+(?:,[0-9]{3})*(?:\.[0-9]+)?(?:%|(?:bn|m|k)(?-u:\b))?").unwrap()
});

/// A figure as it is written, and the amounts that would be rounded to it.
struct Figure {
    text: String,
    value: f64,
    tolerance: f64,
}

/// Written apart from the product's own formatting, so that a fault there shows.
fn figures(text: &str) -> Vec<Figure> {
    let read = |text: &str| {
        let digits: String = text.chars().filter(|c| c.is_ascii_digit() || *c == '.').collect();
        let units = [("bn", 1e9), ("m", 1e6), ("k", 1e3), ("%", 0.01)];
        let unit = units.into_iter().find(|(suffix, _)| text.ends_with(suffix)).map_or(1.0, |(_, unit)| unit);
        let decimals = digits.split_once('.').map_or(0, |(_, decimals)| decimals.len() as i32);
        // A short amount has three significant figures, though its trailing zeros are not written.
        let decimals = if unit > 1.0 { 3 - (digits.len() as i32 - decimals - decimals.min(1)) } else { decimals };
        // A threshold is rounded to four.
        let is_rounded = decimals == 0 && unit == 1.0 && digits.len() > 4 && digits.trim_end_matches('0').len() <= 4;
        let decimals = if is_rounded { 4 - digits.len() as i32 } else { decimals };
        let sign = if text.starts_with('-') { -1.0 } else { 1.0 };
        let (value, tolerance) = (sign * unit * digits.parse::<f64>().unwrap(), 0.501 * unit / 10_f64.powi(decimals));
        Figure { text: text.into(), value, tolerance }
    };
    FIGURE.find_iter(text).map(|found| read(found.as_str())).collect()
}

fn numbers(key: &str, value: &Value, found: &mut Vec<f64>) {
    match value {
        // A line's amounts are stored without their sign.
        Value::Number(number) if ["amounts", "present_value"].contains(&key) => {
            found.extend([1.0, -1.0].map(|sign| sign * number.as_f64().unwrap()))
        }
        Value::Number(number) => found.extend(number.as_f64()),
        Value::String(text) => found.extend(figures(text).iter().map(|figure| figure.value)),
        Value::Array(values) => values.iter().for_each(|value| numbers(key, value, found)),
        Value::Object(fields) => fields.iter().for_each(|(key, value)| numbers(key, value, found)),
        _ => {}
    }
}

fn unrecorded(folder: &RunFolder, text: &str) -> Vec<String> {
    let mut recorded = Vec::new();
    records(folder).iter().for_each(|name| numbers("", &folder.require(name).unwrap(), &mut recorded));
    // The account is the one place where records are added up.
    let account = Account::of_run(folder).unwrap();
    recorded.extend([account.released, account.at_risk]);
    // Core also adds up the recorded lines, by year and as a running total.
    let run = Run::load(folder).unwrap();
    let appraisal = run.latest_appraisal().unwrap();
    recorded.extend(running(&appraisal.preferred.cash_flows));
    let effects = Effects::of(run.latest_case(), appraisal).unwrap();
    for it in effects.years.iter().map(|(_, year)| *year).chain([effects.total_from(0), effects.total_from(6)]) {
        recorded.extend([it.capital, it.running, it.costs(), it.benefits, it.net_cash, it.depreciation]);
        recorded.extend([it.write_offs, it.profit_before_depreciation(), it.profit()]);
    }
    // The page also counts: views, periods and evidence.
    let is_count = |figure: &Figure| figure.text.parse::<u8>().is_ok_and(|count| count <= 30);
    let is_recorded = |figure: &Figure| recorded.iter().any(|number| (number - figure.value).abs() <= figure.tolerance);
    let shown = figures(text);
    assert!(shown.len() > 100, "only {} figures were read", shown.len());
    shown.into_iter().filter(|figure| !is_count(figure) && !is_recorded(figure)).map(|figure| figure.text).collect()
}

#[track_caller]
fn assert_all_recorded(folder: &RunFolder) {
    let document = document(folder, Advice::Folded);
    let markdown = without(r#"<a id="[^"]*">|\(#[^)]*\)|\\"#, &document.markdown());
    for text in [words(&document.html()), markdown] {
        assert_eq!(unrecorded(folder, &text), [""; 0], "in {}", folder.id());
    }
}

#[test]
fn every_figure_of_every_example_is_in_its_record_and_every_id_in_its_last_annex() {
    let runs = tempfile::tempdir().unwrap();
    for entry in examples().read_dir().unwrap().map(Result::unwrap).filter(|entry| entry.path().is_dir()) {
        let name = entry.file_name().into_string().unwrap();
        let folder = run(runs.path(), &name, setup(example(&name).case), choosing(Action::Pilot));
        assert_all_recorded(&folder);
        crate::front::assert_ids_are_last(document(&folder, Advice::Open), &name);
    }
}

#[test]
fn the_page_follows_the_record_and_computes_nothing_again() {
    fn scale(value: &mut Value) {
        match value {
            Value::Number(number) if number.is_f64() => *value = json!(number.as_f64().unwrap() * 1.37),
            Value::Array(values) => values.iter_mut().for_each(scale),
            Value::Object(fields) => fields.values_mut().for_each(scale),
            _ => {}
        }
    }
    let runs = tempfile::tempdir().unwrap();
    let folder = full(runs.path());
    assert_all_recorded(&folder);
    let before = words(&page(&folder));

    for name in [files::ECONOMICS, files::ECONOMICS_REVISED] {
        let mut economics = folder.require(name).unwrap();
        scale(&mut economics);
        folder.rewrite(name, &economics).unwrap();
    }
    assert_all_recorded(&folder);
    assert_says(&words(&page(&folder)), &["NPV after late evidence -£332k", "It was £6.97m as submitted"]);
    // The check can fail: the earlier page no longer matches.
    assert!(unrecorded(&folder, &before).contains(&"-£2,070,000".into()));
}

#[test]
fn each_figure_stands_under_its_own_name() {
    let runs = tempfile::tempdir().unwrap();
    let folder = full(runs.path());
    let case = example(EXAMPLE).case.after_late_evidence();
    let unknown = case.evidence.iter().filter(|item| item.category.to_string() == "UNKNOWN").count();
    let undecided = run(runs.path(), "undecided", setup(example(EXAMPLE).case), choosing(Action::Pilot));
    assert_says(&words(&page(&undecided)), &["Money at risk £50k"]);
    assert!(!words(&page(&folder)).contains("Money at risk £50k"));
    assert_says(
        &words(&page(&folder)),
        &[
            "Asked for £4.2m",
            "NPV after late evidence -£242k",
            "It was £5.09m as submitted",
            "Released £415k",
            "At risk now £463k",
            "Productivity uplift above 9.886% 9.5% range 8% to 11%",
            "Licences and programme – -£2,070,000 -£2,130,000",
            "Productivity benefit – £1,368,000 £5,700,000",
            "Amount £420,000",
            "Amount £415,000",
            "Reforecast  -£1,809,091",
            &format!("Unknown {unknown} "),
        ],
    );
}
