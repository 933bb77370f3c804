//! Boards, devices, interrupts and exceptions.

use std::fmt::Write;
use std::process::{Command, Stdio};

use crate::{Place, Ran, project};

/// A description that includes one of the project's.
pub fn board(cpu: &str, records: &str) -> Place {
    Place::with(&[("board.td", &format!("include {:?}\n{records}", project(cpu)))])
}

impl Place {
    /// Makes `a.elf` of a program in `firmware/`.
    fn build_firmware(&self, name: &str, flags: &str) {
        self.write(name, std::fs::read(project("crates/dagsmith/tests/dagsmith/firmware").join(name)).unwrap());
        let ran = self.run_with_tools(&format!("cc --target board.td -O2 {flags} {name} -o a.elf"));
        assert_eq!(ran.status, Some(0), "{}", ran.err);
    }

    fn typed_at(&self, input: &str, arguments: &str) -> Ran {
        self.write("input", input);
        let input = std::fs::File::open(self.path("input")).unwrap();
        self.run_in(Command::new(env!("CARGO_BIN_EXE_dagsmith")).stdin(input), arguments)
    }

    /// The standard output of a tool.
    pub fn tool(&self, program: &str, arguments: &[&str]) -> Vec<u8> {
        let output = Command::new(program).args(arguments).current_dir(self.path("")).stdin(Stdio::null()).output();
        let output = output.unwrap_or_else(|why| panic!("{program}: {why}"));
        assert!(output.status.success(), "{program}: {output:?}");
        output.stdout
    }
}

fn m16(records: &str, body: &str) -> Place {
    let place = board("targets/m16.td", records);
    place.write("a.s", format!(".globl _start\n_start: lui r5, #255\n mov sp, r5\n{}", body.replace('|', "\n")));
    place
}

/// The last number that the program prints depends on the very instruction at which each interrupt came.
#[test]
fn interrupts_come_at_the_same_instruction_in_blocks_as_in_single_steps() {
    let cpus = [
        ("targets/m16.td", 0xFF10, 2, [0, 1]),
        ("examples/rv32im.td", 0x2000_0000, 4, [11, 7]),
        ("examples/mips.td", 0x2000_0000, 4, [0, 1]),
    ];
    let sum = (0..500u16).fold(1u16, |sum, step| sum.wrapping_mul(step | 1).wrapping_add(7));
    for (cpu, at, bytes, [input, time]) in cpus {
        let (timer, lamps) = (at + 0x10, at + 0x20);
        let devices = format!(
            "UARTDevice<{at}, {bytes}, {input}>, TimerDevice<{timer}, {bytes}, {time}>, OutputDevice<{lamps}, 1>"
        );
        let place = board(cpu, &format!("def : SystemBoard {{ let Devices = [{devices}]; }}"));
        place.build_firmware("echo.c", &format!("-DDEVICES={at}"));
        let [quick, traced] = ["", "--trace trace"]
            .map(|flags| place.typed_at("hello", &format!("sim a.elf --target board.td --count {flags}")));
        assert_eq!(quick.status, Some(0), "{cpu}: {}", quick.err);
        assert!(
            quick.out.starts_with(&format!("HELLO{sum:04x}\n[00000001]\n[00000010]\n[00000011]\n")),
            "{cpu}: {}",
            quick.out
        );
        assert_eq!((quick.out, quick.err), (traced.out, traced.err), "{cpu}");
        assert!(String::from_utf8_lossy(&place.read("trace")).contains(&format!("(interrupt {time})")));
    }
}

#[test]
fn exceptions_are_precise() {
    for cpu in ["examples/rv32im.td", "examples/mips.td"] {
        let place = board(cpu, "");
        place.build_firmware("exceptions.c", "");
        place.ok("sim a.elf --target board.td --max-steps 10000");
    }
}

#[test]
fn an_exception_without_a_working_handler_is_a_fault() {
    let place = board("examples/rv32im.td", "");
    for (start, message) in [("", "a load from 0x70000000"), ("csrw mtvec, a0", "no memory with code")] {
        place.write("a.s", format!(".globl _start\n_start: lui a0, 0x70000\n{start}\n lw a1, 0(a0)"));
        assert!(place.error("run a.s --target board.td").contains(message));
    }
}

#[test]
fn timer_a_is_as_in_mspdebug_to_the_cycle() {
    let place = board("examples/msp430.td", "");
    place.build_firmware("timer_a.c", "");
    let script =
        ["prog a.elf", "simio add timer t", "set 0 0x200", "setbreak done", "run", "save_raw notes 336 theirs"];
    place.tool("mspdebug", &[&["-n", "sim"], &script[..]].concat());
    let ours =
        place.tool(env!("CARGO_BIN_EXE_dagsmith"), &["sim", "a.elf", "--target", "board.td", "--max-steps", "99999"]);
    assert_eq!(ours, place.read("theirs"));
}

#[test]
fn a_board_replaces_what_the_cpu_says() {
    let records = r#"
        def Flash : ROM<0x1000, 0x1000>;
        def Spare : OutputDevice<0x4000, 2>;
        def : SystemBoard { let Memories = [Flash, RAM<0x8000, 0x100>]; let Devices = []; let ExitPort = 0xFF04; }
        def : SystemBoard { let ConsolePort = 0xFF06; }"#;
    let place = m16(records, "lui r0, #hi(_start) | stb r5, [r5, #6] | swab r0, r0 | str r0, [r5, #4]");
    let ran = place.run("run a.s --target board.td");
    assert_eq!((ran.status, &*ran.out), (Some(0x10), "\0"), "{}", ran.err);
    let error = m16(records, "lui r0, #0x40 | str r0, [r0]").error("run a.s --target board.td");
    assert!(error.contains("a store to 0x4000"), "{error}");
}

#[test]
fn a_device_has_state_hooks_and_lines() {
    let records = r#"def Adder : MappedDevice<0xFF10> {
        let Registers = [DeviceRegister<"term", 0, 2, [{ return sum; }], [{ sum += Value; left = 50; }]>];
        let Variables = [DeviceVariable<"sum", 16, 0x100>, DeviceVariable<"left", 8>, DeviceVariable<"isDone", 1>];
        let Advance = [{ if (left && Elapsed >= left) isDone = true; left -= min(left, Elapsed); }];
        let NextEvent = [{ return left; }];
        let Lines = [InterruptLine<3, [{ return isDone; }], [{ isDone = false; sum *= 2; }]>];
    }"#;
    let program = r#"mvi r0, #5 | str r0, [r5, #16] | str r0, [r5, #16] | ei | idle: jmp idle
        done: ldb r0, [r5, #16] | ldb r1, [r5, #17] | add r0, r0, r1 | str r0, [r5, #2]
        .section __interrupt_vector_3, "a" | .short done"#;
    let ran = m16(records, program).run("run a.s --target board.td --count");
    assert_eq!(ran.status, Some(20 + 2), "{}", ran.err);
    assert!(ran.err.contains(" 58             60 "), "{}", ran.err);
}

#[test]
fn a_wait_that_nothing_can_end_is_a_fault() {
    let timer = "def : TimerDevice<0xFF10, 2, 0>;";
    let start = "mvi r0, #3 | str r0, [r5, #20]";
    for (records, program, message) in [
        ("", "ei | wait", "no interrupt can come"),
        (timer, &format!("{start} | stay: jmp stay"), "a loop that does nothing"),
        ("def : UARTDevice<0xFF10, 2, 0>;", "mvi r0, #1 | str r0, [r5, #20] | ei | wait", "no interrupt can come"),
    ] {
        let error = m16(records, program).error("run a.s --target board.td");
        assert!(error.contains(message), "{error}");
    }
}

#[test]
fn mistakes_in_a_board_are_located() {
    for (records, message) in [
        ("def : UARTDevice<0x100, 2>;", "lies in the memory at 0x0"),
        ("def : UARTDevice<0xFF10, 2>; def : OutputDevice<0xFF12, 2>;", "two registers of devices are at 0xff12"),
        (r#"def : MappedDevice<0xFF10> { let Advance = "R0 = 1;"; }"#, "`R0` is no variable"),
        (r#"def : MappedDevice<0xFF10> { let NextEvent = "print(1);"; }"#, "must end in a `return`"),
        (r#"def : ExceptionEntry<"overflow", "trap();">;"#, "one of \"raise\""),
    ] {
        let error = m16(records, "").error("run a.s --target board.td");
        assert!(error.contains(message) && error.contains("board.td:2"), "{error}");
    }
}

/// For each operation, in each mode of rounding and on each pair of numbers, the result and the flags.
fn float_program(write: &str, exit: &str) -> String {
    let doubles =
        [0.0, -0.0, 1.5, -2.5, 0.1, 3e9, -1.17549432e-38, 1e-310, f64::MAX, f64::NEG_INFINITY].map(f64::to_bits);
    let singles = doubles.map(|bits| u64::from((f64::from_bits(bits) as f32).to_bits()) | !0 << 32);
    let nans = [0x7ff8 << 48 | 5, 0x7ff0 << 48 | 1, !0 << 32 | 0x7fc0_0005, !0 << 32 | 0xff80_0001];
    let numbers: Vec<_> = doubles.iter().chain(&singles).chain(&nans).map(|bits| format!("{bits:#x}")).collect();
    let operations = "fadd.P f3, f1, f2|fsub.P f3, f1, f2|fmul.P f3, f1, f2|fdiv.P f3, f1, f2|fsqrt.P f3, f1\
        |fmadd.P f3, f1, f2, f1|fnmadd.P f3, f1, f1, f2|fmsub.P f3, f1, f2, f2|fnmsub.P f3, f2, f1, f1\
        |fmin.P f3, f1, f2|fmax.P f3, f1, f2|fsgnjx.P f3, f1, f2|fsgnjn.P f3, f1, f2|feq.P a4, f1, f2|flt.P a4, f1, f2\
        |fle.P a4, f1, f2|fclass.P a4, f1|fcvt.w.P a4, f1|fcvt.wu.P a4, f1|fcvt.P.w f3, a5|fcvt.P.wu f3, a5\
        |fsgnj.Q f3, f1, f1\n fcvt.P.Q f3, f3";
    let mut text = ".globl _start\n_start: la s0, numbers\n la s1, end\n la s4, sum\n".to_owned();
    for (own, other) in [("s", "d"), ("d", "s")] {
        for operation in operations.replace('P', own).replace('Q', other).split('|') {
            writeln!(
                text,
                "li s5, 0\n li s6, 0\n 3: fsrm s6\n mv s2, s0\n 1: mv s3, s0
                2: fld f1, 0(s2)\n fld f2, 0(s3)\n lw a5, 0(s2)\n fsflags zero\n {operation}\n call fold
                addi s3, s3, 8\n bne s3, s1, 2b\n addi s2, s2, 8\n bne s2, s1, 1b
                addi s6, s6, 1\n li t0, 5\n bne s6, t0, 3b\n sw s5, 0(s4)\n {write}"
            )
            .unwrap();
        }
    }
    let fold = ["frflags t0", "mv t0, a4", "lw t0, 0(s4)", "lw t0, 4(s4)"]
        .map(|get| format!("{get}\n mul s5, s5, t1\n add s5, s5, t0\n"));
    let (fold, numbers) = (fold.concat(), numbers.join(", "));
    text + &format!(
        "{exit}\n fold: fsd f3, 0(s4)\n li t1, 1001\n {fold} ret\n .data\n .balign 8\n sum: .quad 0\n numbers: .quad {numbers}\n end:"
    )
}

#[test]
fn floating_point_runs_as_in_qemu() {
    let place = board("examples/rv32im.td", r#"def : Processor<"full", [FeatureM, FeatureD]>;"#);
    let print = "lui t2, 0x10000\n .rept 4\n sb s5, 0(t2)\n srli s5, s5, 8\n .endr";
    place.write("ours.s", float_program(print, "sw zero, 4(t2)"));
    let write = "li a0, 1\n mv a1, s4\n li a2, 4\n li a7, 64\n ecall";
    place.write("theirs.s", float_program(write, "li a0, 0\n li a7, 93\n ecall"));
    place.ok("asm theirs.s --target board.td --cpu full -o theirs.o");
    place.tool("riscv64-linux-gnu-ld", &["-m", "elf32lriscv", "--no-relax", "theirs.o", "-o", "theirs"]);
    let theirs = place.tool("qemu-riscv32", &["theirs"]);
    let ours = place.tool(env!("CARGO_BIN_EXE_dagsmith"), &["run", "ours.s", "--target", "board.td", "--cpu", "full"]);
    assert_eq!(theirs.len(), 4 * 44);
    let wrong: Vec<_> = (0..44).filter(|at| ours.get(4 * at..4 * at + 4) != theirs.get(4 * at..4 * at + 4)).collect();
    assert_eq!(wrong, [0; 0], "these operations differ");
}
