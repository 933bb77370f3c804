//! The blocks of one function. They can be filled in any order, and are laid out when it is finished.

use std::ops::{Deref, DerefMut};

use base::{Diagnostic, Idx, IdxVec, Result, Slice};
use ops::Flags;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::built::location;
use super::{ModuleBuilder, PLACEHOLDER};
use crate::typing::{self, fail, require};
use crate::{
    Attributes, BasicBlock, Block, Body, Call, CallId, Definition, Global, GlobalId, Inst, Linkage, Metadata, Opcode,
    Operand, Type, Types, Value, WrittenAddress,
};

/// So many instructions fit before a function's list first has to grow.
const ROOM: usize = 12;

/// An instruction under the number that it was made with.
pub(super) struct Draft {
    pub opcode: Opcode,
    pub flags: Flags,
    pub ty: Type,
    pub operands: SmallVec<[Operand; 3]>,
    location: Metadata,
}

#[derive(Default)]
struct DraftBlock {
    insts: SmallVec<[Inst; 12]>,
    profile: Metadata,
    label: GlobalId,
}

/// Adds instructions at the end of the current block. It is a [`ModuleBuilder`] too, for constants and declarations.
pub struct FunctionBuilder<'b, 's> {
    builder: &'b mut ModuleBuilder<'s>,
    pub(super) own: Box<Unfinished<'s>>,
}

/// A function that is being built, apart from its module.
pub struct Unfinished<'s> {
    function: GlobalId,
    /// What stands for each PHI that has been withdrawn.
    withdrawn: FxHashMap<Inst, Operand>,
    pub(super) drafts: IdxVec<Inst, Draft>,
    blocks: IdxVec<Block, DraftBlock>,
    pub(super) calls: IdxVec<CallId, Call<'s>>,
    pub(super) attributes: Vec<Attributes>,
    /// The source type and the indices of each `getelementptr`.
    pub(super) addresses: FxHashMap<Inst, (Type, Vec<Operand>)>,
    current: Block,
    location: Metadata,
}

impl<'s> ModuleBuilder<'s> {
    /// Starts the body of a declared function, in its entry block.
    pub fn define(&mut self, function: GlobalId) -> FunctionBuilder<'_, 's> {
        let parameters = self.attempt(Types::new(), |builder| builder.start_body(function));
        let argument = |ty| Draft {
            opcode: Opcode::Argument,
            flags: Flags::NONE,
            ty,
            operands: SmallVec::new(),
            location: Metadata::NONE,
        };
        let mut drafts = Vec::with_capacity(ROOM);
        drafts.extend(parameters.into_iter().map(argument));
        self.resume(Box::new(Unfinished {
            function,
            withdrawn: FxHashMap::default(),
            drafts: drafts.into(),
            blocks: vec![DraftBlock::default()].into(),
            calls: IdxVec::new(),
            attributes: Vec::new(),
            addresses: FxHashMap::default(),
            current: Block(0),
            location: Metadata::NONE,
        }))
    }

    /// Goes on with a function of this module that [`FunctionBuilder::pause`] gave.
    pub fn resume(&mut self, own: Box<Unfinished<'s>>) -> FunctionBuilder<'_, 's> {
        FunctionBuilder { builder: self, own }
    }

    /// Gives the types of the parameters.
    fn start_body(&mut self, id: GlobalId) -> Result<Types> {
        let function = self.function(id)?;
        typing::definition(function)?;
        if function.has_body {
            return fail(format!("`@{}` is defined twice", self.module.globals[id].display_name()));
        }
        let parameters: Types = function.parameters.iter().map(|parameter| parameter.ty).collect();
        let result = Some(function.result).filter(|&ty| ty != Type::VOID);
        parameters.iter().copied().chain(result).try_for_each(|ty| self.check_sized(ty))?;
        if let Some(function) = self.module.globals[id].function_mut() {
            function.has_body = true;
        }
        Ok(parameters)
    }
}

impl<'s> FunctionBuilder<'_, 's> {
    /// Ends the borrow of the module.
    pub fn pause(self) -> Box<Unfinished<'s>> {
        self.own
    }

    /// Makes it the module's error, at this place, unless it has one.
    pub fn refuse(&mut self, message: &str) {
        self.step((), |_| fail(message.into()));
    }

    /// Takes a PHI out of its block, and lets `value` stand for it wherever it is used.
    pub fn withdraw_phi(&mut self, phi: Operand, value: Operand) {
        self.step((), |this| {
            let inst = this.inst_of(phi)?;
            this.check_operand(value)?;
            require(this.own.drafts[inst].opcode == Opcode::Phi && this.meaning(value) != phi, "this is no PHI")?;
            typing::same_type(phi.ty, value.ty).map(|()| _ = this.own.withdrawn.insert(inst, this.meaning(value)))
        });
    }

    /// An `alloca` of one element at the start of the entry block, where it has a fixed place in the frame.
    pub fn stack_slot(&mut self, ty: Type) -> Operand {
        let (one, align_log2) = (self.int(Type::I32, 1), self.aligned(ty).align_log2);
        let slot = self.alloca(ty, one, align_log2);
        if let Some(inst) = slot.local() {
            self.own.blocks[self.own.current].insts.pop();
            self.own.blocks[Block(0)].insts.insert(0, inst);
        }
        slot
    }

    /// The value itself, unless it is a PHI that has been withdrawn.
    pub fn meaning(&self, value: Operand) -> Operand {
        let stand_in = |value: &Operand| self.own.withdrawn.get(&value.local()?).copied();
        std::iter::successors(Some(value), stand_in).last().unwrap_or(value)
    }

    pub fn argument(&mut self, index: usize) -> Operand {
        self.step(PLACEHOLDER, |this| match this.own.drafts.as_slice().get(index) {
            Some(draft) if draft.opcode == Opcode::Argument => {
                Ok(Operand::new(draft.ty, Value::Local(Inst::new(index))))
            }
            _ => fail(format!("the function has no parameter {index}")),
        })
    }

    /// An empty block after all others.
    pub fn new_block(&mut self) -> Block {
        self.own.blocks.push(DraftBlock::default())
    }

    pub fn current_block(&self) -> Block {
        self.own.current
    }

    pub fn switch_to(&mut self, block: Block) {
        self.step((), |this| this.check_operand(label(block)).map(|()| this.own.current = block));
    }

    /// Sets the `!dbg` of the instructions that follow. `NONE` is none.
    pub fn set_location(&mut self, location: Metadata) {
        self.step((), |this| {
            location.some().map_or(Ok(()), |node| this.check_node(node)).map(|()| this.own.location = location)
        });
    }

    /// Sets the `!prof` of the current block's terminator.
    pub fn set_profile(&mut self, profile: Metadata) {
        self.step((), |this| this.check_node(profile).map(|()| this.own.blocks[this.own.current].profile = profile));
    }

    /// LLVM's `blockaddress`.
    pub fn block_address(&mut self, block: Block) -> Operand {
        let id = self.step(GlobalId::NONE, |this| {
            this.check_operand(label(block))?;
            require(block.index() != 0, "the address of the entry block cannot be taken")?;
            if this.own.blocks[block].label == GlobalId::NONE {
                this.own.blocks[block].label = this.add_label(block);
            }
            Ok(this.own.blocks[block].label)
        });
        self.address_of(id)
    }

    fn add_label(&mut self, block: Block) -> GlobalId {
        let id = self.builder.push_global(Global {
            name: format!("b{}", block.0).into_bytes().into(),
            definition: Definition::Label(self.own.function),
            linkage: Linkage::Private,
            ..Global::default()
        });
        if let Some(function) = self.builder.module.globals[self.own.function].function_mut() {
            function.labels.push(id);
        }
        id
    }

    /// Gives the body to the module. Each block must have its terminator by now.
    pub fn finish(mut self) {
        self.step((), |this| {
            let is_complete = this.own.blocks.ids().all(|block| this.is_terminated(block));
            require(is_complete, "every block ends with a terminator, such as `ret` or `br`")?;
            let body = this.lay_out();
            this.builder.built.bodies.insert(this.own.function, body);
            Ok(())
        });
    }

    pub fn is_terminated(&self, block: Block) -> bool {
        self.own.blocks[block].insts.last().is_some_and(|&last| self.own.drafts[last].opcode.ends_block())
    }

    fn lay_out(&mut self) -> Body<'s> {
        let Unfinished { blocks, withdrawn, .. } = &mut *self.own;
        blocks.iter_mut().for_each(|block| block.insts.retain(|inst| !withdrawn.contains_key(inst)));
        let arguments = self.own.drafts.ids().take_while(|&inst| self.own.drafts[inst].opcode == Opcode::Argument);
        let in_blocks =
            self.own.blocks.entries().flat_map(|(block, draft)| draft.insts.iter().map(move |&inst| (inst, block)));
        let order: SmallVec<[(Inst, Block); 32]> = arguments.map(|inst| (inst, Block(0))).chain(in_blocks).collect();
        let mut numbers: IdxVec<Inst, Inst> = vec![Inst::NONE; self.own.drafts.len()].into();
        for (number, &(inst, _)) in order.iter().enumerate() {
            numbers[inst] = Inst::new(number);
        }
        let mut body = Body {
            function: self.own.function,
            calls: std::mem::take(&mut self.own.calls),
            attributes: std::mem::take(&mut self.own.attributes),
            ..Body::default()
        };
        body.instructions.reserve(order.len());
        body.block_of.reserve(order.len());
        body.pool.operands.reserve(self.own.drafts.iter().map(|draft| draft.operands.len()).sum());
        for (inst, block) in order {
            let Draft { opcode, flags, ty, ref operands, location } = self.own.drafts[inst];
            let at = self.builder.built.position(self.own.function, Some(numbers[inst]));
            let added = body.append(opcode, flags, ty, operands, at);
            body.instructions[added].location = location;
            body.block_of.push(block);
            if let Some((source, indices)) = self.own.addresses.remove(&inst) {
                let indices = Slice::append(&mut body.pool.operands, indices);
                body.written_addresses.push(WrittenAddress { inst: added, source, indices });
            }
        }
        for operand in &mut body.pool.operands {
            *operand = self.meaning(*operand);
            if let Value::Local(inst) = &mut operand.value {
                *inst = numbers[*inst];
            }
        }
        for DraftBlock { insts, profile, label } in self.own.blocks.iter() {
            let [first, last] = [0, insts.len() - 1].map(|index| numbers[insts[index]]);
            body.blocks.push(BasicBlock { first, last, profile: *profile, label: *label });
        }
        body
    }

    /// Like [`ModuleBuilder::attempt`], and places the error in this function.
    pub(super) fn step<T>(&mut self, placeholder: T, step: impl FnOnce(&mut Self) -> Result<T>) -> T {
        if self.builder.error.is_some() {
            return placeholder;
        }
        step(self).unwrap_or_else(|error| {
            let place = location(&self.builder.module, self.own.function, self.own.drafts.len() + 1, String::new());
            self.builder.error.get_or_insert(error.at(place));
            placeholder
        })
    }

    /// Adds an instruction. `check` sees only operands that exist, and gives the type of the result.
    pub(super) fn emit(
        &mut self,
        opcode: Opcode,
        operands: &[Operand],
        check: impl FnOnce(&mut Self) -> Result<Type>,
    ) -> Operand {
        self.step(PLACEHOLDER, |this| {
            require(!this.is_terminated(this.own.current), "nothing can follow the terminator of a block")?;
            operands.iter().try_for_each(|&operand| this.check_operand(operand))?;
            let ty = check(this)?;
            let draft =
                Draft { opcode, flags: Flags::NONE, ty, operands: operands.into(), location: this.own.location };
            let inst = this.own.drafts.push(draft);
            this.own.blocks[this.own.current].insts.push(inst);
            Ok(Operand::new(ty, Value::Local(inst)))
        })
    }

    pub(super) fn check_operand(&self, operand: Operand) -> Result<()> {
        match operand.value {
            Value::Local(_) => typing::value(self.scope(), self.own.drafts[self.inst_of(operand)?].ty),
            Value::Block(block) => require(
                operand.ty == Type::LABEL && self.own.blocks.get(block).is_some(),
                "the function has no such label",
            ),
            _ => self.check_constant(operand),
        }
    }

    pub(super) fn inst_of(&self, operand: Operand) -> Result<Inst> {
        let inst =
            operand.local().filter(|&inst| self.own.drafts.get(inst).is_some_and(|draft| draft.ty == operand.ty));
        inst.ok_or_else(|| Diagnostic::error("this is not a value of this function"))
    }
}

pub(super) fn label(block: Block) -> Operand {
    Operand::new(Type::LABEL, Value::Block(block))
}

impl<'s> Deref for FunctionBuilder<'_, 's> {
    type Target = ModuleBuilder<'s>;

    fn deref(&self) -> &Self::Target {
        self.builder
    }
}

impl DerefMut for FunctionBuilder<'_, '_> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        self.builder
    }
}
