//! Terminators, and how likely each of their edges is.

use base::{Idx, Result};
use ir::{Callee, Inst, Intrinsic, Opcode, Operand, Type};
use ops::{CondCode, Flags, Op};
use smallvec::SmallVec;

use super::Builder;
use super::blocks::Exit;
use crate::dag::{Emit, Payload};

/// The weights of a block's edges add up to about this much.
pub(super) const CERTAIN: u32 = 1 << 20;
/// An edge to a cold block.
pub(super) const RARE: u32 = CERTAIN >> 12;
/// How many levels of `and` and `or` in a condition become branches of their own.
const DEEPEST_SPLIT: u32 = 4;

impl Builder<'_, '_> {
    pub(super) fn terminator(&mut self, inst: Inst) -> Result<()> {
        let body = self.body;
        let operands = self.body.operands(inst);
        let successors = body.cfg.successors(self.current);
        self.park_values()?;
        match body.instructions[inst].opcode {
            Opcode::Jump => self.jump(successors[0]),
            Opcode::Branch if successors[0] == successors[1] => self.jump(successors[0]),
            Opcode::Branch => {
                let [taken, other] = self.branch_weights(operands[0]);
                let exits = [self.exit(successors[0], taken)?, self.exit(successors[1], other)?];
                let is_predictable = !body.instructions[inst].flags.has(Flags::UNPREDICTABLE);
                self.branch(operands[0], exits, if is_predictable { DEEPEST_SPLIT } else { 0 })
            }
            Opcode::Return => {
                let leaves = operands.first().map(|&value| self.leaves(value)).transpose()?;
                self.ret(&leaves.unwrap_or_default())
            }
            Opcode::Switch => self.switch(operands),
            Opcode::IndirectJump if !successors.is_empty() => self.indirect_jump(operands[0]),
            Opcode::Invoke(call) | Opcode::CallBr(call) => self.invoke(inst, &body.calls[call]),
            Opcode::Resume => self.resume(operands[0]),
            _ => {
                self.dag.end(Op::Unreachable, &[], Payload::NONE, &[]);
                Ok(())
            }
        }
    }

    /// The `!prof` of the current block, scaled to [`CERTAIN`], if it has one for every edge.
    pub(super) fn stated_weights(&self) -> Option<SmallVec<[u32; 2]>> {
        let node = self.unit.module.node(self.body.blocks[self.current].profile.some()?);
        let weights: SmallVec<[u64; 2]> =
            node.tagged_integers("branch_weights").map(|it| u64::from(it as u32)).collect();
        let total: u64 = weights.iter().sum();
        let is_complete = weights.len() == self.body.cfg.successors(self.current).len() && total != 0;
        is_complete.then(|| weights.iter().map(|weight| (weight * u64::from(CERTAIN) / total).max(1) as u32).collect())
    }

    pub(super) fn is_cold(&self, block: ir::Block) -> bool {
        self.scratch.survey.cold.contains(block.index())
    }

    fn branch_weights(&self, condition: Operand) -> [u32; 2] {
        if let Some(&[taken, other]) = self.stated_weights().as_deref() {
            return [taken, other];
        }
        let successors = self.body.cfg.successors(self.current);
        let taken = match (self.is_cold(successors[0]), self.is_cold(successors[1])) {
            (true, false) => RARE,
            (false, true) => CERTAIN - RARE,
            _ => self.likelihood(condition).unwrap_or(CERTAIN / 2),
        };
        [taken, CERTAIN - taken]
    }

    /// Ball and Larus: pointers tend to differ, and numbers to be positive, ordered and unequal to a constant.
    fn likelihood(&self, condition: Operand) -> Option<u32> {
        const LIKELY: u32 = CERTAIN / 8 * 5;
        let inst = condition.local()?;
        let opcode = self.body.instructions[inst].opcode;
        let operands = self.body.operands(inst);
        if let Opcode::Call(call) = opcode
            && let Callee::Intrinsic(Intrinsic::Expect, _) = self.body.calls[call].callee
        {
            return Some(if self.scope.integer(operands[2])? == 0 { RARE } else { CERTAIN - RARE });
        }
        let Opcode::Compare(code) = opcode else { return None };
        let tests_bits = operands[0]
            .local()
            .is_some_and(|it| matches!(self.body.instructions[it].opcode, Opcode::Arithmetic(Op::And)));
        match (code, if operands[0].ty.is_pointer() { Some(0) } else { self.scope.integer(operands[1]) }) {
            (CondCode::Uno, _) => Some(RARE),
            (CondCode::Ord, _) => Some(CERTAIN - RARE),
            _ if tests_bits => None,
            (CondCode::Eq, Some(0 | -1)) | (CondCode::Lt, Some(0 | 1)) | (CondCode::Oeq, _) => Some(CERTAIN - LIKELY),
            (CondCode::Ne | CondCode::Gt, Some(0 | -1)) | (CondCode::Une, _) => Some(LIKELY),
            _ => None,
        }
    }

    /// The instruction that computes `condition` for one user only, in the current block.
    fn private_condition(&self, condition: Operand) -> Option<Inst> {
        condition
            .local()
            .filter(|&inst| self.scratch.survey.uses[inst] == 1 && self.body.block_of(inst) == self.current)
    }

    /// `condition` as `left && right` or as `left || right`, with whether it is the former.
    fn junction(&self, condition: Operand) -> Option<(bool, Operand, Operand)> {
        let inst = self.private_condition(condition)?;
        let (is_and, left, right) = match (self.body.instructions[inst].opcode, self.body.operands(inst)) {
            (Opcode::Arithmetic(op @ (Op::And | Op::Or)), &[left, right]) => (op == Op::And, left, right),
            (Opcode::Select, &[left, right, no]) if no.value == ir::Value::Int(0) => (true, left, right),
            (Opcode::Select, &[left, yes, right]) if yes.value == ir::Value::Int(-1) => (false, left, right),
            _ => return None,
        };
        let is_lane =
            |it: Operand| it.local().is_none_or(|it| self.body.instructions[it].opcode == Opcode::ExtractElement);
        (condition.ty == Type::I1 && !is_lane(left) && !is_lane(right)).then_some((is_and, left, right))
    }

    /// Two comparisons with a branch each are cheaper than two truth values and their `and`.
    fn branch(&mut self, condition: Operand, [taken, other]: [Exit; 2], depth: u32) -> Result<()> {
        let Some((is_and, left, right)) = self.junction(condition).filter(|_| depth > 0) else {
            let value = self.value(condition)?;
            self.dag.branch(value, taken.jump(), other.jump());
            return Ok(());
        };
        let second = self.dag.add_block(&[]);
        let (mut decided, open) = if is_and { (other, taken) } else { (taken, other) };
        decided.weight = decided.weight.div_ceil(2);
        let in_order = |decided, open| if is_and { [open, decided] } else { [decided, open] };
        self.branch(left, in_order(decided.clone(), Exit::plain(second, decided.weight + open.weight)), depth - 1)?;
        self.dag.enter(second);
        self.branch(right, in_order(decided, open), depth - 1)
    }
}
