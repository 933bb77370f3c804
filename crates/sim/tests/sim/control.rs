//! How a run ends, pauses and is counted.

use dagsmith_sim::{Options, Stop};

use crate::{EXIT, executable, machine, run};

/// It adds 3, 2 and 1 in 2 + 3 * 3 steps. The loop starts at address 4.
const SUM: &str = "mvi r0, #0 | mvi r1, #3 | again: add r0, r0, r1 | addi r1, r1, #-1 | bnz r1, again";

#[test]
fn the_ports_print_and_exit() {
    let program = executable(&format!("lui r1, #255 | mvi r0, #10 | stb r0, [r1] | stb r0, [r1] | {EXIT}"));
    let mut console = Vec::new();
    assert_eq!(machine(&program, &mut console, Options::default()).run().unwrap(), Stop::Exit(10));
    assert_eq!(console, b"\n\n");
}

#[test]
fn a_breakpoint_stops_before_its_instruction_every_time() {
    let (program, mut console) = (executable(&format!("{SUM} | {EXIT}")), Vec::new());
    let mut machine = machine(&program, &mut console, Options { breakpoints: vec![6], ..Options::default() });
    for registers in ["r0=0003 r1=0003", "r0=0005 r1=0002", "r0=0006 r1=0001"] {
        assert_eq!(machine.run().unwrap(), Stop::Breakpoint);
        assert!(machine.registers().contains(registers), "{}", machine.registers());
        assert!(machine.position().starts_with("at 0x6, `addi r1, r1, #-1`"), "{}", machine.position());
    }
    assert_eq!(machine.run().unwrap(), Stop::Exit(6));
    assert_eq!(machine.profile().iter().map(|row| row.1).sum::<u64>(), 13);
}

#[test]
fn the_step_limit_is_exact() {
    let program = format!("lui r1, #1 | again: addi r1, r1, #-1 | bnz r1, again | {EXIT}");
    let steps = 1 + 2 * 256 + 2;
    assert_eq!(run(&program, steps).unwrap(), Stop::Exit(0));
    assert!(run(&program, steps - 1).unwrap_err().to_string().contains("did not end in 514 steps"));
}

#[test]
fn a_fault_says_what_happened_and_where() {
    for (program, message) in [
        ("nop | trap", "the program trapped"),
        ("mvi r1, #-2 | ldr r0, [r1]", "a load from 0xfffe"),
        ("mvi r1, #-2 | str r0, [r1]", "a store to 0xfffe"),
    ] {
        let error = run(program, 1000).unwrap_err().render(false);
        assert!(error.contains(message) && error.contains("at 0x2,"), "{error}");
    }
    assert!(run("jmp _start", 1000).unwrap_err().to_string().contains("a loop that does nothing"));
}

#[test]
fn code_that_has_run_can_be_overwritten() {
    let program = format!(
        "call patched | mvi r1, #0 | ori r1, #lo(patched) | ldr r2, [r1, #4] | str r2, [r1] | call patched | {EXIT}
        patched: mvi r0, #1 | ret | mvi r0, #2"
    );
    assert_eq!(run(&program, 1000).unwrap(), Stop::Exit(2));
}
