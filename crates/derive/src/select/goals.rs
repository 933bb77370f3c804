//! The pieces of DAG that are worth a pattern, in the forms that the legalizer leaves them in.

use std::cell::RefCell;
use std::rc::Rc;

use ops::{CondCode, Op, Vt, low_mask};
use rustc_hash::FxHashMap;

use super::comparisons::{compare, tests, with_zero};
use crate::model::code::Run;
use crate::model::machine::Machine;
use crate::model::samples::{Lanes, Samples};
use crate::model::shape::{Head, Leaf, Part, Shape, Source};
use crate::model::view::{Finish, View};

use Op::*;

const UNARY: [Op; 8] = [Abs, Ctpop, Ctlz, Cttz, CtlzZeroUndef, CttzZeroUndef, Bswap, BitReverse];
const COMMUTING: [Op; 13] = [Add, And, Or, Xor, Mul, MulHs, MulHu, SMin, SMax, UMin, UMax, SAddSat, UAddSat];
const ORDERED: [Op; 12] = [Sub, SDiv, UDiv, SRem, URem, Shl, Srl, Sra, Rotl, Rotr, SSubSat, USubSat];
pub const SHIFTS: [Op; 3] = [Shl, Srl, Sra];
const FLOAT_UNARY: [Op; 8] = [FNeg, FAbs, FSqrt, FFloor, FCeil, FTrunc, FRound, FRoundEven];
const FLOAT_BINARY: [Op; 9] = [FAdd, FSub, FMul, FDiv, FCopySign, FMinNum, FMaxNum, FMinimum, FMaximum];
/// A goal that fewer samples have a value for would match anything.
const FEWEST_SAMPLES: u32 = 4;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Kind {
    /// A value of this type.
    Value(Vt),
    /// A comparison as such a value.
    Truth(Vt),
    Branch,
    /// A comparison that chooses between the third and the fourth variable, which have this type.
    Choice(Vt),
}

pub struct Goal {
    pub shape: Shape,
    pub value: Lanes,
    /// A bit for each sample that it has a value for.
    pub defined: u32,
}

impl Goal {
    pub fn is_met_by(&self, run: &Run<'_, Samples>) -> bool {
        run.value().is_some_and(|value| self.value.agrees(value, self.defined))
            && run.faults.as_ref().is_none_or(|faults| faults.truths() & self.defined == 0)
    }
}

type Known = FxHashMap<(Vec<Leaf>, Kind), Rc<[Goal]>>;

#[derive(Default)]
pub struct Goals(RefCell<Known>);

impl Goals {
    /// Those that have just these leaves, however each is read.
    pub fn over(&self, machine: &Machine<'_>, leaves: &[Leaf], kind: Kind) -> Rc<[Goal]> {
        let goal = |shape: Shape| {
            let (value, undefined) = shape.evaluate(machine, &machine.samples);
            let defined = !undefined.truths();
            // A comparison that always comes out the same has been folded.
            let test = shape.nodes().into_iter().find(|node| matches!(node.head, Head::Compare(_)));
            let truths = test.map(|test| test.evaluate(machine, &machine.samples).0.truths() & defined);
            let is_open =
                truths.is_none_or(|truths| truths != 0 && truths != defined || test.is_some_and(is_on_floats));
            (is_open && defined.count_ones() >= FEWEST_SAMPLES).then_some(Goal { shape, value, defined })
        };
        let make = || shapes(machine, leaves, kind).into_iter().filter_map(goal).collect();
        self.0.borrow_mut().entry((leaves.to_vec(), kind)).or_insert_with(make).clone()
    }
}

fn is_on_floats(comparison: &Shape) -> bool {
    comparison.operands[0].vt.is_float()
}

fn shapes(machine: &Machine<'_>, leaves: &[Leaf], kind: Kind) -> Vec<Shape> {
    // A constant is never on the left, and a load is on the right where that makes no difference.
    let mut leaves = leaves.to_vec();
    leaves.sort_by_key(|leaf| (leaf.view().is_some(), matches!(leaf.source, Source::Memory(..))));
    let truth = machine.types().first().copied().unwrap_or_default();
    let tests = |vt| tests(&leaves).into_iter().map(move |test| Shape { vt, ..test });
    match kind {
        Kind::Value(vt) if leaves.iter().all(|leaf| leaf.vt == vt) && vt.is_int() => {
            values(&leaves, vt).into_iter().chain(tests(vt)).collect()
        }
        Kind::Value(vt) if leaves.iter().all(|leaf| leaf.vt == vt) => floats(&leaves),
        Kind::Value(vt) => conversions(&leaves, vt).into_iter().chain(tests(vt).filter(|_| vt.is_int())).collect(),
        Kind::Truth(vt) => tests(vt).collect(),
        Kind::Branch => tests(truth).map(|test| Shape::new(Head::Branch, &[&test])).collect(),
        Kind::Choice(vt) => {
            let [yes, no] = [2, 3].map(|variable| Shape::from(Leaf::register(variable, vt)));
            tests(truth)
                .flat_map(|test| [[&yes, &no], [&no, &yes]].map(|[a, b]| Shape::op(Select, &[&test, a, b])))
                .collect()
        }
    }
}

/// The widths below that of a type which memory and instructions have.
fn narrower(vt: Vt) -> impl Iterator<Item = u32> + Clone {
    [8, 16, 32].into_iter().filter(move |&bits| bits < vt.bits())
}

/// The ways to read what an instruction gets. `views` gives those of a constant.
pub(super) fn readings(leaf: Leaf, views: impl Fn(View) -> Vec<View>) -> Vec<Shape> {
    let sources = match leaf.source {
        Source::Constant(view) => views(view).into_iter().map(Source::Constant).collect(),
        Source::Memory(part, mode) if part.bits < leaf.vt.bits() => {
            Vec::from([false, true].map(|is_signed| Source::Memory(Part { is_signed, ..part }, mode)))
        }
        source => vec![source],
    };
    sources.into_iter().map(|source| Leaf { source, ..leaf }.into()).collect()
}

pub(super) fn signs(view: View) -> Vec<View> {
    view.signs().collect()
}

fn usual(view: View) -> Vec<View> {
    view.usual().collect()
}

/// An operand's 0 may stand for the width.
fn amounts(view: View) -> Vec<View> {
    let others = [View { except: Some(0), ..view }, View { finish: Finish::Plus(1), ..view }];
    [view].into_iter().chain(others).collect()
}

fn values(leaves: &[Leaf], vt: Vt) -> Vec<Shape> {
    match *leaves {
        [] => [0, 1, -1].map(|number| Shape::number(vt, number)).into(),
        [only] if only.view().is_some() => readings(only, usual),
        [only] => readings(only, signs).into_iter().chain(readings(only, signs).iter().flat_map(unary)).collect(),
        [left, right] => readings(left, signs).iter().flat_map(|left| binary(left, right)).collect(),
        [a, b, c] => ternary([a, b, c]),
        [_, _, _, _] if leaves.iter().all(|leaf| leaf.view().is_none()) => choices(leaves),
        _ => Vec::new(),
    }
}

fn unary(a: &Shape) -> Vec<Shape> {
    let (vt, bits) = (a.vt, i64::from(a.vt.bits()));
    let mut all = vec![a.with(Xor, -1), Shape::op(Sub, &[&Shape::number(vt, 0), a])];
    let is_extended = matches!(a.leaf(), Some(Leaf { source: Source::Memory(part, _), .. }) if part.bits < vt.bits());
    let ops = UNARY.into_iter().filter(|&op| !is_extended && (op != Bswap || bits % 16 == 0));
    all.extend(ops.map(|op| Shape::op(op, &[a])));
    for low in narrower(vt).filter(|_| !is_extended) {
        all.extend([a.with(And, low_mask(low) as i64), Shape::new(Head::SignExtend(low), &[a])]);
    }
    all.extend([1, -1, 2, -2, 4, -4].map(|step| a.with(Add, step)));
    all.extend([Shl, Srl, Sra, Rotl].into_iter().flat_map(|op| (1..bits).map(move |amount| a.with(op, amount))));
    all
}

fn binary(a: &Shape, right: Leaf) -> Vec<Shape> {
    let mut all = Vec::new();
    if right.view().is_some() {
        let with =
            |op, views: fn(View) -> Vec<View>| readings(right, views).into_iter().map(move |b| Shape::op(op, &[a, &b]));
        all.extend(
            COMMUTING
                .into_iter()
                .flat_map(|op| with(op, if matches!(op, Add | And | Or | Xor) { usual } else { signs })),
        );
        all.extend([SDiv, UDiv, SRem, URem].into_iter().flat_map(|op| with(op, signs)));
        all.extend([Shl, Srl, Sra, Rotl, Rotr].into_iter().flat_map(|op| with(op, amounts)));
        all.extend(readings(right, signs).iter().map(|b| Shape::op(Sub, &[b, a])));
        return all;
    }
    for b in &readings(right, signs) {
        all.extend(COMMUTING.map(|op| Shape::op(op, &[a, b])));
        all.extend([And, Or, Xor].map(|op| Shape::op(op, &[a, b]).with(Xor, -1)));
        for (a, b) in [(a, b), (b, a)] {
            all.extend(ORDERED.map(|op| Shape::op(op, &[a, b])));
            all.extend([And, Or].map(|op| Shape::op(op, &[a, &b.with(Xor, -1)])));
            all.extend((1..4).map(|scale| Shape::op(Add, &[a, &b.with(Shl, scale)])));
        }
    }
    if let Some(left) = a.leaf().filter(|leaf| [leaf.source, right.source] == [Source::Register; 2]) {
        for part in parts(a.vt) {
            let [low_a, low_b] = [left, right].map(|leaf| Shape::from(Leaf { source: Source::Low(part), ..leaf }));
            all.push(Shape::op(Mul, &[&low_a, &low_b]));
        }
        let masks = narrower(a.vt).map(|low| low_mask(low) as i64);
        let cut = |mask| {
            [(Add, a, &right.into()), (Sub, a, &right.into()), (Sub, &right.into(), a)]
                .map(|(op, a, b)| Shape::op(op, &[a, b]).with(And, mask))
        };
        all.extend(masks.flat_map(cut));
    }
    all
}

pub(super) fn parts(vt: Vt) -> impl Iterator<Item = Part> {
    narrower(vt).flat_map(|bits| [false, true].map(|is_signed| Part { bits, is_signed }))
}

fn ternary(leaves: [Leaf; 3]) -> Vec<Shape> {
    let mut all = Vec::new();
    for order in [[0, 1, 2], [1, 0, 2], [0, 2, 1], [2, 0, 1], [1, 2, 0], [2, 1, 0]] {
        let [a, b, c] = order.map(|at| Shape::from(leaves[at]));
        match leaves[2].view() {
            Some(_) if order[2] == 2 => {
                let shifted = SHIFTS.map(|shift| Shape::op(shift, &[&b, &c]));
                all.extend(
                    [Add, Sub, And, Or, Xor]
                        .into_iter()
                        .flat_map(|op| shifted.each_ref().map(|it| Shape::op(op, &[&a, it]))),
                );
            }
            Some(_) => continue,
            None => {
                let product = Shape::op(Mul, &[&b, &c]);
                all.extend([Add, Sub].map(|op| Shape::op(op, &[&a, &product])));
                all.extend(with_zero(&a).map(|test| Shape::op(Select, &[&test, &b, &c])));
            }
        }
        all.extend([Fshl, Fshr].map(|op| Shape::op(op, &[&a, &b, &c])));
    }
    all
}

fn choices(leaves: &[Leaf]) -> Vec<Shape> {
    let pairs =
        || (0..4).flat_map(|first| (0..4).filter(move |&second| second != first).map(move |second| [first, second]));
    let orders = pairs().flat_map(|test| {
        pairs().filter(move |arms| arms.iter().all(|it| !test.contains(it))).map(move |arms| [test, arms])
    });
    let each = |[test, arms]: [[usize; 2]; 2]| {
        let ([a, b], [yes, no]) = (test.map(|at| Shape::from(leaves[at])), arms.map(|at| Shape::from(leaves[at])));
        CondCode::INTEGER.map(|code| Shape::op(Select, &[&compare(code, &a, &b), &yes, &no]))
    };
    orders.flat_map(each).collect()
}

fn floats(leaves: &[Leaf]) -> Vec<Shape> {
    match &leaves.iter().map(|&leaf| Shape::from(leaf)).collect::<Vec<_>>()[..] {
        [a] => [a.clone()].into_iter().chain(FLOAT_UNARY.map(|op| Shape::op(op, &[a]))).collect(),
        [a, b] => FLOAT_BINARY.into_iter().flat_map(|op| [[a, b], [b, a]].map(|both| Shape::op(op, &both))).collect(),
        [a, b, c] => [[a, b, c], [b, c, a]].map(|all| Shape::op(Fma, &all)).into(),
        _ => Vec::new(),
    }
}

fn conversions(leaves: &[Leaf], to: Vt) -> Vec<Shape> {
    let &[from @ Leaf { source: Source::Register, .. }] = leaves else { return Vec::new() };
    let is_wider = to.bits() > from.vt.bits();
    let ops: &[Op] = match (from.vt.is_int(), to.is_int()) {
        (true, true) if is_wider => &[ZeroExtend, SignExtend, AnyExtend],
        (true, true) => &[Truncate],
        (true, false) => &[SintToFp, UintToFp, Bitcast],
        (false, true) => &[FpToSint, FpToUint, FpToSintSat, FpToUintSat, Bitcast],
        (false, false) if is_wider => &[FpExtend],
        (false, false) => &[FpRound],
    };
    let ops = ops.iter().filter(|&&op| op != Bitcast || to.bits() == from.vt.bits());
    ops.map(|&op| Shape { vt: to, ..Shape::op(op, &[&from.into()]) }).collect()
}
