; Three gigabytes of zeros lie beyond the small variables.
;; run: x86-64
;; run: x86-64 --relocation-model static
;; object: --target x86_64
;; has: \.lbss +NOBITS .* WAl
@first = internal global [3221225472 x i8] zeroinitializer
@second = dso_local global [1048576 x i8] zeroinitializer
@alias = internal alias i8, ptr @second
@small = internal global i8 0

define i32 @main() {
  store volatile i8 1, ptr getelementptr (i8, ptr @first, i64 3221225471)
  store volatile i8 2, ptr @second
  %two = load volatile i8, ptr @alias
  store volatile i8 %two, ptr @small
  %status = icmp ne i8 %two, 2
  %wide = zext i1 %status to i32
  ret i32 %wide
}

!llvm.module.flags = !{!0}
!0 = !{i32 1, !"Code Model", i32 3}
