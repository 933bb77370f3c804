//! What must be true of the sequences that copy, spill and make frames.

use std::cell::RefCell;

use logic::{Long, Prover, Term};
use ops::Vt;
use target::frame::{Argument, Purpose, Sequence, Source, Step as Listed};
use target::semantics::Space;
use target::{Modifier, Reg, RegClass};

use crate::Standing;
use crate::attempt::{Attempt, Step, Stop};
use crate::explore::{Run, explore};
use crate::facts::Facts;
use crate::machine::{Base, Machine, Operand};
use crate::memory::Memory;

/// The name of the record's class, if sequences with this purpose are proved by themselves.
pub(crate) fn class_name(purpose: Purpose) -> Option<&'static str> {
    Some(match purpose {
        Purpose::Copy => "CopyRegister",
        Purpose::Spill => "SpillRegister",
        Purpose::Reload => "ReloadRegister",
        Purpose::StaticSpill => "StaticSpill",
        Purpose::StaticReload => "StaticReload",
        Purpose::Push => "PushRegister",
        Purpose::Pop => "PopRegister",
        Purpose::AddImmediate => "AddImmediate",
        Purpose::AdjustStack => "AdjustStack",
        Purpose::AlignStack => "AlignStack",
        Purpose::ProbeStack => "ProbeStack",
        Purpose::Jump => "Jump",
        Purpose::NoOperation => "NoOperation",
        Purpose::ThreeAddress(_) => "ThreeAddressForm",
        _ => return None,
    })
}

/// Every way through the sequence at this position in the frame's list.
pub(crate) fn runs(facts: &Facts, prover: &RefCell<Prover>, position: usize) -> Vec<Run> {
    let all = &facts.target.frame.sequences[..=position];
    let purpose = all[position].purpose;
    let alternatives = &all[all.partition_point(|sequence| sequence.purpose < purpose)..];
    let mut runs = explore(facts, prover, |t| Trial::new(t, alternatives).plainly());
    // A register's bytes may lie in memory in any order, as long as they come back.
    if runs.iter().any(Run::is_wrong) && (Purpose::Spill..=Purpose::Pop).contains(&purpose) {
        let both = explore(facts, prover, |t| Trial::new(t, alternatives).there_and_back());
        if !both.is_empty() && !both.iter().any(Run::is_wrong) {
            runs = both;
        }
    }
    if purpose == Purpose::ProbeStack {
        runs.iter_mut().for_each(|run| run.standing = run.standing.clone().max(Standing::Tested));
    }
    runs
}

struct Trial<'a> {
    t: &'a Attempt<'a>,
    machine: Machine<'a>,
    /// The sequence comes last, after those that the compiler would rather use.
    alternatives: &'a [Sequence],
    sequence: &'a Sequence,
    scratch: Operand,
    /// What the stack pointer and memory must be in the end.
    stack: Option<Term>,
    memory: Memory,
    /// The registers that must still start with these bits then.
    inputs: Vec<(Operand, Long)>,
    /// The real registers that it may change.
    spared: Vec<Reg>,
}

impl<'a> Trial<'a> {
    fn new(t: &'a Attempt<'a>, alternatives: &'a [Sequence]) -> Self {
        let mut machine = Machine::new(t);
        let (scratch, stack) = (machine.usual_scratch(), machine.stack_pointer());
        let (sequence, layout) = (&alternatives[alternatives.len() - 1], &t.target.frame.layout);
        let spared = vec![layout.scratch_register, layout.stack_pointer];
        Self {
            t,
            machine,
            alternatives,
            sequence,
            scratch,
            stack,
            memory: Memory::default(),
            inputs: Vec::new(),
            spared,
        }
    }

    fn plainly(mut self) -> Step {
        let (t, [first, second]) = (self.t, self.sequence.classes);
        match self.sequence.purpose {
            Purpose::Copy => {
                let (source, value) = self.input("$src", second, self.bits_of(first).min(self.bits_of(second)));
                let destination = self.output(first);
                self.run(&[destination, source])?;
                self.claim_holds(destination, &value)?;
                if destination == Operand::Real(t.target.frame.layout.stack_pointer) {
                    self.stack = None;
                }
            }
            Purpose::Spill | Purpose::StaticSpill | Purpose::Push => {
                let (register, value) = self.input("$reg", first, self.bits_of(first));
                let (address, parameters) = self.slot(register)?;
                self.memory.store(t, t.truth(true), address, &value, t.truth(false));
                self.run(&parameters)?;
            }
            Purpose::Reload | Purpose::StaticReload | Purpose::Pop => self.reload()?,
            Purpose::AddImmediate => self.add_immediate()?,
            Purpose::AdjustStack | Purpose::AlignStack | Purpose::ProbeStack => self.move_stack()?,
            Purpose::Jump => {
                let label = t.input("$target", t.target.pointer_bits);
                t.assume_code(label);
                self.run(&[Operand::symbol(Base::Address(label), Modifier::NONE)])?;
                return self.finish(label);
            }
            Purpose::ThreeAddress(opcode) => return crate::relations::three_address(t, opcode, self.alternatives),
            _ => {
                self.run(&[])?;
                self.machine.claim_cells_intact(|_| true, &[]);
            }
        }
        let end = self.machine.address;
        self.finish(end)
    }

    fn bits_of(&self, class: RegClass) -> u32 {
        8 * self.t.target.registers[class].spill_size
    }

    fn address_class(&self) -> RegClass {
        self.t.facts.class_of(Vt::int(self.t.target.pointer_bits))
    }

    /// The register that a parameter of a class can only be. Instructions may reach it by other ways than their operands.
    fn real(&mut self, class: RegClass) -> Option<Reg> {
        self.t.facts.only_member(class).inspect(|&reg| self.spared.push(reg))
    }

    fn put(&mut self, reg: Reg, value: Long) {
        self.machine.write_real(reg, 0, value);
        self.stack = self.machine.stack_pointer();
    }

    fn output(&mut self, class: RegClass) -> Operand {
        self.real(class).map_or_else(|| self.machine.holding(Long::default(), class).into(), Operand::Real)
    }

    /// A register that holds any value, and must keep it.
    fn input(&mut self, name: &str, class: RegClass, bits: u32) -> (Operand, Long) {
        let value = Long::variable(self.t, bits);
        self.t.notes.borrow_mut().inputs.push((name.into(), value.chunks().to_vec()));
        let register = match self.real(class) {
            Some(reg) => {
                self.put(reg, value.clone());
                Operand::Real(reg)
            }
            None => self.machine.holding(value.clone(), class).into(),
        };
        self.inputs.push((register, value.clone()));
        (register, value)
    }

    /// A number of either sign, as wide as an address, and the same as an operand.
    fn amount(&self, name: &str) -> (Term, Operand) {
        let amount = self.t.input(name, self.t.target.pointer_bits);
        (amount, Operand::Number(self.t.sext(amount, 64)))
    }

    /// The address at which the sequence accesses a register's bytes, and its parameters.
    fn slot(&mut self, register: Operand) -> Step<(Term, Vec<Operand>)> {
        let (t, layout) = (self.t, &self.t.target.frame.layout);
        let class = &t.target.registers[self.sequence.classes[0]];
        let (size, alignment) =
            (i64::from(t.addresses(class.spill_size)), t.addresses(class.spill_align.min(layout.stack_alignment)));
        if let Purpose::Push | Purpose::Pop = self.sequence.purpose {
            let (top, is_push) = (self.stack.ok_or(Stop::Impossible)?, self.sequence.purpose == Purpose::Push);
            t.assume_aligned(top, alignment.min(t.addresses(layout.word)).into());
            self.stack = Some(t.offset(top, if is_push { -size } else { size }));
            return Ok((
                t.offset(top, i64::from(t.addresses(layout.stack_bias)) - if is_push { size } else { 0 }),
                vec![register],
            ));
        }
        if let Purpose::StaticSpill | Purpose::StaticReload = self.sequence.purpose {
            let address = t.input("$address", t.target.pointer_bits);
            t.assume_aligned(address, alignment.into());
            self.machine.expected_addresses.push(address);
            return Ok((address, vec![register, Operand::symbol(Base::Address(address), Modifier::NONE)]));
        }
        let (base, start) = self.input("$base", self.address_class(), t.target.pointer_bits);
        let (offset, operand) = self.amount("$offset");
        let address = t.add(start.chunks()[0], offset);
        t.assume_aligned(offset, alignment.min(t.addresses(layout.word)).into());
        t.assume_aligned(address, alignment.into());
        self.machine.expected_addresses.push(address);
        Ok((address, vec![register, base, operand]))
    }

    fn reload(&mut self) -> Step {
        let (t, class) = (self.t, self.sequence.classes[0]);
        let mut register = self.output(class);
        let (address, mut parameters) = self.slot(register)?;
        // An address that is too far for the sequence is computed into the register itself.
        if let [own, base, Operand::Number(offset)] = &mut parameters[..]
            && class == self.address_class()
            && t.pick(2)? == 1
        {
            t.assume(t.is_zero(*offset));
            (register, *own) = (*base, *base);
            self.inputs.clear();
        }
        let value = self.memory.load(t, t.truth(true), Space::Data, address, self.bits_of(class));
        self.run(&parameters)?;
        self.claim_holds(register, &value)?;
        Ok(())
    }

    fn add_immediate(&mut self) -> Step {
        let (t, class) = (self.t, self.address_class());
        let (source, value) = self.input("$src", class, t.target.pointer_bits);
        let (amount, operand) = self.amount("$imm");
        t.assume(t.is_nonzero(amount));
        let mut destination = self.output(class);
        let sharings = ["`$dst` in the register of `$src`", "`$scratch` in the register of `$dst`", ""];
        let all = t.target.frame.sequences(Purpose::AddImmediate);
        let is_in_place = !all.iter().any(|sequence| self.names_second_parameter(sequence));
        let sharing = t.pick_from(&sharings[..if is_in_place { 1 } else { 3 }])?;
        if sharing.contains("$src") {
            (destination, self.inputs) = (source, Vec::new());
        } else if sharing.contains("$scratch") {
            self.scratch = destination;
        }
        t.notes.borrow_mut().inputs.extend((!sharing.is_empty()).then(|| (sharing.into(), Vec::new())));
        self.run(&[destination, source, operand])?;
        self.claim_holds(destination, &t.add(value.chunks()[0], amount).into())?;
        Ok(())
    }

    fn names_second_parameter(&self, sequence: &Sequence) -> bool {
        let frame = &self.t.target.frame;
        let is_it = |argument: &Argument| argument.source == Source::Parameter(1);
        sequence.steps.of(&frame.steps).iter().any(
            |step| matches!(step, Listed::Inst { arguments, .. } if arguments.of(&frame.arguments).iter().any(is_it)),
        )
    }

    fn move_stack(&mut self) -> Step {
        let (t, layout, top) = (self.t, &self.t.target.frame.layout, self.stack.ok_or(Stop::Impossible)?);
        let (amount, operand) = self.amount("$imm");
        self.stack = Some(t.add(top, amount));
        t.assume(t.is_nonzero(amount));
        match self.sequence.purpose {
            Purpose::AlignStack => {
                let alignment = t.neg(amount);
                t.assume(t.is_zero(t.and(alignment, t.offset(alignment, -1))));
                t.assume(t.ult(t.number(t.bits(top), t.addresses(layout.stack_alignment).into()), alignment));
                t.assume_aligned(top, t.addresses(layout.word.min(layout.stack_alignment)).into());
                self.stack = Some(t.and(top, amount));
                self.run(&[operand])
            }
            Purpose::ProbeStack => {
                let takes_step = self.names_second_parameter(self.sequence);
                let step = -i64::from(t.addresses(layout.probe_interval) >> t.pick(if takes_step { 8 } else { 1 })?);
                let [total, step] = [step * (1 + t.pick(3)? as i64), step].map(|number| t.number(64, number));
                t.assume(t.eq(t.sext(amount, 64), total));
                self.run(&[total, step].map(Operand::Number))?;
                self.machine.memory = Memory::default();
                Ok(())
            }
            _ => self.run(&[operand]),
        }
    }

    /// Stores a register with the one sequence, and loads another with its opposite.
    fn there_and_back(mut self) -> Step {
        let (t, class) = (self.t, self.sequence.classes[0]);
        let uses_stack = self.sequence.purpose >= Purpose::Push;
        let (register, value) = self.input("$reg", class, self.bits_of(class));
        let stack = self.stack;
        let (address, mut parameters) = self.slot(register)?;
        let copy = self.output(class);
        for purpose in if uses_stack { [Purpose::Push, Purpose::Pop] } else { [Purpose::Spill, Purpose::Reload] } {
            let all = t.target.frame.sequences(purpose);
            let position = all.iter().position(|it| it.classes[0] == class).ok_or(Stop::Impossible)?;
            let alternatives = if purpose == self.sequence.purpose { self.alternatives } else { &all[..=position] };
            let (lines, fits) = self.machine.fallback(alternatives, &parameters, self.scratch)?;
            t.assume(fits);
            self.machine.run(lines)?;
            parameters[0] = copy;
        }
        self.claim_holds(copy, &value)?;
        self.stack = stack;
        if uses_stack {
            self.machine.memory = Memory::default();
        } else {
            self.memory.store(t, t.truth(true), address, &value, t.truth(true));
        }
        let end = self.machine.address;
        self.finish(end)
    }

    fn run(&mut self, parameters: &[Operand]) -> Step {
        let (lines, fits) = self.machine.fallback(self.alternatives, parameters, self.scratch)?;
        self.t.assume(fits);
        self.machine.run(lines)
    }

    fn claim_holds(&mut self, register: Operand, value: &Long) -> Step {
        self.t.claim_equal(&self.machine.read(register, value.bits(self.t))?, value);
        Ok(())
    }

    fn finish(mut self, next: Term) -> Step {
        let (t, found) = (self.t, self.machine.next());
        t.claim(t.eq(found, next), &[found, next], || "goes to {} in place of {}".into());
        for (register, value) in &self.inputs {
            let is_kept = self.machine.read(*register, value.bits(t))?.equals(t, value);
            t.claim(is_kept, &[], || "overwrites one of its inputs".into());
        }
        self.machine.claim_no_trap();
        self.machine.claim_neighbours_intact();
        self.machine.claim_stack_pointer(self.stack);
        self.machine.claim_cells_intact(|cell| t.facts.is_allocated[cell], &self.spared);
        self.machine.claim_constants_kept();
        if let Some(top) = self.stack {
            let is_below = |address| Machine::is_below_stack(t, address, top);
            let is_pop = self.sequence.purpose == Purpose::Pop;
            self.machine.memory.forget(t, |address| !is_pop && is_below(address), &self.memory);
        }
        self.machine.memory.claim_same_as(t, &self.memory);
        self.machine.memory.claim_within(t, &self.memory);
        Ok(())
    }
}
