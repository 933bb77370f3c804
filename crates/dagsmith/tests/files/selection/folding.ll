; Addresses, loads and flags are folded into their users, but no load moves past a store.
;; code: --target x86_64
;; snapshot:
;; code: --target riscv64
;; snapshot:

define void @count(ptr %table, i64 %i) {
  %p = getelementptr [4 x i32], ptr %table, i64 1, i64 %i
  %old = load i32, ptr %p
  %new = add i32 %old, 3
  store i32 %new, ptr %p
  ret void
}
define i32 @clamp(ptr %p, i32 %x) {
  %byte = load i8, ptr %p
  %is = icmp eq i8 %byte, 10
  %y = udiv i32 %x, 10
  %r = select i1 %is, i32 %y, i32 %x
  ret i32 %r
}
define i32 @stale(ptr %p, ptr %q, i32 %x) {
  %v = load i32, ptr %p
  store i32 0, ptr %q
  %r = add i32 %v, %x
  ret i32 %r
}
