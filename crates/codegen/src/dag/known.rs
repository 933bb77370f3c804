//! What is known about the bits of an integer of at most 64, or of every lane of a vector of them.

use ops::{Extension, Op, low_mask};

use super::{Dag, Value};

/// How many nodes deep a question is followed.
const DEPTH: u32 = 5;

impl Dag {
    /// The bits that are certainly zero, within the width of the value.
    #[inline]
    pub fn known_zeros(&self, value: Value) -> u64 {
        self.zeros(value, DEPTH)
    }

    /// Whether all the bits from `bit` up are certainly zero.
    pub fn fits_unsigned(&self, value: Value, bits: u32) -> bool {
        let width = self.vt(value).bits();
        width <= bits || width <= 64 && self.known_zeros(value) | low_mask(bits) == low_mask(width)
    }

    /// Whether the value is certainly its low `bits`, extended with their sign.
    pub fn fits_signed(&self, value: Value, bits: u32) -> bool {
        self.sign_bits(value) + bits > self.vt(value).bits()
    }

    /// How many of the top bits are certainly equal: at least one.
    pub fn sign_bits(&self, value: Value) -> u32 {
        let bits = self.vt(value).bits();
        let zeros = if bits <= 64 { (self.known_zeros(value) << (64 - bits)).leading_ones() } else { 0 };
        self.signs(value, DEPTH).max(zeros)
    }

    fn amount(&self, shift: Value) -> Option<u32> {
        let amount = self.unsigned(self.operand(shift, 1))?;
        (amount < self.vt(shift).bits().into()).then_some(amount as u32)
    }

    fn zeros(&self, value: Value, depth: u32) -> u64 {
        let node = &self[value];
        let bits = node.vt.bits();
        let all = low_mask(node.vt.bits());
        if bits > 64 || !node.vt.is_int() || depth == 0 && !node.op.floats() {
            return 0;
        }
        let of = |position| self.zeros(self.operand(value, position), depth - 1);
        let both = |first, second| Some(of(second)).filter(|&zeros| zeros != 0).map_or(0, |zeros| zeros & of(first));
        let input = || self.vt(self.operand(value, 0));
        let leading = |zeros: u64| (zeros << (64 - bits)).leading_ones();
        let top = |count: u32| !low_mask(bits - count.min(bits));
        all & match node.op {
            Op::Constant | Op::ConstantSplat => !node.number() as u64,
            Op::ConstantVector => !self.words(value).iter().fold(0, |any, &lane| any | lane as u64),
            Op::FrameIndex if node.flags.has(ops::Flags::COUNTS_WORDS) => {
                (self.info.objects[node.frame_object()].align - 1) >> self.word_shift
            }
            Op::BytePointer => low_mask(self.word_shift),
            Op::FrameIndex => self.info.objects[node.frame_object()].align - 1,
            Op::And => of(0) | of(1),
            Op::Or | Op::Xor => both(0, 1),
            Op::Select | Op::VSelect => both(1, 2),
            Op::UMin => top(leading(of(0)).max(leading(of(1)))),
            Op::SMin if leading(both(0, 1)) > 0 => top(leading(of(0)).max(leading(of(1)))),
            Op::SMax => top(leading(both(0, 1)).max(leading(of(0) | of(1)).min(1))),
            Op::UMax => top(leading(both(0, 1))),
            Op::Add => Some(both(0, 1))
                .map_or(0, |zeros| top(leading(zeros).saturating_sub(1)) | low_mask(zeros.trailing_ones())),
            Op::Mul => top((leading(of(0)) + leading(of(1))).saturating_sub(bits)),
            Op::Abs => top(self.signs(self.operand(value, 0), depth - 1) - 1),
            // An inactive lane may have another divisor than its guard gives it.
            Op::UDiv | Op::URem if node.vt.is_vector() => 0,
            Op::UDiv => top(leading(of(0))),
            Op::URem => top(leading(of(1))),
            Op::Shl => self.amount(value).map_or(0, |amount| of(0) << amount | low_mask(amount)),
            Op::Srl => self.amount(value).map_or_else(|| top(leading(of(0))), |amount| of(0) >> amount | top(amount)),
            Op::ZeroExtend => of(0) | !low_mask(input().bits()),
            Op::SignExtend => ops::sign_extend(of(0) as i64, input().bits()) as u64,
            Op::Truncate | Op::ExtractSubvector | Op::Splat => of(0),
            Op::ZeroExtendLow => of(0) | !low_mask(input().bits()),
            Op::BuildPair => of(0) | of(1) << (bits / 2),
            Op::HighHalf => of(0) >> bits,
            Op::SetCcE => !1,
            Op::ConcatVectors => both(0, 1),
            Op::AssertZext => !low_mask(node.width()),
            Op::Ctpop | Op::Ctlz | Op::Cttz => !low_mask(bits.ilog2() + 1),
            Op::VScale | Op::VectorLength => {
                let factor =
                    self.unsigned(self.operands(value)[usize::from(node.op != Op::VScale)]).unwrap_or(u64::MAX);
                let most = factor.saturating_mul(self.tuning.max_vscale.into());
                !low_mask(u64::BITS - most.leading_zeros())
                    | if node.op == Op::VScale { low_mask(factor.trailing_zeros()) } else { 0 }
            }
            Op::GroupSumU => !low_mask(input().bits() + (bits / input().bits()).ilog2()),
            Op::MaskBits => !low_mask(input().lanes()),
            Op::Load if self.access(value).extension == Extension::Zero => !low_mask(self.access(value).memory.bits()),
            op if op.is_test() && !node.vt.is_vector() => !1,
            _ => 0,
        }
    }

    fn signs(&self, value: Value, depth: u32) -> u32 {
        let node = &self[value];
        let bits = node.vt.bits();
        if !node.vt.is_int() || depth == 0 && !node.op.floats() {
            return 1;
        }
        let of = |position| self.signs(self.operand(value, position), depth - 1);
        let both = |first, second| Some(of(second)).filter(|&signs| signs > 1).map_or(1, |signs| signs.min(of(first)));
        let input = || self.vt(self.operand(value, 0));
        let of_number = |number: i64| (number ^ number >> 63).leading_zeros() + bits - 64;
        match node.op {
            Op::Constant | Op::ConstantSplat => of_number(node.number()),
            Op::ConstantVector => {
                self.words(value).iter().map(|&lane| of_number(lane)).min().expect("a vector has lanes")
            }
            Op::And | Op::Or | Op::Xor | Op::SMin | Op::SMax | Op::ConcatVectors => both(0, 1),
            Op::ExtractSubvector => of(0),
            Op::Select | Op::VSelect => both(1, 2),
            Op::Add | Op::Sub => both(0, 1) - 1,
            Op::Mul => (of(0) + of(1)).saturating_sub(bits + 1),
            Op::Abs => of(0) - 1,
            Op::Srl => self.amount(value).unwrap_or(0),
            Op::Sra => (of(0) + self.amount(value).unwrap_or(0)).min(bits),
            Op::Shl => self.amount(value).map_or(1, |amount| of(0).saturating_sub(amount)),
            Op::SignExtend | Op::SignExtendLow => of(0) + bits - input().bits(),
            Op::ZeroExtend | Op::ZeroExtendLow => bits - input().bits(),
            Op::Truncate | Op::Splat => of(0).saturating_sub(input().bits() - bits),
            Op::SignExtendInReg | Op::AssertSext => bits + 1 - node.width(),
            Op::AssertZext => bits - node.width(),
            Op::Load => match self.access(value) {
                access if access.extension == Extension::Sign => bits + 1 - access.memory.bits(),
                access if access.extension == Extension::Zero => bits - access.memory.bits(),
                _ => 1,
            },
            op if op.is_test() => bits - u32::from(!node.vt.is_vector()),
            _ => 1,
        }
        .max(1)
    }
}
