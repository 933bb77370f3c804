//! Arrays of records, on a CPU that can load and store them with a vector for each field.
//!
//! Vectorizers write that as one long access, with shuffles after a load or before a store. This pass finds those in the
//! DAG as built, and puts the prelude's `load_fields` and `store_fields` nodes in their place.

use base::Slice;
use ops::{Flags, Op, Vt};
use rustc_hash::FxHashMap;

use crate::analysis::Flow;
use crate::dag::{Dag, Emit, Payload, UseCounts, Value};
use crate::function::Block;
use crate::patterns::{Anything, Matcher, Rules, View};

/// How a long access is done: `rounds` nodes, each with `count` fields of the type `piece`.
#[derive(Clone, Copy)]
struct Plan {
    payload: Payload,
    piece: Vt,
    count: u32,
    rounds: u32,
}

struct Finder<'a> {
    dag: &'a mut Dag,
    rules: &'a Rules<'a>,
    uses: &'a UseCounts,
    matcher: Box<Matcher>,
    /// For each load, the shuffles that take a field of it, each with its number.
    fields: FxHashMap<Value, Vec<(Value, u32)>>,
    /// The access that is being replaced.
    access: Value,
}

pub fn run(dag: &mut Dag, rules: &Rules<'_>, flow: &mut Flow, uses: &mut UseCounts) {
    let changes_length = |value: Value| dag[value].op == Op::Shuffle && dag.vt(value) != dag.vt(dag.operand(value, 0));
    if dag.tuning.max_fields < 2 || !dag.nodes.ids().any(changes_length) {
        return;
    }
    dag.analyze(flow);
    uses.count(dag, flow.loops.order());
    let mut fields = FxHashMap::<Value, Vec<_>>::default();
    for shuffle in dag.nodes.ids().filter(|&value| uses.of(value).count > 0) {
        if let Some((load, field)) = field_of_load(dag, shuffle) {
            fields.entry(load).or_default().push((shuffle, field));
        }
    }
    let mut finder = Finder { dag, rules, uses, matcher: Box::default(), fields, access: Value::NONE };
    flow.loops.order().iter().for_each(|&block| finder.visit(Block(block)));
    dag.forget_recent();
}

/// The number that some lanes start from, if they go up by `step`. Those that are undefined fit anywhere.
fn start_of(lanes: impl Iterator<Item = i64>, step: u32) -> Option<u32> {
    let defined = lanes.zip(0..).filter(|&(lane, _)| lane >= 0);
    let mut starts = defined.map(|(lane, position)| lane - position * i64::from(step));
    let start = starts.next()?;
    starts.all(|other| other == start).then(|| start.try_into().ok())?
}

fn field_of_load(dag: &Dag, shuffle: Value) -> Option<(Value, u32)> {
    let [load, _] = dag.as_op(shuffle, Op::Shuffle).filter(|&[load, _]| dag[load].op == Op::Load)?;
    let (all, own) = (dag.vt(load).lanes(), dag.vt(shuffle).lanes());
    let field = start_of(dag.words(shuffle).iter().copied(), all / own)?;
    (all.is_multiple_of(own) && field < all / own).then_some((load, field))
}

impl Finder<'_> {
    fn visit(&mut self, block: Block) {
        let start = self.dag.order.len();
        for position in self.dag.blocks[block].nodes.range() {
            self.access = self.dag.order[position];
            let op = self.dag[self.access].op;
            if op != Op::Store || self.store().is_none() {
                self.dag.order.push(self.access);
            }
            // The load itself stays, without users.
            if op == Op::Load {
                self.load();
            }
        }
        self.dag.blocks[block].nodes = Slice::since(start, &self.dag.order);
    }

    /// A node in the place of the access.
    fn list(&mut self, op: Op, vt: Vt, operands: &[Value], payload: Payload) -> Value {
        let value = self.dag.make(op, vt, operands, payload, Flags::NONE);
        (self.dag[value].block, self.dag[value].origin) = (self.dag[self.access].block, self.dag[self.access].origin);
        self.dag.order.push(value);
        value
    }

    fn plan(&mut self, count: u32, is_store: bool) -> Option<Plan> {
        let (access, rules) = (self.dag.access(self.access), self.rules);
        let (whole, lanes) = (access.memory, access.memory.lanes() / count);
        let is_aligned = rules.allows_unaligned || access.align() >= whole.element().bytes().into();
        let is_plain = access.is_simple() && access.address_space == 0 && is_aligned && lanes.is_power_of_two();
        (is_plain && (2..=self.dag.tuning.max_fields).contains(&count)).then_some(())?;
        let mut pieces = (1..=lanes.ilog2()).rev().map(|log| whole.with_lanes(1 << log));
        let piece = pieces.find(|&piece| rules.is_legal(piece))?;
        let name = format!("{}_fields{count}", if is_store { "store" } else { "load" });
        let (op, payload) = Payload::declared_node(rules.target, &name)?;
        let [field, address] =
            [piece, self.dag.pointer].map(|vt| self.dag.make(Op::Parameter, vt, &[], Payload::NONE, Flags::NONE));
        let mut operands = vec![field; if is_store { count as usize } else { 0 }];
        operands.push(address);
        let trial = self.dag.make(op, if is_store { Vt::NONE } else { piece }, &operands, payload, Flags::NONE);
        let view = View { dag: self.dag, features: rules.features, uses: None };
        self.matcher.run(rules.target, &view, &Anything, rules.starts(self.dag, trial)[0], trial)?;
        Some(Plan { payload, piece, count, rounds: lanes / piece.lanes() })
    }

    fn address(&mut self, plan: Plan, round: u32) -> Value {
        let base = self.dag.operands(self.access)[self.dag.operands(self.access).len() - 1];
        let offset = self.dag.index((round * plan.count * plan.piece.bytes()).into());
        if round == 0 { base } else { self.list(Op::Add, self.dag.pointer, &[base, offset], Payload::NONE) }
    }

    fn load(&mut self) -> Option<()> {
        let fields = self.fields.remove(&self.access)?;
        let vt = self.dag.vt(fields[0].0);
        let are_all = fields.len() == self.uses.of(self.access).count as usize;
        (are_all && fields.iter().all(|&(shuffle, _)| self.dag.vt(shuffle) == vt)).then_some(())?;
        let plan = self.plan(self.dag.vt(self.access).lanes() / vt.lanes(), false)?;
        let mut pieces = vec![Vec::new(); plan.count as usize];
        for round in 0..plan.rounds {
            let address = self.address(plan, round);
            let first = self.list(Op::TargetEffect, plan.piece, &[address], plan.payload);
            pieces[0].push(first);
            for field in 1..plan.count {
                pieces[field as usize].push(self.list(Op::Result, plan.piece, &[first], Payload::position(field)));
            }
        }
        for (shuffle, field) in fields {
            let whole = self.joined(&pieces[field as usize]);
            self.dag.redefine(shuffle, Op::Bitcast, &[whole]);
        }
        Some(())
    }

    fn joined(&mut self, pieces: &[Value]) -> Value {
        if let &[only] = pieces {
            return only;
        }
        let halves = <[_; 2]>::from(pieces.split_at(pieces.len() / 2)).map(|half| self.joined(half));
        let half = self.dag.vt(halves[0]);
        self.list(Op::ConcatVectors, half.with_lanes(2 * half.lanes()), &halves, Payload::NONE)
    }

    fn store(&mut self) -> Option<()> {
        let stored = self.dag.operand(self.access, 0);
        let sources: [Value; 2] = self.dag.as_op(stored, Op::Shuffle).filter(|_| self.uses.of(stored).count == 1)?;
        let lanes = self.dag.words(stored).to_vec();
        let starts_for = |count: usize| -> Option<Vec<u32>> {
            let start = |field| start_of(lanes.iter().copied().skip(field).step_by(count), 1);
            (lanes.len().is_multiple_of(count) && lanes.len() > count).then(|| (0..count).map(start).collect())?
        };
        let starts = (2..=self.dag.tuning.max_fields as usize).find_map(starts_for)?;
        // Within one register, a shuffle is quicker.
        (!self.rules.is_legal(self.dag.vt(stored))).then_some(())?;
        let plan = self.plan(starts.len() as u32, true)?;
        for round in 0..plan.rounds {
            let field = |&start: &u32| self.part(sources, start + round * plan.piece.lanes(), plan.piece);
            let mut operands: Vec<Value> = starts.iter().map(field).collect();
            operands.push(self.address(plan, round));
            self.list(Op::TargetEffect, Vt::NONE, &operands, plan.payload);
        }
        Some(())
    }

    /// The lanes of two vectors in a row, from `first` on. It looks through the shuffles that only join vectors.
    fn part(&mut self, sources: [Value; 2], first: u32, vt: Vt) -> Value {
        let length = self.dag.vt(sources[0]).lanes();
        let within = (first % length) as usize..(first % length + vt.lanes()) as usize;
        if let Some(&source) = sources.get((first / length) as usize).filter(|_| within.end <= length as usize) {
            if self.dag.vt(source) == vt {
                return source;
            }
            if let Some(inner) = self.dag.as_op(source, Op::Shuffle)
                && let Some(start) = start_of(self.dag.words(source)[within].iter().copied(), 1)
            {
                return self.part(inner, start, vt);
            }
        }
        let lanes = (first..first + vt.lanes()).map(|lane| if lane < 2 * length { lane.into() } else { -1 });
        let payload = self.dag.add_words(&lanes.collect::<Vec<i64>>());
        self.list(Op::Shuffle, vt, &sources, payload)
    }
}
