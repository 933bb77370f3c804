; A module flag that asks for a protection is an error on a target that does not describe it.
;; error: --target m16
;; has: no `ProtectionFeature` for `indirect_branch_cs_prefix`
!llvm.module.flags = !{!0}
!0 = !{i32 4, !"indirect_branch_cs_prefix", i32 1}
