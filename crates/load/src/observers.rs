//! Tells gdb and perf of loaded code.

#![allow(unsafe_code)]

use std::fs::File;
use std::io::Write;
use std::os::unix::fs::OpenOptionsExt;
use std::ptr::null_mut;
use std::sync::{Mutex, PoisonError};

use base::{Diagnostic, Result};

/// Who is told.
#[derive(Clone, Copy, Debug, Default)]
pub struct Observers {
    pub debugger: bool,
    pub profiler: bool,
}

impl Observers {
    /// Those that this process runs under.
    pub fn present() -> Self {
        let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
        let tracer = status.lines().find_map(|line| line.strip_prefix("TracerPid:"));
        Self {
            debugger: tracer.is_some_and(|id| id.trim() != "0"),
            profiler: std::env::var_os("PERF_BUILDID_DIR").is_some(),
        }
    }
}

/// Adds lines to the file in which perf looks up code that no other file holds.
pub(super) fn tell_profiler<'n>(functions: impl Iterator<Item = (&'n [u8], usize, usize)>) -> Result<()> {
    let line = |(name, address, size): (&[u8], usize, usize)| format!("{address:x} {size:x} {}\n", name.escape_ascii());
    let path = format!("/tmp/perf-{}.map", std::process::id());
    let file = File::options().append(true).create(true).mode(0o600).custom_flags(libc::O_NOFOLLOW).open(&path);
    file.and_then(|mut file| file.write_all(functions.map(line).collect::<String>().as_bytes()))
        .map_err(|why| Diagnostic::error(format!("cannot write {path}: {why}")))
}

// The names and the layouts below are those of gdb's interface for JIT compilers.

#[repr(C)]
struct Entry {
    next: *mut Entry,
    previous: *mut Entry,
    file: *const u8,
    size: u64,
}

#[repr(C)]
struct Descriptor {
    version: u32,
    action: u32,
    relevant: *mut Entry,
    first: *mut Entry,
}

const REGISTER: u32 = 1;
const UNREGISTER: u32 = 2;

#[unsafe(no_mangle)]
static mut __jit_debug_descriptor: Descriptor =
    Descriptor { version: 1, action: 0, relevant: null_mut(), first: null_mut() };

/// The debugger has a breakpoint here.
#[unsafe(no_mangle)]
#[inline(never)]
extern "C" fn __jit_debug_register_code() {
    std::hint::black_box(&raw const __jit_debug_descriptor);
}

static DESCRIPTOR_LOCK: Mutex<()> = Mutex::new(());

/// An ELF file that the debugger knows for as long as this lives.
pub(super) struct Registered {
    entry: *mut Entry,
    _file: Vec<u8>,
}

// SAFETY: the entry is touched only under the lock.
unsafe impl Send for Registered {}
// SAFETY: a shared reference gives access to nothing.
unsafe impl Sync for Registered {}

impl Registered {
    pub fn new(file: Vec<u8>) -> Self {
        let _lock = DESCRIPTOR_LOCK.lock().unwrap_or_else(PoisonError::into_inner);
        // SAFETY: we hold the lock, and each entry of the list is alive until it is taken out.
        unsafe {
            let next = __jit_debug_descriptor.first;
            let entry = Box::into_raw(Box::new(Entry {
                next,
                previous: null_mut(),
                file: file.as_ptr(),
                size: file.len() as u64,
            }));
            next.as_mut().into_iter().for_each(|next| next.previous = entry);
            __jit_debug_descriptor = Descriptor { version: 1, action: REGISTER, relevant: entry, first: entry };
            __jit_debug_register_code();
            Self { entry, _file: file }
        }
    }
}

impl Drop for Registered {
    fn drop(&mut self) {
        let _lock = DESCRIPTOR_LOCK.lock().unwrap_or_else(PoisonError::into_inner);
        // SAFETY: as in `new`; the entry is freed only after the debugger has seen it go.
        unsafe {
            let Entry { next, previous, .. } = *self.entry;
            next.as_mut().into_iter().for_each(|next| next.previous = previous);
            previous.as_mut().into_iter().for_each(|previous| previous.next = next);
            let first = if previous.is_null() { next } else { __jit_debug_descriptor.first };
            __jit_debug_descriptor = Descriptor { version: 1, action: UNREGISTER, relevant: self.entry, first };
            __jit_debug_register_code();
            drop(Box::from_raw(self.entry));
        }
    }
}
