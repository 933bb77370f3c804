//! The whole of a compiled description.

use base::{Diagnostic, IdxVec, Location, Result};
use serde::{Deserialize, Serialize};

use crate::{Features, Instructions, Opcode, OperandInfo, OperandKind, Origin, Registers, Strings};

/// What assembly looks like, apart from its instructions.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Dialect {
    pub comment: String,
    pub separator: String,
    pub register_prefix: String,
    pub hex_prefix: String,
}

/// Everything that dagsmith knows about a CPU.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Target {
    pub name: String,
    /// Where the `Target` record is.
    pub origin: Origin,
    pub triples: Vec<String>,
    pub front_end: crate::front_end::FrontEnd,
    pub pointer_bits: u32,
    pub is_big_endian: bool,
    pub elf_machine: u16,
    pub elf_flags: u32,
    pub dialect: Dialect,
    pub strings: Strings,
    pub features: Features,
    pub registers: Registers,
    pub operands: IdxVec<OperandKind, OperandInfo>,
    pub instructions: Instructions,
    pub encodings: crate::encoding::Encodings,
    pub syntax: crate::Lazy<crate::syntax::Syntax>,
    pub assembler: crate::assembler::Assembler,
    pub frame: crate::frame::Frame,
    pub hooks: crate::Hooks,
    pub inline_asm: crate::inline_asm::InlineAsm,
    pub calling: crate::calling::Calling,
    pub addressing: crate::addressing::Addressing,
    pub system: crate::system::System,
    pub selection: crate::selection::Selection,
    /// What a compiler needs and could not be derived, each with the reason.
    pub not_derived: Vec<String>,
    pub tuning: crate::Tuning,
    pub object: crate::object::ObjectFormat,
    pub semantics: crate::Lazy<crate::semantics::Semantics>,
}

impl Target {
    /// The form in which built-in targets are embedded.
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        let bytes = postcard::to_allocvec(self);
        bytes.map_err(|why| Diagnostic::error(format!("cannot store a target: {why}")))
    }

    /// No more than it takes to start a front end for a target that has an operating system.
    pub fn outline(&self) -> Self {
        let mut outline = Self { pointer_bits: self.pointer_bits, ..Self::default() };
        (outline.name, outline.triples) = (self.name.clone(), self.triples.clone());
        (outline.front_end, outline.addressing) = (self.front_end.clone(), self.addressing.clone());
        outline.object.is_hosted = self.object.is_hosted;
        outline
    }

    /// Takes only what [`Self::to_bytes`] of the same build gave.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        postcard::from_bytes(bytes).map_err(|why| Diagnostic::error(format!("cannot load a stored target: {why}")))
    }

    /// The same for bytes that stay.
    pub fn from_embedded(bytes: &'static [u8]) -> Result<Self> {
        crate::lazy::borrowing(bytes, Self::from_bytes)
    }

    /// The name of an instruction's record.
    pub fn opcode_name(&self, opcode: Opcode) -> &str {
        &self.strings[self.instructions.headings[opcode].text]
    }

    /// The instruction whose record has this name. It searches them all.
    pub fn opcode_named(&self, name: &str) -> Option<Opcode> {
        self.instructions.list.ids().find(|&opcode| self.opcode_name(opcode) == name)
    }

    /// The kind of an instruction's flat operand.
    #[inline]
    pub fn operand(&self, opcode: Opcode, position: usize) -> &OperandInfo {
        &self.operands[self.instructions.slots(opcode)[position].kind]
    }

    /// The instruction that the compiler uses where the description says `opcode`. It has the same operands, but
    /// perhaps other classes and ties.
    #[inline]
    pub fn preferred(&self, mut opcode: Opcode, features: crate::FeatureSet) -> Opcode {
        while let Some(next) = self.instructions[opcode].successor.some()
            && self.features.meets(features, self.instructions[next].requires)
        {
            opcode = next;
        }
        opcode
    }

    /// The width of a register: as a part of another, else in its widest class, else that of a pointer or of
    /// its parts.
    pub fn register_bits(&self, reg: crate::Reg) -> u32 {
        let all = &self.registers;
        let as_part = all.wholes(reg).iter().flat_map(|&whole| all.parts(whole)).find(|part| part.reg == reg);
        let width = |class: &crate::Class| match class.types.iter().map(|vt| vt.at_scale(1).total_bits()).max() {
            Some(bits @ 1..) if !self.addressing.data_word.is_byte() && bits.div_ceil(8) == class.spill_size => bits,
            _ => 8 * class.spill_size,
        };
        let in_class = || all.classes.iter().filter(|class| class.contains(reg)).map(width).max();
        let of_parts = || all.parts(reg).iter().map(|part| u32::from(part.offset + part.bits)).max();
        let stated = as_part.map(|part| part.bits.into()).or_else(in_class).filter(|&bits| bits > 0);
        stated.unwrap_or_else(|| of_parts().unwrap_or(0).max(self.pointer_bits))
    }

    /// Whether what replaces a jump that does not reach may write a register besides the scratch register.
    pub fn long_jumps_change_flags(&self) -> bool {
        let mut steps =
            self.object.relaxations.iter().filter(|rule| rule.uses_scratch).flat_map(|rule| &rule.replacement);
        steps.any(|step| !self.instructions.implicit_defs(step.0).is_empty())
    }

    pub fn locate(&self, origin: Origin) -> Location {
        origin.locate(&self.strings)
    }
}
