// Advanced SIMD.
def ORRv16i8 : Gives<"orr", "$rn, $rm", FPR128, (ins FPR128:$rn, FPR128:$rm), "rn | rm">, Requires<[HasNEON]> {
  let Inst = {0b01001110101, rm, 0b000111, rn, rd};
}
def : CopyRegister<FPR128, FPR128, [(ORRv16i8 $dst, $src, $src)]>, Requires<[HasNEON]>;
