//! Adds instructions and blocks to a body that has been read.
//!
//! Until [`Editor::finish`], new instructions have the highest numbers, and only the editor's lists say where each is.

use base::{Idx, IdxVec, Slice};
use ops::Flags;

use crate::{BasicBlock, Block, Body, GlobalId, Inst, Metadata, Module, Opcode, Operand, Type, Value};

pub(super) struct Editor<'b, 's> {
    pub module: &'b Module<'s>,
    pub body: &'b mut Body<'s>,
    pub arguments: Vec<Inst>,
    pub blocks: IdxVec<Block, Vec<Inst>>,
    first_new: usize,
}

pub(super) fn label(block: Block) -> Operand {
    Operand::new(Type::LABEL, Value::Block(block))
}

impl<'b, 's> Editor<'b, 's> {
    pub fn new(module: &'b Module<'s>, body: &'b mut Body<'s>) -> Self {
        let arguments = (0..body.blocks[Block(0)].first.0).map(Inst).collect();
        let blocks = body.blocks.iter().map(|block| block.insts().collect()).collect();
        Self { module, first_new: body.instructions.len(), body, arguments, blocks }
    }

    pub fn value(&self, inst: Inst) -> Operand {
        Operand::new(self.body.instructions[inst].ty, Value::Local(inst))
    }

    pub fn int(&mut self, ty: Type, value: i64) -> Operand {
        Operand::new(ty, self.body.interner(self.module).integer(ty, value))
    }

    /// An instruction in no block yet, with the place in the source that `like` has.
    pub fn make(&mut self, like: Inst, opcode: Opcode, ty: Type, operands: &[Operand]) -> Inst {
        let like = self.body.instructions[like];
        let inst = self.body.append(opcode, Flags::NONE, ty, operands, like.at);
        self.body.instructions[inst].location = like.location;
        inst
    }

    /// The same at the end of a block.
    pub fn push(&mut self, block: Block, like: Inst, opcode: Opcode, ty: Type, operands: &[Operand]) -> Operand {
        let inst = self.make(like, opcode, ty, operands);
        self.blocks[block].push(inst);
        self.value(inst)
    }

    /// The lanes of a masked value as they are, without the mask.
    pub fn unmasked(&mut self, block: Block, like: Inst, value: Operand) -> Operand {
        self.push(block, like, Opcode::Unmask, value.ty, &[value, Operand::new(value.ty, Value::Undef)])
    }

    /// Makes an instruction another one of the same type, which its users then use.
    pub fn turn_into(&mut self, inst: Inst, opcode: Opcode, operands: &[Operand]) {
        let operands = Slice::append(&mut self.body.pool.operands, operands.iter().copied());
        let instruction = &mut self.body.instructions[inst];
        (instruction.opcode, instruction.flags, instruction.operands) = (opcode, Flags::NONE, operands);
    }

    pub fn new_block(&mut self) -> Block {
        let block = BasicBlock { first: Inst::NONE, last: Inst::NONE, profile: Metadata::NONE, label: GlobalId::NONE };
        self.body.blocks.push(block);
        self.blocks.push(Vec::new())
    }

    /// Tells the PHIs of `target` that what came from one block now comes from another.
    pub fn redirect(&mut self, target: Block, from: Block, to: Block) {
        let Body { instructions, pool, .. } = self.body;
        for phi in self.blocks[target].iter().map(|&it| instructions[it]).take_while(|it| it.opcode == Opcode::Phi) {
            let entries = phi.operands.of_mut(&mut pool.operands).iter_mut();
            entries.filter(|entry| **entry == label(from)).for_each(|entry| *entry = label(to));
        }
    }

    /// Numbers the instructions in their order again.
    pub fn finish(self) {
        let Self { body, arguments, blocks, first_new, .. } = self;
        let in_blocks = blocks.entries().flat_map(|(block, insts)| insts.iter().map(move |&inst| (inst, block)));
        let order: Vec<_> = arguments.iter().map(|&inst| (inst, Block(0))).chain(in_blocks).collect();
        let mut numbers: IdxVec<Inst, Inst> = vec![Inst::NONE; body.instructions.len()].into();
        let was_added = std::mem::take(&mut body.added);
        for (number, &(inst, _)) in order.iter().enumerate() {
            numbers[inst] = Inst::new(number);
            if inst.index() >= first_new || was_added.contains(inst.index()) {
                body.added.insert(number);
            }
        }
        body.instructions = order.iter().map(|&(inst, _)| body.instructions[inst]).collect();
        body.block_of = order.iter().map(|&(_, block)| block).collect();
        for (block, insts) in body.blocks.iter_mut().zip(blocks.iter()) {
            (block.first, block.last) = (numbers[insts[0]], numbers[insts[insts.len() - 1]]);
        }
        for operand in body.pool.operands.iter_mut().chain(body.symbols.values_mut()) {
            if let Value::Local(inst) = &mut operand.value {
                *inst = numbers[*inst];
            }
        }
        renumber(&mut body.records, &numbers, |record| &mut record.before);
        renumber(&mut body.written_addresses, &numbers, |written| &mut written.inst);
        renumber(&mut body.assignments, &numbers, |entry| &mut entry.0);
        renumber(&mut body.access_tags, &numbers, |entry| &mut entry.0);
    }
}

/// Keeps a list in the order of the instructions.
fn renumber<T: Copy>(list: &mut [T], numbers: &IdxVec<Inst, Inst>, inst_of: impl Fn(&mut T) -> &mut Inst) {
    list.iter_mut().map(&inst_of).for_each(|inst| *inst = numbers[*inst]);
    list.sort_by_key(|&(mut entry)| *inst_of(&mut entry));
}
