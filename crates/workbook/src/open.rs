//! The first reading of a file, which is done in a process with a cap on its memory and time.

use crate::book::{Area, Book};
use crate::recent::Recent;
use crate::{Live, Refusal, Role, Wanted, Workbook, limits, read};
use kriterion_capped::Reader;
use std::sync::Arc;

pub const MAX_FILE_BYTES: usize = limits::FILE_BYTES.most;
pub static READER: Reader<Vec<Wanted>, Result<Book, Refusal>> = Reader::new("workbook", read_and_try);

static RECENT: Recent<Arc<Reading>> = Recent::new();

struct Reading {
    bytes: Vec<u8>,
    /// The outputs that were recalculated under the cap.
    tried: Vec<Area>,
    workbook: Arc<Workbook>,
}

impl Workbook {
    /// `wanted` are the cells that the caller will recalculate. They are tried under the cap first, because a short
    /// formula can ask for any amount of memory.
    pub fn open(bytes: &[u8], wanted: &[Wanted]) -> Result<Arc<Self>, Refusal> {
        limits::FILE_BYTES.check(bytes.len())?;
        let outputs: Vec<Wanted> = wanted.iter().filter(|each| each.role != Role::Input).cloned().collect();
        let serves = |each: &Arc<Reading>| {
            each.bytes == bytes && each.workbook.areas_of(&outputs).iter().all(|area| each.tried.contains(area))
        };
        if let Some(reading) = RECENT.find(serves) {
            return Ok(reading.workbook.clone());
        }
        let answer = READER.read(&outputs, bytes);
        let book =
            answer.map_err(|stopped| Refusal::Stopped { message: stopped.to_string(), hint: stopped.hint() })??;
        let workbook = Arc::new(Self::new(book));
        RECENT.keep(Arc::new(Reading {
            bytes: bytes.to_vec(),
            tried: workbook.areas_of(&outputs),
            workbook: workbook.clone(),
        }));
        Ok(workbook)
    }

    /// One that cannot be found is left out, since nothing will be recalculated for it.
    fn areas_of(&self, outputs: &[Wanted]) -> Vec<Area> {
        outputs.iter().filter_map(|each| self.follow(&each.cell, each.label.as_deref(), each.role).ok()).collect()
    }
}

fn read_and_try(outputs: Vec<Wanted>, bytes: &[u8]) -> Result<Book, Refusal> {
    let workbook = Workbook::new(read::read(bytes)?);
    for output in outputs {
        // A refusal is harmless, and the caller will meet it again.
        drop(Live::recalculated(&workbook, &output));
    }
    Ok(workbook.book)
}
