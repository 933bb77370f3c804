; Clearing the x87 stack must not push a result off it. A function that may not touch that stack leaves it alone.
;; run: x86-64
;; compile: --target x86_64
;; has pair: (\s+fldz\s*){6}fstp
;; lacks pair: (\s+fldz\s*){7}
;; has kernel: xorl\s+%r11d
;; lacks kernel: fldz|xmm

define void @kernel() "zero-call-used-regs"="all" "target-features"="-x87,-sse" {
  ret void
}

define { x86_fp80, x86_fp80 } @pair(x86_fp80 %x) "zero-call-used-regs"="used" {
  %twice = fadd x86_fp80 %x, %x
  %first = insertvalue { x86_fp80, x86_fp80 } poison, x86_fp80 %x, 0
  %both = insertvalue { x86_fp80, x86_fp80 } %first, x86_fp80 %twice, 1
  ret { x86_fp80, x86_fp80 } %both
}

define x86_fp80 @sum(x86_fp80 %x) "zero-call-used-regs"="all" {
  %both = call { x86_fp80, x86_fp80 } @pair(x86_fp80 %x)
  %a = extractvalue { x86_fp80, x86_fp80 } %both, 0
  %b = extractvalue { x86_fp80, x86_fp80 } %both, 1
  %r = fadd x86_fp80 %a, %b
  ret x86_fp80 %r
}

define i32 @main() {
  %r = call x86_fp80 @sum(x86_fp80 0xK3FFF8000000000000000)
  %n = fptosi x86_fp80 %r to i32
  %wrong = sub i32 %n, 3
  ret i32 %wrong
}
