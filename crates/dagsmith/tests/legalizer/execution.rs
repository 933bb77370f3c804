//! Runs a legal DAG on terms.
//!
//! All ways into a block are joined before it runs, and it runs under the guard that one of them is taken. The earliest
//! block that waits goes first, so a loop is unrolled to its end before what follows it.

use std::collections::{BTreeMap, HashMap};

use base::Idx;
use codegen::dag::{Dag, Value};
use codegen::function::{Block, Referent};
use logic::Term;
use ops::{Extension, Op, Vt};
use proof::graphs::{self, Graph};

/// Where the stack objects and the pooled constants lie, each in so many bytes.
const FRAME: i64 = 0x1000;
const POOL: i64 = 0x4000;
const ROOM: i64 = 64;

/// A guard, and the lanes of each argument.
type Arrival = (Term, Vec<Vec<Term>>);

pub struct Execution<'e, 'g> {
    dag: &'e Dag,
    graph: &'e mut Graph<'g>,
    /// The values of the block that is running, and those that any block has last given.
    fresh: HashMap<Value, graphs::Value>,
    joined: HashMap<Value, Vec<Term>>,
    guard: Term,
}

/// No block runs more often than `turns`.
pub fn run(dag: &Dag, graph: &mut Graph, turns: u32) -> Option<()> {
    let t = graph.terms();
    let mut execution = Execution { dag, graph, fresh: HashMap::new(), joined: HashMap::new(), guard: t.truth(true) };
    let order = reverse_postorder(dag);
    let mut waiting = BTreeMap::from([(0, (t.truth(true), Vec::new()))]);
    let mut visits = vec![0; order.len()];
    while let Some((rank, arrival)) = waiting.pop_first() {
        visits[rank] += 1;
        if visits[rank] > turns {
            execution.graph.claim(t.not(arrival.0), "loops too long");
            continue;
        }
        for (to, (guard, arguments)) in execution.block(order[rank], arrival)? {
            let rank = order.iter().position(|&block| block == to)?;
            if t.value(guard) != Some(0) {
                let (others, known) = waiting.entry(rank).or_insert((t.truth(false), arguments.clone()));
                *others = t.or(*others, guard);
                let lanes = known.iter_mut().flatten().zip(arguments.iter().flatten());
                lanes.for_each(|(known, &new)| *known = t.choose(guard, new, *known));
            }
        }
    }
    Some(())
}

fn reverse_postorder(dag: &Dag) -> Vec<Block> {
    fn visit(dag: &Dag, block: Block, seen: &mut Vec<Block>, done: &mut Vec<Block>) {
        if !seen.contains(&block) {
            seen.push(block);
            dag.edges(block).iter().for_each(|edge| visit(dag, edge.to, seen, done));
            done.insert(0, block);
        }
    }
    let mut done = Vec::new();
    visit(dag, Block(0), &mut Vec::new(), &mut done);
    // Whatever can get back to a loop's start must come before what follows the loop.
    let reaches = |from: Block, to: Block| {
        let mut seen = Vec::new();
        visit(dag, from, &mut seen, &mut Vec::new());
        seen.contains(&to)
    };
    let all = done.clone();
    done.sort_by_cached_key(|&block| all.iter().filter(|&&other| reaches(other, block)).count());
    done
}

impl Execution<'_, '_> {
    fn block(&mut self, block: Block, (guard, arguments): Arrival) -> Option<Vec<(Block, Arrival)>> {
        let (dag, t) = (self.dag, self.graph.terms());
        self.guard = guard;
        self.fresh.clear();
        for (&parameter, lanes) in dag.parameters(block).iter().zip(arguments) {
            let value = self.graph.value(dag.vt(parameter), lanes);
            self.define(parameter, value);
        }
        let (&last, nodes) = dag.listed(block).split_last()?;
        for &node in nodes {
            let value = self.node(node)?;
            self.define(node, value);
        }
        let taken = match dag[last].op {
            Op::BrCond => self.truth(dag.operand(last, 0))?,
            Op::Br | Op::Unreachable => t.truth(true),
            _ => return None,
        };
        let leave = |(edge, holds): (_, Term)| {
            let arguments = dag.arguments(edge).iter().map(|&it| self.lanes(it)).collect::<Option<_>>()?;
            Some((edge.to, (t.and(guard, holds), arguments)))
        };
        dag.edges(block).iter().zip([taken, t.not(taken)]).map(leave).collect()
    }

    fn define(&mut self, node: Value, value: graphs::Value) {
        let (t, new) = (self.graph.terms(), self.graph.lanes(value));
        self.fresh.insert(node, value);
        let known = self.joined.entry(node).or_insert(new.clone());
        known.iter_mut().zip(new).for_each(|(known, new)| *known = t.choose(self.guard, new, *known));
    }

    fn value(&mut self, node: Value) -> Option<graphs::Value> {
        match (self.fresh.get(&node), self.joined.get(&node)) {
            (Some(&value), _) => Some(value),
            (None, Some(lanes)) => Some(self.graph.value(self.dag.vt(node), lanes.clone())),
            (None, None) => self.node(self.dag.alternatives.get(&node).copied().unwrap_or(node)),
        }
    }

    fn lanes(&mut self, node: Value) -> Option<Vec<Term>> {
        self.value(node).map(|value| self.graph.lanes(value))
    }

    /// Patterns rely on a truth value being 0 or 1.
    fn truth(&mut self, node: Value) -> Option<Term> {
        let (t, bits) = (self.graph.terms(), self.lanes(node)?[0]);
        let is_proper = t.eq(bits, t.zext(t.bit(bits, 0), t.bits(bits)));
        self.graph.claim(t.implies(self.guard, is_proper), "branches on what is no truth value");
        Some(t.bit(bits, 0))
    }

    fn node(&mut self, value: Value) -> Option<graphs::Value> {
        let (dag, t, node) = (self.dag, self.graph.terms(), self.dag[value]);
        let (vt, all) = (node.vt, 0..node.vt.lanes() as usize);
        let lanes = match node.op {
            Op::Constant => vec![t.number(vt.bits(), node.number())],
            Op::ConstantSplat | Op::ConstantVector => {
                all.map(|at| Some(t.number(vt.bits(), dag.constant_lane(value, at)?))).collect::<Option<_>>()?
            }
            Op::Undef => all.map(|_| t.variable(vt.bits())).collect(),
            Op::FrameIndex => vec![t.number(16, FRAME + ROOM * node.frame_object().index() as i64)],
            Op::GlobalAddress => vec![t.offset(self.pooled(value)?, node.number())],
            Op::Load => self.load(value)?,
            Op::Store => self.store(value).map(|()| Vec::new())?,
            Op::Call => return self.call(value),
            Op::Result => vec![self.lanes(dag.operand(value, 0))?[node.position() as usize]],
            Op::Pin | Op::AssertZext | Op::AssertSext => self.lanes(dag.operand(value, 0))?,
            op => {
                let operands: Vec<_> = dag.operands(value).iter().map(|&it| self.value(it)).collect::<Option<_>>()?;
                let order = if op == Op::Shuffle { dag.words(value) } else { &[] };
                return self.graph.apply(op, vt, &operands, node.payload.number(), order);
            }
        };
        Some(self.graph.value(vt, lanes))
    }

    /// A routine of the runtime, whose words are as memory would hold them. It gives those of its result.
    fn call(&mut self, value: Value) -> Option<graphs::Value> {
        let (dag, t) = (self.dag, self.graph.terms());
        let (&callee, words) = dag.operands(value).split_first()?;
        let Referent::Named(name) = dag.info.addresses[dag[callee].address()].referent else { return None };
        let routines = [("mul", Op::Mul), ("div", Op::SDiv), ("udiv", Op::UDiv), ("mod", Op::SRem), ("umod", Op::URem)];
        let &(_, op) = routines.iter().find(|(stem, _)| dag.info.names[name as usize][2..].starts_with(stem))?;
        let words: Vec<_> = words.iter().map(|&word| Some(self.lanes(word)?[0])).collect::<Option<_>>()?;
        let in_order =
            |words: &[Term]| if dag.is_big_endian { words.iter().rev().copied().collect() } else { words.to_vec() };
        let operands: Vec<_> = words.chunks(words.len() / 2).map(|words| t.concat(&in_order(words))).collect();
        let result = t.operation(op, t.bits(operands[0]), &operands)?.value;
        Some(self.graph.value(Vt::NONE, in_order(&t.regroup(&[result], 16))))
    }

    /// Puts a pooled constant into memory, and gives its address.
    fn pooled(&mut self, value: Value) -> Option<Term> {
        let (t, info) = (self.graph.terms(), &self.dag.info);
        let Referent::Pool(entry) = info.addresses[self.dag[value].address()].referent else { return None };
        let start = POOL + ROOM * entry.index() as i64;
        for (&byte, address) in info.pool[entry].bytes.of(&info.bytes).iter().zip(start..) {
            self.graph.store(t.truth(true), t.number(16, address), t.constant(8, byte.into()));
        }
        Some(t.number(16, start))
    }

    fn load(&mut self, value: Value) -> Option<Vec<Term>> {
        let (t, access, vt) = (self.graph.terms(), self.dag.access(value), self.dag.vt(value));
        let address = self.lanes(self.dag.operand(value, 0))?[0];
        let extend = |lane: Term| match (access.extension, vt.bits() - t.bits(lane)) {
            (Extension::Any, more @ 1..) => t.concat(&[lane, t.variable(more)]),
            (Extension::Sign, _) => t.sext(lane, vt.bits()),
            _ => t.zext(lane, vt.bits()),
        };
        Some(load(self.graph, address, access.memory).into_iter().map(extend).collect())
    }

    fn store(&mut self, value: Value) -> Option<()> {
        let (t, bits) = (self.graph.terms(), self.dag.access(value).memory.bits());
        let address = self.lanes(self.dag.operand(value, 1))?[0];
        for (lane, at) in self.lanes(self.dag.operand(value, 0))?.into_iter().zip(0..) {
            self.graph.store(self.guard, t.offset(address, at * i64::from(bits / 8)), t.low(lane, bits));
        }
        Some(())
    }
}

pub fn load(graph: &Graph, address: Term, vt: Vt) -> Vec<Term> {
    let lane = |at: u32| graph.load(graph.terms().offset(address, (at * vt.bits() / 8).into()), vt.bits());
    (0..vt.lanes()).map(lane).collect()
}
