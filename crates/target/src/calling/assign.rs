//! Runs the actions of a convention, to find the place of every argument or result.

use base::Slice;
use ops::{Extension, Vt};
use smallvec::SmallVec;

use super::parts::{Breakdown, Breaker};
use super::{Action, Condition, Slot};
use crate::{FeatureSet, Reg, RegUnit, Target};

/// What the assignment must know about the code that is being compiled.
pub trait Machine {
    fn features(&self) -> FeatureSet;
    /// The legal types that a value is widened or split into.
    fn part_types(&mut self, vt: Vt) -> SmallVec<[Vt; 4]>;
}

/// An argument or a result that is no aggregate.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Passed {
    pub vt: Vt,
    pub extension: Extension,
    pub is_pointer: bool,
    pub is_in_reg: bool,
    pub is_sret: bool,
    pub is_nest: bool,
    /// It is one of the variable arguments.
    pub is_unnamed: bool,
    /// The size and the alignment of what a `byval` pointer points to.
    pub by_value: Option<Slot>,
    /// The address of the copy is passed, whatever the convention does with other `byval` arguments.
    pub is_by_address: bool,
    /// It is a member of an aggregate.
    pub is_member: bool,
    /// That aggregate is an array whose members all have one type.
    pub is_in_row: bool,
    /// Where it lies in the aggregate, and the alignment of that, or its own.
    pub offset: u32,
    pub align_log2: u8,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    Register(Reg),
    /// The offset of the part among the arguments on the stack.
    Stack(u32),
    /// The same for the copy of a `byval` argument, with its alignment.
    Copy(u32, u32),
    RegisterStack,
}

/// What is in the place of a part.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Content {
    Part,
    /// The part, shifted up as far as it goes.
    UpperPart,
    /// The part, extended with zeros whatever its attributes say.
    ZeroExtended,
    /// The address of a copy of the part, and of the parts with [`Content::Nothing`] that follow it.
    Address,
    Nothing,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Piece {
    pub part: Vt,
    /// The type that it has in its place.
    pub placed: Vt,
    /// The type whose low bits that is. It differs only once the compiler has chosen a legal one for a register.
    pub carrier: Vt,
    pub content: Content,
    pub place: Place,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Passing {
    /// The type that is split into the pieces: that of the value, another of its size, or that of an address.
    pub whole: Vt,
    /// What that is first divided into: itself, its lanes, or vectors that may have more or wider lanes.
    pub chunk: Vt,
    /// The pieces are the address of a copy.
    pub is_indirect: bool,
    /// What that copy is like.
    pub stored: Option<Stored>,
    /// In [`Assignment::pieces`], in the order of memory.
    pub pieces: Slice,
}

/// A value in memory, as a row of its parts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stored {
    pub chunk: Vt,
    pub part: Vt,
    /// What each part is widened to.
    pub slot: Vt,
    pub count: usize,
}

/// The places of a list of values.
#[derive(Clone, Debug, Default)]
pub struct Assignment {
    pub values: SmallVec<[Passing; 8]>,
    pub pieces: SmallVec<[Piece; 8]>,
    pub stack_bytes: u32,
    /// The largest alignment of anything on the stack.
    pub stack_align: u32,
    /// Why the last value has no place, if the convention says so.
    pub refusal: Option<String>,
    /// The size of the aggregate that the next value is a member of, if it is one.
    pub aggregate_bytes: u32,
    used: SmallVec<[RegUnit; 16]>,
    /// Where the last block of registers ends in its list, if there was room for it.
    block_end: Option<usize>,
}

enum Outcome {
    Unplaced,
    Placed,
    Refused,
    /// The whole value starts again as this type; as its address if the flag says so.
    Restart(Vt, bool),
}

struct Assigner<'a, M> {
    target: &'a Target,
    machine: &'a mut M,
    out: &'a mut Assignment,
    is_variadic: bool,
    value: Passed,
    parts: Breakdown,
    first_piece: usize,
    /// What the next part has become so far.
    vt: Vt,
    content: Content,
    /// The first part that goes by address takes the rest with it.
    takes_later_parts: bool,
}

impl Assignment {
    /// Starts with `reserved` bytes of the stack taken.
    pub fn new(reserved: u32) -> Self {
        Self { stack_bytes: reserved, ..Self::default() }
    }

    pub fn is_free(&self, target: &Target, reg: Reg) -> bool {
        !target.registers.units(reg).iter().any(|unit| self.used.contains(unit))
    }

    pub fn pieces_of(&self, passing: Passing) -> &[Piece] {
        passing.pieces.of(&self.pieces)
    }

    /// Whether a `byval` argument is copied among those on the stack, and not passed as the address of a copy.
    pub fn is_copied(&self, passing: Passing) -> bool {
        matches!(self.pieces_of(passing)[0].place, Place::Copy(..))
    }

    /// Whether any value or part is passed as the address of a copy.
    pub fn has_addresses(&self) -> bool {
        self.values.iter().any(|it| it.is_indirect) || self.pieces.iter().any(|it| it.content == Content::Address)
    }

    /// Finds a place for one more value. Returns whether there is one.
    pub fn add(
        &mut self,
        target: &Target,
        machine: &mut impl Machine,
        actions: Slice,
        is_variadic: bool,
        value: Passed,
    ) -> bool {
        let value = if value.is_by_address { Passed { by_value: None, ..value } } else { value };
        let (first_piece, parts) = (self.pieces.len(), Breaker { target, machine }.break_up(value.vt));
        let (vt, content, takes_later_parts) = (Vt::NONE, Content::Part, false);
        Assigner { target, machine, out: self, is_variadic, value, parts, first_piece, vt, content, takes_later_parts }
            .assign(actions)
    }
}

impl<M: Machine> Assigner<'_, M> {
    fn assign(mut self, actions: Slice) -> bool {
        /// A value may be converted and then passed by address; a description that asks for more goes in a circle.
        const RESTARTS: u32 = 2;
        let (original, parts, mut restarts, mut stored) = (self.value, self.parts, 0, None);
        while self.position() < self.parts.count {
            (self.vt, self.content) = (self.parts.part, Content::Part);
            match self.run(actions) {
                Outcome::Placed => {}
                Outcome::Restart(vt, by_address) if self.position() == 0 && restarts < RESTARTS => {
                    // The copy of a `byval` argument is made anyway, and the value is its address already.
                    if by_address && original.by_value.is_none() {
                        let is_narrow = original.vt.is_vector() && parts.part.is_scalar_int() && parts.part < vt;
                        let slot = if is_narrow { vt } else { parts.part };
                        stored = Some(Stored { chunk: parts.chunk, part: parts.part, slot, count: parts.count });
                    }
                    restarts += 1;
                    self.value = Passed { vt, is_pointer: by_address, by_value: None, ..self.value };
                    self.parts = self.breaker().break_up(vt);
                }
                _ => return false,
            }
        }
        let (pieces, is_indirect) = (Slice::since(self.first_piece, &self.out.pieces), stored.is_some());
        self.out.values.push(Passing { whole: self.value.vt, chunk: self.parts.chunk, is_indirect, stored, pieces });
        true
    }

    fn breaker(&mut self) -> Breaker<'_, M> {
        Breaker { target: self.target, machine: self.machine }
    }

    /// How many parts have their place.
    fn position(&self) -> usize {
        self.out.pieces.len() - self.first_piece
    }

    fn run(&mut self, actions: Slice) -> Outcome {
        for action in actions.of(&self.target.calling.actions) {
            match self.apply(action) {
                Outcome::Unplaced => {}
                settled => return settled,
            }
        }
        Outcome::Unplaced
    }

    fn apply(&mut self, action: &Action) -> Outcome {
        let (position, remaining) = (self.position(), self.parts.count - self.position());
        match *action {
            Action::If(ref condition, then) if self.holds(condition) => return self.run(then),
            Action::If(..) => {}
            Action::Delegate(actions) => return self.run(actions),
            Action::Promote(vt) => self.vt = vt,
            Action::BitConvert(vt) if vt.has_size_of(self.vt) && *self.machine.part_types(vt) == [vt] => {
                self.vt = vt;
            }
            Action::BitConvert(vt) if vt.has_size_of(self.value.vt) => {
                return Outcome::Restart(vt, false);
            }
            // One lane cannot start again without the others.
            Action::BitConvert(vt) if vt.has_size_of(self.vt) => return Outcome::Refused,
            Action::BitConvert(_) => {}
            Action::PromoteToUpperBits(vt) => (self.vt, self.content) = (vt, Content::UpperPart),
            Action::PassPartIndirect { address, takes_later_parts } => {
                (self.vt, self.content) = (address, Content::Address);
                self.takes_later_parts = takes_later_parts;
            }
            Action::Refuse(ref why) => {
                self.out.refusal = Some(why.clone());
                return Outcome::Refused;
            }
            Action::PassIndirect(vt) => return Outcome::Restart(vt, true),
            Action::AssignToReg { ref registers, ref shadows } => {
                if let Some(free) = registers.iter().position(|&reg| self.out.is_free(self.target, reg)) {
                    shadows.get(free).into_iter().for_each(|&shadow| self.take(shadow));
                    self.place(Place::Register(registers[free]));
                }
            }
            Action::AssignPartsToRegs(ref registers) => {
                let free = registers.iter().copied().filter(|&reg| self.out.is_free(self.target, reg));
                let free: SmallVec<[Reg; 4]> = free.take(remaining).collect();
                if free.len() == remaining {
                    free.into_iter().for_each(|reg| self.place(Place::Register(reg)));
                }
            }
            Action::AssignToStack(_) | Action::AssignPartsToStack(_) | Action::AssignToRegBlock { .. }
                if self.vt.is_scalable() =>
            {
                self.out.refusal = Some("a scalable vector goes in registers, or by its address".into());
                return Outcome::Refused;
            }
            Action::AssignToRegBlock { ref registers, ref sizes } => return self.place_in_block(registers, sizes),
            Action::AssignRowToRegs { ref registers, align } => self.place_in_row(registers, align),
            Action::ExtendWithZeros if self.value.extension == Extension::Any => self.content = Content::ZeroExtended,
            Action::ExtendWithZeros => {}
            Action::AlignRegs { ref registers, multiple } => {
                let free = registers.iter().position(|&reg| self.out.is_free(self.target, reg)).unwrap_or(0);
                registers
                    .iter()
                    .take(free.next_multiple_of(multiple as usize))
                    .skip(free)
                    .for_each(|&reg| self.take(reg));
            }
            Action::AssignToRegStack { depth } => {
                if self.out.pieces.iter().filter(|piece| piece.place == Place::RegisterStack).count() < depth as usize {
                    self.place(Place::RegisterStack);
                }
            }
            Action::AssignToStack(slot) => self.place_on_stack(slot),
            Action::AssignPartsToStack(slot) => {
                self.place_on_stack(slot);
                (1..remaining).for_each(|_| self.place_on_stack(Slot { align: 1, ..slot }));
            }
            Action::PassByVal(least) => {
                if let Some(copy) = self.value.by_value {
                    let align = copy.align.max(least.align);
                    let offset = self.reserve(copy.size.max(least.size).next_multiple_of(least.align.max(1)), align);
                    self.place(Place::Copy(offset, align));
                }
            }
        }
        if self.position() > position { Outcome::Placed } else { Outcome::Unplaced }
    }

    fn place_in_block(&mut self, registers: &[Reg], sizes: &[u32]) -> Outcome {
        let Some(&any) = registers.first() else { return Outcome::Unplaced };
        let (target, unit) = (self.target, self.target.register_bits(any).div_ceil(8));
        let start = if self.value.is_member { self.value.offset } else { 0 };
        let offset = start + self.position() as u32 * self.vt.bytes();
        if offset == 0 {
            let own = self.parts.count as u32 * self.vt.bytes();
            let bytes = if self.value.is_member { own.max(self.out.aggregate_bytes) } else { own };
            let first = registers.iter().take_while(|&&reg| !self.out.is_free(target, reg)).count();
            let size = sizes.iter().find(|&&size| size * unit >= bytes);
            self.out.block_end = size.map(|&size| first + size as usize).filter(|&end| end <= registers.len());
            registers[..self.out.block_end.unwrap_or(registers.len())].iter().for_each(|&reg| self.take(reg));
        }
        let index = self.out.block_end.and_then(|end| end.checked_sub(1 + (offset / unit) as usize));
        let Some(low) = index.map(|index| registers[index]) else { return Outcome::Unplaced };
        let starts_there = |whole: &Reg| target.registers.halves(*whole).is_some_and(|halves| halves[0] == low);
        let pair = target.registers.wholes(low).iter().copied().find(starts_there);
        match if self.vt.bytes() <= unit { Some(low) } else { pair } {
            Some(reg) => self.place(Place::Register(reg)),
            // A member that lies across two pairs goes register by register.
            None => return Outcome::Restart(Vt::int(8 * unit).with_lanes(self.value.vt.bytes() / unit), false),
        }
        Outcome::Placed
    }

    fn place_in_row(&mut self, registers: &[Reg], least_align: u32) {
        let is_first = self.value.offset == 0 && self.position() == 0;
        let next = registers.iter().rposition(|&reg| !self.out.is_free(self.target, reg)).map_or(0, |last| last + 1);
        let members = self.out.aggregate_bytes.div_ceil(self.value.vt.bytes().next_power_of_two()) as usize;
        let needed = if is_first { members.max(1) * self.parts.count } else { 1 };
        if next + needed <= registers.len() {
            return self.place(Place::Register(registers[next]));
        }
        registers[next..].iter().for_each(|&reg| self.take(reg));
        let own = (1 << self.value.align_log2).min(self.target.frame.layout.stack_alignment);
        self.place_on_stack(Slot { size: 0, align: if is_first { least_align.max(own) } else { 1 } });
    }

    fn holds(&self, condition: &Condition) -> bool {
        match *condition {
            Condition::Type(ref types) => types.contains(&self.vt),
            Condition::WholeType(ref types) => types.contains(&self.value.vt),
            Condition::VectorBits(bits) => {
                self.vt.is_vector() && !self.vt.is_scalable() && self.vt.total_bits() == bits
            }
            Condition::Parts { least, most } => (least..=most).contains(&(self.parts.count as u32)),
            Condition::WholeBytes { .. } if self.value.vt.is_scalable() => false,
            Condition::WholeBytes { least, most } => (least..=most).contains(&self.value.vt.bytes()),
            Condition::AmongFirst(count) => self.out.pieces.len() < count as usize,
            Condition::RegisterFree(ref registers) => registers.iter().any(|&reg| self.out.is_free(self.target, reg)),
            Condition::Features(condition) => condition.holds(self.machine.features()),
            Condition::ByVal => self.value.by_value.is_some(),
            Condition::SRet => self.value.is_sret,
            Condition::InReg => self.value.is_in_reg,
            Condition::Nest => self.value.is_nest,
            Condition::Extend => self.value.extension != Extension::Any,
            Condition::Pointer => self.value.is_pointer,
            Condition::ZeroExtend => self.value.extension == Extension::Zero,
            Condition::Member => self.value.is_member,
            Condition::Row => self.value.is_in_row,
            Condition::Vector => self.vt.is_vector(),
            Condition::Scalable => self.vt.is_scalable(),
            Condition::FirstPart => self.position() == 0,
            Condition::Split => self.parts.count > 1 && self.position() == 0,
            Condition::Variadic(wanted) => self.is_variadic == wanted,
            Condition::Unnamed(wanted) => self.value.is_unnamed == wanted,
            Condition::StackUnused => !self.out.pieces.iter().any(|piece| matches!(piece.place, Place::Stack(_))),
        }
    }

    fn take(&mut self, reg: Reg) {
        self.out.used.extend_from_slice(self.target.registers.units(reg));
    }

    fn place(&mut self, place: Place) {
        if let Place::Register(reg) = place {
            self.take(reg);
        }
        let follows_address = self.takes_later_parts
            && self.out.pieces[self.first_piece..].last().is_some_and(|last| last.content != Content::Part);
        let content = if follows_address { Content::Nothing } else { self.content };
        self.out.pieces.push(Piece { part: self.parts.part, placed: self.vt, carrier: self.vt, content, place });
    }

    fn reserve(&mut self, size: u32, align: u32) -> u32 {
        let offset = self.out.stack_bytes.checked_next_multiple_of(align.max(1)).unwrap_or(u32::MAX);
        self.out.stack_bytes = offset.saturating_add(size);
        self.out.stack_align = self.out.stack_align.max(align);
        offset
    }

    fn place_on_stack(&mut self, slot: Slot) {
        let bytes = self.vt.bytes();
        let size = bytes.next_multiple_of(slot.size.max(1));
        let offset = self.reserve(size, if slot.align == 0 { bytes.next_power_of_two() } else { slot.align });
        let padding = if self.target.is_big_endian { size - bytes } else { 0 };
        self.place(Place::Stack(offset.saturating_add(padding)));
    }
}
