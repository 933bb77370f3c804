; Branches that are decided go, little ones become selects, and loops lose what does not change.
;; ir: --optimize --target x86_64
;; lacks threaded: phi|switch
;; count implied: 1 icmp
;; has greater: llvm.smax
;; count digit: 1 icmp
;; has guarded_division: (?s)br i1.*sdiv
;; has invariant: (?s)mul .*phi
;; lacks invariant: (?s)phi.*(mul |sext)
;; has maybe_null: (?s)phi.*load
;; lacks counted: phi|br
;; has endless: br label
;; has constant_later: ret i1 true
;; has size_of_slot: ret i64 28

declare void @one()
declare void @other()

define void @threaded(i1 %c) {
  br i1 %c, label %left, label %right
left:
  call void @one()
  br label %cleanup
right:
  call void @other()
  br label %cleanup
cleanup:
  %way = phi i32 [ 1, %left ], [ 2, %right ]
  switch i32 %way, label %done [ i32 2, label %again  i32 3, label %third ]
third:
  call void @one()
  br label %done
again:
  call void @other()
  br label %done
done:
  ret void
}

define void @implied(i32 %x) {
  %small = icmp ult i32 %x, 10
  br i1 %small, label %inner, label %done
inner:
  call void @one()
  %large = icmp sgt i32 %x, 20
  br i1 %large, label %never, label %done
never:
  call void @other()
  br label %done
done:
  ret void
}

define i32 @greater(i32 %x, i32 %y) {
entry:
  %c = icmp sgt i32 %x, %y
  br i1 %c, label %first, label %done
first:
  br label %done
done:
  %r = phi i32 [ %x, %first ], [ %y, %entry ]
  ret i32 %r
}

define void @digit(i32 %x) {
  %from = icmp sge i32 %x, 48
  br i1 %from, label %second, label %done
second:
  %to = icmp sle i32 %x, 57
  br i1 %to, label %yes, label %done
yes:
  call void @one()
  br label %done
done:
  ret void
}

define i32 @guarded_division(i32 %x, i32 %y) {
entry:
  %c = icmp ne i32 %y, 0
  br i1 %c, label %divide, label %done
divide:
  %q = sdiv i32 %x, %y
  br label %done
done:
  %r = phi i32 [ %q, %divide ], [ 0, %entry ]
  ret i32 %r
}

define void @invariant(ptr %p, i32 %n, i32 %a) {
entry:
  br label %test
test:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %more = icmp slt i32 %i, %n
  br i1 %more, label %body, label %done
body:
  %square = mul i32 %a, %a
  %at = getelementptr i32, ptr %p, i32 %i
  store i32 %square, ptr %at
  %next = add nsw i32 %i, 1
  br label %test
done:
  ret void
}

define i32 @maybe_null(ptr %p, i32 %n) {
entry:
  br label %loop
loop:
  %sum = phi i32 [ 1, %entry ], [ %next, %latch ]
  %has = icmp ne ptr %p, null
  br i1 %has, label %read, label %latch
read:
  %value = load i32, ptr %p
  br label %latch
latch:
  %step = phi i32 [ %value, %read ], [ 1, %loop ]
  %next = add i32 %sum, %step
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret i32 %next
}

define i32 @counted(i32 %x) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %all = phi i32 [ 0, %entry ], [ %mixed, %loop ]
  %shifted = lshr i32 %x, %i
  %mixed = xor i32 %all, %shifted
  %next = add i32 %i, 8
  %more = icmp ult i32 %next, 32
  br i1 %more, label %loop, label %done
done:
  ret i32 %mixed
}

define void @endless() {
  br label %loop
loop:
  br label %loop
}

define i1 @asks(i32 %x) {
  %r = call i1 @llvm.is.constant.i32(i32 %x)
  ret i1 %r
}

define i1 @constant_later() {
  %r = call i1 @asks(i32 3)
  ret i1 %r
}

define i64 @size_of_slot() {
  %slot = alloca [32 x i8]
  %at = getelementptr i8, ptr %slot, i64 4
  %r = call i64 @llvm.objectsize.i64.p0(ptr %at, i1 false, i1 true, i1 false)
  ret i64 %r
}
