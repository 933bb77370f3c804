//! What must be true of instructions that the compiler puts in the place of others.

use logic::{Long, Term};
use target::frame::{ImpliedTest, MemoryForm, Sequence};
use target::object::{Relaxation, RelaxedOperand};
use target::semantics::Space;
use target::{InstFlags, Modifier, Opcode, OperandKind, Reg, Shape, Slot, Target};

use crate::attempt::{Attempt, Step, Stop};
use crate::machine::{Base, Line, Machine, Operand, fits};

#[derive(Clone, Copy)]
pub(crate) enum Relation<'a> {
    Commutes(Opcode),
    OppositeBranches([Opcode; 2]),
    /// Of one branch that takes such an operand.
    OppositeConditions(Opcode, OperandKind, [i64; 2]),
    /// As one such branch sees it.
    ImpliedTest(Opcode, ImpliedTest),
    MemoryForm(MemoryForm),
    Relaxation(&'a Relaxation),
}

impl<'a> Relation<'a> {
    pub fn all(target: &'a Target) -> Vec<Self> {
        let (frame, instructions) = (&target.frame, &target.instructions);
        let having = |flags| instructions.list.ids().filter(move |&opcode| instructions.is(opcode, flags));
        let readers = |kind| {
            having(InstFlags::BRANCH).filter(move |&opcode| instructions.slots(opcode).iter().any(|it| it.kind == kind))
        };
        // The allocator exchanges only a tied input and the register after it.
        let commutes = |&opcode: &Opcode| matches!(instructions.slots(opcode), [_, tied, other, ..] if tied.tied_to == Some(0) && other.class == tied.class);
        let mut all: Vec<_> = having(InstFlags::COMMUTABLE).filter(commutes).map(Self::Commutes).collect();
        all.extend(
            frame.opposite_branches.iter().filter(|pair| pair[0] <= pair[1]).copied().map(Self::OppositeBranches),
        );
        for &(kind, pair) in frame.opposite_conditions.iter().filter(|(_, pair)| pair[0] <= pair[1]) {
            all.extend(readers(kind).map(|reader| Self::OppositeConditions(reader, kind, pair)));
        }
        for &rule in &frame.implied_tests {
            all.extend(readers(rule.condition).take(1).map(|reader| Self::ImpliedTest(reader, rule)));
        }
        all.extend(frame.memory_forms.iter().copied().map(Self::MemoryForm));
        all.extend(target.object.relaxations.iter().map(Self::Relaxation));
        all
    }

    /// What messages call it, and the instruction at which they place it.
    pub fn heading(self, target: &Target) -> (String, Opcode) {
        let name = |opcode| target.opcode_name(opcode);
        match self {
            Self::Commutes(opcode) => (format!("isCommutable of {}", name(opcode)), opcode),
            Self::OppositeBranches([first, second]) => {
                (format!("OppositeBranches<{}, {}>", name(first), name(second)), first)
            }
            Self::OppositeConditions(reader, _, pair) => {
                (format!("OppositeConditions {pair:?} of {}", name(reader)), reader)
            }
            Self::ImpliedTest(_, it) => (format!("ImpliedTest<{}, {}>", name(it.test), name(it.setter)), it.setter),
            Self::MemoryForm(it) => (format!("MemoryForm<{}, {}>", name(it.register), name(it.memory)), it.memory),
            Self::Relaxation(rule) => (format!("Relaxation of {}", name(rule.opcode)), rule.opcode),
        }
    }

    pub fn attempt<'t>(self, t: &'t Attempt<'t>) -> Step {
        let mut bench = Bench::new(t);
        match self {
            Self::Commutes(opcode) => bench.commutes(opcode),
            Self::OppositeBranches([first, second]) => {
                let operands = bench.operands(first)?;
                let jumps = [bench.jumps(first, &operands)?, bench.jumps(second, &operands)?];
                t.claim(t.xor(jumps[0], jumps[1]), &[], || "has both branches do the same".into());
                Ok(())
            }
            Self::OppositeConditions(reader, kind, [first, second]) => {
                let operands = bench.operands(reader)?;
                let mut jumps = |value| bench.jumps(reader, &with_condition(t, reader, &operands, kind, value));
                t.claim(t.xor(jumps(first)?, jumps(second)?), &[], || "has both conditions say the same".into());
                Ok(())
            }
            Self::ImpliedTest(reader, rule) => bench.implied_test(reader, rule),
            Self::MemoryForm(form) => bench.memory_form(form),
            Self::Relaxation(rule) => bench.relaxation(rule),
        }
    }
}

fn with_condition(t: &Attempt, opcode: Opcode, operands: &[Operand], kind: OperandKind, value: i64) -> Vec<Operand> {
    let replaced =
        |(&operand, slot): (_, &Slot)| if slot.kind == kind { Operand::Number(t.number(64, value)) } else { operand };
    operands.iter().zip(t.target.instructions.slots(opcode)).map(replaced).collect()
}

/// The sequence gives what the instruction does after a copy into its tied input.
pub(crate) fn three_address<'a>(t: &'a Attempt<'a>, opcode: Opcode, alternatives: &[Sequence]) -> Step {
    let mut bench = Bench::new(t);
    let mut operands = bench.operands(opcode)?;
    let slot = t.target.instructions.slots(opcode)[0];
    let bits = t.facts.owned_bits(slot.class);
    let wanted = bench.machine.aside(|machine| outcome(machine, opcode, &operands, bits))?;
    operands[0] = bench.register("the output", slot);
    let (lines, fits) = bench.machine.fallback(alternatives, &operands, bench.machine.usual_scratch())?;
    t.assume(fits);
    bench.machine.run(lines)?;
    t.claim_equal(&bench.machine.read(operands[0], bits)?, &wanted);
    bench.machine.claim_no_trap();
    Ok(())
}

/// Runs an instruction, and gives the low bits of its first operand.
fn outcome(machine: &mut Machine, opcode: Opcode, operands: &[Operand], bits: u32) -> Step<Long> {
    machine.run(vec![Line::Instruction(opcode, operands.to_vec())])?;
    if bits == 0 { Ok(Long::default()) } else { machine.read(operands[0], bits) }
}

struct Bench<'a> {
    t: &'a Attempt<'a>,
    machine: Machine<'a>,
}

impl<'a> Bench<'a> {
    fn new(t: &'a Attempt<'a>) -> Self {
        Self { t, machine: Machine::new(t) }
    }

    fn register(&mut self, name: &str, slot: Slot) -> Operand {
        let value = Long::variable(self.t, self.t.facts.owned_bits(slot.class));
        self.t.notes.borrow_mut().inputs.push((name.into(), value.chunks().to_vec()));
        self.machine.holding(value, slot.class).into()
    }

    /// Any operands that an instruction takes. An address is a base and an offset, and a branch goes to a label.
    fn operands(&mut self, opcode: Opcode) -> Step<Vec<Operand>> {
        let (t, mut operands) = (self.t, Vec::new());
        t.require(t.target.instructions[opcode].requires)?;
        let jumps = t.target.instructions.is(opcode, InstFlags::BRANCH | InstFlags::CALL);
        let slots = t.target.instructions.slots(opcode).iter();
        let is_relative = slots.filter_map(|slot| t.target.operands[slot.kind].immediate()).any(|it| it.is_pc_relative);
        let is_address = |it: &target::Immediate| {
            it.vt == ops::Vt::NONE || !is_relative && it.names.is_empty() && it.vt.bits() == t.target.pointer_bits
        };
        for (position, &slot) in t.target.instructions.slots(opcode).iter().enumerate() {
            let name = format!("operand {position}");
            operands.push(match &t.target.operands[slot.kind].shape {
                _ if let (false, Some(output)) = (slot.is_def, slot.tied_to) => operands[usize::from(output)],
                Shape::Immediate(it) if it.is_pc_relative || jumps && is_address(it) => self.label(),
                Shape::Immediate(immediate) => {
                    let number = t.input(&name, 64);
                    t.assume(fits(t, immediate, number));
                    Operand::Number(number)
                }
                Shape::Register { absent: Some(_), .. } if slot.starts == OperandKind::NONE => Operand::Real(Reg::NONE),
                _ => self.register(&name, slot),
            });
        }
        Ok(operands)
    }

    fn label(&self) -> Operand {
        let address = self.t.hidden_input("the label", self.t.target.pointer_bits);
        self.t.assume_code(address);
        Operand::symbol(Base::Address(address), Modifier::NONE)
    }

    /// Where some lines jump to, if anywhere. The machine stays as it is.
    fn exit_of(&mut self, lines: Vec<Line>) -> Step<(Term, Term)> {
        let t = self.t;
        self.machine.aside(|machine| {
            machine.run(lines)?;
            let is_label =
                machine.skips || machine.exit.is_some_and(|exit| matches!(t.kind(exit), logic::Kind::Variable(_)));
            Ok((if is_label { t.truth(true) } else { t.ne(machine.next(), machine.address) }, machine.next()))
        })
    }

    fn jumps(&mut self, opcode: Opcode, operands: &[Operand]) -> Step<Term> {
        self.exit_of(vec![Line::Instruction(opcode, operands.to_vec())]).map(|(jumps, _)| jumps)
    }

    /// How many bits of its first output an instruction's class holds.
    fn output_bits(&self, opcode: Opcode) -> u32 {
        let output = self.t.target.instructions.slots(opcode).first().filter(|slot| slot.is_def);
        output.map_or(0, |slot| 8 * self.t.target.registers[slot.class].spill_size)
    }

    fn commutes(&mut self, opcode: Opcode) -> Step {
        let (mut operands, bits) = (self.operands(opcode)?, self.output_bits(opcode));
        let wanted = self.machine.aside(|machine| outcome(machine, opcode, &operands, bits))?;
        operands.swap(1, 2);
        operands[0] = operands[1];
        self.t.claim_equal(&outcome(&mut self.machine, opcode, &operands, bits)?, &wanted);
        Ok(())
    }

    fn implied_test(&mut self, reader: Opcode, rule: ImpliedTest) -> Step {
        let t = self.t;
        let value = t.pick_from(&(0..64).filter(|value| rule.allowed >> value & 1 != 0).collect::<Vec<i64>>())?;
        t.notes.borrow_mut().inputs.push((format!("the condition {value}"), Vec::new()));
        let reading = with_condition(t, reader, &self.operands(reader)?, rule.condition, value);
        let setting = self.operands(rule.setter)?;
        outcome(&mut self.machine, rule.setter, &setting, 0)?;
        let without = self.jumps(reader, &reading)?;
        let result_or_zero =
            |slot: &Slot| if slot.class.some().is_some() { setting[0] } else { Operand::Number(t.zero(64)) };
        let testing: Vec<_> = t.target.instructions.slots(rule.test).iter().map(result_or_zero).collect();
        outcome(&mut self.machine, rule.test, &testing, 0)?;
        let with = self.jumps(reader, &reading)?;
        t.claim(t.eq(with, without), &[], || "has a branch go the other way without the test".into());
        Ok(())
    }

    /// The value is in its slot for the one instruction, and in its register for the other.
    fn memory_form(&mut self, form: MemoryForm) -> Step {
        let (t, position) = (self.t, usize::from(form.position));
        let [register, memory] = [form.register, form.memory].map(|opcode| self.machine.preferred(opcode));
        t.require(t.target.instructions[memory].requires)?;
        let slot = t.target.instructions.slots(register)[position];
        let class = &t.target.registers[slot.class];
        let (operands, bits) = (self.operands(register)?, 8 * class.spill_size);
        let (address, spilled) =
            (t.input("the slot", t.target.pointer_bits), self.machine.read(operands[position], bits)?);
        t.assume_aligned(address, t.addresses(class.spill_align.min(t.target.frame.layout.stack_alignment)).into());
        self.machine.memory.store(t, t.truth(true), address, &spilled, t.truth(false));
        let mut folded = operands.clone();
        slot.tied_to.into_iter().for_each(|tied| _ = folded.remove(tied.into()));
        let rest = (position + 1..position + usize::from(form.length)).map(|part| {
            let default = t.target.operand(memory, part).immediate().map(|it| t.number(64, it.default));
            default.map_or(Operand::Real(Reg::NONE), Operand::Number)
        });
        let base = self.machine.holding(address.into(), slot.class).into();
        folded.splice(position..=position, [base].into_iter().chain(rest));
        let output_bits = self.output_bits(register);
        let (wanted, cells, traps) = self.machine.aside(|machine| {
            Ok((outcome(machine, register, &operands, output_bits)?, machine.cells(), machine.has_trapped))
        })?;
        t.assume(t.not(traps));
        let found = match outcome(&mut self.machine, memory, &folded, if slot.is_def { 0 } else { output_bits })? {
            _ if slot.is_def => self.machine.memory.peek(t, Space::Data, address, bits),
            output => output,
        };
        t.claim_equal(&found, &wanted);
        self.machine.claim_no_trap();
        // A call pushes or links another return address.
        if !t.target.instructions.is(memory, InstFlags::CALL) {
            self.machine.claim_cells_are(&cells);
        }
        Ok(())
    }

    fn relaxation(&mut self, rule: &Relaxation) -> Step {
        let (t, mut operands) = (self.t, self.operands(rule.opcode)?);
        let end = self.machine.new_labels(1);
        let relaxed = |operand: &RelaxedOperand, originals: &[Operand]| match *operand {
            RelaxedOperand::Reg(reg) => Operand::Real(reg),
            RelaxedOperand::Imm(number) => Operand::Number(t.number(64, number)),
            RelaxedOperand::End => Operand::symbol(Base::Label(end), Modifier::NONE),
            RelaxedOperand::Original(at, modifier) => match originals[usize::from(at)] {
                Operand::Symbol(symbol) => Operand::symbol(symbol.base, modifier),
                other => other,
            },
        };
        operands = rule.operands.iter().map(|operand| relaxed(operand, &operands)).collect();
        if !operands.iter().any(|operand| matches!(operand, Operand::Symbol(_))) {
            return Err(Stop::Impossible);
        }
        let line = |(opcode, own): &(Opcode, Vec<_>)| {
            Line::Instruction(*opcode, own.iter().map(|operand| relaxed(operand, &operands)).collect())
        };
        let lines = rule.replacement.iter().map(line).chain([Line::Label(end)]).collect();
        let (jumps, label) = self.exit_of(vec![Line::Instruction(rule.opcode, operands.clone())])?;
        self.machine.run(lines)?;
        let (next, wanted) = (self.machine.next(), t.choose(jumps, label, self.machine.address));
        t.claim(t.eq(next, wanted), &[next, wanted], || "goes to {} in place of {}".into());
        Ok(())
    }
}
