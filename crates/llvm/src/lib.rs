//! LLVM's own formats: the readers of its text and its bitcode, and the rewriting of masks into text that stock LLVM
//! takes.
//!
//! Internal to dagsmith: nothing here is stable.

mod bitcode;
mod earliest;
mod lower;
mod text;

use base::{Location, Result, Source};
use ir::{DataLayout, Header, Module, Position};

pub use bitcode::is_bitcode;
pub use lower::lower;

/// Reads the name of the source, the triple and the data layout, which come before everything else.
pub fn parse_header(source: &Source) -> Result<Header> {
    if is_bitcode(&source.bytes) { bitcode::parse_header(source) } else { text::parse_header(source) }
}

/// Reads text or bitcode, but not yet the bodies of functions or the contents of metadata. `default_layout` holds if
/// the module states none.
pub fn parse<'s>(source: &'s Source, default_layout: &DataLayout) -> Result<Module<'s>> {
    ir::specialize_masked_calls(parse_as_written(source, default_layout)?, true)
}

fn parse_as_written<'s>(source: &'s Source, default_layout: &DataLayout) -> Result<Module<'s>> {
    if is_bitcode(&source.bytes) { bitcode::parse(source, default_layout) } else { text::parse(source, default_layout) }
}

/// Locates a position of the [`Header`], for which there is no module yet.
pub fn locate(source: &Source, at: Position) -> Location {
    if is_bitcode(&source.bytes) { Location::of_file(&source.name) } else { text::locate(source, at) }
}
