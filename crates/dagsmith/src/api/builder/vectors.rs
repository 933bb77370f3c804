//! Lanes, members and masks.

use ir::{Operand, mangled};
use ops::Op;

use super::{Binary, Builder, Code, Lanes, Type, Value};

impl Code<'_> {
    /// Takes a step under the active lanes, if one of `operands` is a vector. The result has no mask.
    ///
    /// So no value that the user holds is derived from a masked one, and any can become a further mask.
    pub(super) fn masked(
        &mut self,
        operands: &[Operand],
        step: impl FnOnce(&mut Self, &[Operand]) -> Operand,
    ) -> Operand {
        let Some(mask) = self.control.mask.filter(|_| operands.iter().any(|it| it.ty.is_vector())) else {
            return step(self, operands);
        };
        let under_mask = |&it: &Operand| if it.ty.is_vector() { self.ir.apply_mask(it, mask) } else { it };
        let operands: Vec<_> = operands.iter().map(under_mask).collect();
        let result = step(self, &operands);
        if result.ty == ir::Type::VOID { result } else { self.ir.unmask(result, None) }
    }

    pub(super) fn lane_numbers(&mut self, ty: ir::Type) -> Operand {
        if ty.is_scalable() {
            return self.ir.intrinsic(format!("llvm.stepvector.{}", mangled(ty)), ty, &[]);
        }
        let numbers: Vec<_> = (0..ty.lanes()).map(|lane| self.ir.int(ty.element(), lane.into())).collect();
        self.ir.aggregate(ty, &numbers)
    }

    pub(super) fn any(&mut self, mask: Operand) -> Operand {
        self.overloaded("vector.reduce.or", ir::Type::I1, &[mask])
    }
}

impl Builder {
    /// A vector with the same scalar in each lane.
    pub fn splat(&mut self, scalar: Value, lanes: impl Into<Lanes>) -> Value {
        let lanes = lanes.into();
        let (empty, first) = (self.undefined(scalar.ty().vector(lanes)), self.int(Type::I32, 0));
        let (one, zeros) = (self.insert(empty, first, scalar), self.zero(Type::I32.vector(lanes)));
        self.compute(|code| code.ir.shuffle(one.operand, empty.operand, zeros.operand))
    }

    /// The number of lanes on the running CPU, as an integer of type `ty`.
    pub fn count(&mut self, ty: Type, lanes: impl Into<Lanes>) -> Value {
        let mask = Type::I1.vector(lanes);
        let least = self.int(ty, mask.lanes().into());
        if !mask.is_scalable() {
            return least;
        }
        self.compute(|code| {
            if !ty.0.is_scalar_int() {
                return code.refused("a number of lanes is an integer");
            }
            let vscale = code.ir.intrinsic(format!("llvm.vscale.{}", mangled(ty.0)), ty.0, &[]);
            code.ir.binary(Op::Mul, vscale, least.operand)
        })
    }

    /// The mask of the lanes whose number, added to `start` without wrapping, is below `end`. Both are unsigned.
    pub fn lanes_below(&mut self, start: Value, end: Value, lanes: impl Into<Lanes>) -> Value {
        let mask = Type::I1.vector(lanes).0;
        self.compute(|code| match [start, end].map(|value| code.operand(value)) {
            bounds @ [start, _] if start.ty.is_scalar_int() && mask.is_vector() => {
                let name = format!("llvm.get.active.lane.mask.{}.{}", mangled(mask), mangled(start.ty));
                code.ir.intrinsic(name, mask, &bounds)
            }
            _ => code.refused("this takes two integers, and gives a vector"),
        })
    }

    /// One lane of a vector.
    pub fn extract(&mut self, vector: Value, lane: Value) -> Value {
        self.compute(|code| {
            let [vector, lane] = [vector, lane].map(|value| code.operand(value));
            code.ir.extract_element(vector, lane)
        })
    }

    /// A vector with one lane replaced.
    pub fn insert(&mut self, vector: Value, lane: Value, scalar: Value) -> Value {
        self.compute(|code| {
            let [vector, scalar, lane] = [vector, scalar, lane].map(|value| code.operand(value));
            code.ir.insert_element(vector, scalar, lane)
        })
    }

    /// The listed lanes of two vectors. Those of the second count on from those of the first.
    pub fn shuffle(&mut self, first: Value, second: Value, lanes: &[u32]) -> Value {
        let numbers: Vec<_> = lanes.iter().map(|&lane| self.int(Type::I32, lane.into())).collect();
        let lanes = self.aggregate(Type::I32.vector(u32::try_from(lanes.len()).unwrap_or(0)), &numbers);
        self.compute(|code| {
            let [first, second] = [first, second].map(|value| code.operand(value));
            code.ir.shuffle(first, second, lanes.operand)
        })
    }

    /// Joins the active lanes of a vector, in their order. It takes the sum, the product, the least, the greatest and the
    /// bitwise operations: `Or` tells whether any lane of a mask is on.
    pub fn reduce(&mut self, operation: Binary, vector: Value) -> Value {
        self.compute(|code| {
            let (vector, ty) = (code.operand(vector), vector.operand.ty.element());
            let (name, start) = match operation.operation(ty.is_float()) {
                Some(Op::FAdd) => ("fadd", Some(-0.0)),
                Some(Op::FMul) => ("fmul", Some(1.0)),
                Some(Op::FMinNum) => ("fmin", None),
                Some(Op::FMaxNum) => ("fmax", None),
                Some(
                    op @ (Op::Add | Op::Mul | Op::And | Op::Or | Op::Xor | Op::SMin | Op::SMax | Op::UMin | Op::UMax),
                ) => (op.name(), None),
                _ => return code.refused("the lanes of this vector cannot be joined by this operation"),
            };
            let arguments: Vec<_> = start.map(|start| code.ir.float(ty, start)).into_iter().chain([vector]).collect();
            let name = format!("vector.reduce.{}", name.to_lowercase());
            code.masked(&arguments, |code, arguments| code.overloaded(&name, ty, arguments))
        })
    }

    /// One member of a structure or an array.
    pub fn member(&mut self, aggregate: Value, index: u64) -> Value {
        self.compute(|code| {
            let aggregate = code.operand(aggregate);
            code.ir.extract_value(aggregate, &[index])
        })
    }

    /// A structure or an array with one member replaced.
    pub fn with_member(&mut self, aggregate: Value, index: u64, member: Value) -> Value {
        self.compute(|code| {
            let [aggregate, member] = [aggregate, member].map(|value| code.operand(value));
            code.ir.insert_value(aggregate, member, &[index])
        })
    }

    /// The mask of the lanes that are active here. Outside of divergent code, all are.
    pub fn active_lanes(&mut self, lanes: impl Into<Lanes>) -> Value {
        self.compute(|code| code.active_lanes(lanes.into()))
    }

    /// The IR's `applymask`, for a front end that keeps track of masks itself. Divergent code would replace the mask.
    pub fn apply_mask(&mut self, value: Value, mask: Value) -> Value {
        self.compute(|code| match ([value, mask].map(|value| code.operand(value)), code.control.mask) {
            ([value, mask], None) => code.ir.apply_mask(value, mask),
            _ => code.refused("divergent code applies its own mask: nest an `if` to narrow it"),
        })
    }

    /// The IR's `unmask`. Without a fill, the inactive lanes are undefined.
    pub fn unmask(&mut self, value: Value, fill: Option<Value>) -> Value {
        self.compute(|code| {
            let (value, fill) = (code.operand(value), fill.map(|fill| code.operand(fill)));
            code.ir.unmask(value, fill)
        })
    }
}
