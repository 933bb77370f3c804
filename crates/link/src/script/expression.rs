//! Expressions and assignments.

use base::Result;

use super::cursor::{Cursor, is_in_section, is_in_symbol};
use super::sections::TYPES;
use super::{Assignment, Name, Site};

/// Limits on one expression, which is worked out by recursion.
const MOST_TERMS: usize = 1000;
const DEEPEST: usize = 100;

#[derive(Clone)]
pub(crate) struct Expression {
    pub term: Box<Term>,
    pub site: Site,
}

#[derive(Clone)]
pub(crate) enum Term {
    Number(u64),
    Dot,
    Symbol(String),
    IsDefined(String),
    Of(Property, Name),
    Unary(Unary, Expression),
    Binary(Binary, [Expression; 2]),
    Choice([Expression; 3]),
    Assert(Expression, String),
}

/// The first two are those of a region, and the others those of an output section.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Property {
    Origin,
    Length,
    Address,
    LoadAddress,
    Size,
    Alignment,
}

#[derive(Clone, Copy)]
pub(crate) enum Unary {
    Negate,
    Complement,
    Not,
    Absolute,
    Log2Ceiling,
}

#[rustfmt::skip]
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Binary {
    Multiply, Divide, Remainder, Add, Subtract, ShiftLeft, ShiftRight, Less, AtMost, Greater, AtLeast, Equal, Unequal,
    And, Xor, Or, Both, Either, Max, Min, Align,
}

/// With their precedences. One that starts with another comes before it.
#[rustfmt::skip]
const OPERATORS: [(&str, u8, Binary); 18] = {
    use Binary::*;
    [("||", 1, Either), ("&&", 2, Both), ("|", 3, Or), ("^", 4, Xor), ("&", 5, And), ("==", 6, Equal), ("!=", 6, Unequal),
     ("<<", 8, ShiftLeft), (">>", 8, ShiftRight), ("<=", 7, AtMost), (">=", 7, AtLeast), ("<", 7, Less), (">", 7, Greater),
     ("+", 9, Add), ("-", 9, Subtract), ("*", 10, Multiply), ("/", 10, Divide), ("%", 10, Remainder)]
};

const PROPERTIES: [(&str, Property); 6] = [
    ("ORIGIN", Property::Origin),
    ("LENGTH", Property::Length),
    ("ADDR", Property::Address),
    ("LOADADDR", Property::LoadAddress),
    ("SIZEOF", Property::Size),
    ("ALIGNOF", Property::Alignment),
];

impl From<Term> for Expression {
    fn from(term: Term) -> Self {
        Self { term: Box::new(term), site: Site::default() }
    }
}

impl Expression {
    pub(super) fn add_symbols<'a>(&'a self, names: &mut Vec<&'a str>) {
        self.visit(&mut |term| names.extend(if let Term::Symbol(name) = term { Some(name.as_str()) } else { None }));
    }

    pub fn visit<'a>(&'a self, visit: &mut impl FnMut(&'a Term)) {
        visit(&self.term);
        let parts = match &*self.term {
            Term::Unary(_, part) | Term::Assert(part, _) => std::slice::from_ref(part),
            Term::Binary(_, parts) => parts,
            Term::Choice(parts) => parts,
            _ => &[],
        };
        parts.iter().for_each(|part| part.visit(visit));
    }
}

fn number(text: &str) -> Option<u64> {
    let text = text.to_ascii_lowercase();
    let scaled = [('k', 10), ('m', 20)].into_iter().find_map(|(unit, bits)| Some((text.strip_suffix(unit)?, bits)));
    let (text, bits) = scaled.unwrap_or((&text, 0));
    let suffixes = [('h', 16), ('o', 8), ('b', 2), ('d', 10)];
    let by_suffix = || suffixes.into_iter().find_map(|(letter, radix)| Some((text.strip_suffix(letter)?, radix)));
    let plain = (text, if text.starts_with('0') { 8 } else { 10 });
    let (digits, radix) = text.strip_prefix("0x").map(|digits| (digits, 16)).or_else(by_suffix).unwrap_or(plain);
    u64::from_str_radix(digits, radix).ok()?.checked_mul(1 << bits)
}

impl Cursor<'_> {
    pub(super) fn expression(&mut self) -> Result<Expression> {
        Parser { cursor: self, terms: 0, depth: 0 }.choice()
    }

    /// A number, a symbol, a call, or what is in parentheses.
    pub(super) fn operand(&mut self) -> Result<Expression> {
        Parser { cursor: self, terms: 0, depth: 0 }.operand()
    }

    /// It reads nothing unless a symbol and an operator of assignment come next.
    pub(super) fn assignment(&mut self) -> Result<Option<Assignment>> {
        let (mut ahead, start) = (*self, self.position());
        let Some(name) = ahead.word(is_in_symbol) else { return Ok(None) };
        let mut compounds = OPERATORS.iter().filter(|(_, precedence, _)| matches!(precedence, 3..=5 | 8..));
        let operator = compounds.find(|(text, ..)| ahead.takes(&format!("{text}=")));
        if operator.is_none() && !ahead.takes("=") {
            return Ok(None);
        }
        *self = ahead;
        let mut value = self.expression()?;
        if let Some(&(.., operator)) = operator {
            let old = Expression { site: name.site, ..variable(&name).into() };
            value = Expression { site: self.since(start), ..Term::Binary(operator, [old, value]).into() };
        }
        Ok(Some(Assignment { name, value, is_provided: false }))
    }
}

fn variable(name: &Name) -> Term {
    if name.text == "." { Term::Dot } else { Term::Symbol(name.text.clone()) }
}

struct Parser<'c, 's> {
    cursor: &'c mut Cursor<'s>,
    terms: usize,
    depth: usize,
}

impl Parser<'_, '_> {
    fn finish(&self, start: usize, term: Term) -> Expression {
        Expression { term: Box::new(term), site: self.cursor.since(start) }
    }

    fn deeper(&mut self, read: impl FnOnce(&mut Self) -> Result<Expression>) -> Result<Expression> {
        (self.terms, self.depth) = (self.terms + 1, self.depth + 1);
        if self.terms > MOST_TERMS || self.depth > DEEPEST {
            let message = format!("an expression may have at most {MOST_TERMS} terms, and nest {DEEPEST} deep");
            return Err(self.cursor.error(Site::default(), message));
        }
        read(self).inspect(|_| self.depth -= 1)
    }

    fn choice(&mut self) -> Result<Expression> {
        let (start, condition) = (self.cursor.position(), self.binary(0)?);
        if !self.cursor.takes("?") {
            return Ok(condition);
        }
        let first = self.deeper(Self::choice)?;
        self.cursor.expect(":")?;
        let second = self.deeper(Self::choice)?;
        Ok(self.finish(start, Term::Choice([condition, first, second])))
    }

    /// With the operators that bind more tightly than `floor`.
    fn binary(&mut self, floor: u8) -> Result<Expression> {
        let (start, mut left) = (self.cursor.position(), self.operand()?);
        while let Some(&(text, precedence, operator)) = OPERATORS.iter().find(|it| self.cursor.sees(it.0))
            && precedence > floor
            && !["/DISCARD/", "/*", "//"].iter().any(|other| self.cursor.sees(other))
        {
            self.cursor.takes(text);
            let right = self.binary(precedence)?;
            left = self.finish(start, Term::Binary(operator, [left, right]));
        }
        Ok(left)
    }

    fn operand(&mut self) -> Result<Expression> {
        self.deeper(|this| {
            let start = this.cursor.position();
            let prefixes = [("-", Unary::Negate), ("~", Unary::Complement), ("!", Unary::Not)];
            let term = match prefixes.iter().find(|it| this.cursor.takes(it.0)) {
                Some(&(_, operator)) => Term::Unary(operator, this.operand()?),
                None if this.cursor.takes("+") => return this.operand(),
                None if this.cursor.takes("(") => {
                    return this.choice().and_then(|it| this.cursor.expect(")").map(|()| it));
                }
                None => this.word()?,
            };
            Ok(this.finish(start, term))
        })
    }

    fn word(&mut self) -> Result<Term> {
        let is_number = self.cursor.rest().first().is_some_and(u8::is_ascii_digit);
        let name = self.cursor.name(is_in_symbol, "an expression")?;
        if is_number {
            let wrong = || self.cursor.error(name.site, format!("`{}` is not a number of 64 bits", name.text));
            return number(&name.text).map(Term::Number).ok_or_else(wrong);
        }
        if name.text.eq_ignore_ascii_case("SIZEOF_HEADERS") {
            return Err(self.cursor.unsupported(&name));
        }
        // The address of a section may be followed by its type.
        let mut ahead = *self.cursor;
        if !ahead.takes("(") || ahead.sees(")") || ahead.keyword(&TYPES).is_some() {
            return Ok(variable(&name));
        }
        self.cursor.expect("(")?;
        let call = self.call(&name)?;
        self.cursor.expect(")").map(|()| call)
    }

    fn call(&mut self, function: &Name) -> Result<Term> {
        if let Some(&(_, property)) = PROPERTIES.iter().find(|it| it.0 == function.text) {
            return Ok(Term::Of(property, self.cursor.name(is_in_section, "a name")?));
        }
        Ok(match function.text.as_str() {
            "DEFINED" => Term::IsDefined(self.cursor.name(is_in_symbol, "a symbol")?.text),
            "ABSOLUTE" => Term::Unary(Unary::Absolute, self.choice()?),
            "LOG2CEIL" => Term::Unary(Unary::Log2Ceiling, self.choice()?),
            "MAX" => Term::Binary(Binary::Max, [self.choice()?, self.next_argument()?]),
            "MIN" => Term::Binary(Binary::Min, [self.choice()?, self.next_argument()?]),
            "ALIGN" | "BLOCK" | "NEXT" => match self.choice()? {
                first if self.cursor.sees(",") => Term::Binary(Binary::Align, [first, self.next_argument()?]),
                first => Term::Binary(Binary::Align, [Term::Dot.into(), first]),
            },
            "SEGMENT_START" => {
                self.cursor.name(is_in_section, "a name").and_then(|_| Ok(*self.next_argument()?.term))?
            }
            "ASSERT" => {
                let condition = self.choice()?;
                self.cursor.expect(",")?;
                Term::Assert(condition, self.cursor.name(is_in_symbol, "a message")?.text)
            }
            _ => return Err(self.cursor.unsupported(function)),
        })
    }

    fn next_argument(&mut self) -> Result<Expression> {
        self.cursor.expect(",").and_then(|()| self.choice())
    }
}
