//! Which mask each instruction runs under, worked out from the rules in `docs/masks.md`.
//!
//! The verifier answers the same question for the compiler, by another method. A mask belongs to an instruction and not
//! to one execution of it: a PHI with one masked input is masked on every path. So it is found before the function runs.

use base::IdxVec;
use ir::{Body, Callee, Inst, Intrinsic, Opcode, Operand};

pub type Masks = IdxVec<Inst, Option<Operand>>;

/// Sweeps the function until no instruction gains a mask. `is_all_on` knows the constants that count as no mask.
pub fn propagate(body: &Body<'_>, is_all_on: impl Fn(Operand) -> bool) -> Masks {
    let mut masks: Masks = vec![None; body.instructions.len()].into();
    loop {
        let mut has_changed = false;
        for inst in body.instructions.ids() {
            let operands = body.operands(inst);
            let mask = match body.instructions[inst].opcode {
                Opcode::ApplyMask => Some(operands[1]).filter(|&mask| !is_all_on(mask)),
                _ => operands.iter().find_map(|operand| of_result(body, &masks, operand.local()?)),
            };
            if masks[inst].is_none() && mask.is_some() {
                masks[inst] = mask;
                has_changed = true;
            }
        }
        if !has_changed {
            return masks;
        }
    }
}

/// The mask that an instruction hands on to its users.
pub fn of_result(body: &Body<'_>, masks: &Masks, inst: Inst) -> Option<Operand> {
    let mask = masks[inst]?;
    let makes_scalar = match body.instructions[inst].opcode {
        Opcode::Unmask => return None,
        Opcode::ExtractElement => true,
        Opcode::Call(call) => matches!(body.calls[call].callee, Callee::Intrinsic(Intrinsic::Reduce(_), _)),
        _ => false,
    };
    (!makes_scalar || !mask.ty.is_vector()).then_some(mask)
}
