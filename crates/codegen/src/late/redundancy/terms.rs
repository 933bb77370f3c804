//! Names for the values that instructions compute. Two values with one name are equal.

use base::{IdxVec, Wide, index};
use ops::Op;
use rustc_hash::FxHashMap;
use target::Modifier;
use target::semantics::{Algebra, Operation};

use crate::lir::Operand;

index!(
    pub struct Term(u32);
);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Shape {
    Number(u128),
    /// A symbolic operand.
    Linked(Operand),
    Applied(Operation, [Term; 4]),
    Unknown,
}

#[derive(Default)]
pub struct Terms {
    list: IdxVec<Term, (Shape, u32)>,
    known: FxHashMap<(Shape, u32), Term>,
}

impl Terms {
    fn intern(&mut self, shape: Shape, bits: u32) -> Term {
        *self.known.entry((shape, bits)).or_insert_with(|| self.list.push((shape, bits)))
    }

    pub fn linked(&mut self, operand: Operand, bits: u32) -> Term {
        let Operand::Symbolic { link, modifier: Modifier::NONE, offset } = operand else {
            return self.intern(Shape::Linked(operand), bits);
        };
        let start = self.intern(Shape::Linked(link.into()), bits);
        let offset = self.constant(&Wide::from_i64(bits, offset));
        self.apply(Operation::Int(Op::Add), bits, &[(start, bits), (offset, bits)])
    }

    pub fn bits(&self, term: Term) -> u32 {
        self.list[term].1
    }

    fn number(&self, term: Term) -> Option<u128> {
        if let Shape::Number(number) = self.list[term].0 { Some(number) } else { None }
    }

    /// An address as a base and a number, both cut to its width.
    pub fn split(&mut self, address: Term) -> (Term, u128) {
        match self.list[address].0 {
            Shape::Applied(Operation::Int(Op::Add), [base, offset, ..]) if let Some(offset) = self.number(offset) => {
                (base, offset)
            }
            _ => (address, 0),
        }
    }

    fn extract(&mut self, whole: Term, offset: u32, bits: u32) -> Term {
        let end = offset + bits;
        match self.list[whole].0 {
            _ if bits == self.bits(whole) => whole,
            Shape::Number(number) => self.intern(Shape::Number(number >> offset & (u128::MAX >> (128 - bits))), bits),
            Shape::Applied(Operation::Extract(first), [inner, ..]) => self.extract(inner, first + offset, bits),
            Shape::Applied(Operation::ZeroExtend | Operation::SignExtend | Operation::Concat, [low, ..])
                if end <= self.bits(low) =>
            {
                self.extract(low, offset, bits)
            }
            Shape::Applied(Operation::Concat, [low, high, ..]) if offset >= self.bits(low) => {
                self.extract(high, offset - self.bits(low), bits)
            }
            // C has promoted the operands, which the low bits of these do not mind.
            Shape::Applied(
                operation @ Operation::Int(Op::Add | Op::Sub | Op::And | Op::Or | Op::Xor),
                [left, right, ..],
            ) if offset == 0 => {
                let operands = [left, right].map(|operand| (self.extract(operand, 0, bits), bits));
                self.apply(operation, bits, &operands)
            }
            _ => self
                .intern(Shape::Applied(Operation::Extract(offset), [whole, Term::NONE, Term::NONE, Term::NONE]), bits),
        }
    }

    /// The term that an operation comes to, if that is simpler.
    fn simplified(&mut self, operation: Operation, bits: u32, [first, second, ..]: [Term; 4]) -> Option<Term> {
        let is_zero = |term: Term| self.number(term) == Some(0);
        Some(match (operation, self.list[first].0) {
            (Operation::Extract(offset), _) => self.extract(first, offset, bits),
            (Operation::Int(Op::Add | Op::Sub | Op::Or | Op::Xor), _) if is_zero(second) => first,
            (Operation::Int(Op::And | Op::Or), _) if first == second => first,
            (Operation::Int(Op::Sub | Op::Xor), _) if first == second => self.intern(Shape::Number(0), bits),
            (Operation::Concat, Shape::Applied(Operation::Extract(offset), [whole, ..])) => {
                let (Shape::Applied(Operation::Extract(next), [other, ..]), _) = self.list[second] else { return None };
                (other == whole && next == offset + self.bits(first)).then(|| self.extract(whole, offset, bits))?
            }
            _ => return None,
        })
    }
}

impl Algebra for Terms {
    type Value = Term;

    fn constant(&mut self, number: &Wide) -> Term {
        match number.bits() {
            bits @ ..=128 => self.intern(Shape::Number(number.low_u128()), bits),
            bits => self.undefined(bits),
        }
    }

    fn known(&self, value: &Term) -> Option<Wide> {
        self.number(*value).map(|number| Wide::from_u128(self.bits(*value), number))
    }

    fn apply(&mut self, operation: Operation, bits: u32, operands: &[(Term, u32)]) -> Term {
        if let Some(numbers) = operands.iter().map(|operand| self.known(&operand.0)).collect::<Option<Vec<_>>>() {
            return self.constant(&operation.evaluate(bits, &numbers));
        }
        let terms = std::array::from_fn(|position| operands.get(position).map_or(Term::NONE, |operand| operand.0));
        self.simplified(operation, bits, terms).unwrap_or_else(|| self.intern(Shape::Applied(operation, terms), bits))
    }

    fn undefined(&mut self, bits: u32) -> Term {
        self.list.push((Shape::Unknown, bits))
    }
}
