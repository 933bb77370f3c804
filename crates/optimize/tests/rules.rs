//! Proves every rule: wherever its pattern is not poison, its result is the same, and it traps only if the pattern does.

use std::collections::HashMap;

use dagsmith_optimize::rules::{Head, Query, Rule, Shape, TEXT, Term, parse};
use logic::{Prover, Terms, Verdict};
use ops::{Flags, Op};

/// Every combination of these is tried. At the wide ones, the solver may give up on a hard rule.
const NARROW: &[u32] = &[1, 2, 3, 4, 5];
const WIDE: &[u32] = &[1, 8, 32, 64];

#[derive(Clone, Copy)]
struct Outcome {
    value: logic::Term,
    is_poison: logic::Term,
    traps: logic::Term,
}

struct Translator<'a> {
    terms: &'a Terms,
    widths: &'a [u32],
    names: HashMap<u8, Outcome>,
    possible: HashMap<u8, logic::Term>,
}

impl Translator<'_> {
    fn plain(&self, value: logic::Term) -> Outcome {
        Outcome { value, is_poison: self.terms.truth(false), traps: self.terms.truth(false) }
    }

    fn term(&mut self, term: &Term) -> Outcome {
        let (terms, bits) = (self.terms, self.widths[usize::from(term.width)]);
        let operands: Vec<Outcome> = term.operands.iter().map(|operand| self.term(operand)).collect();
        match term.shape {
            Shape::Variable(name) | Shape::Constant(name) => {
                let is_poison = if term.is_constant { terms.truth(false) } else { terms.variable(1) };
                let fresh = Outcome { is_poison, ..self.plain(terms.variable(bits)) };
                *self.names.entry(name).or_insert(fresh)
            }
            Shape::Number(number) => self.plain(terms.number(bits, number)),
            Shape::Least => self.plain(terms.constant(bits, 1 << (bits - 1))),
            Shape::Query(Query::Possible) => {
                let (Shape::Variable(name) | Shape::Constant(name)) = term.operands[0].shape else { panic!("no name") };
                let possible = *self.possible.entry(name).or_insert_with(|| terms.variable(bits));
                self.plain(possible)
            }
            Shape::Query(query) => self.plain(terms.number(bits, query.answer(bits, || 0))),
            Shape::Operation { head, flags, .. } => self.operation(head, flags, bits, &operands),
        }
    }

    fn operation(&self, head: Head, flags: Flags, bits: u32, operands: &[Outcome]) -> Outcome {
        let terms = self.terms;
        let values: Vec<logic::Term> = operands.iter().map(|operand| operand.value).collect();
        let (is_poison, traps) =
            (terms.any(operands.iter().map(|it| it.is_poison)), terms.any(operands.iter().map(|it| it.traps)));
        match head {
            Head::Compare(code) => Outcome { value: terms.compare(code, values[0], values[1]), is_poison, traps },
            Head::Select => {
                let of_chosen = terms.choose(values[0], operands[1].is_poison, operands[2].is_poison);
                Outcome {
                    value: terms.choose(values[0], values[1], values[2]),
                    is_poison: terms.or(operands[0].is_poison, of_chosen),
                    traps,
                }
            }
            Head::Apply(op) => {
                assert!(op != Op::Truncate || terms.bits(values[0]) >= bits, "a `trunc` would extend");
                let meaning = terms.operation(op, bits, &values).expect("an operation on integers");
                let divides_badly =
                    if op.is_pure() { terms.truth(false) } else { terms.or(meaning.undefined, operands[1].is_poison) };
                let is_poison =
                    terms.any([is_poison, meaning.undefined, self.breaks_promise(op, flags, meaning.value, &values)]);
                Outcome { value: meaning.value, is_poison, traps: terms.or(traps, divides_badly) }
            }
        }
    }

    fn breaks_promise(&self, op: Op, flags: Flags, result: logic::Term, operands: &[logic::Term]) -> logic::Term {
        let terms = self.terms;
        let (first, last) = (operands[0], operands[operands.len() - 1]);
        let apply =
            |op, bits, operands: &[_]| terms.operation(op, bits, operands).expect("an operation on integers").value;
        let undoes = |op| terms.ne(apply(op, terms.bits(first), &[result, last][..operands.len()]), first);
        match (op, flags) {
            (_, Flags::NONE) => terms.truth(false),
            (Op::Add, Flags::NO_SIGNED_WRAP) => apply(Op::SAddO, 1, operands),
            (Op::Add, Flags::NO_UNSIGNED_WRAP) => apply(Op::UAddO, 1, operands),
            (Op::Sub, Flags::NO_SIGNED_WRAP) => apply(Op::SSubO, 1, operands),
            (Op::Mul, Flags::NO_SIGNED_WRAP) => apply(Op::SMulO, 1, operands),
            (Op::Shl, Flags::NO_SIGNED_WRAP) => undoes(Op::Sra),
            (Op::Shl, Flags::NO_UNSIGNED_WRAP) => undoes(Op::Srl),
            (Op::Srl | Op::Sra, Flags::EXACT) => undoes(Op::Shl),
            (Op::UDiv | Op::SDiv, Flags::EXACT) => undoes(Op::Mul),
            (Op::Truncate, Flags::NO_SIGNED_WRAP) => undoes(Op::SignExtend),
            (Op::Truncate, Flags::NO_UNSIGNED_WRAP) => undoes(Op::ZeroExtend),
            (Op::ZeroExtend, Flags::NON_NEGATIVE) => terms.sign(first),
            _ => panic!("the test does not know {flags:?} on {op:?}"),
        }
    }
}

fn subterms(term: &Term) -> Vec<&Term> {
    std::iter::once(term).chain(term.operands.iter().flat_map(subterms)).collect()
}

fn op_of(term: &Term) -> Option<Op> {
    if let Shape::Operation { head: Head::Apply(op), .. } = term.shape { Some(op) } else { None }
}

/// The choices of widths for which the pattern is valid IR.
fn widths(rule: &Rule, choices: &[u32]) -> Vec<Vec<u32>> {
    let terms = subterms(&rule.pattern);
    let count = terms.iter().map(|term| term.width).max().unwrap_or(0);
    let longer = |start: &Vec<u32>| choices.iter().map(|&bits| [&start[..], &[bits]].concat()).collect::<Vec<_>>();
    let mut all = (0..count).fold(vec![vec![1]], |all, _| all.iter().flat_map(longer).collect());
    all.retain(|widths| {
        let bits = |term: &Term| widths[usize::from(term.width)];
        terms.iter().all(|term| match op_of(term) {
            Some(Op::ZeroExtend | Op::SignExtend) => bits(term) > bits(&term.operands[0]),
            Some(Op::Truncate) => bits(term) < bits(&term.operands[0]),
            Some(Op::Bswap) => bits(term) % 16 == 0,
            _ => true,
        })
    });
    all
}

/// With whether the rule can apply at all.
fn prove(prover: &mut Prover, rule: &Rule, widths: &[u32]) -> (Verdict, bool) {
    let terms = &Terms::new();
    let mut translator = Translator { terms, widths, names: HashMap::new(), possible: HashMap::new() };
    let [old, new] = [&rule.pattern, &rule.result].map(|term| translator.term(term));
    let conditions: Vec<Outcome> = rule.conditions.iter().map(|condition| translator.term(condition)).collect();
    let mut possible: Vec<_> = translator.possible.iter().collect();
    possible.sort_by_key(|entry| entry.0);
    let bounds = possible
        .into_iter()
        .map(|(name, &bits)| terms.is_zero(terms.and(translator.names[name].value, terms.not(bits))));
    let holding = conditions.iter().map(|condition| terms.and(condition.value, terms.not(condition.is_poison)));
    let given = terms.all(bounds.chain(holding).chain([terms.not(old.traps)]));
    let is_same = terms.and(terms.not(new.is_poison), terms.eq(old.value, new.value));
    let claim = terms.and(terms.not(new.traps), terms.or(old.is_poison, is_same));
    (prover.prove(terms, given, claim), prover.satisfy(terms, terms.and(given, terms.not(old.is_poison))).is_some())
}

/// Whether it has a product, a quotient or several shifts.
fn is_hard(rule: &Rule) -> bool {
    let ops: Vec<Op> = subterms(&rule.pattern).into_iter().filter_map(op_of).collect();
    ops.iter().any(|op| matches!(op, Op::Mul | Op::UMulO | Op::SMulO) || !op.is_pure())
        || ops.iter().filter(|op| matches!(op, Op::Shl | Op::Srl | Op::Sra)).count() > 1
}

/// What is wrong with a rule, if anything.
fn fault(rule: &Rule) -> Option<String> {
    let mut can_apply = false;
    for (choices, must_prove) in [(NARROW, true), (WIDE, !is_hard(rule))] {
        let mut prover = if must_prove { Prover::default() } else { Prover::new(1000) };
        for widths in widths(rule, choices) {
            match prove(&mut prover, rule, &widths) {
                (Verdict::Refuted(_), _) => return Some(format!("`{}` is wrong at the widths {widths:?}", rule.text)),
                (Verdict::Tested, _) if must_prove => {
                    return Some(format!("`{}` is not proved at {widths:?}", rule.text));
                }
                (_, applies) => can_apply |= applies,
            }
        }
    }
    (!can_apply).then(|| format!("`{}` never applies", rule.text))
}

#[test]
fn every_rule_is_right() {
    let faults: Vec<String> = parse(TEXT).iter().filter_map(fault).collect();
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn wrong_rules_are_found() {
    let wrong = "
        add.nsw(add.nsw(x, C), D) => add.nsw(x, add(C, D))
        select(c, x, 0) => and(x, sext(c))
        sdiv(x, C) => ashr(x, cttz(C)) if eq(ctpop(C), 1)
        add(x, x) => shl(x, 1)
        mul(x, 0) => udiv(0, x)
        and(x, C) => x if ult(C, 0)";
    for rule in parse(wrong) {
        assert!(fault(&rule).is_some(), "`{}` passes", rule.text);
    }
}
