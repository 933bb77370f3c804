; What is extended, equal or in place already is not made so again.
;; with: check.ll
;; run: x86-64 riscv64 aarch64
;; code: --target riscv64
;; lacks joined: zext.b|255
;; lacks chosen: zext.b|andi
;; has both_ways: lwu
;; lacks both_ways: srli
;; lacks flag: li a\d, 0
;; count zeros: 1 lbu
;; count ones: 1 mul
;; lacks passed_on: mv a0, s\d\n(.*\n)*call first
;; code: --target x86_64
;; lacks passed_on: %rdi\n(.*\n)*callq first

declare void @check(i64, i64)

@pair = global [2 x i8] c"\F0\05"
@word = global i32 -2

define i64 @joined(ptr %p, i1 %is_first) noinline {
  br i1 %is_first, label %first, label %second
first:
  %a = load volatile i8, ptr %p
  br label %join
second:
  %q = getelementptr i8, ptr %p, i64 1
  %b = load volatile i8, ptr %q
  br label %join
join:
  %byte = phi i8 [%a, %first], [%b, %second]
  %wide = zext i8 %byte to i64
  ret i64 %wide
}

define i64 @chosen(ptr %p) noinline {
  %q = getelementptr i8, ptr %p, i64 1
  %a = load i8, ptr %p
  %b = load i8, ptr %q
  %larger = call i8 @llvm.umax.i8(i8 %a, i8 %b)
  %wide = zext i8 %larger to i64
  ret i64 %wide
}

define i64 @both_ways(ptr %p) noinline {
  %x = load i32, ptr %p
  %more = add i32 %x, 1
  store i32 %more, ptr %p
  %wide = zext i32 %x to i64
  ret i64 %wide
}

define i64 @flag(i64 %flag, ptr %p) noinline {
entry:
  %is_clear = icmp eq i64 %flag, 0
  br i1 %is_clear, label %join, label %set
set:
  %other = load volatile i64, ptr %p
  br label %join
join:
  %result = phi i64 [0, %entry], [%other, %set]
  ret i64 %result
}

define i64 @zeros(i64 %x) noinline {
  %count = call i64 @llvm.cttz.i64(i64 %x, i1 true)
  ret i64 %count
}

define i64 @ones(i64 %x) noinline {
  %count = call i64 @llvm.ctpop.i64(i64 %x)
  ret i64 %count
}

define void @first(i64 %x) noinline { ret void }

define i64 @passed_on(i64 %x) noinline {
  call void @first(i64 %x)
  ret i64 %x
}

define i32 @main() {
entry:
  %joined = call i64 @joined(ptr @pair, i1 true)
  call void @check(i64 %joined, i64 240)
  %chosen = call i64 @chosen(ptr @pair)
  call void @check(i64 %chosen, i64 240)
  %both = call i64 @both_ways(ptr @word)
  call void @check(i64 %both, i64 4294967294)
  %flag = call i64 @flag(i64 0, ptr null)
  call void @check(i64 %flag, i64 0)
  %passed = call i64 @passed_on(i64 7)
  call void @check(i64 %passed, i64 7)
  br label %loop
loop:
  %bit = phi i64 [0, %entry], [%next, %loop]
  %x = shl i64 -1, %bit
  %zeros = call i64 @zeros(i64 %x)
  call void @check(i64 %zeros, i64 %bit)
  %low = trunc i64 %x to i32
  %low_zeros = call i32 @llvm.cttz.i32(i32 %low, i1 false)
  %found = zext i32 %low_zeros to i64
  %wanted = call i64 @llvm.umin.i64(i64 %bit, i64 32)
  call void @check(i64 %found, i64 %wanted)
  %ones = call i64 @ones(i64 %x)
  %rest = sub i64 64, %bit
  call void @check(i64 %ones, i64 %rest)
  %next = add i64 %bit, 1
  %done = icmp eq i64 %next, 64
  br i1 %done, label %exit, label %loop
exit:
  ret i32 0
}
