//! The body of one function, in flat arenas.

use base::{Diagnostic, IdxVec, Result, index};

use crate::parse::Locals;
use crate::pool::Pool;
use crate::{Attributes, Call, CallId, Cfg, GlobalId, Instruction, Metadata, Module, Opcode, Operand, Scope};
use crate::{parse, verify};

index!(
    /// An instruction or an argument, and the value that it defines.
    pub struct Inst(u32);
);

index!(
    /// A basic block. They are numbered in the order of the source, so the entry is 0.
    pub struct Block(u32);
);

#[derive(Clone, Copy, Debug)]
pub struct BasicBlock {
    pub first: Inst,
    /// Its terminator.
    pub last: Inst,
    /// The terminator's `!prof`.
    pub profile: Metadata,
    /// The label that `blockaddress` knows it by, if any.
    pub label: GlobalId,
}

impl BasicBlock {
    pub fn insts(&self) -> impl DoubleEndedIterator<Item = Inst> + use<> {
        (self.first.0..self.last.0 + 1).map(Inst)
    }
}

/// One value serves for any number of functions, one after the other.
#[derive(Debug, Default)]
pub struct Body<'s> {
    pub function: GlobalId,
    /// The arguments, then the instructions of each block in turn.
    pub instructions: IdxVec<Inst, Instruction>,
    pub blocks: IdxVec<Block, BasicBlock>,
    pub calls: IdxVec<CallId, Call<'s>>,
    pub cfg: Cfg,
    pub warnings: Vec<Diagnostic>,
    pub(crate) block_of: IdxVec<Inst, Block>,
    /// Where the text of each instruction ends.
    pub(crate) ends: IdxVec<Inst, u32>,
    /// The `applymask` that governs each instruction. Empty if the function has none.
    pub(crate) masks: IdxVec<Inst, Inst>,
    pub(crate) attributes: Vec<Attributes>,
    pub(crate) pool: Pool,
    pub(crate) locals: Locals<'s>,
    pub(crate) scratch: verify::Scratch,
}

impl<'s> Body<'s> {
    /// Parses and verifies one of [`Module::bodies`]. With `strict_masks`, `unmask` is an error.
    pub fn read(&mut self, module: &Module<'s>, function: GlobalId, strict_masks: bool) -> Result<()> {
        self.function = function;
        self.instructions.clear();
        self.blocks.clear();
        self.calls.clear();
        self.warnings.clear();
        self.block_of.clear();
        self.ends.clear();
        self.masks.clear();
        self.attributes.clear();
        self.pool.clear();
        parse::body(module, self)?;
        verify::body(module, self, strict_masks)
    }

    pub fn scope<'a>(&'a self, module: &'a Module<'s>) -> Scope<'a> {
        Scope { layout: &module.layout, shared: &module.pool, own: &self.pool }
    }

    #[inline]
    pub fn operands(&self, inst: Inst) -> &[Operand] {
        self.instructions[inst].operands.of(&self.pool.operands)
    }

    /// The block of an instruction; the entry for an argument.
    #[inline]
    pub fn block_of(&self, inst: Inst) -> Block {
        self.block_of[inst]
    }

    /// The text of an instruction.
    pub fn span(&self, inst: Inst) -> base::Span {
        base::Span { start: self.instructions[inst].at, end: self.ends[inst] }
    }

    /// One for each argument.
    pub fn argument_attributes(&self, call: &Call<'_>) -> &[Attributes] {
        call.arguments.of(&self.attributes)
    }

    /// The arguments of a `call`, an `invoke` or a `callbr`.
    pub fn arguments(&self, inst: Inst, call: &Call<'_>) -> &[Operand] {
        &self.operands(inst)[1..=call.arguments.len as usize]
    }

    pub fn phis(&self, block: Block) -> impl Iterator<Item = Inst> {
        self.blocks[block].insts().take_while(|&inst| self.instructions[inst].opcode == Opcode::Phi)
    }

    /// The values that a PHI chooses from, each with the block that it comes from.
    pub fn incoming(&self, phi: Inst) -> impl Iterator<Item = (Operand, Block)> {
        self.operands(phi).chunks_exact(2).filter_map(|pair| Some((pair[0], pair[1].block()?)))
    }

    /// Whether an operand is computed under a mask.
    pub(crate) fn is_masked(&self, operand: Operand) -> bool {
        operand.local().is_some_and(|inst| self.mask(inst).is_some())
    }

    /// The mask that an instruction runs under: an `i1`, or a vector of them.
    #[inline]
    pub fn mask(&self, inst: Inst) -> Option<Operand> {
        let applied = self.masks.get(inst)?.some()?;
        Some(self.operands(applied)[1])
    }
}
