//! A function's machine code, as it reaches the stream.

use std::cell::{Cell, RefCell};

use mc::{Operand, Stream, Value};
use target::{FeatureSet, Opcode, Target};

use super::Line;
use super::bits::Encoded;
use crate::emit::{Observer, Sight};
use crate::function::Block;
use crate::lir::{Cause, Inst};

/// A line of machine code that does not yet say where it comes from.
pub(super) struct Emitted {
    pub line: Line,
    pub block: Block,
    /// Unless it is a label, the instruction and the index of the listing's item that gave it.
    pub inst: Option<(Inst, usize)>,
}

pub struct Finals<'t> {
    target: &'t Target,
    features: FeatureSet,
    block: Cell<Block>,
    setter: Cell<usize>,
    pub(super) code: RefCell<Vec<Emitted>>,
}

impl<'t> Finals<'t> {
    pub fn new(target: &'t Target, features: FeatureSet) -> Self {
        Self { target, features, block: Cell::default(), setter: Cell::default(), code: RefCell::default() }
    }

    pub fn lines(&self) -> Vec<Line> {
        self.code.borrow().iter().map(|emitted| emitted.line.clone()).collect()
    }

    fn instruction(&self, opcode: Opcode, operands: &[Operand], stream: &Stream<'_>) -> Line {
        let mut text = String::new();
        mc::print(self.target, self.features, opcode, operands, &mut text, &mut |value, out| {
            stream.print_value(value, out)
        });
        let mut line = Line::plain(text.trim().replace('\t', " "));
        if let Some(encoded) = Encoded::new(self.target, self.features, opcode, operands) {
            line.fields = encoded.fields();
            if encoded.may_grow {
                line.notes.push("the assembler takes a longer form unless it knows that the symbol is in reach".into());
            }
        }
        line
    }

    fn assembly(&self, operands: &[Operand], stream: &Stream<'_>) -> Line {
        let operand = |operand: &Operand| match *operand {
            Operand::Reg(reg) => self.target.registers.list.get(reg).map_or("none", |it| &it.asm_name).to_owned(),
            Operand::Imm(number) => number.to_string(),
            Operand::Value(value) => spell(value, stream),
        };
        Line::plain(format!("INLINEASM {}", operands.iter().map(operand).collect::<Vec<_>>().join(", ")).trim_end())
    }
}

fn spell(value: Value, stream: &Stream<'_>) -> String {
    let mut text = String::new();
    stream.print_value(&value, &mut text);
    text
}

impl Observer for Finals<'_> {
    fn see(&self, sight: Sight<'_>, stream: &Stream<'_>) {
        let (line, inst) = match sight {
            Sight::Setter(item) => return self.setter.set(item),
            Sight::Block(block, label) => {
                self.block.set(block);
                let label = label.some().map(|label| format!(" {}:", spell(label.into(), stream)));
                (Line::heading(format!("bb.{}:{}", block.0, label.unwrap_or_default())), None)
            }
            Sight::Label(label) => (Line::heading(spell(label.into(), stream) + ":"), None),
            Sight::Inst(item, inst, operands) => {
                let item = if inst.cause == Cause::Mode { self.setter.get() } else { item };
                (self.instruction(inst.opcode, operands, stream), Some((inst, item)))
            }
            Sight::Asm(item, inst, operands) => (self.assembly(operands, stream), Some((inst, item))),
        };
        self.code.borrow_mut().push(Emitted { line, block: self.block.get(), inst });
    }
}
