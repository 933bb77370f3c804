;; error: --target riscv64
;; has: the ABI `lp64d` needs the feature `d`

define void @nothing() "target-cpu"="generic-rv64" "target-features"="+f" {
  ret void
}

!llvm.module.flags = !{!0}
!0 = !{i32 1, !"target-abi", !"lp64d"}
