//! Which of the DAG's operations and types a trial can hold, and how IR says them.

use ops::{Op, Vt};

#[derive(Clone, Copy)]
pub(super) enum Form {
    Instruction,
    Cast,
    /// Its name in either case, and the flag that follows the operands, if it has one.
    Intrinsic(&'static str, Option<bool>),
    /// The flag of the intrinsic `NAME.with.overflow`.
    Overflow(&'static str),
    /// It takes code of its own.
    Special,
}

pub(super) fn form(op: Op) -> Option<Form> {
    use Form::{Cast, Instruction, Intrinsic, Overflow, Special};
    let plain = |name| Intrinsic(name, None);
    Some(match op {
        Op::Add | Op::Sub | Op::Mul | Op::SDiv | Op::UDiv | Op::SRem | Op::URem => Instruction,
        Op::And | Op::Or | Op::Xor | Op::Shl | Op::Srl | Op::Sra => Instruction,
        Op::FAdd | Op::FSub | Op::FMul | Op::FDiv | Op::FRem | Op::FNeg => Instruction,
        Op::SMin | Op::SMax | Op::UMin | Op::UMax | Op::Fshl | Op::Fshr => plain(op.name()),
        Op::Ctpop | Op::Bswap | Op::BitReverse | Op::Fma | Op::FAbs => plain(op.name()),
        Op::FSqrt | Op::FCopySign | Op::FMinNum | Op::FMaxNum | Op::FMinimum | Op::FMaximum => plain(&op.name()[1..]),
        Op::FFloor | Op::FCeil | Op::FTrunc | Op::FRint | Op::FNearbyInt => plain(&op.name()[1..]),
        Op::FRound | Op::FRoundEven | Op::FMinimumNum | Op::FMaximumNum => plain(&op.name()[1..]),
        Op::SAddSat => plain("sadd.sat"),
        Op::UAddSat => plain("uadd.sat"),
        Op::SSubSat => plain("ssub.sat"),
        Op::USubSat => plain("usub.sat"),
        Op::Abs | Op::Ctlz | Op::Cttz => Intrinsic(op.name(), Some(false)),
        Op::CtlzZeroUndef | Op::CttzZeroUndef => Intrinsic(&op.name()[..4], Some(true)),
        Op::SAddO | Op::UAddO | Op::SSubO | Op::USubO | Op::SMulO | Op::UMulO => Overflow(&op.name()[..4]),
        Op::Truncate | Op::ZeroExtend | Op::SignExtend | Op::Bitcast | Op::FpExtend | Op::FpRound => Cast,
        Op::FpToSint | Op::FpToUint | Op::SintToFp | Op::UintToFp => Cast,
        Op::Constant | Op::ConstantFp | Op::MulHs | Op::MulHu | Op::Rotl | Op::Rotr | Op::SignExtendInReg => Special,
        Op::SetCc | Op::Select | Op::Load | Op::Store | Op::BrCond => Special,
        _ => return None,
    })
}

pub(super) fn has_operation(op: Op) -> bool {
    form(op).is_some()
}

pub(super) fn has_type(vt: Vt) -> bool {
    vt.is_scalar_int() && vt.bits() <= 64 || [Vt::F32, Vt::F64].contains(&vt)
}
