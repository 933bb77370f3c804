//! Conditions: branching on them, choosing by them, and turning them into numbers.
//!
//! A comparison may be legal only as part of a branch. Where no pattern makes a number of one, truth values are
//! *deferred*: a branch takes them apart, and any other user gets a branch of its own.

use ops::{CondCode, Flags, Op, Vt};
use target::selection::StepId;

use super::Legalizer;
use super::forms::{Action, Form};
use crate::dag::{Emit, Jump, Payload, Value};

/// How many `and`s and `or`s deep a condition is turned into separate branches.
const SPLIT_DEPTH: u32 = 3;

/// A comparison of two values of one type.
#[derive(Clone, Copy)]
pub struct Comparison {
    pub code: CondCode,
    pub left: Value,
    pub right: Value,
}

impl Legalizer<'_, '_> {
    #[inline]
    pub(super) fn defers(&self, value: Value) -> bool {
        let node = &self.dag[value];
        let is_deferred = |&operand: &Value| matches!(self.form(operand), Form::Deferred(_));
        node.vt == Vt::I1
            && match node.op {
                Op::SetCc => self.defers_comparisons(),
                Op::And | Op::Or => self.dag.operands(value).iter().any(is_deferred),
                _ => false,
            }
    }

    #[inline]
    pub(super) fn defers_comparisons(&self) -> bool {
        self.rules.starts_of(Op::SetCc, self.truth) == [StepId::NONE; 2]
    }

    pub(super) fn deferred(&mut self, comparison: Comparison) -> Value {
        let truth = self.unlisted(comparison, Vt::I1);
        self.set_form(truth, Form::Deferred(Value::NONE));
        truth
    }

    /// A deferred truth value as a number.
    pub(super) fn force(&mut self, value: Value) -> Value {
        if let Form::Deferred(known) = self.form(value)
            && known.some().is_some_and(|known| self.dag[known].block == self.dag.current)
        {
            return known;
        }
        let [one, zero] = [1, 0].map(|truth| self.int(self.truth, truth));
        let number = self.choose(value, one, zero);
        self.set_form(value, Form::Deferred(number));
        number
    }

    /// A select, made of a branch.
    pub(super) fn choose(&mut self, condition: Value, chosen: Value, otherwise: Value) -> Value {
        let (join, result) = self.block_taking(self.dag.vt(chosen));
        self.branch_on(condition, Jump::to(join, &[chosen]), Jump::to(join, &[otherwise]), Flags::NONE);
        self.enter(join);
        self.charge(3);
        result
    }

    pub(super) fn comparison(&self, value: Value) -> Option<Comparison> {
        let [left, right] = self.dag.as_op(value, Op::SetCc)?;
        Some(Comparison { code: self.dag[value].condition(), left, right })
    }

    pub(super) fn branch_on(&mut self, condition: Value, taken: Jump<'_>, otherwise: Jump<'_>, flags: Flags) {
        let (condition, form) = self.resolve(condition);
        let is_shared = self.scratch.uses.of(condition).count > 1 || flags.has(Flags::UNPREDICTABLE);
        let depth = if is_shared && !matches!(form, Form::Deferred(_)) { 0 } else { SPLIT_DEPTH };
        self.branch_within(condition, [taken, otherwise], depth);
    }

    fn branch_within(&mut self, condition: Value, [taken, otherwise]: [Jump<'_>; 2], depth: u32) {
        let (condition, form) = self.resolve(condition);
        let is_deferred = matches!(form, Form::Deferred(_));
        let truth = if is_deferred { condition } else { self.carrier(condition) };
        if let Some(comparison) = self.comparison(truth) {
            return self.branch_if(comparison, (!is_deferred).then_some(truth), [taken, otherwise]);
        }
        match (self.dag[truth].op, &super::Values::from_slice(self.dag.operands(truth))[..]) {
            (Op::Xor, &[inner, one]) if self.dag.signed(one) == Some(1) && self.dag.fits_unsigned(inner, 1) => {
                self.branch_within(inner, [otherwise, taken], depth);
            }
            (op @ (Op::And | Op::Or), &[first, second]) if is_deferred || self.splits_well(truth, depth) => {
                self.branch_twice(op, [first, second], [taken, otherwise], depth.saturating_sub(1));
            }
            _ if self.try_branch(truth, [taken, otherwise]) => {}
            _ => {
                let zero = self.int(self.truth, 0);
                self.branch_if(Comparison { code: CondCode::Ne, left: truth, right: zero }, None, [taken, otherwise]);
            }
        }
    }

    /// Whether the condition consists of comparisons that this block makes.
    fn splits_well(&self, truth: Value, depth: u32) -> bool {
        let node = &self.dag[truth];
        node.block == self.dag.current
            && match node.op {
                Op::And | Op::Or => {
                    depth > 0 && self.dag.operands(truth).iter().all(|&part| self.splits_well(part, depth - 1))
                }
                op => op.is_test(),
            }
    }

    fn branch_twice(&mut self, op: Op, [first, second]: [Value; 2], [taken, otherwise]: [Jump<'_>; 2], depth: u32) {
        let middle = self.dag.add_block(&[]);
        // The edge that both branches have is shared out between them.
        let (shared, single) = if op == Op::And { (otherwise, taken) } else { (taken, otherwise) };
        let shared = shared.weighing(shared.weight.div_ceil(2));
        let onward = Jump::to(middle, &[]).weighing(single.weight.saturating_add(shared.weight));
        let order = |single, shared| if op == Op::And { [single, shared] } else { [shared, single] };
        self.branch_within(first, order(onward, shared), depth);
        self.enter(middle);
        self.branch_within(second, order(single, shared), depth);
    }

    /// Ends the block if a pattern branches on `truth`, which is legal or a comparison of legal values.
    fn try_branch(&mut self, truth: Value, jumps: [Jump<'_>; 2]) -> bool {
        let truth = self.resolve(truth).0;
        let branch = self.dag.make(Op::BrCond, Vt::NONE, &[truth], Payload::NONE, Flags::NONE);
        let is_covered = self.covers(branch);
        if is_covered {
            let edges = self.legal_edges(&jumps);
            if self.form(truth) != Form::Itself {
                self.keep(truth);
            }
            self.close(branch, &edges);
        }
        is_covered
    }

    /// `listed` is the comparison as a number, if it has been made one.
    fn branch_if(&mut self, comparison: Comparison, listed: Option<Value>, [taken, otherwise]: [Jump<'_>; 2]) {
        if self.failure.is_some() || listed.is_some_and(|truth| self.try_branch(truth, [taken, otherwise])) {
            return;
        }
        let Comparison { code, left, right } = comparison;
        let simpler = match self.action(self.dag.vt(left)) {
            Action::Legal => None,
            Action::Halve(_) => return self.branch_by_halves(comparison, [taken, otherwise]),
            Action::Promote(_) => Some(self.promoted_comparison(comparison)),
            _ => Some(self.compare_by_call(code, left, right)),
        };
        if let Some(simpler) = simpler {
            return self.branch_within(simpler, [taken, otherwise], SPLIT_DEPTH);
        }
        for (variant, is_inverted) in self.variants(comparison) {
            let truth = self.unlisted(variant, self.truth);
            if self.try_branch(truth, if is_inverted { [otherwise, taken] } else { [taken, otherwise] }) {
                return;
            }
        }
        let is_covered = |legalizer: &mut Legalizer<'_, '_>, comparison| {
            legalizer.variants(comparison).into_iter().any(|(variant, _)| {
                let truth = legalizer.unlisted(variant, legalizer.truth);
                let branch = legalizer.dag.make(Op::BrCond, Vt::NONE, &[truth], Payload::NONE, Flags::NONE);
                legalizer.covers(branch)
            })
        };
        match self.derive_comparison(comparison, &is_covered) {
            Some(derived) => self.branch_within(derived, [taken, otherwise], SPLIT_DEPTH),
            None => {
                let truth = self.unlisted(comparison, self.truth);
                self.unsupported(truth);
            }
        }
    }

    fn branch_by_halves(&mut self, Comparison { code, left, right }: Comparison, jumps: [Jump<'_>; 2]) {
        let ((left_low, left_high), (right_low, right_high)) = (self.halves(left), self.halves(right));
        if let Some(decisive) = self.compare_by_one_half(code, left, right) {
            return self.branch_within(decisive, jumps, SPLIT_DEPTH);
        }
        let (differ, equal) = (self.dag.add_block(&[]), self.dag.add_block(&[]));
        let high_differs = self.compare(CondCode::Ne, left_high, right_high);
        self.branch_within(high_differs, [Jump::to(differ, &[]), Jump::to(equal, &[])], 0);
        for (block, code, left, right) in
            [(differ, code, left_high, right_high), (equal, code.unsigned(), left_low, right_low)]
        {
            self.enter(block);
            let truth = self.compare(code, left, right);
            self.branch_within(truth, jumps, SPLIT_DEPTH);
        }
    }

    pub(super) fn unlisted(&mut self, Comparison { code, left, right }: Comparison, vt: Vt) -> Value {
        let operands = [self.resolve(left).0, self.resolve(right).0];
        self.dag.make(Op::SetCc, vt, &operands, Payload::condition(code), Flags::NONE)
    }

    /// The comparisons that give the same answer or, where marked, the opposite. The better ones come first.
    pub(super) fn variants(&mut self, own: Comparison) -> smallvec::SmallVec<[(Comparison, bool); 8]> {
        let Comparison { code, left, right } = own;
        let vt = self.dag.vt(left);
        let adjusted = self.dag.signed(right).filter(|_| !code.is_equality() && vt.bits() <= 64).and_then(|bound| {
            let step = if matches!(code.signed(), CondCode::Gt | CondCode::Le) { 1 } else { -1 };
            let moved = ops::sign_extend(bound.wrapping_add(step), vt.bits());
            let wraps = code.with_equal(false).compare(moved, bound)
                != ((step > 0) == (code.signed().with_equal(false) == CondCode::Gt));
            let code = code.with_equal(code.with_equal(false) == code);
            (!wraps).then(|| Comparison { code, left, right: self.int(vt, moved) })
        });
        let swapped = Comparison { code: code.swapped(), left: right, right: left };
        let inverted =
            |comparison: Comparison| Comparison { code: comparison.code.inverted(vt.is_float()), ..comparison };
        let mut variants: smallvec::SmallVec<[(Comparison, bool); 8]> =
            [Some(own), adjusted, Some(swapped)].into_iter().flatten().map(|variant| (variant, false)).collect();
        variants.extend(variants.clone().into_iter().map(|(variant, _)| (inverted(variant), true)));
        if self.dag.is_constant(right) && !vt.is_vector() {
            variants.sort_by_key(|(variant, _)| variant.right == left);
        }
        variants
    }

    /// A select whose condition is an `i1`.
    pub(super) fn select_on_truth(&mut self, value: Value, [condition, chosen, otherwise]: [Value; 3]) -> Value {
        let vt = self.dag.vt(value);
        let (condition, form) = self.resolve(condition);
        if !matches!(form, Form::Deferred(_)) {
            let truth = self.carrier(condition);
            return self.remake(value, vt, Some(&[truth, chosen, otherwise]));
        }
        let fused = self.comparison(condition).filter(|it| self.is_legal(self.dag.vt(it.left)) && self.is_legal(vt));
        for (variant, is_inverted) in fused.map(|comparison| self.variants(comparison)).unwrap_or_default() {
            let truth = self.unlisted(variant, self.truth);
            let operands = if is_inverted { [truth, otherwise, chosen] } else { [truth, chosen, otherwise] };
            let select = self.dag.make(Op::Select, vt, &operands, Payload::NONE, Flags::NONE);
            if self.covers(select) {
                self.keep(truth);
                return self.keep(select);
            }
        }
        self.choose(condition, chosen, otherwise)
    }
}
