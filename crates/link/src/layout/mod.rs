//! Where everything goes in the memories of a bare machine.
//!
//! A *plan* is a list of a script's commands in which every kept piece has its place. It comes from the user's script
//! ([`matching`]) or is the default one ([`standard`]), and from then on nothing tells the two apart. A [`pass`] carries
//! it out from the top. What a command needs from further down, it takes from the pass before, so passes are repeated
//! until one changes nothing. Only the complaints of that one count.

mod checks;
mod evaluate;
mod matching;
mod pass;
mod regions;
mod standard;
mod start;

use std::collections::BTreeMap;
use std::ops::Range;

use base::Result;
use rustc_hash::FxHashMap;
use target::system::Memory;

pub(crate) use self::matching::Rules;
pub use self::start::{Preparation, preparation};
use crate::keep::Kept;
use crate::program::Piece;
use crate::script::{Command, Output, Site};
use evaluate::Value;

const MOST_PASSES: usize = 50;

pub(crate) struct Plan<'a> {
    pub kept: &'a Kept<'a>,
    /// The script's regions, as yet without their bounds, or else the given memories.
    memories: Vec<Memory>,
    commands: Vec<Command>,
    /// The table in which the start-up code finds what to copy and to clear, if it has one.
    pub table: Option<Piece>,
}

/// A complaint that may go away in a later pass.
#[derive(Clone, PartialEq)]
pub(crate) struct Fault(pub Site, pub String);

/// An output section, or as much of it as lies between two obstacles.
#[derive(Clone, Default, PartialEq)]
pub(crate) struct Part {
    /// Among the plan's commands.
    command: usize,
    pub address: u64,
    pub load_address: u64,
    pub size: u64,
    pub alignment: u64,
    /// Whether an image has it.
    pub has_bytes: bool,
    pub region: Option<usize>,
    pub load_region: Option<usize>,
    pub pieces: Vec<Piece>,
    /// Addresses that belong to no piece, and the bytes that are repeated there.
    pub patches: Vec<(Range<u64>, Vec<u8>)>,
}

impl Part {
    pub fn end(&self) -> u64 {
        self.address.saturating_add(self.size)
    }

    pub fn is_copied(&self) -> bool {
        self.has_bytes && self.size > 0 && (self.load_address, self.load_region) != (self.address, self.region)
    }
}

#[derive(Default, PartialEq)]
pub(crate) struct Layout {
    /// The addresses of each region.
    bounds: Vec<Range<u64>>,
    pub parts: Vec<Part>,
    /// The part and the address of each piece.
    pub homes: FxHashMap<Piece, (usize, u64)>,
    /// A `PROVIDE` that cannot be worked out does no harm until its symbol is used.
    pub symbols: BTreeMap<String, std::result::Result<Value, Fault>>,
    /// For each name of an output section, its first part and the size of all.
    sections: BTreeMap<String, (usize, u64)>,
    /// What the location counter was advanced over, between sections.
    skipped: Vec<Range<u64>>,
    /// The entries of the plan's table.
    pub ranges: Vec<[u64; 3]>,
    fault: Option<Fault>,
}

impl<'a> Plan<'a> {
    pub fn new(kept: &'a Kept<'a>, given: &[Memory]) -> Result<Self> {
        let (script, memories) = (kept.script, regions::memories(kept.target, kept.script, given));
        let mut commands = match script.has_sections() {
            true => matching::plan(kept)?,
            false => script.commands.iter().cloned().chain(standard::plan(kept, &memories)?).collect(),
        };
        standard::override_starts(script, &mut commands)?;
        Ok(Self { kept, memories, commands, table: start::table(kept) })
    }

    pub fn output(&self, part: &Part) -> &Output {
        match &self.commands[part.command] {
            Command::Output(output) => output,
            _ => unreachable!("only output sections have parts"),
        }
    }

    pub fn error(&self, Fault(site, message): &Fault) -> base::Diagnostic {
        self.kept.script.error(*site, message)
    }

    /// Also gives the memories their bounds.
    pub fn carry_out(&mut self) -> Result<Layout> {
        let mut previous = Layout::default();
        for _ in 0..MOST_PASSES {
            let layout = pass::run(self, &previous);
            if layout == previous {
                for (memory, bounds) in self.memories.iter_mut().zip(&layout.bounds) {
                    (memory.origin, memory.size) = (bounds.start, bounds.end - bounds.start);
                }
                return self.check(&layout).map(|()| layout);
            }
            previous = layout;
        }
        Err(self.never_settles(&previous, &pass::run(self, &previous)))
    }
}
