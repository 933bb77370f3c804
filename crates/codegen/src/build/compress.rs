//! Bringing the active lanes side by side, in a register or in memory, and back.

use base::Result;
use ir::Operand;
use ops::{Access, CondCode, Extension, Op, Vt};

use super::Builder;
use crate::dag::{Emit, Value};

impl Builder<'_, '_> {
    /// `llvm.experimental.vector.compress`
    pub(super) fn compress(&mut self, arguments: &[Operand]) -> Result<Value> {
        let [data, mask, fill] = self.values(arguments)?;
        let vt = self.dag.vt(data);
        let packed = self.dag.op(Op::Compress, vt, &[data, mask]);
        if self.dag[fill].op == Op::Undef {
            return Ok(packed);
        }
        let filled = self.leading_lanes(mask, vt);
        Ok(self.dag.select(filled, packed, fill))
    }

    pub(super) fn compressing_store(&mut self, data: Value, address: Value, mask: Value, access: Access) {
        let vt = access.memory;
        if !self.has_masked(Op::MaskedStore, vt) {
            let addresses = self.packed_addresses(address, mask, vt);
            return self.scatter(data, addresses, Some(mask), access.piece(vt, vt.element().bytes().into()));
        }
        let packed = self.dag.op(Op::Compress, vt, &[data, mask]);
        let filled = self.leading_lanes(mask, vt);
        self.masked_store(packed, address, Some(filled), access);
    }

    pub(super) fn expanding_load(&mut self, address: Value, mask: Value, fill: Value, access: Access) -> Value {
        let vt = access.memory;
        if !self.has_masked(Op::MaskedLoad, vt) {
            let addresses = self.packed_addresses(address, mask, vt);
            return self.gather(addresses, Some(mask), fill, access.piece(vt, vt.element().bytes().into()));
        }
        let (filled, nothing) = (self.leading_lanes(mask, vt), self.dag.undef(vt));
        let packed = self.masked_load(address, Some(filled), nothing, access);
        let spread = self.dag.op(Op::Decompress, vt, &[packed, mask]);
        if fill == nothing { spread } else { self.dag.select(mask, spread, fill) }
    }

    /// Whether an instruction does this masked access to such elements.
    fn has_masked(&self, op: Op, vt: Vt) -> bool {
        self.rules.legal_types().any(|legal| legal.element() == vt.element() && self.rules.has_pattern(op, legal))
    }

    /// The mask for `data` that has as many active lanes as `mask`, all at the start.
    fn leading_lanes(&mut self, mask: Value, data: Vt) -> Value {
        let count = data.lanes();
        let bits = self.dag.bitcast(mask, Vt::int(count));
        let active = self.dag.unary(Op::Ctpop, bits);
        let numbers = data.with_bits(data.bits().next_power_of_two().clamp(if count < 128 { 8 } else { 16 }, 64));
        let active = self.dag.resize(active, numbers.element(), Extension::Zero);
        let (ends, steps) = (self.dag.splat(active, count), crate::dag::lanes::steps(self.dag, numbers));
        self.dag.compare(CondCode::Gt, ends, steps)
    }

    /// The addresses of the active lanes if they lie one after the other: a running count of the mask.
    fn packed_addresses(&mut self, first: Value, mask: Value, vt: Vt) -> Value {
        let count = i64::from(vt.lanes());
        let index = vt.with_bits(32);
        let own = self.dag.resize(mask, index, Extension::Zero);
        let zero = self.dag.int(index, 0);
        let mut sums = own;
        for distance in (0..).map(|step| 1 << step).take_while(|&distance| distance < count) {
            let lanes: Vec<i64> = (0..count).map(|lane| count + lane - distance).collect();
            let earlier = self.dag.shuffle(zero, sums, &lanes);
            sums = self.dag.binary(Op::Add, sums, earlier);
        }
        let before = self.dag.binary(Op::Sub, sums, own);
        let wide = self.dag.resize(before, vt.with_element(self.dag.pointer), Extension::Sign);
        let offsets = self.dag.with(Op::Mul, wide, vt.element().bytes().into());
        let base = self.dag.splat(first, vt.lanes());
        self.dag.binary(Op::Add, base, offsets)
    }
}
