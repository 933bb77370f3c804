//! Masked loads and stores, gathers and scatters: which way each is done.
//!
//! The whole access is looked at before it is split, because emulation has costs that its parts would repeat.
//! Instructions are used where patterns have them, unless their cost says that emulation is quicker.
//! The description's [`Tuning`] has the costs of emulation.

mod emulate;
mod scalars;
mod strided;

use ops::{Access, Extension, Flags, Op, Vt};
use target::Tuning;

use self::emulate::{emulate, gather_with_stand_in, lane_after_lane};
use self::strided::by_known_distances;
use crate::dag::{Comparison, Emit, Jump, Payload, Value};
use crate::legalize::vector::masks::{holds_wide_mask, mask_for};
use crate::legalize::vector::regroup::{concatenate, pad, slice};
use crate::legalize::vector::reload::{Source, source_of};
use crate::legalize::{Form, Legalizer, Values};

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
        let index_source = self.index_source.map(freed);
        let data_source = self.data_source.map(freed);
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

/// `is_as_built`: it is the node that is being visited, and no part of an expansion.
pub fn lower_masked(out: &mut Legalizer<'_, '_>, value: Value, is_as_built: bool) -> Option<Value> {
    let (data, base, indices, mask) = match (out.dag[value].op, out.dag.operands(value)) {
        (Op::MaskedLoad, &[base, mask, data]) | (Op::MaskedStore, &[data, base, mask]) => (data, base, None, mask),
        (Op::Gather, &[base, indices, mask, data]) | (Op::Scatter, &[data, base, indices, mask]) => {
            (data, base, Some(indices), mask)
        }
        _ => return None,
    };
    let is_store = out.dag.vt(value) == Vt::NONE;
    let access = out.dag.access(value);
    let may_read = is_as_built && (!is_store || access.memory.lanes() <= out.dag.tuning.max_read_ahead_lanes);
    let mut source = |vector: Option<Value>| {
        let source = source_of(out, vector.filter(|_| may_read)?)?;
        Some(Source { mask: source.mask.map(|mask| out.resolve(mask).0), ..source })
    };
    let index_source = source(indices);
    let data_source = source(is_store.then_some(data));
    let [data, base, mask] = [data, base, mask].map(|operand| out.resolve(operand).0);
    let indices = indices.map(|indices| out.resolve(indices).0);
    let masked = Masked { is_store, data, base, indices, mask, access, index_source, data_source };
    Some(match out.dag.signed(mask) {
        Some(0) if masked.is_store => out.undef(Vt::NONE),
        Some(0) => data,
        _ if masked.access.volatile => lane_after_lane(out, masked),
        Some(_) if indices.is_none() => unmasked(out, masked),
        _ => by_known_distances(out, masked).unwrap_or_else(|| lower_quickest(out, masked)),
    })
}

fn unmasked(out: &mut Legalizer<'_, '_>, Masked { is_store, data, base, access, .. }: Masked) -> Value {
    if is_store { out.store(data, base, access) } else { out.load(access.memory, base, access) }
}

fn lower_quickest(out: &mut Legalizer<'_, '_>, masked: Masked) -> Value {
    let vt = masked.access.memory;
    let is_known = out.dag.is_constant(masked.mask);
    let tuning = out.dag.tuning;
    let total = |native: Native| native.cost * vt.lanes().div_ceil(native.lanes);
    let by_stand_in = masked.has_guarded_indices() && !masked.is_store && vt.lanes() <= out.word.bits();
    let emulated =
        if by_stand_in { vt.lanes() * tuning.stand_in_lane_cost } else { masked.emulation_cost(&tuning, is_known) };
    let native = native_form(out, masked).filter(|&native| total(native) <= emulated || out.optimizes_size());
    let may_branch = !is_known && out.piece_type(vt).is_vector() && !out.optimizes_size();
    let is_dear =
        native.map_or(emulated, total) >= 2 * tuning.full_mask_test_cost && end_of_array(out, masked.mask).is_none();
    let in_part = |out: &mut Legalizer<'_, '_>, masked: Masked| {
        let access = |out: &mut Legalizer<'_, '_>| match native {
            Some(native) => by_instructions(out, masked, native),
            None => emulate(out, masked.with_whole_sources()),
        };
        match native {
            None if by_stand_in && !is_known => gather_with_stand_in(out, masked),
            _ if may_branch && is_dear => unless_empty(out, masked, access),
            _ => access(out),
        }
    };
    let all_on = masked.with_all_on(out.int(vt.with_bits(1), -1));
    let is_worth_testing = match masked.indices {
        None => native.is_none_or(|native| {
            native.cost >= tuning.full_mask_test_cost
                && (vt.lanes() >= tuning.min_tested_lanes || end_of_array(out, masked.mask).is_some())
        }),
        // A mask that guards the load of the indices too mostly marks the end of an array.
        Some(_) => {
            masked.has_guarded_indices()
                && all_on.emulation_cost(&tuning, true) + tuning.full_mask_test_cost <= native.map_or(emulated, total)
        }
    };
    if !may_branch || !is_worth_testing || masked.access.is_partial {
        return in_part(out, masked);
    }
    let (whole, []) = out.block([]);
    let (partial, []) = out.block([]);
    let done = out.dag.add_block(if masked.is_store { &[] } else { std::slice::from_ref(&vt) });
    let result = out.dag.parameters(done).first().copied();
    let are_all_on = out.node(Op::Reduce, Vt::I1, &[masked.mask], Payload::reduction(Op::And), Flags::NONE);
    out.branch(are_all_on, Jump::to(whole, &[]), Jump::to(partial, &[]));
    for block in [whole, partial] {
        out.enter(block);
        let outcome = match masked.indices {
            _ if block == partial => {
                let masked = prepared_here(out, masked);
                in_part(out, masked)
            }
            Some(_) => emulate(out, all_on.with_whole_sources()),
            None => unmasked(out, masked),
        };
        out.jump(done, result.map(|_| outcome).as_slice());
    }
    out.enter(done);
    result.unwrap_or_else(|| out.undef(Vt::NONE))
}

/// Jumps over an access if no lane is active, as is common where masks are sparse or come in runs.
fn unless_empty(
    out: &mut Legalizer<'_, '_>,
    masked: Masked,
    access: impl Fn(&mut Legalizer<'_, '_>) -> Value,
) -> Value {
    let results = usize::from(!masked.is_store);
    let (some, []) = out.block([]);
    let done = out.dag.add_block(&[masked.access.memory][..results]);
    let result = out.dag.parameters(done).first().copied();
    let any = out.node(Op::Reduce, Vt::I1, &[masked.mask], Payload::reduction(Op::Or), Flags::NONE);
    out.branch(any, Jump::to(some, &[]), Jump::to(done, &[masked.data][..results]).weighing(4));
    out.enter(some);
    let outcome = access(out);
    out.jump(done, &[outcome][..results]);
    out.enter(done);
    result.unwrap_or_else(|| out.undef(Vt::NONE))
}

/// The comparison and its scalar, if a mask compares one with constants, as that for the end of an array does.
fn end_of_array(out: &Legalizer<'_, '_>, mask: Value) -> Option<(Comparison, Value)> {
    let own = out.dag.comparison(mask).filter(|own| out.dag.is_constant(own.right))?;
    out.dag.as_op(own.left, Op::Splat).map(|[scalar]| (own, scalar))
}

/// Makes a mask that marks the end of an array, and the indices that it guards, anew in the current block. The
/// path for a full mask needs neither, so the originals may then go.
fn prepared_here(out: &mut Legalizer<'_, '_>, masked: Masked) -> Masked {
    let Some((own, scalar)) = end_of_array(out, masked.mask) else { return masked };
    let left = out.op(Op::Splat, out.dag.vt(own.left), &[scalar]);
    let mask = out.compare(own.code, left, own.right);
    let Some(source) = masked.index_source.filter(|_| masked.has_guarded_indices()) else {
        return Masked { mask, ..masked };
    };
    let access = source.access.extended(Extension::Any);
    let data = out.undef(access.memory);
    let base = source.address;
    let load = Masked { is_store: false, data, base, indices: None, mask, access, index_source: None, ..masked };
    let indices = masked.indices.map(|indices| {
        let loaded = has_quick_access(out, load).then(|| lower_quickest(out, load));
        loaded.map_or(indices, |loaded| out.resize(loaded, out.dag.vt(indices), source.access.extension))
    });
    Masked { mask, indices, index_source: Some(Source { mask: Some(mask), ..source }), ..masked }
}

fn has_quick_access(out: &mut Legalizer<'_, '_>, masked: Masked) -> bool {
    native_form(out, masked).is_some_and(|native| native.cost < out.dag.tuning.full_mask_test_cost)
}

/// The cheapest way for instructions to do it.
fn native_form(out: &mut Legalizer<'_, '_>, masked: Masked) -> Option<Native> {
    let vt = masked.access.memory;
    let pointer = out.dag.pointer.bits();
    if !out.allows_unaligned() && masked.access.align() < vt.element().bytes().into() {
        return None;
    }
    let tuning = out.dag.tuning;
    let own_bits = masked.indices.map_or(pointer, |indices| out.dag.vt(indices).bits());
    let shapes: Vec<Vt> =
        out.legal_types().filter(|it| it.is_vector() && it.element() == vt.element() && vt.lanes() > 1).collect();
    let forms = [
        (own_bits.next_power_of_two().max(tuning.min_index_bits).min(pointer), masked.access.scale),
        (pointer, masked.access.scale),
        (pointer, 1),
    ];
    let ways = shapes.into_iter().flat_map(|shape| forms.map(|form| (shape, form))).filter_map(
        |(shape, (index_bits, scale))| {
            let native = Native { lanes: shape.lanes(), index_bits, scale, cost: 0 };
            let mask = if holds_wide_mask(out, shape.with_bits(1)) { shape.as_int() } else { shape.with_bits(1) };
            let [data, base, indices, mask] =
                [shape, out.dag.pointer, shape.with_bits(index_bits), mask].map(|vt| out.placeholder(vt, Form::Itself));
            let access = Access { memory: shape, scale, ..masked.access };
            let node = masked_node(
                out,
                Masked { data, base, indices: masked.indices.map(|_| indices), mask, access, ..masked },
            );
            Some(Native { cost: out.pattern_cost(node)?, ..native })
        },
    );
    ways.min_by_key(|native| {
        (native.cost + 1) * vt.lanes().div_ceil(native.lanes)
            + tuning.index_widening_cost * u32::from(native.index_bits > own_bits)
    })
}

fn masked_node(out: &mut Legalizer<'_, '_>, masked: Masked) -> Value {
    let Masked { is_store, data, base, indices, mask, access, .. } = masked;
    let operands = is_store
        .then_some(data)
        .into_iter()
        .chain([base])
        .chain(indices)
        .chain([mask])
        .chain((!is_store).then_some(data));
    let operands: Values = operands.map(|operand| out.resolve(operand).0).collect();
    let payload = out.dag.add_access(access);
    out.dag.make(masked.op(), if is_store { Vt::NONE } else { access.memory }, &operands, payload, Flags::NONE)
}

fn by_instructions(out: &mut Legalizer<'_, '_>, masked: Masked, native: Native) -> Value {
    let vt = masked.access.memory;
    let step = native.lanes;
    let mask = mask_for(out, masked.mask, vt);
    let mask = pad(out, mask, vt.lanes().next_multiple_of(step), 0);
    let indices = masked.indices.map(|indices| {
        let wide = out.resize(indices, vt.with_bits(native.index_bits), Extension::Sign);
        out.with(Op::Mul, wide, (masked.access.scale / native.scale).into())
    });
    let chunk = |first: u32| {
        let offset = if indices.is_some() { 0 } else { first * vt.element().bytes() };
        let data = slice(out, masked.data, first, step);
        let base = out.offset(masked.base, offset.into());
        let indices = indices.map(|indices| slice(out, indices, first, step));
        let mask = slice(out, mask, first, step);
        let access = Access { scale: native.scale, ..masked.access.piece(vt.with_lanes(step), offset.into()) };
        let node = masked_node(out, Masked { data, base, indices, mask, access, ..masked });
        out.charge(native.cost);
        out.keep(node)
    };
    let chunks: Values = (0..vt.lanes()).step_by(step as usize).map(chunk).collect();
    if masked.is_store { out.undef(Vt::NONE) } else { concatenate(out, &chunks, vt.lanes()) }
}
