//! Single instructions of the built-in targets, as text and as bits.

use std::path::Path;
use std::sync::LazyLock;

use base::Source;
use dagsmith_mc::{Decoder, Inst, InstParser, ParseError, Value, check_instructions, encode, hex, samples};
use tablegen::SearchPath;
use target::{InstFlags, Target};

const TARGETS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../targets");

fn compile(source: Source) -> Target {
    target_compiler::compile(&tablegen::parse(source, &SearchPath(vec![TARGETS.into()])).unwrap()).unwrap()
}

static X86: LazyLock<Target> = LazyLock::new(|| compile(Source::read(&Path::new(TARGETS).join("x86_64.td")).unwrap()));

fn parse(target: &Target, text: &str) -> Result<Inst, ParseError> {
    let mut number = |text: &str| {
        let len = text.find(|letter: char| !letter.is_ascii_digit() && letter != '-').unwrap_or(text.len());
        Some((Value::constant(text[..len].parse().ok()?), len))
    };
    let features = target.features.of_processor("x86-64-v3").unwrap_or_default();
    InstParser::new(target).parse(text, features, &mut number).map(|statement| statement.inst)
}

#[test]
fn the_shortest_form_is_encoded_and_decoded() {
    let features = X86.features.of_any_processor();
    let decoder = Decoder::new(&X86, features);
    for (written, bytes, printed) in [
        ("addl $1, %eax", "83 c0 01", ""),
        ("addl $128, %eax", "05 80 00 00 00", ""),
        ("add $4294967295,%R9D", "41 83 c1 ff", "addl $-1, %r9d"),
        ("movq (%rbp), %rax", "48 8b 45 00", ""),
        ("movq (%r12), %rax", "49 8b 04 24", ""),
        ("movq 0 ( %rax , %rcx , 1 ) , %rax", "48 8b 04 08", "movq (%rax,%rcx), %rax"),
        ("movq %fs:40, %rax", "64 48 8b 04 25 28 00 00 00", ""),
        ("leaq -8(,%r13,8), %rsi", "4a 8d 34 ed f8 ff ff ff", ""),
        ("movl 16(%rip), %eax", "8b 05 10 00 00 00", ""),
        ("movb %sil, %al", "40 88 f0", ""),
        ("movb %dh, %al", "88 f0", ""),
        ("mov $4294967296, %rax", "48 b8 00 00 00 00 01 00 00 00", "movabsq $4294967296, %rax"),
        ("cmovnge %ecx, %eax", "0f 4c c1", "cmovll %ecx, %eax"),
        ("sal $1, %edx", "d1 e2", "shll %edx"),
        ("vaddps %ymm2, %ymm1, %ymm0", "c5 f4 58 c2", ""),
        ("vaddss %xmm13, %xmm0, %xmm3", "c4 c1 7a 58 dd", ""),
        ("vsubps %ymm8, %ymm1, %ymm0", "c4 c1 74 5c c0", ""),
        ("vpgatherdd %ymm2, (%rdi,%ymm4,4), %ymm0", "c4 e2 6d 90 04 a7", ""),
        ("cmpps $1, %xmm1, %xmm0", "0f c2 c1 01", "cmpltps %xmm1, %xmm0"),
        ("fld %st(1)", "d9 c1", ""),
    ] {
        let (inst, mut encoded) = (parse(&X86, written).unwrap(), Vec::new());
        encode(&X86, features, inst.opcode, &inst.operands, 0, &mut encoded, &mut Vec::new()).unwrap();
        assert_eq!(hex(&encoded), bytes, "{written}");
        let (decoded, size) = decoder.decode(&encoded).unwrap();
        assert_eq!(decoded.plain_text(&X86, features), if printed.is_empty() { written } else { printed });
        assert_eq!(size, encoded.len());
        assert!(decoder.decode(&encoded[..size - 1]).is_none_or(|(_, size)| size == 1), "part of {written}");
    }
}

#[test]
fn a_mistake_is_pointed_at() {
    for (text, marked, expected) in [
        ("addb $256, %al", "256", "a number from -128 to 127"),
        ("addl %rax, %ecx", "%rax", "a register of `GR32`"),
        ("movl (%rax,%rcx,3), %eax", "3", "one of [1, 2, 4, 8]"),
        ("movl %eax %ecx", "%", "expected `,`"),
        ("add $1, (%rax)", "add", "ambiguous"),
        ("popcntt %eax, %eax", "popcntt", "did you mean `popcnt"),
        ("movb %ah, %sil", "movb %ah, %sil", "no form"),
        ("aesenc %xmm0, %xmm1", "aesenc %xmm0, %xmm1", "+aes"),
    ] {
        let error = parse(&X86, text).unwrap_err();
        assert!(error.message.contains(expected), "{text}: {}", error.message);
        assert_eq!(&text[error.range], marked, "{text}");
    }
}

#[test]
fn an_independent_decoder_agrees_on_every_x86_instruction() {
    // What only the parser knows is two instructions to a decoder.
    let partial = InstFlags::PREFIX | InstFlags::ASM_PARSER_ONLY;
    let mut doubted = Vec::new();
    for opcode in X86.instructions.list.ids().filter(|&opcode| !X86.instructions.is(opcode, partial)) {
        for sample in samples(&X86, opcode, 3) {
            let options = iced_x86::DecoderOptions::NO_INVALID_CHECK;
            let theirs = iced_x86::Decoder::new(64, &sample.bytes, options).decode();
            if theirs.is_invalid() || theirs.len() != sample.bytes.len() {
                doubted.push(format!("{}: {}", X86.opcode_name(opcode), hex(&sample.bytes)));
            }
        }
    }
    assert!(doubted.is_empty(), "{doubted:#?}");
}

#[test]
fn colliding_encodings_are_found() {
    let description = r#"include "prelude.td"
        def Toy : Target { let PointerWidth = 16; }
        def A : Instruction { let InOperandList = (ins UImm<i16, 4>:$n); let AsmString = "a $n";
                              bits<4> n; bits<8> Inst = {0b0001, n}; }
        def B : Instruction { let AsmString = "b"; bits<8> Inst = 0x1F; }
        def C : Instruction { let AsmString = "c"; }"#;
    let findings = check_instructions(&compile(Source::new("toy.td", description)));
    let messages: Vec<_> = findings.iter().map(|finding| finding.message()).collect();
    assert_eq!(messages, ["the encodings of `A` and `B` collide", "`C` has no bits"]);
}
