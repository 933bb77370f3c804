//! The types of the values in hooks.

use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Type {
    /// An integer, an enumerator, or with one bit a `bool`.
    Int { bits: u8, is_signed: bool },
    /// A node, or a view of one such as its `APInt` or its flags.
    Node,
    /// A value type.
    Evt,
    /// What `getTargetFrameIndex` gives.
    FrameIndex,
    /// What `getTargetConstant` gives.
    TargetConstant,
    /// Something that is only passed along: `CurDAG`, or an `SDLoc`.
    Context,
}

impl Type {
    pub const BOOL: Self = Self::unsigned(1);
    pub const INT: Self = Self::signed(32);
    pub const I64: Self = Self::signed(64);

    pub const fn signed(bits: u8) -> Self {
        Self::Int { bits, is_signed: true }
    }

    pub const fn unsigned(bits: u8) -> Self {
        Self::Int { bits, is_signed: false }
    }

    /// The type that one word names.
    pub fn named(name: &str) -> Option<Self> {
        Some(match name {
            "bool" => Self::BOOL,
            "char" => Self::signed(8),
            "short" => Self::signed(16),
            "int" | "signed" | "ISD::CondCode" | "ISD::LoadExtType" | "AtomicOrdering" => Self::INT,
            "long" => Self::I64,
            "unsigned" => Self::unsigned(32),
            "size_t" | "Align" => Self::unsigned(64),
            "EVT" | "MVT" => Self::Evt,
            "SDLoc" => Self::Context,
            "SDValue" | "APInt" | "APFloat" | "SDNodeFlags" => Self::Node,
            _ if name.ends_with("SDNode") => Self::Node,
            _ => {
                let bits = name.strip_suffix("_t")?.trim_start_matches('u').strip_prefix("int")?.parse().ok();
                Self::Int {
                    bits: bits.filter(|bits| [8, 16, 32, 64].contains(bits))?,
                    is_signed: !name.starts_with('u'),
                }
            }
        })
    }

    /// The width and signedness in which an integer takes part in arithmetic.
    pub fn promoted(self) -> Option<(u8, bool)> {
        match self {
            Self::Int { bits: ..32, .. } => Some((32, true)),
            Self::Int { bits, is_signed } => Some((bits, is_signed)),
            _ => None,
        }
    }

    /// The result of C++'s usual arithmetic conversions.
    pub fn common(self, other: Self) -> Option<Self> {
        let rank = |&(bits, is_signed): &(u8, bool)| (bits, !is_signed);
        let (bits, is_signed) = std::cmp::max_by_key(self.promoted()?, other.promoted()?, rank);
        Some(Self::Int { bits, is_signed })
    }

    pub fn is_signed(self) -> bool {
        matches!(self, Self::Int { is_signed: true, .. })
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Int { .. } => "a number",
            Self::Node => "a node",
            Self::Evt => "a value type",
            Self::FrameIndex => "a frame index",
            Self::TargetConstant => "a target constant",
            Self::Context => "the DAG or an `SDLoc`",
        })
    }
}
