;; compile: --target riscv64
;; has: ld\s+\w+, 24\(tp\)

define void @guarded() sspreq {
  ret void
}

!llvm.module.flags = !{!0, !1, !2}
!0 = !{i32 1, !"stack-protector-guard", !"tls"}
!1 = !{i32 1, !"stack-protector-guard-reg", !"tp"}
!2 = !{i32 1, !"stack-protector-guard-offset", i32 24}
