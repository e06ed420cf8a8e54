//! The copy of a linked workbook that a run keeps. The frozen case holds its hash.

use super::{Lock, RunFolder, files, write_atomically};
use crate::Result;
use crate::case_folder::read_workbook;
use kriterion_core::case::{Case, Link, Opened, Outputs, Remark, Workbook};
use kriterion_core::fingerprint::sha256;
use std::sync::{Arc, OnceLock};

impl RunFolder {
    /// The case as it was frozen. If it is linked, it is to the run's own copy of the workbook.
    pub fn frozen_case(&self) -> Result<Case> {
        let mut case: Case = self.require(files::CASE)?;
        let currency = case.currency().0.to_owned();
        if let Some(link) = case.economics.as_mut().and_then(|economics| economics.workbook.as_mut()) {
            let copy = FrozenWorkbook { folder: self.clone(), link: link.clone(), currency, opened: OnceLock::new() };
            link.opened = Opened(Some(Arc::new(copy)));
        }
        Ok(case)
    }

    pub fn freeze_workbook(&self, _lock: &Lock, case: &Case) -> Result<()> {
        let Some(workbook) = case.link().and_then(|link| link.opened.0.as_ref()) else { return Ok(()) };
        write_atomically(&self.path().join(files::WORKBOOK), workbook.bytes())
    }

    /// What is wrong with the copy, if the run should have one.
    pub fn workbook_fault(&self) -> Option<&'static str> {
        let case: Case = self.read(files::CASE).ok()??;
        self.workbook_bytes(case.link()?).err()
    }

    fn workbook_bytes(&self, link: &Link) -> Result<Vec<u8>, &'static str> {
        let bytes = read_workbook(&self.path().join(files::WORKBOOK)).map_err(|_| "is missing")?;
        if Some(sha256(&bytes)) == link.sha256 { Ok(bytes) } else { Err("is not the workbook that the run froze") }
    }
}

/// Most views of a run need no recalculation, so the copy is read only when one does.
#[derive(Debug)]
struct FrozenWorkbook {
    folder: RunFolder,
    link: Link,
    currency: String,
    opened: OnceLock<Result<Arc<dyn Workbook>, String>>,
}

impl FrozenWorkbook {
    fn open(&self) -> Result<&dyn Workbook, &String> {
        let opened = self.opened.get_or_init(|| {
            let bytes =
                self.folder.workbook_bytes(&self.link).map_err(|fault| format!("{} {fault}", files::WORKBOOK))?;
            kriterion_workbook::reopen(&self.link, &self.currency, &bytes).map_err(|refusal| refusal.to_string())
        });
        opened.as_ref().map(|workbook| &**workbook)
    }
}

/// No appraisal gets past a `recalculate` that fails, so the empty answers are never shown.
impl Workbook for FrozenWorkbook {
    fn bytes(&self) -> &[u8] {
        self.open().map_or(&[], Workbook::bytes)
    }

    fn input_values(&self) -> Vec<f64> {
        self.link.inputs.iter().map(|input| input.value.unwrap_or(f64::NAN)).collect()
    }

    fn recalculate(&self, inputs: &[f64]) -> Result<Vec<Outputs>, String> {
        self.open()?.recalculate(inputs)
    }

    fn drives(&self, input: usize, option: usize) -> bool {
        self.open().is_ok_and(|workbook| workbook.drives(input, option))
    }

    fn review(&self, ask: f64) -> Vec<Remark> {
        self.open().map_or(Vec::new(), |workbook| workbook.review(ask))
    }
}
