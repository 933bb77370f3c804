; A loop that tests at its top is rotated, and needs no copy.
;; code: --target x86_64
;; has f: \Ajmp .*\n\S+:\nmovl .*\naddq .*\n\S+:\ncmpq .*\njne .*\n(\S+:\n)?retq\n(\S+:\n)*\z

define void @f(ptr %start, ptr %end) {
entry:
  br label %test
test:
  %p = phi ptr [ %start, %entry ], [ %next, %body ]
  %done = icmp eq ptr %p, %end
  br i1 %done, label %out, label %body
body:
  %next = getelementptr i32, ptr %p, i64 1
  store i32 5, ptr %p
  br label %test
out:
  ret void
}
