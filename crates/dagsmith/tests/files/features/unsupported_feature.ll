;; error: --target riscv64
;; has: `e` is not supported

define void @nothing() "target-features"="+e" {
  ret void
}
