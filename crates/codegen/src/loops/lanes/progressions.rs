//! Reading a vector as a scalar plus a constant for each lane.
//!
//! All scalars are as wide as an address. A *reading* says what a narrower lane has to do with that: it is the lane
//! extended by its sign or by zeros, which takes the IR's promise that nothing wraps, or it only has the lane's bits.
//! A parameter that is read so gets a scalar *counter* beside it.

use base::Slice;
use ops::{Extension, Flags, Op, low_mask};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::analysis::Flow;
use crate::dag::{Dag, Emit, UseCounts, Value};
use crate::function::Block;
use crate::loops::induction::lengthened;

/// How many nodes one question may look at.
const PATIENCE: u32 = 64;

#[derive(Clone, Default)]
pub struct Progression {
    /// The first lane is the sum of these, each read so and times a factor, and of `offset`. Each is a scalar, or a
    /// parameter that stands for its own first lane.
    terms: SmallVec<[(Value, Extension, i64); 2]>,
    offset: i64,
    has_counter: bool,
    /// Of each lane from the first.
    pub distances: Vec<i64>,
}

impl Progression {
    pub fn has_counter(&self) -> bool {
        self.has_counter
    }

    fn times(mut self, factor: i64) -> Self {
        let factors = self.terms.iter_mut().map(|term| &mut term.2);
        factors.chain(&mut self.distances).chain([&mut self.offset]).for_each(|it| *it = it.wrapping_mul(factor));
        self
    }

    fn plus(mut self, other: Self) -> Self {
        self.terms.extend(other.terms);
        self.distances.iter_mut().zip(other.distances).for_each(|(own, other)| *own = own.wrapping_add(other));
        Self {
            offset: self.offset.wrapping_add(other.offset),
            has_counter: self.has_counter | other.has_counter,
            ..self
        }
    }
}

type Key = (Value, u8);

pub struct Progressions {
    /// For each block, the blocks that lead to it and their edges.
    incoming: FxHashMap<Block, Vec<(Block, usize)>>,
    /// The parameters that are progressions, with their distances.
    proved: FxHashMap<Key, Vec<i64>>,
    /// Those that the current question has met. Later ones may rest on what is assumed of earlier ones.
    known: Vec<(Key, Option<Vec<i64>>)>,
    counters: FxHashMap<Key, Value>,
    /// The counters that are not parameters of their block yet, with their vectors.
    unfinished: Vec<(Value, Extension, Value)>,
    patience: u32,
}

impl Progressions {
    pub fn new(dag: &Dag, blocks: &[Block]) -> Self {
        let mut incoming: FxHashMap<Block, Vec<_>> = FxHashMap::default();
        for (block, edge) in
            blocks.iter().flat_map(|&block| dag.blocks[block].edges.range().map(move |edge| (block, edge)))
        {
            incoming.entry(dag.edge_pool[edge].to).or_default().push((block, edge));
        }
        // A scalar argument must be computed just before the edge is taken.
        let is_plain = |&(from, _): &(Block, usize)| {
            dag.listed(from).last().is_some_and(|&last| matches!(dag[last].op, Op::Br | Op::BrCond))
                && !dag.leaves_early(from)
        };
        incoming.retain(|_, edges| edges.iter().all(is_plain));
        Self {
            incoming,
            proved: FxHashMap::default(),
            known: Vec::new(),
            counters: FxHashMap::default(),
            unfinished: Vec::new(),
            patience: 0,
        }
    }

    pub fn of(&mut self, dag: &Dag, vector: Value, reading: Extension) -> Option<Progression> {
        self.patience = PATIENCE;
        let progression = self.read(dag, vector, reading);
        self.proved.extend(self.known.drain(..).filter_map(|(key, distances)| Some((key, distances?))));
        progression
    }

    /// For the lanes' own bits. It prefers the reading that an index has, so that both can use one counter.
    pub fn of_any_reading(&mut self, dag: &Dag, vector: Value) -> Option<Progression> {
        let exact =
            (dag.vt(vector).bits() < dag.pointer.bits()).then(|| self.of(dag, vector, Extension::Sign)).flatten();
        exact.or_else(|| self.of(dag, vector, Extension::Any))
    }

    fn read(&mut self, dag: &Dag, vector: Value, reading: Extension) -> Option<Progression> {
        let (node, operands) = (Some(dag[vector]).filter(|node| !node.vt.is_scalable())?, dag.operands(vector));
        let (bits, count) = (node.vt.bits(), node.vt.lanes() as usize);
        self.patience =
            self.patience.checked_sub(1).filter(|_| node.vt.is_int() && (8..=dag.pointer.bits()).contains(&bits))?;
        let number = |lane: i64| if reading == Extension::Zero { lane & low_mask(bits) as i64 } else { lane };
        let is_exact = match reading {
            Extension::Sign => node.flags.has(Flags::NO_SIGNED_WRAP),
            Extension::Zero => node.flags.has(Flags::NO_UNSIGNED_WRAP),
            Extension::Any => true,
        };
        let is_disjoint = || {
            node.flags.has(Flags::DISJOINT)
                || dag.known_zeros(operands[0]) | dag.known_zeros(operands[1]) == low_mask(bits)
        };
        let mut operand = |at: usize, reading| self.read(dag, operands[at], reading);
        match node.op {
            Op::ConstantSplat | Op::ConstantVector => {
                let lanes: Vec<i64> =
                    (0..count).map(|lane| dag.constant_lane(vector, lane).map(number)).collect::<Option<_>>()?;
                let distances = lanes.iter().map(|lane| lane.wrapping_sub(lanes[0])).collect();
                Some(Progression { offset: lanes[0], distances, ..Progression::default() })
            }
            Op::Splat => {
                let terms = SmallVec::from_slice(&[(operands[0], reading, 1)]);
                Some(Progression { terms, distances: vec![0; count], ..Progression::default() })
            }
            Op::Add if is_exact => Some(operand(0, reading)?.plus(operand(1, reading)?)),
            Op::Or if is_disjoint() => Some(operand(0, reading)?.plus(operand(1, reading)?)),
            Op::Sub if is_exact => Some(operand(0, reading)?.plus(operand(1, reading)?.times(-1))),
            Op::Mul if is_exact => Some(operand(0, reading)?.times(number(dag.signed(operands[1])?))),
            Op::Shl if is_exact => {
                Some(operand(0, reading)?.times(1 << dag.unsigned(operands[1]).filter(|&it| it < bits.into())?))
            }
            Op::Truncate if is_exact => operand(0, reading),
            Op::SignExtend if reading != Extension::Zero => operand(0, Extension::Sign),
            Op::ZeroExtend if node.flags.has(Flags::NON_NEGATIVE) => {
                operand(0, Extension::Sign).or_else(|| operand(0, Extension::Zero))
            }
            Op::ZeroExtend => operand(0, Extension::Zero),
            Op::Parameter => {
                let terms = SmallVec::from_slice(&[(vector, reading, 1)]);
                Some(Progression {
                    terms,
                    offset: 0,
                    has_counter: true,
                    distances: self.distances(dag, vector, reading)?,
                })
            }
            _ => None,
        }
    }

    /// Each edge to a parameter's block, with the parameter's argument.
    fn arguments(&self, dag: &Dag, parameter: Value) -> Option<Vec<(Block, usize, Value)>> {
        let block = dag[parameter].block;
        let position = dag.parameters(block).iter().position(|&own| own == parameter)?;
        let argument = |&(from, edge): &(Block, usize)| (from, edge, dag.arguments(&dag.edge_pool[edge])[position]);
        Some(self.incoming.get(&block)?.iter().map(argument).collect())
    }

    /// The distances that all of a parameter's arguments have, given that the parameter has them.
    fn distances(&mut self, dag: &Dag, parameter: Value, reading: Extension) -> Option<Vec<i64>> {
        let key = (parameter, reading as u8);
        let proved = self.proved.get(&key).map(|distances| Some(distances.clone()));
        if let Some(known) =
            proved.or_else(|| self.known.iter().find(|known| known.0 == key).map(|known| known.1.clone()))
        {
            return known;
        }
        let (arguments, at) = (self.arguments(dag, parameter)?, self.known.len());
        self.known.push((key, None));
        let assumed =
            arguments.iter().find_map(|&(.., argument)| self.read(dag, argument, reading)).map(|it| it.distances);
        self.known.truncate(at);
        self.known.push((key, assumed.clone()));
        let agrees = |&(.., argument): &(Block, usize, Value)| {
            self.read(dag, argument, reading).map(|it| it.distances) == assumed
        };
        if !arguments.iter().all(agrees) {
            self.known.truncate(at);
            self.known.push((key, None));
        }
        self.known[at].1.clone()
    }

    /// Computes the first lane.
    pub fn first_lane(&mut self, dag: &mut Dag, progression: &Progression) -> Value {
        let mut sum = dag.index(0);
        for &(value, reading, factor) in &progression.terms {
            let scalar = if dag.vt(value).is_vector() {
                self.counter(dag, value, reading)
            } else {
                dag.resize(value, dag.pointer, reading)
            };
            let term = dag.with(Op::Mul, scalar, factor);
            sum = dag.binary(Op::Add, sum, term);
        }
        dag.offset(sum, progression.offset)
    }

    fn counter(&mut self, dag: &mut Dag, parameter: Value, reading: Extension) -> Value {
        *self.counters.entry((parameter, reading as u8)).or_insert_with(|| {
            let counter = dag.make_parameter(dag[parameter].block, dag.pointer);
            self.unfinished.push((parameter, reading, counter));
            counter
        })
    }

    /// Gives the counters their arguments, and drops the vectors that then only count for themselves.
    pub fn finish(mut self, dag: &mut Dag, flow: &Flow, uses: &mut UseCounts) {
        let mut parameters = Vec::new();
        while let Some((parameter, reading, counter)) = self.unfinished.pop() {
            for (from, edge, argument) in self.arguments(dag, parameter).expect("a counter's edges are plain") {
                let progression = self.of(dag, argument, reading).expect("a counter's arguments are progressions");
                dag.forget_recent();
                let first = dag.before_end(from, |dag| self.first_lane(dag, &progression));
                dag.edge_pool[edge].arguments = lengthened(&mut dag.values, dag.edge_pool[edge].arguments, first);
            }
            let block = dag[parameter].block;
            dag.blocks[block].parameters = lengthened(&mut dag.values, dag.blocks[block].parameters, counter);
            parameters.extend((!parameters.contains(&parameter)).then_some(parameter));
        }
        uses.count(dag, flow.loops.order());
        parameters.into_iter().for_each(|parameter| self.drop_if_idle(dag, uses, parameter));
    }

    fn drop_if_idle(&self, dag: &mut Dag, uses: &UseCounts, parameter: Value) {
        let arguments = self.arguments(dag, parameter).unwrap_or_default();
        let is_step =
            |&&(.., next): &&(Block, usize, Value)| uses.of(next).count == 1 && dag.operands(next).contains(&parameter);
        if arguments.iter().filter(is_step).count() != uses.of(parameter).count as usize {
            return;
        }
        let block = dag[parameter].block;
        let position = dag.parameters(block).iter().position(|&own| own == parameter).expect("it is a parameter");
        let without = |pool: &mut Vec<Value>, values: &mut Slice| {
            values.of_mut(pool)[position..].rotate_left(1);
            values.len -= 1;
        };
        without(&mut dag.values, &mut dag.blocks[block].parameters);
        arguments.iter().for_each(|&(_, edge, _)| without(&mut dag.values, &mut dag.edge_pool[edge].arguments));
        dag.retire(parameter);
    }
}
