; A slot takes an earlier instruction, or a harmless one from a successor, and never what could trap on the other path.
;; with: check.ll
;; run: mips delay-slots
;; code: --target examples/mips.td
;; has sum: jr \$ra\naddu \$v0
;; has passes: jal sum\n(addiu|move) \$a[01]
;; has passes: jr \$ra\naddiu \$sp
;; has guarded: b(eq|ne) .*\nnop
;; lacks total: nop
;; compile: --target examples/mips.td
;; assemble: --target examples/mips.td

@numbers = global [4 x i32] [i32 1, i32 20, i32 300, i32 4000]

declare void @check(i64, i64)

define i32 @sum(i32 %a, i32 %b) noinline {
  %sum = add i32 %a, %b
  ret i32 %sum
}

define i32 @passes() noinline {
  %sum = call i32 @sum(i32 3, i32 4)
  %more = add i32 %sum, 1
  ret i32 %more
}

define void @guarded(ptr %from, ptr %unless, ptr %to) noinline {
  %is_missing = icmp eq ptr %from, %unless
  br i1 %is_missing, label %done, label %read
read:
  %value = load i32, ptr %from
  store i32 %value, ptr %to
  br label %done
done:
  ret void
}

define i32 @total(ptr %start, ptr %end) noinline {
entry:
  br label %loop
loop:
  %at = phi ptr [%start, %entry], [%next, %loop]
  %before = phi i32 [0, %entry], [%after, %loop]
  %number = load i32, ptr %at
  %after = add i32 %before, %number
  %next = getelementptr i32, ptr %at, i32 1
  %is_last = icmp eq ptr %next, %end
  br i1 %is_last, label %done, label %loop
done:
  %odd = or i32 %after, 2
  ret i32 %odd
}

define i32 @main() {
  %eight = call i32 @passes()
  %first = zext i32 %eight to i64
  call void @check(i64 %first, i64 8)
  call void @guarded(ptr inttoptr (i32 -1 to ptr), ptr inttoptr (i32 -1 to ptr), ptr @numbers)
  %total = call i32 @total(ptr @numbers, ptr getelementptr (i32, ptr @numbers, i32 4))
  %second = zext i32 %total to i64
  call void @check(i64 %second, i64 4323)
  ret i32 0
}
