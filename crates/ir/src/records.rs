//! Debug records: what a function says of its variables and labels.
//!
//! They are no instructions, and their values are no uses, so nothing that makes code sees them. The calls of
//! `llvm.dbg.*` that older IR has in their place become records too.

use base::Slice;

use crate::{Body, Call, Callee, Inst, Intrinsic, Metadata, Operand};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RecordKind {
    /// From here on, the variable is what the expression makes of the values.
    Value,
    /// The variable is in memory at the value, in all of its scope.
    Declare,
    /// The same, from here on.
    Address,
    /// A `Value` that some instruction also stores to the variable's memory, unless an optimizer has removed that.
    Assign,
    Label,
}

impl RecordKind {
    const NAMES: [(&str, Self); 6] = [
        ("value", Self::Value),
        ("declare", Self::Declare),
        ("addr", Self::Address),
        ("assign", Self::Assign),
        ("label", Self::Label),
        ("declare_value", Self::Value),
    ];

    /// By what follows `#dbg_` or `llvm.dbg.`.
    pub fn named(name: &[u8]) -> Option<Self> {
        Self::NAMES.iter().find(|known| known.0.as_bytes() == name).map(|known| known.1)
    }

    /// The kind of record that a call stands for, if it does.
    #[inline]
    pub fn of_call(call: &Call<'_>) -> Option<Self> {
        let Callee::Intrinsic(Intrinsic::Nothing, name) = &call.callee else { return None };
        Self::named(name.strip_prefix("llvm.dbg.")?.as_bytes())
    }

    pub fn name(self) -> &'static str {
        Self::NAMES[self as usize].0
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Record {
    /// The instruction that comes next.
    pub before: Inst,
    pub kind: RecordKind,
    /// The variable or the label.
    pub subject: Metadata,
    pub expression: Metadata,
    pub location: Metadata,
    /// Among the operands of the body's pool. They need not dominate the record.
    pub values: Slice,
    /// For `Assign`: its `DIAssignID`, the one operand that is its address if it has any, and the expression for that.
    pub assignment: Metadata,
    pub address: Slice,
    pub address_expression: Metadata,
}

impl Record {
    /// One that has neither values nor metadata yet.
    pub fn new(kind: RecordKind, before: Inst) -> Self {
        let (subject, expression, location, values, assignment, address, address_expression) = Default::default();
        Self { before, kind, subject, expression, location, values, assignment, address, address_expression }
    }
}

impl Body<'_> {
    pub fn record_values(&self, record: &Record) -> &[Operand] {
        record.values.of(&self.pool.operands)
    }

    pub fn assigned_address(&self, record: &Record) -> Option<Operand> {
        record.address.of(&self.pool.operands).first().copied()
    }
}
