//! The C library of bare machines, with a real clang.

use crate::driver::script;
use crate::{Place, project};

const JUMPS: &str = r#"
#include <setjmp.h>
#include <stdatomic.h>
static struct { jmp_buf buffer; long guard; } saved = {.guard = 77};
static volatile long v[8] = {1, 2, 3, 4, 5, 6, 7, 8};
__attribute__((noinline)) static long dive(int depth, int value) {
  long a = v[7], b = v[6], c = v[5], d = v[4], e = v[3], f = v[2];
  if (!depth) longjmp(saved.buffer, value);
  return dive(depth - 1, value) * a + b * v[0] + c * v[0] + d * v[0] + e * v[0] + f * v[0];
}
__attribute__((noinline)) static int catch(int value) {
  switch (setjmp(saved.buffer)) { case 0: dive(3, value); case 1: return 1; case -9: return 2; }
  return 0;
}
int main(void) {
  long a = v[0], b = v[1], c = v[2], d = v[3], e = v[4], f = v[5];
  if (catch(0) != 1 || catch(-9) != 2 || saved.guard != 77) return 1;
  if (a != v[0] || b != v[1] || c != v[2] || d != v[3] || e != v[4] || f != v[5]) return 2;
  static atomic_llong wide = 5;
  static atomic_char narrow = 3;
  long long expected = 4;
  if (atomic_compare_exchange_strong(&wide, &expected, 9) || expected != 5) return 3;
  if (atomic_fetch_sub(&wide, 6) != 5 || atomic_exchange(&wide, 1) != -1 || atomic_fetch_xor(&narrow, 6) != 3) return 4;
  return atomic_load(&narrow) != 5;
}"#;

#[test]
fn jumps_and_atomics_are_derived_and_need_no_clang() {
    let examples = project("examples");
    let text = format!(
        "dagsmith target new mine
        for target in m16 mine.td {}/{{rv32im,mips,msp430,minimal,avr}}.td; do
          dagsmith cc --target $target -O1 -c a.c
          DAGSMITH_CLANG=absent dagsmith run --target $target a.o
        done",
        examples.display()
    );
    script(&[("a.c", JUMPS)], &text);
}

#[test]
fn atomics_mask_interrupts_if_there_is_a_handler() {
    let text = "_Atomic int count; int main(void) { return count++; }";
    let handler = "extern _Atomic int count; __attribute__((interrupt(9), used)) void tick(void) { count++; }";
    let steps = r#"grep -v InterruptMasking cpu.td > old.td
        dagsmith cc --target cpu.td -O1 -c a.c b.c
        dagsmith link --target cpu.td a.o --format listing -o - | lacks 'dint|bic.*#8, *(sr|r2)'
        dagsmith link --target cpu.td a.o b.o --format listing -o - | has 'dint|bic.*#8, *(sr|r2)'
        dagsmith run --target cpu.td a.o b.o
        dagsmith run --target old.td a.o
        fails InterruptMasking dagsmith run --target old.td a.o b.o"#;
    let description = std::fs::read_to_string(project("examples/msp430.td")).unwrap();
    script(&[("a.c", text), ("b.c", handler), ("cpu.td", &description)], steps);
}

const HEAP: &str = r#"
#include <stdlib.h>
#include <string.h>
void *(*volatile resize)(void *, size_t) = realloc;
static size_t largest(void) {
  size_t size = 0;
  for (size_t bit = 1u << 15; bit; bit /= 2) { void *block = resize(0, size + bit); size += block ? bit : 0; free(block); }
  return size;
}
int main(void) {
  static unsigned char *blocks[16], sizes[16];
  size_t whole = largest();
  for (unsigned turn = 0, seed = 1; turn < 400; turn++) {
    unsigned at = (seed = seed * 25173 + 13849) >> 12, size = seed >> 4 & 63;
    for (int i = 0; i < sizes[at]; i++) if (blocks[at][i] != at) return 1;
    if (turn % 3) blocks[at] = resize(blocks[at], size);
    else if (free(blocks[at]), (size_t)(blocks[at] = aligned_alloc(32, size)) % 32) return 2;
    for (int i = 0; turn % 3 && i < sizes[at] && i < size; i++) if (blocks[at][i] != at) return 3;
    memset(blocks[at], at, sizes[at] = size);
  }
  for (int at = 0; at < 16; at++) free(blocks[at]);
  void *all = resize(0, whole);
  return !all || resize(all, -1) || resize(all, 100) != all || !resize(0, whole - 200) ? 4 : 0;
}"#;

#[test]
fn the_heap_gets_back_all_that_is_freed() {
    script(&[("a.c", HEAP)], "dagsmith cc --target m16 -O1 -fno-builtin a.c; dagsmith sim --target m16 a.out");
}

const STREAMS: &str = r#"
#include <complex.h>
#include <errno.h>
#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
static void bye(void) { fputs("bye\n", stderr); }
static void caught(int number) { printf("signal %d\n", number); exit(3); }
int main(void) {
  char small[4];
  volatile float minus = -1;
  atexit(bye), signal(SIGABRT, caught);
  fprintf(stdout, "%5s|%.30f|%ld\n", "a", 0.1, strtol("0x1f", 0, 0));
  printf("%d ", fprintf(fmemopen(small, sizeof small, "w"), "%8d", 1) < 0);
  printf("%d %d %d ", !fopen("file", "r") && errno == ENOENT, time(0) == -1, fflush(0));
  printf("%d ", isnan(sqrtf(minus)) && errno == EDOM);
  printf("%d\n", !malloc(-1) && errno == ENOMEM);
  float complex z = CMPLXF(minus, 2), q = z * z / CMPLXF(0, minus);
  printf("%g %g %d %g\n", crealf(q), cimagf(q), isinf(crealf(z / (z - z))) != 0, __builtin_powif(minus * 2, minus * 3));
  abort();
}"#;

#[test]
fn streams_errors_and_the_end_of_a_program() {
    let expected = "    a|0.100000000000000005551115123126|31\n1 1 1 0 1 1\n4 -3 1 -0.125\nsignal 6\nbye\n";
    let steps = "dagsmith cc --target m16 -w -O1 -fno-builtin a.c
        dagsmith sim --target m16 a.out > out || [ $? = 3 ]; diff out expected";
    script(&[("a.c", STREAMS), ("expected", expected)], steps);
}

#[test]
fn a_program_can_replace_the_console() {
    let main = r#"#include <stdio.h>
        int main(void) { char line[9]; printf("%s", fgets(line, 9, stdin)); fputs("b", stdout); puts(""); }"#;
    let functions = r#"extern volatile char __console_port;
        int putchar(int c) { __console_port = c == 10 ? c : c - 32; return c; }
        int getchar(void) { static int n; return n++ < 2 ? 'a' : -1; }"#;
    let streams = r#"#include <stdio.h>
        extern volatile char __console_port;
        static int put(char c, FILE *f) { __console_port = c == 10 ? c : c + 1; return c; }
        static int get(FILE *f) { return 'a'; }
        static FILE uart = FDEV_SETUP_STREAM(put, get, 0, _FDEV_SETUP_RW);
        FILE *const stdin = &uart, *const stdout = &uart;"#;
    let steps = "dagsmith cc --target m16 -fno-builtin -c *.c
        dagsmith run --target m16 main.o functions.o | has ^AAB$
        dagsmith run --target m16 main.o streams.o | has ^bbbbbbbbc$";
    script(&[("main.c", main), ("functions.c", functions), ("streams.c", streams)], steps);
}

const CLASSES: &str = r#"
#include <ctype.h>
#include <new>
#include <stdio.h>
struct Root { virtual ~Root() {} };
struct Left : virtual Root { int l; };
struct Right : virtual Root { int r; };
struct Hidden { virtual void f() {} };
struct Both : Left, Right, private Hidden { Hidden *hidden() { return this; } };
struct Loud { char name; Loud(char name) : name(name) { putchar(name); } ~Loud() { putchar(toupper(name)); } };
struct alignas(64) Wide { char byte; };
Loud early('a');
int main() {
  for (int i = 0; i < 2; i++) static Loud local('b');
  Both *both = new Both;
  Root *volatile root = both, *volatile left = new Left;
  if (dynamic_cast<Both *>(root) != both || dynamic_cast<Right *>(dynamic_cast<Left *>(root)) != both) return 1;
  if (dynamic_cast<Right *>(left) || dynamic_cast<Hidden *>(root) || dynamic_cast<Left *>(both->hidden())) return 2;
  delete root;
  delete[] new Loud[2]{'c', 'd'};
#ifdef __cpp_aligned_new
  if ((size_t)new Wide % 64) return 3;
#endif
  return !!operator new(size_t(-9), std::nothrow);
}"#;

#[test]
fn embedded_cxx_needs_no_flags() {
    let steps = "dagsmith c++ --target m16 a.cpp; dagsmith sim --target m16 a.out | has ^abcdDCBA$
        dagsmith c++ --target cpu.td a.cpp; dagsmith sim --target cpu.td a.out | has ^abcdDCBA$
        fails 'throws an exception' dagsmith c++ --target cpu.td throws.cpp";
    let unwinding = std::fs::read_to_string(project("examples/rv32im.td")).unwrap();
    script(&[("a.cpp", CLASSES), ("throws.cpp", "int main() { throw 1; }"), ("cpu.td", &unwinding)], steps);
}

#[test]
fn every_static_object_is_destroyed() {
    let objects: String = (0..40).map(|number| format!("A a{number};")).collect();
    let text = "#include <cstdio>\nint made; struct A { int own = ++made; ~A() { printf(\"%d \", own); } };";
    let steps = r#"dagsmith c++ --target m16 a.cpp; dagsmith sim --target m16 a.out | has "^$(seq -s ' ' 40 -1 1) $""#;
    script(&[("a.cpp", &format!("{text} {objects} int main() {{}}"))], steps);
}

#[test]
fn the_stack_cannot_grow_into_the_heap_of_a_linker_script() {
    let text = "#include <stdlib.h>
        int deep(int n) { volatile int a[20]; a[n % 20] = n; return n ? deep(n - 1) + a[0] : 0; }
        int main(void) { void *volatile block = malloc(4000); deep(55); return !block; }";
    let layout = "MEMORY { F (rx) : ORIGIN = 0, LENGTH = 64K  R (rwx) : ORIGIN = 0x20000, LENGTH = 8K }
        SECTIONS { .text : { *(.init) *(.text*) *(.rodata*) } >F  .data : { *(.data*) } >R AT>F  .bss : { *(.bss*) } >R }";
    let steps = "dagsmith cc --target cpu.td -T a.ld a.c; fails stack dagsmith sim --target cpu.td a.out";
    let cpu = std::fs::read_to_string(project("examples/rv32im.td")).unwrap();
    script(&[("a.c", text), ("a.ld", layout), ("cpu.td", &cpu)], steps);
}

#[test]
fn the_cache_survives_damage_crowds_and_changed_descriptions() {
    let text = "#include <stdlib.h>\nint main(void) { char *volatile text = \"42\"; return atoi(text) - 42; }";
    let steps = r#"dagsmith target new cpu; dagsmith cc --target cpu.td -c a.c
        link() { dagsmith link --target cpu.td a.o -o $1; }
        rm -r cache; link one & link two; wait $!; cmp one two; dagsmith sim --target cpu.td one
        printf '#!/bin/sh\n[ $1 = --version ] && exec %s $1' $(dagsmith cc -print-prog-name=clang) > idle; chmod +x idle
        DAGSMITH_CLANG=./idle link two; cmp one two
        find cache -type f | xargs truncate -s 700; link two; cmp one two
        XDG_CACHE_HOME=$PWD/a.c link two; cmp one two
        sed -i 's/^def : Memory<.*/def : Memory<0x100, 0x8000>;/; s/def ADD *: *\(\w*\)<0x[0-9A-F]*/def ADD : \1<0x7E/' cpu.td
        dagsmith cc --target cpu.td a.c; dagsmith sim --target cpu.td a.out"#;
    script(&[("a.c", text)], steps);
}

#[test]
fn only_what_is_kept_asks_for_clang() {
    let text = "declare float @sinf(float)\ndefine i16 @main() { ret i16 0 }
        define float @wave(float %x) { %y = call float @sinf(float %x)  ret float %y }";
    let place = Place::with(&[("a.ll", text)]);
    place.ok("compile a.ll --target m16 --function-sections -o a.o");
    place.ok("link a.o --target m16 -o image");
    let error = place.error("link a.o --target m16 --keep-unused -o image");
    assert!(error.contains("needs clang") && error.contains("`sinf`"), "{error}");
    assert!(place.ok("notices").contains("Keith Packard"));
}

#[test]
fn files_are_flushed_at_exit_through_the_programs_system_calls() {
    let text = r#"#include <stdio.h>
        int open(const char *path, int flags, ...) { return *path; }
        int close(int file) { return putchar('.'), 0; }
        int write(int file, const char *bytes, unsigned count) { return printf("%c=%.*s", file, count, bytes), count; }
        int main(void) {
          FILE *a = fopen("a", "w"), *b = fopen("b", "w");
          fprintf(a, "%d", 1), fputs("2", b), fclose(b), fflush(0), fputc('3', a);
        }"#;
    script(&[("a.c", text)], r"dagsmith cc --target m16 -w a.c; dagsmith sim --target m16 a.out | has '^b=2\.a=1a=3$'");
}

#[test]
fn a_double_may_have_32_bits() {
    let text = r#"#include <math.h>
        #include <stdio.h>
        int main(void) { volatile double x = 2.25; printf("%f %g %a %.3f", sqrt(x), fmod(x, 2), x / 7, sin(x)); }"#;
    let steps = "dagsmith cc --target avr.td -Os a.c
        dagsmith sim --target avr.td a.out | has '^1.500000 0.25 0x1.492492p-2 0.778$'";
    script(&[("a.c", text), ("avr.td", &std::fs::read_to_string(project("examples/avr.td")).unwrap())], steps);
}

#[test]
fn cxx_has_the_c_headers_with_their_overloads() {
    let headers = "cassert cctype cerrno cfloat climits cmath csetjmp cstdarg cstddef cstdint cstdio cstdlib cstring initializer_list";
    let text = headers.split(' ').map(|name| format!("#include <{name}>\n")).collect::<String>()
        + "static_assert(sizeof std::sqrt(2.f) == 4 && sizeof std::sqrt(2) == 8 && sizeof std::pow(2.f, 2) == 8, \"\");
        int main() {
          std::uint8_t sum = 0;
          for (float x : {-1.5f, 2.5f}) sum += std::abs(x) * 2 + std::floor(x) + std::isnan(x) + isinf(x);
          return sum - std::strlen(\"12345678\");
        }";
    script(&[("a.cpp", &text)], "dagsmith c++ --target m16 -Wall -Werror a.cpp; dagsmith sim --target m16 a.out");
}
