; The GNU assembler makes `.comment` itself, and its older versions do not know the parts of `a` and `c`.
;; compile: --target riscv64
;; has: \.ident\s+"a front end"
;; has: "rv64i2p1_a2p1_c2p0_zba1p0"

!llvm.ident = !{!0}
!llvm.module.flags = !{!1}
!0 = !{!"a front end"}
!1 = !{i32 6, !"riscv-isa", !2}
!2 = !{!"rv64i2p1_a2p1_c2p0_zaamo1p0_zalrsc1p0_zca1p0_zba1p0"}
