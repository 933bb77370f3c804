//! Where a convention puts arguments. m16 has three registers for them, and then slots of two bytes.

use std::sync::LazyLock;

use dagsmith_target::calling::{Assignment, Machine, Passed, Place};
use dagsmith_target::{FeatureSet, Target};
use ops::Vt;
use proptest::prelude::*;
use smallvec::{SmallVec, smallvec};

static M16: LazyLock<Target> = LazyLock::new(|| crate::compile(crate::M16));

/// A machine on which everything is made of 16-bit words.
struct Words;

impl Machine for Words {
    fn features(&self) -> FeatureSet {
        M16.features.default
    }

    fn part_types(&mut self, vt: Vt) -> SmallVec<[Vt; 4]> {
        smallvec![Vt::I16; vt.total_bits().div_ceil(16) as usize]
    }
}

/// The place of each word, and the bytes of stack that they take.
fn places(arguments: impl IntoIterator<Item = Passed>, is_variadic: bool) -> (Vec<Place>, u32) {
    let convention = &M16.calling.conventions[M16.calling.default_convention().unwrap()];
    let mut assignment = Assignment::new(0);
    for argument in arguments {
        assert!(assignment.add(&M16, &mut Words, convention.arguments, is_variadic, argument));
    }
    (assignment.pieces.iter().map(|piece| piece.place).collect(), assignment.stack_bytes)
}

fn integer(bits: u32) -> Passed {
    Passed { vt: Vt::int(bits), ..Passed::default() }
}

fn register(name: &str) -> Place {
    Place::Register(M16.registers.named(name).unwrap())
}

#[test]
fn variable_arguments_pass_over_free_registers() {
    let arguments = [integer(16), Passed { is_unnamed: true, ..integer(32) }];
    assert_eq!(places(arguments, true), (vec![register("r0"), Place::Stack(0), Place::Stack(2)], 4));
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn words_fill_the_registers_and_then_the_stack(widths in prop::collection::vec(3..=6u32, 0..8)) {
        let widths = widths.into_iter().map(|log2| 1u32 << log2);
        let words: u32 = widths.clone().map(|bits| bits.div_ceil(16)).sum();
        let slots = (0..).map(|slot| Place::Stack(2 * slot));
        let wanted = ["r0", "r1", "r2"].map(register).into_iter().chain(slots).take(words as usize).collect();
        prop_assert_eq!(places(widths.map(integer), false), (wanted, 2 * words.saturating_sub(3)));
    }
}
