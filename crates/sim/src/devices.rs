//! The devices of a board.
//!
//! A device does not tick. It is brought up to date when it is accessed or at the time that it has asked for, and each
//! time it says anew which lines it raises and when it must next run.

use base::Wide;
use target::board::{Device, DeviceRegister};
use target::semantics::BehaviourId;
use target::semantics::cells::{Argument, Decoded};
use target::semantics::concrete::Processor;
use target::{Opcode, Word};

use crate::bus::{Access, Board};
use crate::failure::Failure;

/// After how many cycles a device that has found no input looks again.
const POLL: u64 = 1 << 17;

#[derive(Clone, Copy, Default)]
struct Status {
    /// The cycle up to which it has advanced.
    time: u64,
    alarm: Option<u64>,
    lines: u64,
    is_starved: bool,
}

pub(crate) struct Devices<'a> {
    list: Vec<&'a Device>,
    word: Word,
    /// Its cells hold their variables.
    processor: Processor<'a>,
    statuses: Vec<Status>,
    /// The cycle at which [`Self::update`] is due.
    pub deadline: u64,
}

impl<'a> Devices<'a> {
    pub fn new(list: Vec<&'a Device>, word: Word, mut processor: Processor<'a>) -> Self {
        for &(state, initial) in list.iter().flat_map(|device| &device.variables) {
            let cell = &mut processor.cells[usize::from(state)];
            *cell = Wide::from_words(cell.bits(), [initial]);
        }
        Self { statuses: vec![Status::default(); list.len()], list, word, processor, deadline: 0 }
    }

    /// The registers that an access touches, each with its device.
    fn touched(&self, address: u64, size: usize) -> Vec<(usize, &'a DeviceRegister)> {
        let all = self.list.iter().enumerate().flat_map(|(index, &it)| it.registers.iter().map(move |it| (index, it)));
        let end = address.saturating_add(self.word.count(size as u64));
        all.filter(|(_, it)| address < it.addresses().end && end > it.address).collect()
    }

    pub fn has(&self, address: u64, size: usize) -> bool {
        !self.touched(address, size).is_empty()
    }

    /// A bit for each line that any of them can raise.
    pub fn possible_lines(&self) -> u64 {
        self.list.iter().flat_map(|device| &device.lines).fold(0, |all, line| all | 1 << line.number)
    }

    /// The next cycle at which one of them does something by itself.
    pub fn alarm(&self) -> Option<u64> {
        self.statuses.iter().filter_map(|status| status.alarm).min()
    }

    /// Whether a line depends on input that has not come yet.
    pub fn is_starved(&self) -> bool {
        self.statuses.iter().any(|status| status.is_starved)
    }

    /// Gives what the hook answers, or `None` if it is empty.
    fn run(
        &mut self,
        device: usize,
        hook: BehaviourId,
        number: u64,
        board: &mut Board<'a>,
    ) -> Result<Option<u64>, Failure> {
        let Some(hook) = hook.some() else { return Ok(None) };
        let behaviour = &board.target.semantics.behaviours[hook];
        let decoded =
            Decoded { opcode: Opcode::NONE, arguments: &[Argument::Number(number as i64)], address: 0, end: 0 };
        let mut access = Access::new(board, None);
        match self.processor.execute(behaviour, decoded, 0, &mut access).map_err(Failure::from) {
            Ok(_) => Ok(Some(access.answer)),
            Err(failure @ (Failure::Exit(_) | Failure::Raise(_) | Failure::ConsoleClosed)) => Err(failure),
            Err(failure) => Err(Failure::Device(self.list[device].name.clone(), failure.into())),
        }
    }

    fn advance(&mut self, device: usize, board: &mut Board<'a>) -> Result<(), Failure> {
        match board.now - std::mem::replace(&mut self.statuses[device].time, board.now) {
            0 => Ok(()),
            elapsed => self.run(device, self.list[device].advance, elapsed, board).map(drop),
        }
    }

    /// Asks a device that is up to date for its lines and its alarm.
    fn settle(&mut self, device: usize, board: &mut Board<'a>) -> Result<(), Failure> {
        let (about, mut lines) = (self.list[device], 0);
        board.console.is_starved = false;
        for line in &about.lines {
            lines |= u64::from(self.run(device, line.request, 0, board)?.unwrap_or(0) != 0) << line.number;
        }
        let wait = self.run(device, about.next_event, 0, board)?.filter(|&cycles| cycles as i64 > 0);
        let alarm = wait.and_then(|cycles| board.now.checked_add(cycles)).filter(|&alarm| alarm <= i64::MAX as u64);
        self.statuses[device] = Status { time: board.now, alarm, lines, is_starved: board.console.is_starved };
        board.lines = self.statuses.iter().fold(0, |all, status| all | status.lines);
        let poll = self.is_starved().then(|| (board.now / POLL + 1) * POLL);
        self.deadline = self.alarm().into_iter().chain(poll).min().unwrap_or(u64::MAX);
        Ok(())
    }

    /// Brings them all up to date.
    pub fn update(&mut self, board: &mut Board<'a>) -> Result<(), Failure> {
        self.deadline = u64::MAX;
        (0..self.list.len())
            .try_for_each(|device| self.advance(device, board).and_then(|()| self.settle(device, board)))
    }

    pub fn acknowledge(&mut self, number: u64, board: &mut Board<'a>) -> Result<(), Failure> {
        for (device, about) in self.list.clone().into_iter().enumerate() {
            let raised = self.statuses[device].lines;
            for line in about.lines.iter().filter(|it| u64::from(it.number) == number && raised >> number & 1 != 0) {
                self.advance(device, board)?;
                self.run(device, line.acknowledge, 0, board)?;
                self.settle(device, board)?;
            }
        }
        Ok(())
    }

    /// The bytes are in the order of memory. Those that no register has stay as they are.
    pub fn load(&mut self, address: u64, bytes: &mut [u8], board: &mut Board<'a>) -> Result<(), Failure> {
        for (device, register) in self.touched(address, bytes.len()) {
            self.advance(device, board)?;
            let value = self.run(device, register.read, 0, board)?.unwrap_or_else(|| self.held(register));
            for (at, shift) in shared_bytes(register, address, bytes.len(), board.target) {
                bytes[at] = (value >> shift) as u8;
            }
            self.settle(device, board)?;
        }
        Ok(())
    }

    pub fn store(&mut self, address: u64, bytes: &[u8], board: &mut Board<'a>) -> Result<(), Failure> {
        for (device, register) in self.touched(address, bytes.len()) {
            self.advance(device, board)?;
            let shared = shared_bytes(register, address, bytes.len(), board.target);
            let value = shared.fold(self.held(register), |value, (at, shift)| {
                value & !(0xFF << shift) | u64::from(bytes[at]) << shift
            });
            if self.run(device, register.write, value, board)?.is_none() {
                let cell = &mut self.processor.cells[usize::from(register.state)];
                *cell = Wide::from_words(cell.bits(), [value]);
            }
            self.settle(device, board)?;
        }
        Ok(())
    }

    fn held(&self, register: &DeviceRegister) -> u64 {
        self.processor.cells[usize::from(register.state)].low_u128() as u64
    }
}

/// Each byte of an access that a register has, with the number of its lowest bit there.
fn shared_bytes(
    register: &DeviceRegister,
    address: u64,
    size: usize,
    target: &target::Target,
) -> impl Iterator<Item = (usize, u64)> + use<> {
    let (stride, is_big_endian) = (target.addressing.data_word.bytes(), target.is_big_endian);
    let count = u64::from(register.size) * stride;
    let first = address.wrapping_sub(register.address).wrapping_mul(stride);
    (0..size).filter_map(move |at| {
        let offset = Some(first.wrapping_add(at as u64)).filter(|&offset| offset < count)?;
        Some((at, 8 * if is_big_endian { count - 1 - offset } else { offset })).filter(|it| it.1 < 64)
    })
}
