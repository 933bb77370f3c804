//! Whether a program may hand a floating-point number to `printf`.
//!
//! Our compiler lists the functions that pass one as a variable argument; see [`Section::variadic_floats`]. Other
//! compilers do not, so the string literals of objects without such a list are searched for conversions.

use base::{Diagnostic, Result};
use mc::{Section, SectionFlags};

use crate::program::{Meaning, Piece, Program};

const DOUBLE_BITS: u32 = 64;

/// The width of the widest such number in the pieces that are `kept`, which are sorted.
pub(crate) fn widest(program: &Program<'_>, kept: &[Piece]) -> Result<Option<u32>> {
    let (mut widest, mut has_list) = (None, vec![false; program.inputs.len()]);
    for (index, input) in program.inputs.iter().enumerate() {
        for contents in &input.object.sections {
            let Some(bits) = contents.section.variadic_float_bits() else { continue };
            let mut functions = contents.relocations.iter().map(|reloc| program.meaning(index, reloc.symbol));
            if functions.any(|it| matches!(it, Meaning::At(piece, _) if kept.binary_search(&piece).is_ok())) {
                widest = widest.max(Some(bits));
            }
            has_list[index] = true;
        }
    }
    let is_known = widest.is_some();
    for &piece in kept.iter().filter(|piece| !has_list[piece.input]) {
        let contents = program.contents(piece);
        for is_long in conversions(&contents.bytes).filter(|_| holds_literals(&contents.section)) {
            if is_long && !is_known {
                let name = &program.inputs[piece.input].name;
                return Err(Diagnostic::error(format!("{name} prints a `long double`, whose format is not known"))
                    .note("compile the call with dagsmith, or print a `double`"));
            }
            widest = widest.max(Some(DOUBLE_BITS));
        }
    }
    Ok(widest)
}

fn holds_literals(section: &Section) -> bool {
    section.has(SectionFlags::STRINGS)
}

/// For each conversion of a floating-point number, whether it has an `L`.
fn conversions(mut text: &[u8]) -> impl Iterator<Item = bool> {
    std::iter::from_fn(move || {
        loop {
            text = &text[text.iter().position(|&byte| byte == b'%')? + 1..];
            let (options, rest) = text.split_at(text.iter().position(|byte| !b"-+ #'0123456789*.lL".contains(byte))?);
            text = &rest[1..];
            // "50% full" is more likely prose.
            if b"aAeEfFgG".contains(&rest[0]) && !(options == b" " && text.first().is_some_and(u8::is_ascii_alphabetic))
            {
                return Some(options.ends_with(b"L"));
            }
        }
    })
}
