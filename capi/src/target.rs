//! Targets, options and compiling.

use std::ffi::c_char;
use std::num::NonZeroUsize;
use std::sync::Arc;

use crate::boundary::{Bytes, attempt, given, text};
use crate::module::{Module, Report};

/// A loaded description.
pub struct Target(pub Arc<engine::Target>);

/// How to compile. Wherever options are taken, NULL stands for the defaults.
#[derive(Default)]
pub struct Options(engine::Options);

impl Options {
    pub fn or_default(options: Option<&Self>) -> engine::Options {
        options.map(|options| options.0.clone()).unwrap_or_default()
    }

    fn change(options: Option<&mut Self>, change: impl FnOnce(engine::Options) -> engine::Options) -> bool {
        attempt(|| given(options).map(|options| options.0 = change(std::mem::take(&mut options.0)))).is_some()
    }
}

/// The built-in target for this machine.
#[unsafe(no_mangle)]
pub extern "C" fn dagsmith_target_host() -> Option<Box<Target>> {
    attempt(|| Ok(Box::new(Target(engine::Target::host()?.into()))))
}

/// A built-in target, by the name that `dagsmith target list` prints.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dagsmith_target_built_in(name: *const c_char) -> Option<Box<Target>> {
    attempt(|| Ok(Box::new(Target(engine::Target::built_in(unsafe { text(name) }?)?.into()))))
}

/// The target that a `.td` file describes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dagsmith_target_from_file(path: *const c_char) -> Option<Box<Target>> {
    attempt(|| Ok(Box::new(Target(engine::Target::from_file(unsafe { text(path) }?)?.into()))))
}

/// What has been made from the target stays valid.
#[unsafe(no_mangle)]
pub extern "C" fn dagsmith_target_free(target: Option<Box<Target>>) {
    drop(target);
}

#[unsafe(no_mangle)]
pub extern "C" fn dagsmith_options_new() -> Box<Options> {
    Box::default()
}

/// The CPU for functions that name none of their own. `native` is this machine's.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dagsmith_options_cpu(options: Option<&mut Options>, name: *const c_char) -> bool {
    attempt(|| unsafe { text(name) }).is_some_and(|name| Options::change(options, |it| it.cpu(name)))
}

/// How many functions are compiled at once.
#[unsafe(no_mangle)]
pub extern "C" fn dagsmith_options_jobs(options: Option<&mut Options>, jobs: usize) -> bool {
    attempt(|| Ok(NonZeroUsize::try_from(jobs)?)).is_some_and(|jobs| Options::change(options, |it| it.jobs(jobs)))
}

#[unsafe(no_mangle)]
pub extern "C" fn dagsmith_options_position_independent(options: Option<&mut Options>, is_pic: bool) -> bool {
    Options::change(options, |it| it.position_independent(is_pic))
}

/// Whether the IR is optimized first. By default it is not.
#[unsafe(no_mangle)]
pub extern "C" fn dagsmith_options_optimize(options: Option<&mut Options>, optimizes: bool) -> bool {
    Options::change(options, |it| it.optimize(optimizes))
}

/// Whether gdb is told of loaded code. By default it is if the process is being debugged already.
#[unsafe(no_mangle)]
pub extern "C" fn dagsmith_options_debugger(options: Option<&mut Options>, is_told: bool) -> bool {
    Options::change(options, |it| it.debugger(is_told))
}

/// Whether perf is told of loaded code. By default it is if it has started the process.
#[unsafe(no_mangle)]
pub extern "C" fn dagsmith_options_profiler(options: Option<&mut Options>, is_told: bool) -> bool {
    Options::change(options, |it| it.profiler(is_told))
}

#[unsafe(no_mangle)]
pub extern "C" fn dagsmith_options_free(options: Option<Box<Options>>) {
    drop(options);
}

/// An ELF object. Unless `report` is NULL, it gets the warnings and the sizes of the functions.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dagsmith_compile(
    target: Option<&Target>,
    module: Option<&Module>,
    options: Option<&Options>,
    report: *mut Option<Box<Report>>,
) -> Option<Box<Bytes>> {
    let outcome =
        attempt(|| Ok(given(target)?.0.compile_and_report(&given(module)?.0, &Options::or_default(options))?));
    unsafe { Report::deliver(outcome.as_ref().map(|it| &it.1), report) };
    outcome.map(|(object, _)| Bytes::new(object))
}

/// Assembly.
#[unsafe(no_mangle)]
pub extern "C" fn dagsmith_compile_to_text(
    target: Option<&Target>,
    module: Option<&Module>,
    options: Option<&Options>,
) -> Option<Box<Bytes>> {
    attempt(|| Ok(Bytes::new(given(target)?.0.compile_to_text(&given(module)?.0, &Options::or_default(options))?)))
}
