; A description that ignores unknown features does not ignore a protection.
;; error: --target m16
;; has: the target feature `reserve-r4` is not supported
define void @f() "target-features"="+hwmult16,+reserve-r4" {
  ret void
}
