//! Linker scripts. The tests of the command hold whole ones against GNU ld.

use proptest::prelude::*;

use crate::{Executable, failure, input, start};

const BOARD: &str = "MEMORY { rom (rx) : ORIGIN = 0x100, LENGTH = 1K  ram (!rx) : o = 0x8000, l = 256 }";

fn values<const N: usize>(program: &Executable, names: [&str; N]) -> [u64; N] {
    names.map(|name| program.address(name).unwrap_or_else(|| panic!("no `{name}`")))
}

#[test]
fn expressions_are_those_of_c_and_may_look_ahead() {
    let script = "a = 1 + 2 * 3 << 1 | 1; b = later ? -1 & 0xff : 1 / 0; c = ALIGN(5, 4) + MAX(010, 2K) % 7; c += 0Ah;
        d = DEFINED(later) * 2 + DEFINED(_start); later = SIZEOF(.text) + LOG2CEIL(5); PROVIDE(unused = absent);
        SECTIONS { .text 0x40 : { *(.text) inside = 1; . = 8; } }";
    let program = Executable::scripted([start("0")], script).unwrap();
    assert_eq!(values(&program, ["a", "b", "c", "d", "later", "inside"]), [15, 255, 22, 1, 11, 0x41]);
    assert_eq!(program.address("unused"), None);
}

#[test]
fn sections_follow_their_regions_and_images() {
    let object = ".data | .globl x | x: .short 7 | .section .fast, \"aw\" | .globl y | y: .short 8 | .comm z, 4, 2";
    let script = format!(
        "{BOARD} REGION_ALIAS(\"CODE\", rom) SECTIONS {{ .text : {{ *(.text) BYTE(1) . = ALIGN(4); SHORT(z) }} >CODE =0xab
        .data : {{ *(.data) }} >ram AT>rom  .fast : {{ *(.fast) }} >ram  .bss (NOLOAD) : ALIGN(16) {{ *(COMMON) }}
        first = LOADADDR(.data); second = LOADADDR(.fast); }}"
    );
    let program = Executable::scripted([start("x, y, z"), input("a.o", object)], &script).unwrap();
    assert_eq!(program.words("_start"), [0x8000, 0x8002, 0x8010, 0xab01, 0x8010]);
    assert_eq!(values(&program, ["first", "second"]), [0x10a, 0x10c]);
}

#[test]
fn patterns_choose_keep_and_order() {
    let section = |name: &str, word: u32| format!(".section {name}, \"a\" | .short {word} |");
    let inputs = [
        start("0"),
        input("dir/b.o", &(section(".t.2", 2) + &section(".t.1", 1) + &section(".u", 4) + &section(".unused", 9))),
        input("lib.a(a.o)", &(section(".u", 3) + &section(".v7", 6) + &section(".v", 5) + &section(".vx", 9))),
    ];
    let script = "SECTIONS { .text : { *(.text) } /DISCARD/ : { *(.vx) } .all : { all = .; KEEP(*(SORT(.t.*)))
        KEEP(*(EXCLUDE_FILE(b.o) .u)) KEEP(b.o(.u)) KEEP(*lib.a:(.v)) KEEP(a.o(.v[0-9x])) *(.unused) } }";
    assert_eq!(Executable::scripted(inputs, script).unwrap().words("all"), [1, 2, 3, 4, 5, 6]);
}

#[test]
fn a_script_overrides_a_symbol_or_only_provides_it() {
    let object = ".globl a, b | a = 1 | b = 2 | .section .text.h | .globl handler | handler: .short 0";
    let script = "a = a + 10; PROVIDE(b = 20); PROVIDE(c = handler); SECTIONS { .text : { *(.text*) } }";
    assert_eq!(
        Executable::scripted([start("a, b, c"), input("a.o", object)], script).unwrap().words("_start"),
        [11, 2, 6, 0]
    );
}

#[test]
fn orphans_stay_with_their_like() {
    let object = ".section .data.x | .globl x, y | x: .short 7 | .section mine, \"a\" | y: .short 8";
    let script =
        format!("{BOARD} SECTIONS {{ .text : {{ *(.text) }} >rom .data : {{ *(.data) end = .; }} >ram AT>rom }}");
    let program = Executable::scripted([start("x, y, end"), input("a.o", object)], &script).unwrap();
    assert_eq!(program.words("_start"), [0x8000, 0x106, 0x8002]);
}

#[test]
fn memory_alone_keeps_the_default_layout() {
    let program = Executable::scripted([start("x, __stack_top"), input("a.o", ".comm x, 2, 2")], BOARD).unwrap();
    assert_eq!((program.0.entry, program.words("_start")), (Some(0x100), vec![0x8000, 0x8100]));
}

#[test]
fn each_mistake_is_named_at_its_place() {
    let deep = format!("x = {}1;", "(".repeat(5000));
    for (script, column, message) in [
        ("SECTIONS { OVERLAY : { } }", 12, "`OVERLAY` is not supported"),
        ("x = DATA_SEGMENT_END(.);", 5, "`DATA_SEGMENT_END` is not supported"),
        ("SECTION { }", 1, "is not a command"),
        ("x = 1 y = 2;", 7, "expected `;`"),
        ("x = 1; /* open", 8, "this comment has no end"),
        ("x = 09;", 5, "not a number"),
        ("x = y;", 5, "`y` is not defined"),
        ("x = 4 / 0;", 5, "division by zero"),
        ("x = x + 1;", 1, "never settles"),
        ("ASSERT(1 > 2, \"too big\")", 1, "too big"),
        ("INCLUDE absent.ld", 9, "cannot find absent.ld"),
        ("SECTIONS { .a : { *(*) } >rom }", 27, "there is no region `rom`"),
        ("SECTIONS { .a : { crt0.o(.text) } }", 19, "no file `crt0.o`"),
        ("SECTIONS { .a : { *(*) . = 1; } }", 28, "backwards"),
        ("SECTIONS { .a 1M : { *(*) . += 1 << 40; } }", 12, "too large"),
        ("SECTIONS { .a : { *(*) } .b 1 : { BYTE(0) } }", 26, "overlaps `.a`"),
        ("SECTIONS { .a : { *(*) } .b : AT(1) { BYTE(0) } }", 26, "is loaded over `.a`"),
        ("MEMORY { m : o = 0, l = 1 } SECTIONS { .a : { *(*) } >m }", 40, "needs 2 bytes of m, which has 1"),
        ("MEMORY { m : o = 0, l = 9 } SECTIONS { .a : { *(*) } }", 40, "no region is named"),
        (&deep, 105, "at most"),
    ] {
        let error = failure(Executable::scripted([start("0")], script));
        let is_located = error.lines().any(|line| line.ends_with(&format!("a.ld:1:{column}")));
        assert!(error.contains(message) && is_located, "{script}\n{error}");
    }
    let inputs = [start("x"), input("a.o", ".data | .globl x | x: .short 0")];
    assert!(failure(Executable::scripted(inputs, "SECTIONS { /DISCARD/ : { *(.data) } }")).contains("discards `x`"));
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn a_damaged_script_is_linked_or_refused_with_a_message(cut in 0..230usize, length in 0..4usize, new in "[-*/(){}:;=.~\"0-9a ]{0,3}") {
        let mut script = format!("{BOARD} SECTIONS {{ .text : ALIGN(2) {{ KEEP(*(SORT(.te[a-z]t))) . += 2; LONG(end) }} >rom =0x1
            .data 0x8000 : AT(ADDR(.text) + 9) {{ *(.data) FILL(1) . = 4; }} end = . - 1; }}");
        script.replace_range(cut..cut + length, &new);
        let outcome = Executable::scripted([start("x"), input("a.o", ".data | .globl x | x: .short 1")], &script);
        prop_assert!(outcome.map_or_else(|error| !error.render(false).is_empty(), |it| it.0.entry.is_some()));
    }
}
