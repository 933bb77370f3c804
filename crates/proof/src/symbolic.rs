//! The operations of behaviours, on terms.

use logic::{Long, Term, Terms};
use ops::{CondCode, Op};
use target::semantics::Operation;

use crate::floats;

/// The result, which has `bits`. There is none for a product or a quotient that is longer than a term.
pub fn apply(terms: &Terms, operation: Operation, bits: u32, operands: &[Long]) -> Option<Long> {
    let short: Option<Vec<Term>> = operands.iter().map(Long::term).collect();
    let first = &operands[0];
    Some(match (operation, short) {
        (Operation::Extract(start), _) => first.slice(terms, start, bits),
        (Operation::Concat, _) => first.then(terms, &operands[1]),
        (Operation::ZeroExtend, _) => first.extended(terms, terms.truth(false), bits),
        (Operation::SignExtend, _) => first.extended(terms, first.sign(terms), bits),
        (Operation::Select, _) => {
            let condition = first.term()?;
            operands[1].zip(&operands[2], |yes, no| terms.choose(condition, yes, no))
        }
        (Operation::Int(op), Some(short)) => terms.operation(op, bits, &short)?.value.into(),
        (Operation::Int(op), None) => long(terms, op, first, &operands[1])?,
        (Operation::Compare(code), Some(short)) => terms.compare(code, short[0], short[1]).into(),
        (Operation::Compare(code), None) => compare(terms, code, first, &operands[1]).into(),
        (Operation::Float(op), short) => floats::value(terms, op, &short?).into(),
        (Operation::FloatStatus(op), short) => floats::status(terms, op, &short?).into(),
    })
}

fn long(terms: &Terms, op: Op, left: &Long, right: &Long) -> Option<Long> {
    Some(match op {
        Op::And => left.zip(right, |left, right| terms.and(left, right)),
        Op::Or => left.zip(right, |left, right| terms.or(left, right)),
        Op::Xor => left.zip(right, |left, right| terms.xor(left, right)),
        Op::Add => left.plus(terms, right, terms.truth(false)),
        Op::Sub => left.plus(terms, &right.zip(right, |chunk, _| terms.not(chunk)), terms.truth(true)),
        Op::Shl | Op::Srl => left.shifted(terms, right, op == Op::Shl, terms.truth(false)),
        Op::Sra => left.shifted(terms, right, false, left.sign(terms)),
        _ => return None,
    })
}

fn compare(terms: &Terms, code: CondCode, left: &Long, right: &Long) -> Term {
    match code {
        CondCode::Eq => left.equals(terms, right),
        CondCode::Lt | CondCode::Ult => left.is_less(terms, right, code.is_signed()),
        CondCode::Gt | CondCode::Ugt => right.is_less(terms, left, code.is_signed()),
        _ => terms.not(compare(terms, code.inverted(false), left, right)),
    }
}
