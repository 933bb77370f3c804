//! The tokens of a hook.

use std::ops::Range;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// A name, with its `::` qualifiers.
    Name,
    Number,
    /// An operator, a bracket, or a character that means nothing.
    Symbol,
    End,
}

#[derive(Clone, Debug)]
pub struct Token<'t> {
    pub kind: Kind,
    pub text: &'t str,
    pub at: Range<usize>,
}

const LONG_SYMBOLS: [&str; 21] = [
    "<<=", ">>=", "->", "<<", ">>", "<=", ">=", "==", "!=", "&&", "||", "++", "--", "+=", "-=", "*=", "/=", "%=", "&=",
    "|=", "^=",
];

/// All the tokens, of which the last is `End`.
pub fn tokens(text: &str) -> Vec<Token<'_>> {
    let (mut tokens, mut rest) = (Vec::new(), text);
    loop {
        rest = skip_blanks(rest);
        let (kind, len) = match rest.chars().next() {
            None => (Kind::End, 0),
            Some('0'..='9') => (Kind::Number, number_len(rest)),
            Some('\'') if let Some((_, len)) = character(rest) => (Kind::Number, len),
            Some(first) if first.is_ascii_alphabetic() || matches!(first, '_' | '$') => (Kind::Name, name_len(rest)),
            Some(first) => {
                let long = LONG_SYMBOLS.iter().find(|&symbol| rest.starts_with(symbol));
                (Kind::Symbol, long.map_or(first.len_utf8(), |symbol| symbol.len()))
            }
        };
        let start = text.len() - rest.len();
        let name = &rest[..len];
        let name = ["llvm::", "std::"].iter().find_map(|space| name.strip_prefix(space)).unwrap_or(name);
        tokens.push(Token { kind, text: name, at: start..start + len });
        if kind == Kind::End {
            return tokens;
        }
        rest = &rest[len..];
    }
}

fn skip_blanks(mut text: &str) -> &str {
    loop {
        text = text.trim_start();
        let parts = match text.split_at_checked(2) {
            Some(("//", rest)) => rest.split_once(['\n', '\r']),
            Some(("/*", rest)) => rest.split_once("*/"),
            _ => return text,
        };
        text = parts.map_or("", |(_, after)| after);
    }
}

fn word_len(text: &str) -> usize {
    text.bytes().take_while(|&byte| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$' | b'\'')).count()
}

/// The value and the length of a constant such as `'a'` at the start of a text.
pub fn character(text: &str) -> Option<(u8, usize)> {
    match *text.as_bytes() {
        [b'\'', b'\\', letter, b'\'', ..] => {
            Some((b"\n\r\t\0\\'"[b"nrt0\\'".iter().position(|&known| known == letter)?], 4))
        }
        [b'\'', letter @ b' '..=b'~', b'\'', ..] => Some((letter, 3)),
        _ => None,
    }
}

/// A decimal number may have a fraction and an exponent.
fn number_len(text: &str) -> usize {
    let mut len = word_len(text);
    while !text[..len].contains(['x', 'X'])
        && (text[len..].starts_with('.') || text[..len].ends_with(['e', 'E']) && text[len..].starts_with(['+', '-']))
    {
        len += 1 + word_len(&text[len + 1..]);
    }
    len
}

fn name_len(text: &str) -> usize {
    let mut len = word_len(text);
    while text[len..].starts_with("::") {
        len += 2 + word_len(&text[len + 2..]);
    }
    len
}
