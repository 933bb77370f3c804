//! Calling conventions: turns the DAG's abstract calls, returns and entries into values in registers and on the stack.
//!
//! The builder gives each `AbstractCall` a [`Signature`] as its payload, and each `Arguments` an
//! [`Arrival`](crate::function::Arrival). The legalizer hands those nodes over in the order in which they run, so what
//! is learnt at the entry or at a call can be kept in the [`Progress`] for the returns and the results that come later.

mod calls;
mod entry;
mod exits;
mod pieces;
mod plan;
mod stack;
mod values;

use std::sync::Arc;

use base::{Diagnostic, Slice};
use ops::{Extension, Op, Vt};
use smallvec::SmallVec;
use target::calling::{ConventionId, Machine, Passed, VaField};
use target::{Reg, Target};

pub use self::calls::{call, runtime_call};
pub use self::entry::{arguments, ret};
pub use self::plan::KnownPlans;
pub use self::stack::{aligned_object, grow_stack};
use crate::dag::words;
use crate::dag::{Dag, Emit, Payload, Value, Values};
use crate::function::{Address, Signature};

/// What the legalizer offers. It takes nodes of any type.
pub trait Lowering<'t>: Emit + Machine {
    fn target(&self) -> &'t Target;
    /// The legal pieces of a value, least significant or lowest lanes first.
    fn parts(&mut self, value: Value) -> Values;
    fn assemble(&mut self, vt: Vt, parts: &[Value]) -> Value;
    /// The narrowest legal type in which `reg` can hold a value of type `vt`.
    fn carrier(&self, vt: Vt, reg: Reg) -> Option<Vt>;
    fn progress(&mut self) -> &mut Progress;
    fn known_plans(&mut self) -> &mut KnownPlans;
    fn replace(&mut self, old: Value, new: Value);
    fn fail(&mut self, diagnostic: Diagnostic);
    fn has_failed(&self) -> bool;
}

/// What the lowering of a function's entry and calls has found out so far.
#[derive(Default)]
pub struct Progress {
    /// The address where the caller wants the results, by `sret` or because they fit no registers.
    result_address: Value,
    /// That of the function itself, once its entry is lowered.
    plan: Option<Arc<plan::Plan>>,
    /// Where the arguments lie that came by address. A `musttail` call puts its own there, as the frame goes.
    homes: Values,
    /// The arguments that came in registers which the function preserves, as its plan lists them.
    in_preserved: Values,
    /// The registers that may hold variable arguments, for a `musttail` call to pass on.
    forwarded: values::InRegisters,
    /// A tail call has ended the block, so the `AbstractReturn` after it has nothing to do.
    has_left: bool,
    /// What each convention preserves, once a call has needed it.
    preserved: SmallVec<[(ConventionId, [Slice; 2]); 2]>,
}

/// The types of the fields of a `va_list`, in order and without padding; none if the convention has no such thing.
pub fn va_list_fields(target: &Target, convention: ConventionId) -> SmallVec<[Vt; 4]> {
    let pointer = Vt::int(target.pointer_bits);
    let fields = target.calling.conventions[convention].variadic.iter().flat_map(|variadic| variadic.fields());
    fields.map(|field| if matches!(field, VaField::Next(_)) { Vt::I32 } else { pointer }).collect()
}

/// The address, the arguments and the signature of the routine that libgcc or the C library calls `standard`.
pub fn runtime_routine(
    dag: &mut Dag,
    target: &Target,
    standard: &str,
    arguments: &[(Value, Extension)],
    result: Vt,
) -> Result<(Value, Values, Signature), Diagnostic> {
    let (name, convention, more) = target.calling.runtime_call(standard);
    let more = more.iter().map(|&number| (dag.constant(dag.pointer, number), Extension::Any));
    let arguments: SmallVec<[_; 4]> = arguments.iter().copied().chain(more).collect();
    let values = arguments.iter().map(|argument| argument.0).collect();
    let convention = convention.ok_or_else(|| missing_convention("ccc"))?;
    let widened = &target.calling.conventions[convention].always_sign_extended;
    let passed = |&(value, extension): &(Value, Extension)| {
        let vt = dag.nodes[value].vt;
        Passed { vt, extension: if widened.contains(&vt) { Extension::Sign } else { extension }, ..Passed::default() }
    };
    let arguments = Slice::append(&mut dag.info.abi.passed, arguments.iter().map(passed));
    let align_log2 = result.bytes().next_power_of_two().ilog2() as u8;
    let result = (result != Vt::NONE).then_some(Passed { vt: result, align_log2, ..Passed::default() });
    let results = Slice::append(&mut dag.info.abi.passed, result);
    let address = Address { is_function: true, ..dag.info.external(name) };
    let address = dag.info.address(address);
    Ok((dag.global_address(address, 0), values, Signature { convention, arguments, results, ..Signature::default() }))
}

/// The routine that gives a quotient and its remainder at once, if the description names one.
pub fn dividing_routine(target: &Target, is_signed: bool, vt: Vt) -> Option<&'static str> {
    let names = [(Vt::I16, ["__udivmodhi4", "__divmodhi4"]), (Vt::I32, ["__udivmodsi4", "__divmodsi4"])];
    let name = names.iter().find(|names| names.0 == vt)?.1[usize::from(is_signed)];
    (vt.bits() >= target.pointer_bits && target.calling.names_routine(name)).then_some(name)
}

fn argument_on_register_stack() -> Diagnostic {
    Diagnostic::error("only results can be on a register stack")
}

pub fn missing_convention(keyword: &str) -> Diagnostic {
    Diagnostic::error(format!("the target has no calling convention `{keyword}`"))
        .note(format!("a description gives one as `def : Convention<[\"{keyword}\"], ...>`"))
}

/// The lowest address of the stack that is in use.
pub fn stack_pointer(out: &mut impl Emit, target: &Target) -> Value {
    let layout = &target.frame.layout;
    let own =
        out.node(Op::ReadRegister, out.dag().pointer, &[], Payload::register(layout.stack_pointer), ops::Flags::NONE);
    let own = words::byte_pointer(out, own);
    out.offset(own, layout.stack_bias.into())
}

pub fn set_stack_pointer(out: &mut impl Emit, target: &Target, value: Value) {
    let value = out.offset(value, -i64::from(target.frame.layout.stack_bias));
    let value = words::word_address(out, value);
    out.node(
        Op::WriteRegister,
        Vt::NONE,
        &[value],
        Payload::register(target.frame.layout.stack_pointer),
        ops::Flags::NONE,
    );
}
