//! One instruction, as bits and as text.

mod bits;
mod check;
mod computed;
mod matcher;
mod numbers;
mod parse;
mod print;
mod recent;
mod samples;

use smallvec::SmallVec;
use target::{Opcode, OperandKind, Reg, Shape, Target};

use crate::Value;
pub use bits::{Decoder, EncodeError, encode};
pub use check::{check_instructions, hex};
pub use parse::{InstParser, ParseError, Statement};
pub use print::print;
pub(crate) use recent::Recent;
pub use samples::{Sample, features_for, samples};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operand {
    Reg(Reg),
    Imm(i64),
    Value(Value),
}

impl Operand {
    /// What an operand must be, if that follows from the `earlier` ones.
    pub fn implied(target: &Target, slot: &target::Slot, earlier: &[Self]) -> Option<Self> {
        let register = |position: usize| if let Self::Reg(reg) = earlier.get(position)? { Some(*reg) } else { None };
        slot.implied(&target.registers, register).map(Self::Reg)
    }

    /// The operand that a decoded number stands for.
    pub fn of_kind(target: &Target, kind: OperandKind, value: i64) -> Self {
        if target.operands[kind].class().is_some() { Self::Reg(Reg(value as u16)) } else { Self::Imm(value) }
    }

    /// What a flat operand is when assembly leaves it out.
    pub fn default_of(target: &Target, kind: OperandKind) -> Self {
        match &target.operands[kind].shape {
            Shape::Immediate(immediate) => Self::Imm(immediate.default),
            Shape::Register { class, absent: None } if let [only] = target.registers[*class].members[..] => {
                Self::Reg(only)
            }
            _ => Self::Reg(Reg::NONE),
        }
    }

    #[inline]
    pub fn as_constant(&self) -> Option<i64> {
        match self {
            Self::Reg(_) => None,
            Self::Imm(value) => Some(*value),
            Self::Value(value) => value.as_constant(),
        }
    }

    /// Whether the two mean the same, however a number is held.
    fn means(&self, other: &Self) -> bool {
        self == other || self.as_constant().is_some() && self.as_constant() == other.as_constant()
    }
}

impl From<Value> for Operand {
    #[inline]
    fn from(value: Value) -> Self {
        value.as_constant().map_or(Self::Value(value), Self::Imm)
    }
}

/// An instruction with its flat operands, tied inputs included.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Inst {
    pub opcode: Opcode,
    pub operands: SmallVec<[Operand; 8]>,
}

/// The kinds of the flat operands that make up one of `kind`.
fn parts<'t>(target: &'t Target, kind: &'t OperandKind) -> &'t [OperandKind] {
    match &target.operands[*kind].shape {
        Shape::Compound { parts, .. } => parts,
        _ => std::slice::from_ref(kind),
    }
}

/// What an operand of this kind has in place of a register's name, if anything.
fn spellings(target: &Target, kind: OperandKind, reg: Reg) -> impl Iterator<Item = &str> {
    let all = &target.syntax.operands[kind].spellings;
    let own = target.registers.list.get(reg).and_then(|register| all.get(usize::from(register.encoding)));
    own.into_iter().flat_map(|&text| target.strings[text].split('|'))
}

/// What an error says that an operand must be.
fn describe(target: &Target, kind: OperandKind) -> String {
    let info = &target.operands[kind];
    match &info.shape {
        Shape::Register { class, .. }
            if let Some(first) = target.registers[*class].members.first()
                && let Some(example) = spellings(target, kind, *first).next() =>
        {
            format!("a register such as `{example}`")
        }
        Shape::Register { class, .. } => format!("a register of `{}`", target.registers[*class].name),
        Shape::Immediate(immediate) if !immediate.fields.is_empty() => {
            format!("a number that `{}` can encode", info.name)
        }
        Shape::Immediate(immediate) if !immediate.values.is_empty() => format!("one of {:?}", immediate.values),
        Shape::Immediate(immediate) if !immediate.names.is_empty() => {
            let names: Vec<&str> =
                immediate.names.iter().filter_map(|spellings| spellings.first()).map(String::as_str).collect();
            format!("one of `{}`", names.join("`, `"))
        }
        Shape::Immediate(immediate) => immediate.range.to_string(),
        Shape::Compound { .. } => {
            let noun = &target.syntax.operands[kind].noun;
            format!("an operand of the kind `{}`", if noun.is_empty() { &info.name } else { noun })
        }
    }
}
