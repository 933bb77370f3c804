; On RISC-V Linux, libgcc's __clear_cache does nothing. Any flags but 0 and 1 make the kernel refuse.
;; run: x86-64 riscv64 aarch64
;; compile: --target riscv64
;; has flush: li\s+a2, 0
;; has flush: __riscv_flush_icache
;; compile: --target x86_64
;; lacks: flush_icache

@code = global [64 x i8] zeroinitializer

define void @flush(ptr %start, ptr %end, i64 %junk) {
  call void @llvm.clear_cache(ptr %start, ptr %end)
  ret void
}

define i32 @main() {
  call void @flush(ptr @code, ptr getelementptr (i8, ptr @code, i64 64), i64 -1)
  ret i32 0
}
