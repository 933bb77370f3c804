; In Intel's syntax, operators bind as in C, a size does not make a constant an address, and a label alone is a variable.
;; compile: --target x86_64
;; has operands: movl\s+\$8, %eax
;; has operands: movl\s+\$4, %ecx
;; has operands: movl\s+\$7, %edx
;; has operands: movl\s+\.L\w+, %esi
;; has operands: movl\s+\$last-first, %edi

define void @operands() {
  call void asm sideeffect inteldialect "mov eax, 1<<2+1; mov ecx, 6&3+1; .equ SEVEN, 7; mov edx, dword ptr SEVEN", ""()
  call void asm sideeffect inteldialect "mov esi, 1f; mov edi, last - first; first: nop; last: 1:", ""()
  ret void
}
