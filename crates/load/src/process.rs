//! The calls into the C library and into loaded code. This is the only unsafe code in dagsmith.

#![allow(unsafe_code)]

use std::cell::{OnceCell, RefCell};
use std::ffi::{CStr, CString, c_char, c_int, c_void};
use std::mem::transmute;
use std::ptr::{null, with_exposed_provenance};

use base::{Diagnostic, Result};
use memmap2::MmapMut;
use rustc_hash::FxHashMap;

/// What a C, C++ or Rust program links with, besides the C library. Each is opened when a name is first missing.
const COMPANIONS: [&CStr; 4] = [c"libm.so.6", c"libgcc_s.so.1", c"libstdc++.so.6", c"libatomic.so.1"];

type Main = unsafe extern "C" fn(c_int, *const *const c_char, *const *const c_char) -> c_int;

unsafe extern "C" {
    static environ: *const *const c_char;
    fn __register_frame(entries: *const u8);
    fn __deregister_frame(entries: *const u8);
    fn __cxa_atexit(function: usize, argument: usize, handle: usize) -> c_int;
    fn __cxa_finalize(handle: usize);
    fn at_quick_exit(function: extern "C" fn()) -> c_int;
}

pub(super) fn page_size() -> usize {
    // SAFETY: it only reads a setting.
    unsafe { libc::sysconf(libc::_SC_PAGESIZE) as usize }
}

#[derive(Default)]
pub(super) struct Libraries([OnceCell<*mut c_void>; COMPANIONS.len()]);

impl Libraries {
    pub fn find(&self, name: &[u8]) -> Option<usize> {
        // The C library has no dynamic symbols for the last three.
        let own = match name {
            b"__tls_get_addr" => thread_address as *const (),
            b"atexit" => libc::atexit as *const (),
            b"at_quick_exit" => at_quick_exit as *const (),
            b"pthread_atfork" => libc::pthread_atfork as *const (),
            _ => null(),
        };
        if !own.is_null() {
            return Some(own.expose_provenance());
        }
        let name = CString::new(name).ok()?;
        // SAFETY: the names end in a zero, and the libraries are the system's own and are never closed.
        let opened = COMPANIONS.iter().zip(&self.0).map(|(file, cell)| {
            *cell.get_or_init(|| unsafe { libc::dlopen(file.as_ptr(), libc::RTLD_LAZY | libc::RTLD_GLOBAL) })
        });
        let handles = [libc::RTLD_DEFAULT].into_iter().chain(opened.filter(|handle| !handle.is_null()));
        // SAFETY: each handle is open.
        handles
            .map(|handle| unsafe { libc::dlsym(handle, name.as_ptr()) }.expose_provenance())
            .find(|&address| address != 0)
    }
}

/// How each thread gets its copy of the program's thread-local variables.
struct Template {
    key: libc::pthread_key_t,
    address: usize,
    size: usize,
    alignment: usize,
}

pub(super) struct ThreadBlocks {
    own: Option<Box<Template>>,
    /// The names of the thread-local variables that are a library's.
    foreign: RefCell<Vec<CString>>,
}

impl ThreadBlocks {
    pub fn new(address: usize, size: usize, alignment: usize) -> Result<Self> {
        let mut key = 0;
        // SAFETY: `key` is writable, and the blocks come from `aligned_alloc`.
        if size > 0 && unsafe { libc::pthread_key_create(&mut key, Some(libc::free)) } != 0 {
            return Err(Diagnostic::error("the process has no room for more thread-local variables"));
        }
        Ok(Self {
            own: (size > 0).then(|| Box::new(Template { key, address, size, alignment })),
            foreign: RefCell::default(),
        })
    }

    /// The pair of slots for a library's variable: no module, and the name to look up.
    pub fn foreign(&self, name: &[u8]) -> [usize; 2] {
        self.foreign.borrow_mut().push(CString::new(name).unwrap_or_default());
        [0, self.foreign.borrow().last().map_or(0, |name| name.as_ptr().expose_provenance())]
    }

    /// What stands for the module in a pair of slots.
    pub fn handle(&self) -> usize {
        self.own.as_deref().map_or(0, |template| std::ptr::from_ref(template).expose_provenance())
    }
}

impl Drop for ThreadBlocks {
    fn drop(&mut self) {
        if let Some(template) = &self.own {
            // SAFETY: the key is ours, and no code is left that could use it or this thread's block.
            unsafe {
                libc::free(libc::pthread_getspecific(template.key));
                libc::pthread_key_delete(template.key);
            }
        }
    }
}

/// Takes the place of `__tls_get_addr`.
///
/// # Safety
/// `slots` must be a pair that the loader filled, of a program that is still loaded.
unsafe extern "C" fn thread_address(slots: &[usize; 2]) -> *mut u8 {
    // SAFETY: the names and the template live as long as the program, and the template describes memory in it.
    unsafe {
        if slots[0] == 0 {
            return libc::dlsym(libc::RTLD_DEFAULT, with_exposed_provenance(slots[1])).cast();
        }
        let template = &*with_exposed_provenance::<Template>(slots[0]);
        let mut block = libc::pthread_getspecific(template.key);
        if block.is_null() {
            block = libc::aligned_alloc(template.alignment, template.size.next_multiple_of(template.alignment));
            if block.is_null() || libc::pthread_setspecific(template.key, block) != 0 {
                libc::abort();
            }
            block.cast::<u8>().copy_from_nonoverlapping(with_exposed_provenance(template.address), template.size);
        }
        block.cast::<u8>().wrapping_add(slots[1])
    }
}

/// Addresses in a loaded program.
pub(super) struct Tables {
    pub constructors: Vec<usize>,
    pub destructors: Vec<usize>,
    /// The start of each `.eh_frame`.
    pub frames: Vec<usize>,
    /// Its `__dso_handle`.
    pub handle: usize,
}

/// A program in this process. Dropping it runs its destructors, if it was started, and unmaps it.
pub struct Loaded {
    symbols: FxHashMap<Vec<u8>, usize>,
    tables: Tables,
    is_started: bool,
    _blocks: ThreadBlocks,
    _memory: MmapMut,
}

impl Loaded {
    /// Makes two ranges of `memory` read-only: each is an offset, a size, and whether it is code.
    pub(super) fn seal(
        mut memory: MmapMut,
        ranges: [(usize, usize, bool); 2],
        symbols: FxHashMap<Vec<u8>, usize>,
        tables: Tables,
        blocks: ThreadBlocks,
    ) -> Result<Self> {
        for (offset, size, is_code) in ranges {
            let start = memory[offset..][..size].as_mut_ptr();
            let access = if is_code { libc::PROT_EXEC } else { 0 };
            // SAFETY: these are whole pages of our own mapping, to which nothing writes again.
            if unsafe { libc::mprotect(start.cast(), size, libc::PROT_READ | access) } != 0 {
                return Err(Diagnostic::error(format!(
                    "cannot protect the program's memory: {}",
                    std::io::Error::last_os_error()
                )));
            }
        }
        Ok(Self { symbols, tables, is_started: false, _blocks: blocks, _memory: memory })
    }

    /// The address of a function or a variable that is not local.
    pub fn address(&self, name: &[u8]) -> Option<usize> {
        self.symbols.get(name).copied()
    }

    /// Tells the unwinder of the program, and runs its constructors.
    ///
    /// # Safety
    /// The program's code must be sound, and for this CPU.
    pub unsafe fn start(&mut self) {
        let no_arguments = [null()];
        // SAFETY: as promised by the caller.
        unsafe { self.start_with(&no_arguments) }
    }

    unsafe fn start_with(&mut self, argv: &[*const c_char]) {
        if std::mem::replace(&mut self.is_started, true) {
            return;
        }
        // SAFETY: the tables hold what the compiler put there, and the caller vouches for the code.
        unsafe {
            self.tables.frames.iter().for_each(|&entries| __register_frame(with_exposed_provenance(entries)));
            for &destructor in &self.tables.destructors {
                __cxa_atexit(destructor, 0, self.tables.handle);
            }
            for &constructor in &self.tables.constructors {
                transmute::<*const (), Main>(with_exposed_provenance(constructor))(
                    argv.len() as c_int - 1,
                    argv.as_ptr(),
                    environ,
                );
            }
        }
    }

    /// Hands the process over to the program's `main`, as `exec` would. It returns only an error.
    pub fn exec(mut self, arguments: &[CString]) -> Diagnostic {
        let Some(main) = self.address(b"main") else { return Diagnostic::error("the program has no `main`") };
        let argv: Vec<_> = arguments.iter().map(|it| it.clone().into_raw().cast_const()).chain([null()]).collect();
        // SAFETY: no Rust code runs after this, so whatever the program does is its own affair.
        unsafe {
            for signal in [libc::SIGPIPE, libc::SIGSEGV, libc::SIGBUS] {
                libc::signal(signal, libc::SIG_DFL);
            }
            self.start_with(&argv);
            libc::exit(transmute::<*const (), Main>(with_exposed_provenance(main))(
                arguments.len() as c_int,
                argv.as_ptr(),
                environ,
            ))
        }
    }
}

impl Drop for Loaded {
    fn drop(&mut self) {
        if self.is_started {
            // SAFETY: `start` registered these, and the program is still mapped.
            unsafe {
                __cxa_finalize(self.tables.handle);
                self.tables.frames.iter().for_each(|&entries| __deregister_frame(with_exposed_provenance(entries)));
            }
        }
    }
}
