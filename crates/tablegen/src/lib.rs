//! The TableGen language: text to records.
//!
//! [`parse`] evaluates a file; [`Records`], [`Record`] and [`Value`] read the result.
//!
//! Internal to dagsmith: nothing here is stable.

mod convert;
mod eval;
mod files;
mod json;
mod lexer;
mod operator;
mod parser;
mod records;
mod show;
mod store;
mod term;
mod types;
mod value;

use base::{Diagnostic, Result, Source};

pub use files::{Includes, Place, SearchPath};
pub use records::{Record, Records};
pub use store::RecordId;
pub use value::{Argument, Bit, Bits, Dag, Kind, List, Value};

/// How deeply statements, values and instantiations may nest.
const DEEPEST: u32 = 10_000;
/// Enough for [`DEEPEST`] levels, even unoptimized. Pages that are never touched cost nothing.
const STACK_SIZE: usize = 256 << 20;

/// Evaluates `source` and all that it includes.
pub fn parse(source: Source, includes: &dyn Includes) -> Result<Records> {
    parse_all(vec![source], includes, &[])
}

/// Like [`parse`], for one source after another, and as if each of `macros` had been given to `#define`.
pub fn parse_all(sources: Vec<Source>, includes: &dyn Includes, macros: &[String]) -> Result<Records> {
    let evaluate = move || {
        let mut store = store::Store::new();
        let tokens = lexer::tokenize(&mut store, sources, includes, macros)?;
        parser::parse(store, &tokens)
    };
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(STACK_SIZE).spawn_scoped(scope, evaluate);
        let thread = thread.map_err(|why| Diagnostic::error(format!("cannot start a thread: {why}")))?;
        thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}
