//! LLVM's own formats: the reader of its text, and the rewriting of masks into text that stock LLVM takes.
//!
//! Internal to dagsmith: nothing here is stable.

mod lower;
mod text;

pub use lower::lower;
pub use text::{locate, parse, parse_header};
