//! The functions, methods and constants of hooks, written in the language of hooks.

use target::hooks::{Operator, Query};

use super::Type;

/// Its names, its number of arguments, and its body. The arguments are `$0`, `$1`...: the receiver of a method, then
/// the template arguments, then the rest.
pub type Macro = (&'static str, usize, &'static str);

pub const FUNCTIONS: &[Macro] = &[
    ("isInt|isIntN", 2, "_fitsSigned($1, $0)"),
    ("isUInt|isUIntN", 2, "_fitsUnsigned($1, $0)"),
    ("isShiftedInt", 3, "isInt<$0 + $1>($2) && _trailing($2, 64) >= $1"),
    ("isShiftedUInt", 3, "isUInt<$0 + $1>($2) && _trailing($2, 64) >= $1"),
    ("isPowerOf2_32", 1, "_ones($0, 32) == 1"),
    ("isPowerOf2_64|has_single_bit", 1, "_ones($0, 64) == 1"),
    ("isMask_32", 1, "isMask_64(uint32_t($0))"),
    ("isMask_64", 1, "$0 && !(uint64_t($0) + 1 & $0)"),
    ("isShiftedMask_32", 1, "isShiftedMask_64(uint32_t($0))"),
    ("isShiftedMask_64", 1, "$0 && isMask_64(uint64_t($0) - 1 | $0)"),
    ("Log2_32", 1, "31u - _leading($0, 32)"),
    ("Log2_64", 1, "63u - _leading($0, 64)"),
    ("popcount|countPopulation", 1, "_ones($0, 64)"),
    ("countr_zero|countTrailingZeros", 1, "_trailing($0, 64)"),
    ("countr_one|countTrailingOnes", 1, "_trailing(~$0, 64)"),
    ("countl_zero|countLeadingZeros", 1, "_leading($0, 64)"),
    ("SignExtend64", 2, "_signExtend($1, $0)"),
    ("SignExtend32", 2, "int32_t(_signExtend($1, $0))"),
    ("Lo_32", 1, "uint32_t($0)"),
    ("Hi_32", 1, "uint32_t(uint64_t($0) >> 32)"),
    ("abs", 1, "$0 < 0 ? -$0 : $0"),
    ("min", 2, "$1 < $0 ? $1 : $0"),
    ("max", 2, "$0 < $1 ? $1 : $0"),
    ("INT64_C", 1, "int64_t($0)"),
    ("UINT64_C", 1, "uint64_t($0)"),
    ("assert", 1, "true"),
    ("isNullConstant", 1, "isa<ConstantSDNode>($0) && _value($0) == 0"),
    ("isOneConstant", 1, "isa<ConstantSDNode>($0) && $0->isOne()"),
    ("isAllOnesConstant", 1, "isa<ConstantSDNode>($0) && _value($0) == -1"),
    ("getI8Imm|getI16Imm|getI32Imm|getI64Imm|getImm", 2, "_constant($0)"),
];

pub const NODE_METHODS: &[Macro] = &[
    ("getNode|getAPIntValue|getValueAPF|bitcastToAPInt|getFlags|getGlobal|getMemOperand", 1, "$0"),
    ("getOpcode", 1, "_op($0)"),
    ("getValueType|getSimpleValueType", 1, "_type($0)"),
    ("getValueType|getSimpleValueType", 2, "_type($0)"),
    ("getValueSizeInBits", 1, "_type($0).getSizeInBits()"),
    ("getBitWidth|getScalarValueSizeInBits", 1, "_type($0).getScalarSizeInBits()"),
    ("getOperand", 2, "_operand($0, $1)"),
    ("getConstantOperandVal", 2, "_operand($0, $1)->getZExtValue()"),
    ("hasOneUse", 1, "_hasOneUse($0)"),
    ("use_empty", 1, "_isUnused($0)"),
    ("isUndef", 1, "_op($0) == ISD::UNDEF"),
    ("getSExtValue|getOffset", 1, "_value($0)"),
    ("getZExtValue|getAsZExtVal", 1, "_zeroExtend(_value($0), $0->getBitWidth())"),
    ("getIndex|get|getCondCode", 1, "int(_value($0))"),
    ("getMaskElt|getLane", 2, "_lane($0, $1)"),
    ("isZero|isPosZero", 1, "_value($0) == 0"),
    ("isOne", 1, "$0->getZExtValue() == 1"),
    ("isAllOnes", 1, "_value($0) == -1"),
    ("isNegative", 1, "_value($0) < 0"),
    ("isPowerOf2", 1, "isPowerOf2_64($0->getZExtValue())"),
    ("logBase2", 1, "Log2_64($0->getZExtValue())"),
    ("isMask", 1, "isMask_64($0->getZExtValue())"),
    ("isSignedIntN", 2, "isIntN($1, _value($0))"),
    ("isIntN", 2, "isUIntN($1, $0->getZExtValue())"),
    ("hasNoSignedWrap", 1, "bool(_flags($0) & 1)"),
    ("hasNoUnsignedWrap", 1, "bool(_flags($0) & 2)"),
    ("hasExact", 1, "bool(_flags($0) & 4)"),
    ("hasDisjoint", 1, "bool(_flags($0) & 8)"),
    ("hasNonNeg", 1, "bool(_flags($0) & 16)"),
    ("hasNoNaNs", 1, "bool(_flags($0) & 32)"),
    ("hasNoSignedZeros", 1, "bool(_flags($0) & 64)"),
    ("hasAllowReassociation", 1, "bool(_flags($0) & 128)"),
    ("hasAllowContract", 1, "bool(_flags($0) & 256)"),
    ("hasUnpredictable", 1, "bool(_flags($0) & 512)"),
    ("isDSOLocal", 1, "_isLocalSymbol($0)"),
    ("isNear", 1, "_isNear($0)"),
    ("isFar", 1, "_isFar($0)"),
    ("isNonLazy", 1, "_isNonLazy($0)"),
    ("getTLSModel", 1, "_tlsModel($0)"),
    ("getMemoryVT", 1, "_memoryType($0)"),
    ("getExtensionType", 1, "_extension($0)"),
    ("isTruncatingStore", 1, "_memoryType($0) != _type(_operand($0, 0))"),
    ("getAlign|getAlignment", 1, "_alignment($0)"),
    ("isVolatile", 1, "_isVolatile($0)"),
    ("isAtomic", 1, "_ordering($0) != 0"),
    ("isSimple", 1, "!_isVolatile($0) && _ordering($0) == 0"),
    ("getOrdering|getSuccessOrdering|getMergedOrdering", 1, "_ordering($0)"),
    ("getAddressSpace", 1, "_addressSpace($0)"),
    ("getScale", 1, "_scale($0)"),
    ("isUnindexed", 1, "true"),
];

/// These take a packed [`ops::Vt`] apart.
pub const TYPE_METHODS: &[Macro] = &[
    ("getSimpleVT", 1, "$0"),
    ("getScalarType|getVectorElementType", 1, "_pack(_unpack($0) & 0x3ffff)"),
    ("getScalarSizeInBits", 1, "_unpack($0) >> 2 & 0xffff"),
    ("getVectorNumElements", 1, "max(_unpack($0) >> 18, 1u)"),
    ("getSizeInBits|getFixedSizeInBits", 1, "$0.getScalarSizeInBits() * $0.getVectorNumElements()"),
    ("getStoreSize", 1, "($0.getSizeInBits() + 7) / 8"),
    ("isVector", 1, "_unpack($0) >> 18 != 0"),
    ("isInteger", 1, "(_unpack($0) & 3) == 1"),
    ("isScalarInteger", 1, "$0.isInteger() && !$0.isVector()"),
    ("isFloatingPoint", 1, "bool(_unpack($0) & 2)"),
];

pub const DAG_METHODS: &[Macro] = &[
    ("getTargetConstant|getSignedTargetConstant|getConstant", 4, "_constant($1)"),
    ("getTargetFrameIndex", 3, "_frameIndex($1)"),
    ("getKnownZeros", 2, "_knownZeros($1)"),
    ("MaskedValueIsZero", 3, "!($2 & ~_knownZeros($1))"),
    ("SignBitIsZero", 2, "bool(_knownZeros($1) >> $1->getBitWidth() - 1 & 1)"),
    ("haveNoCommonBitsSet", 3, "!_zeroExtend(~(_knownZeros($1) | _knownZeros($2)), $1->getBitWidth())"),
    ("ComputeNumSignBits", 2, "_signBits($1)"),
];

/// What `isa` and `dyn_cast` test.
pub const NODE_CLASSES: &[(&str, &str)] = &[
    ("ConstantSDNode", "_op($0) == ISD::Constant"),
    ("ConstantFPSDNode", "_op($0) == ISD::ConstantFP"),
    ("FrameIndexSDNode", "_op($0) == ISD::FrameIndex"),
    ("GlobalAddressSDNode", "_op($0) == ISD::GlobalAddress"),
    ("ShuffleVectorSDNode", "_op($0) == ISD::VECTOR_SHUFFLE"),
    ("LoadSDNode", "_op($0) == ISD::LOAD"),
    ("StoreSDNode", "_op($0) == ISD::STORE"),
    ("MemSDNode", "_isAccess($0)"),
];

pub const CONSTANTS: &[(&str, &str)] = &[
    ("true", "bool(1)"),
    ("false", "bool(0)"),
    ("ISD::NON_EXTLOAD", "0"),
    ("ISD::EXTLOAD", "1"),
    ("ISD::SEXTLOAD", "2"),
    ("ISD::ZEXTLOAD", "3"),
    ("AtomicOrdering::NotAtomic", "0"),
    ("AtomicOrdering::Unordered", "1"),
    ("AtomicOrdering::Monotonic", "2"),
    ("AtomicOrdering::Acquire", "3"),
    ("AtomicOrdering::Release", "4"),
    ("AtomicOrdering::AcquireRelease", "5"),
    ("AtomicOrdering::SequentiallyConsistent", "6"),
    ("INT8_MIN", "-128"),
    ("INT8_MAX", "127"),
    ("UINT8_MAX", "255"),
    ("INT16_MIN", "-32768"),
    ("INT16_MAX", "32767"),
    ("UINT16_MAX", "65535"),
    ("INT32_MIN", "~0x7fffffff"),
    ("INT32_MAX", "0x7fffffff"),
    ("UINT32_MAX", "0xffffffff"),
    ("INT64_MIN", "~0x7fffffffffffffff"),
    ("INT64_MAX", "0x7fffffffffffffff"),
    ("UINT64_MAX", "0xffffffffffffffff"),
];

/// What only macros can call. Each ends with the type of its result.
#[derive(Clone, Copy)]
pub enum Primitive {
    Operator(Operator, Type),
    Query(Query, Type),
    /// The same bits under another type.
    Retype(Type, Type),
}

pub fn primitive(name: &str) -> Option<Primitive> {
    const U32: Type = Type::unsigned(32);
    const U64: Type = Type::unsigned(64);
    Some(match name {
        "_fitsSigned" => Primitive::Operator(Operator::FitsSigned, Type::BOOL),
        "_fitsUnsigned" => Primitive::Operator(Operator::FitsUnsigned, Type::BOOL),
        "_signExtend" => Primitive::Operator(Operator::SignExtend, Type::I64),
        "_zeroExtend" => Primitive::Operator(Operator::ZeroExtend, U64),
        "_ones" => Primitive::Operator(Operator::CountOnes, Type::INT),
        "_trailing" => Primitive::Operator(Operator::TrailingZeros, Type::INT),
        "_leading" => Primitive::Operator(Operator::LeadingZeros, Type::INT),
        "_op" => Primitive::Query(Query::Op, Type::INT),
        "_type" => Primitive::Query(Query::Type, Type::Evt),
        "_value" => Primitive::Query(Query::Value, Type::I64),
        "_operand" => Primitive::Query(Query::Operand, Type::Node),
        "_lane" => Primitive::Query(Query::Lane, Type::I64),
        "_hasOneUse" => Primitive::Query(Query::HasOneUse, Type::BOOL),
        "_isUnused" => Primitive::Query(Query::IsUnused, Type::BOOL),
        "_flags" => Primitive::Query(Query::Flags, Type::INT),
        "_knownZeros" => Primitive::Query(Query::KnownZeros, U64),
        "_signBits" => Primitive::Query(Query::SignBits, U32),
        "_isLocalSymbol" => Primitive::Query(Query::IsLocalSymbol, Type::BOOL),
        "_isNear" => Primitive::Query(Query::IsNear, Type::BOOL),
        "_isFar" => Primitive::Query(Query::IsFar, Type::BOOL),
        "_isNonLazy" => Primitive::Query(Query::IsNonLazy, Type::BOOL),
        "_tlsModel" => Primitive::Query(Query::TlsModel, Type::INT),
        "_isAccess" => Primitive::Query(Query::IsAccess, Type::BOOL),
        "_memoryType" => Primitive::Query(Query::MemoryType, Type::Evt),
        "_extension" => Primitive::Query(Query::Extension, Type::INT),
        "_alignment" => Primitive::Query(Query::Alignment, U64),
        "_isVolatile" => Primitive::Query(Query::IsVolatile, Type::BOOL),
        "_ordering" => Primitive::Query(Query::Ordering, Type::INT),
        "_addressSpace" => Primitive::Query(Query::AddressSpace, U32),
        "_scale" => Primitive::Query(Query::Scale, U32),
        "_pack" => Primitive::Retype(U32, Type::Evt),
        "_unpack" => Primitive::Retype(Type::Evt, U32),
        "_constant" => Primitive::Retype(Type::I64, Type::TargetConstant),
        "_frameIndex" => Primitive::Retype(Type::I64, Type::FrameIndex),
        _ => return None,
    })
}
