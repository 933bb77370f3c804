//! Condition codes, on every way in which two operands can compare.

use std::cmp::Ordering::{self, Equal, Greater, Less};

use dagsmith_ops::{CondCode, Constraint, Op};

const ORDERS: [Option<Ordering>; 4] = [Some(Less), Some(Equal), Some(Greater), None];
const NUMBERS: [i64; 5] = [i64::MIN, -1, 0, 1, i64::MAX];

#[test]
fn integers_compare_as_in_rust() {
    for (a, b) in NUMBERS.into_iter().flat_map(|a| NUMBERS.map(|b| (a, b))) {
        let (ua, ub) = (a as u64, b as u64);
        let wanted = [a == b, a != b, a < b, a <= b, a > b, a >= b, ua < ub, ua <= ub, ua > ub, ua >= ub];
        assert_eq!(CondCode::INTEGER.map(|code| code.compare(a, b)), wanted, "{a} and {b}");
        for code in CondCode::INTEGER {
            assert_eq!(code.inverted(false).compare(a, b), !code.compare(a, b), "{code:?}");
            assert_eq!(code.unsigned().compare(a, b), code.holds(Some(ua.cmp(&ub))), "{code:?}");
            assert_eq!(code.signed().compare(a, b), code.holds(Some(a.cmp(&b))), "{code:?}");
        }
    }
}

#[test]
fn swapping_and_inverting_keep_their_meaning_for_nans() {
    for (code, order) in CondCode::ALL.into_iter().flat_map(|code| ORDERS.map(|order| (code, order))) {
        assert_eq!(code.swapped().holds(order.map(Ordering::reverse)), code.holds(order), "{code:?}");
        if !code.is_signed() && !code.is_equality() {
            assert_eq!(code.inverted(true).holds(order), !code.holds(order), "{code:?}");
        }
    }
}

#[test]
fn a_code_survives_as_a_name_a_number_and_a_constraint() {
    for code in CondCode::ALL {
        assert_eq!(CondCode::from_name(code.name()), Some(code));
        assert_eq!(CondCode::from_number(code as u32), Some(code));
    }
    let comparisons = CondCode::ALL.map(|code| [false, true].map(|signals| Constraint::Compare { code, signals }));
    for constraint in Op::ALL.iter().map(|&op| Constraint::Compute(op)).chain(comparisons.into_iter().flatten()) {
        assert_eq!(Constraint::from_data(constraint.data()), constraint);
    }
}
