//! Calls of functions that are marked `__attribute__((error))` or `__attribute__((warning))`.

use base::{Diagnostic, Result};
use ir::{Body, Global, Module};

const KINDS: [(&str, bool); 2] = [("dontcall-error", true), ("dontcall-warn", false)];

/// The message for a call of `global`, and whether it is an error.
fn objection<'g>(global: &'g Global<'_>) -> Option<(&'g [u8], bool)> {
    let strings = &global.function()?.attributes.strings;
    KINDS.into_iter().find_map(|(key, is_error)| Some((strings.bytes(key)?, is_error)))
}

pub(super) fn has_forbidden_functions(module: &Module<'_>) -> bool {
    module.globals.iter().any(|global| objection(global).is_some())
}

/// Objects to each such call that can be reached.
pub(super) fn check_calls(module: &Module<'_>, body: &Body<'_>, warnings: &mut Vec<Diagnostic>) -> Result<()> {
    let reached = body.cfg.order().iter().flat_map(|&block| body.blocks[block].insts());
    for inst in reached.filter(|&inst| body.instructions[inst].opcode.call().is_some()) {
        let Some(callee) = body.operands(inst)[0].global().map(|id| &module.globals[id]) else { continue };
        let Some((reason, is_error)) = objection(callee) else { continue };
        let message = format!("`{}` must not be called: {}", callee.display_name(), base::legible(reason));
        let place = module.locate(body.instructions[inst].at);
        if is_error {
            return Err(Diagnostic::error(message).at(place));
        }
        warnings.push(Diagnostic::warning(message).at(place));
    }
    Ok(())
}
