//! The types of the values in `Semantics`, with C's rules for mixing them.

use std::fmt;

use crate::hooks;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Type {
    Void,
    Bool,
    Int {
        bits: u32,
        is_signed: bool,
    },
    Float(u32),
    /// What `undefined()` has until it is converted.
    Undefined,
}

impl Type {
    pub const INT: Self = Self::signed(32);
    pub const I64: Self = Self::signed(64);
    pub const U64: Self = Self::unsigned(64);

    pub const fn signed(bits: u32) -> Self {
        Self::Int { bits, is_signed: true }
    }

    pub const fn unsigned(bits: u32) -> Self {
        Self::Int { bits, is_signed: false }
    }

    /// That of a register or a state.
    pub const fn of_storage(bits: u32) -> Self {
        if bits == 1 { Self::Bool } else { Self::unsigned(bits) }
    }

    /// The type that one word names.
    pub fn named(name: &str) -> Option<Self> {
        match name {
            "void" => Some(Self::Void),
            "_Float16" => Some(Self::Float(16)),
            "float" => Some(Self::Float(32)),
            "double" => Some(Self::Float(64)),
            _ => Self::of_hook(hooks::Type::named(name)?),
        }
    }

    pub fn of_hook(ty: hooks::Type) -> Option<Self> {
        match ty {
            hooks::Type::BOOL => Some(Self::Bool),
            hooks::Type::Int { bits, is_signed } => Some(Self::Int { bits: bits.into(), is_signed }),
            _ => None,
        }
    }

    pub fn bits(self) -> u32 {
        match self {
            Self::Void | Self::Undefined => 0,
            Self::Bool => 1,
            Self::Int { bits, .. } | Self::Float(bits) => bits,
        }
    }

    pub fn is_integer(self) -> bool {
        matches!(self, Self::Bool | Self::Int { .. })
    }

    pub fn is_signed(self) -> bool {
        matches!(self, Self::Int { is_signed: true, .. })
    }

    /// The result of C's usual arithmetic conversions.
    pub fn common(self, other: Self) -> Option<Self> {
        let rank = |ty: Self| match ty {
            Self::Bool | Self::Int { bits: ..32, .. } => Some(((false, 32, false), Self::INT)),
            Self::Int { bits, is_signed } => Some(((false, bits, !is_signed), ty)),
            Self::Float(bits) => Some(((true, bits, false), ty)),
            Self::Void | Self::Undefined => None,
        };
        Some(std::cmp::max_by_key(rank(self)?, rank(other)?, |ranked| ranked.0).1)
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Void => f.write_str("nothing"),
            Self::Undefined => f.write_str("`undefined()`"),
            Self::Bool => f.write_str("`bool`"),
            Self::Int { bits, is_signed } => write!(f, "`{}int<{bits}>`", if is_signed { 's' } else { 'u' }),
            Self::Float(bits) => write!(f, "a floating-point number of {bits} bits"),
        }
    }
}
