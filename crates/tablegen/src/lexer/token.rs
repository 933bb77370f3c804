//! The tokens.

use base::Span;

use crate::operator::Op;
use crate::store::Sym;

#[derive(Clone, Copy)]
pub(crate) struct Token {
    pub tok: Tok,
    pub span: Span,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Tok {
    End,
    Punct(u8),
    Ellipsis,
    Keyword(Keyword),
    Name(Sym),
    /// `$name`
    Label(Sym),
    Int(i64),
    /// `0b0101`, with the number of its digits.
    Binary(i64, u32),
    Str(Sym),
    Code(Sym),
    Bang(Op),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Keyword {
    Assert,
    Bit,
    Bits,
    Class,
    Code,
    Dag,
    Def,
    Defm,
    Defset,
    Deftype,
    Defvar,
    Dump,
    Else,
    Field,
    Foreach,
    If,
    In,
    Include,
    Int,
    Let,
    List,
    Multiclass,
    String,
    Then,
}

impl Tok {
    /// The token of a reserved word.
    pub fn reserved(word: &[u8]) -> Option<Self> {
        Some(Self::Keyword(match word {
            b"true" => return Some(Self::Int(1)),
            b"false" => return Some(Self::Int(0)),
            b"assert" => Keyword::Assert,
            b"bit" => Keyword::Bit,
            b"bits" => Keyword::Bits,
            b"class" => Keyword::Class,
            b"code" => Keyword::Code,
            b"dag" => Keyword::Dag,
            b"def" => Keyword::Def,
            b"defm" => Keyword::Defm,
            b"defset" => Keyword::Defset,
            b"deftype" => Keyword::Deftype,
            b"defvar" => Keyword::Defvar,
            b"dump" => Keyword::Dump,
            b"else" => Keyword::Else,
            b"field" => Keyword::Field,
            b"foreach" => Keyword::Foreach,
            b"if" => Keyword::If,
            b"in" => Keyword::In,
            b"include" => Keyword::Include,
            b"int" => Keyword::Int,
            b"let" => Keyword::Let,
            b"list" => Keyword::List,
            b"multiclass" => Keyword::Multiclass,
            b"string" => Keyword::String,
            b"then" => Keyword::Then,
            _ => return None,
        }))
    }
}
