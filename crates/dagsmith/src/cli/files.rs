//! Input and output files. `-` is standard input or output.
//!
//! Every output goes through here. None may be a file that the command has read, under whatever name.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use base::{Diagnostic, Result, Source, inputs};

pub(super) const STANDARD: &str = Source::STANDARD_INPUT;
/// The kernel gives up after as many.
const MOST_LINKS: usize = 40;

pub(super) fn read(path: &Path) -> Result<Source> {
    Source::read_or_take(path)
}

/// Whether one output would replace the other.
pub(super) fn collide(first: &Path, second: &Path) -> bool {
    let place = |path| match Destination::of(path) {
        Destination::File(file) if path != STANDARD => {
            Some(fs::canonicalize(folder_of(&file)).ok()?.join(file.file_name()?))
        }
        _ => None,
    };
    place(first).is_some_and(|first| Some(first) == place(second))
}

/// Fails if the command has read this file.
pub(super) fn protect_inputs(output: &Path) -> Result<()> {
    // A device may well be read and written.
    let Some(file) = fs::metadata(output).ok().filter(|file| output != STANDARD && file.is_file()) else {
        return Ok(());
    };
    // There may be hundreds of headers, and most need not be opened to tell.
    let is_alike = |other: fs::Metadata| other.is_file() && other.len() == file.len();
    let is_same = |input: &Path| {
        fs::metadata(input).is_ok_and(is_alike) && same_file::is_same_file(output, input).unwrap_or(false)
    };
    let Some(input) = inputs::find(is_same) else { return Ok(()) };
    let error = Diagnostic::error(format!("the output {} would overwrite an input", output.display()));
    Err(if input == output { error } else { error.note(format!("it is the same file as {}", input.display())) })
}

/// Replaces the file in one step, so that a failure leaves it as it was.
pub(super) fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    if path == STANDARD {
        return print(|out| out.write_all(bytes));
    }
    protect_inputs(path)?;
    let written = match Destination::of(path) {
        Destination::File(path) => replace(&path, bytes),
        other => other.open().and_then(|mut file| file.write_all(bytes)),
    };
    written.or_else(|why| if why.kind() == io::ErrorKind::BrokenPipe { Ok(()) } else { Err(unwritable(path, &why)) })
}

/// For output that grows while the command runs.
pub(super) fn create(path: &Path) -> Result<File> {
    protect_inputs(path)?;
    Destination::of(path).open().map_err(|why| unwritable(path, &why))
}

pub(super) fn unwritable(path: &Path, why: &io::Error) -> Diagnostic {
    Diagnostic::error(format!("cannot write {}: {why}", path.display()))
}

/// What a name leads to, after all symbolic links.
pub(super) enum Destination {
    /// An ordinary file, which need not exist yet.
    File(PathBuf),
    /// One that this process has open, and its name.
    Descriptor(i32, PathBuf),
    /// A device or a pipe.
    Special(PathBuf),
}

impl Destination {
    pub fn of(path: &Path) -> Self {
        let mut path = path.to_owned();
        for _ in 0..MOST_LINKS {
            if let Some(number) = descriptor_named(&path) {
                return Self::Descriptor(number, path);
            }
            match fs::read_link(&path) {
                Ok(next) => path = folder_of(&path).join(next),
                Err(_) if path.exists() && !path.is_file() => break,
                Err(_) => return Self::File(path),
            }
        }
        Self::Special(path)
    }

    fn open(self) -> io::Result<File> {
        match self {
            Self::File(path) | Self::Special(path) => File::create(path),
            Self::Descriptor(number, path) => duplicate(number).or_else(|_| File::options().append(true).open(path)),
        }
    }
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| folder != &"").unwrap_or(Path::new("."))
}

fn descriptor_named(path: &Path) -> Option<i32> {
    let (number, folder) = (path.file_name()?.to_str()?.parse().ok()?, fs::canonicalize(folder_of(path)).ok()?);
    let tables = ["/dev/fd", "/proc/self/fd", "/proc/thread-self/fd"];
    tables.into_iter().any(|table| fs::canonicalize(table).is_ok_and(|table| table == folder)).then_some(number)
}

/// A copy shares its position with the descriptor, as a file that is opened again does not.
#[cfg(target_os = "linux")]
fn duplicate(number: i32) -> io::Result<File> {
    use rustix::process::{PidfdFlags, PidfdGetfdFlags, getpid, pidfd_getfd, pidfd_open};
    use std::os::fd::AsFd;
    Ok(File::from(match number {
        1 => io::stdout().as_fd().try_clone_to_owned()?,
        2 => io::stderr().as_fd().try_clone_to_owned()?,
        _ => pidfd_getfd(pidfd_open(getpid(), PidfdFlags::empty())?, number, PidfdGetfdFlags::empty())?,
    }))
}

#[cfg(not(target_os = "linux"))]
fn duplicate(_: i32) -> io::Result<File> {
    Err(io::ErrorKind::Unsupported.into())
}

fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let mut draft =
        tempfile::Builder::new().prefix(".dagsmith").make_in(folder_of(path), |path| File::create_new(path))?;
    draft.write_all(bytes)?;
    if exchange(draft.path(), path) {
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
