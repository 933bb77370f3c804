//! `cosim` and `target samples --program`, on a real core and on the simulator's own traces.

use crate::boards::board;
use crate::{Place, project};

const SMALL: &str = "def : SystemBoard { let Memories = [Memory<0, 0x10000>]; }";

/// Faults to plant: a text of the core, what replaces it, and the instruction that then goes wrong.
const FAULTS: [(&str, &str, &str); 2] = [
    ("instr_sra || instr_srai ? reg_op1[31]", "instr_srai ? reg_op1[31]", "SRA"),
    ("latched_is_lh: reg_out <= $signed(mem_rdata_word[15:0])", "latched_is_lh: reg_out <= mem_rdata_word[15:0]", "LH"),
];

impl Place {
    /// Builds the bench around PicoRV32, with one text replaced.
    fn build_core(&self, [old, new]: [&str; 2]) {
        let core = std::fs::read_to_string(project("target/picorv32/pythondata_cpu_picorv32/verilog/picorv32.v"));
        let core = core.expect(".ci/install fetches PicoRV32");
        assert!(core.contains(old), "PicoRV32 no longer has `{old}`");
        self.write("core.v", core.replace(old, new));
        let bench = project("examples/picorv32_bench.v");
        self.tool("iverilog", &["-DRISCV_FORMAL", bench.to_str().unwrap(), "core.v", "-o", "bench"]);
    }

    fn run_core(&self, arguments: &[&str]) -> String {
        String::from_utf8(self.tool("vvp", &[&["-n", "bench"], arguments].concat())).unwrap()
    }
}

#[test]
fn the_self_checking_program_finds_faults_in_picorv32() {
    let place = board("examples/rv32im.td", SMALL);
    place.ok("target samples board.td --count 4 --program program.hex --format readmemh");
    place.build_core(["module", "module"]);
    assert!(place.run_core(&[]).contains("PASS\n"));
    for (old, new, instruction) in FAULTS {
        place.build_core([old, new]);
        assert!(place.run_core(&[]).contains(&format!("FAIL {instruction}\n")), "{instruction}");
    }
}

#[test]
fn cosim_finds_a_fault_in_picorv32_with_its_source_line() {
    let place = board("examples/rv32im.td", SMALL);
    let source = "volatile int value = -640, amount = 4;\nvolatile char letter;\nint main(void) {\n  letter = 'a';\n  \
                  return (value >> amount) + 40;\n}\n";
    place.write("main.c", source);
    assert_eq!(place.run_with_tools("cc --target board.td -O1 -g -c main.c").status, Some(0));
    place.ok("link main.o --target board.td -o a.elf");
    place.ok("link main.o --target board.td --format readmemh -o program.hex");
    place.build_core(["module", "module"]);
    place.write("trace", place.run_core(&["+trace"]));
    assert!(place.ok("cosim a.elf trace --target board.td").contains("agree, and the program ends with the status 0"));
    place.build_core([FAULTS[0].0, FAULTS[0].1]);
    place.write("trace", place.run_core(&["+trace"]));
    let error = place.error("cosim a.elf trace --target board.td");
    for part in ["=0fffffd8`, and the simulator ffffffd8", "`sra ", "main.c:5", "return (value >> amount) + 40;"] {
        assert!(error.contains(part), "{error}");
    }
}

#[test]
fn every_instruction_without_side_effects_gets_a_case() {
    for (cpu, left_out) in
        [("examples/msp430.td", ": RETI\n"), ("examples/mips.td", ": BREAK MFC0 MTC0 SYSCALL WAIT ERET\n")]
    {
        let place = board(cpu, "");
        let ran = place.run("target samples board.td --count 1 --program a.elf");
        assert!(ran.err.ends_with(left_out), "{}", ran.err);
        assert_eq!(place.ok("sim a.elf --target board.td"), "PASS\n");
    }
}

#[test]
fn cosim_names_each_kind_of_difference() {
    let place = board("targets/m16.td", "def : TimerDevice<0xFF10, 2, 0>;");
    let program = ".globl _start\n_start: lui sp, #255\n ldr r0, [sp, #16]\n stb r0, [sp, #-2]\n ei\n1: jmp 1b
        done: str r0, [sp, #4]\n .section __interrupt_vector_0, \"a\"\n .short done";
    place.write("a.s", program);
    place.ok("asm a.s --target board.td -o a.o");
    place.ok("link a.o --target board.td -o a.elf");
    let trace =
        "VCD info: on\n0000 r6=ff00\n0002 R0=0007\n0004 [fefe]=xx07\n0006\n0008\n0008\ninterrupt 0\n000a [ff02]=0007\n";
    let command = "cosim a.elf trace --target board.td";
    for text in [trace.into(), format!("\u{feff}{}", trace[13..].trim_end().replace('\n', "\r\n"))] {
        place.write("trace", text);
        assert_eq!(place.ok(command), "7 instructions agree, and the program ends with the status 7\n");
    }
    for (old, new, message) in [
        ("r6=ff00", "r6=ff01", "has `r6=ff01`, and the simulator ff00"),
        ("r6=ff00", "r9=ff00", "no register `r9`"),
        ("xx07", "0007", "stores 00 at 0xfeff, and the simulator nothing"),
        ("xx07", "xx08", "stores 08 at 0xfefe, and the simulator 07"),
        (" [ff02]=0007", "", "the simulator stores 07 at 0xff02"),
        ("0006\n", "xxxx\n", "goes to an unknown address"),
        ("0006\n", "interrupt 0\n", "takes interrupt 0, which is not allowed"),
        ("interrupt 0\n000a [ff02]=0007\n", "", "ends after 6 instructions"),
    ] {
        place.write("trace", trace.replace(old, new));
        let error = place.error(command);
        assert!(error.contains(message), "{error}");
    }
    assert!(place.ok(&format!("{command} --partial")).starts_with("6 instructions agree"));
}
