;; compile: --target x86_64
;; lacks plain: rsp
;; has plain: call
;; has aligned: andq\s+\$-16, %rsp

declare void @use(ptr)

define void @plain() nounwind {
  call void @use(ptr null)
  ret void
}

define void @aligned() nounwind {
  %room = alloca i128, align 16
  call void @use(ptr %room)
  ret void
}

!llvm.module.flags = !{!0}
!0 = !{i32 1, !"override-stack-alignment", i32 8}
