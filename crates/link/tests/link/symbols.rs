//! Which definition a symbol means, and which inputs and sections are kept.

use dagsmith_link::{Input, Role};
use proptest::prelude::*;

use crate::{Executable, failure, input, start};

fn definition(file: &str, binding: &str, number: u64) -> Input {
    input(file, &format!(".data | .{binding} value | value: .short {number}"))
}

fn with_role(mut input: Input, role: Role) -> Input {
    input.role = role;
    input
}

#[test]
fn two_strong_definitions_are_an_error_that_names_both() {
    let inputs = [start("value"), definition("a.o", "globl", 1), definition("b.o", "globl", 2)];
    assert!(failure(Executable::new(inputs)).contains("`value` is defined in both a.o and b.o"));
}

#[test]
fn a_missing_symbol_is_an_error_unless_it_is_weak() {
    let message = failure(Executable::new([start("absent")]));
    assert!(message.contains("`absent` is not defined") && message.contains("`_start` of start.o"), "{message}");
    assert_eq!(Executable::new([start("absent + 5 | .weak absent")]).unwrap().words("_start"), [5]);
}

#[test]
fn a_member_is_linked_only_if_something_needs_it() {
    let member = |name: &str, needs: &str| {
        let assembly = format!(".section .data.{name}, \"awR\" | .globl {name} | {name}: .short {needs}");
        with_role(input(name, &assembly), Role::Member)
    };
    let inputs = [member("second", "0"), start("first"), member("first", "second"), member("spare", "absent")];
    let program = Executable::new(inputs).unwrap();
    assert_eq!(["first", "second", "spare"].map(|name| program.address(name).is_some()), [true, true, false]);
}

#[test]
fn a_section_is_dropped_unless_it_is_used_or_retained() {
    let section =
        |name: &str, flags: &str| format!(".section .x.{name}, \"{flags}\" | .globl {name} | {name}: .short 1 |");
    let sections = [section("used", "a"), section("retained", "aR"), section("unused", "a")].concat();
    let program = Executable::new([start("used"), input("a.o", &sections)]).unwrap();
    assert_eq!(["used", "retained", "unused"].map(|name| program.address(name).is_some()), [true, true, false]);
}

#[test]
fn the_first_of_two_groups_wins() {
    let group =
        |number| format!(".section .data.v, \"awG\", @progbits, value, comdat | .globl value | value: .short {number}");
    let program = Executable::new([start("value"), input("a.o", &group(1)), input("b.o", &group(2))]).unwrap();
    assert_eq!(program.words("value"), [1]);
}

#[test]
fn a_common_symbol_gets_the_largest_size_and_alignment() {
    let inputs = [start("shared"), input("a.o", ".comm shared, 4, 32"), input("b.o", ".comm shared, 40, 2")];
    let program = Executable::new(inputs).unwrap();
    let [shared, end] = ["shared", "__bss_end"].map(|name| program.address(name).unwrap());
    assert_eq!((shared % 32, end - shared), (0, 40));
}

proptest! {
    #![proptest_config(crate::seeded())]

    /// The definitions are numbered by their strength.
    #[test]
    fn the_strongest_definition_wins_in_any_order(
        strengths in prop::sample::subsequence(vec![0, 1, 2, 3u64], 1..=4).prop_shuffle(),
    ) {
        let define = |&strength: &u64| {
            let role = if strength < 2 { Role::Fallback } else { Role::Object };
            with_role(definition("a.o", ["weak", "globl"][strength as usize % 2], strength), role)
        };
        let program = Executable::new(strengths.iter().map(define).chain([start("value")])).unwrap();
        prop_assert_eq!(Some(program.words("value")[0]), strengths.into_iter().max());
    }
}
