//! The calls into the C library and into loaded code.

#![allow(unsafe_code)]

use std::cell::{OnceCell, RefCell};
use std::ffi::{CStr, CString, c_char, c_int, c_void};
use std::mem::transmute;
use std::ptr::{null, with_exposed_provenance};

use base::{Diagnostic, Result};

use crate::Loaded;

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

    /// Whether loaded code may refer to it.
    pub fn is_needed(&self) -> bool {
        self.own.is_some() || !self.foreign.borrow().is_empty()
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

/// What the first slot of a descriptor holds. Compiled code calls it by the default convention.
pub(super) fn descriptor_function() -> usize {
    /// # Safety
    /// As for [`thread_address`], of the two slots after the descriptor's own.
    unsafe extern "C" fn thread_offset(slots: &[[usize; 2]; 2]) -> usize {
        // SAFETY: as promised by the caller.
        unsafe { thread_address(&slots[1]) }.expose_provenance().wrapping_sub(thread_pointer())
    }
    (thread_offset as *const ()).expose_provenance()
}

#[cfg(target_arch = "aarch64")]
fn thread_pointer() -> usize {
    let pointer;
    // SAFETY: it only reads a register that every program may read.
    unsafe { std::arch::asm!("mrs {}, tpidr_el0", out(reg) pointer, options(nomem, nostack)) };
    pointer
}

/// Elsewhere the C library's record of the thread starts at the thread pointer.
#[cfg(not(target_arch = "aarch64"))]
fn thread_pointer() -> usize {
    // SAFETY: it has no conditions.
    unsafe { libc::pthread_self() as usize }
}

/// Addresses in one load.
pub(super) struct Tables {
    pub constructors: Vec<usize>,
    pub destructors: Vec<usize>,
    /// The start of each `.eh_frame`.
    pub frames: Vec<usize>,
}

/// What a program has told the C library and the unwinder, and what it has still to run.
#[derive(Default)]
pub(super) struct Lifetime {
    /// Its `__dso_handle`, once it has any memory.
    pub handle: Option<usize>,
    frames: Vec<usize>,
    unstarted: Vec<Tables>,
}

impl Lifetime {
    pub fn add(&mut self, tables: Tables) {
        for &entries in &tables.frames {
            // SAFETY: the entries end in a zero, and stay mapped until they are deregistered.
            unsafe { __register_frame(with_exposed_provenance(entries)) };
        }
        self.frames.extend(&tables.frames);
        if !tables.constructors.is_empty() || !tables.destructors.is_empty() {
            self.unstarted.push(tables);
        }
    }
}

impl Drop for Lifetime {
    fn drop(&mut self) {
        // SAFETY: only code that a caller has vouched for can have registered destructors, and it is still mapped.
        unsafe {
            self.handle.into_iter().for_each(|handle| __cxa_finalize(handle));
            self.frames.iter().rev().for_each(|&entries| __deregister_frame(with_exposed_provenance(entries)));
        }
    }
}

impl Loaded {
    /// Runs the constructors that have not run yet.
    ///
    /// # Safety
    /// The program's code must be sound, and for this CPU.
    pub unsafe fn start(&mut self) {
        let no_arguments = [null()];
        // SAFETY: as promised by the caller.
        unsafe { self.start_with(&no_arguments) }
    }

    unsafe fn start_with(&mut self, argv: &[*const c_char]) {
        for Tables { constructors, destructors, .. } in std::mem::take(&mut self.lifetime.unstarted) {
            // SAFETY: the tables hold what the compiler put there, and the caller vouches for the code.
            unsafe {
                for destructor in destructors {
                    __cxa_atexit(destructor, 0, self.lifetime.handle.unwrap_or(0));
                }
                for constructor in constructors.into_iter().map(with_exposed_provenance) {
                    transmute::<*const (), Main>(constructor)(argv.len() as c_int - 1, argv.as_ptr(), environ);
                }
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
