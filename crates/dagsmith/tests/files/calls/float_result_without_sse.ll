;; error: --target x86_64
;; has: f64 cannot be returned: SSE is turned off

define double @one() "target-features"="-sse" {
  ret double 1.0
}
