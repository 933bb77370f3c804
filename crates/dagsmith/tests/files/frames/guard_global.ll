;; compile: --target x86_64
;; has: __stack_chk_guard
;; lacks: %fs

define void @guarded() sspreq {
  ret void
}

!llvm.module.flags = !{!0}
!0 = !{i32 1, !"stack-protector-guard", !"global"}
