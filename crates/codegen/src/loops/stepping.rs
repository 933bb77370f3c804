//! Lets loads and stores step their address, on a CPU with post-increment or pre-decrement addressing.
//!
//! A *run* is a row of accesses in one block that go through memory without a gap, starting at some base. If the block
//! also adds the length of the run to that base, the run gives the sum for nothing. If nothing else needs the base, the
//! run needs no offsets, which not every register may be able to take.

use base::Slice;
use ops::{Flags, Op, Vt};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::analysis::Flow;
use crate::dag::{Dag, Payload, UseCounts, Value};
use crate::function::Block;
use crate::patterns::{Anything, Matcher, Rules, View};

/// What a block does with one base. Each node comes with its position and its offset.
#[derive(Default)]
struct Traffic {
    accesses: SmallVec<[(usize, Value, i64); 4]>,
    sums: SmallVec<[(usize, Value, i64); 4]>,
}

struct Stepper<'a> {
    dag: &'a mut Dag,
    rules: &'a Rules<'a>,
    uses: &'a UseCounts,
    matcher: Box<Matcher>,
    /// The position in its block of the first user of each node, for the blocks so far.
    first_uses: FxHashMap<(Block, Value), usize>,
    /// For each access that steps, the node that is its new address.
    results: FxHashMap<Value, Value>,
}

/// Leaves `uses` up to date.
pub fn run(dag: &mut Dag, rules: &Rules<'_>, flow: &Flow, uses: &mut UseCounts) {
    if !rules.has_stepping {
        return;
    }
    let (matcher, first_uses, results) = Default::default();
    let mut stepper = Stepper { dag, rules, uses, matcher, first_uses, results };
    flow.loops.order().iter().for_each(|&block| stepper.visit(Block(block)));
    uses.count(dag, flow.loops.order());
}

impl Stepper<'_> {
    fn visit(&mut self, block: Block) {
        let mut bases: Vec<(Value, Traffic)> = self.survey(block).into_iter().collect();
        bases.retain(|(_, traffic)| !traffic.accesses.is_empty());
        bases.sort_unstable_by_key(|(_, traffic)| traffic.accesses[0].0);
        self.results.clear();
        for (base, traffic) in &bases {
            let _ = self.step_to_sum(block, *base, traffic) || self.step_without_sum(block, *base, traffic);
        }
        if self.results.is_empty() {
            return;
        }
        let start = self.dag.order.len();
        for position in self.dag.blocks[block].nodes.range() {
            let value = self.dag.order[position];
            let source = self.dag.as_op(value, Op::Result).and_then(|[source]| self.results.get(&source));
            if source != Some(&value) {
                self.dag.order.push(value);
                self.dag.order.extend(self.results.get(&value));
            }
        }
        self.dag.blocks[block].nodes = Slice::since(start, &self.dag.order);
    }

    fn survey(&mut self, block: Block) -> FxHashMap<Value, Traffic> {
        let dag = &*self.dag;
        let mut bases = FxHashMap::<Value, Traffic>::default();
        self.first_uses.clear();
        for (position, &value) in dag.listed(block).iter().enumerate() {
            let whole = dag.wholes.get(&value).map_or(&[][..], |&whole| dag.operands(whole));
            for &operand in dag.operands(value).iter().chain(whole) {
                self.first_uses.entry((block, operand)).or_insert(position);
            }
            if self.uses.of(value).count == 0 && !dag.has_effect(value) {
                continue;
            }
            if let (Op::Load | Op::Store, Some(&address)) = (dag[value].op, dag.operands(value).last())
                && !dag.access(value).memory.is_scalable()
            {
                let sum = dag.offset_from(address).filter(|_| dag[address].block == block);
                let (base, offset) = sum.unwrap_or((address, 0));
                bases.entry(base).or_default().accesses.push((position, value, offset));
            } else if let Some((base, offset)) = dag.offset_from(value) {
                bases.entry(base).or_default().sums.push((position, value, offset));
            }
        }
        bases.retain(|&base, _| !dag[base].op.floats());
        bases
    }

    /// The accesses that go from the base up to `end`, or down to it, each with its position.
    fn find_run(&mut self, traffic: &Traffic, end: i64) -> Option<SmallVec<[(usize, Value); 4]>> {
        let mut run = SmallVec::new();
        let mut reached = end;
        for &(position, access, offset) in traffic.accesses.iter().rev() {
            let size = i64::from(self.dag.access(access).memory.bytes()) >> self.dag.word_shift;
            let (is_next, before) =
                if end > 0 { (offset + size == reached, offset) } else { (offset == reached, offset + size) };
            if reached != 0 && is_next && self.stepping_op(access, end).is_some() {
                run.push((position, access));
                reached = before;
            }
        }
        run.reverse();
        (reached == 0 && !run.is_empty()).then_some(run)
    }

    /// The operation that does the access and steps in the direction of `towards`, if a pattern covers it.
    fn stepping_op(&mut self, access: Value, towards: i64) -> Option<Op> {
        let op = match (self.dag[access].op, towards > 0) {
            (Op::Load, true) => Op::PostLoad,
            (Op::Load, false) => Op::PreLoad,
            (Op::Store, true) => Op::PostStore,
            (Op::Store, false) => Op::PreStore,
            _ => return None,
        };
        let plain = std::mem::replace(&mut self.dag[access].op, op);
        let view = View { dag: self.dag, features: self.rules.features, uses: None };
        let start = self.rules.starts(self.dag, access)[0];
        let found = self.matcher.run(self.rules.target, &view, &Anything, start, access);
        self.dag[access].op = plain;
        found.map(|_| op)
    }

    fn step_to_sum(&mut self, block: Block, base: Value, traffic: &Traffic) -> bool {
        let is_kept = |&&(_, sum, _): &&(usize, Value, i64)| self.uses.of(sum).count > self.uses.of(sum).as_address;
        let sums: SmallVec<[_; 2]> = traffic.sums.iter().filter(is_kept).copied().collect();
        for (_, sum, end) in sums {
            let Some(run) = self.find_run(traffic, end) else { continue };
            // The last access of a run that goes down has the sum itself as its address.
            let last = run[run.len() - 1];
            let is_late = |&first: &usize| first > last.0 || first == last.0 && self.only_addresses(last.1, sum);
            if self.first_uses.get(&(block, sum)).is_none_or(is_late) {
                self.convert(block, base, &run, end, sum);
                return true;
            }
        }
        false
    }

    fn only_addresses(&self, access: Value, address: Value) -> bool {
        self.dag[access].op == Op::Load || self.dag.operand(access, 0) != address
    }

    /// If the block makes the base only for one run, all but the last access step.
    fn step_without_sum(&mut self, block: Block, base: Value, traffic: &Traffic) -> bool {
        let &[.., (_, last, end)] = &traffic.accesses[..] else { return false };
        let are_addresses = traffic.sums.iter().all(|it| self.uses.of(it.1).count == self.uses.of(it.1).as_address);
        let is_private = self.uses.of(base).count as usize <= traffic.accesses.len() && self.dag[base].block == block;
        let run = self.find_run(traffic, end).filter(|run| run.len() + 1 == traffic.accesses.len());
        let Some(run) = run.filter(|_| end > 0 && are_addresses && is_private) else { return false };
        let reached = self.new_address(block, last);
        self.convert(block, base, &run, end, reached);
        self.set_address(last, reached);
        true
    }

    fn new_address(&mut self, block: Block, like: Value) -> Value {
        let address = self.dag.make(Op::Result, self.dag.pointer, &[], Payload::NONE, Flags::NONE);
        (self.dag[address].block, self.dag[address].origin) = (block, self.dag[like].origin);
        address
    }

    fn set_address(&mut self, access: Value, address: Value) {
        let position = usize::from(self.dag.vt(access) == Vt::NONE);
        self.dag.operands_mut(access)[position] = address;
    }

    /// `sum` becomes the address that the run ends at.
    fn convert(&mut self, block: Block, mut address: Value, run: &[(usize, Value)], end: i64, sum: Value) {
        for (index, &(_, access)) in run.iter().enumerate() {
            self.dag[access].op = self.stepping_op(access, end).expect("a run has only accesses that can step");
            self.set_address(access, address);
            address = if index + 1 == run.len() { sum } else { self.new_address(block, access) };
            self.dag.redefine(address, Op::Result, &[access]);
            self.dag[address].payload = Payload::position(0);
            self.results.insert(access, address);
        }
    }
}
