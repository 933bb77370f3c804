; The outputs of `asm goto` hold at its labels too, even those that need instructions after the assembly.
;; run: x86-64

define i32 @outputs(i32 %x, ptr %copy) noinline {
  %both = callbr { i8, i8 } asm "movb $$-3, $0; movl $3, $2; cmpl $$5, $3; jb ${4:l}", "=&r,={@ccc},=*&r,r,!i,~{flags}"(ptr elementtype(i32) %copy, i32 %x)
          to label %end [label %below]
below:
  br label %end
end:
  %way = phi i32 [ 100, %0 ], [ 200, %below ]
  %byte = extractvalue { i8, i8 } %both, 0
  %carry = extractvalue { i8, i8 } %both, 1
  %wide = sext i8 %byte to i32
  %bit = zext i8 %carry to i32
  %stored = load i32, ptr %copy
  %1 = add i32 %way, %wide
  %2 = add i32 %1, %bit
  %3 = add i32 %2, %stored
  ret i32 %3
}

define i32 @main() {
  %copy = alloca i32
  %low = call i32 @outputs(i32 2, ptr %copy)
  %high = call i32 @outputs(i32 9, ptr %copy)
  %1 = icmp ne i32 %low, 200
  %2 = icmp ne i32 %high, 106
  %wrong = or i1 %1, %2
  %status = zext i1 %wrong to i32
  ret i32 %status
}
