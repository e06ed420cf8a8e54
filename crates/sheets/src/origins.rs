//! Points a mistake in an imported entry at the cell that it came from.

use kriterion_core::load::{INJECTION_FILE, Loaded, Sources, load};
use kriterion_core::problem::{Place, Problems};
use std::collections::HashMap;

/// The cell that each new entry came from, by its list and its index there.
pub type Origins = HashMap<(String, usize), Place>;

/// Loads the changed case.
pub fn validate(sources: &Sources, origins: &Origins) -> Result<Loaded, Problems> {
    load(sources).map_err(|mut problems| {
        for problem in &mut problems.0 {
            let [list, index, ..] = &problem.keys[..] else { continue };
            let entry =
                index.parse().ok().filter(|_| problem.file != INJECTION_FILE).map(|index| (list.clone(), index));
            if let Some(cell) = entry.and_then(|entry| origins.get(&entry)) {
                *problem = cell.problem(&problem.message, &problem.hint);
            }
        }
        problems
    })
}
