//! Writing one random function: its types, its values and its text.

use std::collections::BTreeSet;
use std::fmt::{self, Display};

use ops::{Kind, Vt};

use crate::random::Random;

/// The bytes that inputs are loaded from. No load starts in the second half.
pub const DATA_BYTES: u64 = 1024;

/// A type as the IR spells it.
#[derive(Clone, Copy, PartialEq)]
pub struct Ty(pub Vt);

impl Display for Ty {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.0.kind(), self.0.bits()) {
            _ if self.0.is_vector() => write!(f, "<{} x {}>", self.0.lanes(), Ty(self.0.element())),
            (Kind::Int, bits) => write!(f, "i{bits}"),
            (_, 16) => f.write_str("half"),
            (_, 32) => f.write_str("float"),
            (_, 64) => f.write_str("double"),
            _ => f.write_str("fp128"),
        }
    }
}

/// It prints with its type.
#[derive(Clone)]
pub struct Value {
    pub vt: Vt,
    pub name: String,
}

impl Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", Ty(self.vt), self.name)
    }
}

pub struct Writer<'w> {
    pub random: Random,
    pub text: String,
    /// The values that may be used here.
    pub values: Vec<Value>,
    /// The label of the current block.
    pub block: String,
    /// What the module needs besides: declarations and helpers.
    pub others: &'w mut BTreeSet<String>,
    pub names: u32,
}

impl Writer<'_> {
    pub fn name(&mut self, stem: &str) -> String {
        self.names += 1;
        format!("{stem}{}", self.names)
    }

    pub fn line(&mut self, text: impl Display) {
        self.text += &format!("  {text}\n");
    }

    pub fn enter(&mut self, label: &str) {
        self.text += &format!("{label}:\n");
        self.block = label.to_owned();
    }

    pub fn define(&mut self, vt: Vt, text: impl Display) -> Value {
        let name = self.name("%v");
        self.line(format_args!("{name} = {text}"));
        Value { vt, name }
    }

    pub fn binary(&mut self, op: &str, left: &Value, right: &Value) -> Value {
        self.define(left.vt, format_args!("{op} {left}, {}", right.name))
    }

    pub fn cast(&mut self, op: &str, value: &Value, vt: Vt) -> Value {
        if value.vt == vt { value.clone() } else { self.define(vt, format_args!("{op} {value} to {}", Ty(vt))) }
    }

    /// The text of a call of an intrinsic, which is declared.
    pub fn intrinsic(&mut self, result: impl Display, name: &str, arguments: &[Value]) -> String {
        let list = |show: &dyn Fn(&Value) -> String| arguments.iter().map(show).collect::<Vec<_>>().join(", ");
        self.others.insert(format!("declare {result} @llvm.{name}({})", list(&|argument| Ty(argument.vt).to_string())));
        format!("call {result} @llvm.{name}({})", list(&Value::to_string))
    }

    /// The constant with this number in every lane.
    pub fn number(vt: Vt, number: i64) -> Value {
        Self::lanes(vt, || {
            if vt.is_float() { float(vt, number as f32) } else { ops::sign_extend(number, vt.bits()).to_string() }
        })
    }

    pub fn lanes(vt: Vt, mut lane: impl FnMut() -> String) -> Value {
        let element = Ty(vt.element());
        let lanes: Vec<String> = (0..vt.lanes()).map(|_| lane()).collect();
        let typed = lanes.iter().map(|lane| format!("{element} {lane}")).collect::<Vec<_>>();
        Value { vt, name: if vt.is_vector() { format!("<{}>", typed.join(", ")) } else { lanes.concat() } }
    }

    /// A number of the kind that compilers treat specially.
    pub fn notable(&mut self, bits: u32) -> i64 {
        let power = 1i64 << self.random.below(bits.min(64).into());
        let choices = [
            0,
            1,
            -1,
            power,
            power.wrapping_sub(1),
            power.wrapping_neg(),
            self.random.below(300) as i64 - 40,
            self.random.next() as i64,
        ];
        ops::sign_extend(self.random.pick(&choices), bits)
    }

    pub fn constant(&mut self, vt: Vt) -> Value {
        let (is_uniform, first) = (!self.random.one_in(3), self.notable(vt.bits()));
        Self::lanes(vt, || {
            let number = if is_uniform { first } else { self.notable(vt.bits()) };
            if vt.is_float() { float(vt, (number % 1024) as f32 / 4.0) } else { number.to_string() }
        })
    }

    pub fn address(&mut self, global: &str, offset: u64) -> String {
        self.define(Vt::NONE, format_args!("getelementptr i8, ptr @{global}, i32 {offset}")).name
    }

    /// A constant that may show to be one only when its type has been taken apart.
    fn late_constant(&mut self, vt: Vt) -> Value {
        let constant = self.constant(vt);
        if !vt.is_int() || self.random.one_in(2) {
            return constant;
        }
        let (wide, any) = (vt.with_bits(vt.bits() + 64), self.input(vt.with_bits(8)));
        let (high, low) = (self.cast("zext", &any, wide), self.cast("zext", &constant, wide));
        let raised = self.binary("shl", &high, &Self::number(wide, i64::from(vt.bits()) + 56));
        let both = self.binary("or", &raised, &low);
        self.cast("trunc", &both, vt)
    }

    /// A value with every bit defined, which the compiler mostly cannot know.
    pub fn input(&mut self, vt: Vt) -> Value {
        if self.random.one_in(16) {
            return self.late_constant(vt);
        }
        if vt.is_float() && (!matches!(vt.bits(), 32 | 64) || !self.random.one_in(4)) {
            let whole = self.input(vt.with_bits(16));
            return self.cast("sitofp", &whole, vt);
        }
        let stored = if vt.is_float() { vt } else { vt.with_bits(vt.bits().next_power_of_two().max(8)) };
        let align = self.random.pick(&[1, 4, 16, 16]);
        let offset = self.random.below(DATA_BYTES / 2 / align) * align;
        let address =
            self.address("data", offset.min(DATA_BYTES.saturating_sub(stored.bytes().into()) / align * align));
        let loaded = self.define(stored, format_args!("load {}, ptr {address}, align {align}", Ty(stored)));
        self.cast("trunc", &loaded, vt)
    }

    /// An earlier value if there is one, and now and then an input.
    pub fn variable(&mut self, vt: Vt) -> Value {
        let known: Vec<Value> = self.values.iter().filter(|value| value.vt == vt).cloned().collect();
        if known.is_empty() || self.random.one_in(4) { self.input(vt) } else { self.random.pick(&known) }
    }

    pub fn operand(&mut self, vt: Vt) -> Value {
        if self.random.one_in(3) { self.constant(vt) } else { self.variable(vt) }
    }
}

/// A number that every format holds exactly.
fn float(vt: Vt, number: f32) -> String {
    let (bits, is_zero) = (u64::from(number.to_bits()), number == 0.0);
    let (sign, exponent, fraction) = (bits >> 31, (bits >> 23 & 0xff) as i64 - 127, bits & 0x7f_ffff);
    let biased = |bias: i64| if is_zero { 0 } else { (exponent + bias) as u64 };
    match vt.bits() {
        16 => format!("0xH{:04X}", sign << 15 | biased(15) << 10 | fraction >> 13),
        128 => format!("0xL{:016X}{:016X}", 0, sign << 63 | biased(16383) << 48 | fraction << 25),
        _ => format!("0x{:016X}", f64::from(number).to_bits()),
    }
}
