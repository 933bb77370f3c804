//! Reaches the elements of a small array by an index of one word, on a CPU whose addresses can add such an index.
//!
//! An access through a pointer that is based on a variable must lie within that variable. So if an index spans the
//! variable, the offset can be computed in one word, however its terms wrap on the way. Each access gets an address
//! of its own, which selection takes in, and the old one dies unless something else needs it.

use base::Slice;
use ops::{Flags, Op, Vt};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use crate::analysis::Flow;
use crate::dag::{Dag, Payload, UseCounts, Value};
use crate::function::Block;
use crate::loops::induction::sum;

/// How many nodes deep an address is taken apart.
const DEEPEST: u32 = 6;

/// `symbol + terms + offset`, where the first is a `GlobalAddress`.
struct Element {
    symbol: Value,
    terms: SmallVec<[Value; 2]>,
    offset: i64,
}

struct Indexer<'a> {
    dag: &'a mut Dag,
    uses: &'a UseCounts,
    small: &'a FxHashSet<Value>,
    word: Vt,
    /// The new nodes that go before each old one.
    before: FxHashMap<Value, Vec<Value>>,
    /// The low word of each node that has been computed anew.
    narrowed: FxHashMap<Value, Value>,
}

/// `small` has the counters that are known to fit a word.
pub(super) fn run(dag: &mut Dag, flow: &Flow, uses: &UseCounts, small: &FxHashSet<Value>, word: Vt) {
    if dag.tuning.index_bits != word.bits() || dag.info.forges_pointers {
        return;
    }
    let blocks = || flow.loops.order().iter().map(|&block| Block(block));
    let mut indexer = Indexer { dag, uses, small, word, before: FxHashMap::default(), narrowed: FxHashMap::default() };
    for block in blocks() {
        for position in indexer.dag.blocks[block].nodes.range() {
            indexer.index(indexer.dag.order[position]);
        }
    }
    let Indexer { mut before, .. } = indexer;
    for block in blocks() {
        let start = dag.order.len();
        for position in dag.blocks[block].nodes.range() {
            let node = dag.order[position];
            dag.order.extend(before.remove(&node).into_iter().flatten().chain([node]));
        }
        dag.blocks[block].nodes = Slice::since(start, &dag.order);
    }
}

impl Indexer<'_> {
    fn index(&mut self, access: Value) -> Option<()> {
        let position = [Op::Load, Op::Store].iter().position(|&op| op == self.dag[access].op)?;
        let Element { symbol, terms, offset } = self.element(self.dag.operand(access, position), DEEPEST)?;
        let (address, span) = (self.dag[symbol].address(), 1_i64 << self.word.bits());
        let extent = self.dag.info.addresses[address].extent;
        let (start, size) = (i64::from(extent.start), i64::from(extent.size));
        if terms.is_empty() || !(1..=span).contains(&size) {
            return None;
        }
        // The symbol can take the constant if the terms by themselves are sure to be an index.
        let within = offset.wrapping_add(self.dag[symbol].number()).wrapping_sub(start);
        let is_index = match *terms {
            [only] => self.is_small(only) || (size - span..self.stride(only)).contains(&within),
            _ => (size - span..=0).contains(&within),
        };
        let (kept, added) = if is_index { (within, 0) } else { (0, within) };
        let mut words: SmallVec<[Value; 3]> = terms.iter().map(|&term| self.low_word(term, access, DEEPEST)).collect();
        words.extend((added != 0).then(|| self.dag.constant(self.word, added)));
        let index = words.into_iter().reduce(|sum, term| self.add(access, Op::Add, self.word, &[sum, term]))?;
        let (base, pointer) = (self.dag.global_address(address, start + kept), self.dag.pointer);
        let extended = self.add(access, Op::ZeroExtend, pointer, &[index]);
        self.dag.operands_mut(access)[position] = self.add(access, Op::Add, pointer, &[extended, base]);
        Some(())
    }

    /// The base of an address is the first operand of each sum.
    fn element(&self, address: Value, depth: u32) -> Option<Element> {
        if self.dag[address].op == Op::GlobalAddress {
            return Some(Element { symbol: address, terms: SmallVec::new(), offset: 0 });
        }
        let [base, term] = self.dag.as_op(address, Op::Add)?;
        let mut element = self.element(base, depth.checked_sub(1)?)?;
        match self.dag.signed(term) {
            Some(number) => element.offset = element.offset.wrapping_add(number),
            None => element.terms.push(term),
        }
        Some(element)
    }

    fn is_small(&self, value: Value) -> bool {
        self.small.contains(&value) || self.dag.fits_unsigned(value, self.word.bits())
    }

    /// A number that divides a term. Only a product that cannot wrap keeps a factor that is no power of two.
    fn stride(&self, term: Value) -> i64 {
        let dag = &*self.dag;
        let factor = dag.as_op(term, Op::Mul).and_then(|[count, factor]| Some((count, dag.signed(factor)?)));
        match factor {
            Some((count, factor)) if self.is_small(count) && (1..1 << (self.word.bits() - 1)).contains(&factor) => {
                factor
            }
            _ => 1 << dag.known_zeros(term).trailing_ones().min(self.word.bits()),
        }
    }

    /// The low word of a value, for a node before `user`.
    fn low_word(&mut self, value: Value, user: Value, depth: u32) -> Value {
        let (dag, word, usage) = (&*self.dag, self.word, self.uses.of(value));
        if let Some(&known) = self.narrowed.get(&value) {
            return known;
        }
        let is_private = depth > 0 && (usage.count == 1 || usage.count == usage.as_address);
        let is_small = |amount| dag.unsigned(amount).is_some_and(|amount| amount < word.bits().into());
        let (op, left, right) = match (dag[value].op, dag.operands(value)) {
            (Op::Constant, _) => return self.dag.constant(word, dag[value].number()),
            (Op::ZeroExtend | Op::SignExtend, &[narrow]) if dag.vt(narrow) == word => return narrow,
            (Op::Add | Op::Or, &[left, right]) if sum(dag, value).is_some() && depth > 0 => (Op::Add, left, right),
            (op @ (Op::Add | Op::Sub | Op::Mul | Op::And | Op::Or | Op::Xor), &[left, right]) if is_private => {
                (op, left, right)
            }
            (Op::Shl, &[left, right]) if is_private && is_small(right) => (Op::Shl, left, right),
            _ => return self.add(user, Op::Truncate, word, &[value]),
        };
        let operands = [left, right].map(|operand| self.low_word(operand, value, depth - 1));
        let narrow = self.add(value, op, word, &operands);
        self.narrowed.insert(value, narrow);
        narrow
    }

    fn add(&mut self, later: Value, op: Op, vt: Vt, operands: &[Value]) -> Value {
        (self.dag.current, self.dag.origin) = (self.dag[later].block, self.dag[later].origin);
        let value = self.dag.make(op, vt, operands, Payload::NONE, Flags::NONE);
        self.before.entry(later).or_default().push(value);
        value
    }
}
