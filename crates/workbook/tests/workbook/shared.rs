//! Linked cases, and the public workbooks in the folder that KRITERION_SHARED names. The benchmark uses this too.

use kriterion_core::load::{Loaded, Sources, load};
use kriterion_core::problem::Problems;
use kriterion_workbook::InMemory;
use std::path::PathBuf;
use std::sync::Arc;

pub fn public(name: &str) -> PathBuf {
    PathBuf::from(std::env::var_os("KRITERION_SHARED").expect("KRITERION_SHARED")).join("workbooks").join(name)
}

/// A case with this `[workbook]`, and with assumptions `as-x0`, `as-x1`… of these values and ranges.
pub fn linked(bytes: &[u8], link: &str, assumptions: &[(f64, [f64; 2])], ask: f64) -> Result<Loaded, Problems> {
    let mut case = format!(
        "[case]\nid = 'linked'\ntitle = 'Linked'\ndecision_requested = 'Should we?'\ndecision_owner = 'cio'\n\
         ask = {{ type = 'test', amount = {ask}, duration = '1 year' }}\n"
    );
    for (index, (value, range)) in assumptions.iter().enumerate() {
        case += &format!("[[assumptions]]\nid = 'as-x{index}'\nvalue = {value}\nrange = {range:?}\n");
        case += "evidence_strength = 'LOW'\nowner = 'cfo'\n";
    }
    let economics = Some(format!("[workbook]\nfile = 'model.xlsx'\n{link}"));
    load(&Sources { case, economics, workbooks: Some(Arc::new(InMemory(bytes.into()))), ..Sources::default() })
}

/// One option, whose inputs each range a fifth either side of their value.
pub fn with_inputs(bytes: &[u8], npv: &str, inputs: &[(&str, f64)]) -> Loaded {
    let mut link = format!("options = [{{ id = 'proposal', npv = '{npv}' }}]\n");
    for (index, (cell, _)) in inputs.iter().enumerate() {
        link += &format!("[[workbook.inputs]]\nassumption = 'as-x{index}'\ncell = '{cell}'\n");
    }
    let ranged = |&(_, value): &(&str, f64)| (value, [value - value.abs() / 5.0, value + value.abs() / 5.0]);
    let assumptions: Vec<_> = inputs.iter().map(ranged).collect();
    linked(bytes, &link, &assumptions, 1e6).unwrap_or_else(|problems| panic!("{problems}"))
}
