//! Addresses as linear functions of a counter.

use base::Idx;
use ops::{Op, Vt};
use smallvec::SmallVec;

use super::{Counter, Loop, sum};
use crate::dag::{Emit, Value};

const DEEPEST: u32 = 6;
const MOST_TERMS: usize = 3;

/// Values that the loop leaves alone, each with its factor.
pub type Terms = SmallVec<[(Value, i64); MOST_TERMS]>;

/// `counter * scale + terms + offset`. Without a counter, the scale is 0.
#[derive(Clone, Default)]
pub struct Line {
    pub counter: Option<Counter>,
    pub scale: i64,
    pub terms: Terms,
    pub offset: i64,
}

/// A load or a store whose address is on a line.
pub struct Element {
    pub access: Value,
    pub address: Value,
    pub memory: Vt,
    pub line: Line,
    /// The share of the rounds that make it.
    pub weight: f32,
}

impl Loop<'_, '_> {
    pub(super) fn elements(&mut self) -> Vec<Element> {
        let is_live = |node: Value| self.uses.of(node).count > 0 || self.dag.has_effect(node);
        let accesses = self.nodes().filter(|&node| matches!(self.dag[node].op, Op::Load | Op::Store) && is_live(node));
        let accesses: Vec<_> = accesses.collect();
        accesses.into_iter().filter_map(|access| self.element(access)).collect()
    }

    fn element(&mut self, access: Value) -> Option<Element> {
        let address = self.dag.operands(access).last().copied().filter(|&it| self.dag.vt(it) == self.dag.pointer)?;
        let mut line = Line::default();
        self.gather(&mut line, address, 1, DEEPEST)?;
        line.terms.sort_unstable();
        let frequency = |block: crate::function::Block| self.flow.frequency(block.index());
        let weight = (frequency(self.dag[access].block) / frequency(self.round.header)).min(1.0);
        let stride = line.scale.checked_mul(line.counter?.step)?;
        let memory = self.dag.access(access).memory;
        (stride != 0 && stride.unsigned_abs() < 1 << (self.dag.pointer.bits() / 2)).then_some(Element {
            access,
            address,
            memory,
            line,
            weight,
        })
    }

    /// Adds a multiple of a value to a line.
    fn gather(&mut self, line: &mut Line, value: Value, factor: i64, depth: u32) -> Option<()> {
        let dag = &mut *self.dag;
        let node = dag[value];
        if let Op::Constant | Op::GlobalAddress = node.op {
            line.offset = line.offset.wrapping_add(node.number().wrapping_mul(factor));
            let symbol = (node.op == Op::GlobalAddress).then(|| dag.global_address(node.address(), 0));
            line.terms.extend(symbol.map(|symbol| (symbol, factor)));
            return Some(());
        }
        if self.is_fixed(value) {
            line.terms.push((value, factor));
            return (line.terms.len() <= MOST_TERMS).then_some(());
        }
        if let Some(&counter) = self.counters.iter().find(|counter| counter.value == value) {
            line.scale = line.scale.checked_add(factor)?;
            return line.counter.replace(counter).is_none_or(|other| other == counter).then_some(());
        }
        let depth = depth.checked_sub(1)?;
        if let Some((term, constant)) = sum(self.dag, value) {
            line.offset = line.offset.wrapping_add(constant.wrapping_mul(factor));
            return self.gather(line, term, factor, depth);
        }
        let &[left, right] = self.dag.operands(value) else { return None };
        let multiplier = match node.op {
            Op::Add | Op::Sub => {
                self.gather(line, right, if node.op == Op::Add { factor } else { factor.checked_neg()? }, depth)?;
                1
            }
            Op::Shl => {
                1 << self.dag.unsigned(right).filter(|&amount| amount < self.dag.pointer.bits().min(32).into())?
            }
            Op::Mul => self.dag.signed(right)?,
            _ => return None,
        };
        self.gather(line, left, factor.checked_mul(multiplier)?, depth)
    }

    /// The sum of these terms and a constant, computed before the loop.
    pub(super) fn before(&mut self, terms: impl IntoIterator<Item = (Value, i64)>, offset: i64) -> Value {
        self.dag.before_end(self.round.entry.0, |dag| {
            let (mut total, mut offset) = (None, offset);
            let (added, taken): (Terms, Terms) = terms.into_iter().partition(|term| term.1 >= 0);
            for (value, factor) in added.into_iter().chain(taken) {
                if let Some(number) = dag.signed(value) {
                    offset = offset.wrapping_add(number.wrapping_mul(factor));
                    continue;
                }
                let is_taken = factor < 0 && total.is_some();
                let product = dag.with(Op::Mul, value, if is_taken { factor.wrapping_neg() } else { factor });
                total =
                    Some(total.map_or(product, |it| dag.binary(if is_taken { Op::Sub } else { Op::Add }, it, product)));
            }
            let constant = dag.index(offset);
            total.map_or(constant, |total| dag.binary(Op::Add, total, constant))
        })
    }

    /// Gives an access the address `base + index * scale + offset`.
    pub(super) fn set_address(&mut self, access: Value, base: Value, index: Option<(Value, i64)>, offset: i64) {
        let (dag, mut address) = (&mut *self.dag, base);
        if let Some((mut index, scale)) = index {
            if scale != 1 {
                let amount = dag.index(scale.ilog2().into());
                index = dag.insert_before(access, Op::Shl, dag.pointer, &[index, amount]);
            }
            address = dag.insert_before(access, Op::Add, dag.pointer, &[base, index]);
        }
        let offset = dag.index(offset);
        if dag.signed(offset) != Some(0) {
            address = dag.insert_before(access, Op::Add, dag.pointer, &[address, offset]);
        }
        *dag.operands_mut(access).last_mut().expect("an access has an address") = address;
    }
}
