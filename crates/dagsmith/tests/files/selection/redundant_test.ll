; A test is dropped only where the instruction before it leaves the same flags.
;; code: --target x86_64
;; lacks: ^test
;; edit: icmp eq => icmp sgt
;; code: --target x86_64
;; count: 1 ^test

define i32 @f(i32 %a, i32 %b, ptr %p) {
  %difference = sub i32 %a, %b
  store i32 %difference, ptr %p
  %holds = icmp eq i32 %difference, 0
  br i1 %holds, label %yes, label %no
yes:
  ret i32 %difference
no:
  ret i32 %b
}
