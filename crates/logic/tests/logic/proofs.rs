use dagsmith_logic::{Prover, Term, Terms, Verdict};
use ops::Op;

fn verdict(terms: &Terms, left: Term, right: Term) -> Verdict {
    Prover::default().prove(terms, terms.truth(true), terms.eq(left, right))
}

#[test]
fn the_width_of_a_computation_does_not_matter() {
    let terms = Terms::new();
    let [a, b] = [32, 32].map(|bits| terms.variable(bits));
    for op in [Op::Add, Op::Sub, Op::Mul, Op::SDiv, Op::SRem, Op::Xor] {
        let wide = terms.operation(op, 64, &[terms.sext(a, 64), terms.sext(b, 64)]).unwrap().value;
        assert_eq!(terms.low(wide, 32), terms.operation(op, 32, &[a, b]).unwrap().value, "{op:?}");
    }
}

#[test]
fn carries_and_rotations_are_proved_at_64_bits() {
    let terms = Terms::new();
    let [a, b] = [64, 64].map(|bits| terms.variable(bits));
    let run = |op, left, right| terms.operation(op, 64, &[left, right]).unwrap().value;
    assert!(verdict(&terms, terms.sub(terms.or(a, b), terms.and(a, b)), terms.xor(a, b)).is_proved());
    assert!(verdict(&terms, run(Op::Rotl, a, b), run(Op::Rotr, a, terms.neg(b))).is_proved());
    let flags_differ = terms.xor(terms.sign(terms.sub(a, b)), terms.bit(run(Op::SSubO, a, b), 0));
    assert!(verdict(&terms, flags_differ, terms.slt(a, b)).is_proved());
}

#[test]
fn one_wrong_input_in_four_billion_is_found() {
    let terms = Terms::new();
    let [a, b] = [32, 32].map(|bits| terms.variable(bits));
    let hash = terms.add(terms.mul(a, terms.number(32, 40503)), terms.xor(b, terms.srl(b, terms.number(32, 7))));
    let flaw = terms.zext(terms.eq(hash, terms.number(32, 0x1234_5677)), 32);
    let Verdict::Refuted(model) = verdict(&terms, terms.or(terms.mul(a, b), flaw), terms.mul(a, b)) else { panic!() };
    assert_eq!(model.value(&terms, hash), 0x1234_5677);
}

#[test]
fn a_wide_quotient_is_only_tested() {
    let terms = Terms::new();
    let [a, b] = [32, 32].map(|bits| terms.variable(bits));
    let rebuilt = terms.add(terms.mul(terms.udiv(a, b), b), terms.urem(a, b));
    assert!(matches!(verdict(&terms, rebuilt, a), Verdict::Tested));
}

#[test]
fn a_function_gives_one_result_for_equal_operands() {
    let terms = Terms::new();
    let [a, b] = [32, 32].map(|bits| terms.variable(bits));
    let same = terms.eq(terms.apply(0, 8, &[a]), terms.apply(0, 8, &[b]));
    assert!(Prover::default().prove(&terms, terms.eq(a, b), same).is_proved());
    assert!(matches!(Prover::default().prove(&terms, terms.ule(a, b), same), Verdict::Refuted(_)));
}
