//! The CPU's floating-point state and its counters. A description's `Intrinsic` goes before what is done without one.

use ir::{Operand, Type};
use ops::{Access, CondCode, Extension, Flags, Op, Vt};

use super::Builder;
use crate::dag::{Emit, Jump, Payload, Value, Values};
use base::Result;

/// The library reads and writes its whole `fenv_t`, whichever integer the IR has for it.
const LEAST_STATE_BYTES: u64 = 64;
/// `FLT_ROUNDS` on a CPU that cannot round otherwise.
const TO_NEAREST: i64 = 1;

impl Builder<'_, '_> {
    /// Runs the node that the description declares as `name`, if it does.
    pub(super) fn declared(&mut self, name: &str, vt: Vt, operands: &[Value]) -> Option<Value> {
        let (op, payload) = Payload::declared_node(self.target, name)?;
        Some(self.dag.node(op, vt, operands, payload, Flags::NONE))
    }

    pub(super) fn rounding_mode(&mut self, vt: Vt) -> Value {
        self.declared("llvm.get.rounding", vt, &[]).unwrap_or_else(|| self.dag.int(vt, TO_NEAREST))
    }

    pub(super) fn counter(&mut self, name: &str, vt: Vt) -> Value {
        self.declared(name, vt, &[]).or_else(|| self.counter_in_halves(name, vt)).unwrap_or_else(|| self.dag.int(vt, 0))
    }

    /// Reads again if the low half has carried into the high one meanwhile.
    fn counter_in_halves(&mut self, name: &str, vt: Vt) -> Option<Value> {
        let [low, high] = ["low", "high"].map(|half| Payload::declared_node(self.target, &format!("{name}#{half}")));
        let low = low?;
        let high = high?;
        let half = self.dag.pointer;
        let (read, []) = self.dag.block([]);
        let (done, []) = self.dag.block([]);
        self.dag.jump(read, &[]);
        self.dag.enter(read);
        let [before, low, high] = [high, low, high].map(|it| self.dag.node(it.0, half, &[], it.1, Flags::NONE));
        let has_carried = self.dag.compare(CondCode::Ne, before, high);
        self.dag.branch(has_carried, Jump::to(read, &[]).weighing(1), Jump::to(done, &[]));
        self.dag.enter(done);
        let whole = Vt::int(2 * half.bits());
        let [low, high] = [low, high].map(|value| self.dag.resize(value, whole, Extension::Zero));
        let high = self.dag.with(Op::Shl, high, half.bits().into());
        let joined = self.dag.binary(Op::Or, high, low);
        Some(self.dag.resize(joined, vt, Extension::Zero))
    }

    /// Gets the state if there is a result, sets it if there is an argument, and else resets it.
    pub(super) fn environment(&mut self, name: &str, routine: &str, ty: Type, arguments: &[Operand]) -> Result<Values> {
        let vt = self.vt(ty);
        let given = arguments.first().map(|&state| self.value(state)).transpose()?;
        if let Some(state) = self.declared(name, vt, given.as_slice()) {
            return Ok((vt != Vt::NONE).then_some(state).into_iter().collect());
        }
        let state = given.map_or(vt, |state| self.dag.vt(state));
        if state == Vt::NONE {
            // That is `FE_DFL_ENV` and `FE_DFL_MODE`.
            let default = self.dag.index(-1);
            return self.runtime(routine, &[(default, Extension::Any)], Vt::NONE).map(|_| Values::new());
        }
        let access = Access::new(state, self.scope.align(Type::PTR));
        let object = self.dag.info.local_object(LEAST_STATE_BYTES.max(state.bytes().into()), access.align());
        let slot = self.dag.frame_address(object);
        if let Some(given) = given {
            self.dag.store(given, slot, access);
        }
        if self.declared(&format!("{name}#memory"), Vt::NONE, &[slot]).is_none() {
            self.runtime(routine, &[(slot, Extension::Any)], Vt::NONE)?;
        }
        Ok(given.is_none().then(|| self.dag.load(state, slot, access)).into_iter().collect())
    }
}
