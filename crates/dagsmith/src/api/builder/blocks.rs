//! Blocks, jumps and PHIs, for a front end that has SSA form already.

use super::{Builder, Code, Type, Value};

/// A row of instructions that ends in a jump, a branch or a return.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Block(ir::Block);

impl Builder {
    /// An empty block of the open function.
    pub fn new_block(&mut self) -> Block {
        Block(self.step(ir::Block::NONE, |code| code.ir.new_block()))
    }

    /// The block to which instructions are added.
    pub fn current_block(&mut self) -> Block {
        Block(self.step(ir::Block::NONE, |code| code.ir.current_block()))
    }

    /// Goes on at the end of another block.
    pub fn switch_to(&mut self, block: Block) {
        self.unstructured(|code| code.ir.switch_to(block.0));
    }

    /// Ends the block with a jump.
    pub fn jump(&mut self, to: Block) {
        self.unstructured(|code| code.ir.jump(to.0));
    }

    /// Ends the block with a choice of two, by a scalar.
    pub fn branch(&mut self, condition: Value, then: Block, otherwise: Block) {
        self.unstructured(|code| {
            let condition = code.operand(condition);
            code.ir.branch(condition, then.0, otherwise.0);
        });
    }

    /// Ends the block with a choice of many, by an integer.
    pub fn switch(&mut self, value: Value, cases: &[(i64, Block)], default: Block) {
        self.unstructured(|code| {
            let value = code.operand(value);
            let cases: Vec<_> = cases.iter().map(|&(case, block)| (code.ir.int(value.ty, case), block.0)).collect();
            code.ir.switch(value, default.0, &cases);
        });
    }

    /// A value that depends on the block from which control came. PHIs stand first in their block.
    pub fn phi(&mut self, ty: Type) -> Value {
        self.compute(|code| code.ir.phi(ty.0))
    }

    /// Says what a PHI is when control comes from a block.
    pub fn add_incoming(&mut self, phi: Value, value: Value, from: Block) {
        self.step((), |code| {
            let [phi, value] = [phi, value].map(|value| code.operand(value));
            code.ir.add_incoming(phi, value, from.0);
        });
    }

    fn unstructured(&mut self, step: impl FnOnce(&mut Code<'_>)) {
        self.step((), |code| match code.control.is_structured() {
            true => {
                code.ir.refuse("blocks cannot be used inside an `if` or a loop, nor once the function has a `Variable`")
            }
            false => step(code),
        });
    }
}
