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
