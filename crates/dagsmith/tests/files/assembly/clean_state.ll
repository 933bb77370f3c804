; A block of assembly leaves neither its syntax nor its section to what follows, and knows the module's definitions.
;; run: x86-64
module asm ".equ STEP, 8"
module asm ".macro twice register"
module asm "addl \5Cregister, \5Cregister"
module asm ".endm"

define i32 @main() {
  %step = call i32 asm sideeffect inteldialect "mov $0, STEP\0Aadd $0, STEP * 4 + ','\0Asub $0, '['", "=r,~{flags}"()
  call void asm sideeffect ".intel_syntax noprefix\0Anop", ""()
  %sum = call i32 asm sideeffect "addl $2, $0\0Atwice $0", "=r,0,r,~{flags}"(i32 %step, i32 10)
  call void asm sideeffect ".data\0A.long 1", ""()
  %status = sub i32 %sum, 6
  ret i32 %status
}
