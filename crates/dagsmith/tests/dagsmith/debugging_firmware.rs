//! Finding faults on a bare machine: backtraces, the guard of the stack, the prompt, gdb, and what `link` reports.

use crate::driver::script;
use crate::project;

/// `build FLAGS...` makes `a.elf` for `$target`, and `ask COMMAND...` gives commands to its prompt.
const HELPERS: &str = r#"
    build() { dagsmith cc --target $target -g -w a.c -o a.elf "$@"; }
    sim() { dagsmith sim a.elf --target $target "$@"; }
    ask() { printf '%s\n' "$@" | sim --debug > said 2>&1 || echo "status $?" >> said; cat said >&2; }
    faults() { ! sim "$@" 2> said; cat said >&2; }
    says() { local pattern; for pattern; do grep -azE -- "$pattern" said > /dev/null; done; }
"#;

const SHAPES: &str = r#"struct point { short x; long y; unsigned flags : 3; int bias : 4; char name[4]; };
__attribute__((used, retain)) enum colour { RED, BLUE = 5 } colour = BLUE;
struct point origin = {-1, 70000, 5, -2, "box"};
volatile int seed = 7, calls;
__attribute__((noinline)) int descend(int level, struct point *where) {
  int row[seed - 5];
  row[0] = level, row[1] = calls++;
  if (level > 0)
    row[0] += descend(level - 1, where);
  return row[0] + where->bias;
}
static inline __attribute__((always_inline)) int twice(int n) {
  int sum = descend(n, &origin);
  return sum + sum;
}
int main(void) {
  int total = 0;
  total += twice(2);
  total += seed;
  return total;
}
"#;

/// Runs a script for each of some targets, which are built in or among the examples.
#[track_caller]
fn on(targets: &[&str], source: &str, text: &str) {
    for &name in targets {
        let target = if name == "m16" { name.into() } else { project(&format!("examples/{name}.td")) };
        script(&[("a.c", source)], &format!("target={}\n{HELPERS}{text}", target.display()));
    }
}

#[test]
fn a_fault_has_a_backtrace_with_source_lines() {
    let source = "static inline void check(int n) { if (n == 0) __builtin_trap(); }\nvolatile int depth = 3;\n\
        __attribute__((noinline)) void descend(int n) { check(n); descend(n - 1); depth = n; }\n\
        int main(void) {\n  descend(depth);\n  return 1;\n}\n";
    on(
        &["m16", "rv32im", "mips"],
        source,
        r#"build -O2; faults
        says '#0 .* in check at a.c:1 \(inlined\)\s+static inline' '#1 .* in descend at a.c:3' '#4 .* in descend at a.c:3'
        says '#5 .* in main at a.c:5\s+descend\(depth\);' '#7 .* in _start'
        build -O2 -g0; faults; says '#3 .* in descend\s+#4 .* in main\s'"#,
    );
}

#[test]
fn a_backtrace_survives_a_ruined_stack_and_a_longjmp() {
    let source = r#"#include <setjmp.h>
        jmp_buf again; volatile int count = 24;
        void leave(int n) { if (n) leave(n - 1); else longjmp(again, 1); }
        void fill(volatile char *room) { for (int i = 0; i < count; i++) room[i] = 0x7e; }
        void ruin(void) { char room[2]; fill(room); }
        int main(void) { volatile char padding[40] = {0}; if (!setjmp(again)) leave(3); ruin(); return 0; }"#;
    on(
        &["rv32im"],
        source,
        r#"build; faults; says '#0  0x7e7e7e7e in \?\?\s+#1 .* in ruin .*#2 .* in main .*#3 .* in __start'; lacks leave\ at < said"#,
    );
}

#[test]
fn a_stack_that_runs_into_data_is_a_fault() {
    let source = r#"#include <stdlib.h>
        volatile int depth = DEPTH; void *volatile block;
        int descend(int n) { volatile char room[1000]; room[0] = 1; return n ? descend(n - 1) + room[0] : 0; }
        int main(void) { BEFORE; return descend(depth) != depth; }"#;
    on(
        &["m16", "msp430"],
        source,
        r#"build -DDEPTH=55 -DBEFORE=; sim
        build -DDEPTH=100 -DBEFORE=; faults; says 'a stack overflow: the stack has run into `' '#0 .* in descend at a.c:3' ' more\s' 'in main at a.c:4'
        build -DDEPTH=30 '-DBEFORE=block = malloc(20000)'; sim
        build -DDEPTH=50 '-DBEFORE=block = malloc(20000)'; faults; says 'the stack has run into the heap'; sim --no-stack-check
        build -DDEPTH=1 '-DBEFORE=char large[depth * 30000], larger[depth * 35200u]; block = large, block = larger'
        faults; says 'a stack overflow' '#0 .* in main'"#,
    );
}

#[test]
fn a_task_may_have_its_own_stack() {
    let source = r#"
        _Alignas(16) char task_stack[400]; volatile int depth = DEPTH;
        int descend(int n) { volatile char room[64]; room[0] = 1; return n ? descend(n - 1) + room[0] : 0; }
        int task(void) { return descend(depth) != depth; }
        __asm__(".text\nrun_task: addi sp, sp, -16\nsw ra, 0(sp)\nsw s0, 4(sp)\nmv s0, sp\nla sp, task_stack + 400\n"
                "call task\nmv sp, s0\nlw ra, 0(sp)\nlw s0, 4(sp)\naddi sp, sp, 16\nret");
        int run_task(void);
        int main(void) { if (run_task() || descend(20) != 20) return 1; __builtin_trap(); }"#;
    on(
        &["rv32im"],
        source,
        r#"build -DDEPTH=2; faults; lacks overflow < said; says '#0 .* in main .*#1 .* in __start'
        build -DDEPTH=9; faults; says 'the stack has run out of `task_stack`' ' in task at a.c:4'"#,
    );
}

#[test]
fn the_prompt_shows_lines_frames_and_variables() {
    on(
        &["m16", "rv32im", "mips"],
        SHAPES,
        r#"build
        ask 'break a.c:10 if level == 0 && where->x < 0' continue backtrace 'info locals' 'print *where' 'up 2' 'print row' \
            'print/x where->y + 1' 'print colour' up 'info args' 'print &origin.name[1]' delete 'frame 0' finish next
        says 'Breakpoint 1\s+#0 .* in descend\(level = 0, where = 0x[0-9a-f]+ <origin>\) at a.c:10\s+10 +return row'
        says '#2 .* in descend\(level = 2.*#3 .* in twice\(n = 2\) at a.c:13 \(inlined\)\s+#4 .* in main\(\) at a.c:18'
        says 'row = \{0, 2\}' '\*where = \{x = -1, y = 70000, flags = 5, bias = -2, name = "box"\}' 'row = \{2, 0\}'
        says '\+ 1 = 0x11171' 'colour = BLUE' 'info args\s+n = 2' '<origin\+[0-9]+> "ox"' 'finish\s+#0 .* descend\(level = 1.*next\s+10 '"#,
    );
}

#[test]
fn the_prompt_steps_watches_and_sets() {
    on(
        &["m16", "rv32im"],
        SHAPES,
        r#"build
        ask step next step step 'watch calls' continue 'set origin.bias = 3' 'print origin.flags' delete 'b 19' c 'set total = 30' c c
        says 'step\s+#0 .* main\(\) at a.c:17' 'next\s+18 ' 'step\s+#0 .* twice.*13 ' 'step\s+#0 .* descend\(level = 2.*6 +int row'
        says 'Old value = 0\s+New value = 1' 'flags = 5' 'ended with the status 37' 'error: the program has ended' 'status 37'
        ask 'break main' run 'next 2' 'print total' stepi 'x/2i $pc' 'x/2b origin.name' 'info registers' list disassemble
        says 'total = -6' 'stepi\s+=> 0x[0-9a-f]+ <main\+' ': 62 6f' 'pc=' '14 +return sum' '20 +return total;\s+0x'"#,
    );
}

#[test]
fn the_prompt_explains_what_it_cannot_do() {
    on(
        &["m16"],
        SHAPES,
        r#"build -O2
        ask $'\xef\xbb\xbfbraek main\r' 'break mian' 'break b.c:3' 'print sede' 'print origin.z' 'print 1 / 0' 'print (1' 'watch 3' 'up 9' 'delete 4' \
            "print $(printf '(%.0s' {1..999})" $'print seed\r'
        says 'no command `braek`.*did you mean `break`' 'no code for `mian`' 'no lines for `b.c:3`' 'did you mean `seed`' 'no member `z`'
        says 'division by zero' 'expected `\)`' 'only a value in memory' 'no frame 9' 'no breakpoint 4' 'nested more' 'seed = 7'
        build -g0; ask next 'break descend' continue bt; says 'has no lines' '#1 .* in main'"#,
    );
}

#[test]
fn gdb_debugs_the_simulator() {
    on(
        &["rv32im", "mips"],
        SHAPES,
        r#"build
        case $target in *mips.td) cpu=mips;; *) cpu=auto;; esac
        gdb-multiarch -batch -nx a.elf -ex "set architecture $cpu" -ex "target remote | dagsmith sim a.elf --target $target --gdb -" \
            -ex 'break descend if level == 0' -ex continue -ex next -ex 'print *where' -ex backtrace -ex delete -ex 'watch calls' \
            -ex continue -ex delete -ex 'break 20' -ex continue -ex 'set var total = 9' -ex continue > said
        cat said >&2
        says 'x = -1, y = 70000, flags = 5, bias = -2, name = "box"' '#4 .*main \(\) at a.c:18' 'Old value = 2\s+New value = 3' 'code 011'"#,
    );
}

#[test]
fn gdb_connects_on_loopback_and_sees_a_fault() {
    on(
        &["rv32im"],
        "int main(void) {\n  return *(volatile int *)0x7e000000;\n}\n",
        r#"build; sim --gdb 0 2> log & server=$!
        until grep -q 'target remote 127.0.0.1:' log; do kill -0 $server; sleep 0.05; done
        gdb-multiarch -batch -nx a.elf -ex "$(grep -o 'target remote.*' log)" -ex continue -ex 'print $pc > main' -ex continue > said
        says 'SIGSEGV.*main \(\) at a.c:2' '= 1' 'terminated with signal'; has 'a load from 0x7e000000' < log
        wait $server && false; true"#,
    );
}

#[test]
fn link_reports_memory_and_the_deepest_stack() {
    let source = r#"
        #define FRAME(bytes) volatile char room[bytes]; room[0] = 0
        int unused(void) { FRAME(9000); return room[0]; }
        static int small(int n) { FRAME(100); return AGAIN + room[0]; }
        static int large(int n) { FRAME(1000); return room[0]; }
        static int other(long long n) { FRAME(5000); return room[0]; }
        int (*volatile choices[])(int) = {small, large}, (*volatile another)(long long) = other;
        int main(void) { return choices[another == 0](0); }"#;
    on(
        &["m16", "rv32im"],
        source,
        r#"link() { dagsmith cc --target $target -g -c a.c "$@"; dagsmith link a.o --target $target -o a.elf 2> said; cat said >&2; }
        link -DAGAIN=0; says 'memory +used +size\s.* [0-9]+ +[0-9]+ +[0-9.]+%' 'takes 1[01][0-9][0-9] bytes of the [0-9]+ that' 'main \([0-9]+\) > large'
        link '-DAGAIN=(n ? small(n - 1) : 0)' -gz; says 'takes at least' 'Recursion may take more: small'
        ask 'break unused' 'break small' continue; says 'no code for `unused`' 'small\(n = 0\) at a.c:4'
        dagsmith link a.o --target $target -o a.elf --quiet 2>&1 | lacks .
        dagsmith cc --target $target a.o -o a.elf -Wl,--print-memory-usage | has 'deepest stack'"#,
    );
}
