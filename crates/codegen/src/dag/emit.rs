//! Making nodes. The DAG lists them as they come, and the legalizer first makes them legal.

use ops::{Access, CondCode, Extension, Flags, Op, Vt, low_mask};

use super::{Dag, Payload, Value};
use crate::function::Block;

/// An edge that is being made.
#[derive(Clone, Copy, Debug)]
pub struct Jump<'a> {
    pub to: Block,
    pub weight: u32,
    pub arguments: &'a [Value],
}

impl<'a> Jump<'a> {
    /// With the weight of an edge about which nothing is known.
    pub fn to(to: Block, arguments: &'a [Value]) -> Self {
        Self { to, weight: 16, arguments }
    }

    #[must_use]
    pub fn weighing(self, weight: u32) -> Self {
        Self { weight, ..self }
    }
}

/// Appends to one block at a time: `enter` it, make its nodes, and `end` it before entering the next.
/// Any type will do, and what can be computed on the spot is.
pub trait Emit {
    fn dag(&self) -> &Dag;
    fn dag_mut(&mut self) -> &mut Dag;
    fn node(&mut self, op: Op, vt: Vt, operands: &[Value], payload: Payload, flags: Flags) -> Value;
    /// An edge to the block must have been made. Its parameters can be read until the next call.
    fn enter(&mut self, block: Block);
    fn end(&mut self, op: Op, operands: &[Value], payload: Payload, jumps: &[Jump<'_>]);

    #[inline]
    fn type_of(&self, value: Value) -> Vt {
        self.dag().vt(value)
    }

    /// Makes a block, and returns it with its one parameter.
    fn block_taking(&mut self, vt: Vt) -> (Block, Value) {
        let block = self.dag_mut().add_block(&[vt]);
        (block, self.dag().parameters(block)[0])
    }

    /// Makes a block, and returns it with its parameters.
    fn block<const N: usize>(&mut self, parameters: [Vt; N]) -> (Block, [Value; N]) {
        let block = self.dag_mut().add_block(&parameters);
        (block, std::array::from_fn(|position| self.dag().parameters(block)[position]))
    }

    fn jump(&mut self, to: Block, arguments: &[Value]) {
        self.end(Op::Br, &[], Payload::NONE, &[Jump::to(to, arguments)]);
    }

    fn branch(&mut self, condition: Value, taken: Jump<'_>, otherwise: Jump<'_>) {
        self.end(Op::BrCond, &[condition], Payload::NONE, &[taken, otherwise]);
    }

    #[inline]
    fn int(&mut self, vt: Vt, value: i64) -> Value {
        self.dag_mut().constant(vt, value)
    }

    /// A constant of the type of a pointer, as lane numbers and offsets are.
    fn index(&mut self, value: i64) -> Value {
        self.int(self.dag().pointer, value)
    }

    fn undef(&mut self, vt: Vt) -> Value {
        self.dag_mut().undefined(vt)
    }

    #[inline]
    fn op(&mut self, op: Op, vt: Vt, operands: &[Value]) -> Value {
        self.node(op, vt, operands, Payload::NONE, Flags::NONE)
    }

    #[inline]
    fn op_with_flags(&mut self, op: Op, vt: Vt, operands: &[Value], flags: Flags) -> Value {
        self.node(op, vt, operands, Payload::NONE, flags)
    }

    fn unary(&mut self, op: Op, value: Value) -> Value {
        self.op(op, self.type_of(value), &[value])
    }

    #[inline]
    fn binary(&mut self, op: Op, left: Value, right: Value) -> Value {
        self.op(op, self.type_of(left), &[left, right])
    }

    /// `left op right`, for a constant `right`.
    fn with(&mut self, op: Op, left: Value, right: i64) -> Value {
        let right = self.int(self.type_of(left), right);
        self.binary(op, left, right)
    }

    /// Clears all but the low `bits`.
    fn low_bits(&mut self, value: Value, bits: u32) -> Value {
        let mask = self.ones(self.type_of(value), bits);
        self.binary(Op::And, value, mask)
    }

    /// The constant whose low `bits` are set.
    fn ones(&mut self, vt: Vt, bits: u32) -> Value {
        if vt.bits() <= 64 {
            return self.int(vt, low_mask(bits) as i64);
        }
        let words: Vec<i64> = (0..bits.div_ceil(64)).map(|word| low_mask(bits - word * 64) as i64).collect();
        let scalar = self.dag_mut().wide_constant(vt.element(), &words);
        if vt.is_vector() { self.splat_like(scalar, vt) } else { scalar }
    }

    /// The floating-point constant with these bits in every lane.
    fn float_constant(&mut self, vt: Vt, bits: u128) -> Value {
        let scalar = self.dag_mut().wide_constant(vt.element(), &[bits as i64, (bits >> 64) as i64]);
        if vt.is_vector() { self.splat_like(scalar, vt) } else { scalar }
    }

    fn not(&mut self, value: Value) -> Value {
        self.with(Op::Xor, value, -1)
    }

    fn negate(&mut self, value: Value) -> Value {
        let zero = self.int(self.type_of(value), 0);
        self.binary(Op::Sub, zero, value)
    }

    /// An `i1`, or a vector of them.
    fn compare(&mut self, code: CondCode, left: Value, right: Value) -> Value {
        self.compare_as(self.type_of(left).with_bits(1), code, left, right)
    }

    fn compare_as(&mut self, vt: Vt, code: CondCode, left: Value, right: Value) -> Value {
        self.node(Op::SetCc, vt, &[left, right], Payload::condition(code), Flags::NONE)
    }

    fn compare_with(&mut self, code: CondCode, left: Value, right: i64) -> Value {
        let right = self.int(self.type_of(left), right);
        self.compare(code, left, right)
    }

    fn select(&mut self, condition: Value, chosen: Value, otherwise: Value) -> Value {
        let op = if self.type_of(condition).is_vector() { Op::VSelect } else { Op::Select };
        self.op(op, self.type_of(chosen), &[condition, chosen, otherwise])
    }

    /// Extends or truncates an integer, or the lanes of a vector, to `vt`.
    fn resize(&mut self, value: Value, vt: Vt, extension: Extension) -> Value {
        let op = match (self.type_of(value).bits().cmp(&vt.bits()), extension) {
            (std::cmp::Ordering::Equal, _) => return value,
            (std::cmp::Ordering::Greater, _) => Op::Truncate,
            (_, Extension::Any) => Op::AnyExtend,
            (_, Extension::Zero) => Op::ZeroExtend,
            (_, Extension::Sign) => Op::SignExtend,
        };
        self.op(op, vt, &[value])
    }

    /// Copies the sign of the low `bits` into the rest.
    fn sign_extend_in_reg(&mut self, value: Value, bits: u32) -> Value {
        self.node(Op::SignExtendInReg, self.type_of(value), &[value], Payload::width(bits), Flags::NONE)
    }

    fn bitcast(&mut self, value: Value, vt: Vt) -> Value {
        if self.type_of(value) == vt { value } else { self.op(Op::Bitcast, vt, &[value]) }
    }

    /// The value, computed by now, and for its users not known before.
    fn pinned(&mut self, value: Value) -> Value {
        let pin = self.unary(Op::Pin, value);
        // Descriptions know `Freeze` as a node that promises nothing about the spare bits of its register.
        if self.type_of(value).is_scalar_int() { self.unary(Op::Freeze, pin) } else { pin }
    }

    fn offset(&mut self, address: Value, bytes: i64) -> Value {
        self.with(Op::Add, address, bytes)
    }

    #[inline]
    fn memory(&mut self, op: Op, vt: Vt, operands: &[Value], access: Access) -> Value {
        let payload = self.dag_mut().add_access(access);
        self.node(op, vt, operands, payload, Flags::NONE)
    }

    #[inline]
    fn load(&mut self, vt: Vt, address: Value, access: Access) -> Value {
        self.memory(Op::Load, vt, &[address], access)
    }

    #[inline]
    fn store(&mut self, value: Value, address: Value, access: Access) -> Value {
        self.memory(Op::Store, Vt::NONE, &[value, address], access)
    }

    fn result(&mut self, of: Value, position: usize, vt: Vt) -> Value {
        self.node(Op::Result, vt, &[of], Payload::position(position as u32), Flags::NONE)
    }

    fn splat(&mut self, scalar: Value, lanes: u32) -> Value {
        self.op(Op::Splat, self.type_of(scalar).with_lanes(lanes), &[scalar])
    }

    /// The scalar in as many lanes as `shape` has.
    fn splat_like(&mut self, scalar: Value, shape: Vt) -> Value {
        self.op(Op::Splat, shape.with_element(self.type_of(scalar)), &[scalar])
    }

    fn extract(&mut self, vector: Value, lane: u32) -> Value {
        let lane = self.index(lane.into());
        self.op(Op::ExtractElement, self.type_of(vector).element(), &[vector, lane])
    }

    fn insert(&mut self, vector: Value, scalar: Value, lane: u32) -> Value {
        let lane = self.index(lane.into());
        self.op(Op::InsertElement, self.type_of(vector), &[vector, scalar, lane])
    }

    /// `lanes` count through `first` and then `second`; -1 is any lane.
    fn shuffle(&mut self, first: Value, second: Value, lanes: &[i64]) -> Value {
        let payload = self.dag_mut().add_words(lanes);
        let vt = self.type_of(first).with_lanes(lanes.len() as u32);
        self.node(Op::Shuffle, vt, &[first, second], payload, Flags::NONE)
    }
}
