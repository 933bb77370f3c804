//! What a behaviour sees of the machine.

use base::Wide;
use logic::{Long, Term};
use target::semantics::cells::Storage;
use target::semantics::{Algebra, Cpu, Effects, Event, NEAREST_EVEN, Operation, Place, ROUNDING_BITS, Space};
use target::{Feature, Opcode, Reg};

use super::{Machine, Operand};
use crate::attempt::beyond;
use crate::symbolic;

/// One instruction on the machine. No operand is a symbol any more.
pub(super) struct Executing<'m, 'a> {
    pub machine: &'m mut Machine<'a>,
    pub opcode: Opcode,
    pub operands: &'m [Operand],
    pub address: Term,
    /// The address after it.
    pub end: Term,
    pub next: Term,
    /// Whether it has looked at its own address.
    pub is_placed: bool,
}

impl Algebra for Machine<'_> {
    type Value = Long;

    fn constant(&mut self, number: &Wide) -> Long {
        Long::constant(self.t, number)
    }

    fn known(&self, value: &Long) -> Option<Wide> {
        value.value(self.t)
    }

    fn apply(&mut self, operation: Operation, bits: u32, operands: &[(Long, u32)]) -> Long {
        let t = self.t;
        let mut operands: Vec<_> = operands.iter().map(|(value, _)| value.clone()).collect();
        // Ordinary operations take it that the CPU's mode of rounding is the default.
        if let (Operation::Float(_) | Operation::FloatStatus(_), Some(mode)) = (operation, operands.last_mut())
            && mode.value(t).is_none()
        {
            let nearest = t.number(ROUNDING_BITS, NEAREST_EVEN).into();
            t.assume(mode.equals(t, &nearest));
            *mode = nearest;
        }
        symbolic::apply(t, operation, bits, &operands).unwrap_or_else(|| {
            self.stop = beyond::<()>("multiplies or divides more than 128 bits").err();
            self.undefined(bits)
        })
    }

    fn undefined(&mut self, bits: u32) -> Long {
        let (made, used) = &mut self.undefined;
        if made.get(*used).is_none_or(|earlier| earlier.bits(self.t) != bits) {
            made.insert(*used, Long::variable(self.t, bits));
        }
        *used += 1;
        made[*used - 1].clone()
    }
}

impl Storage for Machine<'_> {
    fn cell(&mut self, cell: usize) -> Long {
        let (t, info) = (self.t, &self.t.facts.layout.cells[cell]);
        if self.unreliable.contains(&cell) {
            return t.undeclared(&info.name, info.bits);
        }
        let first = self.initial.entry(cell).or_insert_with(|| match info.bits {
            ..=64 => t.hidden_input(&info.name, info.bits).into(),
            bits => Long::variable(t, bits),
        });
        self.cells.get(&cell).unwrap_or(first).clone()
    }

    fn set_cell(&mut self, cell: usize, value: Long) {
        self.unreliable.retain(|&other| other != cell);
        self.cell(cell);
        self.cells.insert(cell, value);
    }
}

impl crate::attempt::Attempt<'_> {
    /// What an instruction finds in a register that it does not declare.
    fn undeclared(&self, name: &str, bits: u32) -> Long {
        let shown = bits.min(64);
        let low = self.hidden_input(format!("{name} (which is missing from `Uses`)"), shown);
        Long::from(low).then(self, &Long::variable(self, bits - shown))
    }
}

impl Machine<'_> {
    /// An expected address that is equal to this one, which spares the solver from showing that for each byte.
    fn canonical(&self, address: &Long) -> Term {
        let (t, address) = (self.t, address.chunks()[0]);
        if self.expected_addresses.iter().any(|&other| t.value(t.sub(address, other)).is_some()) {
            return address;
        }
        self.expected_addresses.iter().copied().find(|&other| t.follows(t.eq(address, other))).unwrap_or(address)
    }
}

impl Algebra for Executing<'_, '_> {
    type Value = Long;

    fn constant(&mut self, number: &Wide) -> Long {
        self.machine.constant(number)
    }

    fn known(&self, value: &Long) -> Option<Wide> {
        self.machine.known(value)
    }

    fn apply(&mut self, operation: Operation, bits: u32, operands: &[(Long, u32)]) -> Long {
        self.machine.apply(operation, bits, operands)
    }

    fn undefined(&mut self, bits: u32) -> Long {
        self.machine.undefined(bits)
    }
}

impl Effects for Executing<'_, '_> {
    fn load(&mut self, guard: Long, space: Space, address: Long, bits: u32) -> Long {
        if space == Space::Simulator {
            return self.undefined(bits);
        }
        let (t, address) = (self.machine.t, self.machine.canonical(&address));
        match self.machine.linked_value(address).filter(|&value| t.bits(value) == bits) {
            Some(value) => value.into(),
            None => self.machine.memory.load(t, guard.chunks()[0], space, address, bits),
        }
    }

    fn store(&mut self, guard: Long, address: Long, value: Long, _: u32) {
        let (t, address) = (self.machine.t, self.machine.canonical(&address));
        self.machine.memory.store(t, guard.chunks()[0], address, &value, t.truth(false));
    }

    fn signal(&mut self, guard: Long, event: Event, _: Long) {
        if event.abandons() {
            self.machine.has_trapped = self.machine.t.or(self.machine.has_trapped, guard.chunks()[0]);
        }
    }

    fn has_feature(&self, feature: Feature) -> bool {
        self.machine.t.features().has(feature)
    }
}

impl Executing<'_, '_> {
    /// The register or the number that a place is, unless it is a state or the program counter.
    fn locate(&self, place: Place) -> Option<(Operand, u32)> {
        let target = self.machine.t.target;
        let operand = match place {
            Place::Operand(at) | Place::Whole(at) => self.operands[usize::from(at)],
            Place::Register(reg) => Operand::Real(reg),
            _ => return None,
        };
        match operand {
            Operand::Real(reg) if reg != Reg::NONE && reg == target.system.program_counter => None,
            Operand::Real(reg) if reg != Reg::NONE && matches!(place, Place::Whole(_)) => {
                let whole = target.registers.widest(reg);
                let part = target.registers.parts(whole).iter().find(|part| part.reg == reg);
                Some((Operand::Real(whole), part.map_or(0, |part| part.offset.into())))
            }
            _ => Some((operand, 0)),
        }
    }
}

impl Cpu for Executing<'_, '_> {
    fn read(&mut self, place: Place, bits: u32) -> Long {
        let t = self.machine.t;
        match (self.locate(place), place) {
            (Some((Operand::Virtual(register, start), _)), _) => self.machine.read_virtual(register, start, bits),
            (Some((Operand::Real(reg), start)), _) => self.machine.read_real(reg, start, bits),
            (Some((Operand::Number(number), _)), _) => t.sext(number, bits).into(),
            (Some((Operand::Symbol(_), _)), _) => unreachable!("symbols are resolved first"),
            (None, Place::State(index)) => self.machine.cell(index.into()),
            (None, place) => {
                self.is_placed = true;
                let address = match place {
                    Place::ThisPc => self.address,
                    Place::NextPc => self.next,
                    _ => self.end,
                };
                t.zext(address, bits).into()
            }
        }
    }

    fn write(&mut self, place: Place, value: Long, bits: u32) {
        let t = self.machine.t;
        match (self.locate(place), place) {
            (Some((Operand::Virtual(register, start), _)), _) => {
                if matches!(place, Place::Whole(_)) && start == 0 {
                    let before = self.machine.read_virtual(register, 0, bits);
                    self.machine.registers[register.0].wide_writes.push((self.opcode, before, value.clone()));
                }
                self.machine.write_virtual(register, start, &value);
            }
            (Some((Operand::Real(reg), start)), _) => self.machine.write_real(reg, start, value),
            (Some(_), _) => {}
            (None, Place::State(index)) => self.machine.set_cell(index.into(), value),
            (None, _) => self.next = t.zext(value.chunks()[0], t.target.pointer_bits),
        }
    }

    fn names(&self, operand: u8, reg: Reg) -> bool {
        self.operands[usize::from(operand)] == Operand::Real(reg)
    }
}
