//! The names of the operations. C may pass any number for one, so functions take `u32` and look it up.

// Only the header uses the enums.
#![allow(dead_code)]

use engine::builder as rust;

use crate::boundary::Result;

fn numbered<T: Copy>(all: &[T], number: u32) -> Result<T> {
    Ok(*all.get(number as usize).ok_or_else(|| format!("{number} is no operation of this kind"))?)
}

#[repr(C)]
pub enum Binary {
    Add,
    Subtract,
    Multiply,
    Divide,
    DivideUnsigned,
    Remainder,
    RemainderUnsigned,
    And,
    Or,
    Xor,
    ShiftLeft,
    ShiftRight,
    ShiftRightUnsigned,
    Min,
    Max,
    MinUnsigned,
    MaxUnsigned,
}

pub fn binary(number: u32) -> Result<rust::Binary> {
    use rust::Binary::*;
    numbered(
        &[
            Add,
            Subtract,
            Multiply,
            Divide,
            DivideUnsigned,
            Remainder,
            RemainderUnsigned,
            And,
            Or,
            Xor,
            ShiftLeft,
            ShiftRight,
            ShiftRightUnsigned,
            Min,
            Max,
            MinUnsigned,
            MaxUnsigned,
        ],
        number,
    )
}

#[repr(C)]
pub enum Unary {
    Negate,
    Not,
    Abs,
    Sqrt,
    Floor,
    Ceil,
}

pub fn unary(number: u32) -> Result<rust::Unary> {
    use rust::Unary::*;
    numbered(&[Negate, Not, Abs, Sqrt, Floor, Ceil], number)
}

#[repr(C)]
pub enum Compare {
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    LessUnsigned,
    LessOrEqualUnsigned,
    GreaterUnsigned,
    GreaterOrEqualUnsigned,
}

pub fn compare(number: u32) -> Result<rust::Compare> {
    use rust::Compare::*;
    numbered(
        &[
            Equal,
            NotEqual,
            Less,
            LessOrEqual,
            Greater,
            GreaterOrEqual,
            LessUnsigned,
            LessOrEqualUnsigned,
            GreaterUnsigned,
            GreaterOrEqualUnsigned,
        ],
        number,
    )
}

#[repr(C)]
pub enum Atomic {
    Exchange,
    Add,
    Subtract,
    And,
    Or,
    Xor,
    Min,
    Max,
}

pub fn atomic(number: u32) -> Result<rust::Atomic> {
    use rust::Atomic::*;
    numbered(&[Exchange, Add, Subtract, And, Or, Xor, Min, Max], number)
}
