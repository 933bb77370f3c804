//! Descriptions, compiled through the public interface.

mod hooks;
mod machine;

use base::{Result, Source};
use tablegen::SearchPath;
use target::Target;

const HEAD: &str = r##"include "prelude.td"
def Toy : Target { let PointerWidth = 32; }
foreach n = 0...3 in def R#n : Register<"r"#n> { let HWEncoding = n; }
def GPR : RegisterClass<"", [i32], 32, (sequence "R%u", 0, 3)>;
"##;

/// A toy CPU of four registers, and `rest`, which starts on line 5.
fn compile(rest: &str) -> Result<Target> {
    let folders = SearchPath(vec![concat!(env!("CARGO_MANIFEST_DIR"), "/../../targets").into()]);
    dagsmith_target_compiler::compile(&tablegen::parse(Source::new("toy.td", format!("{HEAD}{rest}")), &folders)?)
}

/// Asserts that `rest` is refused with a message that holds `expected`, at one of its own lines.
#[track_caller]
fn refuses(rest: &str, expected: &str) {
    let error = compile(rest).expect_err(rest);
    assert!(error.to_string().contains(expected), "{error}");
    assert!(error.location().is_some_and(|at| at.file == "toy.td" && at.line >= 5), "{error}");
}
