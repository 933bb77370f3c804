//! Puts before a loop with a mask for the end of an array a copy of it without that mask.
//!
//! The copy runs for as long as a scalar test says that all lanes are active, and then hands its variables to the loop
//! itself. Either may leave by the loop's exits.
//!
//! Where a masked turn costs little, the copy leaves the last turn to the loop even if that is full. A short loop of
//! uncertain length then has one branch that is hard to predict, as it had before, and not two.

use base::{Idx, Slice};
use ops::{Access, Op};
use rustc_hash::FxHashMap;

use super::bounds::Bound;
use super::{mask_of, masked_access};
use crate::analysis::Flow;
use crate::dag::{Dag, Emit, Jump, UseCounts, Value, Values};
use crate::function::Block;
use crate::loops::induction::{Round, round};
use crate::patterns::Rules;

const MOST_NODES: usize = 400;
/// Each takes a pass over the function.
const MOST_LOOPS: usize = 16;
const DEEPEST_TEST: u32 = 8;

/// A mask, and a scalar truth value that holds only if all its lanes are active.
#[derive(Clone, Copy)]
pub struct Tail {
    pub mask: Value,
    pub is_full: Value,
}

struct Peeler<'p> {
    dag: &'p mut Dag,
    flow: &'p Flow,
    round: Round,
    blocks: Vec<Block>,
}

pub fn peel(dag: &mut Dag, rules: &Rules<'_>, flow: &mut Flow, uses: &mut UseCounts, tails: &[Tail]) {
    let mut done: Vec<Block> = Vec::new();
    for tail in tails.iter().filter(|tail| dag[tail.mask].block.some().is_some()).take(MOST_LOOPS).collect::<Vec<_>>() {
        dag.analyze(flow);
        uses.count(dag, flow.loops.order());
        let innermost = flow.loops.innermost(dag[tail.mask].block.index());
        let Some(round) = innermost.and_then(|id| round(dag, flow, id)).filter(|it| !done.contains(&it.header)) else {
            continue;
        };
        let blocks = flow.loops.blocks(round.id).iter().map(|&block| Block(block)).collect();
        let mut peeler = Peeler { dag, flow, round, blocks };
        let own: Vec<Tail> = tails
            .iter()
            .copied()
            .filter(|it| peeler.is_inside(it.mask) && peeler.is_foreseen(it.is_full, DEEPEST_TEST))
            .collect();
        if !own.is_empty() && peeler.can_be_copied() && peeler.close(uses) {
            let end = peeler.foreseen_end().filter(|_| peeler.is_cheap_when_masked(rules));
            peeler.copy(uses, &own, end);
            peeler.mark_partial(&own);
        }
        done.push(round.header);
    }
}

impl Peeler<'_> {
    fn is_inside(&self, value: Value) -> bool {
        self.dag[value].block.some().is_some_and(|block| self.blocks.contains(&block))
    }

    /// The positions in the pool of the edges that leave the loop.
    fn exits(&self) -> impl Iterator<Item = usize> {
        let edges = self.blocks.iter().flat_map(|&block| self.dag.blocks[block].edges.range());
        edges.filter(|&edge| !self.blocks.contains(&self.dag.edge_pool[edge].to))
    }

    /// Whether a scalar can be computed as soon as a turn begins.
    fn is_foreseen(&self, value: Value, depth: u32) -> bool {
        let node = &self.dag[value];
        let has_operands = || depth > 0 && self.dag.operands(value).iter().all(|&it| self.is_foreseen(it, depth - 1));
        !self.is_inside(value)
            || node.op == Op::Parameter && node.block == self.round.header
            || node.op.is_pure() && node.op != Op::Freeze && !node.vt.is_vector() && has_operands()
    }

    /// The condition at the end of a turn and the value for which another follows, if it is known from the start.
    fn foreseen_end(&self) -> Option<(Value, bool)> {
        let (latch, back) = self.round.back;
        let [condition] = self.dag.as_op(*self.dag.listed(latch).last()?, Op::BrCond)?;
        let leaves = self.dag.edges(latch).iter().any(|edge| !self.blocks.contains(&edge.to));
        let if_true = back == self.dag.blocks[latch].edges.start as usize;
        (leaves && self.is_foreseen(condition, DEEPEST_TEST)).then_some((condition, if_true))
    }

    /// Whether all that is masked is loads, and the CPU has masked loads of their types.
    fn is_cheap_when_masked(&self, rules: &Rules<'_>) -> bool {
        let mut nodes = self.blocks.iter().flat_map(|&block| self.dag.listed(block)).map(|&node| &self.dag[node]);
        nodes.all(|node| match node.op {
            Op::MaskedLoad | Op::Gather => rules.has_pattern(Op::MaskedLoad, node.vt),
            op => !matches!(op, Op::MaskedStore | Op::Scatter),
        })
    }

    fn can_be_copied(&self) -> bool {
        let dag = &*self.dag;
        let nodes = || self.blocks.iter().flat_map(|&block| dag.listed(block)).map(|&node| dag[node].op);
        let is_plain = |op: Op| {
            op != Op::Result
                && (!op.has_effect() || op.accesses_memory() || matches!(op, Op::Br | Op::BrCond | Op::Prefetch))
        };
        nodes().count() <= MOST_NODES
            && nodes().all(is_plain)
            && self.blocks.iter().all(|&block| !dag.blocks[block].is_address_taken)
    }

    /// Lets all that is used after the loop leave it as arguments. Says whether that could be done.
    fn close(&mut self, uses: &UseCounts) -> bool {
        let outside: Vec<Block> =
            self.flow.loops.order().iter().map(|&it| Block(it)).filter(|it| !self.blocks.contains(it)).collect();
        let dag = &*self.dag;
        let mentions = |&block: &Block| {
            let operands = dag.listed(block).iter().flat_map(|&node| dag.operands(node));
            operands.chain(dag.edges(block).iter().flat_map(|edge| dag.arguments(edge))).copied()
        };
        let mut escaping: Vec<Value> = outside.iter().flat_map(mentions).filter(|&it| self.is_inside(it)).collect();
        escaping.sort_unstable();
        escaping.dedup();
        let exits: Vec<usize> = self.exits().collect();
        let (&[exit], false) = (&exits[..], escaping.is_empty()) else { return escaping.is_empty() };
        let (edge, dag) = (self.dag.edge_pool[exit], &mut *self.dag);
        // What only dead nodes mention is not copied.
        let passed = |dag: &mut Dag, it: Value| if uses.of(it).count == 0 { dag.undef(dag.vt(it)) } else { it };
        let mut arguments: Vec<Value> = escaping.iter().map(|&it| passed(dag, it)).collect();
        arguments.extend_from_slice(dag.arguments(&edge));
        let landing = dag.add_block(&arguments.iter().map(|&it| dag.vt(it)).collect::<Vec<_>>());
        let parameters = Values::from_slice(dag.parameters(landing));
        let renamed = |value: &mut Value| *value = escaping.binary_search(value).map_or(*value, |at| parameters[at]);
        for block in outside {
            for node in dag.blocks[block].nodes.range() {
                dag.operands_mut(dag.order[node]).iter_mut().for_each(renamed);
            }
            for edge in dag.blocks[block].edges.range() {
                dag.edge_pool[edge].arguments.of_mut(&mut dag.values).iter_mut().for_each(renamed);
            }
        }
        dag.enter(landing);
        dag.jump(edge.to, &parameters[escaping.len()..]);
        (dag.edge_pool[exit].to, dag.edge_pool[exit].arguments) = (landing, Slice::append(&mut dag.values, arguments));
        true
    }

    /// With an `end`, the copy takes only turns that another follows.
    fn copy(&mut self, uses: &UseCounts, tails: &[Tail], end: Option<(Value, bool)>) {
        let Round { header, entry, back, .. } = self.round;
        let mut copies: FxHashMap<Value, Value> = FxHashMap::default();
        let mut twins: FxHashMap<Block, Block> = FxHashMap::default();
        for &block in &self.blocks {
            let twin =
                self.dag.add_block(&self.dag.parameters(block).iter().map(|&it| self.dag.vt(it)).collect::<Vec<_>>());
            copies.extend(self.dag.parameters(block).iter().copied().zip(self.dag.parameters(twin).iter().copied()));
            twins.insert(block, twin);
        }
        copies.extend(tails.iter().map(|tail| (tail.mask, self.dag.int(self.dag.vt(tail.mask), -1))));
        let [first_test, next_test] = [(); 2].map(|()| self.dag.add_block(&[]));
        let latest = |copies: &FxHashMap<Value, Value>, values: &[Value]| -> Values {
            values.iter().map(|value| *copies.get(value).unwrap_or(value)).collect()
        };
        let dag = &mut *self.dag;
        dag.forget_recent();
        for &block in &self.blocks {
            dag.enter(twins[&block]);
            for value in dag.listed(block).to_vec() {
                let (node, operands) = (dag[value], latest(&copies, dag.operands(value)));
                dag.origin = node.origin;
                let copy = match (node.op, &operands[..]) {
                    _ if copies.contains_key(&value) || uses.of(value).count == 0 && !dag.has_effect(value) => continue,
                    (Op::MaskedLoad | Op::MaskedStore, &[a, b, c]) => {
                        masked_access(dag, node.op, [a, b, c], dag.access(value))
                    }
                    (Op::BrCond, _) if block == back.0 && end.is_some() => continue,
                    _ if node.op.ends_block() => {
                        let terminator = dag.make(node.op, node.vt, &operands, node.payload, node.flags);
                        dag.list(terminator);
                        terminator
                    }
                    _ => dag.node(node.op, node.vt, &operands, node.payload, node.flags),
                };
                copies.insert(value, copy);
            }
            if block == back.0 && end.is_some() {
                dag.jump(next_test, &[]);
                continue;
            }
            let edges: Vec<_> =
                dag.edges(block).iter().map(|edge| (*edge, latest(&copies, dag.arguments(edge)))).collect();
            let jumps = edges.iter().map(|(edge, arguments)| match edge.to == header {
                true => Jump::to(next_test, &[]).weighing(edge.weight),
                false => Jump::to(*twins.get(&edge.to).unwrap_or(&edge.to), arguments).weighing(edge.weight),
            });
            dag.set_edges(&jumps.collect::<Vec<_>>());
        }
        let [start, next] = [entry.1, back.1].map(|edge| latest(&copies, dag.arguments(&dag.edge_pool[edge])));
        (dag.edge_pool[entry.1].to, dag.edge_pool[entry.1].arguments) = (first_test, Slice::default());
        let mut fixed = FxHashMap::default();
        let bound = end.and_then(|(condition, if_true)| Bound::of(self.dag, self.round, condition, if_true));
        // A wrapped count is undefined only once the latch branches on it, so every turn must come to the latch.
        let reaches_latch = self.exits().count() == 1 && self.flow.loops.all()[self.round.id].height == 1;
        let bound = bound.filter(|bound| reaches_latch && !self.is_inside(bound.limit));
        let is_lasting = |tail: &&Tail| bound.is_some_and(|bound| bound.keeps_true(self.dag, tail.is_full));
        let open: Vec<Tail> = tails.iter().filter(|tail| !is_lasting(tail)).copied().collect();
        for (test, arguments, tails) in [(first_test, start, tails), (next_test, next, &open)] {
            self.dag.enter(test);
            let wanted = end.into_iter().chain(tails.iter().map(|tail| (tail.is_full, true)));
            let foresee = |(condition, if_true): (Value, bool)| {
                let condition = self.foreseen(condition, &arguments, &mut fixed).0;
                if if_true { condition } else { self.dag.with(Op::Xor, condition, 1) }
            };
            let tests: Values = wanted.map(foresee).collect();
            let all =
                tests.into_iter().reduce(|one, other| self.dag.binary(Op::And, one, other)).expect("there is a tail");
            self.dag.branch(
                all,
                Jump::to(twins[&header], &arguments).weighing(64),
                Jump::to(header, &arguments).weighing(8),
            );
        }
    }

    /// The loop itself is left with the turns that the copy does not take, which is seldom more than one.
    fn mark_partial(&mut self, tails: &[Tail]) {
        let (latch, back) = self.round.back;
        for edge in self.dag.blocks[latch].edges.range() {
            self.dag.edge_pool[edge].weight = if edge == back { 4 } else { 16 };
        }
        for position in self.blocks.iter().flat_map(|&block| self.dag.blocks[block].nodes.range()).collect::<Vec<_>>() {
            let node = self.dag.order[position];
            if mask_of(self.dag, node).is_some_and(|mask| tails.iter().any(|tail| tail.mask == mask)) {
                self.dag[node].payload = self.dag.add_access(Access { is_partial: true, ..self.dag.access(node) });
            }
        }
    }

    /// What a value will be in the turn that starts with these arguments, and whether it is the same in every turn.
    /// Those that are go to `fixed`, and are computed only once.
    fn foreseen(&mut self, value: Value, arguments: &[Value], fixed: &mut FxHashMap<Value, Value>) -> (Value, bool) {
        if let Some(known) = fixed.get(&value).copied().or((!self.is_inside(value)).then_some(value)) {
            return (known, true);
        }
        if let Some(position) = self.dag.parameters(self.round.header).iter().position(|&it| it == value) {
            return (arguments[position], false);
        }
        let (node, operands) = (self.dag[value], Values::from_slice(self.dag.operands(value)));
        let (operands, are_fixed): (Values, Vec<bool>) =
            operands.into_iter().map(|it| self.foreseen(it, arguments, fixed)).unzip();
        let (made, is_fixed) =
            (self.dag.node(node.op, node.vt, &operands, node.payload, node.flags), !are_fixed.contains(&false));
        fixed.extend(is_fixed.then_some((value, made)));
        (made, is_fixed)
    }
}
