; The usual case is tested first, and a table is found once.
;; code: --target x86_64
;; snapshot:

define i32 @kind(i32 %tag) nounwind {
  switch i32 %tag, label %other [ i32 0, label %a  i32 1, label %b  i32 2, label %usual  i32 3, label %c  i32 4, label %d ], !prof !0
usual: ret i32 10
a: ret i32 7
b: ret i32 3
c: ret i32 8
d: ret i32 1
other: ret i32 0
}
!0 = !{!"branch_weights", i32 1, i32 1, i32 1, i32 2000, i32 1, i32 1}
