//! Masked loads and stores, gathers and scatters: which way each is done.
//!
//! The whole access is looked at before it is split, because emulation has costs that its parts would repeat.
//! Instructions are used where patterns have them, unless their cost says that emulation is quicker.

use ops::{Access, Extension, Flags, Op, Vt};

use crate::dag::{Emit, Jump, Value};
use crate::legalize::forms::Form;
use crate::legalize::{Legalizer, Values};

/// What emulation costs for each lane, in the units of an instruction's `Cost`.
const EMULATED_LANE: u32 = 3;
/// The same if there is a mask to obey.
const EMULATED_MASKED_LANE: u32 = 5;
/// An access that costs this much is worth a test for a mask with all lanes on, or none.
const WORTH_TESTING: u32 = 8;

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
}

impl Masked {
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
    pub(in crate::legalize) fn lower_masked(&mut self, value: Value) -> Option<Value> {
        let (data, base, indices, mask) = match (self.dag[value].op, self.dag.operands(value)) {
            (Op::MaskedLoad, &[base, mask, data]) | (Op::MaskedStore, &[data, base, mask]) => (data, base, None, mask),
            (Op::Gather, &[base, indices, mask, data]) | (Op::Scatter, &[data, base, indices, mask]) => {
                (data, base, Some(indices), mask)
            }
            _ => return None,
        };
        let masked = Masked {
            is_store: self.dag.vt(value) == Vt::NONE,
            data,
            base,
            indices,
            mask,
            access: self.dag.access(value),
        };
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
        let (count, is_known) = (masked.access.memory.lanes(), self.dag.is_constant(masked.mask));
        let emulated = count * if is_known { EMULATED_LANE } else { EMULATED_MASKED_LANE };
        let native = self
            .native(masked)
            .filter(|native| native.cost * count.div_ceil(native.lanes) <= emulated || self.optimizes_size());
        let in_part = |this: &mut Self| match native {
            Some(native) => this.by_instructions(masked, native),
            None => this.emulate(masked),
        };
        let is_slow = native.is_none_or(|native| native.cost >= WORTH_TESTING)
            && self.piece_type(masked.access.memory).is_vector();
        if masked.indices.is_some() || is_known || !is_slow || self.optimizes_size() {
            return in_part(self);
        }
        let vt = masked.access.memory;
        let ((whole, []), (partial, [])) = (self.block([]), self.block([]));
        let done = self.dag.add_block(if masked.is_store { &[] } else { std::slice::from_ref(&vt) });
        let result = self.dag.parameters(done).first().copied();
        let all_on = self.node(Op::Reduce, Vt::I1, &[masked.mask], Op::And as u32, Flags::NONE);
        self.branch(all_on, Jump::to(whole, &[]), Jump::to(partial, &[]));
        for block in [whole, partial] {
            self.enter(block);
            let outcome = if block == whole { self.unmasked(masked) } else { in_part(self) };
            self.jump(done, result.map(|_| outcome).as_slice());
        }
        self.enter(done);
        result.unwrap_or_else(|| self.undef(Vt::NONE))
    }

    pub(super) fn has_quick_access(&mut self, masked: Masked) -> bool {
        self.native(masked).is_some_and(|native| native.cost < WORTH_TESTING)
    }

    /// The cheapest way for instructions to do it.
    fn native(&mut self, masked: Masked) -> Option<Native> {
        let (vt, pointer) = (masked.access.memory, self.dag.pointer.bits());
        let own_bits = masked.indices.map_or(pointer, |indices| self.dag.vt(indices).bits());
        let shapes: Vec<Vt> = self
            .rules
            .legal_types()
            .filter(|it| it.is_vector() && it.element() == vt.element() && vt.lanes() > 1)
            .collect();
        let forms = [
            (own_bits.next_power_of_two().max(32).min(pointer), masked.access.scale),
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
            (native.cost + 1) * vt.lanes().div_ceil(native.lanes) + u32::from(native.index_bits > own_bits)
        })
    }

    fn masked_node(&mut self, masked: Masked) -> Value {
        let Masked { is_store, data, base, indices, mask, access } = masked;
        let operands = is_store
            .then_some(data)
            .into_iter()
            .chain([base])
            .chain(indices)
            .chain([mask])
            .chain((!is_store).then_some(data));
        let operands: Values = operands.map(|operand| self.resolve(operand).0).collect();
        let data = self.dag.add_access(access);
        self.dag.make(masked.op(), if is_store { Vt::NONE } else { access.memory }, &operands, data, Flags::NONE)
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
