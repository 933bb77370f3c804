//! Rewrites that pay on any target. Each node meets them once, just before it is legalized.
//!
//! A rule must lead to something simpler, and must not undo an expansion.

use ops::{CondCode, Extension, Flags, Op, Vt, low_mask};

use super::Legalizer;
use crate::dag::{Emit, Payload, Value};

impl Legalizer<'_, '_> {
    #[inline]
    pub(super) fn combine(&mut self, value: Value) -> Option<Value> {
        let node = self.dag[value];
        match (node.op, self.dag.operands(value)) {
            (Op::Load | Op::Parameter, _) => None,
            (Op::Store, &[stored, address]) => self.combine_store(value, stored, address),
            (Op::Add, &[left, right]) => self.combine_add(value, left, right),
            (Op::Or, &[left, right]) if node.flags.has(Flags::DISJOINT) && self.is_offset(value, right) => Some(
                self.op_with_flags(Op::Add, node.vt, &[left, right], Flags::NO_SIGNED_WRAP | Flags::NO_UNSIGNED_WRAP),
            ),
            (Op::And, &[left, right]) => self.combine_and(left, right),
            (Op::Xor, &[left, right]) => self.combine_xor(left, right).or_else(|| self.combine_vector(value)),
            (Op::Shl | Op::Srl | Op::Sra, &[left, right]) => self.combine_shift(value, left, right),
            (Op::Fshl, &[high, low, amount]) if high == low => Some(self.binary(Op::Rotl, high, amount)),
            (Op::Fshr, &[high, low, amount]) if high == low => Some(self.binary(Op::Rotr, high, amount)),
            (Op::SDiv | Op::UDiv | Op::SRem | Op::URem, &[left, right]) => self.divide_by_constant(value, left, right),
            (Op::SetCc, &[left, right]) if !node.vt.is_vector() => self.combine_comparison(value, left, right),
            (Op::Select, &[condition, chosen, otherwise]) => self.combine_select(condition, chosen, otherwise),
            (Op::Truncate | Op::ZeroExtend | Op::SignExtend | Op::AnyExtend, &[input]) if !node.vt.is_vector() => {
                self.combine_resize(value, input)
            }
            (Op::SignExtendInReg, &[input]) => self.dag.fits_signed(input, node.width()).then_some(input),
            (Op::FAdd, &[left, right]) if node.flags.has(Flags::NO_SIGNED_ZEROS) && self.is_float_zero(right) => {
                Some(left)
            }
            (Op::Ctlz | Op::Cttz | Op::Ctpop, _) => None,
            _ if node.vt.is_vector()
                || self.dag.operands(value).first().is_some_and(|&first| self.dag.vt(first).is_vector()) =>
            {
                self.combine_vector(value)
            }
            _ => None,
        }
    }

    /// A field that is shifted down, masked and shifted up again needs only one shift.
    fn combine_scaled_field(&mut self, scaled: Value, amount: u64) -> Option<Value> {
        let field = self.dag.as_op(scaled, Op::ZeroExtend).map_or(scaled, |[narrow]| narrow);
        let (shifted, mask) = self.with_constant(field, Op::And)?;
        let (whole, down) = self.with_constant(shifted, Op::Srl)?;
        let is_private = [scaled, field, shifted].iter().all(|&node| self.scratch.uses.of(node).count <= 1);
        let fits = mask > 0 && u64::from(mask.leading_zeros()) > 32 + amount;
        let is_free_scale = amount <= self.dag.tuning.max_address_shift();
        let vt = self.dag.vt(field);
        if !is_private || !fits || is_free_scale || (down as u64) < amount || vt.bits() < 32 || !self.is_legal(vt) {
            return None;
        }
        let mask = self.int(vt, mask << amount);
        let (moved, result) = (self.with(Op::Srl, whole, down - amount as i64), self.dag.vt(scaled));
        let field = self.binary(Op::And, moved, mask);
        Some(self.resize(field, result, Extension::Zero))
    }

    /// Takes a constant out of an index before that is extended, so that the address can hold it.
    fn combine_extended_index(&mut self, value: Value, input: Value) -> Option<Value> {
        let node = self.dag[value];
        let (extension, exact) = match node.op {
            Op::SignExtend => (Extension::Sign, Flags::NO_SIGNED_WRAP),
            Op::ZeroExtend => (Extension::Zero, Flags::NO_UNSIGNED_WRAP),
            _ => return None,
        };
        let (index, offset) = self.with_constant(input, Op::Add).filter(|_| self.dag[input].flags.has(exact))?;
        let is_small = offset.unsigned_abs() < self.dag.tuning.extended_offset_reach.into()
            && (offset > 0 || extension == Extension::Sign);
        if !is_small || !self.is_address_term(value) || !self.has_one_use(input) {
            return None;
        }
        let wide = self.resize(index, node.vt, extension);
        Some(self.with(Op::Add, wide, offset))
    }

    fn is_float_zero(&self, value: Value) -> bool {
        let node = &self.dag[value];
        matches!(node.op, Op::ConstantFp | Op::ConstantSplat) && node.vt.bits() <= 64 && node.number() == 0
    }

    fn has_one_use(&self, value: Value) -> bool {
        self.scratch.uses.of(value).count == 1
    }

    /// Whether every use of the node is in an address.
    fn is_address_term(&self, value: Value) -> bool {
        let usage = self.scratch.uses.of(value);
        usage.count > 0 && usage.count == usage.as_address && self.dag.vt(value) == self.dag.pointer
    }

    /// Whether an address should take a sum apart: if nothing else needs it, or if it is a loop's next count, whose
    /// old value is at hand anyway.
    fn is_movable_sum(&self, sum: Value) -> bool {
        let is_step = |[old]: [Value; 1]| self.dag[old].op == Op::Parameter && self.dag[old].block == self.dag.current;
        self.dag[sum].block == self.dag.current
            && (self.scratch.uses.of(sum).count <= 1 || self.dag.as_op(sum, Op::Add).is_some_and(is_step))
    }

    fn is_offset(&self, value: Value, right: Value) -> bool {
        self.dag[right].op == Op::Constant && self.is_legal(self.dag.vt(value))
    }

    /// `x` and `c`, if the value is `x op c` for a constant `c`.
    fn with_constant(&self, value: Value, op: Op) -> Option<(Value, i64)> {
        let [left, right] = self.dag.as_op(value, op)?;
        Some((left, self.dag.signed(right).filter(|_| self.dag.vt(value).bits() <= 64)?))
    }

    /// Gathers constants at the outside of a sum, where an address has room for them.
    fn combine_add(&mut self, value: Value, left: Value, right: Value) -> Option<Value> {
        if let Some(second) = self.dag.signed(right) {
            let is_local = self.has_one_use(left) || self.dag[left].block == self.dag.current;
            let (inner, first) = self.with_constant(left, Op::Add).filter(|_| {
                is_local && self.scratch.uses.of(left).count <= 1 + self.scratch.uses.of(left).as_address
            })?;
            return Some(self.with(Op::Add, inner, first.wrapping_add(second)));
        }
        if !self.is_address_term(value) {
            return None;
        }
        let sides = [(left, right), (right, left)].into_iter().filter(|&(term, _)| self.is_movable_sum(term));
        let ((inner, offset), other) =
            sides.into_iter().find_map(|(term, other)| Some((self.with_constant(term, Op::Add)?, other)))?;
        let sum = self.binary(Op::Add, other, inner);
        Some(self.with(Op::Add, sum, offset))
    }

    fn combine_and(&mut self, left: Value, right: Value) -> Option<Value> {
        let (bits, mask) = (self.dag.vt(left).bits(), self.dag.unsigned(right)?);
        if bits > 64 {
            return None;
        }
        if self.dag.known_zeros(left) | mask == low_mask(bits) {
            return Some(left);
        }
        if let Some((inner, first)) = self.with_constant(left, Op::And) {
            return Some(self.with(Op::And, inner, first & mask as i64));
        }
        let [inner] = self.dag.as_op(left, Op::SignExtendInReg).filter(|_| mask >> self.dag[left].width() == 0)?;
        Some(self.binary(Op::And, inner, right))
    }

    fn combine_xor(&mut self, left: Value, right: Value) -> Option<Value> {
        let (vt, bits) = (self.dag.vt(left), self.dag.signed(right)?);
        if let Some((inner, first)) = self.with_constant(left, Op::Xor) {
            return Some(self.with(Op::Xor, inner, first ^ bits));
        }
        // An unsigned comparison of a range flips the sign, which is the same as adding it.
        if vt.is_vector()
            && vt.bits() <= 64
            && bits == i64::MIN >> (64 - vt.bits())
            && let Some((inner, first)) = self.with_constant(left, Op::Add)
        {
            return Some(self.with(Op::Add, inner, first ^ bits));
        }
        let comparison = self.comparison(left).filter(|_| vt == Vt::I1)?;
        let code = comparison.code.inverted(self.dag.vt(comparison.left).is_float());
        Some(self.compare(code, comparison.left, comparison.right))
    }

    fn combine_shift(&mut self, value: Value, left: Value, right: Value) -> Option<Value> {
        let (op, vt) = (self.dag[value].op, self.dag.vt(value));
        let amount = self.dag.unsigned(right)?;
        if amount >= vt.bits().into() {
            return Some(self.int(vt, 0));
        }
        if let Some(field) =
            (op == Op::Shl && !vt.is_vector()).then(|| self.combine_scaled_field(left, amount)).flatten()
        {
            return Some(field);
        }
        if op == Op::Shl && self.is_address_term(value) && self.is_movable_sum(left) {
            let reach = self.dag.tuning.scaled_offset_reach.into();
            let (inner, offset) =
                self.with_constant(left, Op::Add).filter(|(_, offset)| offset.unsigned_abs() < reach)?;
            let scaled = self.binary(Op::Shl, inner, right);
            return Some(self.with(Op::Add, scaled, offset << amount));
        }
        let (inner, first) = self.with_constant(left, Op::Shl).filter(|_| op == Op::Sra && !vt.is_vector())?;
        let kept = vt.bits() - amount as u32;
        (first as u64 == amount && self.would_cover(Op::SignExtendInReg, vt, &[inner], Payload::width(kept)))
            .then(|| self.sign_extend_in_reg(inner, kept))
    }

    fn combine_comparison(&mut self, value: Value, left: Value, right: Value) -> Option<Value> {
        let (code, vt) = (self.dag[value].condition(), self.dag.vt(value));
        if self.dag.vt(left).is_float() {
            return self.combine_order(value, left, right);
        }
        if self.dag.signed(right) != Some(0) {
            return None;
        }
        let truth = match (code, self.dag[left].op) {
            (CondCode::Ult | CondCode::Uge, _) => return Some(self.int(vt, (code == CondCode::Uge).into())),
            (CondCode::Eq | CondCode::Ne, Op::ZeroExtend) if vt == Vt::I1 => self.dag.operand(left, 0),
            (CondCode::Eq | CondCode::Ne, op) if op.is_test() && self.dag.vt(left) == vt => left,
            _ => return None,
        };
        (self.dag.vt(truth) == vt).then(|| if code == CondCode::Ne { truth } else { self.with(Op::Xor, truth, 1) })
    }

    fn combine_select(&mut self, condition: Value, chosen: Value, otherwise: Value) -> Option<Value> {
        let vt = Some(self.dag.vt(chosen)).filter(|vt| vt.is_scalar_int() && self.dag.vt(condition) == Vt::I1)?;
        let (first, second) = (self.dag.signed(chosen), self.dag.signed(otherwise));
        if vt == Vt::I1 {
            let (op, is_inverted, other) = match (first, second) {
                (_, Some(0)) => (Op::And, false, chosen),
                (Some(0), _) => (Op::And, true, otherwise),
                (Some(_), _) => (Op::Or, false, otherwise),
                (_, Some(_)) => (Op::Or, true, chosen),
                _ => return None,
            };
            let condition = if is_inverted { self.not(condition) } else { condition };
            return Some(self.binary(op, condition, other));
        }
        if self.defers(condition) || vt.bits() > 64 {
            return None;
        }
        let (first, second) = (first?, second?);
        let (condition, step, base) = match first.checked_sub(second)? {
            step if step > 0 && step.count_ones() == 1 => (condition, step, second),
            -1 if second == 0 => return Some(self.resize(condition, vt, Extension::Sign)),
            step @ ..0 if step.unsigned_abs().is_power_of_two() && self.comparison(condition).is_some() => {
                (self.not(condition), step.checked_neg()?, first)
            }
            _ => return None,
        };
        let number = self.resize(condition, vt, Extension::Zero);
        let scaled = self.with(Op::Shl, number, step.trailing_zeros().into());
        Some(self.with(Op::Add, scaled, base))
    }

    fn combine_resize(&mut self, value: Value, input: Value) -> Option<Value> {
        let (node, inner) = (self.dag[value], self.dag[input].op);
        if inner == Op::Add {
            return self.combine_extended_index(value, input);
        }
        if !matches!(inner, Op::Truncate | Op::ZeroExtend | Op::SignExtend | Op::AnyExtend) || node.vt.is_vector() {
            return None;
        }
        let (source, middle) = (self.dag.operand(input, 0), self.dag.vt(input));
        let is_back = self.dag.vt(source) == node.vt;
        match (node.op, inner) {
            (Op::Truncate | Op::AnyExtend, _) if is_back => Some(source),
            (Op::ZeroExtend, Op::Truncate) if is_back && self.dag.fits_unsigned(source, middle.bits()) => Some(source),
            (Op::SignExtend, Op::Truncate) if is_back && self.dag.fits_signed(source, middle.bits()) => Some(source),
            _ => None,
        }
    }

    /// A constant is stored as the integer with its bits, and a store does not care what lies above its width.
    fn combine_store(&mut self, value: Value, stored: Value, address: Value) -> Option<Value> {
        let (node, access) = (self.dag[stored], self.dag.access(value));
        let memory = access.memory;
        if node.op == Op::ConstantFp && node.vt.as_int() <= self.word {
            let bits = self.bitcast(stored, node.vt.as_int());
            return Some(self.store(bits, address, ops::Access { memory: memory.as_int(), ..access }));
        }
        if node.op == Op::Undef && access.is_simple() {
            return Some(self.undef(Vt::NONE));
        }
        if memory == node.vt || !memory.is_scalar_int() || !memory.bits().is_multiple_of(8) || !self.is_legal(node.vt) {
            return None;
        }
        let kept = match node.op {
            Op::And => self.dag.unsigned(self.dag.operand(stored, 1))?.trailing_ones(),
            Op::SignExtendInReg => node.width(),
            _ => return None,
        };
        (kept >= memory.bits()).then(|| self.store(self.dag.operand(stored, 0), address, access))
    }
}
