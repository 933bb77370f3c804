; Code for fixed addresses reaches symbols by their distance, and one that may be missing through its slot.
;; compile: --target riscv64 --relocation-model static
;; lacks: %hi\(
;; has: %pcrel_hi\(counter\)
;; has: %got_pcrel_hi\(optional\)
;; error: --target m16
;; has: no code model `medium`
;; has: medany.ll:18:
@counter = dso_local global i32 0
@optional = extern_weak global i32

define ptr @f() {
  store i32 1, ptr @counter
  ret ptr @optional
}

!llvm.module.flags = !{!0}
!0 = !{i32 1, !"Code Model", i32 3}
