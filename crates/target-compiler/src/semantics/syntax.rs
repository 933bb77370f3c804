//! The syntax of `Semantics`. It is read apart from its meaning, because a function is compiled anew at each call.

use std::ops::Range;

use super::types::Type;

pub struct Expr<'t> {
    pub form: Form<'t>,
    /// The name or the operator.
    pub at: Range<usize>,
}

type Inner<'t> = Box<Expr<'t>>;

pub enum Form<'t> {
    Number(&'t str),
    Name(&'t str),
    Prefix(&'t str, Inner<'t>),
    Postfix(&'t str, Inner<'t>),
    Binary(&'t str, Inner<'t>, Inner<'t>),
    /// With the operator before the `=`, if any.
    Assign(&'t str, Inner<'t>, Inner<'t>),
    Choice(Inner<'t>, Inner<'t>, Inner<'t>),
    Cast(TypeName<'t>, Inner<'t>),
    /// The arguments in `< >` come first.
    Call(&'t str, Vec<Expr<'t>>),
    /// A method of `Subtarget`.
    Feature(&'t str),
    Declare(Declared<'t>, Vec<(&'t str, Option<Expr<'t>>)>),
}

pub enum TypeName<'t> {
    Auto,
    Plain(Type),
    /// `sint<N>` or `uint<N>`.
    Sized {
        is_signed: bool,
        bits: Inner<'t>,
    },
    /// `decltype`.
    Of(Inner<'t>),
}

/// A type with its qualifiers.
pub struct Declared<'t> {
    pub ty: TypeName<'t>,
    pub is_const: bool,
    pub is_reference: bool,
}

pub enum Statement<'t> {
    Expr(Expr<'t>),
    Block(Vec<Self>),
    If(Expr<'t>, Box<Self>, Box<Self>),
    Loop {
        start: Box<Self>,
        condition: Option<Expr<'t>>,
        step: Box<Self>,
        body: Box<Self>,
    },
    /// The arms with their labels, and then the default one.
    Switch(Expr<'t>, Vec<(Vec<Expr<'t>>, Self)>, Box<Self>),
    Break(Range<usize>),
    Continue(Range<usize>),
    Return(Range<usize>, Option<Expr<'t>>),
}

impl Statement<'_> {
    /// Whether every way through it ends in a `return`.
    pub fn returns(&self) -> bool {
        match self {
            Self::Return(..) => true,
            Self::Block(all) => all.iter().take_while(|it| !it.may_break()).any(Self::returns),
            Self::If(_, yes, no) => yes.returns() && no.returns(),
            Self::Switch(_, arms, default) => default.returns() && arms.iter().all(|(_, arm)| arm.returns()),
            Self::Loop { condition: None, body, .. } => !body.may_break(),
            _ => false,
        }
    }

    fn may_break(&self) -> bool {
        match self {
            Self::Break(_) => true,
            Self::Block(all) => all.iter().any(Self::may_break),
            Self::If(_, yes, no) => yes.may_break() || no.may_break(),
            _ => false,
        }
    }

    /// Whether what follows it is never reached from it.
    pub fn leaves(&self) -> bool {
        match self {
            Self::Break(_) | Self::Continue(_) => true,
            Self::Block(all) => all.iter().any(Self::leaves),
            Self::If(_, yes, no) => yes.leaves() && no.leaves(),
            _ => self.returns(),
        }
    }
}

pub struct Function<'t> {
    pub name: &'t str,
    pub at: Range<usize>,
    pub result: TypeName<'t>,
    pub parameters: Vec<(Declared<'t>, &'t str)>,
    pub body: Statement<'t>,
}
