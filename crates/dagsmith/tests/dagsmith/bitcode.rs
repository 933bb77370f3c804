//! Bitcode, which clang makes from sources here.

use crate::Place;
use crate::driver::script;

const C: &str = r#"
    #include <stdarg.h>
    #include <stdatomic.h>
    typedef int v4 __attribute__((vector_size(16)));
    struct big { long a[5]; char c; };
    __asm__(".globl marker\nmarker: .byte 1");
    extern int later[], use(void *, ...);
    int *early = &later[3], later[5] = {1, -2, 3};
    long double extended = -1.25e300L;
    __int128 wide = (__int128)-5 << 70;
    _Thread_local float local[2] = {1.5f, -0.0f};
    __attribute__((section("own"), aligned(64))) const char text[] = "text";
    int __attribute__((weak)) first(int n, ...) { va_list l; va_start(l, n); n = va_arg(l, int); va_end(l); return n; }
    int second(int, ...) __attribute__((alias("first")));
    struct big copy(struct big b, signed char c) { b.c = c; use(&b, b, local[c], first); return b; }
    v4 lanes(v4 a, int i) { a[i] = a[1]; return __builtin_shufflevector(a + 1, a * (v4){1, 2, 3, 4}, 0, 5, -1, 2); }
    int atomics(atomic_int *p, int old) {
        atomic_signal_fence(memory_order_acquire);
        atomic_compare_exchange_weak_explicit(p, &old, 2, memory_order_release, memory_order_relaxed);
        return atomic_fetch_or(p, old) + *p;
    }
    int jumps(int n, double d) {
        static void *table[] = {&&one, &&two};
        char room[n];
        use(&&three, room);
        goto *table[n & 1];
    one: switch (n) { case 1: return 7; case -90: n = use(0); case 5: n /= 3; }
    two: __asm__ goto("jmp %l1" : : "r"(n) : : three);
        while (__builtin_expect(n < -d, 0)) n += use(room);
    three: return n;
    }
"#;

const CXX: &str = r#"
    namespace n { enum class E : unsigned long { A = 1, B = ~0ul }; }
    template <class T, int N> struct S { T a[N]; int b : 3; static const int k = -4; virtual int f(int x) { return x; } };
    namespace m = n;
    class D : public S<int, 2> { int D::*p; public: virtual ~D(); D(const D &) = delete; D() = default; };
    int g(D &, n::E);
    static inline int h(D &d) { int y = g(d, n::E::B); return y + D::k; }
    int f(int a) { try { D d; return h(d) + a; } catch (int e) { return e; } catch (...) { throw; } }
"#;

#[test]
fn the_object_is_that_of_the_text() {
    script(
        &[("a.c", C), ("b.cpp", CXX)],
        r#"for source in a.c b.cpp; do
            for flags in '-O0 -g' '-O2 -g' '-O2 -ffast-math -fcf-protection' '-O1 -frounding-math -fstack-protector-all'; do
                dagsmith cc $flags -S -emit-llvm $source -o m.ll; dagsmith compile m.ll -o text.o
                dagsmith cc $flags -c -emit-llvm $source -o m.bc; dagsmith compile m.bc -o binary.o
                cmp text.o binary.o
            done
        done"#,
    );
}

#[test]
fn every_command_takes_it() {
    script(
        &[("a.c", "int main(void) { return 0; }")],
        r#"dagsmith cc -c -emit-llvm a.c
        dagsmith verify - < a.bc
        dagsmith run a.bc
        dagsmith llc a.bc; has main: < a.s
        dagsmith lower a.bc -o b.bc; cmp a.bc b.bc
        dagsmith explain a.bc | has 'ret i32 0'"#,
    );
}

#[test]
fn errors_point_at_the_source_or_at_the_instruction() {
    script(
        &[("a.c", "void f(void) {\n\n  __asm__(\"nonsense\");\n}"), ("b.c", "\n\nvoid g(void) {}")],
        r#"fails 'a\.c:3:3' dagsmith cc -g -c a.c
        fails ':@f:' dagsmith cc -c a.c
        fails 'call void asm sideeffect "nonsense"' dagsmith cc -c a.c
        fails 'a second stack' dagsmith cc -c b.c -fsanitize=safe-stack
        fails ':@g' dagsmith cc -c b.c -fsanitize=safe-stack"#,
    );
}

#[test]
fn a_usual_command_starts_clang_once() {
    let counter = "#!/bin/sh\necho >> starts\nexec $REAL \"$@\"";
    script(
        &[("counter", counter), ("a.h", ""), ("a.c", "#include \"a.h\"\nint f(void) { int unused; return 1; }")],
        r#"export REAL=$(dagsmith cc -### -c a.c 2>&1 | grep -F '"-cc1"' | cut -d '"' -f 2) DAGSMITH_CLANG=$PWD/counter
        chmod +x counter; mkdir out
        dagsmith cc -Wall -g -O2 -MMD -MP -c a.c -o out/a.o 2> said
        [ $(wc -l < starts) = 1 ] && [ $(grep -c 'unused variable' said) = 1 ]
        mv out quick; mkdir out
        dagsmith cc -Wall -g -O2 -MMD -MP -c a.c -o out/a.o -Xclang -w
        diff -r out quick
        fails 'would overwrite an input' dagsmith cc -c a.c -o a.h
        fails 'would overwrite an input' dagsmith cc -c a.c -MD -MF a.h
        [ ! -s a.h ]"#,
    );
}

/// The bitcode of [`CXX`], with debug information.
fn sample() -> Vec<u8> {
    let place = Place::with(&[("b.cpp", CXX)]);
    let mut cc = std::process::Command::new(env!("CARGO_BIN_EXE_dagsmith"));
    cc.args(["cc", "-O2", "-g", "-c", "-emit-llvm", "b.cpp"]).current_dir(place.path(""));
    assert!(cc.status().unwrap().success());
    place.read("b.bc")
}

fn read(bytes: &[u8]) -> base::Result<String> {
    let source = base::Source::new("b.bc", bytes);
    ir::print(&llvm::parse(&source, &ir::DataLayout::default())?)
}

#[test]
fn damage_gets_an_error_with_a_place() {
    let whole = sample();
    assert!(read(&whole).unwrap().contains("landingpad"));
    assert!(read(&whole[..whole.len() / 2]).unwrap_err().message().contains("the file ends too soon"));
    let flipped = (32..whole.len() * 8).step_by(101).filter_map(|bit| {
        let mut bytes = whole.clone();
        bytes[bit / 8] ^= 1 << (bit % 8);
        read(&bytes).err()
    });
    let errors: Vec<_> = flipped.collect();
    assert!(errors.len() > 50 && errors.iter().all(|error| error.location().is_some()), "{errors:?}");
}

#[test]
fn a_wrapper_is_taken_off() {
    let inner = sample();
    let header = [0x0b17_c0de, 0, 20, inner.len() as u32, 0].map(u32::to_le_bytes);
    assert_eq!(read(&[header.as_flattened(), &inner].concat()).unwrap(), read(&inner).unwrap());
}

#[test]
fn a_damaged_node_of_debug_information_is_an_error() {
    let (whole, place) = (sample(), crate::Place::with(&[]));
    let has_damaged_node = |bytes: &Vec<u8>| {
        let source = base::Source::new("b.bc", &bytes[..]);
        llvm::parse(&source, &ir::DataLayout::default()).is_ok_and(|it| it.bodies.check_nodes(&it, true).is_err())
    };
    assert!(!has_damaged_node(&whole));
    let flipped = (32..whole.len() * 8).step_by(101).map(|bit| {
        let mut bytes = whole.clone();
        bytes[bit / 8] ^= 1 << (bit % 8);
        bytes
    });
    let mut errors = flipped.filter(has_damaged_node).take(8).map(|bytes| {
        place.write("b.bc", bytes);
        assert!(place.error("verify b.bc").contains("b.bc"));
        place.run("compile b.bc -o b.o").err
    });
    assert!(errors.any(|error| error.contains("the bitcode is damaged: a DI")));
}
