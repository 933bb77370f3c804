//! What `evaluate` computes.

use dagsmith_ops::{Op, evaluate, low_mask, sign_extend};
use proptest::prelude::*;

/// Every operation of two operands on Rust's integers of one width, or `None` where it is undefined.
macro_rules! built_in {
    ($signed:ty, $unsigned:ty, $a:expr, $b:expr) => {{
        let (a, b): ($signed, $signed) = ($a, $b);
        let (ua, ub) = (a as $unsigned, b as $unsigned);
        let amount = u32::try_from(ub).ok().filter(|&amount| amount < <$signed>::BITS);
        let signed = [
            (Op::Add, Some(a.wrapping_add(b))),
            (Op::Sub, Some(a.wrapping_sub(b))),
            (Op::Mul, Some(a.wrapping_mul(b))),
            (Op::MulHs, Some(((i128::from(a) * i128::from(b)) >> <$signed>::BITS) as $signed)),
            (Op::And, Some(a & b)),
            (Op::Or, Some(a | b)),
            (Op::Xor, Some(a ^ b)),
            (Op::Shl, amount.map(|amount| a << amount)),
            (Op::Sra, amount.map(|amount| a >> amount)),
            (Op::Rotl, Some(a.rotate_left(ub as u32))),
            (Op::Rotr, Some(a.rotate_right(ub as u32))),
            (Op::SMin, Some(a.min(b))),
            (Op::SMax, Some(a.max(b))),
            (Op::SAddSat, Some(a.saturating_add(b))),
            (Op::SSubSat, Some(a.saturating_sub(b))),
            (Op::SShlSat, amount.map(|amount| (0..amount).fold(a, |it, _| it.saturating_mul(2)))),
            (Op::SAddO, Some(a.overflowing_add(b).1.into())),
            (Op::SSubO, Some(a.overflowing_sub(b).1.into())),
            (Op::SMulO, Some(a.overflowing_mul(b).1.into())),
        ];
        let unsigned = [
            (Op::MulHu, Some(((u128::from(ua) * u128::from(ub)) >> <$signed>::BITS) as $unsigned)),
            (Op::UDiv, ua.checked_div(ub)),
            (Op::URem, ua.checked_rem(ub)),
            (Op::Srl, amount.map(|amount| ua >> amount)),
            (Op::UMin, Some(ua.min(ub))),
            (Op::UMax, Some(ua.max(ub))),
            (Op::UAddSat, Some(ua.saturating_add(ub))),
            (Op::USubSat, Some(ua.saturating_sub(ub))),
            (Op::UShlSat, amount.map(|amount| (0..amount).fold(ua, |it, _| it.saturating_mul(2)))),
            (Op::UAddO, Some(ua.overflowing_add(ub).1.into())),
            (Op::USubO, Some(ua.overflowing_sub(ub).1.into())),
            (Op::UMulO, Some(ua.overflowing_mul(ub).1.into())),
        ];
        // The one quotient that overflows may be anything.
        let divisions = [(Op::SDiv, a.checked_div(b)), (Op::SRem, a.checked_rem(b))];
        let divisions = divisions.into_iter().filter(move |_| (a, b) != (<$signed>::MIN, -1));
        let unsigned = unsigned.map(|(op, result)| (op, result.map(|it| it as $signed)));
        signed.into_iter().chain(unsigned).chain(divisions).map(|(op, result)| (op, result.map(i64::from)))
    }};
}

/// Mostly the numbers at which things go wrong.
fn number() -> impl Strategy<Value = i64> {
    prop_oneof![any::<i64>(), -2..70i64, (0..64u32, -1..=1i64).prop_map(|(bit, near)| (1i64 << bit).wrapping_add(near))]
}

#[test]
fn every_pair_of_bytes_gives_what_rust_gives() {
    for (a, b) in (i8::MIN..=i8::MAX).flat_map(|a| (i8::MIN..=i8::MAX).map(move |b| (a, b))) {
        for (op, wanted) in built_in!(i8, u8, a, b) {
            assert_eq!(evaluate(op, 8, &[a.into(), b.into()]), wanted, "{op:?} of {a} and {b}");
        }
    }
}

#[test]
fn what_is_no_integer_operation_has_no_value() {
    assert_eq!(evaluate(Op::FAdd, 32, &[1, 2]), None);
    assert_eq!(evaluate(Op::Load, 32, &[1]), None);
    assert_eq!(evaluate(Op::Add, 32, &[1]), None);
}

#[test]
fn an_operation_is_found_by_its_name() {
    for &op in Op::ALL {
        assert_eq!(Op::from_name(op.name()), Some(op));
    }
    assert_eq!(Op::from_name("add"), None);
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn words_give_what_rust_gives(a in number(), b in number()) {
        for (op, wanted) in built_in!(i64, u64, a, b) {
            prop_assert_eq!(evaluate(op, 64, &[a, b]), wanted, "{:?}", op);
        }
    }

    #[test]
    fn bits_are_counted_within_the_width(bits in 1..=64u32, value in number()) {
        let value = sign_extend(value, bits);
        let digits = format!("{:01$b}", value as u64 & low_mask(bits), bits as usize);
        let reversed: String = digits.chars().rev().collect();
        for (op, wanted) in [
            (Op::Ctpop, digits.matches('1').count() as i64),
            (Op::Ctlz, digits.find('1').unwrap_or(digits.len()) as i64),
            (Op::Cttz, reversed.find('1').unwrap_or(digits.len()) as i64),
            (Op::BitReverse, u64::from_str_radix(&reversed, 2).unwrap() as i64),
        ] {
            prop_assert_eq!(evaluate(op, bits, &[value]), Some(sign_extend(wanted, bits)), "{:?}", op);
        }
    }

    #[test]
    fn a_funnel_shift_is_a_window_on_both_operands(bits in 1..=64u32, high: i64, low: i64, amount in number()) {
        let operands = [high, low, amount].map(|it| sign_extend(it, bits));
        let ([high, low, amount], width) = (operands.map(|it| it as u64 & low_mask(bits)), bits as usize);
        let (digits, amount) = (format!("{high:0width$b}{low:0width$b}"), amount as usize % width);
        for (op, start) in [(Op::Fshl, amount), (Op::Fshr, width - amount)] {
            let window = u64::from_str_radix(&digits[start..start + width], 2).unwrap();
            prop_assert_eq!(evaluate(op, bits, &operands), Some(sign_extend(window as i64, bits)));
        }
    }

    #[test]
    fn what_is_said_to_commute_does(bits in 1..=64u32, a in number(), b in number()) {
        let (a, b) = (sign_extend(a, bits), sign_extend(b, bits));
        for &op in Op::ALL.iter().filter(|op| op.commutes()) {
            prop_assert_eq!(evaluate(op, bits, &[a, b]), evaluate(op, bits, &[b, a]), "{:?}", op);
        }
    }
}
