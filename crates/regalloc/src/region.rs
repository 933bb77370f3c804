//! Finds the part of a piece that is best off in a register which is not free throughout.
//!
//! The piece becomes a graph. Its nodes are the instructions that hold sites, and the *junctions*: sets of block ends
//! and starts that edges join, where no move can go that could not go as cheaply into a block. Its links are the
//! stretches between nodes, and the critical edges. A minimum cut then weighs what the sites save against the stores
//! and reloads at the borders, which puts those outside loops and into cold paths.

use std::ops::Range;

use smallvec::SmallVec;

use crate::Input;
use crate::assign::Assigner;
use crate::cut::Cut;
use crate::function::{Block, Function};
use crate::machine::{Reg, RegSet};
use crate::matrix::{Level, Matrix};
use crate::pieces::{PieceId, Pieces};
use crate::points::{self, Chunk, Point};
use crate::shortlist::Shortlist;
use crate::sites::{Kind, Site};

/// The node that stands for the rest of the web, which is taken to be at home.
const OUTSIDE: u32 = 0;
/// A move on a critical edge needs a block and a jump as well.
const CRITICAL_EDGE_FACTOR: f32 = 1.5;
/// What a copy costs, where a reload costs 1.
const COPY_COST: f32 = 0.3;
/// The share of its benefit that a piece is taken to lose when a region pushes it out.
const EVICTION_LOSS: f32 = 0.5;
/// The steps that a function may spend here, for each instruction and besides. Then cheaper splits take over,
/// which serve the sparse pieces that come last as well.
const BUDGET_PER_INST: i64 = 50;
const BASE_BUDGET: i64 = 130_000;
/// A piece with more points than this for each site has a large graph, and hardly two sites that one stay could serve.
/// So it gets no cut, unless it is as dense as the second number.
const LONGEST_SHARE: u32 = 40;
const HOT: f32 = 0.5;

/// What it costs to move one web to and from its home.
pub struct Prices {
    pub load: f32,
    pub definitions: f32,
    /// The first use of one of these registers costs `save`.
    pub untouched: RegSet,
    pub save: f32,
}

impl Prices {
    #[inline]
    pub fn load(&self, frequency: f32) -> f32 {
        self.load * frequency
    }

    /// One store at the definition can stand in for all the others, so none costs more, and several share it.
    #[inline]
    pub fn store(&self, frequency: f32) -> f32 {
        frequency.min(0.5 * self.definitions)
    }
}

/// Points that belong to a node (`from == to` and no frequency), or that lie between two.
struct Stretch {
    points: Range<Point>,
    from: u32,
    to: u32,
    frequency: f32,
    /// Whether it is a whole block without sites, whose label belongs to `from` and whose terminator to `to`.
    is_whole_block: bool,
    /// A register that is reserved at the first point, but for this very value.
    shared: Reg,
}

impl Stretch {
    #[inline]
    fn link(points: Range<Point>, from: u32, to: u32, frequency: f32) -> Self {
        Self { points, from, to, frequency, is_whole_block: false, shared: Reg::NONE }
    }

    /// For a whole block, the points that belong to each of its two nodes.
    #[inline]
    fn ends(&self) -> [(u32, Range<Point>); 2] {
        [(self.from, self.points.start..self.points.start + 2), (self.to, self.points.end - 2..self.points.end)]
    }
}

#[derive(Default)]
pub struct Regions {
    budget: i64,
    /// The junction of each block's start and end, once a split has needed them.
    junctions: Vec<[u32; 2]>,
    /// For each junction, its node; for each block, whether the piece is live at its end. Valid if stamped `stamp`.
    nodes: Vec<(u32, u32)>,
    live_out: Vec<u32>,
    stamp: u32,
    live_in: Vec<u32>,
    gains: Vec<f32>,
    /// Those with points are in order.
    stretches: Vec<Stretch>,
    blocked: Vec<bool>,
    shortlist: Shortlist,
    cut: Cut,
    candidate: Vec<Chunk>,
}

impl Regions {
    pub fn reset(&mut self, function: &Function) {
        self.budget = BASE_BUDGET + BUDGET_PER_INST * function.insts.len() as i64;
        self.junctions.clear();
    }

    /// The best register for a part of piece `id`, and what it saves. The part is left in `region`.
    pub fn best(
        &mut self,
        input: Input,
        matrix: &Matrix,
        pieces: &Pieces,
        id: PieceId,
        prices: &Prices,
        region: &mut Vec<Chunk>,
    ) -> Option<(Reg, f32)> {
        let piece = &pieces.all[id];
        if self.budget < 0 || piece.length > LONGEST_SHARE * piece.sites.len && piece.density < HOT {
            return None;
        }
        self.build_graph(input.function, pieces.extent(id), pieces.sites(id));
        let mut best = None;
        let save = |reg| if prices.untouched.contains(reg) { prices.save } else { 0.0 };
        let fixed: SmallVec<[&Site; 8]> = pieces.sites(id).iter().filter(|site| site.fixed != Reg::NONE).collect();
        let copies =
            |reg| COPY_COST * fixed.iter().filter(|site| site.fixed == reg).map(|site| site.weight).sum::<f32>();
        let candidates =
            Assigner::candidates(input, piece.web, piece.allowed).map(|reg| (reg, save(reg) - copies(reg)));
        let worth = pieces.sites(id).iter().map(|site| site.weight.max(0.0)).sum();
        for (reg, level) in self.shortlist.pick(matrix, candidates, worth) {
            let save = save(reg);
            let to_beat = best.map_or(1e-3 * piece.benefit.abs(), |(_, benefit)| benefit);
            self.weigh(matrix, reg, level, prices);
            let Some(gain) = self.cut.solve(to_beat + save, &mut self.budget) else {
                if self.budget < 0 { break } else { continue }
            };
            self.extract();
            let rivals = if level == Level::Firm { matrix.rivals(reg, &self.candidate) } else { SmallVec::new() };
            let harm = EVICTION_LOSS * rivals.iter().map(|&rival| pieces.all[rival].benefit.max(0.0)).sum::<f32>();
            if gain - save - harm > to_beat {
                best = Some((reg, gain - save - harm));
                std::mem::swap(region, &mut self.candidate);
            }
        }
        best
    }

    /// A block that is the only way to or from another shares a junction with it. Such links form stars, not chains.
    fn find_junctions(&mut self, function: &Function) {
        self.junctions.extend((0..function.blocks.len() as u32).map(|block| [2 * block, 2 * block + 1]));
        for edge in &function.edges {
            if function.blocks[edge.from as usize].edges.len == 1 {
                self.junctions[edge.from as usize][1] = 2 * edge.to;
            } else if function.incoming(&function.blocks[edge.to as usize]).len() == 1 {
                self.junctions[edge.to as usize][0] = 2 * edge.from + 1;
            }
        }
        self.stamp = 0;
        self.nodes.clear();
        self.nodes.resize(2 * function.blocks.len(), (0, OUTSIDE));
        self.live_out.clear();
        self.live_out.resize(function.blocks.len(), 0);
    }

    fn new_node(&mut self) -> u32 {
        self.gains.push(0.0);
        self.gains.len() as u32 - 1
    }

    /// The node for the start (`side` 0) or the end of a block.
    fn junction_node(&mut self, block: u32, side: usize) -> u32 {
        let junction = self.junctions[block as usize][side] as usize;
        if self.nodes[junction].0 != self.stamp {
            self.nodes[junction] = (self.stamp, self.new_node());
        }
        self.nodes[junction].1
    }

    fn build_graph(&mut self, function: &Function, extent: &[Chunk], mut sites: &[Site]) {
        if self.junctions.is_empty() {
            self.find_junctions(function);
        }
        self.stamp += 1;
        self.live_in.clear();
        self.stretches.clear();
        self.shortlist.clear();
        self.gains.clear();
        self.gains.push(f32::NEG_INFINITY);
        for mut run in points::runs(extent) {
            while !run.is_empty() {
                let block = function.insts[run.start as usize / 2].block;
                let end = run.end.min(function.blocks[block as usize].points().end);
                let (here, rest) = sites.split_at(sites.iter().take_while(|site| site.point < end).count());
                self.add_fragment(block, &function.blocks[block as usize], run.start..end, here);
                (run.start, sites) = (end, rest);
            }
        }
        for index in 0..self.live_in.len() {
            let block = self.live_in[index];
            for &edge in function.incoming(&function.blocks[block as usize]) {
                let edge = &function.edges[edge as usize];
                if self.live_out[edge.from as usize] == self.stamp {
                    let (from, to) = (self.junction_node(edge.from, 1), self.junction_node(block, 0));
                    if from != to {
                        let frequency = CRITICAL_EDGE_FACTOR * edge.frequency;
                        self.stretches.push(Stretch::link(0..0, from, to, frequency));
                    }
                }
            }
        }
        self.budget -= 16 * self.stretches.len() as i64;
    }

    /// Adds consecutive `points` of one block.
    fn add_fragment(&mut self, index: u32, block: &Block, points: Range<Point>, mut sites: &[Site]) {
        let (label, terminator, frequency) = (block.points().start, block.points().end - 2, block.frequency);
        let reaches_end = points.end == block.points().end;
        if sites.is_empty() && points == block.points() {
            self.live_in.push(index);
            self.live_out[index as usize] = self.stamp;
            let (from, to) = (self.junction_node(index, 0), self.junction_node(index, 1));
            self.shortlist.add_anywhere(points.clone(), frequency);
            return self.stretches.push(Stretch { is_whole_block: true, ..Stretch::link(points, from, to, frequency) });
        }
        let (mut at, mut previous, mut after_site) = (points.start, OUTSIDE, false);
        while at < points.end {
            let start = match sites.first() {
                _ if at == label => label,
                Some(site) => at.max(site.point & !1),
                None if reaches_end => at.max(terminator),
                None => points.end,
            };
            let end = points.end.min((start | 1) + 1);
            let (here, rest) = sites.split_at(sites.iter().take_while(|site| site.point < end).count());
            let node = if start == label {
                self.live_in.push(index);
                self.junction_node(index, 0)
            } else if start == points.end {
                OUTSIDE
            } else if start >= terminator && reaches_end {
                self.live_out[index as usize] = self.stamp;
                self.junction_node(index, 1)
            } else {
                self.new_node()
            };
            // A fragment may start at a definition, which nothing leads up to.
            let is_entered = start > points.start || start != label && here.iter().all(|site| site.kind == Kind::Use);
            if is_entered {
                let stake = frequency * f32::from(u8::from(after_site) + u8::from(!here.is_empty())) / 2.0;
                self.shortlist.add_near(at..start, stake, Reg::NONE);
                self.shortlist.add_anywhere(at..start, frequency);
                self.stretches.push(Stretch::link(at..start, previous, node, frequency));
            }
            if start < end {
                let stake = here.iter().map(|site| site.weight).sum();
                let shared = here.iter().find(|site| site.kind == Kind::Shared).map_or(Reg::NONE, |site| site.fixed);
                self.gains[node as usize] += stake;
                if stake > 0.0 {
                    self.shortlist.add_near(start..end, stake, shared);
                }
                self.stretches.push(Stretch { shared, ..Stretch::link(start..end, node, node, 0.0) });
            }
            (at, previous, after_site, sites) = (end, node, !here.is_empty(), rest);
        }
    }

    /// Sets the cut up for one register.
    fn weigh(&mut self, matrix: &Matrix, reg: Reg, level: Level, prices: &Prices) {
        self.cut.reset(&self.gains);
        self.blocked.clear();
        for stretch in &self.stretches {
            let skipped = u32::from(stretch.shared == reg);
            let is_blocked = matrix.is_busy(reg, stretch.points.start + skipped..stretch.points.end, level);
            self.blocked.push(is_blocked);
            if is_blocked && stretch.is_whole_block {
                for (node, _) in stretch.ends().into_iter().filter(|end| matrix.is_busy(reg, end.1.clone(), level)) {
                    self.cut.charge(node, f32::INFINITY);
                }
            }
            let (store, load) = (prices.store(stretch.frequency), prices.load(stretch.frequency));
            if is_blocked && stretch.frequency == 0.0 {
                self.cut.charge(stretch.from, f32::INFINITY);
            } else if is_blocked || stretch.from == OUTSIDE || stretch.to == OUTSIDE {
                self.cut.charge(stretch.from, store);
                self.cut.charge(stretch.to, load);
            } else if stretch.from != stretch.to {
                self.cut.link(stretch.from, stretch.to, store, load);
            }
        }
    }

    fn extract(&mut self) {
        self.candidate.clear();
        for (stretch, &is_blocked) in self.stretches.iter().zip(&self.blocked) {
            if !is_blocked && self.cut.is_in(stretch.from) && self.cut.is_in(stretch.to) {
                points::append(&mut self.candidate, stretch.points.clone());
            } else if stretch.is_whole_block {
                for (_, points) in stretch.ends().into_iter().filter(|end| self.cut.is_in(end.0)) {
                    points::append(&mut self.candidate, points);
                }
            }
        }
    }
}
