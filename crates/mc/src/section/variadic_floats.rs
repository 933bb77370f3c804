//! The section in which the compiler tells the linker for bare machines what `printf` must be able to print.

use super::{Section, SectionFlags};

const STEM: &str = ".dagsmith.variadic.f";

impl Section {
    /// The addresses of the functions that pass a floating-point number of this width as a variable argument. No
    /// linker keeps it.
    pub fn variadic_floats(bits: u32) -> Self {
        let name = format!("{STEM}{bits}").into_bytes().into();
        Self { name, flags: SectionFlags::LOADED | SectionFlags::EXCLUDED, ..Self::RODATA }
    }

    /// Undoes [`Self::variadic_floats`].
    pub fn variadic_float_bits(&self) -> Option<u32> {
        str::from_utf8(self.name.strip_prefix(STEM.as_bytes())?).ok()?.parse().ok()
    }
}
