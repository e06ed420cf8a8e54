//! What a workbook offers to link. Nothing here writes.

use super::WorkbookFile;
use crate::Result;
use kriterion_workbook::{CashFlowCandidate, InputCandidate, NpvCandidate, Role, Wanted, Workbook};
use serde::Serialize;

/// What one NPV cell rests on.
#[derive(Debug, Serialize)]
pub struct Behind {
    /// The largest effect first.
    pub inputs: Vec<InputCandidate>,
    pub cash_flows: Vec<CashFlowCandidate>,
    /// A cell whose words suggest thousands or millions, and those words.
    #[serde(skip)]
    pub scale_mentioned: Option<(String, String)>,
    /// The currency symbol that the NPV cell shows.
    #[serde(skip)]
    pub currency: Option<String>,
}

pub fn npv_candidates(file: &WorkbookFile) -> Result<Vec<NpvCandidate>> {
    Ok(Workbook::open(&file.bytes, &[]).map_err(|refusal| file.refused(&refusal, "file"))?.npv_candidates())
}

pub fn behind(file: &WorkbookFile, npv: &str) -> Result<Behind> {
    let (wanted, refused) = (Wanted::new(npv, Role::Npv), |refusal| file.refused(&refusal, "npv"));
    let workbook = Workbook::open(&file.bytes, std::slice::from_ref(&wanted)).map_err(refused)?;
    Ok(Behind {
        inputs: workbook.input_candidates(&[npv]).map_err(refused)?,
        cash_flows: workbook.cash_flow_candidates(npv).map_err(refused)?,
        scale_mentioned: workbook.scale_mentioned_near(npv),
        currency: workbook.locate(&wanted).map_err(refused)?.currency,
    })
}
