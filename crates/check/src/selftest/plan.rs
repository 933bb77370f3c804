//! Finds operands and numbers with which an instruction can run in the middle of a program.
//!
//! It knows nothing of addressing modes. It draws a case at random, and tries it. Where that strays, it moves one input
//! after another by the distance to the scratch area or to the label, and keeps the change that helps.

use base::{Source, Wide};
use mc::{Inst, Operand};
use ops::Vt;
use rustc_hash::FxHashMap;
use target::semantics::{Behaviour, Place};
use target::{FeatureSet, InstFlags, Opcode, Reg, RegClass, Target};

use super::trial::{Setting, Stray, USUAL};
use super::{Case, Line, SCRATCH_WORDS, Start};
use crate::random::Random;

const ATTEMPTS: usize = 12;
const MOST_REPAIRS: usize = 4;

pub struct Planner<'t> {
    pub(super) target: &'t Target,
    pub(super) features: FeatureSet,
    /// The address of the scratch area.
    pub(super) scratch: u64,
    /// For each register that a case may use, the one around it that inline assembly takes, with its type.
    pub(super) holders: FxHashMap<Reg, (Reg, Vt)>,
    /// The instructions that the CPU has, and that are safe to try.
    safe: Vec<Opcode>,
    /// Those that have been found to copy a register.
    movers: Vec<Opcode>,
    random: Random,
}

impl<'t> Planner<'t> {
    pub fn new(target: &'t Target, features: FeatureSet, scratch: u64) -> Self {
        let (all, layout) = (&target.registers, &target.frame.layout);
        let special =
            [layout.stack_pointer, layout.frame_pointer, layout.scratch_register, target.system.program_counter];
        let reserved: Vec<_> =
            special.into_iter().filter_map(Reg::some).chain(target.frame.reserved(features)).collect();
        let is_free = |reg: Reg| {
            let exists = target.features.meets(features, all[reg].requires) && !all[reg].is_constant;
            exists && reserved.iter().all(|&other| !all.overlap(reg, other))
        };
        let mut types = target.selection.types.clone();
        types.retain(|(vt, _)| !vt.is_scalable());
        types.sort_by_key(|(vt, _)| vt.total_bits());
        let mut holders = FxHashMap::default();
        for (vt, classes) in types {
            let classes = classes.into_iter().filter(|&(_, requires)| target.features.meets(features, requires));
            for whole in classes.flat_map(|(class, _)| &all[class].order).copied().filter(|&reg| is_free(reg)) {
                holders
                    .extend(all.parts(whole).iter().map(|part| part.reg).chain([whole]).map(|reg| (reg, (whole, vt))));
            }
        }
        let (safe, movers) = (Vec::new(), Vec::new());
        let mut planner = Self { target, features, scratch, holders, safe, movers, random: Random(1) };
        let is_safe = |&opcode: &Opcode| {
            let ends_handler = target.calling.conventions.iter().any(|it| it.return_opcode == opcode);
            target.semantics.of(opcode).is_some()
                && !ends_handler
                && !target.instructions.is(opcode, InstFlags::SIDE_EFFECTS)
        };
        planner.safe = planner.instructions().into_iter().filter(is_safe).collect();
        planner
    }

    /// All that the CPU has.
    pub fn instructions(&self) -> Vec<Opcode> {
        let (all, unreal) =
            (&self.target.instructions, InstFlags::PSEUDO | InstFlags::CODEGEN_ONLY | InstFlags::ASM_PARSER_ONLY);
        all.list
            .ids()
            .filter(|&it| !all.is(it, unreal) && self.target.features.meets(self.features, all[it].requires))
            .collect()
    }

    /// Nothing if no way is found to run the instruction on its own.
    pub fn case(&mut self, opcode: Opcode) -> Option<Case> {
        let attempts = if self.safe.contains(&opcode) { ATTEMPTS } else { 0 };
        (0..attempts)
            .find_map(|_| self.draw(opcode).and_then(|case| self.repair(case)).and_then(|case| self.confirm(case)))
    }

    fn behaviour(&self, opcode: Opcode) -> &'t Behaviour {
        self.target.semantics.of(opcode).expect("a safe instruction has one")
    }

    fn writes(&self, opcode: Opcode) -> impl Iterator<Item = Place> + use<'t> {
        let behaviour = self.behaviour(opcode);
        behaviour.writes.iter().filter_map(|&id| behaviour.variables[id].place)
    }

    /// Whether it is a flag or the like, which compiled code cannot set or read.
    fn is_hidden(&self, place: Place) -> bool {
        match place {
            Place::Register(reg) => !self.holders.contains_key(&reg) && reg != self.target.frame.layout.stack_pointer,
            _ => matches!(place, Place::State(_)),
        }
    }

    /// Any instruction for which `suits` holds, and that touches no memory.
    fn helper(&mut self, suits: impl Fn(&Self, Opcode) -> bool) -> Option<Line> {
        let is_simple =
            |opcode| !self.target.instructions.is(opcode, InstFlags::MAY_LOAD | InstFlags::MAY_STORE | InstFlags::CALL);
        let choices: Vec<_> = self.safe.iter().copied().filter(|&it| is_simple(it) && suits(self, it)).collect();
        let opcode = (!choices.is_empty()).then(|| self.random.pick(&choices))?;
        self.line(opcode)
    }

    /// The instruction, after one that sets the flags that it uses, and before one that shows those that it sets.
    fn draw(&mut self, opcode: Opcode) -> Option<Case> {
        let jumps = |planner: &Self, opcode| planner.writes(opcode).any(|place| place == Place::NextPc);
        let used: Vec<_> = self.behaviour(opcode).places().map(|it| it.0).filter(|&it| self.is_hidden(it)).collect();
        let set: Vec<_> = self.writes(opcode).filter(|&place| self.is_hidden(place) && !jumps(self, opcode)).collect();
        let before =
            self.helper(|planner, it| !jumps(planner, it) && planner.writes(it).any(|place| used.contains(&place)));
        let after = self.helper(|planner, it| {
            let shows = |(place, _)| set.contains(&place) && planner.writes(it).all(|written| written != place);
            planner.behaviour(it).places().any(shows)
        });
        let lines: Vec<_> = before.into_iter().chain([self.line(opcode)?]).chain(after).collect();
        let (last, regs) =
            (lines[lines.len() - 1].inst.opcode, lines.iter().flat_map(|it| self.registers_of(it)).collect::<Vec<_>>());
        let scratch = (Start::Number(Wide::from_words(64, [self.random.next()])), self.random.next());
        let mut case =
            Case { opcode, parts: [lines, Vec::new(), Vec::new()], registers: Vec::new(), scratch, uses_memory: false };
        regs.iter().for_each(|&reg| self.hold(&mut case, reg));
        if jumps(self, last) {
            // The first may be in a delay slot.
            for _ in 0..=u8::from(self.target.instructions.is(last, InstFlags::DELAY_SLOT)) {
                let to = self.spare(&mut case)?;
                let from = case
                    .registers
                    .iter()
                    .map(|it| it.0)
                    .find(|&it| it != to && self.holders[&it].1 == self.holders[&to].1);
                let from = from.or_else(|| self.spare(&mut case))?;
                case.parts[1].push(self.copy(to, from)?);
            }
        }
        let stack = self.target.frame.layout.stack_pointer;
        if regs.contains(&stack) {
            let (saved, own) = (self.spare(&mut case)?, self.spare(&mut case)?);
            case.parts[0].splice(..0, [self.copy(saved, stack)?, self.copy(stack, own)?]);
            case.parts[2] = vec![self.copy(own, stack)?, self.copy(stack, saved)?];
        }
        Some(case)
    }

    fn usable(&self, class: RegClass) -> Vec<Reg> {
        self.target.registers[class].members.iter().copied().filter(|reg| self.holders.contains_key(reg)).collect()
    }

    /// An example of an instruction, on registers that a case may use if its classes have any.
    fn line(&mut self, opcode: Opcode) -> Option<Line> {
        let examples: Vec<_> = mc::samples(self.target, opcode, 16).into_iter().map(|sample| sample.inst).collect();
        let mut inst = (!examples.is_empty()).then(|| self.random.pick(&examples))?;
        let slots = self.target.instructions.slots(opcode);
        for (at, slot) in slots.iter().enumerate().filter(|(_, slot)| slot.class.some().is_some()) {
            let choices = self.usable(slot.class);
            inst.operands[at] = match (inst.operands[at], Operand::implied(self.target, slot, &inst.operands[..at])) {
                (_, Some(implied)) => implied,
                (kept, _) if kept == Operand::Reg(Reg::NONE) || choices.is_empty() => kept,
                _ => Operand::Reg(self.random.pick(&choices)),
            };
        }
        let is_label = |at: &usize| self.target.operand(opcode, *at).immediate().is_some_and(|it| it.is_pc_relative);
        Some(Line { label: (0..slots.len()).find(is_label), inst })
    }

    fn registers_of(&self, line: &Line) -> Vec<Reg> {
        let named =
            line.inst.operands.iter().filter_map(|it| if let Operand::Reg(reg) = *it { reg.some() } else { None });
        let places = self.behaviour(line.inst.opcode).places();
        named.chain(places.filter_map(|(it, _)| if let Place::Register(reg) = it { Some(reg) } else { None })).collect()
    }

    /// Gives a register a number: one at an edge, that of another register, or any.
    fn hold(&mut self, case: &mut Case, reg: Reg) {
        let Some(&(whole, _)) = self.holders.get(&reg).filter(|it| case.registers.iter().all(|known| known.0 != it.0))
        else {
            return;
        };
        let bits = self.target.register_bits(whole);
        let any = Wide::from_words(bits, std::iter::repeat_with(|| self.random.next()));
        let sign = Wide::from_i64(bits, 1).shifted_left(bits - 1);
        let number = match (self.random.below(12), case.registers.last()) {
            (0, _) => Wide::from_i64(bits, self.random.below(3) as i64 - 1),
            (1, _) => self.random.pick(&[sign.not(), sign]),
            (2, _) => any.shifted_right(bits.saturating_sub(5), false),
            (3, Some((_, Start::Number(other)))) => other.zero_extended(bits),
            _ => any,
        };
        case.registers.push((whole, Start::Number(number)));
    }

    /// One more register that can hold an address.
    fn spare(&mut self, case: &mut Case) -> Option<Reg> {
        let fits = |reg: &Reg| self.holders.get(reg) == Some(&(*reg, Vt::int(self.target.pointer_bits)));
        let reg = self
            .target
            .registers
            .list
            .ids()
            .filter(fits)
            .find(|&it| case.registers.iter().all(|known| known.0 != it))?;
        let number = Wide::from_words(self.target.pointer_bits, [self.random.next()]);
        case.registers.push((reg, Start::Number(number)));
        Some(reg)
    }

    /// An instruction that copies a register, and does nothing else.
    fn copy(&mut self, to: Reg, from: Reg) -> Option<Line> {
        let line = self.movers.iter().chain(&self.safe).find_map(|&opcode| {
            let operand = |slot: &target::Slot| match slot.class.some() {
                None => Some(Operand::Imm(0)),
                Some(class) => Some(if slot.is_def { to } else { from })
                    .filter(|&it| self.target.registers[class].contains(it))
                    .map(Operand::Reg),
            };
            let operands = self.target.instructions.slots(opcode).iter().map(operand).collect::<Option<_>>()?;
            let line = Line { inst: Inst { opcode, operands }, label: None };
            let is_plain = self.writes(opcode).eq([Place::Operand(0)])
                && self.target.instructions.slots(opcode)[0].tied_to.is_none();
            (is_plain && self.is_valid(&line) && self.copies(&line, to, from)).then_some(line)
        })?;
        if !self.movers.contains(&line.inst.opcode) {
            self.movers.push(line.inst.opcode);
        }
        Some(line)
    }

    fn copies(&self, line: &Line, to: Reg, from: Reg) -> bool {
        let number = Wide::from_words(self.target.register_bits(from), [0x8796_a5b4_c3d2_e1f7]);
        let registers = vec![(to, Start::Label(0)), (from, Start::Number(number.clone()))];
        let parts = [vec![line.clone()], Vec::new(), Vec::new()];
        let case =
            Case { opcode: line.inst.opcode, parts, registers, scratch: (Start::Label(0), 0), uses_memory: false };
        self.trial(&case, USUAL).is_ok_and(|outcome| outcome.registers[0] == number && outcome.scratch.accesses == 0)
    }

    fn is_valid(&self, Line { inst, .. }: &Line) -> bool {
        mc::encode(self.target, self.features, inst.opcode, &inst.operands, 0, &mut Vec::new(), &mut Vec::new()).is_ok()
    }

    fn repair(&mut self, mut case: Case) -> Option<Case> {
        let progress = |outcome: Option<Stray>| match outcome {
            Some(Stray::Fault) => 0,
            Some(Stray::Access { earlier, .. }) => 1 + earlier,
            Some(Stray::Jump(_)) => u32::MAX - 1,
            None => u32::MAX,
        };
        for _ in 0..MOST_REPAIRS {
            let Err(stray) = self.trial(&case, USUAL) else { break };
            let mut changes = match stray {
                Stray::Access { address, size, .. } => {
                    let room = SCRATCH_WORDS * u64::from(self.target.pointer_words());
                    let wanted = self.scratch + size * self.random.below((room / size).max(1));
                    self.changes(&case, wanted.wrapping_sub(address) as i64, false)
                }
                Stray::Jump(address) => self.changes(&case, USUAL.label.wrapping_sub(address) as i64, true),
                Stray::Fault => return None,
            };
            changes.retain(|changed| progress(self.trial(changed, USUAL).err()) > progress(Some(stray)));
            case = changes.into_iter().next()?;
        }
        Some(case)
    }

    /// The case with each of its inputs in turn moved by a distance. What leads to the label must move with that.
    fn changes(&self, case: &Case, distance: i64, is_label: bool) -> Vec<Case> {
        let mut changes = Vec::new();
        let mut change = |edit: &dyn Fn(&mut Case)| {
            let mut changed = case.clone();
            edit(&mut changed);
            changes.push(changed);
        };
        for (at, (_, start)) in case.registers.iter().enumerate() {
            let Start::Number(number) = start else { continue };
            let moved = number.wrapping_add(&Wide::from_i64(number.bits(), distance));
            let from_label =
                ops::sign_extend((moved.low_u128() as u64).wrapping_sub(USUAL.label) as i64, number.bits());
            change(&|case| {
                case.registers[at].1 = if is_label { Start::Label(from_label) } else { Start::Number(moved.clone()) }
            });
        }
        for (index, line) in case.parts[0].iter().enumerate() {
            for (at, operand) in line.inst.operands.iter().enumerate() {
                let (Some(number), Some(kind)) =
                    (operand.as_constant(), self.target.operand(line.inst.opcode, at).immediate())
                else {
                    continue;
                };
                let moved = Operand::Imm(kind.range.extend(number.wrapping_add(distance)));
                change(&|case| {
                    if is_label {
                        case.parts[0][index].label = Some(at)
                    } else {
                        case.parts[0][index].inst.operands[at] = moved
                    }
                });
            }
        }
        let address = if is_label { Start::Label(0) } else { Start::Number(Wide::from_words(64, [self.scratch])) };
        change(&|case| case.scratch = (address.clone(), 0));
        changes
    }

    /// It must be sound wherever its label is and whatever the flags were, show no undefined bit, and assemble.
    fn confirm(&self, mut case: Case) -> Option<Case> {
        let outcome = self.trial(&case, USUAL).ok()?;
        case.uses_memory = outcome.scratch.accesses > 0;
        let is_defined = self.trial(&case, Setting { undefined_bit: true, ..USUAL }) == Ok(outcome);
        let is_sound = (2..5).all(|seed| self.trial(&case, Setting { label: 0x1234 * seed, seed, ..USUAL }).is_ok());
        let assembles =
            || mc::assemble(Source::new("case", self.assembly(&case, 0)), self.target, self.features, &[]).is_ok();
        (is_defined && is_sound && assembles()).then_some(case)
    }
}
