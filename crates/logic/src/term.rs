//! Terms, and the table that holds each of them once.
//!
//! A term has from 1 to [`MAX_BITS`] bits, and a truth value is a term of one bit. Every operation is total. Operands
//! are older than the terms that use them, so the order of the numbers is an order of evaluation.

use std::cell::RefCell;
use std::fmt::Write;
use std::rc::Rc;

use base::{IdxVec, index};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use crate::evaluate::compute;

/// The widest term. Anything wider, such as a vector, is a list of terms.
pub const MAX_BITS: u32 = 128;

index!(
    /// Two terms with the same number are equal for all inputs.
    pub struct Term(u32);
);

/// Unless a line says otherwise, the operands are as wide as the result.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    Constant(u128),
    Variable(u32),
    /// A function of which nothing is known but that equal operands give equal results, such as a memory.
    Apply(u32),
    /// A function that can be computed, but that the solver cannot look into.
    Opaque(u64),
    Not,
    And,
    Or,
    Xor,
    /// Any number of operands.
    Sum,
    /// A constant factor comes second.
    Product,
    /// A division by zero gives all ones, and its remainder is the dividend. The signed ones work on magnitudes.
    UDiv,
    URem,
    SDiv,
    SRem,
    /// The amount has any width, and all of it counts.
    Shl,
    Srl,
    Sra,
    /// The bits from this one up.
    Extract(u32),
    /// Any number of operands, the lowest first.
    Concat,
    /// Copies of one bit.
    Fill,
    /// These two give a truth value, and `Less` is unsigned.
    Equal,
    Less,
    /// A truth value, the value if it holds, the value if not.
    Choose,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Node {
    pub kind: Kind,
    pub bits: u32,
    pub operands: SmallVec<[Term; 4]>,
}

/// The number with its low `bits` set.
#[inline]
pub const fn mask(bits: u32) -> u128 {
    if bits >= 128 { u128::MAX } else { (1 << bits) - 1 }
}

/// The low `bits` of `value`, as a signed number.
#[inline]
pub const fn signed(value: u128, bits: u32) -> i128 {
    (value << (128 - bits)) as i128 >> (128 - bits)
}

pub(crate) type Function = Rc<dyn Fn(&[u128]) -> u128>;

#[derive(Default)]
struct Table {
    nodes: IdxVec<Term, Node>,
    known: FxHashMap<Node, Term>,
    variables: u32,
}

/// Makes terms. Its methods take `&self`, so that calls can nest as the formula does.
#[derive(Default)]
pub struct Terms {
    table: RefCell<Table>,
    /// What `extract` has given, without which it would walk a shared term once for each path.
    pub(crate) extracts: RefCell<FxHashMap<(Term, u32, u32), Term>>,
    pub(crate) functions: RefCell<FxHashMap<u64, Function>>,
}

impl Terms {
    pub fn new() -> Self {
        Self::default()
    }

    /// How many terms there are.
    pub fn count(&self) -> usize {
        self.table.borrow().nodes.len()
    }

    pub fn node(&self, term: Term) -> Node {
        self.table.borrow().nodes[term].clone()
    }

    pub fn kind(&self, term: Term) -> Kind {
        self.table.borrow().nodes[term].kind
    }

    pub fn bits(&self, term: Term) -> u32 {
        self.table.borrow().nodes[term].bits
    }

    pub(crate) fn operand(&self, term: Term, index: usize) -> Term {
        self.table.borrow().nodes[term].operands[index]
    }

    /// Its value, if it is a constant.
    pub fn value(&self, term: Term) -> Option<u128> {
        match self.kind(term) {
            Kind::Constant(value) => Some(value),
            _ => None,
        }
    }

    /// The low `bits` of `value`.
    pub fn constant(&self, bits: u32, value: u128) -> Term {
        self.intern(Kind::Constant(value & mask(bits)), bits, &[])
    }

    /// `value`, extended by its sign or truncated.
    pub fn number(&self, bits: u32, value: i64) -> Term {
        self.constant(bits, i128::from(value) as u128)
    }

    pub fn zero(&self, bits: u32) -> Term {
        self.constant(bits, 0)
    }

    pub fn truth(&self, holds: bool) -> Term {
        self.constant(1, holds.into())
    }

    /// A new input.
    pub fn variable(&self, bits: u32) -> Term {
        let number = self.table.borrow().variables;
        self.table.borrow_mut().variables += 1;
        self.intern(Kind::Variable(number), bits, &[])
    }

    /// The unknown function of this number. Each use of it must have the same widths.
    pub fn apply(&self, function: u32, bits: u32, operands: &[Term]) -> Term {
        self.intern(Kind::Apply(function), bits, operands)
    }

    /// An [`Kind::Opaque`] function. One `key` must mean one function wherever a [`Prover`](crate::Prover) meets it.
    pub fn opaque(&self, key: u64, bits: u32, operands: &[Term], function: impl Fn(&[u128]) -> u128 + 'static) -> Term {
        if let Some(values) = operands.iter().map(|&operand| self.value(operand)).collect::<Option<Vec<_>>>() {
            return self.constant(bits, function(&values));
        }
        self.functions.borrow_mut().entry(key).or_insert_with(|| Rc::new(function));
        self.intern(Kind::Opaque(key), bits, operands)
    }

    /// The term as it is given, or its value if the operands are constants.
    pub(crate) fn make(&self, kind: Kind, bits: u32, operands: &[Term]) -> Term {
        let values: Option<SmallVec<[_; 4]>> =
            operands.iter().map(|&operand| Some((self.value(operand)?, self.bits(operand)))).collect();
        match values {
            Some(values) => self.constant(bits, compute(kind, bits, values.len(), |index| values[index])),
            None => self.intern(kind, bits, operands),
        }
    }

    fn intern(&self, kind: Kind, bits: u32, operands: &[Term]) -> Term {
        assert!((1..=MAX_BITS).contains(&bits), "a term of {bits} bits");
        let Table { nodes, known, .. } = &mut *self.table.borrow_mut();
        let node = Node { kind, bits, operands: operands.into() };
        *known.entry(node).or_insert_with_key(|node| nodes.push(node.clone()))
    }

    /// The width of two operands that must agree.
    pub(crate) fn common_bits(&self, left: Term, right: Term) -> u32 {
        assert_eq!(self.bits(left), self.bits(right), "the widths of two operands differ");
        self.bits(left)
    }

    /// All that `roots` are made of, and themselves, each after its operands. The order depends only on their shape.
    pub fn cone(&self, roots: &[Term]) -> Vec<Term> {
        let table = self.table.borrow();
        let (mut order, mut seen) = (Vec::new(), FxHashSet::default());
        let mut pending: Vec<_> = roots.iter().rev().map(|&root| (root, false)).collect();
        while let Some((term, is_ready)) = pending.pop() {
            if is_ready {
                order.push(term);
            } else if seen.insert(term) {
                pending.push((term, true));
                pending.extend(table.nodes[term].operands.iter().rev().map(|&operand| (operand, false)));
            }
        }
        order
    }

    /// The variables that `roots` mention.
    pub fn variables(&self, roots: &[Term]) -> Vec<Term> {
        self.cone(roots).into_iter().filter(|&term| matches!(self.kind(term), Kind::Variable(_))).collect()
    }

    /// A listing of a term, for whoever debugs a proof.
    pub fn listing(&self, root: Term) -> String {
        self.cone(&[root]).into_iter().fold(String::new(), |mut text, term| {
            let Node { kind, bits, operands } = self.node(term);
            _ = writeln!(text, "{term:?}: i{bits} = {kind:x?} {operands:?}");
            text
        })
    }
}
