//! Registers to which a description gives two roles that exclude each other.

use base::{Diagnostic, Slice};
use target::calling::Action;
use target::{Reg, Target};

pub(super) fn misused(target: &Target) -> Vec<Diagnostic> {
    let Some(convention) = target.calling.default_convention().map(|id| &target.calling.conventions[id]) else {
        return Vec::new();
    };
    let layout = &target.frame.layout;
    let [arguments, results] = [convention.arguments, convention.results].map(|actions| assigned(target, actions));
    let roles = [
        ("ScratchRegister", layout.scratch_register, &convention.callee_saved[..]),
        ("FramePointer", layout.frame_pointer, &[]),
        ("LinkRegister", layout.link_register, &[]),
        ("StackPointer", layout.stack_pointer, &[]),
    ];
    let conflict = |(role, reg, preserved): (&str, Reg, &[Reg])| {
        let uses = [("carries arguments", &arguments[..]), ("carries results", &results), ("is preserved", preserved)];
        let has_it = |list: &[Reg]| reg != Reg::NONE && list.iter().any(|&it| target.registers.overlap(it, reg));
        let (other, _) = uses.into_iter().find(|(_, list)| has_it(list))?;
        let message =
            format!("`{}` is the `{role}`, but in this convention it {other}", target.registers[reg].asm_name);
        Some(Diagnostic::error(message).at(target.locate(convention.origin)).note("give the `FrameLayout` another one"))
    };
    roles.into_iter().filter_map(conflict).collect()
}

/// The registers that a list of actions can hand out to the values of C. The chain of a nested function is none.
fn assigned(target: &Target, actions: Slice) -> Vec<Reg> {
    let of_action = |action: &Action| match action {
        Action::If(target::calling::Condition::Nest, _) => Vec::new(),
        Action::If(_, inner) | Action::Delegate(inner) => assigned(target, *inner),
        Action::AssignToReg { registers, .. } | Action::AssignPartsToRegs(registers) => registers.clone(),
        _ => Vec::new(),
    };
    actions.of(&target.calling.actions).iter().flat_map(of_action).collect()
}
