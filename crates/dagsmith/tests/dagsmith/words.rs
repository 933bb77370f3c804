//! Memory that counts words.

use crate::driver::script;
use crate::{Place, project};

/// An accumulator machine in the manner of the PDP-8, with words of `@BITS@` bits. Its addresses have 8.
const MACHINE: &str = r#"
include "prelude.td"
def CPU : Target { let PointerWidth = 9; let isBigEndian = @BIG@; }
def : WordAddressing<@BITS@>;
def iWord : ValueType<"int", @BITS@>;
def AC : Register<"ac">;
def Accumulator : RegisterClass<"", [iWord], 8, (add AC)>;
def address : UImm<i16, 9>;
def distance : PCRel<OtherVT, 9> { let PCOffset = 1; }
class Format<bits<3> opcode, Operand kind, string name, code semantics> : Instruction {
  let OutOperandList = (outs);
  let InOperandList = (ins kind:$at);
  let AsmString = name#" $at";
  let Semantics = semantics;
  bits<9> at;
  bits<@BITS@> Inst = 0;
  let Inst{11-0} = {opcode, at};
}
def TAD : Format<1, address, "tad", "AC += load<@BITS@>(at);">;
def DCA : Format<2, address, "dca", "store<@BITS@>(at, AC); AC = 0;">;
def TAI : Format<3, address, "tai", "AC += load<@BITS@>(load<@BITS@>(at));">;
def BNZ : Format<4, distance, "bnz", "if (AC != 0) NextPC = at;">;
def ISZ : Format<5, address, "isz", "store<@BITS@>(at, load<@BITS@>(at) + 1);">;
def TOP : Format<6, address, "top", "AC = load<2 * @BITS@>(at) >> (2 * @BITS@ - 4);">;
def : Memory<0x10, 0x100>;
def : System { let ConsolePort = 0x1F0; let ExitPort = 0x1F1; }
"#;

/// Prints a word a character, and ends with the top four bits of two words, after an addition that wraps around.
const PROGRAM: &str = "
        .globl _start
_start: tai pointer
next:   dca 0x1F0
        isz pointer
        tai pointer
        bnz next
        tad ones
        tad two
        dca 0x1F0
        top pair
        dca 0x1F1
        .data
pointer: .word text
ones:   .word -1
two:    .word 11
pair:   .word -1, -1
text:   .word 'o', 'k'
        .space 2
end:    .word end - text
";

fn machine(bits: u32, is_big_endian: bool) -> Place {
    let text = MACHINE.replace("@BITS@", &bits.to_string()).replace("@BIG@", &is_big_endian.to_string());
    Place::with(&[("cpu.td", &text), ("a.s", PROGRAM)])
}

fn image(place: &Place, source: &str, format: &str) -> String {
    place.write("b.s", source);
    place.ok("asm b.s --target cpu.td -o b.o");
    place.ok(&format!("link b.o --target cpu.td --format {format} -o -"))
}

#[test]
fn words_of_any_width_are_assembled_linked_and_run() {
    for (bits, is_big_endian) in
        [(12, false), (12, true), (16, true), (18, false), (24, true), (36, false), (64, false)]
    {
        let place = machine(bits, is_big_endian);
        place.ok("target check cpu.td");
        place.ok("asm a.s --target cpu.td -o a.o");
        for format in ["elf", "bin"] {
            place.ok(&format!("link a.o --target cpu.td --format {format} -o a.{format}"));
            let ran = place.run(&format!("sim a.{format} --target cpu.td"));
            assert_eq!((ran.status, &*ran.out), (Some(15), "ok\n"), "{bits} bits, {format}: {}", ran.err);
        }
        assert_eq!(place.read("a.bin").len(), 20 * bits.div_ceil(8) as usize);
        let (words, digits) = (place.ok("link a.o --target cpu.td --format readmemh -o -"), bits.div_ceil(4) as usize);
        let words: Vec<_> = words.lines().collect();
        // The branch goes back four words from the next, and `text` is the word at 0x1f.
        assert_eq!([words[4], words[10], words[19]], [0x9fc, 0x1f, 4].map(|word| format!("{word:0digits$x}")));
        let listing = place.ok("disasm a.elf --target cpu.td");
        assert!(listing.contains(&format!("14:  {:0digits$x} ", 0x9fc)) && listing.contains("bnz next"), "{listing}");
    }
}

#[test]
fn bytes_are_packed_only_into_words_of_whole_bytes() {
    let source = ".ascii \"abc\"\nnext: .byte 1\n.word next\n.short 0x1234\n.org 9\n.space 2, 0x123\n.balign 4, 7";
    let words = |bits, is_big_endian| image(&machine(bits, is_big_endian), source, "readmemh").replace('\n', " ");
    assert_eq!(words(16, false), "6261 0063 0001 0012 1234 0000 0000 0000 0000 0123 0123 0007 ");
    assert!(words(24, true).starts_with("616263 010000 000011 123400 000000 "));
    assert_eq!(words(12, false), "061 062 063 001 013 234 001 000 000 123 123 007 ");
}

#[test]
fn images_have_the_width_of_the_memory() {
    let place = machine(18, false);
    assert_eq!(image(&place, ".word -1, 5", "readmemb"), "111111111111111111\n000000000000000101\n");
    assert!(image(&place, ".word -1, 5", "mif").starts_with("WIDTH=18;\nDEPTH=2;"));
    assert!(image(&place, ".word -1, 5", "ihex").starts_with(":06003000FFFF03050000"));
    assert!(image(&place, ".word -1, 5", "ihex --word-bits 18").starts_with(":0300000003FFFF"));
    assert!(place.error("link b.o --target cpu.td --format mif --word-bits 16 -o -").contains("words of 18 bits"));
}

#[test]
fn a_linker_script_counts_words() {
    let place = machine(12, false);
    place.write("a.ld", "SECTIONS { . = 0x20; .text : { *(.text) . += 2; end = .; } .data : ALIGN(8) { *(.data) } }");
    let words = image(&place, ".word end, datum\n.data\ndatum: .word 9", "readmemh -T a.ld --fill 0xff");
    assert_eq!(words.replace('\n', " "), "024 028 000 000 fff fff fff fff 009 ");
}

#[test]
fn what_does_not_fit_words_is_refused() {
    let place = machine(12, false);
    for (source, complaint) in [(".word 4096", "outside the field's range"), (".long elsewhere", "write `.word`")] {
        place.write("b.s", source);
        assert!(place.error("asm b.s --target cpu.td -o b.o").contains(complaint), "{source}");
    }
    place.write("odd.bin", [0; 3]);
    assert!(place.error("sim odd.bin --target cpu.td").contains("each word of an image takes 2"));
    place.write("a.ll", "define void @f() { ret void }");
    assert!(place.error("compile a.ll --target cpu.td -o a.o").contains("no whole number of bytes"));
    let text = String::from_utf8(place.read("cpu.td")).unwrap();
    place.write("cpu.td", text.replace("AC += load<12>(at)", "AC += load8(at)"));
    assert!(place.error("target check cpu.td").contains("memory is accessed in whole words of 12 bits"));
}

#[test]
fn code_may_have_wider_words_than_data() {
    let place = machine(14, false);
    let text = String::from_utf8(place.read("cpu.td")).unwrap().replace("WordAddressing<14>", "WordAddressing<8, 14>");
    let text = text.replace("load<14>", "load8").replace("store<14>", "store8").replace("2 * 14", "16");
    let memories = "def Code : ROM<0, 0x100> { let hasData = false; } def Data : RAM<0, 0x100>;";
    place.write("cpu.td", text.replace("def : Memory<0x10, 0x100>;", memories));
    let source = ".globl _start\n_start: tad second\ndca 0x1F1\n.data\n.byte 1\nsecond: .byte 42";
    assert_eq!(image(&place, source, "readmemh --only Code"), "0203\n05f1\n");
    place.ok("link b.o --target cpu.td -o b.elf");
    assert_eq!(place.run("sim b.elf --target cpu.td").status, Some(42));
}

const BYTES: &str = r#"
    #include <stdio.h>
    #include <stdlib.h>
    #include <string.h>
    struct __attribute__((packed)) Odd { char first; const char *text; long number; };
    struct Odd odd = {'a', &"xyz"[1], 0x12345678};
    char sparse[101] = {[0] = 1, [99] = 2}, one = 3;
    short table[4] = {10, 20, 30, 40}, *middle = table + 2;
    static int twice(int n) { return 2 * n; }
    int (*volatile function)(int) = twice;
    volatile int minus = -1;
    int main(void) {
        char local[5] = "abcd", *volatile at = local + 1, *copy = strdup(odd.text);
        *at = 'B'; at[1] = 'C'; odd.number += one;
        printf("%s %s %lx %d %d %d %d\n", local, copy, odd.number, sparse[99], middle[minus], function(21), (int)(at - local));
    }
"#;

#[test]
fn c_has_its_bytes() {
    let w16 = std::fs::read_to_string(project("examples/w16.td")).unwrap();
    script(
        &[("w16.td", &w16), ("a.c", BYTES)],
        r#"for level in -O0 -O2; do
             dagsmith cc --target w16.td $level -S a.c -o a.s; dagsmith cc --target w16.td a.s -o a.elf
             dagsmith sim a.elf --target w16.td | has '^aBCd yz 1234567b 2 20 42 1$'
           done"#,
    );
}

#[test]
fn data_beyond_byte_pointers_is_reached_only_by_name() {
    let w16 = std::fs::read_to_string(project("examples/w16.td")).unwrap();
    let named = "extern volatile int high[]; volatile int n = 2; int main(void) { high[n] = 7; return high[2] - 7; }";
    let pointed = "extern int high; int *volatile kept; int main(void) { kept = &high; }";
    script(
        &[("w16.td", &w16), ("named.c", named), ("pointed.c", pointed), ("high.s", ".globl high\nhigh = 0xC000")],
        r#"cc() { dagsmith cc --target w16.td -O2 high.s "$@" -o a.elf; }
           cc named.c; dagsmith sim a.elf --target w16.td --trace - 2>&1 | has '\[c002\]=0007'
           fails 'cannot point to the bytes of `high`, at 0xc000' cc pointed.c
           fails 'the stack starts at 0x9000' cc named.c -Wl,--defsym=__stack_top=0x9000"#,
    );
}

#[test]
fn the_prompt_shows_variables_and_words() {
    let w16 = std::fs::read_to_string(project("examples/w16.td")).unwrap();
    let source = "char name[] = \"abc\";\nint f(char *p, int n) {\nchar own[3] = {4, 5, 6};\nname[1] = 'x';\n\
                  return own[n] + *p;\n}\nint main(void) { return f(name + 1, 1); }";
    script(
        &[("w16.td", &w16), ("a.c", source)],
        r#"dagsmith cc --target w16.td -g a.c -o a.elf
           printf '%s\n' 'break 4' continue 'print p' 'print own[2]' 'x/2 name' 'set name[2] = 122' 'watch name[1]' continue \
             'print name' backtrace | dagsmith sim a.elf --target w16.td --debug > said 2>&1 || true
           for line in '"bc"' 'own.2. = 6' '<name>: 6261 0063' '"axz' 'main'; do has "$line" < said; done
           fails 'count words' dagsmith sim a.elf --target w16.td --gdb -"#,
    );
}
