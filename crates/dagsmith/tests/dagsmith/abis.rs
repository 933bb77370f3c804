//! RISC-V's ABIs and lists of extensions, outside the compiler proper.

use crate::{Place, project};

/// `e_flags` of a 64-bit object.
fn header_flags(place: &Place, name: &str) -> u8 {
    place.read(name)[48]
}

#[test]
fn assembly_gets_the_extensions_that_it_lists() {
    for (extensions, flags) in [("rv64i2p1_m2p0", 0), ("rv64imafc", 3), ("rv64gc_zba", 5)] {
        let place = Place::with(&[("a.s", &format!(".attribute arch, \"{extensions}\"\nmul a0, a0, a1\n"))]);
        place.ok("asm --target riscv64 a.s -o a.o");
        assert_eq!(header_flags(&place, "a.o"), flags, "{extensions}");
    }
    let place = Place::with(&[("a.s", ".attribute 5, \"rv64i\"\nmul a0, a0, a1\n")]);
    assert!(place.error("asm --target riscv64 a.s -o a.o").contains("+m"));
}

#[test]
fn a_double_travels_in_two_integer_registers_on_rv32() {
    let text = "define double @second(double %a, double %b) \"target-features\"=\"+d\" { ret double %b }
        !llvm.module.flags = !{!0}  !0 = !{i32 1, !\"target-abi\", !\"ilp32\"}";
    let (place, target) = (Place::with(&[("a.ll", text)]), project("examples/rv32im.td"));
    let code = place.ok(&format!("compile --target {} a.ll --emit asm -o -", target.display()));
    assert!(["sw\ta2", "sw\ta3", "lw\ta0", "lw\ta1"].iter().all(|step| code.contains(step)), "{code}");
}

#[test]
fn objects_for_different_abis_are_not_linked() {
    let module = |name: &str, abi: &str| {
        format!(
            "define i32 @{name}() \"target-features\"=\"+f\" {{ ret i32 0 }}
            !llvm.module.flags = !{{!0}}  !0 = !{{i32 1, !\"target-abi\", !\"{abi}\"}}"
        )
    };
    let place = Place::with(&[("main.ll", &module("main", "ilp32f")), ("other.ll", &module("other", "ilp32"))]);
    let target = project("examples/rv32im.td").display().to_string();
    for name in ["main", "other"] {
        place.ok(&format!("compile --target {target} {name}.ll -o {name}.o"));
    }
    place.ok(&format!("link --target {target} main.o -o main"));
    assert!(place.error(&format!("link --target {target} main.o other.o -o main")).contains("different ABIs"));
}
