//! Which mask each value carries, in a body whose calls may pass masks on.
//!
//! It follows the verifier's rules, and checks none. Instructions are visited in an order in which operands come first,
//! so that outside loops a call is seen once, with all its masks.

use std::collections::BTreeSet;

use base::{IdxVec, Result};

use super::calls::{MaskedCall, Summary};
use super::editor::Editor;
use crate::verify::{Users, leaves_mask};
use crate::{Inst, Opcode, Operand};

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Facts {
    /// The `applymask` whose mask it has.
    pub applied: Option<Inst>,
    pub is_derived: bool,
}

pub(super) struct Flow(IdxVec<Inst, Facts>);

impl Flow {
    /// `result_of` tells what the variant for a call returns.
    pub fn new(
        editor: &Editor<'_, '_>,
        mut result_of: impl FnMut(&Self, Inst, MaskedCall) -> Result<Summary>,
    ) -> Result<Self> {
        let body = &*editor.body;
        let unreachable = editor.blocks.ids().filter(|&block| !body.cfg.is_reachable(block));
        let order: Vec<Inst> = body
            .cfg
            .order()
            .iter()
            .copied()
            .chain(unreachable)
            .flat_map(|block| &editor.blocks[block])
            .copied()
            .collect();
        let mut ranks: IdxVec<Inst, usize> = vec![0; body.instructions.len()].into();
        order.iter().enumerate().for_each(|(rank, &inst)| ranks[inst] = rank);
        let users = Users::of(body);
        let mut flow = Self(vec![Facts::default(); body.instructions.len()].into());
        let mut pending: BTreeSet<usize> =
            (0..order.len()).filter(|&rank| body.instructions[order[rank]].opcode == Opcode::ApplyMask).collect();
        while let Some(inst) = pending.pop_first().map(|rank| order[rank]) {
            let found = match MaskedCall::of(editor, &flow, inst) {
                Some(call) => {
                    let Summary { mask_of, is_derived } = result_of(&flow, inst, call)?;
                    Facts { applied: mask_of.and_then(|it| flow.of(body.operands(inst)[it + 1]).applied), is_derived }
                }
                None => flow.inherited(editor, inst),
            };
            let known = flow.0[inst];
            flow.0[inst] =
                Facts { applied: known.applied.or(found.applied), is_derived: known.is_derived | found.is_derived };
            if flow.0[inst] != known {
                pending.extend(users.of_value(inst).iter().map(|&user| ranks[user]));
            }
        }
        Ok(flow)
    }

    pub fn of(&self, value: Operand) -> Facts {
        value.local().and_then(|inst| self.0.get(inst)).copied().unwrap_or_default()
    }

    fn inherited(&self, editor: &Editor<'_, '_>, inst: Inst) -> Facts {
        let body = &*editor.body;
        let operands = body.operands(inst);
        match body.instructions[inst].opcode {
            Opcode::ApplyMask => {
                let is_all_on = body.scope(editor.module).uniform_integer(operands[1]) == Some(-1);
                Facts { applied: (!is_all_on).then_some(inst), is_derived: true }
            }
            Opcode::Unmask => Facts::default(),
            _ => {
                let applied = operands.iter().find_map(|&operand| self.of(operand).applied);
                Facts {
                    applied: applied.filter(|&applied| !leaves_mask(body, inst, applied)),
                    is_derived: operands.iter().any(|&operand| self.of(operand).is_derived),
                }
            }
        }
    }
}
