//! The promise that a description which worked with one release works with every later one.
//!
//! `released/` has an archive for each release, named after its commit: the release's `targets/` without the prelude,
//! the descriptions of its `examples/`, what its `target new fresh` wrote, and its `odd.td`. They are archives so that
//! no renaming across the repository can bring them up to date.

use std::process::Command;

use crate::{Place, project};

/// Each release, unpacked beside some programs.
fn releases() -> Vec<Place> {
    let unpack = |archive: std::io::Result<std::fs::DirEntry>| {
        let place = Place::with(&[
            ("calls.ll", &include_str!("../files/programs/calls.ll").replace("musttail", "tail")),
            ("control.ll", include_str!("../files/programs/control.ll")),
            ("masks.ll", include_str!("../files/masks/gather_scatter.ll")),
            ("check.ll", include_str!("../files/support/check.ll")),
        ]);
        let tar = Command::new("tar").arg("-xzf").arg(archive.unwrap().path()).current_dir(place.path("")).status();
        assert!(tar.unwrap().success());
        place
    };
    let places: Vec<_> = project("crates/dagsmith/tests/dagsmith/released").read_dir().unwrap().map(unpack).collect();
    assert!(!places.is_empty());
    places
}

#[test]
fn a_description_keeps_the_names_that_the_prelude_has_gained() {
    let own = r#"class State<int n> { int Number = n; }
        class VaListField { int Size = 1; }
        def addc : State<1>; def vscale : VaListField; defvar abdu = addc.Number;
        assert !eq(!add(abdu, vscale.Size), 2), "these are the description's own";"#;
    for place in releases() {
        let old = String::from_utf8(place.read("examples/minimal.td")).unwrap();
        std::fs::write(place.path("own.td"), old + own).unwrap();
        place.ok("run --target own.td control.ll check.ll");
    }
}

#[test]
fn descriptions_of_bare_machines_still_run_programs() {
    for place in releases() {
        // `examples/rv32im.td` includes files of the built-in RISC-V target, and gets today's.
        for name in ["targets/m16", "fresh", "examples/minimal", "examples/mips", "examples/msp430", "examples/rv32im"]
        {
            for program in ["calls.ll", "control.ll"] {
                place.ok(&format!("run --target {name}.td {program} check.ll"));
            }
        }
        assert!(place.ok("target check odd.td").contains("9 sound instructions"));
    }
}

#[test]
fn copies_of_the_built_in_targets_still_compile() {
    for place in releases() {
        for (machine, call, gather) in
            [("x86_64.td --cpu x86-64-v4", "callq", "vpgatherdd"), ("riscv64.td --cpu rv64gcv", "call", "vluxei")]
        {
            let assembly = |file| place.ok(&format!("compile {file} --target targets/{machine} --emit asm -o -"));
            assert!(assembly("calls.ll").contains(&format!("{call}\tweigh")), "{machine}");
            assert!(assembly("masks.ll").contains(gather), "{machine}");
        }
    }
}
