//! Makes one `Rearrange` of a tree of nodes that only move bytes, and one of several that draw on the same vectors.
//! The search for shuffles then sees the whole. Either is done only if the legalizer finds it cheaper.

use ops::{Op, Vt};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::dag::rewrite::rewrite;
use crate::dag::{Dag, Emit, UseCounts, Value, Values};
use crate::function::Block;
use crate::legalize::Legality;
use crate::legalize::legalizer::plans::attempt;
use crate::legalize::vector::regroup::is_run;

const MOST_BYTES: usize = 512;
const DEEPEST: usize = 24;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Byte {
    Any,
    Zero,
    Of(Value, u32),
}

/// One or more nodes, end to end, by where their bytes come from.
struct Move {
    roots: Values,
    bytes: Vec<Byte>,
    /// Sorted.
    leaves: Values,
    cost: u32,
    /// Whether it is cheaper than the nodes that are there.
    is_better: bool,
}

fn has_whole_bytes(vt: Vt) -> bool {
    vt.is_vector() && !vt.is_scalable() && matches!(vt.bits(), 8 | 16 | 32 | 64) && vt.bytes() as usize <= MOST_BYTES
}

fn moves_bytes(dag: &Dag, value: Value) -> bool {
    matches!(dag[value].op, Op::Shuffle | Op::Bitcast | Op::Truncate | Op::ZeroExtend)
        && has_whole_bytes(dag.vt(value))
        && has_whole_bytes(dag.vt(dag.operand(value, 0)))
}

/// Whether the node only renames registers, so that looking through it repeats no work.
fn is_free(dag: &Dag, value: Value) -> bool {
    dag[value].op == Op::Bitcast || dag[value].op == Op::Shuffle && is_run(dag.words(value))
}

/// The byte of an operand that a byte of the node is.
fn origin(dag: &Dag, value: Value, at: u32) -> Byte {
    let input = dag.operand(value, 0);
    let (size, from) = (dag.vt(value).element().bytes(), dag.vt(input).element().bytes());
    let (lane, within) = (at / size, at % size);
    match dag[value].op {
        Op::Bitcast => Byte::Of(input, at),
        Op::Shuffle => u32::try_from(dag.words(value)[lane as usize]).map_or(Byte::Any, |lane| {
            let count = dag.vt(input).lanes();
            Byte::Of(dag.operand(value, (lane / count) as usize), lane % count * size + within)
        }),
        _ => {
            let within = if dag.is_big_endian { (within + from).checked_sub(size) } else { Some(within) };
            within.filter(|&within| within < from).map_or(Byte::Zero, |within| Byte::Of(input, lane * from + within))
        }
    }
}

/// The bytes of `root`, and the nodes that would go with it.
fn trace(dag: &Dag, uses: &UseCounts, root: Value) -> (Vec<Byte>, Values) {
    let mut inner = Values::from_slice(&[root]);
    let follow = |at: u32| {
        let (mut byte, mut is_private) = (origin(dag, root, at), true);
        for _ in 0..DEEPEST {
            let Byte::Of(value, at) = byte else { break };
            is_private &= uses.of(value).count == 1;
            byte = match dag[value].op {
                Op::Undef => Byte::Any,
                Op::ConstantSplat if dag[value].number() == 0 => Byte::Zero,
                _ if dag[value].block != dag[root].block || !moves_bytes(dag, value) => break,
                _ if !is_private && !is_free(dag, value) => break,
                _ => {
                    inner.extend((is_private && !inner.contains(&value)).then_some(value));
                    origin(dag, value, at)
                }
            };
        }
        byte
    };
    let bytes = (0..dag.vt(root).bytes()).map(follow).collect();
    (bytes, inner)
}

fn cost_as_built(dag: &Dag, rules: &mut Legality<'_>, value: Value) -> Option<u32> {
    attempt(rules, |trial| {
        let node = dag[value];
        let operand =
            |&it: &Value| if dag[it].op.floats() { copy_of(dag, trial.dag, it) } else { trial.opaque(dag.vt(it)) };
        let operands: Values = dag.operands(value).iter().map(operand).collect();
        let payload = if node.op == Op::Shuffle { trial.dag.add_words(dag.words(value)) } else { node.payload };
        Some(trial.node(node.op, node.vt, &operands, payload, node.flags))
    })
}

fn copy_of(dag: &Dag, other: &mut Dag, constant: Value) -> Value {
    let vt = dag.vt(constant);
    let lanes: Option<Vec<i64>> = (0..vt.lanes() as usize).map(|lane| dag.constant_lane(constant, lane)).collect();
    match lanes {
        Some(lanes) => other.vector_constant(vt, &lanes),
        None => other.undefined(vt),
    }
}

impl Move {
    fn new(dag: &Dag, rules: &mut Legality<'_>, roots: Values, bytes: Vec<Byte>, old_cost: u32) -> Self {
        let mut leaves: Values =
            bytes.iter().filter_map(|it| if let Byte::Of(leaf, _) = *it { Some(leaf) } else { None }).collect();
        leaves.sort_unstable();
        leaves.dedup();
        let mut this = Self { roots, bytes, leaves, cost: old_cost, is_better: false };
        let element = this.element(dag);
        let cost = attempt(rules, |trial| {
            this.leaves.first()?;
            let leaf =
                |&it: &Value| if dag[it].op.floats() { copy_of(dag, trial.dag, it) } else { trial.opaque(dag.vt(it)) };
            let leaves: Values = this.leaves.iter().map(leaf).collect();
            Some(this.make(trial, &leaves, element))
        });
        if let Some(cost) = cost.filter(|&cost| cost < old_cost) {
            (this.cost, this.is_better) = (cost, true);
        }
        this
    }

    /// The narrowest element of all that take part, if the bytes move in whole ones.
    fn element(&self, dag: &Dag) -> Vt {
        let types = self.roots.iter().chain(&self.leaves).map(|&value| dag.vt(value).element());
        let narrowest = types.min_by_key(|vt| vt.bits()).unwrap_or(Vt::I8);
        let size = narrowest.bytes();
        let is_whole = |lane: &[Byte]| match lane[0] {
            Byte::Of(leaf, first) => {
                first % size == 0 && (first..).zip(lane).all(|(at, &byte)| byte == Byte::Of(leaf, at))
            }
            first => lane.iter().all(|&byte| byte == first),
        };
        if self.bytes.chunks(size as usize).all(is_whole) { narrowest } else { Vt::I8 }
    }

    /// `leaves` stand for its own.
    fn make(&self, out: &mut impl Emit, leaves: &[Value], element: Vt) -> Value {
        let size = element.bytes();
        let mut operands: Values =
            leaves.iter().map(|&it| out.bitcast(it, element.with_lanes(out.type_of(it).bytes() / size))).collect();
        operands.extend(self.bytes.contains(&Byte::Zero).then(|| out.int(element.with_lanes(16 / size), 0)));
        let lengths = operands.iter().map(|&operand| out.type_of(operand).lanes());
        let starts: Vec<u32> = lengths.scan(0, |sum, length| Some(std::mem::replace(sum, *sum + length))).collect();
        let lane = |byte: &Byte| match *byte {
            Byte::Any => -1,
            Byte::Zero => starts[leaves.len()].into(),
            Byte::Of(leaf, at) => (starts[self.leaves.partition_point(|&other| other < leaf)] + at / size).into(),
        };
        let lanes: Vec<i64> = self.bytes.iter().step_by(size as usize).map(lane).collect();
        let payload = out.dag_mut().add_words(&lanes);
        out.node(Op::Rearrange, element.with_lanes(lanes.len() as u32), &operands, payload, ops::Flags::NONE)
    }
}

/// The trees of the block, first to last.
fn trees(dag: &Dag, rules: &mut Legality<'_>, uses: &UseCounts, block: Block) -> Vec<Move> {
    let (mut moves, mut taken) = (Vec::new(), FxHashSet::default());
    for &root in dag.listed(block).iter().rev().filter(|&&root| uses.of(root).count > 0 && moves_bytes(dag, root)) {
        if taken.contains(&root) || dag[root].op == Op::Bitcast {
            continue;
        }
        let (bytes, inner) = trace(dag, uses, root);
        if !inner.iter().any(|&node| dag[node].op == Op::Shuffle && !is_free(dag, node)) {
            continue;
        }
        let cost = inner.iter().map(|&node| cost_as_built(dag, rules, node)).sum::<Option<u32>>();
        let Some(cost) = cost.filter(|&cost| cost > 1) else { continue };
        let whole = Move::new(dag, rules, Values::from_slice(&[root]), bytes, cost);
        // What stays as it is may still have a part that is worth it.
        if whole.is_better {
            taken.extend(inner.iter().copied());
        }
        moves.extend((whole.is_better || inner.len() == 1).then_some(whole));
    }
    moves.reverse();
    moves
}

pub fn compose(dag: &mut Dag, rules: &mut Legality<'_>, uses: &UseCounts, block: Block) {
    let mut single = trees(dag, rules, uses, block);
    single.sort_by(|one, other| (&one.leaves, one.bytes.len()).cmp(&(&other.leaves, other.bytes.len())));
    let are_siblings = |one: &Move, other: &Move| {
        (&one.leaves, one.bytes.len()) == (&other.leaves, other.bytes.len()) && one.bytes.len().is_power_of_two()
    };
    let joint = |group: &[Move]| {
        let (roots, bytes) = (
            group.iter().map(|it| it.roots[0]).collect(),
            group.iter().flat_map(|it| &it.bytes).copied().collect::<Vec<_>>(),
        );
        let cost = group.iter().map(|it| it.cost).sum();
        (group.len() > 1 && bytes.len() <= MOST_BYTES).then(|| Move::new(dag, rules, roots, bytes, cost))
    };
    let joint: Vec<Move> = single.chunk_by(are_siblings).filter_map(joint).collect();
    let moves: Vec<Move> = single.into_iter().chain(joint).filter(|it| it.is_better).collect();
    // A joint move comes later, and so wins.
    let places = moves
        .iter()
        .enumerate()
        .flat_map(|(number, it)| (0..).zip(&it.roots).map(move |(part, &root)| (root, (number, part))));
    let places: FxHashMap<Value, (usize, i64)> = places.collect();
    if places.is_empty() {
        return;
    }
    let mut made = vec![Value::NONE; moves.len()];
    rewrite(dag, block, |out, value| {
        let &(number, part) = places.get(&value)?;
        let own = &moves[number];
        if made[number] == Value::NONE {
            let leaves: Values = own.leaves.iter().map(|&leaf| out.latest(leaf)).collect();
            let element = own.element(out.dag);
            made[number] = own.make(out.dag, &leaves, element);
        }
        let (mut whole, dag) = (made[number], &mut *out.dag);
        if own.roots.len() > 1 {
            let (count, nothing) =
                (i64::from(dag.vt(whole).lanes()) / own.roots.len() as i64, dag.undef(dag.vt(whole)));
            whole = dag.shuffle(whole, nothing, &(part * count..(part + 1) * count).collect::<Vec<_>>());
        }
        Some(dag.bitcast(whole, dag.vt(value)))
    });
}
