//! Runs instructions, and holds them to what they declare.

use logic::{Kind, Long, Term};
use target::semantics::execute;
use target::{InstFlags, Opcode, Reg};

use super::cpu::Executing;
use super::{Line, Machine, Operand, Virtual};
use crate::Standing;
use crate::attempt::{Step, Stop, beyond};

/// How often a jump backwards is followed.
const MOST_TURNS: u32 = 3;

impl Machine<'_> {
    /// An instruction of a pattern, with values that must be in `fixed` registers. Gives its outputs.
    pub fn select(&mut self, opcode: Opcode, inputs: &[Operand], fixed: &[(Virtual, Reg)]) -> Step<Vec<Virtual>> {
        let (t, instructions) = (self.t, &self.t.target.instructions);
        let (outputs, kept, mut operands) = self.allocate(opcode, inputs)?;
        let (mut fixed, mut fixed_outputs) = (fixed.to_vec(), Vec::new());
        for (operand, slot) in operands.iter_mut().zip(instructions.slots(opcode)) {
            if let (Operand::Virtual(register, _), Some(reg)) = (*operand, t.facts.only_member(slot.class))
                && reg != t.target.frame.layout.stack_pointer
            {
                if slot.is_def { &mut fixed_outputs } else { &mut fixed }.push((register, reg));
                *operand = Operand::Real(reg);
            }
        }
        for &(register, reg) in &fixed {
            let value = self.read_virtual(register, 0, t.target.register_bits(reg));
            self.write_real(reg, 0, value);
        }
        let inputs = operands.iter().zip(instructions.slots(opcode)).filter(|(_, slot)| !slot.is_def);
        let named = inputs.filter_map(|(operand, _)| if let Operand::Real(reg) = *operand { Some(reg) } else { None });
        let given: Vec<Reg> = named.chain(fixed.iter().map(|&(_, reg)| reg)).collect();
        let layout = &t.target.frame.layout;
        let readable = [instructions.implicit_uses(opcode), &given, &[layout.stack_pointer, layout.link_register]];
        let is_unreliable =
            |&cell: &usize| t.facts.trackers[cell] != Reg::NONE && !self.is_among(cell, &readable.concat());
        self.unreliable = self.cells.keys().copied().filter(is_unreliable).collect();
        let before = self.cells.clone();
        self.run(vec![Line::Instruction(opcode, operands)])?;
        self.unreliable.clear();
        for &(register, reg) in &fixed_outputs {
            let value = self.read_real(reg, 0, t.target.register_bits(reg));
            self.write_virtual(register, 0, &value);
        }
        // A call may destroy all that the convention lets it.
        if !instructions.is(opcode, InstFlags::CALL | InstFlags::RETURN) {
            self.claim_declared(opcode, &before, &fixed_outputs.iter().map(|&(_, reg)| reg).collect::<Vec<_>>());
        }
        for (register, before) in kept {
            let is_same = self.read_virtual(register, 0, before.bits(t)).equals(t, &before);
            t.claim(is_same, &[], || format!("uses `{}`, which overwrites an input", t.target.opcode_name(opcode)));
        }
        Ok(outputs)
    }

    /// The outputs, the inputs that must keep what they hold, and all flat operands.
    ///
    /// An instruction reads before it writes. The steps of a pseudo-instruction do not, so each of its outputs is also
    /// tried in the register of each input, as the allocator may have it.
    #[expect(clippy::type_complexity)]
    fn allocate(
        &mut self,
        opcode: Opcode,
        inputs: &[Operand],
    ) -> Step<(Vec<Virtual>, Vec<(Virtual, Long)>, Vec<Operand>)> {
        let (t, instructions) = (self.t, &self.t.target.instructions);
        let (slots, count) = (instructions.slots(opcode), usize::from(instructions[opcode].def_count));
        let mut operands = [&vec![Operand::Real(Reg::NONE); count], inputs].concat();
        let mut outputs = Vec::new();
        for (position, slot) in slots[..count].iter().enumerate() {
            let mut partner = slot.tied_to.map(usize::from);
            if partner.is_none() && !slot.is_early_clobber && instructions.is(opcode, InstFlags::PSEUDO) {
                let may_share = |&at: &usize| {
                    matches!(operands[at], Operand::Virtual(register, _) if !outputs.contains(&register))
                        && slots[at].tied_to.is_none()
                        && self.have_common_register(slot.class, slots[at].class)
                };
                let partners: Vec<_> = (count..slots.len()).filter(may_share).map(Some).chain([None]).collect();
                partner = t.pick_from(&partners)?;
            }
            let output = match partner {
                Some(at) => self.copy(operands[at], slot.class)?,
                None => self.holding(Long::default(), slot.class),
            };
            for at in partner.into_iter().chain([position]) {
                operands[at] = output.into();
            }
            outputs.push(output);
        }
        let kept = operands.iter().filter_map(|operand| match *operand {
            Operand::Virtual(it, _) if !outputs.contains(&it) => Some((it, self.registers[it.0].contents.clone())),
            _ => None,
        });
        let kept = kept.collect();
        Ok((outputs, kept, operands))
    }

    fn have_common_register(&self, first: target::RegClass, second: target::RegClass) -> bool {
        let registers = &self.t.target.registers;
        registers[first].order.iter().any(|&reg| registers.view(reg, second).is_some())
    }

    fn claim_declared(&self, opcode: Opcode, before: &rustc_hash::FxHashMap<usize, Long>, outputs: &[Reg]) {
        let (t, target) = (self.t, self.t.target);
        let layout = &target.frame.layout;
        let scratch = target.instructions.is(opcode, InstFlags::PSEUDO).then_some(layout.scratch_register);
        let declared =
            [target.instructions.implicit_defs(opcode), outputs, scratch.as_slice(), &[layout.stack_pointer]].concat();
        for (cell, is_same) in self.changes(before) {
            if let Some(reg) = t.facts.trackers[cell].some().filter(|_| !self.is_among(cell, &declared)) {
                let (name, reg) = (target.opcode_name(opcode), &target.registers[reg].name);
                t.claim(is_same, &[], || format!("uses `{name}`, which changes `{reg}` but lacks it in its `Defs`"));
            }
        }
    }

    /// The fewest addresses that an instruction takes, and the same with its delay slot.
    fn sizes(&self, opcode: Opcode) -> [i64; 2] {
        let target = self.t.target;
        let size = target.length_range(opcode).map_or(0, |range| range.0);
        let size = (size as u64).next_multiple_of(self.t.facts.code_alignment) as i64;
        [size, if target.instructions.is(opcode, InstFlags::DELAY_SLOT) { 2 * size } else { size }]
    }

    /// Lays lines out at the present address, and follows them to their end or to a jump that leaves them.
    pub fn run(&mut self, lines: Vec<Line>) -> Step {
        let (t, lines) = (self.t, self.expanded(lines, 0)?);
        let mut addresses = vec![self.address];
        for line in &lines {
            match *line {
                Line::Label(label) => self.labels[label] = self.address,
                Line::Instruction(opcode, _) => self.address = t.offset(self.address, self.sizes(opcode)[1]),
            }
            addresses.push(self.address);
        }
        let (mut position, mut turns) = (0, 0);
        while let (Some(line), None) = (lines.get(position), self.exit) {
            position += 1;
            let Line::Instruction(opcode, operands) = line else { continue };
            if std::mem::take(&mut self.skips) {
                continue;
            }
            let reads = self.memory.reads.len();
            let next = self.execute(*opcode, operands, addresses[position - 1])?;
            // How far it skips depends on the bits of the next instruction, which it may read.
            if t.target.instructions.is(*opcode, InstFlags::SKIP) {
                let is_own_code = |touch: &crate::memory::Touch| t.value(t.sub(touch.address, addresses[0])).is_some();
                self.memory.reads.extract_if(reads.., |touch| is_own_code(touch)).for_each(drop);
                self.skips = t.fork(t.ne(next, addresses[position]))?;
                continue;
            }
            let next = self.followed(next)?;
            match addresses.iter().position(|&address| address == next) {
                _ if next == addresses[position] => {}
                Some(earlier) if earlier < position && turns == MOST_TURNS => return Err(Stop::Loops),
                Some(other) => (turns, position) = (turns + u32::from(other < position), other),
                None => self.exit = Some(next),
            }
        }
        Ok(())
    }

    /// Goes one way at each choice between addresses.
    fn followed(&self, mut next: Term) -> Step<Term> {
        while self.t.kind(next) == Kind::Choose {
            let operands = self.t.node(next).operands;
            next = operands[if self.t.fork(operands[0])? { 1 } else { 2 }];
        }
        Ok(next)
    }

    /// Gives the address to go on from.
    fn execute(&mut self, opcode: Opcode, operands: &[Operand], address: Term) -> Step<Term> {
        let (t, target) = (self.t, self.t.target);
        let [end, next] = self.sizes(opcode).map(|size| t.offset(address, size));
        t.notes.borrow_mut().instructions.push(opcode);
        let Some(behaviour) = target.semantics.of(opcode) else {
            return Err(Stop::Open(Standing::Unstated(opcode)));
        };
        if !behaviour.is_stated() {
            t.notes.borrow_mut().borrowed.get_or_insert(opcode);
        }
        let operands = &self.decoded(opcode, operands, [address, end])?;
        let mut cpu = Executing { machine: self, opcode, operands, address, end, next, is_placed: false };
        if execute(target, behaviour, opcode, &mut cpu).is_err() {
            return beyond("has an instruction that takes millions of steps");
        }
        let next = cpu.next;
        if cpu.is_placed {
            t.assume_code(address);
            t.assume_code(end);
        }
        self.stop.take().map_or(Ok(next), Err)
    }
}
