//! The few instructions through which loaded code calls what may be far away.

use std::collections::BTreeSet;

use base::{Diagnostic, Result, Source};
use link::{Input, Meaning, Program};
use mc::{Object, Symbols};
use target::Target;
use target::object::Referent;

/// The name in the description's `Stub`.
const CALLEE: &[u8] = b"CALLEE";
/// What follows the name of a function in the name of its stub.
const SUFFIX: &str = "@stub";

/// The stub for `CALLEE`, once one has been needed.
#[derive(Default)]
pub(super) struct Stubs(Option<Object>);

pub(super) fn name_of_stub(function: &[u8]) -> Vec<u8> {
    [function, SUFFIX.as_bytes()].concat()
}

impl Stubs {
    /// One for each function that is called and that no input defines.
    pub fn of(&mut self, target: &Target, program: &Program<'_>) -> Result<Vec<Input>> {
        let mut callees = BTreeSet::new();
        for piece in program.pieces() {
            for reloc in &program.contents(piece).relocations {
                if target.object.referent(target.object.relocations[reloc.kind].modifier) == Referent::Callee
                    && let Meaning::Missing { name, .. } = program.meaning(piece.input, reloc.symbol)
                {
                    callees.insert(name);
                }
            }
        }
        callees.into_iter().map(|name| Ok(Input::new("a stub", renamed(self.pattern(target)?, name)))).collect()
    }

    fn pattern(&mut self, target: &Target) -> Result<&Object> {
        if target.object.stub.is_empty() {
            return Err(Diagnostic::error(
                "the description's `ObjectFormat` has no `Stub`, so its code cannot run here",
            ));
        }
        // A stub's own reference is weak: whether the function may be missing is up to its callers.
        let text = || {
            format!(
                ".weak CALLEE\n.globl \"CALLEE{SUFFIX}\"\n.p2align 3\n\"CALLEE{SUFFIX}\":\n{}\n",
                target.object.stub
            )
        };
        let assemble = || mc::assemble(Source::new("<stub>", text()), target, target.features.default, &[]);
        let pattern = self.0.take().map_or_else(assemble, Ok)?;
        Ok(self.0.insert(pattern))
    }
}

fn renamed(pattern: &Object, function: &[u8]) -> Object {
    let mut names = Symbols::default();
    for (_, name, _) in pattern.entries() {
        name.strip_prefix(CALLEE)
            .map(|rest| names.intern(&[function, rest].concat()))
            .unwrap_or_else(|| names.unlisted(name));
    }
    Object { names, symbols: pattern.symbols.clone(), sections: pattern.sections.clone(), ..Object::default() }
}
