//! Structures and arrays as values. They only rearrange leaves.

use base::Result;
use ir::{Compound, Opcode, Operand, Type};

use super::Builder;
use crate::abi::Values;
use crate::dag::Emit;

impl Builder<'_, '_> {
    /// `extractvalue`, `insertvalue`, or a `select` or `freeze` of an aggregate.
    pub(super) fn aggregate_computation(&mut self, opcode: Opcode, ty: Type, operands: &[Operand]) -> Result<Values> {
        let mut leaves = self.leaves(operands[0])?;
        match opcode {
            Opcode::ExtractValue => {
                let start = self.first_leaf(operands[0].ty, &operands[1..]);
                Ok(Values::from_slice(&leaves[start..][..self.scope.leaves(ty) as usize]))
            }
            Opcode::InsertValue => {
                let (start, member) = (self.first_leaf(ty, &operands[2..]), self.leaves(operands[1])?);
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
    fn first_leaf(&self, mut ty: Type, path: &[Operand]) -> usize {
        let (scope, mut start) = (self.scope, 0);
        for index in path.iter().filter_map(|&index| scope.integer(index)).map(|index| index as usize) {
            (ty, start) = match scope.compound(ty) {
                Some(&Compound::Array { element, .. }) => (element, start + index * scope.leaves(element) as usize),
                Some(Compound::Struct { fields, .. }) => {
                    (fields[index], start + fields[..index].iter().map(|&it| scope.leaves(it) as usize).sum::<usize>())
                }
                _ => break,
            };
        }
        start
    }
}
