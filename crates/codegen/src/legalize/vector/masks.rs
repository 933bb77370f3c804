//! Vectors of truth values, on a target that has no registers for them.
//!
//! Each is held at the width that it was computed at, and is converted only where a user needs another.

use ops::{CondCode, Extension, Op, Vt};

use super::{Lanes, lane_by_lane};
use crate::dag::{Dag, Emit, Value};
use crate::function::Block;
use crate::legalize::forms::{Action, Form};
use crate::legalize::{Legalizer, Values};

/// The width that a mask which has not been legalized yet will have.
fn natural_width(dag: &Dag, mask: Value, depth: u32) -> Option<u32> {
    match dag[mask].op {
        Op::SetCc | Op::Truncate => Some(dag.vt(dag.operand(mask, 0)).bits()).filter(|&bits| bits > 1),
        _ if depth == 0 => None,
        _ => dag
            .operands(mask)
            .iter()
            .filter(|&&it| dag.vt(it) == dag.vt(mask))
            .find_map(|&it| natural_width(dag, it, depth - 1)),
    }
}

impl Legalizer<'_, '_> {
    pub(super) fn holds_wide_mask(&self, vt: Vt) -> bool {
        self.action(vt) == Action::Mask
    }

    /// The lanes that fill the smallest vector, as calling conventions have it.
    pub(in crate::legalize) fn default_mask_type(&self, vt: Vt) -> Vt {
        let smallest = self.rules.legal_types().filter(|vt| vt.is_vector()).map(Vt::total_bits).min();
        let smallest = smallest.expect("masks are held in vectors only where some vector is legal");
        vt.with_bits((smallest / vt.lanes().next_power_of_two()).clamp(8, 64))
    }

    fn mask_width(&mut self, mask: Value) -> Option<u32> {
        match self.resolve(mask).1 {
            Form::Held(carrier) => Some(self.dag.vt(carrier).bits()),
            _ => None,
        }
    }

    pub(in crate::legalize) fn parameter_mask_width(
        &mut self,
        block: Block,
        position: usize,
        vt: Vt,
        first: Option<Value>,
    ) -> u32 {
        let given = first.and_then(|first| self.mask_width(first));
        let others = || {
            self.scratch.blocks.incoming(self.dag, block, position).find_map(|mask| natural_width(self.dag, mask, 4))
        };
        given.or_else(others).unwrap_or(self.default_mask_type(vt).bits())
    }

    /// The mask as integers of `bits`, each with all its bits equal.
    pub(in crate::legalize) fn mask_as(&mut self, mask: Value, bits: u32) -> Value {
        let (mask, form) = self.resolve(mask);
        let vt = self.dag.vt(mask).with_bits(bits);
        match form {
            Form::Held(carrier) => self.resize(carrier, vt, Extension::Sign),
            Form::Constant if self.dag[mask].op == Op::Undef => self.int(vt, 0),
            Form::Constant => self.constant_window(mask, 0, vt),
            _ => self.resize(mask, vt, Extension::Sign),
        }
    }

    /// The mask in the form that patterns for `data` take.
    pub(super) fn mask_for(&mut self, mask: Value, data: Vt) -> Value {
        if self.holds_wide_mask(self.dag.vt(mask)) { self.mask_as(mask, data.bits()) } else { mask }
    }

    pub(super) fn joined_masks(&mut self, masks: &[Value], count: u32) -> Value {
        let bits = masks.iter().find_map(|&mask| self.mask_width(mask)).unwrap_or(8);
        let carriers: Values = masks.iter().map(|&mask| self.mask_as(mask, bits)).collect();
        let joined = self.joined(&carriers, count);
        self.held(Vt::I1.with_lanes(count), joined)
    }

    pub(super) fn lower_masks(&mut self, value: Value) -> Option<Value> {
        use Op::*;
        let (node, mut operands) = (self.dag[value], Values::from_slice(self.dag.operands(value)));
        let (vt, input) = (node.vt, self.dag.vt(operands[0]));
        let carrier = match node.op {
            op if op.is_test() && input.bits() > 1 => self.remake(value, input.as_int(), None),
            SignExtend | AnyExtend => return Some(self.mask_as(operands[0], vt.bits())),
            ZeroExtend => {
                let lanes = self.mask_as(operands[0], vt.bits());
                return Some(self.with(And, lanes, 1));
            }
            Truncate if self.dag.fits_signed(operands[0], 1) => operands[0],
            Truncate => {
                let low = self.with(And, operands[0], 1);
                let one = self.int(input, 1);
                self.compare_as(input, CondCode::Eq, low, one)
            }
            SintToFp | UintToFp | FpToSint | FpToUint => return self.convert_narrow_integers(value),
            VSelect if vt.bits() > 1 => {
                operands[0] = self.mask_as(operands[0], vt.bits());
                return Some(self.remake(value, vt, Some(&operands)));
            }
            Freeze => {
                // The bits of an undefined lane need not be equal.
                let bits = self.mask_width(operands[0]).unwrap_or(self.default_mask_type(vt).bits());
                let lanes = self.mask_as(operands[0], bits);
                let (frozen, zero) = (self.unary(Freeze, lanes), self.int(vt.with_bits(bits), 0));
                let is_sound = self.dag.fits_signed(lanes, 1);
                if is_sound { frozen } else { self.compare_as(vt.with_bits(bits), CondCode::Lt, frozen, zero) }
            }
            Add | Sub => return Some(self.binary(Xor, operands[0], operands[1])),
            SetCc if node.condition().is_equality() => {
                let differs = self.binary(Xor, operands[0], operands[1]);
                return Some(if node.condition() == CondCode::Ne { differs } else { self.not(differs) });
            }
            And | Or | Xor | Mul | UMin | UMax | SMin | SMax | Select | VSelect | Shuffle | ConcatVectors
            | ExtractSubvector | InsertSubvector | BuildVector | Splat | ScalarToVector | InsertElement
            | ExtractElement => return Some(self.on_carriers(value, operands)),
            op if op.is_lanewise() => return lane_by_lane(self, value),
            _ => return None,
        };
        Some(self.held(vt, carrier))
    }

    /// An operation that keeps all the bits of a lane equal.
    fn on_carriers(&mut self, value: Value, mut operands: Values) -> Value {
        let node = self.dag[value];
        let shape = if node.vt.lanes() > 1 { node.vt } else { self.dag.vt(operands[0]) };
        let widths = operands.iter().filter(|&&operand| self.dag.vt(operand).lanes() > 1).copied().collect::<Values>();
        let known = widths.into_iter().filter_map(|mask| self.mask_width(mask)).min();
        let bits = known.unwrap_or(self.default_mask_type(shape).bits().max(if shape.lanes() <= 8 { 32 } else { 8 }));
        for operand in operands.iter_mut().skip(usize::from(node.op == Op::Select)) {
            match self.dag.vt(*operand) {
                vt if vt.bits() > 1 => {}
                vt if self.holds_wide_mask(vt) => *operand = self.mask_as(*operand, bits),
                vt => *operand = self.resize(*operand, vt.with_bits(bits), Extension::Sign),
            }
        }
        let op = if node.op == Op::Mul { Op::And } else { node.op };
        let carrier = self.node(op, node.vt.with_bits(bits), &operands, node.payload, node.flags);
        if self.holds_wide_mask(node.vt) {
            self.held(node.vt, carrier)
        } else {
            self.resize(carrier, node.vt, Extension::Any)
        }
    }

    /// An integer of type `vt` with a bit for each lane of any vector of truth values, lane 0 lowest.
    pub(super) fn mask_bits(&mut self, mask: Value, vt: Vt) -> Value {
        let count = self.dag.vt(mask).lanes();
        let lanes = match self.mask_width(mask) {
            Some(bits) => self.mask_as(mask, bits),
            None => self.mask_for(mask, Vt::I8),
        };
        let piece = self.piece_type(self.dag.vt(lanes));
        let narrow = self.promoted_type(Vt::int(piece.lanes().max(8)));
        let mut all = self.int(vt, 0);
        for (first, part) in (0..count).step_by(piece.lanes() as usize).zip(self.pieces(lanes)) {
            let bits = if piece.is_vector() {
                self.op(Op::MaskBits, narrow, &[part])
            } else {
                self.resize(part, Vt::I1, Extension::Any)
            };
            let bits = self.resize(bits, vt, Extension::Zero);
            let valid = if count - first < piece.lanes() { self.low_bits(bits, count - first) } else { bits };
            let placed = self.with(Op::Shl, valid, first.into());
            all = self.binary(Op::Or, placed, all);
        }
        all
    }

    /// The mask whose lanes are the bits of an integer.
    pub(super) fn mask_of_bits(&mut self, bits: Value, vt: Vt) -> Value {
        const GROUP: u32 = 16;
        let holder = self.promoted_type(Vt::int(vt.lanes().max(8)));
        if self.has(Op::MaskOfBits, vt, &[holder]) {
            let bits = self.resize(bits, holder, Extension::Any);
            return self.op(Op::MaskOfBits, vt, &[bits]);
        }
        if vt.lanes() > GROUP {
            let group = |first: u32| {
                let shifted = self.with(Op::Srl, bits, first.into());
                self.mask_of_bits(shifted, vt.with_lanes(GROUP))
            };
            let groups: Values = (0..vt.lanes()).step_by(GROUP as usize).map(group).collect();
            return self.joined(&groups, vt.lanes());
        }
        let lanes = vt.with_bits(if vt.lanes() > 8 { 16 } else { 32 });
        let scalar = self.resize(bits, lanes.element(), Extension::Zero);
        let own = self.dag.vector_constant(lanes, &(0..vt.lanes()).map(|lane| 1 << lane).collect::<Lanes>());
        let spread = self.splat(scalar, vt.lanes());
        let tested = self.binary(Op::And, spread, own);
        self.compare(CondCode::Eq, tested, own)
    }
}

pub fn mask_bits_by_lanes(out: &mut Legalizer<'_, '_>, value: Value) -> Option<Value> {
    let (vt, mask) = (out.dag.vt(value), out.dag.operand(value, 0));
    let shape = out.dag.vt(mask);
    let zero = out.int(vt, 0);
    if shape.bits() == 1 {
        let bytes = out.resize(mask, shape.with_bits(8), Extension::Sign);
        return Some(out.mask_bits(bytes, vt));
    }
    let half = shape.with_lanes(shape.lanes() / 2);
    let step = if out.is_legal(half) && half.is_vector() { half.lanes() } else { 1 };
    Some((0..shape.lanes()).step_by(step as usize).fold(zero, |all, first| {
        let part = if step == 1 { out.extract(mask, first) } else { out.window(mask, first, half) };
        let bits = if step == 1 { out.resize(part, Vt::I1, Extension::Any) } else { out.op(Op::MaskBits, vt, &[part]) };
        let bits = out.resize(bits, vt, Extension::Zero);
        let placed = out.with(Op::Shl, bits, first.into());
        out.binary(Op::Or, placed, all)
    }))
}
