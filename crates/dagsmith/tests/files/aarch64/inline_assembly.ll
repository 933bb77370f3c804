; GCC's constraints and modifiers.
;; run: aarch64
;; code: --target aarch64
;; has names: add w\d+, wzr, w0\nand x\d+, x\d+, #0xff00\nldr x\d+, \[x1\]\nfadd d0, d0, d0

define i64 @names(i32 %x, ptr %p, double %d) {
  %r = call { i64, i64, double } asm "add ${0:w}, ${3:w}, ${4:w}; and $0, $0, $5; ldr $1, $6; fadd ${2:d}, ${2:d}, ${2:d}",
      "=&r,=r,=w,rZ,r,L,*Q,2"(i32 0, i32 %x, i64 65280, ptr elementtype(i64) %p, double %d)
  %a = extractvalue { i64, i64, double } %r, 0
  %b = extractvalue { i64, i64, double } %r, 1
  %c = extractvalue { i64, i64, double } %r, 2
  %whole = fptosi double %c to i64
  %ab = add i64 %a, %b
  %abc = add i64 %ab, %whole
  ret i64 %abc
}

@word = global i64 5

define i32 @main() {
  %sum = call i64 @names(i32 4660, ptr @word, double 1.5)
  %differs = call i32 asm "cmp $1, $2", "={@ccne},r,r,~{cc}"(i64 %sum, i64 4616)
  ret i32 %differs
}
