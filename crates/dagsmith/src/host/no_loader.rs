//! The loader's interface on the systems that have no loader, so that the library is the same everywhere.

use std::ffi::CString;

use base::{Diagnostic, Result};
use link::Input;
use target::Target;

type Host<'h> = &'h dyn Fn(&[u8]) -> Option<usize>;

#[derive(Clone, Copy, Default)]
#[allow(dead_code)]
pub(crate) struct Observers {
    pub debugger: bool,
    pub profiler: bool,
}

impl Observers {
    pub fn present() -> Self {
        Self::default()
    }
}

/// It stays empty, since loading always fails.
pub(crate) struct Loaded;

impl Loaded {
    pub fn growing(_: Observers) -> Self {
        Self
    }

    pub fn load(target: &Target, _: Vec<Input>, _: Host<'_>, _: Observers) -> Result<Self> {
        Err(super::needs_linux(target))
    }

    pub fn add(&mut self, target: &Target, _: Vec<Input>, _: Host<'_>) -> Result<()> {
        Err(super::needs_linux(target))
    }

    pub fn address(&self, _: &[u8]) -> Option<usize> {
        None
    }

    pub fn size(&self, _: &[u8]) -> Option<usize> {
        None
    }

    #[allow(unsafe_code)]
    pub unsafe fn start(&mut self) {}

    pub fn exec(self, _: &[CString]) -> Diagnostic {
        Diagnostic::error("the program has no `main`")
    }
}
