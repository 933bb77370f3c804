; The file, its assembly and a function without attributes have the extensions that the front end lists.
;; compile: --target riscv64
;; has: .attribute 5, "rv64i2p1_m2p0_zba1p0"
;; has sum: __adddf3
;; object: --target riscv64
;; has: Flags: +0x0\n
;; has: "rv64i2p1_m2p0_zba1p0"
;; has: 4 FUNC .* bare

module asm ".type bare, @function"
module asm "bare: addi a0, a0, 1"
module asm ".size bare, . - bare"

define double @sum(double %a) {
  %sum = fadd double %a, %a
  ret double %sum
}

!llvm.module.flags = !{!0}
!0 = !{i32 6, !"riscv-isa", !1}
!1 = !{!"rv64i2p1_m2p0_zba1p0"}
