//! Joins the copies of an unrolled loop's body into one, on longer vectors.
//!
//! A vectorizer takes as many lanes as fill a register with the widest element, and repeats the body. The narrow
//! vectors then fill only part of one. Here, stores that follow each other in memory, or sums with the same total, are
//! traced back side by side for as long as their nodes are alike.

use ops::{Access, Flags, Op, Vt};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::sums::Totals;
use crate::dag::rewrite::{Rewriter, rewrite};
use crate::dag::{Dag, Emit, UseCounts, Value, Values};
use crate::function::Block;
use crate::legalize::Legality;

const MOST_COPIES: usize = 8;
const DEEPEST: u32 = 48;

/// The same node of each copy.
type Bundle = Values;

struct Joiner<'j> {
    dag: &'j Dag,
    uses: &'j UseCounts,
    block: Block,
    /// The size of the largest register.
    register_bits: u32,
    /// Those whose nodes become one, as opposed to those whose values are just put end to end.
    alike: Vec<Bundle>,
}

/// Says whether it has changed the block.
pub fn run(dag: &mut Dag, rules: &Legality<'_>, uses: &UseCounts, totals: &Totals, block: Block) -> bool {
    let register_bits = rules.legal_types().filter(|vt| vt.is_vector()).map(Vt::total_bits).max().unwrap_or(0);
    let mut joiner = Joiner { dag, uses, block, register_bits, alike: Vec::new() };
    let groups = store_runs(dag, block).into_iter().chain(sum_groups(dag, totals, block));
    let roots: Vec<Bundle> = groups.flat_map(|group| joiner.split(&group)).collect();
    if roots.is_empty() || !joiner.is_closed(&roots) {
        return false;
    }
    let positions: FxHashMap<Value, usize> = dag.listed(block).iter().copied().zip(0..).collect();
    let mut by_last: FxHashMap<Value, Vec<Bundle>> = FxHashMap::default();
    for bundle in joiner.alike {
        by_last
            .entry(*bundle.iter().max_by_key(|member| positions[member]).expect("a bundle has members"))
            .or_default()
            .push(bundle);
    }
    let inputs: Vec<Bundle> = roots.iter().map(|root| inputs_of(dag, root)).collect();
    let root_of: FxHashMap<Value, usize> =
        roots.iter().zip(0..).flat_map(|(root, at)| root.iter().map(move |&it| (it, at))).collect();
    let mut made = FxHashMap::default();
    rewrite(dag, block, |out, value| {
        for bundle in by_last.remove(&value).unwrap_or_default() {
            let whole = join(out, &made, &bundle);
            made.insert(bundle, whole);
        }
        let (root, inputs) = root_of.get(&value).map(|&at| (&roots[at], inputs[at].clone()))?;
        let is_last = root.iter().all(|member| positions[member] <= positions[&value]);
        let (operands, vt) = (Values::from_slice(out.dag.operands(value)), out.dag.vt(value));
        Some(match out.dag[value].op {
            Op::Store if !is_last => Value::NONE,
            Op::Store => {
                let (stored, first) = (joined(out.dag, &made, inputs), out.dag.access(root[0]));
                out.dag.store(stored, out.dag.operand(root[0], 1), Access { memory: out.dag.vt(stored), ..first });
                Value::NONE
            }
            _ if !is_last => operands[0],
            _ => {
                let terms = joined(out.dag, &made, inputs);
                out.dag.op(Op::PartialSum, vt, &[operands[0], terms])
            }
        })
    });
    true
}

fn operands_of(dag: &Dag, bundle: &[Value], position: usize) -> Bundle {
    bundle.iter().map(|&member| dag.operand(member, position)).collect()
}

/// What stores store, or what is added to sums.
fn inputs_of(dag: &Dag, roots: &[Value]) -> Bundle {
    operands_of(dag, roots, usize::from(dag[roots[0]].op == Op::PartialSum))
}

/// An address as a sum of multiples of nodes, and a constant.
fn linear(dag: &Dag, address: Value) -> (SmallVec<[(Value, i64); 4]>, i64) {
    let (mut terms, mut offset) = (SmallVec::new(), 0i64);
    let mut waiting: SmallVec<[(Value, i64, u32); 8]> = SmallVec::from_slice(&[(address, 1, 6)]);
    while let Some((value, factor, depth)) = waiting.pop() {
        let (node, operands) = (&dag[value], dag.operands(value));
        let constant = operands.get(1).and_then(|&right| dag.signed(right));
        match (node.op, constant) {
            (Op::Constant, _) => offset = offset.wrapping_add(node.number().wrapping_mul(factor)),
            _ if depth == 0 => terms.push((value, factor)),
            (Op::Add | Op::Or, _) if node.op == Op::Add || node.flags.has(Flags::DISJOINT) => {
                waiting.extend(operands.iter().map(|&term| (term, factor, depth - 1)));
            }
            (Op::Shl, Some(amount @ 0..32)) => waiting.push((operands[0], factor << amount, depth - 1)),
            (Op::Mul, Some(scale)) => waiting.push((operands[0], factor.wrapping_mul(scale), depth - 1)),
            _ => terms.push((value, factor)),
        }
    }
    terms.sort_unstable();
    (terms, offset)
}

/// Whether the second access is just like the first, and starts where that ends.
fn follows(dag: &Dag, first: Value, second: Value) -> bool {
    let [own, other] = [first, second].map(|node| dag.access(node));
    let [(terms, offset), next] =
        [first, second].map(|node| linear(dag, dag.operands(node)[dag.operands(node).len() - 1]));
    let is_plain =
        own.is_simple() && own.memory.is_vector() && !own.memory.is_scalable() && own.memory.bits().is_multiple_of(8);
    is_plain
        && own == Access { align_log2: own.align_log2, ..other }
        && next == (terms, offset.wrapping_add(own.memory.bytes().into()))
}

/// The runs of stores that follow each other, with no other access or effect between them.
fn store_runs(dag: &Dag, block: Block) -> Vec<Bundle> {
    let is_ordered = |&node: &Value| dag.has_effect(node) || dag[node].op.accesses_memory();
    let ordered: Vec<Value> = dag.listed(block).iter().copied().filter(is_ordered).collect();
    let is_store = |node: Value| dag[node].op == Op::Store && dag.access(node).memory == dag.vt(dag.operand(node, 0));
    let runs = ordered.chunk_by(|&first, &second| is_store(first) && is_store(second) && follows(dag, first, second));
    runs.filter(|run| run.len() > 1).map(Bundle::from_slice).collect()
}

fn sum_groups(dag: &Dag, totals: &Totals, block: Block) -> Vec<Bundle> {
    let home = |sum: &Value| (totals[sum], dag[dag.operand(*sum, 0)].block);
    let mut sums: Vec<Value> = dag.listed(block).iter().copied().filter(|sum| totals.contains_key(sum)).collect();
    sums.sort_by_key(home);
    sums.chunk_by(|first, second| home(first) == home(second)).map(Bundle::from_slice).collect()
}

impl Joiner<'_> {
    /// The parts of a group that are worth joining: of as few copies as fill a register with the narrowest lanes.
    fn split(&mut self, group: &[Value]) -> Vec<Bundle> {
        let known = self.alike.len();
        let is_alike = group.len() > 1 && self.trace(&inputs_of(self.dag, &group[..2]), DEEPEST);
        let types = self.alike.drain(known..).map(|bundle| self.dag.vt(bundle[0])).filter(|vt| vt.bits() > 1);
        let (least, most) =
            types.fold((u32::MAX, 0), |(least, most), vt| (least.min(vt.total_bits()), most.max(vt.total_bits())));
        let copies = 1 << ((self.register_bits / least) as usize).clamp(1, group.len().min(MOST_COPIES)).ilog2();
        if !is_alike || least >= most || copies < 2 {
            return Vec::new();
        }
        let mut is_traced = |part: &&[Value]| {
            let known = self.alike.len();
            let is_alike = self.trace(&inputs_of(self.dag, part), DEEPEST);
            self.alike.truncate(if is_alike { self.alike.len() } else { known });
            is_alike
        };
        group.chunks_exact(copies).filter(&mut is_traced).map(Bundle::from_slice).collect()
    }

    /// Whether the values can be had as one vector at no cost.
    fn trace(&mut self, bundle: &Bundle, depth: u32) -> bool {
        let (dag, first) = (self.dag, self.dag[bundle[0]]);
        if !first.vt.is_vector() || bundle.iter().any(|&member| dag.vt(member) != first.vt) || self.alike.len() > 256 {
            return false;
        }
        let is_uniform = bundle.iter().all(|&member| member == bundle[0]) && matches!(first.op, Op::Splat | Op::Undef);
        if is_uniform || bundle.iter().all(|&member| dag.is_constant(member)) || self.alike.contains(bundle) {
            return true;
        }
        let is_like = |&member: &Value| dag[member].op == first.op && dag[member].block == self.block;
        let mut pairs = bundle.iter().zip(&bundle[1..]).map(|(&one, &next)| (one, next));
        let known = self.alike.len();
        let traces =
            |this: &mut Self, count: usize| (0..count).all(|at| this.trace(&operands_of(dag, bundle, at), depth - 1));
        let is_alike = depth > 0
            && bundle.iter().all(is_like)
            && match first.op {
                Op::Load => pairs
                    .all(|(one, next)| follows(dag, one, next) && self.uses.of(one).epoch == self.uses.of(next).epoch),
                Op::Shuffle => pairs.all(|(one, next)| dag.words(one) == dag.words(next)) && traces(self, 2),
                Op::Bitcast => dag.vt(dag.operand(bundle[0], 0)).bits().min(first.vt.bits()) >= 8 && traces(self, 1),
                // A division may trap, and must then not have moved.
                op if !op.is_pure()
                    && dag.operands(bundle[0]).get(1).is_none_or(|&it| dag.signed(it).is_none_or(|it| it <= 0)) =>
                {
                    false
                }
                op => {
                    op.is_lanewise()
                        && pairs.all(|(one, next)| dag[one].payload == dag[next].payload)
                        && traces(self, dag.operands(bundle[0]).len())
                }
            };
        match is_alike {
            true => self.alike.push(bundle.clone()),
            false => self.alike.truncate(known),
        }
        is_alike || first.vt.bits() > 1 && first.vt.total_bits().is_multiple_of(self.register_bits)
    }

    /// Whether nothing else needs the nodes that are joined. Only a load may be done twice.
    fn is_closed(&self, roots: &[Bundle]) -> bool {
        let mut inside: FxHashMap<Value, u32> = FxHashMap::default();
        for &operand in self.alike.iter().chain(roots).flatten().flat_map(|&member| self.dag.operands(member)) {
            *inside.entry(operand).or_default() += 1;
        }
        let is_private = |member: &Value| {
            self.dag[*member].op == Op::Load || inside.get(member) >= Some(&self.uses.of(*member).count)
        };
        self.alike.iter().flatten().all(is_private)
    }
}

/// The values of a bundle that has been traced, as one vector.
fn joined(dag: &mut Dag, made: &FxHashMap<Bundle, Value>, mut parts: Bundle) -> Value {
    if let Some(&joined) = made.get(&parts) {
        return joined;
    }
    let first = parts[0];
    let (part, count) = (dag.vt(first), dag.vt(first).lanes() as usize);
    let vt = part.with_lanes((count * parts.len()) as u32);
    let lanes = parts.iter().flat_map(|&part| (0..count).map(move |lane| (part, lane)));
    if let Some(lanes) = lanes.map(|(part, lane)| dag.constant_lane(part, lane)).collect::<Option<Vec<_>>>() {
        return dag.vector_constant(vt, &lanes);
    }
    match dag[first].op {
        Op::Undef if parts.iter().all(|&part| part == first) => return dag.undef(vt),
        Op::Splat if parts.iter().all(|&part| part == first) => return dag.op(Op::Splat, vt, &[dag.operand(first, 0)]),
        _ => {}
    }
    while parts.len() > 1 {
        let lanes: Vec<i64> = (0..2 * i64::from(dag.vt(parts[0]).lanes())).collect();
        parts = parts.chunks(2).map(|pair| dag.shuffle(pair[0], pair[1], &lanes)).collect();
    }
    parts[0]
}

fn join(out: &mut Rewriter<'_>, made: &FxHashMap<Bundle, Value>, bundle: &[Value]) -> Value {
    let node = out.dag[bundle[0]];
    let vt = node.vt.with_lanes(node.vt.lanes() * bundle.len() as u32);
    if node.op == Op::Load {
        return out.dag.load(vt, out.dag.operand(bundle[0], 0), Access { memory: vt, ..out.dag.access(bundle[0]) });
    }
    let count = out.dag.operands(bundle[0]).len();
    let parts: Vec<Bundle> = (0..count).map(|position| operands_of(out.dag, bundle, position)).collect();
    let operands: Values = parts.into_iter().map(|parts| joined(out.dag, made, parts)).collect();
    if node.op != Op::Shuffle {
        let flags = bundle.iter().fold(node.flags, |flags, &member| Flags(flags.0 & out.dag[member].flags.0));
        return out.dag.node(node.op, vt, &operands, node.payload, flags);
    }
    let (length, copies) = (i64::from(out.dag.vt(out.dag.operand(bundle[0], 0)).lanes()), bundle.len() as i64);
    let moved = |copy: i64, lane: i64| {
        if lane < 0 { lane } else { lane / length * length * copies + copy * length + lane % length }
    };
    let own = out.dag.words(bundle[0]);
    let lanes: Vec<i64> = (0..copies).flat_map(|copy| own.iter().map(move |&lane| moved(copy, lane))).collect();
    out.dag.shuffle(operands[0], operands[1], &lanes)
}
