//! What a list of many cases shows of each. A full appraisal searches every range, so none is made here.

use kriterion_core::appraisal::mid_npv;
use kriterion_core::case::Case;
use kriterion_core::load::{self, Sources};
use kriterion_core::problem::Problems;

/// A case whose files pass their checks. A mistake that only an appraisal finds shows when the case is opened.
pub struct Outline {
    pub case: Case,
}

/// The NPV of a case as it is drafted.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum DraftNpv {
    Is(f64),
    NoEconomics,
    /// A linked workbook gives it, and is not opened for a list.
    InWorkbook,
}

pub fn outline(sources: &Sources) -> Result<Outline, Problems> {
    load::read(sources).map(|case| Outline { case })
}

impl Outline {
    /// Evaluates the case once, at its assumed values.
    pub fn npv(&self) -> Result<DraftNpv, Problems> {
        if self.case.link().is_some() {
            return Ok(DraftNpv::InWorkbook);
        }
        Ok(mid_npv(&self.case, None)?.map_or(DraftNpv::NoEconomics, DraftNpv::Is))
    }
}
