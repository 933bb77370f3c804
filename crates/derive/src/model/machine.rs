//! The instructions with stated semantics, and what their registers are to the compiler.

use base::{IdxVec, index};
use ops::{Op, Vt, low_mask};
use target::encoding::Fields;
use target::object::FixupKind;
use target::semantics::cells::Layout;
use target::{Condition, Immediate, InstFlags, Modifier, Reg, RegClass, Shape, Slot, Target};

use super::address;
use super::domain::{Domain, Unknown};
use super::formula::Input;
use super::instruction::Instruction;
use super::proofs::Proofs;
use super::samples::Samples;

index!(
    pub struct InstId(u32);
);

/// More than any instruction takes with its delay slot.
const LONGEST: i64 = 64;

/// What a cell is to the compiler.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// The allocator hands it out, for values of this type.
    Value(Vt),
    Stack,
    /// Any instruction may destroy these bits of it, and none may change the others.
    Flags(u128),
}

pub struct Machine<'t> {
    pub target: &'t Target,
    pub layout: Layout,
    pub instructions: IdxVec<InstId, Instruction>,
    pub roles: Vec<Role>,
    pub samples: Samples,
    pub proofs: Proofs,
    /// The bits that the address of an instruction can have.
    code_mask: u64,
}

impl<'t> Machine<'t> {
    pub fn new(target: &'t Target) -> Self {
        let layout = Layout::new(target);
        let stated = target.instructions.list.ids().filter_map(|opcode| {
            let behaviour = target.semantics.of(opcode).filter(|behaviour| behaviour.is_stated())?;
            Some(Instruction::record(target, &layout, opcode, behaviour))
        });
        let (instructions, roles) =
            (stated.collect(), layout.cells.iter().map(|cell| role(target, cell.reg)).collect());
        let (samples, proofs, code_mask) = (Samples::default(), Proofs::new(), code_mask(target));
        let mut machine = Self { target, layout, instructions, roles, samples, proofs, code_mask };
        machine.find_flags();
        for id in machine.instructions.ids() {
            machine.hinder_by_writes(id);
            address::classify(&mut machine, id);
        }
        machine
    }

    /// The bits of a cell that an instruction changes, and those that it passes on as they are or by a condition.
    pub fn changed_bits(&self, instruction: &Instruction, cell: usize) -> (u128, u128) {
        let (domain, bits) = (&self.samples, self.layout.cells[cell].bits);
        let after = |before| {
            let input = |input, bits| match input {
                Input::Cell(other) if other == cell => domain.number(bits, before),
                _ => self.arbitrary(domain, input, bits),
            };
            instruction.change(cell).map(|node| instruction.formula.on(domain, input).get(node))
        };
        let (Some(from_zeros), Some(from_ones)) = (after(0), after(-1)) else { return (0, logic::mask(bits)) };
        let cleared = domain.with(Op::Xor, &from_ones, -1);
        (from_zeros.union() | cleared.union(), domain.int(Op::Xor, &from_zeros, &from_ones).union())
    }

    /// Any value for an input. The inputs of two instructions agree where they have the same name.
    pub fn arbitrary<D: Domain>(&self, domain: &D, input: Input, bits: u32) -> D::Value {
        let name = match input {
            Input::Operand(at) => Unknown::Variable(at as u8),
            Input::Cell(cell) => Unknown::Cell(0, cell),
            Input::ThisPc => Unknown::Junk(1, 0),
            Input::NextPc => return self.next_pc(domain),
            Input::Loaded(at) => Unknown::Junk(2, at),
            Input::Undefined(at) => Unknown::Junk(3, at),
        };
        domain.unknown(name, bits)
    }

    /// Flags are what computations write on the side. Other state, such as a mask of interrupts, is not the compiler's.
    fn find_flags(&mut self) {
        let mut found = vec![0; self.roles.len()];
        for instruction in self.instructions.iter().filter(|it| !it.is_opaque && it.next.is_none()) {
            let inputs = instruction.formula.inputs(instruction.values());
            let is_data = |input: &&Input| matches!(input, Input::Operand(_) | Input::Loaded(_));
            let data = inputs.iter().filter(is_data).count();
            for &(cell, _) in &instruction.changes {
                let (changed, passed) = self.changed_bits(instruction, cell);
                let is_test = data == 1 && changed.count_ones() <= 4 && self.is_branched_on(cell);
                if data >= 2 || data == 1 && !instruction.results.is_empty() || is_test {
                    found[cell] |= changed & !passed;
                }
            }
        }
        for (role, bits) in self.roles.iter_mut().zip(found) {
            if let Role::Flags(flags) = role {
                *flags = bits;
            }
        }
    }

    fn is_branched_on(&self, cell: usize) -> bool {
        self.instructions.iter().any(|it| it.formula.inputs(it.next).contains(&Input::Cell(cell)))
    }

    fn hinder_by_writes(&mut self, id: InstId) {
        let instruction = &self.instructions[id];
        let link = self.link_cell();
        let is_foreign = |&(cell, _): &(usize, _)| match self.roles[cell] {
            Role::Flags(flags) => Some(cell) != link && self.changed_bits(instruction, cell).0 & !flags != 0,
            Role::Value(_) | Role::Stack => false,
        };
        let has_effects = self.target.instructions.is(instruction.opcode, InstFlags::SIDE_EFFECTS);
        let obstacle = instruction.obstacle.or_else(|| match instruction.changes.iter().any(is_foreign) {
            true => Some("it changes state other than flags"),
            false => (has_effects && !instruction.always_traps).then_some("it has `hasSideEffects`"),
        });
        self.instructions[id].obstacle = obstacle;
    }

    /// The instructions that the compiler may use.
    pub fn usable(&self) -> impl Iterator<Item = (InstId, &Instruction)> {
        self.instructions.entries().filter(|(_, instruction)| instruction.obstacle.is_none())
    }

    /// The cell that is just this register.
    pub fn cell_of(&self, reg: Reg) -> Option<usize> {
        self.layout.cells.iter().position(|cell| cell.reg == reg).filter(|_| reg != Reg::NONE)
    }

    /// How many addresses of data hold so many bits.
    pub fn addresses(&self, bits: u32) -> u32 {
        bits / self.target.addressing.data_word.bits
    }

    pub fn stack_cell(&self) -> Option<usize> {
        self.cell_of(self.target.frame.layout.stack_pointer)
    }

    pub fn link_cell(&self) -> Option<usize> {
        self.cell_of(self.target.frame.layout.link_register)
    }

    /// Whether the compiler keeps nothing in the cell, and may destroy it at any time.
    pub fn is_flags(&self, cell: usize) -> bool {
        matches!(self.roles[cell], Role::Flags(_)) && Some(cell) != self.link_cell()
    }

    pub fn pointer(&self) -> Vt {
        Vt::int(self.target.pointer_bits)
    }

    /// The scalar types that fill the registers of some class.
    pub fn types(&self) -> Vec<Vt> {
        let fills =
            |&(vt, ref classes): &(Vt, Vec<_>)| classes.iter().any(|&(class, _)| self.holds(class, vt)).then_some(vt);
        self.target.selection.types.iter().filter_map(fills).collect()
    }

    /// Whether a pattern can put a value of this type in a register of the class, and fill it.
    pub fn holds(&self, class: RegClass, vt: Vt) -> bool {
        let class = &self.target.registers[class];
        let fills = |&reg| self.target.register_bits(reg) == vt.bits() && !vt.is_vector() && vt.bits() <= 64;
        class.types.contains(&vt) && class.order.first().is_some_and(fills)
    }

    /// `vt` if the class holds that, or else a type that it does hold.
    pub fn type_in(&self, class: RegClass, vt: Vt) -> Option<Vt> {
        [vt].iter().chain(&self.target.registers[class].types).copied().find(|&vt| self.holds(class, vt))
    }

    pub fn slots(&self, id: InstId) -> &'t [Slot] {
        self.target.instructions.slots(self.instructions[id].opcode)
    }

    pub fn immediate(&self, id: InstId, operand: usize) -> Option<&'t Immediate> {
        self.target.operand(self.instructions[id].opcode, operand).immediate()
    }

    pub fn is(&self, id: InstId, flags: InstFlags) -> bool {
        self.target.instructions.is(self.instructions[id].opcode, flags)
    }

    pub fn condition(&self, id: InstId) -> Condition {
        self.target.features.conditions[self.target.instructions[self.instructions[id].opcode].requires]
    }

    /// Whether every CPU of the description has the instruction.
    pub fn is_basic(&self, id: InstId) -> bool {
        let (features, condition) = (&self.target.features, self.condition(id));
        condition.holds(features.default) && features.processors.iter().all(|cpu| condition.holds(cpu.features))
    }

    /// What makes a register operand read as zero: a constant register, or `NONE` if it may be absent.
    pub fn zero_for(&self, id: InstId, operand: usize) -> Option<Reg> {
        let (registers, instruction) = (&self.target.registers, &self.instructions[id]);
        let Shape::Register { class, absent } = self.target.operand(instruction.opcode, operand).shape else {
            return None;
        };
        let constants = registers[class].members.iter().copied().filter(|&reg| registers[reg].is_constant);
        let mut choices = constants.chain(absent.map(|_| Reg::NONE));
        choices.find(|&reg| !instruction.exceptions.contains(&(operand, reg)))
    }

    /// The instruction's size with these numbers, or else its largest.
    pub fn bytes(&self, id: InstId, numbers: impl Fn(usize) -> Option<i64>) -> u32 {
        let Some(root) = self.target.encodings.roots[self.instructions[id].opcode].some() else { return 0 };
        let mut bytes = Vec::new();
        let is_known = |at| self.immediate(id, at).is_none() || numbers(at).is_some();
        let encoded = (0..self.slots(id).len()).all(is_known).then(|| self.encode(id, &numbers, 0, &mut bytes));
        encoded.flatten().map_or_else(|| self.target.encodings.size_range(root).1, |_| bytes.len()) as u32
    }

    /// The field that holds an operand if that is a symbol, and the instruction's size then.
    pub fn fixup(&self, id: InstId, operand: usize) -> Option<(FixupKind, u32)> {
        let mut bytes = Vec::new();
        let sites = self.encode(id, &|_| None, 1 << operand, &mut bytes)?;
        Some((sites.first()?.kind, bytes.len() as u32))
    }

    fn encode(
        &self,
        id: InstId,
        numbers: &dyn Fn(usize) -> Option<i64>,
        symbolic: u16,
        bytes: &mut Vec<u8>,
    ) -> Option<target::encoding::Sites> {
        let (target, opcode) = (self.target, self.instructions[id].opcode);
        let mut fields = Fields { symbolic, ..Fields::default() };
        for (at, slot) in self.slots(id).iter().enumerate().filter(|(at, _)| symbolic >> at & 1 == 0) {
            let class = target.registers.classes.get(slot.class);
            let any = class.and_then(|class| class.order.iter().chain(&class.members).next()).map(|reg| reg.0.into());
            fields.values[at] = target.field(slot.kind, any.or_else(|| numbers(at)).unwrap_or(0)).unwrap_or(0);
        }
        target.encode(opcode, &fields, target.features.default.union(self.condition(id).on), 0, bytes)
    }

    /// How far a symbol in this operand can be, from the instruction or else from address 0.
    pub fn reach(&self, id: InstId, operand: usize) -> Option<u64> {
        let (immediate, (fixup, _)) = (self.immediate(id, operand)?, self.fixup(id, operand)?);
        let is_whole = u32::from(immediate.range.bits) >= self.target.pointer_bits && !immediate.is_pc_relative;
        let is_whole =
            is_whole && self.target.object.fixups[fixup].check(low_mask(self.target.pointer_bits) as i64 & -64).is_ok();
        Some(if is_whole { u64::MAX } else { immediate.range.max() as u64 | low_mask(immediate.range.shift.into()) })
    }

    /// Whether the linker can put a symbol in this operand wherever it is, if it is one of code or else any.
    pub fn reaches_all(&self, id: InstId, operand: usize, is_code: bool) -> bool {
        let memories = || self.target.system.memories.iter().filter(|memory| memory.has_code || !is_code);
        let is_relative = self.immediate(id, operand).is_some_and(|immediate| immediate.is_pc_relative);
        let start = memories().map(|memory| memory.origin).min().filter(|_| is_relative).unwrap_or(0);
        let last = memories().map(|memory| memory.end() - 1).max().unwrap_or(0);
        self.reach(id, operand).is_some_and(|reach| reach >= last - start)
            && self.is_linked(id, operand, Modifier::NONE)
    }

    /// Whether there is a relocation for a symbol in this operand.
    pub fn is_linked(&self, id: InstId, operand: usize, modifier: Modifier) -> bool {
        let relocation = |(fixup, _)| self.target.object.relocation(fixup, modifier, self.instructions[id].opcode);
        self.fixup(id, operand).and_then(relocation).is_some()
    }

    /// Any address at which there can be an instruction.
    pub fn code_address<D: Domain>(&self, domain: &D, name: Unknown) -> D::Value {
        domain.with(Op::And, &domain.unknown(name, self.target.pointer_bits), self.code_mask as i64)
    }

    /// Where execution goes on after an instruction that does not jump.
    pub fn next_pc<D: Domain>(&self, domain: &D) -> D::Value {
        domain.with(Op::Add, &self.code_address(domain, Unknown::Counter), LONGEST)
    }

    /// The address of an instruction whose size does not depend on its operands.
    pub fn this_pc<D: Domain>(&self, domain: &D, id: InstId) -> D::Value {
        let (opcode, sizes) = (self.instructions[id].opcode, |opcode| self.target.length_range(opcode));
        let slot = match self.is(id, InstFlags::DELAY_SLOT) {
            true => self.target.instructions.list.ids().filter_map(sizes).map(|sizes| sizes.0).min(),
            false => Some(0),
        };
        match sizes(opcode).filter(|sizes| sizes.0 == sizes.1).zip(slot) {
            Some((own, slot)) => domain.with(Op::Sub, &self.next_pc(domain), (own.0 + slot) as i64),
            None => domain.unknown(Unknown::Junk(1, 0), self.target.pointer_bits),
        }
    }
}

fn role(target: &Target, reg: Reg) -> Role {
    let holder = target.registers.classes.iter().find(|class| class.order.contains(&reg) && !class.types.is_empty());
    match holder {
        _ if reg != Reg::NONE && reg == target.frame.layout.stack_pointer => Role::Stack,
        Some(class) if class.types[0] != Vt::NONE => Role::Value(class.types[0]),
        _ => Role::Flags(0),
    }
}

/// Code lies in the memories for it, and is as aligned as the sizes of all instructions are.
fn code_mask(target: &Target) -> u64 {
    let sizes = target.instructions.list.ids().filter_map(|opcode| target.length_range(opcode));
    let zeros = sizes.fold(LONGEST as usize, |all, (least, most)| all | least | most).trailing_zeros();
    let end = target.system.memories.iter().filter(|memory| memory.has_code).map(|memory| memory.end()).max();
    let bits = end.map_or(target.pointer_bits, |end| u64::BITS - (end - 1).leading_zeros());
    low_mask(bits.max(12).min(target.pointer_bits)) >> zeros << zeros
}
