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
use crate::sites::{Kind, Site};

/// The node that stands for the rest of the web, which is taken to be at home.
const OUTSIDE: u32 = 0;
/// A move on a critical edge needs a block and a jump as well.
const CRITICAL_EDGE_FACTOR: f32 = 1.5;
/// What a copy costs, where a reload costs 1.
const COPY_COST: f32 = 0.3;
/// The share of its benefit that a piece is taken to lose when a region pushes it out.
const EVICTION_LOSS: f32 = 0.5;
/// The steps that a function may spend here, for each instruction and besides. Then cheaper splits take over.
const BUDGET_PER_INST: i64 = 400;
const BASE_BUDGET: i64 = 1_000_000;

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

/// Points that belong to a node (`from == to`), or that lie between two.
struct Stretch {
    points: Range<Point>,
    from: u32,
    to: u32,
    frequency: f32,
    /// What its sites save, or what sending the value home here would cost the sites next to it.
    stake: f32,
    /// A register that is reserved at the first point, but for this very value.
    shared: Reg,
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
        if self.budget < 0 {
            return None;
        }
        self.build_graph(input.function, pieces.extent(id), pieces.sites(id));
        let mut best = None;
        for (reg, level) in self.shortlist(input, matrix, pieces, id, prices) {
            let save = if prices.untouched.contains(reg) { prices.save } else { 0.0 };
            let Some(gain) = self.solve(matrix, reg, level, prices) else { break };
            let to_beat = best.map_or(1e-3 * pieces.all[id].benefit.abs(), |(_, benefit)| benefit);
            if gain - save <= to_beat {
                continue;
            }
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
                        self.stretches.push(Stretch {
                            points: 0..0,
                            from,
                            to,
                            frequency,
                            stake: 0.0,
                            shared: Reg::NONE,
                        });
                    }
                }
            }
        }
        self.budget -= 8 * self.stretches.len() as i64;
    }

    /// Adds consecutive `points` of one block.
    fn add_fragment(&mut self, index: u32, block: &Block, points: Range<Point>, mut sites: &[Site]) {
        let (label, terminator, frequency) = (block.points().start, block.points().end - 2, block.frequency);
        let reaches_end = points.end == block.points().end;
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
                self.stretches.push(Stretch {
                    points: at..start,
                    from: previous,
                    to: node,
                    frequency,
                    stake,
                    shared: Reg::NONE,
                });
            }
            if start < end {
                let stake = here.iter().map(|site| site.weight).sum();
                let shared = here.iter().find(|site| site.kind == Kind::Shared).map_or(Reg::NONE, |site| site.fixed);
                self.gains[node as usize] += stake;
                self.stretches.push(Stretch {
                    points: start..end,
                    from: node,
                    to: node,
                    frequency: 0.0,
                    stake,
                    shared,
                });
            }
            (at, previous, after_site, sites) = (end, node, !here.is_empty(), rest);
        }
    }

    /// The registers worth a cut: the one that is busy least often next to the sites, the one least often anywhere, and
    /// one that is much better than those once sparser pieces are pushed out.
    fn shortlist(
        &self,
        input: Input,
        matrix: &Matrix,
        pieces: &Pieces,
        id: PieceId,
        prices: &Prices,
    ) -> SmallVec<[(Reg, Level); 3]> {
        struct Score {
            reg: Reg,
            near: f32,
            anywhere: f32,
            firmly: f32,
        }
        let score = |reg| {
            let save = if prices.untouched.contains(reg) { prices.save } else { 0.0 };
            Score { reg, near: save, anywhere: 0.0, firmly: save }
        };
        let mut scores: SmallVec<[Score; 32]> = Assigner::candidates(input, &pieces.all[id]).map(score).collect();
        for site in pieces.sites(id).iter().filter(|site| site.fixed != Reg::NONE) {
            if let Some(score) = scores.iter_mut().find(|score| score.reg == site.fixed) {
                score.near -= COPY_COST * site.weight;
            }
        }
        for stretch in self.stretches.iter().filter(|stretch| stretch.stake > 0.0 || stretch.frequency > 0.0) {
            for chunk in points::chunks_of(stretch.points.clone()) {
                for score in scores.iter_mut().filter(|score| score.reg != stretch.shared) {
                    let [all, firm] =
                        matrix.busy(score.reg, chunk.word).map(|busy| f32::from(u8::from(busy & chunk.bits != 0)));
                    score.near += all * stretch.stake;
                    score.anywhere += all * stretch.frequency;
                    score.firmly += firm * (stretch.stake + stretch.frequency);
                }
            }
        }
        let least = |cost: fn(&Score) -> f32| {
            scores.iter().map(|score| (cost(score), score.reg)).min_by(|a, b| a.0.total_cmp(&b.0))
        };
        let mut list = SmallVec::new();
        if let (Some(overall), Some(near), Some(firm)) =
            (least(|it| it.near + it.anywhere), least(|it| it.near + 0.01 * it.anywhere), least(|it| it.firmly))
        {
            list.push((overall.1, Level::All));
            list.extend((near.1 != overall.1).then_some((near.1, Level::All)));
            list.extend((firm.0 < 0.7 * overall.0).then_some((firm.1, Level::Firm)));
        }
        list
    }

    fn solve(&mut self, matrix: &Matrix, reg: Reg, level: Level, prices: &Prices) -> Option<f32> {
        self.cut.reset(&self.gains);
        self.blocked.clear();
        for stretch in &self.stretches {
            let skipped = u32::from(stretch.shared == reg);
            let is_blocked = matrix.is_busy(reg, stretch.points.start + skipped..stretch.points.end, level);
            self.blocked.push(is_blocked);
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
        self.cut.solve(&mut self.budget)
    }

    fn extract(&mut self) {
        self.candidate.clear();
        for (stretch, &is_blocked) in self.stretches.iter().zip(&self.blocked) {
            if !is_blocked && self.cut.is_in(stretch.from) && self.cut.is_in(stretch.to) {
                points::append(&mut self.candidate, stretch.points.clone());
            }
        }
    }
}
