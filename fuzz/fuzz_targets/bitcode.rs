//! Bitcode, to the model: every body, every node that the module leads to, and the place of each function's end.

#![no_main]

use base::Source;
use dagsmith_fuzz::shown;
use ir::{Body, DataLayout};

fn read(source: &Source) -> base::Result<String> {
    let module = llvm::parse(source, &DataLayout::default())?;
    let mut body = Body::default();
    module.mentioned_as_values();
    for function in module.bodies() {
        body.read(&module, function, false)?;
        body.instructions.last().map(|last| module.locate(last.at));
    }
    ir::print(&module)
}

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    shown(read(&Source::new("input", data)));
});
