;; error: --target x86_64
;; has: unknown target feature `ssse2`

define void @nothing() "target-features"="-ssse2" {
  ret void
}
