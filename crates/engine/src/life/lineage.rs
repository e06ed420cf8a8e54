//! The runs that a run revisits.

use super::runs_dir_of;
use crate::store::RunFolder;
use std::path::Path;

/// The run's parent, then that one's, and so on while they can be found beside their child or in `runs_dir`.
pub(super) fn ancestors(start: &RunFolder, runs_dir: &Path) -> Vec<RunFolder> {
    let mut line = vec![start.clone()];
    while let Some(parent) = line.last().and_then(|child| parent(child, runs_dir)) {
        if line.iter().any(|seen| seen.id() == parent.id()) {
            break;
        }
        line.push(parent);
    }
    line.split_off(1)
}

fn parent(child: &RunFolder, runs_dir: &Path) -> Option<RunFolder> {
    let id = child.manifest().ok()?.parent_run?;
    [&runs_dir_of(child), runs_dir]
        .into_iter()
        .filter_map(|dir| RunFolder::named(dir, &id).ok())
        .find(RunFolder::exists)
}
