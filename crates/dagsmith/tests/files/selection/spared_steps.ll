; Each function has an instruction fewer than its plainest code.
;; code: --target x86_64
;; lacks byte_of_number: movsb
;; has only_the_sign: movsb|cmpb
;; has scaled_index: \(%rdi, ?%r..?, ?2\)
;; lacks field_of_record: shl|imul
;; has spilled_bound: cmp.*\(%rsp\)
;; count short_rotation: 1 %cl,
;; lacks count_bits: movq
;; lacks gather_odd: movq

define i32 @byte_of_number(ptr %p) {
  %byte = load i8, ptr %p
  %wide = zext i8 %byte to i32
  %goes.on = icmp slt i8 %byte, 0
  br i1 %goes.on, label %long, label %short
long:
  %shifted = shl i32 %wide, 7
  ret i32 %shifted
short:
  ret i32 %wide
}

define i1 @only_the_sign(ptr %p) {
  %byte = load i8, ptr %p
  %is.positive = icmp sgt i8 %byte, -1
  ret i1 %is.positive
}

define i8 @scaled_index(ptr %p, i32 %i) {
  %twice = shl nsw i32 %i, 1
  %wide = sext i32 %twice to i64
  %at = getelementptr i8, ptr %p, i64 %wide
  %byte = load i8, ptr %at
  ret i8 %byte
}

; The `and` overwrites the variable, not the difference.
define void @count_bits(i64 %start, ptr %count) {
entry:
  br label %loop
loop:
  %bits = phi i64 [ %start, %entry ], [ %rest, %loop ]
  store volatile i32 0, ptr %count
  %below = add i64 %bits, -1
  %rest = and i64 %below, %bits
  %more = icmp ne i64 %rest, 0
  br i1 %more, label %loop, label %done
done:
  ret void
}

; The count of those kept goes up only after the store has used it.
define void @gather_odd(ptr %to, i64 %kept.start, i32 %start) {
entry:
  br label %loop
loop:
  %i = phi i32 [ %start, %entry ], [ %next, %end ]
  %kept = phi i64 [ %kept.start, %entry ], [ %kept.next, %end ]
  %is.odd = trunc i32 %i to i1
  br i1 %is.odd, label %keep, label %end
keep:
  %more.kept = add i64 %kept, 1
  %at = getelementptr i32, ptr %to, i64 %kept
  store i32 %i, ptr %at
  br label %end
end:
  %kept.next = phi i64 [ %more.kept, %keep ], [ %kept, %loop ]
  %next = add i32 %i, -1
  %more = icmp ne i32 %next, 0
  br i1 %more, label %loop, label %done
done:
  ret void
}

define i64 @field_of_record(ptr %records, i64 %index) {
  %at = getelementptr [3 x i64], ptr %records, i64 %index, i64 1
  %field = load i64, ptr %at
  ret i64 %field
}

define i1 @spilled_bound(i64 %bound) {
  %x = call i64 asm "", "={ax},~{rbx},~{rcx},~{rdx},~{rsi},~{rdi},~{rbp},~{r8},~{r9},~{r10},~{r11},~{r12},~{r13},~{r14},~{r15}"()
  %is.below = icmp ult i64 %x, %bound
  ret i1 %is.below
}

define i16 @short_rotation(i16 %x, i16 %amount) {
  %turned = call i16 @llvm.fshr.i16(i16 %x, i16 %x, i16 %amount)
  ret i16 %turned
}
