//! The values of expressions.

use super::pass::Pass;
use super::{Fault, Layout};
use crate::program::Meaning;
use crate::relocate::undefined;
use crate::script::{Binary, Expression, Name, Property, Site, Term, Unary};

pub(super) type Outcome<T = Value> = Result<T, Fault>;

#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Value {
    pub number: u64,
    /// Within an output section, ld takes any other value for a distance from the section's start.
    pub is_address: bool,
}

impl Value {
    pub fn address(number: u64) -> Self {
        Self { number, is_address: true }
    }

    fn plain(number: impl Into<u64>) -> Self {
        Self { number: number.into(), is_address: false }
    }
}

fn unary(operator: Unary, value: Value) -> Value {
    match operator {
        Unary::Negate => Value::plain(value.number.wrapping_neg()),
        Unary::Complement => Value::plain(!value.number),
        Unary::Not => Value::plain(value.number == 0),
        Unary::Absolute => Value::address(value.number),
        Unary::Log2Ceiling => Value::plain(u64::BITS - value.number.saturating_sub(1).leading_zeros()),
    }
}

/// Nothing for a division by zero.
fn binary(operator: Binary, left: Value, right: Value) -> Option<Value> {
    let (a, b, either) = (left.number, right.number, left.is_address || right.is_address);
    let (number, is_address) = match operator {
        Binary::Add => (a.wrapping_add(b), either),
        Binary::Subtract => (a.wrapping_sub(b), left.is_address && !right.is_address),
        Binary::Multiply => (a.wrapping_mul(b), either),
        Binary::Divide | Binary::Remainder if b == 0 => return None,
        Binary::Divide => ((a as i64).wrapping_div(b as i64) as u64, left.is_address),
        Binary::Remainder => ((a as i64).wrapping_rem(b as i64) as u64, left.is_address),
        Binary::ShiftLeft => (a.unbounded_shl(b.min(64) as u32), left.is_address),
        Binary::ShiftRight => (a.unbounded_shr(b.min(64) as u32), left.is_address),
        Binary::And => (a & b, either),
        Binary::Or => (a | b, either),
        Binary::Xor => (a ^ b, either),
        Binary::Max => (a.max(b), either),
        Binary::Min => (a.min(b), either),
        Binary::Align => (aligned(a, b), left.is_address),
        Binary::Less => ((a < b).into(), false),
        Binary::AtMost => ((a <= b).into(), false),
        Binary::Greater => ((a > b).into(), false),
        Binary::AtLeast => ((a >= b).into(), false),
        Binary::Equal => ((a == b).into(), false),
        Binary::Unequal => ((a != b).into(), false),
        Binary::Both => ((a != 0 && b != 0).into(), false),
        Binary::Either => ((a != 0 || b != 0).into(), false),
    };
    Some(Value { number, is_address })
}

/// What overflows is too large for any memory.
pub(super) fn aligned(address: u64, alignment: u64) -> u64 {
    address.checked_next_multiple_of(alignment.max(1)).unwrap_or(u64::MAX)
}

impl Pass<'_> {
    pub fn evaluate(&self, expression: &Expression) -> Outcome {
        let fault = |message: &str| Fault(expression.site, message.into());
        Ok(match &*expression.term {
            Term::Number(number) => Value::plain(*number),
            Term::Dot => Value::address(self.dot),
            Term::Symbol(name) => self.symbol(name, expression.site)?,
            Term::IsDefined(name) => Value::plain(self.is_defined(name)),
            Term::Of(property, name) => self.property(*property, name)?,
            Term::Unary(operator, operand) => unary(*operator, self.evaluate(operand)?),
            Term::Binary(operator, [left, right]) => binary(*operator, self.evaluate(left)?, self.evaluate(right)?)
                .ok_or_else(|| fault("division by zero"))?,
            Term::Choice([condition, first, second]) => {
                self.evaluate(if self.evaluate(condition)?.number != 0 { first } else { second })?
            }
            Term::Assert(condition, message) => {
                Some(self.evaluate(condition)?).filter(|it| it.number != 0).ok_or_else(|| fault(message.trim()))?
            }
        })
    }

    /// By an input, or by a command so far.
    pub fn is_defined(&self, name: &str) -> bool {
        self.layout.symbols.contains_key(name) || self.plan.kept.program.as_stated(name.as_bytes()).is_some()
    }

    /// What this pass has found, or else the one before.
    fn latest<T>(&self, find: impl Fn(&Layout) -> Option<T>) -> Option<T> {
        find(&self.layout).or_else(|| find(self.previous))
    }

    pub fn symbol(&self, name: &str, site: Site) -> Outcome {
        let assigned = |layout: &Layout| layout.symbols.get(name).cloned();
        let stated = || match self.plan.kept.program.as_stated(name.as_bytes())? {
            Meaning::At(piece, offset) => {
                Some(Ok(Value::address(self.latest(|it| it.homes.get(&piece).copied())?.1.wrapping_add(offset))))
            }
            Meaning::Absolute(number) => Some(Ok(Value::plain(number))),
            Meaning::Missing { .. } => None,
        };
        let found = assigned(&self.layout).or_else(stated).or_else(|| assigned(self.previous));
        found.unwrap_or_else(|| Err(Fault(site, undefined(name.as_bytes()))))
    }

    fn property(&self, property: Property, name: &Name) -> Outcome {
        if let Property::Origin | Property::Length = property {
            let bounds = &self.layout.bounds[self.plan.region(name)?];
            let is_origin = property == Property::Origin;
            return Ok(if is_origin { Value::address(bounds.start) } else { Value::plain(bounds.end - bounds.start) });
        }
        let of = |layout: &Layout| {
            let &(part, size) = layout.sections.get(&name.text)?;
            Some(match property {
                Property::Address => Value::address(layout.parts[part].address),
                Property::LoadAddress => Value::address(layout.parts[part].load_address),
                Property::Alignment => Value::plain(layout.parts[part].alignment),
                _ => Value::plain(size),
            })
        };
        self.latest(of).ok_or_else(|| Fault(name.site, format!("there is no output section `{}`", name.text)))
    }
}
