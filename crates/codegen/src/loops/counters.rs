//! Makes loops cheap on a CPU whose ALU is narrower than an address.
//!
//! An element of an array that a counter indexes gets a pointer of its own, unless an address can add the counter. A
//! counter whose range allows becomes one word wide. One that is then needed only to end its loop counts down to zero,
//! or gives way to a comparison of the pointer. All this works on the DAG as built, and changes nodes in place.
//! On other CPUs, the description may ask for the pointers in vector loops.

mod indices;
mod words;

use base::{Idx, Slice};
use ops::{CondCode, Extension, Flags, Op, Vt, low_mask};

use self::words::Words;
use super::induction::{Round, lengthened, round, sum};
use crate::analysis::Flow;
use crate::dag::{Comparison, Dag, Emit, Payload, UseCounts, Value};
use crate::function::Block;
use crate::patterns::Rules;

/// Each pointer takes a register of the few that can hold an address.
const MOST_POINTERS: usize = 3;
/// An element that fewer of the rounds touch is not worth a pointer.
const USUAL: f32 = 0.3;

#[derive(Clone, Copy)]
struct Counter {
    value: Value,
    next: Value,
    start: Value,
    step: i64,
}

/// `base + counter * scale + offset`. The base does not change in the loop, and may be `NONE`.
#[derive(Clone, Copy, PartialEq)]
struct Line {
    counter: Value,
    scale: i64,
    base: Value,
    offset: i64,
}

/// A variable that follows a line, with its value for the next round.
#[derive(Clone, Copy)]
struct Pointer {
    line: Line,
    value: Value,
    next: Value,
}

/// The loop goes on while `tested` is not `bound`, or is below it.
#[derive(Clone, Copy)]
struct Exit {
    test: Value,
    tested: Value,
    bound: Value,
    is_exact: bool,
}

struct Loop<'a> {
    dag: &'a mut Dag,
    flow: &'a Flow,
    uses: &'a UseCounts,
    round: Round,
}

pub fn run(dag: &mut Dag, rules: &Rules<'_>, flow: &mut Flow, uses: &mut UseCounts) {
    if rules.paired == Vt::NONE {
        return vector_loops(dag, flow, uses);
    }
    dag.analyze(flow);
    uses.count(dag, flow.loops.order());
    let mut rounds: Vec<Round> = flow.loops.all().ids().filter_map(|id| round(dag, flow, id)).collect();
    rounds.sort_by_key(|round| flow.loops.all()[round.id].depth);
    let mut words = Words { word: rules.alu, small: Default::default() };
    rounds.iter().for_each(|&round| Loop { dag, flow, uses, round }.find_small_counter(&mut words));
    if dag.tuning.index_bits != 0 {
        indices::run(dag, flow, uses, &words.small, words.word);
        uses.count(dag, flow.loops.order());
    }
    let pointers: Vec<_> = rounds.iter().map(|&round| Loop { dag, flow, uses, round }.add_pointers(&words)).collect();
    uses.count(dag, flow.loops.order());
    for (round, pointers) in rounds.into_iter().zip(pointers) {
        Loop { dag, flow, uses, round }.lighten(&words, &pointers);
    }
    super::narrowing::run(dag, rules, flow);
    dag.forget_recent();
}

/// Gives pointers to the loops that are one block, and that access vectors.
fn vector_loops(dag: &mut Dag, flow: &mut Flow, uses: &mut UseCounts) {
    if dag.tuning.vector_loop_pointers == 0 || !dag.nodes.iter().any(|node| node.vt.is_vector()) {
        return;
    }
    dag.analyze(flow);
    let rounds = flow.loops.all().ids().filter_map(|id| round(dag, flow, id));
    let rounds: Vec<Round> = rounds.filter(|round| round.header == round.back.0).collect();
    let add_pointers = |&round: &Round| {
        let mut own = Loop { dag, flow, uses, round };
        let elements = own.vector_elements();
        own.point_at(elements)
    };
    let pointers: Vec<_> = rounds.iter().map(add_pointers).collect();
    uses.count(dag, flow.loops.order());
    for (round, pointers) in rounds.into_iter().zip(pointers) {
        let mut own = Loop { dag, flow, uses, round };
        // Each round accesses memory through the pointer, so that cannot go all the way round.
        if let Some((counter, exit)) = own.exit().filter(|&(counter, exit)| exit.is_exact && own.is_idle(counter, exit))
            && let Some(&pointer) = pointers.iter().find(|it| it.line.counter == counter.value)
        {
            own.retire(counter, exit, pointer);
        }
    }
    dag.forget_recent();
}

impl Loop<'_> {
    /// The addresses that follow a line, as `elements` gives them, if the loop accesses vectors and has few arrays.
    fn vector_elements(&self) -> Vec<(Value, Line)> {
        let dag = &*self.dag;
        let is_access = |&node: &Value| matches!(dag[node].op, Op::Load | Op::Store | Op::TargetEffect);
        let moves_vector = |node: Value| [node].iter().chain(dag.operands(node)).any(|&it| dag.vt(it).is_vector());
        if !self.nodes().filter(is_access).any(moves_vector) {
            return Vec::new();
        }
        let addresses = self.nodes().filter(is_access).filter_map(|node| dag.operands(node).last().copied());
        let addresses = addresses.filter(|&node| dag[node].op == Op::Add && dag.vt(node) == dag.pointer);
        let mut found: Vec<_> = addresses.filter_map(|node| Some((node, self.line(node, 6)?))).collect();
        found.retain(|(_, line)| line.base != Value::NONE && (1..1 << 16).contains(&line.scale.unsigned_abs()));
        let key = |line: &Line| (line.counter, line.scale, line.base);
        found.sort_by_key(|(node, line)| (key(line), line.offset, *node));
        found.dedup_by_key(|it| it.0);
        let arrays = found.chunk_by(|a, b| key(&a.1) == key(&b.1)).count();
        if arrays <= dag.tuning.vector_loop_pointers as usize { found } else { Vec::new() }
    }

    /// Whether a counter serves only to end its loop.
    fn is_idle(&self, counter: Counter, exit: Exit) -> bool {
        self.uses.of(counter.value).count + self.uses.of(counter.next).count == 3 && self.uses.of(exit.test).count == 1
    }

    fn counter(&self, value: Value) -> Option<Counter> {
        let position = self.dag.parameters(self.round.header).iter().position(|&parameter| parameter == value)?;
        let [start, next] =
            [self.round.entry.1, self.round.back.1].map(|edge| self.dag.arguments(&self.dag.edge_pool[edge])[position]);
        let (_, step) =
            sum(self.dag, next).filter(|&(old, step)| old == value && step != 0 && step.unsigned_abs() < 1 << 16)?;
        Some(Counter { value, next, start, step })
    }

    fn is_fixed(&self, value: Value) -> bool {
        self.dag[value].block.some().is_none_or(|block| !self.flow.loops.contains(self.round.id, block.index()))
    }

    fn nodes(&self) -> impl Iterator<Item = Value> {
        self.flow.loops.blocks(self.round.id).iter().flat_map(|&block| self.dag.listed(Block(block))).copied()
    }

    fn line(&self, value: Value, depth: u32) -> Option<Line> {
        let dag = &*self.dag;
        if dag[value].op == Op::Parameter {
            return self.counter(value).map(|_| Line { counter: value, scale: 1, base: Value::NONE, offset: 0 });
        }
        let depth = depth.checked_sub(1).filter(|_| !self.is_fixed(value))?;
        if let Some((term, constant)) = sum(dag, value) {
            return self.line(term, depth).map(|line| Line { offset: line.offset.wrapping_add(constant), ..line });
        }
        let &[left, right] = dag.operands(value) else { return None };
        let plain = |term| self.line(term, depth).filter(|line| line.base == Value::NONE);
        let scaled = |factor: i64| {
            plain(left).map(|it| Line {
                scale: it.scale.wrapping_mul(factor),
                offset: it.offset.wrapping_mul(factor),
                ..it
            })
        };
        match dag[value].op {
            Op::Shl => scaled(1_i64.checked_shl(dag.unsigned(right)?.try_into().ok()?)?),
            Op::Mul => scaled(dag.signed(right)?),
            Op::Add if self.is_fixed(left) => plain(right).map(|line| Line { base: left, ..line }),
            Op::Add if self.is_fixed(right) => plain(left).map(|line| Line { base: right, ..line }),
            _ => None,
        }
    }

    /// The addresses that follow a line, with the lowest offsets first.
    fn elements(&mut self) -> Vec<(Value, Line)> {
        let usual = USUAL * self.flow.frequency(self.round.header.index());
        let has_calls = self.nodes().any(|node| self.dag[node].op == Op::AbstractCall);
        let is_address = |&node: &Value| {
            self.dag[node].op == Op::Add && self.uses.of(node).as_address > 0 && sum(self.dag, node).is_none()
        };
        let mut found: Vec<_> =
            self.nodes().filter(is_address).filter_map(|node| Some((node, self.line(node, 4)?))).collect();
        found.retain(|(_, line)| line.base != Value::NONE && (!has_calls || line.scale > 2));
        for (_, line) in &mut found {
            if let node @ crate::dag::Node { op: Op::GlobalAddress, .. } = self.dag[line.base] {
                (line.base, line.offset) =
                    (self.dag.with_symbol_offset(line.base, 0), line.offset.wrapping_add(node.number()));
            }
        }
        let key = |line: &Line| (line.counter, line.scale, line.base);
        let is_usual = |node: Value| self.flow.frequency(self.dag[node].block.index()) >= usual;
        let mut worthy: Vec<_> = found.iter().filter(|it| is_usual(it.0)).map(|it| key(&it.1)).collect();
        worthy.sort_unstable();
        worthy.dedup();
        worthy.truncate(MOST_POINTERS);
        found.retain(|(_, line)| worthy.contains(&key(line)));
        found.sort_by_key(|(_, line)| (key(line), line.offset));
        found
    }

    fn add_pointers(&mut self, words: &Words) -> Vec<Pointer> {
        let elements = self.unindexed_elements(words);
        self.point_at(elements)
    }

    fn point_at(&mut self, elements: Vec<(Value, Line)>) -> Vec<Pointer> {
        let mut pointers: Vec<Pointer> = Vec::new();
        for (node, line) in elements {
            let known = pointers.last().copied().filter(|last| Line { offset: line.offset, ..last.line } == line);
            let Some(pointer) = known.or_else(|| self.add_pointer(line)) else { continue };
            pointers.extend(known.is_none().then_some(pointer));
            let distance = self.dag.index(line.offset.wrapping_sub(pointer.line.offset));
            self.dag.redefine(node, Op::Add, &[pointer.value, distance]);
        }
        pointers
    }

    /// The line's value for this value of its counter, computed before the loop.
    fn at(&mut self, line: Line, count: Value) -> Value {
        self.dag.before_end(self.round.entry.0, |dag| {
            let scaled = dag.with(Op::Mul, count, line.scale);
            let start = dag.binary(Op::Add, line.base, scaled);
            dag.offset(start, line.offset)
        })
    }

    fn add_pointer(&mut self, line: Line) -> Option<Pointer> {
        let counter = self.counter(line.counter)?;
        let first = self.at(line, counter.start);
        let (value, next) = self.add_variable(first, counter.step.wrapping_mul(line.scale));
        Some(Pointer { line, value, next })
    }

    /// Returns the variable, and its value for the next round.
    fn add_variable(&mut self, first: Value, step: i64) -> (Value, Value) {
        let Round { header, entry, back, .. } = self.round;
        let dag = &mut *self.dag;
        let value = dag.make_parameter(header, dag.vt(first));
        let next = dag.before_end(back.0, |dag| dag.offset(value, step));
        dag.blocks[header].parameters = lengthened(&mut dag.values, dag.blocks[header].parameters, value);
        for (edge, argument) in [(entry.1, first), (back.1, next)] {
            dag.edge_pool[edge].arguments = lengthened(&mut dag.values, dag.edge_pool[edge].arguments, argument);
        }
        (value, next)
    }

    /// The test of a counter that ends each round.
    fn exit(&self) -> Option<(Counter, Exit)> {
        let dag = &*self.dag;
        let [test] = dag.as_op(*dag.listed(self.round.back.0).last()?, Op::BrCond)?;
        let Comparison { code, left: tested, right: bound } = dag.comparison(test)?;
        let goes_on_if_true = dag.blocks[self.round.back.0].edges.start as usize == self.round.back.1;
        let leaves =
            dag.edges(self.round.back.0).iter().any(|edge| !self.flow.loops.contains(self.round.id, edge.to.index()));
        let code = if goes_on_if_true { code } else { code.inverted(false) };
        let counter =
            self.counter(tested).or_else(|| self.counter(sum(dag, tested)?.0).filter(|it| it.next == tested))?;
        let exit = Exit { test, tested, bound, is_exact: code == CondCode::Ne };
        (leaves && self.is_fixed(bound) && matches!(code, CondCode::Ne | CondCode::Ult)).then_some((counter, exit))
    }

    /// The first and the last value of a counter and its `next`, if they are constants and it does not wrap between.
    fn range(&self, counter: Counter, exit: Exit) -> Option<[i64; 2]> {
        let [start, bound] =
            [counter.start, exit.bound].map(|value| self.dag.unsigned(value).and_then(|it| i32::try_from(it).ok()));
        let (start, bound) = (i64::from(start?), i64::from(bound?));
        let last = bound + if exit.tested == counter.next { 0 } else { counter.step };
        let is_reached = (last - start) / counter.step > 0 && (last - start) % counter.step == 0;
        match exit.is_exact {
            true => is_reached.then_some([start, last]),
            false => (counter.step > 0 && start < bound).then_some([start, last + counter.step - 1]),
        }
    }

    /// Whether a counter and its `next` always fit `bits`.
    fn fits(&self, counter: Counter, exit: Exit, bits: u32) -> bool {
        if let Some(range) = self.range(counter, exit) {
            return range.iter().all(|end| (0..=low_mask(bits) as i64).contains(end));
        }
        // A counter that missed its bound would wrap, which its flags rule out unless the loop ends in another way.
        let flag = if counter.step > 0 { Flags::NO_UNSIGNED_WRAP } else { Flags::NO_SIGNED_WRAP };
        let blocks = self.flow.loops.blocks(self.round.id).iter().map(|&block| Block(block));
        let mut edges = blocks.filter(|&block| block != self.round.back.0).flat_map(|block| self.dag.edges(block));
        (exit.is_exact && exit.tested == counter.next && self.dag[counter.next].flags.has(flag))
            && [counter.start, exit.bound].iter().all(|&end| self.dag.fits_unsigned(end, bits))
            && edges.all(|edge| self.flow.loops.contains(self.round.id, edge.to.index()))
            && self.nodes().all(|node| {
                matches!(self.dag[node].op, Op::Load | Op::Store | Op::Br | Op::BrCond) || !self.dag.has_effect(node)
            })
    }

    fn narrow(&mut self, counter: Counter, word: Vt) {
        let Round { header, entry, back, .. } = self.round;
        let dag = &mut *self.dag;
        let first = dag.before_end(entry.0, |dag| dag.resize(counter.start, word, Extension::Any));
        let (narrow, position) = super::narrowing::narrow_parameter(dag, header, counter.value, word);
        let step = dag.constant(word, counter.step);
        let next = dag.insert_before(counter.next, Op::Add, word, &[narrow, step]);
        dag.redefine(counter.next, Op::ZeroExtend, &[next]);
        for (edge, argument) in [(entry.1, first), (back.1, next)] {
            dag.values[dag.edge_pool[edge].arguments.start as usize + position] = argument;
        }
    }

    /// The value of `next` in the last round of a loop that ends exactly at its bound.
    fn last(&mut self, counter: Counter, exit: Exit) -> Value {
        if exit.tested == counter.next {
            return exit.bound;
        }
        self.dag.before_end(self.round.entry.0, |dag| dag.offset(exit.bound, counter.step))
    }

    fn retire(&mut self, counter: Counter, exit: Exit, pointer: Pointer) {
        let last = self.last(counter, exit);
        let end = self.at(pointer.line, last);
        self.end_when_equal(counter, exit, [pointer.next, end]);
    }

    /// Ends the loop by two other values, and drops the counter.
    fn end_when_equal(&mut self, counter: Counter, exit: Exit, compared: [Value; 2]) {
        let Round { header, entry, back, .. } = self.round;
        let dag = &mut *self.dag;
        let condition = Payload::condition(dag[exit.test].condition());
        let test = dag.before_end(back.0, |dag| dag.node(Op::SetCc, Vt::I1, &compared, condition, Flags::NONE));
        let branch = dag.listed(back.0)[dag.listed(back.0).len() - 1];
        dag.operands_mut(branch)[0] = test;
        // The counter keeps its first value, and so is no longer a variable.
        let position =
            dag.parameters(header).iter().position(|&it| it == counter.value).expect("a counter is a parameter");
        let without = |pool: &mut Vec<Value>, values: &mut Slice| {
            values.of_mut(pool)[position..].rotate_left(1);
            values.len -= 1;
        };
        without(&mut dag.values, &mut dag.blocks[header].parameters);
        [entry.1, back.1].into_iter().for_each(|edge| without(&mut dag.values, &mut dag.edge_pool[edge].arguments));
        dag.retire(counter.value);
    }
}
