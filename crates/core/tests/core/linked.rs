//! The appraisal of a linked workbook, with plain arithmetic standing in for the workbook.

use crate::cases::{assert_close, sources};
use kriterion_core::appraisal::{Appraisal, Figure, appraise};
use kriterion_core::case::{Case, Opened, Outputs, Remark, Workbook};
use kriterion_core::findings::FindingKind;
use kriterion_core::load::{Sources, load};
use kriterion_core::problem::Problems;
use std::sync::Arc;

/// Spends 100, and then earns price times units for two years, at 10%. The third input drives nothing.
#[derive(Debug)]
struct TwoYears {
    has_row: bool,
}

impl Workbook for TwoYears {
    fn bytes(&self) -> &[u8] {
        &[]
    }

    fn input_values(&self) -> Vec<f64> {
        vec![8.0, 10.0, 1.0]
    }

    fn recalculate(&self, inputs: &[f64]) -> Result<Vec<Outputs>, String> {
        if inputs[1] < 0.0 {
            return Err("Model!B9 gives #NUM!".into());
        }
        let income = inputs[0] * inputs[1];
        let cash_flows = if self.has_row { vec![-100.0, income, income] } else { Vec::new() };
        Ok(vec![Outputs { npv: income * ANNUITY - 100.0, cash_flows }])
    }

    fn drives(&self, input: usize, _: usize) -> bool {
        input < 2
    }

    fn review(&self, _: f64) -> Vec<Remark> {
        vec![Remark { text: "Model!C4 is typed over a row of formulas.".into(), cells: vec!["Model!C4".into()] }]
    }
}

const ANNUITY: f64 = 1.0 / 1.1 + 1.0 / 1.21;
const LINK: &str = "[workbook]
file = 'model.xlsx'
scale = 1000
options = [{ id = 'build', npv = 'Model!B9' }]
inputs = [
    { assumption = 'as-price', cell = 'Model!B1' },
    { assumption = 'as-units', cell = 'Model!B2' },
    { assumption = 'as-idle', cell = 'Model!B3' },
]";

fn case(settings: &str, has_row: bool) -> Case {
    let inputs = [("price", 8.0, [5.0, 9.0]), ("units", 10.0, [9.0, 12.0]), ("idle", 1.0, [0.0, 2.0])];
    let mut case = load(&Sources { economics: None, ..sources(&inputs, "") }).unwrap().case;
    let economics = case.economics.insert(toml::from_str(&format!("{settings}\n{LINK}")).unwrap());
    economics.workbook.as_mut().unwrap().opened = Opened(Some(Arc::new(TwoYears { has_row })));
    case
}

fn appraised(case: &Case) -> Result<Appraisal, Problems> {
    appraise(case).map(Option::unwrap)
}

#[test]
fn the_range_and_the_switching_values_come_from_the_workbook() {
    let appraisal = appraised(&case("", false)).unwrap();
    let option = &appraisal.preferred;
    let npv = |income: f64| 1000.0 * (income * ANNUITY - 100.0);
    assert_eq!([option.npv.low, option.npv.mid, option.npv.high], [45.0, 80.0, 108.0].map(npv));
    assert_eq!(option.tornado.len(), 2);
    assert_close(option.tornado[0].switching_value.unwrap(), 10.0 / ANNUITY, 1e-9);
    let cells = |kind| appraisal.findings.iter().find(|finding| finding.kind == kind).map(|each| each.cells.join(" "));
    assert_eq!(cells(FindingKind::WorkbookReview).unwrap(), "Model!C4");
    assert_eq!(cells(FindingKind::UnusedAssumption).unwrap(), "Model!B3");
    assert_eq!(cells(FindingKind::DiffersFromWorkbook), None);
}

#[test]
fn what_the_workbook_does_not_give_is_not_known() {
    let bare = appraised(&case("", false)).unwrap().preferred;
    assert_eq!((bare.peak_funding, bare.gross_outlay, bare.npv_cash), (None, None, None));
    assert!(!bare.knows(Figure::Payback) && bare.cash_flows.is_empty());

    let with_row = |settings| appraised(&case(settings, true)).unwrap().preferred;
    assert_eq!((with_row("").payback_years, with_row("").peak_funding), (Some(1.25), Some(100_000.0)));
    assert!(!with_row("").knows(Figure::DiscountedPayback));
    assert!(!with_row("discount_rate = 0.08\nperiods = 2").knows(Figure::DiscountedPayback));
    assert_close(with_row("discount_rate = 0.1\nperiods = 2").discounted_payback_years.unwrap(), 1.4125, 1e-9);
}

#[test]
fn a_line_is_added_only_where_it_can_be_discounted() {
    let line = "lines = [{ id = 'grant', kind = 'benefit', formula = 1100, at = 1 }]";
    let npv = |settings: &str| appraised(&case(settings, true)).map(|appraisal| appraisal.preferred.npv.mid);
    assert!(npv(line).unwrap_err().to_string().contains("rate and horizon are not known"));
    assert_close(npv(&format!("discount_rate = 0.1\nperiods = 2\n{line}")).unwrap() - npv("").unwrap(), 1000.0, 1e-6);
}

#[test]
fn a_value_that_is_not_the_workbooks_is_said_to_be_so() {
    let case = case("", false);
    let changed = appraised(&case.what_if(&[("price".into(), 6.0)]).unwrap()).unwrap();
    assert!(changed.findings.iter().any(|each| each.text.contains("as 6, where the workbook has 8 in Model!B1")));
    assert!(case.what_if(&[("discount_rate".into(), 0.2)]).is_err());
    let undefined = appraised(&case.what_if(&[("units".into(), -1.0)]).unwrap()).unwrap_err();
    assert!(undefined.to_string().contains("Model!B9 gives #NUM!"));
}
