; Tail calls between `tailcc` functions are jumps, whether their arguments on the stack grow, shrink or change places.
;; with: check.ll
;; run: x86-64
;; code: --target x86_64
;; has plain: (?s)addq \$8, %rsp\nretq
;; has long: (?s)addq \$24, %rsp\nretq
;; lacks few: call
;; lacks many: call
;; edit: noinline => noinline "frame-pointer"="all"
;; run: x86-64

declare void @check(i64, i64)

define tailcc i64 @plain(i64 %a) noinline {
  ret i64 %a
}

define tailcc i64 @long(i64, i64, i64, i64, i64, i64, i64 %a, i64 %b) noinline {
  %difference = sub i64 %a, %b
  ret i64 %difference
}

define tailcc i64 @swap(i64, i64, i64, i64, i64, i64, i64 %a, i64 %b) noinline {
  %r = musttail call tailcc i64 @long(i64 0, i64 0, i64 0, i64 0, i64 0, i64 0, i64 %b, i64 %a)
  ret i64 %r
}

define tailcc i64 @many(i64 %n, i64 %a, i64, i64, i64, i64, i64 %g, i64 %h, i64 %i, ptr byval([3 x i64]) %block) noinline {
  %last = getelementptr i64, ptr %block, i64 2
  %j = load i64, ptr %last
  %ai = add i64 %a, %i
  %sum = add i64 %ai, %j
  %r = tail call tailcc i64 @few(i64 %n, i64 %sum)
  ret i64 %r
}

@block = constant [3 x i64] [i64 1, i64 2, i64 4]

define tailcc i64 @few(i64 %n, i64 %sum) noinline {
  %done = icmp eq i64 %n, 0
  br i1 %done, label %out, label %on
on:
  %m = sub i64 %n, 1
  %r = musttail call tailcc i64 @many(i64 %m, i64 %sum, i64 0, i64 0, i64 0, i64 0, i64 0, i64 0, i64 3, ptr byval([3 x i64]) @block)
  ret i64 %r
out:
  ret i64 %sum
}

; It has saved registers and an aligned object below the room for its callee's arguments.
define tailcc i64 @busy(i64 %a, i64 %b) noinline {
  %object = alloca i64, align 64
  store volatile i64 %b, ptr %object
  %x = call tailcc i64 @plain(i64 %a)
  %y = load volatile i64, ptr %object
  %sum = add i64 %x, %a
  %r = musttail call tailcc i64 @swap(i64 0, i64 0, i64 0, i64 0, i64 0, i64 0, i64 %y, i64 %sum)
  ret i64 %r
}

define i32 @main() {
  %before = call ptr @llvm.stacksave()
  %sum = call tailcc i64 @few(i64 3000000, i64 0)
  call void @check(i64 %sum, i64 21000000)
  %swapped = call tailcc i64 @swap(i64 0, i64 0, i64 0, i64 0, i64 0, i64 0, i64 1, i64 10)
  call void @check(i64 %swapped, i64 9)
  %busy = call tailcc i64 @busy(i64 50, i64 1)
  call void @check(i64 %busy, i64 99)
  %after = call ptr @llvm.stacksave()
  %moved = icmp ne ptr %before, %after
  %status = zext i1 %moved to i32
  ret i32 %status
}
