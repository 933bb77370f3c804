//! Value types, and accesses to memory.

use dagsmith_ops::{Access, Kind, Vt};
use proptest::prelude::*;

#[test]
fn types_have_the_names_of_llvm() {
    let types = [Vt::I1, Vt::F80, Vt::BF16.with_lanes(8), Vt::I64.with_lanes(1), Vt::F32.with_lanes(4).as_int()];
    assert_eq!(types.map(|vt| vt.to_string()), ["i1", "f80", "v8bf16", "v1i64", "v4i32"]);
    assert_eq!(types.map(Vt::bytes), [1, 10, 16, 8, 16]);
}

#[test]
fn the_largest_type_fits() {
    let vt = Vt::int(Vt::MAX_BITS).with_lanes(Vt::MAX_LANES);
    assert_eq!((vt.kind(), vt.bits(), vt.lanes()), (Kind::Int, Vt::MAX_BITS, Vt::MAX_LANES));
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn lanes_and_elements_change_apart(bits in 1..=Vt::MAX_BITS, lanes in 1..=Vt::MAX_LANES) {
        let integers = Vt::int(bits).with_lanes(lanes);
        let floats = integers.with_element(Vt::F16);
        prop_assert_eq!((integers.element(), integers.total_bits()), (Vt::int(bits), bits * lanes));
        prop_assert_eq!((floats.element(), floats.lanes()), (Vt::F16, lanes));
        prop_assert!(floats.is_float() && integers.is_int() && !integers.is_scalar_int());
        prop_assert_eq!(floats.with_bits(bits), integers);
    }

    #[test]
    fn a_piece_has_the_alignment_that_is_certain(align_log2 in 0..8u32, offset in 0..300u64) {
        let align = 1 << align_log2;
        let certain = (1..=align).rfind(|it| align % it == 0 && offset % it == 0);
        prop_assert_eq!(Some(Access::new(Vt::I128, align).piece(Vt::I8, offset).align()), certain);
    }
}
