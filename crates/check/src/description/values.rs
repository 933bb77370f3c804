//! The numbers that patterns are tried with.

use codegen::dag::Dag;
use codegen::patterns::{View, admits_constant};
use ops::{Vt, sign_extend};
use target::selection::Test;
use target::{FeatureSet, Target};

use crate::random::Random;

const FLOATS: [f64; 12] =
    [0.0, -0.0, 1.0, -1.0, 0.5, -2.5, 1e-40, 2_147_483_648.0, 1e19, f64::INFINITY, f64::NEG_INFINITY, f64::NAN];

fn float_bits(vt: Vt, number: f64) -> i64 {
    if vt == Vt::F32 { i64::from((number as f32).to_bits() as i32) } else { number.to_bits() as i64 }
}

/// Of any size, small ones as often as large ones.
fn any(vt: Vt, random: &mut Random) -> i64 {
    let number = sign_extend(random.next() as i64, 1 + random.below(vt.bits().into()) as u32);
    if vt.is_float() { float_bits(vt, number as f64 / 8.0) } else { number }
}

/// A value for a register: at a boundary, beside one of the `others` that the pattern meets, or random.
pub(super) fn operand(vt: Vt, others: &[i64], random: &mut Random) -> i64 {
    let least = i64::MIN >> (64 - vt.bits());
    let number = match random.below(6) {
        0 | 1 if !others.is_empty() => random.pick(others).wrapping_add(random.pick(&[0, 0, 1, -1])),
        2 | 3 if vt.is_float() => float_bits(vt, random.pick(&FLOATS)),
        2 => random.pick(&[0, 1, -1, least, !least]),
        3 => random.below(vt.bits().into()) as i64,
        4 if vt.is_int() => random.next() as i64,
        _ => any(vt, random),
    };
    sign_extend(number, vt.bits())
}

/// Powers of two, masks, their neighbours and some others, in order.
fn landmarks(vt: Vt, tests: &[Test], random: &mut Random) -> Vec<i64> {
    let mut numbers: Vec<i64> = (0..64).map(|_| any(vt, random)).collect();
    if vt.is_float() {
        numbers.extend(FLOATS.map(|number| float_bits(vt, number)));
    } else {
        numbers.extend(-70..=70);
        for shift in 0..vt.bits() {
            let shifted = [1, 3, 0xff, random.next() as i64 & 0x7ff].map(|number| number << shift);
            let near = [-2, -1, 1, 2].map(|step| shifted[0].wrapping_add(step));
            numbers.extend(shifted.into_iter().chain(near).flat_map(|number| [number, number.wrapping_neg()]));
        }
    }
    numbers.extend(
        tests.iter().filter_map(|test| if let Test::Number { number, .. } = test { Some(number) } else { None }),
    );
    numbers.iter_mut().for_each(|number| *number = sign_extend(*number, vt.bits()));
    numbers.sort_unstable();
    numbers.dedup();
    numbers
}

/// Constants that pass `tests`, the telling ones first: the least, the greatest, and then those next to one that fails.
pub(super) fn constants(target: &Target, features: FeatureSet, vt: Vt, tests: &[Test]) -> Vec<i64> {
    let mut dag = Dag::default();
    let mut random = Random(0);
    let mut passes = |number: i64| {
        let constant = dag.constant(vt, number);
        let view = View { dag: &dag, features, uses: None };
        tests.iter().all(|&test| admits_constant(target, &view, test, constant))
    };
    let marks: Vec<_> = landmarks(vt, tests, &mut random).into_iter().map(|number| (number, passes(number))).collect();
    let mut edges = Vec::new();
    for pair in marks.windows(2).filter(|pair| pair[0].1 != pair[1].1) {
        let (mut inside, mut outside) = if pair[0].1 { (pair[0].0, pair[1].0) } else { (pair[1].0, pair[0].0) };
        while inside.abs_diff(outside) > 1 {
            let middle = inside.midpoint(outside);
            *(if passes(middle) { &mut inside } else { &mut outside }) = middle;
        }
        edges.push(inside);
    }
    let mut inner: Vec<i64> = marks.iter().filter(|mark| mark.1).map(|mark| mark.0).collect();
    let all = edges.iter().chain(&inner).copied();
    let ends: Vec<i64> = all.clone().min().into_iter().chain(all.max()).collect();
    edges.sort_by_cached_key(|_| random.next());
    inner.sort_by_cached_key(|&number| (number.unsigned_abs() > 1, random.next()));
    let mut seen = std::collections::BTreeSet::new();
    ends.into_iter().chain(edges).chain(inner).filter(|&number| seen.insert(number)).collect()
}
