//! Takes the text of an instruction apart, so that some of it can stay as it was written.

use std::ops::Range;

use crate::text::{Lexer, Tok};

/// An instruction, cut at the commas that are in no brackets.
pub(super) struct Statement {
    /// `%name = `, or nothing.
    pub name: String,
    /// The keyword, with `volatile` if that follows.
    pub head: String,
    pub parts: Vec<String>,
    /// `, !dbg !7`, or nothing. Other attachments may not hold for what the instruction becomes.
    pub location: String,
}

impl Statement {
    pub fn split(text: &[u8]) -> Self {
        let mut lexer = Lexer::new(text, 0);
        let between = |start: u32, end: u32| String::from_utf8_lossy(&text[start as usize..end as usize]).into_owned();
        let mut name = String::new();
        if lexer.token.kind == Tok::Local {
            name = format!("{} = ", between(0, lexer.take().end));
            lexer.advance();
        }
        let keyword = lexer.take();
        if lexer.raw(lexer.token) == b"volatile" {
            lexer.advance();
        }
        let head = between(keyword.start, lexer.previous_end);
        let mut parts = Vec::new();
        let mut start = lexer.token.start;
        let mut depth = 0;
        loop {
            let end = lexer.previous_end;
            let kind = lexer.take().kind;
            depth += nesting(kind);
            if kind == Tok::End || (kind == Tok::Punct(b',') && depth == 0) {
                parts.push(between(std::mem::replace(&mut start, lexer.token.start), end));
            }
            if kind == Tok::End {
                let location = parts.iter().find(|part| part.starts_with("!dbg")).map(|part| format!(", {part}"));
                parts.retain(|part| !part.starts_with('!'));
                return Self { name, head, parts, location: location.unwrap_or_default() };
            }
        }
    }

    pub fn join(&self, parts: &[String]) -> String {
        format!("{} {}", self.head, parts.join(", "))
    }
}

fn nesting(kind: Tok) -> i32 {
    match kind {
        Tok::Punct(b'(' | b'[' | b'{' | b'<') => 1,
        Tok::Punct(b')' | b']' | b'}' | b'>') => -1,
        _ => 0,
    }
}

/// Where the value of each argument of a direct call is, without its type and attributes.
pub(super) fn arguments(call: &str) -> Vec<Range<usize>> {
    let mut lexer = Lexer::new(call.as_bytes(), 0);
    while !matches!(lexer.take().kind, Tok::Global | Tok::End) {}
    let mut depth = 0;
    let mut start = 0;
    let mut values = Vec::new();
    loop {
        let end = lexer.previous_end;
        let token = lexer.take();
        let is_outermost = depth == 1;
        depth += nesting(token.kind);
        match token.kind {
            Tok::End => return values,
            Tok::Punct(b',' | b')') if is_outermost => values.push(start as usize..end as usize),
            // Parentheses belong to the word before them, as in `splat (i32 1)`.
            Tok::Punct(b'(') => {}
            _ if is_outermost => start = token.start,
            _ => {}
        }
        if depth == 0 {
            return values;
        }
    }
}
