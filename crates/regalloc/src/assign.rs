//! Gives registers to pieces.
//!
//! Every web is tried whole before any is split, so that splitting sees nearly all the interference there will be.
//! Splitting goes from the densest piece down, and may push out the long pieces that are much sparser still.
//! A piece evicts only sparser ones, and a bounded number of times; splitting only makes smaller pieces; a temporary
//! evicts anything but a temporary with no more choice than itself. So the process ends.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use base::{IdxVec, Slice};
use smallvec::SmallVec;

use crate::Input;
use crate::allocation::{Allocation, Location, OutOfRegisters};
use crate::function::Value;
use crate::machine::{Reg, RegSet};
use crate::matrix::Matrix;
use crate::pieces::{Piece, PieceId, Pieces};
use crate::points::{self, Chunk};
use crate::region::Regions;
use crate::sites::{Kind, Site, Sites};

/// After this many evictions a piece no longer evicts others.
const MOST_EVICTIONS: u8 = 4;
/// A register that holds more rivals than this is not worth clearing.
const MOST_RIVALS: usize = 10;
/// The share of a piece's benefit that holes may eat up before it is evicted and split anew.
const CARVING_ALLOWANCE: f32 = 0.05;
/// A region split may push out a piece whose density is below this share of its own.
const SPARSER: f32 = 0.5;
/// What a shorter instruction is worth beside a copy that is saved.
const FAINT_HINT: f32 = 0.05;
/// What saving and restoring a preserved register costs, for each call of the function.
pub const SAVE_COST: f32 = 1.5;
/// A piece with more points than this for each use leaves the registers with short encodings to busier ones.
const SELDOM: u32 = 24;

type Hints = SmallVec<[(Reg, f32); 4]>;
type Rivals = SmallVec<[PieceId; MOST_RIVALS]>;

/// A rank and a piece, in one word so that they sort quickly.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Ranked(u64);

impl Ranked {
    fn new(rank: u32, piece: PieceId) -> Self {
        Self(u64::from(rank) << 32 | u64::from(piece.0))
    }

    fn piece(self) -> PieceId {
        PieceId(self.0 as u32)
    }
}

#[derive(Clone, Copy, Default)]
pub struct WebState {
    /// The register that a piece of the web got last; until then, one that it would like.
    pub reg: Reg,
    /// How often its values are defined, which bounds what storing them costs.
    pub definitions: f32,
}

#[derive(Default)]
pub struct Assigner {
    pub pieces: Pieces,
    pub matrix: Matrix,
    pub webs: IdxVec<Value, WebState>,
    /// Pieces to try before anything else.
    pub urgent: Vec<PieceId>,
    /// Pieces that did not fit, the densest first.
    deferred: BinaryHeap<(u32, PieceId)>,
    /// Preserved registers that nothing has used yet.
    pub untouched: RegSet,
    pub regions: Regions,
    pub mask: Vec<Chunk>,
    /// For each instruction, whether one of its operands is in memory.
    pub folded: base::BitSet,
    pub sites: Sites,
    /// At first the webs in the order in which to try them; then the pieces that are not firm, the densest last.
    order: Vec<Ranked>,
    /// How many pieces there were at first, among them one for each web.
    first_round: usize,
    is_splitting: bool,
}

impl Assigner {
    pub fn run(&mut self, input: Input, out: &mut Allocation) -> Result<(), OutOfRegisters> {
        self.start(input);
        for index in 0..self.order.len() {
            self.urgent.push(self.order[index].piece());
            self.place_urgent(input)?;
        }
        self.place_urgent(input)?;
        if !self.deferred.is_empty() {
            self.start_splitting(input);
        }
        while let Some((_, id)) = self.deferred.pop() {
            self.harden(input, SPARSER * self.pieces.all[id].density);
            if !self.try_to_place(input, id) {
                self.split(input, id);
            }
            self.place_urgent(input)?;
        }
        self.mend_hints(input);
        self.record(input, out);
        self.note_unsettled();
        Ok(())
    }

    /// Makes a piece of each web. Those that span blocks go first, the longest ahead; then the others, in order.
    fn start(&mut self, input: Input) {
        let function = input.function;
        self.regions.reset(function);
        self.untouched = function.preserved;
        self.is_splitting = false;
        self.urgent.clear();
        self.deferred.clear();
        self.folded.clear();
        self.order.clear();
        self.pieces.all.clear();
        self.pieces.all.reserve(5 * function.values.len() / 4);
        self.pieces.chunks.clear();
        self.sites.collect(input, &mut self.pieces.sites);
        self.matrix.reset(input.machine, function, &self.sites.pinned);
        self.webs.reset(function.values.len(), WebState::default());
        for web in function.values.ids().filter(|&value| input.webs.leader(value) == value) {
            // A constant that only goes to fixed registers and parameters is made there.
            if let [Site { kind: Kind::OptionalDef, point, .. }] = *self.sites.of_web[web].of(&self.pieces.sites) {
                self.sites.unsettled.insert(point as usize / 2);
                continue;
            }
            let filled = input.webs.extent(input.liveness, web).iter().filter(|chunk| chunk.bits != 0);
            let extent = Slice::append(&mut self.pieces.chunks, filled.copied());
            let is_homebound = input.liveness.is_homebound(web);
            if extent.is_empty() && !is_homebound {
                continue;
            }
            let id = self.pieces.add(input, web, extent, self.sites.of_web[web]);
            if is_homebound {
                self.send_home(input, id, self.sites.of_web[web]);
                continue;
            }
            self.pieces.all[id].is_whole = true;
            let piece = &self.pieces.all[id];
            if piece.has_hints {
                let fixed = self.pieces.sites(id).iter().filter(|site| site.fixed != Reg::NONE);
                self.webs[web].reg =
                    fixed.max_by_key(|site| site.weight.to_bits()).map_or(Reg::NONE, |site| site.fixed);
            }
            let group = u32::from(piece.is_local) << 1 | u32::from(self.webs[web].reg == Reg::NONE);
            let within = if piece.is_local { points::bounds(self.pieces.extent(id)).start } else { !piece.length };
            self.order.push(Ranked::new(group << 30 | within & u32::MAX >> 2, id));
        }
        self.first_round = self.pieces.all.len();
        self.order.sort_unstable();
    }

    fn start_splitting(&mut self, input: Input) {
        self.is_splitting = true;
        self.order.clear();
        for (id, piece) in self.pieces.all.entries().filter(|(_, piece)| piece.reg != Reg::NONE) {
            if piece.is_local {
                self.matrix.harden(input.machine, piece.reg, self.pieces.extent(id));
            } else {
                self.order.push(Ranked::new(piece.density.to_bits(), id));
            }
        }
        self.order.sort_unstable();
    }

    /// Keeps region splits from pushing out the pieces of at least this density.
    fn harden(&mut self, input: Input, density: f32) {
        let least = Ranked::new(density.to_bits(), PieceId(0));
        while let Some(id) = self.order.pop_if(|entry| *entry >= least).map(Ranked::piece) {
            if let Some(reg) = self.pieces.all[id].reg.some() {
                self.matrix.harden(input.machine, reg, self.pieces.extent(id));
            }
        }
    }

    fn place_urgent(&mut self, input: Input) -> Result<(), OutOfRegisters> {
        while let Some(id) = self.urgent.pop() {
            let piece = self.pieces.all[id];
            if !piece.is_temporary && piece.benefit <= 0.0 && input.function.values[piece.web].remat_cost.is_some() {
                self.isolate_blocks(input, id);
            } else if self.is_splitting && !piece.is_temporary || !self.try_to_place(input, id) {
                if piece.is_temporary {
                    let site = self.pieces.sites(id)[0];
                    let class = site.class.some().unwrap_or(input.function.values[piece.web].class);
                    return Err(OutOfRegisters { inst: site.point / 2, class });
                }
                self.deferred.push((piece.density.to_bits(), id));
            }
        }
        Ok(())
    }

    fn try_to_place(&mut self, input: Input, id: PieceId) -> bool {
        let open = self.pieces.all[id].allowed - self.matrix.lost_to_calls(self.pieces.extent(id));
        let reg = self.free_register(input, id, open).or_else(|| self.clear_register(input, id, open));
        reg.map(|reg| self.place(input, id, reg)).is_some()
    }

    pub fn place(&mut self, input: Input, id: PieceId, reg: Reg) {
        self.matrix.occupy(input.machine, reg, id, self.pieces.extent(id));
        if self.is_splitting {
            self.matrix.harden(input.machine, reg, self.pieces.extent(id));
        }
        self.untouched = self.untouched - input.machine.overlaps(reg);
        let piece = &mut self.pieces.all[id];
        piece.reg = reg;
        if !piece.is_temporary {
            self.webs[piece.web].reg = reg;
        }
    }

    /// Those of the `open` registers that would save copies, the best first.
    fn hints(&self, input: Input, id: PieceId, open: RegSet) -> Hints {
        let piece = &self.pieces.all[id];
        let mut hints = Hints::new();
        let mut known = RegSet::EMPTY;
        let mut add = |reg: Reg, weight: f32| {
            if known.contains(reg) {
                hints.iter_mut().filter(|hint| hint.0 == reg).for_each(|hint| hint.1 += weight);
            } else if open.contains(reg) {
                known |= RegSet::of(reg);
                hints.push((reg, weight));
            }
        };
        if piece.has_hints {
            for site in self.pieces.sites(id).iter().filter(|site| site.has_hint()) {
                let mut reg = site.partner.some().map_or(site.fixed, |partner| self.webs[partner].reg);
                if input.machine.has_pairs()
                    && !piece.allowed.contains(reg)
                    && let Some(half) = input.function.insts[site.point as usize / 2].copied_half
                {
                    reg = input.machine.counterpart(reg, half.into());
                }
                add(reg, site.weight.abs() * if site.is_faint { FAINT_HINT } else { 1.0 });
            }
        }
        add(self.webs[piece.web].reg, 0.0);
        if hints.len() > 1 {
            hints.sort_unstable_by_key(|hint| Reverse(hint.1.to_bits()));
        }
        hints
    }

    /// The `allowed` registers: those of a web's class in order of preference, and whatever else a temporary may have.
    pub fn candidates(input: Input<'_>, web: Value, allowed: RegSet) -> impl Iterator<Item = Reg> {
        let class = input.machine.class(input.function.values[web].class);
        class.order.iter().copied().filter(move |&reg| allowed.contains(reg)).chain((allowed - class.members).iter())
    }

    fn free_register(&self, input: Input, id: PieceId, open: RegSet) -> Option<Reg> {
        let piece = &self.pieces.all[id];
        let (extent, sites) = (self.pieces.extent(id), self.pieces.sites(id));
        let is_free = |&reg: &Reg| self.matrix.is_free(reg, extent, sites);
        if (piece.has_hints || self.webs[piece.web].reg != Reg::NONE)
            && let Some(reg) = self.hints(input, id, open).iter().map(|hint| hint.0).find(is_free)
        {
            return Some(reg);
        }
        let class = input.machine.class(input.function.values[piece.web].class);
        let among = |some: RegSet| {
            let order = if some.is_empty() { &[][..] } else { &class.order };
            let usual = order.iter().copied().find(|reg| some.contains(*reg) && is_free(reg));
            usual.or_else(|| (some - class.members).iter().find(is_free))
        };
        let is_seldom_named = piece.length / SELDOM > piece.sites.len;
        let costly = is_seldom_named.then(|| among((open - self.untouched) & input.machine.costly));
        (costly.flatten().or_else(|| among(open - self.untouched)))
            .or_else(|| among(open & self.untouched).filter(|_| Self::is_worth_a_save(input, piece)))
    }

    fn is_worth_a_save(input: Input, piece: &Piece) -> bool {
        piece.is_temporary
            || input.function.values[piece.web].remat_cost.is_none()
            || piece.benefit > SAVE_COST * input.function.blocks[0].frequency
    }

    /// Finds the register whose tenants are the sparsest and evicts them, if they are all sparser than `id`.
    fn clear_register(&mut self, input: Input, id: PieceId, open: RegSet) -> Option<Reg> {
        let piece = self.pieces.all[id];
        if piece.evictions >= MOST_EVICTIONS && !piece.is_temporary {
            return None;
        }
        let (extent, sites) = (self.pieces.extent(id), self.pieces.sites(id));
        let mut best: Option<(Reg, Rivals)> = None;
        let mut limit = piece.density;
        for reg in Self::candidates(input, piece.web, open - self.untouched) {
            let (mut rivals, mut densest) = (Rivals::new(), 0.0_f32);
            let is_clearable = self.matrix.is_unreserved(reg, extent, sites)
                && self.matrix.all_rivals(reg, extent, |rival| {
                    if rivals.contains(&rival) {
                        return true;
                    }
                    let other = &self.pieces.all[rival];
                    let yields = piece.is_temporary
                        && best.is_none()
                        && input.machine.choice(other.allowed) > input.machine.choice(piece.allowed);
                    densest = densest.max(other.density);
                    rivals.push(rival);
                    (other.density < limit || yields) && rivals.len() < MOST_RIVALS
                });
            if is_clearable {
                limit = densest;
                best = Some((reg, rivals));
            }
        }
        let (reg, rivals) = best?;
        for rival in rivals {
            if !(piece.is_local && self.carve(input, rival, id)) {
                self.evict(input, rival);
            }
        }
        Some(reg)
    }

    fn remove(&mut self, input: Input, id: PieceId) {
        let reg = std::mem::take(&mut self.pieces.all[id].reg);
        self.matrix.vacate(input.machine, reg, id, self.pieces.extent(id).iter().copied());
    }

    pub fn evict(&mut self, input: Input, id: PieceId) {
        self.remove(input, id);
        let piece = &mut self.pieces.all[id];
        piece.evictions = piece.evictions.saturating_add(1);
        self.urgent.push(id);
    }

    /// Sends `victim` home just around the local piece `intruder`, if that costs little of what it is worth. A value
    /// that matters in hot code thus keeps its register when some cold block is crowded.
    fn carve(&mut self, input: Input, victim: PieceId, intruder: PieceId) -> bool {
        let piece = self.pieces.all[victim];
        let needed = points::bounds(self.pieces.extent(intruder));
        let block = input.function.block_at(needed.start);
        let carved = piece.carved + 2.0 * block.frequency;
        if piece.is_local || carved > CARVING_ALLOWANCE * piece.benefit {
            return false;
        }
        let sites = self.pieces.sites(victim);
        let next = sites.partition_point(|site| site.point < needed.start & !1);
        let after_previous = sites[..next].last().map_or(0, |site| (site.point | 1) + 1);
        let before_next = sites.get(next).map_or(u32::MAX, |site| site.point & !1);
        let hole = after_previous.max(block.points().start + 2)..before_next.min(block.points().end - 2);
        if needed.start < hole.start || needed.end > hole.end {
            return false;
        }
        self.matrix.vacate(input.machine, piece.reg, victim, points::chunks_of(hole.clone()));
        points::remove(piece.extent.of_mut(&mut self.pieces.chunks), hole);
        self.pieces.all[victim] = Piece { carved, is_whole: false, ..piece };
        true
    }

    /// Moves pieces to registers that save more copies, now that their partners have been placed.
    fn mend_hints(&mut self, input: Input) {
        for id in self.pieces.all.ids() {
            let piece = &self.pieces.all[id];
            if !piece.has_hints || piece.reg == Reg::NONE {
                continue;
            }
            let hints = self.hints(input, id, piece.allowed - self.matrix.lost_to_calls(self.pieces.extent(id)));
            let current = hints.iter().find(|hint| hint.0 == piece.reg).map_or(0.0, |hint| hint.1);
            let mut better = hints.iter().take_while(|hint| hint.1 > current).map(|hint| hint.0);
            if let Some(reg) =
                better.find(|&reg| self.matrix.is_free(reg, self.pieces.extent(id), self.pieces.sites(id)))
            {
                self.remove(input, id);
                self.place(input, id, reg);
            }
        }
    }

    /// Notes the instructions at which a web is that has no one register for all its operands.
    fn note_unsettled(&mut self) {
        let wholes = &self.pieces.all.as_slice()[..self.first_round];
        for piece in wholes.iter().filter(|piece| !piece.is_whole || piece.reg == Reg::NONE) {
            for site in piece.sites.of(&self.pieces.sites) {
                self.sites.unsettled.insert(site.point as usize / 2);
            }
        }
    }

    fn record(&self, input: Input, out: &mut Allocation) {
        for (id, piece) in self.pieces.all.entries().filter(|(_, piece)| piece.reg != Reg::NONE) {
            out.used |= input.machine.overlaps(piece.reg);
            for site in self.pieces.sites(id) {
                if matches!(site.kind, Kind::Use | Kind::Def | Kind::OptionalDef) {
                    out.locations[site.operand as usize] = Location::Reg(piece.reg);
                }
            }
        }
    }
}
