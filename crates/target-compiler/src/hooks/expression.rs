//! Operators, with C++'s precedence and conversions.

use target::hooks::{Expr, Operator};

use super::Type;
use super::cursor::Parsed;
use super::lexer::{Kind, character};
use super::parser::{Parser, Typed};

/// The binary operators, loosest first.
pub const LEVELS: [&[&str]; 10] = [
    &["||"],
    &["&&"],
    &["|"],
    &["^"],
    &["&"],
    &["==", "!="],
    &["<", ">", "<=", ">="],
    &["<<", ">>"],
    &["+", "-"],
    &["*", "/", "%"],
];

/// The level of `+`: what a template argument can hold without parentheses.
pub const ADDITIVE: usize = 8;

pub const ASSIGNMENTS: [&str; 11] = ["=", "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "<<=", ">>="];

impl Parser<'_> {
    pub fn expression(&mut self) -> Parsed<Typed> {
        self.nested(|parser| {
            let left = parser.binary(0)?;
            match parser.peek().text {
                "?" => parser.choice(left),
                operator if ASSIGNMENTS.contains(&operator) => {
                    let (operator, right) = (parser.advance().text, parser.expression()?);
                    let operator = &operator[..operator.len() - 1];
                    let value = if operator.is_empty() { right } else { parser.apply(operator, left, right)? };
                    parser.assign(left, value)
                }
                _ => Ok(left),
            }
        })
    }

    pub fn template_argument(&mut self) -> Parsed<Typed> {
        self.binary(ADDITIVE)
    }

    fn assign(&mut self, place: Typed, value: Typed) -> Parsed<Typed> {
        let local = self.as_local(place.id).ok_or_else(|| self.mistake("only a variable can be assigned to"))?;
        let value = self.convert(value, place.ty)?;
        Ok(Typed { id: self.add(Expr::Assign(local, value.id)), ..value })
    }

    fn choice(&mut self, condition: Typed) -> Parsed<Typed> {
        let condition = self.convert(condition, Type::BOOL)?;
        self.expect("?")?;
        let yes = self.expression()?;
        self.expect(":")?;
        let no = self.expression()?;
        let ty = yes.ty.common(no.ty).unwrap_or(yes.ty);
        let (yes, no) = (self.convert(yes, ty)?, self.convert(no, ty)?);
        Ok(Typed { id: self.add(Expr::Choose(condition.id, yes.id, no.id)), ty })
    }

    fn binary(&mut self, loosest: usize) -> Parsed<Typed> {
        let mut left = self.unary()?;
        while let Some(level) = (loosest..LEVELS.len()).find(|&level| LEVELS[level].contains(&self.peek().text)) {
            let (operator, right) = (self.advance().text, self.binary(level + 1)?);
            left = self.apply(operator, left, right)?;
        }
        Ok(left)
    }

    fn apply(&mut self, operator: &str, left: Typed, right: Typed) -> Parsed<Typed> {
        if matches!(operator, "&&" | "||") {
            let (left, right) = (self.convert(left, Type::BOOL)?.id, self.convert(right, Type::BOOL)?.id);
            let decided = self.add(Expr::Constant((operator == "||").into()));
            let (yes, no) = if operator == "&&" { (right, decided) } else { (decided, right) };
            return Ok(Typed { id: self.add(Expr::Choose(left, yes, no)), ty: Type::BOOL });
        }
        let is_shift = matches!(operator, "<<" | ">>");
        let ty = match left.ty.common(right.ty) {
            Some(_) if is_shift => left.ty.common(left.ty).unwrap_or(left.ty),
            Some(common) => common,
            None if matches!(operator, "==" | "!=") && left.ty == right.ty => left.ty,
            None => return Err(self.mistake(format!("`{operator}` cannot take {} and {}", left.ty, right.ty))),
        };
        let (left, right) = (self.convert(left, ty)?.id, if is_shift { right.id } else { self.convert(right, ty)?.id });
        let (left, right) = if matches!(operator, ">" | "<=") { (right, left) } else { (left, right) };
        let id = self.add(Expr::Binary(operation(operator, ty.is_signed()), left, right));
        Ok(match operator {
            "!=" | "<=" | ">=" => self.negated(id),
            "==" | "<" | ">" => Typed { id, ty: Type::BOOL },
            _ => self.wrapped(id, ty),
        })
    }

    pub fn unary(&mut self) -> Parsed<Typed> {
        self.nested(|parser| {
            let operator = parser.peek().text;
            if !matches!(operator, "-" | "+" | "~" | "!" | "*" | "++" | "--") {
                return parser.postfix();
            }
            parser.advance();
            let value = parser.unary()?;
            match operator {
                "*" if value.ty.promoted().is_none() => Ok(value),
                "*" => Err(parser.mistake("a number is not a pointer")),
                "!" => parser.convert(value, Type::BOOL).map(|truth| parser.negated(truth.id)),
                "++" | "--" => parser.step(operator, value),
                _ => {
                    let base = parser.constant(if operator == "~" { -1 } else { 0 }, Type::INT);
                    parser.apply(if operator == "~" { "^" } else { operator }, base, value)
                }
            }
        })
    }

    /// `++place` or `--place`.
    fn step(&mut self, operator: &str, place: Typed) -> Parsed<Typed> {
        let one = self.constant(1, Type::INT);
        let value = self.apply(&operator[..1], place, one)?;
        self.assign(place, value)
    }

    fn postfix(&mut self) -> Parsed<Typed> {
        let mut value = self.primary()?;
        loop {
            value = match self.peek().text {
                "." | "->" => {
                    self.advance();
                    self.nested(|parser| parser.method(value))?
                }
                operator @ ("++" | "--") => {
                    self.advance();
                    let stepped = self.step(operator, value)?.id;
                    let undo = if operator == "++" { Operator::Sub } else { Operator::Add };
                    let before = self.with_constant(undo, stepped, 1);
                    self.wrapped(before, value.ty)
                }
                _ => return Ok(value),
            };
        }
    }

    fn primary(&mut self) -> Parsed<Typed> {
        let kind = self.peek().kind;
        match kind {
            Kind::Number => self.number(),
            Kind::Name => self.named(),
            _ if self.eat("(") => self.parenthesized(),
            _ => Err(self.unexpected("an expression")),
        }
    }

    /// A cast or an expression, after its `(`.
    fn parenthesized(&mut self) -> Parsed<Typed> {
        let start = self.position;
        if let Some(Some(ty)) = self.type_name()
            && self.eat(")")
        {
            let value = self.unary()?;
            return self.convert(value, ty);
        }
        self.position = start;
        let value = self.expression()?;
        self.expect(")").map(|()| value)
    }

    fn number(&mut self) -> Parsed<Typed> {
        let literal = integer_literal(self.advance().text);
        literal.map(|(value, ty)| self.constant(value, ty)).ok_or_else(|| self.mistake("this is not a 64-bit integer"))
    }
}

/// Its value, and the type that C gives it.
pub fn integer_literal(text: &str) -> Option<(i64, Type)> {
    if let Some((letter, _)) = character(text) {
        return Some((letter.into(), Type::INT));
    }
    let text = text.replace('\'', "").to_ascii_lowercase();
    let digits = text.trim_end_matches(['u', 'l']);
    let (is_unsigned, is_long) = (text[digits.len()..].contains('u'), text[digits.len()..].contains('l'));
    let (radix, digits) = match digits.as_bytes() {
        [b'0', b'x', ..] => (16, &digits[2..]),
        [b'0', b'b', ..] => (2, &digits[2..]),
        [b'0', _, ..] => (8, digits),
        _ => (10, digits),
    };
    let value = u64::from_str_radix(digits, radix).ok()?;
    let ty = match value {
        ..0x8000_0000 if !is_unsigned && !is_long => Type::INT,
        ..0x1_0000_0000 if !is_long && (is_unsigned || radix != 10) => Type::unsigned(32),
        ..0x8000_0000_0000_0000 if !is_unsigned => Type::I64,
        _ => Type::unsigned(64),
    };
    Some((value as i64, ty))
}

fn operation(operator: &str, is_signed: bool) -> Operator {
    let by_sign = |signed, unsigned| if is_signed { signed } else { unsigned };
    match operator {
        "+" => Operator::Add,
        "-" => Operator::Sub,
        "*" => Operator::Mul,
        "/" => by_sign(Operator::SignedDiv, Operator::UnsignedDiv),
        "%" => by_sign(Operator::SignedRem, Operator::UnsignedRem),
        "&" => Operator::And,
        "|" => Operator::Or,
        "^" => Operator::Xor,
        "<<" => Operator::ShiftLeft,
        ">>" => by_sign(Operator::SignedShiftRight, Operator::UnsignedShiftRight),
        "==" | "!=" => Operator::Equal,
        _ => by_sign(Operator::SignedLess, Operator::UnsignedLess),
    }
}
