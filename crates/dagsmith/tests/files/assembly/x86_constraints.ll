; The constraints and modifiers of kernels and C libraries. Each test sets a bit of the status if it fails.
;; run: x86-64
;; compile: --target x86_64
;; has symbols: incl\s+cells\+8\(%rip\)
;; has shared: addq\s+120\(%rdi\)

@cells = dso_local global [16 x i64] [i64 1, i64 2, i64 3, i64 4, i64 5, i64 6, i64 7, i64 8, i64 9, i64 10, i64 11, i64 12, i64 13, i64 14, i64 15, i64 16]

define i1 @second_bytes(i8 %low, i8 %high) noinline {
  %both = call { i8, i8 } asm "xchgb %al, %ah", "={al},={ah},0,1"(i8 %low, i8 %high)
  %a = extractvalue { i8, i8 } %both, 0
  %b = extractvalue { i8, i8 } %both, 1
  %joined = call i16 asm "movw %cx, $0", "=r,{ch},{cl}"(i8 %a, i8 %b)
  %swapped = call i16 asm "xchgb ${0:b}, ${0:h}", "=Q,0"(i16 %joined)
  %wrong = icmp ne i16 %swapped, u0x1234
  ret i1 %wrong
}

define i1 @pair(i64 %x) noinline {
  %wide = zext i64 %x to i128
  %square = call i128 asm "mulq %rax", "=A,0,~{flags}"(i128 %wide)
  %wrong = icmp ne i128 %square, u0x100000000000000000000
  ret i1 %wrong
}

define i1 @alternatives(i32 %x) noinline {
  %a = call i32 asm "add${0:z} $1, $0", "=r|r,i|r,0|0,~{flags}"(i32 %x, i32 1)
  %b = call i32 asm "add${0:z} $1, %${0:V}", "=r|r,i|r,0|0,~{flags}"(i32 7, i32 %a)
  %wrong = icmp ne i32 %b, 13
  ret i1 %wrong
}

define i1 @stack(double %x, double %y) noinline {
  %difference = call double asm "fsub $2, %st", "={st},0,f"(double %x, double %y)
  %first = call double asm "addsd %xmm0, $0", "=&x,^Yz,0"(double %y, double %difference)
  %wrong = fcmp une double %first, %x
  ret i1 %wrong
}

define i1 @symbols() noinline {
  call void asm "incl $0", "=*m,*m,~{flags}"(ptr elementtype(i32) getelementptr (i8, ptr @cells, i64 8), ptr elementtype(i32) getelementptr (i8, ptr @cells, i64 8))
  %second = call i64 asm sideeffect "movq ${1:a}, $0", "=r,i,~{memory}"(ptr getelementptr (i8, ptr @cells, i64 8))
  %wrong = icmp ne i64 %second, 3
  ret i1 %wrong
}

define i1 @shared(ptr %p) noinline {
  %q = getelementptr i64, ptr %p, i64 15
  %sum = call i64 asm "movq $1, $0; addq $2, $0", "=&r,*m,*m,~{flags}"(ptr elementtype(i64) %p, ptr elementtype(i64) %q)
  %wrong = icmp ne i64 %sum, 17
  ret i1 %wrong
}

; Three registers are left for five operands.
define i1 @crowded(i64 %a, i64 %b, i64 %c) noinline {
  %count = alloca i64
  %sum = call i64 asm "movq $2, $0; addq $3, $0; addq $4, $0; incq $1", "=&r,=*rm,rm,rm,rm,1,~{rax},~{rbx},~{rcx},~{rdx},~{rsi},~{rdi},~{r8},~{r9},~{r10},~{r11},~{r12},~{r13},~{flags}"(ptr elementtype(i64) %count, i64 %a, i64 %b, i64 %c, i64 40)
  %counted = load i64, ptr %count
  %all = add i64 %sum, %counted
  %wrong = icmp ne i64 %all, 47
  ret i1 %wrong
}

define i32 @main() {
  %a = call i1 @second_bytes(i8 u0x12, i8 u0x34)
  %b = call i1 @pair(i64 u0x10000000000)
  %c = call i1 @alternatives(i32 5)
  %d = call i1 @stack(double 7.0, double 2.0)
  %e = call i1 @symbols()
  %f = call i1 @shared(ptr @cells)
  %g = call i1 @crowded(i64 1, i64 2, i64 3)
  %1 = insertelement <8 x i1> zeroinitializer, i1 %a, i32 0
  %2 = insertelement <8 x i1> %1, i1 %b, i32 1
  %3 = insertelement <8 x i1> %2, i1 %c, i32 2
  %4 = insertelement <8 x i1> %3, i1 %d, i32 3
  %5 = insertelement <8 x i1> %4, i1 %e, i32 4
  %6 = insertelement <8 x i1> %5, i1 %f, i32 5
  %7 = insertelement <8 x i1> %6, i1 %g, i32 6
  %bits = bitcast <8 x i1> %7 to i8
  %status = zext i8 %bits to i32
  ret i32 %status
}
