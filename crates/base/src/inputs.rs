//! The files that this process has read, so that a command can refuse to write over one.
//!
//! Descriptions and assembly include other files from deep inside their readers, so the list is global. It stays empty
//! in a program that only uses the library.

use std::path::{Path, PathBuf};
use std::sync::{Mutex, OnceLock};
use std::{fs, io};

static READ: OnceLock<Mutex<Vec<PathBuf>>> = OnceLock::new();

/// Starts to keep the list.
pub fn watch() {
    READ.get_or_init(Mutex::default);
}

/// Adds a file, which may be one that another program reads for us.
pub fn note(path: impl Into<PathBuf>) {
    if let Some(Ok(mut list)) = READ.get().map(Mutex::lock) {
        list.push(path.into());
    }
}

/// The bytes of a file, which is added.
pub fn read(path: &Path) -> io::Result<Vec<u8>> {
    note(path);
    fs::read(path)
}

/// The first file that passes the test.
pub fn find(is_wanted: impl Fn(&Path) -> bool) -> Option<PathBuf> {
    READ.get()?.lock().ok()?.iter().find(|path| is_wanted(path)).cloned()
}
