; `kcfi` lets a call of the right type through, and traps at any other.
;; run: x86-64 riscv64 aarch64
;; compile: --target x86_64
;; has: __cfi_next:(\s+nop){11}\s+movl\s+\$2147483647, %eax
;; has call: movl\s+\$-2147483647, %r10d\s+addl\s+-4\(%r11\), %r10d
;; has: \.section\s+\.kcfi_traps,"ao"
;; lacks direct: r10d
;; error: --target m16
;; has: no `TypeCheckedForm`

define i32 @next(i32 %x) !kcfi_type !1 {
  %r = add i32 %x, 1
  ret i32 %r
}

define i32 @other(i32 %x) !kcfi_type !2 {
  ret i32 0
}

define i32 @call(ptr %f, i32 %x) {
  %r = call i32 %f(i32 %x) [ "kcfi"(i32 2147483647) ]
  ret i32 %r
}

define i32 @tail(ptr %slot, i32 %x) {
  %f = load ptr, ptr %slot
  %r = tail call i32 %f(i32 %x) [ "kcfi"(i32 -5) ]
  ret i32 %r
}

define i32 @direct() {
  %r = call i32 @next(i32 0) [ "kcfi"(i32 1) ]
  ret i32 %r
}

!llvm.module.flags = !{!0}
!0 = !{i32 4, !"kcfi", i32 1}
!1 = !{i32 2147483647}
!2 = !{i32 -5}
