//! The table of attributes and flags: what it refuses is refused, and docs/attributes.md is made from it.

use std::fmt::Write;

use ir::vocabulary::{Entry, Place as Position, TABLE, Treatment};

use crate::{Place, project};

const OPENING: &str = "# Attributes, flags and metadata

```
error: dagsmith does not support segmented stacks (`split-stack`)
```

Nothing that a module asks for is dropped. Each attribute, module flag and kind of metadata is implemented, or harmless
because it cannot change what the code does, or an error at its line. So is an implemented one that the target's
description has no means for. A string attribute or a kind of metadata that is not on this page is a front end's own
note, which LLVM ignores too. Any other word that is not on this page is an error.

A name that ends in `*` stands for all that start so. This page is made from
[`table.rs`](../crates/ir/src/vocabulary/table.rs) by `UPDATE_DOCS=1 cargo test vocabulary`.
";

const HEADINGS: [(Position, &str); 7] = [
    (Position::Function, "Keywords of functions and calls"),
    (Position::Value, "Keywords of parameters and results"),
    (Position::String, "String attributes"),
    (Position::Global, "Keywords of globals"),
    (Position::Asm, "Keywords of inline assembly"),
    (Position::ModuleFlag, "Module flags"),
    (Position::Metadata, "Metadata"),
];

fn row(entry: &Entry) -> String {
    let names: Vec<_> = entry.names().map(|name| format!("`{name}`")).collect();
    let spelt = |value: &&str| if *value == "N" { "a number".into() } else { format!("`{value}`") };
    let values = entry.values.iter().filter(|it| !it.is_empty()).map(spelt).collect::<Vec<_>>().join(", ");
    let (treatment, note) = match (entry.treatment, values.is_empty()) {
        (Treatment::Refused, true) => ("an error", format!("dagsmith does not support {}.", entry.note)),
        (Treatment::Refused, _) => {
            ("an error", format!("dagsmith does not support {}. It takes {values}.", entry.note))
        }
        (Treatment::Harmless, _) => ("harmless", entry.note.into()),
        (_, true) => ("implemented", entry.note.into()),
        _ => ("implemented", format!("{} It takes {values}.", entry.note)),
    };
    format!("| {} | {treatment} | {note} |", names.join(", "))
}

#[test]
fn the_reference_has_every_word() {
    let (mut page, path) = (OPENING.to_owned(), project("docs/attributes.md"));
    for (position, heading) in HEADINGS {
        writeln!(page, "\n## {heading}\n\n| name | it is | meaning |\n|---|---|---|").unwrap();
        TABLE.iter().filter(|entry| entry.place == position).for_each(|it| writeln!(page, "{}", row(it)).unwrap());
    }
    if std::env::var_os("UPDATE_DOCS").is_some() {
        std::fs::write(&path, &page).unwrap();
    }
    assert!(std::fs::read_to_string(path).unwrap() == page, "run `UPDATE_DOCS=1 cargo test vocabulary`");
}

/// A module whose second line has the word.
fn module_with(position: Position, name: &str) -> String {
    match position {
        Position::Function => format!("\ndeclare void @f() {name}"),
        Position::Value => format!("\ndeclare void @f(ptr {name})"),
        Position::String => format!("define void @f() {{\ncall void @f() \"{name}\"=\"true\" ret void }}"),
        Position::Global | Position::Asm => format!("\n@g = global i8 0, {name}"),
        Position::ModuleFlag => format!("!llvm.module.flags = !{{!0}}\n!0 = !{{i32 1, !\"{name}\", i32 1}}"),
        Position::Metadata => format!("define void @f() {{\nret void, !{name} !{{}} }}"),
    }
}

#[test]
fn what_the_table_refuses_is_an_error_at_its_line() {
    for entry in TABLE.iter().filter(|entry| entry.treatment == Treatment::Refused) {
        for name in entry.names().map(|name| name.replace('*', "x")) {
            let error = Place::with(&[("a.ll", &module_with(entry.place, &name))]).error("verify a.ll");
            assert!(error.contains(entry.note) && error.contains("a.ll:2:"), "{name}: {error}");
        }
    }
}

#[test]
fn what_the_table_lacks_is_an_error_at_its_line() {
    let positions = [Position::Function, Position::Value, Position::Global, Position::ModuleFlag];
    let unknown = positions.map(|position| module_with(position, "novelty"));
    for module in unknown.into_iter().chain([module_with(Position::String, "frame-pointer")]) {
        assert!(Place::with(&[("a.ll", &module)]).error("verify a.ll").contains("a.ll:2:"), "{module}");
    }
}

#[test]
fn no_word_has_two_entries() {
    for entry in TABLE {
        for name in entry.names() {
            assert!(std::ptr::eq(entry.place.find(name.as_bytes()).unwrap(), entry), "{name}");
        }
    }
}

#[test]
fn a_triple_of_another_system_is_refused_unless_the_target_is_named() {
    let place = |triple: &str| Place::with(&[("a.ll", &format!("target triple = \"{triple}\""))]);
    for triple in ["x86_64-pc-windows-msvc", "x86_64-apple-macosx14.0.0", "x86_64-windows-gnu", "x86_64-linux-gnux32"] {
        assert!(place(triple).error("compile a.ll -o a.o").contains("a.ll:1:"), "{triple}");
        place(triple).ok("compile a.ll --target x86_64 -o a.o");
    }
    for triple in ["x86_64-alpine-linux-musl", "x86_64-unknown-freebsd14.1", "x86_64--", "riscv64-unknown-none-elf"] {
        place(triple).ok("compile a.ll -o a.o");
    }
}
