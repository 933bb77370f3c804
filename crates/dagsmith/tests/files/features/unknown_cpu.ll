;; error: --target x86_64
;; has: unknown CPU `znver99`

define void @nothing() "target-cpu"="znver99" {
  ret void
}
