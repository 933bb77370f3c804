// The generic operations, as patterns name them, and the usual fragments.
//
// The amount of a shift has the type of what is shifted. A scalar truth value is 0 or 1, and a vector one has all the
// bits of a lane equal. An integer that stands for a vector is that number in every lane.

//===--- Type profiles ---===//

def SDTNone : SDTypeProfile<0, 0, []>;
def SDTLeaf : SDTypeProfile<1, 0, []>;
def SDTIntLeaf : SDTypeProfile<1, 0, [SDTCisInt<0>]>;
def SDTFPLeaf : SDTypeProfile<1, 0, [SDTCisFP<0>]>;
def SDTPtrLeaf : SDTypeProfile<1, 0, [SDTCisPtrTy<0>]>;
def SDTPtrOperand : SDTypeProfile<0, 1, [SDTCisPtrTy<0>]>;
def SDTIntUnaryOp : SDTypeProfile<1, 1, [SDTCisInt<0>, SDTCisSameAs<0, 1>]>;
def SDTIntBinOp : SDTypeProfile<1, 2, [SDTCisInt<0>, SDTCisSameAs<0, 1>, SDTCisSameAs<0, 2>]>;
def SDTIntTernaryOp : SDTypeProfile<1, 3, [SDTCisInt<0>, SDTCisSameAs<0, 1>, SDTCisSameAs<0, 2>, SDTCisSameAs<0, 3>]>;
def SDTFPUnaryOp : SDTypeProfile<1, 1, [SDTCisFP<0>, SDTCisSameAs<0, 1>]>;
def SDTFPBinOp : SDTypeProfile<1, 2, [SDTCisFP<0>, SDTCisSameAs<0, 1>, SDTCisSameAs<0, 2>]>;
def SDTFPTernaryOp : SDTypeProfile<1, 3, [SDTCisFP<0>, SDTCisSameAs<0, 1>, SDTCisSameAs<0, 2>, SDTCisSameAs<0, 3>]>;
def SDTOverflow : SDTypeProfile<1, 2, [SDTCisInt<1>, SDTCisSameAs<1, 2>, SDTCisTruthFor<0, 1>]>;

class SDTConversion<list<SDTypeConstraint> constraints>
    : SDTypeProfile<1, 1, !listconcat(constraints, [SDTCisSameNumEltsAs<0, 1>])>;
def SDTIntExtendOp : SDTConversion<[SDTCisInt<0>, SDTCisInt<1>, SDTCisOpSmallerThanOp<1, 0>]>;
def SDTIntTruncOp : SDTConversion<[SDTCisInt<0>, SDTCisInt<1>, SDTCisOpSmallerThanOp<0, 1>]>;
def SDTFPExtendOp : SDTConversion<[SDTCisFP<0>, SDTCisFP<1>, SDTCisOpSmallerThanOp<1, 0>]>;
def SDTFPRoundOp : SDTConversion<[SDTCisFP<0>, SDTCisFP<1>, SDTCisOpSmallerThanOp<0, 1>]>;
def SDTIntToFPOp : SDTConversion<[SDTCisFP<0>, SDTCisInt<1>]>;
def SDTFPToIntOp : SDTConversion<[SDTCisInt<0>, SDTCisFP<1>]>;

def SDTScalarToVec : SDTypeProfile<1, 1, [SDTCisEltOfVec<1, 0>]>;
def SDTVecExtendLow : SDTypeProfile<1, 1, [SDTCisVec<0>, SDTCisVec<1>, SDTCisInt<0>, SDTCisInt<1>,
                                           SDTCisOpSmallerThanOp<1, 0>]>;
def SDTVecConvertLow : SDTypeProfile<1, 1, [SDTCisVec<0>, SDTCisVec<1>]>;
def SDTVecPack : SDTypeProfile<1, 2, [SDTCisVec<0>, SDTCisInt<0>, SDTCisVec<1>, SDTCisInt<1>, SDTCisSameAs<1, 2>,
                                      SDTCisSameSizeAs<0, 1>, SDTCisOpSmallerThanOp<0, 1>]>;
def SDTVecGroupSum : SDTypeProfile<1, 1, !listconcat(SDTVecExtendLow.Constraints, [SDTCisSameSizeAs<0, 1>])>;
def SDTVecGroupDot : SDTypeProfile<1, 2, !listconcat(SDTVecGroupSum.Constraints, [SDTCisSameAs<1, 2>])>;
def SDTVecByMask : SDTypeProfile<1, 2, [SDTCisVec<0>, SDTCisSameAs<0, 1>, SDTCisTruthFor<2, 0>]>;
def SDTLoad : SDTypeProfile<1, 1, [SDTCisPtrTy<1>]>;
def SDTStore : SDTypeProfile<0, 2, [SDTCisPtrTy<1>]>;
def SDTAtomic2 : SDTypeProfile<1, 2, [SDTCisInt<0>, SDTCisScalar<0>, SDTCisPtrTy<1>, SDTCisSameAs<0, 2>]>;

//===--- Leaves ---===//

def imm : SDNode<"ISD::Constant", SDTIntLeaf>;
def timm : SDNode<"ISD::Constant", SDTIntLeaf>;
def fpimm : SDNode<"ISD::ConstantFP", SDTFPLeaf>;
def undef : SDNode<"ISD::UNDEF", SDTLeaf>;
def frameindex : SDNode<"ISD::FrameIndex", SDTPtrLeaf>;
// The address of a variable, a function, a pooled constant, a jump table or a label.
def globaladdr : SDNode<"ISD::GlobalAddress", SDTPtrLeaf>;
def tglobaladdr : SDNode<"ISD::GlobalAddress", SDTPtrLeaf>;
// The address of this thread's copy of the variable that its operand names.
def globaltlsaddr : SDNode<"ISD::GlobalTLSAddress", SDTypeProfile<1, 1, [SDTCisPtrTy<0>, SDTCisPtrTy<1>]>>;
// The target of a branch.
def bb;
// Any condition.
def cond;

//===--- Integers ---===//

def add : SDNode<"ISD::ADD", SDTIntBinOp>;
def sub : SDNode<"ISD::SUB", SDTIntBinOp>;
def mul : SDNode<"ISD::MUL", SDTIntBinOp>;
def mulhs : SDNode<"ISD::MULHS", SDTIntBinOp>;
def mulhu : SDNode<"ISD::MULHU", SDTIntBinOp>;
def sdiv : SDNode<"ISD::SDIV", SDTIntBinOp>;
def udiv : SDNode<"ISD::UDIV", SDTIntBinOp>;
def srem : SDNode<"ISD::SREM", SDTIntBinOp>;
def urem : SDNode<"ISD::UREM", SDTIntBinOp>;
def and : SDNode<"ISD::AND", SDTIntBinOp>;
def or : SDNode<"ISD::OR", SDTIntBinOp>;
def xor : SDNode<"ISD::XOR", SDTIntBinOp>;
def shl : SDNode<"ISD::SHL", SDTIntBinOp>;
def srl : SDNode<"ISD::SRL", SDTIntBinOp>;
def sra : SDNode<"ISD::SRA", SDTIntBinOp>;
def rotl : SDNode<"ISD::ROTL", SDTIntBinOp>;
def rotr : SDNode<"ISD::ROTR", SDTIntBinOp>;
def smin : SDNode<"ISD::SMIN", SDTIntBinOp>;
def smax : SDNode<"ISD::SMAX", SDTIntBinOp>;
def umin : SDNode<"ISD::UMIN", SDTIntBinOp>;
def umax : SDNode<"ISD::UMAX", SDTIntBinOp>;
def saddsat : SDNode<"ISD::SADDSAT", SDTIntBinOp>;
def uaddsat : SDNode<"ISD::UADDSAT", SDTIntBinOp>;
def ssubsat : SDNode<"ISD::SSUBSAT", SDTIntBinOp>;
def usubsat : SDNode<"ISD::USUBSAT", SDTIntBinOp>;
// The mean of unsigned or of signed numbers, rounded up or down.
def avgceilu : SDNode<"ISD::AVGCEILU", SDTIntBinOp>;
def avgceils : SDNode<"ISD::AVGCEILS", SDTIntBinOp>;
def avgflooru : SDNode<"ISD::AVGFLOORU", SDTIntBinOp>;
def avgfloors : SDNode<"ISD::AVGFLOORS", SDTIntBinOp>;
// The greater of two unsigned or signed numbers, less the lesser.
def abdu : SDNode<"ISD::ABDU", SDTIntBinOp>;
def abds : SDNode<"ISD::ABDS", SDTIntBinOp>;
// The signed product, shifted right by one bit less than the width, and rounded half up. It does not saturate.
def mulhs_round : SDNode<"ISD::MUL_ROUND", SDTIntBinOp>;
def fshl : SDNode<"ISD::FSHL", SDTIntTernaryOp>;
def fshr : SDNode<"ISD::FSHR", SDTIntTernaryOp>;
def abs : SDNode<"ISD::ABS", SDTIntUnaryOp>;
def ctpop : SDNode<"ISD::CTPOP", SDTIntUnaryOp>;
def ctlz : SDNode<"ISD::CTLZ", SDTIntUnaryOp>;
def cttz : SDNode<"ISD::CTTZ", SDTIntUnaryOp>;
def ctlz_zero_undef : SDNode<"ISD::CTLZ_ZERO_UNDEF", SDTIntUnaryOp>;
def cttz_zero_undef : SDNode<"ISD::CTTZ_ZERO_UNDEF", SDTIntUnaryOp>;
def bswap : SDNode<"ISD::BSWAP", SDTIntUnaryOp>;
def bitreverse : SDNode<"ISD::BITREVERSE", SDTIntUnaryOp>;
// These give only the overflow flag, and not the result of the operation.
def saddo : SDNode<"ISD::SADDO", SDTOverflow>;
def uaddo : SDNode<"ISD::UADDO", SDTOverflow>;
def ssubo : SDNode<"ISD::SSUBO", SDTOverflow>;
def usubo : SDNode<"ISD::USUBO", SDTOverflow>;
def smulo : SDNode<"ISD::SMULO", SDTOverflow>;
def umulo : SDNode<"ISD::UMULO", SDTOverflow>;
def zext : SDNode<"ISD::ZERO_EXTEND", SDTIntExtendOp>;
def sext : SDNode<"ISD::SIGN_EXTEND", SDTIntExtendOp>;
def anyext : SDNode<"ISD::ANY_EXTEND", SDTIntExtendOp>;
def trunc : SDNode<"ISD::TRUNCATE", SDTIntTruncOp>;
// These give the nearest number that fits: from signed to signed, from signed to unsigned, and from unsigned to unsigned.
def truncssat_s : SDNode<"ISD::TRUNCATE_SSAT_S", SDTIntTruncOp>;
def truncssat_u : SDNode<"ISD::TRUNCATE_SSAT_U", SDTIntTruncOp>;
def truncusat_u : SDNode<"ISD::TRUNCATE_USAT_U", SDTIntTruncOp>;
// Sign-extends the low bits of the first operand in place. The second operand is the type of those low bits.
def sext_inreg : SDNode<"ISD::SIGN_EXTEND_INREG", SDTypeProfile<1, 2, [SDTCisInt<0>, SDTCisSameAs<0, 1>]>>;
def bitconvert : SDNode<"ISD::BITCAST", SDTypeProfile<1, 1, [SDTCisSameSizeAs<0, 1>]>>;
// This needs patterns only for a type whose registers can hold invalid values. They must then cover every operand.
def freeze : SDNode<"ISD::FREEZE", SDTypeProfile<1, 1, [SDTCisSameAs<0, 1>]>>;
// The third operand is the condition.
def setcc : SDNode<"ISD::SETCC", SDTypeProfile<1, 3, [SDTCisSameAs<1, 2>, SDTCisTruthFor<0, 1>]>>;
def select : SDNode<"ISD::SELECT",
                    SDTypeProfile<1, 3, [SDTCisInt<1>, SDTCisScalar<1>, SDTCisSameAs<0, 2>, SDTCisSameAs<0, 3>]>>;

//===--- Carries and pairs ---===//

// The links of a chain, by which the compiler adds, subtracts, shifts and compares integers that are wider than the ALU.
// One that ends in `c` starts a chain. One that ends in `e` takes the carry that the link before has left in the CPU, and
// leaves its own. The compiler puts nothing between them, and does not mind in which sense the CPU keeps a borrow.
def addc : SDNode<"ISD::ADDC", SDTIntBinOp>;
def adde : SDNode<"ISD::ADDE", SDTIntBinOp>;
def subc : SDNode<"ISD::SUBC", SDTIntBinOp>;
def sube : SDNode<"ISD::SUBE", SDTIntBinOp>;
// These shift by one bit, through the carry. Without the first two, a shift to the left is a chain of additions.
def shlc : SDNode<"ISD::SHLC", SDTIntUnaryOp>;
def shle : SDNode<"ISD::SHLE", SDTIntUnaryOp>;
def srlc : SDNode<"ISD::SRLC", SDTIntUnaryOp>;
def srac : SDNode<"ISD::SRAC", SDTIntUnaryOp>;
def srle : SDNode<"ISD::SRLE", SDTIntUnaryOp>;
// These subtract only for the flags. Without them, a comparison starts with `subc` and `sube`.
def cmpc : SDNode<"ISD::CMPC", SDTypeProfile<0, 2, [SDTCisInt<0>, SDTCisSameAs<0, 1>]>>;
def cmpe : SDNode<"ISD::CMPE", SDTypeProfile<0, 2, [SDTCisInt<0>, SDTCisSameAs<0, 1>]>>;
// The last link of a comparison. It takes the top words, and says whether the condition holds of the whole integers.
def setcce : SDNode<"ISD::SETCCE", SDTypeProfile<1, 3, [SDTCisInt<1>, SDTCisSameAs<1, 2>, SDTCisTruthFor<0, 1>]>>;

// The high half of what a pair of registers holds, as `trunc` is the low one. Only the halves of a symbol need patterns.
def pair_high : SDNode<"ISD::HIGH_HALF", SDTIntTruncOp>;

//===--- Floating point ---===//

def fadd : SDNode<"ISD::FADD", SDTFPBinOp>;
def fsub : SDNode<"ISD::FSUB", SDTFPBinOp>;
def fmul : SDNode<"ISD::FMUL", SDTFPBinOp>;
def fdiv : SDNode<"ISD::FDIV", SDTFPBinOp>;
def frem : SDNode<"ISD::FREM", SDTFPBinOp>;
def fcopysign : SDNode<"ISD::FCOPYSIGN", SDTFPBinOp>;
def fminnum : SDNode<"ISD::FMINNUM", SDTFPBinOp>;
def fmaxnum : SDNode<"ISD::FMAXNUM", SDTFPBinOp>;
def fminimumnum : SDNode<"ISD::FMINIMUMNUM", SDTFPBinOp>;
def fmaximumnum : SDNode<"ISD::FMAXIMUMNUM", SDTFPBinOp>;
def fminimum : SDNode<"ISD::FMINIMUM", SDTFPBinOp>;
def fmaximum : SDNode<"ISD::FMAXIMUM", SDTFPBinOp>;
def fma : SDNode<"ISD::FMA", SDTFPTernaryOp>;
def fneg : SDNode<"ISD::FNEG", SDTFPUnaryOp>;
def fabs : SDNode<"ISD::FABS", SDTFPUnaryOp>;
def fsqrt : SDNode<"ISD::FSQRT", SDTFPUnaryOp>;
// The reciprocal, with a relative error below 2^-14. Where it exists, vectors of integers are divided with its help.
def frecip_estimate : SDNode<"ISD::FRECIP_ESTIMATE", SDTFPUnaryOp>;
def ffloor : SDNode<"ISD::FFLOOR", SDTFPUnaryOp>;
def fceil : SDNode<"ISD::FCEIL", SDTFPUnaryOp>;
def ftrunc : SDNode<"ISD::FTRUNC", SDTFPUnaryOp>;
def frint : SDNode<"ISD::FRINT", SDTFPUnaryOp>;
def fnearbyint : SDNode<"ISD::FNEARBYINT", SDTFPUnaryOp>;
def fround : SDNode<"ISD::FROUND", SDTFPUnaryOp>;
def froundeven : SDNode<"ISD::FROUNDEVEN", SDTFPUnaryOp>;
def fpextend : SDNode<"ISD::FP_EXTEND", SDTFPExtendOp>;
def fpround : SDNode<"ISD::FP_ROUND", SDTFPRoundOp>;
def sint_to_fp : SDNode<"ISD::SINT_TO_FP", SDTIntToFPOp>;
def uint_to_fp : SDNode<"ISD::UINT_TO_FP", SDTIntToFPOp>;
def fp_to_sint : SDNode<"ISD::FP_TO_SINT", SDTFPToIntOp>;
def fp_to_uint : SDNode<"ISD::FP_TO_UINT", SDTFPToIntOp>;
def fp_to_sint_sat : SDNode<"ISD::FP_TO_SINT_SAT", SDTFPToIntOp>;
def fp_to_uint_sat : SDNode<"ISD::FP_TO_UINT_SAT", SDTFPToIntOp>;

//===--- Vectors ---===//

def vselect : SDNode<"ISD::VSELECT",
                     SDTypeProfile<1, 3, [SDTCisVec<0>, SDTCisTruthFor<1, 0>, SDTCisSameAs<0, 2>, SDTCisSameAs<0, 3>]>>;
def splat_vector : SDNode<"ISD::SPLAT_VECTOR", SDTScalarToVec>;
def scalar_to_vector : SDNode<"ISD::SCALAR_TO_VECTOR", SDTScalarToVec>;
def extractelt : SDNode<"ISD::EXTRACT_VECTOR_ELT", SDTypeProfile<1, 2, [SDTCisEltOfVec<0, 1>, SDTCisPtrTy<2>]>>;
def insertelt : SDNode<"ISD::INSERT_VECTOR_ELT",
                       SDTypeProfile<1, 3, [SDTCisSameAs<0, 1>, SDTCisEltOfVec<2, 0>, SDTCisPtrTy<3>]>>;
// The third operand is `(lanes ...)` or a `LaneChoice`. A shuffle of one vector has `undef` as its second.
def vector_shuffle : SDNode<"ISD::VECTOR_SHUFFLE",
                            SDTypeProfile<1, 3, [SDTCisVec<0>, SDTCisSameAs<0, 1>, SDTCisSameAs<0, 2>]>>;
// A shuffle by a vector of indices: each lane of the second operand selects a lane of the first.
def vector_permute : SDNode<"ISD::VECTOR_PERMUTE",
                            SDTypeProfile<1, 2, [SDTCisVec<0>, SDTCisSameAs<0, 1>, SDTCisInt<2>,
                                                 SDTCisSameSizeAs<0, 2>, SDTCisSameNumEltsAs<0, 2>]>>;
// Like `vector_permute`, but each segment is permuted separately, and a negative index gives zero. A segment has the
// `SegmentBits` of the `TargetTuning`.
def segment_permute : SDNode<"ISD::SEGMENT_PERMUTE", SDTIntBinOp>;
// Like `vector_permute`, but the indices in the third operand count through two vectors.
def vector_pair_permute : SDNode<"ISD::PAIR_PERMUTE",
                                 SDTypeProfile<1, 3, [SDTCisVec<0>, SDTCisSameAs<0, 1>, SDTCisSameAs<0, 2>, SDTCisInt<3>,
                                                      SDTCisSameSizeAs<0, 3>, SDTCisSameNumEltsAs<0, 3>]>>;
// The active lanes of a vector under a mask, side by side from lane 0. The other lanes are undefined.
def vector_compress : SDNode<"ISD::COMPRESS", SDTVecByMask>;
// The reverse: the first lanes go to the active ones, in order.
def vector_decompress : SDNode<"ISD::DECOMPRESS", SDTVecByMask>;
// These do what `truncssat_s`, `truncssat_u` and `truncusat_u` do, to half the width and for two vectors. Each segment
// gets the lanes of that segment of the first vector, and then those of the second.
def pack_ssat_s : SDNode<"ISD::PACK_SSAT_S", SDTVecPack>;
def pack_ssat_u : SDNode<"ISD::PACK_SSAT_U", SDTVecPack>;
def pack_usat_u : SDNode<"ISD::PACK_USAT_U", SDTVecPack>;
// The result is as large as the operand, and has wider lanes. Each is the sum of the unsigned or signed lanes whose
// place it takes.
def group_sum_u : SDNode<"ISD::GROUP_SUM_U", SDTVecGroupSum>;
def group_sum_s : SDNode<"ISD::GROUP_SUM_S", SDTVecGroupSum>;
// The same for the products of two vectors. In the last, the first vector is unsigned and the second is signed.
def group_dot_u : SDNode<"ISD::GROUP_DOT_U", SDTVecGroupDot>;
def group_dot_s : SDNode<"ISD::GROUP_DOT_S", SDTVecGroupDot>;
def group_dot_us : SDNode<"ISD::GROUP_DOT_US", SDTVecGroupDot>;
def concat_vectors : SDNode<"ISD::CONCAT_VECTORS", SDTypeProfile<1, 2, [SDTCisSubVecOfVec<1, 0>, SDTCisSameAs<1, 2>]>>;
def extract_subvector : SDNode<"ISD::EXTRACT_SUBVECTOR",
                               SDTypeProfile<1, 2, [SDTCisSubVecOfVec<0, 1>, SDTCisPtrTy<2>]>>;
// These convert only the low lanes: as many as the operand or the result has, whichever is fewer.
def zext_invec : SDNode<"ISD::ZERO_EXTEND_VECTOR_INREG", SDTVecExtendLow>;
def sext_invec : SDNode<"ISD::SIGN_EXTEND_VECTOR_INREG", SDTVecExtendLow>;
def fpextend_invec : SDNode<"ISD::FP_EXTEND_VECTOR_INREG", SDTVecConvertLow>;
def fpround_invec : SDNode<"ISD::FP_ROUND_VECTOR_INREG", SDTVecConvertLow>;
def sint_to_fp_invec : SDNode<"ISD::SINT_TO_FP_VECTOR_INREG", SDTVecConvertLow>;
def fp_to_sint_invec : SDNode<"ISD::FP_TO_SINT_VECTOR_INREG", SDTVecConvertLow>;
// Packs a vector of booleans into an integer, with lane 0 in the lowest bit.
def mask_bits : SDNode<"ISD::MASK_BITS", SDTypeProfile<1, 1, [SDTCisInt<0>, SDTCisScalar<0>, SDTCisVec<1>, SDTCisInt<1>]>>;
// Unpacks the bits of an integer into a vector of booleans, with the lowest bit in lane 0.
def mask_of_bits : SDNode<"ISD::MASK_OF_BITS", SDTypeProfile<1, 1, [SDTCisVec<0>, SDTCisInt<0>, SDTCisInt<1>, SDTCisScalar<1>]>>;
foreach name = ["add", "mul", "and", "or", "xor", "smin", "smax", "umin", "umax", "fadd", "fminnum", "fmaxnum"] in
  let Joins = !toupper(name) in
    def "vecreduce_"#name : SDNode<"ISD::VECREDUCE", SDTypeProfile<1, 1, [SDTCisEltOfVec<0, 1>]>>;

//===--- Memory ---===//

// Unless a fragment sets `MemoryVT`, these access the whole value, without extending or truncating it.
def load : SDNode<"ISD::LOAD", SDTLoad>;
def store : SDNode<"ISD::STORE", SDTStore>;
// These then add the size of the access to the address. The instruction gives the new address in its last output.
def post_load : SDNode<"ISD::POST_LOAD", SDTLoad>;
def post_store : SDNode<"ISD::POST_STORE", SDTStore>;
// These first subtract the size of the access from the address, and give the new address in the same way.
def pre_load : SDNode<"ISD::PRE_LOAD", SDTLoad>;
def pre_store : SDNode<"ISD::PRE_STORE", SDTStore>;
// The operands are the address, the mask, and the value of the inactive lanes.
def masked_load : SDNode<"ISD::MLOAD", SDTypeProfile<1, 3, [SDTCisVec<0>, SDTCisPtrTy<1>, SDTCisTruthFor<2, 0>,
                                                            SDTCisSameAs<0, 3>]>>;
// The operands are the value, the address and the mask.
def masked_store : SDNode<"ISD::MSTORE", SDTypeProfile<0, 3, [SDTCisVec<0>, SDTCisPtrTy<1>, SDTCisTruthFor<2, 0>]>>;
// The operands are the base, the signed indices, the mask, the value of the inactive lanes, and the scale.
def masked_gather : SDNode<"ISD::MGATHER",
                           SDTypeProfile<1, 5, [SDTCisVec<0>, SDTCisPtrTy<1>, SDTCisInt<2>, SDTCisSameNumEltsAs<0, 2>,
                                                SDTCisTruthFor<3, 0>, SDTCisSameAs<0, 4>]>>;
// The operands are the value, the base, the signed indices, the mask and the scale.
def masked_scatter : SDNode<"ISD::MSCATTER",
                            SDTypeProfile<0, 5, [SDTCisVec<0>, SDTCisPtrTy<1>, SDTCisInt<2>, SDTCisSameNumEltsAs<0, 2>,
                                                 SDTCisTruthFor<3, 0>]>>;
// These access as many records as a vector has lanes, each with `count` fields. A load takes the address and gives the first
// field, and the others are the further outputs of its instruction. A store takes the fields and then the address. The
// compiler makes them of a long access with shuffles, up to the `MaxFields` of the `TargetTuning`.
class load_fields<int count> : SDNode<"load_fields"#count, SDTypeProfile<1, 1, [SDTCisVec<0>, SDTCisPtrTy<1>]>, [SDNPMayLoad]>;
class store_fields<int count> : SDNode<"store_fields"#count, SDTypeProfile<0, !add(count, 1), [SDTCisPtrTy<count>]>, [SDNPMayStore]>;
def atomic_load : SDNode<"ISD::ATOMIC_LOAD", SDTLoad>;
def atomic_store : SDNode<"ISD::ATOMIC_STORE", SDTStore>;
// The operands are the address, the expected value and the new value. Like the operations below, it gives the old
// value.
def atomic_cmp_swap : SDNode<"ISD::ATOMIC_CMP_SWAP", SDTypeProfile<1, 3, [SDTCisInt<0>, SDTCisScalar<0>, SDTCisPtrTy<1>,
                                                                          SDTCisSameAs<0, 2>, SDTCisSameAs<0, 3>]>>;
// For an atomic access of a two-word integer, the compiler also looks for a pattern on a vector of two words, with
// `atomic_load`, `atomic_store` or this node.
def atomic_cmp_swap_vector : SDNode<"ISD::ATOMIC_CMP_SWAP", SDTypeProfile<1, 3, [SDTCisVec<0>, SDTCisPtrTy<1>,
                                                                                 SDTCisSameAs<0, 2>, SDTCisSameAs<0, 3>]>>;
def atomic_swap : SDNode<"ISD::ATOMIC_SWAP", SDTAtomic2>;
def atomic_load_add : SDNode<"ISD::ATOMIC_LOAD_ADD", SDTAtomic2>;
def atomic_load_sub : SDNode<"ISD::ATOMIC_LOAD_SUB", SDTAtomic2>;
def atomic_load_and : SDNode<"ISD::ATOMIC_LOAD_AND", SDTAtomic2>;
def atomic_load_or : SDNode<"ISD::ATOMIC_LOAD_OR", SDTAtomic2>;
def atomic_load_xor : SDNode<"ISD::ATOMIC_LOAD_XOR", SDTAtomic2>;
def atomic_load_nand : SDNode<"ISD::ATOMIC_LOAD_NAND", SDTAtomic2>;
def atomic_load_min : SDNode<"ISD::ATOMIC_LOAD_MIN", SDTAtomic2>;
def atomic_load_max : SDNode<"ISD::ATOMIC_LOAD_MAX", SDTAtomic2>;
def atomic_load_umin : SDNode<"ISD::ATOMIC_LOAD_UMIN", SDTAtomic2>;
def atomic_load_umax : SDNode<"ISD::ATOMIC_LOAD_UMAX", SDTAtomic2>;
def atomic_fence : SDNode<"ISD::ATOMIC_FENCE", SDTNone>;
// The operands are the address, whether it will be written, the locality, and whether it is data rather than code.
def prefetch : SDNode<"ISD::PREFETCH", SDTypeProfile<0, 4, [SDTCisPtrTy<0>]>>;

//===--- Control ---===//

def br : SDNode<"ISD::BR", SDTypeProfile<0, 1, []>>;
// Jumps if the boolean operand is true.
def brcond : SDNode<"ISD::BRCOND", SDTypeProfile<0, 2, [SDTCisInt<0>, SDTCisScalar<0>]>>;
def brind : SDNode<"ISD::BRIND", SDTPtrOperand>;
// The arguments and results of these three are in the registers that the calling convention names.
def call : SDNode<"ISD::CALL", SDTPtrOperand>;
def tailcall : SDNode<"ISD::TAIL_CALL", SDTPtrOperand>;
def retflag : SDNode<"ISD::RET_FLAG", SDTNone>;
def trap : SDNode<"ISD::TRAP", SDTNone>;
def debugtrap : SDNode<"ISD::DEBUGTRAP", SDTNone>;

//===--- Fragments ---===//

// Matches a constant if the hook returns true for its value `Imm`.
class ImmLeaf<ValueType type, code predicate, SDNodeXForm xform = NOOP_SDNodeXForm>
    : PatLeaf<(type imm), predicate, xform>;

// A thread-local variable, by how its address is found. For the last kind, see `DynamicTLS`.
def tls_local_exec : PatLeaf<(globaladdr), [{ return N->getTLSModel() == 4; }]>;
def tls_initial_exec : PatLeaf<(globaladdr), [{ return N->getTLSModel() == 3; }]>;
def tls_dynamic : PatLeaf<(globaladdr), [{ return N->getTLSModel() == 1 || N->getTLSModel() == 2; }]>;

def not : PatFrag<(ops node:$a), (xor node:$a, -1)>;
def ineg : PatFrag<(ops node:$a), (sub 0, node:$a)>;
foreach code_ = ["oeq", "ogt", "oge", "olt", "ole", "one", "o", "uo", "ueq", "ugt", "uge", "ult", "ule", "une",
                 "eq", "gt", "ge", "lt", "le", "ne"] in
  def "set"#code_ : PatFrag<(ops node:$a, node:$b), (setcc node:$a, node:$b, !cast<CondCode>("SET"#!toupper(code_)))>;

// Matches the load `op` where the type in memory is narrower than the type of the value.
class NarrowLoad<ValueType type, SDPatternOperator op = load> : PatFrag<(ops node:$address), (op node:$address)> {
  let MemoryVT = type;
}
class NarrowStore<ValueType type, SDPatternOperator op = store>
    : PatFrag<(ops node:$value, node:$address), (op node:$value, node:$address)> {
  let MemoryVT = type;
}
foreach type = [i8, i16, i32] in {
  let IsAnyExtLoad = true in def "extload"#type : NarrowLoad<type>;
  let IsZeroExtLoad = true in def "zextload"#type : NarrowLoad<type>;
  let IsSignExtLoad = true in def "sextload"#type : NarrowLoad<type>;
  def "truncstore"#type : NarrowStore<type>;
}
