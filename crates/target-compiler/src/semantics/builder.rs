//! Builds the nodes of one behaviour, and folds what is constant.

use std::ops::Range;

use base::{Diagnostic, IdxVec, Result, Wide};
use ops::{CondCode, Op, Vt};
use tablegen::Value;
use target::semantics::{
    Behaviour, BehaviourId, Expr, Field, FloatOp, NEAREST_EVEN, Node, NodeId, Operation, Place, Provenance,
    ROUNDING_BITS, Variable, VariableId,
};

use super::places::Operands;
use super::types::Type;
use crate::Compiler;

const MAX_VARIABLES: usize = 4096;
const MAX_DEPTH: u32 = 400;
const MAX_STEPS: u32 = 200_000;

#[derive(Clone, Copy)]
pub struct Typed {
    pub id: NodeId,
    pub ty: Type,
    /// Whether it can be assigned to. It is then a variable, or a field of what can.
    pub is_place: bool,
}

impl Typed {
    pub fn new(id: NodeId, ty: Type) -> Self {
        Self { id, ty, is_place: false }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Block {
    /// What `break` leaves.
    Breakable,
    /// What `continue` leaves.
    Turn,
}

/// The text that is being compiled: a behaviour's own, or a function's.
pub struct Frame<'r> {
    pub code: Value<'r>,
    /// Within a macro of the library, the call that gets the blame.
    pub macro_call: Option<Range<usize>>,
    pub sees_operands: bool,
    /// Innermost last.
    pub names: Vec<(&'r str, Typed)>,
    /// The blocks that are open within the text's own.
    pub blocks: Vec<Block>,
    /// `None` while an `auto` result is not known.
    pub result_type: Option<Type>,
    pub result: Option<Typed>,
}

impl<'r> Frame<'r> {
    pub fn new(code: Value<'r>) -> Self {
        let (names, blocks) = (Vec::new(), Vec::new());
        Self { code, macro_call: None, sees_operands: false, names, blocks, result_type: None, result: None }
    }
}

pub struct Builder<'c, 'r> {
    pub compiler: &'c mut Compiler<'r>,
    pub operands: Operands<'r>,
    pub frame: Frame<'r>,
    pub variables: IdxVec<VariableId, Variable>,
    /// The name of each variable with a place that is set.
    pub writes: Vec<(VariableId, String)>,
    pub named_parts: u16,
    /// What runs before the body.
    pub prologue: Vec<NodeId>,
    /// The operands that have a meaning of their own, by their first flat one.
    pub meanings: Vec<(usize, Typed)>,
    /// Where the mistake is, if there is one.
    pub at: Range<usize>,
    depth: u32,
    steps: u32,
}

impl<'c, 'r> Builder<'c, 'r> {
    pub fn new(compiler: &'c mut Compiler<'r>, operands: Operands<'r>, code: Value<'r>) -> Self {
        Self {
            compiler,
            operands,
            frame: Frame { sees_operands: true, result_type: Some(Type::Void), ..Frame::new(code) },
            variables: IdxVec::new(),
            writes: Vec::new(),
            named_parts: 0,
            prologue: Vec::new(),
            meanings: Vec::new(),
            at: 0..0,
            depth: 0,
            steps: 0,
        }
    }

    pub fn finish(mut self, body: NodeId, provenance: Provenance) -> BehaviourId {
        let all = std::mem::take(&mut self.prologue).into_iter().chain([body]).collect();
        let body = self.sequence(all);
        // Where two variables are one register, an operand wins, and of two operands an output.
        self.writes.sort_by_cached_key(|(id, name)| match self.variables[*id].place {
            Some(Place::Operand(at) | Place::Whole(at)) => (1 + u8::from(self.operands.is_output(at)), name.clone()),
            _ => (0, name.clone()),
        });
        let writes = self.writes.into_iter().map(|(id, _)| id).collect();
        self.compiler.target.semantics.behaviours.push(Behaviour {
            body,
            variables: self.variables,
            writes,
            named_parts: self.named_parts,
            provenance,
        })
    }

    pub fn error(&self, message: impl Into<String>) -> Diagnostic {
        self.frame.code.text_error(self.frame.macro_call.as_ref().unwrap_or(&self.at).clone(), message)
    }

    /// Runs `compile` one level deeper.
    pub fn nested<T>(&mut self, compile: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        (self.depth, self.steps) = (self.depth + 1, self.steps + 1);
        if self.depth > MAX_DEPTH || self.steps > MAX_STEPS || self.variables.len() > MAX_VARIABLES {
            let error = self.error("this hook is too long or too deeply nested");
            return Err(
                error.note("each call of a function is replaced by its body, so it cannot call itself for ever")
            );
        }
        let result = compile(self);
        self.depth -= 1;
        result
    }

    pub fn node(&self, id: NodeId) -> &Node {
        &self.compiler.target.semantics.nodes[id]
    }

    pub fn bits(&self, id: NodeId) -> u32 {
        self.node(id).bits
    }

    pub fn add(&mut self, expr: Expr, bits: u32) -> NodeId {
        let nodes = &mut self.compiler.target.semantics.nodes;
        *self
            .compiler
            .semantics
            .known_nodes
            .entry(Node { expr, bits })
            .or_insert_with_key(|node| nodes.push(node.clone()))
    }

    pub fn number(&mut self, bits: u32, number: i64) -> NodeId {
        self.add(Expr::Constant(ops::sign_extend(number, bits)), bits)
    }

    pub fn constant(&mut self, number: i64, ty: Type) -> Typed {
        Typed::new(self.number(ty.bits(), number), ty)
    }

    pub fn known(&self, id: NodeId) -> Option<Wide> {
        let node = self.node(id);
        if let Expr::Constant(number) = node.expr { Some(Wide::from_i64(node.bits, number)) } else { None }
    }

    pub fn truth(&self, id: NodeId) -> Option<bool> {
        self.known(id).map(|number| !number.is_zero())
    }

    pub fn apply(&mut self, operation: Operation, bits: u32, operands: &[NodeId]) -> NodeId {
        // A floating-point operation stays, so that its rounding can still be chosen.
        let folds = !matches!(operation, Operation::Float(_));
        let numbers = operands.iter().map(|&operand| self.known(operand)).collect::<Option<Vec<_>>>();
        match numbers.filter(|_| folds).and_then(|numbers| operation.evaluate(bits, &numbers).to_i64()) {
            Some(number) => self.number(bits, number),
            None => self.add(Expr::Apply(operation, operands.to_vec()), bits),
        }
    }

    pub fn int(&mut self, op: Op, left: NodeId, right: NodeId) -> NodeId {
        self.apply(Operation::Int(op), self.bits(left), &[left, right])
    }

    pub fn with(&mut self, op: Op, left: NodeId, right: i64) -> NodeId {
        let right = self.number(self.bits(left), right);
        self.int(op, left, right)
    }

    pub fn compare(&mut self, code: CondCode, left: NodeId, right: NodeId) -> NodeId {
        self.apply(Operation::Compare(code), 1, &[left, right])
    }

    pub fn compare_with_zero(&mut self, code: CondCode, value: NodeId) -> NodeId {
        let zero = self.number(self.bits(value), 0);
        self.compare(code, value, zero)
    }

    /// A division or a remainder, which is a fault if the divisor is zero.
    pub fn divide(&mut self, op: Op, left: NodeId, right: NodeId) -> NodeId {
        if self.truth(right) == Some(true) {
            return self.int(op, left, right);
        }
        let (keep, divisor) = self.temporary(right);
        let (is_zero, number, nothing) =
            (self.compare_with_zero(CondCode::Eq, divisor), self.number(64, 0), self.nothing());
        let fault = self.add(Expr::Signal(target::semantics::Event::DivisionByZero, number), 0);
        let check = self.add(Expr::If(is_zero, fault, nothing), 0);
        let checked = self.sequence(vec![keep, check, divisor]);
        self.int(op, left, checked)
    }

    /// It rounds to the nearest even, or else to zero if it gives an integer.
    pub fn float(&mut self, op: Op, [from, to]: [Vt; 2], condition: Option<CondCode>, operands: &[NodeId]) -> NodeId {
        let mode = self.number(ROUNDING_BITS, if to.is_int() { 0 } else { NEAREST_EVEN });
        self.apply(Operation::Float(FloatOp { op, from, to, condition }), to.bits(), &[operands, &[mode]].concat())
    }

    /// Cuts or extends.
    pub fn resize(&mut self, id: NodeId, bits: u32, is_signed: bool) -> NodeId {
        match self.bits(id) {
            own if own == bits => id,
            own if own > bits => self.apply(Operation::Extract(0), bits, &[id]),
            _ => self.apply(if is_signed { Operation::SignExtend } else { Operation::ZeroExtend }, bits, &[id]),
        }
    }

    pub fn concat(&mut self, low: NodeId, high: NodeId) -> NodeId {
        self.apply(Operation::Concat, self.bits(low) + self.bits(high), &[low, high])
    }

    pub fn choose(&mut self, condition: NodeId, yes: NodeId, no: NodeId, bits: u32) -> NodeId {
        self.add(Expr::If(condition, yes, no), bits)
    }

    pub fn nothing(&mut self) -> NodeId {
        self.add(Expr::Sequence(Vec::new()), 0)
    }

    /// Its value is that of the last.
    pub fn sequence(&mut self, all: Vec<NodeId>) -> NodeId {
        let bits = all.last().map_or(0, |&last| self.bits(last));
        if let [only] = all[..] { only } else { self.add(Expr::Sequence(all), bits) }
    }

    pub fn variable(&mut self, ty: Type, place: Option<Place>) -> Typed {
        let variable = self.variables.push(Variable { bits: ty.bits(), place });
        Typed { id: self.add(Expr::Get(variable), ty.bits()), ty, is_place: true }
    }

    /// What puts a value into a new variable, and that variable.
    pub fn temporary(&mut self, value: NodeId) -> (NodeId, NodeId) {
        let variable = self.variable(Type::unsigned(self.bits(value)), None).id;
        (self.set(variable, value), variable)
    }

    /// Stores a value of its width in a variable, or in a field of one.
    pub fn set(&mut self, place: NodeId, value: NodeId) -> NodeId {
        match self.node(place).expr {
            Expr::Field(field @ Field { whole, .. }, _) => {
                let changed = self.add(Expr::Insert(field, value), self.bits(whole));
                self.set(whole, changed)
            }
            Expr::Get(variable) => {
                self.note_write(variable);
                self.add(Expr::Set(variable, value), 0)
            }
            _ => unreachable!("a place is a variable or a field"),
        }
    }

    /// Whether evaluating it twice is the same as once.
    pub fn is_repeatable(&self, id: NodeId) -> bool {
        let all = |ids: &[NodeId]| ids.iter().all(|&id| self.is_repeatable(id));
        match self.node(id).expr {
            Expr::Constant(_) | Expr::Get(_) | Expr::HasFeature(_) | Expr::Names(..) => true,
            Expr::Apply(_, ref operands) => all(operands),
            Expr::Field(Field { whole, offset, width }, _) => all(&[whole, offset, width]),
            Expr::If(condition, yes, no) => all(&[condition, yes, no]),
            _ => false,
        }
    }

    /// C's implicit conversion.
    pub fn convert(&mut self, value: Typed, ty: Type) -> Result<Typed> {
        let (from, to) = (value.ty.bits(), ty.bits());
        let id = match (value.ty, ty) {
            (own, _) if own == ty => value.id,
            (_, Type::Void) => {
                let nothing = self.nothing();
                self.sequence(vec![value.id, nothing])
            }
            (Type::Undefined, _) => self.add(Expr::Undefined, to),
            (Type::Int { .. }, Type::Bool) if from == 1 => value.id,
            (Type::Int { .. }, Type::Bool) => self.compare_with_zero(CondCode::Ne, value.id),
            (Type::Bool | Type::Int { .. }, Type::Int { .. }) => self.resize(value.id, to, value.ty.is_signed()),
            (Type::Float(_), Type::Bool) => {
                let zero = self.number(from, 0);
                self.float(Op::SetCc, [Vt::float(from), Vt::I1], Some(CondCode::Une), &[value.id, zero])
            }
            (Type::Float(_), Type::Float(_)) => {
                let op = if from < to { Op::FpExtend } else { Op::FpRound };
                self.float(op, [Vt::float(from), Vt::float(to)], None, &[value.id])
            }
            (Type::Float(_), Type::Int { bits: ..=128, is_signed }) => {
                let op = if is_signed { Op::FpToSintSat } else { Op::FpToUintSat };
                self.float(op, [Vt::float(from), Vt::int(to)], None, &[value.id])
            }
            (Type::Bool | Type::Int { bits: ..=128, .. }, Type::Float(_)) => {
                let op = if value.ty.is_signed() { Op::SintToFp } else { Op::UintToFp };
                self.float(op, [Vt::int(from), Vt::float(to)], None, &[value.id])
            }
            (own, _) => return Err(self.error(format!("expected {ty}, found {own}"))),
        };
        Ok(Typed::new(id, ty))
    }
}
