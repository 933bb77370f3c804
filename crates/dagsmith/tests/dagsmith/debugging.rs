//! What gdb shows of programs that are compiled with debug information.

use crate::driver::script;

/// `build FILE FLAGS...` makes `program` by way of IR as text. `ask COMMAND...` runs gdb to the first `stop`, and `view`
/// lists the variables of the callers at every stop.
const HELPERS: &str = r#"
    build() { clang -g -S -emit-llvm "$@" -o a.ll; dagsmith compile a.ll -o a.o; c++ a.o -o program; }
    ask() {
        local it all=(); for it in 'break stop' run "$@"; do all+=(-ex "$it"); done
        gdb -batch -nx "${all[@]}" program > said 2>&1 || true; cat said >&2
    }
    view() {
        printf '%s\n' 'break stop' commands 'echo STOP\n' 'frame apply all -s -q info args' \
            'frame apply all -s -q info locals' continue end run > commands
        gdb -batch -nx -x commands program | awk '/^STOP/ { n++ } /^[a-z_]+ = / && !/0x/ { print n, $0 }' | sort -u
    }
"#;

const STOP: &str = r#"
#ifdef __cplusplus
extern "C"
#endif
__attribute__((noinline)) void stop(void) { __asm__ volatile("" ::: "memory"); }
static volatile int seed = 7;
"#;

const SHAPES: &str = r#"#include "stop.h"
enum colour { RED, BLUE = 5 };
struct shape { struct { short x; long y; } corner; enum colour colour; unsigned depth : 5; char name[4]; };
struct shape global = {{1, 2}, BLUE, 9, "box"};
_Thread_local long per_thread = 41;
static inline __attribute__((always_inline)) long area(long width, long height) {
  long product = width * height;
  stop();
  return product + width;
}
__attribute__((noinline)) static long crowded(long a, long b, long c, long d, long e, long f, long g, long h) {
  __int128 wide = (__int128)a << 70 | b;
  double ratio = (double)c / 4;
  long sum = 0;
  for (int step = 0; step < a - 4; step++) { long square = step * step; sum += square * d; stop(); sum ^= square; }
  return sum + e / f + g / h + (long)(wide / (sum + 1)) + (long)(ratio * sum);
}
int main(void) {
  static int calls = 3;
  int n = seed, row[n - 5];
  struct shape local = global;
  row[0] = n, row[1] = calls++, local.corner.x += n, per_thread++;
  long total = area(local.corner.x, local.corner.y);
  total += crowded(n, n + 1, n + 2, n + 3, n + 4, n + 5, n + 6, n + 7);
  return total + row[seed & 1] == 0;
}
"#;

#[track_caller]
fn session(name: &str, source: &str, text: &str) {
    script(&[("stop.h", STOP), (name, source)], &[HELPERS, text].concat());
}

#[test]
fn plain_c_shows_everything() {
    session(
        "a.c",
        SHAPES,
        r#"build a.c; ask bt up 'info locals' up 'info locals' 'print per_thread' 'ptype global'
        has '#1 .* area \(width=8, height=2\) at a.c:8' < said
        has '#2 .* main \(\) at a.c:23' < said
        has '^product = 16' < said
        has '^local = \{corner = \{x = 8, y = 2\}, colour = BLUE, depth = 9, name = "box"\}' < said
        has '^row = \{7, 3\}' < said
        has '^calls = 4' < said
        has '^\$1 = 42' < said
        has 'unsigned int depth : 5' < said"#,
    );
}

#[test]
fn optimized_code_shows_nothing_false() {
    session(
        "a.c",
        SHAPES,
        r#"build a.c; view > truth
        for level in 1 2 s; do
            build a.c -O$level; view | grep -v '<optimized out>' > shown
            comm -13 truth shown | lacks .
            for name in product square step sum h total; do has " $name = " < shown; done
        done"#,
    );
}

#[test]
fn a_shared_tail_shows_what_its_branches_agree_on() {
    let source = r#"#include "stop.h"
        volatile int a, b, c;
        __attribute__((noinline)) void choose(int which) {
          int same = 5;
          if (which) { int own = 1; a = own; c = 3; stop(); }
          else { int own = 2; b = own; c = 3; stop(); }
          c = same;
        }
        int main(void) { choose(seed); choose(!seed); }"#;
    session(
        "a.c",
        source,
        r#"build a.c
        dagsmith llc a.ll -o - | grep -c 'call.*stop' | has '^1$'
        view > shown
        has '^1 same = 5' < shown; has '^2 same = 5' < shown; lacks '1 own = 2|2 own = 1' < shown"#,
    );
}

#[test]
fn classes_are_shown() {
    let source = r#"#include "stop.h"
        namespace zoo {
        struct Named { int number = 4; virtual int legs() const { return 0; } };
        template <class T, int N> struct Pen : virtual Named {
          T feed[N] = {1, 2};
          static constexpr int room = N;
          int legs() const override { return 4; }
          int count(const T &more) { auto add = [&](int i) { stop(); return feed[i] + more; }; return add(1); }
        };
        }
        int main() { zoo::Pen<short, 2> pen; zoo::Named *named = &pen; return pen.count(seed) + named->legs() != 13; }"#;
    session(
        "a.cpp",
        source,
        r#"build a.cpp; ask 'up 2' 'print *this' 'print more' up 'print named->number' 'ptype pen'
        has 'zoo::Pen<short, 2>::count \(this=' < said
        has '^\$1 = \{<zoo::Named> = .*number = 4\}, .*feed = \{1, 2\}, static room = 2\}' < said
        has '^\$2 = \(const short &\) @0x.*: 7' < said
        has '^\$3 = 4' < said
        has 'public virtual zoo::Named' < said"#,
    );
}

#[test]
fn enums_of_rust_are_shown() {
    let source = r#"#![no_std]
        pub enum Shape { Line(u16), Panel { width: u32, height: i64 } }
        #[no_mangle] #[inline(never)] pub extern "C" fn stop() {}
        fn look(shape: Shape, limit: Option<u8>, name: &str) { stop() }
        #[no_mangle] pub extern "C" fn main() -> i32 { look(Shape::Panel { width: 3, height: 5 }, Some(200), "pen"); 0 }"#;
    session(
        "a.rs",
        source,
        r#"rustc -g -A warnings --crate-type=lib -Cpanic=abort --emit=llvm-ir a.rs; dagsmith compile a.ll -o a.o; cc a.o -o program
        ask up 'info args'
        has '^shape = a::Shape::Panel\{width: 3, height: 5\}' < said
        has '^limit = core::option::Option<u8>::Some\(200\)' < said
        has '^name = "pen"' < said"#,
    );
}

#[test]
fn every_form_shows_the_same() {
    session(
        "a.c",
        SHAPES,
        r#"look() { view; ask 'print global' 'print per_thread' bt; grep -E '^[$#]' said | sed 's/0x[0-9a-f]* in //; s/ at .*stop.h/ at stop.h/'; }
        build a.c -O2; look > expected; has 'per_thread|= 42' < expected
        for version in 4 5; do
            build a.c -O2 -gdwarf-$version; look | diff - expected
            readelf --debug-dump=info a.o | has "Version: +$version"
            readelf --debug-dump=rawline a.o | has "DWARF Version: +$version"
            dagsmith llc a.ll -relocation-model=pic -o a.s
            as a.s -o a.o; cc a.o -o program; look | diff - expected
            dagsmith cc a.s -o program; look | diff - expected
            dagsmith llc a.ll -filetype=obj -relocation-model=pic -split-dwarf-file a.dwo -split-dwarf-output a.dwo -o a.o
            cc a.o -o program; look | diff - expected
            grep -c per_thread a.dwo; rm a.dwo
        done
        dagsmith cc -O2 -g -gz a.c -o program; ask 'print global'; has 'colour = BLUE' < said"#,
    );
}

#[test]
fn the_intrinsics_of_older_ir_are_read() {
    let module = r#"
        define void @stop() { ret void }
        define i32 @main(i32 %count) !dbg !3 {
          %cell = alloca i32
          call void @llvm.dbg.declare(metadata i32* %cell, metadata !5, metadata !DIExpression()), !dbg !8
          store i32 11, i32* %cell, !dbg !8
          call void @llvm.dbg.value(metadata !DIArgList(i32 %count, i32 4), metadata !6, metadata !DIExpression(
            DW_OP_LLVM_arg, 0, DW_OP_LLVM_arg, 1, DW_OP_plus, DW_OP_stack_value)), !dbg !8
          call void @stop(), !dbg !8
          ret i32 %count, !dbg !8
        }
        declare void @llvm.dbg.declare(metadata, metadata, metadata)
        declare void @llvm.dbg.value(metadata, metadata, metadata)
        !llvm.dbg.cu = !{!1}
        !1 = distinct !DICompileUnit(language: DW_LANG_C99, file: !2, emissionKind: FullDebug)
        !2 = !DIFile(filename: "a.c", directory: "/")
        !3 = distinct !DISubprogram(name: "main", file: !2, line: 1, spFlags: DISPFlagDefinition, unit: !1)
        !5 = !DILocalVariable(name: "cell", scope: !3, type: !7)
        !6 = !DILocalVariable(name: "more", scope: !3, type: !7)
        !7 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
        !8 = !DILocation(line: 2, scope: !3)"#;
    session(
        "a.ll",
        module,
        r#"dagsmith compile a.ll -o a.o; cc a.o -o program; ask up 'info locals'
        has '^cell = 11' < said; has '^more = 5' < said"#,
    );
}

#[test]
fn debug_information_changes_no_code() {
    session(
        "a.c",
        SHAPES,
        r#"code() { dagsmith cc -c -fcf-protection=none "$@" a.c; readelf -x .text a.o; }
        for target in x86_64 riscv64 aarch64; do for level in 0 2; do
            code --target $target -O$level > plain; code --target $target -O$level -g | diff - plain
        done; done"#,
    );
}

#[test]
fn other_targets_have_variables() {
    session(
        "a.c",
        r#"#include "stop.h"
        __attribute__((noinline)) int scale(int by) { int product = by * seed; stop(); return product + by; }
        int main(void) { return scale(seed) != 56; }"#,
        r#"for level in 0 2; do
            clang --target=riscv64-linux-gnu -O$level -g -S -emit-llvm a.c -o a.ll
            dagsmith compile a.ll -o a.o; riscv64-linux-gnu-gcc -static a.o -o program
            rm -f stub; timeout 60 qemu-riscv64 -g stub program &
            until [ -S stub ]; do sleep 0.1; done
            gdb-multiarch -batch -nx program -ex 'target remote stub' -ex 'break stop' -ex continue -ex up \
                -ex 'info locals' -ex continue > said
            wait; has 'scale \(by=(by@entry=)?7\)' < said; has '^product = 49' < said
            dagsmith cc --target m16 -O$level -g -S -emit-llvm a.c; dagsmith compile --target m16 a.ll -o a.o
            readelf --debug-dump=info a.o | grep -B2 -A4 ': product' | has DW_AT_location
        done"#,
    );
}

#[test]
fn an_assembly_file_gets_its_lines() {
    let source = "#define ANSWER 0\n.macro twice\nnop\nnop\n.endm\n.globl main\nmain:\n  twice\nstop:\n  mov $ANSWER, %eax\n  ret\n";
    session(
        "a.S",
        source,
        r#"for version in 4 5; do
            dagsmith cc -g -gdwarf-$version -Wa,--noexecstack a.S -o program; ask 'info line *main' next
            has 'stop \(\) at a.S:10' < said; has 'Line 8 of "a.S"' < said; has '^11\s+ret' < said
        done
        dagsmith cc -c a.S; readelf -WS a.o | lacks debug_"#,
    );
}

#[test]
fn unoptimized_code_keeps_every_variable() {
    let source = r#"#include "stop.h"
        struct Owner { int id; Owner(int id) : id(id) {} Owner(const Owner &other) : id(other.id + 1) {} };
        struct Limits { static constexpr float half = 0.5f; static constexpr long double large = 2.5L; };
        int eat(Owner owner) {
          int row[seed - 5], unmentioned;
          row[0] = row[1] = owner.id;
          stop();
          return 0;
        }
        int main() { Limits limits; Owner owner(seed); int (*volatile pointer)(Owner) = eat; return pointer(owner); }"#;
    session(
        "a.cpp",
        source,
        r#"check() {
            ask up 'print owner' 'print row' 'set var unmentioned = 9' 'print unmentioned' up 'print limits'
            has '^\$1 = \{id = 8\}' < said; has '^\$2 = \{8, 8\}' < said; has '^\$3 = 9' < said
            has '^\$4 = \{static half = 0.5, static large = 2.5\}' < said
        }
        build a.cpp -w; check
        dagsmith c++ -g -w a.cpp -o program; check"#,
    );
}

#[test]
fn a_result_is_not_shown_before_it_is_stored() {
    let source = r#"#include "stop.h"
        struct big { long first, rest[4]; };
        __attribute__((noinline)) struct big make(long n) { struct big made = {n}; stop(); made.first++; stop(); return made; }
        int main(void) { return make(seed).first != 8; }"#;
    session(
        "a.c",
        source,
        r#"build a.c; view > truth; build a.c -O2; view | grep -v '<optimized out>' > shown
        comm -13 truth shown | lacks .; has '^2 made = \{first = 8' < shown"#,
    );
}

#[test]
fn enums_in_registers_show_nothing_false() {
    let source = r#"#![no_std]
        use core::hint::black_box;
        #[no_mangle] #[inline(never)] pub extern "C" fn stop() { black_box(()); }
        #[no_mangle] #[inline(never)] pub fn look(failure: Result<u8, bool>, limit: Option<u32>) {
            stop();
            black_box((failure, limit));
        }
        #[no_mangle] pub extern "C" fn main() -> i32 { look(black_box(Err(true)), black_box(Some(200))); 0 }"#;
    session(
        "a.rs",
        source,
        r#"rustc -g -O -A warnings --crate-type=lib -Cpanic=abort --emit=llvm-ir a.rs
        dagsmith compile a.ll -o a.o; cc a.o -o program; ask up 'info args'
        has '^failure = (<optimized out>|<error|.*Err\(true\))' < said; has '^limit = .*Some\(200\)' < said"#,
    );
}

#[test]
fn a_linked_module_keeps_its_units() {
    let files = [
        ("stop.h", STOP),
        (
            "a.c",
            "#include \"stop.h\"\nstatic volatile int own = 1; int other(void); int main(void) { return other() - own; }",
        ),
        ("b.c", "static volatile long own = 2; void stop(void);\nint other(void) { stop(); return own - 1; }"),
    ];
    let text = r#"for version in 4 5; do
            clang -gdwarf-$version -S -emit-llvm a.c b.c; "$(clang -print-prog-name=llvm-link)" a.ll b.ll -o both.bc
            dagsmith compile both.bc -o a.o; cc a.o -o program
            "$(clang -print-prog-name=llvm-dwarfdump)" --verify a.o
            ask up 'print own' up 'print own' "print 'b.c'::own" 'info line other' 'info variables ^own$'
            has 'other \(\) at .*b.c:2' < said; has '^\$1 = 2' < said; has '^\$2 = 1' < said; has '^\$3 = 2' < said
            has 'Line 2 of "b.c"' < said; has '^1:.static volatile long own' < said; has 'main \(\) at .*a.c:2' < said
        done"#;
    script(&files, &[HELPERS, text].concat());
}

#[test]
fn a_node_that_is_not_defined_is_an_error() {
    let text = r#"clang -g -S -emit-llvm a.c; sed -i -E '/name: "product"/s/type: ![0-9]+/type: !9999/' a.ll
        fails '`!9999` is not defined' dagsmith compile a.ll -o a.o; fails 'a.ll:[0-9]+:[0-9]+' dagsmith verify a.ll"#;
    session("a.c", SHAPES, text);
}

#[test]
fn thread_local_variables_have_locations_on_riscv() {
    session(
        "a.c",
        "_Thread_local long first = 1, second = 2; int main(void) { return first + second; }",
        r#"clang --target=riscv64-linux-gnu -g -S -emit-llvm a.c; dagsmith compile a.ll -o a.o
        riscv64-linux-gnu-gcc -nostdlib -e main a.o -o program; readelf --debug-dump=info program > said
        has 'DW_OP_const8u: 0( 0)?; DW_OP_GNU_push_tls' < said; has 'DW_OP_const8u: 8( 0)?; DW_OP_GNU_push_tls' < said"#,
    );
}
