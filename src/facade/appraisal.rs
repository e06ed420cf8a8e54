use crate::Error;
use kriterion_engine::case_folder::CaseFolder;
use kriterion_service::appraisal;
use std::path::Path;

/// Checks a case folder and computes its economics. `None` when the case has none.
pub fn appraise(case: impl AsRef<Path>) -> Result<Option<Appraisal>, Error> {
    appraise_what_if(case, &[])
}

/// As [`appraise`], with some inputs set to other values. Nothing is saved.
///
/// Each setting names an assumption, a constant, `ask` or `discount_rate`, and gives a value as a person would type
/// it, such as `9.5%` or `£1.2m`. A value outside an assumption's range widens the range.
pub fn appraise_what_if(case: impl AsRef<Path>, settings: &[(&str, &str)]) -> Result<Option<Appraisal>, Error> {
    let folder = CaseFolder::open(case).map_err(Error::of)?;
    Ok(appraisal::appraise(&folder, settings).map_err(Error::of)?.appraisal.as_ref().map(Appraisal::of))
}

/// The preferred option, measured against doing nothing.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Appraisal {
    pub option: String,
    pub currency: String,
    pub npv_low: f64,
    pub npv_mid: f64,
    pub npv_high: f64,
    /// Sentences, most important first.
    pub findings: Vec<String>,
}

impl Appraisal {
    pub(crate) fn of(appraisal: &kriterion_core::appraisal::Appraisal) -> Self {
        let npv = &appraisal.preferred.npv;
        Self {
            option: appraisal.preferred.id.clone(),
            currency: appraisal.currency.clone(),
            npv_low: npv.low,
            npv_mid: npv.mid,
            npv_high: npv.high,
            findings: appraisal.findings.iter().map(|finding| finding.text.clone()).collect(),
        }
    }
}
