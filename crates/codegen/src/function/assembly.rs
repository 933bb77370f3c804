//! Inline assembly between the builder, which reads its constraints, and the stream, which gets its text.
//!
//! Its machine operands are, in order: the outputs, the inputs (a base and an offset for one in memory), the labels.

use base::{Diagnostic, Result, Source};
use mc::{Directive, Operand, Stream};
use target::{Reg, RegClass, SubRegIndex, Target};

/// Where a value in a register may be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Constraint {
    pub class: RegClass,
    /// The one register that it must be in, or `NONE`.
    pub fixed: Reg,
}

#[derive(Clone, Copy, Debug)]
pub struct Output {
    pub constraint: Constraint,
    /// It is written before all inputs have been read.
    pub is_early: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Input {
    Register(Constraint),
    /// In the register of this output.
    Tied(usize),
    /// The base of an operand in memory. An object of the frame needs no register if the offset reaches all of that.
    Memory {
        offset: i64,
        reaches_frame: bool,
    },
}

impl Input {
    pub fn operand_count(&self) -> usize {
        if matches!(self, Self::Memory { .. }) { 2 } else { 1 }
    }
}

/// How the text names a register.
#[derive(Clone, Copy, Debug)]
pub enum Naming {
    In(RegClass),
    /// The same, without the prefix.
    Bare(RegClass),
    Part(SubRegIndex),
    Number,
}

impl Naming {
    fn of(self, target: &Target, reg: Reg) -> Option<String> {
        let registers = &target.registers;
        Some(match self {
            Self::In(class) => register_name(target, registers.view(reg, class)?),
            Self::Bare(class) => registers[registers.view(reg, class)?].asm_name.clone(),
            Self::Part(index) => register_name(target, registers.sub_register(registers.widest(reg), index)?),
            Self::Number => registers[reg].encoding.to_string(),
        })
    }
}

/// A part of the text. A position is that of a machine operand.
#[derive(Clone, Debug)]
pub enum Piece {
    Text(String),
    Register(usize, Naming),
    /// A base and an offset, with more bytes to add, and whether it is in Intel's syntax.
    Memory(usize, i64, bool),
    Label(usize),
    Value(mc::Value),
}

/// The node's operands are the inputs, and its `Result`s the outputs. The labels are its block's first edges.
#[derive(Clone, Debug, Default)]
pub struct Assembly {
    pub outputs: Vec<Output>,
    pub inputs: Vec<Input>,
    pub labels: u32,
    pub may_unwind: bool,
    pub clobbers: Vec<Reg>,
    pub pieces: Vec<Piece>,
}

pub(crate) fn register_name(target: &Target, reg: Reg) -> String {
    format!("{}{}", target.dialect.register_prefix, target.registers[reg].asm_name)
}

/// A name by which text can refer to a label of the stream, which has none.
fn name_label(stream: &mut Stream<'_>, label: mc::Value) -> Result<String> {
    let (mut name, fresh) = (String::new(), stream.label());
    stream.print_value(&fresh.into(), &mut name);
    name.push_str("_asm");
    let alias = stream.named(name.as_bytes());
    stream.directive(Directive::Assign(alias, label)).map(|()| name)
}

impl Assembly {
    /// Assembles the text, now that its operands have their places.
    pub fn write(&self, target: &Target, operands: &[Operand], stream: &mut Stream<'_>) -> Result<()> {
        let misfit = || Diagnostic::error("an operand of this assembly has no such form");
        let mut text = String::new();
        for piece in &self.pieces {
            match *piece {
                Piece::Text(ref part) => text.push_str(part),
                Piece::Value(value) => stream.print_value(&value, &mut text),
                Piece::Label(at) if let Operand::Value(label) = operands[at] => {
                    text.push_str(&name_label(stream, label)?)
                }
                Piece::Register(at, naming) if let Operand::Reg(reg) = operands[at] => {
                    text.push_str(&naming.of(target, reg).ok_or_else(misfit)?);
                }
                Piece::Memory(at, more, is_intel)
                    if let [Operand::Reg(base), Operand::Imm(offset), ..] = operands[at..] =>
                {
                    let syntax = if is_intel { "[$base + $offset]" } else { &target.inline_asm.memory_syntax };
                    let with_offset = syntax.replace("$offset", &(offset + more).to_string());
                    text.push_str(&with_offset.replace("$base", &register_name(target, base)));
                }
                _ => return Err(misfit()),
            }
        }
        if text.trim().is_empty() { Ok(()) } else { assemble(stream, text.into_bytes()) }
    }
}

/// Assembles text from the IR. An error in it gets no place, so that the caller can give it one in the IR.
pub fn assemble(stream: &mut Stream<'_>, text: Vec<u8>) -> Result<()> {
    stream.assemble_inline(Source::new("<inline assembly>", text)).map_err(|inner| {
        let error = Diagnostic::error(format!("in assembly: {}", inner.message()));
        let error =
            inner.location().cloned().into_iter().fold(error, |error, at| error.note_at(at, "this is its text"));
        inner.notes().iter().fold(error, |error, note| error.note(note.message.clone()))
    })
}
