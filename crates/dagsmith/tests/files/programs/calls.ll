; Arguments and results of every shape, variable arguments, tail calls, and frames that grow.
;; with: check.ll
;; run: loader x86-64 avx2 riscv64 rvv aarch64
;; run: loader --cpu native
; Not every bare machine has a pattern for tail calls.
;; edit: musttail => tail
;; run: m16 msp430 mips rv32im big-endian delay-slots harvard word-counter w16 word-addressed 8-bit accumulator

%block = type { i64, [150 x i16], i8 }
%many = type { i64, i64, i64, i64, i8, [2 x i64] }

declare void @check(i64, i64)

define i64 @weigh(i8 signext %a, i8 zeroext %b, i128 %c, i1 %d, { i16, i64 } %e, i128 %f, i33 %g, <2 x i16> %h) {
  %a2 = sext i8 %a to i64
  %b2 = zext i8 %b to i64
  %cf = xor i128 %c, %f
  %high = lshr i128 %cf, 64
  %c2 = trunc i128 %high to i64
  %e1 = extractvalue { i16, i64 } %e, 1
  %d2 = select i1 %d, i64 %e1, i64 0
  %g2 = sext i33 %g to i64
  %h1 = extractelement <2 x i16> %h, i32 1
  %h2 = zext i16 %h1 to i64
  %s1 = add i64 %a2, %b2
  %s2 = add i64 %s1, %c2
  %s3 = add i64 %s2, %d2
  %s4 = add i64 %s3, %g2
  %s5 = add i64 %s4, %h2
  ret i64 %s5
}

; Too many results for any target's registers.
define %many @spread(i64 %x) {
  %first = insertvalue %many zeroinitializer, i64 %x, 0
  %last = insertvalue %many %first, i64 77, 5, 1
  ret %many %last
}

define i64 @spoil(i64 %x, ptr byval(%block) %copy) {
  %at = getelementptr %block, ptr %copy, i32 0, i32 2
  %old = load i8, ptr %at
  store i8 0, ptr %at
  %wide = zext i8 %old to i64
  %sum = add i64 %wide, %x
  ret i64 %sum
}

define i64 @sum(i16 %count, ...) {
entry:
  %list = alloca [4 x ptr]
  %again = alloca [4 x ptr]
  call void @llvm.va_start(ptr %list)
  call void @llvm.va_copy(ptr %again, ptr %list)
  br label %next
next:
  %left = phi i16 [ %count, %entry ], [ %less, %next ]
  %total = phi i64 [ 0, %entry ], [ %more, %next ]
  %integer = va_arg ptr %again, i64
  %float = va_arg ptr %again, double
  %whole = fptosi double %float to i64
  %both = mul i64 %integer, %whole
  %more = add i64 %total, %both
  %less = add i16 %left, -1
  %done = icmp eq i16 %less, 0
  br i1 %done, label %out, label %next
out:
  ret i64 %more
}

; Rotates arguments that are partly on the stack.
define i64 @spin(i64 %n, i64 %a, i64 %b, i64 %c, i64 %d, i64 %e, i64 %f, i64 %g) {
  %done = icmp eq i64 %n, 0
  br i1 %done, label %out, label %again
again:
  %less = add i64 %n, -1
  %result = musttail call i64 @spin(i64 %less, i64 %b, i64 %c, i64 %d, i64 %e, i64 %f, i64 %g, i64 %a)
  ret i64 %result
out:
  ret i64 %a
}

; What `alloca` takes must survive a call that has arguments on the stack.
define i64 @grow(i32 %count) {
  %top = call ptr @llvm.stacksave()
  %array = alloca i64, i32 %count, align 64
  store i64 5, ptr %array
  %other = call i64 @spin(i64 1, i64 1, i64 2, i64 3, i64 4, i64 5, i64 6, i64 7)
  %kept = load i64, ptr %array
  %address = ptrtoint ptr %array to i64
  %misalignment = and i64 %address, 63
  call void @llvm.stackrestore(ptr %top)
  %both = add i64 %kept, %other
  %all = add i64 %both, %misalignment
  ret i64 %all
}

define i32 @main() sspstrong {
  %1 = call i64 @weigh(i8 -1, i8 -1, i128 u0x30000000000000000, i1 true, { i16, i64 } { i16 1, i64 1000 },
                       i128 u0x70000000000000000, i33 -8, <2 x i16> <i16 1, i16 20000>)
  call void @check(i64 %1, i64 21250)
  %2 = call %many @spread(i64 9)
  %3 = extractvalue %many %2, 0
  %4 = extractvalue %many %2, 5, 1
  call void @check(i64 %3, i64 9)
  call void @check(i64 %4, i64 77)
  %block = alloca %block
  call void @llvm.memset.inline(ptr %block, i8 6, i32 309, i1 false)
  call i64 @spoil(i64 1, ptr byval(%block) %block)
  %6 = call i64 @spoil(i64 1, ptr byval(%block) %block)
  call void @check(i64 %6, i64 7)
  %7 = call i64 (i16, ...) @sum(i16 9, i64 1, double 1.0, i64 2, double 2.0, i64 3, double 3.0, i64 4, double 4.0,
      i64 5, double 5.0, i64 6, double 6.0, i64 7, double 7.0, i64 8, double 8.0, i64 9, double 9.0)
  call void @check(i64 %7, i64 285)
  %8 = call i64 @spin(i64 11, i64 1, i64 2, i64 3, i64 4, i64 5, i64 6, i64 7)
  call void @check(i64 %8, i64 5)
  %9 = call i64 @grow(i32 3)
  call void @check(i64 %9, i64 7)
  ret i32 0
}
