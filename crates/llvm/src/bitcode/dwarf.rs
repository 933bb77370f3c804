//! The words that the text has for the numbers in debug information.

use gimli::constants::{self, DwAte, DwCc, DwLang, DwOp, DwTag};

pub(super) fn tag(number: u64) -> Option<&'static str> {
    DwTag(number.try_into().ok()?).static_string()
}

pub(super) fn encoding(number: u64) -> Option<&'static str> {
    DwAte(number.try_into().ok()?).static_string()
}

pub(super) fn language(number: u64) -> Option<&'static str> {
    DwLang(number.try_into().ok()?).static_string()
}

pub(super) fn convention(number: u64) -> Option<&'static str> {
    DwCc(number.try_into().ok()?).static_string()
}

fn nth(words: &[&'static str], number: u64) -> Option<&'static str> {
    words.get(usize::try_from(number).ok()?).copied().filter(|word| !word.is_empty())
}

pub(super) fn truth(number: u64) -> Option<&'static str> {
    (number != 0).then_some("true")
}

pub(super) fn checksum(number: u64) -> Option<&'static str> {
    nth(&["", "CSK_MD5", "CSK_SHA1", "CSK_SHA256"], number)
}

pub(super) fn emission(number: u64) -> Option<&'static str> {
    nth(&["NoDebug", "FullDebug", "LineTablesOnly", "DebugDirectivesOnly"], number)
}

pub(super) fn name_table(number: u64) -> Option<&'static str> {
    nth(&["", "GNU", "None", "Apple"], number)
}

pub(super) fn macro_kind(number: u64) -> Option<&'static str> {
    nth(&["", "DW_MACINFO_define", "DW_MACINFO_undef"], number)
}

/// LLVM's own operations, each with how many arguments it has.
const FIRST_OWN_OPERATION: u64 = 0x1000;
const OWN_OPERATIONS: [(&str, usize); 8] = [
    ("DW_OP_LLVM_fragment", 2),
    ("DW_OP_LLVM_convert", 2),
    ("DW_OP_LLVM_tag_offset", 1),
    ("DW_OP_LLVM_entry_value", 1),
    ("DW_OP_LLVM_implicit_pointer", 0),
    ("DW_OP_LLVM_arg", 1),
    ("DW_OP_LLVM_extract_bits_sext", 2),
    ("DW_OP_LLVM_extract_bits_zext", 2),
];
/// Its second argument is an encoding.
pub(super) const CONVERT: u64 = FIRST_OWN_OPERATION + 1;

/// The name of an operation in an expression, and how many arguments follow it.
pub(super) fn operation(number: u64) -> Option<(&'static str, usize)> {
    use constants::{DW_OP_breg0, DW_OP_breg31, DW_OP_bregx, DW_OP_consts, DW_OP_constu, DW_OP_deref_size};
    if let Some(own) = number.checked_sub(FIRST_OWN_OPERATION) {
        return OWN_OPERATIONS.get(usize::try_from(own).ok()?).copied();
    }
    let op = DwOp(number.try_into().ok()?);
    let with_one = [DW_OP_constu, DW_OP_consts, DW_OP_deref_size, constants::DW_OP_plus_uconst, constants::DW_OP_regx];
    let has_one = with_one.contains(&op) || (DW_OP_breg0..=DW_OP_breg31).contains(&op);
    Some((op.static_string()?, if op == DW_OP_bregx { 2 } else { has_one.into() }))
}

const fn bit(word: &'static str, index: u32) -> (&'static str, u64, u64) {
    (word, 1 << index, 1 << index)
}

#[rustfmt::skip]
pub(super) const FLAGS: &[(&str, u64, u64)] = &[
    ("DIFlagPrivate", 3, 1), ("DIFlagProtected", 3, 2), ("DIFlagPublic", 3, 3),
    ("DIFlagSingleInheritance", 3 << 16, 1 << 16), ("DIFlagMultipleInheritance", 3 << 16, 2 << 16),
    ("DIFlagVirtualInheritance", 3 << 16, 3 << 16),
    bit("DIFlagFwdDecl", 2), bit("DIFlagAppleBlock", 3), bit("DIFlagVirtual", 5), bit("DIFlagArtificial", 6),
    bit("DIFlagExplicit", 7), bit("DIFlagPrototyped", 8), bit("DIFlagObjcClassComplete", 9),
    bit("DIFlagObjectPointer", 10), bit("DIFlagVector", 11), bit("DIFlagStaticMember", 12),
    bit("DIFlagLValueReference", 13), bit("DIFlagRValueReference", 14), bit("DIFlagExportSymbols", 15),
    bit("DIFlagIntroducedVirtual", 18), bit("DIFlagBitField", 19), bit("DIFlagNoReturn", 20),
    bit("DIFlagTypePassByValue", 22), bit("DIFlagTypePassByReference", 23), bit("DIFlagEnumClass", 24),
    bit("DIFlagThunk", 25), bit("DIFlagNonTrivial", 26), bit("DIFlagBigEndian", 27), bit("DIFlagLittleEndian", 28),
    bit("DIFlagAllCallsDescribed", 29), bit("DIFlagNameIsSimplified", 30),
];

#[rustfmt::skip]
pub(super) const SUBPROGRAM_FLAGS: &[(&str, u64, u64)] = &[
    bit("DISPFlagVirtual", 0), bit("DISPFlagPureVirtual", 1), bit("DISPFlagLocalToUnit", 2),
    bit("DISPFlagDefinition", 3), bit("DISPFlagOptimized", 4), bit("DISPFlagPure", 5), bit("DISPFlagElemental", 6),
    bit("DISPFlagRecursive", 7), bit("DISPFlagMainSubprogram", 8), bit("DISPFlagDeleted", 9),
    bit("DISPFlagObjCDirect", 11),
];
