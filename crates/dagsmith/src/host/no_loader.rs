//! The loader's interface on the systems that have no loader, so that the library is the same everywhere.

use std::ffi::CString;

use base::{Diagnostic, Result};
use link::Input;
use target::Target;

/// It has no values, since loading always fails.
pub(crate) enum Loaded {}

impl Loaded {
    pub fn load(target: &Target, _: Vec<Input>, _: &dyn Fn(&[u8]) -> Option<usize>) -> Result<Self> {
        Err(super::needs_linux(target))
    }

    pub fn address(&self, _: &[u8]) -> Option<usize> {
        match *self {}
    }

    #[allow(unsafe_code)]
    pub unsafe fn start(&mut self) {
        match *self {}
    }

    pub fn exec(self, _: &[CString]) -> Diagnostic {
        match self {}
    }
}
