//! The things that get registers: whole webs, parts of them, and temporaries for single operands.

use std::ops::Range;

use base::{IdxVec, Slice, index};

use crate::Input;
use crate::function::Value;
use crate::machine::{Class, Reg, RegSet};
use crate::points::{self, Chunk, Point};
use crate::sites::{Kind, Site};

index!(
    pub struct PieceId(u32);
);

/// Added to the length of a piece, so that among short ones the number of uses counts for more than the length.
const LENGTH_BIAS: f32 = 50.0;
/// The density of a piece that spilling would not shorten. Only a temporary is denser.
const IRREDUCIBLE: f32 = f32::MAX;

#[derive(Clone, Copy, Debug)]
pub struct Piece {
    /// The leader of its web.
    pub web: Value,
    pub extent: Slice,
    pub sites: Slice,
    pub allowed: RegSet,
    pub reg: Reg,
    /// What a register saves, in all and for each point.
    pub benefit: f32,
    pub density: f32,
    pub length: u32,
    /// Whether it is known to be all of its web.
    pub is_whole: bool,
    /// Whether it lies in one block.
    pub is_local: bool,
    /// Whether it only serves an operand of a value that is at home.
    pub is_temporary: bool,
    /// Whether some site has a fixed register or a partner.
    pub has_hints: bool,
    /// How many region splits led to it.
    pub generation: u8,
    pub evictions: u8,
    /// The cost of the holes that have been carved out of it.
    pub carved: f32,
}

#[derive(Default)]
pub struct Pieces {
    pub all: IdxVec<PieceId, Piece>,
    pub chunks: Vec<Chunk>,
    pub sites: Vec<Site>,
}

impl Pieces {
    #[inline]
    pub fn extent(&self, id: PieceId) -> &[Chunk] {
        self.all[id].extent.of(&self.chunks)
    }

    #[inline]
    pub fn sites(&self, id: PieceId) -> &[Site] {
        self.all[id].sites.of(&self.sites)
    }

    pub fn add(&mut self, input: Input, web: Value, extent: Slice, sites: Slice) -> PieceId {
        let mut allowed = input.webs.allowed(input.machine, input.function, web);
        let (mut benefit, mut has_hints, mut has_operand) = (0.0, false, false);
        for site in sites.of(&self.sites) {
            benefit += site.weight;
            has_hints |= site.has_hint();
            has_operand |= matches!(site.kind, Kind::Use | Kind::Def);
            if site.class != Class::NONE {
                allowed &= input.machine.class(site.class).members;
            }
        }
        let chunks = extent.of(&self.chunks);
        let (length, bounds) = (points::count(chunks), points::bounds(chunks));
        let is_local = bounds.end <= input.function.block_at(bounds.start).points().end;
        let is_irreducible = has_operand && bounds.len() <= 3 && sites.len > 1;
        let density = if is_irreducible { IRREDUCIBLE } else { benefit.max(0.0) / (length as f32 + LENGTH_BIAS) };
        self.all.push(Piece {
            web,
            extent,
            sites,
            allowed,
            reg: Reg::NONE,
            benefit,
            density,
            length,
            is_whole: false,
            is_local,
            is_temporary: false,
            has_hints,
            generation: 0,
            evictions: 0,
            carved: 0.0,
        })
    }

    /// A piece for the operands at `sites`, which may have any register in `allowed`.
    pub fn add_temporary(
        &mut self,
        input: Input,
        web: Value,
        at: Range<Point>,
        sites: Slice,
        allowed: RegSet,
    ) -> PieceId {
        let extent = Slice::append(&mut self.chunks, points::chunks_of(at));
        let id = self.add(input, web, extent, sites);
        self.all[id] = Piece { allowed, density: f32::INFINITY, is_temporary: true, ..self.all[id] };
        id
    }

    /// A new piece for the part of `id` within `range`, if there is any.
    pub fn clip(&mut self, input: Input, id: PieceId, range: Range<Point>) -> Option<PieceId> {
        let piece = self.all[id];
        let start = self.chunks.len();
        for Chunk { word, bits } in points::chunks_of(range.clone()) {
            let bits = bits & points::bits_at(self.extent(id), word);
            if bits != 0 {
                self.chunks.push(Chunk { word, bits });
            }
        }
        let extent = Slice::since(start, &self.chunks);
        let [first, end] = [range.start, range.end].map(|at| self.sites(id).partition_point(|site| site.point < at));
        let sites = Slice { start: piece.sites.start + first as u32, len: (end - first) as u32 };
        (!extent.is_empty()).then(|| self.add(input, piece.web, extent, sites))
    }

    /// A new piece for the part of `id` that is inside `mask` or outside it, if there is any.
    pub fn select(&mut self, input: Input, id: PieceId, mask: &[Chunk], inside: bool) -> Option<PieceId> {
        let piece = self.all[id];
        let (first_chunk, first_site) = (self.chunks.len(), self.sites.len());
        for index in piece.extent.range() {
            let Chunk { word, bits } = self.chunks[index];
            let masked = points::bits_at(mask, word);
            let bits = bits & if inside { masked } else { !masked };
            if bits != 0 {
                self.chunks.push(Chunk { word, bits });
            }
        }
        for index in piece.sites.range() {
            if points::contains(mask, self.sites[index].point) == inside {
                self.sites.push(self.sites[index]);
            }
        }
        let (extent, sites) = (Slice::since(first_chunk, &self.chunks), Slice::since(first_site, &self.sites));
        (!extent.is_empty()).then(|| self.add(input, piece.web, extent, sites))
    }
}
