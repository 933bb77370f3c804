; A front end that names the ABI and no CPU gets only the extensions that it lists.
;; object: --target riscv64
;; has: RVC, soft-float ABI
;; has: "rv64i2p1_m2p0_c2p0"

define void @nothing() "target-features"="+64bit,+c,+m,-zmmul" {
  ret void
}

!llvm.module.flags = !{!0}
!0 = !{i32 1, !"target-abi", !"lp64"}
