; A machine without a cache, counters or rounding modes drops a prefetch, counts zero, and rounds to the nearest.
;; run: m16
;; code: --target riscv64
;; has main: rdcycle
;; has main: rdtime

@word = global i16 0

define i32 @main() {
  call void @llvm.prefetch.p0(ptr @word, i32 0, i32 3, i32 1)
  %cycles = call i64 @llvm.readcyclecounter()
  %time = call i64 @llvm.readsteadycounter()
  %mode = call i32 @llvm.get.rounding()
  %both = or i64 %cycles, %time
  %low = trunc i64 %both to i32
  %other = xor i32 %mode, 1
  %status = or i32 %low, %other
  ret i32 %status
}
