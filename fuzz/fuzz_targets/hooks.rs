//! A hook, compiled and run.

#![no_main]

use base::Source;
use dagsmith_fuzz::{BuiltIn, shown};
use target::hooks::NoNodes;
use target_compiler::{Compiler, Variable};

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let text = [b"def h { code Code = [{", data, b"}]; }"].concat();
    let Some(records) = shown(tablegen::parse(Source::new("input", text), &BuiltIn)) else { return };
    let Some(code) = records.def("h").and_then(|def| def.get("Code")) else { return };
    let mut compiler = Compiler::new(&records);
    if let Some(hook) = shown(compiler.hook(code, &[("Imm", Variable::Int), ("N", Variable::Node)])) {
        shown(compiler.target.hooks.run(hook, &[-5, 0], &NoNodes(target::FeatureSet::default())));
    }
});
