//! Wide integers against the built-in ones.

use dagsmith_base::Wide;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn arithmetic_wraps_at_the_width(bits in 1..=128u32, a: u128, b: u128, amount in 0..128u32) {
        let (wide, unused) = (|value| Wide::from_u128(bits, value), 128 - bits);
        let (signed, unsigned) = (|value: u128| (value << unused) as i128 >> unused, |value: u128| value << unused >> unused);
        prop_assert_eq!(wide(a).wrapping_add(&wide(b)), wide(a.wrapping_add(b)));
        prop_assert_eq!(wide(a).wrapping_sub(&wide(b)), wide(a.wrapping_sub(b)));
        prop_assert_eq!(wide(a).wrapping_mul(&wide(b)), wide(a.wrapping_mul(b)));
        prop_assert_eq!(wide(a).shifted_left(amount), wide(a << amount));
        prop_assert_eq!(wide(a).shifted_right(amount, false), wide(unsigned(a) >> amount));
        prop_assert_eq!(wide(a).shifted_right(amount, true), wide((signed(a) >> amount) as u128));
        prop_assert_eq!(wide(a).compare(&wide(b), true), signed(a).cmp(&signed(b)));
        prop_assert_eq!(wide(a).to_i64(), signed(a).try_into().ok());
        prop_assert_eq!(Wide::from_digits(bits, a.to_string().as_bytes(), 10), Some(wide(a)));
    }
}
