//! `sim`, and `run` on a bare machine.

use crate::{Place, project};

const ODD: &str = "
        .globl _start
_start: set z, 9
        set l, lo(text)
        set a, 253
loop:   add a, 1
        bnc loop
        next z          # in the delay slot, so three times
        next a
        print a
        print z
        set a, pm(end)
        jump a
        stop z
end:    ones l
        stop l
        .data
text:   .ascii \"abc\"
        .short 0x2140";

fn odd(program: &str) -> Place {
    Place::with(&[("odd.td", include_str!("odd.td")), ("a.s", program)])
}

fn m16(body: &str) -> Place {
    Place::with(&[("a.s", &format!(".globl _start\n_start: {}", body.replace('|', "\n")))])
}

#[test]
fn an_odd_cpu_is_traced() {
    let ran = odd(ODD).run("run --target odd.td a.s --trace - --profile");
    assert_eq!((ran.status, &*ran.out), (Some(2), "!"), "{}", ran.err);
    insta::assert_snapshot!(ran.err);
}

#[test]
fn whole_blocks_do_what_single_steps_do() {
    let ran = odd(ODD).run("run --target odd.td a.s --break end --count");
    assert_eq!((ran.status, &*ran.out), (Some(2), "!"), "{}", ran.err);
    insta::assert_snapshot!(ran.err);
}

#[test]
fn separate_memories_have_separate_images() {
    let place = odd(ODD);
    place.ok("asm a.s --target odd.td -o a.o");
    assert!(place.error("link a.o --target odd.td --format bin -o -").contains("--only"));
    assert_eq!(place.ok("link a.o --target odd.td --format bin --only Data -o -"), "\0\0abc!@\0");
    assert!(place.ok("link a.o --target odd.td --format readmemh --only Program -o -").starts_with("1009\n1302\n"));
}

#[test]
fn a_fault_names_the_address_the_instruction_and_the_function() {
    let faults = [
        m16("lui r1, #0xff | ldr r0, [r1, #16]").error("run --target m16 a.s"),
        m16("call f | f: trap").error("run --target m16 a.s"),
        m16("jmp _start").error("run --target m16 a.s"),
        m16("addi r0, r0, #1 | jmp _start").error("run --target m16 a.s --max-steps 1001"),
        m16(".word 0x3fff").error("run --target m16 a.s"),
        odd("blank").error("run --target odd.td a.s"),
    ];
    insta::assert_snapshot!(faults.concat());
}

#[test]
fn a_program_may_change_its_own_code() {
    let program = "lui r2, #0xff | call f | mvi r1, #lo(g) | ldr r3, [r1] | mvi r1, #lo(f) | str r3, [r1] | call f \
                   | str r0, [r2, #2] | f: mvi r0, #1 | ret | g: mvi r0, #2";
    assert_eq!(m16(program).run("run --target m16 a.s").status, Some(2));
}

#[test]
fn the_example_cpus_run_the_same_program() {
    let module = r#"
        @format = constant [9 x i8] c"%ld %lx\0A\00"
        @seed = global i32 123456789
        declare void @printf(ptr, ...)
        define i8 @main() {
          %n = load volatile i32, ptr @seed
          %q = sdiv i32 %n, -1000  %p = mul i32 %n, %n  %s = lshr i32 %p, 3
          call void (ptr, ...) @printf(ptr @format, i32 %q, i32 %s)
          ret i8 0
        }"#;
    let place = Place::with(&[("main.ll", module)]);
    for name in ["targets/m16.td", "examples/msp430.td", "examples/rv32im.td"] {
        place.write("cpu.td", std::fs::read(project(name)).unwrap());
        assert_eq!(place.ok("run --target cpu.td main.ll"), "-123456 12e71477\n", "{name}");
    }
}

/// The CPU of `target new`, with more records.
fn extended_cpu(records: &str) -> Place {
    let place = Place::with(&[]);
    place.ok("target new cpu");
    place.write("cpu.td", [&place.read("cpu.td"), records.as_bytes()].concat());
    place
}

#[test]
fn semantics_see_the_features_of_the_cpu() {
    let place = extended_cpu(
        r#"def Turbo : SubtargetFeature<"turbo">;
        def : Processor<"plain", []>;
        def : Processor<"quick", [Turbo]>;
        def STOP : Format<0x70, (outs), (ins), "stop"> {
          let Inst{23-0} = 0;
          let Semantics = [{ halt(Subtarget->hasTurbo() ? 7 : 3); }];
        }"#,
    );
    place.write("a.s", ".globl _start\n_start: stop");
    let status = |flags| place.run(&format!("run a.s --target cpu.td {flags}")).status;
    assert_eq!(["", "--cpu plain", "--cpu quick"].map(status), [Some(3), Some(3), Some(7)]);
}

#[test]
fn a_selector_without_results_still_makes_its_instructions() {
    let place = extended_cpu(
        r#"def Flag : Register<"flag">;
        def BELOW : Format<0x70, (outs), (ins GPR:$d, GPR:$a), "below $d, $a"> {
          let Inst{23-0} = {d, a, 0b0000000000000000};
          let Defs = [Flag];
          let Semantics = [{ Flag = d < a; }];
        }
        let isBranch = true, isTerminator = true, Uses = [Flag], Semantics = [{ if (Flag) NextPC = imm; }] in
          def IF : Format<0x71, (outs), (ins far:$imm), "if $imm"> { let Inst{23-0} = imm{25-2}; }
        def SelectBelow : Selector<[Case<(setult GPR:$a, GPR:$b), (seq (BELOW $a, $b), (ops))>]>;
        def below : ComplexPattern<i32, 0, "SelectBelow">;
        def : Pat<(brcond below, bb:$to), (IF $to)> { let AddedComplexity = 100; }"#,
    );
    place.write(
        "a.ll",
        "define i32 @pick(i32 %a, i32 %b) { %c = icmp ult i32 %a, %b  br i1 %c, label %yes, label %no
          no: ret i32 1  yes: ret i32 %a }
        define i32 @main() { %r = call i32 @pick(i32 5, i32 8)  ret i32 %r }",
    );
    place.ok("compile a.ll --target cpu.td -o a.o");
    assert!(place.ok("disasm a.o --target cpu.td").contains("below"));
    assert_eq!(place.run("run a.ll --target cpu.td").status, Some(5));
}
