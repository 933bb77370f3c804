;; compile: --target x86_64
;; has widen_signed: movslq
;; lacks widen_unsigned: movslq
;; has through_signed: movslq
;; has operand: %gs:
;; lacks copy: rdgsbase
;; has copy: %gs:16
define ptr @widen_signed(ptr addrspace(270) %narrow) {
  %wide = addrspacecast ptr addrspace(270) %narrow to ptr
  ret ptr %wide
}

define ptr @widen_unsigned(ptr addrspace(271) %narrow) {
  %wide = addrspacecast ptr addrspace(271) %narrow to ptr
  ret ptr %wide
}

define void @through_signed(ptr addrspace(270) %narrow) {
  store i8 0, ptr addrspace(270) %narrow
  ret void
}

define void @operand(ptr addrspace(256) %counter) {
  call void asm "incl $0", "=*m,~{flags}"(ptr addrspace(256) elementtype(i32) %counter)
  ret void
}

define void @copy(ptr %to, ptr addrspace(256) %from) {
  call void @llvm.memcpy.p0.p256.i64(ptr %to, ptr addrspace(256) %from, i64 32, i1 false)
  ret void
}
