;; error: --target riscv64
;; has: the ABI `lp64e` is not supported

define void @nothing() {
  ret void
}

!llvm.module.flags = !{!0}
!0 = !{i32 1, !"target-abi", !"lp64e"}
