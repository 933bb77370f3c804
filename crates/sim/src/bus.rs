//! What a behaviour reaches when it is interpreted: the memories, the ports, the devices and the simulator itself.

use std::collections::VecDeque;

use base::Wide;
use target::Target;
use target::semantics::concrete::Bus;
use target::semantics::{Event, Inquiry, Space};

use crate::console::{Console, Received};
use crate::devices::Devices;
use crate::failure::Failure;
use crate::memory::{Memories, Watch};

/// All that is around the CPU, but the devices.
pub(crate) struct Board<'a> {
    pub target: &'a Target,
    pub memories: Memories,
    pub console: Console<'a>,
    pub watches: Vec<Watch>,
    /// The address of an access that one of them has seen.
    pub watched: Option<u64>,
    /// The cycles so far.
    pub now: u64,
    /// A bit for each line that a device raises.
    pub lines: u64,
}

/// What an instruction did.
#[derive(Clone, Debug, Default)]
pub struct Journal {
    /// The cells that it wrote, in their order.
    pub cells: Vec<usize>,
    /// The address and the value of each store.
    pub stores: Vec<(u64, Wide)>,
    /// Whether it read something that depends on time or on the outside: a device, a port or a counter.
    pub is_volatile: bool,
}

pub(crate) struct Access<'m, 'a> {
    pub board: &'m mut Board<'a>,
    /// `None` for a device's own hook.
    pub devices: Option<&'m mut Devices<'a>>,
    /// The results of the first accesses, which a block has done already.
    pub replay: VecDeque<u64>,
    /// Whether a load from a port is only the first half of a store to a part of it.
    pub ignores_input: bool,
    pub stores: Vec<(u64, Wide)>,
    pub is_volatile: bool,
    /// The instructions so far.
    pub executed: u64,
    pub answer: u64,
    pub delay: u64,
    pub waits: bool,
}

impl<'m, 'a> Access<'m, 'a> {
    pub fn new(board: &'m mut Board<'a>, devices: Option<&'m mut Devices<'a>>) -> Self {
        let (replay, stores) = (VecDeque::new(), Vec::new());
        Self {
            board,
            devices,
            replay,
            ignores_input: false,
            stores,
            is_volatile: false,
            executed: 0,
            answer: 0,
            delay: 0,
            waits: false,
        }
    }

    fn answer(&mut self, inquiry: Inquiry) -> i64 {
        let received = match inquiry {
            Inquiry::Cycles => return self.board.now as i64,
            Inquiry::Instructions => return self.executed as i64,
            Inquiry::Lines => return self.board.lines as i64,
            Inquiry::PeekInput => self.board.console.peek(false),
            Inquiry::TakeInput => self.board.console.take(false),
        };
        match received {
            Received::Byte(byte) => byte.into(),
            Received::NotYet => -1,
            Received::End => -2,
        }
    }

    fn load_port(&mut self, address: u64) -> Result<Option<u64>, Failure> {
        let (system, console) = (&self.board.target.system, &mut self.board.console);
        if Some(address) == system.exit_port {
            return Ok(Some(console.has_ended.into()));
        }
        if Some(address) != system.console_port || self.ignores_input {
            return Ok((Some(address) == system.console_port).then_some(0));
        }
        let received = console.take(true);
        console.has_ended = received == Received::End;
        self.devices.as_mut().map_or(Ok(()), |devices| devices.update(self.board))?;
        Ok(Some(if let Received::Byte(byte) = received { byte.into() } else { 0xFF }))
    }

    fn check(&mut self, address: u64, size: u64, is_store: bool) -> Result<(), Failure> {
        if !self.board.memories.is_aligned(address, size) {
            return Err(Failure::Misaligned { address, size, is_store });
        }
        let size = self.board.target.addressing.data_word.count(size);
        let watch = self.board.watches.iter().find(|watch| watch.sees(address, size, is_store));
        self.board.watched = watch.map(|watch| watch.range.start.max(address)).or(self.board.watched);
        Ok(())
    }

    /// From the order of memory to that of significance, or back.
    fn reordered(&self, mut bytes: Vec<u8>) -> Vec<u8> {
        if self.board.target.is_big_endian {
            bytes.reverse();
        }
        bytes
    }

    fn load_bytes(&mut self, space: Space, address: u64, size: usize) -> Result<Option<Vec<u8>>, Failure> {
        if space == Space::Code {
            return Ok(self.board.memories.fetch(address).and_then(|bytes| bytes.get(..size)).map(<[u8]>::to_vec));
        }
        self.check(address, size as u64, false)?;
        let memory = self.board.memories.read(address, size as u64).map(<[u8]>::to_vec);
        let Some(devices) = self.devices.as_mut().filter(|devices| devices.has(address, size)) else {
            return Ok(memory);
        };
        self.is_volatile = true;
        let mut bytes = memory.unwrap_or_else(|| vec![0; size]);
        devices.load(address, &mut bytes, self.board).map(|()| Some(bytes))
    }
}

impl Bus for Access<'_, '_> {
    type Fault = Failure;

    fn load(&mut self, space: Space, address: u64, bits: u32) -> Result<Wide, Failure> {
        let number = match (self.replay.pop_front(), space) {
            (None, Space::Simulator) => Some(self.answer(Inquiry::ALL[address as usize]) as u64),
            (None, Space::Data) => self.load_port(address)?,
            (replayed, _) => replayed,
        };
        if let Some(number) = number {
            self.is_volatile = true;
            return Ok(Wide::from_words(bits, [number]));
        }
        let bytes = self.load_bytes(space, address, bits as usize / 8)?.ok_or(Failure::BadLoad(address))?;
        let word = |bytes: &[u8]| bytes.iter().rev().fold(0, |high, &byte| high << 8 | u64::from(byte));
        Ok(Wide::from_words(bits, self.reordered(bytes).chunks(8).map(word)))
    }

    fn store(&mut self, address: u64, value: &Wide) -> Result<(), Failure> {
        self.stores.push((address, value.clone()));
        let (system, number) = (&self.board.target.system, value.low_u128() as u64);
        match Some(address) {
            _ if self.replay.pop_front().is_some() => return Ok(()),
            port if port == system.console_port => return self.board.console.print(number as u8),
            port if port == system.exit_port => return Err(Failure::Exit(number)),
            _ => {}
        }
        let bytes = self.reordered(value.bytes().collect());
        self.check(address, bytes.len() as u64, true)?;
        let is_in_memory = self.board.memories.write(address, &bytes, |memory| memory.has_data && memory.is_writable);
        match self.devices.as_mut().filter(|devices| devices.has(address, bytes.len())) {
            Some(devices) => devices.store(address, &bytes, self.board),
            None => is_in_memory.then_some(()).ok_or(Failure::BadStore(address)),
        }
    }

    fn notice(&mut self, event: Event, number: u64) -> Result<(), Failure> {
        match event {
            Event::Print => return self.board.console.print(number as u8),
            Event::Wait => self.waits = true,
            Event::Delay => self.delay = self.delay.wrapping_add(number),
            _ => self.answer = number,
        }
        Ok(())
    }
}
