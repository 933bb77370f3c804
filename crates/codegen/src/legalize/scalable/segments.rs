//! Accesses to records, with a vector for each field.

use ops::{Access, Flags, Op, Vt};

use super::parts::{concatenate, further, window};
use super::{native, stand_in};
use crate::dag::{Emit, Value};
use crate::legalize::{Legalizer, Values};

/// What a load and a store of records share. The access has the type of one field, and their number as its scale.
#[derive(Clone, Copy)]
struct Records {
    address: Value,
    mask: Value,
    access: Access,
}

enum Way {
    Native,
    /// So many lanes at a time.
    Parts(u32),
    /// As one vector of all the fields.
    Whole(Vt),
    Strided,
}

impl Records {
    fn count(self) -> u32 {
        self.access.scale.into()
    }

    /// The node, not yet listed. A load has no `fields`.
    fn node(self, out: &mut Legalizer<'_, '_>, fields: &[Value]) -> Value {
        let all = fields.iter().copied().chain([self.address, self.mask]);
        let operands: Values = all.map(|operand| out.resolve(operand).0).collect();
        let (op, vt) =
            if fields.is_empty() { (Op::SegmentLoad, self.access.memory) } else { (Op::SegmentStore, Vt::NONE) };
        let payload = out.dag.add_access(self.access);
        out.dag.make(op, vt, &operands, payload, Flags::NONE)
    }

    fn way(self, out: &mut Legalizer<'_, '_>, is_store: bool) -> Way {
        let vt = self.access.memory;
        let is_aligned = out.allows_unaligned() || self.access.align() >= vt.element().bytes().into();
        let most = if vt.is_scalable() && stand_in(out, vt).is_none() { out.piece_type(vt) } else { vt };
        let halves = std::iter::successors(Some(most), |it| {
            (it.is_scalable() && it.min_lanes() > 1).then(|| it.scalable(it.min_lanes() / 2))
        });
        let mut shapes = halves.filter(|_| is_aligned).collect::<Vec<_>>().into_iter();
        let covered = shapes.find(|&shape| {
            out.is_legal(shape) && out.is_legal(shape.with_bits(1)) && {
                let [field, mask] = [shape, shape.with_bits(1)].map(|vt| out.opaque(vt));
                let fields = Values::from_elem(field, if is_store { self.count() as usize } else { 0 });
                let node = Self { mask, access: Access { memory: shape, ..self.access }, ..self }.node(out, &fields);
                out.covers(node)
            }
        });
        match covered {
            Some(shape) if shape == vt => Way::Native,
            Some(shape) => Way::Parts(shape.min_lanes()),
            None if out.dag.signed(self.mask) == Some(-1) && self.count().is_power_of_two() && vt.is_scalable() => {
                Way::Whole(vt.scalable(vt.min_lanes() * self.count()))
            }
            None => Way::Strided,
        }
    }

    /// `step` lanes from `first` on.
    fn part(self, out: &mut Legalizer<'_, '_>, first: u32, step: u32) -> Self {
        let vt = self.access.memory;
        let address = further(out, self.address, first * self.count() * vt.element().bytes());
        Self {
            address,
            mask: window(out, self.mask, first, step),
            access: Access { memory: vt.scalable(step), ..self.access },
        }
    }

    /// The address of a field, and its stride.
    fn field(self, out: &mut Legalizer<'_, '_>, position: u32) -> [Value; 2] {
        let size = self.access.memory.element().bytes();
        [out.offset(self.address, (position * size).into()), out.index((self.count() * size).into())]
    }

    fn access_as(self, memory: Vt) -> Access {
        Access { memory, scale: 0, ..self.access }
    }

    fn load(self, out: &mut Legalizer<'_, '_>) -> Values {
        let (vt, positions) = (self.access.memory, 0..self.count());
        match self.way(out, false) {
            Way::Native => {
                let first = self.node(out, &[]);
                out.keep(first);
                positions
                    .map(|position| if position == 0 { first } else { out.result(first, position as usize, vt) })
                    .collect()
            }
            Way::Parts(step) => {
                let starts = (0..vt.min_lanes()).step_by(step as usize);
                let parts: Vec<Values> = starts.map(|first| self.part(out, first, step).load(out)).collect();
                let of_field = |position: u32| parts.iter().map(|part| part[position as usize]).collect::<Values>();
                positions.map(|position| concatenate(out, &of_field(position))).collect()
            }
            Way::Whole(whole) => {
                let all = out.load(whole, self.address, self.access_as(whole));
                let field = |position: u32| {
                    let position = out.index(position.into());
                    out.op(Op::Field, vt, &[all, position])
                };
                positions.map(field).collect()
            }
            Way::Strided => {
                let field = |position| {
                    let ([address, stride], nothing) = (self.field(out, position), out.undef(vt));
                    out.memory(Op::StridedLoad, vt, &[address, stride, self.mask, nothing], self.access_as(vt))
                };
                positions.map(field).collect()
            }
        }
    }

    fn store(self, out: &mut Legalizer<'_, '_>, fields: &[Value]) -> Option<()> {
        let vt = self.access.memory;
        match self.way(out, true) {
            Way::Native => {
                let node = self.node(out, fields);
                native(out, node)?;
            }
            Way::Parts(step) => {
                for first in (0..vt.min_lanes()).step_by(step as usize) {
                    let parts: Values = fields.iter().map(|&field| window(out, field, first, step)).collect();
                    self.part(out, first, step).store(out, &parts)?;
                }
            }
            Way::Whole(whole) => {
                let all = out.op(Op::Interleave, whole, fields);
                out.store(all, self.address, self.access_as(whole));
            }
            Way::Strided => {
                for (position, &field) in (0..).zip(fields) {
                    let [address, stride] = self.field(out, position);
                    out.memory(Op::StridedStore, Vt::NONE, &[field, address, stride, self.mask], self.access_as(vt));
                }
            }
        }
        Some(())
    }
}

/// The vector of each field that a `SegmentLoad` reads.
pub fn load_segments(out: &mut Legalizer<'_, '_>, value: Value) -> Values {
    let [address, mask] = [0, 1].map(|position| out.resolve(out.dag.operand(value, position)).0);
    Records { address, mask, access: out.dag.access(value) }.load(out)
}

pub fn store_segments(out: &mut Legalizer<'_, '_>, value: Value) -> Option<Value> {
    let operands = Values::from_slice(out.dag.operands(value));
    let (fields, &[address, mask]) = operands.split_last_chunk()?;
    Records { address, mask, access: out.dag.access(value) }.store(out, fields)?;
    Some(out.undef(Vt::NONE))
}
