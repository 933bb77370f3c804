//! What a target can do to move the lanes of one vector type, read from its patterns.

use ops::{Flags, Op, Vt};
use target::selection::{NO_LANE, Test};

use crate::dag::{Emit, Payload};
use crate::legalize::vector::masks::holds_wide_mask;
use crate::legalize::vector::shuffle::{rescaled, shuffle_views};
use crate::legalize::{Form, Lanes, Legalizer};

/// Costs are in quarters of an instruction, so that a constant which takes a register can count for a little.
pub const INSTRUCTION: u32 = 4;
pub const CONSTANT: u32 = 1;

/// The most lanes that a search deals with.
pub const MOST_LANES: u32 = 64;

/// One fixed way to draw the lanes of a vector from two others.
pub struct Row {
    /// They count through both operands, and are negative where nothing is promised.
    pub lanes: Box<[i8]>,
    /// A bit for each lane that it takes from the first operand, and from the second.
    pub takes: [u64; 2],
    /// Whether a lane changes its segment.
    pub crosses: bool,
    pub way: Way,
}

pub enum Way {
    /// A `Shuffle` of this type, with these lanes.
    Shuffle(Vt, Box<[i64]>),
    /// A shift of wider lanes. What it shifts in stands for the second operand, which must be zero.
    Shift(Op, Vt, u32),
    LowHalves,
    HighHalf,
}

/// The rows of one pattern.
pub struct Family {
    pub rows: Vec<Row>,
    pub cost: u32,
    pub is_binary: bool,
}

/// An operation that takes its lane numbers from a vector, and the type that it sees the lanes as.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Lookup {
    pub op: Op,
    pub view: Vt,
    pub cost: u32,
}

pub struct Repertoire {
    pub vt: Vt,
    /// How many lanes a segment has.
    pub segment: usize,
    /// The cheapest come first.
    pub families: Vec<Family>,
    pub lookups: Vec<Lookup>,
    /// The costs of a `VSelect`, and of an `And` or an `Or`.
    pub blend: Option<u32>,
    pub logic: Option<u32>,
}

impl Repertoire {
    pub fn new(out: &mut Legalizer<'_, '_>, vt: Vt) -> Self {
        let segment = (out.dag.tuning.segment_bits / vt.bits()).clamp(1, vt.lanes()) as usize;
        let mask = if holds_wide_mask(out, vt.with_bits(1)) { vt.as_int() } else { vt.with_bits(1) };
        let blend = cost_of(out, Op::VSelect, vt, &[mask, vt, vt]);
        let logic = [Op::And, Op::Or].map(|op| cost_of(out, op, vt.as_int(), &[vt.as_int(); 2]));
        let logic = logic[0].zip(logic[1]).map(|(and, or)| and.max(or));
        let mut this = Self { vt, segment, families: Vec::new(), lookups: Vec::new(), blend, logic };
        for view in shuffle_views(out, vt) {
            this.add_shuffles(out, view);
            this.add_shifts(out, view);
            this.add_lookups(out, view);
        }
        this.add_halves(out);
        this.families.sort_by_key(|family| family.cost);
        this
    }

    fn add(&mut self, cost: u32, is_binary: bool, rows: impl Iterator<Item = (Lanes, Way)>) {
        let (count, segment) = (self.vt.lanes() as usize, self.segment);
        let row = |(lanes, way): (Lanes, Way)| {
            let mut row = Row { lanes: lanes.iter().map(|&it| it as i8).collect(), takes: [0; 2], crosses: false, way };
            for (at, lane) in lanes.iter().enumerate().filter_map(|(at, &it)| Some((at, usize::try_from(it).ok()?))) {
                row.takes[lane / count] |= 1 << (lane % count);
                row.crosses |= lane % count / segment != at / segment;
            }
            row
        };
        let rows: Vec<Row> = rows.map(row).collect();
        self.families.extend((!rows.is_empty()).then_some(Family { rows, cost, is_binary }));
    }

    fn add_shuffles(&mut self, out: &Legalizer<'_, '_>, view: Vt) {
        let (rules, bits) = (out.patterns(), self.vt.bits());
        let is_plain = |test| match test {
            Test::Open { slot, op, .. } => slot == 0 || op == Op::Undef,
            _ => matches!(test, Test::Type { .. } | Test::Lanes { .. }),
        };
        rules.each_pattern(rules.starts_of(Op::Shuffle, view)[0], is_plain, |tests, pattern| {
            let is_binary = !tests.iter().any(|test| matches!(test, Test::Open { op: Op::Undef, .. }));
            for test in tests {
                let Test::Lanes { rows, .. } = test else { continue };
                let reach = view.lanes() << u32::from(is_binary);
                let lane = |&lane: &u8| if lane == NO_LANE || u32::from(lane) >= reach { -1 } else { lane.into() };
                let rows = rows.of(&rules.target.selection.lanes).chunks_exact(view.lanes() as usize);
                let rows = rows.map(|row| row.iter().map(lane).collect::<Box<[i64]>>());
                let whole =
                    rows.filter_map(|own| Some((whole_lanes(&own, view.bits(), bits)?, Way::Shuffle(view, own))));
                self.add(u32::from(pattern.cost).max(1) * INSTRUCTION, is_binary, whole);
            }
        });
    }

    fn add_shifts(&mut self, out: &mut Legalizer<'_, '_>, view: Vt) {
        let (bits, count) = (self.vt.bits(), i64::from(self.vt.lanes()));
        if !view.is_int() || view.bits() <= bits {
            return;
        }
        let (group, is_big_endian) = (i64::from(view.bits() / bits), out.dag.is_big_endian);
        for op in [Op::Shl, Op::Srl] {
            let operands = [out.placeholder(view, Form::Itself), out.int(view, bits.into())];
            let shift = out.dag.make(op, view, &operands, Payload::NONE, Flags::NONE);
            let Some(cost) = out.pattern_cost(shift) else { continue };
            let row = |distance: i64| {
                let offset = if (op == Op::Srl) == is_big_endian { -distance } else { distance };
                let lane = |at: i64| if (0..group).contains(&(at % group + offset)) { at + offset } else { count + at };
                ((0..count).map(lane).collect(), Way::Shift(op, view, distance as u32 * bits))
            };
            self.add(cost * INSTRUCTION, true, (1..group).map(row));
        }
    }

    fn add_lookups(&mut self, out: &mut Legalizer<'_, '_>, view: Vt) {
        if view.bits() > self.vt.bits() {
            return;
        }
        let table = view.as_int();
        let kinds: [(Op, &[Vt]); 3] = [
            (Op::SegmentPermute, &[view, table]),
            (Op::Permute, &[view, table]),
            (Op::PairPermute, &[view, view, table]),
        ];
        for (op, operands) in kinds {
            self.lookups.extend(cost_of(out, op, view, operands).map(|cost| Lookup {
                op,
                view,
                cost: cost + CONSTANT,
            }));
        }
    }

    fn add_halves(&mut self, out: &mut Legalizer<'_, '_>) {
        let (vt, count) = (self.vt, i64::from(self.vt.lanes()));
        let half = vt.with_lanes(vt.lanes() / 2);
        if half.lanes() < 2 || !out.is_legal(half) {
            return;
        }
        if let Some(cost) = cost_of(out, Op::ConcatVectors, vt, &[half, half]) {
            let lanes = (0..count).map(|at| if at < count / 2 { at } else { at + count / 2 });
            self.add(cost, true, [(lanes.collect(), Way::LowHalves)].into_iter());
        }
        let operands = [out.placeholder(vt, Form::Itself), out.index(count / 2)];
        let extraction = out.dag.make(Op::ExtractSubvector, half, &operands, Payload::NONE, Flags::NONE);
        if let Some(cost) = out.pattern_cost(extraction) {
            let lanes = (0..count).map(|at| if at < count / 2 { at + count / 2 } else { -1 });
            self.add(cost * INSTRUCTION, false, [(lanes.collect(), Way::HighHalf)].into_iter());
        }
    }
}

/// The row on lanes of `to` bits. One that it gives only in part counts as not given.
fn whole_lanes(row: &[i64], from: u32, to: u32) -> Option<Lanes> {
    let groups = row.chunks((to / from).max(1) as usize);
    let cleared = groups.flat_map(|group| group.iter().map(|&lane| if group.contains(&-1) { -1 } else { lane }));
    rescaled(&cleared.collect::<Lanes>(), from, to)
}

fn cost_of(out: &mut Legalizer<'_, '_>, op: Op, vt: Vt, operands: &[Vt]) -> Option<u32> {
    out.native_cost(op, vt, operands).map(|cost| cost * INSTRUCTION)
}
