use base::Result;
use ops::{Op, Vt};
use target::{FeatureSet, HookId, Nodes, Target};

use crate::{compile, refuses};

/// Node 0 is a 32-bit constant, and any other is its sum with itself.
struct Constant(i64);

impl Nodes for Constant {
    fn features(&self) -> FeatureSet {
        FeatureSet::default()
    }

    fn op(&self, node: u32) -> Op {
        if node == 0 { Op::Constant } else { Op::Add }
    }

    fn vt(&self, _: u32) -> Vt {
        Vt::I32
    }

    fn value(&self, node: u32) -> Option<i64> {
        (node == 0).then_some(self.0)
    }

    fn operand(&self, node: u32, index: usize) -> Option<u32> {
        (node != 0 && index < 2).then_some(0)
    }
}

fn description(code: &str) -> String {
    format!(
        "def leaf : ImmLeaf<i32, [{{ {code} }}]>;
         def I : Instruction {{ let OutOperandList = (outs GPR:$d); let Pattern = [(set GPR:$d, leaf)]; }}"
    )
}

fn hook(code: &str) -> (Target, HookId) {
    let target = compile(&description(code)).unwrap();
    let hook = target.hooks.list.entries().find(|(_, hook)| hook.location.file == "toy.td").unwrap().0;
    (target, hook)
}

fn run(code: &str, node: u32, value: i64) -> Result<i64> {
    let (target, hook) = hook(code);
    target.hooks.run(hook, &[node.into(), value], &Constant(value))
}

#[test]
fn arithmetic_follows_the_types_of_cpp() {
    for (code, value, expected) in [
        ("return 1 + 2 * 3 << 1 | 1;", 0, 15),
        ("return -1 < 1u;", 0, 0),
        ("return -1 < 1L;", 0, 1),
        ("return 0xffffffff + 1;", 0, 0),
        ("return 4294967295 + 1;", 0, 1 << 32),
        ("return (uint8_t)Imm + (int8_t)Imm;", -1, 254),
        ("return static_cast<unsigned short>(Imm) >> 8;", -1, 255),
        ("return uint64_t(Imm) >> 60;", -1, 15),
        ("return Imm / 2 + Imm % 2;", -7, -4),
        ("return Imm > 0 ? 10 : Imm ? 20 : 30;", -1, 20),
        ("return Imm != 0 && 10 / Imm;", 0, 0),
        ("int n = 0; for (uint32_t v = Imm; v; v >>= 1) n++; return n;", -1, 32),
        ("int a = 1, b = a++; { int a = 5; b += a; } return a * 10 + b;", 0, 26),
    ] {
        assert_eq!(run(code, 0, value).unwrap(), expected, "{code}");
    }
}

#[test]
fn the_library_answers_as_llvm_does() {
    for (code, value, expected) in [
        ("return isShiftedUInt<5, 2>(Imm);", 124, 1),
        ("return isShiftedUInt<5, 2>(Imm);", 126, 0),
        ("return isShiftedInt<5, 2>(Imm);", -64, 1),
        ("return isPowerOf2_32(Imm) + Log2_32(Imm);", 4096, 13),
        ("return isShiftedMask_64(Imm) + 2 * isMask_32(Imm);", 0xff0, 1),
        ("return SignExtend64<12>(Imm);", 0x800, -2048),
        ("return N->getZExtValue();", -1, 0xffff_ffff),
        ("return N->getValueType(0) == MVT::i32 && !N->getValueType(0).isVector();", 0, 1),
        ("return MVT::v4i16.getSizeInBits();", 0, 64),
        ("SDLoc DL(N); return CurDAG->getTargetConstant(N->getSExtValue() + 1, DL, MVT::i16);", 5, 6),
    ] {
        assert_eq!(run(code, 0, value).unwrap(), expected, "{code}");
    }
}

#[test]
fn nodes_are_tested_before_they_are_used() {
    let code = "if (auto *C = dyn_cast<ConstantSDNode>(N)) return C->getSExtValue();
                return N->getOpcode() == ISD::ADD ? -N->getOperand(1)->getSExtValue() : 0;";
    assert_eq!([0, 1].map(|node| run(code, node, 7).unwrap()), [7, -7]);
}

#[test]
fn a_range_needs_no_interpreter() {
    for (code, range) in [
        ("return isInt<6>(Imm);", Some((-32, 31))),
        ("return isUInt<8>(N->getSExtValue());", Some((0, 255))),
        ("int64_t V = N->getSExtValue(); return (-32 <= V && V <= 31);", Some((-32, 31))),
        ("return Imm > 0 && Imm < 9;", Some((1, 8))),
        ("return Imm != 0;", None),
        ("return (int8_t)Imm > 0;", None),
    ] {
        let (target, hook) = hook(code);
        assert_eq!(target.hooks.interval(hook).map(|found| (found.min, found.max)), range, "{code}");
        for value in -300..300 {
            let ran = target.hooks.run(hook, &[0, value], &Constant(value)).unwrap() != 0;
            assert_eq!(target.hooks.holds(hook, &[0, value], &Constant(value)).unwrap(), ran, "{code} on {value}");
        }
    }
}

#[test]
fn faults_name_the_hook() {
    for (code, expected) in [
        ("while (true) {} return 0;", "never ends"),
        ("return 1 / Imm;", "divides by zero"),
        ("if (Imm) return 1;", "without a `return`"),
        ("return N->getAlignment();", "has none"),
        ("return dyn_cast<LoadSDNode>(N)->hasOneUse();", "null"),
    ] {
        let error = run(code, 0, 0).unwrap_err();
        assert!(error.message().contains(expected) && error.location().unwrap().line == 5, "{error}");
    }
}

#[test]
fn mistakes_say_what_is_allowed() {
    for (code, expected) in [
        ("return isSInt<4>(Imm);", "did you mean `isInt`"),
        ("return N->getSextValue();", "did you mean `getSExtValue`"),
        ("return Im;", "did you mean `Imm`"),
        ("return N + 1;", "cannot take a node and a number"),
        ("return isInt(Imm);", "takes 2 arguments"),
        ("return Imm", "expected `;`"),
        ("Imm + 1;", "no `return`"),
        (&format!("return {}1;", "-(".repeat(500)), "too deeply"),
    ] {
        refuses(&description(code), expected);
    }
}
