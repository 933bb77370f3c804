//! The generic operations.
//!
//! Unless a line says otherwise, the operands have the type of the result, shift amounts too, and an operation on
//! vectors works lane by lane. A scalar truth value is 0 or 1 in an integer of any width. A vector one has all the bits
//! of a lane equal. The "payload" is what a node holds besides its operands.

use serde::{Deserialize, Serialize};

const PURE: u8 = 0;
const COMMUTES: u8 = 1;
/// A leaf that belongs to no block.
const FLOATS: u8 = 2;
/// The payload is an [`Access`](crate::Access).
const MEMORY: u8 = 4;
/// It stays, and stays in order, even if nothing uses its value.
const EFFECT: u8 = 8;
/// It may be dropped but not moved to where it did not run.
const PINNED: u8 = 16;
const ENDS: u8 = 32 | EFFECT;
const LANEWISE: u8 = 64;
/// It belongs to a chain that passes a carry on.
const LINK: u8 = 128;
const MAP: u8 = LANEWISE;
const MAP_COMMUTES: u8 = LANEWISE | COMMUTES;
const WRITES: u8 = MEMORY | EFFECT;

macro_rules! operations {
    ($($(#[$doc:meta])* $variant:ident = $name:literal, $properties:expr;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        pub enum Op { $($(#[$doc])* $variant,)* }

        impl Op {
            pub const ALL: &[Self] = &[$(Self::$variant,)*];

            /// Its name after `ISD::`.
            pub fn name(self) -> &'static str {
                [$($name,)*][self as usize]
            }

            #[inline]
            fn has(self, property: u8) -> bool {
                const PROPERTIES: &[u8] = &[$($properties,)*];
                PROPERTIES[self as usize] & property == property
            }
        }
    };
}

operations! {
    /// An integer that fits 64 signed bits, whatever its type.
    Constant = "Constant", FLOATS;
    /// Any other integer.
    WideConstant = "WideConstant", FLOATS;
    ConstantFp = "ConstantFP", FLOATS;
    /// A constant vector with equal lanes of at most 64 bits.
    ConstantSplat = "ConstantSplat", FLOATS;
    /// Any other constant vector with lanes of at most 64 bits.
    ConstantVector = "ConstantVector", FLOATS;
    Undef = "UNDEF", FLOATS;
    /// The address of a stack object.
    FrameIndex = "FrameIndex", FLOATS;
    /// The address of a symbol plus an offset: a global, a runtime routine, a pooled constant, a table or a label.
    GlobalAddress = "GlobalAddress", FLOATS;
    /// Where memory counts words: the byte pointer to a stack object or a symbol, which no pattern matches.
    ScaledAddress = "ScaledAddress", FLOATS;
    /// The address of this thread's copy of a variable.
    GlobalTlsAddress = "GlobalTLSAddress", PINNED;
    /// What a block receives from the edge that was taken: a PHI.
    Parameter = "Parameter", PINNED;
    /// One of the values of its operand, a node with several. The payload is which.
    Result = "Result", PINNED;

    Add = "ADD", MAP_COMMUTES;
    Sub = "SUB", MAP;
    Mul = "MUL", MAP_COMMUTES;
    /// The upper half of the product.
    MulHs = "MULHS", MAP_COMMUTES;
    MulHu = "MULHU", MAP_COMMUTES;
    SDiv = "SDIV", MAP | PINNED;
    UDiv = "UDIV", MAP | PINNED;
    SRem = "SREM", MAP | PINNED;
    URem = "UREM", MAP | PINNED;
    And = "AND", MAP_COMMUTES;
    Or = "OR", MAP_COMMUTES;
    Xor = "XOR", MAP_COMMUTES;
    /// A shift by the width or more gives an undefined value.
    Shl = "SHL", MAP;
    Srl = "SRL", MAP;
    Sra = "SRA", MAP;
    /// Rotations and funnel shifts take their amount modulo the width.
    Rotl = "ROTL", MAP;
    Rotr = "ROTR", MAP;
    /// High, low, amount.
    Fshl = "FSHL", MAP;
    Fshr = "FSHR", MAP;
    SMin = "SMIN", MAP_COMMUTES;
    SMax = "SMAX", MAP_COMMUTES;
    UMin = "UMIN", MAP_COMMUTES;
    UMax = "UMAX", MAP_COMMUTES;
    /// The mean, rounded up or down, of unsigned and of signed numbers.
    AverageUp = "AVGCEILU", MAP_COMMUTES;
    AverageDown = "AVGFLOORU", MAP_COMMUTES;
    SAverageUp = "AVGCEILS", MAP_COMMUTES;
    SAverageDown = "AVGFLOORS", MAP_COMMUTES;
    /// The greater less the lesser.
    UDistance = "ABDU", MAP_COMMUTES;
    SDistance = "ABDS", MAP_COMMUTES;
    Abs = "ABS", MAP;
    SAddSat = "SADDSAT", MAP_COMMUTES;
    UAddSat = "UADDSAT", MAP_COMMUTES;
    SSubSat = "SSUBSAT", MAP;
    USubSat = "USUBSAT", MAP;
    SShlSat = "SSHLSAT", MAP;
    UShlSat = "USHLSAT", MAP;
    Ctpop = "CTPOP", MAP;
    Ctlz = "CTLZ", MAP;
    Cttz = "CTTZ", MAP;
    CtlzZeroUndef = "CTLZ_ZERO_UNDEF", MAP;
    CttzZeroUndef = "CTTZ_ZERO_UNDEF", MAP;
    Bswap = "BSWAP", MAP;
    BitReverse = "BITREVERSE", MAP;
    /// Only the truth value: whether the operation on the two operands overflows.
    SAddO = "SADDO", MAP_COMMUTES;
    UAddO = "UADDO", MAP_COMMUTES;
    SSubO = "SSUBO", MAP;
    USubO = "USUBO", MAP;
    SMulO = "SMULO", MAP_COMMUTES;
    UMulO = "UMULO", MAP_COMMUTES;

    /// A truth value. The payload is the [`CondCode`](crate::CondCode).
    SetCc = "SETCC", MAP;
    /// A scalar truth value, the value if it holds, the value if not.
    Select = "SELECT", PURE;
    /// The same with a truth value for each lane.
    VSelect = "VSELECT", MAP;

    /// The product of two signed fractions, which have no integer bit, rounded half up. Minus one squared is minus one.
    MulRound = "MUL_ROUND", MAP_COMMUTES;

    Truncate = "TRUNCATE", MAP;
    /// The nearest number that fits: from signed to signed, from signed to unsigned, and from unsigned to unsigned.
    TruncateSSat = "TRUNCATE_SSAT_S", MAP;
    TruncateSUSat = "TRUNCATE_SSAT_U", MAP;
    TruncateUSat = "TRUNCATE_USAT_U", MAP;
    ZeroExtend = "ZERO_EXTEND", MAP;
    SignExtend = "SIGN_EXTEND", MAP;
    AnyExtend = "ANY_EXTEND", MAP;
    /// Copies the sign of the low bits into the rest. The payload is how many are kept.
    SignExtendInReg = "SIGN_EXTEND_INREG", MAP;
    /// Its operand, known to be extended from as many bits as the payload says.
    AssertZext = "AssertZext", MAP;
    AssertSext = "AssertSext", MAP;
    Bitcast = "BITCAST", PURE;
    /// Its operand, or some fixed value if that is undefined.
    Freeze = "FREEZE", MAP;
    /// The byte pointer to the word at its first operand. The legalizer adds a second, which computes that.
    BytePointer = "BytePointer", PURE;
    /// Its operand. Whatever computes that runs before this point, and whatever uses it runs after.
    Pin = "PIN", EFFECT;
    /// An operation whose rounding and exceptions can be seen. The payload is the [`Constraint`](crate::Constraint).
    Constrained = "Constrained", EFFECT;

    /// The low half and the high half of what a pair of registers holds. `Truncate` gives the low half back.
    BuildPair = "BUILD_PAIR", PURE;
    HighHalf = "HIGH_HALF", PURE;
    /// The links of a chain, which does an operation of several words one word at a time. Those that end in `C` start
    /// it. Those that end in `E` go on, and have the link before them as one more operand, for the carry that it leaves.
    AddC = "ADDC", LINK | COMMUTES;
    AddE = "ADDE", LINK | COMMUTES;
    SubC = "SUBC", LINK;
    SubE = "SUBE", LINK;
    /// These shift their one operand by one bit.
    ShlC = "SHLC", LINK;
    ShlE = "SHLE", LINK;
    SrlC = "SRLC", LINK;
    SraC = "SRAC", LINK;
    SrlE = "SRLE", LINK;
    /// These compare the low words, and have no value.
    CmpC = "CMPC", LINK;
    CmpE = "CMPE", LINK;
    /// Compares the top words, and gives the truth value for the whole. The payload is as for `SetCc`.
    SetCcE = "SETCCE", LINK;

    FAdd = "FADD", MAP_COMMUTES;
    FSub = "FSUB", MAP;
    FMul = "FMUL", MAP_COMMUTES;
    FDiv = "FDIV", MAP;
    FRem = "FREM", MAP;
    Fma = "FMA", MAP_COMMUTES;
    /// A multiplication and an addition that may be fused.
    FMulAdd = "FMULADD", MAP_COMMUTES;
    FNeg = "FNEG", MAP;
    FAbs = "FABS", MAP;
    FCopySign = "FCOPYSIGN", MAP;
    FSqrt = "FSQRT", MAP;
    /// The reciprocal, right to 14 bits. Only an expansion makes it, and only where a pattern has it.
    FRecipEstimate = "FRECIP_ESTIMATE", MAP;
    /// These take a number before a NaN, and either of two zeros.
    FMinNum = "FMINNUM", MAP_COMMUTES;
    FMaxNum = "FMAXNUM", MAP_COMMUTES;
    /// These take a number before a NaN, and minus zero as the lesser zero.
    FMinimumNum = "FMINIMUMNUM", MAP_COMMUTES;
    FMaximumNum = "FMAXIMUMNUM", MAP_COMMUTES;
    /// These take a NaN before a number, and minus zero as the lesser zero.
    FMinimum = "FMINIMUM", MAP_COMMUTES;
    FMaximum = "FMAXIMUM", MAP_COMMUTES;
    FFloor = "FFLOOR", MAP;
    FCeil = "FCEIL", MAP;
    FTrunc = "FTRUNC", MAP;
    FRint = "FRINT", MAP;
    FNearbyInt = "FNEARBYINT", MAP;
    FRound = "FROUND", MAP;
    FRoundEven = "FROUNDEVEN", MAP;
    FpExtend = "FP_EXTEND", MAP;
    FpRound = "FP_ROUND", MAP;
    FpToSint = "FP_TO_SINT", MAP;
    FpToUint = "FP_TO_UINT", MAP;
    FpToSintSat = "FP_TO_SINT_SAT", MAP;
    FpToUintSat = "FP_TO_UINT_SAT", MAP;
    SintToFp = "SINT_TO_FP", MAP;
    UintToFp = "UINT_TO_FP", MAP;

    /// One operand for each lane. A scalar that goes into or comes out of a lane may be a wider integer than the lane.
    BuildVector = "BUILD_VECTOR", PURE;
    Splat = "SPLAT_VECTOR", PURE;
    /// A scalar in lane 0; the other lanes are undefined.
    ScalarToVector = "SCALAR_TO_VECTOR", PURE;
    /// Vector, index. An index has the type of a pointer.
    ExtractElement = "EXTRACT_VECTOR_ELT", PURE;
    /// Vector, scalar, index.
    InsertElement = "INSERT_VECTOR_ELT", PURE;
    /// Two vectors of one type. The payload names the lane numbers, as many as the result has lanes.
    Shuffle = "VECTOR_SHUFFLE", PURE;
    ConcatVectors = "CONCAT_VECTORS", PURE;
    /// Vector, constant first lane. For a scalable part, that number counts `vscale` times, here and in the next.
    ExtractSubvector = "EXTRACT_SUBVECTOR", PURE;
    /// Vector, part, constant first lane.
    InsertSubvector = "INSERT_SUBVECTOR", PURE;
    /// Extends as many of the operand's low lanes as the result has.
    ZeroExtendLow = "ZERO_EXTEND_VECTOR_INREG", PURE;
    SignExtendLow = "SIGN_EXTEND_VECTOR_INREG", PURE;
    /// These convert as many low lanes as the shorter of the operand and the result has.
    FpExtendLow = "FP_EXTEND_VECTOR_INREG", PURE;
    FpRoundLow = "FP_ROUND_VECTOR_INREG", PURE;
    SintToFpLow = "SINT_TO_FP_VECTOR_INREG", PURE;
    FpToSintLow = "FP_TO_SINT_VECTOR_INREG", PURE;
    /// Vector, the number of the lane to take for each lane.
    Permute = "VECTOR_PERMUTE", PURE;
    /// The same within each segment, whose width the description states. A negative number gives zero.
    SegmentPermute = "SEGMENT_PERMUTE", PURE;
    /// Two vectors, and for each lane the number of the one to take, which counts through both.
    PairPermute = "PAIR_PERMUTE", PURE;
    /// A shuffle of any number of vectors with one element and any lengths. It does not outlast legalization.
    Rearrange = "REARRANGE", PURE;
    /// The saturating truncations to half the width, of two vectors. Each segment has the first's lanes, then the second's.
    PackSSat = "PACK_SSAT_S", PURE;
    PackSUSat = "PACK_SSAT_U", PURE;
    PackUSat = "PACK_USAT_U", PURE;
    /// A vector of the operand's size with wider lanes, each the sum of the lanes whose place it takes.
    GroupSumU = "GROUP_SUM_U", PURE;
    GroupSumS = "GROUP_SUM_S", PURE;
    /// The same for the products of two vectors' lanes. The last takes the first vector as unsigned.
    GroupDotU = "GROUP_DOT_U", COMMUTES;
    GroupDotS = "GROUP_DOT_S", COMMUTES;
    GroupDotUS = "GROUP_DOT_US", PURE;
    /// Sums, terms: adds each term to any of the sums. It exists only within the pass `idioms`.
    PartialSum = "PARTIAL_SUM", PURE;
    /// Vector, mask: the active lanes, side by side from lane 0. The other lanes are undefined.
    Compress = "COMPRESS", PURE;
    /// The reverse: the first lanes go to the active ones.
    Decompress = "DECOMPRESS", PURE;
    /// A scalar with a bit for each lane of a vector of truth values, lane 0 lowest, and zeros above.
    MaskBits = "MASK_BITS", PURE;
    /// The reverse.
    MaskOfBits = "MASK_OF_BITS", PURE;
    /// Folds a vector's lanes in any order. The payload is the [`Op`] that joins two.
    Reduce = "VECREDUCE", PURE;
    /// Start value, vector: the same in lane order.
    ReduceInOrder = "VECREDUCE_SEQ", PURE;

    /// Its operand, a constant, times `vscale`. It has the type of a pointer, as all counts of lanes have.
    VScale = "VSCALE", PURE;
    /// Count, constant: how many lanes to do next, of vectors that have the constant times `vscale`. It is the count if
    /// that fits, else from half the count or all lanes, whichever is less, up to all lanes.
    VectorLength = "VECTOR_LENGTH", PURE;
    /// 0, 1, 2 and so on.
    StepVector = "STEP_VECTOR", PURE;
    /// The mask of as many first lanes as its operand says, which is at most all.
    LanesBelow = "LANES_BELOW", PURE;
    /// Start, end: the mask of the lanes whose number plus the start is below the end, unsigned and without wrapping.
    ActiveLaneMask = "GET_ACTIVE_LANE_MASK", PURE;
    /// How many lanes of a mask are on.
    CountLanes = "COUNT_LANES", PURE;
    Reverse = "VECTOR_REVERSE", PURE;
    /// Vector, count: so many first lanes in the opposite order. The rest are undefined.
    ReverseFirst = "VECTOR_REVERSE_FIRST", PURE;
    /// Two vectors, then the lane of their concatenation at which the result starts. That is at most the first's count.
    Splice = "VECTOR_SPLICE", PURE;
    /// The low and the high half of the lanes of two vectors, taken in turn.
    InterleaveLow = "INTERLEAVE_LOW", PURE;
    InterleaveHigh = "INTERLEAVE_HIGH", PURE;
    /// Every other lane of the concatenation of two vectors.
    EvenLanes = "EVEN_LANES", PURE;
    OddLanes = "ODD_LANES", PURE;
    /// The lanes of any number of vectors, taken in turn.
    Interleave = "VECTOR_INTERLEAVE", PURE;
    /// Vector, constant: one of the vectors that would give it if they were interleaved.
    Field = "VECTOR_FIELD", PURE;

    /// Address.
    Load = "LOAD", MEMORY | PINNED;
    /// Value, address.
    Store = "STORE", WRITES;
    /// The same, with one `Result`: the address just after what was accessed.
    PostLoad = "POST_LOAD", WRITES;
    PostStore = "POST_STORE", WRITES;
    /// These access what lies just below their address, and their `Result` is where that starts.
    PreLoad = "PRE_LOAD", WRITES;
    PreStore = "PRE_STORE", WRITES;
    /// Address, mask, the value of inactive lanes.
    MaskedLoad = "MLOAD", MEMORY | PINNED;
    /// Value, address, mask.
    MaskedStore = "MSTORE", WRITES;
    /// Scalar base, vector of signed indices, mask, the value of inactive lanes.
    Gather = "MGATHER", MEMORY | PINNED;
    /// Value, scalar base, vector of signed indices, mask.
    Scatter = "MSCATTER", WRITES;
    /// Address, the bytes from each lane to the next, mask, the value of inactive lanes.
    StridedLoad = "STRIDED_LOAD", MEMORY | PINNED;
    /// Value, address, the bytes from each lane to the next, mask.
    StridedStore = "STRIDED_STORE", WRITES;
    /// Address, mask. Each lane reads one record, whose fields follow one another. The node is the vector of the first
    /// fields, and its `Result`s, from position 1, are those of the others. Inactive lanes are undefined.
    SegmentLoad = "SEGMENT_LOAD", WRITES;
    /// A vector for each field, address, mask.
    SegmentStore = "SEGMENT_STORE", WRITES;
    /// Address.
    AtomicLoad = "ATOMIC_LOAD", WRITES;
    /// Value, address.
    AtomicStore = "ATOMIC_STORE", WRITES;
    /// Address, expected, new. Like the exchanges below, it gives the old value.
    AtomicCmpSwap = "ATOMIC_CMP_SWAP", WRITES;
    /// Address, value.
    AtomicSwap = "ATOMIC_SWAP", WRITES;
    AtomicAdd = "ATOMIC_LOAD_ADD", WRITES;
    AtomicSub = "ATOMIC_LOAD_SUB", WRITES;
    AtomicAnd = "ATOMIC_LOAD_AND", WRITES;
    AtomicOr = "ATOMIC_LOAD_OR", WRITES;
    AtomicXor = "ATOMIC_LOAD_XOR", WRITES;
    AtomicNand = "ATOMIC_LOAD_NAND", WRITES;
    AtomicMin = "ATOMIC_LOAD_MIN", WRITES;
    AtomicMax = "ATOMIC_LOAD_MAX", WRITES;
    AtomicUMin = "ATOMIC_LOAD_UMIN", WRITES;
    AtomicUMax = "ATOMIC_LOAD_UMAX", WRITES;
    AtomicFence = "ATOMIC_FENCE", WRITES;
    /// Address, then constants: for writing, locality, data or code.
    Prefetch = "PREFETCH", EFFECT;

    /// The function's arguments as the IR has them, each taken by a `Result`.
    Arguments = "Arguments", EFFECT;
    /// A call as the IR has it: callee, arguments.
    AbstractCall = "AbstractCall", EFFECT;
    /// A return as the IR has it.
    AbstractReturn = "AbstractReturn", ENDS;
    /// The registers that hold values when its block is entered. The payload, here and for the next three, says which
    /// registers the last operands and the results are in.
    LiveIn = "LiveIn", EFFECT;
    /// Callee, then the values in registers.
    Call = "CALL", EFFECT;
    TailCall = "TAIL_CALL", ENDS;
    Return = "RET_FLAG", ENDS;
    InlineAsm = "INLINEASM", EFFECT;
    /// The value of a reserved register, such as the stack pointer. The payload is the register.
    ReadRegister = "READ_REGISTER", EFFECT;
    WriteRegister = "WRITE_REGISTER", EFFECT;
    /// The stack object that the payload names comes into use, or goes out of it.
    LifetimeStart = "LIFETIME_START", EFFECT;
    LifetimeEnd = "LIFETIME_END", EFFECT;
    Trap = "TRAP", EFFECT;
    DebugTrap = "DEBUGTRAP", EFFECT;

    /// Takes the block's last edge. If the block has others, its last call or assembly may have left by them.
    Br = "BR", ENDS;
    /// Takes the first edge if the truth value holds, else the second.
    BrCond = "BRCOND", ENDS;
    /// Takes the edge that a jump table gives for an index within it. The payload is the table.
    BrJt = "BR_JT", ENDS;
    /// Jumps to an address, which is that of one of the successors. The payload is its jump table, if any.
    BrInd = "BRIND", ENDS;
    Unreachable = "Unreachable", ENDS;

    /// A node or intrinsic that the description declares. The payload is which.
    Target = "Target", PURE;
    /// The same, if it touches memory or has other effects.
    TargetEffect = "TargetEffect", EFFECT;
}

impl Op {
    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|op| op.name() == name)
    }

    /// Whether its first two operands may be exchanged.
    #[inline]
    pub fn commutes(self) -> bool {
        self.has(COMMUTES)
    }

    /// Whether it is a leaf that belongs to no block.
    #[inline]
    pub fn floats(self) -> bool {
        self.has(FLOATS)
    }

    #[inline]
    pub fn accesses_memory(self) -> bool {
        self.has(MEMORY)
    }

    /// Whether it must run even if its value is unused. Volatile loads must too.
    #[inline]
    pub fn has_effect(self) -> bool {
        self.has(EFFECT)
    }

    /// Whether it depends on nothing but its operands, and cannot trap.
    #[inline]
    pub fn is_pure(self) -> bool {
        !self.has(EFFECT) && !self.has(PINNED)
    }

    #[inline]
    pub fn ends_block(self) -> bool {
        self.has(ENDS)
    }

    #[inline]
    pub fn is_link(self) -> bool {
        self.has(LINK)
    }

    /// Whether it is a link that is not the first of its chain.
    pub fn takes_carry(self) -> bool {
        matches!(self, Self::AddE | Self::SubE | Self::ShlE | Self::SrlE | Self::CmpE | Self::SetCcE)
    }

    /// Whether it is an access that gives a new address too.
    #[inline]
    pub fn steps(self) -> bool {
        (Self::PostLoad..=Self::PreStore).contains(&self)
    }

    /// Whether each lane of the result depends only on that lane of each operand.
    #[inline]
    pub fn is_lanewise(self) -> bool {
        self.has(LANEWISE)
    }

    /// The floating-point number that changes nothing when this operation joins it with another.
    pub fn float_identity(self, flags: Flags) -> Option<f64> {
        Some(match self {
            Self::FAdd => -0.0,
            Self::FMul => 1.0,
            Self::FMinNum | Self::FMaxNum if !flags.has(Flags::NO_NANS) => f64::NAN,
            Self::FMinNum | Self::FMinimum => f64::INFINITY,
            Self::FMaxNum | Self::FMaximum => f64::NEG_INFINITY,
            _ => return None,
        })
    }

    /// Whether it is floating-point arithmetic or a conversion that the IR can constrain.
    pub fn may_raise(self) -> bool {
        use Op::{FAbs, FCopySign, FNeg, FpToSintSat, FpToUintSat};
        (Self::FAdd..=Self::UintToFp).contains(&self)
            && !matches!(self, FNeg | FAbs | FCopySign | FpToSintSat | FpToUintSat)
    }

    /// Whether its result is a truth value.
    #[inline]
    pub fn is_test(self) -> bool {
        (Self::SAddO..=Self::SetCc).contains(&self)
    }
}

/// What the IR promises about a node.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Flags(pub u16);

impl Flags {
    pub const NONE: Self = Self(0);
    pub const NO_SIGNED_WRAP: Self = Self(1);
    pub const NO_UNSIGNED_WRAP: Self = Self(2);
    pub const EXACT: Self = Self(4);
    /// The operands of an `Or` share no set bit.
    pub const DISJOINT: Self = Self(8);
    pub const NON_NEGATIVE: Self = Self(16);
    pub const NO_NANS: Self = Self(32);
    pub const NO_SIGNED_ZEROS: Self = Self(64);
    pub const REASSOCIATE: Self = Self(128);
    pub const CONTRACT: Self = Self(256);
    /// A function of the C library may be computed a little less exactly.
    pub const APPROXIMATE: Self = Self(1 << 14);
    /// The condition of a select or branch follows no pattern that a CPU could learn.
    pub const UNPREDICTABLE: Self = Self(512);
    /// A select is there only to keep a division from trapping in lanes whose result does not matter.
    pub const GUARD: Self = Self(1024);
    /// A `ReadRegister` gives the same value throughout the function.
    pub const UNCHANGING: Self = Self(1024);
    /// An address of the IR is its base plus its offsets, without wrapping around.
    pub const IN_BOUNDS: Self = Self(1024);
    /// The address of a stack object or a symbol is the CPU's own, where that is no byte pointer.
    pub const COUNTS_WORDS: Self = Self(1024);

    #[inline]
    pub fn has(self, flags: Self) -> bool {
        self.0 & flags.0 == flags.0
    }
}

impl std::ops::BitOr for Flags {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}
