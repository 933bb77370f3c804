// What the legalizer cannot learn from patterns: the shape of the vector unit, what an address can hold, and the costs
// of masked accesses.

// A description may have one of these. Without it, every field has its default. The costs are in the units of an
// instruction's `Cost`.
class TargetTuning {
  // The width of the segments within which lanes move cheaply, and within which `segment_permute` works. A wider vector
  // is built and taken apart in halves.
  int SegmentBits = 128;

  // The largest power of two by which an address scales its index at no cost. A gather or scatter gets no larger scale.
  int MaxAddressScale = 8;
  // An offset below this is added to a local symbol at link time, so the sum must be in reach wherever the symbol is.
  int SymbolOffsetReach = 0x1000000;
  // A constant below this moves from an index to the address's offset, although the index is then scaled.
  int ScaledOffsetReach = 0x100000;
  // A constant below this moves from an index to the address's offset, although the index is then extended.
  int ExtendedOffsetReach = 0x100;

  // What one lane costs when a masked access, a gather or a scatter is emulated by scalar accesses.
  int LaneAccessCost = 2;
  // What an emulated lane costs in addition if the mask is not a constant.
  int LaneMaskCost = 2;
  // What an emulated lane costs in addition for each index or stored value that must leave a vector register.
  int LaneExtractCost = 1;
  // The whole cost of a lane of an emulated gather whose inactive lanes borrow the index of an active one.
  int StandInLaneCost = 4;
  // What a gather or scatter instruction costs in addition if the indices must first be widened.
  int IndexWideningCost = 4;
  // An access that costs this much is worth a branch round it for a mask with all lanes on.
  int FullMaskTestCost = 8;
  // A mask with fewer lanes gets no such branch, since it is full by chance too often, unless it marks an array's end.
  int MinTestedLanes = 8;
  // An emulated store of up to this many lanes reads its indices and values again from memory. That takes registers for
  // them all.
  int MaxReadAheadLanes = 8;
  // A gather or scatter with constant indices becomes consecutive accesses and a shuffle if its lanes are spread over at
  // most this many times their own size.
  int MaxStride = 4;
  // The most fields for which there are patterns of `load_fields` and `store_fields`.
  int MaxFields = 0;
  // A vector loop over at most this many arrays gets a pointer for each, in place of its counter. That suits a CPU which
  // steps a pointer more cheaply than it scales an index.
  int VectorLoopPointers = 0;
  // The narrowest indices that gather and scatter instructions are given.
  int MinIndexBits = 32;
  // Emulation keeps at most this many bits of a mask in one integer, so that an immediate can test each of them.
  int MaskWordBits = 32;

  // The bytes of an average instruction, from which the size of a loop is estimated when it is aligned.
  int AverageInstructionBytes = 5;
  // Whether a volatile store that takes two steps starts with the high half, as some devices' wide registers demand. If no
  // store can step its address, the others do too.
  bit StoresHighHalfFirst = false;
  // If this is not 0, an address can hold only the constants from 0 to just below this.
  int DisplacementReach = 0;
  // If this is not 0, an address holds a signed constant of this many bits, and the rest of a larger one is cheaper to
  // make than the whole. Accesses that lie near one another then share the sum of their base and that rest.
  int OffsetBits = 0;
  // If this is not 0, an address adds an unsigned index of this many bits to a symbol more cheaply than it follows a
  // pointer. It must be the width of the ALU. An element of an array that such an index spans is then found in that way.
  int IndexBits = 0;
  // Whether the compiler runs the `Semantics` of the final code, to drop what is already there. It always does if
  // integers come in pairs of registers.
  bit FollowsValues = false;

  // The least and the greatest `vscale` that a CPU with scalable vectors can have. `Semantics` describe the least.
  int MinVScale = 1;
  int MaxVScale = 1024;
}

// The tuning of a description that states none.
def default_target_tuning : TargetTuning;
