//! Conditions: branching on them, choosing by them, and turning them into numbers.
//!
//! A comparison may be legal only as part of a branch. Where no pattern makes a number of one, truth values are
//! *deferred*: a branch takes them apart, and any other user gets a branch of its own.

use ops::{CondCode, Flags, Op, Vt};

use super::expand::compare::derive_comparison;
use super::expand::libcall::compare_by_call;
use super::narrow::comparisons::{self, Chained};
use super::types::halve::compare_by_one_half;
use super::types::promote::promoted_comparison;
use super::{Action, Form, Legalizer, Values};
use crate::dag::{Comparison, Emit, Jump, Payload, Value};

/// How many `and`s and `or`s deep a condition is turned into separate branches.
const SPLIT_DEPTH: u32 = 3;

pub fn defer_comparison(out: &mut Legalizer<'_, '_>, comparison: Comparison) -> Value {
    let truth = unlisted_comparison(out, comparison, Vt::I1);
    out.set_form(truth, Form::Deferred(Value::NONE));
    truth
}

/// A deferred truth value as a number.
pub fn materialize_truth(out: &mut Legalizer<'_, '_>, value: Value) -> Value {
    if let Form::Deferred(known) = out.form(value)
        && known.some().is_some_and(|known| out.dag[known].block == out.dag.current)
    {
        return known;
    }
    let [one, zero] = [1, 0].map(|truth| out.int(out.truth, truth));
    let number = branching_select(out, value, one, zero);
    out.set_form(value, Form::Deferred(number));
    number
}

/// A select, made of a branch.
pub fn branching_select(out: &mut Legalizer<'_, '_>, condition: Value, chosen: Value, otherwise: Value) -> Value {
    let vt = out.dag.vt(chosen);
    let (join, result) = out.block_taking(vt);
    branch_on(out, condition, Jump::to(join, &[chosen]), Jump::to(join, &[otherwise]), Flags::NONE);
    out.enter(join);
    out.charge(3);
    // Nothing is known of a parameter, unless it is said.
    let [chosen, otherwise] = [chosen, otherwise].map(|value| out.resolve(value).0);
    let is_word = vt.is_scalar_int() && out.is_legal(vt) && out.paired == Vt::NONE && vt.bits() <= 64;
    let zeros = if is_word { out.dag.known_zeros(chosen) & out.dag.known_zeros(otherwise) } else { 0 };
    match (!zeros & ops::low_mask(vt.bits().min(64))).checked_ilog2() {
        Some(top) if is_word && top + 1 < vt.bits() => {
            out.node(Op::AssertZext, vt, &[result], Payload::width(top + 1), Flags::NONE)
        }
        _ => result,
    }
}

pub fn branch_on(out: &mut Legalizer<'_, '_>, condition: Value, taken: Jump<'_>, otherwise: Jump<'_>, flags: Flags) {
    let (condition, form) = out.resolve(condition);
    let is_shared = out.uses(condition).count > 1 || flags.has(Flags::UNPREDICTABLE);
    let depth = if is_shared && !matches!(form, Form::Deferred(_)) { 0 } else { SPLIT_DEPTH };
    branch_within(out, condition, [taken, otherwise], depth);
}

fn branch_within(out: &mut Legalizer<'_, '_>, condition: Value, [taken, otherwise]: [Jump<'_>; 2], depth: u32) {
    let (condition, form) = out.resolve(condition);
    let is_deferred = matches!(form, Form::Deferred(_));
    let truth = if is_deferred { condition } else { out.carrier(condition) };
    if let Some(comparison) = out.dag.comparison(truth) {
        return branch_if(out, comparison, (!is_deferred).then_some(truth), [taken, otherwise]);
    }
    match (out.dag[truth].op, &Values::from_slice(out.dag.operands(truth))[..]) {
        (Op::Xor, &[inner, one]) if out.dag.signed(one) == Some(1) && out.dag.fits_unsigned(inner, 1) => {
            branch_within(out, inner, [otherwise, taken], depth);
        }
        (op @ (Op::And | Op::Or), &[first, second]) if is_deferred || splits_well(out, truth, depth) => {
            branch_twice(out, op, [first, second], [taken, otherwise], depth.saturating_sub(1));
        }
        _ if try_branch(out, truth, [taken, otherwise]) => {}
        _ => {
            let zero = out.int(out.truth, 0);
            branch_if(out, Comparison { code: CondCode::Ne, left: truth, right: zero }, None, [taken, otherwise]);
        }
    }
}

/// Whether the condition consists of comparisons that this block makes.
fn splits_well(out: &Legalizer<'_, '_>, truth: Value, depth: u32) -> bool {
    let node = &out.dag[truth];
    node.block == out.dag.current
        && match node.op {
            Op::And | Op::Or => {
                depth > 0 && out.dag.operands(truth).iter().all(|&part| splits_well(out, part, depth - 1))
            }
            op => op.is_test(),
        }
}

fn branch_twice(
    out: &mut Legalizer<'_, '_>,
    op: Op,
    [first, second]: [Value; 2],
    [taken, otherwise]: [Jump<'_>; 2],
    depth: u32,
) {
    let middle = out.dag.add_block(&[]);
    // The edge that both branches have is shared out between them.
    let (shared, single) = if op == Op::And { (otherwise, taken) } else { (taken, otherwise) };
    let shared = shared.weighing(shared.weight.div_ceil(2));
    let onward = Jump::to(middle, &[]).weighing(single.weight.saturating_add(shared.weight));
    let order = |single, shared| if op == Op::And { [single, shared] } else { [shared, single] };
    branch_within(out, first, order(onward, shared), depth);
    out.enter(middle);
    branch_within(out, second, order(single, shared), depth);
}

/// Ends the block if a pattern branches on `truth`, which is legal or a comparison of legal values.
fn try_branch(out: &mut Legalizer<'_, '_>, truth: Value, jumps: [Jump<'_>; 2]) -> bool {
    let truth = out.resolve(truth).0;
    let branch = out.dag.make(Op::BrCond, Vt::NONE, &[truth], Payload::NONE, Flags::NONE);
    let is_covered = out.covers(branch);
    if is_covered {
        let edges = [out.legal_edge(&jumps[0]), out.legal_edge(&jumps[1])];
        if out.form(truth) != Form::Itself {
            out.keep(truth);
        }
        out.close(branch, &edges);
    }
    is_covered
}

/// `listed` is the comparison as a number, if it has been made one.
fn branch_if(
    out: &mut Legalizer<'_, '_>,
    comparison: Comparison,
    listed: Option<Value>,
    [taken, otherwise]: [Jump<'_>; 2],
) {
    if out.has_failed() || listed.is_some_and(|truth| try_branch(out, truth, [taken, otherwise])) {
        return;
    }
    let Comparison { code, left, right } = comparison;
    let simpler = match out.action(out.dag.vt(left)) {
        Action::Legal => None,
        Action::Halve(_) => return branch_by_halves(out, comparison, [taken, otherwise]),
        Action::Promote(_) => Some(promoted_comparison(out, comparison)),
        _ => Some(compare_by_call(out, code, left, right)),
    };
    if let Some(simpler) = simpler {
        return branch_within(out, simpler, [taken, otherwise], SPLIT_DEPTH);
    }
    // A number that holds the answer need only be tested. Deriving another comparison might lead back to this one.
    let test = listed.map(|left| Comparison { code: CondCode::Ne, left, right: out.int(out.dag.vt(left), 0) });
    for comparison in [comparison].into_iter().chain(test) {
        for (variant, is_inverted) in comparison_variants(out, comparison) {
            let truth = unlisted_comparison(out, variant, out.truth);
            if try_branch(out, truth, if is_inverted { [otherwise, taken] } else { [taken, otherwise] }) {
                return;
            }
        }
    }
    if out.dag.vt(left) == out.paired {
        return branch_by_halves(out, comparison, [taken, otherwise]);
    }
    let is_covered = |out: &mut Legalizer<'_, '_>, comparison| {
        comparison_variants(out, comparison).into_iter().any(|(variant, _)| {
            let truth = unlisted_comparison(out, variant, out.truth);
            can_branch_on(out, truth)
        })
    };
    match derive_comparison(out, comparison, &is_covered) {
        Some(derived) => branch_within(out, derived, [taken, otherwise], SPLIT_DEPTH),
        None => {
            let truth = unlisted_comparison(out, comparison, out.truth);
            out.unsupported(truth);
        }
    }
}

fn can_branch_on(out: &mut Legalizer<'_, '_>, truth: Value) -> bool {
    let branch = out.dag.make(Op::BrCond, Vt::NONE, &[truth], Payload::NONE, Flags::NONE);
    out.covers(branch)
}

fn branch_by_halves(out: &mut Legalizer<'_, '_>, comparison: Comparison, jumps: [Jump<'_>; 2]) {
    match comparisons::compare(out, comparison, can_branch_on) {
        Some(Chained::Simple(truth)) => return branch_within(out, truth, jumps, SPLIT_DEPTH),
        Some(Chained::Last(last, is_inverted)) => {
            out.keep(last);
            let edges = out.legal_edges(&if is_inverted { [jumps[1], jumps[0]] } else { jumps });
            let branch = out.dag.make(Op::BrCond, Vt::NONE, &[last], Payload::NONE, Flags::NONE);
            return out.close(branch, &edges);
        }
        None => {}
    }
    let Comparison { code, left, right } = comparison;
    let (left_low, left_high) = out.halves(left);
    let (right_low, right_high) = out.halves(right);
    if let Some(decisive) = compare_by_one_half(out, code, left, right) {
        return branch_within(out, decisive, jumps, SPLIT_DEPTH);
    }
    let differ = out.dag.add_block(&[]);
    let equal = out.dag.add_block(&[]);
    let high_differs = out.compare(CondCode::Ne, left_high, right_high);
    branch_within(out, high_differs, [Jump::to(differ, &[]), Jump::to(equal, &[])], 0);
    for (block, code, left, right) in
        [(differ, code, left_high, right_high), (equal, code.unsigned(), left_low, right_low)]
    {
        out.enter(block);
        let truth = out.compare(code, left, right);
        branch_within(out, truth, jumps, SPLIT_DEPTH);
    }
}

pub fn unlisted_comparison(out: &mut Legalizer<'_, '_>, Comparison { code, left, right }: Comparison, vt: Vt) -> Value {
    let operands = [out.resolve(left).0, out.resolve(right).0];
    out.dag.make(Op::SetCc, vt, &operands, Payload::condition(code), Flags::NONE)
}

/// The comparisons that give the same answer or, where marked, the opposite. The better ones come first.
pub fn comparison_variants(
    out: &mut Legalizer<'_, '_>,
    own: Comparison,
) -> smallvec::SmallVec<[(Comparison, bool); 8]> {
    let Comparison { code, left, right } = own;
    let vt = out.dag.vt(left);
    let adjusted = out.dag.signed(right).filter(|_| !code.is_equality() && vt.bits() <= 64).and_then(|bound| {
        let step = if matches!(code.signed(), CondCode::Gt | CondCode::Le) { 1 } else { -1 };
        let moved = ops::sign_extend(bound.wrapping_add(step), vt.bits());
        let wraps = code.with_equal(false).compare(moved, bound)
            != ((step > 0) == (code.signed().with_equal(false) == CondCode::Gt));
        let code = code.with_equal(code.with_equal(false) == code);
        (!wraps).then(|| Comparison { code, left, right: out.int(vt, moved) })
    });
    let swapped = Comparison { code: code.swapped(), left: right, right: left };
    let inverted = |comparison: Comparison| Comparison { code: comparison.code.inverted(vt.is_float()), ..comparison };
    let mut variants: smallvec::SmallVec<[(Comparison, bool); 8]> =
        [Some(own), adjusted, Some(swapped)].into_iter().flatten().map(|variant| (variant, false)).collect();
    variants.extend(variants.clone().into_iter().map(|(variant, _)| (inverted(variant), true)));
    if out.dag.is_constant(right) && !vt.is_vector() {
        variants.sort_by_key(|(variant, _)| variant.right == left);
    }
    variants
}

/// A select whose condition is an `i1`.
pub fn select_on_truth(out: &mut Legalizer<'_, '_>, value: Value, [condition, chosen, otherwise]: [Value; 3]) -> Value {
    let vt = out.dag.vt(value);
    let (condition, form) = out.resolve(condition);
    if !matches!(form, Form::Deferred(_)) {
        let truth = out.carrier(condition);
        return out.remake(value, vt, Some(&[truth, chosen, otherwise]));
    }
    let fused = out.dag.comparison(condition).filter(|it| out.is_legal(out.dag.vt(it.left)) && out.is_legal(vt));
    for (variant, is_inverted) in fused.map(|comparison| comparison_variants(out, comparison)).unwrap_or_default() {
        let truth = unlisted_comparison(out, variant, out.truth);
        let operands = if is_inverted { [truth, otherwise, chosen] } else { [truth, chosen, otherwise] };
        let select = out.dag.make(Op::Select, vt, &operands, Payload::NONE, Flags::NONE);
        if out.covers(select) {
            out.keep(truth);
            return out.keep(select);
        }
    }
    branching_select(out, condition, chosen, otherwise)
}
