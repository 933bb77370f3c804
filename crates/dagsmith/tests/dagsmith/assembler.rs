//! `asm` and `disasm`.

use object::{Object, ObjectSection, ObjectSymbol};

use crate::Place;

fn assemble(target: &str, text: &str) -> Place {
    let place = Place::with(&[("a.s", text), ("part.inc", ".equ INCLUDED, 7\n")]);
    place.ok(&format!("asm a.s --target {target} -o a.o"));
    place
}

fn section(target: &str, text: &str, name: &str) -> Vec<u8> {
    let bytes = assemble(target, text).read("a.o");
    object::File::parse(&*bytes).unwrap().section_by_name(name).unwrap().data().unwrap().to_vec()
}

fn code(text: &str) -> Vec<u8> {
    section("x86_64", text, ".text")
}

#[test]
fn expressions_have_the_precedences_of_gnu_as() {
    assert_eq!(
        code(".byte 1 + 2 * 3, 1 + 2 & 2, 1 << 2 + 1, -(3 > 2), ~0, !5, 'a', 010, 0b11, 7 % 4"),
        [7, 3, 5, 1, 255, 0, 97, 8, 3, 3]
    );
}

#[test]
fn comments_and_blanks_of_every_kind_are_passed_over() {
    assert_eq!(code("\u{feff}\u{a0} nop # a\r\n/* b\n */ ret // c\r\n"), [0x90, 0xc3]);
}

#[test]
fn data_directives() {
    let text = r#".short 0x102; .long -2; .asciz "a\n\101;#"; .fill 2, 2, 3; .uleb128 300; .sleb128 -65; .float 1.0"#;
    assert_eq!(
        code(text),
        [2, 1, 254, 255, 255, 255, b'a', 10, b'A', b';', b'#', 0, 3, 0, 3, 0, 0xac, 2, 0xbf, 0x7f, 0, 0, 0x80, 0x3f]
    );
}

#[test]
fn arithmetic_on_labels_waits_for_the_layout() {
    let text =
        "start: .byte (end - start) / 2, LATER; .uleb128 end - start; .balign 8, 9; .org start + 10, 1\nend: LATER = 4";
    assert_eq!(code(text), [5, 4, 10, 9, 9, 9, 9, 9, 1, 1]);
}

#[test]
fn macros_repetition_conditions_and_includes() {
    let text = r#"
        .include "part.inc"
        .macro count from, to=3
        .if \from <= \to
        .byte \from
        count \from + 1, to=\to
        .endif
        .endm
        count 1
        .irp n, 8, 9; .rept 2; .byte \n; .endr; .endr
        .ifndef INCLUDED; .error "no"; .elseif INCLUDED == 7; .byte 7; .else; .byte 0; .endif"#;
    assert_eq!(code(text), [1, 2, 3, 8, 8, 9, 9, 7]);
}

#[test]
fn a_branch_grows_only_when_it_must() {
    assert_eq!(code("jmp 1f; .zero 127; 1:")[..2], [0xeb, 127]);
    assert_eq!(code("jmp 1f; .zero 128; 1:")[..5], [0xe9, 128, 0, 0, 0]);
    assert_eq!(code("1: .zero 126; jne 1b")[126..], [0x75, 0x80]);
    // The second one's growth pushes the first out of reach.
    assert_eq!(code("jmp 1f; jmp 2f; .zero 124; 1: .zero 200; 2:")[..6], [0xe9, 129, 0, 0, 0, 0xe9]);
}

#[test]
fn a_far_branch_is_inverted_over_a_jump_that_grows_in_turn() {
    let place = assemble("m16", "f: bz r1, near\n bz r1, far\n .zero 600\nnear: .zero 5000\nfar: ret");
    let listing = place.ok("disasm a.o --target m16");
    insta::assert_snapshot!(listing.lines().take(7).collect::<Vec<_>>().join("\n"));
}

#[test]
fn symbols_sections_and_relocations_reach_the_object() {
    let text = r#"
        .globl f; .type f, @function
        f: call g; movq v@GOTPCREL(%rip), %rax; leaq .Ltext(%rip), %rdi; movl %fs:t@tpoff, %eax
        .size f, . - f
        .weak alias; .set alias, f
        .pushsection .rodata.own, "aG", @progbits, group, comdat
        .Ltext: .long f - .
        .popsection
        ret
        .comm shared, 8; .lcomm own, 16
        .section .tbss, "awT", @nobits
        t: .zero 4"#;
    let place = assemble("x86_64", text);
    let bytes = place.read("a.o");
    let file = object::File::parse(&*bytes).unwrap();
    let symbols =
        file.symbols().map(|it| format!("{} {:?} {:?} {}\n", it.name().unwrap(), it.kind(), it.scope(), it.size()));
    let relocations = file
        .sections()
        .flat_map(|it| it.relocations())
        .map(|(at, it)| format!("{at} {:?} {}\n", it.flags(), it.addend()));
    insta::assert_snapshot!(symbols.chain(relocations).collect::<String>() + &place.ok("disasm a.o --target x86_64"));
}

#[test]
fn unwind_rules_are_encoded_at_their_addresses() {
    let text = ".cfi_startproc; push %rbp; .cfi_adjust_cfa_offset 8; .cfi_rel_offset %rbp, 0; ret; .cfi_endproc";
    let table = section("x86_64", text, ".eh_frame");
    // The size of the function, no augmentation, one byte on, the frame 16 away, and register 6 two slots below it.
    assert_eq!(table[36..46], [2, 0, 0, 0, 0, 0x41, 0x0e, 16, 0x86, 2]);
}

#[test]
fn printed_assembly_gives_the_same_code() {
    let module = "@table = global [2 x ptr] [ptr @f, ptr null]
        define i32 @f(i32 %n) { %c = icmp eq i32 %n, 0  br i1 %c, label %a, label %b
        a: ret i32 7
        b: %m = sub i32 %n, 1  %p = load ptr, ptr @table  %r = call i32 %p(i32 %m)  %s = add i32 %r, %n  ret i32 %s }";
    let place = Place::with(&[("f.ll", module)]);
    for target in ["x86_64", "riscv64", "m16"] {
        place.ok(&format!("compile f.ll --target {target} -o direct.o"));
        place.ok(&format!("compile f.ll --target {target} --emit asm -o f.s"));
        place.ok(&format!("asm f.s --target {target} -o through.o"));
        let [direct, through] = ["direct.o", "through.o"].map(|name| {
            object::File::parse(&*place.read(name)).unwrap().section_by_name(".text").unwrap().data().unwrap().to_vec()
        });
        assert_eq!(direct, through, "{target}");
    }
}

#[test]
fn each_mistake_is_located() {
    let mistakes = [
        "movl %eax, %rbx",
        ".byte 256",
        ".byte 1 / 0",
        "x: nop; x: nop",
        "jmp .Lnowhere",
        "jrcxz 1f; .zero 200; 1:",
        ".long outside * 2",
        ".bytes 1",
        ".ascii \"open",
        ".bss; .byte 1",
        ".zero 4; .org 2",
        "a: .zero b - a + 1; b:",
        ".macro m; m; .endm; m",
        ".macro m x; .byte \\x y; .endm; m 1",
        ".if 1",
        ".cfi_startproc",
        ".popsection",
    ];
    let report = mistakes.map(|text| {
        let place = Place::with(&[("a.s", text)]);
        let error = place.error("asm a.s --target x86_64 -o a.o");
        assert!(!place.path("a.o").exists());
        format!("{text}\n  {}\n", error.lines().take(2).collect::<String>())
    });
    insta::assert_snapshot!(report.concat());
}

#[test]
fn an_object_names_the_extensions_that_its_functions_use() {
    let place = Place::with(&[
        ("plain.ll", "define void @f() { ret void }"),
        ("vectors.ll", r#"define void @f() "target-features"="+v" { ret void }"#),
    ]);
    let base = "rv64i2p1_m2p0_a2p1_f2p2_d2p2_c2p0";
    for (name, wanted) in [("plain", format!("{base}_zicsr")), ("vectors", format!("{base}_v1p0_zicsr"))] {
        place.ok(&format!("compile {name}.ll --target riscv64 -o f.o"));
        assert!(String::from_utf8_lossy(&place.read("f.o")).contains(&wanted), "{name}");
    }
}

#[test]
fn wide_numbers_floats_and_padding() {
    let text =
        ".octa 0x0102030405060708090a0b0c0d0e0f10, -2; .float 0f-1.5; .string16 \"a\"; .nops 3, 2; .byte 1UL, 'a";
    let wanted = [&[16, 15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 254][..], &[255; 15], &[0, 0, 0xc0, 0xbf]];
    assert_eq!(code(text), [&wanted.concat()[..], &[97, 0, 0, 0, 0x66, 0x90, 0x90, 1, 97]].concat());
}

#[test]
fn subsections_follow_in_the_order_of_their_numbers() {
    assert_eq!(
        code(".text 2; 1: .byte 3; .subsection 1; .byte 2; .previous; .byte 4; .text; 2: .byte 1b - 2b"),
        [2, 2, 3, 4]
    );
}

#[test]
fn alternate_macros_and_arguments_with_several_statements() {
    let text = r#"
        .macro twice what; \what; \what; .endm
        TWICE ".byte 1; .byte 2"
        .altmacro
        .macro item n, text
        LOCAL here
        here: .byte 1&n, text
        .endm
        item %2+3, <7, 8>
        item 0, 9
        .ifc a b, a b; .byte 6; .endif"#;
    assert_eq!(code(text), [1, 2, 1, 2, 15, 7, 8, 10, 9, 6]);
}

#[test]
fn a_name_can_be_set_again_and_to_a_register() {
    assert_eq!(
        code("a: x = .; .byte x - a; x = .; .byte x - a; r = %rax; s = r; r = %rcx; push s; push r"),
        [0, 1, 0x50, 0x51]
    );
}

#[test]
fn risc_v_pseudo_instructions_and_options() {
    let words = |text: &str| -> Vec<u32> {
        let bytes = section("riscv64", &format!(".option norvc; {text}"), ".text");
        bytes.chunks(4).map(|word| u32::from_le_bytes(word.try_into().unwrap())).collect()
    };
    assert_eq!(words("li a0, 0x12345"), [0x0001_2537, 0x3455_051b]);
    assert_eq!(words("li a0, 0x80000001"), [0x0010_0513, 0x01f5_1513, 0x0015_0513]);
    assert_eq!(
        words("la a0, x; .option push; .option pic; la a0, x; .option pop"),
        [0x517, 0x0005_0513, 0x517, 0x0005_3503]
    );
    assert_eq!(words("csrr a0, mhartid; csrw pmpaddr3, 1; sfence.vma"), [0xf140_2573, 0x3b30_d073, 0x1200_0073]);
    assert_eq!(words("sext.b a0, a0; .option arch, -zbb; sext.b a0, a0"), [0x6045_1513, 0x0385_1513, 0x4385_5513]);
    assert_eq!(words(".insn r CUSTOM_0, 1, 2, a0, fa1, a2; .insn 0x13"), [0x04c5_950b, 0x13]);
}

#[test]
fn fillers_may_be_wider_than_a_byte() {
    let text = ".byte 1; .balignw 8, 0x203; .dcb.w 2, 4; .p2alignl 4, -2; .ds.w 1";
    assert_eq!(code(text), [1, 0, 3, 2, 3, 2, 3, 2, 4, 0, 4, 0, 254, 255, 255, 255, 0, 0]);
    assert_eq!(code("ret; .align 4, 0x90"), code("ret; .align 4"));
    assert_eq!(section("x86_64", ".data; .byte 1; .align 4, 0x90", ".data"), [1, 0x90, 0x90, 0x90]);
}

#[test]
fn a_warning_is_shown_and_the_object_is_made() {
    let module = "module asm \".warning \\22old\\22\"";
    let place = Place::with(&[("a.s", "nop\n.warning \"old\"\n"), ("a.ll", module)]);
    for command in ["asm a.s", "compile a.ll"] {
        let ran = place.run(&format!("{command} --target x86_64 -o a.o"));
        assert!(ran.status == Some(0) && ran.err.starts_with("warning: old"), "{}", ran.err);
    }
}

#[test]
fn the_constraint_v_reaches_the_registers_that_the_cpu_has() {
    let (types, outputs) = (["<4 x float>"; 20].join(", "), ["=v"; 20].join(","));
    let call = format!("%all = call {{{types}}} asm sideeffect \"\", \"{outputs}\"()");
    let place = Place::with(&[("a.ll", &format!("define void @f() {{\n{call}\nret void\n}}"))]);
    place.ok("compile a.ll --target x86_64 --cpu x86-64-v4 -o a.o");
    place.error("compile a.ll --target x86_64 --cpu x86-64-v3 -o a.o");
}

#[test]
fn unwind_rules_go_where_they_are_sent_and_symbols_take_marks() {
    let text = ".cfi_sections .debug_frame\n.globl f\n.variant_cc f\nf: .cfi_startproc\nret\n.cfi_endproc";
    let bytes = assemble("riscv64", text).read("a.o");
    let file = object::File::parse(&*bytes).unwrap();
    assert_eq!([".debug_frame", ".eh_frame"].map(|name| file.section_by_name(name).is_some()), [true, false]);
    assert!(matches!(file.symbol_by_name("f").unwrap().flags(), object::SymbolFlags::Elf { st_other: 0x80, .. }));
}
