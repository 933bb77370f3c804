; The mask registers are cleared even on a CPU where the compiler keeps no masks in them.
;; compile: --target x86_64
;; has foundation: (kxorw\s+%k\d, %k\d, %k\d\s+){8}
;; has slow_masks: (kxorw\s+%k\d, %k\d, %k\d\s+){8}

define void @foundation() "zero-call-used-regs"="all" "target-features"="+avx512f" {
  ret void
}

define void @slow_masks() "zero-call-used-regs"="all" "target-cpu"="znver4" {
  ret void
}
