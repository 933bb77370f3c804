//! The reader of bitcode, as LLVM 14 to 22 write it.
//!
//! It gives the model that the module's text would give, down to the order of the globals, and asks the same rules of
//! `ir::typing` and `ir::vocabulary`. No number in the file is trusted: each is checked before it indexes a table, and
//! nothing is allocated for a count until the bits that it counts are known to be there.
//!
//! A type or an attribute that is not supported is kept as its error, which whatever uses it reports with a place.

mod attachments;
mod attributes;
mod bodies;
mod body;
mod calls;
mod codes;
mod constants;
mod dwarf;
mod forms;
mod functions;
mod globals;
mod instructions;
mod memory;
mod metadata;
mod module;
mod nodes;
mod outline;
mod places;
mod records;
mod schemas;
mod stream;
mod types;
mod usual;
mod window;

use base::{Diagnostic, Result};

pub(crate) use self::module::{parse, parse_header};
pub use self::outline::is_bitcode;

#[cold]
fn damaged(what: &str) -> Diagnostic {
    Diagnostic::error(format!("the bitcode is damaged: {what}"))
}

/// Fails, as damage, unless `holds`.
#[inline]
fn intact(holds: bool, what: &str) -> Result<()> {
    if holds { Ok(()) } else { Err(damaged(what)) }
}

#[cold]
fn unknown(what: &str, number: u64) -> Diagnostic {
    Diagnostic::error(format!("the bitcode has an unknown {what}, number {number}"))
        .note("it is damaged, or is not from LLVM 14 to 22")
}

#[cold]
fn unsupported(what: &str) -> Diagnostic {
    Diagnostic::error(format!("dagsmith does not support {what}"))
}

/// The entry of a table that a field names.
#[inline]
fn entry<'t, T>(table: &'t [T], index: u64, what: &str) -> Result<&'t T> {
    let found = usize::try_from(index).ok().and_then(|index| table.get(index));
    found.ok_or_else(|| unknown(what, index))
}

/// How large a type or a constant would be if it were written out. Bitcode shares parts, but what walks them does not.
#[derive(Clone, Copy, Default)]
struct Nesting {
    depth: u32,
    parts: u32,
}

impl Nesting {
    const MOST_PARTS: u32 = 1 << 22;

    fn include(&mut self, part: Self) {
        self.depth = self.depth.max(part.depth + 1);
        self.parts = self.parts.saturating_add(part.parts).saturating_add(1);
    }

    fn check(self) -> Result<()> {
        if self.depth > ir::MAX_DEPTH {
            return Err(Diagnostic::error(format!("this is nested more than {} levels deep", ir::MAX_DEPTH)));
        }
        if self.parts > Self::MOST_PARTS {
            return Err(unsupported(&format!("a type or an expression of more than {} parts", Self::MOST_PARTS)));
        }
        Ok(())
    }
}
