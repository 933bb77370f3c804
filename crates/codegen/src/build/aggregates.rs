//! Structures and arrays as values. They only rearrange leaves.

use base::Result;
use ir::{Compound, Inst, Opcode, Operand, Type};
use rustc_hash::FxHashMap;

use super::{Builder, Scratch};
use crate::dag::Emit;
use crate::dag::Values;
use crate::dag::versions::{LONGEST_COPIED, Versions};

/// What makes an access to a large aggregate cost no more than one to a small one.
#[derive(Default)]
pub(super) struct Large {
    versions: Versions<Inst>,
    /// For a structure, how many leaves come before each field.
    field_starts: FxHashMap<Type, Vec<usize>>,
}

impl Large {
    pub fn clear(&mut self) {
        self.versions.clear();
        self.field_starts.clear();
    }
}

impl Builder<'_, '_> {
    /// An instruction that [`Self::aggregate_computation`] is for.
    pub(super) fn aggregate_instruction(&mut self, inst: Inst) -> Result<()> {
        let ir::Instruction { opcode, ty, .. } = self.body.instructions[inst];
        let operands = self.body.operands(inst);
        let large = operands[0].local().filter(|_| self.scope.leaves(operands[0].ty) > LONGEST_COPIED);
        match (opcode, large) {
            (Opcode::InsertValue, Some(before)) => {
                let leaves = self.leaves(operands[1])?;
                let start = self.restored(before) + self.first_leaf(ty, &operands[2..]);
                let Scratch { large, leaves: pool, values, .. } = self.scratch;
                large.versions.insert(before, inst, start, leaves, pool);
                values[inst] = values[before];
            }
            (Opcode::ExtractValue, Some(whole)) => {
                let start = self.restored(whole) + self.first_leaf(operands[0].ty, &operands[1..]);
                self.define(inst, &Values::from_slice(&self.scratch.leaves[start..][..self.scope.leaves(ty) as usize]));
            }
            _ => {
                let leaves = self.aggregate_computation(opcode, ty, operands)?;
                self.define(inst, &leaves);
            }
        }
        Ok(())
    }

    /// Where the leaves of an aggregate start. They stay there until those of another are asked for.
    pub(super) fn restored(&mut self, aggregate: Inst) -> usize {
        self.scratch.large.versions.restore(aggregate, &mut self.scratch.leaves);
        self.scratch.values[aggregate].0 as usize
    }

    fn leaves_before(&mut self, ty: Type, fields: &[Type], index: usize) -> usize {
        let scope = self.scope;
        let counts = fields.iter().map(|&field| scope.leaves(field) as usize);
        if index <= LONGEST_COPIED as usize {
            return counts.take(index).sum();
        }
        let starts = || counts.scan(0, |sum, count| Some(std::mem::replace(sum, *sum + count))).collect();
        self.scratch.large.field_starts.entry(ty).or_insert_with(starts)[index]
    }

    /// `extractvalue`, `insertvalue`, or a `select` or `freeze` of an aggregate.
    pub(super) fn aggregate_computation(&mut self, opcode: Opcode, ty: Type, operands: &[Operand]) -> Result<Values> {
        let mut leaves = self.leaves(operands[0])?;
        match opcode {
            Opcode::ExtractValue => {
                let start = self.first_leaf(operands[0].ty, &operands[1..]);
                Ok(Values::from_slice(&leaves[start..][..self.scope.leaves(ty) as usize]))
            }
            Opcode::InsertValue => {
                let start = self.first_leaf(ty, &operands[2..]);
                let member = self.leaves(operands[1])?;
                leaves[start..][..member.len()].copy_from_slice(&member);
                Ok(leaves)
            }
            Opcode::Select => {
                let pairs = self.leaves(operands[1])?.into_iter().zip(self.leaves(operands[2])?);
                Ok(pairs.map(|(chosen, otherwise)| self.dag.select(leaves[0], chosen, otherwise)).collect())
            }
            _ => Ok(leaves.into_iter().map(|leaf| self.dag.unary(ops::Op::Freeze, leaf)).collect()),
        }
    }

    /// How many leaves come before the member that `path` leads to.
    fn first_leaf(&mut self, mut ty: Type, path: &[Operand]) -> usize {
        let scope = self.scope;
        let mut start = 0;
        for index in path.iter().filter_map(|&index| scope.integer(index)).map(|index| index as usize) {
            (ty, start) = match scope.compound(ty) {
                Some(&Compound::Array { element, .. }) => (element, start + index * scope.leaves(element) as usize),
                Some(Compound::Struct { fields, .. }) => (fields[index], start + self.leaves_before(ty, fields, index)),
                _ => break,
            };
        }
        start
    }
}
