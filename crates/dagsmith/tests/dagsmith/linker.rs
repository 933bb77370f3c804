//! `link`, and its formats.

use crate::Place;

const MAIN: &str = r#"
@greeting = constant [3 x i8] c"hi\00"
@count = global i16 5
@zeros = global [4 x i16] zeroinitializer
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 65535, ptr @early, ptr null }]
declare i16 @puts(ptr)
define internal void @early() { %n = load i16, ptr @count  %m = add i16 %n, 2  store i16 %m, ptr @count  ret void }
define i16 @unused() { %r = call i16 @absent()  ret i16 %r }
declare i16 @absent()
define i16 @main() {
  call i16 @puts(ptr @greeting)
  %n = load i16, ptr @count  %z = load i16, ptr @zeros  %r = add i16 %n, %z
  ret i16 %r
}"#;

fn compiled() -> Place {
    let place = Place::with(&[("main.ll", MAIN)]);
    place.ok("compile main.ll --target m16 --function-sections -o main.o");
    place
}

#[test]
fn an_elf_file_and_a_raw_image_both_run() {
    let place = compiled();
    for memory in ["", "--memory rom:0x100:8K --memory ram:0x8000:1K"] {
        for format in ["elf", "bin"] {
            place.ok(&format!("link main.o --target m16 {memory} --format {format} -o image"));
            let ran = place.run(&format!("sim image --target m16 {memory}"));
            assert_eq!((ran.status, &*ran.out), (Some(7), "hi\n"), "{format} {memory}: {}", ran.err);
        }
    }
}

#[test]
fn only_what_is_used_is_linked() {
    let place = compiled();
    place.ok("link main.o --target m16 --map map -o image");
    let map = String::from_utf8(place.read("map")).unwrap();
    assert!(map.contains("puts") && !map.contains("unused") && !map.contains("printf"), "{map}");
    let error = place.error("link main.o --target m16 --keep-unused -o image");
    assert!(error.contains("`absent` is not defined") && error.contains("in `unused` of main.o"), "{error}");
}

#[test]
fn what_cannot_be_linked_is_explained() {
    let place = compiled();
    assert!(place.error("link main.o --target m16 --memory any:0:64 -o image").contains("the program does not fit"));
    assert!(place.error("link main.o main.o --target m16 -o image").contains("is defined in both main.o and main.o"));
    assert!(place.error("link main.ll --target m16 -o image").contains("not an ELF file"));
    assert!(place.error("link main.o --target x86_64 -o image").contains("not for x86_64"));
    assert!(!place.path("image").exists());
}

#[test]
fn a_strong_definition_beats_a_weak_one() {
    let weak = "define weak i16 @pick() { ret i16 1 } define i16 @main() { %r = call i16 @pick()  ret i16 %r }";
    let place = Place::with(&[("weak.ll", weak), ("strong.ll", "define i16 @pick() { ret i16 2 }")]);
    assert_eq!(place.run("run --target m16 weak.ll").status, Some(1));
    assert_eq!(place.run("run --target m16 weak.ll strong.ll").status, Some(2));
}

#[test]
fn formats() {
    let place = Place::with(&[("a.s", ".globl _start\n_start: mvi r1, #5\n jmp _start\n.data\n.byte 1, 2, 3, 4")]);
    place.ok("asm a.s --target m16 -o a.o");
    let formats = [
        "ihex",
        "readmemh",
        "readmemh --word-bits 32",
        "readmemb --word-bits 8",
        "mif",
        "coe",
        "logisim",
        "c",
        "listing",
    ];
    let link = |format| {
        format!("--- {format}\n{}", place.ok(&format!("link a.o --target m16 --keep-unused --format {format} -o -")))
    };
    insta::assert_snapshot!(formats.map(link).concat());
}

#[test]
fn a_damaged_object_is_linked_or_refused() {
    let place = Place::with(&[("a.s", ".globl _start\n_start: lui r1, #hi(x)\n jmp _start\n.data\nx: .word x")]);
    place.ok("asm a.s --target m16 -o a.o");
    let sound = place.read("a.o");
    for at in (0..sound.len()).step_by(5) {
        place.write("b.o", [&sound[..at], &[0xff], &sound[at + 1..]].concat());
        let ran = place.run("link b.o --target m16 -o image");
        assert!(matches!(ran.status, Some(0 | 1)), "at {at}: {}", ran.err);
    }
}

#[test]
fn an_archive_gives_the_members_that_are_used_with_their_constructors() {
    let member = |name: &str| {
        format!(
            "@llvm.global_ctors = appending global [1 x {{ i32, ptr, ptr }}] [{{ i32, ptr, ptr }} {{ i32 1, ptr @early, ptr null }}]
            @text = private constant [2 x i8] c\"{name}\\00\"
            declare void @puts(ptr)
            define internal void @early() {{ call void @puts(ptr @text)  ret void }}
            define i16 @{name}() {{ ret i16 0 }}"
        )
    };
    let main = "declare i16 @b() define i16 @main() { %r = call i16 @b()  ret i16 %r }";
    let place = Place::with(&[("a.ll", &member("a")), ("b.ll", &member("b")), ("main.ll", main)]);
    let mut archive = b"!<arch>\n".to_vec();
    for name in ["a", "b"] {
        place.ok(&format!("compile {name}.ll --target m16 --function-sections -o member.o"));
        let bytes = place.read("member.o");
        archive.extend(format!("{:48}{:<10}`\n", format!("{name}.o/"), bytes.len()).bytes().chain(bytes));
        archive.resize(archive.len().next_multiple_of(2), b'\n');
    }
    place.write("lib.a", archive);
    place.ok("compile main.ll --target m16 -o main.o");
    place.ok("link main.o lib.a --target m16 -o image");
    assert_eq!(place.ok("sim image --target m16"), "b\n");
}
