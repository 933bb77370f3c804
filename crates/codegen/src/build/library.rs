//! Calls of the C library that a few instructions can replace.

use base::Result;
use ir::{Call, Inst, Opcode, Operand, Traits};
use ops::{CondCode, Extension, Op};

use super::Builder;
use super::branches::{CERTAIN, RARE};
use crate::dag::memcpy::Block;
use crate::dag::{Emit, Jump, Value};

/// The most loads from each block that replace a comparison: for speed, and where size counts.
const MOST_LOADS: [usize; 2] = [4, 1];

impl Builder<'_, '_> {
    /// The result of a call, if it has been made in another way.
    pub(super) fn library_call(&mut self, inst: Inst, call: &Call<'_>) -> Result<Option<Value>> {
        let Some(callee) = self.body.operands(inst)[0].global().map(|id| &self.unit.module.globals[id]) else {
            return Ok(None);
        };
        let ty = self.body.instructions[inst].ty;
        let arguments = self.body.arguments(inst, call);
        let is_builtin = || {
            let forbids = |key: &[u8]| {
                key.strip_prefix(b"no-builtin").is_some_and(|rest| rest == b"s" || rest.get(1..) == Some(&callee.name))
            };
            !callee.is_defined()
                && !call.traits.has(Traits::NO_BUILTIN)
                && call.tail != ir::Tail::Must
                && !self.function.attributes.strings.keys().any(forbids)
        };
        match (&*callee.name, arguments) {
            (b"sqrt" | b"sqrtf", &[argument]) if argument.ty == ty && self.has_square_root(ty) && is_builtin() => {
                self.square_root(inst, call, argument).map(Some)
            }
            (b"bcmp", &[left, right, size]) if ty.is_scalar_int() && is_builtin() => {
                self.equality(inst, [left, right], size)
            }
            (b"memcmp", &[left, right, size]) if ty.is_scalar_int() && self.is_only_tested(inst) && is_builtin() => {
                self.equality(inst, [left, right], size)
            }
            _ => Ok(None),
        }
    }

    fn has_square_root(&self, ty: ir::Type) -> bool {
        !self.is_small()
            && !self.dag.is_strict
            && ty.is_float()
            && self.target.selection.roots.iter().any(|root| (root.op, root.vt) == (Op::FSqrt, self.vt(ty)))
    }

    /// The library is needed only to set `errno`, for a negative number.
    fn square_root(&mut self, inst: Inst, call: &Call<'_>, argument: Operand) -> Result<Value> {
        let value = self.value(argument)?;
        let vt = self.vt(argument.ty);
        let usual = self.dag.add_block(&[]);
        let negative = self.dag.add_block(&[]);
        let (done, root) = self.dag.block_taking(vt);
        let is_negative = self.dag.compare_with(CondCode::Olt, value, 0);
        self.dag.branch(is_negative, Jump::to(negative, &[]).weighing(RARE), Jump::to(usual, &[]).weighing(CERTAIN));
        self.dag.enter(usual);
        let computed = self.dag.unary(Op::FSqrt, value);
        self.dag.jump(done, &[computed]);
        self.dag.enter(negative);
        let called = self.plain_call(inst, call)?;
        self.dag.jump(done, &called);
        self.dag.enter(done);
        Ok(root)
    }

    /// Whether the only user of a call is the next instruction, which asks whether it is zero.
    fn is_only_tested(&self, call: Inst) -> bool {
        let next = Inst(call.0 + 1);
        self.scratch.survey.uses[call] == 1
            && matches!(self.body.instructions[next].opcode, Opcode::Compare(CondCode::Eq | CondCode::Ne))
            && matches!(self.body.operands(next), [tested, zero] if tested.local() == Some(call) && zero.value == ir::Value::Int(0))
    }

    /// Zero if two short blocks are equal, else one.
    fn equality(&mut self, inst: Inst, blocks: [Operand; 2], size: Operand) -> Result<Option<Value>> {
        let size = self.scope.integer(size).filter(|&size| size > 0 && blocks.iter().all(|it| it.ty == ir::Type::PTR));
        let Some(size) = size else { return Ok(None) };
        let blocks = self.values(&blocks)?;
        let limit = MOST_LOADS[usize::from(self.is_small())];
        let differ =
            self.mover.differ(self.dag, blocks, Block { size: size as u64, align: 1, is_volatile: false }, limit);
        Ok(differ.map(|differ| self.dag.resize(differ, self.vt(self.body.instructions[inst].ty), Extension::Zero)))
    }
}
