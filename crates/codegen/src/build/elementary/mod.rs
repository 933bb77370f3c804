//! The elementwise functions of the C library, on vectors and under masks.
//!
//! With `afn`, the elementary ones are computed in the vector unit, within 3.5 units in the last place for every
//! argument. They use only generic nodes on whole vectors, so one text serves every target, length and format.
//! Any other is called, and under a mask only for the active lanes.

mod circular;
mod exponential;
mod tables;
mod terms;

use std::cell::RefCell;

use base::Result;
use ir::{Inst, Intrinsic, Operand};
use ops::{Access, CondCode, Extension, Flags, Op, Vt};
use smallvec::SmallVec;

use self::terms::{Sheet, Term};
use super::Builder;
use crate::dag::lanes::{LaneLoop, lane_at, with_lane_at};
use crate::dag::{Emit, Jump, Value, Values};

/// The results of the function of this name, if it is an elementary one.
fn formulas<'s>(name: &str, arguments: &[Term<'s>]) -> Option<Vec<Term<'s>>> {
    Some(vec![match (name, arguments) {
        ("sincos", &[x]) => return Some(vec![circular::sin(x), circular::cos(x)]),
        ("sin", &[x]) => circular::sin(x),
        ("cos", &[x]) => circular::cos(x),
        ("tan", &[x]) => circular::tan(x),
        ("asin", &[x]) => circular::asin(x),
        ("acos", &[x]) => circular::acos(x),
        ("atan", &[x]) => circular::atan(x),
        ("atan2", &[y, x]) => circular::atan2(y, x),
        ("sinh", &[x]) => exponential::sinh(x),
        ("cosh", &[x]) => exponential::cosh(x),
        ("tanh", &[x]) => exponential::tanh(x),
        ("exp", &[x]) => exponential::exp(x),
        ("exp2", &[x]) => exponential::exp2(x),
        ("exp10", &[x]) => exponential::exp10(x),
        ("log", &[x]) => exponential::log(x),
        ("log2", &[x]) => exponential::log2(x),
        ("log10", &[x]) => exponential::log10(x),
        ("pow", &[x, y]) => exponential::pow(x, y),
        _ => return None,
    }])
}

/// Computes values of these types from those operands.
type Compute<'c, B> = &'c dyn Fn(&mut B, &[Vt], &[Value]) -> Result<Values>;

impl Builder<'_, '_> {
    pub(super) fn library_intrinsic(
        &mut self,
        inst: Inst,
        intrinsic: Intrinsic,
        arguments: &[Value],
    ) -> Result<Values> {
        let instruction = self.body.instructions[inst];
        let mask = self.body.mask(inst).map(|mask| self.value(mask)).transpose()?;
        if let Intrinsic::Math(name) | Intrinsic::MathWithOutputs(name) = intrinsic
            && instruction.flags.has(Flags::APPROXIMATE)
            && let Some(results) = self.in_vector_unit(name, arguments, mask)
        {
            return Ok(results);
        }
        let results: SmallVec<[Vt; 2]> = self.leaf_types(instruction.ty).iter().map(|leaf| self.vt(leaf.0)).collect();
        let calls = match intrinsic {
            Intrinsic::PowerInt => self.dag.is_strict || !self.dag.is_constant(arguments[1]),
            _ => intrinsic != Intrinsic::Canonicalize,
        };
        let call = |builder: &mut Self, results: &[Vt], arguments: &[Value]| {
            builder.float_intrinsic(intrinsic, results, arguments)
        };
        self.where_active(mask.filter(|_| calls), &results, arguments, &call)
    }

    /// `frem` is a call too.
    pub(super) fn masked_remainder(&mut self, operands: &[Operand], mask: Operand) -> Result<Value> {
        let (operands, mask) = (self.values::<2>(operands)?, self.value(mask)?);
        let divide = |builder: &mut Self, results: &[Vt], operands: &[Value]| {
            Ok(Values::from_slice(&[builder.operation(Op::FRem, results[0], operands, Flags::NONE)]))
        };
        Ok(self.where_active(Some(mask), &[self.dag.vt(operands[0])], &operands, &divide)?[0])
    }

    fn in_vector_unit(&mut self, name: &str, arguments: &[Value], mask: Option<Value>) -> Option<Values> {
        let own =
            Some(self.dag.vt(arguments[0])).filter(|vt| vt.is_vector() && vt.bits() <= 64 && !self.dag.is_strict)?;
        let (element, format) = if own.bits() == 64 { (Vt::F64, &tables::DOUBLE) } else { (Vt::F32, &tables::SINGLE) };
        let is_native =
            |&unit: &Vt| unit.is_vector() && unit.element() == element && self.rules.has_pattern(Op::FMul, unit);
        let unit =
            self.rules.legal_types().find(is_native).filter(|_| arguments.iter().all(|&it| self.dag.vt(it) == own))?;
        let vt = own.with_element(element);
        // An inactive lane must not send the others the long way.
        let tamed = |&argument: &Value| {
            let (wide, one) = (self.convert(argument, vt), self.float(vt, 1.0));
            mask.map_or(wide, |mask| self.dag.select(mask, wide, one))
        };
        let arguments: Values = arguments.iter().map(tamed).collect();
        let fuses = self.rules.has_pattern(Op::Fma, unit);
        let sheet = Sheet { dag: RefCell::new(&mut *self.dag), vt, format, fuses };
        let terms: Vec<_> = arguments.iter().map(|&value| Term { sheet: &sheet, value }).collect();
        let results: Values = formulas(name, &terms)?.into_iter().map(|term| term.value).collect();
        Some(results.into_iter().map(|result| self.convert(result, own)).collect())
    }

    /// Runs `compute` for nothing that the mask has switched off.
    fn where_active(
        &mut self,
        mask: Option<Value>,
        results: &[Vt],
        operands: &[Value],
        compute: Compute<'_, Self>,
    ) -> Result<Values> {
        let Some(mask) = mask.filter(|&mask| self.dag.signed(mask) != Some(-1)) else {
            return compute(self, results, operands);
        };
        if self.dag.vt(mask).is_scalable() {
            return self.for_scalable_lanes(mask, results, operands, compute);
        }
        if self.dag.vt(mask).is_vector() {
            return self.for_active_lanes(mask, results, operands, compute);
        }
        let (active, []) = self.dag.block([]);
        let done = self.dag.add_block(results);
        let nothing: Values = results.iter().map(|&vt| self.dag.undef(vt)).collect();
        self.dag.branch(mask, Jump::to(active, &[]), Jump::to(done, &nothing));
        self.dag.enter(active);
        let computed = compute(self, results, operands)?;
        self.dag.jump(done, &computed);
        self.dag.enter(done);
        Ok(Values::from_slice(self.dag.parameters(done)))
    }

    fn for_scalable_lanes(
        &mut self,
        mask: Value,
        results: &[Vt],
        operands: &[Value],
        compute: Compute<'_, Self>,
    ) -> Result<Values> {
        let (vt, nothing) = (self.dag.vt(mask), results.iter().map(|&vt| self.dag.undef(vt)).collect::<Values>());
        let each = LaneLoop::open(self.dag, vt, &nothing);
        let scalar = |&it: &Value| if self.dag.vt(it).is_vector() { lane_at(self.dag, it, each.index) } else { it };
        let scalars: Values = operands.iter().chain([&mask]).map(scalar).collect();
        let elements: SmallVec<[Vt; 2]> = results.iter().map(|vt| vt.element()).collect();
        let lanes = self.where_active(scalars.last().copied(), &elements, &scalars[..operands.len()], compute)?;
        let inserted = |(&vector, lane)| with_lane_at(self.dag, vector, lane, each.index);
        let left: Values = each.carried.iter().zip(lanes).map(inserted).collect();
        Ok(each.close(self.dag, &left))
    }

    /// A loop over the set bits of the mask, whose one branch is easier to predict than one for each lane. The vectors
    /// wait in the frame, where a call would put them anyway.
    fn for_active_lanes(
        &mut self,
        mask: Value,
        results: &[Vt],
        operands: &[Value],
        compute: Compute<'_, Self>,
    ) -> Result<Values> {
        let count = self.dag.vt(mask).lanes();
        let inputs: Vec<_> =
            operands.iter().map(|&it| self.dag.vt(it).is_vector().then(|| self.put_aside(it))).collect();
        let outputs: Vec<_> = results.iter().map(|&vt| self.lanes_aside(vt)).collect();
        let word = Vt::int(count.next_power_of_two().max(self.c_int().bits()));
        let bits = self.dag.bitcast(mask, Vt::int(count));
        let bits = self.dag.resize(bits, word, Extension::Zero);
        let (again, [left]) = self.dag.block([word]);
        let (done, []) = self.dag.block([]);
        let any = self.dag.compare_with(CondCode::Ne, bits, 0);
        self.dag.branch(any, Jump::to(again, &[bits]), Jump::to(done, &[]));
        self.dag.enter(again);
        let mut lane = self.dag.unary(Op::CttzZeroUndef, left);
        if self.dag.is_big_endian {
            let last = self.dag.int(word, i64::from(count) - 1);
            lane = self.dag.binary(Op::Sub, last, lane);
        }
        let lane = self.dag.resize(lane, self.dag.pointer, Extension::Zero);
        let scalar =
            |(&operand, input): (&Value, &Option<Aside>)| input.map_or(operand, |it| it.read(self, Some(lane)));
        let scalars: Values = operands.iter().zip(&inputs).map(scalar).collect();
        let elements: SmallVec<[Vt; 2]> = results.iter().map(|vt| vt.element()).collect();
        for (result, output) in compute(self, &elements, &scalars)?.into_iter().zip(&outputs) {
            output.write(self, Some(lane), result);
        }
        let below = self.dag.with(Op::Add, left, -1);
        let rest = self.dag.binary(Op::And, left, below);
        let goes_on = self.dag.compare_with(CondCode::Ne, rest, 0);
        self.dag.branch(goes_on, Jump::to(again, &[rest]), Jump::to(done, &[]));
        self.dag.enter(done);
        Ok(outputs.iter().map(|output| output.read(self, None)).collect())
    }

    fn lanes_aside(&mut self, vt: Vt) -> Aside {
        let stored = if vt.is_int() { vt.with_bits(vt.bits().next_power_of_two().max(8)) } else { vt };
        let align = 1 << stored.element().bytes().trailing_zeros().min(3);
        let object = self.dag.info.local_object(stored.bytes().into(), align);
        Aside { address: self.dag.frame_address(object), vt, access: Access::new(stored, align) }
    }

    fn put_aside(&mut self, vector: Value) -> Aside {
        let aside = self.lanes_aside(self.dag.vt(vector));
        aside.write(self, None, vector);
        aside
    }
}

/// A vector in the frame, with an address for each lane.
#[derive(Clone, Copy)]
struct Aside {
    address: Value,
    vt: Vt,
    access: Access,
}

impl Aside {
    /// Where a lane is, or the whole.
    fn place(self, builder: &mut Builder<'_, '_>, lane: Option<Value>) -> (Value, Access) {
        let Some(lane) = lane else { return (self.address, self.access) };
        let element = self.access.memory.element();
        let offset = builder.dag.with(Op::Mul, lane, element.bytes().into());
        (builder.dag.binary(Op::Add, self.address, offset), Access { memory: element, ..self.access })
    }

    fn read(self, builder: &mut Builder<'_, '_>, lane: Option<Value>) -> Value {
        let (address, access) = self.place(builder, lane);
        let loaded = builder.dag.load(access.memory, address, access);
        builder.convert(loaded, access.memory.with_element(self.vt))
    }

    fn write(self, builder: &mut Builder<'_, '_>, lane: Option<Value>, value: Value) {
        let (address, access) = self.place(builder, lane);
        let stored = builder.convert(value, access.memory);
        builder.dag.store(stored, address, access);
    }
}
