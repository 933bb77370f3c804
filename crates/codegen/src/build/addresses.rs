//! Address arithmetic, and taking a vector of addresses apart again.
//!
//! An address is `base + scaled indices + constant`, in that order, as addressing modes want it. In a vector of
//! addresses, all that is the same for every lane is added up first, as a scalar.

use base::Result;
use ir::Operand;
use ops::{Extension, Flags, Op, Vt};

use super::Builder;
use crate::dag::{Emit, Value};

/// Lane `i` has the address `base + scale * indices[i]`, with the index extended by sign.
#[derive(Clone, Copy)]
pub(super) struct Lanes {
    pub base: Value,
    pub indices: Value,
    pub scale: u8,
}

impl Builder<'_, '_> {
    #[inline]
    pub(super) fn address(&mut self, vt: Vt, operands: &[Operand]) -> Result<Value> {
        let base = self.value(operands[0])?;
        let mut sums = [None, None];
        self.accumulate(&mut sums, base);
        for pair in operands[2..].chunks_exact(2) {
            let index = self.value(pair[0])?;
            let index = self.uniform(index).unwrap_or(index);
            let wide = self.dag.resize(index, self.dag.vt(index).with_element(vt), Extension::Sign);
            let scaled = match self.scope.integer(pair[1]) {
                Some(stride) => self.dag.with(Op::Mul, wide, stride),
                None => self.times_size(wide, pair[1].ty),
            };
            self.accumulate(&mut sums, scaled);
        }
        let offset = self.scope.integer(operands[1]).expect("an address's offset is a constant");
        let scalar = match sums[0] {
            Some(sum) if offset == 0 => sum,
            Some(sum) => self.dag.offset(sum, offset),
            None => self.dag.int(vt.element(), offset),
        };
        if !vt.is_vector() {
            return Ok(scalar);
        }
        let splat = self.dag.splat_like(scalar, vt);
        Ok(sums[1].map_or(splat, |vector| self.dag.binary(Op::Add, splat, vector)))
    }

    /// An index times the size of a scalable type.
    fn times_size(&mut self, index: Value, ty: ir::Type) -> Value {
        let vt = self.dag.vt(index);
        let size = self.in_units_of(ty, ty.min_lanes().into());
        let size = self.dag.resize(size, vt.element(), Extension::Zero);
        let size = if vt.is_vector() { self.dag.splat_like(size, vt) } else { size };
        self.dag.binary(Op::Mul, size, index)
    }

    /// Adds a term to the scalar sum or to the vector sum.
    #[inline]
    fn accumulate(&mut self, sums: &mut [Option<Value>; 2], term: Value) {
        let term = self.uniform(term).unwrap_or(term);
        let sum = &mut sums[usize::from(self.dag.vt(term).is_vector())];
        *sum = Some(sum.map_or(term, |sum| self.dag.binary(Op::Add, sum, term)));
    }

    /// The scalar in every lane of a vector.
    #[inline]
    fn uniform(&mut self, vector: Value) -> Option<Value> {
        let node = self.dag[vector];
        match node.op {
            Op::Splat => Some(self.dag.operand(vector, 0)),
            Op::ConstantSplat => Some(self.dag.int(node.vt.element(), node.number())),
            _ => None,
        }
    }

    /// A sum as its uniform term and the rest.
    fn uniform_term(&mut self, sum: Value) -> Option<(Value, Value)> {
        let [left, right] = self.dag.as_op(sum, Op::Add)?;
        self.uniform(left).map(|term| (term, right)).or_else(|| Some((self.uniform(right)?, left)))
    }

    /// Finds a scalar base, the narrowest indices and a scale in a vector of addresses.
    pub(super) fn lanes(&mut self, addresses: Value) -> Lanes {
        const DEEPEST: usize = 8;
        let mut lanes = Lanes { base: self.dag.index(0), indices: addresses, scale: 1 };
        for _ in 0..DEEPEST {
            let Some(simpler) = self.peel(lanes) else { break };
            lanes = simpler;
        }
        lanes
    }

    /// Moves the outermost operation on the indices into the base or the scale.
    fn peel(&mut self, lanes: Lanes) -> Option<Lanes> {
        let Lanes { indices, scale, .. } = lanes;
        let node = self.dag[indices];
        // An operation on narrow indices commutes with their extension only if it does not wrap.
        let is_exact = node.vt.bits() >= self.dag.pointer.bits() || node.flags.has(Flags::NO_SIGNED_WRAP);
        let (term, indices) = match node.op {
            Op::SignExtend => return Some(Lanes { indices: self.dag.operand(indices, 0), ..lanes }),
            Op::ZeroExtend => return Some(Lanes { indices: self.narrower_unsigned(indices)?, ..lanes }),
            Op::Shl if is_exact => {
                let shift = self.dag.unsigned(self.dag.operand(indices, 1))?;
                let fits = shift.saturating_add(scale.ilog2().into()) <= self.dag.tuning.max_address_shift();
                return fits.then(|| Lanes { indices: self.dag.operand(indices, 0), scale: scale << shift, ..lanes });
            }
            Op::Add if is_exact => self.uniform_term(indices)?,
            Op::Splat => (self.uniform(indices)?, self.dag.int(node.vt, 0)),
            _ => return None,
        };
        let term = self.dag.resize(term, self.dag.pointer, Extension::Sign);
        let scaled = self.dag.with(Op::Mul, term, scale.into());
        Some(Lanes { base: self.dag.binary(Op::Add, lanes.base, scaled), indices, scale })
    }

    /// Narrower indices that give a `ZeroExtend` when they are extended by sign.
    fn narrower_unsigned(&mut self, extension: Value) -> Option<Value> {
        let node = self.dag[extension];
        let narrow = self.dag.operand(extension, 0);
        let bits = self.dag.vt(narrow).bits();
        let is_non_negative = node.flags.has(Flags::NON_NEGATIVE)
            || self.dag.as_op(narrow, Op::And).is_some_and(|[_, mask]| self.dag.signed(mask).is_some_and(|it| it >= 0))
            || self.dag.as_op(narrow, Op::Srl).is_some_and(|[_, by]| self.dag.unsigned(by).is_some_and(|it| it > 0));
        if is_non_negative {
            return Some(narrow);
        }
        (bits < 32 && node.vt.bits() > 32).then(|| self.dag.resize(narrow, node.vt.with_bits(32), Extension::Zero))
    }

    /// The bytes from each lane of a scalable vector of addresses to the next, if they are the same. Lane 0 is at the base.
    pub(super) fn scalable_stride(&mut self, lanes: Lanes) -> Option<Value> {
        let (node, pointer) = (self.dag[lanes.indices], self.dag.pointer);
        let is_exact = node.vt.bits() >= pointer.bits() || node.flags.has(Flags::NO_SIGNED_WRAP);
        let counts = |dag: &crate::dag::Dag, it: Value| dag[it].op == Op::StepVector && dag.vt(it).bits() >= 32;
        let step = match (node.op, self.dag.operands(lanes.indices)) {
            _ if !node.vt.is_scalable() => return None,
            _ if self.dag.signed(lanes.indices) == Some(0) => self.dag.index(0),
            _ if counts(self.dag, lanes.indices) => self.dag.index(1),
            (Op::Mul, &[left, right]) if is_exact => {
                let factor = if counts(self.dag, left) { right } else { counts(self.dag, right).then_some(left)? };
                let factor = self.uniform(factor)?;
                self.dag.resize(factor, pointer, Extension::Sign)
            }
            (Op::Shl, &[left, amount]) if is_exact && counts(self.dag, left) => {
                self.dag.index(1 << self.dag.unsigned(amount).filter(|&amount| amount < 32)?)
            }
            _ => return None,
        };
        Some(self.dag.with(Op::Mul, step, lanes.scale.into()))
    }

    /// The address of lane 0, if each lane lies `stride` bytes after the one before it.
    pub(super) fn contiguous(&mut self, lanes: Lanes, stride: u32) -> Option<Value> {
        if self.dag.vt(lanes.indices).is_scalable() {
            let own = self.scalable_stride(lanes)?;
            return (self.dag.signed(own) == Some(stride.into())).then_some(lanes.base);
        }
        let offset = |lane: u32| self.dag.constant_lane(lanes.indices, lane as usize)?.checked_mul(lanes.scale.into());
        let first = offset(0)?;
        let follows = |lane| offset(lane) == first.checked_add(i64::from(lane) * i64::from(stride));
        (1..self.dag.vt(lanes.indices).lanes()).all(follows).then(|| self.dag.offset(lanes.base, first))
    }
}
