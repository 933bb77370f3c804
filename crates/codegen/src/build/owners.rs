//! Which `noalias` parameter each pointer is based on. Only a target that pairs accesses has use for that.

use base::Idx;
use ir::{Inst, Opcode, Operand};
use ops::Owner;

use super::Builder;

/// Each round carries what is known once more round the loops. If that is too few, nothing is known.
const MOST_ROUNDS: usize = 6;

impl Builder<'_, '_> {
    pub(super) fn find_owners(&mut self) {
        self.scratch.owners.clear();
        let has_noalias = || self.function.parameters.iter().any(|parameter| parameter.attributes.is_noalias);
        if !self.target.frame.accesses.has_pairs || !has_noalias() {
            return;
        }
        self.scratch.owners.resize(self.body.instructions.len(), None);
        for (position, parameter) in self.function.parameters.iter().enumerate() {
            let owner = if parameter.attributes.is_noalias { Owner::parameter(position) } else { Owner::SHARED };
            self.scratch.owners[Inst::new(position)] = Some(owner);
        }
        if (0..MOST_ROUNDS).all(|_| self.spread_owners()) {
            self.scratch.owners.clear();
        }
    }

    /// Returns whether anything has changed.
    fn spread_owners(&mut self) -> bool {
        let (body, mut has_changed) = (self.body, false);
        let insts = body.cfg.order().iter().flat_map(|&block| body.blocks[block].insts());
        for inst in insts.filter(|&inst| body.instructions[inst].ty.is_scalar_pointer()) {
            let common = |one, other| if one == other { one } else { Owner::UNKNOWN };
            let owner = match (body.instructions[inst].opcode, body.operands(inst)) {
                (Opcode::Address, &[base, ..]) => self.owner_so_far(base),
                (Opcode::Phi, _) => body.incoming(inst).filter_map(|(it, _)| self.owner_so_far(it)).reduce(common),
                (Opcode::Select, [_, arms @ ..]) => arms.iter().filter_map(|&it| self.owner_so_far(it)).reduce(common),
                (Opcode::Alloca { .. }, _) => Some(Owner::SHARED),
                _ => Some(Owner::UNKNOWN),
            };
            has_changed |= std::mem::replace(&mut self.scratch.owners[inst], owner) != owner;
        }
        has_changed
    }

    /// `None` for a pointer that has not been reached yet.
    fn owner_so_far(&self, pointer: Operand) -> Option<Owner> {
        match pointer.value {
            ir::Value::Local(inst) => self.scratch.owners[inst],
            ir::Value::Global(_) => Some(Owner::SHARED),
            _ => Some(Owner::UNKNOWN),
        }
    }

    #[inline]
    pub(super) fn owner(&self, pointer: Operand) -> Owner {
        if self.scratch.owners.is_empty() { Owner::UNKNOWN } else { self.owner_so_far(pointer).unwrap_or_default() }
    }
}
