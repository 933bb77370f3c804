;; error: --target riscv64
;; has: `a1` is reserved, but it is needed for an argument

define i64 @second(i64 %a, i64 %b) "target-features"="+reserve-x11" {
  ret i64 %b
}
