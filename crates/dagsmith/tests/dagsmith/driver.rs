//! `cc` and `llc` with real tools around them, and the rules for files that all commands keep.

use std::path::Path;
use std::process::Command;

use crate::Place;

const MAIN: &str = "int main(void) { return 0; }\n";
const ANSWER: &str = "define i32 @answer() { ret i32 42 }\n";
/// `has REGEX` and `lacks REGEX` check their input, and `fails REGEX COMMAND...` expects a refusal.
const HELPERS: &str = r#"
    has() { tee /dev/fd/9 9>&2 | grep -aE -- "$1" > /dev/null; }
    lacks() { if has "$1"; then false; fi; }
    fails() { local said status=0; said=$("${@:2}" 2>&1) || status=$?; has "$1" <<< "$said" && [ $status = 1 ]; }
"#;

/// Runs a script among some files. Each of its commands must succeed.
#[track_caller]
pub(crate) fn script(files: &[(&str, &str)], text: &str) {
    let (place, binary) = (Place::with(files), Path::new(env!("CARGO_BIN_EXE_dagsmith")));
    let path = format!("{}:{}", binary.parent().unwrap().display(), std::env::var("PATH").unwrap());
    let mut bash = Command::new("bash");
    bash.args(["-exo", "pipefail", "-c", &[HELPERS, text].concat()]).current_dir(place.path(""));
    let ran = bash.env("PATH", path).env("XDG_CACHE_HOME", place.path("cache")).output().unwrap();
    assert!(ran.status.success(), "{}", String::from_utf8_lossy(&ran.stderr));
}

#[test]
fn flags_outside_the_ir_take_effect() {
    let text = "int zero; extern int far; int f(int n) { while (n--) *(volatile int *)&zero = far; return 0; }";
    script(
        &[("a.c", text), ("options", "\u{feff}-O2\r-fPIC\r")],
        r#"cc() { dagsmith cc --target x86_64-linux-gnu @options a.c "$@"; }
        cc -S -o - | has '\.bss'
        cc -S -o - -fno-zero-initialized-in-bss | lacks '\.bss'
        cc -S -o - -ffunction-sections | has '\.text\.f'
        cc -S -o - -ffunction-sections -fno-unique-section-names | has '\.section\s+\.text,.*unique'
        cc -S -o - -falign-loops=128 | has 'p2align\s+7'
        cc -c; readelf -Wr a.o | has GOTPCRELX
        cc -c -Wa,-mrelax-relocations=no; readelf -Wr a.o | has 'GOTPCREL '
        cc -c -g -gz -fdebug-compilation-dir=$(printf '/long%.0s' {1..50})
        readelf -Wt a.o | has ZLIB
        readelf --debug-dump=info a.o | has '/long/long'
        fails -femulated-tls cc -c -femulated-tls
        cc -c -femulated-tls -fno-emulated-tls
        fails -fstack-size-section cc -c -Xclang -fstack-size-section
        fails 'back end does not run' cc -c -mllvm -align-all-functions=6
        cc -c -mllvm -inline-threshold=5
        fails 'where assembly is written' cc -S -masm=intel"#,
    );
}

#[test]
fn the_assembler_gets_its_options() {
    let files = [
        ("a.s", ".data\n.include \"word.s\"\n.long WIDE"),
        ("b.c", r#"__asm__(".data\n.include \"word.s\"");"#),
        ("main.c", MAIN),
        ("add.s", "addi a0, a0, 1"),
        ("intel.s", "mov eax, 1"),
        ("vector.S", "vpaddd %ymm0, %ymm1, %ymm2"),
    ];
    script(
        &files,
        r#"mkdir more; echo '.ascii "word"' > more/word.s
        dagsmith cc -c a.s main.c -Xassembler -Imore -Wa,--noexecstack,--defsym=WIDE=0x41414141,--fatal-warnings
        fails 'cannot define' dagsmith cc -c b.c -Imore -Wa,--defsym,WIDE=1
        readelf -p .data a.o | has wordAAAA
        readelf -WS a.o | has GNU-stack
        dagsmith cc -c b.c -Imore; readelf -p .data b.o | has word
        size() { dagsmith cc --target riscv64 -c add.s "$@"; readelf -WS add.o | grep -F .text; }
        size | has ' 000002 '
        size -march=rv64g | has ' 000004 '
        size -Wa,-march=rv64g | has ' 000004 '
        fails 'assembly files only' dagsmith cc --target riscv64 -c b.c -Wa,-march=rv64g
        dagsmith cc --target x86_64-linux-gnu -c -masm=intel intel.s; readelf -x .text intel.o | has b8010000
        dagsmith cc --target x86_64-linux-gnu -c -mno-sse vector.S
        fails i386 dagsmith cc --target x86_64-linux-gnu -c -m32 vector.S"#,
    );
}

#[test]
fn side_files_have_clangs_names() {
    let big = "void use(char *);\nvoid big(int n) { char fixed[1000], more[n]; use(fixed); use(more); }";
    script(
        &[("a.c", MAIN), ("big.c", big)],
        r#"mkdir out
        dagsmith cc -c big.c -o out/b.o --coverage -ftime-trace -fstack-usage -MMD -MJ entry --serialize-diagnostics d.dia
        ls out/b.{gcno,json,d} d.dia
        has '^big.c:2:big\s1[0-9]{3}\sdynamic$' < out/b.su
        has '^out/b.o: big.c' < out/b.d
        has '"output":"out/b.o"' < entry
        has 'out/b\.gcda' < out/b.o
        readelf -WS out/b.o | lacks debug_
        dagsmith cc -Wframe-larger-than=100 -c big.c 2>&1 | has 'exceeds the limit \(100\)'
        fails Werror dagsmith cc -Werror -Wframe-larger-than=100 -c big.c
        dagsmith cc -save-temps a.c -o kept; ./kept; ls a.{i,s,o}"#,
    );
}

#[test]
fn split_debug_information_is_found_again() {
    script(
        &[("a.c", "static int\nhelper(void) { return 0; }\nint main(void) { return helper(); }")],
        r#"dagsmith cc -g -gsplit-dwarf -c a.c; dagsmith cc a.o -o program
        readelf -WS a.o | lacks '\.dwo'
        addr2line -e program $(nm program | awk '/ helper$/ { print $1 }') | has 'a.c:2$'
        gdb -batch -ex 'info line helper' -ex 'info functions helper' program 2>&1 | tee said | has 'File a.c'
        has 'Line 2 of "a.c"' < said
        rm a.dwo
        { gdb -batch -ex 'info line helper' program 2>&1 || true; } | has 'not find DWO'"#,
    );
}

#[test]
fn the_bare_linker_honours_or_refuses_each_flag() {
    let files = [("a.c", "extern char mark[]; int main(void) { return (int)mark; }"), ("b.c", "void spare(void) {}")];
    script(
        &files,
        r#"link() { dagsmith cc --target m16 -Os a.c -Wl,--defsym -Wl,mark=7 "$@"; }
        dagsmith cc --target m16 -c b.c; ar rc libb.a b.o
        link -L. -lb -lm -Wl,--gc-sections,-Map=map -static; has main < map
        dagsmith sim --target m16 a.out || status=$?; [ $status = 7 ]
        nm a.out | lacks spare
        link -L. -lb -u spare; nm a.out | has spare
        link -Wl,--whole-archive,libb.a,--no-gc-sections; nm a.out | has spare
        link -s; readelf -Ws a.out | lacks main
        link -nostdlib -e main; nm a.out | lacks ' _start'
        link -Wl,-Ttext=0x400; nm a.out | has '400 T _start'
        for flag in -shared -r -Wl,--wrap=main -fuse-ld=bfd; do fails 'supported|no option' link $flag; done"#,
    );
}

#[test]
fn llc_takes_what_its_users_type() {
    script(
        &[("a.ll", "define double @same(double %x, double %y) { ret double %y }")],
        r#"llc() { dagsmith llc -mtriple=riscv64-linux-gnu a.ll -o - "$@"; }
        llc -mattr=+m,+d -target-abi lp64d -asm-verbose=false -verify-machineinstrs 2>&1 | has 'fa0, fa1'
        llc -mattr +m,+d -target-abi=lp64 | has '\sa0, a1'
        llc -function-sections=true | has text.same
        llc -function-sections=0 | lacks text.same
        llc | lacks s0
        llc -frame-pointer=all | has s0
        fails darwin llc -march=x86-64 -mtriple=x86_64-apple-darwin
        fails nonesuch llc -mattr=+m,+nonesuch
        fails emulated-tls llc -emulated-tls"#,
    );
}

#[test]
fn no_command_overwrites_what_it_reads() {
    let files = [
        ("a.c", "#include \"a.h\"\n"),
        ("a.h", MAIN),
        ("a.ll", ANSWER),
        ("a.s", ".include \"b.s\"\n.incbin \"data\""),
        ("b.s", ""),
        ("data", "x"),
        ("system.c", "#include <a.h>\n"),
        ("odd.c", "#include \"it's $a #1.h\"\n"),
        ("it's $a #1.h", ""),
        ("embeds.c", "char bytes[] = {\n#embed \"data\"\n};"),
        ("cpu.td", "include \"more.td\""),
        ("more.td", "include \"m16.td\""),
    ];
    script(
        &files,
        r#"dagsmith cc -c a.c; dagsmith cc --target m16 -c a.c -o bare.o; dagsmith link --target m16 bare.o -o image
        ar rc libx.a a.o; ln -s a.ll soft; ln a.ll hard
        sum() { find . -maxdepth 1 -type f -exec cksum {} + | sort; }
        sums=$(sum)
        kept() { fails 'would overwrite an input' dagsmith "$@"; }
        for name in a.ll ./a.ll soft hard; do kept compile a.ll -o $name; done
        kept compile - -o a.ll < a.ll
        for command in lower explain llc; do kept $command a.ll -o a.ll; done
        for name in cpu.td more.td b.s data; do kept asm a.s --target cpu.td -o $name; done
        for mode in -E -S -c -O0; do kept cc $mode a.c -o a.c; kept cc $mode a.c -o a.h; done
        kept cc -c a.c -MD -MF a.h
        kept cc -c a.c -MJ a.h
        kept cc -c odd.c -o it*.h
        for flag in -O0 -fno-inline; do
          kept cc -c $flag -MMD -isystem "$PWD" system.c -o a.h; rm a.d
          kept cc -c $flag -MMD -isystem . system.c -MF a.h -o new
        done
        # Only clang 19 and later know the directive.
        if dagsmith cc -fsyntax-only embeds.c; then kept cc -c embeds.c -o data; fi
        kept cc a.o -o a.o
        kept cc -L. -lx -o libx.a
        kept link --target m16 bare.o -o new --map bare.o
        kept sim --target m16 image --trace image
        [ "$sums" = "$(sum)" ]"#,
    );
}

#[test]
fn a_stale_copy_of_the_prelude_is_passed_over() {
    script(
        &[("a.ll", ANSWER), ("prelude.td", "class Target;")],
        "dagsmith target new cpu; dagsmith compile a.ll --target cpu.td --emit asm -o - | has answer",
    );
}

#[test]
fn output_goes_where_its_name_leads() {
    script(
        &[("a.ll", ANSWER), ("a.c", MAIN)],
        r#"ln -s later dangling; dagsmith compile a.ll --emit asm -o dangling; test -L dangling; has answer < later
        ln -s real link; dagsmith cc a.c -o link; test -L link; ./real
        dagsmith cc -E a.c -o link; test -L link; has main < real
        ln -s /dev/fd/1 out
        { echo first; dagsmith compile a.ll --emit asm -o out; echo last; } > all
        tr -d '\n' < all | has '^first.*answer.*last$'
        mkfifo pipe; cat pipe > piped & dagsmith cc a.c -o pipe; wait; has ELF < piped"#,
    );
}

#[test]
fn the_header_cache_is_repaired() {
    script(
        &[("a.c", "#include <stdio.h>\nint f(void) { return puts(\"\"); }")],
        r#"dagsmith cc --target m16 -c a.c
        : > cache/dagsmith/*/libc/include/stdio.h; dagsmith cc --target m16 -Werror -c a.c
        find cache -type f -delete; dagsmith cc --target m16 -c a.c
        HOME=$PWD/home XDG_CACHE_HOME=relative dagsmith cc --target m16 -c a.c
        test ! -e relative; ls home/.cache/dagsmith"#,
    );
}

#[test]
fn a_lone_carriage_return_ends_a_line() {
    let place = Place::with(&[
        ("a.s", "# note\r.data\r.ascii \"kept\" // note\r"),
        ("bad.s", "nop\rnop\r\n bad\r"),
        ("a.td", "// note\r#define ON\r#ifdef ON\rdef Kept;\r#endif\r"),
        ("a.ll", &format!("; note\r{ANSWER}")),
    ]);
    assert!(place.ok("asm a.s --target m16 -o -").contains("kept"));
    assert!(place.error("asm bad.s --target m16 -o -").contains("bad.s:3:2"));
    assert!(place.ok("target records a.td").contains("Kept"));
    assert!(place.ok("compile a.ll --target m16 --emit asm -o -").contains("answer"));
}

#[test]
fn a_description_can_replace_a_builtin() {
    let text = "#include <arm_fp16.h>
        volatile float16_t large = 30000;
        int main(void) {
          return vcvth_n_s16_f16(large, 2) != 32767 || vcvth_n_s16_f16(-large, 2) != -32768
              || vcvth_n_u16_f16(large, 2) != 65535 || vcvth_n_s32_f16(-large, 2) != -120000;
        }";
    script(
        &[("a.c", text)],
        "dagsmith cc --target aarch64 -march=armv8.2-a+fp16 -O2 -ffreestanding -c a.c
        aarch64-linux-gnu-gcc -static a.o
        qemu-aarch64 -cpu max a.out",
    );
}

#[test]
fn printed_branches_reach_for_an_assembler_that_does_not_relax() {
    let text = r#"int f(int n, volatile int *p) {
          if (n & 8) { *p = 1; __asm__ volatile("1: nop\n2: .space (2b - 1b) * 10000"); }
          if (n & 2) *p = 2;
          return *p;
        }"#;
    script(
        &[("a.c", text)],
        r#"dagsmith cc --target aarch64 -O2 -S a.c
        aarch64-linux-gnu-gcc -c a.s
        [ $(grep -cE '^\s+b\s' a.s) = 1 ]"#,
    );
}

#[test]
fn the_intrinsics_of_sve_run_at_any_length() {
    let text = "#include <arm_sve.h>
        #include <stdint.h>
        volatile uint8_t seven = 7;
        uint8_t pairs[512];
        int main(void) {
          for (int i = 0; i < 512; i++) pairs[i] = i % 2 ? seven : 250;
          svbool_t all = svptrue_b8(), some = svwhilelt_b16_s32(0, seven - 4);
          svst1_u8(all, pairs, svld1_u8(all, pairs + 256));
          // Older versions of clang load the fields as one vector.
          #if __clang_major__ >= 16
          svuint8x2_t both = svld2_u8(all, pairs);
          svuint8_t even = svget2_u8(both, 0), odd = svget2_u8(both, 1);
          #else
          svuint8_t all_in_turn = svld1_u8(all, pairs);
          svuint8_t even = svuzp1_u8(all_in_turn, all_in_turn), odd = svuzp2_u8(all_in_turn, all_in_turn);
          #endif
          svuint16_t sums = svaddlb_u16(even, odd);
          if (svaddv_u16(some, sums) != 3 * 257) return 1;
          if (svmaxv_u8(all, svindex_u8(seven, 1)) != 6 + svcntb()) return 2;
          return svptest_any(some, svcmpne_n_u16(some, sums, 257)) || !svptest_first(some, some);
        }";
    script(
        &[("a.c", text)],
        "for level in -O0 -O2; do
          dagsmith cc --target aarch64 -march=armv9-a $level -ffreestanding -c a.c
          aarch64-linux-gnu-gcc -static a.o
          for bytes in 16 64; do qemu-aarch64 -cpu max,sve-default-vector-length=$bytes a.out; done
        done",
    );
}
