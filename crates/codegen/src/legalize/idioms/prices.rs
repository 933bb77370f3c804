//! What an operation on any type costs, once it has been legalized.

use ops::{Flags, Op, Vt};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::dag::{Emit, Payload};
use crate::legalize::legalizer::plans::attempt;
use crate::legalize::{Legality, Values};

/// What is known of an operand, as far as that may change the instructions.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Known {
    Nothing,
    Number(i64),
    /// It fits so many bits.
    Unsigned(u32),
    Signed(u32),
    /// Its lanes are all alike.
    Uniform,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Question {
    pub op: Op,
    pub vt: Vt,
    pub payload: Payload,
    pub flags: Flags,
    pub operands: SmallVec<[(Vt, Known); 3]>,
}

#[derive(Default)]
pub struct KnownPrices {
    prices: FxHashMap<Question, Option<u32>>,
    instructions: FxHashMap<(Op, Vt), bool>,
}

/// `None` if it cannot be done.
pub fn price(rules: &mut Legality<'_>, question: Question) -> Option<u32> {
    if let Some(&known) = rules.prices.prices.get(&question) {
        return known;
    }
    let price = attempt(rules, |trial| {
        trial.dag.has_scalable =
            question.operands.iter().any(|operand| operand.0.is_scalable()) || question.vt.is_scalable();
        let operands: Values = trial.free_of_charge(|trial| {
            let operand = |&(vt, known): &(Vt, Known)| {
                let any = trial.opaque(vt);
                match known {
                    Known::Nothing => any,
                    Known::Number(number) => trial.int(vt, number),
                    Known::Unsigned(bits) => trial.node(Op::AssertZext, vt, &[any], Payload::width(bits), Flags::NONE),
                    Known::Signed(bits) => trial.node(Op::AssertSext, vt, &[any], Payload::width(bits), Flags::NONE),
                    Known::Uniform => {
                        let scalar = trial.opaque(vt.element());
                        trial.op(Op::Splat, vt, &[scalar])
                    }
                }
            };
            question.operands.iter().map(operand).collect()
        });
        Some(trial.node(question.op, question.vt, &operands, question.payload, question.flags))
    });
    rules.prices.prices.insert(question, price);
    price
}

/// How many registers a vector takes.
pub fn registers(rules: &mut Legality<'_>, vt: Vt) -> u32 {
    let operands = SmallVec::from_elem((vt.as_int(), Known::Nothing), 2);
    price(rules, Question { op: Op::Xor, vt: vt.as_int(), payload: Payload::NONE, flags: Flags::NONE, operands })
        .unwrap_or(1)
}

/// Whether some vector of such elements has a pattern for `op`.
pub fn has_instruction(rules: &mut Legality<'_>, op: Op, vt: Vt) -> bool {
    let key = (op, vt.element());
    let known = rules.prices.instructions.get(&key).copied();
    known.unwrap_or_else(|| {
        let has_any = rules
            .legal_types()
            .chain(rules.scalable_types())
            .any(|it| it.is_vector() && it.element() == key.1 && rules.has_pattern(op, it));
        rules.prices.instructions.insert(key, has_any);
        has_any
    })
}
