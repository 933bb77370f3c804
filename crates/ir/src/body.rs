//! The body of one function, in flat arenas.

use std::any::Any;
use std::cell::RefCell;

use base::{BitSet, Diagnostic, IdxVec, Result, Slice, index};
use ops::Flags;
use rustc_hash::FxHashMap;

use crate::pool::Pool;
use crate::{
    Attributes, Call, CallId, Cfg, GlobalId, Instruction, Interner, Metadata, Module, Opcode, Operand, Position, Scope,
    Type, verify,
};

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

/// A `getelementptr` before it was reduced to offsets.
#[derive(Clone, Copy, Debug)]
pub struct WrittenAddress {
    pub inst: Inst,
    pub source: Type,
    /// Among the operands of the body's pool.
    pub indices: Slice,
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
    pub block_of: IdxVec<Inst, Block>,
    /// Those of the arguments of calls.
    pub attributes: Vec<Attributes>,
    pub pool: Pool,
    /// Asks a reader to fill `written_addresses`, which costs time.
    pub keeps_written_addresses: bool,
    /// In the order of the instructions.
    pub written_addresses: Vec<WrittenAddress>,
    /// In the order of the instructions.
    pub records: Vec<crate::Record>,
    /// The instructions that have a `!DIAssignID`.
    pub assignments: Vec<(Inst, Metadata)>,
    /// Asks a reader to fill `access_tags`, which only an optimizer needs.
    pub keeps_access_tags: bool,
    /// The instructions that have a `!tbaa`.
    pub access_tags: Vec<(Inst, Metadata)>,
    /// Set by a pass whose input kept the rules of masks. Those are about how a program is written, and are not checked
    /// again.
    pub has_checked_masks: bool,
    /// The instructions that stand in no source, since masked calls and atomics were rewritten to them.
    pub added: BitSet,
    /// The values and blocks that have names.
    pub symbols: FxHashMap<&'s [u8], Operand>,
    /// Whatever the module's [`Bodies`](crate::Bodies) keeps from one function to the next.
    pub reader_state: Option<Box<dyn Any + Send + Sync>>,
    /// The `applymask` that governs each instruction. Empty if the function has none.
    pub(crate) masks: IdxVec<Inst, Inst>,
    pub(crate) scratch: verify::Scratch,
}

/// A body with room for more instructions is not kept.
const LARGEST_SPARE: usize = 1 << 10;

thread_local! {
    /// For a thread that handles many small modules, growing the arenas anew would be much of the work.
    static SPARE: RefCell<Body<'static>> = RefCell::default();
}

impl<'s> Body<'s> {
    /// Takes the arenas that this thread has last [released](Self::release), before the first [read](Self::read).
    pub fn reuse(&mut self) {
        SPARE.with_borrow_mut(|spare| {
            std::mem::swap(&mut self.instructions, &mut spare.instructions);
            std::mem::swap(&mut self.blocks, &mut spare.blocks);
            std::mem::swap(&mut self.cfg, &mut spare.cfg);
            std::mem::swap(&mut self.block_of, &mut spare.block_of);
            std::mem::swap(&mut self.pool.operands, &mut spare.pool.operands);
            std::mem::swap(&mut self.scratch, &mut spare.scratch);
        });
    }

    pub fn release(&mut self) {
        if self.instructions.capacity() <= LARGEST_SPARE {
            self.reuse();
        }
    }

    /// Fetches and verifies one of [`Module::bodies`]. With `strict_masks`, `unmask` is an error.
    pub fn read(&mut self, module: &'s Module<'s>, function: GlobalId, strict_masks: bool) -> Result<()> {
        let global = &module.globals[function];
        if !global.has_body() {
            return Err(module.error(global.at, "this is not a function with a body"));
        }
        self.function = function;
        self.instructions.clear();
        self.blocks.clear();
        self.calls.clear();
        self.warnings.clear();
        self.block_of.clear();
        self.symbols.clear();
        self.written_addresses.clear();
        self.records.clear();
        self.assignments.clear();
        self.access_tags.clear();
        self.has_checked_masks = false;
        self.added.clear();
        self.masks.clear();
        self.attributes.clear();
        self.pool.clear();
        module.bodies.read(module, function, self)?;
        verify::body(module, self, strict_masks)
    }

    pub fn scope<'a>(&'a self, module: &'a Module<'_>) -> Scope<'a> {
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

    /// Makes types and constants that last as long as this function is in the body.
    pub fn interner<'a>(&'a mut self, module: &'a Module<'_>) -> Interner<'a> {
        Interner { layout: &module.layout, shared: &module.pool, own: &mut self.pool }
    }

    /// Adds an instruction after all others, without checking it or putting it in a block.
    pub fn append(&mut self, opcode: Opcode, flags: Flags, ty: Type, operands: &[Operand], at: Position) -> Inst {
        let operands = Slice::append(&mut self.pool.operands, operands.iter().copied());
        self.instructions.push(Instruction { opcode, flags, ty, operands, at, location: Metadata::NONE })
    }

    /// The source type and the indices of a `getelementptr`, if [`Self::keeps_written_addresses`] was set.
    pub fn written_address(&self, inst: Inst) -> Option<(Type, &[Operand])> {
        let index = self.written_addresses.binary_search_by_key(&inst, |written| written.inst).ok()?;
        let WrittenAddress { source, indices, .. } = self.written_addresses[index];
        Some((source, indices.of(&self.pool.operands)))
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
        self.blocks[block].insts().take_while(|&inst| matches!(self.instructions[inst].opcode, Opcode::Phi))
    }

    /// The values that a PHI chooses from, each with the block that it comes from.
    pub fn incoming(&self, phi: Inst) -> impl Iterator<Item = (Operand, Block)> {
        self.operands(phi).chunks_exact(2).filter_map(|pair| Some((pair[0], pair[1].block()?)))
    }

    /// Whether an operand is computed under a mask.
    pub fn is_masked(&self, operand: Operand) -> bool {
        operand.local().is_some_and(|inst| self.mask(inst).is_some())
    }

    /// The mask that an instruction runs under: an `i1`, or a vector of them.
    #[inline]
    pub fn mask(&self, inst: Inst) -> Option<Operand> {
        let applied = self.masks.get(inst)?.some()?;
        Some(self.operands(applied)[1])
    }
}
