; An aggregate is not taken apart into any number of values.
;; error: --target x86_64
;; has: aggregate values
;; has: huge_aggregate\.ll:8:
;; snapshot:

define void @f(ptr %p) {
  load [100000 x i8], ptr %p
  ret void
}
