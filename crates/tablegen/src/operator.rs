//! The operators, and how they are spelled.

use crate::store::{RecordId, Sym};
use crate::term::Local;
use crate::types::Type;

/// An operation. Its result has the type of its term, which is also the type that `!cast` and its like name.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Op {
    Arithmetic(Arithmetic),
    Compare(Comparison),
    Text(TextOp),
    List(ListOp),
    Dag(DagOp),
    /// Binds the local to each item of the first operand in the second.
    Foreach(Local),
    Filter(Local),
    /// The accumulator and the item.
    Foldl(Local, Local),
    If,
    /// Conditions and values, in turn.
    Cond,
    Cast,
    /// An implicit conversion.
    Convert,
    Isa(Type),
    Exists(Type),
    Instances,
    Initialized,
    Subst,
    Size,
    Empty,
    /// `record.name`
    Field(Sym),
    /// `Class<arguments>`, with one operand for each parameter.
    Instance(RecordId),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Arithmetic {
    Add,
    Sub,
    Mul,
    Div,
    And,
    Or,
    Xor,
    Shl,
    Sra,
    Srl,
    Not,
    LogTwo,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Comparison {
    Eq,
    Ne,
    Lt,
    Le,
    Gt,
    Ge,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum TextOp {
    Concat,
    Interleave,
    Substr,
    Find,
    Match,
    ToLower,
    ToUpper,
    Repr,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum ListOp {
    Concat,
    Flatten,
    Splat,
    Remove,
    Range,
    Head,
    Tail,
    /// `first...last`
    Through,
    /// `list[index]`
    Item,
    /// `list[indices]`
    Slice,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum DagOp {
    Build,
    Concat,
    GetOperator,
    SetOperator,
    GetOperatorName,
    SetOperatorName,
    GetArgument,
    SetArgument,
    GetName,
    SetName,
}

/// The locals and types are placeholders, which the parser fills in.
pub(crate) const SPELLINGS: &[(&str, Op)] = &[
    ("add", Op::Arithmetic(Arithmetic::Add)),
    ("and", Op::Arithmetic(Arithmetic::And)),
    ("cast", Op::Cast),
    ("con", Op::Dag(DagOp::Concat)),
    ("cond", Op::Cond),
    ("dag", Op::Dag(DagOp::Build)),
    ("div", Op::Arithmetic(Arithmetic::Div)),
    ("empty", Op::Empty),
    ("eq", Op::Compare(Comparison::Eq)),
    ("exists", Op::Exists(Type::NONE)),
    ("filter", Op::Filter(Local::NONE)),
    ("find", Op::Text(TextOp::Find)),
    ("foldl", Op::Foldl(Local::NONE, Local::NONE)),
    ("foreach", Op::Foreach(Local::NONE)),
    ("ge", Op::Compare(Comparison::Ge)),
    ("getdagarg", Op::Dag(DagOp::GetArgument)),
    ("getdagname", Op::Dag(DagOp::GetName)),
    ("getdagop", Op::Dag(DagOp::GetOperator)),
    ("getdagopname", Op::Dag(DagOp::GetOperatorName)),
    ("getop", Op::Dag(DagOp::GetOperator)),
    ("gt", Op::Compare(Comparison::Gt)),
    ("head", Op::List(ListOp::Head)),
    ("if", Op::If),
    ("initialized", Op::Initialized),
    ("instances", Op::Instances),
    ("interleave", Op::Text(TextOp::Interleave)),
    ("isa", Op::Isa(Type::NONE)),
    ("le", Op::Compare(Comparison::Le)),
    ("listconcat", Op::List(ListOp::Concat)),
    ("listflatten", Op::List(ListOp::Flatten)),
    ("listremove", Op::List(ListOp::Remove)),
    ("listsplat", Op::List(ListOp::Splat)),
    ("logtwo", Op::Arithmetic(Arithmetic::LogTwo)),
    ("lt", Op::Compare(Comparison::Lt)),
    ("match", Op::Text(TextOp::Match)),
    ("mul", Op::Arithmetic(Arithmetic::Mul)),
    ("ne", Op::Compare(Comparison::Ne)),
    ("not", Op::Arithmetic(Arithmetic::Not)),
    ("or", Op::Arithmetic(Arithmetic::Or)),
    ("range", Op::List(ListOp::Range)),
    ("repr", Op::Text(TextOp::Repr)),
    ("setdagarg", Op::Dag(DagOp::SetArgument)),
    ("setdagname", Op::Dag(DagOp::SetName)),
    ("setdagop", Op::Dag(DagOp::SetOperator)),
    ("setdagopname", Op::Dag(DagOp::SetOperatorName)),
    ("setop", Op::Dag(DagOp::SetOperator)),
    ("shl", Op::Arithmetic(Arithmetic::Shl)),
    ("size", Op::Size),
    ("sra", Op::Arithmetic(Arithmetic::Sra)),
    ("srl", Op::Arithmetic(Arithmetic::Srl)),
    ("strconcat", Op::Text(TextOp::Concat)),
    ("sub", Op::Arithmetic(Arithmetic::Sub)),
    ("subst", Op::Subst),
    ("substr", Op::Text(TextOp::Substr)),
    ("tail", Op::List(ListOp::Tail)),
    ("tolower", Op::Text(TextOp::ToLower)),
    ("toupper", Op::Text(TextOp::ToUpper)),
    ("xor", Op::Arithmetic(Arithmetic::Xor)),
];

impl Op {
    pub fn named(name: &str) -> Option<Self> {
        SPELLINGS.binary_search_by_key(&name, |&(name, _)| name).ok().map(|at| SPELLINGS[at].1)
    }

    /// What follows its `!`.
    pub fn spelling(self) -> &'static str {
        match self {
            Self::Foreach(_) => "foreach",
            Self::Filter(_) => "filter",
            Self::Foldl(..) => "foldl",
            Self::Isa(_) => "isa",
            Self::Exists(_) => "exists",
            _ => SPELLINGS.iter().find(|&&(_, op)| op == self).map_or("cast", |&(name, _)| name),
        }
    }
}
