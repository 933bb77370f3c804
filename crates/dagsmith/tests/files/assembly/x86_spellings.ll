; What GNU as takes in libraries of cryptography and mathematics, in both syntaxes.
;; compile: --target x86_64 --cpu sapphirerapids
;; has att: addr32\s+leal\s+-680876936\(%rax,%r10\), %eax
;; has att: movq\s+%xmm3, %rcx
;; has att: vpclmulqdq\s+\$17, %zmm1, %zmm22, %zmm31
;; has att: vpaddd\s+4\(%rax\)\{1to16\}, %zmm1, %zmm2 \{%k1\} \{z\}
;; has att: \{vex\} vpdpbusd
;; has att: paddq\s+%mm1, %mm2
;; has intel: callq\s+\*16
;; has intel: vaddps\s+\{rz-sae\}, %zmm3, %zmm2, %zmm1 \{%k2\}
;; has intel: vmulpd\s+\(%rax\)\{1to4\}, %ymm2, %ymm17
;; has intel: vpgatherdd\s+\(%rax,%zmm20\), %zmm1 \{%k1\}
;; has intel: fsubr\s+%st, %st\(2\)\s+fildll\s+\(%rax\)\s+fldt\s+\(%rax\)\s+fadds\s+\(%rax\)

define void @att() {
  call void asm sideeffect "lea 0xd76aa478(%eax,%r10d), %eax; movd %xmm3, %rcx; vpclmulhqhqdq %zmm1, %zmm22, %zmm31", ""()
  call void asm sideeffect "vpaddd 4(%rax){1to16}, %zmm1, %zmm2{%k1}{z}; {vex} vpdpbusd %ymm1, %ymm2, %ymm3", ""()
  call void asm sideeffect "paddq %mm1, %mm2", ""()
  ret void
}

define void @intel() {
  call void asm sideeffect inteldialect "vaddps zmm1{k2}, zmm2, zmm3, {rz-sae}; vmulpd ymm17, ymm2, qword bcst [rax]", ""()
  call void asm sideeffect inteldialect "vpgatherdd zmm1{k1}, [zmm20 + rax]; call qword ptr ds:16", ""()
  call void asm sideeffect inteldialect "fsub st(2), st; fild qword ptr [rax]; fld tbyte ptr [rax]; fadd dword ptr [rax]", ""()
  ret void
}
