//! Modules, and what is said of them.

use std::ffi::{CString, c_char, c_void};

use crate::boundary::{Bytes, attempt, c_string, given, items, text};

/// LLVM IR.
pub struct Module(pub engine::Module);

/// The warnings about a module, and the sizes of its functions if it was compiled.
pub struct Report {
    warnings: Vec<CString>,
    sizes: Vec<(CString, usize)>,
}

impl Report {
    fn new(warnings: &[engine::Warning]) -> Box<Self> {
        Box::new(Self { warnings: warnings.iter().map(|it| c_string(&it.to_string())).collect(), sizes: Vec::new() })
    }

    pub unsafe fn deliver(report: Option<&engine::Report>, to: *mut Option<Box<Self>>) {
        let convert = |report: &engine::Report| {
            let mut converted = Self::new(report.warnings());
            converted.sizes.extend(report.code_sizes().map(|(name, size)| (c_string(name), size)));
            converted
        };
        if !to.is_null() {
            // SAFETY: the caller gives room for a pointer.
            unsafe { to.write(report.map(convert)) };
        }
    }
}

/// A module of text or bitcode, which is copied. Errors call it `name`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dagsmith_module_new(
    name: *const c_char,
    bytes: *const c_void,
    size: usize,
) -> Option<Box<Module>> {
    attempt(|| Ok(Box::new(Module(unsafe { engine::Module::new(text(name)?, items(bytes.cast::<u8>(), size)?) }))))
}

/// Checks all of a module without compiling it.
#[unsafe(no_mangle)]
pub extern "C" fn dagsmith_module_verify(module: Option<&Module>) -> Option<Box<Report>> {
    attempt(|| Ok(Report::new(&given(module)?.0.verify()?)))
}

/// The module as IR that stock LLVM takes.
#[unsafe(no_mangle)]
pub extern "C" fn dagsmith_module_lower(module: Option<&Module>) -> Option<Box<Bytes>> {
    attempt(|| Ok(Bytes::new(given(module)?.0.lower()?)))
}

/// What dagsmith has understood of the module, as text.
#[unsafe(no_mangle)]
pub extern "C" fn dagsmith_module_to_text(module: Option<&Module>) -> Option<Box<Bytes>> {
    attempt(|| Ok(Bytes::new(given(module)?.0.to_text()?)))
}

#[unsafe(no_mangle)]
pub extern "C" fn dagsmith_module_free(module: Option<Box<Module>>) {
    drop(module);
}

/// A warning, or NULL after the last.
#[unsafe(no_mangle)]
pub extern "C" fn dagsmith_report_warning(report: Option<&Report>, index: usize) -> *const c_char {
    report.and_then(|report| report.warnings.get(index)).map_or(std::ptr::null(), |warning| warning.as_ptr())
}

/// The name of a function, or NULL after the last.
#[unsafe(no_mangle)]
pub extern "C" fn dagsmith_report_function(report: Option<&Report>, index: usize) -> *const c_char {
    report.and_then(|report| report.sizes.get(index)).map_or(std::ptr::null(), |(name, _)| name.as_ptr())
}

/// The bytes of that function's code.
#[unsafe(no_mangle)]
pub extern "C" fn dagsmith_report_code_size(report: Option<&Report>, index: usize) -> usize {
    report.and_then(|report| report.sizes.get(index)).map_or(0, |&(_, size)| size)
}

#[unsafe(no_mangle)]
pub extern "C" fn dagsmith_report_free(report: Option<Box<Report>>) {
    drop(report);
}
