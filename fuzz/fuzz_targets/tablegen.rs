//! TableGen, to records and to JSON.

#![no_main]

use dagsmith_fuzz::{BuiltIn, shown};

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    if let Some(records) = shown(tablegen::parse(base::Source::new("input", data), &BuiltIn)) {
        records.write_json(&mut std::io::sink()).unwrap();
    }
});
