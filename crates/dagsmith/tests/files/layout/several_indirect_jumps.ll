; Values that live across only some of a function's `indirectbr`s.
;; run: x86-64 riscv64 aarch64 m16

@first = global ptr blockaddress(@walk, %middle)
@second = global ptr blockaddress(@walk, %last)
@third = global ptr blockaddress(@walk, %loop)

define i32 @walk(i32 %x) noinline {
  %to = load volatile ptr, ptr @first
  indirectbr ptr %to, [label %middle, label %early]
early:
  ret i32 -1
middle:
  %triple = mul i32 %x, 3
  %odd = trunc i32 %x to i1
  br label %loop
loop:
  %count = phi i32 [0, %middle], [%next, %loop]
  %next = add i32 %count, %triple
  %more = icmp ult i32 %next, 40
  %slot = select i1 %more, ptr @third, ptr @second
  %then = load volatile ptr, ptr %slot
  indirectbr ptr %then, [label %loop, label %last]
last:
  %sum = add i32 %next, %triple
  %r = select i1 %odd, i32 %sum, i32 0
  ret i32 %r
}

define i32 @main() {
  %r = call i32 @walk(i32 5)
  %status = xor i32 %r, 60
  ret i32 %status
}
