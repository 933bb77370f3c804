; Conventions with other registers than C's. The twelve of `preserve_nonecc` include the one that large frames use.
;; with: check.ll
;; run: x86-64 avx2
;; code: --target x86_64 --cpu x86-64-v3
;; has keeps_all: vmovups %ymm15,
;; lacks keeps_all: (?s)callq.*vzeroupper
;; has haskell: movq %r13, \(%rbp\)
;; lacks graal: %r1[45]

declare void @check(i64, i64)

define preserve_nonecc i64 @fourteen(i64 %a0, i64 %a1, i64 %a2, i64 %a3, i64 %a4, i64 %a5, i64 %a6, i64 %a7, i64 %a8, i64 %a9, i64 %a10, i64 %a11, i64 %a12, i64 %a13) noinline "probe-stack"="inline-asm" {
  %large = alloca [100000 x i8]
  store volatile i8 0, ptr %large
  %high = mul i64 %a10, %a11
  %stacked = sub i64 %a13, %a12
  %sum = add i64 %high, %stacked
  ret i64 %sum
}

define void @spoil() noinline {
  call void asm sideeffect "xorps %xmm0, %xmm0; xorps %xmm1, %xmm1; xorl %ecx, %ecx", "~{xmm0},~{xmm1},~{rcx},~{flags}"()
  ret void
}

define preserve_allcc i64 @keeps_all(<4 x i64> %v) noinline {
  call void @spoil()
  %lane = extractelement <4 x i64> %v, i32 3
  ret i64 %lane
}

; The register of a result is not preserved, even if nobody wants the result.
define i64 @ignores_result(ptr %p) noinline {
  %v = load volatile <4 x i64>, ptr %p
  %kept = load volatile i64, ptr %p
  call preserve_allcc i64 @keeps_all(<4 x i64> %v)
  store volatile <4 x i64> %v, ptr %p
  ret i64 %kept
}

define x86_regcallcc { i64, i64 } @in_registers(i64 %a, i64, i64, i64, i64, i64, i64, i64 %h) noinline {
  %changed = call i64 asm "notq $0", "={r12},0"(i64 %h)
  %first = insertvalue { i64, i64 } poison, i64 %a, 0
  %both = insertvalue { i64, i64 } %first, i64 %changed, 1
  ret { i64, i64 } %both
}

define ghccc void @haskell(i64 %base, ptr %sp) {
  store i64 %base, ptr %sp
  ret void
}

define graalcc void @graal(ptr %p) {
  %all = load volatile [16 x i64], ptr %p
  store volatile [16 x i64] %all, ptr %p
  ret void
}

define win64cc double @microsoft(double %named, ...) noinline {
  %list = alloca ptr
  call void @llvm.va_start(ptr %list)
  %a = va_arg ptr %list, double
  %b = va_arg ptr %list, i64
  %c = va_arg ptr %list, i64
  %d = va_arg ptr %list, double
  %na = fadd double %named, %a
  %sum = fadd double %na, %d
  ret double %sum
}

@vector = global <4 x i64> <i64 1, i64 2, i64 3, i64 4>

define i32 @main() {
  %sum = call preserve_nonecc i64 @fourteen(i64 0, i64 1, i64 4, i64 9, i64 16, i64 25, i64 36, i64 49, i64 64, i64 81, i64 100, i64 121, i64 144, i64 169)
  call void @check(i64 %sum, i64 12125)
  %kept = call i64 @ignores_result(ptr @vector)
  call void @check(i64 %kept, i64 1)
  %lane = load i64, ptr getelementptr (i64, ptr @vector, i64 3)
  call void @check(i64 %lane, i64 4)
  %pair = call x86_regcallcc { i64, i64 } @in_registers(i64 1, i64 2, i64 3, i64 4, i64 5, i64 6, i64 7, i64 %lane)
  %second = extractvalue { i64, i64 } %pair, 1
  call void @check(i64 %second, i64 -5)
  call void @check(i64 %lane, i64 4)
  %real = call win64cc double (double, ...) @microsoft(double 1.0, double 20.0, i64 0, i64 0, double 300.0)
  %whole = fptosi double %real to i64
  call void @check(i64 %whole, i64 321)
  ret i32 0
}
