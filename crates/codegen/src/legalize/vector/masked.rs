//! Masked loads and stores, gathers and scatters: which way each is done.
//!
//! The whole access is looked at before it is split, because emulation has costs that its parts would repeat.
//! Instructions are used where patterns have them, unless their cost says that emulation is quicker.
//! The description's [`Tuning`] has the costs of emulation.

use ops::{Access, Extension, Flags, Op, Vt};
use target::Tuning;

use super::scalars::Source;
use crate::dag::{Emit, Jump, Payload, Value};
use crate::legalize::branches::Comparison;
use crate::legalize::forms::Form;
use crate::legalize::{Legalizer, Values};

/// Any of the four accesses.
#[derive(Clone, Copy)]
pub struct Masked {
    pub is_store: bool,
    /// What is stored, or what inactive lanes get.
    pub data: Value,
    pub base: Value,
    /// `None` if the lanes follow one another.
    pub indices: Option<Value>,
    /// A vector of `i1`.
    pub mask: Value,
    pub access: Access,
    /// Where the indices, and the values to store, can be read again.
    pub index_source: Option<Source>,
    pub data_source: Option<Source>,
}

impl Masked {
    /// Whether its indices have just been loaded under its own mask.
    fn has_guarded_indices(self) -> bool {
        self.index_source.is_some_and(|source| source.mask == Some(self.mask))
    }

    /// Forgets the sources that hold only some lanes.
    fn with_whole_sources(self) -> Self {
        let whole = |source: Option<Source>| source.filter(|source| source.mask.is_none());
        Self { index_source: whole(self.index_source), data_source: whole(self.data_source), ..self }
    }

    /// The access once its mask has turned out to be `all_on`.
    fn with_all_on(self, all_on: Value) -> Self {
        let freed = |source: Source| Source { mask: source.mask.filter(|&mask| mask != self.mask), ..source };
        let (index_source, data_source) = (self.index_source.map(freed), self.data_source.map(freed));
        Self { mask: all_on, index_source, data_source, ..self }
    }

    fn emulation_cost(self, tuning: &Tuning, is_mask_known: bool) -> u32 {
        let Self { index_source, data_source, .. } = self.with_whole_sources();
        let extracted = [self.indices.is_some() && index_source.is_none(), self.is_store && data_source.is_none()];
        let extractions = extracted.into_iter().map(u32::from).sum::<u32>() * tuning.lane_extract_cost;
        let masking = if is_mask_known { 0 } else { tuning.lane_mask_cost };
        self.access.memory.lanes() * (tuning.lane_access_cost + extractions + masking)
    }

    fn op(self) -> Op {
        match (self.is_store, self.indices) {
            (false, None) => Op::MaskedLoad,
            (true, None) => Op::MaskedStore,
            (false, Some(_)) => Op::Gather,
            (true, Some(_)) => Op::Scatter,
        }
    }
}

/// How instructions do an access: so many lanes at a time, with indices of this width.
#[derive(Clone, Copy)]
struct Native {
    lanes: u32,
    index_bits: u32,
    scale: u8,
    cost: u32,
}

impl Legalizer<'_, '_> {
    /// `is_as_built`: it is the node that is being visited, and no part of an expansion.
    pub(in crate::legalize) fn lower_masked(&mut self, value: Value, is_as_built: bool) -> Option<Value> {
        let (data, base, indices, mask) = match (self.dag[value].op, self.dag.operands(value)) {
            (Op::MaskedLoad, &[base, mask, data]) | (Op::MaskedStore, &[data, base, mask]) => (data, base, None, mask),
            (Op::Gather, &[base, indices, mask, data]) | (Op::Scatter, &[data, base, indices, mask]) => {
                (data, base, Some(indices), mask)
            }
            _ => return None,
        };
        let (is_store, access) = (self.dag.vt(value) == Vt::NONE, self.dag.access(value));
        let may_read = is_as_built && (!is_store || access.memory.lanes() <= self.dag.tuning.max_read_ahead_lanes);
        let mut source = |vector: Option<Value>| {
            let source = self.source_of(vector.filter(|_| may_read)?)?;
            Some(Source { mask: source.mask.map(|mask| self.resolve(mask).0), ..source })
        };
        let (index_source, data_source) = (source(indices), source(is_store.then_some(data)));
        let [data, base, mask] = [data, base, mask].map(|operand| self.resolve(operand).0);
        let indices = indices.map(|indices| self.resolve(indices).0);
        let masked = Masked { is_store, data, base, indices, mask, access, index_source, data_source };
        Some(match self.dag.signed(mask) {
            Some(0) if masked.is_store => self.undef(Vt::NONE),
            Some(0) => data,
            _ if masked.access.volatile => self.lane_after_lane(masked),
            Some(_) if indices.is_none() => self.unmasked(masked),
            _ => self.by_known_distances(masked).unwrap_or_else(|| self.quickest(masked)),
        })
    }

    fn unmasked(&mut self, Masked { is_store, data, base, access, .. }: Masked) -> Value {
        if is_store { self.store(data, base, access) } else { self.load(access.memory, base, access) }
    }

    fn quickest(&mut self, masked: Masked) -> Value {
        let (vt, is_known) = (masked.access.memory, self.dag.is_constant(masked.mask));
        let tuning = self.dag.tuning;
        let total = |native: Native| native.cost * vt.lanes().div_ceil(native.lanes);
        let by_stand_in = masked.has_guarded_indices() && !masked.is_store && vt.lanes() <= self.word.bits();
        let emulated =
            if by_stand_in { vt.lanes() * tuning.stand_in_lane_cost } else { masked.emulation_cost(&tuning, is_known) };
        let native = self.native(masked).filter(|&native| total(native) <= emulated || self.optimizes_size());
        let in_part = |this: &mut Self, masked: Masked| match native {
            Some(native) => this.by_instructions(masked, native),
            None if by_stand_in && !is_known => this.gather_with_stand_in(masked),
            None => this.emulate(masked.with_whole_sources()),
        };
        let all_on = masked.with_all_on(self.int(vt.with_bits(1), -1));
        let is_worth_testing = match masked.indices {
            None => native.is_none_or(|native| {
                native.cost >= tuning.full_mask_test_cost
                    && (vt.lanes() >= tuning.min_tested_lanes || self.end_of_array(masked.mask).is_some())
            }),
            // A mask that guards the load of the indices too mostly marks the end of an array.
            Some(_) => {
                masked.has_guarded_indices()
                    && all_on.emulation_cost(&tuning, true) + tuning.full_mask_test_cost
                        <= native.map_or(emulated, total)
            }
        };
        if is_known || !is_worth_testing || !self.piece_type(vt).is_vector() || self.optimizes_size() {
            return in_part(self, masked);
        }
        let ((whole, []), (partial, [])) = (self.block([]), self.block([]));
        let done = self.dag.add_block(if masked.is_store { &[] } else { std::slice::from_ref(&vt) });
        let result = self.dag.parameters(done).first().copied();
        let are_all_on = self.node(Op::Reduce, Vt::I1, &[masked.mask], Payload::reduction(Op::And), Flags::NONE);
        self.branch(are_all_on, Jump::to(whole, &[]), Jump::to(partial, &[]));
        for block in [whole, partial] {
            self.enter(block);
            let outcome = match masked.indices {
                _ if block == partial => {
                    let masked = self.prepared_here(masked);
                    in_part(self, masked)
                }
                Some(_) => self.emulate(all_on.with_whole_sources()),
                None => self.unmasked(masked),
            };
            self.jump(done, result.map(|_| outcome).as_slice());
        }
        self.enter(done);
        result.unwrap_or_else(|| self.undef(Vt::NONE))
    }

    /// The comparison and its scalar, if a mask compares one with constants, as that for the end of an array does.
    fn end_of_array(&self, mask: Value) -> Option<(Comparison, Value)> {
        let own = self.comparison(mask).filter(|own| self.dag.is_constant(own.right))?;
        self.dag.as_op(own.left, Op::Splat).map(|[scalar]| (own, scalar))
    }

    /// Makes a mask that marks the end of an array, and the indices that it guards, anew in the current block. The
    /// path for a full mask needs neither, so the originals may then go.
    fn prepared_here(&mut self, masked: Masked) -> Masked {
        let Some((own, scalar)) = self.end_of_array(masked.mask) else { return masked };
        let left = self.op(Op::Splat, self.dag.vt(own.left), &[scalar]);
        let mask = self.compare(own.code, left, own.right);
        let Some(source) = masked.index_source.filter(|_| masked.has_guarded_indices()) else {
            return Masked { mask, ..masked };
        };
        let access = source.access.extended(Extension::Any);
        let (data, base) = (self.undef(access.memory), source.address);
        let load = Masked { is_store: false, data, base, indices: None, mask, access, index_source: None, ..masked };
        let indices = masked.indices.map(|indices| {
            let loaded = self.has_quick_access(load).then(|| self.quickest(load));
            loaded.map_or(indices, |loaded| self.resize(loaded, self.dag.vt(indices), source.access.extension))
        });
        Masked { mask, indices, index_source: Some(Source { mask: Some(mask), ..source }), ..masked }
    }

    pub(super) fn has_quick_access(&mut self, masked: Masked) -> bool {
        self.native(masked).is_some_and(|native| native.cost < self.dag.tuning.full_mask_test_cost)
    }

    /// The cheapest way for instructions to do it.
    fn native(&mut self, masked: Masked) -> Option<Native> {
        let (vt, pointer) = (masked.access.memory, self.dag.pointer.bits());
        if !self.rules.allows_unaligned && masked.access.align() < vt.element().bytes().into() {
            return None;
        }
        let tuning = self.dag.tuning;
        let own_bits = masked.indices.map_or(pointer, |indices| self.dag.vt(indices).bits());
        let shapes: Vec<Vt> = self
            .rules
            .legal_types()
            .filter(|it| it.is_vector() && it.element() == vt.element() && vt.lanes() > 1)
            .collect();
        let forms = [
            (own_bits.next_power_of_two().max(tuning.min_index_bits).min(pointer), masked.access.scale),
            (pointer, masked.access.scale),
            (pointer, 1),
        ];
        let ways = shapes.into_iter().flat_map(|shape| forms.map(|form| (shape, form))).filter_map(
            |(shape, (index_bits, scale))| {
                let native = Native { lanes: shape.lanes(), index_bits, scale, cost: 0 };
                let mask = if self.holds_wide_mask(shape.with_bits(1)) { shape.as_int() } else { shape.with_bits(1) };
                let [data, base, indices, mask] = [shape, self.dag.pointer, shape.with_bits(index_bits), mask]
                    .map(|vt| self.placeholder(vt, Form::Itself));
                let access = Access { memory: shape, scale, ..masked.access };
                let node = self.masked_node(Masked {
                    data,
                    base,
                    indices: masked.indices.map(|_| indices),
                    mask,
                    access,
                    ..masked
                });
                Some(Native { cost: self.pattern_cost(node)?, ..native })
            },
        );
        ways.min_by_key(|native| {
            (native.cost + 1) * vt.lanes().div_ceil(native.lanes)
                + tuning.index_widening_cost * u32::from(native.index_bits > own_bits)
        })
    }

    fn masked_node(&mut self, masked: Masked) -> Value {
        let Masked { is_store, data, base, indices, mask, access, .. } = masked;
        let operands = is_store
            .then_some(data)
            .into_iter()
            .chain([base])
            .chain(indices)
            .chain([mask])
            .chain((!is_store).then_some(data));
        let operands: Values = operands.map(|operand| self.resolve(operand).0).collect();
        let payload = self.dag.add_access(access);
        self.dag.make(masked.op(), if is_store { Vt::NONE } else { access.memory }, &operands, payload, Flags::NONE)
    }

    fn by_instructions(&mut self, masked: Masked, native: Native) -> Value {
        let (vt, step) = (masked.access.memory, native.lanes);
        let mask = self.mask_for(masked.mask, vt);
        let mask = self.padded(mask, vt.lanes().next_multiple_of(step), 0);
        let indices = masked.indices.map(|indices| {
            let wide = self.resize(indices, vt.with_bits(native.index_bits), Extension::Sign);
            self.with(Op::Mul, wide, (masked.access.scale / native.scale).into())
        });
        let chunk = |first: u32| {
            let offset = if indices.is_some() { 0 } else { first * vt.element().bytes() };
            let (data, base) = (self.slice(masked.data, first, step), self.offset(masked.base, offset.into()));
            let (indices, mask) =
                (indices.map(|indices| self.slice(indices, first, step)), self.slice(mask, first, step));
            let access = Access { scale: native.scale, ..masked.access.piece(vt.with_lanes(step), offset.into()) };
            let node = self.masked_node(Masked { data, base, indices, mask, access, ..masked });
            self.charge(native.cost);
            self.keep(node)
        };
        let chunks: Values = (0..vt.lanes()).step_by(step as usize).map(chunk).collect();
        if masked.is_store { self.undef(Vt::NONE) } else { self.joined(&chunks, vt.lanes()) }
    }
}
