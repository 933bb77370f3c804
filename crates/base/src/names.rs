//! Names, which are any bytes, as text for people.

use std::borrow::Cow;
use std::fmt::Write;

/// In double quotes, with the escapes of C for quotes, control characters and bytes that are no UTF-8.
pub fn quoted(name: &[u8]) -> String {
    let mut text = String::from('"');
    let escape = |text: &mut String, bytes: &[u8]| bytes.iter().for_each(|byte| _ = write!(text, "\\{byte:03o}"));
    for chunk in name.utf8_chunks() {
        for letter in chunk.valid().chars() {
            match letter {
                '"' | '\\' => text.extend(['\\', letter]),
                '\n' => text += "\\n",
                _ if letter.is_control() => escape(&mut text, letter.encode_utf8(&mut [0; 4]).as_bytes()),
                _ => text.push(letter),
            }
        }
        escape(&mut text, chunk.invalid());
    }
    text + "\""
}

/// As it is, unless that could be misread or break its line.
pub fn legible(name: &[u8]) -> Cow<'_, str> {
    match str::from_utf8(name) {
        Ok(text) if !text.contains(|letter: char| letter.is_control() || letter == '"') => text.into(),
        _ => quoted(name).into(),
    }
}
