; Nothing says what this routine takes.
;; error: --target x86_64
;; has: what arguments the profiler `mine` takes

define void @f() "instrument-function-entry-inlined"="mine" {
  ret void
}
