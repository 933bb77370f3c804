; An overload that no instruction has is an error, even where widening its operands would give one.
;; error: --target aarch64
;; has: does not support the intrinsic `llvm.aarch64.neon.sqadd.i16`
;; edit: neon.sqadd.i16(i16 %a, i16 %a) => crypto.aesmc(<16 x i8> %v)
;; edit: %r = call i16 => %r = call <16 x i8>
;; edit: store i16 => store <16 x i8>
;; error: --target aarch64
;; has: aesmc

define void @f(i16 %a, <16 x i8> %v, ptr %to) {
  %r = call i16 @llvm.aarch64.neon.sqadd.i16(i16 %a, i16 %a)
  store i16 %r, ptr %to
  ret void
}
