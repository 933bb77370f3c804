; The runtime narrows infinities and NaNs without asking itself to.
;; run: m16 new mips

@specials = global <2 x double> <double 0xFFF0000000000000, double 0x7FF0000000000001>

define i32 @main() {
  %both = load volatile <2 x double>, ptr @specials
  %singles = fptrunc <2 x double> %both to <2 x float>
  %halves = fptrunc <2 x double> %both to <2 x half>
  %brains = fptrunc <2 x float> %singles to <2 x bfloat>
  %half.bits = bitcast <2 x half> %halves to <2 x i16>
  %brain.bits = bitcast <2 x bfloat> %brains to <2 x i16>
  %all = shufflevector <2 x i16> %half.bits, <2 x i16> %brain.bits, <4 x i32> <i32 0, i32 1, i32 2, i32 3>
  %wrong = icmp ne <4 x i16> %all, <i16 u0xFC00, i16 u0x7E00, i16 u0xFF80, i16 u0x7FC0>
  %bad = call i1 @llvm.vector.reduce.or(<4 x i1> %wrong)
  %status = zext i1 %bad to i32
  ret i32 %status
}
