//! What descriptions evaluate to. The two snapshots agree with `llvm-tblgen` 22.

use base::Source;
use dagsmith_tablegen::{Bit, parse_all};

use crate::{Files, parse};

fn listing(text: &str) -> String {
    parse(text).unwrap().defs().map(|def| def.listing()).collect()
}

#[test]
fn operators() {
    insta::assert_snapshot!(listing(include_str!("cases/operators.td")));
}

#[test]
fn statements() {
    insta::assert_snapshot!(listing(include_str!("cases/statements.td")));
}

#[test]
fn windows_line_ends_and_pasted_blanks_change_nothing() {
    let text = include_str!("cases/statements.td");
    assert_eq!(listing(&format!("\u{feff}{}", text.replace('\n', "\r\n").replace("  ", "\u{a0} "))), listing(text));
}

#[test]
fn a_guarded_file_is_included_once_and_sees_given_macros() {
    let part = "#ifndef PART\n#define PART\n#ifdef WIDE\ndef wide;\n#else\ndef narrow;\n#endif\n#endif";
    let main = Source::new("main.td", r#"include "part.td" include "part.td""#);
    let records = parse_all(vec![main], &Files(&[("part.td", part)]), &["WIDE".into()]).unwrap();
    assert_eq!(records.defs().map(|def| def.name()).collect::<Vec<_>>(), ["wide"]);
}

#[test]
fn an_unset_field_stays_a_reference_even_through_a_condition() {
    let records = parse("def i { bits<2> rd; bit wide = 1; bits<3> Inst = {1, !if(wide, rd, 0b00)}; }").unwrap();
    let bits: Vec<_> = records.def("i").unwrap().field("Inst").unwrap().bits().unwrap().iter().collect();
    assert_eq!(bits, [Bit::Of { field: "rd", index: 0 }, Bit::Of { field: "rd", index: 1 }, Bit::Known(true)]);
}

#[test]
fn an_operator_may_fail_where_its_value_is_not_needed() {
    let text = "class First<list<int> l> { bit safe = 1; int first = !if(safe, 0, !head(l)); int last = l[9]; }
                def user { int n = First<[]>.first; }";
    assert_eq!(parse(text).unwrap().def("user").unwrap().field("n").unwrap().as_int(), Some(0));
}

#[test]
fn pasted_text_knows_where_each_part_was_written() {
    let records = parse("class C<string tail> {\n string s = \"head \" # tail; }\ndef d : C<\"the tail\">;").unwrap();
    let text = records.def("d").unwrap().field("s").unwrap();
    assert_eq!(text.text_place(0..4).location().to_string(), "test.td:2:14");
    assert_eq!(text.text_place(9..13).location().to_string(), "test.td:3:16");
}

#[test]
fn dump_warns() {
    let records = parse("foreach i = 1...2 in dump \"i is \" # i;").unwrap();
    assert_eq!(records.warnings().iter().map(|it| it.message()).collect::<Vec<_>>(), ["i is 1", "i is 2"]);
}

#[test]
fn json_has_values_and_instances() {
    let mut text = Vec::new();
    parse("class C; def op; def d : C { bits<2> b = 1; dag g = (op 1:$x); }").unwrap().write_json(&mut text).unwrap();
    let json: serde_json::Value = serde_json::from_slice(&text).unwrap();
    assert_eq!(json["!instanceof"].to_string(), r#"{"C":["d"]}"#);
    assert_eq!(json["d"]["b"].to_string(), "[1,0]");
    assert_eq!(json["d"]["g"]["args"].to_string(), r#"[[1,"x"]]"#);
}
