//! The TableGen language: text to records.
//!
//! [`parse`] evaluates a file; [`Records`], [`Record`] and [`Value`] read the result.
//!
//! Internal to dagsmith: nothing here is stable.

mod files;
mod records;
mod store;
mod types;
mod value;

use base::{Diagnostic, Result, Source};

pub use files::{Includes, Place, SearchPath};
pub use records::{Record, Records};
pub use store::RecordId;
pub use value::{Argument, Bit, Bits, Dag, Kind, List, Value};

/// Evaluates `source` and all that it includes.
pub fn parse(source: Source, _includes: &dyn Includes) -> Result<Records> {
    Err(Diagnostic::error(format!("cannot evaluate {}", source.name)))
}
