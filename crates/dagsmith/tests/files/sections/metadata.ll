; What metadata says to the linker reaches the object.
;; object: --target x86_64
;; has: guards +PROGBITS .* WAL 
;; has: \.llvmbc +PROGBITS .* E 
;; has: \.deplibs
;; has: \.GCC\.command\.line
;; has: \.comment
;; has: \.linker-options
@guard = private global i32 0, section "guards", !associated !0
@llvm.embedded.object = private constant [2 x i8] c"BC", section ".llvmbc", !exclude !1

define void @f() {
  ret void
}

!llvm.dependent-libraries = !{!2}
!llvm.commandline = !{!2}
!llvm.ident = !{!2}
!llvm.linker.options = !{!3}
!0 = !{ptr @f}
!1 = !{}
!2 = !{!"m"}
!3 = !{!"key", !"value"}
