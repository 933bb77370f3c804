; A kernel brings its own thunks, and patches the branches to them.
;; compile: --target x86_64
;; has call: cs\s+callq\s+__x86_indirect_thunk_r11
;; has call: cs\s+jmp\s+__x86_return_thunk
;; lacks: ^\s+ret|^__(x86|llvm)
;; error: --target m16
;; has: the target feature `retpoline-external-thunk` is not supported

define void @call(ptr %f) fn_ret_thunk_extern "target-features"="+retpoline-external-thunk" {
  call void %f()
  ret void
}

!llvm.module.flags = !{!0, !1}
!0 = !{i32 4, !"indirect_branch_cs_prefix", i32 1}
!1 = !{i32 4, !"function_return_thunk_extern", i32 1}
