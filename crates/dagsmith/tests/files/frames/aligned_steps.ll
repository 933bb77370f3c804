; An interrupt may come at any instruction, so the stack pointer is always aligned and never above a saved register.
;; compile: --target riscv64
;; has leaf: addi\s+sp, sp, -16$
;; has saves: ld\s+ra.*\n\s*\.cfi_restore
;; compile: --target m16
;; has leaf: sp, sp, #-4$
;; compile: --target examples/mips.td
;; has leaf: sp, \$?sp, -8$
;; compile: --target examples/msp430.td
;; has leaf: #-4, r1$
;; lacks dynamic: r4, r1\n\s*(add|sub)
;; compile: --target x86_64
;; has leaf: addq\s+\$-8, %rsp
;; run: x86-64 riscv64 aarch64 m16 new msp430 w16 mips rv32im

define i8 @leaf(i16 %i) noredzone {
  %bytes = alloca [3 x i8], align 1
  %at = getelementptr i8, ptr %bytes, i16 %i
  store volatile i8 7, ptr %at
  %value = load volatile i8, ptr %at
  ret i8 %value
}

define i8 @saves(i16 %i) {
  %value = call i8 @leaf(i16 %i)
  ret i8 %value
}

define i8 @dynamic(i16 %n, i8 %kept) {
  %bytes = alloca i8, i16 %n
  store volatile i8 %kept, ptr %bytes
  %value = call i8 @saves(i16 1)
  %sum = add i8 %value, %kept
  ret i8 %sum
}

define i32 @main() {
  %sum = call i8 @dynamic(i16 5, i8 2)
  %wrong = icmp ne i8 %sum, 9
  %status = zext i1 %wrong to i32
  ret i32 %status
}
