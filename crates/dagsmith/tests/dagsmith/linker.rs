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

/// A module that prints its name before `main`.
fn announced(name: &str, rest: &str) -> String {
    format!(
        "@entry = internal global ptr @early, section \".init_array\"
        @text = private constant [2 x i8] c\"{name}\\00\"
        declare void @puts(ptr)
        define internal void @early() {{ call void @puts(ptr @text)  ret void }}
        {rest}"
    )
}

/// Links modules for m16 and for this machine, which must agree, and gives the status and the output, or the error.
/// Those whose names end in `.a` are archives, whose members `---` divides.
fn outcome(inputs: &[(&str, &str)]) -> Result<(i32, String), String> {
    let run_on = |target: &str| {
        let place = Place::with(&[]);
        let compile = |text: &str| {
            place.write("a.ll", text);
            place.ok(&format!("compile a.ll --target {target} --function-sections -o last.o"));
            place.read("last.o")
        };
        for (name, text) in inputs {
            let mut archive = b"!<arch>\n".to_vec();
            for (index, bytes) in text.split("---").map(compile).enumerate() {
                archive.extend(format!("{:48}{:<10}`\n", format!("{index}.o/"), bytes.len()).bytes().chain(bytes));
                archive.resize(archive.len().next_multiple_of(2), b'\n');
            }
            place.write(name, if name.ends_with(".a") { archive } else { place.read("last.o") });
        }
        let names: Vec<_> = inputs.iter().map(|input| input.0).collect();
        let ran = place.run(&format!("run --target {target} {}", names.join(" ")));
        if ran.err.is_empty() { Ok((ran.status.unwrap(), ran.out.replace('\n', ""))) } else { Err(ran.err) }
    };
    let bare = run_on("m16");
    #[cfg(all(target_arch = "x86_64", target_os = "linux"))]
    assert_eq!(bare, run_on("x86_64"));
    bare
}

const CALLS_F: &str = "declare i16 @f() define i16 @main() { %r = call i16 @f()  ret i16 %r }";

#[test]
fn an_archive_gives_the_members_that_are_used_with_their_constructors() {
    let members = [
        announced("a", "define i16 @unused() { ret i16 1 }"),
        announced("b", "define i16 @g() { ret i16 2 }"),
        announced("c", "declare i16 @g() define weak i16 @f() { %r = call i16 @g()  ret i16 %r }"),
        announced("d", "define i16 @f() { ret i16 4 }"),
    ];
    let (main, archive) = (("main.o", CALLS_F), ("lib.a", &*members.join("---")));
    assert_eq!(outcome(&[main, archive]), Ok((2, "cb".into())));
    assert_eq!(outcome(&[archive, main]), Ok((2, "cb".into())));
}

#[test]
fn a_member_that_is_linked_counts_as_an_object() {
    let member = ("lib.a", "define i16 @f() { %r = call i16 @g()  ret i16 %r } define i16 @g() { ret i16 2 }");
    let weak = format!("{CALLS_F} define weak i16 @g() {{ ret i16 1 }}");
    assert_eq!(outcome(&[("main.o", &weak), member]), Ok((2, String::new())));
    assert!(outcome(&[("main.o", &weak.replace("weak", "")), member]).unwrap_err().contains("`g` is defined in both"));
}

#[test]
fn a_weak_reference_links_no_member() {
    let main = "declare extern_weak i16 @f()
        define i16 @main() { %is = icmp ne ptr @f, null  %r = zext i1 %is to i16  ret i16 %r }";
    let member = announced("a", "define i16 @f() { ret i16 0 }");
    assert_eq!(outcome(&[("main.o", main), ("lib.a", &member)]), Ok((0, String::new())));
}

#[test]
fn a_common_symbol_beats_a_weak_one_and_has_the_largest_alignment() {
    let main = "@pad = common global i8 0  @x = weak global i16 9
        define i16 @main() {
          %pad = load volatile i8, ptr @pad  %x = load i16, ptr @x
          %at = ptrtoint ptr @x to i16  %low = and i16 %at, 63  %r = or i16 %x, %low  ret i16 %r }";
    let (large, aligned) = ("@x = common global i64 0, align 2", "@x = common global i16 0, align 64");
    assert_eq!(outcome(&[("main.o", main), ("a.o", large), ("b.o", aligned)]), Ok((0, String::new())));
    assert_eq!(outcome(&[("main.o", main), ("a.o", aligned), ("b.o", "@x = global i16 5, align 64")]).unwrap().0, 5);
}

#[test]
fn only_the_first_of_a_comdat_group_is_constructed() {
    let copy = |name| {
        announced(name, "$f = comdat any  define linkonce_odr i16 @f() comdat { ret i16 3 }")
            .replace("\".init_array\"", "\".init_array\", comdat($f)")
    };
    assert_eq!(outcome(&[("main.o", CALLS_F), ("a.o", &copy("a")), ("b.o", &copy("b"))]), Ok((3, "a".into())));
}

#[test]
fn constructors_and_destructors_run_in_order() {
    let tables = [
        (".fini_array.5", "j"),
        (".dtors", "hi"),
        (".ctors", "fe"),
        (".init_array", "g"),
        (".init_array.00300", "d"),
        (".ctors.65335", "c"),
        (".init_array.9", "b"),
        (".preinit_array", "a"),
    ];
    let mut module = "declare void @putchar(i16) define i16 @main() { ret i16 0 }\n".to_owned();
    for (section, names) in tables {
        let entries: Vec<_> = names.chars().map(|name| format!("ptr @{name}")).collect();
        module +=
            &format!("@in.{names} = global [{} x ptr] [{}], section \"{section}\"\n", names.len(), entries.join(","));
        for name in names.chars() {
            module += &format!("define void @{name}() {{ call void @putchar(i16 {})  ret void }}\n", name as u8);
        }
    }
    assert_eq!(outcome(&[("main.o", &module)]), Ok((0, "abcdefghij".into())));
}

#[test]
fn a_named_section_lies_between_its_bounds() {
    let main = "@__start_set = extern_weak global i8  @__stop_set = extern_weak global i8
        @one = constant i16 1, section \"set\"  @between = global i16 5
        define i16 @main() {
          store volatile i16 0, ptr @between
          %size = sub i16 ptrtoint (ptr @__stop_set to i16), ptrtoint (ptr @__start_set to i16)  ret i16 %size }";
    assert_eq!(outcome(&[("main.o", main), ("b.o", "@two = global i16 2, section \"set\"")]).unwrap().0, 4);
}

#[test]
fn what_would_never_run_is_refused() {
    let fragment = "define void @f() section \".fini\" { ret void } define i16 @main() { ret i16 0 }";
    assert!(outcome(&[("main.o", fragment)]).unwrap_err().contains("nothing would run the code in `.fini`"));
    let place = Place::with(&[("main.ll", CALLS_F), ("f.s", ".globl f\n.type f, @gnu_indirect_function\nf: ret")]);
    assert!(place.error("run --target m16 main.ll f.s").contains("has an `ifunc`"));
}

#[test]
fn a_program_counter_may_count_words() {
    let description = crate::variants::description("word-counter").unwrap();
    let place = Place::with(&[("cpu.td", &description), ("far.s", ".globl _start\n_start: jmpf end\nend: trap")]);
    place.ok("asm far.s --target cpu.td -o far.o");
    assert_eq!(place.ok("link far.o --target cpu.td --format readmemh -o -"), "e400\n0002\n0000\n");
}
