;; compile: --target x86_64
;; has: %gs:canary\(%rip\)

@canary = external hidden global i64

define void @guarded() sspreq {
  ret void
}

!llvm.module.flags = !{!0, !1}
!0 = !{i32 1, !"stack-protector-guard-reg", !"gs"}
!1 = !{i32 1, !"stack-protector-guard-symbol", !"canary"}
