//! Where each section and each slot of one load lies.

use std::ops::Range;

use link::{Meaning, Piece, Program};
use mc::{Section, SectionFlags, SectionKind};
use rustc_hash::FxHashMap;
use target::Target;
use target::object::Referent;

use crate::memory::{Regions, Room};
use crate::process::Tables;

pub(super) const WORD: usize = size_of::<usize>();
/// The zeros that end the entries of `.eh_frame`.
const TERMINATOR: usize = 4;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Segment {
    Code,
    Constants,
    ThreadLocal,
    Variables,
}

impl Segment {
    fn of(section: &Section) -> Self {
        match section {
            _ if section.has(SectionFlags::THREAD_LOCAL) => Self::ThreadLocal,
            _ if section.is_code() => Self::Code,
            _ if section.has(SectionFlags::WRITABLE) => Self::Variables,
            _ => Self::Constants,
        }
    }

    /// The first values of thread-local variables are constants, and so are the slots.
    fn region(self) -> usize {
        [0, 1, 1, 2][self as usize]
    }
}

/// Until [`Self::move_to`], each address counts from the start of its region, which is a multiple of `alignment`.
#[derive(Default)]
pub(super) struct Layout<'a> {
    pub addresses: FxHashMap<Piece, usize>,
    pub slots: FxHashMap<(Meaning<'a>, Referent), usize>,
    pub thread_local: Range<usize>,
    pub sizes: Regions<usize>,
    pub alignment: usize,
}

impl<'a> Layout<'a> {
    pub fn new(target: &Target, program: &Program<'a>) -> Self {
        let mut pieces: Vec<_> = program.pieces().collect();
        pieces.sort_by_key(|&piece| program.leader(piece));
        let alignment = pieces.iter().map(|&piece| program.contents(piece).alignment as usize).fold(WORD, usize::max);
        let mut layout = Self { alignment, ..Self::default() };
        layout.thread_local = 0..layout.add(program, &pieces, Segment::ThreadLocal);
        layout.add_slots(target, program);
        for segment in [Segment::Code, Segment::Constants, Segment::Variables] {
            layout.add(program, &pieces, segment);
        }
        layout
    }

    /// Lays out the pieces of a segment, and returns its end.
    fn add(&mut self, program: &Program<'_>, pieces: &[Piece], segment: Segment) -> usize {
        let end = &mut self.sizes[segment.region()];
        for &piece in pieces.iter().filter(|&&piece| Segment::of(program.section(piece)) == segment) {
            let contents = program.contents(piece);
            let start = end.next_multiple_of(contents.alignment as usize);
            self.addresses.insert(piece, start);
            let terminator = if contents.section == Section::EH_FRAME { TERMINATOR } else { 0 };
            *end =
                start.saturating_add(contents.size as usize + terminator).max((segment == Segment::ThreadLocal).into());
        }
        *end
    }

    fn add_slots(&mut self, target: &Target, program: &Program<'a>) {
        let end = &mut self.sizes[Segment::Constants.region()];
        for piece in program.pieces() {
            for reloc in &program.contents(piece).relocations {
                let referent = target.object.referent(target.object.relocations[reloc.kind].modifier);
                let words = match referent {
                    Referent::AddressSlot => 1,
                    Referent::ThreadIndexSlots | Referent::ModuleIndexSlots => 2,
                    // The pair of slots follows.
                    Referent::ThreadDescriptor => 4,
                    _ => continue,
                };
                self.slots.entry((program.meaning(piece.input, reloc.symbol), referent)).or_insert_with(|| {
                    *end = end.next_multiple_of(WORD) + words * WORD;
                    *end - words * WORD
                });
            }
        }
    }

    pub fn move_to(&mut self, program: &Program<'_>, room: &Room<'_>) {
        let start = |segment: Segment| room.ranges[segment.region()].start;
        self.addresses.iter_mut().for_each(|(&piece, address)| *address += start(Segment::of(program.section(piece))));
        self.slots.values_mut().for_each(|address| *address += start(Segment::Constants));
        self.thread_local = start(Segment::ThreadLocal)..start(Segment::ThreadLocal) + self.thread_local.end;
    }

    /// Reads the constructors and destructors out of the relocated pieces.
    pub fn tables(&self, program: &Program<'_>, room: &mut Room<'_>) -> Tables {
        let mut functions = |kind| {
            let mut pieces: Vec<_> = program
                .pieces()
                .filter(|&piece| program.section(piece).kind == kind && !program.is_discarded(piece))
                .collect();
            pieces.sort_by_key(|&piece| link::priority(program.section(piece)));
            let mut found = Vec::new();
            for piece in pieces {
                let array = room.bytes(self.addresses[&piece], program.contents(piece).bytes.len());
                found.extend(array.as_chunks().0.iter().map(|&word| usize::from_ne_bytes(word)));
            }
            found
        };
        let frames = program.pieces().filter(|&piece| program.contents(piece).section == Section::EH_FRAME);
        Tables {
            constructors: [SectionKind::EarlyConstructors, SectionKind::Constructors].map(&mut functions).concat(),
            destructors: functions(SectionKind::Destructors),
            frames: frames.map(|piece| self.addresses[&piece]).collect(),
        }
    }
}
