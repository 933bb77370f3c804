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

/// A pattern with more rows has an immediate, and too many of them would fit a goal to follow each.
const FEW_ROWS: usize = 16;

/// The most lanes that a search deals with.
pub const MOST_LANES: u32 = 64;

/// One fixed way to draw the lanes of a vector from two others.
pub struct Row {
    /// They count through both operands, and are negative where nothing is promised.
    pub lanes: Box<[i8]>,
    /// A bit for each lane that it fills from the first operand, and from the second.
    pub fills: [u64; 2],
    pub cost: u32,
    /// The pattern that it is of.
    pub family: usize,
    /// Whether it has two operands, and its pattern has so few rows that a search can follow each.
    pub is_rare: bool,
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

/// For each of some properties, the set of the rows that have it.
#[derive(Default)]
struct Index {
    words: usize,
    bits: Vec<u64>,
}

impl Index {
    fn new(properties: usize, rows: usize) -> Self {
        let words = rows.div_ceil(64);
        Self { words, bits: vec![0; properties * words] }
    }

    fn insert(&mut self, property: usize, row: usize) {
        self.bits[property * self.words + row / 64] |= 1 << (row % 64);
    }

    /// In order, the rows that have one property or the other of each pair.
    fn having<'i>(&'i self, pairs: &'i [[usize; 2]]) -> impl Iterator<Item = usize> + 'i {
        (0..self.words).flat_map(move |word| {
            let (mut rows, mut rest) = (u64::MAX, pairs);
            while let ([[one, other], later @ ..], 1..) = (rest, rows) {
                rows &= self.bits[one * self.words + word] | self.bits[other * self.words + word];
                rest = later;
            }
            let lowest = move || {
                (rows != 0).then(|| {
                    let bit = rows.trailing_zeros() as usize;
                    rows &= rows - 1;
                    64 * word + bit
                })
            };
            std::iter::from_fn(lowest)
        })
    }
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
    pub rows: Vec<Row>,
    /// The numbers of those that are rare.
    pub rare: Vec<usize>,
    /// The rows by which lane they put where, or by which operand fills a lane.
    by_placement: Index,
    /// The rows of two operands, by the lanes that they take.
    by_source: Index,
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
        let (rows, rare, by_placement, by_source, lookups) = Default::default();
        let mut this = Self { vt, segment, rows, rare, by_placement, by_source, lookups, blend, logic };
        for view in shuffle_views(out, vt) {
            this.add_shuffles(out, view);
            this.add_shifts(out, view);
            this.add_lookups(out, view);
        }
        this.add_halves(out);
        this.rows.sort_by_key(|row| row.cost);
        this.index();
        this
    }

    /// The property of having lane `from` at `at`. Two more numbers stand for any lane of either operand.
    fn placement(&self, at: usize, from: usize) -> usize {
        at * (2 * self.vt.lanes() as usize + 2) + from
    }

    fn index(&mut self) {
        let count = self.vt.lanes() as usize;
        let [mut by_placement, mut by_source] =
            [self.placement(count, 0), 2 * count].map(|size| Index::new(size, self.rows.len()));
        for (number, row) in self.rows.iter().enumerate() {
            let mixes = row.fills[1] != 0 && !matches!(row.way, Way::Shift(..));
            for (at, from) in row.lanes.iter().enumerate().filter_map(|(at, &it)| Some((at, usize::try_from(it).ok()?)))
            {
                by_placement.insert(self.placement(at, from), number);
                by_placement.insert(self.placement(at, 2 * count + from / count), number);
                if mixes {
                    by_source.insert(from, number);
                }
            }
        }
        (self.by_placement, self.by_source) = (by_placement, by_source);
        self.rare = (0..self.rows.len()).filter(|&number| self.rows[number].is_rare).collect();
    }

    /// The rows that fill each listed lane from one of two operands, with the given lane of it if there is one.
    pub fn placing(&self, wanted: impl Iterator<Item = (usize, [usize; 2], Option<u8>)>) -> Vec<usize> {
        let count = self.vt.lanes() as usize;
        let properties = |(at, sides, from): (usize, [usize; 2], Option<u8>)| {
            sides.map(|side| self.placement(at, from.map_or(2 * count + side, |from| side * count + usize::from(from))))
        };
        self.by_placement.having(&wanted.map(properties).collect::<Vec<_>>()).take(FEW_ROWS).collect()
    }

    /// One row of each pattern that takes all these lanes of the first operand and of the second, and that `suits`.
    pub fn taking(&self, needed: [u64; 2], suits: impl Fn(&Row) -> bool) -> Vec<usize> {
        let count = self.vt.lanes() as usize;
        let lanes: Vec<[usize; 2]> = (0..2 * count)
            .filter(|lane| needed[lane / count] >> (lane % count) & 1 != 0)
            .map(|lane| [lane; 2])
            .collect();
        let mut found: Vec<usize> =
            self.by_source.having(&lanes).take(4 * FEW_ROWS).filter(|&it| suits(&self.rows[it])).collect();
        found.dedup_by_key(|&mut it| self.rows[it].family);
        found
    }

    fn add(&mut self, cost: u32, is_binary: bool, rows: impl Iterator<Item = (Lanes, Way)>) {
        let (count, segment) = (self.vt.lanes() as usize, self.segment);
        let (family, rows): (usize, Vec<_>) = (self.rows.len(), rows.collect());
        let is_rare = is_binary && rows.len() <= FEW_ROWS;
        for (lanes, way) in rows {
            let (mut fills, mut crosses) = ([0; 2], false);
            for (at, lane) in lanes.iter().enumerate().filter_map(|(at, &it)| Some((at, usize::try_from(it).ok()?))) {
                fills[lane / count] |= 1 << at;
                crosses |= lane % count / segment != at / segment;
            }
            let lanes = lanes.iter().map(|&lane| lane as i8).collect();
            self.rows.extend((fills != [0; 2]).then_some(Row { lanes, fills, cost, family, is_rare, crosses, way }));
        }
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
