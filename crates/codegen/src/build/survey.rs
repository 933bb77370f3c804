//! What must be known of a whole function before its first node is made.

use base::{BitSet, Idx, IdxVec, Result};
use ir::{Call, Callee, Cast, Inst, Intrinsic, Opcode, Operand, Tail, Traits, Type};
use ops::Op;
use rustc_hash::FxHashMap;

use super::protector::Protector;
use super::{Builder, unsupported};
use crate::function::Origin;

/// An aggregate in registers takes a node for each leaf, at every instruction that touches it.
const MOST_LEAVES: u32 = 1 << 16;

#[derive(Default)]
pub(super) struct Survey {
    /// How many operands mention each value, saturated.
    pub uses: IdxVec<Inst, u8>,
    /// The blocks that hardly ever run.
    pub cold: BitSet,
    /// Whether every lifetime marker names its `alloca`, and no call returns twice, so that slots can be shared.
    pub trusts_lifetimes: bool,
    /// Whether some call returns twice, so that the frame must stay as long as any callee runs.
    pub returns_twice: bool,
    /// The reachable blocks that end in `indirectbr`.
    pub indirect_jumps: Vec<ir::Block>,
    pub parked: Vec<super::dispatch::Parked>,
    /// For a block with many predecessors, where its first PHI lists each.
    pub phi_positions: FxHashMap<(ir::Block, ir::Block), u32>,
    pub protector: Protector,
}

impl Builder<'_, '_> {
    pub(super) fn survey(&mut self) -> Result<()> {
        self.dag.origin = Origin::NONE;
        self.read_frame_policy()?;
        self.dag.info.has_dynamic_stack |= self.dag.info.saves_static_frames;
        let body = self.body;
        let survey = &mut self.scratch.survey;
        survey.uses.reset(body.instructions.len(), 0);
        survey.cold.clear();
        survey.phi_positions.clear();
        survey.indirect_jumps.clear();
        (survey.trusts_lifetimes, survey.returns_twice) = (true, false);
        self.dag.is_strict = self.function.attributes.traits.has(Traits::STRICT_FP);
        self.function.parameters.iter().try_for_each(|parameter| self.check_leaves(parameter.ty))?;
        self.check_leaves(self.function.result)?;
        for &block in body.cfg.order().iter().rev() {
            let successors = body.cfg.successors(block);
            let cold = &self.scratch.survey.cold;
            let mut is_cold = !successors.is_empty() && successors.iter().all(|next| cold.contains(next.index()));
            for inst in body.blocks[block].insts() {
                is_cold |= self.survey_instruction(inst)?;
            }
            if is_cold {
                self.scratch.survey.cold.insert(block.index());
            }
        }
        self.dag.origin = Origin::NONE;
        self.find_parked()
    }

    #[inline]
    fn check_leaves(&mut self, ty: Type) -> Result<()> {
        if ty.is_plain() {
            return Ok(());
        }
        if self.scope.leaves(ty) > MOST_LEAVES {
            return unsupported(format_args!("aggregate values of more than {MOST_LEAVES} members: use `llvm.memcpy`"));
        }
        self.dag.has_scalable |= self.scope.is_scalable(ty);
        Ok(())
    }

    /// Returns whether the instruction makes its block cold.
    #[inline]
    fn survey_instruction(&mut self, inst: Inst) -> Result<bool> {
        let body = self.body;
        let instruction = &self.body.instructions[inst];
        self.dag.origin = Origin(inst.0);
        self.check_leaves(instruction.ty)?;
        for operand in body.operands(inst) {
            match operand.local() {
                Some(used) => self.scratch.survey.uses[used] = self.scratch.survey.uses[used].saturating_add(1),
                None => self.check_leaves(operand.ty)?,
            }
        }
        Ok(match instruction.opcode {
            Opcode::Call(call) | Opcode::CallBr(call) => self.survey_call(inst, &body.calls[call]),
            Opcode::Invoke(call) => {
                // The landing pad must set the stack pointer again.
                self.dag.info.has_dynamic_stack |= self.callee_pops(body.calls[call].convention);
                self.survey_call(inst, &body.calls[call])
            }
            Opcode::Alloca { element, .. } => {
                self.dag.has_scalable |= self.scope.is_scalable(element);
                self.dag.info.has_dynamic_stack |= self.static_count(inst).is_none();
                false
            }
            Opcode::Cast(Cast::IntToPointer) => {
                self.dag.info.forges_pointers = true;
                false
            }
            Opcode::IndirectJump => {
                self.scratch.survey.indirect_jumps.push(body.block_of(inst));
                false
            }
            opcode => matches!(opcode, Opcode::Unreachable | Opcode::Resume | Opcode::LandingPad { .. }),
        })
    }

    fn survey_call(&mut self, inst: Inst, call: &Call<'_>) -> bool {
        match call.callee {
            Callee::Asm(ref asm) => self.dag.info.frame.has_calling_assembly |= asm.aligns_stack || asm.may_unwind,
            Callee::Intrinsic(Intrinsic::VaStart, _) => self.dag.info.abi.starts_va_list = true,
            Callee::Intrinsic(Intrinsic::StackRestore, _) => self.dag.info.has_dynamic_stack = true,
            Callee::Intrinsic(Intrinsic::Lifetime(_), _) => {
                let names_its_object = self.body.arguments(inst, call).last().is_some_and(|&it| self.is_alloca(it));
                self.scratch.survey.trusts_lifetimes &= names_its_object;
            }
            _ => {}
        }
        if call.traits.has(Traits::RETURNS_TWICE) || matches!(call.callee, Callee::Intrinsic(Intrinsic::SetJump, _)) {
            (self.scratch.survey.trusts_lifetimes, self.scratch.survey.returns_twice) = (false, true);
        }
        self.dag.is_strict |= call.traits.has(Traits::CONSTRAINED);
        self.dag.info.abi.reuses_incoming |= call.tail == Tail::Must;
        call.traits.has(Traits::COLD)
    }

    /// Looks through the one cast that typed pointers need.
    fn is_alloca(&self, pointer: Operand) -> bool {
        let opcode = |operand: Operand| operand.local().map(|inst| self.body.instructions[inst].opcode);
        let base = pointer.local().and_then(|inst| match (opcode(pointer)?, self.body.operands(inst)) {
            (Opcode::Cast(Cast::Plain(Op::Bitcast)), &[base]) => Some(base),
            (Opcode::Address, &[base, offset]) if offset.value == ir::Value::Int(0) => Some(base),
            _ => None,
        });
        matches!(opcode(base.unwrap_or(pointer)), Some(Opcode::Alloca { .. }))
    }

    /// The number of elements of an `alloca` that has a fixed place in the frame.
    pub(super) fn static_count(&self, alloca: Inst) -> Option<u64> {
        let is_scalable = matches!(self.body.instructions[alloca].opcode, Opcode::Alloca { element, .. } if self.scope.is_scalable(element));
        let is_fixed = self.body.block_of(alloca).index() == 0 && !is_scalable;
        let count = self.scope.bits(self.body.operands(alloca)[0]).filter(|_| is_fixed)?;
        count.low_u128().try_into().ok()
    }
}
