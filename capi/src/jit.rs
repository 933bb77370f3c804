//! Code in this process.

use std::ffi::{c_char, c_void};
use std::sync::Arc;

use crate::boundary::{attempt, c_string, given, items, text};
use crate::module::{Module, Report};
use crate::target::{Options, Target};

/// A program in this process, to which modules can be added.
pub struct Jit {
    // It borrows from the target, so it is dropped first.
    jit: engine::Jit<'static>,
    _target: Arc<engine::Target>,
}

/// Gives the address of a name that no module defines, or NULL to have the C library searched.
pub type Resolver = Option<extern "C" fn(context: *mut c_void, name: *const c_char) -> *const c_void>;

/// The target must be for this machine. The CPU is `native`, unless the options name one.
#[unsafe(no_mangle)]
pub extern "C" fn dagsmith_jit_new(target: Option<&Target>, options: Option<&Options>) -> Option<Box<Jit>> {
    attempt(|| {
        let target = Arc::clone(&given(target)?.0);
        // SAFETY: the `Arc` stays beside the borrow, and outlives it.
        let jit = engine::Jit::new(unsafe { &*Arc::as_ptr(&target) }, &Options::or_default(options))?;
        Ok(Box::new(Jit { jit, _target: target }))
    })
}

/// The resolver is called, with `context`, on the thread that adds a module. It must not use this JIT.
#[unsafe(no_mangle)]
pub extern "C" fn dagsmith_jit_resolve_with(jit: Option<&mut Jit>, resolver: Resolver, context: *mut c_void) -> bool {
    let context = context.expose_provenance();
    let resolve = move |name: &str| {
        let address = resolver?(std::ptr::with_exposed_provenance_mut(context), c_string(name).as_ptr());
        (!address.is_null()).then_some(address.cast())
    };
    attempt(|| given(jit).map(|jit| jit.jit.resolve_with(resolve))).is_some()
}

/// Compiles and links modules, which may use one another and what earlier ones define. After a failure the program is as
/// it was. Unless `report` is NULL, it gets the warnings and the sizes of the functions.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dagsmith_jit_add(
    jit: Option<&mut Jit>,
    modules: *const Option<&Module>,
    count: usize,
    report: *mut Option<Box<Report>>,
) -> bool {
    let outcome = attempt(|| {
        let modules: Option<Vec<_>> = unsafe { items(modules, count) }?.iter().map(|&it| Some(it?.0.clone())).collect();
        Ok(given(jit)?.jit.add_all(&given(modules)?)?)
    });
    unsafe { Report::deliver(outcome.as_ref(), report) };
    outcome.is_some()
}

/// Runs the global constructors that have not run yet.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dagsmith_jit_start(jit: Option<&mut Jit>) -> bool {
    attempt(|| given(jit).map(|jit| unsafe { jit.jit.start() })).is_some()
}

/// The address of a function or a variable that is not internal. It is valid until the JIT is freed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dagsmith_jit_address(jit: Option<&Jit>, name: *const c_char) -> *const c_void {
    let address = attempt(|| {
        let name = unsafe { text(name) }?;
        Ok(given(jit)?.jit.address(name).ok_or_else(|| format!("the program does not define `{name}`"))?)
    });
    address.map_or(std::ptr::null(), <*const ()>::cast)
}

/// Runs the destructors, and unmaps the code.
#[unsafe(no_mangle)]
pub extern "C" fn dagsmith_jit_free(jit: Option<Box<Jit>>) {
    drop(jit);
}
