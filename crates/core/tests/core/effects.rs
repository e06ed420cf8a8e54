//! The effect on budget and on profit, and what formulas show of their inputs.

use crate::cases::{assert_close, folder, sources};
use kriterion_core::appraisal::{Effect, Effects, Tracing, Unknowable};
use kriterion_core::load::{Loaded, load};
use std::path::Path;

const LINES: &str = "discount_rate = 0.1
periods = 3
lines = [
  { id = 'kit', kind = 'cost', formula = 1000, at = 0, class = 'capex', life = 2.5 },
  { id = 'support', kind = 'cost', formula = 50, class = 'opex' },
  { id = 'old', kind = 'cost', formula = 80, class = 'opex', options = ['do_nothing'] },
  { id = 'scrap', kind = 'cost', formula = 70, at = 1, class = 'write_off' },
  { id = 'sales', kind = 'benefit', formula = 600 },
  { id = 'time', kind = 'benefit', formula = 999, cash = false },
]";

fn effects(economics: &str) -> Effects {
    let Loaded { case, appraisal } = load(&sources(&[], economics)).unwrap_or_else(|problems| panic!("{problems}"));
    Effects::of(&case, &appraisal.unwrap()).unwrap()
}

#[test]
fn capital_reaches_the_budget_at_once_and_profit_over_its_life() {
    let effects = effects(LINES);
    let by_year = |amount: fn(&Effect) -> f64| Vec::from_iter(effects.years.iter().map(|(_, it)| amount(it).round()));
    assert_eq!(by_year(|year| year.capital), [-1000.0, 0.0, 0.0, 0.0]);
    assert_eq!(by_year(|year| year.running), [0.0, 30.0, 30.0, 30.0]);
    assert_eq!(by_year(|year| year.net_cash), [-1000.0, 630.0, 630.0, 630.0]);
    assert_eq!(by_year(|year| year.depreciation), [0.0, -400.0, -400.0, -200.0]);
    assert_eq!(by_year(Effect::profit), [0.0, 160.0, 230.0, 430.0]);
    assert_eq!((effects.unknowable, effects.has_costs_without_class), (None, false));
}

#[test]
fn profit_is_not_guessed() {
    let without_life = LINES.replace(", life = 2.5", "");
    assert_eq!(effects(&without_life).unknowable, Some(Unknowable::NoLife(vec!["kit".into()])));
    let without_opex = without_life.replace(", class = 'opex'", "");
    assert!(effects(&without_opex).has_costs_without_class);
    assert_eq!(effects(&without_opex.replace(", class = 'capex'", "")).unknowable, Some(Unknowable::NoClasses));
}

#[test]
fn profit_adds_up_to_the_cash_flow_with_its_residual_value_less_write_offs() {
    let Loaded { case, appraisal } =
        folder(&Path::new(env!("CARGO_MANIFEST_DIR")).join("../../examples/data-centre-exit"));
    let appraisal = appraisal.unwrap();
    let effects = Effects::of(&case, &appraisal).unwrap();
    let total = effects.total_from(0);
    assert!(appraisal.preferred.residual_value != 0.0 && total.write_offs < 0.0);
    assert_eq!((effects.years[0].0.as_str(), effects.years.len()), ("FY2027/28", 6));
    // Its other capital has no life, so none of that is written down or comes back.
    let lasting = ["landing-zone"].map(|id| appraisal.lines.iter().find(|line| line.id == id).unwrap());
    let undepreciated: f64 = lasting.iter().flat_map(|line| &line.amounts).sum();
    let cash: f64 = appraisal.preferred.cash_flows.iter().sum();
    assert_close(total.profit() - undepreciated, cash + total.write_offs, 1e-3);
}

#[test]
fn an_assumption_with_no_unit_is_money_only_if_nothing_else_in_its_line_could_be() {
    let money = |formula: &str, unit: &str| {
        let economics =
            format!("discount_rate = 0\nperiods = 1\nlines = [{{ id = 'a', kind = 'cost', formula = '{formula}' }}]");
        let mut case =
            load(&sources(&[("hours", 2.0, [1.0, 3.0]), ("rate", 2.0, [1.0, 3.0])], &economics)).unwrap().case;
        case.assumptions[0].unit = Some(unit.to_owned()).filter(|unit| !unit.is_empty());
        Vec::from_iter(Tracing::of(&case).money)
    };
    assert_eq!(money("hours * rate", "hours"), ["as-rate"]);
    assert_eq!(money("rate", ""), ["as-rate"]);
    for (formula, unit) in
        [("hours * rate", ""), ("hours * rate", "USD"), ("hours * rate * 9", "hours"), ("hours / rate", "hours")]
    {
        assert_eq!(money(formula, unit), [""; 0], "{formula} in {unit}");
    }
}
