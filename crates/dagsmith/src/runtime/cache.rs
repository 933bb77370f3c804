//! The user's cache, which holds the headers, the IR that clang has made of the library's files, and derived targets.
//!
//! Any number of processes may use it at once, and any may be stopped. So a name says what its file holds, a file
//! appears in one step, and what is read is checked. Whatever is lost or damaged is made again, and a cache that cannot
//! be written only costs time.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::{env, fs};

use base::{Diagnostic, Result};

/// A path, with `/` between its parts, and contents.
pub(super) type File = (String, Vec<u8>);

pub(crate) fn digest(value: impl Hash) -> String {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    format!("{:016x}", hasher.finish())
}

pub(crate) fn folder() -> Option<PathBuf> {
    let choices = [env::var_os("XDG_CACHE_HOME").map(PathBuf::from), env::home_dir().map(|home| home.join(".cache"))];
    choices.into_iter().flatten().find(|folder| folder.is_absolute()).map(|folder| folder.join("dagsmith"))
}

fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let folder = path.parent().unwrap_or(path);
    fs::create_dir_all(folder)?;
    let mut draft = tempfile::Builder::new().make_in(folder, |path| fs::File::create_new(path))?;
    draft.write_all(bytes)?;
    draft.persist(path).map(drop).map_err(|failure| failure.error)
}

/// Makes a folder hold these files, and leaves alone those that it has.
pub(super) fn unpack(folder: &Path, files: &[File]) -> Result<()> {
    for (name, bytes) in files {
        let path = folder.join(name);
        if !fs::read(&path).is_ok_and(|found| found == *bytes) {
            replace(&path, bytes)
                .map_err(|why| Diagnostic::error(format!("cannot write {}: {why}", path.display())))?;
        }
    }
    Ok(())
}

/// The last line of an entry.
fn seal(text: &[u8]) -> String {
    format!("; {}\n", digest(text))
}

pub(crate) fn load(path: &Path) -> Option<Vec<u8>> {
    let mut text = fs::read(path).ok()?;
    let last = text.split_off(text.len().checked_sub(seal(&[]).len())?);
    (last == seal(&text).as_bytes()).then_some(text)
}

pub(crate) fn store(path: &Path, text: &[u8]) {
    replace(path, &[text, seal(text).as_bytes()].concat()).ok();
}
