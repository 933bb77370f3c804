//! How the values of immediates are written.

use std::fmt::Write;

use target::Immediate;

/// The number that has these bits. A double holds any such number exactly.
fn float_value(immediate: &Immediate, bits: i64) -> f64 {
    let fraction_bits = immediate.fraction_bits();
    let exponent_bits = u32::from(immediate.range.bits) - 1 - fraction_bits;
    let top = (1 << exponent_bits) - 1;
    let exponent = (bits >> fraction_bits) as i32 & top;
    let fraction = (bits & ((1 << fraction_bits) - 1)) as f64 / (1u64 << fraction_bits) as f64;
    let magnitude = match exponent {
        0 => fraction * 2f64.powi(1 - top / 2),
        _ if exponent == top => f64::INFINITY,
        _ => (1.0 + fraction) * 2f64.powi(exponent - top / 2),
    };
    if bits >> (exponent_bits + fraction_bits) & 1 == 0 { magnitude } else { -magnitude }
}

pub fn write(immediate: &Immediate, value: i64, out: &mut String) {
    let value = immediate.canonical(value);
    _ = match (immediate.is_float(), immediate.is_hex) {
        (true, _) => write!(out, "{:?}", float_value(immediate, value)),
        (_, true) => write!(out, "{:#x}", value as u64 & u64::MAX >> (64 - immediate.range.bits)),
        _ => write!(out, "{value}"),
    };
}

/// The value of a floating-point immediate that `text` starts with, if it is one of the operand's, and its length.
pub fn read_float(immediate: &Immediate, text: &str) -> (Option<i64>, usize) {
    let len = text.find(|it: char| !it.is_ascii_digit() && !".eE+-".contains(it)).unwrap_or(text.len());
    let number = text[..len].parse::<f64>().ok().map(f64::to_bits);
    (immediate.values.iter().copied().find(|&bits| number == Some(float_value(immediate, bits).to_bits())), len)
}
