//! The comparisons that are worth a pattern.

use ops::{CondCode, Op, low_mask};

use super::goals::{parts, readings, signs};
use crate::model::shape::{Head, Leaf, Part, Shape, Source};
use crate::model::view::{Finish, View};

pub fn compare(code: CondCode, left: &Shape, right: &Shape) -> Shape {
    Shape::new(Head::Compare(code), &[left, right])
}

/// The first four ask only for zero or for the sign.
pub fn with_zero(a: &Shape) -> impl Iterator<Item = Shape> {
    use CondCode::*;
    let tests = [(Eq, 0), (Ne, 0), (Lt, 0), (Gt, -1), (Ge, 0), (Gt, 0), (Le, 0), (Le, -1), (Lt, 1), (Ge, 1)];
    tests.into_iter().map(|(code, number)| compare(code, a, &Shape::number(a.vt, number)))
}

/// Whether it looks at only a part of a register.
pub fn is_narrow(shape: &Shape) -> bool {
    shape.leaves().any(|leaf| matches!(leaf.source, Source::Low(_)))
}

/// The comparisons of these leaves, and of their low parts.
pub fn tests(leaves: &[Leaf]) -> Vec<Shape> {
    let Some(vt) = leaves.first().map(|leaf| leaf.vt).filter(|&vt| leaves.iter().all(|leaf| leaf.vt == vt)) else {
        return Vec::new();
    };
    if vt.is_float() {
        let &[a, b] = leaves else { return Vec::new() };
        let codes = CondCode::ALL.into_iter().take_while(|&code| code != CondCode::Eq);
        return codes.flat_map(|code| [(a, b), (b, a)].map(|(a, b)| compare(code, &a.into(), &b.into()))).collect();
    }
    let narrow = |part| leaves.iter().map(|&leaf| cut(leaf, part)).collect::<Option<Vec<_>>>();
    let whole = tests_of(leaves, |leaf| readings(leaf, signs));
    let mut all: Vec<_> = parts(vt).filter_map(narrow).flat_map(|it| tests_of(&it, |leaf| vec![leaf.into()])).collect();
    all.retain(|shape| !whole.contains(shape));
    // Two loads in one comparison are rare, and there are many ways to write them.
    let loads = leaves.iter().filter(|leaf| matches!(leaf.source, Source::Memory(..))).count();
    let is_plain = |shape: &Shape| {
        let is_whole =
            |it: &Shape| matches!(it.leaf(), Some(Leaf { source: Source::Memory(part, _), .. }) if !part.is_signed);
        loads < 2 || shape.operands.iter().all(is_whole)
    };
    whole.into_iter().chain(all).filter(is_plain).collect()
}

fn cut(leaf: Leaf, part: Part) -> Option<Leaf> {
    let source = match leaf.source {
        Source::Register => Source::Low(part),
        Source::Constant(view) if view.bits == part.bits => {
            Source::Constant(View { is_signed: part.is_signed, ..view })
        }
        Source::Constant(view) => Source::Constant(view.narrowed(part.bits, part.is_signed)?),
        Source::Memory(own, mode) if own.bits == part.bits => Source::Memory(part, mode),
        _ => return None,
    };
    Some(Leaf { source, ..leaf })
}

/// `read` gives the ways to read a leaf.
fn tests_of(leaves: &[Leaf], read: impl Fn(Leaf) -> Vec<Shape>) -> Vec<Shape> {
    let mut all = Vec::new();
    let Some(&left) = leaves.first().filter(|leaf| leaf.view().is_none()) else { return all };
    let is_low = matches!(left.source, Source::Low(_));
    for a in &read(left) {
        let &[_, right] = leaves else {
            all.extend(with_zero(a).take(if is_low { 4 } else { usize::MAX }).filter(|_| leaves.len() == 1));
            continue;
        };
        for b in &read(right) {
            for code in CondCode::INTEGER {
                all.push(compare(code, a, b));
                match b.leaf().and_then(|leaf| leaf.view()) {
                    Some(view) => all.extend(
                        moved(view, code, is_low)
                            .map(|view| compare(code, a, &Leaf { source: Source::Constant(view), ..right }.into())),
                    ),
                    None => all.push(compare(code, b, a)),
                }
            }
            let is_signed =
                |it: &Shape| matches!(it.leaf(), Some(Leaf { source: Source::Memory(part, _), .. }) if part.is_signed);
            if !is_low && !is_signed(a) && !is_signed(b) {
                all.extend(with_zero(&Shape::op(Op::And, &[a, b])).take(2));
            }
        }
    }
    all
}

/// Other constants that an operand may stand for: `a > 4` is `a >= 5`, unless the step wraps around.
fn moved(view: View, code: CondCode, is_low: bool) -> impl Iterator<Item = View> {
    let most = if code.is_signed() { low_mask(view.width - 1) as i64 } else { -1 };
    let step = |step, last| View { finish: Finish::Plus(step), except: Some(last), ..view };
    let is_above = matches!(code.signed(), CondCode::Gt | CondCode::Le);
    let stepped = (!code.is_equality()).then(|| if is_above { step(-1, most) } else { step(1, !most) });
    let is_whole = !is_low && view.bits == u32::from(view.range.bits);
    is_whole.then_some(View { finish: Finish::Negated, ..view }).into_iter().chain(stepped)
}
