//! Devices, and how a CPU takes interrupts and exceptions. Each hook is a behaviour, or `NONE` if it is empty.

use serde::{Deserialize, Serialize};

use crate::semantics::BehaviourId;
use crate::system::Memory;
use crate::{Opcode, Reg};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Board {
    pub devices: Vec<Device>,
    pub interrupts: Interrupts,
    /// Each is given a number about the fault, and whether that was in a delay slot.
    pub exceptions: Vec<(Exception, BehaviourId)>,
    /// What answers how many cycles an instruction takes, if not its cost. Sorted.
    pub timings: Vec<(Opcode, BehaviourId)>,
    /// Empty for the usual ones. The width is 0 for that of a pointer.
    pub gdb_registers: (Vec<GdbRegister>, u32),
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub enum GdbRegister {
    Register(Reg),
    Counter,
    Missing,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Device {
    pub name: String,
    pub registers: Vec<DeviceRegister>,
    /// The states that are its variables, its registers among them, each with its value at the start.
    pub variables: Vec<(u16, u64)>,
    /// It is given the cycles that have passed since it last ran.
    pub advance: BehaviourId,
    /// It answers in how many cycles `advance` must run, if that is positive.
    pub next_event: BehaviourId,
    pub lines: Vec<InterruptLine>,
}

impl Device {
    /// A memory that has an address of one of its registers.
    pub fn hidden_by<'m>(&self, memories: &'m [Memory]) -> Option<&'m Memory> {
        let addresses = || self.registers.iter().flat_map(|it| it.addresses());
        memories.iter().find(|memory| memory.has_data && addresses().any(|address| memory.holds(address)))
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct DeviceRegister {
    pub address: u64,
    /// How many addresses it takes.
    pub size: u8,
    pub state: u16,
    pub read: BehaviourId,
    /// It is given the value.
    pub write: BehaviourId,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct InterruptLine {
    pub number: u8,
    pub request: BehaviourId,
    pub acknowledge: BehaviourId,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Interrupts {
    /// It answers with the line to serve, or a number that is no line.
    pub select: BehaviourId,
    /// It is given that line.
    pub enter: BehaviourId,
    pub cycles: u16,
    /// It answers whether the CPU's state keeps it from executing.
    pub sleeps: BehaviourId,
    /// It answers whether a `wait()` ends.
    pub wakes: BehaviourId,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Exception {
    Raise,
    Trap,
    DivisionByZero,
    IllegalInstruction,
    BadFetch,
    BadLoad,
    BadStore,
    MisalignedLoad,
    MisalignedStore,
}

impl Exception {
    /// Each with its name in a description.
    pub const ALL: [(&str, Self); 9] = [
        ("raise", Self::Raise),
        ("trap", Self::Trap),
        ("division", Self::DivisionByZero),
        ("illegal", Self::IllegalInstruction),
        ("fetch", Self::BadFetch),
        ("load", Self::BadLoad),
        ("store", Self::BadStore),
        ("misaligned load", Self::MisalignedLoad),
        ("misaligned store", Self::MisalignedStore),
    ];
}

impl DeviceRegister {
    pub fn addresses(&self) -> std::ops::Range<u64> {
        self.address..self.address + u64::from(self.size)
    }
}
