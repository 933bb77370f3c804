//! The runtime's `printf`.

use crate::{Place, project};

/// A format, its arguments, and what it prints. `INT` is C's `int`.
type Case = (String, String, String);

fn case(format: &str, arguments: &str, printed: &str) -> Case {
    (format.into(), arguments.into(), printed.into())
}

fn program(cases: &[Case]) -> String {
    let mut module = "@wide = constant [3 x INT] [INT 104, INT 105, INT 0]\n@count = global i8 0\n".to_owned();
    let mut calls = String::new();
    for (index, (format, arguments, _)) in cases.iter().enumerate() {
        module += &format!("@f{index} = constant [{} x i8] c\"{format}\\0A\\00\"\n", format.len() + 2);
        calls += &format!("call INT (ptr, ...) @printf(ptr @f{index}, {arguments})\n");
    }
    format!("{module}declare INT @printf(ptr, ...)\ndefine INT @main() {{ {calls} ret INT 0 }}")
}

fn check(cases: &[Case]) {
    let machines = [("m16".into(), "i16"), (project("examples/mips.td"), "i32"), ("new.td".into(), "i32")];
    for (target, int) in machines {
        let place = Place::with(&[("a.ll", &program(cases).replace("INT", int))]);
        place.ok("target new new");
        let printed = place.ok(&format!("run a.ll --target {}", target.display()));
        let expected: Vec<_> = cases.iter().map(|case| &case.2).collect();
        assert_eq!(printed.lines().collect::<Vec<_>>(), expected, "{}", target.display());
    }
}

#[test]
fn integers_and_text() {
    check(&[
        case("%d %lld %d", "INT 1, i64 -9223372036854775808, INT 3", "1 -9223372036854775808 3"),
        case("%#o %#.4o %#.0o [%.0d]", "INT 8, INT 8, INT 0, INT 0", "010 0010 0 []"),
        case("%#06x|%-#6X|%#x|%#b", "INT 171, INT 171, INT 0, INT 5", "0x00ab|0XAB  |0|0b101"),
        case("%hhd %hu %lu %jd %zd", "INT 511, INT -1, i32 -1, i64 -7, INT -8", "-1 65535 4294967295 -7 -8"),
        case(
            "%*d|%+.*d|% 05d|%08.3d|%'d",
            "INT -3, INT 1, INT 3, INT 2, INT 3, INT -4, INT 1000",
            "1  |+002| 0003|    -004|1000",
        ),
        case("%lc%4ls%.1ls%c%hhn %d%%", "INT 97, ptr @wide, ptr @wide, INT 98, ptr @count, INT 5", "a  hihb 5%"),
        case("%.1s %y", "ptr @count", "\x07 %y"),
    ]);
}

#[test]
fn floating_point() {
    let mut cases = vec![
        case(
            "%g %g %g %#.3g %G",
            "double 1.0e5, double 999999.5, double 0.0001, double 1.0, double 1.0e-5",
            "100000 1e+06 0.0001 1.00 1E-05",
        ),
        case(
            "%.0f %.0f %#.0f %+08.2f|%-6.1f|",
            "double 0.5, double 1.5, double 9.5, double 1.125, double -0.0",
            "0 2 10. +0001.12|-0.0  |",
        ),
        case(
            "%a %.1A %a %a",
            "double 0.0, double 1.96875, double 0x1, double -255.5",
            "0x0p+0 0X2.0P+0 0x0.0000000000001p-1022 -0x1.ffp+7",
        ),
        case("%05f %E %d", "double 0xFFF0000000000000, double 0x7FF8000000000000, INT 7", " -inf NAN 7"),
    ];
    for number in [0.1, 1e23, 123_456.789, f64::MAX, f64::MIN_POSITIVE] {
        let (argument, scientific) = (format!("double {:#018X}", number.to_bits()), format!("{number:.20e}"));
        let (digits, exponent) = scientific.split_once('e').unwrap();
        let printed = format!("{number:.30} {digits}e{:+03}", exponent.parse::<i32>().unwrap());
        cases.push(case("%.30f %.20e", &format!("{argument}, {argument}"), &printed));
    }
    check(&cases);
}

#[test]
fn long_double_is_the_widest_number_that_is_passed() {
    let third = "fp128 0xL55555555555555553FFD555555555555";
    check(&[case("%.30Lf %.1f %d", &format!("{third}, double 2.5, INT 7"), "0.333333333333333333333333333333 2.5 7")]);
    check(&[case("%.2Lf %d", "double 2.5, INT 7", "2.50 7")]);
}

#[test]
fn floating_point_is_linked_only_if_a_function_that_passes_it_is() {
    let unused = "define void @unused() { call i16 (ptr, ...) @printf(ptr null, double 1.0)  ret void }";
    let place = Place::with(&[("a.ll", &(program(&[case("%d", "INT 1", "")]).replace("INT", "i16") + unused))]);
    place.ok("compile a.ll --target m16 --function-sections -o a.o");
    let has_code = |flags| place.ok(&format!("link a.o --target m16 {flags} --map - -o image")).contains("next_digit");
    assert_eq!([has_code(""), has_code("--keep-unused")], [false, true]);
}

#[test]
fn a_conversion_that_is_not_supported_ends_the_program() {
    let place = Place::with(&[("a.ll", &program(&[case("%1$d", "INT 1", "")]).replace("INT", "i16"))]);
    assert_eq!(place.run("run a.ll --target m16").status, Some(134));
}

/// Such an object has no list of the functions that pass floating point.
#[test]
fn the_literals_of_another_compiler_are_searched() {
    let outcome = |format: &str| {
        let module = format!(
            "@format = private unnamed_addr constant [7 x i8] c\"{format}\\00\"
            declare i16 @printf(ptr, ...)
            define i16 @main() {{ call i16 (ptr, ...) @printf(ptr @format, i64 u0x4004000000000000)  ret i16 0 }}"
        );
        Place::with(&[("a.ll", &module)]).run("run a.ll --target m16")
    };
    assert_eq!(outcome("[%.2f]").out, "[2.50]");
    assert!(outcome("[%5Lf]").err.contains("prints a `long double`"));
}
