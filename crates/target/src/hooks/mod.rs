//! Compiled `[{ ... }]` blocks.
//!
//! A hook is a tree of [`Expr`]s in one pool. Every value is an `i64`: an integer extended as its C++ type says, a
//! node's number or [`NULL`], or a packed type. The compiler has checked the types, so the interpreter knows none.

mod nodes;
mod run;

use base::{Diagnostic, IdxVec, Location, Result, index};
use serde::{Deserialize, Serialize};

use crate::{Feature, HookId};
pub use nodes::{NoNodes, Nodes, Query};

/// The most variables that a hook can have, its arguments included.
pub const MAX_LOCALS: usize = 24;

/// What a failed `dyn_cast` gives.
pub const NULL: i64 = -1;

index!(
    pub struct ExprId(u32);
);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Expr {
    Constant(i64),
    Local(u8),
    Assign(u8, ExprId),
    Binary(Operator, ExprId, ExprId),
    /// Condition, value if it is not zero, value if it is.
    Choose(ExprId, ExprId, ExprId),
    Then(ExprId, ExprId),
    While(ExprId, ExprId),
    Return(ExprId),
    /// A question about a node, with one more argument.
    Query(Query, ExprId, ExprId),
    HasFeature(Feature),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Operator {
    Add,
    Sub,
    Mul,
    SignedDiv,
    SignedRem,
    UnsignedDiv,
    UnsignedRem,
    And,
    Or,
    Xor,
    ShiftLeft,
    SignedShiftRight,
    UnsignedShiftRight,
    Equal,
    SignedLess,
    UnsignedLess,
    /// The right operand of this and the rest is a number of bits.
    SignExtend,
    ZeroExtend,
    FitsSigned,
    FitsUnsigned,
    CountOnes,
    TrailingZeros,
    LeadingZeros,
}

/// What a hook returns.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Yield {
    /// A truth value, an integer, or what `getTargetConstant` made of one.
    Number,
    Node,
    /// The number of a stack object, from `getTargetFrameIndex`.
    FrameIndex,
}

/// A hook that only asks whether an argument, or the constant that it is, lies from `min` to `max`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Interval {
    pub argument: u8,
    pub is_node: bool,
    pub min: i64,
    pub max: i64,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Hook {
    pub body: ExprId,
    pub yields: Yield,
    pub interval: Option<Interval>,
    pub location: Location,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Hooks {
    pub list: IdxVec<HookId, Hook>,
    pub exprs: IdxVec<ExprId, Expr>,
}

impl Hooks {
    pub fn yields(&self, hook: HookId) -> Yield {
        self.list[hook].yields
    }

    /// The range that a predicate amounts to, if that is all it says.
    pub fn interval(&self, hook: HookId) -> Option<Interval> {
        self.list[hook].interval
    }

    /// Runs a hook on one argument for each of its variables. A node is passed as its number.
    pub fn run(&self, hook: HookId, arguments: &[i64], nodes: &dyn Nodes) -> Result<i64> {
        let hook = &self.list[hook];
        run::evaluate(&self.exprs, hook.body, arguments, nodes)
            .map_err(|fault| Diagnostic::error(format!("this hook {fault}")).at(hook.location.clone()))
    }

    /// Runs a predicate.
    #[inline]
    pub fn holds(&self, hook: HookId, arguments: &[i64], nodes: &impl Nodes) -> Result<bool> {
        if let Some(Interval { argument, is_node, min, max }) = self.list[hook].interval {
            let argument = arguments[usize::from(argument)];
            if let Some(value) = if is_node { nodes.value(argument as u32) } else { Some(argument) } {
                return Ok((min..=max).contains(&value));
            }
        }
        self.run(hook, arguments, nodes).map(|answer| answer != 0)
    }
}
