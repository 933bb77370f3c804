//! The memories and the ports.

use std::io::Write;
use std::ops::Range;

use base::{Diagnostic, Result};
use mc::Object;
use target::Target;
use target::system::Memory;

use crate::block::Event;

const LARGEST_MEMORY: u64 = 1 << 32;

struct Region {
    about: Memory,
    bytes: Vec<u8>,
    /// The addresses that instructions were decoded from lie in here.
    decoded: Range<u64>,
}

impl Region {
    #[inline]
    fn range(&self, address: u64, size: u8) -> Option<Range<usize>> {
        let start = usize::try_from(address.checked_sub(self.about.origin)?).ok()?;
        Some(start..start.checked_add(size.into())?).filter(|range| range.end <= self.bytes.len())
    }
}

pub(crate) struct Bus<'a> {
    regions: Vec<Region>,
    is_big_endian: bool,
    /// The bits of an address that may have to be zero.
    alignment_mask: u64,
    console_port: Option<u64>,
    exit_port: Option<u64>,
    pub console: &'a mut dyn Write,
    /// Whether a store has changed instructions that were decoded.
    pub is_code_stale: bool,
    /// While tracing: the address, size and value of each store.
    pub stores: Option<Vec<(u64, u8, u64)>>,
}

impl<'a> Bus<'a> {
    pub fn new(target: &Target, memories: &[Memory], image: &Object, console: &'a mut dyn Write) -> Result<Self> {
        if let Some(memory) = memories.iter().find(|memory| memory.size > LARGEST_MEMORY) {
            return Err(Diagnostic::error(format!("cannot simulate {}: the limit for a memory is 4 GiB", memory.name)));
        }
        let region = |about: Memory| Region { bytes: vec![0; about.size as usize], decoded: 0..0, about };
        let mut regions: Vec<_> = memories.iter().cloned().map(region).collect();
        for contents in image.sections.iter().filter(|contents| !contents.bytes.is_empty()) {
            let (origin, is_code) = (contents.load_address, contents.section.is_code());
            let takes =
                |it: &Region| it.about.holds(origin) && if is_code { it.about.has_code } else { it.about.has_data };
            // What lies outside every memory, such as a table of vectors, gets a ROM of its own.
            let index = regions.iter().position(takes).unwrap_or_else(|| {
                let size = contents.bytes.len() as u64;
                regions.push(region(Memory {
                    name: String::new(),
                    origin,
                    size,
                    has_code: true,
                    has_data: true,
                    is_writable: false,
                }));
                regions.len() - 1
            });
            let Region { about, bytes, .. } = &mut regions[index];
            let room = bytes[(origin - about.origin) as usize..].get_mut(..contents.bytes.len());
            room.ok_or_else(|| Diagnostic::error(format!("the image does not fit in {}", about.name)))?
                .copy_from_slice(&contents.bytes);
        }
        let system = &target.system;
        Ok(Self {
            regions,
            is_big_endian: target.is_big_endian,
            alignment_mask: if system.needs_alignment { u64::from(target.pointer_bits / 8 - 1) } else { 0 },
            console_port: system.console_port,
            exit_port: system.exit_port,
            console,
            is_code_stale: false,
            stores: None,
        })
    }

    /// The bytes from an address to the end of its memory, if that has code.
    pub fn fetch(&self, address: u64) -> Option<&[u8]> {
        let region = self.regions.iter().find(|region| region.about.has_code && region.about.holds(address))?;
        Some(&region.bytes[(address - region.about.origin) as usize..])
    }

    pub fn mark_decoded(&mut self, addresses: Range<u64>) {
        for Region { decoded, .. } in
            self.regions.iter_mut().filter(|it| it.about.has_code && it.about.holds(addresses.start))
        {
            let start = if decoded.is_empty() { addresses.start } else { decoded.start.min(addresses.start) };
            *decoded = start..decoded.end.max(addresses.end);
        }
    }

    #[inline]
    fn check_alignment(&self, address: u64, size: u8) -> std::result::Result<(), Event> {
        if address & self.alignment_mask & u64::from(size - 1) == 0 {
            Ok(())
        } else {
            Err(Event::Misaligned { address, size })
        }
    }

    #[inline]
    pub fn load(&self, address: u64, size: u8) -> std::result::Result<u64, Event> {
        self.check_alignment(address, size)?;
        let mut readable = self.regions.iter().filter(|region| region.about.has_data);
        let bytes = readable.find_map(|region| region.bytes.get(region.range(address, size)?));
        // A CPU that moves only whole words reads a port on its way to storing a byte there.
        let port = || [self.console_port, self.exit_port].contains(&Some(address)).then_some(&[0u8][..]);
        let number = match *bytes.or_else(port).ok_or(Event::BadLoad(address))? {
            [a] => a.into(),
            [a, b] => u16::from_le_bytes([a, b]).into(),
            [a, b, c, d] => u32::from_le_bytes([a, b, c, d]).into(),
            ref bytes => bytes.iter().rev().fold(0, |high, &byte| high << 8 | u64::from(byte)),
        };
        Ok(self.in_byte_order(number, size))
    }

    #[inline]
    fn in_byte_order(&self, number: u64, size: u8) -> u64 {
        if self.is_big_endian { number.swap_bytes() >> (64 - 8 * size) } else { number }
    }

    #[inline]
    pub fn store(&mut self, address: u64, size: u8, value: u64) -> std::result::Result<(), Event> {
        let value = value & u64::MAX >> (64 - 8 * size);
        if let Some(stores) = &mut self.stores {
            stores.push((address, size, value));
        }
        if Some(address) == self.console_port {
            return self.console.write_all(&[value as u8]).map_err(|_| Event::ConsoleClosed);
        }
        if Some(address) == self.exit_port {
            return Err(Event::Exit(value));
        }
        self.check_alignment(address, size)?;
        let number = self.in_byte_order(value, size).to_le_bytes();
        let mut writable = self.regions.iter_mut().filter(|region| region.about.has_data && region.about.is_writable);
        let (range, region) =
            writable.find_map(|it| Some((it.range(address, size)?, it))).ok_or(Event::BadStore(address))?;
        self.is_code_stale |= address < region.decoded.end && address + u64::from(size) > region.decoded.start;
        match &mut region.bytes[range] {
            [byte] => *byte = number[0],
            [a, b] => [*a, *b] = [number[0], number[1]],
            bytes => bytes.copy_from_slice(&number[..size.into()]),
        }
        Ok(())
    }
}
