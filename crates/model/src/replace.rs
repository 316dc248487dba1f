//! Writes a file so that a failure loses nothing.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

/// As many as Linux follows.
const MOST_LINKS: usize = 40;

/// The files that are being written.
static DRAFTS: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

fn drafts() -> MutexGuard<'static, Vec<PathBuf>> {
    DRAFTS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Lets `write` fill a file beside `path`, and renames it once it is whole. If anything fails, a
/// file that was at `path` stays as it was. A link stays a link, and a stream is added to.
pub fn replace_file<T, E: From<io::Error>>(
    path: &Path,
    write: impl FnOnce(&mut File) -> Result<T, E>,
) -> Result<T, E> {
    let Some(path) = plain_file(path)? else {
        return write(&mut File::options().append(true).open(path)?);
    };
    let mut listed = drafts();
    // The default would be a file that only its owner can read.
    let create = |path: &Path| File::create_new(path);
    let mut draft = tempfile::Builder::new().make_in(path.parent().unwrap_or(&path), create)?;
    listed.retain(|earlier| earlier.exists());
    listed.push(draft.path().into());
    drop(listed);

    if let Ok(old) = fs::metadata(&path) {
        draft.as_file().set_permissions(old.permissions())?;
    }
    let written = write(draft.as_file_mut())?;
    draft.as_file().sync_all()?;
    let _no_removal_meanwhile = drafts();
    draft.persist(path).map_err(io::Error::from)?;
    Ok(written)
}

/// Removes the unfinished files of [`replace_file`] and lets no other begin, while `end` ends the
/// process. A signal would otherwise leave them behind.
pub fn end_without_drafts(end: impl FnOnce()) {
    let drafts = drafts();
    drafts.iter().for_each(|draft| _ = fs::remove_file(draft));
    end();
}

/// The one spelling of the plain file that `path` leads to, which need not exist. `None` for a
/// device, a pipe, or an open stream such as `/dev/stdout`.
///
/// # Errors
/// If its folder does not exist.
pub fn plain_file(path: &Path) -> io::Result<Option<PathBuf>> {
    let mut path = std::path::absolute(path)?;
    for _ in 0..MOST_LINKS {
        // With the dot, a file in the folder's place is an error too.
        let folder = fs::canonicalize(path.with_file_name("."))?;
        if folder.starts_with("/proc") || folder.starts_with("/dev/fd") {
            return Ok(None);
        }
        path = folder.join(path.file_name().unwrap_or_default());
        match fs::read_link(&path) {
            Ok(target) => path = folder.join(target),
            Err(_) => return Ok((path.is_file() || !path.exists()).then_some(path)),
        }
    }
    Err(io::Error::other("its links lead in a circle"))
}
