//! The signatures of a function and of its calls.

use base::{IdxVec, Slice, index};
use target::calling::{ConventionId, Passed};

use super::{FrameObject, Value};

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
    /// In [`Signatures::passed`].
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
    /// The function's arguments. If [`Signatures::starts_va_list`], the fields of a fresh `va_list` follow them.
    Entry,
    /// The exception and its selector, both as wide as a pointer.
    Exception,
    /// The results of a call that ended the previous block.
    Results(SignatureId),
}

/// The signatures of a function and its calls, and what their lowering has found out.
#[derive(Default)]
pub struct Signatures {
    pub signatures: IdxVec<SignatureId, Signature>,
    pub passed: Vec<Passed>,
    pub starts_va_list: bool,
    /// A tail call or a return may overwrite the arguments on the stack.
    pub reuses_incoming: bool,
    /// The function or one of its callees takes an argument in the description's scratch register.
    pub passes_in_scratch: bool,
    /// The bytes that a return takes off the stack besides the return address.
    pub popped: u32,
    /// Some exit leaves the stack pointer elsewhere than the entry found it.
    pub moves_top: bool,
    /// The function must not touch vector registers of its own accord.
    pub avoids_vectors: bool,
    /// The registers that the function must preserve, in [`FunctionInfo::registers`](super::FunctionInfo::registers).
    pub callee_saved: Slice,
    /// How many of its results it returns on the stack of registers.
    pub results_on_register_stack: u8,
}

impl Signatures {
    pub fn clear(&mut self) {
        let mut signatures = std::mem::take(&mut self.signatures);
        let mut passed = std::mem::take(&mut self.passed);
        signatures.clear();
        passed.clear();
        *self = Self { signatures, passed, ..Self::default() };
    }
}
