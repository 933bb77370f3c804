//! The registers, as gdb sends and receives them all at once.

use base::Wide;
use sim::Machine;
use target::board::GdbRegister;
use target::{Reg, Target};

/// Each byte, unless the CPU lacks its register.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Packet(Vec<Option<u8>>);

impl gdbstub::arch::Registers for Packet {
    type ProgramCounter = u64;

    /// Only tracepoints ask for it.
    fn pc(&self) -> u64 {
        0
    }

    fn gdb_serialize(&self, write: impl FnMut(Option<u8>)) {
        self.0.iter().copied().for_each(write);
    }

    fn gdb_deserialize(&mut self, bytes: &[u8]) -> Result<(), ()> {
        self.0 = bytes.iter().copied().map(Some).collect();
        Ok(())
    }
}

pub(super) struct Order {
    registers: Vec<GdbRegister>,
    /// Of each.
    bytes: usize,
    is_big_endian: bool,
}

impl Order {
    pub fn new(target: &Target) -> Self {
        let (listed, bits) = &target.system.board.gdb_registers;
        let registers = if listed.is_empty() { usual(target) } else { listed.clone() };
        let bits = if *bits == 0 { target.pointer_bits } else { *bits };
        Self { registers, bytes: bits.div_ceil(8) as usize, is_big_endian: target.is_big_endian }
    }

    pub fn read(&self, machine: &mut Machine<'_>) -> Packet {
        let mut packet = Vec::new();
        for &register in &self.registers {
            let mut bytes = Vec::new();
            mc::push_word(value(machine, register).unwrap_or(0), self.bytes, self.is_big_endian, &mut bytes);
            packet.extend(bytes.into_iter().map(Some));
        }
        Packet(packet)
    }

    pub fn write(&self, machine: &mut Machine<'_>, packet: &Packet) {
        let bytes: Vec<u8> = packet.0.iter().flatten().copied().collect();
        for (&register, bytes) in self.registers.iter().zip(bytes.chunks_exact(self.bytes)) {
            let number = mc::read_word(bytes, self.is_big_endian);
            match register {
                _ if value(machine, register) == Some(number) => {}
                GdbRegister::Register(reg) => machine.set_register(reg, &Wide::from_words(u64::BITS, [number])),
                GdbRegister::Counter => machine.set_pc(number),
                GdbRegister::Missing => {}
            }
        }
    }
}

fn value(machine: &mut Machine<'_>, register: GdbRegister) -> Option<u64> {
    match register {
        GdbRegister::Register(reg) => Some(machine.register(reg).low_u128() as u64),
        GdbRegister::Counter => Some(machine.pc()),
        GdbRegister::Missing => None,
    }
}

/// The registers of the stack pointer's largest class by their numbers, and then the program counter if it is not one.
fn usual(target: &Target) -> Vec<GdbRegister> {
    let (registers, pointer) = (&target.registers, target.frame.layout.stack_pointer);
    let classes = registers.classes.iter().filter(|class| pointer != Reg::NONE && class.contains(pointer));
    let mut members = classes.max_by_key(|class| class.members.len()).map(|it| it.members.clone()).unwrap_or_default();
    members.sort_by_key(|&reg| (registers[reg].dwarf, registers[reg].encoding));
    let counter = (!members.contains(&target.system.program_counter)).then_some(GdbRegister::Counter);
    members.into_iter().map(GdbRegister::Register).chain(counter).collect()
}
