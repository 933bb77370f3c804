//! Switches become jump tables, bit tests and comparisons, at the leaves of a search tree.
//!
//! The cases are sorted and merged into ranges. A run of them that suits a table or a bit test gets one; any other is
//! cut at a wide gap. Each subtree knows the bounds of its values, which saves the tests that they imply.

use base::{Result, Slice};
use ir::Operand;
use ops::{CondCode, Extension, Op, Vt};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Builder;
use super::blocks::Exit;
use super::branches::{CERTAIN, RARE};
use crate::dag::{Emit, Jump, Payload, Value};

/// Up to this many ranges are tested one by one.
const LONGEST_CHAIN: usize = 3;
/// A table may have this many entries for each case; fewer where size counts.
const SPARSEST: [i128; 2] = [10, 3];

#[derive(Clone, Copy)]
struct Range {
    low: i128,
    high: i128,
    /// In [`Switch::exits`].
    exit: usize,
    weight: u32,
}

/// The values that can reach a subtree, and how much of the default's weight does.
#[derive(Clone, Copy)]
struct Bounds {
    low: i128,
    high: i128,
    default_weight: u32,
}

struct Switch<'a, E> {
    out: &'a mut E,
    value: Value,
    is_signed: bool,
    /// One for each block that it can go to. The first is the default.
    exits: Vec<Exit>,
    has_default: bool,
    /// 0 where no table may be used.
    sparsest: i128,
}

impl Builder<'_, '_> {
    pub(super) fn switch(&mut self, operands: &[Operand]) -> Result<()> {
        let value = self.value(operands[0])?;
        let successors = self.body.cfg.successors(self.current);
        let stated = self.stated_weights();
        let even = (CERTAIN / successors.len() as u32).max(1);
        let guess = |block| if self.is_cold(block) { RARE.min(even.div_ceil(16)) } else { even };
        let weights = stated.unwrap_or_else(|| successors.iter().map(|&block| guess(block)).collect());
        let mut exits = Vec::new();
        let mut known = FxHashMap::default();
        let mut cases = Vec::new();
        for (edge, &block) in successors.iter().enumerate() {
            let exit = *known.entry(block).or_insert(exits.len());
            if exit == exits.len() {
                exits.push(self.exit(block, weights[edge])?);
            }
            if exit != 0 {
                cases.push((operands[2 * edge], exit, weights[edge]));
            }
        }
        let bits = operands[0].ty.bits();
        let numbers: Option<Vec<i64>> = cases.iter().map(|case| self.scope.integer(case.0)).collect();
        let Some(numbers) = numbers.filter(|_| bits <= 64) else { return self.wide_switch(value, &cases, &exits) };
        let is_signed =
            bits > 1 && numbers.iter().any(|&number| (-128..0).contains(&number) && (bits > 8 || number > -16));
        let number =
            |number: i64| if is_signed { number.into() } else { i128::from(number as u64 & ops::low_mask(bits)) };
        let range = |(&it, case): (&i64, &(Operand, usize, u32))| Range {
            low: number(it),
            high: number(it),
            exit: case.1,
            weight: case.2,
        };
        let ranges = merged(numbers.iter().zip(&cases).map(range).collect());
        let low = if is_signed { -1 << (bits - 1) } else { 0 };
        let bounds = Bounds { low, high: low + (1 << bits) - 1, default_weight: weights[0] };
        let extension = if is_signed { Extension::Sign } else { Extension::Zero };
        let value = self.dag.resize(value, self.native_integer(bits), extension);
        let has_default = !self.only_traps(successors[0]);
        let sparsest = if self.allows_tables() { SPARSEST[usize::from(self.is_small())] } else { 0 };
        Switch { out: self.dag, value, is_signed, exits, has_default, sparsest }.tree(ranges, bounds);
        Ok(())
    }

    fn allows_tables(&self) -> bool {
        !self.features.has_any(self.target.frame.hardening.thunked_jumps)
            && self.function.attributes.string("no-jump-tables") != Some("true")
    }

    /// The narrowest integer of a register that holds `bits`: a switch extends its value once, and not in every block.
    fn native_integer(&self, bits: u32) -> Vt {
        let types = self.target.registers.classes.iter().flat_map(|class| &class.types).copied();
        types.filter(|vt| vt.is_scalar_int() && vt.bits() >= bits.max(8)).min().unwrap_or(Vt::int(bits))
    }

    /// Whether a block holds nothing but `unreachable`.
    fn only_traps(&self, block: ir::Block) -> bool {
        self.body.instructions[self.body.blocks[block].first].opcode == ir::Opcode::Unreachable
    }

    fn wide_switch(&mut self, value: Value, cases: &[(Operand, usize, u32)], exits: &[Exit]) -> Result<()> {
        for (position, &(case, exit, _)) in cases.iter().enumerate() {
            let case = self.value(case)?;
            let next = self.dag.add_block(&[]);
            let matches = self.dag.compare(CondCode::Eq, value, case);
            let remaining = (cases.len() - position) as u32;
            self.dag.branch(matches, exits[exit].jump().weighing(1), Jump::to(next, &[]).weighing(remaining));
            self.dag.enter(next);
        }
        self.dag.jump(exits[0].to, &exits[0].arguments);
        Ok(())
    }
}

fn merged(mut ranges: Vec<Range>) -> Vec<Range> {
    ranges.sort_unstable_by_key(|range| range.low);
    ranges.dedup_by(|next, kept| {
        let continues = kept.exit == next.exit && kept.high + 1 == next.low;
        if continues {
            (kept.high, kept.weight) = (next.high, kept.weight.saturating_add(next.weight));
        }
        continues
    });
    ranges
}

fn weight_of(ranges: &[Range]) -> u32 {
    ranges.iter().fold(0, |sum, range| sum.saturating_add(range.weight))
}

impl<E: Emit> Switch<'_, E> {
    /// A case that is taken two times in three is tested before all others.
    fn tree(&mut self, mut ranges: Vec<Range>, bounds: Bounds) {
        let total = weight_of(&ranges).saturating_add(bounds.default_weight);
        let usual = ranges.iter().position(|range| range.weight > total - total / 3);
        if let Some(range) = usual.filter(|_| ranges.len() > LONGEST_CHAIN).map(|position| ranges.remove(position)) {
            let is_within = self.is_within(range, bounds);
            self.leave_if(is_within, range.exit, [range.weight, total - range.weight], false);
        }
        self.subtree(&ranges, bounds);
    }

    fn subtree(&mut self, ranges: &[Range], bounds: Bounds) {
        let (Some(first), Some(last)) = (ranges.first(), ranges.last()) else { return self.leave(0) };
        let span = last.high - first.low + 1;
        let cases: i128 = ranges.iter().map(|range| (range.high - range.low + 1).min(self.sparsest)).sum();
        if let Some(exits) = self.bit_test_exits(ranges, span) {
            self.bit_tests(ranges, &exits, bounds);
        } else if ranges.len() <= LONGEST_CHAIN {
            self.chain(ranges, bounds);
        } else if span <= cases * self.sparsest {
            self.table(ranges, bounds);
        } else {
            self.fork(ranges, span, bounds);
        }
    }

    fn leave(&mut self, exit: usize) {
        self.out.jump(self.exits[exit].to, &self.exits[exit].arguments);
    }

    /// Leaves if `condition` holds. Otherwise it goes on in a new block or, if this is the last test, to the default.
    fn leave_if(&mut self, condition: Value, exit: usize, [weight, rest]: [u32; 2], is_last: bool) {
        let taken = self.exits[exit].jump().weighing(weight.max(1));
        if is_last {
            return self.out.branch(condition, taken, self.exits[0].jump().weighing(rest.max(1)));
        }
        let (next, []) = self.out.block([]);
        self.out.branch(condition, taken, Jump::to(next, &[]).weighing(rest.max(1)));
        self.out.enter(next);
    }

    fn constant(&mut self, number: i128) -> Value {
        self.out.int(self.out.type_of(self.value), number as i64)
    }

    fn compare(&mut self, code: CondCode, number: i128) -> Value {
        let number = self.constant(number);
        self.out.compare(if self.is_signed { code } else { code.unsigned() }, self.value, number)
    }

    fn minus(&mut self, number: i128) -> Value {
        let number = self.constant(number);
        self.out.binary(Op::Sub, self.value, number)
    }

    fn is_within(&mut self, range: Range, bounds: Bounds) -> Value {
        if range.low == range.high {
            self.compare(CondCode::Eq, range.low)
        } else if range.low == bounds.low {
            self.compare(CondCode::Le, range.high)
        } else if range.high == bounds.high {
            self.compare(CondCode::Ge, range.low)
        } else {
            let offset = self.minus(range.low);
            self.out.compare_with(CondCode::Ule, offset, (range.high - range.low) as i64)
        }
    }

    fn chain(&mut self, ranges: &[Range], bounds: Bounds) {
        let covered: i128 = ranges.iter().map(|range| range.high - range.low + 1).sum();
        let is_exhaustive = !self.has_default || covered == bounds.high - bounds.low + 1;
        let mut ranges = SmallVec::<[Range; LONGEST_CHAIN]>::from_slice(ranges);
        ranges.sort_by_key(|range| std::cmp::Reverse(range.weight));
        for (position, range) in ranges.iter().enumerate() {
            let later = &ranges[position + 1..];
            if later.is_empty() && is_exhaustive {
                return self.leave(range.exit);
            }
            let is_within = self.is_within(*range, bounds);
            let rest = weight_of(later).saturating_add(bounds.default_weight);
            self.leave_if(is_within, range.exit, [range.weight, rest], later.is_empty());
        }
    }

    /// The distance of the value from `low`, as wide as a pointer, in a block that it reaches only up to `high`.
    fn checked_index(&mut self, low: i128, high: i128, weight: u32, bounds: Bounds) -> Value {
        let offset = self.minus(low);
        if self.has_default && (bounds.low < low || bounds.high > high) {
            let is_outside = self.out.compare_with(CondCode::Ugt, offset, (high - low) as i64);
            self.leave_if(is_outside, 0, [bounds.default_weight, weight], false);
        }
        self.out.resize(offset, self.out.dag().pointer, Extension::Zero)
    }

    /// The exits of ranges that fit a word, if they are so few that a test for each saves comparisons.
    fn bit_test_exits(&self, ranges: &[Range], span: i128) -> Option<SmallVec<[usize; 4]>> {
        const LEAST_COMPARISONS: [usize; 3] = [3, 5, 6];
        // Narrow machines tend to shift by one bit at a time.
        let width = self.out.dag().pointer.bits();
        if span > width.into() || width < 32 {
            return None;
        }
        let mut exits: SmallVec<[usize; 4]> = ranges.iter().map(|range| range.exit).collect();
        exits.sort_unstable();
        exits.dedup();
        let comparisons: usize = ranges.iter().map(|range| if range.low == range.high { 1 } else { 2 }).sum();
        (comparisons >= *LEAST_COMPARISONS.get(exits.len() - 1)?).then_some(exits)
    }

    fn bit_tests(&mut self, ranges: &[Range], exits: &[usize], bounds: Bounds) {
        let first = ranges[0].low;
        let high = ranges[ranges.len() - 1].high;
        let low = if first >= 0 && high < self.out.dag().pointer.bits().into() { 0 } else { first };
        let mut rest = weight_of(ranges);
        let index = self.checked_index(low, high, rest, bounds);
        for (position, &exit) in exits.iter().enumerate() {
            let is_last = position + 1 == exits.len();
            if is_last && !self.has_default {
                return self.leave(exit);
            }
            let own: SmallVec<[Range; 8]> = ranges.iter().copied().filter(|range| range.exit == exit).collect();
            let bits =
                own.iter().flat_map(|range| range.low..=range.high).fold(0, |bits, case| bits | 1 << (case - low));
            let bits = self.out.index(bits);
            let shifted = self.out.binary(Op::Srl, bits, index);
            let bit = self.out.with(Op::And, shifted, 1);
            let is_set = self.out.compare_with(CondCode::Ne, bit, 0);
            rest = rest.saturating_sub(weight_of(&own));
            self.leave_if(is_set, exit, [weight_of(&own), rest.saturating_add(bounds.default_weight)], is_last);
        }
    }

    fn table(&mut self, ranges: &[Range], bounds: Bounds) {
        /// Up to this many more entries are better than a subtraction.
        const PADDING: i128 = 2;
        let first = ranges[0].low;
        let high = ranges[ranges.len() - 1].high;
        let low = if (0..=PADDING).contains(&first) { 0 } else { first };
        let index = self.checked_index(low, high, weight_of(ranges), bounds);
        let mut jumps = Vec::<Jump<'_>>::new();
        let mut edges = FxHashMap::default();
        let mut entries = Vec::new();
        let mut extend = |exit: usize, weight: u32, end: i128| {
            let edge = *edges.entry(exit).or_insert(jumps.len());
            if edge == jumps.len() {
                jumps.push(self.exits[exit].jump().weighing(0));
            }
            jumps[edge].weight = jumps[edge].weight.saturating_add(weight).max(1);
            entries.resize((end - low) as usize, edge as u32);
        };
        let mut next = low;
        for range in ranges {
            if next < range.low && self.has_default {
                extend(0, bounds.default_weight / ranges.len() as u32, range.low);
            }
            next = range.high + 1;
            extend(range.exit, range.weight, next);
        }
        let info = &mut self.out.dag_mut().info;
        let table = info.jump_tables.push(Slice::append(&mut info.positions, entries));
        self.out.end(Op::BrJt, &[index], Payload::jump_table(table), &jumps);
    }

    /// Cuts at a gap that takes most of the span, since that sets outliers apart; else at the widest near the middle.
    fn fork(&mut self, ranges: &[Range], span: i128, bounds: Bounds) {
        let count = ranges.len();
        let gap = |at: usize| ranges[at].low - ranges[at - 1].high;
        let rank = |&at: &usize| (gap(at), std::cmp::Reverse(at.abs_diff(count / 2)));
        let outlier = (1..count).find(|&at| gap(at) > span / 2);
        let cut = outlier.or_else(|| (count.div_ceil(4)..=count * 3 / 4).max_by_key(rank)).unwrap_or(count / 2);
        let pivot = ranges[cut].low;
        let default_weight = bounds.default_weight / 2;
        let halves = [
            (&ranges[..cut], Bounds { high: pivot - 1, default_weight, ..bounds }),
            (&ranges[cut..], Bounds { low: pivot, default_weight, ..bounds }),
        ];
        let jumps = halves.map(|(half, _)| {
            Jump::to(self.out.block([]).0, &[]).weighing(weight_of(half).saturating_add(default_weight))
        });
        let is_below = self.compare(CondCode::Lt, pivot);
        self.out.branch(is_below, jumps[0], jumps[1]);
        for (jump, (half, bounds)) in jumps.into_iter().zip(halves) {
            self.out.enter(jump.to);
            self.subtree(half, bounds);
        }
    }
}
