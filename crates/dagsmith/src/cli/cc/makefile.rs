//! Reads the dependencies that clang writes for make.

use std::fs;
use std::path::Path;

use base::inputs;

use crate::cli::flags::word_of;

/// Notes as inputs what the first rule of a makefile depends on.
pub(super) fn note_prerequisites(makefile: &Path) {
    let text = if makefile.is_file() { fs::read(makefile).unwrap_or_default() } else { Vec::new() };
    let prerequisites = words(&text).into_iter().skip_while(|word| !word.ends_with(b":")).skip(1);
    prerequisites.for_each(|word| inputs::note(word_of(&word)));
}

/// Quotes mean nothing to make, and a backslash only before a blank, a `#` or the end of a line.
fn words(mut text: &[u8]) -> Vec<Vec<u8>> {
    let mut words = vec![Vec::new()];
    loop {
        let (byte, rest) = match text {
            [] => return words.into_iter().filter(|word| !word.is_empty()).collect(),
            [b'\\', byte @ (b' ' | b'#'), rest @ ..] | [b'$', byte @ b'$', rest @ ..] => (Some(*byte), rest),
            [b'\\', b'\n' | b'\r', rest @ ..] | [b' ' | b'\n' | b'\r', rest @ ..] => (None, rest),
            [byte, rest @ ..] => (Some(*byte), rest),
        };
        match (byte, words.last_mut()) {
            (Some(byte), Some(word)) => word.push(byte),
            _ => words.push(Vec::new()),
        }
        text = rest;
    }
}
