//! Copies the sections of one load to their addresses, and fills their fields and the slots.

use std::ops::Range;

use base::Result;
use link::{Meaning, Placed, Program, undefined};
use rustc_hash::FxHashMap;
use target::Target;
use target::object::Referent;

use crate::layout::{Layout, WORD};
use crate::memory::Room;
use crate::process::{Libraries, ThreadBlocks, descriptor_function};
use crate::stubs::name_of_stub;
use crate::{Defined, Host};

pub(super) struct Loader<'l, 'a> {
    pub program: &'l Program<'a>,
    pub layout: &'l Layout<'a>,
    pub earlier: &'l FxHashMap<Box<[u8]>, Defined>,
    /// The program's `__dso_handle`.
    pub handle: usize,
    /// What a call reaches without a stub.
    pub near: Range<usize>,
    pub host: Host<'l>,
    pub libraries: Libraries,
    pub blocks: &'l ThreadBlocks,
}

type Found<T = usize> = std::result::Result<T, String>;

impl<'a> Loader<'_, 'a> {
    pub fn fill(&self, target: &Target, room: &mut Room<'_>) -> Result<()> {
        let mut slots = FxHashMap::default();
        for piece in self.program.pieces() {
            let (contents, address) = (self.program.contents(piece), self.layout.addresses[&piece]);
            let bytes = room.bytes(address, contents.bytes.len());
            bytes.copy_from_slice(&contents.bytes);
            let placed = Placed { target, program: self.program, piece, address: address as u64 };
            placed.relocate(bytes, |meaning, referent| {
                let Some(&slot) = self.layout.slots.get(&(meaning, referent)) else {
                    return self.direct(meaning, referent).map(|address| address as u64);
                };
                if let std::collections::hash_map::Entry::Vacant(entry) = slots.entry(slot) {
                    entry.insert(self.slot_contents(meaning, referent)?);
                }
                Ok(slot as u64)
            })?;
        }
        for (slot, words) in slots {
            let bytes: Vec<u8> = words.iter().flat_map(|word| word.to_ne_bytes()).collect();
            room.bytes(slot, words.len() * WORD).copy_from_slice(&bytes);
        }
        Ok(())
    }

    fn address(&self, meaning: Meaning<'a>) -> Found {
        match meaning {
            Meaning::At(piece, offset) => {
                let start = self.layout.addresses.get(&piece).ok_or("a symbol is in a section that is not loaded")?;
                Ok(start.wrapping_add(offset as usize))
            }
            Meaning::Absolute(number) => Ok(number as usize),
            Meaning::Missing { name: b"__dso_handle", .. } => Ok(self.handle),
            Meaning::Missing { name, is_weak } => (self.earlier.get(name).map(|defined| defined.address))
                .or_else(|| (self.host)(name))
                .or_else(|| self.libraries.find(name))
                .or(is_weak.then_some(0))
                .ok_or_else(|| undefined(name)),
        }
    }

    fn thread_offset(&self, meaning: Meaning<'a>) -> Found {
        if let Meaning::Missing { name, .. } = meaning {
            return Err(format!("the thread-local variable {}", undefined(name)));
        }
        Ok(self.address(meaning)?.wrapping_sub(self.layout.thread_local.start))
    }

    fn direct(&self, meaning: Meaning<'a>, referent: Referent) -> Found {
        match (referent, meaning) {
            (Referent::Callee, Meaning::Missing { name, .. }) => match self.address(meaning)? {
                address if self.near.contains(&address) => Ok(address),
                _ => self.address(self.program.named(&name_of_stub(name)).unwrap_or(meaning)),
            },
            (Referent::Address | Referent::Callee, _) => self.address(meaning),
            (Referent::ModuleOffset, _) => self.thread_offset(meaning),
            _ => {
                Err("code that is loaded into a running process must be position-independent, with dynamic TLS".into())
            }
        }
    }

    fn slot_contents(&self, meaning: Meaning<'a>, referent: Referent) -> Found<Vec<usize>> {
        Ok(match referent {
            Referent::ThreadIndexSlots if let Meaning::Missing { name, .. } = meaning => {
                let of_library = || self.libraries.find(name).map(|_| self.blocks.foreign(name));
                let earlier = self.earlier.get(name).and_then(|defined| defined.thread_index);
                earlier.or_else(of_library).ok_or_else(|| undefined(name))?.into()
            }
            Referent::ThreadIndexSlots => vec![self.blocks.handle(), self.thread_offset(meaning)?],
            Referent::ThreadDescriptor => {
                [vec![descriptor_function(), 0], self.slot_contents(meaning, Referent::ThreadIndexSlots)?].concat()
            }
            Referent::ModuleIndexSlots => vec![self.blocks.handle(), 0],
            _ => vec![self.address(meaning)?],
        })
    }
}
