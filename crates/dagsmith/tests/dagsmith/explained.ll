; Functions whose instructions the passes after selection add, drop, share and copy.

declare void @note(i16, i16)
declare i16 @next()

; The three arms end in the same call.
define void @"arms;"(ptr %p, i16 %n) {
entry:
  br label %"loop;head"
"loop;head":                            ; a comment: {
  %i = phi i16 [ 0, %entry ], [ %j, %latch ]
  %kind = call i16 @next()
  switch i16 %kind, label %latch [ i16 1, label %one
                                   i16 2, label %two
                                   i16 3, label %three ]
one:
  call void @note(i16 11, i16 %i)
  br label %latch
two:
  call void @note(i16 22, i16 %i)
  br label %latch
three:
  call void @note(i16 33, i16 %i)
  br label %latch
latch:
  %j = add i16 %i, 1
  %again = icmp ne i16 %j, %n
  br i1 %again, label %"loop;head", label %done
done:
  ret void
}

; Both arms get the end of the loop.
define void @latch(ptr %p, ptr %q, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ %n, %entry ], [ %j, %latch ]
  %v = load volatile i32, ptr %p
  %big = icmp ugt i32 %v, 9
  br i1 %big, label %left, label %right
left:
  store volatile i32 %v, ptr %q
  br label %latch
right:
  store volatile i32 %i, ptr %p
  br label %latch
latch:
  %j = add i32 %i, -1
  %again = icmp ne i32 %j, 0
  br i1 %again, label %loop, label %done
done:
  ret void
}

; More values live across a call than registers are preserved, and the early exit needs no frame.
define void @pressure(ptr %p, i1 %skip) {
entry:
  br i1 %skip, label %done, label %work
work:
  %v = load volatile [16 x i16], ptr %p
  call i16 @next()
  store volatile [16 x i16] %v, ptr %p
  br label %done
done:
  ret void
}

define void @assembly() {
  call void asm sideeffect "", ""()
  ret void
}

define void @nothing() {
  unreachable
}
