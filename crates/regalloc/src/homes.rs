//! Where each web is at each point once assignment is over, and the stack slots of those that go home.

use std::ops::Range;

use base::{IdxVec, Slice};

use crate::Input;
use crate::allocation::{Allocation, Location, Slot, SlotShape};
use crate::function::Value;
use crate::machine::Reg;
use crate::pieces::Pieces;
use crate::points::{self, Chunk, Point};

/// How many slots are tried for a web before it gets a new one.
const MOST_PROBES: usize = 32;

/// Consecutive points that a web spends in a register.
#[derive(Clone, Copy)]
pub struct Stay {
    pub web: Value,
    pub start: Point,
    pub end: Point,
    pub reg: Reg,
}

#[derive(Clone, Copy, Default)]
struct Whereabouts {
    /// The register that holds the web throughout, if one does. Otherwise it has `stays`.
    reg: Reg,
    stays: Slice,
    slot: Slot,
}

#[derive(Default)]
pub struct Homes {
    webs: IdxVec<Value, Whereabouts>,
    stays: Vec<Stay>,
    /// The points at which each slot is in use. Entries past the last slot only keep their memory.
    occupied: Vec<Vec<Chunk>>,
    next_probe: usize,
}

impl Homes {
    pub fn build(&mut self, input: Input, pieces: &Pieces, out: &mut Allocation) {
        self.webs.reset(input.function.values.len(), Whereabouts::default());
        self.stays.clear();
        for (id, piece) in pieces.all.entries().filter(|(_, piece)| piece.reg != Reg::NONE && !piece.is_temporary) {
            let (web, reg, extent) = (piece.web, piece.reg, pieces.extent(id));
            if piece.is_whole || points::count(extent) == points::count(input.webs.extent(input.liveness, web)) {
                self.webs[web].reg = reg;
            } else {
                self.stays.extend(points::runs(extent).map(|run| Stay { web, start: run.start, end: run.end, reg }));
            }
        }
        self.stays.sort_unstable_by_key(|stay| (stay.web, stay.start));
        let mut start = 0;
        for stays in self.stays.chunk_by(|a, b| a.web == b.web) {
            self.webs[stays[0].web].stays = Slice { start, len: stays.len() as u32 };
            start += stays.len() as u32;
        }
        self.next_probe = 0;
        let mut homebound = Vec::new();
        for (web, info) in input.function.values.entries() {
            if self.is_whole(web) || input.webs.leader(web) != web || info.remat_cost.is_some() {
                continue;
            }
            let extent = input.webs.extent(input.liveness, web);
            if input.liveness.is_homebound(web) {
                homebound.push(web);
            } else if self.stays(web).iter().map(|stay| stay.end - stay.start).sum::<u32>() < points::count(extent) {
                self.webs[web].slot = self.find_slot(input, web, extent, out);
            }
        }
        for web in homebound {
            let class = input.machine.class(input.function.values[web].class);
            self.webs[web].slot = out.slots.push(SlotShape { size: class.size, align: class.align });
        }
    }

    fn find_slot(&mut self, input: Input, web: Value, extent: &[Chunk], out: &mut Allocation) -> Slot {
        let classes = input.webs.members(web).map(|value| input.machine.class(input.function.values[value].class));
        let shape = classes.fold(SlotShape { size: 0, align: 1 }, |shape, class| SlotShape {
            size: shape.size.max(class.size),
            align: shape.align.max(class.align),
        });
        let count = out.slots.len();
        let probes = if input.function.keeps_slots_apart { 0 } else { count.min(MOST_PROBES) };
        let mut probed = (0..probes).map(|probe| (self.next_probe + probe) % count);
        let fits =
            |&index: &usize| out.slots[Slot(index as u32)] == shape && !points::overlap(&self.occupied[index], extent);
        if let Some(index) = probed.find(fits) {
            points::unite(&mut self.occupied[index], extent);
            return Slot(index as u32);
        }
        if count > MOST_PROBES {
            self.next_probe = (self.next_probe + MOST_PROBES) % count;
        }
        if count == self.occupied.len() {
            self.occupied.push(Vec::new());
        }
        extent.clone_into(&mut self.occupied[count]);
        out.slots.push(shape)
    }

    /// The register that holds the web throughout, or `NONE`.
    #[inline]
    pub fn whole(&self, web: Value) -> Reg {
        self.webs[web].reg
    }

    #[inline]
    pub fn is_whole(&self, web: Value) -> bool {
        self.webs[web].reg != Reg::NONE
    }

    /// In order; none for a web that is whole.
    #[inline]
    pub fn stays(&self, web: Value) -> &[Stay] {
        self.webs[web].stays.of(&self.stays)
    }

    /// Whether any web is in a register for only a part of its life.
    pub fn has_stays(&self) -> bool {
        !self.stays.is_empty()
    }

    #[inline]
    pub fn home(&self, web: Value) -> Location {
        self.webs[web].slot.some().map_or(Location::Nowhere, Location::Slot)
    }

    /// The points around `point` at which a web that is not whole is where it is at `point`.
    #[inline]
    pub fn same_place(&self, web: Value, point: Point) -> Range<Point> {
        let stays = self.stays(web);
        let index = stays.partition_point(|stay| stay.end <= point);
        match stays.get(index) {
            Some(stay) if stay.start <= point => stay.start..stay.end,
            next => stays[..index].last().map_or(0, |stay| stay.end)..next.map_or(Point::MAX, |stay| stay.start),
        }
    }

    /// Where the web is at `point`, at which it is live.
    #[inline]
    pub fn location(&self, web: Value, point: Point) -> Location {
        if let Some(reg) = self.webs[web].reg.some() {
            return Location::Reg(reg);
        }
        let stays = self.stays(web);
        match stays.get(stays.partition_point(|stay| stay.end <= point)) {
            Some(stay) if stay.start <= point => Location::Reg(stay.reg),
            _ => self.home(web),
        }
    }
}
