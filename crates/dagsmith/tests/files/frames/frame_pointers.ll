;; compile: --target x86_64
;; lacks reserved: bp
;; lacks leaf: bp
;; has unreserved: bp
;; lacks unreserved: %rsp, %rbp
;; lacks naked: rsp|rbp|fs:|ud2

define void @reserved() nounwind "frame-pointer"="reserved" {
  call void asm sideeffect "# $0", "r,~{rax},~{rcx},~{rdx},~{rsi},~{rdi},~{r8},~{r9},~{r10},~{r11},~{rbx}"(i64 1)
  ret void
}

define void @leaf() nounwind "frame-pointer"="non-leaf" {
  call void asm sideeffect "# $0", "r,~{rax},~{rcx},~{rdx},~{rsi},~{rdi},~{r8},~{r9},~{r10},~{r11},~{rbx}"(i64 1)
  ret void
}

define void @unreserved() nounwind "frame-pointer"="non-leaf-no-reserve" {
  call void asm sideeffect "# $0", "r,~{rax},~{rcx},~{rdx},~{rsi},~{rdi},~{r8},~{r9},~{r10},~{r11},~{rbx}"(i64 1)
  ret void
}

define void @naked() naked nounwind sspreq alignstack(32) "frame-pointer"="all" {
  call void asm sideeffect alignstack "ret", "~{rbx}"()
  unreachable
}
