//! Whole programs on the two CPUs of 8 bits: static frames, interrupts, variable arguments and the runtime.

use crate::driver::script;
use crate::project;

/// Runs a script in which `cc` and `sim` are for one of the examples, or for a board that includes it as `cpu.td`.
#[track_caller]
fn on(cpu: &str, files: &[(&str, &str)], steps: &str) {
    let description = std::fs::read_to_string(project(&format!("examples/{cpu}.td"))).unwrap();
    let commands = r#"target=cpu.td
        cc() { dagsmith cc --target $target -Os "$@"; }
        sim() { dagsmith sim --target $target --max-steps 100000000 "$@"; }
        "#;
    script(&[files, &[("cpu.td", &description)]].concat(), &[commands, steps].concat());
}

/// Two leaves of another file, each with 200 bytes that must last while it runs.
const LEAVES: &str = "
#define LEAF(name, step) unsigned char name(unsigned char seed) { \\
  volatile unsigned char bytes[200]; \\
  unsigned char sum = 0; \\
  for (int i = 0; i < 200; i++) bytes[i] = seed += step; \\
  for (int i = 0; i < 200; i++) sum += bytes[i] ^ i; \\
  return sum; \\
}
LEAF(first, 3)
LEAF(second, 5)
";

#[test]
fn frames_share_room_unless_one_function_may_call_the_other() {
    let main = "unsigned char first(unsigned char), second(unsigned char);
        unsigned char (*volatile pointer)(unsigned char) = second;
        int main(void) {
          volatile unsigned char own[100];
          for (int i = 0; i < 100; i++) own[i] = i;
          own[0] = first(1) + pointer(2);
          for (int i = 1; i < 100; i++) if (own[i] != i) return 1;
          return own[0] != (unsigned char)(first(1) + second(2));
        }";
    let steps = r#"zeros() { readelf -WS a.out | sed -n 's/.* \.bss *NOBITS *[0-9a-f]* [0-9a-f]* \([0-9a-f]*\).*/0x\1/p'; }
        cc main.c leaves.c; sim a.out
        (($(zeros) >= 300 && $(zeros) < 400))
        cc -S main.c leaves.c; cc main.s leaves.s; sim a.out
        cc -Xclang -target-feature -Xclang +stack-frames main.c leaves.c; sim a.out
        (($(zeros) + 0 < 100))"#;
    on("6502", &[("main.c", main), ("leaves.c", LEAVES)], steps);
}

#[test]
fn recursion_keeps_its_frames_on_the_stack() {
    let half = |own: &str, other: &str| {
        format!(
            "int {other}(int); int {own}(int n) {{ volatile int kept[2] = {{n, 1}}; return n ? {other}(n - 1) + kept[0] : 0; }}"
        )
    };
    let main = "int ping(int), (*volatile again)(int);
        static int through(int n) { volatile int kept[2] = {n, 1}; return n ? again(n - 1) + kept[0] : 0; }
        static int direct(int n) { volatile int kept[2] = {n, 1}; return n ? direct(n - 1) + kept[0] : 0; }
        int main(void) { again = through; return ping(10) + through(10) + direct(again ? 10 : 0) != 165; }";
    let calls_back = "int main(void); int runs; void other(void) { if (!runs++) main(); }";
    let caller = "void other(void); int main(void) { volatile char kept[4] = {0}; other(); return kept[0]++; }";
    let (ping, pong) = (half("ping", "pong"), half("pong", "ping"));
    let files = [("main.c", main), ("ping.c", &ping), ("pong.c", &pong), ("back.c", calls_back), ("caller.c", caller)];
    let steps = "cc main.c ping.c pong.c; sim a.out
        fails 'another file may call `main` while it runs' cc caller.c back.c";
    on("6502", &files, steps);
}

#[test]
fn an_interrupt_handler_saves_the_frames_that_it_reaches() {
    let board = r#"include "cpu.td"
        def Clock : TimerDevice<0xFF20, 2, 0>;"#;
    let main = r#"#define CLOCK ((volatile unsigned *)0xFF20)
        unsigned char first(unsigned char), second(unsigned char);
        static volatile unsigned char ticks, wanted, wrong, *volatile counter;
        __attribute__((signal)) void tick(void) { CLOCK[3] = 1; wrong |= first(7) != wanted; ++ticks; ++*counter; }
        __attribute__((section(".irq"), used)) static void (*const vector)(void) = tick;
        int main(void) {
          volatile unsigned char own = 0;
          unsigned char one = first(1), two = second(2);
          counter = &own, wanted = first(7);
          CLOCK[1] = 34567, CLOCK[2] = 3;
          __asm__ volatile("cli");
          while (ticks < 20) wrong |= first(1) != one || second(2) != two;
          __asm__ volatile("sei");
          return wrong || own != ticks;
        }"#;
    let handler = ".globl tick\ntick: jsr first\nrti\n.section .irq, \"a\"\n.short tick\n";
    let plain = "unsigned char first(unsigned char); int main(void) { return first(1); }";
    let files = [("board.td", board), ("main.c", main), ("leaves.c", LEAVES), ("tick.s", handler), ("plain.c", plain)];
    let steps = "target=board.td
        cc main.c leaves.c; sim a.out
        fails 'the interrupt handler `tick` may enter it' cc plain.c leaves.c tick.s";
    on("6502", &files, steps);
}

#[test]
fn structures_are_variable_arguments() {
    let text = "#include <stdarg.h>
        struct mixed { int a; char b; long c; };
        struct tiny { char a; };
        struct long_one { char text[40]; };
        __attribute__((noinline)) long sum(int count, ...) {
          va_list list;
          va_start(list, count);
          struct mixed mixed = va_arg(list, struct mixed);
          struct tiny tiny = va_arg(list, struct tiny);
          struct long_one row = va_arg(list, struct long_one);
          int (*last)(int) = va_arg(list, int (*)(int));
          return count + mixed.a + mixed.b + mixed.c + tiny.a + row.text[39] + last(va_arg(list, int));
        }
        static int twice(int n) { return 2 * n; }
        struct long_one row = {.text[39] = 50};
        int main(void) { return sum(1, (struct mixed){200, 3, 100000}, (struct tiny){4}, row, twice, 1000) != 102258; }";
    ["avr", "6502"].iter().for_each(|cpu| on(cpu, &[("a.c", text)], "cc a.c; sim a.out; cc -O0 a.c; sim a.out"));
}

#[test]
fn the_routines_of_a_description_replace_the_runtimes() {
    let text = "#include <setjmp.h>
        #include <string.h>
        static const volatile int numbers[] = {1, 2, 7, 10, 127, 128, 255, 256, 257, 1000, 32767, -32767, -256, -10, -1};
        static char from[700], to[700];
        static jmp_buf place;
        __attribute__((noinline)) static void descend(int depth) { if (depth) descend(depth - 1); longjmp(place, depth); }
        int main(void) {
          for (int i = 0; i < 15; i++) for (int j = 0; j < 15; j++) {
            int a = numbers[i], b = numbers[j];
            long wide = numbers[i], other = numbers[j];
            if (a / b != wide / other || a % b != wide % other || (unsigned)a * b != (unsigned)(wide * other)) return 1;
            wide = numbers[i] & 0xFFFFL, other = numbers[j] & 0xFFFFL;
            if ((unsigned)a / b != wide / other || (unsigned)a % b != wide % other) return 2;
          }
          for (volatile unsigned size = 0; size < 700; size += size % 256 == 0 || size % 256 == 255 ? 1 : 127) {
            if (memset(from, size | 1, size) != from || memcpy(to, from, size) != to || to[size] || from[size]) return 3;
            for (unsigned i = 0; i < size; i++) if (to[i] != (char)(size | 1)) return 4;
          }
          int kept = numbers[9];
          switch (setjmp(place)) {
            case 0: descend(numbers[2]);
            case 1: return kept != 1000;
          }
          return 5;
        }";
    on("6502", &[("a.c", text)], "cc a.c; sim a.out");
}

#[test]
fn target_check_assumes_the_value_of_a_flag() {
    let steps = "dagsmith target check cpu.td
        sed -i /AssumedValue/d cpu.td
        fails 'p.decimal = ' dagsmith target check cpu.td";
    on("6502", &[], steps);
}

#[test]
fn the_exit_port_is_one_address() {
    let steps = "cc a.c; sim a.out
        dagsmith disasm a.out --target cpu.td > listed
        has 'sta 65520' < listed; lacks 'sta 65521' < listed";
    on("6502", &[("a.c", "int getchar(void); int main(void) { return getchar() != -1; }")], steps);
}

#[test]
fn nothing_comes_between_a_named_register_and_the_instruction_that_wrote_it() {
    let more = r#"include "cpu.td"
        def Puttable : RegisterClass<"", [], 8, (add A, C1)> { let Size = 8; let isAllocatable = false; }
        let mayStore = true in
        def PUT : Format<(ins Puttable:$from, Pair:$m), "put $from, $m", "store8(m, from);", [], []> {
          bit from;
          bits<8> m;
          bits<16> Inst = {m, 0b1111000, from};
        }
        def : Pat<(store Cell:$a, Pair:$to), (seq (LDAc $a), (PUT A, $to))> { let AddedComplexity = 99; }"#;
    let module = "define void @f(i8 %a, ptr %to) { store i8 %a, ptr %to  ret void }";
    script(
        &[("more.td", more), ("a.ll", module)],
        r#"dagsmith target new cpu --like accumulator
        dagsmith compile a.ll --target more.td --emit asm -o a.s --print-after select 2>&1 | has '\+ .*PUT'"#,
    );
}

#[test]
fn a_copy_of_a_structure_is_aligned_on_a_stack_that_is_not() {
    let module = "declare void @g(i16, ...)
        define void @f(ptr %p) { call void (i16, ...) @g(i16 1, ptr byval([4 x i16]) align 4 %p)  ret void }";
    script(
        &[("a.ll", module)],
        r#"dagsmith target new cpu --like accumulator
        dagsmith compile a.ll --target cpu.td --emit asm -o - | has 'and #(252|-4)'"#,
    );
}
