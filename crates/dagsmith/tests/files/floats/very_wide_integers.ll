; Very wide integers convert to and from floating point. 2^200 + 2^147 + 1 lies just above a tie, and only its last
; bit says so.
;; run: loader riscv64 aarch64
;; has: \A0x1\.0000000000001p\+200 -0x1\.0000000000001p\+200 inf -0x1\.3e9e4e4c2f344p\+199\n\z

@number = global i256 1606938044258990453947923680586147734807949174969684883144705
@real = global double -1.0e60
@format = constant [13 x i8] c"%a %a %a %a\0A\00"
define i32 @main() {
  %n = load i256, ptr @number
  %up = uitofp i256 %n to double
  %minus = sub i256 0, %n
  %down = sitofp i256 %minus to double
  %huge = uitofp i256 %n to float
  %infinite = fpext float %huge to double
  %r = load double, ptr @real
  %whole = fptosi double %r to i217
  %back = sitofp i217 %whole to double
  call i32 (ptr, ...) @printf(ptr @format, double %up, double %down, double %infinite, double %back)
  ret i32 0
}
declare i32 @printf(ptr, ...)
