//! Expressions, with the operators and the precedences of the GNU assembler.

use target::Modifier;

use super::cursor::{Cursor, Fault, Parsed, is_in_name};
use super::{Assembler, DEEPEST};
use crate::{Directive, Symbol, Value};

#[derive(Clone, Copy)]
pub(crate) struct Operator {
    pub spelling: &'static str,
    precedence: u8,
    /// It fails for a division by zero and for a shift out of range.
    pub apply: fn(i64, i64) -> Option<i64>,
}

const fn operator(spelling: &'static str, precedence: u8, apply: fn(i64, i64) -> Option<i64>) -> Operator {
    Operator { spelling, precedence, apply }
}

impl Operator {
    fn precedence(self, like_c: bool) -> u8 {
        match (like_c, self.spelling) {
            (false, _) | (_, "||" | "&&") => self.precedence,
            (_, "|") => 3,
            (_, "^") => 4,
            (_, "&") => 5,
            (_, "<<" | ">>") => 7,
            (_, "+" | "-") => 8,
            (_, "*" | "/" | "%") => 9,
            _ => 6,
        }
    }
}

const ADD: Operator = operator("+", 4, |a, b| Some(a.wrapping_add(b)));
const SUBTRACT: Operator = operator("-", 4, |a, b| Some(a.wrapping_sub(b)));
const XOR: Operator = operator("^", 5, |a, b| Some(a ^ b));
/// A comparison that holds is -1.
const EQUAL: Operator = operator("==", 3, |a, b| Some(-i64::from(a == b)));

/// Each comes before those that it starts with.
const OPERATORS: [Operator; 20] = [
    operator("||", 1, |a, b| Some((a != 0 || b != 0).into())),
    operator("&&", 2, |a, b| Some((a != 0 && b != 0).into())),
    operator("<<", 6, |a, b| a.checked_shl(b.try_into().ok()?)),
    operator(">>", 6, |a, b| Some((a as u64).checked_shr(b.try_into().ok()?)? as i64)),
    EQUAL,
    operator("!=", 3, |a, b| Some(-i64::from(a != b))),
    operator("<>", 3, |a, b| Some(-i64::from(a != b))),
    operator("<=", 3, |a, b| Some(-i64::from(a <= b))),
    operator(">=", 3, |a, b| Some(-i64::from(a >= b))),
    operator("<", 3, |a, b| Some(-i64::from(a < b))),
    operator(">", 3, |a, b| Some(-i64::from(a > b))),
    ADD,
    SUBTRACT,
    operator("|", 5, |a, b| Some(a | b)),
    operator("&", 5, |a, b| Some(a & b)),
    XOR,
    operator("!", 5, |a, b| Some(a | !b)),
    operator("*", 6, |a, b| Some(a.wrapping_mul(b))),
    operator("/", 6, i64::checked_div),
    operator("%", 6, i64::checked_rem),
];

/// `a + b`, if a [`Value`] can hold it. A prefix modifier covers a whole expression, so nothing is added to one.
fn sum(a: Value, b: Value, is_prefix: impl Fn(Modifier) -> bool) -> Option<Value> {
    let either = |a: Symbol, b: Symbol| if a == Symbol::NONE { Some(b) } else { (b == Symbol::NONE).then_some(a) };
    let modifier = a.modifier.some().unwrap_or(b.modifier);
    let (symbol, minus) = (either(a.symbol, b.symbol)?, either(a.minus, b.minus)?);
    (!is_prefix(a.modifier) && !is_prefix(b.modifier)).then_some(Value { symbol, minus, modifier, ..a.plus(b.addend) })
}

fn digits_value(digits: &[u8], radix: u32, start: usize) -> Parsed<u64> {
    let number = u64::from_str_radix(&String::from_utf8_lossy(digits), radix);
    number.map_err(|_| Fault::At(start, "expected a number of at most 64 bits".into()))
}

impl Assembler<'_, '_> {
    /// Reads as much as makes an expression.
    pub(super) fn expression(&mut self, line: &mut Cursor<'_>) -> Parsed<Value> {
        self.binary(line, 0, 0)
    }

    /// An expression whose value is known here.
    pub(super) fn number(&mut self, line: &mut Cursor<'_>) -> Parsed<i64> {
        let (start, value) = (line.mark(), self.expression(line)?);
        value.as_constant().ok_or_else(|| Fault::At(start, "expected a number that is known here".into()))
    }

    /// A number that fits in a `T`.
    pub(super) fn bounded<T: TryFrom<i64>>(&mut self, line: &mut Cursor<'_>) -> Parsed<T> {
        let (start, number) = (line.mark(), self.number(line)?);
        T::try_from(number).map_err(|_| Fault::At(start, format!("{number} is out of range")))
    }

    fn binary(&mut self, line: &mut Cursor<'_>, above: u8, depth: u32) -> Parsed<Value> {
        let mut left = self.unary(line, depth)?;
        loop {
            let (start, mut ahead) = (line.mark(), *line);
            let found = OPERATORS.iter().find(|it| ahead.eat(it.spelling.as_bytes()));
            let Some(&operator) = found.filter(|it| it.precedence(self.binds_like_c) > above) else { return Ok(left) };
            // An operator without an operand belongs to the instruction's syntax.
            let Ok(right) = self.binary(&mut ahead, operator.precedence(self.binds_like_c), depth + 1) else {
                return Ok(left);
            };
            *line = ahead;
            left = self.combine(operator, left, right, start)?;
        }
    }

    fn combine(&mut self, operator: Operator, left: Value, right: Value, start: usize) -> Parsed<Value> {
        if let Some((a, b)) = left.as_constant().zip(right.as_constant()) {
            let fault = || Fault::At(start, format!("{a} {} {b} has no value", operator.spelling));
            return (operator.apply)(a, b).map(Value::constant).ok_or_else(fault);
        }
        let negated = Value { symbol: right.minus, minus: right.symbol, addend: right.addend.wrapping_neg(), ..right };
        let is_prefix =
            |modifier| self.stream.target.object.modifiers.get(modifier).is_some_and(|it| !it.prefix.is_empty());
        let simple = match operator.spelling {
            "+" => sum(left, right, is_prefix),
            "-" if right.modifier == Modifier::NONE => sum(left, negated, is_prefix),
            _ => None,
        };
        Ok(match simple {
            Some(value) => self.stream.known(value).map_or(value, Value::constant),
            None => self.stream.compute(operator, left, right).into(),
        })
    }

    fn unary(&mut self, line: &mut Cursor<'_>, depth: u32) -> Parsed<Value> {
        let start = line.mark();
        if depth > DEEPEST {
            return Err(line.fault("this expression nests too deeply"));
        }
        let (operator, left) = match line.rest() {
            [b'+', ..] => (ADD, 0),
            [b'-', ..] => (SUBTRACT, 0),
            [b'~', ..] => (XOR, -1),
            [b'!', ..] => (EQUAL, 0),
            _ => return self.primary(line, depth),
        };
        line.at += 1;
        let operand = self.unary(line, depth + 1)?;
        let value = self.combine(operator, Value::constant(left), operand, start)?;
        if operator.spelling == EQUAL.spelling {
            self.combine(SUBTRACT, Value::constant(0), value, start)
        } else {
            Ok(value)
        }
    }

    fn primary(&mut self, line: &mut Cursor<'_>, depth: u32) -> Parsed<Value> {
        let (start, format) = (line.mark(), &self.stream.target.object);
        let functions =
            format.modifiers.entries().filter(|(_, it)| !it.prefix.is_empty() && line.sees(it.prefix.as_bytes()));
        let function = functions.min_by_key(|(_, it)| std::cmp::Reverse(it.prefix.len()));
        if line.eat(function.map_or("(", |(_, it)| &it.prefix).as_bytes()) {
            let value = self.binary(line, 0, depth + 1)?;
            function.map_or(")", |(_, it)| it.closing()).chars().try_for_each(|_| line.expect(")"))?;
            return match (function, value.as_constant()) {
                (None, _) => Ok(value),
                (Some((_, info)), Some(number)) if !info.is_relative => {
                    info.part_of(number).map(Value::constant).map_err(|why| Fault::At(start, why.to_string()))
                }
                (Some((modifier, _)), _) if value.modifier == Modifier::NONE => Ok(value.modified(modifier)),
                _ => Err(Fault::At(start, "a value can have only one modifier".into())),
            };
        }
        let hex_prefix = self.stream.target.dialect.hex_prefix.as_bytes();
        if !hex_prefix.is_empty() && line.eat(hex_prefix) {
            return digits_value(line.take_while(|byte| byte.is_ascii_alphanumeric()), 16, start)
                .map(|number| Value::constant(number as i64));
        }
        match line.rest() {
            [b'0'..=b'9', ..] => self.literal(line),
            [b'\'', ..] => {
                line.at += 1;
                let character = line.character()?;
                // The closing quote is optional.
                line.at += usize::from(line.text.get(line.at) == Some(&b'\''));
                Ok(Value::constant(character.into()))
            }
            _ => self.reference(line),
        }
    }

    fn reference(&mut self, line: &mut Cursor<'_>) -> Parsed<Value> {
        let is_quoted = line.sees(b"\"");
        let name = line.name().map_err(|_| line.fault("expected an expression"))?;
        if let Some(&number) = self.memory.definitions.constants.get(&*name) {
            return Ok(Value::constant(number));
        }
        if *name == *b"." && !is_quoted {
            let here = self.stream.label();
            return self.emit(Directive::Label(here)).map(|()| here.into());
        }
        let (symbol, mut ahead) = (self.stream.named(&name), *line);
        let value = self.memory.variables.get(&symbol).copied().unwrap_or(symbol.into());
        let suffix = if ahead.eat(b"@") { ahead.take_while(is_in_name) } else { return Ok(value) };
        let spells = |known: &str| known.as_bytes().get(1..).is_some_and(|known| known.eq_ignore_ascii_case(suffix));
        let found = self.stream.target.object.modifiers.entries().find(|(_, info)| spells(&info.suffix));
        let (modifier, _) = found.ok_or_else(|| line.fault("unknown modifier"))?;
        *line = ahead;
        Ok(value.modified(modifier))
    }

    /// A number, or `1b` or `1f`: the last or the next label `1`.
    fn literal(&mut self, line: &mut Cursor<'_>) -> Parsed<Value> {
        let (start, word) = (line.mark(), line.take_while(|byte| byte.is_ascii_alphanumeric()));
        // C's suffixes come along with the constants of headers.
        let word = &word[..word.iter().rposition(|byte| !b"uUlL".contains(byte)).map_or(0, |last| last + 1)];
        let parse = |digits: &[u8], radix| digits_value(digits, radix, start);
        let number = match word {
            [b'0', b'x' | b'X', digits @ ..] => parse(digits, 16)?,
            [b'0', b'b' | b'B', digits @ ..] if !digits.is_empty() => parse(digits, 2)?,
            [digits @ .., b'b'] => {
                let last = self.memory.numbered.get(&parse(digits, 10)?).and_then(|labels| labels[0]);
                return last.map(Value::from).ok_or_else(|| Fault::At(start, "no such label comes before".into()));
            }
            [digits @ .., b'f'] => {
                let next = &mut self.memory.numbered.entry(parse(digits, 10)?).or_default()[1];
                return Ok((*next.get_or_insert_with(|| self.stream.label())).into());
            }
            [b'0', ..] => parse(word, 8)?,
            _ => parse(word, 10)?,
        };
        Ok(Value::constant(number as i64))
    }
}
