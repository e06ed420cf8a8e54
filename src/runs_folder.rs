//! The default folder of runs is in the working folder, which is the wrong place when that is a case's own folder.

use crate::terminal;
use kriterion_service::runs_folder::Elsewhere;
use std::path::Path;

/// Refuses the default. A folder that was named is taken as meant.
pub fn refuse_default(runs_dir: &Path, other: &Elsewhere) -> anyhow::Result<()> {
    if runs_dir != Path::new("runs") {
        return Ok(());
    }
    let hint = format!("add {}; or, to keep this apart, --runs-dir ./runs", flag(other));
    Err(terminal::fail(format_args!("{other}, and not in ./runs"), hint))
}

pub fn flag(other: &Elsewhere) -> String {
    format!("--runs-dir {}", shlex::try_quote(&other.runs_dir.to_string_lossy()).unwrap_or_default())
}
