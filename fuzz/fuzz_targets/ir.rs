//! LLVM IR, to an object.

#![no_main]

use codegen::module::{self, Options};
use dagsmith_fuzz::{shown, split};

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    // Inline assembly could read this machine's files.
    if data.to_ascii_lowercase().windows(4).any(|word| word == b".inc") {
        return;
    }
    let (target, source) = split(data);
    let options = Options { jobs: std::num::NonZeroUsize::MIN, ..Options::new(target) };
    let parsed = llvm::parse(&source, &module::default_layout(target));
    let outcome = parsed.and_then(|mut parsed| module::compile(&mut parsed, target, options));
    shown(outcome.and_then(|outcome| outcome.output.into_bytes(target)));
});
