; Each value of `zero-call-used-regs` clears its registers, and none that holds a result or an argument.
;; run: x86-64 avx2 native riscv64 rvv aarch64 m16 rv32im
;; compile: --target x86_64 --cpu x86-64-v4
;; has all: (?s)fldz.*%k0.*%xmm15.*%xmm31.*%k7.*xorl\s+%r11d, %r11d\s+retq
;; lacks all: xorl\s+%(eax|ebx|ebp|r12d)
;; has all_gpr: xorl\s+%r11d
;; lacks all_gpr: xmm|fldz
;; has all_arg: (?s)%xmm7.*%r9d
;; lacks all_arg: xmm8|r10d|r11d|fldz
;; has all_gpr_arg: xorl\s+%r9d
;; lacks all_gpr_arg: xmm|r11d
;; has used: (?s)xorps\s+%xmm0.*xorl\s+%edi
;; lacks used: r9d|xmm7|fldz
;; has used_gpr: xorl\s+%edi
;; lacks used_gpr: xorps
;; lacks skip: xor
;; compile: --target riscv64 --cpu rv64gcv
;; has all: (?s)ft11.*vmv.v.i\s+v31.*li\s+t6, 0
;; lacks all: (li|mv)\s+(ra|sp|gp|tp|s\d+), (0|zero)
;; has all_gpr_arg: li\s+a7, 0
;; lacks all_gpr_arg: t6|fa0
;; compile: --target m16
;; has all: mvi r3, #0
;; error: --target examples/mips.td
;; has: no `RegisterClearing` for

define i16 @all(i16 %x) "zero-call-used-regs"="all" {
  %r = add i16 %x, 1
  ret i16 %r
}

define i16 @all_gpr(i16 %x, ptr %f) "zero-call-used-regs"="all-gpr" {
  %r = tail call i16 %f(i16 %x)
  ret i16 %r
}

define i64 @all_arg(i64 %x) "zero-call-used-regs"="all-arg" {
  ret i64 %x
}

define void @all_gpr_arg() "zero-call-used-regs"="all-gpr-arg" {
  ret void
}

define i32 @used(i32 %x, float %y) "zero-call-used-regs"="used" {
  %z = bitcast float %y to i32
  %r = add i32 %x, %z
  ret i32 %r
}

define i32 @used_gpr(i32 %x, float %y) "zero-call-used-regs"="used-gpr" {
  %z = bitcast float %y to i32
  %r = sub i32 %x, %z
  ret i32 %r
}

define void @skip() "zero-call-used-regs"="skip" {
  ret void
}

define double @real(double %x) "zero-call-used-regs"="all" {
  ret double %x
}

define i32 @main() "zero-call-used-regs"="used-gpr-arg" {
  %a = call i16 @all_gpr(i16 6, ptr @all)
  %wide = zext i16 %a to i64
  %b = call i64 @all_arg(i64 %wide)
  %narrow = trunc i64 %b to i32
  %c = call i32 @used(i32 %narrow, float 1.0)
  %d = call i32 @used_gpr(i32 %c, float 1.0)
  %e = call double @real(double 2.0)
  %bits = bitcast double %e to i64
  %is_two = icmp eq i64 %bits, u0x4000000000000000
  %wanted = select i1 %is_two, i32 7, i32 0
  %wrong = sub i32 %d, %wanted
  ret i32 %wrong
}
