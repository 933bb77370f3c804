//! Learns which files clang has read, so that none of them is overwritten.
//!
//! Its graph of inclusions has every header, even those that `-MMD` leaves out. Only its makefile has what `#embed` reads.

use std::fs;
use std::path::Path;

use base::inputs;

use crate::cli::flags::word_of;

const LABEL: &[u8] = b"label=\"";

/// Notes as inputs the files in a graph of `-dependency-dot`. Their names may have lost `root` from their start.
pub(super) fn note_headers(graph: &Path, root: &Path) {
    for line in contents(graph).split(|&byte| byte == b'\n') {
        let start = memchr::memmem::find(line, LABEL).map(|at| at + LABEL.len());
        let Some(label) = start.and_then(|start| line[start..].strip_suffix(b"\"];")) else { continue };
        let mut bytes = label.iter().copied();
        let name: Vec<u8> =
            std::iter::from_fn(|| bytes.next().and_then(|it| if it == b'\\' { bytes.next() } else { Some(it) }))
                .collect();
        inputs::note(word_of(&[root.as_os_str().as_encoded_bytes(), &name].concat()));
        inputs::note(word_of(&name));
    }
}

/// A device or a pipe has nothing to read back.
fn contents(path: &Path) -> Vec<u8> {
    if path.is_file() { fs::read(path).unwrap_or_default() } else { Vec::new() }
}

/// Notes as inputs what the first rule of a makefile depends on.
pub(super) fn note_prerequisites(makefile: &Path) {
    let prerequisites = words(&contents(makefile)).into_iter().skip_while(|word| !word.ends_with(b":")).skip(1);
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
