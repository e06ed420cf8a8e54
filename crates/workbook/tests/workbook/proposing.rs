use crate::books::*;
use kriterion_workbook::Workbook;

#[test]
fn the_npv_its_inputs_and_its_cash_flows_are_proposed() {
    let bytes = book_with(MODEL, |workbook| {
        workbook.define_name("Tax", "=Model!$B$3").unwrap();
    });
    let workbook = Workbook::open(&bytes, &[]).unwrap();
    let npvs = workbook.npv_candidates();
    assert_eq!(
        npvs.iter().map(|each| (&*each.cell, &*each.label)).collect::<Vec<_>>(),
        [("Model!B12", "Net present value")]
    );

    let inputs = workbook.input_candidates(&["B12"]).unwrap();
    let ranked: Vec<_> = inputs.iter().map(|each| (&*each.cell, &*each.label)).skip(2).collect();
    assert_eq!(ranked, [("Model!B5", "Outlay"), ("Tax", "Tax rate"), ("Model!B4", "Discount rate")]);
    assert_close(inputs[0].effect.unwrap(), model_npv(22.0, 0.1) - model_npv(20.0, 0.1));

    let flows = workbook.cash_flow_candidates("B12").unwrap();
    assert_eq!((&*flows[0].cells, flows[0].reconciles_at), ("Model!B10:F10", Some(0.1)));
}

#[test]
fn with_years_down_the_side_the_end_of_the_running_total_is_proposed() {
    let years: String = (1..=5).map(|year| format!("\n{year} | 30 | =C{}+B{1}/1.1^A{1}", year + 1, year + 2)).collect();
    let workbook =
        Workbook::open(&book(&format!("Year | Cash flow | Cumulative DCF\n0 | -100 | =B2{years}")), &[]).unwrap();
    let npvs = workbook.npv_candidates();
    assert_eq!(
        npvs.iter().map(|each| (&*each.cell, &*each.label)).collect::<Vec<_>>(),
        [("Model!C7", "Cumulative DCF, Year 5")]
    );
    let inputs = workbook.input_candidates(&["C7"]).unwrap();
    assert_eq!((inputs.len(), &*inputs[0].label), (6, "Cash flow, Year 0"));
    assert_eq!(workbook.cash_flow_candidates("C7").unwrap()[0].cells, "Model!B2:B7");
}
