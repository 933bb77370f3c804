//! Calling conventions and the names of runtime routines, as `prelude/calling.td` declares them.

mod assign;
mod parts;

use base::{IdxVec, Slice, index};
use ops::Vt;
use serde::{Deserialize, Serialize};

pub use self::assign::{Assignment, Content, Machine, Passed, Passing, Piece, Place, Stored};
use crate::{FeatureSet, Reg, Requirement};

index!(
    /// A `Convention` record.
    pub struct ConventionId(u8);
);

/// Every convention of a target.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Calling {
    pub conventions: IdxVec<ConventionId, Convention>,
    /// The pool of every list of actions.
    pub actions: Vec<Action>,
    /// The floats and vectors that are passed whole. With no list, those are the legal ones.
    pub passed_types: Vec<PassedTypes>,
    pub passed_as: Vec<PassedAs>,
    /// Sorted by standard name.
    pub runtime_calls: Vec<RuntimeCall>,
    /// Widest first.
    pub copy_units: Vec<CopyUnit>,
    /// Whether a call of a thread-local variable gives its address.
    pub has_dynamic_tls: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct PassedTypes {
    pub condition: crate::Condition,
    pub types: Vec<Vt>,
}

/// An exception to the rules by which vectors are broken up.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct PassedAs {
    pub condition: crate::Condition,
    pub whole: Vt,
    pub chunk: Vt,
}

/// A type in which blocks of memory are moved.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct CopyUnit {
    pub vt: Vt,
    pub allows_misaligned: bool,
    pub requires: Requirement,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Convention {
    pub origin: crate::Origin,
    /// Its keywords in the IR.
    pub names: Vec<String>,
    /// In [`Calling::actions`].
    pub arguments: Slice,
    /// In [`Calling::actions`].
    pub results: Slice,
    /// In the order in which they are saved.
    pub callee_saved: Vec<Reg>,
    /// The first of these whose condition holds replaces that list.
    pub callee_saved_variants: Vec<(crate::Condition, Vec<Reg>)>,
    pub variadic: Option<VarArgs>,
    pub returns_sret: bool,
    pub trusts_extended_results: bool,
    pub reserved_stack: u32,
    pub callee_pops: bool,
    /// Whether the registers of the arguments are exempt from being preserved.
    pub changes_arguments: bool,
    /// What its functions have besides their own.
    pub features: FeatureSet,
    pub always_sign_extended: Vec<Vt>,
    pub int_type: Vt,
    /// What the runtime's comparisons of floating-point numbers return, or `NONE` for the usual type.
    pub order_type: Vt,
    /// For the exception and for its selector, or nothing if the target cannot unwind.
    pub exception_registers: Vec<Reg>,
    /// What takes its place for a signature with a scalable vector, or `NONE`.
    pub with_scalable_vectors: ConventionId,
    /// What replaces the usual return, or `NONE`.
    pub return_opcode: crate::Opcode,
    /// What follows the prologue, or `NONE`.
    pub entry_opcode: crate::Opcode,
    /// Whether the arguments lie where a call would have left its return address.
    pub cpu_pushes_arguments: bool,
    /// What the name of the section for a handler's address starts with, or nothing.
    pub vector_section: String,
}

impl Convention {
    /// What a function with these features preserves.
    pub fn callee_saved(&self, features: FeatureSet) -> &[Reg] {
        self.callee_saved_variants.iter().find(|it| it.0.holds(features)).map_or(&self.callee_saved, |it| &it.1)
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Action {
    /// Runs a list of actions if the condition holds.
    If(Condition, Slice),
    Delegate(Slice),
    Promote(Vt),
    BitConvert(Vt),
    PromoteToUpperBits(Vt),
    PassIndirect(Vt),
    PassPartIndirect {
        address: Vt,
        takes_later_parts: bool,
    },
    Refuse(String),
    AssignToReg {
        registers: Vec<Reg>,
        /// Empty, or one for each register.
        shadows: Vec<Reg>,
    },
    AssignPartsToRegs(Vec<Reg>),
    AssignToRegBlock {
        registers: Vec<Reg>,
        sizes: Vec<u32>,
    },
    AssignRowToRegs {
        registers: Vec<Reg>,
        align: u32,
    },
    ExtendWithZeros,
    AlignRegs {
        registers: Vec<Reg>,
        multiple: u32,
    },
    AssignToRegStack {
        depth: u32,
    },
    AssignToStack(Slot),
    AssignPartsToStack(Slot),
    PassByVal(Slot),
}

/// In bytes. Zero stands for the size or the alignment of the type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Slot {
    pub size: u32,
    pub align: u32,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Condition {
    Type(Vec<Vt>),
    WholeType(Vec<Vt>),
    VectorBits(u32),
    Parts { least: u32, most: u32 },
    WholeBytes { least: u32, most: u32 },
    AmongFirst(u32),
    RegisterFree(Vec<Reg>),
    Features(crate::Condition),
    ByVal,
    SRet,
    InReg,
    Nest,
    Extend,
    ZeroExtend,
    Pointer,
    Member,
    Row,
    Vector,
    Scalable,
    FirstPart,
    Split,
    Variadic(bool),
    Unnamed(bool),
    StackUnused,
}

/// How a variadic function finds its variable arguments.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct VarArgs {
    pub slot_size: u32,
    pub max_align: u32,
    /// The integer argument registers. With none, all variable arguments are on the stack.
    pub registers: Vec<Reg>,
    /// Without one, the free registers are stored just below the arguments on the stack.
    pub save_area: Option<SaveArea>,
}

/// The part of a register save area that follows the integer registers.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SaveArea {
    pub vector_registers: Vec<Reg>,
    pub vector_type: Vt,
    /// Where the caller counts the vector registers that it used, and as what type.
    pub count: Option<(Reg, Vt)>,
    pub fields: Vec<VaField>,
    pub aligns_pairs: bool,
}

/// A field of a `va_list`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum VaField {
    NextOnStack,
    /// An offset from the end of its registers if the list has that, and otherwise from the area.
    Next(Bank),
    Area,
    End(Bank),
}

/// The argument registers of one kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Bank {
    Integers,
    Vectors,
}

impl VarArgs {
    pub fn fields(&self) -> &[VaField] {
        self.save_area.as_ref().map_or(&[VaField::NextOnStack], |area| &area.fields)
    }

    /// The offset in the save area at which a bank ends.
    pub fn end_of(&self, bank: Bank) -> i64 {
        let integers = self.registers.len() as u32 * self.slot_size;
        let Some(area) = self.save_area.as_ref().filter(|_| bank == Bank::Vectors) else { return integers.into() };
        let vector = area.vector_type.bytes();
        (integers.next_multiple_of(vector) + area.vector_registers.len() as u32 * vector).into()
    }

    /// The field that the offsets of a bank count from, and the offset of that in the save area.
    pub fn origin_of(&self, bank: Bank) -> (VaField, i64) {
        let end = VaField::End(bank);
        if self.fields().contains(&end) { (end, self.end_of(bank)) } else { (VaField::Area, 0) }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RuntimeCall {
    pub standard: String,
    pub name: String,
    pub convention: Option<ConventionId>,
    pub more_arguments: Vec<i64>,
}

impl Calling {
    const DEFAULT: &str = "ccc";
    /// These only promise that caller and callee agree, so any convention will do.
    const HINTS: [&str; 2] = ["fastcc", "coldcc"];

    pub fn default_convention(&self) -> Option<ConventionId> {
        self.named(Self::DEFAULT)
    }

    /// The convention for a keyword of the IR.
    pub fn named(&self, keyword: &str) -> Option<ConventionId> {
        let exact = self.conventions.entries().find(|(_, it)| it.names.iter().any(|name| name == keyword));
        match exact {
            Some((id, _)) => Some(id),
            None if Self::HINTS.contains(&keyword) => self.default_convention(),
            None => None,
        }
    }

    /// The name, the convention and the further arguments of the routine that libgcc calls `standard`.
    pub fn runtime_call<'a>(&'a self, standard: &'a str) -> (&'a str, Option<ConventionId>, &'a [i64]) {
        match self.runtime_calls.binary_search_by(|call| call.standard.as_str().cmp(standard)) {
            Ok(index) => {
                let call = &self.runtime_calls[index];
                (&call.name, call.convention.or_else(|| self.default_convention()), &call.more_arguments)
            }
            Err(_) => (standard, self.default_convention(), &[]),
        }
    }

    /// Whether the description has a `RuntimeCall` for this routine.
    pub fn names_routine(&self, standard: &str) -> bool {
        self.runtime_calls.iter().any(|call| call.standard == standard)
    }
}
