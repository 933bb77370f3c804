//! The test that ends a loop, and what the code after it needs of the counters.
//!
//! A counter whose old value is still needed once the next has been computed takes two registers, and a copy in each
//! round.

use base::{Idx, Slice};
use ops::{Extension, Flags, Op, Vt};
use rustc_hash::FxHashMap;

use super::{Counter, Loop, Round};
use crate::analysis::Flow;
use crate::dag::{Comparison, Dag, Edge, Emit, Payload, Value};
use crate::function::Block;

/// The loop ends when `tested`, which is a counter or its next value, equals `bound`.
#[derive(Clone, Copy)]
pub struct Exit {
    test: Value,
    tested: Value,
    pub bound: Value,
}

/// The counters whose old values are used after their loops.
#[derive(Default)]
pub struct Outlived(Vec<(Round, Counter)>);

impl Loop<'_, '_> {
    fn branch(&self) -> Value {
        *self.dag.listed(self.round.back.0).last().expect("a block has a terminator")
    }

    pub(super) fn exit(&self, counter: Counter) -> Option<Exit> {
        let [test] = self.dag.as_op(self.branch(), Op::BrCond).filter(|&[test]| self.uses.of(test).count == 1)?;
        let Comparison { code, left, right } = self.dag.comparison(test)?;
        let is_own =
            |&(tested, bound): &(Value, Value)| [counter.value, counter.next].contains(&tested) && self.is_fixed(bound);
        let (tested, bound) = [(left, right), (right, left)].into_iter().find(is_own)?;
        let when_equal = self.dag.edges(self.round.back.0)[usize::from(!code.compare(0, 0))];
        (code.is_equality() && !self.contains(when_equal.to)).then_some(Exit { test, tested, bound })
    }

    /// Whether a variable with this step can tell the last round from all before it. `is_steady` says that each round
    /// accesses memory through it.
    pub(super) fn may_end(&self, counter: Counter, exit: Exit, step: i64, is_steady: bool) -> bool {
        let [own, pointer] = [self.dag.vt(counter.value), self.dag.pointer].map(Vt::bits);
        if step % counter.step != 0 {
            return false;
        }
        // Rounds whose counts differ only in so many top bits leave the variable the same.
        let lost = (step / counter.step).trailing_zeros();
        if own < pointer {
            return counter.step.abs() == 1 && own + lost <= pointer;
        }
        let ends = self.dag.signed(counter.start).zip(self.dag.signed(exit.bound));
        let ends = ends.filter(|_| step.unsigned_abs() < 1 << (pointer / 2));
        let is_short =
            |span: i64| span % counter.step == 0 && (1..1 << (pointer / 2 - 1)).contains(&(span / counter.step));
        // No loop goes through all of a wide address space.
        lost == 0
            || ends
                .and_then(|(start, bound)| bound.checked_sub(start))
                .filter(|&it| it != i64::MIN)
                .is_some_and(is_short)
            || pointer >= 64 && is_steady && self.has_one_exit()
    }

    pub(super) fn end_by(&mut self, counter: Counter, exit: Exit, heir: Counter) {
        let late = if exit.tested == counter.next { 0 } else { heir.step };
        let end = if self.dag.vt(counter.value) == self.dag.pointer {
            let ratio = heir.step / counter.step;
            let span = self.before([(exit.bound, counter.step.signum()), (counter.start, -counter.step.signum())], 0);
            self.before([(heir.start, 1), (span, ratio * counter.step.signum())], late)
        } else {
            let further_rounds = self.dag.before_end(self.round.entry.0, |dag| {
                let [from, to] =
                    if counter.step > 0 { [counter.start, exit.bound] } else { [exit.bound, counter.start] };
                let span = dag.binary(Op::Sub, to, from);
                let further = dag.offset(span, -i64::from(late == 0));
                dag.resize(further, dag.pointer, Extension::Zero)
            });
            self.before([(heir.start, 1), (further_rounds, heir.step)], heir.step)
        };
        self.set_test(exit, heir.next, end);
    }

    pub(super) fn test_new_value(&mut self) {
        let of_old = |&counter: &Counter| Some((counter, self.exit(counter).filter(|it| it.tested == counter.value)?));
        if let Some((counter, exit)) = self.counters.iter().find_map(of_old) {
            let bound = self.dag.before_end(self.round.entry.0, |dag| dag.offset(exit.bound, counter.step));
            self.set_test(exit, counter.next, bound);
        }
    }

    fn set_test(&mut self, exit: Exit, left: Value, right: Value) {
        let (condition, branch) = (Payload::condition(self.dag[exit.test].condition()), self.branch());
        let test = self
            .dag
            .before_end(self.round.back.0, |dag| dag.node(Op::SetCc, Vt::I1, &[left, right], condition, Flags::NONE));
        self.dag.operands_mut(branch)[0] = test;
    }

    /// Only while the loop is as its uses were counted.
    pub(super) fn find_outlived(&self, outlived: &mut Outlived) {
        if !self.has_one_exit() {
            return;
        }
        let dag = &*self.dag;
        let mut inside = vec![0; self.counters.len()];
        let operands =
            self.nodes().filter(|&it| self.uses.of(it).count > 0 || dag.has_effect(it)).flat_map(|it| dag.operands(it));
        let edges = self.blocks().flat_map(|block| dag.edges(block)).filter(|edge| self.contains(edge.to));
        for &used in
            operands.chain(edges.flat_map(|edge| dag.arguments(edge))).filter(|&&it| dag[it].op == Op::Parameter)
        {
            self.counters.iter().position(|it| it.value == used).into_iter().for_each(|at| inside[at] += 1);
        }
        let counters = self.counters.iter().zip(inside).filter(|(it, inside)| self.uses.of(it.value).count > *inside);
        outlived.0.extend(counters.map(|(&counter, _)| (self.round, counter)));
    }
}

impl Outlived {
    /// Takes each old value from the next, on the edge that leaves its loop. `flow` is out of date afterwards.
    pub fn recompute(self, dag: &mut Dag, flow: &Flow) {
        let (known_blocks, mut old_values) = (dag.blocks.len(), FxHashMap::default());
        for own in self.0.chunk_by(|one, other| one.0.id == other.0.id) {
            let Round { id, back, .. } = own[0].0;
            let Some(exit) = dag.blocks[back.0].edges.range().find(|&edge| edge != back.1) else { continue };
            let (edge, after) = (dag.edge_pool[exit], dag.add_block(&[]));
            dag.origin = dag[own[0].1.next].origin;
            dag.open(after);
            old_values.extend(own.iter().map(|(_, it)| (it.value, (id, dag.offset(it.next, -it.step)))));
            let arguments = dag.arguments(&edge).to_vec();
            dag.jump(edge.to, &arguments);
            dag.edge_pool[exit] = Edge { to: after, arguments: Slice::default(), ..edge };
        }
        for block in (0..dag.blocks.len()).filter(|_| !old_values.is_empty()).map(Block::new) {
            let replace = |used: &mut Value| {
                let is_inside = |id| block.index() < known_blocks && flow.loops.contains(id, block.index());
                *used = old_values.get(used).filter(|found| !is_inside(found.0)).map_or(*used, |found| found.1);
            };
            for position in dag.blocks[block].nodes.range() {
                dag.operands_mut(dag.order[position]).iter_mut().for_each(replace);
            }
            for edge in dag.blocks[block].edges.range() {
                dag.edge_pool[edge].arguments.of_mut(&mut dag.values).iter_mut().for_each(replace);
            }
        }
    }
}
