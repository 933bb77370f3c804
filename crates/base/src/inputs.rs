//! The files that this process has read, so that a command can refuse to write over one.
//!
//! Descriptions and assembly include other files from deep inside their readers, so the list is global. It stays empty
//! in a program that only uses the library.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, OnceLock};
use std::{fs, io};

static READ: OnceLock<Mutex<BTreeSet<OsString>>> = OnceLock::new();

/// Starts to keep the list.
pub fn watch() {
    READ.get_or_init(Mutex::default);
}

/// Adds a file, which may be one that another program reads for us.
pub fn note(path: impl Into<PathBuf>) {
    if let Some(Ok(mut list)) = READ.get().map(Mutex::lock) {
        list.insert(path.into().into_os_string());
    }
}

/// The bytes of a file, which is added.
pub fn read(path: &Path) -> io::Result<Vec<u8>> {
    note(path);
    fs::read(path)
}

/// A file that passes the test.
pub fn find(is_wanted: impl Fn(&Path) -> bool) -> Option<PathBuf> {
    READ.get()?.lock().ok()?.iter().map(Path::new).find(|path| is_wanted(path)).map(PathBuf::from)
}
