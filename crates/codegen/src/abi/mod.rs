//! Calling conventions: turns the DAG's abstract calls, returns and entries into values in registers and on the stack.
//!
//! The builder gives each `AbstractCall` a [`Signature`] as its data, and each `Arguments` an [`Arrival`]. The
//! legalizer hands those nodes over in the order in which they run, so what is learnt at the entry or at a call can
//! be kept in the [`State`] for the returns and the results that come later.

mod calls;
mod entry;
mod pieces;
mod plan;
mod stack;
mod values;

use std::rc::Rc;

use base::{Diagnostic, IdxVec, Slice, index};
use ops::{Extension, Op, Vt};
use smallvec::SmallVec;
use target::calling::{ConventionId, Machine, Passed};
use target::{Reg, Target};

pub use self::calls::{call, runtime_call};
pub use self::entry::{arguments, ret};
pub use self::plan::KnownPlans;
pub use self::stack::grow_stack;
use crate::dag::{Dag, Emit, Value};
use crate::tables::{Address, FrameObject};

pub type Values = SmallVec<[Value; 4]>;

/// What the legalizer offers. It takes nodes of any type.
pub trait Lowering<'t>: Emit + Machine {
    fn target(&self) -> &'t Target;
    /// The legal pieces of a value, least significant or lowest lanes first.
    fn parts(&mut self, value: Value) -> Values;
    fn assemble(&mut self, vt: Vt, parts: &[Value]) -> Value;
    /// The narrowest legal type in which `reg` can hold a value of type `vt`.
    fn carrier(&self, vt: Vt, reg: Reg) -> Option<Vt>;
    fn known_plans(&mut self) -> &mut KnownPlans;
    fn replace(&mut self, old: Value, new: Value);
    fn fail(&mut self, diagnostic: Diagnostic);
}

index!(
    /// A call's signature. The function's own is [`SignatureId::OWN`].
    pub struct SignatureId(u32);
);

impl SignatureId {
    pub const OWN: Self = Self(0);
}

/// How control comes back from a call.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Continuation {
    /// To its `Result`s.
    #[default]
    Next,
    /// To a block that starts with [`Arrival::Results`], or to a landing pad.
    Edges,
    /// To its `Result`s and an `AbstractReturn` of them, so the callee may return for us.
    Return,
    /// The same, and it must.
    MustReturn,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Signature {
    pub convention: ConventionId,
    /// In [`State::passed`].
    pub arguments: Slice,
    pub results: Slice,
    pub is_variadic: bool,
    pub may_unwind: bool,
    pub returns_twice: bool,
    /// The callee may change what its convention preserves.
    pub preserves_nothing: bool,
    pub continuation: Continuation,
    /// Once the call is lowered: where the results go if they fit no registers, and the stack pointer if it moved.
    pub result_slot: FrameObject,
    pub old_stack: Value,
}

/// What an `Arguments` node receives.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arrival {
    /// The function's arguments. If [`State::starts_va_list`], the fields of a fresh `va_list` follow them.
    Entry,
    /// The exception and its selector, both as wide as a pointer.
    Exception,
    /// The results of a call that ended the previous block.
    Results(SignatureId),
}

impl Arrival {
    pub fn data(self) -> u32 {
        match self {
            Self::Entry => SignatureId::OWN.0,
            Self::Exception => SignatureId::NONE.0,
            Self::Results(signature) => signature.0,
        }
    }

    fn from_data(data: u32) -> Self {
        match SignatureId(data) {
            SignatureId::OWN => Self::Entry,
            SignatureId::NONE => Self::Exception,
            signature => Self::Results(signature),
        }
    }
}

/// The signatures of a function and its calls, and what their lowering has found out.
#[derive(Default)]
pub struct State {
    pub signatures: IdxVec<SignatureId, Signature>,
    pub passed: Vec<Passed>,
    pub starts_va_list: bool,
    /// A `musttail` call may overwrite the arguments on the stack.
    pub reuses_incoming: bool,
    /// The function must not touch vector registers of its own accord.
    pub avoids_vectors: bool,
    /// The registers that the function must preserve, in [`Tables::registers`](crate::tables::Tables::registers).
    pub callee_saved: Slice,
    /// How many of its results it returns on the stack of registers.
    pub results_on_register_stack: u8,
    /// The address where the caller wants the results, by `sret` or because they fit no registers.
    result_address: Value,
    /// That of the function itself, once its entry is lowered.
    plan: Option<Rc<plan::Plan>>,
    /// Where the arguments lie that came by address. A `musttail` call puts its own there, as the frame goes.
    homes: Values,
    /// The registers that may hold variable arguments, for a `musttail` call to pass on.
    forwarded: values::InRegisters,
    /// A tail call has ended the block, so the `AbstractReturn` after it has nothing to do.
    has_left: bool,
    /// What each convention preserves, once a call has needed it.
    preserved: SmallVec<[(ConventionId, Slice); 2]>,
}

impl State {
    pub fn clear(&mut self) {
        let (mut signatures, mut passed) = (std::mem::take(&mut self.signatures), std::mem::take(&mut self.passed));
        signatures.clear();
        passed.clear();
        *self = Self { signatures, passed, ..Self::default() };
    }
}

/// The types of the fields of a `va_list`, in order and without padding; none if the convention has no such thing.
pub fn va_list_fields(target: &Target, convention: ConventionId) -> SmallVec<[Vt; 4]> {
    let pointer = Vt::int(target.pointer_bits);
    match &target.calling.conventions[convention].variadic {
        Some(variadic) if variadic.save_area.is_some() => [Vt::I32, Vt::I32, pointer, pointer].into(),
        Some(_) => SmallVec::from_slice(&[pointer]),
        None => SmallVec::new(),
    }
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
    let arguments = Slice::append(&mut dag.tables.abi.passed, arguments.iter().map(passed));
    let align_log2 = result.bytes().next_power_of_two().ilog2() as u8;
    let result = (result != Vt::NONE).then_some(Passed { vt: result, align_log2, ..Passed::default() });
    let results = Slice::append(&mut dag.tables.abi.passed, result);
    let address = Address { is_function: true, ..dag.tables.external(name) };
    let address = dag.tables.address(address);
    Ok((dag.global_address(address, 0), values, Signature { convention, arguments, results, ..Signature::default() }))
}

pub fn missing_convention(keyword: &str) -> Diagnostic {
    Diagnostic::error(format!("the target has no calling convention `{keyword}`"))
        .note(format!("a description gives one as `def : Convention<[\"{keyword}\"], ...>`"))
}

/// The value of the stack pointer.
pub fn stack_pointer(out: &mut impl Emit, target: &Target) -> Value {
    out.node(Op::ReadRegister, out.dag().pointer, &[], target.frame.layout.stack_pointer.0.into(), ops::Flags::NONE)
}

pub fn set_stack_pointer(out: &mut impl Emit, target: &Target, value: Value) {
    out.node(Op::WriteRegister, Vt::NONE, &[value], target.frame.layout.stack_pointer.0.into(), ops::Flags::NONE);
}
