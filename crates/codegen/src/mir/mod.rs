//! Machine code: a function's selected instructions, first on virtual registers and then on real ones.
//!
//! As selection leaves it:
//! - It is in SSA form, with parameters on blocks. Blocks and edges are those of the DAG; a block that cannot be
//!   reached has neither instructions nor edges.
//! - There are no unconditional jumps. A block goes on by its last edge unless an instruction of it says otherwise.
//! - A `Target` instruction has the flat operands of its record, then any others: values in fixed registers, and what
//!   a call clobbers. It also writes its record's `Defs`, whether or not an operand names them.
//! - An operand's class may be narrower than its virtual register's, and then names the low part. A definition ends
//!   whatever the whole register held, and what it leaves above the part is kept. An argument and its parameter, or
//!   two tied operands, may differ in the same way.
//! - An operand may name one half of a pair. A definition of a half keeps the other if some use is tied to it, and
//!   such a use may come after the operands of the record.
//! - Registers that cannot be allocated, such as flags, carry a value only between glued instructions.

mod print;
mod verify;

use base::{IdxVec, Slice, index};
use ops::Owner;
use target::{Modifier, Opcode, PatternId, Reg, RegClass, Target};

use crate::analysis::Flow;

use crate::function::{AddressId, Block, BoundaryId, FrameObject, FunctionInfo, JumpTable, Origin};
pub use print::Printer;
pub use regalloc::Role;
pub use verify::verify;

index!(
    pub struct VReg(u32);
);

/// What a mention names of its register.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Half {
    Low,
    High,
    Whole,
}

impl Half {
    /// 0 for the low half and 1 for the high.
    pub fn index(self) -> usize {
        self as usize
    }
}

/// A mention of a virtual register.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Virtual {
    pub vreg: VReg,
    /// What this mention allows, or `NONE` for whatever the register's own class does.
    pub class: RegClass,
    /// The register that it must be in here, or `NONE`.
    pub fixed: Reg,
    pub role: Role,
    /// For a use, the position of the definition that takes its register.
    pub tied_to: Option<u8>,
    pub half: Half,
}

impl Virtual {
    #[inline]
    pub fn new(vreg: VReg, role: Role) -> Self {
        Self { vreg, class: RegClass::NONE, fixed: Reg::NONE, role, tied_to: None, half: Half::Whole }
    }

    /// Whether any register of its class will do, whatever the other operands get.
    pub fn is_free(self) -> bool {
        self.fixed == Reg::NONE && self.tied_to.is_none()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operand {
    Virtual(Virtual),
    /// Before allocation, only a register that is not allocated, or `NONE` where one is optional.
    Reg(Reg),
    Imm(i64),
    /// In the place of a base register. The next operand is an offset from the object.
    Frame(FrameObject),
    Address {
        address: AddressId,
        modifier: Modifier,
        offset: i64,
    },
    /// Where this block's edge at that position leads.
    Successor(u32),
    /// A call overwrites every register that the boundary does not preserve.
    Clobbers(BoundaryId),
    /// An exit leaves the stack pointer this much higher than the entry found it. It is the last operand.
    Rise(i32),
    /// Inline assembly overwrites this register, perhaps before it has read its inputs.
    Clobber(Reg),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum InstKind {
    /// The instruction that `opcode` names.
    Target,
    /// Definition, use.
    Copy,
    /// Inline assembly: its number as an `Imm`, then its operands with the definitions before the uses, then its
    /// `Clobber`s.
    Asm,
    /// A pair, its low half and its high half. The pass `pairs` leaves none.
    Pair,
    /// Defines its operand, with no code.
    Undef,
    /// Defines values in fixed registers, with no code. It comes first in the entry or in a landing pad.
    LiveIn,
    /// Its operand is a `Frame` whose contents matter from here on.
    LifetimeStart,
    LifetimeEnd,
}

#[derive(Clone, Copy, Debug)]
pub struct Inst {
    pub kind: InstKind,
    pub opcode: Opcode,
    /// Nothing may come between the previous instruction and this one.
    pub is_glued: bool,
    /// It reads no virtual register, and gives the same value wherever it runs.
    pub is_constant: bool,
    /// It leaves the function, so the epilogue comes before it and whatever is glued to it.
    pub is_exit: bool,
    /// What it was selected for neither touches memory nor traps, whatever its record leaves unsaid.
    pub is_pure: bool,
    /// What it was selected for is a volatile or an atomic access.
    pub is_volatile: bool,
    /// Whose memory the load or the store that it was selected for reaches.
    pub owner: Owner,
    /// In [`Function::operands`].
    pub operands: Slice,
    pub origin: Origin,
    pub pattern: PatternId,
}

impl Inst {
    #[inline]
    pub fn new(kind: InstKind, opcode: Opcode, operands: Slice, origin: Origin) -> Self {
        let (pattern, owner) = (PatternId::NONE, Owner::UNKNOWN);
        let [is_glued, is_constant, is_exit, is_pure, is_volatile] = [false; 5];
        Self { kind, opcode, is_glued, is_constant, is_exit, is_pure, is_volatile, owner, operands, origin, pattern }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Edge {
    pub to: Block,
    pub weight: u32,
    /// In [`Function::vregs`]. `NONE` is an undefined value.
    pub arguments: Slice,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct BlockData {
    /// In [`Function::vregs`].
    pub parameters: Slice,
    /// In [`Function::insts`].
    pub insts: Slice,
    /// In [`Function::edges`].
    pub edges: Slice,
    pub is_landing_pad: bool,
    pub is_address_taken: bool,
    /// The table that its indirect branch goes through, or `NONE`.
    pub jump_table: JumpTable,
}

/// Reuse it from function to function.
#[derive(Default)]
pub struct Function {
    pub blocks: IdxVec<Block, BlockData>,
    pub classes: IdxVec<VReg, RegClass>,
    pub insts: Vec<Inst>,
    pub operands: Vec<Operand>,
    pub edges: Vec<Edge>,
    /// Parameters and edge arguments.
    pub vregs: Vec<VReg>,
    pub info: FunctionInfo,
}

impl Function {
    /// Empties all but the info, which the DAG hands over.
    pub fn clear(&mut self) {
        self.blocks.clear();
        self.classes.clear();
        self.insts.clear();
        self.operands.clear();
        self.edges.clear();
        self.vregs.clear();
    }

    /// For the code that so many nodes usually become. Growing step by step would touch twice the memory.
    pub fn make_room(&mut self, nodes: usize) {
        self.insts.reserve(nodes);
        self.operands.reserve(7 * nodes / 2);
    }

    #[inline]
    pub fn insts_of(&self, block: Block) -> &[Inst] {
        self.blocks[block].insts.of(&self.insts)
    }

    #[inline]
    pub fn is_unwinding_assembly(&self, inst: &Inst) -> bool {
        inst.kind == InstKind::Asm
            && matches!(self.operands_of(inst), &[Operand::Imm(number), ..] if self.info.assembly[number as usize].may_unwind)
    }

    pub fn edges_of(&self, block: Block) -> &[Edge] {
        self.blocks[block].edges.of(&self.edges)
    }

    #[inline]
    pub fn operands_of(&self, inst: &Inst) -> &[Operand] {
        inst.operands.of(&self.operands)
    }
}

/// What every pass after selection reads.
#[derive(Clone, Copy)]
pub struct Input<'a> {
    pub target: &'a Target,
    pub function: &'a Function,
    /// The function's own.
    pub info: &'a FunctionInfo,
    pub flow: &'a Flow,
}

impl<'a> Input<'a> {
    pub fn new(target: &'a Target, function: &'a Function, flow: &'a Flow) -> Self {
        Self { target, function, info: &function.info, flow }
    }
}
