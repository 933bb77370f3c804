//! Appends instructions and the description's sequences to a listing.

use base::{Diagnostic, Slice};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use target::frame::{Argument, Purpose, Sequence, Source, Step};
use target::{FeatureSet, InstFlags, Opcode, Reg, RegClass, Shape, Target};

use super::{Cause, Inst, Item, Link, Listing, Operand, Point, Selected};
use crate::function::Outcome;
use crate::function::{Failure, Origin};

/// How deep expansions may nest. One that names its own instruction would never end.
const MOST_NESTING: u8 = 8;
/// How many additions may make up one that no sequence takes.
const MOST_ADDITIONS: i64 = 256;

pub type Operands = SmallVec<[Operand; target::MAX_OPERANDS]>;

/// The sequences on registers alone that came to one instruction, for one set of features.
#[derive(Default)]
pub struct Memo {
    features: FeatureSet,
    known: FxHashMap<(Purpose, u32, Reg, Reg), (Opcode, Slice)>,
    operands: Vec<Operand>,
}

/// A point in the writing, to go back to.
#[derive(Clone, Copy)]
pub struct Mark {
    pub items: usize,
    used_scratch: bool,
}

pub struct Writer<'a> {
    pub target: &'a Target,
    pub features: FeatureSet,
    pub listing: &'a mut Listing,
    /// What the next instructions stem from.
    pub origin: Origin,
    pub point: Point,
    pub cause: Cause,
    pub selected: Selected,
    /// What `$scratch` stands for.
    pub scratch: Reg,
    /// The register that the function sets aside for that, and whether it has been written.
    spare: Reg,
    pub used_scratch: bool,
    nesting: u8,
    /// How far to the left of an address a distance in bytes is.
    pub word_shift: u32,
    /// Whether the last instruction may skip the next.
    skips: bool,
    /// Set it to `None` where control may come from elsewhere.
    pub displacement: Option<super::frame_access::Displacement>,
}

impl<'a> Writer<'a> {
    pub fn new(target: &'a Target, features: FeatureSet, listing: &'a mut Listing) -> Self {
        if listing.memo.features != features {
            listing.memo = Memo { features, ..Memo::default() };
        }
        let scratch = target.frame.layout.scratch_register;
        Self {
            target,
            features,
            listing,
            point: Point::NONE,
            origin: Origin::NONE,
            cause: Cause::Selected,
            selected: Selected::NONE,
            scratch,
            spare: scratch,
            used_scratch: false,
            nesting: 0,
            word_shift: target.byte_pointer_shift(),
            skips: false,
            displacement: None,
        }
    }

    pub fn set_spare(&mut self, reg: Reg) {
        (self.scratch, self.spare) = (reg, reg);
    }

    pub fn mark(&self) -> Mark {
        Mark { items: self.listing.items.len(), used_scratch: self.used_scratch }
    }

    pub fn go_back(&mut self, mark: Mark) {
        self.listing.items.truncate(mark.items);
        self.used_scratch = mark.used_scratch;
    }

    /// How many of the instructions after `mark` have `reg` as their result.
    pub fn writes_since(&self, mark: Mark, reg: Reg) -> usize {
        let writes = |inst: &Inst| {
            self.target.instructions[inst.opcode].def_count > 0
                && inst.operands.of(&self.listing.operands)[0] == Operand::Reg(reg)
        };
        self.listing.items[mark.items..].iter().filter_map(Item::inst).filter(writes).count()
    }

    #[inline]
    pub fn push(&mut self, item: Item) {
        self.listing.items.push(item);
    }

    /// An instruction that stems from what the writer is working on.
    #[inline]
    pub fn stamped(&self, opcode: Opcode, operands: Slice) -> Inst {
        Inst {
            opcode,
            operands,
            point: self.point,
            origin: self.origin,
            cause: self.cause,
            selected: self.selected,
            is_glued: false,
        }
    }

    /// The error for something that the description does not supply.
    pub fn lacks(&self, what: impl std::fmt::Display) -> Failure {
        let diagnostic = Diagnostic::error(format!("target `{}` has no {what}", self.target.name));
        Failure { origin: self.origin, diagnostic }
    }

    /// Appends an instruction, or what it expands to. What sets a mode is expanded only when it is emitted.
    #[inline]
    pub fn inst(&mut self, opcode: Opcode, operands: &[Operand]) -> Outcome {
        if self.target.instructions.is(opcode, InstFlags::PSEUDO) && !self.target.frame.sets_mode(opcode) {
            return self.expand(opcode, operands);
        }
        let operands = Slice::append(&mut self.listing.operands, operands.iter().copied());
        self.append(opcode, operands);
        Ok(())
    }

    /// Appends a real instruction whose operands are in the listing already.
    #[inline]
    pub fn append(&mut self, opcode: Opcode, operands: Slice) {
        let is_glued = std::mem::replace(&mut self.skips, self.target.instructions.is(opcode, InstFlags::SKIP));
        self.push(Item::Inst(Inst { is_glued, ..self.stamped(opcode, operands) }));
        self.point = self.point.during();
    }

    fn expand(&mut self, opcode: Opcode, operands: &[Operand]) -> Outcome {
        let start = self.listing.items.len();
        self.nesting += 1;
        let is_expanded = self.nesting <= MOST_NESTING && self.attempt(Purpose::Expansion(opcode), operands)?;
        self.nesting -= 1;
        for item in self.listing.items[start..].iter_mut().skip(1) {
            if let Item::Inst(inst) = item {
                inst.is_glued = true;
            }
        }
        if is_expanded { Ok(()) } else { Err(self.lacks_expansion(opcode)) }
    }

    pub fn lacks_expansion(&self, opcode: Opcode) -> Failure {
        self.lacks(format_args!("`Expansion` that fits this `{}`", self.target.opcode_name(opcode)))
    }

    /// Appends the first sequence for `purpose` that takes the parameters, if there is one.
    pub fn attempt(&mut self, purpose: Purpose, parameters: &[Operand]) -> Outcome<bool> {
        for sequence in self.target.frame.sequences(purpose) {
            if self.instantiate(sequence, parameters)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// The same for a purpose whose first parameters are registers, holding `size` bytes that matter. A sequence that
    /// moves just as many is preferred, and only a copy may move more.
    #[inline]
    pub fn attempt_sized(&mut self, purpose: Purpose, size: u32, parameters: &[Operand]) -> Outcome<bool> {
        let key = match *parameters {
            [Operand::Reg(only)] => (purpose, size, only, only),
            [Operand::Reg(first), Operand::Reg(second)] => (purpose, size, first, second),
            _ => return self.search_sized(purpose, size, parameters),
        };
        let Listing { memo, operands, items, .. } = &mut *self.listing;
        if let Some(&(opcode, known)) = memo.known.get(&key) {
            let operands = Slice::append(operands, known.of(&memo.operands).iter().copied());
            self.append(opcode, operands);
            return Ok(true);
        }
        let start = items.len();
        let used_scratch = std::mem::take(&mut self.used_scratch);
        let exists = self.search_sized(purpose, size, parameters)?;
        let Listing { memo, operands, items, .. } = &mut *self.listing;
        if let ([Item::Inst(inst)], false) = (&items[start..], self.used_scratch) {
            let known = Slice::append(&mut memo.operands, inst.operands.of(operands).iter().copied());
            memo.known.insert(key, (inst.opcode, known));
        }
        self.used_scratch |= used_scratch;
        Ok(exists)
    }

    fn search_sized(&mut self, purpose: Purpose, size: u32, parameters: &[Operand]) -> Outcome<bool> {
        let sequences = self.target.frame.sequences(purpose);
        let registers = &self.target.registers;
        let moved = |sequence: &Sequence| {
            let classes = sequence.classes.iter().filter_map(|class| class.some());
            classes.map(|class| registers[class].size()).min().unwrap_or(0)
        };
        let mut wanted = Some(size);
        while let Some(size) = wanted {
            for sequence in sequences.iter().filter(|sequence| moved(sequence) == size) {
                let names = |(&class, parameter): (&RegClass, &Operand)| match *parameter {
                    Operand::Reg(reg) => class == RegClass::NONE || registers.view(reg, class).is_some(),
                    _ => true,
                };
                if sequence.classes.iter().zip(parameters).all(names) && self.instantiate(sequence, parameters)? {
                    return Ok(true);
                }
            }
            wanted = sequences.iter().map(moved).filter(|&other| other > size && purpose == Purpose::Copy).min();
        }
        Ok(false)
    }

    /// Appends `sequence`, or nothing if it does not apply.
    pub fn instantiate(&mut self, sequence: &Sequence, parameters: &[Operand]) -> Outcome<bool> {
        let target = self.target;
        if !target.features.meets(self.features, sequence.requires) {
            return Ok(false);
        }
        let mark = (self.listing.items.len(), self.listing.operands.len(), self.used_scratch);
        let first_label = self.listing.label_count;
        self.listing.label_count += u32::from(sequence.label_count);
        for step in sequence.steps.of(&target.frame.steps) {
            let (opcode, arguments) = match *step {
                Step::Inst { opcode, arguments } => (target.preferred(opcode, self.features), arguments),
                Step::Label(label) => {
                    self.push(Item::Label(first_label + u32::from(label)));
                    continue;
                }
            };
            let mut operands = Operands::new();
            let fits = arguments.of(&target.frame.arguments).iter().all(|argument| {
                let operand = self.evaluate(argument, parameters, first_label);
                operand.and_then(|it| fit(target, opcode, operands.len(), it)).map(|it| operands.push(it)).is_some()
            });
            match fits && target.features.meets(self.features, target.instructions[opcode].requires) {
                true => self.inst(opcode, &operands)?,
                false => {
                    self.listing.items.truncate(mark.0);
                    self.skips = false;
                    self.listing.operands.truncate(mark.1);
                    (self.used_scratch, self.listing.label_count) = (mark.2, first_label);
                    return Ok(false);
                }
            }
        }
        Ok(true)
    }

    fn evaluate(&mut self, argument: &Argument, parameters: &[Operand], first_label: u32) -> Option<Operand> {
        let operand = match argument.source {
            Source::Parameter(index) => parameters[usize::from(index)],
            Source::Scratch => Operand::Reg(self.take_scratch()?),
            Source::Reg(reg) => Operand::Reg(reg),
            Source::Imm(value) => Operand::Imm(value),
            Source::Label(label) => Link::Label(first_label + u32::from(label)).into(),
            Source::Symbol(name) => Link::Named(name).into(),
        };
        let addend = i64::from(argument.addend);
        Some(match (operand, argument.part.some(), argument.modifier.some()) {
            (Operand::Reg(reg), Some(part), _) => {
                let registers = &self.target.registers;
                let mut views = std::iter::once(&reg).chain(registers.wholes(reg.some()?));
                Operand::Reg(views.find_map(|&whole| registers.sub_register(whole, part))?)
            }
            (Operand::Reg(_), None, _) | (Operand::Distance { .. }, ..) => operand,
            (Operand::Symbolic { link, offset, .. }, ..) if let Some(label) = argument.minus => {
                Operand::Distance { link, from: first_label + u32::from(label), offset: offset.wrapping_add(addend) }
            }
            (Operand::Imm(value), _, None) => Operand::Imm(value.wrapping_add(addend)),
            (Operand::Imm(value), _, Some(modifier)) => {
                Operand::Imm(self.target.object.modifiers[modifier].part_of(value.wrapping_add(addend)).ok()?)
            }
            (Operand::Symbolic { link, modifier, offset }, _, new) => {
                Operand::Symbolic { link, modifier: new.unwrap_or(modifier), offset: offset.wrapping_add(addend) }
            }
        })
    }

    pub fn take_scratch(&mut self) -> Option<Reg> {
        self.used_scratch |= self.scratch == self.spare;
        self.scratch.some()
    }

    /// Computes an address into `spare`, if that can hold one, or else into the scratch register. Returns which.
    pub fn address_in(&mut self, spare: Reg, base: Reg, offset: i64) -> Outcome<Reg> {
        let registers = &self.target.registers;
        let is_like_scratch =
            |class: &target::Class| class.contains(spare) && class.contains(self.scratch.some().unwrap_or(base));
        let reg =
            spare.some().filter(|_| registers.classes.iter().any(is_like_scratch)).or_else(|| self.take_scratch());
        let reg = reg.ok_or_else(|| {
            self.lacks(format_args!("`ScratchRegister`, which an offset of {offset} in the frame needs"))
        })?;
        self.add_immediate(reg, base, offset)?;
        Ok(reg)
    }

    pub fn add_immediate(&mut self, to: Reg, from: Reg, amount: i64) -> Outcome {
        // An argument that fills only part of a word is reached through that word.
        let amount = amount >> self.word_shift << self.word_shift;
        if amount == 0 {
            return if to == from { Ok(()) } else { self.copy(to, from, self.target.pointer_bits / 8) };
        }
        if to != from && self.adds_only_in_place() {
            self.add_immediate(to, from, 0)?;
            return self.add_immediate(to, to, amount);
        }
        let step = self.add_part(to, from, amount)?;
        self.add_immediate(to, to, amount - step)
    }

    /// Whether no `AddImmediate` names its source, and so each adds to its destination.
    fn adds_only_in_place(&self) -> bool {
        let frame = &self.target.frame;
        let steps = frame.sequences(Purpose::AddImmediate).iter().flat_map(|sequence| sequence.steps.of(&frame.steps));
        let mut arguments = steps.flat_map(|step| match step {
            Step::Inst { arguments, .. } => arguments.of(&frame.arguments),
            Step::Label(_) => &[],
        });
        arguments.all(|argument| argument.source != Source::Parameter(1))
    }

    /// Adds `amount`, or the largest power of two in it that one sequence can. Returns how much that is.
    pub fn add_part(&mut self, to: Reg, from: Reg, amount: i64) -> Outcome<i64> {
        let usual = self.scratch;
        // The stack pointer must never hold anything but an address in the stack.
        if to != from && to != self.target.frame.layout.stack_pointer {
            self.scratch = to;
        }
        let mut step = amount;
        while step != 0
            && !self.attempt(Purpose::AddImmediate, &[Operand::Reg(to), Operand::Reg(from), self.distance(step)])?
        {
            let half = (step.unsigned_abs().next_power_of_two() / 2) as i64;
            step = step.signum() * (half >> self.word_shift << self.word_shift);
        }
        self.scratch = usual;
        if step == 0 || amount / step > MOST_ADDITIONS {
            let [to, from] = [to, from].map(|reg| &self.target.registers[reg].name);
            return Err(
                self.lacks(format_args!("`AddImmediate` that adds {amount} to `{from}`, with the result in `{to}`"))
            );
        }
        Ok(step)
    }

    /// Adds `amount` to the stack pointer, or a part of it. Returns how much.
    pub fn step_stack(&mut self, amount: i64) -> Outcome<i64> {
        let Some(pointer) = self.target.frame.layout.stack_pointer.some() else {
            return Err(self.lacks("`FrameLayout`, which this function needs"));
        };
        if self.attempt(Purpose::AdjustStack, &[self.distance(amount)])? {
            return Ok(amount);
        }
        self.add_part(pointer, pointer, amount)
    }
}

/// `operand` as the instruction takes it at `position`, if it does.
#[inline]
pub fn fit(target: &Target, opcode: Opcode, position: usize, operand: Operand) -> Option<Operand> {
    match (&target.operand(opcode, position).shape, operand) {
        (Shape::Register { absent, .. }, Operand::Reg(Reg::NONE)) => absent.map(|_| operand),
        (&Shape::Register { class, .. }, Operand::Reg(reg)) => target.registers.view(reg, class).map(Operand::Reg),
        (Shape::Immediate(immediate), Operand::Imm(value)) => immediate.fits(value).then_some(operand),
        (Shape::Immediate(_), Operand::Symbolic { .. } | Operand::Distance { .. }) => Some(operand),
        _ => None,
    }
}
