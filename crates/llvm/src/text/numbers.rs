//! Integer and floating-point literals.

use base::{Result, Wide};
use ir::{Type, Value, float_from_double};

use super::{Parser, Token};

impl Parser<'_, '_> {
    #[inline]
    pub(super) fn integer_literal(&mut self, ty: Type, token: Token) -> Result<Value> {
        match self.lexer.small_integer(token) {
            Some(value) if ty.is_scalar_int() => Ok(self.interner().integer(ty, value)),
            _ => self.long_integer_literal(ty, token),
        }
    }

    /// Decimal digits, or hexadecimal ones after `u0x` or `s0x`.
    pub(super) fn long_integer_literal(&mut self, ty: Type, token: Token) -> Result<Value> {
        if !ty.is_scalar_int() {
            return self.error(token.span(), format!("expected {}, found an integer", self.spell(ty)));
        }
        let value = match self.lexer.raw(token) {
            [b'u', b'0', b'x', digits @ ..] => Wide::from_digits(ty.bits(), digits, 16),
            [b's', b'0', b'x', digits @ ..] => Wide::from_digits(ty.bits(), digits, 16).map(|value| {
                let active = (0..ty.bits()).rfind(|&bit| value.bit(bit)).map_or(1, |top| top + 1);
                value.zero_extended(active).sign_extended(ty.bits())
            }),
            [b'-', digits @ ..] => Wide::from_digits(ty.bits(), digits, 10).map(|value| value.wrapping_neg()),
            digits => Wide::from_digits(ty.bits(), digits, 10),
        };
        let Some(value) = value else { return self.error(token.span(), "this is not a valid integer") };
        Ok(self.interner().scalar(ty, &value))
    }

    pub(super) fn float_literal(&mut self, ty: Type, token: Token) -> Result<Value> {
        let text = std::str::from_utf8(self.lexer.raw(token)).unwrap_or_default();
        match float_bits(ty, text).filter(|_| ty.is_float() && !ty.is_vector()) {
            Some(bits) => Ok(self.interner().scalar(ty, &Wide::from_u128(ty.bits(), bits))),
            None => self.error(token.span(), format!("`{}` is not a value of {}", self.shown(token), self.spell(ty))),
        }
    }
}

/// A literal without a letter for its format is a `double`, and must be exact in the type.
pub(super) fn float_bits(ty: Type, text: &str) -> Option<u128> {
    let Some(hex) = text.strip_prefix("0x") else {
        return float_from_double(ty, text.parse::<f64>().ok()?.to_bits());
    };
    let (letter, digits) = hex.split_at_checked(1)?;
    let format = match letter {
        "H" => Type::float(16),
        "R" => Type::BFLOAT,
        "K" => Type::float(80),
        "L" => Type::float(128),
        _ => return float_from_double(ty, u64::from_str_radix(hex, 16).ok()?),
    };
    let bits = u128::from_str_radix(digits, 16).ok().filter(|_| digits.len() as u32 <= format.bits() / 4)?;
    // An `fp128` is written with its low half first.
    (ty == format).then_some(if letter == "L" { bits.rotate_left(64) } else { bits })
}
