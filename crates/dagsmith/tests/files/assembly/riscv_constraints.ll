; The large array puts one of the stack objects out of the reach of an offset.
;; run: riscv64
;; compile: --target riscv64
;; has main: amoadd.w\s+\w+, \w+, \(

@cells = global [1000 x i32] zeroinitializer

define i32 @main() {
  %first = alloca [1000 x i32]
  %second = alloca [1000 x i32]
  %cell = getelementptr i32, ptr @cells, i64 900
  store i32 5, ptr %cell
  %old = call i32 asm sideeffect "amoadd.w $0, $2, $1", "=r,=*A,r,*A"(ptr elementtype(i32) %cell, i32 4, ptr elementtype(i32) %cell)
  %sum = call i32 asm "addw $0, ${1:z}, ${2:z}", "=r,rJ,rJ"(i32 0, i32 %old)
  %less = call i32 asm "add${2:i} $0, $1, $2", "=^cr,r,rI"(i32 %sum, i32 -7)
  call void asm sideeffect "sw $2, $0; sw $2, $1", "=*m,=*m,r"(ptr elementtype(i32) %first, ptr elementtype(i32) %second, i32 %less)
  %a = load i32, ptr %first
  %b = load i32, ptr %second
  %new = call i32 asm sideeffect "lla $0, $1; lw $0, ($0)", "=r,S,~{memory}"(ptr %cell)
  %flags = call i32 asm sideeffect "csrw fflags, $1; csrr $0, fflags", "=r,rK"(i32 3)
  %1 = add i32 %a, %b
  %2 = add i32 %1, %new
  %3 = add i32 %2, %flags
  %status = sub i32 %3, 8
  ret i32 %status
}
