;; error: --target x86_64
;; has: `cmov` cannot be turned off

define void @nothing() "target-features"="-cmov" {
  ret void
}
