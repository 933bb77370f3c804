//! Input as people bring it: in any ordinary form, of the wrong kind, with odd names, or without an end.

use std::collections::BTreeSet;
use std::io::Write;
use std::process::{Command, Stdio};

use object::{Object, ObjectSection, ObjectSymbol};

use crate::{Place, project};

fn piped(place: &Place, arguments: &str, input: &[u8]) -> String {
    let mut command = Command::new(env!("CARGO_BIN_EXE_dagsmith"));
    command.args(arguments.split(' ')).current_dir(place.path("")).stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut child = command.spawn().unwrap();
    child.stdin.take().unwrap().write_all(input).unwrap();
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success(), "dagsmith {arguments}");
    String::from_utf8_lossy(&output.stdout).into_owned()
}

fn forms(text: &str, comment: &str) -> [String; 6] {
    [
        text.replace('\n', "\r\n"),
        format!("\u{feff}{text}"),
        text.replace("\n  ", "\n\t"),
        text.replace("\n  ", "\n\u{a0}\u{a0}").replace("\n\t", "\n\u{a0}"),
        text.trim_end().into(),
        format!("{comment} größe, размер, 大小 \"\n{text}"),
    ]
}

#[test]
fn every_form_of_a_file_gives_the_same_code() {
    let [ir, description] =
        ["examples/first.ll", "targets/m16.td"].map(|it| std::fs::read_to_string(project(it)).unwrap());
    let place = Place::with(&[("f.ll", &ir)]);
    let assembly = place.ok("compile f.ll --target m16 --emit asm -o -");
    for form in forms(&ir, ";") {
        assert_eq!(piped(&place, "compile - --target m16 --emit asm -o -", form.as_bytes()), assembly);
    }
    for form in forms(&description, "//") {
        assert_eq!(piped(&place, "compile f.ll --target - --emit asm -o -", form.as_bytes()), assembly);
    }
    let object = |text: &str| piped(&place, "asm - --target m16 -o -", text.as_bytes());
    forms(&assembly, "//").iter().for_each(|form| assert_eq!(object(form), object(&assembly)));
    assert_eq!(object("ADD R0, R1, SP"), object("add r0, r1, sp"));
}

#[test]
fn what_is_no_ir_is_named_with_its_remedy() {
    let place = Place::with(&[]);
    for (bytes, what, remedy) in [
        (&b"\x7fELF\x02\x01"[..], "an object file", "-emit-llvm"),
        (b"!<arch>\n/  ", "an archive", "-emit-llvm"),
        (b"/* A licence. */\nint main;", "source code", "dagsmith cc"),
        (b"\t.text\nf: ret", "assembly", "dagsmith asm"),
        (b"\xff\xfe;\0 \0", "UTF-16", "iconv"),
    ] {
        place.write("f.ll", bytes);
        let error = place.error("compile f.ll -o f.o");
        assert!(error.contains(&format!("this is {what}")) && error.contains(remedy), "{error}");
    }
}

#[test]
fn an_unknown_name_gets_the_nearest() {
    let place = Place::with(&[("f.ll", "")]);
    assert!(place.error("compile f.ll --target x86_64 --cpu haswel -o f.o").contains("did you mean `haswell`?"));
    assert!(place.error("compile f.ll --targt m16 -o f.o").contains("'--target'"));
    assert!(place.error("llc -march=x86-64 -mattr=+avx22 f.ll").contains("did you mean `avx2`?"));
}

/// Each global symbol with its section.
fn definitions(bytes: &[u8]) -> BTreeSet<(Vec<u8>, Vec<u8>)> {
    let file = object::File::parse(bytes).unwrap();
    let section = |index| file.section_by_index(index).unwrap().name_bytes().unwrap().to_vec();
    let globals = file.symbols().filter(|symbol| symbol.is_global());
    globals.map(|symbol| (symbol.name_bytes().unwrap().to_vec(), section(symbol.section_index().unwrap()))).collect()
}

#[test]
fn names_stay_text() {
    let names =
        [r"a\22b\0Ac<i>\5C", "größe 名", "1", ".", "rax", "%rax", "a0", "x@PLT", "$x", r"\FF\0D\09", "a#b;c//d"];
    let globals = names.map(|name| format!("@\"{name}\" = dso_local global i16 1, section \"s {name}\"\n")).concat();
    let stores = names.map(|name| format!("store i16 2, ptr @\"{name}\"\n")).concat();
    let ir = format!("{globals}define void @\"f\\0A\"() nounwind {{\n{stores}ret void\n}}");
    let place = Place::with(&[("f.ll", &ir)]);
    for target in ["x86_64", "riscv64", "m16"] {
        let options = format!("--target {target} --relocation-model static");
        place.ok(&format!("compile f.ll {options} -o direct.o"));
        place.ok(&format!("compile f.ll {options} --emit asm -o f.s"));
        place.ok(&format!("asm f.s --target {target} -o assembled.o"));
        let [direct, assembled] =
            ["direct", "assembled"].map(|name| place.ok(&format!("disasm {name}.o --target {target}")));
        assert_eq!(direct, assembled);
        for name in [r#""a\"b\nc<i>\\""#, "größe 名", r#""\377\015\011""#, "\n\"f\\n\":\n"] {
            assert!(direct.contains(name), "{name} in {direct}");
        }
        let [direct, assembled] = ["direct.o", "assembled.o"].map(|name| definitions(&place.read(name)));
        assert_eq!((direct.len(), &direct), (names.len() + 1, &assembled));
    }
    assert!(place.ok("explain f.ll --target m16").starts_with(r#"=== "f\n": IR ==="#));
    assert_eq!(place.ok("lower f.ll -o -"), ir);
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_disk_is_an_error() {
    let error = Place::with(&[("f.ll", "")]).error("compile f.ll --target m16 -o /dev/full");
    assert!(error.contains("cannot write /dev/full"), "{error}");
}

#[test]
fn a_description_without_an_end_is_refused() {
    let loops = "foreach i = 0...9999 in foreach j = 0...9999 in";
    for (statement, limit) in [("def;", "records"), ("assert 1, \"\";", "rounds of loops")] {
        let error = Place::with(&[("a.td", &format!("{loops} {statement}"))]).error("target records a.td");
        assert!(error.contains(limit) && error.contains("a.td:1:"), "{error}");
    }
}
