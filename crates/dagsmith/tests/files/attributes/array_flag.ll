; The value of a module flag may be an array.
;; run: x86-64
define i32 @main() {
  ret i32 0
}

!llvm.module.flags = !{!0}
!0 = !{i32 2, !"SDK Version", [2 x i32] [i32 14, i32 2]}
