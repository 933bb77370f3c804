//! The predicates of `icmp` and `fcmp`, each from its definition.

use std::cmp::Ordering;

use base::Wide;
use ir::Type;
use ops::CondCode::{
    self, Eq, Ge, Gt, Le, Lt, Ne, Oeq, Oge, Ogt, Ole, Olt, One, Ord, Ueq, Uge, Ugt, Ule, Ult, Une, Uno,
};

use super::floats;

/// Compares two lanes of type `ty`.
pub fn apply(predicate: CondCode, ty: Type, left: &Wide, right: &Wide) -> bool {
    let order = match ty.is_float() {
        true => floats::order(ty, left, right),
        false => Some(left.compare(right, matches!(predicate, Gt | Ge | Lt | Le))),
    };
    order.map_or(matches!(predicate, Uno | Ueq | Ugt | Uge | Ult | Ule | Une), |order| admits(predicate, order))
}

fn admits(predicate: CondCode, order: Ordering) -> bool {
    match predicate {
        Eq | Oeq | Ueq => order.is_eq(),
        Ne | One | Une => order.is_ne(),
        Gt | Ogt | Ugt => order.is_gt(),
        Ge | Oge | Uge => order.is_ge(),
        Lt | Olt | Ult => order.is_lt(),
        Le | Ole | Ule => order.is_le(),
        Ord => true,
        Uno => false,
    }
}
