//! Accesses to a memory that counts words. [`crate::dag::words`] has the invariants.

use base::Diagnostic;
use ops::{Access, CondCode, Extension, Flags, Op, Vt};

use super::{Legalizer, Values};
use crate::dag::words::{byte_pointer, known_place, word_address};
use crate::dag::{Dag, Emit, Payload, UseCounts, Value};
use crate::function::{Block, Failure, Referent};

/// Which operand of an operation is the address that it accesses.
fn address_position(op: Op) -> Option<usize> {
    match op {
        Op::AtomicFence => None,
        Op::Store | Op::AtomicStore | Op::MaskedStore | Op::Scatter => Some(1),
        _ => (op.accesses_memory() || op == Op::Prefetch).then_some(0),
    }
}

/// What stands for a node of legal types, if words make a difference to it.
#[cold]
pub fn lower(out: &mut Legalizer<'_, '_>, value: Value) -> Option<Value> {
    let result = match (out.dag[value].op, out.dag.operands(value)) {
        (Op::BytePointer, &[word]) => {
            let bytes = out.free_of_charge(|out| out.with(Op::Shl, word, out.dag.word_shift.into()));
            let bytes = out.resolve(bytes).0;
            out.op(Op::BytePointer, out.dag.pointer, &[word, bytes])
        }
        (Op::BytePointer, _) => return Some(out.keep(value)),
        (op, _) => {
            let position = address_position(op)?;
            at_whole_word(out, value, position).or_else(|| one_of_two_bytes(out, value))?
        }
    };
    out.replace(value, result);
    Some(result)
}

/// The access again with a `BytePointer` for its address, if it starts at a word and is no narrower.
fn at_whole_word(out: &mut Legalizer<'_, '_>, value: Value, position: usize) -> Option<Value> {
    let (node, mut operands) = (out.dag[value], Values::from_slice(out.dag.operands(value)));
    let (address, mut payload, size) = (operands[position], node.payload, out.dag.word_bytes() as u64);
    let access = node.op.accesses_memory().then(|| out.dag.access(value));
    if access.is_some_and(|access| u64::from(access.memory.bytes()) < size) {
        return None;
    }
    match access.filter(|access| access.align() < size) {
        Some(access) => {
            known_place(out, address).filter(|&(_, byte)| byte == 0)?;
            payload = out.dag.add_access(Access { align_log2: out.dag.word_shift as u8, ..access });
        }
        None if out.dag[address].op == Op::BytePointer => return None,
        None => {}
    }
    let word = word_address(out, address);
    operands[position] = byte_pointer(out, word);
    Some(out.node(node.op, node.vt, &operands, payload, node.flags))
}

/// Where a shift by a variable amount is a loop, a choice between the two bytes of a word is quicker.
fn one_of_two_bytes(out: &mut Legalizer<'_, '_>, value: Value) -> Option<Value> {
    let (op, operands) = (out.dag[value].op, Values::from_slice(out.dag.operands(value)));
    let access = matches!(op, Op::Load | Op::Store).then(|| out.dag.access(value))?;
    let (address, vt) = (*operands.last()?, out.dag.vt(if op == Op::Load { value } else { operands[0] }));
    let is_byte = access.memory == Vt::I8 && access.extension == Extension::Any && vt == Vt::I16;
    if !is_byte || out.dag.word_shift != 1 || out.has(Op::Srl, vt, &[vt; 2]) || known_place(out, address).is_some() {
        return None;
    }
    let (word, whole_access) = (word_address(out, address), Access { volatile: access.volatile, ..Access::new(vt, 2) });
    let word = byte_pointer(out, word);
    let whole = out.load(vt, word, whole_access);
    let byte = out.with(Op::And, address, 1);
    let is_high = out.compare_with(if out.dag.is_big_endian { CondCode::Eq } else { CondCode::Ne }, byte, 0);
    if op == Op::Load {
        let high = out.with(Op::Srl, whole, 8);
        return Some(out.node(Op::Select, vt, &[is_high, high, whole], Payload::NONE, Flags::NONE));
    }
    let [in_high, in_low] = [8, 0].map(|shift| {
        let shift = out.int(vt, shift);
        super::expand::memory::merged(out, whole, operands[0], 8, shift)
    });
    let changed = out.node(Op::Select, vt, &[is_high, in_high, in_low], Payload::NONE, Flags::NONE);
    Some(out.store(changed, word, whole_access))
}

/// Gives each access the CPU's own address, and notes the symbols whose byte pointers the function still needs.
#[cold]
pub fn finish(dag: &mut Dag, uses: &mut UseCounts) -> Result<(), Failure> {
    let listed: Vec<Value> = dag.blocks.ids().flat_map(|block: Block| dag.listed(block).iter().copied()).collect();
    for &value in &listed {
        let Some(position) = address_position(dag[value].op) else { continue };
        let address = dag.operand(value, position);
        if dag[address].op != Op::BytePointer || matches!(dag[value].op, Op::Gather | Op::Scatter) {
            let diagnostic = Diagnostic::error("a pattern covers this access, but memory has only whole words");
            return Err(Failure { origin: dag[value].origin, diagnostic });
        }
        dag.operands_mut(value)[position] = dag.operand(address, 0);
    }
    for &value in &listed {
        if dag[value].op == Op::BytePointer {
            dag.dissolve_byte_pointer(value);
        }
    }
    let mut flow = crate::analysis::Flow::default();
    dag.analyze(&mut flow);
    uses.count(dag, flow.loops.order());
    for value in dag.nodes.ids() {
        if dag[value].op == Op::ScaledAddress && uses.of(value).count > 0 {
            let (word, _) = dag.split_leaf(value);
            let referent =
                (dag[word].op == Op::GlobalAddress).then(|| dag.info.addresses[dag[word].address()].referent);
            if let Some(Referent::Symbol(symbol)) = referent {
                dag.info.byte_pointers.push(symbol);
            }
        }
    }
    dag.info.byte_pointers.sort_unstable();
    dag.info.byte_pointers.dedup();
    Ok(())
}
