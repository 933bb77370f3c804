//! Variants of m16, each with the oddity of some real CPU, run compiled programs.

use crate::{Place, project};

const PROGRAMS: [&str; 3] =
    [include_str!("programs/calls.ll"), include_str!("programs/control.ll"), include_str!("programs/intrinsics.ll")];

/// Each edit is a text of `m16.td` and what replaces it.
fn variant(edits: &[(&str, &str)], addition: &str) -> Place {
    let mut text = std::fs::read_to_string(project("targets/m16.td")).unwrap();
    for (old, new) in edits {
        assert!(text.contains(old), "{old}");
        text = text.replace(old, new);
    }
    Place::with(&[("cpu.td", &(text + addition)), ("check.ll", include_str!("programs/check.ll"))])
}

#[track_caller]
fn runs(place: &Place, programs: &[&str]) {
    for program in programs {
        place.write("main.ll", program.replace("musttail", "tail"));
        place.ok("run --target cpu.td main.ll check.ll --max-steps 10000000");
    }
}

#[test]
fn big_endian() {
    let edits = [
        ("let PointerWidth = 16;", "let PointerWidth = 16; let isBigEndian = true;"),
        ("{label, 0b1110, links, 0b10000000000}", "{0b1110, links, 0b10000000000, label}"),
    ];
    let bytes = r#"
        @number = global i64 72623859790382856  ; the bytes 1 to 8
        @format = constant [17 x i8] c"%d %x %lx %llx%s\00"
        @end = constant [2 x i8] c".\00"
        declare void @printf(ptr, ...)
        define i16 @main() {
          %byte = load i8, ptr @number  %first = zext i8 %byte to i16
          %word = load i16, ptr @number  %odd = load i24, ptr @number  %long = zext i24 %odd to i32
          %lanes = load <4 x i16>, ptr @number  %cleared = insertelement <4 x i16> %lanes, i16 0, i32 3
          %all = bitcast <4 x i16> %cleared to i64
          call void (ptr, ...) @printf(ptr @format, i16 %first, i16 %word, i32 %long, i64 %all, ptr @end)
          ret i16 0
        }"#;
    let place = variant(&edits, "");
    place.write("bytes.ll", bytes);
    assert_eq!(place.ok("run --target cpu.td bytes.ll"), "1 102 10203 102030405060000.");
    runs(&place, &PROGRAMS);
}

#[test]
fn delay_slots() {
    let edits = [
        ("isBranch = true, isTerminator = true in", "isBranch = true, isTerminator = true, hasDelaySlot = true in"),
        ("isCall = true, Defs", "isCall = true, hasDelaySlot = true, Defs"),
        ("isReturn = true, isTerminator", "isReturn = true, hasDelaySlot = true, isTerminator"),
        ("past_end), (JMP", "past_end), (MOV R0, R0), (JMP"),
        ("call __start", "call __start\nnop"),
    ];
    runs(&variant(&edits, "def : NoOperation<[(MOV R0, R0)]>;"), &PROGRAMS);
}

#[test]
fn separate_memories_for_code_and_data() {
    let edits =
        [("def : Memory<0x0000, 0xFF00>;", "def : ROM<0, 0x10000> { let hasData = false; } def : RAM<0, 0x4000>;")];
    runs(&variant(&edits, ""), &PROGRAMS);
}

#[test]
fn a_program_counter_that_counts_words() {
    let edits = [
        ("def address : UImm<i16, 16>;", "def address : UImm<i16, 16>; def codeAddress : UImm<i16, 17, 1>;"),
        ("(ins address:$label)", "(ins codeAddress:$label)"),
        ("bits<16> label;\n  bits<32> Inst = {label,", "bits<17> label;\n  bits<32> Inst = {label{16-1},"),
    ];
    let place = variant(&edits, "");
    runs(&place, &PROGRAMS);
    place.write("far.s", ".globl _start\n_start: jmpf end\nend: trap");
    place.ok("asm far.s --target cpu.td -o far.o");
    assert_eq!(place.ok("link far.o --target cpu.td --format readmemh -o -"), "e400\n0002\n0000\n");
}
