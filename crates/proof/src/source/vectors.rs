//! What the operations give that move bits between lanes.

use logic::Term;
use ops::{Op, Vt};

use super::operations::meaningless;
use super::{Lane, Node, Source};
use crate::attempt::Step;

impl Source<'_> {
    /// The lanes, and how many bits of each are defined if not all are.
    pub(super) fn across_lanes(&self, op: Op, node: &Node) -> Step<(Vec<Lane>, Option<u32>)> {
        let Some(first) = node.operands.first().map(|&id| &self.nodes[id]) else { return meaningless() };
        let narrow = match op {
            Op::ExtractElement => self.indexed(&first.lanes, self.nodes[node.operands[1]].lanes[0]),
            Op::Reduce if first.vt.is_int() => {
                let (join, vt) = (Op::ALL[node.attribute as usize], first.vt.element());
                let next = |so_far, &lane| self.computed(join, vt, vt, 0, &[so_far, lane]);
                first.lanes[1..].iter().try_fold(first.lanes[0], next)?
            }
            _ => return Ok((self.moved(op, node)?, None)),
        };
        let lane = Lane { bits: self.filled(narrow.bits, node.vt.bits(), None), ..narrow };
        Ok((vec![lane], Some(first.vt.bits()).filter(|&bits| bits < node.vt.bits())))
    }

    fn moved(&self, op: Op, node: &Node) -> Step<Vec<Lane>> {
        let (t, vt) = (self.t, node.vt);
        let operand = |position: usize| &self.nodes[node.operands[position]].lanes[..];
        let (first, from) = (operand(0), self.nodes[node.operands[0]].vt);
        let cut = |lane: Lane| Lane { bits: t.zext(lane.bits, vt.bits()), ..lane };
        let undefined = Lane { bits: t.zero(vt.bits()), poison: t.truth(true) };
        let each = |lane: &dyn Fn(usize) -> Lane| (0..vt.lanes() as usize).map(lane).collect();
        let joined = || (0..node.operands.len()).flat_map(operand).copied().collect::<Vec<_>>();
        Ok(match op {
            Op::Select => each(&|at| self.choice(first[0], operand(1)[at], operand(2)[at])),
            // Its operand stands for the offset, and the pattern is left to say from where.
            Op::GlobalTlsAddress => first.to_vec(),
            Op::Bitcast => self.regrouped(first, vt),
            Op::HighHalf => {
                vec![Lane { bits: t.extract(first[0].bits, from.bits() - vt.bits(), vt.bits()), ..first[0] }]
            }
            Op::BuildPair => vec![Lane {
                bits: t.concat(&[first[0].bits, operand(1)[0].bits]),
                poison: t.or(first[0].poison, operand(1)[0].poison),
            }],
            Op::Splat => each(&|_| cut(first[0])),
            Op::ScalarToVector => each(&|at| if at == 0 { cut(first[0]) } else { undefined }),
            Op::BuildVector | Op::ConcatVectors => joined().into_iter().map(cut).collect(),
            Op::Shuffle => {
                let both = joined();
                each(&|at| {
                    usize::try_from(node.order[at]).ok().and_then(|it| both.get(it).copied()).unwrap_or(undefined)
                })
            }
            Op::InsertElement => {
                let index = operand(2)[0];
                let index = Lane { poison: t.or(index.poison, t.not(self.is_below(index.bits, first.len()))), ..index };
                each(&|at| self.choice(Lane { bits: self.is(index.bits, at), ..index }, cut(operand(1)[0]), first[at]))
            }
            Op::ExtractSubvector => {
                let starts: Vec<_> = (0..first.len()).step_by(vt.lanes() as usize).collect();
                let index = operand(1)[0].bits;
                let start = match t.value(index) {
                    Some(known) => known as usize,
                    None => t.pick_from(&starts)?,
                };
                t.assume(self.is(index, start));
                each(&|at| first.get(start + at).copied().unwrap_or(undefined))
            }
            Op::InsertSubvector if let Some(start) = t.value(operand(2)[0].bits) => {
                each(&|at| *operand(1).get(at.wrapping_sub(start as usize)).unwrap_or(&first[at]))
            }
            Op::Permute => each(&|at| self.indexed(first, operand(1)[at])),
            Op::SegmentPermute => {
                let count = (t.target.tuning.segment_bits / vt.bits()).clamp(1, vt.lanes()) as usize;
                each(&|at| {
                    let (index, zero) = (operand(1)[at], Lane { bits: t.zero(vt.bits()), poison: t.truth(false) });
                    let taken = self.indexed(&first[at / count * count..][..count], index);
                    self.choice(Lane { bits: t.sign(index.bits), ..index }, zero, taken)
                })
            }
            Op::PairPermute => {
                let both = [first, operand(1)].concat();
                each(&|at| self.indexed(&both, operand(2)[at]))
            }
            Op::PackSSat | Op::PackSUSat | Op::PackUSat => {
                let count = (t.target.tuning.segment_bits / from.bits()).clamp(1, from.lanes()) as usize;
                let narrow = match op {
                    Op::PackSSat => Op::TruncateSSat,
                    Op::PackSUSat => Op::TruncateSUSat,
                    _ => Op::TruncateUSat,
                };
                let segments = first.chunks(count).zip(operand(1).chunks(count));
                let lanes = segments.flat_map(|(low, high)| low.iter().chain(high));
                lanes.map(|&lane| self.computed(narrow, from, vt, 0, &[lane])).collect::<Step<_>>()?
            }
            Op::GroupSumU | Op::GroupSumS | Op::GroupDotU | Op::GroupDotS | Op::GroupDotUS => {
                let count = first.len() / vt.lanes() as usize;
                let factor = |position: usize, at: usize| {
                    let is_signed =
                        matches!(op, Op::GroupSumS | Op::GroupDotS) || op == Op::GroupDotUS && position == 1;
                    let bits = operand(position)[at].bits;
                    if is_signed { t.sext(bits, vt.bits()) } else { t.zext(bits, vt.bits()) }
                };
                let positions = || 0..node.operands.len();
                let term = |at| positions().skip(1).fold(factor(0, at), |product, it| t.mul(product, factor(it, at)));
                each(&|at| {
                    let group = at * count..(at + 1) * count;
                    let poison = t.any(positions().flat_map(|it| &operand(it)[group.clone()]).map(|lane| lane.poison));
                    Lane { bits: t.sum(&group.map(term).collect::<Vec<_>>()), poison }
                })
            }
            Op::MaskBits => {
                let bits = t.concat(&first.iter().map(|lane| t.sign(lane.bits)).collect::<Vec<_>>());
                vec![cut(Lane { bits, poison: t.any(first.iter().map(|lane| lane.poison)) })]
            }
            Op::MaskOfBits if vt.lanes() <= from.bits() => {
                each(&|at| Lane { bits: t.fill(t.bit(first[0].bits, at as u32), vt.bits()), ..first[0] })
            }
            _ => {
                let op = conversion_of_low_lanes(op).map_or_else(meaningless, Ok)?;
                let lane = |at| first.get(at).map_or(Ok(undefined), |&lane| self.computed(op, from, vt, 0, &[lane]));
                (0..vt.lanes() as usize).map(lane).collect::<Step<_>>()?
            }
        })
    }

    fn is(&self, index: Term, number: usize) -> Term {
        self.t.eq(self.t.zext(index, 64), self.t.number(64, number as i64))
    }

    fn is_below(&self, index: Term, count: usize) -> Term {
        self.t.ult(self.t.zext(index, 64), self.t.number(64, count as i64))
    }

    /// The lane at an index. One beyond the end is poison.
    fn indexed(&self, lanes: &[Lane], index: Lane) -> Lane {
        let (t, mut rest) = (self.t, lanes.to_vec());
        for position in 0..t.bits(index.bits).min(lanes.len().next_power_of_two().ilog2()) {
            let is_odd = Lane { bits: t.bit(index.bits, position), ..index };
            rest = rest.chunks(2).map(|pair| self.choice(is_odd, pair[pair.len() - 1], pair[0])).collect();
        }
        Lane { poison: t.or(rest[0].poison, t.not(self.is_below(index.bits, lanes.len()))), ..rest[0] }
    }

    /// The same bytes of memory, as lanes of another type.
    pub(super) fn regrouped(&self, lanes: &[Lane], vt: Vt) -> Vec<Lane> {
        let t = self.t;
        let in_order =
            |lanes: Vec<Lane>| if t.target.is_big_endian { lanes.into_iter().rev().collect() } else { lanes };
        let lanes: Vec<Lane> = in_order(lanes.to_vec());
        let (old_bits, new_bits) = (t.bits(lanes[0].bits) as usize, vt.bits() as usize);
        let parts = t.regroup(&lanes.iter().map(|lane| lane.bits).collect::<Vec<_>>(), vt.bits());
        let lane = |(at, bits): (usize, Term)| {
            let sources = &lanes[at * new_bits / old_bits..((at + 1) * new_bits).div_ceil(old_bits).min(lanes.len())];
            Lane { bits, poison: t.any(sources.iter().map(|lane| lane.poison)) }
        };
        in_order(parts.into_iter().take(vt.lanes() as usize).enumerate().map(lane).collect())
    }
}

fn conversion_of_low_lanes(op: Op) -> Option<Op> {
    Some(match op {
        Op::ZeroExtendLow => Op::ZeroExtend,
        Op::SignExtendLow => Op::SignExtend,
        Op::FpExtendLow => Op::FpExtend,
        Op::FpRoundLow => Op::FpRound,
        Op::SintToFpLow => Op::SintToFp,
        Op::FpToSintLow => Op::FpToSint,
        _ => return None,
    })
}
