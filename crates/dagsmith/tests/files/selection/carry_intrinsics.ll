; The carry of one link stays in the flags for the next, and is saved where something else reads it too.
;; run: x86-64
;; compile: --cpu x86-64
;; count chain: 1 set
;; lacks chain: addb
;; has shared: addb

define i8 @chain(ptr %sum, ptr %a, i64 %b) noinline {
  %a1 = getelementptr i64, ptr %a, i64 1
  %sum1 = getelementptr i64, ptr %sum, i64 1
  %x0 = load i64, ptr %a
  %r0 = call { i8, i64 } @llvm.x86.addcarry.64(i8 0, i64 %b, i64 %x0)
  %c0 = extractvalue { i8, i64 } %r0, 0
  %s0 = extractvalue { i8, i64 } %r0, 1
  store i64 %s0, ptr %sum
  %x1 = load i64, ptr %a1
  %r1 = call { i8, i64 } @llvm.x86.addcarry.64(i8 %c0, i64 %b, i64 %x1)
  %c1 = extractvalue { i8, i64 } %r1, 0
  %s1 = extractvalue { i8, i64 } %r1, 1
  store i64 %s1, ptr %sum1
  ret i8 %c1
}

; Gives both borrows, and the upper difference above them.
define i32 @shared(i8 %in, i32 %a, i32 %b) noinline {
  %r0 = call { i8, i32 } @llvm.x86.subborrow.32(i8 %in, i32 %a, i32 %b)
  %c0 = extractvalue { i8, i32 } %r0, 0
  %r1 = call { i8, i32 } @llvm.x86.subborrow.32(i8 %c0, i32 %b, i32 %a)
  %c1 = extractvalue { i8, i32 } %r1, 0
  %d1 = extractvalue { i8, i32 } %r1, 1
  %both = add i8 %c0, %c1
  %wide = zext i8 %both to i32
  %high = shl i32 %d1, 8
  %all = or i32 %high, %wide
  ret i32 %all
}

@a = constant [2 x i64] [i64 -1, i64 -3]

define i32 @main() {
  %sum = alloca i128
  %carry = call i8 @chain(ptr %sum, ptr @a, i64 2)
  %total = load i128, ptr %sum
  %equal = call i32 @shared(i8 2, i32 5, i32 5)
  %less = call i32 @shared(i8 0, i32 5, i32 7)
  %wrong0 = icmp ne i8 %carry, 1
  %wrong1 = icmp ne i128 %total, 1
  %wrong2 = icmp ne i32 %equal, -254
  %wrong3 = icmp ne i32 %less, 257
  %first = or i1 %wrong0, %wrong1
  %second = or i1 %wrong2, %wrong3
  %wrong = or i1 %first, %second
  %status = zext i1 %wrong to i32
  ret i32 %status
}
