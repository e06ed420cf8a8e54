//! A run folder as one object, so that it arrives whole or not at all.

use kriterion_engine::Result;
use kriterion_engine::store::RunFolder;

/// The folder's own files, without its lock or anything half written.
pub fn pack(folder: &RunFolder) -> Result<Vec<u8>> {
    let mut archive = tar::Builder::new(Vec::new());
    for entry in fs_err::read_dir(folder.path())? {
        let entry = entry?;
        if entry.file_type()?.is_file() && !entry.file_name().to_string_lossy().starts_with('.') {
            archive.append_path_with_name(entry.path(), entry.file_name())?;
        }
    }
    Ok(archive.into_inner()?)
}

/// Takes plain files only, and none that would land outside the folder.
pub fn unpack(bytes: &[u8], folder: &RunFolder) -> Result<()> {
    fs_err::create_dir_all(folder.path())?;
    for entry in tar::Archive::new(bytes).entries()? {
        let mut entry = entry?;
        if entry.header().entry_type().is_file() {
            entry.unpack_in(folder.path())?;
        }
    }
    Ok(())
}
