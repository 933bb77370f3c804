//! The calls that attributes ask for: of a profiler at a function's entry and exits, and of a handler in place of a trap.

use std::ops::ControlFlow;

use base::{Diagnostic, Result};
use ir::{Call, Callee, Inst, Operand, Tail, Traits, Type};
use ops::{Extension, Op, Vt};

use super::Builder;
use crate::dag::{Emit, Payload, Value};

/// In the order of the calls.
const ON_ENTRY: [&str; 2] = ["instrument-function-entry-inlined", "instrument-function-entry"];
const ON_EXIT: [&str; 2] = ["instrument-function-exit", "instrument-function-exit-inlined"];

impl Builder<'_, '_> {
    pub(super) fn profile_entry(&mut self) -> Result<()> {
        let attributes = &self.function.attributes;
        if !attributes.strings.keys().any(|key| key.starts_with(b"instrument-")) || attributes.traits.has(Traits::NAKED)
        {
            return Ok(());
        }
        self.scratch.profiles_exits = !self.profilers(ON_EXIT).is_empty();
        self.call_profilers(ON_ENTRY)
    }

    pub(super) fn profile_exit(&mut self) -> Result<()> {
        self.call_profilers(ON_EXIT)
    }

    /// A call in a function whose exits are profiled. Only one that must be a jump comes after the profiler.
    pub(super) fn profiled_call(&mut self, inst: Inst, call: &Call<'_>) -> Result<ControlFlow<()>> {
        if call.tail == Tail::Must && self.function.result == self.body.instructions[inst].ty {
            self.profile_exit()?;
            return self.call(inst, call);
        }
        let mut plain = call.clone();
        plain.tail = Tail::No;
        self.call(inst, &plain)
    }

    fn profilers(&self, keys: [&'static str; 2]) -> Vec<String> {
        let names = keys.into_iter().filter_map(|key| self.function.attributes.string(key));
        names.filter(|name| !name.is_empty()).map(|name| name.trim_start_matches('\u{1}').to_owned()).collect()
    }

    fn call_profilers(&mut self, keys: [&'static str; 2]) -> Result<()> {
        for name in self.profilers(keys) {
            let arguments: Vec<_> =
                self.profiler_arguments(&name)?.into_iter().map(|it| (it, Extension::Any)).collect();
            self.runtime(&name, &arguments, Vt::NONE)?;
        }
        Ok(())
    }

    /// The name of a routine says what it takes.
    fn profiler_arguments(&mut self, name: &str) -> Result<Vec<Value>> {
        match name {
            "__cyg_profile_func_enter" | "__cyg_profile_func_exit" => {
                let own = self.value(Operand::new(Type::PTR, ir::Value::Global(self.body.function)))?;
                Ok(vec![own, self.frame_address(0, true)?])
            }
            "mcount" | ".mcount" | "_mcount" | "__mcount" | "__cyg_profile_func_enter_bare" => {
                let takes_address = self.target.frame.hardening.profiler_takes_return_address;
                takes_address.then(|| self.frame_address(0, true)).into_iter().collect()
            }
            _ => Err(Diagnostic::error(format!("dagsmith does not know what arguments the profiler `{name}` takes"))
                .note("it knows `mcount`, with `.`, `_` or `__` before it or without, and the `__cyg_profile_func_` routines")),
        }
    }

    /// `llvm.ubsantrap` has the kind of its check as an argument, which goes to the handler or to a pattern for it.
    pub(super) fn trap(&mut self, op: Op, call: &Call<'_>, arguments: &[Value]) -> Result<()> {
        if let Some(handler) = call.strings.get("trap-func-name").filter(|name| !name.is_empty()) {
            let arguments: Vec<_> = arguments.iter().map(|&kind| (kind, Extension::Zero)).collect();
            self.runtime(handler, &arguments, Vt::NONE)?;
        } else if let (&[kind], Callee::Intrinsic(_, name)) = (arguments, &call.callee)
            && let Some((op, payload)) = Payload::declared_node(self.target, name)
        {
            let kind = self.dag.resize(kind, self.c_int(), Extension::Zero);
            self.described_node(op, Vt::NONE, &[kind], payload);
        } else {
            self.dag.op(op, Vt::NONE, &[]);
        }
        Ok(())
    }
}
