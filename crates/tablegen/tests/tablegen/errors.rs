//! Mistakes get a message at their place.

use base::Source;

use crate::{Files, parse};

#[test]
fn each_mistake_is_located() {
    let mistakes = [
        "def a { int x = \"s\"; }",
        "def a { bits<2> x = 4; }",
        "def a { bits<4> x; let x{4} = 1; }",
        "def a { int x = !div(1, 0); }",
        "def a { int x; int y = x; }",
        "def a { int x = !ad(1, 2); }",
        "def a { int x = !sub(1); }",
        "def a { int x = [1, 2][2]; }",
        "def a { int x = !cond(0: 1); }",
        "def a { list<int> x = [1, \"s\"]; }",
        "def a { list<int> x = !range(0x7fffffffffff); }",
        "def a { string x = \"open; }",
        "class C { int Size; } def a : C { let size = 1; }",
        "class C; def a { C c = !cast<C>(\"b\"); }",
        "class C<int n>; def a : C;",
        "class C<int n>; def a : C<1, n = 2>;",
        "class C; defm a : C;",
        "def a; def a;",
        "def a {};",
        "def a; def b; def c { dag d = !con((a), (b)); }",
        "class R<int n> { int r = R<!add(n, 1)>.r; } def a : R<0>;",
        "#ifdef A",
        "/* open",
        "include \"missing.td\"",
        "foreach i = 1 in {",
    ];
    let report = mistakes.map(|text| {
        let error = parse(text).err().unwrap();
        format!("{text}\n  {}: {}\n", error.location().unwrap(), error.message())
    });
    insta::assert_snapshot!(report.concat());
}

#[test]
fn an_error_shows_the_chain_of_instantiations() {
    let text = "class Small<int n> { assert !lt(n, 8), \"too large: \" # n; }
multiclass Pair<int n> { def _a : Small<n>; }
multiclass Quad<int n> { defm _b : Pair<!mul(n, 2)>; }
defm top : Quad<4>;";
    insta::assert_snapshot!(parse(text).err().unwrap());
}

#[test]
fn what_nests_without_an_end_is_an_error() {
    let deep = format!("def a {{ int x = {}", "!not(".repeat(100_000));
    assert_eq!(parse(&deep).err().unwrap().message(), "this nests too deeply");
    let itself = r#"include "a.td""#;
    let error = dagsmith_tablegen::parse(Source::new("a.td", itself), &Files(&[("a.td", itself)])).err().unwrap();
    assert_eq!(error.message(), "`a.td` includes itself");
}

#[test]
fn a_file_with_any_word_missing_is_evaluated_or_gets_a_located_error() {
    for text in [include_str!("cases/operators.td"), include_str!("cases/statements.td")] {
        let words: Vec<_> = text.split_inclusive([' ', '(', ',']).collect();
        for missing in 0..words.len() {
            let damaged = [&words[..missing], &words[missing + 1..]].concat().concat();
            assert!(parse(&damaged).err().is_none_or(|error| error.location().is_some()), "{damaged}");
        }
    }
}
