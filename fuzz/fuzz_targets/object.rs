//! An ELF file: read, disassembled and linked.

#![no_main]

use dagsmith_fuzz::{shown, split};
use mc::{Disassembler, Object};

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let (target, file) = split(data);
    let Some(object) = shown(Object::from_elf(&file, target)) else { return };
    Disassembler::new(target, target.features.default, &object).write(true, &mut std::io::sink()).unwrap();
    let roots = link::Roots { entry: link::ENTRY, symbols: &[], keeps_all: true, script: &link::Script::default() };
    let linked = link::link(target, &[link::Input::new("input", object)], &target.system.memories, roots);
    shown(linked.and_then(|linked| linked.executable.to_elf(target)));
});
