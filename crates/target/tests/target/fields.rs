//! How an address gets into the bits of an instruction.

use dagsmith_target::object::{BitRun, FieldError, FixupInfo, ModifierInfo, Range};
use proptest::prelude::*;

/// An even distance of nine signed bits, whose upper half lies below its lower half.
fn scattered(is_big_endian: bool) -> FixupInfo {
    let runs = vec![BitRun { value_bit: 1, word_bit: 12, len: 4 }, BitRun { value_bit: 5, word_bit: 2, len: 4 }];
    FixupInfo { size: 2, is_big_endian, runs, range: Range::Signed, ..FixupInfo::default() }
}

#[test]
fn a_value_that_does_not_fit_changes_nothing() {
    let mut bytes = [0xaa, 0x55];
    let beyond = |value| Err(FieldError::OutOfRange { value, min: -256, max: 255 });
    assert_eq!(scattered(false).write(256, &mut bytes), beyond(256));
    assert_eq!(scattered(false).write(-258, &mut bytes), beyond(-258));
    assert_eq!(scattered(false).write(3, &mut bytes), Err(FieldError::Misaligned { value: 3, multiple: 2 }));
    assert_eq!(bytes, [0xaa, 0x55]);
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn only_the_bits_of_the_field_change(half in -128..128i64, before: u16, is_big_endian: bool) {
        let to_bytes = if is_big_endian { u16::to_be_bytes } else { u16::to_le_bytes };
        let mut bytes = to_bytes(before);
        scattered(is_big_endian).write(2 * half, &mut bytes).unwrap();
        let (low, high) = (half as u16 & 15, half as u16 >> 4 & 15);
        prop_assert_eq!(bytes, to_bytes(before & 0x0fc3 | low << 12 | high << 2));
    }

    #[test]
    fn a_rounded_upper_part_and_a_signed_lower_part_add_up(address in -0x7000_0000..0x7000_0000i64, shift in 1..24u8) {
        let upper = ModifierInfo { shift, is_rounded: true, is_signed: true, reach: 32, ..ModifierInfo::default() };
        let lower = ModifierInfo { width: shift, is_signed: true, ..ModifierInfo::default() };
        prop_assert_eq!((upper.part_of(address).unwrap() << shift) + lower.part_of(address).unwrap(), address);
        prop_assert!(upper.part_of(address + (1 << 32)).is_err());
    }
}
