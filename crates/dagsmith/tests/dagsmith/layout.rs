//! Layouts of whole programs: the default one, and linker scripts beside GNU ld.

use std::fs::read_to_string;

use crate::driver::script;
use crate::{Place, project};

/// It has a variable and a function of every kind, and returns 0 if each has its first value.
const FIRMWARE: &str = r#"
int counter = 5, zeros[9], tentative;
char odd[3] = {1, 2, 3};
const _Alignas(16) char table[5] = {9};
__attribute__((section(".noinit"))) int survivor;
__attribute__((section(".fast"))) short fast = 6;
__attribute__((section(".ramfunc"), noinline)) int twice(int n) { return 2 * n; }
__attribute__((constructor(300))) static void second(void) { counter *= 2; }
__attribute__((constructor(200))) static void first(void) { counter += 1; }
int main(void) { return twice(counter) + fast + odd[2] + ((volatile char *)table)[0] + zeros[8] + tentative - 42; }
"#;

const RESET: &str = r#"
extern char _estack[], _sidata[], _sdata[], _edata[], _sbss[], _ebss[];
int main(void);
void reset(void) { main(); }
__attribute__((section(".isr_vector"))) void *const vectors[] = {_estack, reset, _sidata, _sdata, _edata, _sbss, _ebss};
"#;

fn against_ld(name: &str, flags: &str) {
    let text = read_to_string(project(&format!("crates/dagsmith/tests/dagsmith/scripts/{name}.ld"))).unwrap();
    let steps = format!(
        "cpu='--target {}'; dagsmith cc $cpu -O1 -fcommon -c a.c b.c; ar r libc.a; ar r libm.a
        riscv64-linux-gnu-ld -m elf32lriscv --no-relax -T a.ld {flags} a.o b.o -o theirs
        riscv64-linux-gnu-objcopy -O binary theirs theirs.bin
        dagsmith link $cpu -T a.ld {flags} a.o b.o -o ours
        symbols() {{ nm $1 | cut -c1-8,11- | grep -v ' [.$]' | sort; }}
        diff <(symbols ours) <(symbols theirs) >&2
        for format in bin srec ihex; do
          dagsmith link $cpu -T a.ld {flags} a.o b.o --format $format -o image
          objcopy -I ${{format/bin/binary}} -O binary image; cmp image theirs.bin
        done",
        project("examples/rv32im.td").display()
    );
    script(&[("a.c", RESET), ("b.c", FIRMWARE), ("a.ld", &text)], &steps);
}

#[test]
fn a_script_for_flash_gives_what_ld_gives() {
    against_ld("flash", "--gc-sections");
}

#[test]
fn a_script_with_aliases_and_fillers_gives_what_ld_gives() {
    against_ld("regions", "--defsym=__stack_size=0x300");
}

#[test]
fn a_script_without_regions_gives_what_ld_gives() {
    against_ld("plain", "");
}

#[test]
fn the_bundled_start_up_code_suits_any_script() {
    let short = "INCLUDE memory.ld\r\nSECTIONS { .text : { *(.text) } >rom  .data : { *(.data) } >ram AT>rom
        .fast 0xa000 : { *(.fast) } AT>rom  .bss (NOLOAD) : { *(.bss) } >ram }";
    let memory = "\u{feff}MEMORY { rom (rx) : ORIGIN = 0, LENGTH = 8K\r ram (rwx) : ORIGIN = 0x8000, LENGTH = 4K }";
    let heap = "void *malloc(unsigned); void exit(int); extern char __stack_top[];
        __attribute__((destructor)) static void last(void) {
          char *volatile block = malloc(2000);
          if (block < (char *)0x8000 || malloc(2000) || __stack_top != (char *)0x9000) exit(9);
        }";
    let steps = "mkdir ld; mv memory.ld ld; dagsmith cc --target m16 -O1 -fno-builtin -fcommon -c a.c b.c
        dagsmith cc --target m16 -L ld -T a.ld a.o b.o; dagsmith sim --target m16 a.out
        dagsmith link --target m16 -L ld -T a.ld a.o b.o --format bin -o image 2>&1 | has '^ram  *[0-9]* *4096'
        head -c $((0xb000)) /dev/zero | tr '\\0' x | cat image - | head -c $((0xb000)) > dirty
        dagsmith sim --target m16 dirty
        fails 'would overwrite' dagsmith link --target m16 -L ld -T a.ld a.o -o ld/memory.ld";
    script(&[("a.c", FIRMWARE), ("b.c", heap), ("a.ld", short), ("memory.ld", memory)], steps);
}

#[test]
fn functions_run_in_ram_and_noinit_is_left_alone() {
    let again = "extern int survivor, zeros[]; void _start(void);
        __attribute__((constructor)) static void restart(void) { if (!survivor++) zeros[8] = 1, _start(); }";
    let steps = "dagsmith cc --target m16 -O1 -c a.c b.c; memory='--memory rom:0:8K --memory any:0x8000:4K'
        dagsmith link --target m16 $memory a.o b.o -o image; nm image | has '^00008000 T twice'
        dagsmith sim --target m16 $memory --max-steps 9999 image
        fails '`twice` of a.o is to run in RAM' dagsmith link --target m16 ${memory/any/ram} a.o -o image
        dagsmith cc --target m16 -Wl,-Ttext=200 a.o; nm a.out | has '^00000200 T _start'";
    script(&[("a.c", FIRMWARE), ("b.c", again)], steps);
}

#[test]
fn code_flows_round_a_table_of_vectors() {
    let text = r#"@table = constant [4 x i8] c"\A1\B2\C3\D4", section ".vectors"
        @format = constant [4 x i8] c"%d\0A\00"
        declare i16 @printf(ptr, ...)
        define i16 @main() { call i16 (ptr, ...) @printf(ptr @format, i16 42)  ret i16 0 }"#;
    let description = "include \"m16.td\"\ndef : Placement<\".vectors\", 0x80>;";
    let place = Place::with(&[("a.ll", text), ("cpu.td", description)]);
    place.ok("compile a.ll --target cpu.td -o a.o");
    for format in ["elf", "bin"] {
        place.ok(&format!("link a.o --target cpu.td --format {format} -o image"));
        assert_eq!(place.ok("sim image --target cpu.td"), "42\n");
    }
    assert_eq!(place.read("image")[0x80..0x84], [0xa1, 0xb2, 0xc3, 0xd4]);
}

#[test]
fn data_can_be_stored_behind_code_that_loads_cannot_read() {
    let text = "const char text[] = \"hi\"; volatile char at = 1; int main(void) { return text[at] - 'i'; }";
    let steps = "dagsmith cc --target avr.td -Os -c a.c
        for format in elf bin; do
          dagsmith link --target avr.td a.o --format $format -o image; dagsmith sim --target avr.td image
        done";
    script(&[("a.c", text), ("avr.td", &read_to_string(project("examples/avr.td")).unwrap())], steps);
}
