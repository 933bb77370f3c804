//! The bytes and relocations of a constant.

use base::{Diagnostic, Result, Wide};
use ir::{Cast, Constant, Definition, Opcode, Operand, Scope, Type};
use mc::{Directive, Stream, Symbol, Value};
use ops::Op;

use target::Modifier;

use super::Context;

/// Shorter runs of zeros are written out.
const SHORTEST_FILL: u64 = 32;

/// What a constant holds at most.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Contents {
    Zeros,
    Numbers,
    Addresses,
}

impl Contents {
    pub fn of(scope: Scope<'_>, operand: Operand) -> Self {
        let most = |operands: &[Operand]| operands.iter().map(|&it| Self::of(scope, it)).max().unwrap_or(Self::Zeros);
        match (operand.value, scope.stored(operand)) {
            (ir::Value::Int(0) | ir::Value::Zero | ir::Value::Undef, _) => Self::Zeros,
            (ir::Value::Global(_), _) | (_, Some(Constant::Address(..))) => Self::Addresses,
            (_, Some(Constant::Elements(elements))) => most(elements),
            (_, Some(Constant::Splat(element))) => most(&[element]),
            (_, Some(Constant::Expression(_, _, operands))) => most(operands).max(Self::Numbers),
            (_, Some(Constant::Bytes(bytes))) if bytes.iter().all(|&byte| byte == 0) => Self::Zeros,
            _ => Self::Numbers,
        }
    }
}

fn not_constant() -> Diagnostic {
    Diagnostic::error("an object file cannot hold this initializer")
        .note("it can hold numbers, an address plus a number, and the distance between two addresses")
}

/// `left + right`, or with `subtracts` their difference, if that leaves at most one symbol of each sign.
fn sum(left: Value, right: Value, subtracts: bool) -> Option<Value> {
    if left.modifier != Modifier::NONE || right.modifier != Modifier::NONE {
        return None;
    }
    let (plus, minus, addend) = if subtracts {
        (right.minus, right.symbol, right.addend.wrapping_neg())
    } else {
        (right.symbol, right.minus, right.addend)
    };
    let one =
        |first: Symbol, second: Symbol| (first == Symbol::NONE || second == Symbol::NONE).then(|| first.min(second));
    let total = Value { symbol: one(left.symbol, plus)?, minus: one(left.minus, minus)?, ..left.plus(addend) };
    Some(if total.symbol == total.minus { Value::constant(total.addend) } else { total })
}

impl Context<'_, '_> {
    /// A scalar of at most 64 bits as the linker can compute it.
    pub(super) fn link_time_value(&self, operand: Operand) -> Result<Value> {
        let scope = self.module.scope();
        if let Some((global, offset)) = scope.address(operand) {
            let is_label = matches!(self.module.globals[global].definition, Definition::Label(_));
            let is_code = is_label || self.globals.addresses[global].is_code();
            let object = &self.target.object;
            let (modifier, offset) =
                if is_code { object.for_code(Modifier::NONE, offset) } else { (object.byte_pointer, offset) };
            return Ok(Value::from(self.globals.symbol[global]).plus(offset).modified(modifier));
        }
        let Some(Constant::Expression(opcode, _, operands)) = scope.stored(operand) else {
            let number = if operand.value == ir::Value::Undef {
                Some(0)
            } else {
                scope.bits(operand).and_then(|it| it.to_i64())
            };
            return number.map(Value::constant).ok_or_else(not_constant);
        };
        let values = operands.iter().map(|&operand| self.link_time_value(operand)).collect::<Result<Vec<_>>>()?;
        let from = scope.layout.element_bits(operands[0].ty);
        let to = scope.layout.element_bits(operand.ty);
        let numbers: Option<Vec<i64>> = values.iter().map(Value::as_constant).collect();
        let is_move = matches!(opcode, Opcode::Cast(Cast::Plain(Op::Bitcast | Op::Truncate | Op::ZeroExtend)))
            || matches!(opcode, Opcode::Cast(Cast::PointerToInt | Cast::IntToPointer | Cast::AddressSpace));
        let value = match (opcode, numbers.as_deref()) {
            _ if from.max(to) > 64 || operand.ty.is_vector() => None,
            (_, Some(&[number])) if is_move => {
                Some(Value::constant(ops::sign_extend(number & ops::low_mask(from) as i64, to)))
            }
            (Opcode::Cast(Cast::Plain(Op::SignExtend)), Some(_)) => Some(values[0]),
            (Opcode::Arithmetic(op), Some(numbers)) => ops::evaluate(op, to, numbers).map(Value::constant),
            _ if is_move => Some(values[0]),
            // The addend of a byte pointer counts bytes.
            (Opcode::Arithmetic(Op::Add | Op::Sub) | Opcode::Address, _)
                if let [pointer, offset] = values[..]
                    && pointer.modifier.some() == Some(self.target.object.byte_pointer) =>
            {
                let sign = if opcode == Opcode::Arithmetic(Op::Sub) { -1 } else { 1 };
                offset.as_constant().map(|offset| pointer.plus(offset.wrapping_mul(sign)))
            }
            (Opcode::Arithmetic(op @ (Op::Add | Op::Sub)), _) => sum(values[0], values[1], op == Op::Sub),
            (Opcode::Address, _) if values.len() == 2 => sum(values[0], values[1], false),
            _ => None,
        };
        value.ok_or_else(not_constant)
    }
}

/// Collects numbers into runs of bytes, so that a stream gets few directives.
pub(super) struct Writer<'w, 'a, 's, 't> {
    context: &'w Context<'a, 's>,
    scope: Scope<'w>,
    stream: &'w mut Stream<'t>,
    bytes: Vec<u8>,
    /// How many bytes it has taken, with those in `bytes`. Zeros are taken only once something follows them.
    position: u64,
}

impl<'w, 'a, 's, 't> Writer<'w, 'a, 's, 't> {
    pub fn write(context: &'w Context<'a, 's>, stream: &'w mut Stream<'t>, initializer: Operand) -> Result<()> {
        let mut writer = Self { context, scope: context.module.scope(), stream, bytes: Vec::new(), position: 0 };
        writer.constant(initializer, 0)?;
        writer.pad_to(writer.scope.size(initializer.ty))?;
        writer.flush()
    }

    fn flush(&mut self) -> Result<()> {
        if !self.bytes.is_empty() {
            self.stream.directive(Directive::Bytes(&self.bytes))?;
            self.bytes.clear();
        }
        Ok(())
    }

    #[inline]
    fn pad_to(&mut self, offset: u64) -> Result<()> {
        let count = offset - std::mem::replace(&mut self.position, offset);
        if count == 0 || (count < SHORTEST_FILL && count < offset) {
            self.bytes.resize(self.bytes.len() + count as usize, 0);
            return Ok(());
        }
        // A fill counts addresses, so the zeros that share a word with something else are written out.
        let word = self.stream.word();
        let before = (offset - count).next_multiple_of(word.bytes()).min(offset) - (offset - count);
        let (whole, after) = (word.address_of(count - before), (count - before) % word.bytes());
        self.bytes.resize(self.bytes.len() + before as usize, 0);
        if whole > 0 {
            self.flush()?;
            self.stream.directive(Directive::Fill { count: Value::constant(whole as i64), byte: 0 })?;
        }
        self.bytes.resize(self.bytes.len() + after as usize, 0);
        Ok(())
    }

    /// `bytes` come least significant first if they are those of a number.
    #[inline]
    fn put(&mut self, offset: u64, bytes: impl Iterator<Item = u8>, is_number: bool) -> Result<()> {
        self.pad_to(offset)?;
        let start = self.bytes.len();
        self.bytes.extend(bytes);
        if is_number && self.scope.layout.big_endian {
            self.bytes[start..].reverse();
        }
        self.position += (self.bytes.len() - start) as u64;
        Ok(())
    }

    fn constant(&mut self, operand: Operand, offset: u64) -> Result<()> {
        let scope = self.scope;
        let ty = operand.ty;
        match (operand.value, scope.stored(operand)) {
            (ir::Value::Int(0) | ir::Value::Zero | ir::Value::Undef, _) => Ok(()),
            (ir::Value::Int(number), _) if let bits @ ..=64 = scope.layout.element_bits(ty) => {
                let bytes = (number as u64 & ops::low_mask(bits)).to_le_bytes();
                self.put(offset, bytes.into_iter().take(bits.div_ceil(8) as usize), true)
            }
            (_, Some(Constant::Bytes(bytes))) if bytes.iter().all(|&byte| byte == 0) => Ok(()),
            (_, Some(Constant::Bytes(bytes))) => self.put(offset, bytes.iter().copied(), false),
            _ if ty.is_vector() && !scope.layout.element_bits(ty).is_multiple_of(8) => {
                self.packed_lanes(operand, offset)
            }
            _ if ty.is_vector() || ty.is_compound() => self.members(operand, offset),
            _ if let Some(bits) = scope.bits(operand) => self.put(offset, bits.bytes(), true),
            _ => self.expression(operand, offset),
        }
    }

    fn members(&mut self, operand: Operand, start: u64) -> Result<()> {
        let scope = self.scope;
        let ty = operand.ty;
        let (count, stride) = match scope.compound(ty) {
            Some(&ir::Compound::Array { element, len }) => (len, Some(scope.size(element))),
            Some(_) => (scope.member_count(ty), None),
            None => (ty.lanes().into(), Some(scope.layout.store_size(ty.element()))),
        };
        let listed = if let Some(Constant::Elements(elements)) = scope.stored(operand) { elements } else { &[] };
        for index in 0..count {
            let member = listed.get(index as usize).copied().or_else(|| scope.element(operand, index));
            let offset = stride.map(|stride| index * stride).or_else(|| Some(scope.member(ty, index)?.1));
            let (member, offset) = member.zip(offset).ok_or_else(not_constant)?;
            self.constant(member, start + offset)?;
        }
        Ok(())
    }

    /// Lanes that are not whole bytes lie side by side, as in one wide integer.
    fn packed_lanes(&mut self, operand: Operand, offset: u64) -> Result<()> {
        let scope = self.scope;
        let lanes = operand.ty.lanes();
        let total = self.scope.layout.total_bits(operand.ty);
        let mut packed = Wide::zero(total);
        for lane in 0..lanes {
            let element = scope.element(operand, lane.into()).ok_or_else(not_constant)?;
            if element.value != ir::Value::Undef {
                let bits = scope.bits(element).ok_or_else(not_constant)?;
                let place = if scope.layout.big_endian { lanes - 1 - lane } else { lane } * bits.bits();
                packed = packed.bitwise(&bits.zero_extended(total).shifted_left(place), |left, right| left | right);
            }
        }
        self.put(offset, packed.bytes(), true)
    }

    fn expression(&mut self, operand: Operand, offset: u64) -> Result<()> {
        let value = self.context.link_time_value(operand)?;
        let size = self.scope.layout.store_size(operand.ty);
        if let Some(number) = value.as_constant() {
            return self.put(offset, Wide::from_i64(self.scope.layout.element_bits(operand.ty), number).bytes(), true);
        }
        if value.symbol == Symbol::NONE || operand.ty == Type::I1 || !size.is_power_of_two() {
            return Err(not_constant());
        }
        self.pad_to(offset)?;
        self.flush()?;
        self.position += size;
        self.stream.directive(Directive::Data { size: size as u8, value })
    }
}
