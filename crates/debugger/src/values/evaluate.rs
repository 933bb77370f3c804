//! The expressions of C, without calls and casts. They are computed as they are read, and integers never overflow.

use std::rc::Rc;

use base::{Diagnostic, Result, Wide};
use gimli::constants as dw;
use target::Reg;

use super::tokens::{Token, tokens};
use super::{DEEPEST, Home, Value, View, optimized_out};
use crate::info::{Shape, Style, Type};

/// From those that bind least.
const OPERATORS: [&[&str]; 10] = [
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
const INTEGER: Type = Type::Number(16, Style::Signed);
const REAL: Type = Type::Number(8, Style::Float);

pub(crate) enum Outcome {
    Value(Value),
    /// `first@count`: so many values from one on.
    Run(Vec<Value>),
    /// What an assignment is to do.
    Store(u64, Vec<u8>),
    SetRegister(Reg, Wide),
    Jump(u64),
}

struct Parser<'v, 's, 'a, 't> {
    view: &'v View<'s, 'a>,
    rest: &'t [Token<'t>],
    depth: u32,
    /// Whether `&&` or `||` has made what is read irrelevant, so that it cannot fail.
    is_idle: bool,
}

fn failure<T>(message: impl Into<String>) -> Result<T> {
    Err(Diagnostic::error(message))
}

impl View<'_, '_> {
    pub fn evaluate(&self, text: &str) -> Result<Outcome> {
        let tokens = tokens(text)?;
        let mut parser = Parser { view: self, rest: &tokens, depth: 0, is_idle: false };
        let left = parser.binary(0)?;
        let outcome = if parser.eat("=") {
            let right = parser.binary(0)?;
            let is_counter = tokens.starts_with(&[Token::Register("pc"), Token::Sign("=")]);
            if is_counter { Outcome::Jump(self.integer(&right)? as u64) } else { self.assignment(&left, &right)? }
        } else if parser.eat("@") {
            let (count, size) = (self.integer(&parser.binary(0)?)?.clamp(0, 200) as u64, self.stride(&left.ty)?);
            Outcome::Run((0..count).map(|index| self.part(&left, index.wrapping_mul(size), left.ty.clone())).collect())
        } else {
            Outcome::Value(left)
        };
        if parser.rest.is_empty() { Ok(outcome) } else { failure("the expression goes on after its end") }
    }

    /// For an expression that must not assign.
    pub fn value(&self, text: &str) -> Result<Value> {
        if let Outcome::Value(value) = self.evaluate(text)? { Ok(value) } else { failure("this needs one value") }
    }

    pub fn is_true(&self, value: &Value) -> Result<bool> {
        Ok(self.real(value)? != 0.0)
    }

    fn stride(&self, ty: &Type) -> Result<u64> {
        self.size(ty).map_or_else(|| failure("the size of the type is not known"), Ok)
    }

    fn assignment(&self, place: &Value, value: &Value) -> Result<Outcome> {
        let bits = match self.info().shape(&place.ty) {
            Shape::Number(4, Style::Float) => (self.real(value)? as f32).to_bits().into(),
            Shape::Number(8, Style::Float) => self.real(value)?.to_bits().into(),
            Shape::Number(_, Style::Truth) => self.is_true(value)?.into(),
            Shape::Number(_, style) if style != Style::Float => self.integer(value)? as u128,
            Shape::Enumeration(..) | Shape::Pointer(_) => self.integer(value)? as u128,
            _ => return failure("only a number or a pointer can be set"),
        };
        let ordered = |bits, size| self.ordered(&Wide::from_u128(128, bits), size);
        Ok(match place.home {
            Home::Memory(address) => Outcome::Store(address, ordered(bits, self.stride(&place.ty)?)),
            Home::Field(address, size, low, width) => {
                let (old, mask) = (
                    self.bits(&Value { ty: Type::Void, home: Home::Memory(address) }, size)?,
                    ((1 << width) - 1) << low,
                );
                Outcome::Store(address, ordered(old & !mask | bits << low & mask, size))
            }
            Home::Elsewhere(_, Some(reg)) => Outcome::SetRegister(reg, Wide::from_u128(128, bits)),
            Home::Elsewhere(..) => return failure("this is neither in memory nor in a register of the innermost call"),
        })
    }

    fn named(&self, name: &str) -> Result<Value> {
        let (info, symbols) = (self.info(), &self.session.symbols);
        let locals = [dw::DW_TAG_variable, dw::DW_TAG_formal_parameter].map(|tag| self.variables(tag)).concat();
        let local =
            |name: &str| locals.iter().find(|&&it| info.name(it).as_deref() == Some(name)).map(|&it| self.variable(it));
        let member = || self.field_named(&self.pointee(&local("this")?, 0).ok()?, name, 0);
        let global = || {
            let entry = info.global(name, self.frame.activation.function)?;
            Some(match info.tag(entry) {
                dw::DW_TAG_subprogram => {
                    Value { ty: Type::Described(entry), home: Home::Memory(info.ranges(entry).first()?.start) }
                }
                dw::DW_TAG_enumerator => {
                    self.made(Type::Described(info.parent(entry)?), info.number(entry, dw::DW_AT_const_value)?.into())
                }
                _ => self.variable(entry),
            })
        };
        let symbol = || Some(Value { ty: Type::Void, home: Home::Memory(symbols.address(name)?) });
        local(name).or_else(member).or_else(global).or_else(symbol).ok_or_else(|| {
            let names: Vec<_> =
                locals.iter().filter_map(|&it| info.name(it)).chain(symbols.names().map(Into::into)).collect();
            Diagnostic::error(format!("there is no `{name}` here")).suggest(name, names.iter().map(String::as_str))
        })
    }

    fn register_named(&self, name: &str) -> Result<Value> {
        let target = self.session.target;
        let stack_pointer = target.frame.layout.stack_pointer.some().filter(|_| name == "sp");
        let register = [name, &format!("${name}")].into_iter().find_map(|name| target.registers.named(name));
        let state = target.layout().cells.iter().position(|cell| cell.name == name && cell.reg == Reg::NONE);
        let word = |bits: u32| Type::Number(bits.div_ceil(8).into(), Style::Unsigned);
        match (register.or(stack_pointer), state) {
            _ if name == "pc" => Ok(self.made(word(target.pointer_bits), self.frame.activation.pc.into())),
            (Some(reg), _) => Ok(self.register(reg, word(target.register_bits(reg)))),
            (_, Some(cell)) => {
                let number = self.session.machine.cell(cell);
                Ok(self.made(word(number.bits()), number.low_u128() as i128))
            }
            _ => failure(format!("there is no register `{name}`")),
        }
    }

    /// `value[index]`. A number points to words.
    fn pointee(&self, value: &Value, index: i128) -> Result<Value> {
        let ty = match self.info().shape(&value.ty) {
            Shape::Array(ty, _) => return Ok(self.part(value, (index as u64).wrapping_mul(self.stride(&ty)?), ty)),
            Shape::Pointer(ty) if !matches!(ty, Type::Void) => ty,
            _ => Type::Number(self.info().pointer_bytes, Style::Unsigned),
        };
        let offset = if index == 0 { 0 } else { (index as u64).wrapping_mul(self.stride(&ty)?) };
        Ok(Value { ty, home: Home::Memory((self.integer(value)? as u64).wrapping_add(offset)) })
    }

    fn dereferenced(&self, value: Value) -> Value {
        match (self.info().shape(&value.ty), self.integer(&value)) {
            (Shape::Reference(ty), Ok(address)) => Value { ty, home: Home::Memory(address as u64) },
            _ => value,
        }
    }

    fn address_of(&self, value: Value) -> Result<Value> {
        match value.home {
            Home::Memory(address) => Ok(self.made(Type::PointerTo(Rc::new(value.ty)), address.into())),
            Home::Elsewhere(bytes, _) if bytes.is_empty() => Err(optimized_out()),
            _ => failure("this has no address"),
        }
    }

    /// It may be that of a base class or of an anonymous member.
    fn field_named(&self, value: &Value, name: &str, depth: u32) -> Option<Value> {
        let (Shape::Record(record, _), ..DEEPEST) = (self.info().shape(&value.ty), depth) else { return None };
        let members = self.members(value, record);
        let own = members.iter().find(|it| it.name.as_deref() == Some(name)).map(|it| self.member(value, it));
        let mut inner = members.iter().filter(|it| it.name.is_none());
        own.or_else(|| inner.find_map(|it| self.field_named(&self.member(value, it), name, depth + 1)))
    }

    fn operate(&self, sign: &str, left: &Value, right: &Value) -> Result<Value> {
        let shapes = [left, right].map(|it| self.info().shape(&it.ty));
        let [left_points, right_points] =
            shapes.each_ref().map(|it| matches!(it, Shape::Pointer(_) | Shape::Array(..)));
        let is_real = shapes.iter().any(|it| matches!(it, Shape::Number(_, Style::Float)));
        let order = match is_real {
            true => self.real(left)?.partial_cmp(&self.real(right)?),
            false => Some(self.integer(left)?.cmp(&self.integer(right)?)),
        };
        let number = match sign {
            "==" | "!=" => (order.is_some_and(|it| it.is_eq()) == (sign == "==")).into(),
            "<" | ">=" => order.is_some_and(|it| it.is_lt() == (sign == "<")).into(),
            ">" | "<=" => order.is_some_and(|it| it.is_gt() == (sign == ">")).into(),
            _ if is_real => {
                return Ok(self.made(REAL, on_reals(sign, self.real(left)?, self.real(right)?)?.to_bits().into()));
            }
            "-" if left_points && right_points => {
                let size = self.stride(&self.pointee(left, 0)?.ty)?;
                on_integers("/", self.integer(left)? - self.integer(right)?, size.into())?
            }
            "+" | "-" if left_points => {
                return self.address_of(self.pointee(left, on_integers(sign, 0, self.integer(right)?)?)?);
            }
            _ => on_integers(sign, self.integer(left)?, self.integer(right)?)?,
        };
        Ok(self.made(INTEGER, number))
    }
}

fn on_reals(sign: &str, left: f64, right: f64) -> Result<f64> {
    Ok(match sign {
        "+" => left + right,
        "-" => left - right,
        "*" => left * right,
        "/" => left / right,
        _ => return failure(format!("`{sign}` needs integers")),
    })
}

fn on_integers(sign: &str, left: i128, right: i128) -> Result<i128> {
    let distance = right.clamp(0, 128) as u32;
    Ok(match sign {
        "/" | "%" if right == 0 => return failure("a division by zero"),
        "+" => left.wrapping_add(right),
        "-" => left.wrapping_sub(right),
        "*" => left.wrapping_mul(right),
        "/" => left.wrapping_div(right),
        "%" => left.wrapping_rem(right),
        "<<" => left.unbounded_shl(distance),
        ">>" => left.unbounded_shr(distance),
        "&" => left & right,
        "|" => left | right,
        _ => left ^ right,
    })
}

impl<'t> Parser<'_, '_, '_, 't> {
    fn eat(&mut self, sign: &'static str) -> bool {
        self.rest.first() == Some(&Token::Sign(sign)) && self.rest.split_off_first().is_some()
    }

    fn eat_any(&mut self, signs: &[&'static str]) -> Option<&'static str> {
        signs.iter().copied().find(|sign| self.eat(sign))
    }

    fn unless_idle(&self, outcome: Result<Value>) -> Result<Value> {
        outcome.or_else(|why| if self.is_idle { Ok(self.view.made(INTEGER, 0)) } else { Err(why) })
    }

    fn binary(&mut self, level: usize) -> Result<Value> {
        let (Some(signs), view) = (OPERATORS.get(level), self.view) else { return self.unary() };
        let mut left = self.binary(level + 1)?;
        while let Some(sign) = self.eat_any(signs) {
            left = if matches!(sign, "&&" | "||") {
                let was_idle = self.is_idle;
                self.is_idle = was_idle || view.is_true(&left)? == (sign == "||");
                let right = self.binary(level + 1)?;
                let is_decided = std::mem::replace(&mut self.is_idle, was_idle);
                view.made(INTEGER, if is_decided { sign == "||" } else { view.is_true(&right)? }.into())
            } else {
                let right = self.binary(level + 1)?;
                self.unless_idle(view.operate(sign, &left, &right))?
            };
        }
        Ok(left)
    }

    fn unary(&mut self) -> Result<Value> {
        self.depth += 1;
        if self.depth > DEEPEST {
            return failure(format!("the expression is nested more than {DEEPEST} levels deep"));
        }
        let (view, sign) = (self.view, self.eat_any(&["-", "~", "!", "*", "&"]));
        let value = if sign.is_some() { self.unary()? } else { self.postfix()? };
        self.depth -= 1;
        self.unless_idle(match sign {
            Some("-") => view.operate("-", &view.made(INTEGER, 0), &value),
            Some("~") => view.operate("^", &view.made(INTEGER, -1), &value),
            Some("!") => view.operate("==", &view.made(INTEGER, 0), &value),
            Some("*") => view.pointee(&value, 0),
            Some(_) => view.address_of(value),
            None => Ok(value),
        })
    }

    fn enclosed(&mut self, closing: &'static str) -> Result<Value> {
        let value = self.binary(0)?;
        if self.eat(closing) { Ok(value) } else { failure(format!("expected `{closing}`")) }
    }

    fn postfix(&mut self) -> Result<Value> {
        let view = self.view;
        let mut value = match self.rest.split_off_first() {
            Some(&Token::Integer(number)) => view.made(INTEGER, number.into()),
            Some(Token::Real(number)) => view.made(REAL, number.to_bits().into()),
            Some(Token::Name(name)) => view.dereferenced(view.named(name)?),
            Some(Token::Register(name)) => view.register_named(name)?,
            Some(Token::Sign("(")) => self.enclosed(")")?,
            _ => return failure("expected a value"),
        };
        while let Some(sign) = self.eat_any(&["[", ".", "->"]) {
            let next = if sign == "[" {
                let index = self.enclosed("]")?;
                view.integer(&index).and_then(|index| view.pointee(&value, index))
            } else {
                let Some(Token::Name(name)) = self.rest.split_off_first() else { return failure("expected a member") };
                let is_record = matches!(view.info().shape(&value.ty), Shape::Record(..));
                let missing = || Diagnostic::error(format!("there is no member `{name}`"));
                let record = if is_record { Ok(value) } else { view.pointee(&value, 0) };
                record.and_then(|record| view.field_named(&record, name, 0).ok_or_else(missing))
            };
            value = view.dereferenced(self.unless_idle(next)?);
        }
        Ok(value)
    }
}
