//! `--optimize` on what front ends write, and `cc -O1`, which uses it.

use crate::Place;
use crate::driver::script;

const EXCEPTIONS: &str = r#"
#include <cstdio>
struct Guard { int n; ~Guard() { std::printf("~%d ", n); } };
struct Big { long words[5]; };
volatile int way;
__attribute__((noinline)) void fail(int n) { if (n == 1) throw n; if (n == 2) throw 2.5; if (n == 3) throw 'c'; }
#define INLINE static inline __attribute__((always_inline))
INLINE int plain(int n) { fail(n); return n; }
INLINE int cleans(int n) { Guard g{1}; return plain(n) + 1; }
INLINE int catches(int n) { Guard g{2}; try { return cleans(n); } catch (int) { return -1; } }
INLINE long copied(Big big, int n) { big.words[n] = 0; fail(n); return big.words[0] + big.words[4]; }
INLINE int grows(int n) { volatile char room[n + 100000]; room[n] = 1; return room[n]; }
int main() {
  Big big{{1, 2, 3, 4, 5}};
  for (way = 0; way < 4; way = way + 1) {
    int reached = 0;
    try { Guard g{3}; reached = catches(way); reached += copied(big, way); }
    catch (double) { reached += 10; } catch (...) { reached += 100; }
    std::printf("= %d %ld\n", reached, big.words[way]);
  }
  int sum = 0;
  for (int i = 0; i < 1000; i++) sum += grows(way);
  return sum != 1000;
}
"#;

const VARIABLES: &str = r#"
__attribute__((noinline)) void stop(void) { __asm__ volatile("" ::: "memory"); }
volatile int seed = 3;
struct pair { int first; long second; };
static long area(struct pair sides, _Bool is_open) {
  long product = sides.first * sides.second;
  stop();
  return product + sides.first + sides.second + is_open;
}
int main(void) {
  long total = 0, cells[8] = {0};
  int unused = 1;
  if (seed > 2) unused = 2;
  for (int i = 0; i < seed; i++) {
    cells[i] = total;
    total += area((struct pair){i + 1, seed}, seed > i + 1) + cells[i / 2];
  }
  return total + cells[seed] == 0;
}
"#;

#[test]
fn exceptions_and_frames_survive_inlining() {
    script(
        &[("a.cpp", EXCEPTIONS)],
        r#"dagsmith c++ -O0 -w a.cpp -o plain; dagsmith c++ -O1 -w a.cpp -o optimized
        ./plain > wanted; ./optimized > found; cmp wanted found
        nm optimized | lacks 'cleans|catches|copied|grows'"#,
    );
}

#[test]
fn neither_debug_information_nor_threads_change_the_code() {
    script(
        &[("a.cpp", EXCEPTIONS), ("b.c", VARIABLES)],
        r#"code() { objdump -d "$1" | tail -n +4; }
        for source in a.cpp b.c; do
            dagsmith cc -O1 -w -c $source -o plain.o; dagsmith cc -O1 -w -g -c $source -o described.o
            cmp <(code plain.o) <(code described.o)
            dagsmith cc -O1 -w -g -S -emit-llvm -Xclang -disable-llvm-passes $source -o raw.ll
            for jobs in 1 4; do dagsmith compile --optimize -j$jobs raw.ll -o $jobs.o; done
            cmp 1.o 4.o
        done"#,
    );
}

#[test]
fn a_debugger_shows_inlined_calls_and_promoted_variables() {
    script(
        &[("a.c", VARIABLES)],
        r#"dagsmith cc -Og -g a.c -o program
        gdb -batch -nx -ex 'break stop' -ex run -ex continue -ex bt -ex up -ex 'info locals' -ex 'print sides' -ex up \
            -ex 'info locals' program > said
        has '#1 .*area \(sides=\.\.\., is_open=true\) at a.c:7' < said
        has '#2 .*main \(\) at a.c:16' < said
        has '^product = 6' < said
        has 'first = 2, second = 3' < said
        has '^i = 1' < said
        has '^total = 8' < said
        has '^cells = \{0, 8, 0' < said
        has '^unused = (2|<optimized out>)' < said"#,
    );
}

/// Of the two, only LLVM's optimizer makes `puts` of `printf`.
#[test]
fn light_levels_leave_out_llvms_passes_unless_they_are_needed() {
    let greeting =
        "#include <stdio.h>\nstatic int zero(void) { return 0; }\nint main(void) { printf(\"hi\\n\"); return zero(); }";
    let sized =
        "unsigned long f(void) { int unused; char *p = __builtin_malloc(24); return __builtin_object_size(p, 0); }";
    let coroutine = "#include <coroutine>
        struct Task { struct promise_type { Task get_return_object() { return {}; } void return_void() {}
          std::suspend_never initial_suspend() { return {}; } std::suspend_never final_suspend() noexcept { return {}; }
          void unhandled_exception() {} }; };
        Task task() { co_return; }
        int main() { task(); }";
    script(
        &[("a.c", greeting), ("sized.c", sized), ("task.cpp", coroutine)],
        r#"symbols() { dagsmith cc a.c -c "$@"; nm a.o; }
        for level in -O -O1 -Og '-O2 -O1' '-O1 -fno-math-errno -funique-section-names'; do symbols $level | lacks 'puts|zero'; done
        for level in -O2 -Os '-O1 -O2' '-O1 -D_FORTIFY_SOURCE=1'; do symbols $level | has puts; done
        symbols -O1 --coverage | has gcda
        symbols -O1 -fsanitize=address | has __asan_init
        dagsmith cc -O1 -Wall -c sized.c 2> said; objdump -d sized.o | has 0x18,
        [ $(grep -c 'unused variable' said) = 1 ]
        dagsmith c++ -O1 -std=c++20 task.cpp -o task; ./task"#,
    );
}

#[test]
fn random_programs_keep_their_meaning() {
    for (target, count) in [("x86_64", 48), ("m16", 16)] {
        let report = Place::with(&[]).ok(&format!("target test {target} --optimize --seed 700 --count {count}"));
        assert_eq!(report, format!("{count} passed, 0 failed\n"));
    }
}

/// A pass that was quadratic in any of these would not finish.
#[test]
fn long_chains_are_optimized() {
    const COUNT: usize = 5000;
    let repeated = |line: &dyn Fn(usize, usize) -> String| (0..COUNT).map(|n| line(n, n + 1)).collect::<String>();
    let slots = repeated(&|n, next| {
        format!("%s{next} = alloca i32\n%l{n} = load i32, ptr %s{n}\nstore i32 %l{n}, ptr %s{next}\n")
    });
    let tests = repeated(&|n, next| {
        format!("b{n}: %c{n} = icmp eq i32 %x, {}\nbr i1 %c{n}, label %out, label %b{next}\n", 2 * n)
    });
    let doubling = (0..64).map(|n| {
        format!(
            "define internal void @d{n}() alwaysinline {{ call void @d{0}()  call void @d{0}()  ret void }}\n",
            n + 1
        )
    });
    let module = format!(
        "define i32 @slots(i32 %x) {{ %s0 = alloca i32\nstore i32 %x, ptr %s0\n{slots}ret i32 %l{} }}
         define i32 @tests(i32 %x) {{ br label %b0\n{tests}b{COUNT}: ret i32 1\nout: ret i32 0 }}
         define internal void @d64() {{ ret void }}\n{}
         define i32 @main() {{ call void @d0()  %a = call i32 @slots(i32 8)  %r = call i32 @tests(i32 %a)  ret i32 %r }}",
        COUNT - 1,
        doubling.collect::<String>()
    );
    Place::with(&[("a.ll", &module)]).ok("run --optimize a.ll");
}
