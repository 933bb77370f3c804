;; compile: --target x86_64
;; lacks: jmpq?\s+\*
;; has: (?s)(call\w*\s+fail.*){5}
declare void @fail() noreturn

define void @f(i32 %case) "no-jump-tables"="true" {
  switch i32 %case, label %fine [i32 0, label %a  i32 1, label %b  i32 2, label %c  i32 3, label %d  i32 4, label %e]
a:
  call void @fail() nomerge
  unreachable
b:
  call void @fail() nomerge
  unreachable
c:
  call void @fail() nomerge
  unreachable
d:
  call void @fail() nomerge
  unreachable
e:
  call void @fail() nomerge
  unreachable
fine:
  ret void
}
