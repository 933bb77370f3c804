; A load is reused, and a store dropped, only where nothing can tell.
;; ir: --optimize --target x86_64
;; count fields: 1 load
;; count may_alias: 2 load
;; count by_type: 1 load
;; count as_bytes: 2 load
;; count across_call: 2 load
;; count across_reader: 1 load
;; count across_fence: 2 load
;; count one_arm: 2 load
;; count overwritten: 1 store
;; count seen_between: 2 store i32 \d, ptr %v0
;; count may_throw_between: 2 store
;; count volatiles: 4 (load|store) volatile
;; count atomics: 2 load atomic
;; has fixed: ret i32 774
;; count unknown: 3 load
;; lacks: @never_written|@table

declare void @anything()
declare i32 @reader() nounwind willreturn memory(read)
declare void @thrower() memory(none)

define i32 @fields(ptr %p) {
  %a = load i32, ptr %p
  %next = getelementptr i32, ptr %p, i64 1
  store i32 1, ptr %next
  %b = load i32, ptr %p
  %sum = add i32 %a, %b
  ret i32 %sum
}

define i32 @may_alias(ptr %p, ptr %q) {
  %a = load i32, ptr %p
  store float 1.0, ptr %q
  %b = load i32, ptr %p
  %sum = add i32 %a, %b
  ret i32 %sum
}

define i32 @by_type(ptr %p, ptr %q) {
  %a = load i32, ptr %p, !tbaa !4
  store float 1.0, ptr %q, !tbaa !5
  %b = load i32, ptr %p, !tbaa !4
  %sum = add i32 %a, %b
  ret i32 %sum
}

define i32 @as_bytes(ptr %p, ptr %q) {
  %a = load i32, ptr %p, !tbaa !4
  store i8 1, ptr %q, !tbaa !6
  %b = load i32, ptr %p, !tbaa !4
  %sum = add i32 %a, %b
  ret i32 %sum
}

define i32 @across_call(ptr %p) {
  %a = load i32, ptr %p
  call void @anything()
  %b = load i32, ptr %p
  %sum = add i32 %a, %b
  ret i32 %sum
}

define i32 @across_reader(ptr %p) {
  %a = load i32, ptr %p
  %read = call i32 @reader()
  %b = load i32, ptr %p
  %sum = add i32 %a, %b
  %all = add i32 %sum, %read
  ret i32 %all
}

define i32 @across_fence(ptr %p) {
  %a = load i32, ptr %p
  fence acquire
  %b = load i32, ptr %p
  %sum = add i32 %a, %b
  ret i32 %sum
}

define i32 @one_arm(ptr %p, ptr %q, i1 %c) {
  %a = load i32, ptr %p
  br i1 %c, label %writes, label %join
writes:
  store i32 0, ptr %q
  br label %join
join:
  %b = load i32, ptr %p
  %sum = add i32 %a, %b
  ret i32 %sum
}

define void @overwritten(ptr %p) {
  store i32 1, ptr %p
  store i32 2, ptr %p
  ret void
}

define i32 @seen_between(ptr %p, ptr %q) {
  store i32 1, ptr %p
  %seen = load i32, ptr %q
  store i32 2, ptr %p
  ret i32 %seen
}

define void @may_throw_between(ptr %p) {
  store i32 1, ptr %p
  call void @thrower()
  store i32 2, ptr %p
  ret void
}

define void @volatiles(ptr %p) {
  store volatile i32 1, ptr %p
  store volatile i32 1, ptr %p
  %a = load volatile i32, ptr %p
  %b = load volatile i32, ptr %p
  ret void
}

define void @atomics(ptr %p) {
  %a = load atomic i32, ptr %p acquire, align 4
  %b = load atomic i32, ptr %p acquire, align 4
  ret void
}

@table = private constant [4 x i8] c"\00\01\03\00"
@never_written = internal global i32 5
@replaceable = weak constant i32 1
@set_outside = internal externally_initialized global i32 2
@exported = global i32 3

define i32 @fixed() {
  %at = getelementptr i8, ptr @table, i64 1
  %a = load i16, ptr %at, align 1
  %wide = zext i16 %a to i32
  %b = load i32, ptr @never_written
  %sum = add i32 %wide, %b
  ret i32 %sum
}

define i32 @unknown() {
  %a = load i32, ptr @replaceable
  %b = load i32, ptr @set_outside
  %c = load i32, ptr @exported
  %sum = add i32 %a, %b
  %all = add i32 %sum, %c
  ret i32 %all
}

!0 = !{!"root"}
!1 = !{!"char", !0, i64 0}
!2 = !{!"int", !1, i64 0}
!3 = !{!"float", !1, i64 0}
!4 = !{!2, !2, i64 0}
!5 = !{!3, !3, i64 0}
!6 = !{!1, !1, i64 0}
