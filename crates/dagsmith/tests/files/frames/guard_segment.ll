;; compile: --target x86_64
;; has: %gs:24
;; error: --target riscv64
;; has: no reserved register called `gs`

define void @guarded() sspreq {
  ret void
}

!llvm.module.flags = !{!0, !1}
!0 = !{i32 1, !"stack-protector-guard-reg", !"gs"}
!1 = !{i32 1, !"stack-protector-guard-offset", i32 24}
