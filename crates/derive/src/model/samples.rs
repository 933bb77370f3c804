//! Values as their results on a few fixed inputs. Code that agrees with a goal on these is worth a proof.

use std::cell::RefCell;
use std::hash::BuildHasher;
use std::rc::Rc;

use base::Wide;
use logic::{Sampler, mask, signed};
use ops::{CondCode, Op};
use rustc_hash::{FxBuildHasher, FxHashMap};
use target::semantics::Operation;

use super::domain::{Domain, Unknown};

const COUNT: usize = 32;

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Lanes {
    bits: u32,
    numbers: Rc<[u128; COUNT]>,
}

impl Lanes {
    fn new(bits: u32, number: impl Fn(usize) -> u128) -> Self {
        let mask = mask(bits);
        Self { bits, numbers: Rc::new(std::array::from_fn(|lane| number(lane) & mask)) }
    }

    /// A bit for each lane that is not zero.
    pub fn truths(&self) -> u32 {
        self.numbers.iter().rfold(0, |truths, &number| truths << 1 | u32::from(number != 0))
    }

    /// The bits that are set in any lane.
    pub fn union(&self) -> u128 {
        self.numbers.iter().fold(0, |all, number| all | number)
    }

    /// Whether the two have the same low bits, in the lanes that `lanes` has a bit for.
    pub fn agrees(&self, other: &Self, lanes: u32) -> bool {
        let mask = mask(self.bits.min(other.bits));
        (0..COUNT).all(|lane| (self.numbers[lane] ^ other.numbers[lane]) & mask == 0 || lanes >> lane & 1 == 0)
    }
}

#[derive(Default)]
pub struct Samples {
    unknowns: RefCell<FxHashMap<(Unknown, u32), Lanes>>,
}

/// The first two variables, in one lane. They are random at first, so that most candidates fail at once, and then at
/// the edges of comparisons and shifts.
fn pair(lane: usize, bits: u32) -> [u128; 2] {
    const SMALL: [[i8; 2]; 12] =
        [[0, 0], [1, 1], [4, 4], [-1, -1], [0, 1], [1, 0], [-1, 0], [0, -1], [3, -3], [-3, 3], [5, 4], [4, 5]];
    let mut sampler = Sampler(lane as u64 + 1);
    let [first, second] = [sampler.word(), sampler.word()].map(u128::from);
    let least = 1 << (bits - 1);
    let amount = (lane as u128 * 5) % u128::from(bits);
    match lane {
        0..4 => [first, second],
        4..16 => SMALL[lane - 4].map(|number| i128::from(number) as u128),
        16..20 => [[first | least, amount], [first & !least, amount]][lane % 2],
        20..24 => [[amount, second | least], [amount, second & !least]][lane % 2],
        24 => [first, first],
        25 => [first, !first],
        26 => [least, least - 1],
        27 => [least - 1, least],
        28 => [least, 1],
        29 => [first << 8 | 7, 7],
        30 => [0x80, 0x7f],
        _ => [first, 0],
    }
}

impl Domain for Samples {
    type Value = Lanes;

    fn constant(&self, bits: u32, number: u128) -> Lanes {
        Lanes::new(bits, |_| number)
    }

    fn unknown(&self, name: Unknown, bits: u32) -> Lanes {
        let make = || match name {
            Unknown::Variable(index @ 0..2) => Lanes::new(bits, |lane| pair(lane, bits)[usize::from(index)]),
            _ => Lanes::new(bits, |lane| Sampler(FxBuildHasher.hash_one((name, lane))).word().into()),
        };
        self.unknowns.borrow_mut().entry((name, bits)).or_insert_with(make).clone()
    }

    fn bits(&self, value: &Lanes) -> u32 {
        value.bits
    }

    fn apply(&self, operation: Operation, bits: u32, operands: &[&Lanes]) -> Lanes {
        let from = operands[0].bits;
        let [a, b, c] = [0, 1, 2].map(|index: usize| &*operands[index.min(operands.len() - 1)].numbers);
        let amount = |lane: usize| b[lane].min(128) as u32;
        match operation {
            Operation::Int(Op::Add) => Lanes::new(bits, |lane| a[lane].wrapping_add(b[lane])),
            Operation::Int(Op::Sub) => Lanes::new(bits, |lane| a[lane].wrapping_sub(b[lane])),
            Operation::Int(Op::Mul) => Lanes::new(bits, |lane| a[lane].wrapping_mul(b[lane])),
            Operation::Int(Op::And) => Lanes::new(bits, |lane| a[lane] & b[lane]),
            Operation::Int(Op::Or) => Lanes::new(bits, |lane| a[lane] | b[lane]),
            Operation::Int(Op::Xor) => Lanes::new(bits, |lane| a[lane] ^ b[lane]),
            Operation::Int(Op::Shl) => Lanes::new(bits, |lane| a[lane].unbounded_shl(amount(lane))),
            Operation::Int(Op::Srl) => Lanes::new(bits, |lane| a[lane].unbounded_shr(amount(lane))),
            Operation::Int(Op::Sra) => {
                Lanes::new(bits, |lane| signed(a[lane], from).unbounded_shr(amount(lane)) as u128)
            }
            Operation::Int(op) if from <= 64 => {
                Lanes::new(bits, |lane| Operation::on_words(op, from, [a, b, c].map(|it| it[lane] as u64)).into())
            }
            Operation::Compare(CondCode::Eq) => Lanes::new(bits, |lane| (a[lane] == b[lane]).into()),
            Operation::Compare(code) => {
                let flip = u128::from(code.is_signed()) << (from - 1);
                Lanes::new(bits, |lane| code.holds(Some((a[lane] ^ flip).cmp(&(b[lane] ^ flip)))).into())
            }
            Operation::Select => Lanes::new(bits, |lane| if a[lane] != 0 { b[lane] } else { c[lane] }),
            Operation::Extract(start) => Lanes::new(bits, |lane| a[lane] >> start),
            Operation::Concat => Lanes::new(bits, |lane| b[lane] << from | a[lane]),
            Operation::ZeroExtend => Lanes { bits, numbers: operands[0].numbers.clone() },
            Operation::SignExtend => Lanes::new(bits, |lane| signed(a[lane], from) as u128),
            Operation::Int(_) | Operation::Float(_) | Operation::FloatStatus(_) => Lanes::new(bits, |lane| {
                let operands: Vec<_> = operands.iter().map(|it| Wide::from_u128(it.bits, it.numbers[lane])).collect();
                operation.evaluate(bits, &operands).low_u128()
            }),
        }
    }
}
