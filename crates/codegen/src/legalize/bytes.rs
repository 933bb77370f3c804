//! The pass `bytes`: a number that is put together from neighbouring bytes, or stored byte by byte, takes one access.

use ops::{Access, Extension, Op, Vt};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::analysis::Flow;
use crate::dag::rewrite::{Rewriter, rewrite};
use crate::dag::{Dag, Emit, UseCounts, Value};
use crate::function::Block;
use crate::patterns::Rules;

const MOST_BYTES: usize = 8;
/// How deep the operations that put a number together may nest.
const DEEPEST: u32 = 12;

/// The access of one byte, which holds the bits of a number from `shift` up.
#[derive(Clone, Copy)]
struct Byte {
    node: Value,
    shift: u32,
}

type Bytes = SmallVec<[Byte; MOST_BYTES]>;

/// One access that does the work of several.
#[derive(Clone, Copy)]
struct Word {
    address: Value,
    access: Access,
    is_swapped: bool,
    shift: u32,
}

enum Change {
    Load(Word),
    Store(Word, Value),
    Drop,
}

pub fn run(dag: &mut Dag, rules: &Rules<'_>, flow: &mut Flow, uses: &mut UseCounts) {
    if !rules.allows_unaligned || rules.paired != Vt::NONE || dag.word_shift != 0 {
        return;
    }
    let shifts = dag.nodes.entries().filter(|(_, node)| matches!(node.op, Op::Shl | Op::Srl));
    let seconds = shifts.filter(|&(shift, node)| node.block != Block::NONE && moves_second_byte(dag, shift));
    let mut places: Vec<(Block, bool)> = seconds.map(|(_, node)| (node.block, node.op == Op::Shl)).collect();
    // Loads come first, while the use counts are true.
    places.sort_unstable_by_key(|&(block, loads)| (!loads, block));
    places.dedup();
    if places.iter().any(|&(_, loads)| loads) {
        dag.analyze(flow);
        uses.count(dag, flow.loops.order());
    }
    for (block, loads) in places {
        let (finder, mut changes) = (Finder { dag, rules, uses }, FxHashMap::default());
        if loads {
            changes.extend(dag.listed(block).iter().filter_map(|&node| Some((node, Change::Load(finder.load(node)?)))));
        } else {
            finder.find_stores(block, &mut changes);
        }
        if !changes.is_empty() {
            rewrite(dag, block, |out, node| changes.get(&node).map(|change| apply(out, node, change)));
        }
    }
}

/// Every number that is worth a look has such a shift.
fn moves_second_byte(dag: &Dag, shift: Value) -> bool {
    let is_loaded = || dag.as_op(dag.operand(shift, 0), Op::ZeroExtend).is_some_and(|[byte]| dag[byte].op == Op::Load);
    dag.vt(shift).is_scalar_int()
        && dag.unsigned(dag.operand(shift, 1)) == Some(8)
        && (dag[shift].op == Op::Srl || is_loaded())
}

fn apply(out: &mut Rewriter<'_>, node: Value, change: &Change) -> Value {
    let in_order = |dag: &mut Dag, word: Word, number| match word.is_swapped {
        true => dag.op(Op::Bswap, word.access.memory, &[number]),
        false => number,
    };
    match *change {
        Change::Load(word) => {
            let (address, vt) = (out.latest(word.address), out.dag.vt(node));
            let loaded = out.dag.load(word.access.memory, address, word.access);
            let number = in_order(out.dag, word, loaded);
            let wide = out.dag.resize(number, vt, Extension::Zero);
            out.dag.with(Op::Shl, wide, word.shift.into())
        }
        Change::Store(word, whole) => {
            let [address, whole] = [word.address, whole].map(|value| out.latest(value));
            let low = out.dag.with(Op::Srl, whole, word.shift.into());
            let number = out.dag.resize(low, word.access.memory, Extension::Any);
            let stored = in_order(out.dag, word, number);
            out.dag.store(stored, address, word.access);
            Value::NONE
        }
        Change::Drop => Value::NONE,
    }
}

struct Finder<'f, 't> {
    dag: &'f Dag,
    rules: &'f Rules<'t>,
    uses: &'f UseCounts,
}

impl Finder<'_, '_> {
    fn load(&self, root: Value) -> Option<Word> {
        let (usage, vt, mut bytes) = (self.uses.of(root), self.dag.vt(root), Bytes::new());
        let [left, right] = self.dag.as_op(root, Op::Or).filter(|_| usage.count > 0 && vt.is_scalar_int())?;
        [left, right].into_iter().try_for_each(|term| self.gather(term, 0, vt.bits(), DEEPEST, &mut bytes))?;
        bytes.iter().all(|byte| self.uses.of(byte.node).epoch == usage.epoch).then_some(())?;
        self.word(bytes)
    }

    /// Adds the loads that `term` is made of. It is shifted up by `shift`, and the bits from `end` up are lost.
    fn gather(&self, term: Value, shift: u32, end: u32, depth: u32, bytes: &mut Bytes) -> Option<()> {
        let (dag, depth) = (self.dag, depth.checked_sub(1).filter(|_| self.uses.of(term).count == 1)?);
        let end = end.min(shift + dag.vt(term).bits());
        match (dag[term].op, dag.operands(term)) {
            (Op::Or, terms) => terms.iter().try_for_each(|&inner| self.gather(inner, shift, end, depth, bytes)),
            (Op::Shl, &[inner, amount]) => self.gather(inner, shift + self.amount(amount)?, end, depth, bytes),
            (Op::ZeroExtend, &[inner]) => self.gather(inner, shift, end, depth, bytes),
            (Op::Load, _) if dag.vt(term) == Vt::I8 && shift + 8 <= end && bytes.len() < MOST_BYTES => {
                bytes.push(Byte { node: term, shift });
                Some(())
            }
            _ => None,
        }
    }

    fn amount(&self, amount: Value) -> Option<u32> {
        self.dag.unsigned(amount).filter(|&amount| amount < 64).map(|amount| amount as u32)
    }

    /// Only stores between which nothing else touches memory are joined.
    fn find_stores(&self, block: Block, changes: &mut FxHashMap<Value, Change>) {
        let dag = self.dag;
        let is_ordered = |&&node: &&Value| dag[node].op.accesses_memory() || dag.has_effect(node);
        let stores: Vec<_> = dag.listed(block).iter().filter(is_ordered).map(|&node| self.stored_byte(node)).collect();
        let mut rest = &stores[..];
        while let Some(first) = rest.first() {
            let found = first.and_then(|(whole, _)| {
                let parts = rest.iter().take(MOST_BYTES).map_while(|store| store.filter(|store| store.0 == whole));
                let bytes: Bytes = parts.map(|(_, byte)| byte).collect();
                let runs = [8, 4, 2].into_iter().filter_map(|count| bytes.get(..count));
                runs.into_iter().find_map(|run| Some((Bytes::from(run), self.word(run.into())?, whole)))
            });
            rest = &rest[found.as_ref().map_or(1, |(run, ..)| run.len())..];
            if let Some((run, word, whole)) = found {
                changes.extend(run.iter().map(|byte| (byte.node, Change::Drop)));
                changes.insert(run[run.len() - 1].node, Change::Store(word, whole));
            }
        }
    }

    /// The number of which a node stores one byte.
    fn stored_byte(&self, node: Value) -> Option<(Value, Byte)> {
        let dag = self.dag;
        let [stored, _] = dag.as_op(node, Op::Store).filter(|&[stored, _]| dag.vt(stored) == Vt::I8)?;
        let [part] = dag.as_op(stored, Op::Truncate)?;
        let shifted = dag.as_op(part, Op::Srl).and_then(|[whole, amount]| Some((whole, self.amount(amount)?)));
        let (whole, shift) = shifted.unwrap_or((part, 0));
        (shift + 8 <= dag.vt(whole).bits()).then_some((whole, Byte { node, shift }))
    }

    /// If the bytes are neighbours both in their number and in memory.
    fn word(&self, mut bytes: Bytes) -> Option<Word> {
        let dag = self.dag;
        (bytes.len() > 1 && bytes.len().is_power_of_two()).then_some(())?;
        bytes.sort_unstable_by_key(|byte| self.place(byte.node).1);
        let (first, vt) = (bytes[0], Vt::int(8 * bytes.len() as u32));
        let (access, (base, start)) = (dag.access(first.node), self.place(first.node));
        let is_rising = first.shift < bytes[1].shift;
        let follows = |(index, byte): (i64, &Byte)| {
            self.place(byte.node) == (base, start.wrapping_add(index))
                && i64::from(byte.shift) == i64::from(first.shift) + if is_rising { 8 * index } else { -8 * index }
                && Access { align_log2: access.align_log2, ..dag.access(byte.node) } == access
        };
        let is_plain = access.is_simple() && access.memory == Vt::I8 && access.address_space == 0;
        let is_swapped = is_rising == self.rules.target.is_big_endian;
        let held = self.rules.legal_types().find(|held| held.is_scalar_int() && held.bits() >= vt.bits())?;
        (is_plain && (0..).zip(&bytes).all(follows) && (!is_swapped || self.rules.has_pattern(Op::Bswap, held))).then(
            || Word {
                address: self.address(first.node),
                access: Access { memory: vt, ..access },
                is_swapped,
                shift: first.shift.min(bytes[bytes.len() - 1].shift),
            },
        )
    }

    fn address(&self, access: Value) -> Value {
        self.dag.operand(access, usize::from(self.dag[access].op == Op::Store))
    }

    /// The address of an access, as a base and a constant.
    fn place(&self, access: Value) -> (Value, i64) {
        let inner = |&(sum, total): &(Value, i64)| {
            self.dag.offset_from(sum).map(|(base, offset)| (base, total.wrapping_add(offset)))
        };
        std::iter::successors(Some((self.address(access), 0)), inner).take(MOST_BYTES + 2).last().expect("one is given")
    }
}
