//! Floating-point intrinsics that are no generic operation: calls of the C library, and tests of bits.

use base::{Result, Wide};
use ir::Intrinsic;
use ops::{Access, CondCode, Extension, Flags, Kind, Op, Vt};
use rustc_apfloat::ieee::{BFloat, Double, Half, Quad, Single, X87DoubleExtended};
use rustc_apfloat::{Float, FloatConvert};
use smallvec::SmallVec;

use super::Builder;
use crate::dag::Values;
use crate::dag::lanes::{LaneLoop, lane_at, with_lane_at};
use crate::dag::{Emit, Value};

fn encode<To: Float>(number: f64) -> u128
where
    Double: FloatConvert<To>,
{
    let converted: To = Double::from_bits(number.to_bits().into()).convert(&mut false).value;
    converted.to_bits()
}

fn float_bits(vt: Vt, number: f64) -> Wide {
    let bits = match vt.bits() {
        16 if vt.kind() == Kind::BFloat => encode::<BFloat>(number),
        16 => encode::<Half>(number),
        32 => encode::<Single>(number),
        80 => encode::<X87DoubleExtended>(number),
        128 => encode::<Quad>(number),
        _ => number.to_bits().into(),
    };
    Wide::from_u128(vt.bits(), bits)
}

/// The type that the C library computes in.
fn library_type(vt: Vt) -> Vt {
    if vt.bits() < 32 { Vt::F32 } else { vt.element() }
}

fn library_name(name: &str, vt: Vt) -> String {
    let suffix = match vt.bits() {
        64 => "",
        80 => "l",
        128 => "f128",
        _ => "f",
    };
    format!("{name}{suffix}")
}

impl Builder<'_, '_> {
    /// The constant with these bits in every lane.
    pub(super) fn bit_pattern(&mut self, vt: Vt, bits: &Wide) -> Value {
        let words: SmallVec<[i64; 2]> = bits.words().iter().map(|&word| word as i64).collect();
        let element = self.dag.wide_constant(vt.element(), &words);
        if vt.is_vector() { self.dag.splat_like(element, vt) } else { element }
    }

    pub(super) fn float(&mut self, vt: Vt, number: f64) -> Value {
        self.bit_pattern(vt, &float_bits(vt, number))
    }

    /// Turns a float into another, or a signed integer into another.
    pub(super) fn convert(&mut self, value: Value, to: Vt) -> Value {
        let from = self.dag.vt(value);
        if from == to || to.is_int() {
            return self.dag.resize(value, to, Extension::Sign);
        }
        self.operation(if from.bits() < to.bits() { Op::FpExtend } else { Op::FpRound }, to, &[value], Flags::NONE)
    }

    pub(super) fn float_intrinsic(
        &mut self,
        intrinsic: Intrinsic,
        results: &[Vt],
        arguments: &[Value],
    ) -> Result<Values> {
        match intrinsic {
            Intrinsic::Math(name) => self.math(name, results[0], arguments),
            Intrinsic::MathWithOutputs(name) => self.math_with_outputs(name, results, arguments),
            Intrinsic::PowerInt => self.power(results[0], arguments),
            _ => {
                // A product is canonical: it is no signalling NaN, nor subnormal where the CPU flushes those.
                let one = self.float(results[0], 1.0);
                Ok(Values::from_slice(&[self.operation(Op::FMul, results[0], &[arguments[0], one], Flags::NONE)]))
            }
        }
    }

    /// Computes results of the types `results` from each lane of the arguments in turn. A scalar argument serves all.
    fn each_lane(
        &mut self,
        arguments: &[Value],
        results: &[Vt],
        lane: impl Fn(&mut Self, &[Value]) -> Result<Values>,
    ) -> Result<Values> {
        let compute = |this: &mut Self, index: Value| -> Result<Values> {
            let scalar = |&value: &Value| {
                let vt = this.dag.vt(value);
                let element = if vt.is_vector() { lane_at(this.dag, value, index) } else { value };
                if vt.is_float() { this.convert(element, library_type(vt)) } else { this.saturated_int(element) }
            };
            let scalars: Values = arguments.iter().map(scalar).collect();
            Ok(lane(this, &scalars)?
                .into_iter()
                .zip(results)
                .map(|(value, vt)| this.convert(value, vt.element()))
                .collect())
        };
        if results[0].is_scalable() {
            let start: Values = results.iter().map(|&vt| self.dag.undef(vt)).collect();
            let each = LaneLoop::open(self.dag, results[0], &start);
            let scalars = compute(self, each.index)?.into_iter().zip(&each.carried);
            let left: Values =
                scalars.map(|(scalar, &vector)| with_lane_at(self.dag, vector, scalar, each.index)).collect();
            return Ok(each.close(self.dag, &left));
        }
        let mut lanes = vec![Vec::new(); results.len()];
        for at in 0..results[0].lanes() {
            let index = self.dag.index(at.into());
            lanes.iter_mut().zip(compute(self, index)?).for_each(|(lanes, value)| lanes.push(value));
        }
        let join = |(lanes, &vt): (Vec<Value>, &Vt)| {
            if vt.is_vector() { self.dag.op(Op::BuildVector, vt, &lanes) } else { lanes[0] }
        };
        Ok(lanes.into_iter().zip(results).map(join).collect())
    }

    /// An exponent as an `int`.
    fn saturated_int(&mut self, mut value: Value) -> Value {
        let int = self.c_int();
        if self.dag.vt(value).bits() > int.bits() {
            let most = (ops::low_mask(int.bits()) >> 1) as i64;
            value = self.dag.with(Op::SMin, value, most);
            value = self.dag.with(Op::SMax, value, -most);
        }
        self.convert(value, int)
    }

    fn call_on_lanes(&mut self, name: &str, arguments: &[Value], returned: Vt, result: Vt) -> Result<Values> {
        self.each_lane(arguments, &[result], |builder, scalars| {
            let arguments: SmallVec<[_; 2]> = scalars.iter().map(|&scalar| (scalar, Extension::Sign)).collect();
            Ok(Values::from_slice(&[builder.runtime(name, &arguments, returned)?]))
        })
    }

    fn math(&mut self, name: &str, result: Vt, arguments: &[Value]) -> Result<Values> {
        let vt = library_type(self.dag.vt(arguments[0]));
        let long = if name.starts_with("ll") { Vt::I64 } else { Vt::int(self.target.pointer_bits.max(32)) };
        self.call_on_lanes(&library_name(name, vt), arguments, if result.is_int() { long } else { vt }, result)
    }

    /// `frexp` and `modf` return one result and store the other; `sincos` is two calls.
    fn math_with_outputs(&mut self, name: &str, results: &[Vt], arguments: &[Value]) -> Result<Values> {
        if name == "sincos" {
            let mut values = self.math("sin", results[0], arguments)?;
            values.extend(self.math("cos", results[1], arguments)?);
            return Ok(values);
        }
        let vt = library_type(results[0]);
        let stored = if results[1].is_int() { self.c_int() } else { vt };
        let size = u64::from(stored.bytes().next_power_of_two());
        let slot = self.dag.info.local_object(size, size);
        let name = library_name(name, vt);
        let slot = self.dag.frame_address(slot);
        self.each_lane(arguments, results, |builder, scalars| {
            let returned = builder.runtime(&name, &[(scalars[0], Extension::Any), (slot, Extension::Any)], vt)?;
            Ok(Values::from_slice(&[returned, builder.dag.load(stored, slot, Access::new(stored, size))]))
        })
    }

    fn power(&mut self, vt: Vt, arguments: &[Value]) -> Result<Values> {
        let Some(exponent) = self.dag.signed(arguments[1]).filter(|_| !self.dag.is_strict) else {
            let mode = match library_type(vt).bits() {
                32 => "sf",
                64 => "df",
                80 => "xf",
                _ => "tf",
            };
            return self.call_on_lanes(&format!("__powi{mode}2"), arguments, library_type(vt), vt);
        };
        let mut square = arguments[0];
        let one = self.float(vt, 1.0);
        let mut product = None;
        for bit in 0..u64::BITS - exponent.unsigned_abs().leading_zeros() {
            if exponent.unsigned_abs() >> bit & 1 != 0 {
                product = Some(product.map_or(square, |product| self.dag.binary(Op::FMul, product, square)));
            }
            square = self.dag.binary(Op::FMul, square, square);
        }
        let product = product.unwrap_or(one);
        Ok(Values::from_slice(&[if exponent < 0 { self.dag.binary(Op::FDiv, one, product) } else { product }]))
    }

    /// `llvm.is.fpclass`. In order of magnitude, the classes are ranges of the bits without the sign.
    pub(super) fn is_class(&mut self, value: Value, classes: i64) -> Value {
        let vt = self.dag.vt(value);
        let int = self.dag.vt(value).as_int();
        let one = Wide::from_i64(vt.bits(), 1);
        let sign = one.shifted_left(vt.bits() - 1);
        let infinity = float_bits(vt, f64::INFINITY);
        let fraction = (0..vt.bits()).find(|&bit| infinity.bit(bit)).expect("an infinity has an exponent");
        let least_normal = one.shifted_left(fraction + u32::from(vt.bits() == 80));
        let starts = [
            Wide::zero(vt.bits()),
            one.clone(),
            least_normal,
            infinity.clone(),
            infinity.wrapping_add(&one),
            float_bits(vt, f64::NAN),
            sign.clone(),
        ];
        /// For zero, subnormal, normal, infinite, signalling and quiet: the bit of the positive and of the negative class.
        const BITS: [[u8; 2]; 6] = [[6, 5], [7, 4], [8, 3], [9, 2], [0, 0], [1, 1]];
        let bits = self.dag.bitcast(value, int);
        let all_but_sign = self.bit_pattern(int, &sign.not());
        let magnitude = self.dag.binary(Op::And, bits, all_but_sign);
        let signs = BITS.map(|bits| bits.map(|bit| classes >> bit & 1 != 0));
        let mut result = self.dag.int(vt.with_bits(1), 0);
        let mut position = 0;
        for run in signs.chunk_by(|left, right| left == right) {
            let start = &starts[position];
            let end = &starts[position + run.len()];
            position += run.len();
            let (tested, first) = match run[0] {
                [false, false] => continue,
                [true, true] => (magnitude, start.clone()),
                [true, false] => (bits, start.clone()),
                [false, true] => (bits, start.wrapping_add(&sign)),
            };
            let first = self.bit_pattern(int, &first);
            let length = self.bit_pattern(int, &end.wrapping_sub(start));
            let offset = self.dag.binary(Op::Sub, tested, first);
            let is_within = self.dag.compare(CondCode::Ult, offset, length);
            result = self.dag.binary(Op::Or, result, is_within);
        }
        result
    }
}
