//! Variants of m16, each with the oddity of some real CPU.

const M16: &str = include_str!("../../../../targets/m16.td");

/// Texts of `m16.td`, each with what replaces it.
type Edits = &'static [(&'static str, &'static str)];

const BIG_ENDIAN: Edits = &[
    ("let PointerWidth = 16;", "let PointerWidth = 16; let isBigEndian = true;"),
    ("{label, 0b1110, links, 0b10000000000}", "{0b1110, links, 0b10000000000, label}"),
];

const DELAY_SLOTS: Edits = &[
    ("isBranch = true, isTerminator = true in", "isBranch = true, isTerminator = true, hasDelaySlot = true in"),
    ("isCall = true, Defs", "isCall = true, hasDelaySlot = true, Defs"),
    ("isReturn = true, isTerminator", "isReturn = true, hasDelaySlot = true, isTerminator"),
    ("past_end), (JMP", "past_end), (MOV R0, R0), (JMP"),
    ("call __start", "call __start\nnop"),
];

/// Code and data are in separate memories.
const HARVARD: Edits =
    &[("def : Memory<0x0000, 0xFF00>;", "def : ROM<0, 0x10000> { let hasData = false; } def : RAM<0, 0x4000>;")];

/// The program counter counts words.
const WORD_COUNTER: Edits = &[
    ("def address : UImm<i16, 16>;", "def address : UImm<i16, 16>; def codeAddress : UImm<i16, 17, 1>;"),
    ("(ins address:$label)", "(ins codeAddress:$label)"),
    ("bits<16> label;\n  bits<32> Inst = {label,", "bits<17> label;\n  bits<32> Inst = {label{16-1},"),
];

/// The text of the variant called `name`, if there is one.
pub fn description(name: &str) -> Option<String> {
    let (edits, addition) = match name {
        "big-endian" => (BIG_ENDIAN, ""),
        "delay-slots" => (DELAY_SLOTS, "def : NoOperation<[(MOV R0, R0)]>;"),
        "harvard" => (HARVARD, ""),
        "word-counter" => (WORD_COUNTER, ""),
        _ => return None,
    };
    let edit = |text: String, (old, new): &(&str, &str)| {
        assert!(text.contains(old), "m16.td no longer has `{old}`");
        text.replace(old, new)
    };
    Some(edits.iter().fold(M16.into(), edit) + addition)
}
