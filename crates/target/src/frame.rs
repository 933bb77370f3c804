//! What the compiler needs once registers are allocated: the stack's layout, and sequences of instructions.

use base::Slice;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::hardening::{Hardening, Measure};
use crate::{
    Feature, FeatureSet, HookId, Modifier, Opcode, OperandKind, Origin, Reg, RegClass, Requirement, SubRegIndex, Text,
};

/// A `FrameLayout` record. A register that the description leaves out is `NONE`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Layout {
    pub stack_pointer: Reg,
    pub stack_alignment: u32,
    /// The size of a pointer, in bytes.
    pub word: u32,
    pub frame_pointer: Reg,
    pub frame_pointer_is_at_top: bool,
    pub base_pointer: Reg,
    pub stack_bias: u32,
    pub link_register: Reg,
    pub pushed_by_call: u32,
    pub scratch_register: Reg,
    pub red_zone: u32,
    pub probe_interval: u32,
    pub min_function_alignment: u32,
    pub function_alignment: u32,
    pub loop_alignment: u32,
    pub fetch_block: u32,
}

/// For a description without one, whose functions can have no frame.
impl Default for Layout {
    fn default() -> Self {
        Self {
            stack_pointer: Reg::NONE,
            stack_alignment: 1,
            word: 1,
            frame_pointer: Reg::NONE,
            frame_pointer_is_at_top: false,
            base_pointer: Reg::NONE,
            stack_bias: 0,
            link_register: Reg::NONE,
            pushed_by_call: 0,
            scratch_register: Reg::NONE,
            red_zone: 0,
            probe_interval: 4096,
            min_function_alignment: 1,
            function_alignment: 1,
            loop_alignment: 1,
            fetch_block: 1,
        }
    }
}

/// What a sequence is for. The comments name the parameters, in order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Purpose {
    /// Destination, source.
    Copy,
    /// Register, base, offset.
    Spill,
    Reload,
    /// Register.
    Push,
    Pop,
    /// Register, address.
    StaticSpill,
    StaticReload,
    /// Offset. The number is a position in [`Frame::runs`].
    SaveRun(u16),
    RestoreRun(u16),
    /// Destination, source, amount.
    AddImmediate,
    /// Amount.
    AdjustStack,
    AlignStack,
    /// Amount, step.
    ProbeStack,
    /// Destination, source, a number of registers of the sequence's class.
    AddScalable,
    /// Bottom, step.
    ProbeStackDownTo,
    /// Routine, size.
    CallStackProbe,
    DeadEnd,
    SaveExtraState,
    RestoreExtraState,
    /// Base, offset.
    LoadStates,
    SaveStates,
    /// Target.
    Jump,
    NoOperation,
    /// There is one for each class that needs it.
    Cleanup,
    /// The instruction's flat operands.
    Expansion(Opcode),
    ThreeAddress(Opcode),
    Hardening(Measure),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Sequence {
    pub purpose: Purpose,
    /// The classes of the first two parameters, or `NONE`.
    pub classes: [RegClass; 2],
    pub requires: Requirement,
    pub steps: Slice,
    pub label_count: u8,
    pub origin: Origin,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub enum Step {
    Inst { opcode: Opcode, arguments: Slice },
    Label(u8),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Source {
    Parameter(u8),
    Scratch,
    Reg(Reg),
    Imm(i64),
    Label(u8),
    Symbol(Text),
}

/// An operand of a step: `source`, or its `part`, plus `addend`, under `modifier`. The two ids may be `NONE`.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Argument {
    pub source: Source,
    pub part: SubRegIndex,
    pub addend: i32,
    /// The label of the sequence whose address is subtracted.
    pub minus: Option<u8>,
    pub modifier: Modifier,
}

impl From<Source> for Argument {
    fn from(source: Source) -> Self {
        Self { source, part: SubRegIndex::NONE, addend: 0, minus: None, modifier: Modifier::NONE }
    }
}

/// `memory` is `register` with an address of `length` flat operands in place of the one at `position`, and without the
/// input that is tied to that one, if any.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct MemoryForm {
    pub register: Opcode,
    pub memory: Opcode,
    pub position: u8,
    pub length: u8,
}

/// After `setter`, a `test` of its result tells a reader nothing new if the reader's operand of the kind `condition`
/// has one of the values that `allowed` has a bit for.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct ImpliedTest {
    pub test: Opcode,
    pub setter: Opcode,
    pub condition: OperandKind,
    pub allowed: u64,
}

/// A `ModeSetter` record. Its *fields* are the names that the operands of its setters have. The hook takes those of one
/// setter and then those of the one in force.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Mode {
    pub setters: Vec<Setter>,
    pub field_count: u8,
    pub suffices: HookId,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Setter {
    pub opcode: Opcode,
    /// The field of each operand.
    pub fields: Vec<u8>,
    /// Its result is used, so it is never dropped.
    pub is_kept: bool,
}

impl Mode {
    #[inline]
    pub fn setter(&self, opcode: Opcode) -> Option<&Setter> {
        self.setters.iter().find(|setter| setter.opcode == opcode)
    }
}

/// An `ExtraState` record.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ExtraState {
    pub what: String,
    pub classes: Vec<RegClass>,
    pub requires: Requirement,
}

/// A `StackGuard` record.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Guard {
    pub address_space: u16,
    pub address: i64,
    pub systems: Vec<String>,
    pub requires: Requirement,
}

impl Guard {
    /// Whether the system that a triple names keeps a secret there.
    pub fn is_provided_by(&self, triple: Option<&str>) -> bool {
        let is_listed = |part: &str| self.systems.iter().any(|system| part.starts_with(system));
        self.systems.is_empty() || triple.is_none_or(|triple| triple.split('-').any(is_listed))
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Frame {
    pub layout: Layout,
    pub extra_states: Vec<ExtraState>,
    /// The lists of registers that one sequence can save.
    pub runs: Vec<Vec<Reg>>,
    /// The `AssumedValue` records.
    pub assumed_values: Vec<(Reg, i64)>,
    /// The name of each state that [`Purpose::SaveStates`] stores, and the number of its lowest bit there.
    pub saved_states: Vec<(String, u16)>,
    pub reserving_features: Vec<(Feature, Reg)>,
    /// The first that applies counts.
    pub guards: Vec<Guard>,
    /// Address spaces, by the names that `stack-protector-guard-reg` has for them.
    pub guard_segments: Vec<(String, u16)>,
    pub mode: Option<Mode>,
    pub hardening: Hardening,
    pub accesses: crate::accesses::Accesses,
    /// Sorted by purpose, and otherwise in the order of the description.
    pub sequences: Vec<Sequence>,
    pub by_purpose: FxHashMap<Purpose, Slice>,
    pub steps: Vec<Step>,
    pub arguments: Vec<Argument>,
    /// Sorted by `register`.
    pub memory_forms: Vec<MemoryForm>,
    /// Sorted by `test` and `setter`.
    pub implied_tests: Vec<ImpliedTest>,
    /// Each pair is listed both ways round.
    pub opposite_branches: Vec<[Opcode; 2]>,
    pub opposite_conditions: Vec<(OperandKind, [i64; 2])>,
}

impl Frame {
    /// The registers that `features` keep from the compiler.
    pub fn reserved(&self, features: FeatureSet) -> impl Iterator<Item = Reg> {
        self.reserving_features.iter().filter(move |entry| features.has(entry.0)).map(|entry| entry.1)
    }

    pub fn sets_mode(&self, opcode: Opcode) -> bool {
        self.mode.as_ref().is_some_and(|mode| mode.setter(opcode).is_some())
    }

    /// The alternatives, the best first.
    #[inline]
    pub fn sequences(&self, purpose: Purpose) -> &[Sequence] {
        self.by_purpose.get(&purpose).map_or(&[], |run| run.of(&self.sequences))
    }

    /// Sorts the sequences, once they are all there.
    pub fn index_sequences(&mut self) {
        self.sequences.sort_by_key(|sequence| sequence.purpose);
        for (start, sequence) in (0..).zip(&self.sequences) {
            self.by_purpose.entry(sequence.purpose).or_insert(Slice { start, len: 0 }).len += 1;
        }
    }

    /// What marks a place within a function where an indirect jump may arrive.
    pub fn mark_for_jumps(&self) -> Measure {
        let is_own = !self.sequences(Purpose::Hardening(Measure::JumpTarget)).is_empty();
        if is_own { Measure::JumpTarget } else { Measure::BranchTarget }
    }

    #[inline]
    pub fn implied_test(&self, test: Opcode, setter: Opcode) -> Option<&ImpliedTest> {
        let found = self.implied_tests.binary_search_by_key(&(test, setter), |rule| (rule.test, rule.setter));
        found.ok().map(|index| &self.implied_tests[index])
    }

    pub fn opposite_branch(&self, opcode: Opcode) -> Option<Opcode> {
        self.opposite_branches.iter().find(|pair| pair[0] == opcode).map(|pair| pair[1])
    }

    pub fn opposite_condition(&self, kind: OperandKind, value: i64) -> Option<i64> {
        self.opposite_conditions.iter().find(|entry| entry.0 == kind && entry.1[0] == value).map(|entry| entry.1[1])
    }
}
