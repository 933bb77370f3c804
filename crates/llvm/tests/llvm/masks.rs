//! The rules of masks, and their rewriting into stock IR.

use base::Source;
use dagsmith_llvm::lower;

use crate::{check, rejection};

/// A function in which `%x` is masked by `%m`, `%y` by `%n`, and `%s` by the scalar `%b`. `V` and `M` are types.
fn function(lines: &str) -> String {
    let start = "%x = applymask V %a, M %m\n%y = applymask V %a, M %n\n%s = applymask V %a, i1 %b";
    let text = format!(
        "define void @f(ptr %p, <2 x ptr> %q, V %a, M %m, M %n, i1 %b) {{\nentry:\n{start}\n{lines}\nret void\n}}\n"
    );
    text.replace('V', "<2 x i32>").replace('M', "<2 x i1>")
}

#[test]
fn a_broken_rule_names_the_masks() {
    for (lines, words, masks) in [
        ("%z = add V %x, %y ; here", "two distinct masks", 2),
        ("%z = add V %x, %s ; here", "two distinct masks", 2),
        ("%c = icmp eq V %x, %a\n%z = applymask V %a, M %c ; here", "derived from a masked value", 1),
        ("%e = extractelement V %x, i32 0\n%c = trunc i32 %e to i1\n%z = applymask V %a, i1 %c ; here", "derived", 1),
        ("%z = unmask V %x, V %x ; here", "fill", 1),
        ("%z = bitcast V %x to i64 ; here", "number of lanes", 1),
        ("%z = insertvalue { V } undef, V %x, 0 ; here", "insertvalue", 1),
        ("call void %p(V %s) ; here", "elementwise", 1),
        ("%e = extractelement V %s, i32 0\n%z = atomicrmw add ptr %p, i32 %e seq_cst ; here", "atomic", 1),
        ("%c = trunc V %x to M\nstore M %c, ptr %p ; here", "whole bytes", 1),
        (
            "br label %l\nl: %v = phi V [ %a, %entry ], [ %w, %l ] ; here\n%k = load M, ptr %p\n%w = applymask V %v, M %k\nbr label %l\nout:",
            "strictly dominates",
            1,
        ),
        ("%z = load atomic V, <2 x ptr> %q seq_cst, align 4 ; here", "cannot be atomic", 0),
        ("%z = applymask i32 1, M %m ; here", "needs a vector of 2 lanes", 0),
    ] {
        let error = rejection(&function(lines), words);
        assert_eq!(error.notes().iter().filter(|note| note.location.is_some()).count(), masks, "{error}");
    }
}

#[test]
fn these_keep_the_rules() {
    for lines in [
        "%t = applymask V %y, M splat (i1 true)\n%z = add V %x, %t",
        "%t = applymask V %a, M <i1 true, i1 false>\n%u = applymask V %a, M <i1 1, i1 0>\n%z = add V %t, %u",
        "%c = icmp eq V %x, %a\n%k = unmask M %c, M zeroinitializer\n%z = applymask V %x, M %k",
        "%e = extractelement V %x, i32 0\n%r = call i32 @llvm.vector.reduce.add(V %y)\ncall void %p(i32 %e, i32 %r)",
        "%w = bitcast V %s to i64\n%z = insertvalue { i64 } undef, i64 %w, 0\nstore { i64 } %z, ptr %p",
        "br label %l\nl: %v = phi V [ %x, %entry ], [ %w, %l ]\n%w = add V %v, %a\nbr label %l\nout:",
    ] {
        assert!(check(&function(lines)).unwrap().is_empty());
    }
}

#[test]
fn a_select_on_its_own_mask_gets_a_warning() {
    let warnings = check(&function("%z = select M %m, V %x, V %a")).unwrap();
    assert!(matches!(&warnings[..], [only] if only.to_string().contains("unmask")));
}

#[test]
fn lowering_keeps_all_other_text() {
    let lines = "%g = load V, <2 x ptr> %q ; a gather\n%d = sdiv exact V %g, %x\n%u = unmask V %d, V %a\n\
        %r = call i32 @llvm.vector.reduce.smin.v2i32(V %y)\n%e = extractelement V %d, i32 %r\n\
        store V %d, ptr %p, align 4\nstore V %s, ptr %p\nstore volatile V %y, <2 x ptr> %q";
    let source = Source::new("masks.ll", function(lines));
    let lowered = String::from_utf8(lower(&source, false, |_| ()).unwrap()).unwrap();
    assert!(check(&lowered).unwrap().is_empty());
    insta::assert_snapshot!(lowered);
    assert!(lower(&source, true, |_| ()).unwrap_err().message().contains("--strict-masks"));
}
