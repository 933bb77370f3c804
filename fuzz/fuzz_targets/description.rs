//! A whole description, to tables.

#![no_main]

use dagsmith_fuzz::{describe, shown};

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    shown(describe(base::Source::new("input", data)));
});
