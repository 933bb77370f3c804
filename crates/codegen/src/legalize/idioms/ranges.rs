//! Between which bounds the lanes of a vector of integers lie. They rest on no promise of the IR, so they hold of
//! inactive lanes too.

use ops::{Extension, Op, low_mask};
use rustc_hash::FxHashMap;

use crate::dag::{Dag, Value};

/// Each lane has the low bits of some number from `least` to `most`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Range {
    pub least: i128,
    pub most: i128,
}

impl Range {
    /// Far beyond any lane, and far from overflowing.
    const HUGE: Self = Self { least: -1 << 100, most: 1 << 100 };

    /// All the numbers of a width.
    pub fn all(extension: Extension, bits: u32) -> Self {
        let least = if extension == Extension::Sign { -1 << (bits - 1) } else { 0 };
        Self { least, most: least + i128::from(low_mask(bits)) }
    }

    fn around(numbers: impl IntoIterator<Item = i128>) -> Self {
        let widen = |range: Self, number: i128| Self { least: range.least.min(number), most: range.most.max(number) };
        numbers.into_iter().fold(Self { least: i128::MAX, most: i128::MIN }, widen)
    }

    pub fn is_within(self, other: Self) -> bool {
        other.least <= self.least && self.most <= other.most
    }

    /// The bounds of lanes of this width, when they are read with or without a sign.
    fn read(self, extension: Extension, bits: u32) -> Self {
        let all = Self::all(extension, bits);
        let turns = (self.least - all.least) >> bits << bits;
        Some(Self { least: self.least - turns, most: self.most - turns }).filter(|it| it.is_within(all)).unwrap_or(all)
    }

    fn span(self) -> i128 {
        self.most - self.least
    }

    fn map(self, change: impl Fn(i128) -> i128) -> Self {
        Self::around([self.least, self.most].map(change))
    }

    /// For an operation whose extremes lie at the corners.
    fn corners(self, other: Self, join: impl Fn(i128, i128) -> i128) -> Self {
        Self::around(
            [self.least, self.most].into_iter().flat_map(|own| [other.least, other.most].map(|it| join(own, it))),
        )
    }
}

#[derive(Default)]
pub struct Ranges(FxHashMap<Value, Range>);

impl Ranges {
    /// Its operands should have been added.
    pub fn add(&mut self, dag: &Dag, value: Value) {
        let is_telling = |range: &Range| range.span() < low_mask(dag.vt(value).bits()).into();
        let range = self.computed(dag, value).filter(is_telling).unwrap_or_else(|| by_bits(dag, value));
        self.0.insert(value, range);
    }

    pub fn of(&self, dag: &Dag, value: Value, extension: Extension) -> Range {
        self.0.get(&value).copied().unwrap_or_else(|| by_bits(dag, value)).read(extension, dag.vt(value).bits())
    }

    /// Whether the lanes are their low `bits`, extended in this way.
    pub fn fits(&self, dag: &Dag, value: Value, extension: Extension, bits: u32) -> bool {
        self.of(dag, value, extension).is_within(Range::all(extension, bits))
    }

    fn computed(&self, dag: &Dag, value: Value) -> Option<Range> {
        let (op, bits, operands) = (dag[value].op, dag.vt(value).bits(), dag.operands(value));
        if operands.iter().any(|&operand| dag.vt(operand).bits() > 64 || !dag.vt(operand).is_int()) {
            return None;
        }
        let unsigned = |at: usize| self.of(dag, operands[at], Extension::Zero);
        let signed = |at: usize| self.of(dag, operands[at], Extension::Sign);
        let tight = |at: usize| if unsigned(at).span() < signed(at).span() { unsigned(at) } else { signed(at) };
        let amounts = || Some(unsigned(1)).filter(|amounts| amounts.most < bits.into());
        let divisor = || dag.signed(operands[1]).filter(|&divisor| divisor > 0).map(i128::from);
        Some(match op {
            Op::ZeroExtend => unsigned(0),
            Op::SignExtend => signed(0),
            Op::Truncate => tight(0),
            Op::Add => tight(0).corners(tight(1), |left, right| left + right),
            Op::Sub => tight(0).corners(tight(1), |left, right| left - right),
            Op::Mul => Some(tight(0).corners(tight(1), i128::saturating_mul)).filter(|it| it.is_within(Range::HUGE))?,
            Op::Shl if bits <= 32 || amounts()?.most < 32 => {
                tight(0).corners(amounts()?, |left, amount| left << amount)
            }
            Op::Srl => unsigned(0).corners(amounts()?, |left, amount| left >> amount),
            Op::Sra => signed(0).corners(amounts()?, |left, amount| left >> amount),
            Op::And => Range { least: 0, most: unsigned(0).most.min(unsigned(1).most) },
            Op::Or | Op::Xor => {
                let most = (unsigned(0).most | unsigned(1).most).unsigned_abs();
                Range { least: 0, most: (most + 1).next_power_of_two() as i128 - 1 }
            }
            Op::SMin => signed(0).corners(signed(1), i128::min),
            Op::SMax => signed(0).corners(signed(1), i128::max),
            Op::UMin => unsigned(0).corners(unsigned(1), i128::min),
            Op::UMax => unsigned(0).corners(unsigned(1), i128::max),
            Op::USubSat => unsigned(0).corners(unsigned(1), |left, right| (left - right).max(0)),
            Op::Abs => Range { least: 0, most: signed(0).map(i128::abs).most },
            Op::VSelect => Range::around([tight(1), tight(2)].into_iter().flat_map(|arm| [arm.least, arm.most])),
            Op::UDiv => unsigned(0).corners(Range::around([divisor()?]), |left, right| left / right),
            Op::SDiv => signed(0).corners(Range::around([divisor()?]), |left, right| left / right),
            Op::URem => Range { least: 0, most: divisor()? - 1 },
            _ => return None,
        })
    }
}

fn by_bits(dag: &Dag, value: Value) -> Range {
    let bits = dag.vt(value).bits();
    match dag[value].op {
        Op::ConstantSplat => return Range::around([dag[value].number().into()]),
        Op::ConstantVector => return Range::around(dag.words(value).iter().map(|&lane| lane.into())),
        _ => {}
    }
    let unsigned = Range { least: 0, most: (!dag.known_zeros(value) & low_mask(bits)).into() };
    let signed = Range::all(Extension::Sign, bits + 1 - dag.sign_bits(value));
    if unsigned.span() < signed.span() { unsigned } else { signed }
}
