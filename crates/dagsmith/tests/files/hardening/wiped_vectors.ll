; `_mm256_zeroall` wipes the registers, and the values that are still needed survive it.
;; run: avx2
;; compile: --target x86_64 --cpu haswell
;; has main: vzeroall

@one = global double 1.0

define i32 @main() {
  %before = load volatile double, ptr @one
  %twice = fadd double %before, %before
  call void @llvm.x86.avx.vzeroall()
  %is.lost = fcmp une double %twice, 2.0
  %status = zext i1 %is.lost to i32
  ret i32 %status
}
