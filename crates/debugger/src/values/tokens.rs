//! The words of an expression.

use base::{Diagnostic, Result};

/// Longer ones come first.
const SIGNS: [&str; 28] = [
    "->", "<<", ">>", "<=", ">=", "==", "!=", "&&", "||", "+", "-", "*", "/", "%", "&", "|", "^", "~", "!", "<", ">",
    "=", "(", ")", "[", "]", ".", "@",
];

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Token<'t> {
    Integer(u64),
    Real(f64),
    Name(&'t str),
    /// Without its `$`.
    Register(&'t str),
    Sign(&'static str),
}

pub(super) fn tokens(text: &str) -> Result<Vec<Token<'_>>> {
    let (mut rest, mut found) = (text.trim_start(), Vec::new());
    while let Some(first) = rest.chars().next() {
        let is_number = first.is_ascii_digit();
        let goes_on = |it: char| it.is_alphanumeric() || it == '_' || it == if is_number { '.' } else { ':' };
        let start = usize::from(first == '$');
        let word = &rest[..rest[start..].find(|it| !goes_on(it)).map_or(rest.len(), |length| start + length)];
        let (token, length) = match (rest.as_bytes(), SIGNS.iter().find(|&sign| rest.starts_with(sign))) {
            (_, Some(sign)) => (Token::Sign(sign), sign.len()),
            (&[b'\'', byte, b'\'', ..], _) => (Token::Integer(byte.into()), 3),
            _ if is_number => (number(word)?, word.len()),
            _ if first == '$' => (Token::Register(&word[1..]), word.len()),
            _ if !word.is_empty() => (Token::Name(word), word.len()),
            _ => return Err(Diagnostic::error(format!("`{}` means nothing in an expression", first.escape_debug()))),
        };
        found.push(token);
        rest = rest[length..].trim_start();
    }
    Ok(found)
}

fn number(word: &str) -> Result<Token<'static>> {
    let prefixed =
        [("0x", 16), ("0X", 16), ("0b", 2)].into_iter().find_map(|it| Some((word.strip_prefix(it.0)?, it.1)));
    let (digits, radix) = prefixed.unwrap_or((word, if word.starts_with('0') { 8 } else { 10 }));
    let real = || word.parse().ok().filter(|_| word.contains(['.', 'e'])).map(Token::Real);
    let found = u64::from_str_radix(digits, radix).ok().map(Token::Integer).or_else(real);
    found.ok_or_else(|| Diagnostic::error(format!("`{word}` is not a number")))
}
