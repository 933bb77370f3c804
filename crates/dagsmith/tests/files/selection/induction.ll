; A product of a loop counter becomes a sum.
;; code: --target m16
;; snapshot:

define i16 @column(ptr %table, i16 %width, i16 %rows) nounwind {
entry:
  br label %loop
loop:
  %row = phi i16 [ 0, %entry ], [ %next, %loop ]
  %sum = phi i16 [ 0, %entry ], [ %more, %loop ]
  %at = mul i16 %row, %width
  %p = getelementptr i8, ptr %table, i16 %at
  %cell = load i16, ptr %p
  %more = add i16 %sum, %cell
  %next = add i16 %row, 1
  %done = icmp eq i16 %next, %rows
  br i1 %done, label %end, label %loop
end:
  ret i16 %more
}
