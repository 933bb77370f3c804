// Constants and addresses, as patterns see them.

def : UnalignedAccess;

// The instruction with this name.
class Op<string name> { Instruction I = !cast<Instruction>(name); }

def imm32  : PatLeaf<(imm), [{ return isInt<32>(Imm); }]>;
def uimm32 : ImmLeaf<i64, [{ return isUInt<32>(Imm); }]>;
def uimm8  : PatLeaf<(imm), [{ return isUInt<8>(Imm); }]>;
def simm8  : PatLeaf<(imm), [{ return isInt<8>(Imm); }]>;
def uimm16 : PatLeaf<(imm), [{ return isUInt<16>(Imm); }]>;
def simm16 : PatLeaf<(imm), [{ return isInt<16>(Imm); }]>;
// It leaves room for the place of an object in the frame.
def offset : PatLeaf<(imm), [{ return isInt<31>(Imm); }]>;

def nearaddr : PatLeaf<(globaladdr), [{ return N->isNear(); }]>;
def symbol   : PatLeaf<(globaladdr), [{ return Imm == 0 && !N->isFar(); }]>;
// What may be called through a stub, and what must not.
def lazy     : PatLeaf<(globaladdr), [{ return Imm == 0 && !N->isFar() && !N->isNonLazy(); }]>;
def nonlazy  : PatLeaf<(globaladdr), [{ return Imm == 0 && !N->isFar() && N->isNonLazy(); }]>;

// Whatever the upper bits become.
def anyloadi8  : NarrowLoad<i8>;
def anyloadi16 : NarrowLoad<i16>;

// A sum that an address has room for, apart from its displacement.
class Sum<dag shape, dag base, dag index> {
  dag Shape = shape;
  dag Base = base;
  dag Index = index;
}

class WithDisplacement<Sum sum> : Case<(add sum.Shape, offset:$d), !con(sum.Base, (ops $d), sum.Index, (ops zero_reg))>;
class Alone<Sum sum> : Case<sum.Shape, !con(sum.Base, (ops 0), sum.Index, (ops zero_reg))>;

defvar Shifts = [1, 2, 3];
defvar FrameSums =
    !foreach(n, Shifts, Sum<(add frameindex:$b, (shl node:$i, n)), (ops $b), (ops $i, !shl(1, n))>)
  # [Sum<(add frameindex:$b, node:$i), (ops $b), (ops $i, 1)>, Sum<(i64 frameindex:$b), (ops $b), (ops zero_reg, 1)>];
defvar ScaledSums =
    !foreach(n, Shifts, Sum<(add node:$b, (shl node:$i, n)), (ops $b), (ops $i, !shl(1, n))>)
  # !foreach(n, [3, 5, 9], Sum<(mul node:$i, n), (ops $i), (ops $i, !sub(n, 1))>);
defvar OtherSums =
    [Sum<(add node:$b, node:$i), (ops $b), (ops $i, 1)>, Sum<(shl node:$i, 1), (ops $i), (ops $i, 1)>]
  # !foreach(n, [2, 3], Sum<(shl node:$i, n), (ops zero_reg), (ops $i, !shl(1, n))>);
defvar Sums = FrameSums # ScaledSums # OtherSums # [Sum<(i64 node:$b), (ops $b), (ops zero_reg, 1)>];

defvar NearCase = [Case<(i64 nearaddr:$g), (ops RIP, $g, zero_reg, 1, zero_reg)>];
// The constant is further in than the outermost sum.
defvar InnerDisplacements =
    !foreach(n, Shifts, Case<(add (add node:$b, offset:$d), (shl node:$i, n)), (ops $b, $d, $i, !shl(1, n), zero_reg)>);

// LLVM's address spaces for the two segments that can start anywhere.
class Segment<int space> : SDNode<"address_space."#space, SDTypeProfile<1, 1, [SDTCisPtrTy<0>, SDTCisPtrTy<1>]>>;
def gs_address : Segment<256>;
def fs_address : Segment<257>;
def : AddressSpaceInfo<256> { let AsmPrefix = "%gs:"; }
def : AddressSpaceInfo<257> { let AsmPrefix = "%fs:"; }
// A front end's own spaces, the stack segment, and the pointers `__sptr`, `__uptr` and `__ptr64`.
def : AddressSpaceInfo<1, 255>;
def : AddressSpaceInfo<258> { let AsmPrefix = "%ss:"; }
def : AddressSpaceInfo<270> { let Width = 32; let isSigned = true; }
def : AddressSpaceInfo<271> { let Width = 32; }
def : AddressSpaceInfo<272>;
class InSegment<Segment segment, Register register> {
  list<Case> Cases = [Case<(segment offset:$d), (ops zero_reg, $d, zero_reg, 1, register)>,
                      Case<(segment nearaddr:$g), (ops RIP, $g, zero_reg, 1, register)>,
                      Case<(segment node:$b), (ops $b, 0, zero_reg, 1, register)>];
  Case Further = Case<(add (segment node:$b), offset:$d), (ops $b, $d, zero_reg, 1, register)>;
}
defvar SegmentCases = InSegment<gs_address, GS>.Cases # InSegment<fs_address, FS>.Cases;

def SelectAddress : Selector<[InSegment<gs_address, GS>.Further, InSegment<fs_address, FS>.Further]
                             # !foreach(s, Sums, !cast<Case>(WithDisplacement<s>)) # InnerDisplacements # NearCase
                             # SegmentCases # !foreach(s, Sums, !cast<Case>(Alone<s>))>;
def addr : ComplexPattern<iPTR, 5, "SelectAddress", [], [], 0>;

// What `lea` does better than one `add` or `shl`.
defvar Arithmetic = !foreach(s, ScaledSums # OtherSums, !cast<Case>(WithDisplacement<s>))
                  # !foreach(s, ScaledSums, !cast<Case>(Alone<s>));
def SelectSum32 : Selector<Arithmetic>;
def SelectSum64 : Selector<!foreach(s, FrameSums, !cast<Case>(WithDisplacement<s>))
                           # !foreach(s, FrameSums, !cast<Case>(Alone<s>)) # NearCase # Arithmetic>;
def sum32 : ComplexPattern<i32, 5, "SelectSum32", [], [], 12>;
def sum64 : ComplexPattern<i64, 5, "SelectSum64", [], [], 12>;

def : Pat<(i32 sum32:$a), (LEA32r $a)>;
def : Pat<(i64 sum64:$a), (LEA64r $a)>;
def : Pat<(i64 symbol:$g), (MOV64rm RIP, (GOTPCREL $g), zero_reg, 1, zero_reg)>;
