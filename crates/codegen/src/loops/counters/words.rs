//! The counters that fit one word of the ALU: what an address can do with them, and how their loop ends.

use base::Idx;
use ops::{CondCode, Extension, Op, Vt, low_mask};
use rustc_hash::FxHashSet;

use super::{Counter, Exit, Line, Loop, MOST_POINTERS, Pointer};
use crate::dag::{Comparison, Emit, Value};
use crate::function::Block;

/// The type of a word, and the wider counters that fit one, with their values for the next round.
pub(super) struct Words {
    pub word: Vt,
    pub small: FxHashSet<Value>,
}

impl Loop<'_> {
    /// Those of the outer loops must be known.
    pub(super) fn find_small_counter(&self, words: &mut Words) {
        let is_wide = |counter: Counter| (words.word.bits() + 1..=64).contains(&self.dag.vt(counter.value).bits());
        let fits = |&(counter, exit): &(Counter, Exit)| {
            is_wide(counter) && (self.fits(counter, exit, words.word.bits()) || self.stays_below(counter, exit, words))
        };
        if let Some((counter, _)) = self.exit().filter(fits) {
            words.small.extend([counter.value, counter.next]);
        }
    }

    /// Whether a counter goes up by one from a small constant, and cannot miss a bound that fits a word.
    fn stays_below(&self, counter: Counter, exit: Exit, words: &Words) -> bool {
        let bits = words.word.bits();
        let start = self.dag.unsigned(counter.start).filter(|&start| start < low_mask(bits));
        counter.step == 1
            && exit.tested == counter.next
            && (words.small.contains(&exit.bound) || self.dag.fits_unsigned(exit.bound, bits))
            && start.is_some_and(|start| !exit.is_exact || start == 0 && self.is_guarded(exit.bound))
    }

    /// Whether a branch on the way to the loop has made sure that a bound is not zero.
    fn is_guarded(&self, bound: Value) -> bool {
        const FARTHEST: usize = 6;
        let dag = &*self.dag;
        let plain = |value: Value| dag.as_op(value, Op::ZeroExtend).map_or(value, |[narrow]| narrow);
        let guards = |(from, to): (Block, Block)| {
            let [test] = dag.as_op(*dag.listed(from).last()?, Op::BrCond)?;
            let Comparison { code, left, right } = dag.comparison(test)?;
            let holds = dag.edges(from).iter().position(|edge| edge.to != to)? == 1;
            let excludes_zero = matches!(if holds { code } else { code.inverted(false) }, CondCode::Ne | CondCode::Gt);
            Some(plain(left) == plain(bound) && dag.signed(right) == Some(0) && excludes_zero)
        };
        let before = |&(block, _): &(Block, Block)| {
            let mut sources = self.flow.graph.predecessors(block.index()).map(|edge| Block(edge.from));
            let first = sources.next()?;
            sources.next().is_none().then_some((first, block))
        };
        let way = std::iter::successors(Some((self.round.entry.0, self.round.header)), before);
        way.take(FARTHEST).any(|step| guards(step) == Some(true))
    }

    /// The elements that need a pointer. Where an address can add an index, the others are made to use one.
    pub(super) fn unindexed_elements(&mut self, words: &Words) -> Vec<(Value, Line)> {
        let mut elements = self.elements();
        if self.dag.tuning.index_bits == words.word.bits() {
            self.add_indices(words.word);
            elements
                .retain(|&(node, line)| !words.small.contains(&line.counter) || !self.index(node, line, words.word));
        }
        elements
    }

    /// Lets an address add its counter, if it can. Only a symbol has room for a constant too.
    fn index(&mut self, node: Value, line: Line, word: Vt) -> bool {
        let op = self.dag[line.base].op;
        let base = match op {
            _ if line.scale != 1 => return false,
            Op::GlobalAddress => self.dag.with_symbol_offset(line.base, line.offset),
            _ if line.offset == 0 && self.reaches_one_word(node, word) => line.base,
            _ => return false,
        };
        self.dag.redefine(node, Op::Add, &[base, line.counter]);
        true
    }

    fn reaches_one_word(&self, address: Value, word: Vt) -> bool {
        let dag = &*self.dag;
        let mut users = self.nodes().filter(|&node| dag.operands(node).contains(&address));
        users.all(|node| matches!(dag[node].op, Op::Load | Op::Store) && dag.access(node).memory == word)
    }

    /// Gives each product of a counter's low word a variable of its own.
    fn add_indices(&mut self, word: Vt) {
        let dag = &*self.dag;
        let product = |node: Value| {
            let [low, factor] =
                dag.as_op(node, Op::Mul).filter(|_| dag.vt(node) == word && self.uses.of(node).count > 0)?;
            let counter = self.counter(dag.as_op(low, Op::Truncate).map_or(low, |[whole]| whole))?;
            Some((node, counter, dag.signed(factor)?))
        };
        let products: Vec<_> = self.nodes().filter_map(product).take(MOST_POINTERS).collect();
        for (node, counter, factor) in products {
            let first = self.dag.before_end(self.round.entry.0, |dag| {
                let low = dag.resize(counter.start, word, Extension::Any);
                dag.with(Op::Mul, low, factor)
            });
            let (value, _) = self.add_variable(first, counter.step.wrapping_mul(factor));
            let zero = self.dag.constant(word, 0);
            self.dag.redefine(node, Op::Add, &[value, zero]);
        }
    }

    pub(super) fn lighten(&mut self, words: &Words, pointers: &[Pointer]) {
        let Some((counter, exit)) = self.exit() else { return };
        let (vt, word) = (self.dag.vt(counter.value), words.word);
        // Narrowing the outer loops may have shown that the bounds fit.
        let is_small = words.small.contains(&counter.value)
            || vt > word && vt.bits() <= 64 && self.fits(counter, exit, word.bits());
        let is_idle = exit.is_exact && self.is_idle(counter, exit);
        let range = self.range(counter, exit);
        let rounds = range.map(|[first, last]| (last - first) / counter.step);
        let is_short = is_small || vt == word || vt > word && rounds.is_some_and(|it| it <= 1 << word.bits());
        if is_idle && is_short && self.count_down(counter, exit, rounds, word) {
            return;
        }
        let is_distinct = |it: &&Pointer| {
            let bytes = range.and_then(|[first, last]| first.abs_diff(last).checked_mul(it.line.scale.unsigned_abs()));
            it.line.counter == counter.value
                && (it.line.scale % 2 != 0 || bytes.is_some_and(|it| it <= low_mask(vt.bits())))
        };
        match pointers.iter().find(is_distinct) {
            _ if is_small => self.narrow(counter, word),
            Some(&pointer) if is_idle => self.retire(counter, exit, pointer),
            None if is_idle && vt > word => _ = self.count_down(counter, exit, rounds, vt),
            _ => {}
        }
    }

    /// Replaces a counter by the number of rounds that are left, if that is known. A step that ends at zero needs no
    /// comparison.
    fn count_down(&mut self, counter: Counter, exit: Exit, rounds: Option<i64>, vt: Vt) -> bool {
        let own = self.dag.vt(counter.value);
        let is_best = exit.tested == counter.next && self.dag.signed(exit.bound) == Some(0) && own == vt;
        let first = match rounds {
            _ if is_best || own.bits() > 64 => return false,
            Some(rounds) => self.dag.constant(vt, rounds),
            None if counter.step.abs() == 1 => {
                let ends = [self.last(counter, exit), counter.start];
                self.dag.before_end(self.round.entry.0, |dag| {
                    let [last, start] = ends.map(|end| dag.resize(end, vt, Extension::Any));
                    if counter.step > 0 { dag.binary(Op::Sub, last, start) } else { dag.binary(Op::Sub, start, last) }
                })
            }
            None => return false,
        };
        let (_, next) = self.add_variable(first, -1);
        let zero = self.dag.constant(vt, 0);
        self.end_when_equal(counter, exit, [next, zero]);
        true
    }
}
