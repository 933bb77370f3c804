;; compile: --target x86_64
;; has large: (?s)%rax\n\s*call\w*\s+probe_pages.*popq\s+%rax
;; lacks small: probe_pages
;; error: --target riscv64
;; has: has no `CallStackProbe`

declare void @use(ptr)

define void @large() "probe-stack"="probe_pages" {
  %room = alloca [9000 x i8]
  call void @use(ptr %room)
  ret void
}

define void @small() "probe-stack"="probe_pages" {
  %room = alloca [90 x i8]
  call void @use(ptr %room)
  ret void
}
