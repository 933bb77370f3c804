//! The bits of floating-point constants, in any format.

use ops::{Kind, Vt};

#[derive(Clone, Copy)]
pub struct Format {
    bits: u32,
    /// The bits below the exponent. Only the extended format has the leading one among them.
    pub significand: u32,
}

impl Format {
    pub fn of(vt: Vt) -> Self {
        let significand = match (vt.kind(), vt.bits()) {
            (Kind::BFloat, _) => 7,
            (_, 16) => 10,
            (_, 32) => 23,
            (_, 64) => 52,
            (_, 80) => 64,
            _ => 112,
        };
        Self { bits: vt.bits(), significand }
    }

    /// The bits after the binary point.
    pub fn fraction(self) -> u32 {
        self.significand - u32::from(self.bits == 80)
    }

    /// The exponent field of an infinity. Half of it is the bias.
    pub fn top_exponent(self) -> u32 {
        (1 << (self.bits - 1 - self.significand)) - 1
    }

    pub fn leading_one(self) -> u128 {
        u128::from(self.bits == 80) << 63
    }

    pub fn sign(self) -> u128 {
        1 << (self.bits - 1)
    }

    /// Infinity, if the format cannot hold it.
    pub fn power_of_two(self, power: u32) -> u128 {
        u128::from((self.top_exponent() / 2 + power).min(self.top_exponent())) << self.significand | self.leading_one()
    }

    pub fn power_of_two_plus_one(self, power: u32) -> Option<u128> {
        let unit = 1 << self.fraction().checked_sub(power)?;
        Some(if power == 0 { self.power_of_two(1) } else { self.power_of_two(power) | unit })
    }

    pub fn infinity(self) -> u128 {
        self.power_of_two(self.top_exponent())
    }

    pub fn quiet_nan(self) -> u128 {
        self.infinity() | 1 << (self.fraction() - 1)
    }
}
