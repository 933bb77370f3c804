//! Operands.

use base::Wide;

use super::{Printer, identifier, list, quoted};
use crate::{Compound, Constant, Definition, GlobalId, Kind, Operand, Type, Value};

impl Printer<'_> {
    /// An operand after its type.
    pub fn typed(&self, operand: Operand) -> String {
        format!("{} {}", self.ty(operand.ty), self.value(operand))
    }

    pub(super) fn typed_list(&self, operands: &[Operand]) -> String {
        list(operands.iter().map(|&operand| self.typed(operand)))
    }

    /// An operand without its type.
    pub fn value(&self, operand: Operand) -> String {
        let ty = operand.ty;
        match operand.value {
            Value::Local(inst) => self.local_name(inst),
            Value::Int(value) => self.number(ty, &Wide::from_i64(self.scope.layout.element_bits(ty), value.into())),
            Value::Zero if ty == Type::TOKEN => "none".into(),
            Value::Zero => "zeroinitializer".into(),
            Value::Undef => "undef".into(),
            Value::Global(id) => self.global_name(id),
            Value::Constant(id) => self.constant(ty, self.scope.constant(id)),
            Value::Block(block) => format!("%{}", self.block_name(block)),
            Value::Metadata(node) => self.node_name(node),
            Value::Forward(index) => format!("%forward{index}"),
        }
    }

    pub(super) fn global_name(&self, id: GlobalId) -> String {
        let global = &self.module.globals[id];
        let spelt = (self.spelling)(Value::Global(id));
        let Definition::Label(function) = global.definition else {
            return spelt.unwrap_or_else(|| identifier('@', &global.name));
        };
        let label = spelt.unwrap_or_else(|| format!("%{}", self.label_name(id)));
        format!("blockaddress({}, {label})", self.global_name(function))
    }

    /// Other functions name such a block without knowing its number.
    pub(super) fn label_name(&self, label: GlobalId) -> String {
        let globals = &self.module.globals;
        let Definition::Label(owner) = globals[label].definition else { return String::new() };
        let labels = globals[owner].function().map_or(&[][..], |function| &function.labels);
        format!("taken{}", labels.partition_point(|&other| other < label))
    }

    fn constant(&self, ty: Type, constant: Constant<'_>) -> String {
        match constant {
            Constant::Bits(words) => {
                self.number(ty, &Wide::from_words(self.scope.layout.element_bits(ty), words.iter().copied()))
            }
            Constant::Address(global, offset) => {
                format!("getelementptr (i8, {} {}, i64 {offset})", self.ty(ty), self.global_name(global))
            }
            Constant::Elements(elements) => {
                let elements = self.typed_list(elements);
                match self.scope.compound(ty) {
                    Some(Compound::Struct { packed: true, .. }) => format!("<{{ {elements} }}>"),
                    Some(Compound::Struct { .. }) => format!("{{ {elements} }}"),
                    Some(_) => format!("[{elements}]"),
                    None => format!("<{elements}>"),
                }
            }
            Constant::Splat(element) => format!("splat ({})", self.typed(element)),
            Constant::Bytes(bytes) => format!("c{}", quoted(bytes)),
            Constant::Expression(opcode, flags, operands) => {
                let head = self.computation_head(opcode, flags, operands);
                format!("{head} ({})", self.computation_operands(opcode, ty, operands, true))
            }
        }
    }

    fn number(&self, ty: Type, bits: &Wide) -> String {
        match ty.kind() {
            Kind::Pointer if bits.is_zero() => "null".into(),
            Kind::Pointer => format!("inttoptr (i{} {} to {})", bits.bits(), integer(bits), self.ty(ty)),
            Kind::Int if ty == Type::I1 => (!bits.is_zero()).to_string(),
            Kind::Int => integer(bits),
            _ => float(ty, bits.low_u128()),
        }
    }
}

fn integer(bits: &Wide) -> String {
    let hexadecimal = || format!("u0x{}", bits.bytes().rev().map(|byte| format!("{byte:02x}")).collect::<String>());
    bits.to_i64().map_or_else(hexadecimal, |number| number.to_string())
}

pub(super) fn float(ty: Type, bits: u128) -> String {
    match (ty.kind(), ty.bits()) {
        (Kind::BFloat, _) => format!("0xR{bits:04X}"),
        (_, 16) => format!("0xH{bits:04X}"),
        (_, 32) => format!("0x{:016X}", widened(bits as u32)),
        (_, 80) => format!("0xK{bits:020X}"),
        (_, 128) => format!("0xL{:032X}", bits.rotate_left(64)),
        _ => format!("0x{bits:016X}"),
    }
}

/// A `float` is written as the equal `double`. A NaN keeps its bits, which a conversion does not promise.
fn widened(bits: u32) -> u64 {
    let number = f32::from_bits(bits);
    if !number.is_nan() {
        return f64::from(number).to_bits();
    }
    let fraction = u64::from(bits) % (1 << (f32::MANTISSA_DIGITS - 1));
    u64::from(bits >> 31) << 63 | f64::INFINITY.to_bits() | fraction << (f64::MANTISSA_DIGITS - f32::MANTISSA_DIGITS)
}

/// A primitive type as it appears in the name of an intrinsic, such as `v4i32`.
pub fn mangled(ty: Type) -> String {
    let element = match ty.kind() {
        Kind::Pointer => format!("p{}", ty.address_space()),
        Kind::BFloat => "bf16".into(),
        Kind::Float => format!("f{}", ty.bits()),
        _ => format!("i{}", ty.bits()),
    };
    if ty.is_vector() {
        format!("{}v{}{element}", if ty.is_scalable() { "nx" } else { "" }, ty.min_lanes())
    } else {
        element
    }
}
