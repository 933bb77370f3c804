//! Assembly, to an object.

#![no_main]

use dagsmith_fuzz::{shown, split};

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    // `.include` and `.incbin` would read this machine's files.
    if data.to_ascii_lowercase().windows(3).any(|word| word == b"inc") {
        return;
    }
    let (target, source) = split(data);
    let object = mc::assemble(source, target, target.features.of_any_processor(), &[]);
    shown(object.and_then(|object| object.to_elf(target)));
});
