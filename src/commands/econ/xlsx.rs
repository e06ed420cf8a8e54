use crate::terminal;
use kriterion_core::appraisal::Appraisal;
use kriterion_core::case::Case;
use kriterion_engine::case_folder::read_workbook;
use std::io::Write;
use std::path::Path;

/// Writes the workbook whole or not at all.
pub fn write(path: &Path, case: &Case, appraisal: &Appraisal) -> anyhow::Result<()> {
    if !path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("xlsx")) {
        return Err(terminal::fail(format!("{} is not a workbook's name", path.display()), "end it with .xlsx"));
    }
    // A copy is refused too: it may be the only one that someone has sent.
    let linked = case.link().and_then(|link| link.opened.0.as_ref());
    if linked.is_some_and(|linked| read_workbook(path).is_ok_and(|there| there == linked.bytes())) {
        let message = format!("{} is the linked workbook, which is never written", path.display());
        return Err(terminal::fail(message, "give another name"));
    }
    let bytes = kriterion_sheets::workbook(case, appraisal)?;
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let save = || {
        fs_err::create_dir_all(folder)?;
        // Made as any other file is, since a temporary file would be private to its owner.
        let mut file = tempfile::Builder::new().make_in(folder, |name| std::fs::File::create_new(name))?;
        file.write_all(&bytes)?;
        file.persist(path).map_err(|error| error.error)
    };
    let hint = "close it if it is open, and check the folder's permissions";
    save().map_err(|error| terminal::fail(format!("{} could not be written: {error}", path.display()), hint))?;
    terminal::note(format_args!("Wrote {}", path.display()));
    Ok(())
}
