//! What gdb may ask of the simulator, in the terms of `gdbstub`.

use std::convert::Infallible;

use gdbstub::common::Signal;
use gdbstub::target::ext::base::BaseOps;
use gdbstub::target::ext::base::singlethread::{
    SingleThreadBase, SingleThreadResume, SingleThreadResumeOps, SingleThreadSingleStep, SingleThreadSingleStepOps,
};
use gdbstub::target::ext::breakpoints::{
    Breakpoints, BreakpointsOps, HwBreakpoint, HwBreakpointOps, HwWatchpoint, HwWatchpointOps, SwBreakpoint,
    SwBreakpointOps, WatchKind,
};
use gdbstub::target::{Target, TargetError, TargetResult};
use sim::Watch;

use super::registers::{Order, Packet};
use crate::session::{Halt, Session};

/// Any CPU: gdb knows which from the program's file.
pub(super) enum Described {}

impl gdbstub::arch::Arch for Described {
    type Usize = u64;
    type Registers = Packet;
    type BreakpointKind = usize;
    type RegId = ();
}

pub(super) struct Stub<'s, 'a> {
    pub session: &'s mut Session<'a>,
    order: Order,
    breakpoints: Vec<u64>,
    watches: Vec<Watch>,
    pub is_stepping: bool,
    /// What gdb passes on to the program.
    pub signal: Option<Signal>,
    /// The exit or the fault at which the program stands.
    pub end: Option<Halt>,
}

impl<'s, 'a> Stub<'s, 'a> {
    pub fn new(session: &'s mut Session<'a>) -> Self {
        let (order, breakpoints, watches) = (Order::new(session.target), Vec::new(), Vec::new());
        Self { session, order, breakpoints, watches, is_stepping: false, signal: None, end: None }
    }

    /// gdb takes them all out whenever the program stops, so the machine hears of them only when it runs.
    pub fn arm(&mut self) {
        self.session.machine.set_breakpoints(&self.breakpoints);
        self.session.set_watchpoints(self.watches.clone());
    }

    pub fn disarm(&mut self) {
        (self.breakpoints, self.watches) = Default::default();
        self.arm();
    }

    pub fn watch_kind(&self, address: u64) -> WatchKind {
        match self.watches.iter().find(|watch| watch.range.contains(&address)) {
            Some(Watch { reads: true, writes: true, .. }) => WatchKind::ReadWrite,
            Some(Watch { reads: true, .. }) => WatchKind::Read,
            _ => WatchKind::Write,
        }
    }

    /// For some CPUs, gdb extends addresses with their sign.
    fn address(&self, given: u64) -> u64 {
        given & ops::low_mask(self.session.target.pointer_bits)
    }

    fn watch(&self, address: u64, size: u64, kind: WatchKind) -> Watch {
        let range = self.address(address)..self.address(address).saturating_add(size);
        Watch { range, reads: kind != WatchKind::Write, writes: kind != WatchKind::Read }
    }
}

fn remove<T: PartialEq>(list: &mut Vec<T>, item: &T) -> bool {
    list.iter().position(|it| it == item).map(|index| list.remove(index)).is_some()
}

impl Target for Stub<'_, '_> {
    type Arch = Described;
    type Error = Infallible;

    fn base_ops(&mut self) -> BaseOps<'_, Described, Infallible> {
        BaseOps::SingleThread(self)
    }

    fn support_breakpoints(&mut self) -> Option<BreakpointsOps<'_, Self>> {
        Some(self)
    }
}

impl SingleThreadBase for Stub<'_, '_> {
    fn read_registers(&mut self, packet: &mut Packet) -> TargetResult<(), Self> {
        *packet = self.order.read(&mut self.session.machine);
        Ok(())
    }

    fn write_registers(&mut self, packet: &Packet) -> TargetResult<(), Self> {
        self.order.write(&mut self.session.machine, packet);
        Ok(())
    }

    fn read_addrs(&mut self, start: u64, room: &mut [u8]) -> TargetResult<usize, Self> {
        let bytes = (0..).map_while(|offset| self.session.machine.peek(self.address(start.wrapping_add(offset)), 1));
        let count = room.iter_mut().zip(bytes).map(|(slot, byte)| *slot = byte[0]).count();
        if count == 0 && !room.is_empty() { Err(TargetError::NonFatal) } else { Ok(count) }
    }

    fn write_addrs(&mut self, start: u64, bytes: &[u8]) -> TargetResult<(), Self> {
        let is_done = bytes.is_empty() || self.session.machine.poke(self.address(start), bytes);
        is_done.then_some(()).ok_or(TargetError::NonFatal)
    }

    fn support_resume(&mut self) -> Option<SingleThreadResumeOps<'_, Self>> {
        Some(self)
    }
}

impl SingleThreadResume for Stub<'_, '_> {
    fn resume(&mut self, signal: Option<Signal>) -> Result<(), Infallible> {
        (self.is_stepping, self.signal) = (false, signal);
        Ok(())
    }

    fn support_single_step(&mut self) -> Option<SingleThreadSingleStepOps<'_, Self>> {
        Some(self)
    }
}

impl SingleThreadSingleStep for Stub<'_, '_> {
    fn step(&mut self, signal: Option<Signal>) -> Result<(), Infallible> {
        (self.is_stepping, self.signal) = (true, signal);
        Ok(())
    }
}

impl Breakpoints for Stub<'_, '_> {
    fn support_sw_breakpoint(&mut self) -> Option<SwBreakpointOps<'_, Self>> {
        Some(self)
    }

    fn support_hw_breakpoint(&mut self) -> Option<HwBreakpointOps<'_, Self>> {
        Some(self)
    }

    fn support_hw_watchpoint(&mut self) -> Option<HwWatchpointOps<'_, Self>> {
        Some(self)
    }
}

impl SwBreakpoint for Stub<'_, '_> {
    fn add_sw_breakpoint(&mut self, address: u64, _: usize) -> TargetResult<bool, Self> {
        self.breakpoints.push(self.address(address));
        Ok(true)
    }

    fn remove_sw_breakpoint(&mut self, address: u64, _: usize) -> TargetResult<bool, Self> {
        let address = self.address(address);
        Ok(remove(&mut self.breakpoints, &address))
    }
}

impl HwBreakpoint for Stub<'_, '_> {
    fn add_hw_breakpoint(&mut self, address: u64, kind: usize) -> TargetResult<bool, Self> {
        self.add_sw_breakpoint(address, kind)
    }

    fn remove_hw_breakpoint(&mut self, address: u64, kind: usize) -> TargetResult<bool, Self> {
        self.remove_sw_breakpoint(address, kind)
    }
}

impl HwWatchpoint for Stub<'_, '_> {
    fn add_hw_watchpoint(&mut self, address: u64, size: u64, kind: WatchKind) -> TargetResult<bool, Self> {
        self.watches.push(self.watch(address, size, kind));
        Ok(true)
    }

    fn remove_hw_watchpoint(&mut self, address: u64, size: u64, kind: WatchKind) -> TargetResult<bool, Self> {
        let watch = self.watch(address, size, kind);
        Ok(remove(&mut self.watches, &watch))
    }
}
