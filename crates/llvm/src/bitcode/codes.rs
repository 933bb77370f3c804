//! What the numbers of blocks, operations, flags and conventions stand for.

use std::sync::LazyLock;

use base::{Diagnostic, Result};
use ir::{Cast, Linkage, Opcode, Type, Update, keywords, typing};
use ops::{CondCode, Flags, Op, Ordering};

use super::instructions::Operation;
use super::{entry, unknown};

pub(super) mod block {
    pub const ABBREVIATIONS: u32 = 0;
    pub const MODULE: u32 = 8;
    pub const ATTRIBUTE_LISTS: u32 = 9;
    pub const ATTRIBUTE_GROUPS: u32 = 10;
    pub const CONSTANTS: u32 = 11;
    pub const FUNCTION: u32 = 12;
    pub const VALUE_NAMES: u32 = 14;
    pub const METADATA: u32 = 15;
    pub const ATTACHMENTS: u32 = 16;
    pub const TYPES: u32 = 17;
    pub const USE_LISTS: u32 = 18;
    pub const SUMMARY: u32 = 20;
    pub const BUNDLE_TAGS: u32 = 21;
    pub const METADATA_KINDS: u32 = 22;
    pub const STRINGS: u32 = 23;
    pub const FULL_SUMMARY: u32 = 24;
    pub const SYNC_SCOPES: u32 = 26;
}

/// One number stands for an operation on integers and for its like on floating-point numbers.
#[inline]
pub(super) fn binary(code: u64, ty: Type) -> Result<Op> {
    use Op::{Add, And, FAdd, FDiv, FMul, FRem, FSub, Mul, Or, SDiv, SRem, Shl, Sra, Srl, Sub, UDiv, URem, Xor};
    const ON_INTEGERS: &[Op] = &[Add, Sub, Mul, UDiv, SDiv, URem, SRem, Shl, Srl, Sra, And, Or, Xor];
    const ON_FLOATS: &[Op] = &[FAdd, FSub, FMul, UDiv, FDiv, URem, FRem];
    entry(if ty.is_float() { ON_FLOATS } else { ON_INTEGERS }, code, "operator").copied()
}

#[inline]
pub(super) fn cast(code: u64) -> Result<Cast> {
    use Cast::{AddressSpace, IntToPointer, Plain, PointerToInt};
    const CASTS: &[Cast] = &[
        Plain(Op::Truncate),
        Plain(Op::ZeroExtend),
        Plain(Op::SignExtend),
        Plain(Op::FpToUint),
        Plain(Op::FpToSint),
        Plain(Op::UintToFp),
        Plain(Op::SintToFp),
        Plain(Op::FpRound),
        Plain(Op::FpExtend),
        PointerToInt,
        IntToPointer,
        Plain(Op::Bitcast),
        AddressSpace,
        PointerToInt,
    ];
    entry(CASTS, code, "cast").copied()
}

/// With whether it is one of `fcmp`.
#[inline]
pub(super) fn predicate(code: u64) -> Result<(Opcode, bool)> {
    use CondCode::{Eq, Ge, Gt, Le, Lt, Ne, Oeq, Oge, Ogt, Ole, Olt, One, Ord, Ueq, Uge, Ugt, Ule, Ult, Une, Uno};
    const OF_FLOATS: [CondCode; 14] = [Oeq, Ogt, Oge, Olt, Ole, One, Ord, Uno, Ueq, Ugt, Uge, Ult, Ule, Une];
    const OF_INTEGERS: [CondCode; 10] = [Eq, Ne, Ugt, Uge, Ult, Ule, Gt, Ge, Lt, Le];
    match code {
        32..=41 => Ok((Opcode::Compare(OF_INTEGERS[code as usize - 32]), false)),
        1..=14 => Ok((Opcode::Compare(OF_FLOATS[code as usize - 1]), true)),
        0 | 15 => Ok((Opcode::Always(code == 15), true)),
        _ => Err(unknown("predicate", code)),
    }
}

/// `icmp` or `fcmp` on operands of this type.
#[inline(always)]
pub(super) fn comparison(ty: Type, code: u64, flags: u64) -> Result<Operation> {
    let (opcode, is_fcmp) = predicate(code)?;
    Ok((opcode, typing::comparison(ty, is_fcmp)?, if is_fcmp { fast_math(flags) } else { Flags::NONE }))
}

/// The two low bits are `inbounds` and `nusw`.
#[inline]
pub(super) fn address_flags(bits: u64) -> Flags {
    if bits & 3 != 0 { Flags::IN_BOUNDS } else { Flags::NONE }
}

#[inline]
fn flags_by_bit(bits: u64, meanings: &[(u32, Flags)]) -> Flags {
    meanings.iter().filter(|(bit, _)| bits >> bit & 1 != 0).fold(Flags::NONE, |all, &(_, flag)| all | flag)
}

pub(super) fn fast_math(bits: u64) -> Flags {
    flags_by_bit(
        bits,
        &[
            (1, Flags::NO_NANS),
            (3, Flags::NO_SIGNED_ZEROS),
            (5, Flags::CONTRACT),
            (6, Flags::APPROXIMATE),
            (7, Flags::REASSOCIATE),
        ],
    )
}

/// The flags of anything but `icmp` and calls. An operation that cannot wrap has one flag at most.
#[inline]
pub(super) fn flags(opcode: Opcode, bits: u64) -> Flags {
    if bits == 0 {
        return Flags::NONE;
    }
    match typing::integer_flags(opcode) {
        _ if typing::takes_fast_math(opcode) => fast_math(bits),
        wraps if wraps.has(Flags::NO_SIGNED_WRAP) => {
            flags_by_bit(bits, &[(0, Flags::NO_UNSIGNED_WRAP), (1, Flags::NO_SIGNED_WRAP)])
        }
        only => flags_by_bit(bits, &[(0, only)]),
    }
}

pub(super) fn ordering(code: u64) -> Result<Ordering> {
    use Ordering::{Acquire, AcquireRelease, Monotonic, Release, SequentiallyConsistent, Unordered};
    let orderings = [Unordered, Monotonic, Acquire, Release, AcquireRelease, SequentiallyConsistent];
    orderings.get((code as usize).wrapping_sub(1)).copied().ok_or_else(|| unknown("ordering", code))
}

pub(super) fn update(code: u64) -> Result<Update> {
    const WORDS: &str = "xchg add sub and nand or xor max min umax umin fadd fsub fmax fmin uinc_wrap udec_wrap \
        usub_cond usub_sat fmaximum fminimum";
    let word = WORDS.split(' ').nth(code as usize);
    word.and_then(|word| keywords::update(word.as_bytes())).ok_or_else(|| unknown("atomic operation", code))
}

pub(super) fn linkage(code: u64) -> Result<Linkage> {
    Ok(match code {
        0 => Linkage::External,
        2 => Linkage::Appending,
        3 => Linkage::Internal,
        7 => Linkage::ExternWeak,
        8 => Linkage::Common,
        9 => Linkage::Private,
        12 => Linkage::AvailableExternally,
        16..=19 => Linkage::Weak { is_droppable: code >= 18, is_odr: code % 2 == 1 },
        _ => return Err(unknown("linkage", code)),
    })
}

/// The logarithm of an alignment that may be left out.
#[inline]
pub(super) fn alignment(code: u64) -> Result<Option<u8>> {
    match code {
        0..=33 => Ok((code as u8).checked_sub(1)),
        _ => Err(Diagnostic::error("an alignment must be a power of two, up to 2^32")),
    }
}

#[rustfmt::skip]
const CONVENTIONS: &[(u64, &str)] = &[
    (8, "fastcc"), (9, "coldcc"), (10, "ghccc"), (13, "anyregcc"), (14, "preserve_mostcc"), (15, "preserve_allcc"),
    (16, "swiftcc"), (17, "cxx_fast_tlscc"), (18, "tailcc"), (19, "cfguard_checkcc"), (20, "swifttailcc"),
    (21, "preserve_nonecc"), (64, "x86_stdcallcc"), (65, "x86_fastcallcc"), (66, "arm_apcscc"), (67, "arm_aapcscc"),
    (68, "arm_aapcs_vfpcc"), (69, "msp430_intrcc"), (70, "x86_thiscallcc"), (77, "intel_ocl_bicc"),
    (78, "x86_64_sysvcc"), (79, "win64cc"), (80, "x86_vectorcallcc"), (83, "x86_intrcc"), (84, "avr_intrcc"),
    (85, "avr_signalcc"), (92, "x86_regcallcc"), (97, "aarch64_vector_pcs"), (98, "aarch64_sve_vector_pcs"),
    (106, "m68k_rtdcc"), (107, "graalcc"), (110, "riscv_vector_cc"),
];

/// The keyword that the text has for a calling convention, or `None` for the default.
#[inline]
pub(super) fn convention(code: u64) -> Result<Option<&'static str>> {
    static NUMBERED: LazyLock<Vec<String>> = LazyLock::new(|| (0..1024).map(|code| format!("cc{code}")).collect());
    if code == 0 {
        return Ok(None);
    }
    match CONVENTIONS.iter().find(|known| known.0 == code) {
        Some(known) => Ok(Some(known.1)),
        None => Ok(Some(entry(&NUMBERED, code, "calling convention")?)),
    }
}
