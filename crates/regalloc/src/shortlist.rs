//! Picks the few registers for which a minimum cut is worth computing.
//!
//! A register is judged by how often it is busy: *near* the sites of the piece, where that surely costs something, and
//! *anywhere*, which overstates the cost because the value may go home once for many busy stretches.

use std::ops::Range;

use smallvec::SmallVec;

use crate::machine::Reg;
use crate::matrix::{Level, Matrix};
use crate::points::{self, Chunk, Point};

/// A register that is busy anywhere for this many times what the piece is worth is not summed up further.
const HOPELESS: f32 = 2.0;
/// Pushing sparser pieces out must bring the cost down to this share.
const WORTH_PUSHING: f32 = 0.7;

struct Probe {
    chunk: Chunk,
    cost: f32,
    /// A register that is reserved here for this very value.
    shared: Reg,
}

#[derive(Default)]
pub struct Shortlist {
    near: Vec<Probe>,
    anywhere: Vec<(u64, f32)>,
    /// The sum of those for each word, and where they end. A register is often free in all of them, or busy in all.
    words: Vec<(Probe, u32)>,
}

impl Shortlist {
    pub fn clear(&mut self) {
        self.near.clear();
        self.anywhere.clear();
        self.words.clear();
    }

    #[inline]
    pub fn add_near(&mut self, points: Range<Point>, cost: f32, shared: Reg) {
        points::each_chunk(points, |chunk| self.near.push(Probe { chunk, cost, shared }));
    }

    #[inline]
    pub fn add_anywhere(&mut self, points: Range<Point>, cost: f32) {
        points::each_chunk(points, |chunk| {
            self.anywhere.push((chunk.bits, cost));
            match self.words.last_mut() {
                Some((sum, end)) if sum.chunk.word == chunk.word => {
                    (sum.chunk.bits, sum.cost, *end) = (sum.chunk.bits | chunk.bits, sum.cost + cost, *end + 1);
                }
                _ => self.words.push((Probe { chunk, cost, shared: Reg::NONE }, self.anywhere.len() as u32)),
            }
        });
    }

    /// The best of `candidates`, each given with what it costs from the start, for a piece that is worth `worth`: the
    /// one that is least busy anywhere, the one least busy near the sites, and one that is better than those once
    /// sparser pieces are pushed out.
    pub fn pick(
        &self,
        matrix: &Matrix,
        candidates: impl Iterator<Item = (Reg, f32)>,
        worth: f32,
    ) -> SmallVec<[(Reg, Level); 3]> {
        let near = |(reg, start): (Reg, f32)| {
            let mut costs = [start; 2];
            for probe in self.near.iter().filter(|probe| probe.shared != reg) {
                let busy = matrix.busy(reg, probe.chunk.word);
                let cost = |busy: u64| if busy & probe.chunk.bits != 0 { probe.cost } else { 0.0 };
                costs = [costs[0] + cost(busy[0]), costs[1] + cost(busy[1])];
            }
            (reg, costs)
        };
        let mut scores: SmallVec<[_; 32]> = candidates.map(near).collect();
        scores.sort_by(|a, b| a.1[0].total_cmp(&b.1[0]));
        let mut list = SmallVec::new();
        let mut limit = HOPELESS * worth;
        for level in [Level::All, Level::Firm] {
            let mut best = None;
            for &(reg, costs) in &scores {
                if let Some(total) = self.total_below(matrix, reg, level, costs[level as usize], limit) {
                    (best, limit) = (Some((reg, level)), total);
                }
            }
            list.extend(best);
            limit *= WORTH_PUSHING;
        }
        if let Some(&(reg, [cost, _])) = scores.first() {
            let is_matched =
                |&(other, _): &(Reg, Level)| scores.iter().any(|score| score.0 == other && score.1[0] <= cost);
            if cost < worth && !list.iter().any(is_matched) {
                list.push((reg, Level::All));
            }
        }
        list
    }

    fn total_below(&self, matrix: &Matrix, reg: Reg, level: Level, mut total: f32, limit: f32) -> Option<f32> {
        let mut start = 0;
        for &(Probe { chunk, cost, .. }, end) in &self.words {
            if total >= limit {
                return None;
            }
            let busy = matrix.busy(reg, chunk.word)[level as usize] & chunk.bits;
            if busy == chunk.bits {
                total += cost;
            } else if busy != 0 {
                let each = self.anywhere[start..end as usize].iter();
                total += each.map(|&(bits, cost)| if busy & bits != 0 { cost } else { 0.0 }).sum::<f32>();
            }
            start = end as usize;
        }
        (total < limit).then_some(total)
    }
}
