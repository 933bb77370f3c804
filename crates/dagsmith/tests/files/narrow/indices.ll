; An element of a small array is reached by an index of one byte, also where the terms of its offset are negative or wide.
;; with: check.ll
;; run: x86-64 avr 6502
;; code: --target examples/6502.td
;; has element: lda pairs\+1,x
;; lacks element: \),y
;; has after: lda bytes,x
;; has fields: adc triples\+2,x
;; has beyond: \),y

@bytes = global [4 x i8] c"\0A\14\1E\28"
@pairs = global [3 x i16] [i16 1000, i16 2000, i16 3000]
@triples = global [3 x [3 x i8]] [[3 x i8] c"\01\02\03", [3 x i8] c"\04\05\06", [3 x i8] c"\07\08\09"]
@large = global { [299 x i8], i8 } { [299 x i8] zeroinitializer, i8 77 }

declare void @check(i64, i64)

define i16 @element(i16 %index) noinline {
  %at = getelementptr i16, ptr @pairs, i16 %index
  %found = load i16, ptr %at
  ret i16 %found
}

define i8 @after(i16 %index) noinline {
  %before = getelementptr i8, ptr @bytes, i16 %index
  %at = getelementptr i8, ptr %before, i16 2
  %found = load i8, ptr %at
  ret i8 %found
}

define i8 @before(i16 %index) noinline {
  %after = getelementptr i8, ptr @bytes, i16 %index
  %at = getelementptr i8, ptr %after, i16 -300
  %found = load i8, ptr %at
  ret i8 %found
}

define i8 @beyond(i16 %index) noinline {
  %at = getelementptr i8, ptr @large, i16 %index
  %found = load i8, ptr %at
  ret i8 %found
}

define i8 @fields() noinline {
entry:
  br label %loop
loop:
  %index = phi i16 [ 0, %entry ], [ %next, %loop ]
  %sum = phi i8 [ 0, %entry ], [ %total, %loop ]
  %at = getelementptr [3 x i8], ptr @triples, i16 %index, i16 2
  %field = load i8, ptr %at
  %total = add i8 %sum, %field
  %next = add i16 %index, 1
  %ends = icmp eq i16 %next, 3
  br i1 %ends, label %done, label %loop
done:
  ret i8 %total
}

define void @check_byte(i8 %found, i64 %wanted) {
  %wide = zext i8 %found to i64
  call void @check(i64 %wide, i64 %wanted)
  ret void
}

define i32 @main() {
  %element = call i16 @element(i16 2)
  %wide = zext i16 %element to i64
  call void @check(i64 %wide, i64 3000)
  %after = call i8 @after(i16 -1)
  call void @check_byte(i8 %after, i64 20)
  %before = call i8 @before(i16 303)
  call void @check_byte(i8 %before, i64 40)
  %beyond = call i8 @beyond(i16 299)
  call void @check_byte(i8 %beyond, i64 77)
  %fields = call i8 @fields()
  call void @check_byte(i8 %fields, i64 18)
  ret i32 0
}
