//! Takes the text of an instruction apart, and spells constants.

use std::ops::Range;

use base::Wide;
use ops::{Flags, Op};

use crate::parse::{Lexer, Tok, float_from_double};
use crate::{Kind, Scope, Type};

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
        let (mut parts, mut start, mut depth) = (Vec::new(), lexer.token.start, 0);
        loop {
            let (end, kind) = (lexer.previous_end, lexer.take().kind);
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

    pub fn join(&self) -> String {
        format!("{} {}", self.head, self.parts.join(", "))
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
    let (mut depth, mut start, mut values) = (0, 0, Vec::new());
    loop {
        let (end, token, is_outermost) = (lexer.previous_end, lexer.take(), depth == 1);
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

/// A type and a constant with `element` in every lane.
pub(super) fn constant(scope: Scope<'_>, ty: Type, element: &str) -> String {
    let lane = format!("{} {element}", scope.spell(ty.element()));
    if ty.is_vector() { format!("{} <{}>", scope.spell(ty), vec![lane; ty.lanes() as usize].join(", ")) } else { lane }
}

/// The element that changes nothing in a reduction.
pub(super) fn identity(join: Op, flags: Flags, ty: Type) -> String {
    match join.float_identity(flags) {
        Some(number) => float(ty, number),
        None if matches!(join, Op::SMax | Op::SMin) => {
            let least = Wide::from_i64(ty.bits(), 1).shifted_left(ty.bits() - 1);
            let bits = if join == Op::SMax { least } else { least.not() };
            let hex = || format!("u0x{}", bits.bytes().rev().map(|byte| format!("{byte:02x}")).collect::<String>());
            bits.to_i64().map_or_else(hex, |number| number.to_string())
        }
        None if matches!(join, Op::And | Op::UMin) => "-1".into(),
        None => u8::from(join == Op::Mul).to_string(),
    }
}

pub(super) fn float(ty: Type, number: f64) -> String {
    let number = number.to_bits();
    let bits = float_from_double(ty, number).unwrap_or(0);
    match (ty.kind(), ty.bits()) {
        (Kind::BFloat, _) => format!("0xR{bits:04X}"),
        (_, 16) => format!("0xH{bits:04X}"),
        (_, 80) => format!("0xK{bits:020X}"),
        (_, 128) => format!("0xL{:032X}", bits.rotate_left(64)),
        _ => format!("0x{number:016X}"),
    }
}

/// A type as it appears in the name of an intrinsic.
pub(super) fn mangled(ty: Type) -> String {
    let element = match ty.kind() {
        Kind::Pointer => format!("p{}", ty.address_space()),
        Kind::BFloat => "bf16".into(),
        Kind::Float => format!("f{}", ty.bits()),
        _ => format!("i{}", ty.bits()),
    };
    if ty.is_vector() { format!("v{}{element}", ty.lanes()) } else { element }
}
