; Bit masks, small floats, extended registers and conditional compares.
;; code: --target aarch64
;; has mask: and x0, x0, #0xff00ff00ff00ff00
;; has no_mask: movk
;; has small: fmov d0, #-1\.25
;; has indexed: ldr w0, \[x0, w1, sxtw #2\]
;; has field: ubfx w0, w0, #3, #5
;; has both: cmp .*\nccmp .*\ncsel
;; compile: --target aarch64
;; assemble: --target aarch64

define i64 @mask(i64 %x) {
  %r = and i64 %x, u0xff00ff00ff00ff00
  ret i64 %r
}

define i64 @no_mask(i64 %x) {
  %r = and i64 %x, u0x1234000056780000
  ret i64 %r
}

define double @small() {
  ret double -1.25
}

define i32 @indexed(ptr %p, i32 %i) {
  %at = getelementptr i32, ptr %p, i32 %i
  %r = load i32, ptr %at
  ret i32 %r
}

define i32 @field(i32 %x) {
  %high = lshr i32 %x, 3
  %r = and i32 %high, 31
  ret i32 %r
}

define i64 @both(i32 %a, i64 %b, i64 %x, i64 %y) {
  %one = icmp eq i32 %a, 1
  %other = icmp sgt i64 %b, 9
  %c = and i1 %one, %other
  %r = select i1 %c, i64 %x, i64 %y
  ret i64 %r
}
