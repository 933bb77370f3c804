;; error: --target x86_64
;; has: no address space 300
;; has: unknown_space.ll:5:
define i8 @f(ptr addrspace(300) %where) {
  %byte = load i8, ptr addrspace(300) %where
  ret i8 %byte
}
