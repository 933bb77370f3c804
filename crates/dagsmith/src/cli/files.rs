//! Input and output files. `-` is standard input or output.

use std::fs;
use std::io::{self, BufWriter, Write};
use std::path::Path;

use base::{Diagnostic, Result, Source};

pub(super) const STANDARD: &str = Source::STANDARD_INPUT;

pub(super) fn read(path: &Path) -> Result<Source> {
    Source::read_or_take(path)
}

/// Replaces the file in one step, so that a failure leaves it as it was.
pub(super) fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    if path == STANDARD {
        return print(|out| out.write_all(bytes));
    }
    replace(path, bytes).map_err(|why| Diagnostic::error(format!("cannot write {}: {why}", path.display())))
}

fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    // A device or a pipe is written to, and a link is written through.
    if fs::metadata(path).is_ok_and(|existing| !existing.is_file()) {
        return fs::write(path, bytes);
    }
    let path = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
    let folder = path.parent().filter(|folder| folder != &"").unwrap_or(Path::new("."));
    let mut draft = tempfile::Builder::new().prefix(".dagsmith").make_in(folder, |path| fs::File::create_new(path))?;
    draft.write_all(bytes)?;
    if exchange(draft.path(), &path) {
        return Ok(());
    }
    draft.persist(path).map(drop).map_err(|failure| failure.error)
}

/// Swaps the names of two files, if both exist. Renaming one over the other would make ext4 wait for the disk.
#[cfg(target_os = "linux")]
fn exchange(first: &Path, second: &Path) -> bool {
    use rustix::fs::{CWD, RenameFlags, renameat_with};
    renameat_with(CWD, first, CWD, second, RenameFlags::EXCHANGE).is_ok()
}

#[cfg(not(target_os = "linux"))]
fn exchange(_: &Path, _: &Path) -> bool {
    false
}

/// Writes to standard output. A reader that stops early is no error.
pub(super) fn print(content: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    let mut out = BufWriter::new(io::stdout().lock());
    match content(&mut out).and_then(|()| out.flush()) {
        Err(why) if why.kind() != io::ErrorKind::BrokenPipe => {
            Err(Diagnostic::error(format!("cannot write to standard output: {why}")))
        }
        _ => Ok(()),
    }
}
