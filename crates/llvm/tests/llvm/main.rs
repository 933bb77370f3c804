//! LLVM IR, through the crate's public surface.

mod bitcode;
mod bitstream;
mod building;
mod dominators;
mod masks;
mod reading;

use base::{Diagnostic, Result, Source};
use dagsmith_llvm::parse;
use ir::{Body, DataLayout};

/// Reads a module and all its bodies, and returns the warnings.
fn check(text: &str) -> Result<Vec<Diagnostic>> {
    let source = Source::new("test.ll", text);
    let module = parse(&source, &DataLayout::default())?;
    let mut body = Body::default();
    let mut warnings = Vec::new();
    for function in module.bodies() {
        body.read(&module, function, false)?;
        warnings.append(&mut body.warnings);
    }
    Ok(warnings)
}

/// The error of a text that must be rejected at the line that holds `; here`, with `words` in the message.
#[track_caller]
fn rejection(text: &str, words: &str) -> Diagnostic {
    let error = check(text).expect_err(text);
    let line = text.lines().position(|line| line.contains("; here")).expect("a marked line") + 1;
    assert!(error.to_string().contains(words), "wanted `{words}` in:\n{error}");
    assert_eq!(error.location().map(|at| at.line as usize), Some(line), "{error}");
    error
}
