//! What a `Constrained` node computes.

use crate::{CondCode, Op};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Constraint {
    Compute(Op),
    /// Every comparison raises the invalid exception for a signalling NaN. One that `signals` does for a quiet one too.
    Compare {
        code: CondCode,
        signals: bool,
    },
}

impl Constraint {
    /// As the data of a node.
    pub fn data(self) -> u32 {
        match self {
            Self::Compute(op) => op as u32,
            Self::Compare { code, signals } => (code as u32) << 16 | u32::from(signals),
        }
    }

    pub fn from_data(data: u32) -> Self {
        match CondCode::from_number(data >> 16) {
            Some(code) => Self::Compare { code, signals: data & 1 != 0 },
            None => Self::Compute(Op::ALL[data as usize]),
        }
    }
}
