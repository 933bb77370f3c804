//! Moving lanes between vectors whose pieces differ.

use ops::{Op, Vt};

use super::Lanes;
use crate::dag::{Emit, Value};
use crate::legalize::{Legalizer, Values};

impl Legalizer<'_, '_> {
    /// `count` lanes from `first` on, as a vector of any type. Those beyond the end are undefined.
    pub(in crate::legalize) fn slice(&mut self, vector: Value, first: u32, count: u32) -> Value {
        let (vt, end) = (self.dag.vt(vector), i64::from(self.dag.vt(vector).lanes()));
        let lanes: Lanes =
            (first..first + count).map(i64::from).map(|lane| if lane < end { lane } else { -1 }).collect();
        let nothing = self.undef(vt);
        self.shuffle(vector, nothing, &lanes)
    }

    /// The vector, lengthened to `count` lanes with the constant `fill`.
    pub(super) fn padded(&mut self, vector: Value, count: u32, fill: i64) -> Value {
        let vt = self.dag.vt(vector);
        let lanes: Lanes = (0..count)
            .map(|lane| if lane < vt.lanes() { lane } else { vt.lanes() + lane % vt.lanes() }.into())
            .collect();
        let fill = self.int(vt, fill);
        self.shuffle(vector, fill, &lanes)
    }

    /// The first `count` lanes of vectors of one type, one after another.
    pub(super) fn joined(&mut self, vectors: &[Value], count: u32) -> Value {
        let vt = self.dag.vt(vectors[0]).with_lanes(count);
        if vt == self.dag.vt(vectors[0]) {
            return vectors[0];
        }
        if vt.bits() == 1 && self.holds_wide_mask(vt) {
            return self.joined_masks(vectors, count);
        }
        self.regroup(vt, vectors, &(0..count.into()).collect::<Lanes>())
    }

    /// The lanes of `vector` from `first` on in the legal type `vt`, as far as the next multiple of its length.
    pub(super) fn window(&mut self, vector: Value, first: u32, vt: Vt) -> Value {
        let whole = self.dag.vt(vector);
        let (piece, wanted) = (self.piece_type(whole), vt.lanes());
        if first >= whole.lanes() {
            return self.undef(vt);
        }
        if self.dag[vector].op.floats() {
            return self.constant_window(vector, first, vt);
        }
        if !piece.is_vector() {
            let scalars: Values = (first..first + wanted).map(|lane| self.extract(vector, lane)).collect();
            return self.op(Op::BuildVector, vt, &scalars);
        }
        if wanted > piece.lanes() {
            let halves = [0, wanted / 2].map(|offset| self.window(vector, first + offset, vt.with_lanes(wanted / 2)));
            return self.op(Op::ConcatVectors, vt, &halves);
        }
        let (holder, within) = (self.piece_at(vector, first / piece.lanes()), first % piece.lanes());
        let part = if wanted == piece.lanes() { holder } else { self.subvector(holder, within / wanted * wanted, vt) };
        if within.is_multiple_of(wanted) { part } else { self.slice(part, within % wanted, wanted) }
    }

    pub(super) fn piece_at(&mut self, vector: Value, position: u32) -> Value {
        match self.resolve(vector) {
            (vector, crate::legalize::forms::Form::Pieces(pieces)) => self.restored(vector, pieces)[position as usize],
            _ => self.pieces(vector)[position as usize],
        }
    }

    fn subvector(&mut self, vector: Value, first: u32, vt: Vt) -> Value {
        let vector = self.resolve(vector).0;
        match (self.dag[vector].op, self.dag.operands(vector)) {
            (Op::ConcatVectors, &[low, high]) if self.dag.vt(low) == vt => [low, high][usize::from(first != 0)],
            (Op::Splat, &[scalar]) => self.op(Op::Splat, vt, &[scalar]),
            // What is known of wider lanes stays in sight.
            (Op::Bitcast, &[wide]) if let Some(part) = self.same_bits(wide, vt) => {
                let lanes = self.subvector(wide, first / vt.lanes() * part.lanes(), part);
                self.bitcast(lanes, vt)
            }
            _ => {
                let first = self.index(first.into());
                self.op(Op::ExtractSubvector, vt, &[vector, first])
            }
        }
    }

    /// The legal type of as many of a vector's wider integer lanes as are as large as `vt`.
    fn same_bits(&self, vector: Value, vt: Vt) -> Option<Vt> {
        let whole = Some(self.dag.vt(vector)).filter(|it| it.is_vector() && it.is_int() && it.bits() > vt.bits())?;
        let part = whole.with_lanes(vt.total_bits() / whole.bits());
        (vt.bits() > 1 && part.is_vector() && self.is_legal(part) && self.is_legal(whole)).then_some(part)
    }

    pub(super) fn regroup_node(&mut self, value: Value) -> Option<Value> {
        let (node, mut sources) = (self.dag[value], Values::from_slice(self.dag.operands(value)));
        let count = i64::from(node.vt.lanes());
        let first =
            if matches!(node.op, Op::Shuffle | Op::ConcatVectors) { 0 } else { self.dag.signed(sources.pop()?)? };
        let lanes: Lanes = match node.op {
            Op::Shuffle => Lanes::from_slice(self.dag.words(value)),
            Op::InsertSubvector => {
                let inserted = first..first + i64::from(self.dag.vt(sources[1]).lanes());
                sources[1] = self.slice(sources[1], 0, node.vt.lanes());
                (0..count).map(|lane| if inserted.contains(&lane) { count + lane - first } else { lane }).collect()
            }
            _ => (first..first + count).collect(),
        };
        Some(self.regroup(node.vt, &sources, &lanes))
    }

    /// The vector whose `lanes` count through `sources`, which have one type.
    pub(super) fn regroup(&mut self, vt: Vt, sources: &[Value], lanes: &[i64]) -> Value {
        let piece = self.piece_type(vt);
        let pieces: Values =
            lanes.chunks(piece.lanes() as usize).map(|lanes| self.gather_piece(piece, sources, lanes)).collect();
        self.of_pieces(vt, &pieces)
    }

    /// One legal vector or scalar of `regroup`.
    pub(super) fn gather_piece(&mut self, piece: Vt, sources: &[Value], lanes: &[i64]) -> Value {
        let (length, width) = (i64::from(self.dag.vt(sources[0]).lanes()), i64::from(piece.lanes()));
        let source = |lane: i64| (sources[(lane / length) as usize], (lane % length) as u32);
        if !piece.is_vector() {
            return if lanes[0] < 0 { self.undef(piece) } else { self.extract(source(lanes[0]).0, source(lanes[0]).1) };
        }
        let half = piece.with_lanes(piece.lanes() / 2);
        if length < width && self.is_legal(half) && half.is_vector() {
            let (low, high) = lanes.split_at(lanes.len().min(width as usize / 2));
            let halves = [low, high].map(|lanes| self.gather_piece(half, sources, lanes));
            return self.op(Op::ConcatVectors, piece, &halves);
        }
        // Each window that gives lanes is shuffled into what there is so far.
        let window_of = |lane: i64| lane - lane % length % width;
        let mut windows: Lanes = lanes.iter().filter(|&&lane| lane >= 0).map(|&lane| window_of(lane)).collect();
        windows.sort_unstable();
        windows.dedup();
        let (mut result, mut taken) = (self.undef(piece), Lanes::from_elem(-1, width as usize));
        for (round, &start) in windows.iter().enumerate() {
            let (vector, first) = source(start);
            let window = self.window(vector, first, piece);
            for (slot, &lane) in taken.iter_mut().zip(lanes).filter(|&(_, &lane)| lane >= 0 && window_of(lane) == start)
            {
                *slot = lane - start + if round == 0 { 0 } else { width };
            }
            if round == 0 && windows.len() > 1 {
                result = window;
                continue;
            }
            result =
                if round == 0 { self.shuffle(window, result, &taken) } else { self.shuffle(result, window, &taken) };
            (0..).zip(&mut taken).filter(|(_, slot)| **slot >= 0).for_each(|(position, slot)| *slot = position);
        }
        result
    }
}
