//! Between vectors and scalars: building, inserting and extracting.

use ops::{Access, CondCode, Extension, Op, Vt};

use super::Lanes;
use crate::dag::versions::LONGEST_COPIED;
use crate::dag::{Emit, Payload, Value};
use crate::legalize::forms::Form;
use crate::legalize::{Legalizer, Scratch, Values};

impl Legalizer<'_, '_> {
    /// A scalar as a legal vector takes it, or as exactly the element if the piece is a scalar.
    fn for_piece(&mut self, scalar: Value, piece: Vt) -> Value {
        match piece.is_int() {
            true if piece.is_vector() => self.resize(scalar, self.promoted_type(piece.element()), Extension::Any),
            true => self.resize(scalar, piece, Extension::Any),
            false => scalar,
        }
    }

    /// Whether a legal vector's lanes must go through memory, because no register holds one.
    fn has_oversized_lanes(&self, piece: Vt) -> bool {
        piece.is_vector() && !self.is_legal(self.promoted_type(piece.element()))
    }

    /// A node that has a scalar and a vector, of which one has an illegal type.
    pub(super) fn lower_lanes(&mut self, value: Value) -> Option<Value> {
        let (node, operands) = (self.dag[value], Values::from_slice(self.dag.operands(value)));
        let vt = if node.op == Op::ExtractElement { self.dag.vt(operands[0]) } else { node.vt };
        let (piece, count) = (self.piece_type(vt), vt.lanes().div_ceil(self.piece_type(vt).lanes()) as usize);
        let is_indexed = matches!(node.op, Op::ExtractElement | Op::InsertElement);
        let lane =
            self.dag.unsigned(*operands.last()?).filter(|&lane| lane < vt.lanes().into()).map(|lane| lane as u32);
        if self.has_oversized_lanes(piece) || is_indexed && lane.is_none() && vt.lanes() > 1 {
            return self.lanes_through_memory(value);
        }
        let (position, within) =
            (lane.unwrap_or(0) / piece.lanes(), self.index((lane.unwrap_or(0) % piece.lanes()).into()));
        let make = |this: &mut Self, op, scalars: &[Value]| {
            let mut scalars: Values = scalars.iter().map(|&scalar| this.for_piece(scalar, piece)).collect();
            if op == Op::BuildVector {
                scalars.resize(piece.lanes() as usize, this.undef(this.dag.vt(scalars[0])));
            }
            if piece.is_vector() { this.op(op, piece, &scalars) } else { scalars[0] }
        };
        let pieces: Values = match node.op {
            Op::BuildVector => {
                operands.chunks(piece.lanes() as usize).map(|scalars| make(self, node.op, scalars)).collect()
            }
            Op::Splat | Op::ScalarToVector => Values::from_elem(make(self, node.op, &operands), count),
            Op::InsertElement => {
                let (old, scalar) = (self.piece_at(operands[0], position), self.for_piece(operands[1], piece));
                let new = if piece.is_vector() { self.op(node.op, piece, &[old, scalar, within]) } else { scalar };
                return Some(self.with_piece(value, position as usize, new));
            }
            Op::ExtractElement => {
                let holder = self.piece_at(operands[0], position);
                let scalar = if piece.is_vector() {
                    self.op(node.op, self.promoted_type(vt.element()), &[holder, within])
                } else {
                    holder
                };
                return Some(self.for_piece(scalar, node.vt));
            }
            _ => return None,
        };
        Some(self.of_pieces(vt, &pieces))
    }

    /// The result of an `InsertElement`, which differs from its operand in one piece.
    fn with_piece(&mut self, insertion: Value, position: usize, piece: Value) -> Value {
        let (vt, (before, form)) = (self.dag.vt(insertion), self.resolve(self.dag.operand(insertion, 0)));
        // The first of a chain makes a copy, since the pieces of any other node may be shared.
        if let Form::Pieces(run) = form
            && run.len > LONGEST_COPIED
            && self.dag[before].op == Op::InsertElement
        {
            self.restored(before, run);
            let Scratch { versions, pieces, .. } = self.scratch;
            versions.insert(before, insertion, run.start as usize + position, [piece].into_iter().collect(), pieces);
            return self.placeholder(vt, form);
        }
        let mut pieces = self.pieces(before);
        pieces[position] = piece;
        self.of_pieces(vt, &pieces)
    }

    /// Gathers a chain of insertions that sets every lane into one node.
    pub(super) fn combine_insert(&mut self, value: Value, vector: Value, scalar: Value, lane: Value) -> Option<Value> {
        let (vt, lane) = (self.dag.vt(value), self.dag.unsigned(lane)?);
        match self.dag[vector].op {
            _ if lane >= vt.lanes().into() => Some(self.undef(vt)),
            Op::Undef if lane == 0 => Some(self.op(Op::ScalarToVector, vt, &[scalar])),
            _ => None,
        }
    }

    /// A node of legal types that no pattern covers.
    pub(super) fn expand_lanes(&mut self, value: Value) -> Option<Value> {
        let (node, operands) = (self.dag[value], Values::from_slice(self.dag.operands(value)));
        let direct = match (node.op, &operands[..]) {
            (Op::BuildVector, _) => self.build(node.vt, &operands),
            (Op::Splat, &[scalar]) => self.broadcast(node.vt, scalar),
            (Op::ScalarToVector, &[scalar]) => self.first_lane(node.vt, scalar),
            (Op::InsertElement, &[vector, scalar, lane]) => self.put_lane(vector, scalar, lane),
            (Op::ExtractElement, &[vector, lane]) => {
                self.dag.unsigned(lane).and_then(|lane| self.take_lane(node.vt, vector, lane as u32))
            }
            (Op::ConcatVectors | Op::ExtractSubvector, _) => None,
            (Op::InsertSubvector, _) => return self.regroup_node(value),
            _ => return None,
        };
        direct.or_else(|| self.lanes_through_memory(value))
    }

    /// Half of a vector type, if that is legal and the whole is too wide for instructions to reach across.
    pub(super) fn legal_half(&self, vt: Vt) -> Option<Vt> {
        Some(vt.with_lanes(vt.lanes() / 2))
            .filter(|&half| half.is_vector() && self.is_legal(half) && vt.total_bits() > self.dag.tuning.segment_bits)
    }

    fn build(&mut self, vt: Vt, scalars: &[Value]) -> Option<Value> {
        let defined: Values = scalars.iter().copied().filter(|&scalar| self.dag[scalar].op != Op::Undef).collect();
        if defined.iter().all(|&scalar| scalar == defined[0]) {
            return Some(self.op(
                if defined[..] == scalars[..1] { Op::ScalarToVector } else { Op::Splat },
                vt,
                &defined[..1],
            ));
        }
        if let Some(half) = self.legal_half(vt) {
            let halves: Values =
                scalars.chunks(scalars.len() / 2).map(|scalars| self.op(Op::BuildVector, half, scalars)).collect();
            return Some(self.op(Op::ConcatVectors, vt, &halves));
        }
        let (some, last) = (self.opaque(vt), self.index(i64::from(vt.lanes()) - 1));
        if self.would_cover(Op::InsertElement, vt, &[some, defined[0], last], Payload::NONE) {
            let variable =
                (0..).zip(scalars).filter(|&(_, &scalar)| self.dag[scalar].op != Op::Undef).collect::<Vec<_>>();
            let start = self.undef(vt);
            return Some(variable.into_iter().fold(start, |vector, (lane, &scalar)| self.insert(vector, scalar, lane)));
        }
        if let Some(built) = self.build_by_pairs(vt, scalars) {
            return Some(built);
        }
        if !self.has(Op::ScalarToVector, vt, &[self.dag.vt(defined[0])]) {
            return None;
        }
        // A tree of interleavings, each of runs twice as long as the one before.
        let mut runs: Values = scalars.iter().map(|&scalar| self.op(Op::ScalarToVector, vt, &[scalar])).collect();
        let count = i64::from(vt.lanes());
        for length in (0..vt.lanes().ilog2()).map(|level| 1 << level) {
            let lanes: Lanes = (0..count)
                .map(|lane| if lane < 2 * length { lane % length + lane / length * count } else { -1 })
                .collect();
            runs = runs.chunks(2).map(|pair| self.single_shuffle(pair[0], pair[1], &lanes)).collect::<Option<_>>()?;
        }
        runs.pop()
    }

    /// Joins lanes two by two as scalars, if lanes twice as wide can be inserted.
    fn build_by_pairs(&mut self, vt: Vt, scalars: &[Value]) -> Option<Value> {
        let (pairs, word) = (Vt::int(2 * vt.bits()).with_lanes(vt.lanes() / 2), self.dag.vt(scalars[0]));
        if !vt.is_int()
            || vt.bits() == 1
            || word.bits() < pairs.bits()
            || !self.is_legal(pairs)
            || self.dag.is_big_endian
        {
            return None;
        }
        let operands = [self.opaque(pairs), self.opaque(word), self.index(1)];
        self.would_cover(Op::InsertElement, pairs, &operands, Payload::NONE).then_some(())?;
        let join = |pair: &[Value]| {
            if self.dag[pair[1]].op == Op::Undef {
                return pair[0];
            }
            let (low, high) = (self.low_bits(pair[0], vt.bits()), self.with(Op::Shl, pair[1], vt.bits().into()));
            self.binary(Op::Or, high, low)
        };
        let joined: Values = scalars.chunks(2).map(join).collect();
        let built = self.op(Op::BuildVector, pairs, &joined);
        Some(self.bitcast(built, vt))
    }

    fn broadcast(&mut self, vt: Vt, scalar: Value) -> Option<Value> {
        if vt.bits() == 1 && self.has(Op::MaskOfBits, vt, &[self.truth]) && vt.lanes() <= self.truth.bits() {
            let truth = self.with(Op::And, scalar, 1);
            let bits = self.negate(truth);
            return Some(self.op(Op::MaskOfBits, vt, &[bits]));
        }
        if vt.bits() == 1 {
            let bytes = self.op(Op::Splat, vt.with_bits(8), &[scalar]);
            return Some(self.resize(bytes, vt, Extension::Any));
        }
        if let Some(half) = self.legal_half(vt) {
            let half = self.op(Op::Splat, half, &[scalar]);
            return Some(self.op(Op::ConcatVectors, vt, &[half, half]));
        }
        let first = self
            .has(Op::ScalarToVector, vt, &[self.dag.vt(scalar)])
            .then(|| self.op(Op::ScalarToVector, vt, &[scalar]))?;
        self.single_shuffle(first, first, &Lanes::from_elem(0, vt.lanes() as usize))
    }

    fn first_lane(&mut self, vt: Vt, scalar: Value) -> Option<Value> {
        if let Some(half) = self.legal_half(vt) {
            let halves = [self.op(Op::ScalarToVector, half, &[scalar]), self.undef(half)];
            return Some(self.op(Op::ConcatVectors, vt, &halves));
        }
        (vt.bits() == 1 || self.has(Op::Splat, vt, &[self.dag.vt(scalar)])).then(|| self.op(Op::Splat, vt, &[scalar]))
    }

    fn put_lane(&mut self, vector: Value, scalar: Value, lane: Value) -> Option<Value> {
        let vt = self.dag.vt(vector);
        let count = i64::from(vt.lanes());
        if let Some(lane) = self.dag.signed(lane) {
            if let Some(half) = self.legal_half(vt) {
                let mut halves = [0, half.lanes()].map(|first| self.window(vector, first, half));
                let own = &mut halves[usize::from(lane >= count / 2)];
                *own = self.insert(*own, scalar, lane as u32 % half.lanes());
                return Some(self.op(Op::ConcatVectors, vt, &halves));
            }
            let lanes: Lanes = (0..count).map(|other| if other == lane { count } else { other }).collect();
            let first = self.op(Op::ScalarToVector, vt, &[scalar]);
            if let Some(inserted) = self.single_shuffle(vector, first, &lanes) {
                return Some(inserted);
            }
        }
        let numbers = vt.with_bits(vt.bits().max(8));
        let (all, wanted) = (
            self.dag.vector_constant(numbers, &(0..count).collect::<Lanes>()),
            self.resize(lane, numbers.element(), Extension::Any),
        );
        let (wanted, everywhere) = (self.splat(wanted, vt.lanes()), self.op(Op::Splat, vt, &[scalar]));
        let is_here = self.compare(CondCode::Eq, all, wanted);
        Some(self.select(is_here, everywhere, vector))
    }

    fn take_lane(&mut self, result: Vt, vector: Value, lane: u32) -> Option<Value> {
        let vt = self.dag.vt(vector);
        let from = |this: &mut Self, vector, lane: u32| {
            let lane = this.index(lane.into());
            this.op(Op::ExtractElement, result, &[vector, lane])
        };
        if vt.bits() == 1 {
            let bits = self.mask_bits(vector, self.promoted_type(Vt::int(vt.lanes().max(8))));
            let shifted = self.with(Op::Srl, bits, lane.into());
            return Some(self.resize(shifted, result, Extension::Any));
        }
        if let Some(half) = self.legal_half(vt) {
            let part = self.window(vector, lane / half.lanes() * half.lanes(), half);
            return Some(from(self, part, lane % half.lanes()));
        }
        if vt.bits() < result.bits() && !self.dag.is_big_endian {
            let pairs =
                Some(Vt::int(2 * vt.bits()).with_lanes(vt.lanes() / 2)).filter(|&pairs| self.is_legal(pairs))?;
            let pairs = self.bitcast(vector, pairs);
            let pair = from(self, pairs, lane / 2);
            return Some(self.with(Op::Srl, pair, (lane % 2 * vt.bits()).into()));
        }
        let (zero, mut lanes) = (self.index(0), Lanes::from_elem(-1, vt.lanes() as usize));
        lanes[0] = lane.into();
        let moved = self
            .would_cover(Op::ExtractElement, result, &[vector, zero], Payload::NONE)
            .then(|| self.single_shuffle(vector, vector, &lanes))??;
        Some(from(self, moved, 0))
    }

    /// Where a lane of the vector in `slot` is. An index beyond the end stays within the slot.
    pub(super) fn lane_place(&mut self, slot: Value, vt: Vt, lane: Value) -> (Value, Access) {
        let lane = self.with(Op::And, lane, (vt.lanes().next_power_of_two() - 1).into());
        let (offset, whole) = (self.with(Op::Mul, lane, vt.element().bytes().into()), self.slot_access(vt));
        (self.binary(Op::Add, slot, offset), whole.piece(vt.element(), vt.element().bytes().into()))
    }

    fn lanes_through_memory(&mut self, value: Value) -> Option<Value> {
        let (node, mut operands) = (self.dag[value], Values::from_slice(self.dag.operands(value)));
        let vt = if matches!(node.op, Op::ExtractElement | Op::ExtractSubvector) {
            self.dag.vt(operands[0])
        } else {
            node.vt
        };
        if !vt.bits().is_power_of_two() || vt.bits() < 8 {
            return self.lanes_as_whole_bytes(value, vt);
        }
        self.charge(6);
        let is_indexed = matches!(node.op, Op::ExtractElement | Op::ExtractSubvector | Op::InsertElement);
        let slot = if is_indexed { self.spill(operands[0]) } else { self.stack_slot(vt) };
        if is_indexed {
            let (address, access) = self.lane_place(slot, vt, operands.pop()?);
            if node.op != Op::InsertElement {
                return Some(self.load(
                    node.vt,
                    address,
                    Access { memory: if node.vt.is_vector() { node.vt } else { access.memory }, ..access },
                ));
            }
            self.store(operands[1], address, access);
        } else {
            operands.resize(if node.op == Op::Splat { vt.lanes() as usize } else { operands.len() }, operands[0]);
            let each = if node.op == Op::ConcatVectors { self.dag.vt(operands[0]) } else { vt.element() };
            for (offset, &part) in (0..).step_by(each.bytes() as usize).zip(&operands) {
                let address = self.offset(slot, offset);
                self.store(part, address, self.slot_access(vt).piece(each, offset as u64));
            }
        }
        Some(self.load(vt, slot, self.slot_access(vt)))
    }

    /// The node on lanes that have addresses of their own.
    fn lanes_as_whole_bytes(&mut self, value: Value, vt: Vt) -> Option<Value> {
        let (node, mut operands) = (self.dag[value], Values::from_slice(self.dag.operands(value)));
        let bits = vt.bits().next_power_of_two().max(8);
        let data = operands.len()
            - usize::from(matches!(node.op, Op::ExtractElement | Op::ExtractSubvector | Op::InsertElement));
        for operand in &mut operands[..data] {
            let integer = self.bitcast(*operand, self.dag.vt(*operand).as_int());
            *operand = self.resize(integer, self.dag.vt(integer).with_bits(bits), Extension::Sign);
        }
        let wide = self.remake(value, node.vt.with_bits(bits), Some(&operands));
        let narrow = self.resize(wide, node.vt.as_int(), Extension::Any);
        Some(self.bitcast(narrow, node.vt))
    }
}
