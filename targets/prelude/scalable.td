// Scalable vectors, whose number of lanes only the running CPU knows: that of their type, times `vscale`.
//
// A register class with such a type is scalable, and its size counts `vscale` times too. Vectors of fixed length need
// classes of their own, which may have the same registers. The compiler splits a longer vector into legal ones, and
// loops over the lanes for what has neither a pattern nor an expansion.

foreach lanes = [1, 2, 4, 8, 16, 32, 64] in
  let Scalable = true in {
    foreach width = [1, 8, 16, 32, 64] in
      def "nxv"#lanes#"i"#width : ValueType<"int", width, lanes>;
    foreach width = [16, 32, 64] in
      def "nxv"#lanes#"f"#width : ValueType<"float", width, lanes>;
    def "nxv"#lanes#"bf16" : ValueType<"bfloat", 16, lanes>;
  }

//===--- Counting lanes. A count has the type of a pointer. ---===//

// `vscale` times the operand, which is a constant. A pattern must cover the constant 1.
def vscale : SDNode<"ISD::VSCALE", SDTypeProfile<1, 1, [SDTCisPtrTy<0>, SDTCisPtrTy<1>]>>;
// How many lanes a loop does next, if the first operand is how many are left. The second is a constant, the lanes of its
// vectors where `vscale` is 1. If fewer than two rounds are left, the result may be as low as half of them.
def vector_length : SDNode<"ISD::VECTOR_LENGTH", SDTypeProfile<1, 2, [SDTCisPtrTy<0>, SDTCisPtrTy<1>, SDTCisPtrTy<2>]>>;
// 0, 1, 2 and so on. Every legal vector of integers needs a pattern for it.
def step_vector : SDNode<"ISD::STEP_VECTOR", SDTypeProfile<1, 0, [SDTCisVec<0>, SDTCisInt<0>]>>;
// The mask of as many first lanes as the operand says, which is at most all, and is never the constant 0. The mask of
// `llvm.vp.*` is this for its length, or `(and mask, (lanes_below length))`. A pattern may always take in either.
def lanes_below : SDNode<"ISD::LANES_BELOW", SDTypeProfile<1, 1, [SDTCisVec<0>, SDTCisInt<0>, SDTCisPtrTy<1>]>>;
// The mask of the lanes whose number, added to the first operand without wrapping, is below the second.
def active_lane_mask : SDNode<"ISD::GET_ACTIVE_LANE_MASK",
                              SDTypeProfile<1, 2, [SDTCisVec<0>, SDTCisInt<0>, SDTCisPtrTy<1>, SDTCisPtrTy<2>]>>;
// How many lanes of a mask are on.
def count_lanes : SDNode<"ISD::COUNT_LANES", SDTypeProfile<1, 1, [SDTCisPtrTy<0>, SDTCisVec<1>, SDTCisInt<1>]>>;

// In a result, `(needed_lanes REGISTER)` is a register with the number of first lanes of the pattern's value that
// anything reads. It is `REGISTER` if that may be all. The operands of a lane-wise node hold just as many for sure, so
// if any pattern uses it, those for divisions that can trap must too.
def needed_lanes;

//===--- Moving lanes ---===//

// `concat_vectors` and `extract_subvector` are asked only for halves. The first lane of a scalable part counts `vscale`
// times. A part may also have a fixed length.
def insert_subvector : SDNode<"ISD::INSERT_SUBVECTOR",
                              SDTypeProfile<1, 3, [SDTCisSameAs<0, 1>, SDTCisSubVecOfVec<2, 0>, SDTCisPtrTy<3>]>>;
def vector_reverse : SDNode<"ISD::VECTOR_REVERSE", SDTypeProfile<1, 1, [SDTCisVec<0>, SDTCisSameAs<0, 1>]>>;
// The lanes of two vectors in a row, from the one that the third operand names. That is at most the count of one vector.
def vector_splice : SDNode<"ISD::VECTOR_SPLICE",
                           SDTypeProfile<1, 3, [SDTCisVec<0>, SDTCisSameAs<0, 1>, SDTCisSameAs<0, 2>, SDTCisPtrTy<3>]>>;
def SDTTwoVectorsToOne : SDTypeProfile<1, 2, [SDTCisVec<0>, SDTCisSameAs<0, 1>, SDTCisSameAs<0, 2>]>;
// The low and the high half of the lanes of two vectors, taken in turn. A type that has one must have both.
def interleave_low : SDNode<"ISD::INTERLEAVE_LOW", SDTTwoVectorsToOne>;
def interleave_high : SDNode<"ISD::INTERLEAVE_HIGH", SDTTwoVectorsToOne>;
// Every other lane of two vectors in a row. A type that has one must have both.
def deinterleave_even : SDNode<"ISD::EVEN_LANES", SDTTwoVectorsToOne>;
def deinterleave_odd : SDNode<"ISD::ODD_LANES", SDTTwoVectorsToOne>;
// Adds the lanes of the second operand to the first, one after another.
let Joins = "FADD" in
  def vecreduce_seq_fadd : SDNode<"ISD::VECREDUCE_SEQ", SDTypeProfile<1, 2, [SDTCisSameAs<0, 1>, SDTCisEltOfVec<0, 2>]>>;

//===--- Memory. These take vectors of fixed length too. ---===//

// The operands are the address, the bytes from each lane to the next, the mask, and the value of the inactive lanes.
def strided_load : SDNode<"ISD::STRIDED_LOAD", SDTypeProfile<1, 4, [SDTCisVec<0>, SDTCisPtrTy<1>, SDTCisPtrTy<2>,
                                                                    SDTCisTruthFor<3, 0>, SDTCisSameAs<0, 4>]>>;
// The operands are the value, the address, the bytes from each lane to the next, and the mask.
def strided_store : SDNode<"ISD::STRIDED_STORE",
                           SDTypeProfile<0, 4, [SDTCisVec<0>, SDTCisPtrTy<1>, SDTCisPtrTy<2>, SDTCisTruthFor<3, 0>]>>;

// `segment_load2` to `segment_load8` take an address and a mask. Each active lane reads one record of so many fields. The
// node has the type of one field's vector, and the result of its pattern is an instruction with an output for each, or
// `(ops ...)` with a value for each.
// `segment_store2` to `segment_store8` take a vector for each field, an address and a mask.
foreach count = 2...8 in {
  defvar fields = !dag(ops, !listsplat(node, count), !foreach(n, !range(count), "field"#n));
  defvar place = (ops node:$address, node:$mask);
  defvar loading = SDNode<"ISD::SEGMENT_LOAD", SDTypeProfile<1, 3, [SDTCisVec<0>, SDTCisPtrTy<1>, SDTCisTruthFor<2, 0>]>>;
  defvar storing = SDNode<"ISD::SEGMENT_STORE", SDTypeProfile<0, !add(count, 3),
    [SDTCisVec<0>, SDTCisPtrTy<count>, SDTCisTruthFor<!add(count, 1), 0>] # !foreach(n, !range(1, count), SDTCisSameAs<0, n>)>>;
  def "segment_load"#count : PatFrag<place, (loading node:$address, node:$mask, count)>;
  def "segment_store"#count : PatFrag<!con(fields, place), !setdagop(!con(fields, place, (ops count)), storing)>;
}

//===--- Frames ---===//
//
// A frame with scalable vectors has a frame pointer and needs a `ScratchRegister`. In the `SpillRegister` and the
// `ReloadRegister` of a scalable class, `$offset` counts whole registers. If they leave it out, it is 0.

// Sets `$dst` to the address `$src` plus `$imm` times the size of a register of a scalable class. Either register may be
// the scratch register. If no sequence accepts the amount, it is added in several steps. The frame has saved the link
// register, so the sequence may overwrite that if it is not allocatable.
class AddScalable<RegisterClass unit, list<dag> steps> : Sequence<steps> {
  // The class.
  RegisterClass Unit = unit;
}

// A loop that adds `$step`, which is negative, to the stack pointer and touches the stack there, until it is no longer
// above the register `$bottom`. If `$step` does not fit its operand, it is halved. Only `probe-stack` needs it.
class ProbeStackDownTo<list<dag> steps> : Sequence<steps>;
