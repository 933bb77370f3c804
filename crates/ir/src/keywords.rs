//! LLVM's words for opcodes and their parts, in both directions. Of two words for one thing, the first is printed.

use ops::{CondCode, Op, Ordering};

use crate::{Cast, Linkage, Opcode, TlsModel, Update, Visibility};

macro_rules! keywords {
    ($(#[$doc:meta])* $meaning:ident, $spelling:ident: $ty:ty { $($word:literal => $value:expr,)* }) => {
        $(#[$doc])*
        #[inline]
        pub fn $meaning(word: &[u8]) -> Option<$ty> {
            match word {
                $($word => Some($value),)*
                _ => None,
            }
        }

        pub(crate) fn $spelling(value: $ty) -> Option<&'static str> {
            const WORDS: &[(&[u8], $ty)] = &[$(($word, $value),)*];
            str::from_utf8(WORDS.iter().find(|entry| entry.1 == value)?.0).ok()
        }
    };
}

keywords! {
    /// The instructions that only compute. A comparison gets its predicate later.
    computation, of_computation: Opcode {
        b"getelementptr" => Opcode::Address,
        b"icmp" => Opcode::Compare(CondCode::Eq),
        b"fcmp" => Opcode::Always(false),
        b"select" => Opcode::Select,
        b"add" => Opcode::Arithmetic(Op::Add),
        b"sub" => Opcode::Arithmetic(Op::Sub),
        b"and" => Opcode::Arithmetic(Op::And),
        b"or" => Opcode::Arithmetic(Op::Or),
        b"xor" => Opcode::Arithmetic(Op::Xor),
        b"shl" => Opcode::Arithmetic(Op::Shl),
        b"mul" => Opcode::Arithmetic(Op::Mul),
        b"zext" => Opcode::Cast(Cast::Plain(Op::ZeroExtend)),
        b"sext" => Opcode::Cast(Cast::Plain(Op::SignExtend)),
        b"trunc" => Opcode::Cast(Cast::Plain(Op::Truncate)),
        b"lshr" => Opcode::Arithmetic(Op::Srl),
        b"ashr" => Opcode::Arithmetic(Op::Sra),
        b"sdiv" => Opcode::Arithmetic(Op::SDiv),
        b"udiv" => Opcode::Arithmetic(Op::UDiv),
        b"srem" => Opcode::Arithmetic(Op::SRem),
        b"urem" => Opcode::Arithmetic(Op::URem),
        b"fadd" => Opcode::Arithmetic(Op::FAdd),
        b"fsub" => Opcode::Arithmetic(Op::FSub),
        b"fmul" => Opcode::Arithmetic(Op::FMul),
        b"fdiv" => Opcode::Arithmetic(Op::FDiv),
        b"frem" => Opcode::Arithmetic(Op::FRem),
        b"fneg" => Opcode::Arithmetic(Op::FNeg),
        b"freeze" => Opcode::Arithmetic(Op::Freeze),
        b"bitcast" => Opcode::Cast(Cast::Plain(Op::Bitcast)),
        b"fptrunc" => Opcode::Cast(Cast::Plain(Op::FpRound)),
        b"fpext" => Opcode::Cast(Cast::Plain(Op::FpExtend)),
        b"fptoui" => Opcode::Cast(Cast::Plain(Op::FpToUint)),
        b"fptosi" => Opcode::Cast(Cast::Plain(Op::FpToSint)),
        b"uitofp" => Opcode::Cast(Cast::Plain(Op::UintToFp)),
        b"sitofp" => Opcode::Cast(Cast::Plain(Op::SintToFp)),
        b"ptrtoint" => Opcode::Cast(Cast::PointerToInt),
        b"ptrtoaddr" => Opcode::Cast(Cast::PointerToInt),
        b"inttoptr" => Opcode::Cast(Cast::IntToPointer),
        b"addrspacecast" => Opcode::Cast(Cast::AddressSpace),
        b"extractelement" => Opcode::ExtractElement,
        b"insertelement" => Opcode::InsertElement,
        b"shufflevector" => Opcode::Shuffle,
        b"extractvalue" => Opcode::ExtractValue,
        b"insertvalue" => Opcode::InsertValue,
    }
}

keywords! {
    /// The predicates of `icmp`.
    integer_predicate, of_integer_predicate: Opcode {
        b"eq" => Opcode::Compare(CondCode::Eq),
        b"ne" => Opcode::Compare(CondCode::Ne),
        b"slt" => Opcode::Compare(CondCode::Lt),
        b"sle" => Opcode::Compare(CondCode::Le),
        b"sgt" => Opcode::Compare(CondCode::Gt),
        b"sge" => Opcode::Compare(CondCode::Ge),
        b"ult" => Opcode::Compare(CondCode::Ult),
        b"ule" => Opcode::Compare(CondCode::Ule),
        b"ugt" => Opcode::Compare(CondCode::Ugt),
        b"uge" => Opcode::Compare(CondCode::Uge),
    }
}

keywords! {
    /// The predicates of `fcmp`.
    float_predicate, of_float_predicate: Opcode {
        b"ult" => Opcode::Compare(CondCode::Ult),
        b"ule" => Opcode::Compare(CondCode::Ule),
        b"ugt" => Opcode::Compare(CondCode::Ugt),
        b"uge" => Opcode::Compare(CondCode::Uge),
        b"oeq" => Opcode::Compare(CondCode::Oeq),
        b"one" => Opcode::Compare(CondCode::One),
        b"olt" => Opcode::Compare(CondCode::Olt),
        b"ole" => Opcode::Compare(CondCode::Ole),
        b"ogt" => Opcode::Compare(CondCode::Ogt),
        b"oge" => Opcode::Compare(CondCode::Oge),
        b"ord" => Opcode::Compare(CondCode::Ord),
        b"uno" => Opcode::Compare(CondCode::Uno),
        b"ueq" => Opcode::Compare(CondCode::Ueq),
        b"une" => Opcode::Compare(CondCode::Une),
        b"true" => Opcode::Always(true),
        b"false" => Opcode::Always(false),
    }
}

keywords! {
    /// The operations of `atomicrmw`.
    update, of_update: Update {
        b"xchg" => Update::Exchange,
        b"nand" => Update::Nand,
        b"uinc_wrap" => Update::IncrementWrap,
        b"udec_wrap" => Update::DecrementWrap,
        b"usub_cond" => Update::SubtractIfAbove,
        b"usub_sat" => Update::Apply(Op::USubSat),
        b"add" => Update::Apply(Op::Add),
        b"sub" => Update::Apply(Op::Sub),
        b"and" => Update::Apply(Op::And),
        b"or" => Update::Apply(Op::Or),
        b"xor" => Update::Apply(Op::Xor),
        b"max" => Update::Apply(Op::SMax),
        b"min" => Update::Apply(Op::SMin),
        b"umax" => Update::Apply(Op::UMax),
        b"umin" => Update::Apply(Op::UMin),
        b"fadd" => Update::Apply(Op::FAdd),
        b"fsub" => Update::Apply(Op::FSub),
        b"fmax" => Update::Apply(Op::FMaxNum),
        b"fmin" => Update::Apply(Op::FMinNum),
        b"fmaximum" => Update::Apply(Op::FMaximum),
        b"fminimum" => Update::Apply(Op::FMinimum),
        b"fmaximumnum" => Update::Apply(Op::FMaximumNum),
        b"fminimumnum" => Update::Apply(Op::FMinimumNum),
    }
}

keywords! {
    /// The orderings of atomic instructions.
    ordering, of_ordering: Ordering {
        b"unordered" => Ordering::Unordered,
        b"monotonic" => Ordering::Monotonic,
        b"acquire" => Ordering::Acquire,
        b"release" => Ordering::Release,
        b"acq_rel" => Ordering::AcquireRelease,
        b"seq_cst" => Ordering::SequentiallyConsistent,
    }
}

keywords! {
    /// The linkages of globals.
    linkage, of_linkage: Linkage {
        b"external" => Linkage::External,
        b"private" => Linkage::Private,
        b"internal" => Linkage::Internal,
        b"available_externally" => Linkage::AvailableExternally,
        b"weak" => Linkage::Weak { is_droppable: false, is_odr: false },
        b"weak_odr" => Linkage::Weak { is_droppable: false, is_odr: true },
        b"linkonce" => Linkage::Weak { is_droppable: true, is_odr: false },
        b"linkonce_odr" => Linkage::Weak { is_droppable: true, is_odr: true },
        b"common" => Linkage::Common,
        b"appending" => Linkage::Appending,
        b"extern_weak" => Linkage::ExternWeak,
    }
}

keywords! {
    /// The visibilities of globals.
    visibility, of_visibility: Visibility {
        b"default" => Visibility::Default,
        b"hidden" => Visibility::Hidden,
        b"protected" => Visibility::Protected,
    }
}

keywords! {
    /// The models that `thread_local` can name.
    tls_model, of_tls_model: TlsModel {
        b"localdynamic" => TlsModel::LocalDynamic,
        b"initialexec" => TlsModel::InitialExec,
        b"localexec" => TlsModel::LocalExec,
    }
}
