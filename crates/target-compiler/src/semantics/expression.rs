//! Expressions, with C's conversions.

use base::Result;
use ops::{CondCode, Op, Vt};
use target::semantics::{Expr as Node, MAX_BITS};

use super::builder::{Builder, Typed};
use super::syntax::{Expr, Form, TypeName};
use super::types::Type;
use crate::hooks;

impl<'r> Builder<'_, 'r> {
    pub fn expression(&mut self, expr: &Expr<'r>) -> Result<Typed> {
        self.nested(|builder| builder.form(expr))
    }

    /// Compiles the operands of `expr`, and leaves it to take the blame for what follows.
    fn operands<const N: usize>(&mut self, expr: &Expr<'r>, operands: [&Expr<'r>; N]) -> Result<[Typed; N]> {
        let mut values = [self.constant(0, Type::Bool); N];
        for (value, operand) in values.iter_mut().zip(operands) {
            *value = self.expression(operand)?;
        }
        self.at = expr.at.clone();
        Ok(values)
    }

    fn form(&mut self, expr: &Expr<'r>) -> Result<Typed> {
        self.at = expr.at.clone();
        match &expr.form {
            Form::Number(text) => self.literal(text),
            Form::Name(name) => self.name(name),
            Form::Prefix(operator, value) => self.operands(expr, [value]).and_then(|[it]| self.prefix(operator, it)),
            Form::Postfix(operator, place) => {
                let [place] = self.operands(expr, [place])?;
                let ((keep, before), step) = (self.temporary(place.id), self.prefix(operator, place)?.id);
                Ok(Typed::new(self.sequence(vec![keep, step, before]), place.ty))
            }
            Form::Binary(operator @ ("&&" | "||"), left, right) => self.logical(*operator == "||", left, right),
            Form::Binary(operator, left, right) => {
                self.operands(expr, [left, right]).and_then(|[left, right]| self.binary(operator, left, right))
            }
            Form::Assign(operator, place, value) => {
                let [place, value] = self.operands(expr, [place, value])?;
                let value = if operator.is_empty() { value } else { self.binary(operator, place, value)? };
                self.assign(place, value)
            }
            Form::Choice(condition, yes, no) => self.choice(expr, condition, [yes, no]),
            Form::Cast(ty, value) => {
                let (ty, [value]) = (self.type_of(ty)?, self.operands(expr, [value])?);
                self.convert(value, ty.unwrap_or(value.ty))
            }
            Form::Call(name, arguments) => self.call(name, arguments),
            Form::Feature(method) => {
                let feature = hooks::feature_named(&self.compiler.target.features, method, expr.at.clone());
                let feature = feature.map_err(|mistake| mistake.locate(self.frame.code))?;
                Ok(Typed::new(self.add(Node::HasFeature(feature), 1), Type::Bool))
            }
            Form::Declare(declared, names) => self.declaration(declared, names),
        }
    }

    /// `None` for `auto`.
    pub fn type_of(&mut self, name: &TypeName<'r>) -> Result<Option<Type>> {
        Ok(match name {
            TypeName::Auto => None,
            &TypeName::Plain(ty) => Some(ty),
            TypeName::Of(value) => Some(self.expression(value)?.ty),
            &TypeName::Sized { is_signed, ref bits } => {
                let bits = self.expression(bits)?;
                Some(Type::Int { bits: self.width(bits)?, is_signed })
            }
        })
    }

    pub fn width(&mut self, value: Typed) -> Result<u32> {
        let number = self.convert(value, Type::U64)?.id;
        let bits = self.known(number).map(|bits| bits.low_u128()).filter(|bits| (1..=MAX_BITS.into()).contains(bits));
        bits.map(|bits| bits as u32).ok_or_else(|| self.error(format!("a width is a constant from 1 to {MAX_BITS}")))
    }

    fn literal(&mut self, text: &str) -> Result<Typed> {
        if let Some((number, ty)) = hooks::integer_literal(text).and_then(|it| Some((it.0, Type::of_hook(it.1)?))) {
            return Ok(self.constant(number, ty));
        }
        let number = match text.strip_suffix(['f', 'F']) {
            Some(single) => single.parse().ok().map(|number: f32| (i64::from(number.to_bits()), 32)),
            None => text.parse().ok().map(|number: f64| (number.to_bits() as i64, 64)),
        };
        let number = number.filter(|_| text.contains(['.', 'e', 'E']));
        let (number, bits) = number.ok_or_else(|| self.error("this is not a 64-bit integer"))?;
        Ok(self.constant(number, Type::Float(bits)))
    }

    fn name(&mut self, name: &'r str) -> Result<Typed> {
        if let Some(&(_, local)) = self.frame.names.iter().rfind(|(known, _)| *known == name) {
            return Ok(local);
        }
        if let Some(given) = self.given(name)? {
            return Ok(given);
        }
        if let Some((number, hooks::Type::INT)) = hooks::named_constant(name) {
            return Ok(self.constant(number, Type::INT));
        }
        if let Some(&(_, body)) = hooks::CONSTANTS.iter().find(|(known, _)| *known == name) {
            return self.expand(body, &[]);
        }
        let (names, registers) = (self.visible_names(), self.compiler.target.registers.list.iter());
        Err(self
            .error(format!("`{name}` is no variable that hooks know"))
            .suggest(name, names.iter().copied().chain(registers.map(|register| &*register.name)))
            .note(format!("it can use these, and on the CPU the defs of registers: {}", names.join(", "))))
    }

    pub fn assign(&mut self, place: Typed, value: Typed) -> Result<Typed> {
        if !place.is_place {
            return Err(self.error("only a variable that is not `const`, or some of its bits, can be assigned to"));
        }
        if !self.is_repeatable(place.id) {
            return Err(self.error("compute the position of these bits first, and keep it in a variable"));
        }
        let value = self.convert(value, place.ty)?;
        let set = self.set(place.id, value.id);
        Ok(Typed::new(self.sequence(vec![set, place.id]), place.ty))
    }

    pub fn condition(&mut self, expr: &Expr<'r>) -> Result<Typed> {
        self.expression(expr).and_then(|value| self.convert(value, Type::Bool))
    }

    fn logical(&mut self, deciding: bool, left: &Expr<'r>, right: &Expr<'r>) -> Result<Typed> {
        let left = self.condition(left)?;
        match self.truth(left.id) {
            Some(holds) if holds == deciding => return Ok(left),
            Some(_) => return self.condition(right),
            None => {}
        }
        let (right, decided) = (self.condition(right)?.id, self.number(1, deciding.into()));
        let (yes, no) = if deciding { (decided, right) } else { (right, decided) };
        Ok(Typed::new(self.choose(left.id, yes, no, 1), Type::Bool))
    }

    fn choice(&mut self, expr: &Expr<'r>, condition: &Expr<'r>, arms: [&Expr<'r>; 2]) -> Result<Typed> {
        let condition = self.condition(condition)?.id;
        let taken = self.truth(condition).map(|holds| usize::from(!holds));
        let (names, writes) = (self.frame.names.len(), self.writes.len());
        let [yes, no] = match (self.operands(expr, arms), taken) {
            // The other arm still gives its type, if it has one.
            (Err(_), Some(taken)) => {
                self.frame.names.truncate(names);
                self.writes.truncate(writes);
                return self.expression(arms[taken]);
            }
            (values, _) => values?,
        };
        let ty = match (yes.ty, no.ty) {
            (Type::Undefined, ty) | (ty, Type::Undefined) => ty,
            (Type::Bool, Type::Bool) => Type::Bool,
            (ty, other) => ty.common(other).unwrap_or(ty),
        };
        let values = [self.convert(yes, ty)?, self.convert(no, ty)?];
        Ok(match taken {
            Some(taken) => values[taken],
            None => Typed::new(self.choose(condition, values[0].id, values[1].id, ty.bits()), ty),
        })
    }

    fn prefix(&mut self, operator: &str, value: Typed) -> Result<Typed> {
        match (operator, value.ty) {
            ("!", _) => {
                let truth = self.convert(value, Type::Bool)?.id;
                Ok(Typed::new(self.with(Op::Xor, truth, 1), Type::Bool))
            }
            ("++" | "--", _) => {
                let one = self.constant(1, Type::INT);
                self.binary(&operator[..1], value, one).and_then(|stepped| self.assign(value, stepped))
            }
            ("+", Type::Float(_)) => Ok(Typed::new(value.id, value.ty)),
            ("-", Type::Float(bits)) => {
                Ok(Typed::new(self.float(Op::FNeg, [Vt::float(bits); 2], None, &[value.id]), value.ty))
            }
            ("~", _) => {
                let ones = self.constant(-1, Type::INT);
                self.binary("^", value, ones)
            }
            _ => {
                let zero = self.constant(0, Type::INT);
                self.binary(operator, zero, value)
            }
        }
    }

    pub fn binary(&mut self, operator: &str, left: Typed, right: Typed) -> Result<Typed> {
        let takes = |ty: &Type| ty.is_integer() || !matches!(operator, "%" | "&" | "|" | "^" | "<<" | ">>");
        let Some(ty) = left.ty.common(right.ty).filter(takes) else {
            return Err(self.error(format!("`{operator}` cannot take {} and {}", left.ty, right.ty)));
        };
        if matches!(operator, "<<" | ">>") {
            return Ok(self.shift(operator == "<<", left, right));
        }
        let (left, right) = (self.convert(left, ty)?.id, self.convert(right, ty)?.id);
        let by_type = |signed, unsigned, float| match ty {
            Type::Float(_) => float,
            _ => {
                if ty.is_signed() {
                    signed
                } else {
                    unsigned
                }
            }
        };
        let op = match operator {
            "+" => by_type(Op::Add, Op::Add, Op::FAdd),
            "-" => by_type(Op::Sub, Op::Sub, Op::FSub),
            "*" => by_type(Op::Mul, Op::Mul, Op::FMul),
            "/" => by_type(Op::SDiv, Op::UDiv, Op::FDiv),
            "%" => by_type(Op::SRem, Op::URem, Op::FRem),
            "&" => Op::And,
            "|" => Op::Or,
            "^" => Op::Xor,
            _ => Op::SetCc,
        };
        let id = match (op, ty, comparison(operator, ty)) {
            (_, Type::Float(bits), Some(code)) => self.float(op, [Vt::float(bits), Vt::I1], Some(code), &[left, right]),
            (_, Type::Float(bits), None) => self.float(op, [Vt::float(bits); 2], None, &[left, right]),
            (_, _, Some(code)) => self.compare(code, left, right),
            (Op::SDiv | Op::UDiv | Op::SRem | Op::URem, ..) => self.divide(op, left, right),
            _ => self.int(op, left, right),
        };
        Ok(Typed::new(id, if op == Op::SetCc { Type::Bool } else { ty }))
    }

    /// An amount that is wider than what is shifted keeps its upper bits, so the shift is done at its width.
    fn shift(&mut self, is_left: bool, value: Typed, amount: Typed) -> Typed {
        let ty = value.ty.common(value.ty).unwrap_or(value.ty);
        let op = if is_left {
            Op::Shl
        } else if ty.is_signed() {
            Op::Sra
        } else {
            Op::Srl
        };
        let is_small = self.known(amount.id).and_then(|it| it.to_i64()).is_some_and(|it| (0..1 << 16).contains(&it));
        let bits = if is_small { ty.bits() } else { ty.bits().max(amount.ty.bits()) };
        let [value, amount] = [value, amount].map(|it| self.resize(it.id, bits, it.ty.is_signed()));
        let shifted = self.int(op, value, amount);
        Typed::new(self.resize(shifted, ty.bits(), false), ty)
    }
}

fn comparison(operator: &str, ty: Type) -> Option<CondCode> {
    let (signed, float) = match operator {
        "==" => (CondCode::Eq, CondCode::Oeq),
        "!=" => (CondCode::Ne, CondCode::Une),
        "<" => (CondCode::Lt, CondCode::Olt),
        "<=" => (CondCode::Le, CondCode::Ole),
        ">" => (CondCode::Gt, CondCode::Ogt),
        ">=" => (CondCode::Ge, CondCode::Oge),
        _ => return None,
    };
    Some(match ty {
        Type::Float(_) => float,
        _ => {
            if ty.is_signed() {
                signed
            } else {
                signed.unsigned()
            }
        }
    })
}
