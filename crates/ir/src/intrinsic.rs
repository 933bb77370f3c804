//! The generic intrinsics: their names, and what their signatures must look like.

use ops::{CondCode, Op};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Intrinsic {
    /// One generic operation on all arguments.
    Plain(Op),
    /// The same on the first argument. The second says that an edge case cannot happen.
    WithPromise(Op),
    /// One generic operation on the lanes that are below a length and in a mask, which are the last two arguments.
    Predicated(Op),
    /// The other `llvm.vp.*`, for which it matters which lanes are below the length.
    Limited(Limited),
    /// The wrapped result, and whether this test finds an overflow.
    WithOverflow(Op),
    /// A constrained `fcmp`. Its predicate comes from the call.
    Compare(CondCode),
    /// `scmp` and `ucmp`.
    ThreeWay {
        signed: bool,
    },
    /// A product or a quotient of fixed-point numbers, by `Mul` or `SDiv`. The last argument is the scale.
    FixedPoint {
        op: Op,
        signed: bool,
        saturates: bool,
    },
    /// Reads, writes or resets floating-point state, as the C library's function of this name does.
    Environment(&'static str),
    /// The rounding mode, as `FLT_ROUNDS` has it.
    Rounding,
    /// A counter of the CPU, or zero if it has none.
    Counter,
    /// The C library's function of this name, on each lane.
    Math(&'static str),
    /// The same, where the function gives more results through pointers.
    MathWithOutputs(&'static str),
    PowerInt,
    IsFpClass,
    Canonicalize,
    PointerMask,
    /// Its first argument.
    Identity,
    /// Its first argument, which is probably the second.
    Expect,
    /// This number, since what it asks about is not known.
    Unknown(i8),
    ObjectSize,
    /// Joins the lanes, after a start value if there are two arguments.
    Reduce(Op),
    Reverse,
    /// From a lane of the first vector, which counts from its end if it is negative.
    Splice,
    /// From a variable lane of the first vector, which counts from its end if the flag is set.
    Slide {
        is_from_end: bool,
    },
    ExtractVector,
    InsertVector,
    /// These two have the number of fields.
    Interleave(u8),
    Deinterleave(u8),
    /// Adds the lanes of a longer vector to those of the first, in any way.
    PartialReduce(Op),
    /// The active lanes, packed together, and then the last argument's.
    Compress,
    LastActive,
    /// Applies the operation, with a scalar, to what each active lane points to.
    Histogram(Op),
    VScale,
    /// How many lanes a loop should do next.
    VectorLength,
    StepVector,
    ActiveLaneMask,
    CountTrailingLanes,
    MaskedLoad,
    MaskedStore,
    Gather,
    Scatter,
    ExpandLoad,
    CompressStore,
    Copy {
        may_overlap: bool,
        inline: bool,
    },
    Fill {
        inline: bool,
    },
    /// A copy or a fill in atomic elements, by the routine of this name. The last argument is their size.
    ByElements(&'static str),
    LoadRelative,
    HalfToFloat,
    FloatToHalf,
    /// `LifetimeStart` or `LifetimeEnd`.
    Lifetime(Op),
    /// `Trap` or `DebugTrap`.
    Trap(Op),
    Prefetch,
    ClearCache,
    VaStart,
    VaCopy,
    StackSave,
    StackRestore,
    /// How far the latest `alloca` of a variable size lies above the stack pointer.
    DynamicAreaOffset,
    FrameAddress,
    ReturnAddress,
    ReturnAddressSlot,
    CallFrameAddress,
    ReadRegister,
    WriteRegister,
    TypeId,
    /// `__builtin_setjmp`, which the target must know, and which returns twice.
    SetJump,
    /// A hint that makes no code.
    Nothing,
    /// None of the above: the target may know it.
    Other,
}

/// Unless a line says otherwise, the last two arguments are a mask and a length.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Limited {
    Load,
    Store,
    Gather,
    Scatter,
    StridedLoad,
    StridedStore,
    /// A select whose lanes from the length on, its last argument, are those of the second vector.
    Merge,
    /// The same, where those lanes are poison.
    Select,
    /// Start value, vector.
    Reduce(Op),
    /// Its predicate comes from the call.
    Compare(CondCode),
    Reverse,
    /// Two vectors, a constant, a mask, and the length of each vector.
    Splice,
    Splat,
    CountTrailingLanes,
    IsFpClass,
    /// The C library's function of this name.
    Math(&'static str),
}

const fn limited(limited: Limited) -> Intrinsic {
    Intrinsic::Limited(limited)
}

use Intrinsic::{
    ByElements, Environment, Identity, Math, MathWithOutputs, Nothing, Plain, Predicated, Reduce, WithOverflow,
    WithPromise,
};

const fn fixed(op: Op, signed: bool, saturates: bool) -> Intrinsic {
    Intrinsic::FixedPoint { op, signed, saturates }
}

/// The name after `llvm.`, and the forms that a call may have: a letter for the result, then one for each argument.
///
/// | letter | stands for |
/// |---|---|
/// | `I`, `F`, `P`, `V`, `T` | integers, floats or pointers (vectors too), a vector, anything: one type for all of them |
/// | `e`, `m`, `n`, `x`, `q` | its element; `i1`s, integers, floats, pointers in its shape |
/// | `i`, `c`, `p`, `w` | a scalar integer, a constant one, a scalar pointer, a vector of its element |
/// | `s`, `v`, `_`, `*` | a structure, void, anything, any number of arguments |
const TABLE: &[(&str, Intrinsic, &str)] = &[
    ("abs", WithPromise(Op::Abs), "IIc"),
    ("ctlz", WithPromise(Op::Ctlz), "IIc"),
    ("cttz", WithPromise(Op::Cttz), "IIc"),
    ("ctpop", Plain(Op::Ctpop), "II"),
    ("bswap", Plain(Op::Bswap), "II"),
    ("bitreverse", Plain(Op::BitReverse), "II"),
    ("fshl", Plain(Op::Fshl), "IIII"),
    ("fshr", Plain(Op::Fshr), "IIII"),
    ("smin", Plain(Op::SMin), "III"),
    ("smax", Plain(Op::SMax), "III"),
    ("umin", Plain(Op::UMin), "III"),
    ("umax", Plain(Op::UMax), "III"),
    ("sadd.sat", Plain(Op::SAddSat), "III"),
    ("uadd.sat", Plain(Op::UAddSat), "III"),
    ("ssub.sat", Plain(Op::SSubSat), "III"),
    ("usub.sat", Plain(Op::USubSat), "III"),
    ("sshl.sat", Plain(Op::SShlSat), "III"),
    ("ushl.sat", Plain(Op::UShlSat), "III"),
    ("sadd.with.overflow", WithOverflow(Op::SAddO), "sII"),
    ("uadd.with.overflow", WithOverflow(Op::UAddO), "sII"),
    ("ssub.with.overflow", WithOverflow(Op::SSubO), "sII"),
    ("usub.with.overflow", WithOverflow(Op::USubO), "sII"),
    ("smul.with.overflow", WithOverflow(Op::SMulO), "sII"),
    ("umul.with.overflow", WithOverflow(Op::UMulO), "sII"),
    ("smul.fix", fixed(Op::Mul, true, false), "IIIc"),
    ("umul.fix", fixed(Op::Mul, false, false), "IIIc"),
    ("smul.fix.sat", fixed(Op::Mul, true, true), "IIIc"),
    ("umul.fix.sat", fixed(Op::Mul, false, true), "IIIc"),
    ("sdiv.fix", fixed(Op::SDiv, true, false), "IIIc"),
    ("udiv.fix", fixed(Op::SDiv, false, false), "IIIc"),
    ("sdiv.fix.sat", fixed(Op::SDiv, true, true), "IIIc"),
    ("udiv.fix.sat", fixed(Op::SDiv, false, true), "IIIc"),
    ("scmp", Intrinsic::ThreeWay { signed: true }, "nII"),
    ("ucmp", Intrinsic::ThreeWay { signed: false }, "nII"),
    ("fabs", Plain(Op::FAbs), "FF"),
    ("sqrt", Plain(Op::FSqrt), "FF"),
    ("floor", Plain(Op::FFloor), "FF"),
    ("ceil", Plain(Op::FCeil), "FF"),
    ("trunc", Plain(Op::FTrunc), "FF"),
    ("rint", Plain(Op::FRint), "FF"),
    ("nearbyint", Plain(Op::FNearbyInt), "FF"),
    ("round", Plain(Op::FRound), "FF"),
    ("roundeven", Plain(Op::FRoundEven), "FF"),
    ("copysign", Plain(Op::FCopySign), "FFF"),
    ("minnum", Plain(Op::FMinNum), "FFF"),
    ("maxnum", Plain(Op::FMaxNum), "FFF"),
    ("minimumnum", Plain(Op::FMinimumNum), "FFF"),
    ("maximumnum", Plain(Op::FMaximumNum), "FFF"),
    ("minimum", Plain(Op::FMinimum), "FFF"),
    ("maximum", Plain(Op::FMaximum), "FFF"),
    ("fma", Plain(Op::Fma), "FFFF"),
    ("fmuladd", Plain(Op::FMulAdd), "FFFF"),
    ("fptosi.sat", Plain(Op::FpToSintSat), "nF"),
    ("fptoui.sat", Plain(Op::FpToUintSat), "nF"),
    ("sin", Math("sin"), "FF"),
    ("cos", Math("cos"), "FF"),
    ("tan", Math("tan"), "FF"),
    ("asin", Math("asin"), "FF"),
    ("acos", Math("acos"), "FF"),
    ("atan", Math("atan"), "FF"),
    ("atan2", Math("atan2"), "FFF"),
    ("sinh", Math("sinh"), "FF"),
    ("cosh", Math("cosh"), "FF"),
    ("tanh", Math("tanh"), "FF"),
    ("exp", Math("exp"), "FF"),
    ("exp2", Math("exp2"), "FF"),
    ("exp10", Math("exp10"), "FF"),
    ("log", Math("log"), "FF"),
    ("log2", Math("log2"), "FF"),
    ("log10", Math("log10"), "FF"),
    ("pow", Math("pow"), "FFF"),
    ("ldexp", Math("ldexp"), "FFn"),
    ("lround", Math("lround"), "nF"),
    ("llround", Math("llround"), "nF"),
    ("lrint", Math("lrint"), "nF"),
    ("llrint", Math("llrint"), "nF"),
    ("frexp", MathWithOutputs("frexp"), "sF"),
    ("modf", MathWithOutputs("modf"), "sF"),
    ("sincos", MathWithOutputs("sincos"), "sF"),
    ("powi", Intrinsic::PowerInt, "FFi"),
    ("is.fpclass", Intrinsic::IsFpClass, "mFc"),
    ("convert.from.fp16", Intrinsic::HalfToFloat, "Fn"),
    ("convert.to.fp16", Intrinsic::FloatToHalf, "nF"),
    ("ptrmask", Intrinsic::PointerMask, "PPn"),
    ("canonicalize", Intrinsic::Canonicalize, "FF"),
    ("get.rounding", Intrinsic::Rounding, "i"),
    ("flt.rounds", Intrinsic::Rounding, "i"),
    ("get.fpenv", Environment("fegetenv"), "i"),
    ("set.fpenv", Environment("fesetenv"), "vi"),
    ("reset.fpenv", Environment("fesetenv"), "v"),
    ("get.fpmode", Environment("fegetmode"), "i"),
    ("set.fpmode", Environment("fesetmode"), "vi"),
    ("reset.fpmode", Environment("fesetmode"), "v"),
    ("readcyclecounter", Intrinsic::Counter, "i"),
    ("readsteadycounter", Intrinsic::Counter, "i"),
    ("arithmetic.fence", Identity, "FF"),
    ("ssa.copy", Identity, "TT"),
    ("annotation", Identity, "II*"),
    ("ptr.annotation", Identity, "PP*"),
    ("launder.invariant.group", Identity, "PP"),
    ("strip.invariant.group", Identity, "PP"),
    ("threadlocal.address", Identity, "PP"),
    ("expect", Intrinsic::Expect, "III"),
    ("expect.with.probability", Intrinsic::Expect, "III_"),
    ("is.constant", Intrinsic::Unknown(0), "i_"),
    ("allow.runtime.check", Intrinsic::Unknown(-1), "i_"),
    ("allow.ubsan.check", Intrinsic::Unknown(-1), "i_"),
    ("invariant.start", Intrinsic::Unknown(0), "p*"),
    ("objectsize", Intrinsic::ObjectSize, "ipc*"),
    ("vector.reduce.add", Reduce(Op::Add), "eI"),
    ("vector.reduce.mul", Reduce(Op::Mul), "eI"),
    ("vector.reduce.and", Reduce(Op::And), "eI"),
    ("vector.reduce.or", Reduce(Op::Or), "eI"),
    ("vector.reduce.xor", Reduce(Op::Xor), "eI"),
    ("vector.reduce.smin", Reduce(Op::SMin), "eI"),
    ("vector.reduce.smax", Reduce(Op::SMax), "eI"),
    ("vector.reduce.umin", Reduce(Op::UMin), "eI"),
    ("vector.reduce.umax", Reduce(Op::UMax), "eI"),
    ("vector.reduce.fadd", Reduce(Op::FAdd), "eeF"),
    ("vector.reduce.fmul", Reduce(Op::FMul), "eeF"),
    ("vector.reduce.fmin", Reduce(Op::FMinNum), "eF"),
    ("vector.reduce.fmax", Reduce(Op::FMaxNum), "eF"),
    ("vector.reduce.fminimum", Reduce(Op::FMinimum), "eF"),
    ("vector.reduce.fmaximum", Reduce(Op::FMaximum), "eF"),
    ("vector.reverse", Intrinsic::Reverse, "VV"),
    ("vector.splice", Intrinsic::Splice, "VVVc"),
    ("vector.extract", Intrinsic::ExtractVector, "wVc"),
    ("vector.insert", Intrinsic::InsertVector, "VVwc"),
    ("vector.splice.left", Intrinsic::Slide { is_from_end: false }, "VVVi"),
    ("vector.splice.right", Intrinsic::Slide { is_from_end: true }, "VVVi"),
    ("vector.interleave2", Intrinsic::Interleave(2), "wVV"),
    ("vector.interleave3", Intrinsic::Interleave(3), "wVVV"),
    ("vector.interleave4", Intrinsic::Interleave(4), "wVVVV"),
    ("vector.interleave5", Intrinsic::Interleave(5), "wVVVVV"),
    ("vector.interleave6", Intrinsic::Interleave(6), "wVVVVVV"),
    ("vector.interleave7", Intrinsic::Interleave(7), "wVVVVVVV"),
    ("vector.interleave8", Intrinsic::Interleave(8), "wVVVVVVVV"),
    ("vector.deinterleave2", Intrinsic::Deinterleave(2), "_V"),
    ("vector.deinterleave3", Intrinsic::Deinterleave(3), "_V"),
    ("vector.deinterleave4", Intrinsic::Deinterleave(4), "_V"),
    ("vector.deinterleave5", Intrinsic::Deinterleave(5), "_V"),
    ("vector.deinterleave6", Intrinsic::Deinterleave(6), "_V"),
    ("vector.deinterleave7", Intrinsic::Deinterleave(7), "_V"),
    ("vector.deinterleave8", Intrinsic::Deinterleave(8), "_V"),
    ("vector.partial.reduce.add", Intrinsic::PartialReduce(Op::Add), "IIw"),
    ("vector.partial.reduce.fadd", Intrinsic::PartialReduce(Op::FAdd), "FFw"),
    ("vector.compress", Intrinsic::Compress, "VVmV"),
    ("vector.extract.last.active", Intrinsic::LastActive, "eVme"),
    ("vector.histogram.add", Intrinsic::Histogram(Op::Add), "vPim"),
    ("vector.histogram.uadd.sat", Intrinsic::Histogram(Op::UAddSat), "vPim"),
    ("vector.histogram.umax", Intrinsic::Histogram(Op::UMax), "vPim"),
    ("vector.histogram.umin", Intrinsic::Histogram(Op::UMin), "vPim"),
    ("vscale", Intrinsic::VScale, "i"),
    ("get.vector.length", Intrinsic::VectorLength, "iicc"),
    ("stepvector", Intrinsic::StepVector, "I"),
    ("get.active.lane.mask", Intrinsic::ActiveLaneMask, "Vii"),
    ("cttz.elts", Intrinsic::CountTrailingLanes, "iIc"),
    ("masked.load", Intrinsic::MaskedLoad, "VpmV VpcmV"),
    ("masked.store", Intrinsic::MaskedStore, "vVpm vVpcm"),
    ("masked.gather", Intrinsic::Gather, "VqmV VqcmV"),
    ("masked.scatter", Intrinsic::Scatter, "vVqm vVqcm"),
    ("masked.expandload", Intrinsic::ExpandLoad, "VpmV"),
    ("masked.compressstore", Intrinsic::CompressStore, "vVpm"),
    ("memcpy", Intrinsic::Copy { may_overlap: false, inline: false }, "vppic"),
    ("memcpy.inline", Intrinsic::Copy { may_overlap: false, inline: true }, "vppic"),
    ("memmove", Intrinsic::Copy { may_overlap: true, inline: false }, "vppic"),
    ("memset", Intrinsic::Fill { inline: false }, "vpiic"),
    ("memset.inline", Intrinsic::Fill { inline: true }, "vpiic"),
    ("memcpy.element.unordered.atomic", ByElements("memcpy"), "vppic"),
    ("memmove.element.unordered.atomic", ByElements("memmove"), "vppic"),
    ("memset.element.unordered.atomic", ByElements("memset"), "vpiic"),
    ("load.relative", Intrinsic::LoadRelative, "ppi"),
    ("lifetime.start", Intrinsic::Lifetime(Op::LifetimeStart), "vp vcp"),
    ("lifetime.end", Intrinsic::Lifetime(Op::LifetimeEnd), "vp vcp"),
    ("trap", Intrinsic::Trap(Op::Trap), "v"),
    ("ubsantrap", Intrinsic::Trap(Op::Trap), "vc"),
    ("debugtrap", Intrinsic::Trap(Op::DebugTrap), "v"),
    ("prefetch", Intrinsic::Prefetch, "vpccc"),
    ("clear_cache", Intrinsic::ClearCache, "vpp"),
    ("va_start", Intrinsic::VaStart, "vp"),
    ("va_copy", Intrinsic::VaCopy, "vpp"),
    ("va_end", Nothing, "vp"),
    ("stacksave", Intrinsic::StackSave, "p"),
    ("stackrestore", Intrinsic::StackRestore, "vp"),
    ("get.dynamic.area.offset", Intrinsic::DynamicAreaOffset, "i"),
    ("frameaddress", Intrinsic::FrameAddress, "pc"),
    ("returnaddress", Intrinsic::ReturnAddress, "pc"),
    ("read_register", Intrinsic::ReadRegister, "i_"),
    ("read_volatile_register", Intrinsic::ReadRegister, "i_"),
    ("write_register", Intrinsic::WriteRegister, "v_i"),
    ("eh.dwarf.cfa", Intrinsic::CallFrameAddress, "pc"),
    ("addressofreturnaddress", Intrinsic::ReturnAddressSlot, "p"),
    ("eh.typeid.for", Intrinsic::TypeId, "ip"),
    ("eh.sjlj.setjmp", Intrinsic::SetJump, "ip"),
    ("assume", Nothing, "vi"),
    ("dbg.declare", Nothing, "v*"),
    ("dbg.value", Nothing, "v*"),
    ("dbg.addr", Nothing, "v*"),
    ("dbg.assign", Nothing, "v*"),
    ("dbg.label", Nothing, "v*"),
    ("donothing", Nothing, "v"),
    ("sideeffect", Nothing, "v"),
    ("fake.use", Nothing, "v*"),
    ("pseudoprobe", Nothing, "v*"),
    ("invariant.end", Nothing, "v*"),
    ("var.annotation", Nothing, "v*"),
    ("noalias.scope.decl", Nothing, "v_"),
];

/// What the name of a constrained intrinsic starts with.
pub const CONSTRAINED_PREFIX: &str = "llvm.experimental.constrained.";

/// The instructions that exist as `llvm.experimental.constrained.*`. The other such names are in [`TABLE`].
const CONSTRAINED: &[(&str, Intrinsic, &str)] = &[
    ("fadd", Plain(Op::FAdd), "FFF"),
    ("fsub", Plain(Op::FSub), "FFF"),
    ("fmul", Plain(Op::FMul), "FFF"),
    ("fdiv", Plain(Op::FDiv), "FFF"),
    ("frem", Plain(Op::FRem), "FFF"),
    ("fptosi", Plain(Op::FpToSint), "nF"),
    ("fptoui", Plain(Op::FpToUint), "nF"),
    ("sitofp", Plain(Op::SintToFp), "Fn"),
    ("uitofp", Plain(Op::UintToFp), "Fn"),
    ("fptrunc", Plain(Op::FpRound), "xF"),
    ("fpext", Plain(Op::FpExtend), "xF"),
    ("fcmp", Intrinsic::Compare(CondCode::Oeq), "mFF"),
    ("fcmps", Intrinsic::Compare(CondCode::Oeq), "mFF"),
];

/// The names after `llvm.vp.`.
const PREDICATED: &[(&str, Intrinsic, &str)] = &[
    ("add", Predicated(Op::Add), "IIImi"),
    ("sub", Predicated(Op::Sub), "IIImi"),
    ("mul", Predicated(Op::Mul), "IIImi"),
    ("sdiv", Predicated(Op::SDiv), "IIImi"),
    ("udiv", Predicated(Op::UDiv), "IIImi"),
    ("srem", Predicated(Op::SRem), "IIImi"),
    ("urem", Predicated(Op::URem), "IIImi"),
    ("and", Predicated(Op::And), "IIImi"),
    ("or", Predicated(Op::Or), "IIImi"),
    ("xor", Predicated(Op::Xor), "IIImi"),
    ("shl", Predicated(Op::Shl), "IIImi"),
    ("lshr", Predicated(Op::Srl), "IIImi"),
    ("ashr", Predicated(Op::Sra), "IIImi"),
    ("smin", Predicated(Op::SMin), "IIImi"),
    ("smax", Predicated(Op::SMax), "IIImi"),
    ("umin", Predicated(Op::UMin), "IIImi"),
    ("umax", Predicated(Op::UMax), "IIImi"),
    ("sadd.sat", Predicated(Op::SAddSat), "IIImi"),
    ("uadd.sat", Predicated(Op::UAddSat), "IIImi"),
    ("ssub.sat", Predicated(Op::SSubSat), "IIImi"),
    ("usub.sat", Predicated(Op::USubSat), "IIImi"),
    ("abs", Predicated(Op::Abs), "IIcmi"),
    ("ctlz", Predicated(Op::Ctlz), "IIcmi"),
    ("cttz", Predicated(Op::Cttz), "IIcmi"),
    ("ctpop", Predicated(Op::Ctpop), "IImi"),
    ("bswap", Predicated(Op::Bswap), "IImi"),
    ("bitreverse", Predicated(Op::BitReverse), "IImi"),
    ("fshl", Predicated(Op::Fshl), "IIIImi"),
    ("fshr", Predicated(Op::Fshr), "IIIImi"),
    ("fadd", Predicated(Op::FAdd), "FFFmi"),
    ("fsub", Predicated(Op::FSub), "FFFmi"),
    ("fmul", Predicated(Op::FMul), "FFFmi"),
    ("fdiv", Predicated(Op::FDiv), "FFFmi"),
    ("frem", Predicated(Op::FRem), "FFFmi"),
    ("copysign", Predicated(Op::FCopySign), "FFFmi"),
    ("minnum", Predicated(Op::FMinNum), "FFFmi"),
    ("maxnum", Predicated(Op::FMaxNum), "FFFmi"),
    ("minimum", Predicated(Op::FMinimum), "FFFmi"),
    ("maximum", Predicated(Op::FMaximum), "FFFmi"),
    ("fneg", Predicated(Op::FNeg), "FFmi"),
    ("fabs", Predicated(Op::FAbs), "FFmi"),
    ("sqrt", Predicated(Op::FSqrt), "FFmi"),
    ("floor", Predicated(Op::FFloor), "FFmi"),
    ("ceil", Predicated(Op::FCeil), "FFmi"),
    ("rint", Predicated(Op::FRint), "FFmi"),
    ("nearbyint", Predicated(Op::FNearbyInt), "FFmi"),
    ("round", Predicated(Op::FRound), "FFmi"),
    ("roundeven", Predicated(Op::FRoundEven), "FFmi"),
    ("roundtozero", Predicated(Op::FTrunc), "FFmi"),
    ("fma", Predicated(Op::Fma), "FFFFmi"),
    ("fmuladd", Predicated(Op::FMulAdd), "FFFFmi"),
    ("fptosi", Predicated(Op::FpToSint), "nFmi"),
    ("fptoui", Predicated(Op::FpToUint), "nFmi"),
    ("sitofp", Predicated(Op::SintToFp), "Fnmi"),
    ("uitofp", Predicated(Op::UintToFp), "Fnmi"),
    ("fpext", Predicated(Op::FpExtend), "xFmi"),
    ("fptrunc", Predicated(Op::FpRound), "xFmi"),
    ("sext", Predicated(Op::SignExtend), "nImi"),
    ("zext", Predicated(Op::ZeroExtend), "nImi"),
    ("trunc", Predicated(Op::Truncate), "nImi"),
    ("inttoptr", Predicated(Op::ZeroExtend), "qImi"),
    ("ptrtoint", Predicated(Op::ZeroExtend), "nPmi"),
    ("load", limited(Limited::Load), "Vpmi"),
    ("store", limited(Limited::Store), "vVpmi"),
    ("gather", limited(Limited::Gather), "Vqmi"),
    ("scatter", limited(Limited::Scatter), "vVqmi"),
    ("strided.load", limited(Limited::StridedLoad), "Vpimi"),
    ("strided.store", limited(Limited::StridedStore), "vVpimi"),
    ("merge", limited(Limited::Merge), "VmVVi"),
    ("select", limited(Limited::Select), "VmVVi"),
    ("icmp", limited(Limited::Compare(CondCode::Eq)), "mIImi mPPmi"),
    ("fcmp", limited(Limited::Compare(CondCode::Oeq)), "mFFmi"),
    ("reverse", limited(Limited::Reverse), "VVmi"),
    ("splice", limited(Limited::Splice), "VVVcmii"),
    ("splat", limited(Limited::Splat), "Vemi"),
    ("cttz.elts", limited(Limited::CountTrailingLanes), "iIcmi"),
    ("is.fpclass", limited(Limited::IsFpClass), "mFcmi"),
    ("lrint", limited(Limited::Math("lrint")), "nFmi"),
    ("llrint", limited(Limited::Math("llrint")), "nFmi"),
    ("reduce.add", limited(Limited::Reduce(Op::Add)), "eeImi"),
    ("reduce.mul", limited(Limited::Reduce(Op::Mul)), "eeImi"),
    ("reduce.and", limited(Limited::Reduce(Op::And)), "eeImi"),
    ("reduce.or", limited(Limited::Reduce(Op::Or)), "eeImi"),
    ("reduce.xor", limited(Limited::Reduce(Op::Xor)), "eeImi"),
    ("reduce.smin", limited(Limited::Reduce(Op::SMin)), "eeImi"),
    ("reduce.smax", limited(Limited::Reduce(Op::SMax)), "eeImi"),
    ("reduce.umin", limited(Limited::Reduce(Op::UMin)), "eeImi"),
    ("reduce.umax", limited(Limited::Reduce(Op::UMax)), "eeImi"),
    ("reduce.fadd", limited(Limited::Reduce(Op::FAdd)), "eeFmi"),
    ("reduce.fmul", limited(Limited::Reduce(Op::FMul)), "eeFmi"),
    ("reduce.fmin", limited(Limited::Reduce(Op::FMinNum)), "eeFmi"),
    ("reduce.fmax", limited(Limited::Reduce(Op::FMaxNum)), "eeFmi"),
    ("reduce.fminimum", limited(Limited::Reduce(Op::FMinimum)), "eeFmi"),
    ("reduce.fmaximum", limited(Limited::Reduce(Op::FMaximum)), "eeFmi"),
];

/// Whether a part of a name spells a type, as in `v4i32` or `sl_i32s`.
fn is_type_suffix(part: &str) -> bool {
    let digits_follow = |prefix| part.strip_prefix(prefix).is_some_and(|rest| rest.starts_with(char::is_numeric));
    ["i", "f", "bf", "p", "v", "a", "nxv"].into_iter().any(digits_follow)
        || part.starts_with("s_")
        || part.starts_with("sl_")
}

impl Intrinsic {
    /// `None` unless the name starts with `llvm.`. The second half is the forms that a call may have.
    pub fn named(name: &[u8]) -> Option<(Self, &'static str)> {
        let name = std::str::from_utf8(name.strip_prefix(b"llvm.")?).ok()?;
        let name = name.strip_prefix("experimental.").unwrap_or(name);
        let types = name.match_indices('.').map(|(dot, _)| dot).find(|&dot| is_type_suffix(&name[dot + 1..]));
        let stem = &name[..types.unwrap_or(name.len())];
        let find =
            |table: &[(&str, Self, &'static str)], stem| table.iter().find(|it| it.0 == stem).map(|it| (it.1, it.2));
        let found = match stem.split_once('.') {
            Some(("vp", stem)) => find(PREDICATED, stem),
            Some(("constrained", stem)) => find(CONSTRAINED, stem).or_else(|| find(TABLE, stem)),
            _ => find(TABLE, stem),
        };
        Some(found.unwrap_or((Self::Other, "_*")))
    }

    /// Its first name, after `llvm.` and without types.
    pub fn stem(self) -> Option<&'static str> {
        TABLE.iter().find(|entry| entry.1 == self).map(|entry| entry.0)
    }

    /// Whether each lane of the result depends only on that lane of the arguments, so that it may run under a mask.
    pub fn is_elementwise(self) -> bool {
        use Intrinsic::{
            Canonicalize, Compare, Expect, FloatToHalf, HalfToFloat, IsFpClass, PointerMask, PowerInt, ThreeWay,
        };
        matches!(self, Plain(_) | WithPromise(_) | WithOverflow(_) | ThreeWay { .. } | Math(_) | MathWithOutputs(_))
            || matches!(self, PowerInt | IsFpClass | PointerMask | Identity | Expect | HalfToFloat | FloatToHalf)
            || matches!(self, Compare(_) | Canonicalize)
    }
}
