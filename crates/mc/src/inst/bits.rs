//! Instructions to bytes and fixups, and back.

use target::encoding::{self, Decoded, Fields};
use target::{FeatureSet, Opcode, Target};

use super::{Inst, Operand, describe};
use crate::Fixup;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EncodeError {
    /// The instruction does not take this value for this flat operand, or has another number of them.
    Operand(usize),
    /// No form holds the operands, or none that is not passed over.
    NoForm,
}

impl EncodeError {
    pub fn message(self, target: &Target, opcode: Opcode) -> String {
        let (name, slots) = (target.opcode_name(opcode), target.instructions.slots(opcode));
        match self {
            Self::Operand(position) => match slots.get(position) {
                Some(slot) => format!("operand {position} of `{name}` must be {}", describe(target, slot.kind)),
                None => format!("`{name}` has {} operands", slots.len()),
            },
            Self::NoForm if target.encodings.roots[opcode].some().is_none() => {
                format!("the description gives no bits for `{name}`")
            }
            Self::NoForm => format!("no form of `{name}` can hold these operands"),
        }
    }
}

/// Appends an instruction to `bytes`, and to `fixups` its symbols with their offsets in `bytes`. It passes over the
/// first `skip_short` forms that would put a symbol in a short fixup.
#[inline]
pub fn encode(
    target: &Target,
    features: FeatureSet,
    opcode: Opcode,
    operands: &[Operand],
    skip_short: u8,
    bytes: &mut Vec<u8>,
    fixups: &mut Vec<Fixup>,
) -> Result<(), EncodeError> {
    let (slots, mut fields, start) = (target.instructions.slots(opcode), Fields::default(), bytes.len() as u32);
    if slots.len() != operands.len() {
        return Err(EncodeError::Operand(slots.len()));
    }
    for (position, (slot, operand)) in slots.iter().zip(operands).enumerate() {
        let is_misplaced = slot.tied_to.is_some_and(|tied| !overlap(target, operand, &operands[usize::from(tied)]))
            || slot.follows.is_some() && Operand::implied(target, slot, &operands[..position]) != Some(*operand);
        let field = match (operand, operand.as_constant(), slot.class.some()) {
            (Operand::Reg(reg), _, Some(_)) if !is_misplaced => target.field(slot.kind, reg.0.into()),
            (_, Some(value), None) => target.field(slot.kind, value),
            (Operand::Value(_), _, None) => {
                fields.symbolic |= 1 << position;
                Some(0)
            }
            _ => None,
        };
        fields.values[position] = field.ok_or(EncodeError::Operand(position))?;
    }
    for site in target.encode(opcode, &fields, features, skip_short, bytes).ok_or(EncodeError::NoForm)? {
        if let Operand::Value(value) = operands[usize::from(site.operand)] {
            fixups.push(Fixup { offset: start + site.offset, kind: site.kind, value });
        }
    }
    Ok(())
}

/// Tied operands may be two views of one register.
#[inline]
fn overlap(target: &Target, one: &Operand, other: &Operand) -> bool {
    matches!((one, other), (Operand::Reg(a), Operand::Reg(b)) if a == b || a.some().and(b.some()).is_some() && target.registers.overlap(*a, *b))
}

pub struct Decoder<'t> {
    target: &'t Target,
    tables: encoding::Decoder<'t>,
}

impl<'t> Decoder<'t> {
    pub fn new(target: &'t Target, features: FeatureSet) -> Self {
        Self { target, tables: encoding::Decoder::new(target, features) }
    }

    /// The instruction that `bytes` start with, and its size.
    pub fn decode(&self, bytes: &[u8]) -> Option<(Inst, usize)> {
        self.decode_with_sites(bytes).map(|(inst, size, _)| (inst, size))
    }

    /// The same, and where the operands are that could have been symbols.
    pub fn decode_with_sites(&self, bytes: &[u8]) -> Option<(Inst, usize, encoding::Sites)> {
        let decoded = self.tables.decode(bytes)?;
        Some((Inst::of_decoded(self.target, &decoded), decoded.size, decoded.sites))
    }
}

impl Inst {
    pub(super) fn of_decoded(target: &Target, decoded: &Decoded) -> Self {
        let slots = target.instructions.slots(decoded.opcode);
        let operands =
            slots.iter().zip(&decoded.values).map(|(slot, &value)| Operand::of_kind(target, slot.kind, value));
        Self { opcode: decoded.opcode, operands: operands.collect() }
    }
}
