//! Loads and stores of scalable vectors, masked or not, at consecutive, strided or any addresses.
//!
//! An access is split until its vectors are legal. Then each form that no pattern covers gives way to a more general
//! one: plain, masked, strided, indexed with ever plainer indices, and at last a loop.

use ops::{Access, Extension, Flags, Op, Vt};

use super::parts::{concatenate, further, window};
use super::{native, stand_in};
use crate::dag::lanes::{LaneLoop, if_else, lane_at, steps, times_vscale, with_lane_at};
use crate::dag::{self, Emit, Value};
use crate::legalize::{Legalizer, Values};

/// Where the lanes are, from the base.
#[derive(Clone, Copy, PartialEq)]
enum Spread {
    Consecutive,
    Strided(Value),
    Indexed(Value),
}

#[derive(Clone, Copy)]
struct Transfer {
    is_store: bool,
    /// What is stored, or what inactive lanes get.
    data: Value,
    base: Value,
    spread: Spread,
    mask: Value,
    access: Access,
}

impl Transfer {
    fn of(out: &mut Legalizer<'_, '_>, value: Value) -> Option<Self> {
        use Spread::{Consecutive, Indexed, Strided};
        let access = out.dag.access(value);
        let [all_on, nothing] = [out.int(access.memory.with_bits(1), -1), out.undef(access.memory)];
        let (data, base, spread, mask) = match (out.dag[value].op, out.dag.operands(value)) {
            (Op::Load, &[base]) => (nothing, base, Consecutive, all_on),
            (Op::Store, &[data, base]) => (data, base, Consecutive, all_on),
            (Op::MaskedLoad, &[base, mask, data]) | (Op::MaskedStore, &[data, base, mask]) => {
                (data, base, Consecutive, mask)
            }
            (Op::StridedLoad, &[base, stride, mask, data]) | (Op::StridedStore, &[data, base, stride, mask]) => {
                (data, base, Strided(stride), mask)
            }
            (Op::Gather, &[base, indices, mask, data]) | (Op::Scatter, &[data, base, indices, mask]) => {
                (data, base, Indexed(indices), mask)
            }
            _ => return None,
        };
        Some(Self { is_store: out.dag.vt(value) == Vt::NONE, data, base, spread, mask, access })
    }

    /// Its operation, its type and its operands, with a mask.
    fn node(self) -> (Op, Vt, Values) {
        let (ops, extra) = match self.spread {
            Spread::Consecutive => ([Op::MaskedLoad, Op::MaskedStore], None),
            Spread::Strided(stride) => ([Op::StridedLoad, Op::StridedStore], Some(stride)),
            Spread::Indexed(indices) => ([Op::Gather, Op::Scatter], Some(indices)),
        };
        let mut operands: Values = [self.base].into_iter().chain(extra).chain([self.mask]).collect();
        operands.insert(if self.is_store { 0 } else { operands.len() }, self.data);
        (ops[usize::from(self.is_store)], if self.is_store { Vt::NONE } else { self.access.memory }, operands)
    }

    fn emit(self, out: &mut Legalizer<'_, '_>) -> Value {
        let (op, vt, operands) = self.node();
        out.memory(op, vt, &operands, self.access)
    }

    /// One instruction's worth, if a pattern has that.
    fn natively(self, out: &mut Legalizer<'_, '_>) -> Option<Value> {
        let try_node = |out: &mut Legalizer<'_, '_>, op, vt, operands: &[Value]| {
            let operands: Values = operands.iter().map(|&operand| out.resolve(operand).0).collect();
            let payload = out.dag.add_access(self.access);
            let node = out.dag.make(op, vt, &operands, payload, Flags::NONE);
            native(out, node)
        };
        let (op, vt, operands) = self.node();
        let plain = match self.is_plain(out) {
            true if self.is_store => try_node(out, Op::Store, vt, &operands[..2]),
            true => try_node(out, Op::Load, vt, &operands[..1]),
            false => None,
        };
        plain.or_else(|| try_node(out, op, vt, &operands))
    }

    fn is_plain(self, out: &Legalizer<'_, '_>) -> bool {
        self.spread == Spread::Consecutive && out.dag.signed(self.mask) == Some(-1)
    }

    /// The same bytes as lanes of another type.
    fn as_type(self, out: &mut Legalizer<'_, '_>, vt: Vt) -> Value {
        let data = out.bitcast(self.data, vt);
        let mask = if self.is_plain(out) { out.int(vt.with_bits(1), -1) } else { self.mask };
        let result = Self { data, mask, access: Access { memory: vt, ..self.access }, ..self }.emit(out);
        if self.is_store { result } else { out.bitcast(result, self.access.memory) }
    }
}

pub fn lower_access(out: &mut Legalizer<'_, '_>, value: Value) -> Option<Value> {
    let mut transfer = Transfer::of(out, value)?;
    let (vt, size) = (transfer.access.memory, transfer.access.memory.element().bytes());
    match out.dag.signed(transfer.mask) {
        Some(0) => return Some(if transfer.is_store { out.undef(Vt::NONE) } else { transfer.data }),
        Some(_) if !transfer.is_store => transfer.data = out.undef(vt),
        _ => {}
    }
    if let Spread::Strided(stride) = transfer.spread
        && out.dag.signed(stride) == Some(size.into())
    {
        return Some(Transfer { spread: Spread::Consecutive, ..transfer }.emit(out));
    }
    let is_aligned = out.allows_unaligned() || transfer.access.align() >= size.into();
    if !vt.is_scalable() {
        return Some(
            is_aligned.then(|| transfer.natively(out)).flatten().unwrap_or_else(|| strided_as_indexed(out, transfer)),
        );
    }
    if let Some(integers) = stand_in(out, vt) {
        return vt.is_float().then(|| transfer.as_type(out, integers));
    }
    if transfer.is_plain(out) && !is_aligned {
        return Some(transfer.as_type(out, Vt::I8.scalable(vt.min_bytes())));
    }
    if !is_aligned || transfer.access.volatile && !transfer.is_plain(out) {
        return Some(by_loop(out, transfer));
    }
    let indices = if let Spread::Indexed(indices) = transfer.spread { Some(out.dag.vt(indices)) } else { None };
    if indices.is_some_and(|indices| indices.bits() < 8 || stand_in(out, indices).is_some()) {
        return with_plainer_indices(out, transfer);
    }
    let step = [vt].into_iter().chain(indices).map(|vt| out.piece_type(vt).min_lanes()).min()?;
    if step < vt.min_lanes() {
        return (vt.bits() > 1 || step.is_multiple_of(8)).then(|| in_parts(out, transfer, step));
    }
    if let Some(result) = transfer.natively(out) {
        return Some(result);
    }
    if !transfer.is_store && out.dag[transfer.data].op != Op::Undef {
        let loaded = Transfer { data: out.undef(vt), ..transfer }.emit(out);
        return Some(out.select(transfer.mask, loaded, transfer.data));
    }
    match transfer.spread {
        _ if vt.bits() == 1 => None,
        Spread::Strided(_) => Some(strided_as_indexed(out, transfer)),
        _ => with_plainer_indices(out, transfer).or_else(|| Some(by_loop(out, transfer))),
    }
}

fn in_parts(out: &mut Legalizer<'_, '_>, whole: Transfer, step: u32) -> Value {
    let vt = whole.access.memory;
    let part = |first: u32| {
        let bytes = first * vt.bits() / 8;
        let (base, spread, offset) = match whole.spread {
            Spread::Consecutive => (further(out, whole.base, bytes), whole.spread, bytes),
            Spread::Strided(stride) => {
                let lanes = times_vscale(out, first.into());
                let offset = out.binary(Op::Mul, lanes, stride);
                (out.binary(Op::Add, whole.base, offset), whole.spread, 0)
            }
            Spread::Indexed(indices) => (whole.base, Spread::Indexed(window(out, indices, first, step)), 0),
        };
        let [data, mask] = [whole.data, whole.mask].map(|vector| window(out, vector, first, step));
        Transfer { data, base, spread, mask, access: whole.access.piece(vt.scalable(step), offset.into()), ..whole }
            .emit(out)
    };
    let parts: Values = (0..vt.min_lanes()).step_by(step as usize).map(part).collect();
    if whole.is_store { out.undef(Vt::NONE) } else { concatenate(out, &parts) }
}

fn strided_as_indexed(out: &mut Legalizer<'_, '_>, transfer: Transfer) -> Value {
    let Spread::Strided(stride) = transfer.spread else { unreachable!("the access has a stride") };
    let vt = transfer.access.memory;
    let most_lanes =
        i64::from(vt.min_lanes()) * i64::from(if vt.is_scalable() { out.dag.tuning.max_vscale } else { 1 });
    let reach = out.dag.signed(stride).and_then(|stride| stride.checked_mul(most_lanes));
    let is_near = reach.is_some_and(|reach| i32::try_from(reach).is_ok());
    let index = if is_near { Vt::I32.min(out.dag.pointer) } else { out.dag.pointer };
    let stride = out.resize(stride, index, Extension::Sign);
    let [numbers, strides] = [steps(out, vt.with_element(index)), out.splat_like(stride, vt)];
    let spread = Spread::Indexed(out.binary(Op::Mul, numbers, strides));
    Transfer { spread, access: Access { scale: 1, ..transfer.access }, ..transfer }.emit(out)
}

/// The access with wider indices, or else without a scale, if it has not come to that already.
fn with_plainer_indices(out: &mut Legalizer<'_, '_>, transfer: Transfer) -> Option<Value> {
    let Spread::Indexed(indices) = transfer.spread else { return None };
    let (vt, pointer, scale) = (out.dag.vt(indices), out.dag.pointer.bits(), transfer.access.scale);
    let least = out.dag.tuning.min_index_bits.min(pointer);
    let (indices, scale) = match vt.bits() {
        bits if bits == pointer && scale == 1 => return None,
        bits if bits == pointer => (out.with(Op::Mul, indices, scale.into()), 1),
        bits => (out.resize(indices, vt.with_bits(if bits < least { least } else { pointer }), Extension::Sign), scale),
    };
    Some(
        Transfer { spread: Spread::Indexed(indices), access: Access { scale, ..transfer.access }, ..transfer }
            .emit(out),
    )
}

/// One access for each active lane, in order.
fn by_loop(out: &mut Legalizer<'_, '_>, transfer: Transfer) -> Value {
    let Transfer { is_store, data, base, spread, mask, access } = transfer;
    let (element, size) = (access.memory.element(), access.memory.element().bytes());
    let each = LaneLoop::open(out, access.memory, if is_store { &[] } else { std::slice::from_ref(&data) });
    let is_on = lane_at(out, mask, each.index);
    let left = if_else(out, is_on, &each.carried, |out| {
        let (offset, misalignment) = match spread {
            Spread::Consecutive => (out.with(Op::Mul, each.index, size.into()), size),
            Spread::Strided(stride) => (out.binary(Op::Mul, each.index, stride), 0),
            Spread::Indexed(indices) => {
                let index = lane_at(out, indices, each.index);
                let index = out.resize(index, out.dag.pointer, Extension::Sign);
                (out.with(Op::Mul, index, access.scale.into()), 0)
            }
        };
        let address = out.binary(Op::Add, base, offset);
        let access = Access { scale: 0, ..access.piece(element, misalignment.into()) };
        if is_store {
            let lane = lane_at(out, data, each.index);
            out.store(lane, address, access);
            return dag::Values::new();
        }
        let lane = out.load(element, address, access);
        dag::Values::from_slice(&[with_lane_at(out, each.carried[0], lane, each.index)])
    });
    each.close(out, &left).first().copied().unwrap_or_else(|| out.undef(Vt::NONE))
}
