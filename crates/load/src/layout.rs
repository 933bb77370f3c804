//! Where each section and each slot lies in the mapping.

use std::ops::Range;

use link::{Meaning, Piece, Program};
use mc::{Section, SectionFlags, SectionKind};
use rustc_hash::FxHashMap;
use target::Target;
use target::object::Referent;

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

/// Everything is an offset from an address that is a multiple of `alignment`.
#[derive(Default)]
pub(super) struct Layout<'a> {
    pub offsets: FxHashMap<Piece, usize>,
    pub slots: FxHashMap<(Meaning<'a>, Referent), usize>,
    pub code: Range<usize>,
    /// All else that is read-only.
    pub constants: Range<usize>,
    pub thread_local: Range<usize>,
    pub size: usize,
    pub alignment: usize,
}

fn segment(section: &Section) -> Segment {
    match section {
        _ if section.has(SectionFlags::THREAD_LOCAL) => Segment::ThreadLocal,
        _ if section.is_code() => Segment::Code,
        _ if section.has(SectionFlags::WRITABLE) => Segment::Variables,
        _ => Segment::Constants,
    }
}

/// In the order in which they are laid out.
fn pieces_of(program: &Program<'_>, wanted: Segment) -> Vec<Piece> {
    let mut pieces: Vec<_> = program.pieces().filter(|&piece| segment(program.section(piece)) == wanted).collect();
    pieces.sort_by_key(|&piece| program.leader(piece));
    pieces
}

impl<'a> Layout<'a> {
    pub fn new(target: &Target, program: &Program<'a>, page_size: usize) -> Self {
        let alignment =
            program.pieces().map(|piece| program.contents(piece).alignment as usize).fold(page_size, usize::max);
        let mut layout = Self { alignment, ..Self::default() };
        layout.code = layout.add(program, Segment::Code);
        layout.add_slots(target, program);
        layout.add(program, Segment::Constants);
        layout.thread_local = layout.add(program, Segment::ThreadLocal);
        layout.constants = layout.code.end..layout.size;
        layout.thread_local.end = layout.thread_local.start + layout.extent(program, Segment::ThreadLocal);
        layout.add(program, Segment::Variables);
        layout
    }

    /// Lays out a segment, up to the start of the next.
    fn add(&mut self, program: &Program<'_>, wanted: Segment) -> Range<usize> {
        let start = self.size;
        for piece in pieces_of(program, wanted) {
            let contents = program.contents(piece);
            let offset = self.size.next_multiple_of(contents.alignment as usize);
            self.offsets.insert(piece, offset);
            self.size =
                offset + contents.size as usize + if contents.section == Section::EH_FRAME { TERMINATOR } else { 0 };
        }
        self.size = self.size.next_multiple_of(self.alignment);
        start..self.size
    }

    /// The size of a segment without its padding.
    fn extent(&self, program: &Program<'_>, wanted: Segment) -> usize {
        let mut pieces = pieces_of(program, wanted).into_iter();
        let Some(first) = pieces.next() else { return 0 };
        let last = pieces.next_back().unwrap_or(first);
        (self.offsets[&last] + program.contents(last).size as usize - self.offsets[&first]).max(1)
    }

    fn add_slots(&mut self, target: &Target, program: &Program<'a>) {
        for piece in program.pieces() {
            for reloc in &program.contents(piece).relocations {
                let referent = target.object.referent(target.object.relocations[reloc.kind].modifier);
                let words = match referent {
                    Referent::AddressSlot => 1,
                    Referent::ThreadIndexSlots | Referent::ModuleIndexSlots => 2,
                    _ => continue,
                };
                self.slots.entry((program.meaning(piece.input, reloc.symbol), referent)).or_insert_with(|| {
                    self.size += words * WORD;
                    self.size - words * WORD
                });
            }
        }
    }

    /// Reads the constructors and destructors out of the relocated `image`, which is at `base`.
    pub fn tables(&self, program: &Program<'_>, image: &[u8], base: usize) -> Tables {
        let functions = |kind| {
            let mut pieces: Vec<_> = program
                .pieces()
                .filter(|&piece| program.section(piece).kind == kind && !program.is_discarded(piece))
                .collect();
            pieces.sort_by_key(|&piece| link::priority(program.section(piece)));
            let arrays =
                pieces.into_iter().map(|piece| &image[self.offsets[&piece]..][..program.contents(piece).bytes.len()]);
            arrays.flat_map(|array| array.as_chunks().0).map(|&word| usize::from_ne_bytes(word)).collect::<Vec<_>>()
        };
        let frames = program.pieces().filter(|&piece| program.contents(piece).section == Section::EH_FRAME);
        Tables {
            constructors: [SectionKind::EarlyConstructors, SectionKind::Constructors].map(functions).concat(),
            destructors: functions(SectionKind::Destructors),
            frames: frames.map(|piece| base + self.offsets[&piece]).collect(),
            handle: base,
        }
    }
}
