//! The parser and the verifier.

use base::Source;
use dagsmith_llvm::parse;
use ir::{Block, Body, DataLayout, Definition, Module, Operand, Traits};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::{check, rejection};

const SAMPLE: &str = include_str!("sample.ll");

fn initializer(module: &Module<'_>, name: &str) -> Operand {
    let Definition::Variable(variable) = module.globals[module.global_named(name.as_bytes()).unwrap()].definition
    else {
        panic!("{name} is no variable")
    };
    variable.initializer.unwrap()
}

#[test]
fn constants_have_their_layout_and_bits() {
    let source = Source::new("sample.ll", SAMPLE);
    let module = parse(&source, &DataLayout::default()).unwrap();
    let scope = module.scope();
    assert_eq!(scope.size(initializer(&module, "list").ty), 40);
    assert_eq!(
        scope.address(initializer(&module, "field")),
        module.global_named(b"list").map(|list| (list, 40 + 9 + 2 + 16))
    );
    let bits = |index| scope.bits(scope.element(initializer(&module, "floats"), index).unwrap()).unwrap().low_u128();
    let expected =
        [0x3c00, 1.5f32.to_bits().into(), (-2.5f64).to_bits().into(), 0x3fff_8000_0000_0000_0000, 0x3fff << 112];
    assert_eq!([0, 1, 2, 3, 4].map(bits), expected);
    assert_eq!(scope.bits(initializer(&module, "wide")).unwrap().low_u128(), 1 << 99);
}

#[test]
fn an_array_of_numbers_may_change_its_spelling_but_not_its_type() {
    let source = Source::new("a.ll", "@a = global [7 x i16] [i16 1, i16 -2, i16 3,i16 4, i16 u0x5, i16 6 , i16 7]");
    let module = parse(&source, &DataLayout::default()).unwrap();
    let (scope, array) = (module.scope(), initializer(&module, "a"));
    let bits = |index| scope.bits(scope.element(array, index).unwrap()).unwrap().low_u128();
    assert_eq!([0, 1, 2, 3, 4, 5, 6].map(bits), [1, 0xfffe, 3, 4, 5, 6, 7]);
    rejection("\n@a = global [3 x i1] [i1 0, i1 1, i16 1] ; here", "this element must have the type i1");
}

#[test]
fn a_layout_cannot_pad_an_i8() {
    rejection("\ntarget datalayout = \"e-i8:16\" ; here", "`i8` must be aligned to 8 bits");
    // Only the alignment that is preferred may be larger.
    check("target datalayout = \"e-i8:8:32\"").unwrap();
}

#[test]
fn attributes_and_metadata_are_found_after_their_use() {
    let source = Source::new("sample.ll", SAMPLE);
    let module = parse(&source, &DataLayout::default()).unwrap();
    let mut body = Body::default();
    let attributes = &module.globals[module.global_named(b"shared").unwrap()].function().unwrap().attributes;
    assert!(attributes.traits.has(Traits::COLD));
    assert_eq!(attributes.string("target-cpu"), Some("x86-64"));
    assert_eq!(module.flag("PIE Level"), Some(2));
    body.read(&module, module.global_named(b"numbered").unwrap(), false).unwrap();
    let weights: Vec<i64> = module.node(body.blocks[Block(1)].profile).tagged_integers("branch_weights").collect();
    assert_eq!(weights, [1, 2, 2000]);
}

#[test]
fn the_layout_of_the_text_does_not_matter() {
    let pasted = SAMPLE.replace("\n  ", "\n\u{a0}\u{a0}");
    for text in
        [SAMPLE, &SAMPLE.replace('\n', "\r\n"), &SAMPLE.replace('\n', " ; \"é {\n\n"), SAMPLE.trim_end(), &pasted]
    {
        assert!(check(text).unwrap().is_empty());
    }
}

#[test]
fn a_carriage_return_alone_ends_a_comment() {
    assert!(check("; a comment\r@x = global ptr @missing\r").is_err());
}

#[test]
fn mistakes_in_a_body_are_located() {
    for (lines, words) in [
        ("%x = add i32 %a, %missing ; here", "`%missing` is not defined"),
        ("%x = add i64 %a, 1 ; here", "has the type i32, but is used as i64"),
        ("%x = fadd i32 %a, %a ; here", "floating-point operands"),
        ("%x = add i32 %a, 1\n%x = add i32 %a, 2 ; here", "defined twice"),
        ("%x = add i32 %y, 1 ; here\n%y = add i32 %a, 1", "not defined on every path"),
        ("%x = zext i32 %a to i8 ; here", "cannot turn i32 into i8"),
        ("%x = fadd float 0.1, 0.5 ; here", "not a value of float"),
        ("%x = getelementptr { i8 }, ptr %p, i32 0, i32 1 ; here", "no such member"),
        ("%x = load i32, ptr %p, align 3 ; here", "power of two"),
        ("store <vscale x 2 x i8> <i8 1, i8 2>, ptr %p ; here", "cannot list its lanes"),
        ("%x = bitcast <vscale x 4 x i8> zeroinitializer to i32 ; here", "cannot turn <vscale x 4 x i8> into i32"),
        ("%x = call i32 @llvm.ctpop.i32(i32 %a, i32 %a) ; here", "does not have these arguments"),
        ("%x = call i32 (i8) @f(i32 %a) ; here", "do not match"),
        ("%x = gep ptr %p, i32 1 ; here", "spelt `getelementptr`"),
        ("%x = load f32, ptr %p ; here", "spelt `float`"),
        ("%x = load <2 x float*> %v ; here", "names its result first"),
        ("store i32 %a, ptr %p, !tbaa !9 ; here", "`!9` is not defined"),
        ("br label %next\nnext: %x = phi i32 [ 1, %next ] ; here", "one entry for each edge"),
        ("switch i32 %a, label %next [ i32 1, label %next i32 1, label %next ] ; here\nnext:", "two cases"),
        ("ret i32 %a ; here\nnext:", "must return void"),
        ("br label %entry ; here\nnext:", "entry block"),
    ] {
        rejection(&format!("define void @f(i32 %a, ptr %p) {{\nentry:\n{lines}\nret void\n}}"), words);
    }
}

#[test]
fn mistakes_at_the_top_level_are_located() {
    let deep = format!("@x = external global {}i8 ; here", "[1 x ".repeat(100_000));
    for (text, words) in [
        ("@x = global ptr @y ; here", "`@y` is not defined"),
        ("@x = global i8 0\n@x = global i8 1 ; here", "defined twice"),
        ("@x = global [2 x i8] [i8 1] ; here", "has 2 elements, not 1"),
        ("%t = type { %t }\n@x = global %t zeroinitializer ; here", "has no size"),
        ("@x = global [4611686018427387904 x i64] zeroinitializer ; here", "too large"),
        ("define void @f() { ; here\nret void", "never closed"),
        ("attributes #0 = { nounwinded } ; here", "expected an attribute"),
        ("target datalayout = \"e-q\" ; here", "`q` is not a valid part"),
        ("#include <stdio.h> ; here", "-emit-llvm"),
        ("\x7fELF ; here", "an object file"),
        (&deep, "levels deep"),
    ] {
        rejection(text, words);
    }
}

/// Every kind of instruction that is read straight from the bytes.
const USUAL: &str = "%pair = type { i8, [4 x i32] }
@g = global i32 0
define i32 @f(ptr %p, i64 %n, i1 %0) {
entry:
  br label %loop

loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %1 = getelementptr inbounds nuw %pair, ptr %p, i64 %i, i32 1, i64 2
  %2 = getelementptr [2 x [3 x i16]], ptr @g, i64 0, i64 %i, i32 -1
  %x = load i32, ptr %1, align 4
  %y = shl nuw nsw i32 %x, 3
  %3 = trunc nuw i32 %y to i16
  store i16 %3, ptr %2, align 2
  %z = select i1 %0, i32 -2147483648, i32 %y
  %4 = call i32 @f(ptr noundef nonnull @g, i64 noundef 4294967296, i1 true)
  %next = or disjoint i64 %i, 1
  %more = icmp samesign ult i64 %next, %n
  br i1 %more, label %loop, label %done

done:
  store ptr null, ptr %p, align 8
  ret i32 %z
}
";

fn printed(text: &str) -> Option<String> {
    parse(&Source::new("test.ll", text), &DataLayout::default()).and_then(|module| ir::print(&module)).ok()
}

#[test]
fn usual_spacing_reads_as_any_other() {
    assert_eq!(printed(USUAL).unwrap(), printed(&USUAL.replace(' ', "\t")).unwrap());
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, cases: 1000, ..Default::default() })]

    #[test]
    fn damage_reads_alike_in_any_spacing(at in 0..USUAL.len() - 4, cut in 0..4usize, from in 0..USUAL.len() - 8, length in 0..8usize) {
        let text = [&USUAL[..at], &USUAL[from..from + length], &USUAL[at + cut..]].concat();
        prop_assert_eq!(printed(&text), printed(&text.replace(' ', "\t")));
    }

    #[test]
    fn damage_is_reported_with_a_place(at in 0..SAMPLE.len(), length in 0..12usize, from in 0..SAMPLE.len() - 12) {
        let text = [&SAMPLE[..at], &SAMPLE[from..from + length], &SAMPLE[(at + 4).min(SAMPLE.len())..]].concat();
        prop_assert!(check(&text).err().is_none_or(|error| error.location().is_some()));
    }
}
