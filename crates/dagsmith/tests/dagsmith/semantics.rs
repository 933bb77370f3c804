//! The language of `Semantics`, as the simulator executes it.

use crate::Place;

const A: u64 = 0xfedc_ba98_7654_3210;
const B: u64 = 0x8000_0000_0000_00a5;

fn bench(texts: &[&str]) -> Place {
    let defs = texts.iter().zip(10..).map(|(text, opcode)| format!("def : Test<{opcode}, [{{ {text} }}]>;\n"));
    let cpu = include_str!("bench.td").to_owned() + &defs.collect::<String>();
    let tests: String = (10..10 + texts.len()).map(|opcode| format!("start\ntest{opcode} a32, 3\nshow\n")).collect();
    let program = format!(".globl _start\n_start:\n{tests}stop\n.section .inputs, \"a\"\n.quad {A:#x}, {B:#x}\n");
    Place::with(&[("cpu.td", &cpu), ("a.s", &program)])
}

/// Each text must leave its number in `A`, both in a block and when it is interpreted.
fn check(cases: &[(&str, u64)]) {
    let place = bench(&cases.iter().map(|case| case.0).collect::<Vec<_>>());
    for flags in ["", "--trace trace.txt"] {
        let printed = place.ok(&format!("run a.s --target cpu.td {flags}"));
        assert_eq!(printed.lines().count(), cases.len());
        for (line, (text, wanted)) in printed.lines().zip(cases) {
            assert_eq!(line, format!("{wanted:016x}"), "{text} {flags}");
        }
    }
}

#[test]
fn integers_follow_c() {
    check(&[
        ("A = uint8_t(B) + uint8_t(B);", 0x14a),
        ("A = int8_t(B) >> 1;", -46i64 as u64),
        ("A = int32_t(B) << 40;", 0),
        ("A = int32_t(A >> 32) >> B;", u64::MAX),
        ("A = int64_t(B) / -3 + A % 1000;", ((B as i64 / -3) as u64).wrapping_add(A % 1000)),
        ("A = (int8_t(B) < 1) + 2 * (int8_t(B) < 1u);", 1),
        ("auto x = B ? uint8_t(B) : uint8_t(A); x <<= 4; A = x;", 0xa50),
        ("Carry = B & 4; A = Carry;", 1),
        ("A = SignExtend64<12>(B << 4) + isInt<8>(B) + popcount(A) + Log2_32(B);", (-0x5b0 + 32 + 7i64) as u64),
        ("A = max(uint8_t(B++), 1); A = A << 8 | uint8_t(B);", 0xa5a6),
        ("int i = 5; A = i++ * 100; A += ++i;", 507),
    ]);
}

#[test]
fn values_may_be_wide() {
    let product = u128::from(A) * u128::from(B);
    check(&[
        ("A = uint<128>(A) * B >> 64;", (product >> 64) as u64),
        ("A = sint<128>(signed_of(A)) * B >> 64;", ((i128::from(A as i64) * i128::from(B)) >> 64) as u64),
        ("A = concat(uint64_t(5), A) / B;", ((5 << 64 | u128::from(A)) / u128::from(B)) as u64),
        ("A = mulhu(A, B);", (product >> 64) as u64),
        ("A = sum(A, B); A += Carry;", A.wrapping_add(B) + 1),
        ("A = concat(rotl(uint8_t(B), 4), uaddsat(uint8_t(B), 100));", 0x5aff),
    ]);
}

#[test]
fn lanes_can_be_read_and_written() {
    check(&[
        ("A = lane(A, 8, B & 3);", 0x32),
        ("A = slane(A, 16, 3);", -0x124i64 as u64),
        ("A = lane(A, 8, 8);", 0),
        ("lane(A, 16, B & 3) = 1;", 0xfedc_ba98_0001_3210),
        ("A = sbits(A, 56, B & 7);", -2i64 as u64),
        ("bits(A, 4, B & 7) = -1;", A | 0x1f0),
        ("lane(lane(A, 32, 1), 8, 0) = 0;", 0xfedc_ba00_7654_3210),
        ("V = concat(A, B); V = each(8, V); A = bits(V, 32, 64);", 0x7755_3311_8101_0101),
        ("A = Nibble; Nibble = 1; A = A << 8 | uint8_t(B);", 0xa15),
        ("store<128>(0x900, concat(A, B)); A = load64(0x908) ^ bits(load<128>(0x900), 0, 64);", A ^ B),
    ]);
}

#[test]
fn operands_have_wholes_and_meanings() {
    check(&[
        ("r = 1;", 0xfedc_ba98_0000_0001),
        ("put(r, r + 1);", 0x7654_3211),
        ("A = n + n_0;", 15),
        ("A = isRegister(r, A32) + 2 * isRegister(r, zero_reg);", 1),
        ("A = B & 1 ? 7 : undefined();", 7),
    ]);
}

#[test]
fn control_may_depend_on_values() {
    check(&[
        ("A = sign(A) + 10 * sign(B & 1) + 100 * sign(B & 2);", 9),
        ("int i = 0; while (true) { if (A >> i & 1) break; if (++i == 64) break; } A = i;", 4),
        ("int sum = 0; for (int i = 0; i < 8; i++) { if (!(B >> i & 1)) continue; sum += i; } A = sum;", 14),
        ("switch (B & 7) { case 1: A = 1; break; case 4: case 5: A = 2; break; default: A = 3; }", 2),
        ("A = 1; if (B & 1) return; A = 2;", 1),
        ("A = B & 2 ? A / (B & 2) : 6;", 6),
    ]);
}

#[test]
fn floating_point_rounds_and_raises() {
    let (x, y) = (f64::from(B as u8), f64::from(A as u16));
    check(&[
        ("A = asbits(double(uint8_t(B)) / uint16_t(A) + 0.5);", (x / y + 0.5).to_bits()),
        ("A = asbits(fsqrt(float(uint8_t(B))));", (x as f32).sqrt().to_bits().into()),
        ("A = asbits(fsqrt(1.0 / uint16_t(A)));", (1.0 / y).sqrt().to_bits()),
        ("A = asbits(fma(double(uint8_t(B)), 1e-3, -1.0));", x.mul_add(1e-3, -1.0).to_bits()),
        ("A = asbits(rounded(2, 1.0f / uint8_t(B))) - asbits(rounded(3, 1.0f / uint8_t(B)));", 1),
        ("A = exceptions(1, 1.0 / (B & 2)) | exceptions(1, 1.0 / (B & 7));", 18),
        ("A = int8_t(double(uint8_t(B))) + rounded(2, int(uint8_t(B) / 2.0));", 127 + 83),
        ("A = (asfloat(A) < 0) + 2 * (asfloat(~0ull) != asfloat(~0ull));", 3),
    ]);
}

#[test]
fn mistakes_are_located() {
    for (text, message) in [
        ("A = Cary;", "did you mean `Carry`"),
        ("A = uint<B>(1);", "a width is a constant"),
        ("A = sum(1);", "`sum` takes 2 arguments"),
        ("put(1, 2);", "is a reference"),
        ("A = whole(n);", "an operand that is a register"),
        ("A = asfloat(A) & 1;", "`&` cannot take"),
        ("break;", "not within a loop"),
        ("return 1;", "without a result"),
        ("A = ctpop(V);", "`ctpop` cannot take `uint<128>`"),
        ("switch (A) { case 1: A = 2; case 2: A = 3; }", "cannot fall through"),
        ("lane(A, 8, B++) = 1;", "keep it in a variable"),
        (&format!("A = {}1{};", "(".repeat(5000), ")".repeat(5000)), "too deeply nested"),
    ] {
        let error = bench(&[text]).error("run a.s --target cpu.td");
        assert!(error.contains(message) && error.contains("cpu.td:"), "{text}: {error}");
    }
    let place = bench(&["A = again(1);"]);
    let endless = b"def : SemanticFunctions<[{ int again(int x) { return again(x) + again(x); } }]>;";
    place.write("cpu.td", [&place.read("cpu.td"), &endless[..]].concat());
    assert!(place.error("run a.s --target cpu.td").contains("cannot call itself"));
}
