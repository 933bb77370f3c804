; Zba, Zbb, Zbs and Zicond are used where a function has them.
;; compile: --target riscv64 --cpu rv64gcb_zicond
;; has index: sh3add.uw
;; has bits: cpopw
;; has bits: roriw
;; has bits: andn
;; has single: bset
;; has choice: czero.eqz
;; lacks choice: beqz|bnez
;; compile: --target riscv64 --cpu rv64gc
;; lacks: sh3add|cpop|bset|czero

define ptr @index(ptr %p, i32 %i) {
  %wide = zext i32 %i to i64
  %q = getelementptr i64, ptr %p, i64 %wide
  ret ptr %q
}

define i32 @bits(i32 %a, i32 %b) {
  %count = call i32 @llvm.ctpop.i32(i32 %a)
  %turned = call i32 @llvm.fshl.i32(i32 %b, i32 %b, i32 5)
  %others = xor i32 %turned, -1
  %both = and i32 %count, %others
  ret i32 %both
}

define i64 @single(i64 %a, i64 %n) {
  %bit = shl i64 1, %n
  %set = or i64 %a, %bit
  ret i64 %set
}

define i64 @choice(i64 %c, i64 %a) {
  %holds = icmp ne i64 %c, 0
  %chosen = select i1 %holds, i64 %a, i64 0
  ret i64 %chosen
}
