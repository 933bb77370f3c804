//! Shuffles of legal vectors, from the ones that patterns know.
//!
//! One instruction is sought first, at every lane width that the shuffle allows. Failing that, a table of lane numbers
//! permutes a single vector, and two vectors are permuted apart and blended.

use ops::{Op, Vt};

use super::Lanes;
use crate::dag::{Emit, Value};
use crate::legalize::forms::Form;
use crate::legalize::{Legalizer, Values};

/// The same shuffle on lanes of `to` bits, if it moves only whole ones.
fn rescaled(lanes: &[i64], from: u32, to: u32) -> Option<Lanes> {
    if to <= from {
        let ratio = i64::from(from / to);
        return Some(
            lanes
                .iter()
                .flat_map(|&lane| (0..ratio).map(move |part| if lane < 0 { -1 } else { lane * ratio + part }))
                .collect(),
        );
    }
    let ratio = i64::from(to / from);
    let join = |group: &[i64]| {
        let mut defined = (0..).zip(group).filter(|&(_, &lane)| lane >= 0).map(|(part, &lane)| lane - part);
        defined.next().map_or(Some(-1), |start| {
            (start % ratio == 0 && start >= 0 && defined.all(|other| other == start)).then(|| start / ratio)
        })
    };
    lanes.chunks(ratio as usize).map(join).collect()
}

fn swapped(lanes: &[i64], count: i64) -> Lanes {
    lanes.iter().map(|&lane| if lane < 0 { lane } else { (lane + count) % (2 * count) }).collect()
}

fn is_identity(lanes: &[i64]) -> bool {
    (0..).zip(lanes).all(|(position, &lane)| lane < 0 || lane == position)
}

impl Legalizer<'_, '_> {
    /// Leaves the operands and the result of one length, and `undef` second if only one vector is read.
    pub(super) fn combine_shuffle(&mut self, value: Value, first: Value, second: Value) -> Option<Value> {
        let (vt, source) = (self.dag.vt(value), self.dag.vt(first));
        let count = i64::from(source.lanes());
        let is_undefined = [first, second].map(|operand| self.dag[operand].op == Op::Undef);
        let simplify = |&lane: &i64| match lane {
            _ if lane < 0 || is_undefined[usize::from(lane >= count)] => -1,
            _ if first == second => lane % count,
            _ => lane,
        };
        let lanes: Lanes = self.dag.words(value).iter().map(simplify).collect();
        let Some(&some) = lanes.iter().find(|&&lane| lane >= 0) else { return Some(self.undef(vt)) };
        let (reads_first, reads_second) =
            (lanes.iter().any(|lane| (0..count).contains(lane)), lanes.iter().any(|&lane| lane >= count));
        let nothing = self.undef(source);
        if !reads_first {
            return Some(self.shuffle(second, nothing, &swapped(&lanes, count)));
        }
        if vt == source && is_identity(&lanes) {
            return Some(first);
        }
        let constant = |&lane: &i64| {
            let lane = if lane < 0 { some } else { lane };
            self.dag.constant_lane([first, second][usize::from(lane >= count)], (lane % count) as usize)
        };
        if let Some(bits) = lanes.iter().map(constant).collect::<Option<Lanes>>() {
            return Some(self.dag.vector_constant(vt, &bits));
        }
        let is_uniform = !reads_second
            && (self.dag[first].op == Op::Splat
                || self.dag[first].op == Op::ScalarToVector && lanes.iter().all(|&lane| lane <= 0));
        if is_uniform && (!self.is_legal(vt) || self.has(Op::Splat, vt, &[self.promoted_type(vt.element())])) {
            return Some(self.op(Op::Splat, vt, &[self.dag.operand(first, 0)]));
        }
        if lanes[..] != *self.dag.words(value) || !reads_second && second != nothing {
            return Some(self.shuffle(first, if reads_second { second } else { nothing }, &lanes));
        }
        (vt != source && self.is_legal(vt) && self.is_legal(source)).then(|| self.regroup(vt, &[first, second], &lanes))
    }

    /// The legal vector types as large as `vt`, itself first and then those of its kind.
    fn views(&self, vt: Vt) -> smallvec::SmallVec<[Vt; 8]> {
        let is_view = |view: &Vt| {
            view.is_vector() && view.total_bits() == vt.total_bits() && (view.bits() == 1) == (vt.bits() == 1)
        };
        let mut views: smallvec::SmallVec<[Vt; 8]> = self.rules.legal_types().filter(is_view).collect();
        views.sort_by_key(|view| (view.is_int() != vt.is_int(), *view != vt, std::cmp::Reverse(view.bits())));
        views
    }

    /// The shuffle by its cheapest single pattern, if it has one.
    pub(super) fn single_shuffle(&mut self, first: Value, second: Value, lanes: &[i64]) -> Option<Value> {
        let vt = self.dag.vt(first);
        let is_unary = lanes.iter().all(|&lane| lane < vt.lanes().into());
        let mut best: Option<(u32, Vt, [Value; 2], Lanes)> = None;
        for view in self.views(vt) {
            let Some(lanes) = rescaled(lanes, vt.bits(), view.bits()) else { continue };
            let other = if is_unary {
                ([first, first], lanes.clone())
            } else {
                ([second, first], swapped(&lanes, view.lanes().into()))
            };
            for (operands, lanes) in [([first, if is_unary { self.undef(vt) } else { second }], lanes), other] {
                let cost = self.shuffle_cost(view, operands, &lanes);
                if let Some(cost) = cost.filter(|&cost| best.as_ref().is_none_or(|best| cost < best.0)) {
                    best = Some((cost, view, operands, lanes));
                }
            }
        }
        let (_, view, operands, lanes) = best?;
        let operands = operands.map(|operand| self.bitcast(operand, view));
        let (operands, payload) = (operands.map(|operand| self.resolve(operand).0), self.dag.add_words(&lanes));
        let shuffle = self.dag.make(Op::Shuffle, view, &operands, payload, ops::Flags::NONE);
        let shuffled = self.lower_operation(shuffle);
        Some(self.bitcast(shuffled, vt))
    }

    fn shuffle_cost(&mut self, view: Vt, operands: [Value; 2], lanes: &[i64]) -> Option<u32> {
        const OF_EXPANSION: u32 = 4;
        let stand_in = |this: &mut Self, operand: Value| match this.dag[operand].op.floats() {
            true => this.bitcast(operand, view),
            false => this.placeholder(view, Form::Itself),
        };
        let first = stand_in(self, operands[0]);
        let second = if operands[0] == operands[1] { first } else { stand_in(self, operands[1]) };
        let payload = self.dag.add_words(lanes);
        let shuffle = self.dag.make(Op::Shuffle, view, &[first, second], payload, ops::Flags::NONE);
        self.pattern_cost(shuffle).or_else(|| self.probe::<true>(shuffle, 1).map(|_| OF_EXPANSION))
    }

    pub(super) fn lower_shuffle(&mut self, value: Value) -> Option<Value> {
        let ([first, second], vt) = (self.dag.as_op(value, Op::Shuffle)?, self.dag.vt(value));
        let lanes = Lanes::from_slice(self.dag.words(value));
        if let Some(single) = self.single_shuffle(first, second, &lanes) {
            return Some(single);
        }
        if vt.bits() == 1 {
            let [first, second] = [first, second].map(|mask| self.resize(mask, vt.with_bits(8), ops::Extension::Sign));
            let bytes = self.shuffle(first, second, &lanes);
            return Some(self.resize(bytes, vt, ops::Extension::Any));
        }
        let is_unary = self.dag[second].op == Op::Undef;
        let found = match is_unary {
            true => self.permute(first, &lanes),
            false => self.mix_then_permute(first, second, &lanes).or_else(|| self.blend(first, second, &lanes)),
        };
        Some(
            found
                .or_else(|| self.shuffle_halves(first, second, &lanes))
                .unwrap_or_else(|| self.shuffle_by_lanes(first, second, &lanes)),
        )
    }

    fn permute(&mut self, input: Value, lanes: &[i64]) -> Option<Value> {
        let segment_bits = self.dag.tuning.segment_bits;
        self.permute_by_table(input, lanes)
            .or_else(|| self.coarse_then_fine(input, lanes, segment_bits))
            .or_else(|| self.coarse_then_fine(input, lanes, segment_bits / 2))
            .or_else(|| self.permute_by_pairs(input, lanes))
    }

    fn permute_by_table(&mut self, input: Value, lanes: &[i64]) -> Option<Value> {
        let vt = self.dag.vt(input);
        for (op, view) in [Op::SegmentPermute, Op::Permute]
            .into_iter()
            .flat_map(|op| self.views(vt).into_iter().map(move |view| (op, view)))
            .collect::<Vec<_>>()
        {
            let Some(lanes) = rescaled(lanes, vt.bits(), view.bits()) else { continue };
            let reach = i64::from(if op == Op::Permute {
                view.lanes()
            } else {
                (self.dag.tuning.segment_bits / view.bits()).max(1)
            });
            let is_in_reach = (0..).zip(&lanes).all(|(position, &lane)| lane < 0 || lane / reach == position / reach);
            if is_in_reach && self.has(op, view, &[view, view.as_int()]) {
                let table: Lanes = lanes.iter().map(|&lane| lane.max(0) % reach).collect();
                let operands = [self.bitcast(input, view), self.dag.vector_constant(view.as_int(), &table)];
                let permuted = self.op(op, view, &operands);
                return Some(self.bitcast(permuted, vt));
            }
        }
        None
    }

    /// Brings into each group of `bits` the two half groups that it draws from, and then permutes within the groups.
    fn coarse_then_fine(&mut self, input: Value, lanes: &[i64], bits: u32) -> Option<Value> {
        let vt = self.dag.vt(input);
        let half = Some(i64::from(bits / 2 / vt.bits())).filter(|&half| half > 1 && bits < vt.total_bits())?;
        let (mut coarse, mut fine) = (Lanes::new(), Lanes::new());
        for group in lanes.chunks(2 * half as usize) {
            let mut sources: Lanes = group.iter().filter(|&&lane| lane >= 0).map(|lane| lane / half).collect();
            sources.sort_unstable();
            sources.dedup();
            let start = coarse.len() as i64;
            if sources.len() > 2 {
                return None;
            }
            fine.extend(group.iter().map(|&lane| {
                if lane < 0 { -1 } else { start + i64::from(lane / half != sources[0]) * half + lane % half }
            }));
            coarse.extend(
                (0..2 * half)
                    .map(|lane| sources.get((lane / half) as usize).map_or(-1, |source| source * half + lane % half)),
            );
        }
        let moved = if is_identity(&coarse) { input } else { self.single_shuffle(input, input, &coarse)? };
        if is_identity(&fine) {
            return Some(moved);
        }
        self.single_shuffle(moved, moved, &fine).or_else(|| self.permute_by_table(moved, &fine)).or_else(|| {
            let only = |group: i64| {
                (0..)
                    .zip(&fine)
                    .map(|(position, &lane)| if position / (2 * half) == group { lane } else { position })
                    .collect::<Lanes>()
            };
            let mut steps = (0..fine.len() as i64 / (2 * half)).map(only).filter(|lanes| !is_identity(lanes));
            steps.try_fold(moved, |vector, lanes| self.single_shuffle(vector, vector, &lanes))
        })
    }

    /// Moves pairs of lanes: once for the lanes that keep their side of a pair, and once for those that change it.
    fn permute_by_pairs(&mut self, input: Value, lanes: &[i64]) -> Option<Value> {
        let (vt, bits) = (self.dag.vt(input), i64::from(self.dag.vt(input).bits()));
        let wide = Some(Vt::I16.with_lanes(vt.lanes() / 2))
            .filter(|&wide| bits == 8 && self.is_legal(wide) && !self.dag.is_big_endian)?;
        let (pairs, mut result) = (self.bitcast(input, wide), self.int(wide, 0));
        let mut last: Option<(Lanes, Value)> = None;
        for (to, from) in [(0, 0), (1, 1), (0, 1), (1, 0)] {
            let source = |pair: &[i64]| if pair[to] >= 0 && pair[to] % 2 == from { pair[to] / 2 } else { -1 };
            let sources: Lanes = lanes.chunks(2).map(source).collect();
            if sources.iter().all(|&source| source < 0) {
                continue;
            }
            let moved = match last.take().filter(|(known, _)| *known == sources) {
                Some((_, moved)) => moved,
                None if is_identity(&sources) => pairs,
                None => self.single_shuffle(pairs, pairs, &sources).or_else(|| self.permute(pairs, &sources))?,
            };
            let shifted = self.with(if to == 0 { Op::Srl } else { Op::Shl }, moved, bits * (to as i64 ^ from));
            let kept: Lanes = sources.iter().map(|&source| if source < 0 { 0 } else { 0xff << (8 * to) }).collect();
            let kept = self.dag.vector_constant(wide, &kept);
            let own = self.binary(Op::And, shifted, kept);
            (result, last) = (self.binary(Op::Or, own, result), Some((sources, moved)));
        }
        Some(self.bitcast(result, vt))
    }

    /// Two instructions, if one can bring all the lanes that are needed into their segments of a single vector.
    fn mix_then_permute(&mut self, first: Value, second: Value, lanes: &[i64]) -> Option<Value> {
        let vt = self.dag.vt(first);
        let (count, segment) =
            (i64::from(vt.lanes()), i64::from((self.dag.tuning.segment_bits / vt.bits()).clamp(2, vt.lanes())));
        let interleaved = |start: i64| {
            (0..count).map(|at| at / segment * segment + start + at % segment / 2 + at % 2 * count).collect()
        };
        let side_by_side = |own: &[i64]| {
            let side =
                |is_second: bool| own.iter().copied().filter(move |&lane| lane >= 0 && (lane >= count) == is_second);
            [false, true]
                .map(|is_second| side(is_second).chain(std::iter::repeat(-1)).take(own.len() / 2).collect::<Lanes>())
                .concat()
        };
        let blended = (0..count).map(|at| if lanes.contains(&at) { at } else { at + count }).collect();
        let mixes: [Lanes; 4] = [
            blended,
            interleaved(0),
            interleaved(segment / 2),
            lanes.chunks(segment as usize).flat_map(side_by_side).collect(),
        ];
        mixes.into_iter().find_map(|mix| {
            let place = |&lane: &i64| {
                if lane < 0 { Some(-1) } else { mix.iter().position(|&own| own == lane).map(|at| at as i64) }
            };
            let places: Lanes = lanes.iter().map(place).collect::<Option<_>>()?;
            let mixed = self.single_shuffle(first, second, &mix)?;
            self.single_shuffle(mixed, mixed, &places).or_else(|| self.permute_by_table(mixed, &places))
        })
    }

    fn blend(&mut self, first: Value, second: Value, lanes: &[i64]) -> Option<Value> {
        let (vt, count) = (self.dag.vt(first), lanes.len() as i64);
        let mut placed = [first, second];
        for (start, vector) in [0, count].into_iter().zip(&mut placed) {
            let own: Lanes = lanes
                .iter()
                .map(|&lane| if (start..start + count).contains(&lane) { lane - start } else { -1 })
                .collect();
            *vector = match () {
                () if self.dag.is_constant(*vector) => self.shuffle(*vector, *vector, &own),
                () if is_identity(&own) => *vector,
                () => self.single_shuffle(*vector, *vector, &own).or_else(|| self.permute(*vector, &own))?,
            };
        }
        let choice: Lanes = (0..)
            .zip(lanes)
            .map(|(position, &lane)| if lane < 0 { -1 } else { position + lane / count * count })
            .collect();
        self.single_shuffle(placed[0], placed[1], &choice).or_else(|| {
            let mask = self.dag.vector_constant(
                vt.with_bits(1),
                &lanes.iter().map(|&lane| -i64::from(lane >= count)).collect::<Lanes>(),
            );
            Some(self.select(mask, placed[1], placed[0]))
        })
    }

    fn shuffle_halves(&mut self, first: Value, second: Value, lanes: &[i64]) -> Option<Value> {
        let vt = self.dag.vt(first);
        let half = self.legal_half(vt)?;
        let halves: Values =
            lanes.chunks(lanes.len() / 2).map(|lanes| self.gather_piece(half, &[first, second], lanes)).collect();
        Some(self.op(Op::ConcatVectors, vt, &halves))
    }

    fn shuffle_by_lanes(&mut self, first: Value, second: Value, lanes: &[i64]) -> Value {
        let (vt, count) = (self.dag.vt(first), lanes.len() as i64);
        let slots = [first, second].map(|vector| (self.dag[vector].op != Op::Undef).then(|| self.spill(vector)));
        let scalar = |&lane: &i64| match slots[usize::from(lane >= count)].filter(|_| lane >= 0) {
            Some(slot) => {
                let lane = self.index(lane % count);
                let (address, access) = self.lane_place(slot, vt, lane);
                self.load(vt.element(), address, access)
            }
            None => self.undef(vt.element()),
        };
        let scalars: Values = lanes.iter().map(scalar).collect();
        self.op(Op::BuildVector, vt, &scalars)
    }
}

pub fn swap_bytes_by_shuffle(out: &mut Legalizer<'_, '_>, value: Value) -> Option<Value> {
    let ([input], vt) = (out.dag.as_op(value, Op::Bswap)?, Some(out.dag.vt(value)).filter(|vt| vt.is_vector())?);
    let bytes = out.bitcast(input, Vt::I8.with_lanes(vt.bytes()));
    let lanes: Lanes = (0..vt.bytes()).map(|byte| (byte ^ (vt.element().bytes() - 1)).into()).collect();
    let swapped = out.shuffle(bytes, bytes, &lanes);
    Some(out.bitcast(swapped, vt))
}
