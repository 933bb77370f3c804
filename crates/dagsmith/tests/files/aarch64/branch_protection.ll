; `-mbranch-protection=standard` marks where branches may arrive, and signs the return addresses that are stored.
;; run: aarch64 armv8.5
;; code: --target aarch64
;; has leaf: ^(leaf:\n)?bti c
;; lacks leaf: paciasp
;; has choose: bti j
;; has main: paciasp(.|\n)*autiasp\nret
;; compile: --target aarch64
;; has: \.cfi_negate_ra_state
;; object: --target aarch64
;; has: AArch64 feature: BTI, PAC
;; error: --target riscv64
;; has: branch-target-enforcement
;; edit: a_key => b_key
;; error: --target aarch64
;; has: b_key

define i32 @leaf(i32 %x) #0 {
  ret i32 %x
}

define i32 @choose(ptr %to) #0 {
  indirectbr ptr %to, [label %one, label %other]
one:
  ret i32 0
other:
  ret i32 2
}

@places = global [2 x ptr] [ptr blockaddress(@choose, %one), ptr blockaddress(@choose, %other)]
@callee = global ptr @leaf

define i32 @main() #0 {
  %to = load volatile ptr, ptr @places
  %x = call i32 @choose(ptr %to)
  %f = load volatile ptr, ptr @callee
  %r = call i32 %f(i32 %x)
  ret i32 %r
}

attributes #0 = { uwtable "branch-target-enforcement" "sign-return-address"="non-leaf" "sign-return-address-key"="a_key" }

!llvm.module.flags = !{!0, !1}
!0 = !{i32 8, !"branch-target-enforcement", i32 1}
!1 = !{i32 8, !"sign-return-address", i32 1}
