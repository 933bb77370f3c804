//! Which bits of an instruction hold which operand. Each is turned over, to see what the decoder makes of that.

use mc::{Decoder, Inst, Operand};
use target::{FeatureSet, Target};

use super::Field;

/// A symbol's field shows as zeros, for the linker to fill.
pub fn fields(target: &Target, features: FeatureSet, decoder: &Decoder<'_>, inst: &Inst) -> Vec<Field> {
    let mut bytes = Vec::new();
    let mut fixups = Vec::new();
    if mc::encode(target, features, inst.opcode, &inst.operands, 0, &mut bytes, &mut fixups).is_err() {
        return Vec::new();
    }
    let plain = decoder.decode(&bytes).map(|(inst, _)| inst);
    // A short instruction of a little-endian CPU reads best as one number, and any other in the order of its bytes.
    let is_one_word = !target.is_big_endian && target.frame.layout.function_alignment <= 4 && bytes.len() <= 4;
    let order: Vec<usize> = if is_one_word { (0..bytes.len()).rev().collect() } else { (0..bytes.len()).collect() };
    let mut fields: Vec<Field> = Vec::new();
    for (byte, bit) in order.into_iter().flat_map(|byte| (0..8).rev().map(move |bit| (byte, bit))) {
        let mut changed = bytes.clone();
        changed[byte] ^= 1 << bit;
        let position = plain.as_ref().zip(decoder.decode(&changed)).and_then(|(plain, (other, size))| {
            let differs = plain.operands.iter().zip(&other.operands).position(|(own, other)| own != other);
            differs.filter(|_| plain.opcode == other.opcode && size == bytes.len())
        });
        let meaning = plain
            .as_ref()
            .zip(position)
            .map_or_else(|| "fixed".to_owned(), |(plain, at)| meaning(target, plain, at, inst));
        let digit = char::from(b'0' + (bytes[byte] >> bit & 1));
        match fields.last_mut() {
            Some(last) if last.meaning == meaning => last.bits.push(digit),
            _ => fields.push(Field { bits: digit.into(), meaning }),
        }
    }
    fields
}

fn meaning(target: &Target, decoded: &Inst, position: usize, written: &Inst) -> String {
    let kind = &target.operand(decoded.opcode, position).name;
    let operand = if decoded.operands.len() == written.operands.len() {
        written.operands[position]
    } else {
        decoded.operands[position]
    };
    match (operand, operand.as_constant()) {
        (_, Some(number)) => format!("{kind} {number}"),
        (Operand::Reg(reg), _) => {
            format!("{kind} {}", target.registers.list.get(reg).map_or("none", |reg| &reg.asm_name))
        }
        _ => format!("{kind}, from a symbol"),
    }
}
