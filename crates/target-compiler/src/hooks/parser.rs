//! The state of the hook parser, and how it builds expressions.

use std::ops::{Deref, DerefMut};

use base::IdxVec;
use target::Features;
use target::hooks::{Expr, ExprId, NULL, Operator};

use super::Type;
use super::cursor::{Cursor, Parsed};

/// Bounds on the recursion of the parser and of the interpreter.
const MAX_DEPTH: u32 = 100;
const MAX_EXPRS: usize = 2000;

#[derive(Clone, Copy)]
pub struct Typed {
    pub id: ExprId,
    pub ty: Type,
}

pub struct Parser<'a> {
    pub cursor: Cursor<'a>,
    pub features: &'a Features,
    /// The variables in scope; the position of each is its slot.
    pub locals: Vec<(&'a str, Type)>,
    /// `$0`, `$1`... while a macro of the library is being read.
    pub macro_arguments: Option<Vec<Typed>>,
    pub returned: Option<Type>,
    exprs: &'a mut IdxVec<ExprId, Expr>,
    first_expr: usize,
    depth: u32,
}

impl<'a> Deref for Parser<'a> {
    type Target = Cursor<'a>;

    fn deref(&self) -> &Cursor<'a> {
        &self.cursor
    }
}

impl DerefMut for Parser<'_> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.cursor
    }
}

impl<'a> Parser<'a> {
    pub fn new(text: &'a str, exprs: &'a mut IdxVec<ExprId, Expr>, features: &'a Features) -> Self {
        Self {
            cursor: Cursor::new(text),
            features,
            locals: Vec::new(),
            macro_arguments: None,
            returned: None,
            first_expr: exprs.len(),
            exprs,
            depth: 0,
        }
    }

    /// Runs `parse` one level deeper.
    pub fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.depth == MAX_DEPTH || self.exprs.len() - self.first_expr > MAX_EXPRS {
            return Err(self.mistake("this hook is too long or too deeply nested"));
        }
        self.depth += 1;
        let result = parse(self);
        self.depth -= 1;
        result
    }

    pub fn as_constant(&self, id: ExprId) -> Option<i64> {
        if let Expr::Constant(value) = self.exprs[id] { Some(value) } else { None }
    }

    pub fn as_local(&self, id: ExprId) -> Option<u8> {
        if let Expr::Local(local) = self.exprs[id] { Some(local) } else { None }
    }

    /// Adds an expression, folded if it is constant.
    pub fn add(&mut self, expr: Expr) -> ExprId {
        let folded = match expr {
            Expr::Binary(operator, left, right) => self
                .as_constant(left)
                .zip(self.as_constant(right))
                .and_then(|(left, right)| operator.apply(left, right)),
            _ => None,
        };
        self.exprs.push(folded.map_or(expr, Expr::Constant))
    }

    pub fn constant(&mut self, value: i64, ty: Type) -> Typed {
        Typed { id: self.add(Expr::Constant(value)), ty }
    }

    pub fn with_constant(&mut self, operator: Operator, left: ExprId, right: i64) -> ExprId {
        let right = self.add(Expr::Constant(right));
        self.add(Expr::Binary(operator, left, right))
    }

    pub fn negated(&mut self, truth: ExprId) -> Typed {
        Typed { id: self.with_constant(Operator::Equal, truth, 0), ty: Type::BOOL }
    }

    /// C++'s implicit conversion.
    pub fn convert(&mut self, value: Typed, ty: Type) -> Parsed<Typed> {
        let id = match (value.ty, ty) {
            (from, to) if from == to => value.id,
            (Type::Int { .. } | Type::Node, Type::BOOL) => {
                let nothing = if value.ty == Type::Node { NULL } else { 0 };
                let is_nothing = self.with_constant(Operator::Equal, value.id, nothing);
                self.negated(is_nothing).id
            }
            (Type::Int { bits: from, is_signed: was_signed }, Type::Int { bits, is_signed }) => {
                let keeps_value = from < bits && (is_signed || !was_signed);
                if keeps_value { value.id } else { self.wrapped(value.id, ty).id }
            }
            (from, to) => return Err(self.mistake(format!("expected {to}, found {from}"))),
        };
        Ok(Typed { id, ty })
    }

    /// Cuts the result of arithmetic on 64 bits down to its type.
    pub fn wrapped(&mut self, id: ExprId, ty: Type) -> Typed {
        let id = match ty {
            Type::Int { bits: bits @ ..64, is_signed: true } => {
                self.with_constant(Operator::SignExtend, id, bits.into())
            }
            Type::Int { bits: bits @ ..64, .. } => self.with_constant(Operator::ZeroExtend, id, bits.into()),
            _ => id,
        };
        Typed { id, ty }
    }
}
