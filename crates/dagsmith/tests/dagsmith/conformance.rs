//! `target test --instructions`, as a CPU's designer uses it. The simulator of a sound description stands for the chip.

use std::os::unix::fs::PermissionsExt;

use crate::{Place, project};

/// A chip that does what `chip` says, and beside it that description with `edits`.
fn designer(chip: &str, edits: &[(&str, &str)]) -> Place {
    let edit = |text: String, (old, new): &(&str, &str)| {
        assert!(text.contains(old), "the description no longer has `{old}`");
        text.replace(old, new)
    };
    let dagsmith = env!("CARGO_BIN_EXE_dagsmith");
    let runner = format!(
        "#!/bin/sh\n{dagsmith} link \"$1\" --target chip.td -o \"$1.elf\" && exec {dagsmith} sim \"$1.elf\" --target chip.td\n"
    );
    let place =
        Place::with(&[("chip.td", chip), ("cpu.td", &edits.iter().fold(chip.into(), edit)), ("board", &runner)]);
    std::fs::set_permissions(place.path("board"), std::fs::Permissions::from_mode(0o755)).unwrap();
    place
}

fn example(path: &str) -> String {
    std::fs::read_to_string(project(path)).unwrap()
}

const TEST: &str = "target test cpu.td --runner ./board";

#[test]
fn a_big_endian_cpu_with_delay_slots_agrees_with_itself_and_says_what_it_could_not_run() {
    let report = designer(&example("examples/mips.td"), &[]).ok(&format!("{TEST} --instructions --count 3"));
    for line in [
        "nothing loads and stores `hi`: DIV MFHI MTHI\n",
        "aims the jump: J JAL ERET\n",
        "gives a fault: BREAK SYSCALL WAIT\n",
        " 0 failed, 16 were not run",
    ] {
        assert!(report.contains(line), "{report}");
    }
}

#[test]
fn a_wrong_result_store_or_branch_is_shown_at_its_line() {
    let edits = [
        ("d = int16_t(a) >> 1;", "d = a >> 1;"),
        ("store8(where, r);", "store16(where, r);"),
        ("if (a == 0) NextPC", "if (a <= 1) NextPC"),
    ];
    let place = designer(&example("targets/m16.td"), &edits);
    let ran = place.run(&format!("{TEST} --instructions=SAR,STB,B --count 150"));
    assert_eq!(ran.status, Some(1));
    assert!(ran.out.contains(" 3 failed, 0 were not run"), "{}", ran.out);
    let text = String::from_utf8(place.read("cpu.td")).unwrap();
    for (name, note) in
        [("SAR", "should be "), ("STB", "after it, the memory at 0x"), ("BZ", "it does not jump, and should")]
    {
        let line = 1 + text.lines().position(|line| line.trim_start().starts_with(&format!("def {name} "))).unwrap();
        let finding =
            ran.err.split("error: ").find(|it| it.starts_with(&format!("`{name}` does not do"))).expect(&ran.err);
        assert!(finding.contains(&format!("cpu.td:{line}:")) && finding.contains(note), "{finding}");
    }
}

#[test]
fn an_instruction_that_stops_the_machine_is_found_among_the_others() {
    let place = designer(&example("targets/m16.td"), &[("trap();", "return;")]);
    let ran = place.run(&format!("{TEST} --instructions=TRAP,N --count 2"));
    assert!(ran.err.contains("`TRAP` stops the machine"), "{}", ran.err);
    assert!(ran.out.starts_with("2 instructions passed 4 trials, 1 failed"), "{}", ran.out);
}

#[test]
fn what_cannot_be_a_test_is_refused() {
    let place = designer(&example("targets/m16.td"), &[]);
    assert!(place.error("target test cpu.td --instructions").contains("so it cannot test them"));
    assert!(place.error(&format!("{TEST} --instructions=SWAP")).contains("`SWAB`"));
    place.write("board", "#!/bin/sh\necho no cable >&2; exit 1\n");
    let complaint = place.error(&format!("{TEST} --instructions=ADD"));
    assert!(complaint.contains("a program that tries nothing") && complaint.contains("no cable"), "{complaint}");
}
