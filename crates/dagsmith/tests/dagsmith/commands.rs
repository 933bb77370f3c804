//! What all commands share, and those that stand in for other tools.

use crate::Place;

const MODULE: &str = "@v = external global i32\ndefine i32 @f() { %n = load i32, ptr @v  ret i32 %n }";

#[test]
fn every_built_in_target_loads() {
    let list = Place::with(&[]).ok("target list");
    assert_eq!(
        list.lines().filter_map(|line| line.split(' ').next()).collect::<Vec<_>>(),
        ["aarch64", "m16", "riscv64", "x86_64"]
    );
}

#[test]
fn every_command_has_an_example_in_its_help() {
    let place = Place::with(&[]);
    let commands = |prefix: &str| {
        let help = place.ok(&format!("{prefix} --help"));
        let rows = help.lines().skip_while(|line| *line != "Commands:").skip(1).take_while(|line| !line.is_empty());
        let names =
            rows.filter_map(|row| row.split_whitespace().next()).filter(|name| !["help", "target"].contains(name));
        names.map(|name| format!("{prefix} {name}")).collect::<Vec<_>>()
    };
    let all = [commands(""), commands("target")].concat();
    assert!(all.len() > 10);
    all.iter().for_each(|command| assert!(place.ok(&format!("{command} --help")).contains("\nExample"), "{command}"));
    assert!(place.ok("completions bash").contains("--word-bits"));
}

#[test]
fn an_error_leaves_the_old_output_and_can_be_json() {
    let place = Place::with(&[("bad.s", "nop\n  bad"), ("out.o", "old")]);
    let error = place.error("asm bad.s --target m16 -o out.o --message-format json");
    let json: serde_json::Value = serde_json::from_str(&error).unwrap();
    assert_eq!((&json["file"], &json["line"], &json["column"]), (&"bad.s".into(), &2.into(), &3.into()));
    assert_eq!(place.read("out.o"), b"old");
    assert!(!place.error("asm bad.s --target m16 -o out.o").contains('\x1b'));
    assert!(place.error("asm bad.s --target m61 -o out.o").contains("did you mean `m16`?"));
}

#[test]
fn llc_has_the_defaults_of_llc() {
    let place = Place::with(&[("f.ll", MODULE)]);
    place.ok("llc -O2 -march=x86-64 -mattr=+avx2,-bmi f.ll");
    assert!(String::from_utf8(place.read("f.s")).unwrap().contains("\tret"));
    let text = place.ok("llc -mtriple riscv64-linux-gnu -relocation-model=pic -function-sections f.ll -o -");
    assert!(text.contains("%got_pcrel_hi(v)") && text.contains(".text.f"), "{text}");
    place.ok("llc -mtriple=x86_64-linux-gnu -filetype=obj f.ll");
    assert!(place.read("f.o").starts_with(b"\x7fELF"));
}

#[test]
fn cc_says_what_to_install() {
    assert!(Place::with(&[("a.c", "")]).error("cc --target m16 -c a.c").contains("apt install clang"));
}
