//! Where sections go, and what their fields then hold.

use proptest::prelude::*;
use target::system::Memory;

use crate::{Executable, failure, input, start};

fn rom_and_ram(rom_size: u64) -> [Memory; 2] {
    let rom = Memory {
        name: "Flash".into(),
        origin: 0x100,
        size: rom_size,
        has_code: true,
        has_data: true,
        is_writable: false,
    };
    [rom.clone(), Memory { name: "Ram".into(), origin: 0x8000, size: 0x100, has_code: false, is_writable: true, ..rom }]
}

#[test]
fn variables_live_in_ram_and_start_out_in_rom() {
    let inputs = || [start("value"), input("a.o", ".data | .globl value | value: .short 7")];
    let program = Executable::in_memories(inputs(), &rom_and_ram(4)).unwrap();
    assert_eq!((program.0.entry, program.words("_start")), (Some(0x100), vec![0x8000]));
    assert_eq!(["__data_load", "__stack_top"].map(|name| program.address(name)), [Some(0x102), Some(0x8100)]);
    assert!(
        failure(Executable::in_memories(inputs(), &rom_and_ram(3))).contains("needs 4 bytes of Flash, which has 3")
    );
}

#[test]
fn constructors_are_sorted_by_priority_in_both_spellings() {
    let tables = ".section .init_array | .short 5 | .section .init_array.200 | .short 4
        .section .ctors.65434, \"aw\" | .short 3, 2 | .section .init_array.7 | .short 1";
    let program = Executable::new([start("0"), input("a.o", tables)]).unwrap();
    assert_eq!(program.words("__init_array_start"), [1, 2, 3, 4, 5]);
}

#[test]
fn a_field_that_is_too_small_is_an_error() {
    let inputs = [start("0 | .byte value"), input("a.o", ".data | .zero 300 | .globl value | value: .short 0")];
    assert!(failure(Executable::new(inputs)).contains("cannot reach `value`"));
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn pieces_are_aligned_apart_and_found_by_their_users(
        pieces in prop::collection::vec(("text|rodata|data|bss", 0..6u32, 1..40u64), 1..8),
    ) {
        let names: Vec<_> = (0..pieces.len()).map(|number| format!("piece{number}")).collect();
        let inputs = names.iter().zip(&pieces).map(|(name, (section, align_log2, size))| {
            input(name, &format!(".section .{section} | .p2align {align_log2} | .globl {name} | {name}: .zero {size}"))
        });
        let program = Executable::new(inputs.chain([start(&names.join(", "))])).unwrap();
        let mut extents = vec![];
        for ((name, (_, align_log2, size)), address) in names.iter().zip(&pieces).zip(program.words("_start")) {
            prop_assert_eq!((program.address(name), address % (1 << align_log2)), (Some(address), 0));
            extents.push((address, address + size));
        }
        extents.sort_unstable();
        prop_assert_eq!(extents.len(), pieces.len());
        prop_assert!(extents.is_sorted_by(|earlier, later| earlier.1 <= later.0));
    }
}
