//! Atomic operations from compare-and-swap, and that from the runtime.

use ops::{Access, CondCode, Extension, Op, Ordering, Vt};

use super::memory::{enclosing_word, merged};
use super::parts;
use crate::dag::{Emit, Jump, Value};
use crate::legalize::stack::{slot_access, spill};
use crate::legalize::{Legalizer, Values};

pub fn by_negation(out: &mut Legalizer<'_, '_>, value: Value) -> Option<Value> {
    let (_, vt, [address, operand]) = parts(out, value).filter(|(op, ..)| *op == Op::AtomicSub)?;
    let negated = out.negate(operand);
    Some(out.memory(Op::AtomicAdd, vt, &[address, negated], out.dag.access(value)))
}

pub fn by_exchange_loop(out: &mut Legalizer<'_, '_>, value: Value) -> Option<Value> {
    let (op, vt, [address, operand]) = parts(out, value)?;
    let access = out.dag.access(value);
    let memory = access.memory;
    let operand = out.resize(operand, access.memory, Extension::Any);
    // A torn or stale first value only costs another round.
    let first = out.load(memory, address, Access { ordering: Ordering::NotAtomic, volatile: true, ..access });
    let (retry, [old]) = out.block([memory]);
    let (done, []) = out.block([]);
    out.jump(retry, &[first]);
    out.enter(retry);
    let new = match op {
        Op::AtomicSwap => operand,
        Op::AtomicNand => {
            let both = out.binary(Op::And, old, operand);
            out.not(both)
        }
        _ => out.binary(plain_operation(op), old, operand),
    };
    let seen = out.memory(Op::AtomicCmpSwap, memory, &[address, old, new], access);
    let has_changed = out.compare(CondCode::Ne, seen, old);
    out.branch(has_changed, Jump::to(retry, &[seen]).weighing(1), Jump::to(done, &[]));
    out.enter(done);
    Some(out.resize(seen, vt, Extension::Any))
}

fn plain_operation(op: Op) -> Op {
    match op {
        Op::AtomicAdd => Op::Add,
        Op::AtomicSub => Op::Sub,
        Op::AtomicAnd => Op::And,
        Op::AtomicOr => Op::Or,
        Op::AtomicMin => Op::SMin,
        Op::AtomicMax => Op::SMax,
        Op::AtomicUMin => Op::UMin,
        Op::AtomicUMax => Op::UMax,
        _ => Op::Xor,
    }
}

/// A narrow compare-and-swap by one of 32 bits, which is retried while only the neighbours change.
pub fn within_word(out: &mut Legalizer<'_, '_>, value: Value) -> Option<Value> {
    let (_, vt, [address, expected, new]) = parts(out, value)?;
    let access = out.dag.access(value);
    let bits = access.memory.bits();
    let word = Vt::I32;
    if bits >= word.bits() || vt < word {
        return None;
    }
    let [expected, new] = [expected, new].map(|it| out.resize(it, word, Extension::Any));
    let (aligned, shift) = enclosing_word(out, address, access, word);
    let first = out.load(word, aligned, Access { volatile: true, ..Access::new(word, 4) });
    let (retry, [guess]) = out.block([word]);
    let (failed, []) = out.block([]);
    let (done, []) = out.block([]);
    out.jump(retry, &[first]);
    out.enter(retry);
    let [before, after] = [expected, new].map(|part| merged(out, guess, part, bits, shift));
    let seen = out.memory(
        Op::AtomicCmpSwap,
        word,
        &[aligned, before, after],
        Access { memory: word, align_log2: 2, ..access },
    );
    let own = out.binary(Op::Srl, seen, shift);
    let has_failed = out.compare(CondCode::Ne, seen, before);
    out.branch(has_failed, Jump::to(failed, &[]), Jump::to(done, &[]));
    out.enter(failed);
    let difference = out.binary(Op::Xor, own, expected);
    let difference = out.low_bits(difference, bits);
    let is_spurious = out.compare_with(CondCode::Eq, difference, 0);
    out.branch(is_spurious, Jump::to(retry, &[seen]).weighing(1), Jump::to(done, &[]));
    out.enter(done);
    Some(out.resize(own, vt, Extension::Any))
}

/// An access of two words, where patterns have it for a vector of them.
pub fn as_two_words(out: &mut Legalizer<'_, '_>, value: Value) -> Option<Value> {
    let node = out.dag[value];
    let access = out.dag.access(value);
    let operands = Values::from_slice(out.dag.operands(value));
    let whole = access.memory;
    let row = out.word.with_lanes(2);
    if whole.bits() != row.total_bits() || !out.is_legal(row) || out.dag.info.abi.avoids_vectors {
        return None;
    }
    let as_row = |vt: Vt| if vt == whole { row } else { vt };
    let payload = out.dag.add_access(Access { memory: row, ..access });
    let some = out.opaque(row);
    let samples: Values = operands.iter().map(|&it| if out.type_of(it) == whole { some } else { it }).collect();
    if !out.would_cover(node.op, as_row(node.vt), &samples, payload) {
        let address = *operands.last().filter(|_| node.op != Op::AtomicCmpSwap)?;
        out.would_cover(Op::AtomicCmpSwap, row, &[address, some, some], payload).then_some(())?;
        return Some(by_exchange(out, value, address));
    }
    let low = usize::from(out.dag.is_big_endian);
    let lanes = |&operand: &Value| {
        if out.type_of(operand) != whole {
            return operand;
        }
        let halves = <[Value; 2]>::from(out.halves(operand));
        out.op(Op::BuildVector, row, &[halves[low], halves[1 - low]])
    };
    let operands: Values = operands.iter().map(lanes).collect();
    let result = out.node(node.op, as_row(node.vt), &operands, payload, node.flags);
    if node.vt == Vt::NONE {
        return Some(result);
    }
    let halves = [0, 1].map(|lane| out.extract(result, lane));
    Some(out.pair(halves[low], halves[1 - low]))
}

/// A load as a compare-and-swap that changes nothing, or a store as a swap.
fn by_exchange(out: &mut Legalizer<'_, '_>, value: Value, address: Value) -> Value {
    let access = out.dag.access(value);
    if out.dag[value].op == Op::AtomicStore {
        out.memory(Op::AtomicSwap, access.memory, &[address, out.dag.operand(value, 0)], access);
        return out.undef(Vt::NONE);
    }
    let zero = out.int(access.memory, 0);
    out.memory(Op::AtomicCmpSwap, access.memory, &[address, zero, zero], access)
}

pub fn by_call(out: &mut Legalizer<'_, '_>, value: Value) -> Option<Value> {
    let node = out.dag[value];
    let access = out.dag.access(value);
    let operands = Values::from_slice(out.dag.operands(value));
    let memory = Some(access.memory).filter(|memory| memory.bytes().is_power_of_two() && memory.bytes() <= 16)?;
    let name = |operation: &str| format!("__atomic_{operation}_{}", memory.bytes());
    let order = out.int(out.dag.pointer.min(Vt::I32), access.ordering.in_library());
    let narrow = |out: &mut Legalizer<'_, '_>, position: usize| out.resize(operands[position], memory, Extension::Any);
    let old = match node.op {
        Op::AtomicLoad => out.call(&name("load"), &[operands[0], order], Extension::Zero, memory),
        Op::AtomicStore => {
            let stored = narrow(out, 0);
            return Some(out.call(&name("store"), &[operands[1], stored, order], Extension::Zero, Vt::NONE));
        }
        _ => {
            let expected = narrow(out, 1);
            let new = narrow(out, 2);
            let slot = spill(out, expected);
            out.call(&name("compare_exchange"), &[operands[0], slot, new, order, order], Extension::Zero, Vt::NONE);
            out.load(memory, slot, slot_access(out, memory))
        }
    };
    // A call may take a lock, which instructions on the same word would not respect.
    out.charge(1000);
    Some(out.resize(old, node.vt, Extension::Any))
}
