//! Loads and stores from those that the CPU has.

use ops::{Access, Extension, Op, Vt, low_mask};

use super::parts;
use crate::dag::words::{self, Place};
use crate::dag::{Emit, Value};
use crate::legalize::Legalizer;
use crate::legalize::stack::{slot_access, stack_slot};
use crate::legalize::types::halve::split_access;
use crate::legalize::vector::memory::bitcast_vector;

/// The bits of `input` as a value of type `vt`, which is as large.
pub fn through_memory(out: &mut Legalizer<'_, '_>, input: Value, vt: Vt) -> Value {
    // A load that is misaligned for its type would be split, and come back here.
    let from = out.type_of(input);
    let stricter = if slot_access(out, vt).align() > slot_access(out, from).align() { vt } else { from };
    let slot = stack_slot(out, stricter);
    let align = slot_access(out, stricter).align();
    out.store(input, slot, Access::new(from, align));
    out.charge(4);
    out.load(vt, slot, Access::new(vt, align))
}

pub fn reinterpret(out: &mut Legalizer<'_, '_>, value: Value) -> Option<Value> {
    let (_, vt, [input]) = parts(out, value)?;
    let is_packed = vt.bits() == 1 || out.type_of(input).bits() == 1;
    Some(if is_packed { bitcast_vector(out, input, vt) } else { through_memory(out, input, vt) })
}

pub fn other_extension(out: &mut Legalizer<'_, '_>, value: Value) -> Option<Value> {
    let (_, vt, [address]) = parts(out, value)?;
    let access = out.dag.access(value);
    if access.memory == vt || access.extension == Extension::Any {
        return None;
    }
    let loaded = out.load(vt, address, access.extended(Extension::Any));
    Some(match access.extension {
        Extension::Zero => out.low_bits(loaded, access.memory.bits()),
        _ => out.sign_extend_in_reg(loaded, access.memory.bits()),
    })
}

pub fn load_narrower_type(out: &mut Legalizer<'_, '_>, value: Value) -> Option<Value> {
    let (_, vt, [address]) = parts(out, value)?;
    let access = out.dag.access(value);
    let narrow = Some(out.promoted_type(access.memory)).filter(|&narrow| narrow < vt)?;
    let loaded = out.load(narrow, address, access);
    Some(out.resize(loaded, vt, access.extension))
}

pub fn store_narrower_type(out: &mut Legalizer<'_, '_>, value: Value) -> Option<Value> {
    let (_, _, [stored, address]) = parts(out, value)?;
    let access = out.dag.access(value);
    let narrow = Some(out.promoted_type(access.memory)).filter(|&narrow| narrow < out.type_of(stored))?;
    let stored = out.resize(stored, narrow, Extension::Any);
    Some(out.store(stored, address, access))
}

/// A floating-point number as an integer, and a vector as one of bytes.
pub fn as_other_type(out: &mut Legalizer<'_, '_>, value: Value) -> Option<Value> {
    let access = out.dag.access(value);
    let vt = out.dag.vt(value);
    let other = match access.memory {
        memory if memory.is_vector() && memory.bits() > 8 => Vt::I8.with_lanes(memory.bytes()),
        memory => Some(Vt::int(memory.total_bits())).filter(|&other| other != memory)?,
    };
    let access = Access { memory: other, ..access };
    Some(match *out.dag.operands(value) {
        [stored, address] => {
            let bits = out.bitcast(stored, other);
            out.store(bits, address, access)
        }
        _ => {
            let bits = out.load(other, out.dag.operand(value, 0), access);
            out.bitcast(bits, vt)
        }
    })
}

/// An integer as two narrower ones.
pub fn in_two(out: &mut Legalizer<'_, '_>, value: Value) -> Option<Value> {
    let access = out.dag.access(value);
    let vt = out.dag.vt(value);
    let bytes = Some(access.memory.bytes()).filter(|&bytes| bytes > 1 && access.memory.is_scalar_int())?;
    let first = bytes.next_power_of_two() / 2;
    let low_bytes = if out.dag.is_big_endian { bytes - first } else { first };
    let [low, high] = split_access(out, *out.dag.operands(value).last()?, access, low_bytes);
    if vt == Vt::NONE {
        let stored = out.dag.operand(value, 0);
        let upper = out.with(Op::Srl, stored, (8 * low_bytes).into());
        out.store(stored, low.0, low.1);
        return Some(out.store(upper, high.0, high.1));
    }
    let lower = out.load(vt, low.0, low.1.extended(Extension::Zero));
    // Zeros cost no more than any other bits, and then something is known of the value.
    let extension = if access.extension == Extension::Sign { Extension::Sign } else { Extension::Zero };
    let upper = out.load(vt, high.0, high.1.extended(extension));
    let raised = out.with(Op::Shl, upper, (8 * low_bytes).into());
    Some(out.op_with_flags(Op::Or, vt, &[lower, raised], ops::Flags::DISJOINT))
}

/// The address of the aligned `word` that holds a narrow access, and how many bits up in it the access lies.
pub fn enclosing_word(out: &mut Legalizer<'_, '_>, address: Value, access: Access, word: Vt) -> (Value, Value) {
    let last = i64::from(word.bytes()) - 1;
    let (aligned, within) = match access.align() >= word.bytes().into() {
        true => (address, out.index(0)),
        false if out.dag.word_bytes() == last + 1 => {
            let Place { word, byte } = words::place(out, address);
            let within = match byte {
                Some(byte) => out.index(byte),
                None => out.with(Op::And, address, last),
            };
            (words::byte_pointer(out, word), within)
        }
        false => (out.with(Op::And, address, !last), out.with(Op::And, address, last)),
    };
    let from_low_end = out.with(
        Op::Xor,
        within,
        if out.dag.is_big_endian { (word.bytes() - access.memory.bytes()).into() } else { 0 },
    );
    let bits = out.with(Op::Shl, from_low_end, 3);
    (aligned, out.resize(bits, word, Extension::Zero))
}

/// `whole`, with the `bits` from `shift` up replaced by the low ones of `part`.
pub fn merged(out: &mut Legalizer<'_, '_>, whole: Value, part: Value, bits: u32, shift: Value) -> Value {
    let ones = out.int(out.type_of(whole), low_mask(bits) as i64);
    let part = out.low_bits(part, bits);
    let mask = out.binary(Op::Shl, ones, shift);
    let placed = out.binary(Op::Shl, part, shift);
    let others = out.not(mask);
    let kept = out.binary(Op::And, whole, others);
    out.binary(Op::Or, kept, placed)
}

/// For a memory that has only whole words.
pub fn within_word(out: &mut Legalizer<'_, '_>, value: Value) -> Option<Value> {
    let access = out.dag.access(value);
    let operands = out.dag.operands(value);
    let stored = operands[0];
    let address = *operands.last()?;
    let word = if operands.len() == 2 { out.dag.vt(stored) } else { out.dag.vt(value) };
    let fits = access.memory < word && word.is_scalar_int() && access.memory.bits().is_power_of_two();
    if !fits || access.align() < access.memory.bytes().into() || access.extension != Extension::Any {
        return None;
    }
    // It touches the neighbours, so anything else is better.
    out.charge(1000);
    let (aligned, shift) = enclosing_word(out, address, access, word);
    let whole_access = Access { volatile: access.volatile, ..Access::new(word, word.bytes().into()) };
    let whole = out.load(word, aligned, whole_access);
    if out.dag[value].op == Op::Load {
        return Some(out.binary(Op::Srl, whole, shift));
    }
    let changed = merged(out, whole, stored, access.memory.bits(), shift);
    Some(out.store(changed, aligned, whole_access))
}
